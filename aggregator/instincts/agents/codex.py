# ruff: noqa: PTH113, PTH123
"""Codex's hook payloads. They have no exit code and leave out failed patches, so the transcript's end is read too."""

from __future__ import annotations

import os
import time

from aggregator.instincts.agents.call import (
    Call,
    Event,
    Json,
    Kind,
    Moment,
    Origin,
    Outcome,
    UnknownShape,
    as_input,
    before,
    checked,
    field,
    kind_of,
    objects,
)
from aggregator.instincts.capture.jsontext import dumps, first_value, parse_object

NAME = "codex"
TOOLS = {"Bash": Kind.SHELL, "apply_patch": Kind.EDIT}
PATCH_FAILED = "apply_patch verification failed"
BLOCKED_BY_A_HOOK = "blocked by PreToolUse hook"
_MOMENTS = {"SessionStart": Moment.START, "SubagentStart": Moment.START, "Stop": Moment.STOP, "SessionEnd": Moment.STOP}
_HEAD_BYTES = 4096
# How much of the transcript's end each try reads. A call's row holds its output, and may not be written yet.
_TAIL_BYTES = (64_000, 2_000_000, 8_000_000)
_PAUSE_SECONDS = 0.02


def read_payload(payload: Json, now: str) -> Event:
    name = field(payload, "hook_event_name", str)
    transcript = field(payload, "transcript_path", str)
    origin = Origin(
        NAME,
        field(payload, "session_id", str),
        field(payload, "cwd", str),
        now,
        field(payload, "agent_id", str),
        _first_folder(transcript),
    )
    if name == "PostToolUse":
        return Event(origin, name, Moment.AFTER_CALLS, _finished(payload, origin, transcript))
    if name == "PreToolUse":
        return before(origin, name, kind_of(payload.get("tool_name"), TOOLS), payload.get("tool_input"))
    if name == "Stop":
        return Event(origin, name, Moment.STOP, _failed_patches(origin, _tail(transcript, _TAIL_BYTES[0])))
    if "tool_response" in payload:
        raise UnknownShape("is a tool call whose hook_event_name is not PostToolUse")
    return Event(origin, name, _MOMENTS.get(name, Moment.OTHER))


def _finished(payload: Json, origin: Origin, transcript: str) -> list[Call]:
    kind = kind_of(payload.get("tool_name"), TOOLS)
    if kind == Kind.OTHER:
        return []
    id = field(payload, "tool_use_id", str)
    command = field(as_input(payload.get("tool_input")), "command", str)
    response = payload.get("tool_response")
    if not isinstance(response, str) or not command:
        raise UnknownShape("is a tool call whose input or result has an unknown form")
    item, earlier_rows = _completion(transcript, id)
    missed = _failed_patches(origin, earlier_rows)
    if kind == Kind.EDIT:
        return missed + ended_patch(origin, command, id, response)
    call = Call(origin, kind, "Bash", id)
    call.command = command
    if item:
        set_completion(call, item, response)
    elif os.path.isfile(transcript):
        # Recording it as unknown would keep a later import from adding the true outcome.
        raise UnknownShape("is a command whose exit code is not in the transcript")
    else:
        call.ended(Outcome.UNREPORTED, response)
    return missed + checked(call)


def set_completion(call: Call, item: Json, output: str) -> None:
    """End a command as the transcript's `CommandExecution` item says."""
    code = item.get("exit_code")
    if type(code) is int:
        call.exited(code, output)
    elif item.get("status") == "declined":
        call.ended(Outcome.DENIED, output)
    else:
        call.ended(Outcome.UNKNOWN, output)


def ended_patch(origin: Origin, patch: str, id: str, result: str) -> list[Call]:
    """The calls of a patch, by the text that Codex gave the model for it."""
    from aggregator.instincts.agents import patches

    first_line = result.partition("\n")[0]
    if first_line == "Exit code: 0" or first_line.startswith("Success."):
        return patches.applied(origin, patch, id)
    if first_line.startswith((PATCH_FAILED, "Exit code: ")):
        return patches.not_applied(origin, patch, id, Outcome.FAILED, result)
    if "rejected" in first_line or BLOCKED_BY_A_HOOK in first_line:
        return patches.not_applied(origin, patch, id, Outcome.DENIED, result)
    if "aborted" in first_line:
        return patches.not_applied(origin, patch, id, Outcome.INTERRUPTED, result)
    raise UnknownShape("is a patch whose result has an unknown form")


def _completion(transcript: str, id: str) -> tuple[Json, list[bytes]]:
    """The transcript's item for the finished call, or an empty one; and the rows that come before it."""
    if not id or not os.path.isfile(transcript):
        return {}, []
    quoted = dumps(id).encode()
    for attempt, size in enumerate(_TAIL_BYTES):
        if attempt:
            time.sleep(_PAUSE_SECONDS)
        rows = _tail(transcript, size)
        while rows:
            row = rows.pop()
            if quoted in row and (item := _item(row)).get("id") == id:
                return item, rows
    return {}, []


def _item(row: bytes) -> Json:
    """The command or patch whose end the row reports, or an empty one."""
    if b'"item_completed"' not in row:
        return {}
    item: Json = field(field(parse_object(row), "payload", dict), "item", dict)
    if item.get("type") in ("CommandExecution", "FileChange"):
        return item
    return {}


def _failed_patches(origin: Origin, rows: list[bytes]) -> list[Call]:
    """The patches that failed since the last call that had a hook. No hook runs for them."""
    recent = []
    for row in reversed(rows):
        if _item(row):
            break
        if b'"custom_tool_call' in row:
            recent.append(field(parse_object(row), "payload", dict))
    inputs = {field(part, "call_id", str): field(part, "input", str) for part in recent if "input" in part}
    origin = origin.moved(origin.folder)
    calls = []
    for part in reversed(recent):
        id, result = field(part, "call_id", str), result_text(part)
        if result.startswith(PATCH_FAILED):
            calls += ended_patch(origin, inputs.get(id, ""), id, result)
        else:
            calls += failed_in_script(origin, id, result)
    return calls


def result_text(part: Json) -> str:
    """What the model was given for a call, from the call's row in the transcript."""
    text: str = field(part, "output", str)
    return text or "".join(field(each, "text", str) for each in objects(part, "output"))


def script_error(result: str) -> str:
    """What ended a script, or empty. Newer models call their tools from scripts, which a tool's refusal ends."""
    if not result.startswith("Script failed"):
        return ""
    return result.rpartition("Script error:\n")[2]


def failed_in_script(origin: Origin, id: str, result: str) -> list[Call]:
    """The patch whose failure ended a script, if one did."""
    error = script_error(result)
    if not error.startswith(PATCH_FAILED):
        return []

    from aggregator.instincts.agents import patches

    return patches.named_in(origin, id, error)


def _tail(transcript: str, size: int) -> list[bytes]:
    """The rows in the file's last bytes, of which the first may be cut. None if it cannot be read."""
    if not os.path.isfile(transcript):
        return []
    try:
        with open(transcript, "rb") as stream:
            stream.seek(max(stream.seek(0, os.SEEK_END) - size, 0))
            return stream.read(size).split(b"\n")
    except OSError:
        return []


def _first_folder(transcript: str) -> str:
    """Where the session began, from the start of the first row, which is too long to parse on every call."""
    if not os.path.isfile(transcript):
        return ""
    try:
        with open(transcript, "rb") as stream:
            head = stream.readline(_HEAD_BYTES).decode("utf-8", "replace")
    except OSError:
        return ""
    folder, _ = first_value(head.partition('"cwd":')[2])
    return folder if isinstance(folder, str) else ""
