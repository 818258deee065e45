"""Which git work tree holds each file. Only the file system is asked, so this needs no git."""

import os
from collections.abc import Iterable
from pathlib import Path


def real_path(path: Path) -> Path:
    """The absolute path, with every link followed."""
    return Path(os.path.realpath(path))


def work_tree(folder: Path) -> Path | None:
    """The top of the work tree that a real folder is in, or None."""
    for candidate in (folder, *folder.parents):
        if os.path.lexists(candidate / ".git"):
            return candidate
    return None


def by_work_tree(files: Iterable[Path]) -> dict[Path | None, list[int]]:
    """For each work tree, the places in `files` of those that it holds. Files outside any are under None."""
    trees: dict[Path, Path | None] = {}
    places: dict[Path | None, list[int]] = {}
    for place, file in enumerate(files):
        folder = real_path(file).parent
        if folder not in trees:
            trees[folder] = work_tree(folder)
        places.setdefault(trees[folder], []).append(place)
    return places
