"""Reads instruction files from a project's folder, never from outside it, and within stated limits."""

import os
import re
from collections.abc import Callable, Collection, Iterator
from itertools import islice
from pathlib import Path, PurePosixPath

from aggregator.instructions.source import Source
from aggregator.markdown.front_matter import front_matter
from aggregator.text import printable

MAX_FILE_BYTES = 2**20
MAX_TOTAL_BYTES = 4 * 2**20
MAX_FILES = 500
MAX_IMPORTS = 2_000
_MOST_FOLDERS = 500
_TEXT_SUFFIXES = (".md", ".mdc", ".markdown", ".txt")
_RULE_FILES = (".cursorrules", ".clinerules", ".windsurfrules", ".roorules", ".rules")
_LONGEST_LINK = 200
_LIST_ITEM = re.compile(r"(?:\{[^{}]*+\}|[^,])++")  # a comma in braces is part of a glob


def is_text_file(path: str) -> bool:
    """Whether the name is that of a Markdown or text file. Other kinds, such as `.env`, hold no rules."""
    return path.lower().endswith(_TEXT_SUFFIXES) or PurePosixPath(path).name in _RULE_FILES


class Folder:
    """A project's files, by their paths from its root. `log` is told of each file that is skipped.

    The `hidden` paths are taken not to exist.
    """

    def __init__(self, root: Path, log: Callable[[str], None], hidden: Collection[str] = ()) -> None:
        self.root = Path(os.path.realpath(root))
        self.log = log
        self._hidden = hidden
        self._sources: dict[str, Source | None] = {}
        self._total_bytes = 0
        self._imports: dict[str, list[str]] = {}
        self._imports_left = MAX_IMPORTS
        self._skipped: set[str] = set()

    def real_path(self, path: str | PurePosixPath) -> str | None:
        """The path of the plain file that `path` leads to, or None where the project has none or it is git's."""
        if not os.path.isfile(self.root / path):  # noqa: PTH113 (Path.is_file raises on a name that is too long)
            return None
        file = Path(os.path.realpath(self.root / path))
        if not file.is_relative_to(self.root):
            self._skip(str(path), "it leads out of the repository")
            return None
        relative = file.relative_to(self.root)
        if ".git" in [part.lower() for part in relative.parts]:
            return None
        if str(path) in self._hidden or relative.as_posix() in self._hidden:
            return None
        return relative.as_posix()

    def text_file(self, path: str | PurePosixPath) -> str | None:
        """The real path of a Markdown or text file."""
        real = self.real_path(path)
        if real is None:
            return None
        real = self._link_target(real) or real
        return real if is_text_file(real) else None

    def text(self, path: str) -> str:
        """The text of a file of any kind. It is empty where there is none to read."""
        real = self.real_path(path)
        source = real and self.source(real)
        return source.text if source else ""

    def setting(self, path: str, key: str) -> tuple[str, ...]:
        """The items of a key in a file's front matter, be they a list or joined by commas."""
        real = self.text_file(path)
        source = real and self.source(real)
        values = front_matter(source.document) if source else []
        joined = next((",".join(value.items) for value in values if value.name == key), "")
        return tuple(filter(None, map(str.strip, _LIST_ITEM.findall(joined))))

    def source(self, path: str) -> Source | None:
        """The content of the file at a real path, or None where it cannot be read or is past a limit."""
        if path not in self._sources:
            self._sources[path] = self._read(path)
        return self._sources[path]

    def imports(self, path: str) -> list[str]:
        """The real paths of the text files that the file at a real path imports."""
        if path not in self._imports:
            source = self.source(path)
            names = source.imports() if source else []
            if len(names) > self._imports_left:
                self._skip(f"the imports of {path}", f"the limit is {MAX_IMPORTS:,} imports")
                names = names[: self._imports_left]
            self._imports_left -= len(names)
            found = (self.text_file(PurePosixPath(path).parent / name) for name in names)
            self._imports[path] = [real for real in found if real]
        return self._imports[path]

    def files_below(self, folder: str, suffix: str) -> Iterator[str]:
        """The paths that end in `suffix`, at any depth below a folder, in order."""
        if not Path(os.path.realpath(self.root / folder)).is_relative_to(self.root):
            return
        for here, folders, names in islice(os.walk(self.root / folder), _MOST_FOLDERS):
            folders.sort()
            relative = Path(here).relative_to(self.root).as_posix()
            yield from (f"{relative}/{name}" for name in sorted(names) if name.endswith(suffix))

    def _link_target(self, path: str) -> str | None:
        """Where links are not supported, git checks one out as a file that holds nothing but its target."""
        file = self.root / path
        try:
            if file.stat().st_size > _LONGEST_LINK:
                return None
            return self.real_path(PurePosixPath(path).parent / file.read_text("utf-8", "replace"))
        except OSError:
            return None

    def _read(self, path: str) -> Source | None:
        file = self.root / path
        try:
            size = file.stat().st_size
            if size > MAX_FILE_BYTES:
                self._skip(path, f"it is over the limit of {MAX_FILE_BYTES >> 20} MiB")
                return None
            if len(self._sources) >= MAX_FILES or self._total_bytes + size > MAX_TOTAL_BYTES:
                self._skip(path, f"the limit is {MAX_TOTAL_BYTES >> 20} MiB in {MAX_FILES} instruction files")
                return None
            self._total_bytes += size
            return Source(file.read_bytes())
        except OSError as error:
            self._skip(path, str(error.strerror))
            return None

    def _skip(self, path: str, cause: str) -> None:
        if path not in self._skipped:
            self._skipped.add(path)
            self.log(f"the rules in {printable(path)} were not read: {cause}")
