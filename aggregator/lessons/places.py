"""The places where teams keep lessons, besides `.learnings/`."""

import os
from pathlib import Path

USUAL_PLACES = (
    ".jules",
    "learnings.md",
    "lessons.md",
    "mistakes.md",
    "docs/lessons.md",
    "docs/solutions",
    "tasks/lessons.md",
    "tasks/lessons",
    ".claude/lessons.md",
    ".claude/napkin.md",
    ".claude/memory",
    ".codex/napkin.md",
)


def usual_places(root: Path) -> list[Path]:
    """Those of the usual places that exist under a folder, in any letter case."""
    found = []
    for place in USUAL_PLACES:
        paths = [root]
        for name in place.split("/"):
            paths = [child for folder in paths for child in _children_named(folder, name)]
        found += paths
    return sorted(found)


def _children_named(folder: Path, name: str) -> list[Path]:
    try:
        return [folder / child for child in os.listdir(folder) if child.lower() == name]  # noqa: PTH208
    except OSError:
        return []
