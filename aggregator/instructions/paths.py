"""The paths that advice names, and which of them the project no longer has."""

import os
import re
from collections.abc import Iterable
from pathlib import Path, PurePosixPath

from aggregator.model import Entry

MAX_PATHS = 2_000
# A relative path with a folder in it, which is no part of a URL, a glob, a placeholder or a text that was cut short.
_PATH = re.compile(
    r"(?<![^\s`'\"(\[=,，。、：；（])(?:\./)?+((?:[\w.-]{1,100}+/){1,20}+[\w.-]{0,100}+)(?![*?<{$/\\…@%[])", re.ASCII
)
_EXTENSION = re.compile(r"\w\.[A-Za-z]\w{0,7}$")
_PLACEHOLDER = re.compile(r"\.\.|(?<![A-Za-z])(?:foo|xxx+|yyyy\w*|nnn+|path/to)(?![A-Za-z])", re.IGNORECASE)
# What is under these comes and goes with a build or an install.
_NOT_SOURCE = frozenset([".git", ".venv", "venv", "node_modules", "build", "dist", "target", "out", "tmp", ".next"])


def named_paths(text: str) -> tuple[str, ...]:
    """The relative paths in a text, once each: those with a file extension, and any in backticks."""
    if "/" not in text:
        return ()
    found = []
    for match in _PATH.finditer(text):
        path = match[1].rstrip(".")
        is_code = text[match.start() - 1 : match.start()] == "`" == text[match.end() : match.end() + 1]
        if (is_code or _EXTENSION.search(path)) and not _PLACEHOLDER.search(match[1]):
            found.append(path)
    return tuple(dict.fromkeys(found))


def missing_paths(root: Path, entries: Iterable[Entry]) -> tuple[str, ...]:
    """The paths in the entries' advice that start in a folder of this project, and do not exist.

    The summary stands in where no advice is labelled, as in a bullet. A path may be written from the root, or from any
    folder above the entry's log. The newest entries are looked at first, until `MAX_PATHS` paths have been met.
    """
    logs_by_path: dict[str, set[str]] = {}
    for entry in sorted(entries, key=lambda entry: entry.order, reverse=True):
        if len(logs_by_path) >= MAX_PATHS:
            break
        for path in named_paths(f"{entry.rule} {entry.advice or entry.summary}"):
            logs_by_path.setdefault(path, set()).add(entry.path.rpartition("/")[0])
    top = Path(os.path.realpath(root))
    return tuple(sorted(path for path, logs in logs_by_path.items() if _is_missing(top, path, logs)))


def _is_missing(top: Path, path: str, log_folders: set[str]) -> bool:
    first_folder = path.partition("/")[0]
    if first_folder in _NOT_SOURCE:
        return False
    bases = {base for folder in log_folders for base in (PurePosixPath(folder), *PurePosixPath(folder).parents)}
    places = [top / base / path for base in bases if os.path.isdir(top / base / first_folder)]  # noqa: PTH112
    return bool(places) and all(_is_absent(top, place) for place in places)


def _is_absent(top: Path, place: Path) -> bool:
    """Nothing is said of a place that a link puts outside the project."""
    return not os.path.lexists(place) and Path(os.path.realpath(place)).is_relative_to(top)
