"""Turns a hook payload into a line of the observation log, which holds no output and no file contents."""

from __future__ import annotations

import json
from functools import lru_cache

from aggregator.instincts.capture.project import Project, digest
from aggregator.instincts.capture.shell import CHECKS, is_token, steps, without_heredocs
from aggregator.masking import mask

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Json = dict[str, Any]

VERSION = 1
SHELLS = ("Bash", "PowerShell")
EDITORS = ("Edit", "MultiEdit", "Write", "NotebookEdit")
SEARCHES = ("Grep", "Glob")

_COMMAND_CHARS, _READ_CHARS = 1000, 20_000
# What a check prints by these families' signatures may well be a passing test's log.
_INDECISIVE = ("python:", "node:", "missing:", "option:", "system:")
# An import meets the same commands and files again and again.
_masked = lru_cache(maxsize=4096)(mask)
_compact = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode
_ABOUT_THE_CALL = ("missing:", "option:")
_STOPPED = ("[Request interrupted", "The user doesn't want to", "<tool_use_error>", "Permission to use ")


def observe(payload: Json, project: Project, ts: str) -> Json | None:
    """The line for a tool call, or None if the call is of no interest."""
    tool, given = payload.get("tool_name"), field(payload, "tool_input", dict)
    failed = payload.get("hook_event_name") == "PostToolUseFailure"
    line = envelope(payload, project, ts, "search", "fail" if failed else "ok")
    if tool in SHELLS and field(given, "command", str):
        line |= _command(payload, given, failed)
    elif tool in EDITORS and (file := field(given, "file_path", str) or field(given, "notebook_path", str)):
        file = project.relative(file[:_COMMAND_CHARS], field(payload, "cwd", str))
        line |= _edit(payload, given, file)
    elif tool not in SEARCHES:
        return None
    # The same call gets the same ID whether it is seen live, twice, or in a transcript.
    call = field(payload, "tool_use_id", str) or ts
    line["id"] = digest(f"{call} {line['event']} {failed} {line.get('cmd') or line.get('file')}")
    return {key: value for key, value in line.items() if value}


def envelope(payload: Json, project: Project, ts: str, event: str, outcome: str = "ok") -> Json:
    session = _safe_session(field(payload, "session_id", str) or ts[:10])
    return {"v": VERSION, "ts": ts, "event": event, "session": session, "project": project.id, "outcome": outcome}


@lru_cache(maxsize=256)
def _safe_session(session: str) -> str:
    """The ID names a folder and is exported, so an odd one is replaced by its digest."""
    safe = len(session) <= 80 and session.isascii() and session.replace("-", "").replace("_", "").isalnum()
    return session if safe and mask(session) == session else digest(session)


def encode(line: Json) -> bytes:
    return f"{_compact(line)}\n".encode()


def field(mapping: Json, key: str, kind: type) -> Any:
    """The value if it is of that type, else an empty one."""
    value = mapping.get(key)
    return value if isinstance(value, kind) else kind()


def _command(payload: Json, given: Json, failed: bool) -> Json:
    command = _masked(without_heredocs(given["command"][:_READ_CHARS]))[:_COMMAND_CHARS]
    response = field(payload, "tool_response", dict)
    line: Json = {"event": "bash", "cmd": command}
    if payload.get("is_interrupt") or response.get("interrupted") or _was_stopped(field(payload, "error", str)):
        return line | {"outcome": "interrupted"}
    if given.get("run_in_background") and not failed:
        return line | {"outcome": "unknown"}
    working = [step for step in steps(command) if step.role not in ("look", "edit")]
    if not (working or failed):
        return line
    texts = (payload.get("error"), payload.get("tool_response"), response.get("stdout"), response.get("stderr"))
    output = "\n".join([text for text in texts if isinstance(text, str)])
    unchecked = any(step.unchecked for step in working)
    unseen = any(step.unchecked and step.filtered for step in working)
    if not output.strip():
        return line | {"outcome": "fail" if failed else "unknown" if unseen else "ok"}

    from aggregator.instincts.capture.signatures import FINDINGS, signatures

    found = [signature for signature in signatures(output) if _masked(signature) == signature]
    if failed:
        return line | {"signatures": [s for s in found if working or s.startswith(_ABOUT_THE_CALL)]}
    roles = {step.role for step in working}
    if not roles.intersection(CHECKS):
        # `gh run view --log | tail` shows failures that are not its own.
        own = unchecked and not all(step.tool in ("gh", "git", "curl", "docker") for step in working)
        found = found if own else []
    elif not unchecked or ("test" in roles and "test:failed" not in found and " passed" in output):
        found = [signature for signature in found if not signature.startswith(_INDECISIVE)]
    only_warned = all(s.partition(":")[0] in FINDINGS for s in found) and not (unchecked and "lint" in roles)
    outcome = "fail" if found and not only_warned else "unknown" if unseen else "ok"
    return line | {"outcome": outcome, "signatures": found}


def _was_stopped(error: str) -> bool:
    """A call that was refused or cut off says nothing about the command."""
    return bool(error) and any(cue in error[:200] for cue in _STOPPED)


def _edit(payload: Json, given: Json, file: str) -> Json:
    import aggregator.instincts.capture.edits as edits

    response = field(payload, "tool_response", dict)
    changes = [change for change in field(given, "edits", list) if isinstance(change, dict)] or [given]
    old = "\n".join(field(change, "old_string", str) for change in changes)
    new = "\n".join(field(change, "new_string", str) for change in changes)
    if content := field(given, "content", str):
        old, new = field(response, "originalFile", str), content
    topic = edits.sensitive_topic(file)
    return {
        "event": "security_edit" if topic else "edit",
        "file": _masked(file),
        "topic": topic,
        "created": response.get("type") == "create",
        "constructs": edits.constructs_added(file, old, new),
        "dependencies": [name for name in edits.dependencies_added(file, old, new) if is_token(mask(name))],
    }
