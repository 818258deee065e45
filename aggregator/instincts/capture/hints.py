# ruff: noqa: PTH117, PTH123
"""Picks the hints for one tool call from an index that the learner keeps, each at most once a session."""

from __future__ import annotations

import os

from aggregator.instincts.capture import home
from aggregator.instincts.capture.jsontext import parse_object
from aggregator.instincts.capture.project import digest

TYPE_CHECKING = False
if TYPE_CHECKING:
    from aggregator.instincts.agents.call import Json

_MOST = 3


def index_file(scope: str) -> str:
    """The name has the format of the instinct files, so that hints which were never vetted are never read."""
    return home.path(home.HINTS, f"{scope}.2.json")


def read_index(scope: str) -> Json:
    """By instinct name: its weight, its triggers and its text."""
    try:
        with open(index_file(scope), "rb") as stream:
            index = parse_object(stream.read())
        return {name: [float(weight), list(cues), str(text)] for name, (weight, cues, text) in index.items()}
    except (OSError, ValueError, TypeError, AttributeError):
        return {}


def trigger(signature: str, program: str) -> str:
    """The trigger of an instinct about a failure that is one program's alone."""
    return f"{signature}@{program}"


def hints_for(line: Json, subagent: str = "") -> dict[str, str]:
    """By name, the text of each instinct that is relevant to this line and that the agent has not had yet."""
    triggers = _triggers(line)
    if not triggers:
        return {}
    index = read_index(home.GLOBAL) | read_index(line["project"])
    relevant = sorted((-weight, name) for name, (weight, cues, _) in index.items() if triggers.intersection(cues))
    if "file" in line:
        # Edits are many: they get the best few, and not the next few each time.
        del relevant[_MOST:]
    listener = line["session"]
    if subagent:
        listener += f"-{digest(subagent)}"
    found: dict[str, str] = {}
    for _, name in relevant:
        if len(found) < _MOST and _first_time(listener, name):
            found[name] = index[name][2]
    return found


def _triggers(line: Json) -> set[str]:
    causes = {signature.partition(" ")[0] for signature in line.get("signatures", ())}
    suspected = line["outcome"] == "unknown" and causes
    if "cmd" in line and (line["outcome"] in ("fail", "denied") or suspected):
        return causes | _command_triggers(line["cmd"], causes)
    if line["outcome"] == "denied" and "file" in line:
        return {trigger(cause, place) for cause in causes for place in ("*", line["file"].partition("/")[0])}
    if "file" in line and line["outcome"] == "ok" and not os.path.isabs(line["file"]):
        from aggregator.instincts.capture.edits import extension

        return {extension(line["file"]), f"security:{line.get('topic', '')}"}
    return causes.union(line.get("signatures", ()))


def _command_triggers(command: str, causes: set[str]) -> set[str]:
    from aggregator.instincts.capture.shell import steps

    triggers = {trigger(cause, step.program) for cause in causes for step in steps(command)}
    if causes <= {"exit:status"}:
        triggers.update(f"exit:{step.form}" for step in steps(command))
    return triggers


def _first_time(session: str, name: str) -> bool:
    """Creating a file is atomic, so of fifty hooks at once exactly one gives the hint."""
    try:
        os.close(home.open_private(home.path(home.TOLD, session, name), os.O_WRONLY | os.O_EXCL))
    except FileExistsError:
        return False
    return True
