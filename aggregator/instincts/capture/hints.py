# ruff: noqa: PTH117, PTH123
"""Picks the hints for one tool call from an index that the learner keeps, each at most once a session."""

from __future__ import annotations

import json
import os

from aggregator.instincts.capture import home

TYPE_CHECKING = False
if TYPE_CHECKING:
    from aggregator.instincts.capture.observe import Json

_MOST = 3


def index_file(scope: str) -> str:
    return home.path(home.HINTS, f"{scope}.json")


def read_index(scope: str) -> Json:
    """By instinct name: its weight, its triggers and its text."""
    try:
        with open(index_file(scope), "rb") as stream:
            index = json.loads(stream.read())
        return {name: [float(weight), list(cues), str(text)] for name, (weight, cues, text) in index.items()}
    except (OSError, ValueError, TypeError, AttributeError):
        return {}


def hints_for(line: Json) -> dict[str, str]:
    """The text of each instinct that is relevant to this line and that the session has not had yet."""
    triggers = {signature.partition(" ")[0] for signature in line.get("signatures", ())}
    if "cmd" in line and line["outcome"] == "fail" and not triggers:
        from aggregator.instincts.capture.shell import steps

        triggers = {f"exit:{step.form}" for step in steps(line["cmd"])}
    elif "file" in line and line["outcome"] == "ok" and not os.path.isabs(line["file"]):
        from aggregator.instincts.capture.edits import extension

        triggers = {extension(line["file"]), f"security:{line.get('topic', '')}"}
    if not triggers:
        return {}
    index = read_index(home.GLOBAL) | read_index(line["project"])
    relevant = sorted((-weight, name) for name, (weight, cues, _) in index.items() if triggers.intersection(cues))
    # Edits are many: they get the best few, and not the next few each time.
    names = [name for _, name in relevant][: _MOST if "file" in line else None]
    found: dict[str, str] = {}
    for name in names:
        if len(found) < _MOST and _first_time(line["session"], name):
            found[name] = index[name][2]
    return found


def _first_time(session: str, name: str) -> bool:
    """Creating a file is atomic, so of fifty hooks at once exactly one gives the hint."""
    try:
        os.close(home.open_private(home.path(home.TOLD, session, name), os.O_WRONLY | os.O_EXCL))
    except FileExistsError:
        return False
    return True
