"""The provenance-v1 state: one JSON document that serves as the cache, and as the input of a merge."""

import hashlib
import json
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any

from marshmallow import Schema, ValidationError, fields, validate

from aggregator import __version__
from aggregator.columns import Columns
from aggregator.errors import UserError
from aggregator.files import write_atomically
from aggregator.model import (
    GAP_TYPES,
    MAX_ENTRIES,
    PRIORITIES,
    Diagnostic,
    Entry,
    Findings,
    Group,
    LogFile,
    Mark,
    Origin,
    Scan,
    iso_day,
)

AGGREGATION_SCHEMA = "provenance-v1"
FILE_NAME = "state.json"
MAX_STATE_BYTES = 256 * 2**20
# The checksum is the document's last member, and covers every byte before it.
_CHECKSUM = b',"checksum":"%s"}'
_READER_SOURCES = ("logs/*.py", "analysis/likeness/*.py", "masking.py", "model.py", "state.py", "columns.py", "text.py")


class UnusableState(Exception):
    """The message says what is wrong with the file, as in "is cut short"."""


@dataclass(frozen=True, slots=True)
class State:
    """What a run leaves for the next."""

    scan: Scan | None = None  # None after a merge, which has no files of its own
    history: dict[str, dict[Mark, int]] = field(default_factory=dict)
    groups_for: str = ""  # a digest of the entries that `groups` were found in
    groups: tuple[Group, ...] = ()
    listed: dict[str, dict[str, int]] | None = None  # the last report's keys and counts, by list


@dataclass(frozen=True, slots=True)
class _File:
    path: str
    folder: str
    digest: str
    entries: int
    diagnostics: int


@dataclass(frozen=True, slots=True)
class _Difference:
    blobs: str
    marks: int


class _StateSchema(Schema):
    """Each row of `files` and of `differences` owns the next so many rows of the tables after it."""

    origin = Columns(Origin)
    lineage = fields.String(required=True, validate=validate.OneOf(("declared", "git")))
    files = Columns(_File)
    entries = Columns(Entry)
    diagnostics = Columns(Diagnostic)
    differences = Columns(_Difference)
    marks = Columns(Mark)
    more = fields.List(fields.Integer(strict=True), required=True)
    groups_for = fields.String(required=True)
    groups = Columns(Group)
    listed = fields.Raw(required=True)
    occurrences = fields.Raw(dump_only=True)
    boundaries = fields.Raw(dump_only=True)


@cache
def reader_version() -> str:
    """The release, and a digest of the code whose results are stored: no change to it can meet a stale cache."""
    sources = sorted(path for pattern in _READER_SOURCES for path in Path(__file__).parent.glob(pattern))
    code = "".join(path.read_text(encoding="utf-8") for path in sources)
    return f"{__version__}+{hashlib.sha256(code.encode()).hexdigest()[:12]}"


def save(path: Path, state: State, findings: Findings) -> None:
    """Write the state whole or not at all."""
    scan = state.scan or Scan(Origin(), (), ())
    content = {
        "origin": [scan.origin] if state.scan else [],
        "lineage": scan.lineage,
        "files": [_File(f.path, f.folder, f.digest, len(f.entries), len(f.diagnostics)) for f in scan.files],
        "entries": [entry for file in scan.files for entry in file.entries],
        "diagnostics": [*(each for file in scan.files for each in file.diagnostics), *scan.diagnostics],
        "differences": [_Difference(blobs, len(marks)) for blobs, marks in state.history.items()],
        "marks": [mark for marks in state.history.values() for mark in marks],
        "more": [more for marks in state.history.values() for more in marks.values()],
        "groups_for": state.groups_for,
        "groups": state.groups,
        "listed": state.listed,
        "occurrences": [
            {"fingerprint": f"{entry.occurrence_id or entry.id}:{entry.evidence}", "tasks": _tasks(entry)}
            for entry in (occurrence.entry for occurrence in findings.occurrences)
        ],
        "boundaries": {p.key: iso_day(p.tally.boundary.moment.day) for p in findings.patterns if p.tally.boundary},
    }
    document = {"aggregation_schema": AGGREGATION_SCHEMA, "reader": reader_version(), **_StateSchema().dump(content)}
    write_atomically(path, seal(document))


def _tasks(entry: Entry) -> tuple[str, ...]:
    return entry.tasks or entry.sessions or tuple(commit.task for commit in entry.commits)


def seal(document: dict[str, Any]) -> bytes:
    """The document as JSON, with its checksum."""
    data = json.dumps(document, ensure_ascii=False, separators=(",", ":")).encode()[:-1]
    return data + _CHECKSUM % hashlib.sha256(data).hexdigest().encode()


