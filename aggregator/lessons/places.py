"""The places where agents keep lessons."""

import os
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from aggregator.lessons.files import is_log

STANDARD_PLACE = ".learnings"
# Files and folders, in lower case. `*` is any one folder, and `**` any number of them.
USUAL_PLACES = (
    STANDARD_PLACE,
    "learnings.md",
    "lessons.md",
    "mistakes.md",
    "progress.txt",
    ".agent/**/napkin.md",
    ".agents/**/napkin.md",
    ".agents/memory",
    ".claude/agent-memory",
    ".claude/lessons.md",
    ".claude/memory",
    ".claude/napkin.md",
    ".codex/napkin.md",
    ".gsd/knowledge.md",
    ".jules",
    ".planning/retrospective.md",
    ".ralph/**/progress.txt",
    ".ralph/guardrails.md",
    ".wolf/cerebrum.md",
    "archive/*/progress.txt",
    "context/foundation/lessons.md",
    "docs/lessons.md",
    "docs/project_notes/bugs.md",
    "docs/solutions",
    "ralph/**/progress.txt",
    "scripts/ralph/**/progress.txt",
    "tasks/lessons",
    "tasks/lessons.md",
)


def usual_places(root: Path) -> list[Path]:
    """Those of the usual places that exist under a folder, in any letter case."""
    return sorted({path for place in USUAL_PLACES for path in _existing(root, place.split("/"))})


def is_usual_log(path: str) -> bool:
    """Whether a file at this path from the root would be read unasked, whether or not it is there today."""
    names = path.lower().split("/")
    return any(_holds(place.split("/"), names) for place in USUAL_PLACES)


def _holds(place: Sequence[str], names: Sequence[str]) -> bool:
    if not place:
        return not names or is_log("/".join(names))
    if place[0] == "**":
        return any(_holds(place[1:], names[depth:]) for depth in range(len(names)))
    return bool(names) and fnmatchcase(names[0], place[0]) and _holds(place[1:], names[1:])


def _existing(folder: Path, place: Sequence[str]) -> Iterator[Path]:
    if not place:
        yield folder
    elif place[0] == "**":
        for below, folders, _ in os.walk(folder):
            folders[:] = [name for name in folders if name != "node_modules" and not name.startswith(".")]
            yield from _existing(Path(below), place[1:])
    else:
        for name in _names_in(folder):
            if fnmatchcase(name.lower(), place[0]):
                yield from _existing(folder / name, place[1:])


def _names_in(folder: Path) -> list[str]:
    try:
        return os.listdir(folder)  # noqa: PTH208
    except OSError:
        return []
