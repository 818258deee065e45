"""Reads the observation log from where the last run stopped, and rotates it. ProductionOS writes there too."""

import re
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import BinaryIO

from aggregator.instincts.agents.call import Json, field
from aggregator.instincts.capture import home
from aggregator.instincts.capture.edits import sensitive_topic
from aggregator.instincts.capture.jsontext import parse_object
from aggregator.instincts.capture.observe import VERSION, encode
from aggregator.instincts.capture.project import Project, digest, native
from aggregator.instincts.capture.tokens import is_signature, is_token
from aggregator.instincts.model import FAMILIES, FOREIGN, Observation
from aggregator.instincts.times import instant
from aggregator.masking import mask

ROTATE_BYTES = 8_000_000
_BATCH_BYTES, _LINE_BYTES, _MARK_BYTES = 2_000_000, 100_000, 64
_EVENTS = {"bash": "bash", "edit": "edit", "security_edit": "edit", "search": "search", "session_start": "start"}
_TEXTS = ("id", "ts", "event", "session", "project", "outcome", "agent", "subagent", "cmd", "folder", "file", "topic")
_LISTS = {
    "signatures": lambda text: text.partition(":")[0] in FAMILIES and is_signature(text),
    "constructs": is_token,
    "dependencies": is_token,
    "told": str.isprintable,
}
_KEYS = re.compile(r"[0-9a-f]{12} [\w-]{1,80} [0-9a-f]{0,12}", re.ASCII)


def files() -> list[Path]:
    """Oldest first. A hook that opened the log just before a rotation writes to the rotated file."""
    live = Path(home.path(home.LOG))
    return [path for path in [*sorted(live.parent.glob(f"{live.stem}.[0-9]*.jsonl")), live] if path.is_file()]


def batches(cursors: Json) -> Iterator[list[bytes]]:
    """The whole lines past each file's cursor, which is moved past them. A cursor follows its file through a rename.

    It holds an offset and a checksum of the bytes before it. A file that was rewritten is read again from its start.
    """
    present = set()
    for path in files():
        with path.open("rb") as stream:
            key = str(path.stat().st_ino)
            present.add(key)
            offset, mark = cursors.get(key, (0, 0))
            if _mark(stream, offset) != mark:
                offset = 0
            while data := _whole_lines(stream, offset):
                offset += len(data)
                cursors[key] = [offset, _mark(stream, offset)]
                yield [line for line in data.split(b"\n") if line.strip()]
    for key in cursors.keys() - present:
        del cursors[key]


def _whole_lines(stream: BinaryIO, offset: int) -> bytes:
    """A batch up to its last line break. A line longer than a batch comes in pieces, none of which is usable."""
    stream.seek(offset)
    data = stream.read(_BATCH_BYTES)
    if len(data) == _BATCH_BYTES and b"\n" not in data:
        return data
    return data[: data.rfind(b"\n") + 1]


def _mark(stream: BinaryIO, offset: int) -> int:
    stream.seek(max(offset - _MARK_BYTES, 0))
    return zlib.crc32(stream.read(min(offset, _MARK_BYTES)))


def load(line: bytes) -> Json:
    """The line's JSON object, or an empty one."""
    if len(line) > _LINE_BYTES:
        return {}
    return parse_object(line.decode("utf-8-sig", "replace"))


def is_ours(line: Json) -> bool:
    return line.get("v") == VERSION and "session" in line and "outcome" in line


def ours(line: Json) -> Observation | None:
    """One of our lines, checked again since anyone may have edited the log; None if it is unusable."""
    clean = {key: field(line, key, str)[:1000] for key in _TEXTS}
    for key in _LISTS.keys() & line.keys():
        clean[key] = [item for item in field(line, key, list)[:100] if isinstance(item, str) and _LISTS[key](item)]
    clean["ts"], clean["created"] = instant(clean["ts"]), line.get("created") is True
    clean["id"] = clean["id"] or digest(ascii(clean))
    if not is_token(clean["topic"]):
        clean["topic"] = ""
    if clean["ts"] and _KEYS.fullmatch(f"{clean['project']} {clean['session']} {clean['id']}"):
        return observation(clean)
    return None


def observation(line: Json) -> Observation:
    """The observation for a line that is known to be sound."""
    values: Json = line | {"event": _EVENTS.get(line["event"], "other")}
    values.pop("v", None)
    for key in ("cmd", "folder", "file"):
        # JSON allows half of a surrogate pair, which could not be stored again.
        if not values.get(key, "").isascii():
            values[key] = values[key].encode(errors="replace").decode()
    if values["event"] == "edit":
        file = line.get("file") or "/"
        if line["outcome"] != "ok" or file[0] == "/" or file[1:3] == ":/":
            values["event"] = "write"
    return Observation(**values)


def theirs(line: Json, roots: dict[str, str]) -> Observation | None:
    """One of ProductionOS's edits, where the line tells its project. Its commands have no outcome to learn from."""
    ts, file = instant(line.get("ts")), mask(field(line, "file", str)[:1000])
    if not (ts and file and line.get("event") in ("edit", "security_edit") and file.isprintable()):
        return None
    if Path(file).is_absolute():
        project, file = _by_path(file, roots)
    else:
        project = _by_name(line.get("project"), roots)
    if not project:
        return None
    topic = ""
    if line["event"] == "security_edit":
        topic = sensitive_topic(file) or "other"
    return Observation(
        digest(f"{ts} {file} {topic}"), ts, "edit", FOREIGN + ts[:10], project, "ok", file=file, topic=topic
    )


def _by_path(file: str, roots: dict[str, str]) -> tuple[str, str]:
    """The ID of the project that holds the file, or empty, and the path from its top."""
    project = Project(native(str(Path(file).parent)))
    if not project.in_git:
        holders = [root for root in roots.values() if Path(file).is_relative_to(root)]
        if not holders:
            return "", file
        project = Project(max(holders, key=len))
    return project.id, project.relative(file, "")


def _by_name(name: object, roots: dict[str, str]) -> str:
    projects = [project for project, root in roots.items() if Path(root).name == name]
    return projects[0] if len(projects) == 1 else ""


def rewrite(change: Callable[[Json], Json | None]) -> None:
    """Change our lines, or drop those for which there is None. The ledger's cursors then start from the top."""
    for path in files():
        with path.open("rb") as stream:
            old = stream.readlines()
            new = [_changed(data, change) for data in old]
            if new != old:
                home.replace(str(path), b"".join(new))
                # Hooks take no lock, and may have added to the file that was just replaced.
                if late := stream.read():
                    home.append(str(path), late)


def _changed(data: bytes, change: Callable[[Json], Json | None]) -> bytes:
    line = load(data)
    if not is_ours(line):
        # Nothing can be learned from a torn line of ours, and nothing in it can be vetted.
        return b"" if data.startswith(b'{"v":1,') and data.endswith(b"\n") and not line else data
    new = change(line)
    return data if new == line else encode(new) if new else b""


def rotate(now: str) -> None:
    """Call this when all is read. The file rotated before loses our lines, and is kept if it has any others."""
    live = Path(home.path(home.LOG))
    if not live.is_file() or live.stat().st_size < ROTATE_BYTES:
        return
    for old in files()[:-1]:
        with old.open("rb") as stream:
            others = b"".join(line for line in stream if line.strip() and not is_ours(load(line)))
        if others:
            home.replace(str(old.with_name(old.name.replace(".", ".kept-", 1))), others)
        old.unlink()
    live.rename(live.with_suffix(f".{re.sub(r'[^0-9]', '', now)}.jsonl"))