def load(path: Path) -> State:
    """Read a state, or say why it cannot serve."""
    try:
        if not path.is_file():
            raise UnusableState("is missing")
        if path.stat().st_size > MAX_STATE_BYTES:
            raise UnusableState(f"is over the limit of {MAX_STATE_BYTES >> 20} MiB")
        return parse(path.read_bytes())
    except OSError as error:
        raise UnusableState(f"cannot be read ({error.strerror})") from None


def parse(data: bytes) -> State:
    """The state in these bytes."""
    try:
        document = json.loads(data)
        schema, reader = document.pop("aggregation_schema"), document.pop("reader", None)
    except (ValueError, RecursionError):
        raise UnusableState("is cut short, or is not JSON") from None
    except (AttributeError, KeyError, TypeError):
        raise UnusableState(f"declares no aggregation_schema, where {AGGREGATION_SCHEMA} is wanted") from None
    if schema != AGGREGATION_SCHEMA:
        raise UnusableState(f"has the schema {str(schema)[:60]!r}, not {AGGREGATION_SCHEMA}")
    if reader != reader_version():
        raise UnusableState(f"was written by reader {str(reader)[:60]!r}, not {reader_version()}")
    sealed = memoryview(data)[: max(data.rfind(b',"checksum":'), 0)]
    if document.pop("checksum", None) != hashlib.sha256(sealed).hexdigest():
        raise UnusableState("was edited or damaged after it was written")
    try:
        return _state(_StateSchema().load(document, unknown="exclude"))
    except (ValidationError, ValueError):
        raise UnusableState("holds values that no scan gives") from None


def _state(content: dict[str, Any]) -> State:
    if not all(_checks(content)):
        raise ValueError
    entries, diagnostics = iter(content["entries"]), iter(content["diagnostics"])
    files = tuple(
        LogFile(
            f.path, f.folder, f.digest, tuple(islice(entries, f.entries)), tuple(islice(diagnostics, f.diagnostics))
        )
        for f in content["files"]
    )
    marks = zip(content["marks"], content["more"], strict=True)
    return State(
        scan=Scan(content["origin"][0], files, tuple(diagnostics), content["lineage"]) if content["origin"] else None,
        history={each.blobs: dict(islice(marks, each.marks)) for each in content["differences"]},
        groups_for=content["groups_for"],
        groups=content["groups"],
        listed=content["listed"],
    )


def _checks(content: dict[str, Any]) -> Iterator[bool]:
    """What the analysis counts on, beyond types. A merge reads states that other jobs wrote."""
    yield all(re.fullmatch(r"(https?://[\w.:/%~@+-]+)?", origin.url) for origin in content["origin"])
    yield all(each.line > 0 and re.fullmatch(r"[a-z0-9-]+", each.code) for each in content["diagnostics"])
    yield isinstance(listed := content["listed"], dict) and all(
        isinstance(counts, dict) and set(map(type, counts.values())) <= {int} for counts in listed.values()
    )
    yield all(
        entry.line > 0
        and 0 < entry.count < 10**18
        and entry.priority in PRIORITIES
        and (not entry.gap_type or entry.gap_type in GAP_TYPES)
        and "" not in entry.keys
        and (
            entry.first_seen.day <= entry.last_seen.day
            if entry.first_seen and entry.last_seen
            else entry.first_seen is entry.last_seen
        )
        for entry in content["entries"]
    )


def find_states(paths: list[Path]) -> list[Path]:
    """The state files given, and those in the folders given."""
    files = []
    for path in paths:
        found = sorted(path.rglob("*.json")) if os.path.isdir(path) else [path]  # noqa: PTH112
        if not found or not os.path.lexists(found[0]):
            raise UserError(f"there is no state at {path}; scan with --cache-path DIR, and pass DIR/{FILE_NAME}")
        files += found
    return files


def load_scans(files: list[Path]) -> Iterator[Scan]:
    """The scan in each state. One that cannot serve is refused by name."""
    total = 0
    for file in files:
        try:
            scan = load(file).scan
            if scan is None:
                raise UnusableState("was left by a merge, not by a scan")
        except UnusableState as cause:
            raise UserError(f"the state {file} {cause}; scan its repository again with this release") from None
        total += sum(len(each.entries) for each in scan.files)
        if total > MAX_ENTRIES:
            raise UserError(f"the states are over the limit of {MAX_ENTRIES:,} entries; merge fewer at once")
        yield scan
