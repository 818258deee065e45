"""Which files are logs, and their bytes, within stated limits."""

import glob
import os
import stat
from collections.abc import Iterator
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


def expand(given: tuple[str, ...]) -> list[Path]:
    """Each path as it is if it exists, else what it matches as a glob, else as it is."""
    paths = []
    for each in given:
        matches = [] if os.path.lexists(each) else glob.glob(each, recursive=True, include_hidden=True)  # noqa: PTH207
        paths += [Path(match) for match in matches or [each]]
    return sorted(set(paths))


def shown(path: Path) -> str:
    """A path relative to the working directory, with forward slashes and nothing unprintable."""
    return printable(os.path.relpath(path).replace(os.sep, "/"))


def is_log(relative: str) -> bool:
    """Whether a path below a given folder names a log file."""
    *folders, name = relative.lower().split("/")
    return name.endswith(".md") and "heals" not in folders


def find_logs(given: tuple[str, ...]) -> tuple[list[Found], list[Diagnostic]]:
    """Every log under the given paths, once, in path order. Sizes are checked before anything is read."""
    roots = expand(given)
    search = _Search(roots)
    try:
        for root in roots:
            search.enter(root)
    except OSError as error:
        raise _unreadable(Path(error.filename or "."), error) from None
    return sorted(search.found.values()), search.diagnostics


def read_bytes(found: Found) -> bytes:
    """The content of a log file."""
    try:
        return found.file.read_bytes()
    except OSError as error:
        raise _unreadable(found.file, error) from None


def _unreadable(path: Path, error: OSError) -> UserError:
    return UserError(f"cannot read {shown(path)}: {error.strerror}; make it readable, or move it out of the logs")


def _folder(file: Path, root: Path) -> str:
    """The nearest `.learnings` above a file, else the given folder: the place in which an ID should be unique."""
    fallback = file.parent if file == root else root
    return shown(next((folder for folder in file.parents if folder.name == ".learnings"), fallback))


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))


class _Search:
    def __init__(self, roots: list[Path]) -> None:
        here = _real(Path.cwd())
        # A link in the working directory may be anyone's commit: naming it does not vouch for where it leads.
        self.allowed = [here, *(_real(root) for root in roots if not Path(os.path.abspath(root)).is_relative_to(here))]  # noqa: PTH100
        self.found: dict[Path, Found] = {}
        self.diagnostics: list[Diagnostic] = []
        self.total = 0

    def enter(self, root: Path) -> None:
        files = list(self._walk(root)) if os.path.lexists(root) else []
        for file, size in files:
            if (real := _real(file)) not in self.found:
                self.found[real] = Found(shown(file), _folder(file, root), file, size)
                self._check_limits(file, size)
        if not files:
            fix = "run from the repository's root, or name the folder that holds the logs"
            self._note(root, "no-logs", f"there is no Markdown log here; {fix}")

    def _walk(self, root: Path) -> Iterator[tuple[Path, int]]:
        """Links come last, so that a file which can be reached both ways goes by its own name."""
        plain: list[Path] = []
        links, visited = [root], set()
        while plain or links:
            is_link = not plain
            path = (plain or links).pop()
            wanted = path == root or is_log(path.name)
            if is_link and not self._may_follow(path, wanted):
                continue
            status = path.stat()
            if stat.S_ISDIR(status.st_mode):
                if (real := _real(path)) not in visited and (path == root or path.name.lower() != "heals"):
                    visited.add(real)
                    for child in sorted(path.iterdir(), reverse=True):
                        (links if child.is_symlink() else plain).append(child)
            elif wanted and stat.S_ISREG(status.st_mode):
                yield path, status.st_size
            elif wanted:
                self._note(path, "not-a-file", "a pipe, socket or device is skipped; replace it with a plain file")

    def _may_follow(self, link: Path, wanted: bool) -> bool:
        real = _real(link)
        if not any(real.is_relative_to(folder) for folder in self.allowed):
            if wanted or os.path.isdir(link):  # noqa: PTH112
                fix = "copy the logs in, or give its target as a path"
                self._note(link, "outside-link", f"this link leads out of the working directory and is skipped; {fix}")
            return False
        if not os.path.exists(link):  # noqa: PTH110
            if wanted:
                self._note(link, "not-a-file", "this link leads nowhere and is skipped; mend or remove it")
            return False
        return True

    def _check_limits(self, file: Path, size: int) -> None:
        self.total += size
        if size > MAX_FILE_BYTES:
            raise UserError(f"{shown(file)} is over the limit of {MAX_FILE_BYTES >> 20} MiB a file; split it")
        if self.total > MAX_TOTAL_BYTES or len(self.found) > MAX_FILES:
            limit = f"{MAX_TOTAL_BYTES >> 20} MiB in {MAX_FILES:,} files"
            raise UserError(f"the logs are over the limit of {limit}; name fewer folders")

    def _note(self, path: Path, code: str, message: str) -> None:
        self.diagnostics.append(Diagnostic(shown(path), 1, code, message))
