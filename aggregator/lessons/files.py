"""Which files are logs, and their bytes, within stated limits."""

import glob
import os
import stat
from collections.abc import Iterator, Sequence
from itertools import filterfalse
from pathlib import Path
from typing import NamedTuple

from aggregator.errors import UserError
from aggregator.model import Diagnostic
from aggregator.text import printable

MAX_FILE_BYTES = 64 * 2**20
MAX_TOTAL_BYTES = 256 * 2**20
MAX_FILES = 50_000


class Found(NamedTuple):
    """A log file: its path as reports show it, the log folder that holds it, and where it is on disk."""

    path: str
    folder: str
    file: Path
    size: int


def expand(given: tuple[str, ...], root: Path = Path()) -> list[Path]:
    """Each path under `root` as it is if it exists, else what it matches as a glob, else as it is."""
    paths = []
    for each in given:
        matches = []
        if not os.path.lexists(root / each):
            matches = glob.glob(each, root_dir=root, recursive=True, include_hidden=True)  # noqa: PTH207
        paths += [root / match for match in matches or [each]]
    return sorted(set(paths))


def shown(path: Path, root: Path) -> str:
    """A path relative to `root`, with forward slashes and nothing unprintable."""
    return printable(os.path.relpath(path, root).replace(os.sep, "/"))


def is_log(relative: str) -> bool:
    """Whether a path below a given folder names a log file."""
    *folders, name = relative.lower().split("/")
    return (name.endswith(".md") or name == "progress.txt") and "heals" not in folders


def find_logs(root: Path, named: list[Path], optional: Sequence[Path] = ()) -> tuple[list[Found], list[Diagnostic]]:
    """Every log under these paths, once, in path order. Sizes are checked before anything is read.

    A named path that holds no log is pointed out, and an optional one is not.
    """
    search = _Search(root, named)
    try:
        for path in named:
            if not search.enter(path):
                fix = "run from the repository's root, or name the folder that holds the logs"
                search.note(path, "no-logs", f"there is no Markdown log here; {fix}")
        for path in optional:
            search.enter(path)
    except OSError as error:
        raise _unreadable(shown(Path(error.filename or root), root), error) from None
    return sorted(search.found.values()), search.diagnostics


def read_bytes(found: Found) -> bytes:
    """The content of a log file."""
    try:
        return found.file.read_bytes()
    except OSError as error:
        raise _unreadable(found.path, error) from None


def _unreadable(path: str, error: OSError) -> UserError:
    return UserError(f"cannot read {path}: {error.strerror}; make it readable, or move it out of the logs")


def _folder(file: Path, start: Path) -> Path:
    """The nearest `.learnings` above a file, else the given folder: the place in which an ID should be unique."""
    fallback = file.parent if file == start else start
    return next((folder for folder in file.parents if folder.name == ".learnings"), fallback)


def _absolute(path: Path) -> Path:
    """The path from the top, with each `..` taken out and no link followed."""
    return Path(os.path.abspath(path))  # noqa: PTH100


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))


class _Search:
    def __init__(self, root: Path, named: list[Path]) -> None:
        self.root = root
        # A link in the repository may be anyone's commit: naming it does not vouch for where it leads.
        inside = (_absolute(root), _real(root))
        outside = [path for path in named if not any(map(_absolute(path).is_relative_to, inside))]
        self.allowed = [_real(path) for path in (root, *outside)]
        self.found: dict[Path, Found] = {}
        self.diagnostics: list[Diagnostic] = []
        self.total = 0

    def enter(self, start: Path) -> bool:
        """Take the logs at or under a path, and say whether there were any."""
        if not os.path.lexists(start):
            return False
        has_logs = False
        for file, size in self._walk(start):
            has_logs = True
            if (real := _real(file)) not in self.found:
                self.found[real] = Found(shown(file, self.root), shown(_folder(file, start), self.root), file, size)
                self._check_limits(self.found[real])
        return has_logs

    def _walk(self, start: Path) -> Iterator[tuple[Path, int]]:
        """Links come last, so that a file which can be reached both ways goes by its own name."""
        plain: list[Path] = []
        links = [start]
        visited: set[Path] = set()
        while plain or links:
            is_link = not plain
            path = (plain or links).pop()
            wanted = path == start or is_log(path.name)
            if is_link and not self._may_follow(path, wanted):
                continue
            status = path.stat()
            if stat.S_ISDIR(status.st_mode):
                children = self._children(path, start, visited)
                links += filter(Path.is_symlink, children)
                plain += filterfalse(Path.is_symlink, children)
            elif not wanted:
                continue
            elif stat.S_ISREG(status.st_mode):
                yield path, status.st_size
            else:
                self.note(path, "not-a-file", "a pipe, socket or device is skipped; replace it with a plain file")

    @staticmethod
    def _children(folder: Path, start: Path, visited: set[Path]) -> list[Path]:
        """What a folder holds, last name first; nothing if it was met before or holds the files of heals."""
        real = _real(folder)
        if real in visited or (folder != start and folder.name.lower() == "heals"):
            return []
        visited.add(real)
        return sorted(folder.iterdir(), reverse=True)

    def _may_follow(self, link: Path, wanted: bool) -> bool:
        real = _real(link)
        if not any(real.is_relative_to(folder) for folder in self.allowed):
            if wanted or os.path.isdir(link):  # noqa: PTH112
                fix = "copy the logs in, or give its target as a path"
                self.note(link, "outside-link", f"this link leads out of the working directory and is skipped; {fix}")
            return False
        if not os.path.exists(link):  # noqa: PTH110
            if wanted:
                self.note(link, "not-a-file", "this link leads nowhere and is skipped; mend or remove it")
            return False
        return True

    def _check_limits(self, found: Found) -> None:
        self.total += found.size
        if found.size > MAX_FILE_BYTES:
            raise UserError(f"{found.path} is over the limit of {MAX_FILE_BYTES >> 20} MiB a file; split it")
        if self.total > MAX_TOTAL_BYTES or len(self.found) > MAX_FILES:
            limit = f"{MAX_TOTAL_BYTES >> 20} MiB in {MAX_FILES:,} files"
            raise UserError(f"the logs are over the limit of {limit}; name fewer folders")

    def note(self, path: Path, code: str, message: str) -> None:
        self.diagnostics.append(Diagnostic(shown(path, self.root), 1, code, message))
