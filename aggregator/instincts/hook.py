"""The entry point that `install` wires in. It keeps to the import rules of `capture`, and never fails."""

from __future__ import annotations

import gc
import os
import sys

from aggregator.instincts import agents, guards
from aggregator.instincts.agents.call import Call, Event, Json, Moment, UnknownShape
from aggregator.instincts.capture import home
from aggregator.instincts.capture.hints import hints_for
from aggregator.instincts.capture.jsontext import dumps, parse_object
from aggregator.instincts.capture.observe import encode, envelope, observe
from aggregator.instincts.capture.project import Project, native

PAYLOAD_BYTES = 64_000_000
# A folder with a file for each agent, which grows by one byte with each payload that is skipped.
SKIPPED = "instincts/cache/skipped"
NO_AGENT = "unknown"


def main() -> None:
    """Run as an installed hook, whose arguments are the package's folder and perhaps the agent's name."""
    gc.disable()  # the process is too short for cycles to matter
    agent = ""
    if sys.argv[-1] in agents.NAMES:
        agent = sys.argv[-1]
    run(agent=agent)
    # Nothing is left open, and tearing the interpreter down would add a tenth to the hook's time.
    os._exit(0)


def run(folder: str | None = None, now: str | None = None, agent: str = "") -> None:
    """Answer the payload on standard input. Trouble is noted for `status`, never raised."""
    try:
        answer = respond(sys.stdin.buffer.read(PAYLOAD_BYTES + 1), folder, now, agent)
        if answer:
            sys.stdout.write(answer)
            sys.stdout.flush()
    except Exception as error:
        home.note_trouble(f"{type(error).__name__}: {error}")


def respond(data: bytes, folder: str | None = None, now: str | None = None, agent: str = "") -> str:
    """What the hook prints for a payload, in ASCII so that no locale matters."""
    try:
        payload = _parse(data)
        agent = agent or agents.sender(payload)
        event = agents.read_payload(payload, _time(payload, now), agent)
    except UnknownShape as error:
        _skip(agent or NO_AGENT, str(error))
        return ""
    if event.moment == Moment.OTHER:
        return ""
    project = Project(folder or agents.project_folder(event) or native(event.origin.folder) or ".")
    answer = _handle(event, project)
    return f"{dumps(answer)}\n" if answer else ""


def _parse(data: bytes) -> Json:
    if len(data) > PAYLOAD_BYTES:
        raise UnknownShape(f"has more than {PAYLOAD_BYTES:,} bytes")
    payload = parse_object(data)
    if not agents.is_payload(payload):
        raise UnknownShape("is not a hook payload (a JSON object with hook_event_name)")
    return payload


def _time(payload: Json, now: str | None) -> str:
    """When the event happened. Two hooks for one call agree on it, if their client tells them."""
    if "timestamp" in payload:
        from aggregator.instincts.times import instant

        now = instant(payload["timestamp"]) or now
    return now or home.timestamp()


def _skip(agent: str, reason: str) -> None:
    from contextlib import suppress

    home.note_trouble(f"skipped input that {reason}")
    with suppress(OSError):
        home.append(home.path(SKIPPED, agent), b"\n")


def _handle(event: Event, project: Project) -> Json | None:
    """Record the event, and return the answer for the client."""
    if event.moment == Moment.BEFORE_COMMAND:
        reason = guards.reason_to_stop(event.command, project)
        return agents.refusal(event, reason) if reason else None
    if event.moment == Moment.STOP:
        _end_turn(event, project)
        return None
    if event.moment == Moment.AFTER_CALLS:
        text = _after_calls(event.calls, project)
    elif event.borrowed and _has_own_hooks(event.origin.agent, project):
        # Those give the briefing.
        return None
    else:
        text = _briefing(event, project)
    return agents.answer(event, text) if text else None


def _after_calls(calls: list[Call], project: Project) -> str:
    """The hints, and the checks that were broken. A fault in one part does not cost the other."""
    texts = []
    for part in (_hints, guards.broken_by):
        try:
            texts.append(part(calls, project))
        except Exception as error:
            home.note_trouble(f"{type(error).__name__}: {error}")
    return "\n\n".join(filter(None, texts))


def _hints(calls: list[Call], project: Project) -> str:
    hints = [hint for call in calls for hint in _record_call(call, project)]
    if not hints:
        return ""
    return "\n".join(["Known from earlier sessions (pos-instincts):", *hints])


def _record_call(call: Call, project: Project) -> list[str]:
    """Log the call, and return the hints for it."""
    line = observe(call, project)
    if line is None:
        return []
    try:
        hints = hints_for(line, call.origin.subagent)
        if hints:
            line["told"] = list(hints)
    finally:
        _record(line)
    return list(hints.values())


def _has_own_hooks(agent: str, project: Project) -> bool:
    from aggregator.instincts.agents.clients import CLIENTS
    from aggregator.instincts.install import has_hooks

    return has_hooks(CLIENTS[agent], project.root)


def _briefing(event: Event, project: Project) -> str:
    from aggregator.instincts.telling.start import begin

    briefing = begin(project, event.origin.time, event.origin.agent, project.folder(event.origin.cwd))
    _record(envelope(event.origin, project, "session_start") | {"told": briefing.names})
    return briefing.text


def _end_turn(event: Event, project: Project) -> None:
    if home.why_not_learning():
        return
    for call in event.calls:
        if line := observe(call, project):
            _record(line)

    from aggregator.instincts.learning.stop import end_turn

    end_turn(project, event.origin.time)


def _record(line: Json) -> None:
    """A log that cannot be written costs this line, and not the hint that goes with it."""
    try:
        if not home.why_not_learning():
            home.append(home.path(home.LOG), encode(line))
    except OSError as error:
        home.note_trouble(f"could not record a call: {error}")
