"""Which paths of a repository are logs, or were."""

import os
from collections.abc import Sequence
from functools import cache
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from aggregator.history.repository import literal
from aggregator.history.work_trees import real_path
from aggregator.lessons import places
from aggregator.lessons.files import Found, is_log, shown
from aggregator.model import LogFile


class Search(NamedTuple):
    """Where a scan looked for logs."""

    root: Path
    named: Sequence[Path]  # files and folders
    usual_places: bool


class Scope:
    """The paths whose history is read. All are from the top of the work tree."""

    def __init__(self, top: Path, search: Search, found: Sequence[Found], logs: Sequence[LogFile]) -> None:
        self._top = top
        self._root = real_path(search.root)
        self.logs = {self._inside(each.file) or "": (each, log) for each, log in zip(found, logs, strict=True)}
        self._folded_logs = {path.casefold() for path in self.logs}
        self._named = {path for each in search.named if (path := self._inside(each))}
        self._base = self._inside(search.root) if search.usual_places else None
        self._beside = self._folders_of_logs()
        self.is_followed = cache(self._is_followed)

    @property
    def pathspecs(self) -> list[str]:
        """They match every path that is followed, and few others: git is slow with wildcards."""
        folders = self._named | self._beside
        paths = folders | {path for path in self.logs if _below(path, folders) is None and not self._is_usual(path)}
        specs = [literal(path) for path in sorted(paths)]
        if self._base is not None:
            fixed = {place.partition("/*")[0] for place in places.USUAL_PLACES}
            specs += [f":(literal,icase){PurePosixPath(self._base, place)}" for place in sorted(fixed)]
        return specs

    def shown(self, path: str) -> str:
        """The path as reports show it."""
        if path in self.logs:
            return self.logs[path][1].path
        return shown(self._top / path, self._root)

    def is_searched(self, path: str) -> bool:
        """Whether the scan has read this file, or would have if it were there."""
        return path in self.logs or self._is_usual(path) or _is_log_in(path, self._named)

    def is_unread(self, path: str) -> bool:
        """Whether a file is there, and the scan has not read it. On macOS, its name may be in another case."""
        return path.casefold() not in self._folded_logs and not self.is_missing(path)

    def is_missing(self, path: str) -> bool:
        return path not in self.logs and not os.path.isfile(self._top / path)  # noqa: PTH113 (it may be too long)

    def _is_followed(self, path: str) -> bool:
        return self.is_searched(path) or _is_log_in(path, self._beside)

    def _is_usual(self, path: str) -> bool:
        below = None if self._base is None else _below(path, {self._base})
        return below is not None and places.is_usual_log(below)

    def _inside(self, path: Path) -> str | None:
        real = real_path(path)
        return real.relative_to(self._top).as_posix() if real.is_relative_to(self._top) else None

    def _folders_of_logs(self) -> set[str]:
        """The folders within which entries move, even where only some of their logs are read."""
        names = {log.folder for _, log in self.logs.values()}
        folders = {name: self._inside(self._root / name) for name in names}
        beside = set()
        for path, (_, log) in self.logs.items():
            folder = folders[log.folder]
            if folder and folder != "." and not self._is_usual(path) and any(each.editable for each in log.entries):
                beside.add(folder)
        return beside


def _below(path: str, folders: set[str]) -> str | None:
    """The rest of a path, below the nearest of these folders that holds it."""
    for folder in PurePosixPath(path).parents:
        if folder.as_posix() in folders:
            return PurePosixPath(path).relative_to(folder).as_posix()
    return None


def _is_log_in(path: str, paths: set[str]) -> bool:
    below = _below(path, paths)
    return path in paths or (below is not None and is_log(below))
