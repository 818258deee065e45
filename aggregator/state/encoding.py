"""A state as the bytes of a provenance-v1 document, and back."""

import hashlib
from dataclasses import dataclass, fields
from functools import cache
from pathlib import Path
from typing import Any

import msgspec

from aggregator import __version__
from aggregator.analysis.model import Analysis
from aggregator.model import Entry, iso_day
from aggregator.state.checks import has_control_characters, is_plausible
from aggregator.state.model import State, UnusableState

AGGREGATION_SCHEMA = "provenance-v1"
MAX_STATE_BYTES = 256 * 2**20
# Short values take far more memory than bytes, so their number has a limit too.
MAX_STATE_VALUES = 12_000_000
# The checksum is the document's last member, and covers every byte before it.
_CHECKSUM_NAME = b',"checksum":'


@dataclass(frozen=True, slots=True)
class _Header:
    """The members that say whether the rest of a document can be trusted."""

    aggregation_schema: str
    reader: str = ""
    checksum: str = ""


@cache
def reader_version() -> str:
    """The release and a digest of its code, so that changed code never meets a stale cache."""
    package = Path(__file__).parent.parent
    code = hashlib.sha256()
    for source in sorted(package.rglob("*.py")):
        if not source.is_relative_to(package / "instincts"):
            code.update(source.read_text(encoding="utf-8").encode())
    return f"{__version__}+{code.hexdigest()[:12]}"


def digest(value: object) -> str:
    """A fingerprint of any of the model's values."""
    return hashlib.sha256(msgspec.json.encode(value)).hexdigest()


def encode(state: State, findings: Analysis) -> bytes:
    """The document for a state. Its `occurrences` and `boundaries` are for other programs, and are not read back."""
    document: dict[str, Any] = {"aggregation_schema": AGGREGATION_SCHEMA, "reader": reader_version()}
    for field in fields(state):
        document[field.name] = getattr(state, field.name)
    document["occurrences"] = [_provenance(occurrence.entry) for occurrence in findings.occurrences]
    document["boundaries"] = {
        pattern.key: iso_day(pattern.strict.boundary.moment.day)
        for pattern in findings.patterns
        if pattern.strict.boundary
    }
    data = seal(document)
    if len(data) > MAX_STATE_BYTES or data.count(b",") > MAX_STATE_VALUES:
        return seal(document | {"history": {}})  # it only saves time, and must not cost a merge its scan
    return data


def _provenance(entry: Entry) -> dict[str, object]:
    tasks = entry.tasks or entry.sessions or [commit.task for commit in entry.commits]
    return {"fingerprint": f"{entry.occurrence_id or entry.id}:{entry.evidence}", "tasks": tasks}


def seal(document: dict[str, Any]) -> bytes:
    """The document as JSON, with its checksum."""
    members = msgspec.json.encode(document).removesuffix(b"}")
    checksum = msgspec.json.encode(hashlib.sha256(members).hexdigest())
    return b"".join([members, _CHECKSUM_NAME, checksum, b"}"])


def load(path: Path) -> State:
    """The state in a file. Raises `UnusableState` with the reason where it cannot serve."""
    try:
        if not path.is_file():
            raise UnusableState("is missing")
        if path.stat().st_size > MAX_STATE_BYTES:
            raise UnusableState(f"is over the limit of {MAX_STATE_BYTES >> 20} MiB")
        return decode(path.read_bytes())
    except OSError as error:
        raise UnusableState(f"cannot be read ({error.strerror})") from None


def decode(data: bytes) -> State:
    """The state in these bytes. Raises `UnusableState` with the reason where it cannot serve."""
    if data.count(b",") > MAX_STATE_VALUES:
        raise UnusableState(f"is over the limit of {MAX_STATE_VALUES:,} values")
    _check_header(data)
    impossible = UnusableState("holds values that no scan gives")
    try:
        state = msgspec.json.decode(data, type=State)
    except (msgspec.DecodeError, UnicodeError):
        raise impossible from None
    if has_control_characters(data) or not is_plausible(state):
        raise impossible
    return state


def _check_header(data: bytes) -> None:
    try:
        header = msgspec.json.decode(data, type=_Header)
    except msgspec.ValidationError:
        raise UnusableState(f"declares no aggregation_schema, where {AGGREGATION_SCHEMA} is wanted") from None
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        raise UnusableState("is cut short, or is not JSON") from None
    if header.aggregation_schema != AGGREGATION_SCHEMA:
        raise UnusableState(f"has the schema {header.aggregation_schema[:60]!r}, not {AGGREGATION_SCHEMA}")
    if header.reader != reader_version():
        raise UnusableState(f"was written by reader {header.reader[:60]!r}, not {reader_version()}")
    members = memoryview(data)[: data.rfind(_CHECKSUM_NAME)]
    if header.checksum != hashlib.sha256(members).hexdigest():
        raise UnusableState("was edited or damaged after it was written")
