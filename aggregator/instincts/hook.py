"""The entry point that `install` wires in. It keeps to the import rules of `capture`, and never fails."""

from __future__ import annotations

import json
import os
import sys

from aggregator.instincts.capture import home
from aggregator.instincts.capture.hints import hints_for
from aggregator.instincts.capture.observe import encode, envelope, field, observe
from aggregator.instincts.capture.project import Project, native

TYPE_CHECKING = False
if TYPE_CHECKING:
    from aggregator.instincts.capture.observe import Json

PAYLOAD_BYTES = 64_000_000


def main() -> None:
    run()
    # Nothing is left open, and tearing the interpreter down would add a tenth to the hook's time.
    os._exit(0)


def run(folder: str | None = None, now: str | None = None) -> None:
    """Answer the payload on standard input. Trouble is noted for `status`, never raised."""
    try:
        answer = respond(sys.stdin.buffer.read(PAYLOAD_BYTES + 1), folder, now)
        sys.stdout.write(answer)
        sys.stdout.flush()
    except Exception as error:
        home.note_trouble(f"{type(error).__name__}: {error}")


def respond(data: bytes, folder: str | None = None, now: str | None = None) -> str:
    """What the hook prints for a payload, in ASCII so that no locale matters."""
    payload = _parse(data)
    if payload is None:
        return ""
    if "timestamp" in payload:
        from aggregator.instincts.times import instant

        now = instant(payload["timestamp"]) or now
    folder = folder or os.environ.get("CLAUDE_PROJECT_DIR") or native(field(payload, "cwd", str)) or "."
    event = payload["hook_event_name"]
    handler = _HANDLERS.get(event)
    text = handler(payload, Project(folder), now or home.timestamp()) if handler else ""
    answer = {"hookSpecificOutput": {"hookEventName": event, "additionalContext": text}}
    return f"{json.dumps(answer)}\n" if text else ""


def _parse(data: bytes) -> Json | None:
    if len(data) > PAYLOAD_BYTES:
        home.note_trouble(f"skipped a payload of more than {PAYLOAD_BYTES:,} bytes")
        return None
    try:
        payload = json.loads(data.decode(json.detect_encoding(data), "replace"))
    except (ValueError, RecursionError):
        payload = None
    if isinstance(payload, dict) and field(payload, "hook_event_name", str):
        return payload
    home.note_trouble("skipped input that is not a hook payload (a JSON object with hook_event_name)")
    return None


def _record(line: Json) -> None:
    """A log that cannot be written costs this line, and not the hint that goes with it."""
    try:
        if not home.why_not_learning():
            home.append(home.path(home.LOG), encode(line))
    except OSError as error:
        home.note_trouble(f"could not record a call: {error}")


def _after_tool(payload: Json, project: Project, now: str) -> str:
    line = observe(payload, project, now)
    if line is None:
        return ""
    hints: dict[str, str] = {}
    try:
        hints = hints_for(line)
    finally:
        _record(line | {"told": list(hints)} if hints else line)
    return "\n".join(["Known from earlier sessions (pos-instincts):", *hints.values()]) if hints else ""


def _at_start(payload: Json, project: Project, now: str) -> str:
    from aggregator.instincts.start import begin

    briefing = begin(project, now)
    _record(envelope(payload, project, now, "session_start") | {"told": briefing.names})
    return briefing.text


def _at_stop(payload: Json, project: Project, now: str) -> str:
    if not home.why_not_learning():
        from aggregator.instincts.stop import end_turn

        end_turn(project, now)
    return ""


_HANDLERS = {
    "PostToolUse": _after_tool,
    "PostToolUseFailure": _after_tool,
    "SessionStart": _at_start,
    "Stop": _at_stop,
    "SessionEnd": _at_stop,
}
