"""Turns recorded hook payloads and Claude Code transcripts into lines of the log."""

import io
import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from aggregator.errors import UserError
from aggregator.instincts import log
from aggregator.instincts.capture import home, observe
from aggregator.instincts.capture.project import Project, native
from aggregator.instincts.ledger import Ledger
from aggregator.instincts.model import Json, Observation
from aggregator.instincts.times import instant

LINE_CHARS = 64_000_000
_TOOL_EVENTS = ("PostToolUse", "PostToolUseFailure")
_BEFORE_THE_CALL = ("PreToolUse", "PermissionRequest", "PermissionDenied")
_TOOLS = (*observe.SHELLS, *observe.EDITORS, *observe.SEARCHES)


@dataclass
class Reading:
    """The log lines for some files, and a message for each file that had lines to skip."""

    lines: list[Json] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    # Each session's project.
    places: dict[str, Project] = field(default_factory=dict)


def read(files: list[Path], claimant: Project | None) -> Reading:
    """A session belongs where it started.

    With `--project`, that folder takes in the sessions that started under it. If there are none, the recording comes
    from elsewhere, and it takes those whose folder is not on this machine.
    """
    reading, project_of = Reading(), cache(Project)
    rows_met: set[str] = set()
    for file in files:
        for payload in _payloads(file, reading.warnings, rows_met):
            session = observe.field(payload, "session_id", str)
            if session not in reading.places:
                folder = native(observe.field(payload, "cwd", str))
                project = project_of(folder or (claimant.root if claimant else "."))
                inside = claimant and not project.in_git and Path(project.root).is_relative_to(claimant.root)
                reading.places[session] = claimant if claimant and inside else project
            if line := observe.observe(payload, reading.places[session], payload["timestamp"]):
                reading.lines.append(line)
    projects = {project.id: project for project in reading.places.values()}
    if claimant and claimant.id not in projects:
        absent = {key for key, project in projects.items() if not Path(project.root).exists()}
        for line in reading.lines:
            line["project"] = claimant.id if line["project"] in absent else line["project"]
    reading.lines.sort(key=lambda line: line["ts"])
    return reading


def record(ledger: Ledger, reading: Reading) -> dict[bytes, Observation]:
    """Add the calls that are not known yet to the log, and return them by their lines."""
    for project in reading.places.values():
        ledger.add_project(project.id, project.root)
    session_of = cache(ledger.session)
    fresh: dict[tuple[str, ...], Json] = {}
    for line in reading.lines:
        key = (line["project"], line["session"])
        if session_of(*key).is_new(line["id"], line["ts"]):
            fresh.setdefault((*key, line["id"]), line)
    written = {observe.encode(line)[:-1]: log.observation(line) for line in fresh.values()}
    if written:
        home.append(home.path(home.LOG), b"\n".join([*written, b""]))
    return written


def _payloads(file: Path, warnings: list[str], rows_met: set[str]) -> Iterator[Json]:
    calls: dict[str, Json] = {}
    known, skipped = 0, []
    for number, row in _rows(file):
        ts = instant(row.get("timestamp"))
        if "tool_name" in row and row.get("hook_event_name") not in (*_TOOL_EVENTS, *_BEFORE_THE_CALL):
            skipped.append((number, "is a tool call whose hook_event_name is not PostToolUse or PostToolUseFailure"))
        elif "hook_event_name" in row and ts and row.get("session_id"):
            known += 1
            if row["hook_event_name"] in _TOOL_EVENTS and row.get("tool_name") in _TOOLS:
                row["timestamp"] = ts
                yield row
        elif "hook_event_name" in row:
            skipped.append((number, "has no session_id" if ts else "has no timestamp such as 2026-03-20T10:00:00Z"))
        elif "sessionId" in row or row.get("type") in ("summary", "file-history-snapshot"):
            known += 1
            # A forked session's transcript starts with its parent's rows, which are no second sighting.
            mark = f"{row['uuid']} {ts}" if len(observe.field(row, "uuid", str)) >= 32 else ""
            if ts and not (mark and mark in rows_met):
                yield from _from_transcript(row, ts, calls)
            rows_met.add(mark)
        else:
            skipped.append((number, "is no hook payload or transcript row" if row else "is not one JSON object"))
    if skipped and not known:
        raise UserError(f"{file}: nothing to import: line {skipped[0][0]} {skipped[0][1]}; give JSON Lines")
    if skipped:
        warnings.append(f"{file}: skipped {len(skipped)} of its lines; line {skipped[0][0]} {skipped[0][1]}")


def _rows(file: Path) -> Iterator[tuple[int, Json]]:
    with file.open("rb") as raw:
        text = io.TextIOWrapper(raw, json.detect_encoding(raw.peek(4)), "replace")
        for number, line in enumerate(iter(lambda: text.readline(LINE_CHARS + 1), ""), 1):
            if len(line) > LINE_CHARS:
                raise UserError(f"{file}: line {number} is longer than {LINE_CHARS:,} characters; give JSON Lines")
            if not line.isspace():
                # Files that were joined keep their byte order marks.
                yield number, log.json_object(line.removeprefix("\ufeff"))


def _from_transcript(row: Json, ts: str, calls: dict[str, Json]) -> Iterator[Json]:
    """A result, with the call that it answers, is what a hook would have been given."""
    for block in observe.field(observe.field(row, "message", dict), "content", list):
        if not isinstance(block, dict):
            continue
        if block.get("type") == "tool_use" and block.get("name") in _TOOLS:
            call = {"tool_name": block["name"], "tool_input": block.get("input"), "cwd": row.get("cwd")}
            calls[observe.field(block, "id", str)] = call
        elif block.get("type") == "tool_result" and (call := calls.pop(observe.field(block, "tool_use_id", str), {})):
            parts = [part for part in observe.field(block, "content", list) if isinstance(part, dict)]
            text = observe.field(block, "content", str) or "\n".join(observe.field(p, "text", str) for p in parts)
            call |= {"session_id": row["sessionId"], "timestamp": ts, "tool_use_id": block.get("tool_use_id")}
            if block.get("is_error"):
                yield call | {"hook_event_name": "PostToolUseFailure", "error": text}
            else:
                response = {"stdout": text, "type": "create" if text.startswith("File created") else ""}
                response |= observe.field(row, "toolUseResult", dict)
                yield call | {"hook_event_name": "PostToolUse", "tool_response": response}
