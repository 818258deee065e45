# ruff: noqa: PTH116, PTH117, PTH118, PTH120, PTH123, PTH208
"""A project's checks in a form that needs no library, kept in the store until one of their files changes."""

from __future__ import annotations

import os
import re
import sys

import aggregator
from aggregator.checks import FOLDER
from aggregator.instincts.agents.call import Json
from aggregator.instincts.capture import home
from aggregator.instincts.capture.jsontext import parse_object
from aggregator.instincts.capture.project import digest

# A check's key and message, and the place at which a call broke it, if that is a file.
Breach = tuple[str, str, str]

_FORMAT = 1
_QUOTING = str.maketrans("", "", "'\"\\")


class Compiled:
    """The readable checks of the project at `root`. `compiling` says what is in the cache."""

    def __init__(self, root: str) -> None:
        file, stamp = home.path(home.CHECKS, f"{digest(root)}.json"), _stamp(os.path.join(root, FOLDER))
        cached = _read(file)
        if cached.get("stamp") != stamp:
            self.allow_libraries()
            from aggregator.instincts.guards.compiling import compile_and_keep

            cached = compile_and_keep(root, file, stamp)
        self._commands, self._covers = cached["commands"], cached["covers"]
        # The fields of each check that an edit can break.
        self.of_files: list[Json] = cached["files"]

    @staticmethod
    def allow_libraries() -> None:
        """The hook of a tool call starts without `site`, and so without the installed packages."""
        if sys.flags.no_site and "site" not in sys.modules:
            import site

            site.main()

    def met_by(self, command: str, only_blocking: bool) -> list[Breach]:
        """The `command` checks that the command breaks."""
        text = command.replace("\\\n", "").translate(_QUOTING)
        found = []
        for key, message, blocking, program, words in self._commands:
            cues = (program.rpartition("/")[2], *words)
            if (blocking or not only_blocking) and all(cue.translate(_QUOTING) in text for cue in cues):
                from aggregator.instincts.guards.commands import runs

                if runs(command, program, words):
                    found.append((key, message, ""))
        return found

    def may_cover(self, path: str) -> bool:
        """False if no check covers the file. A pattern is compiled only for a path that has all its plain parts."""
        return not os.path.isabs(path) and any(
            _matches(path, included, True) and not _matches(path, excepted, False)
            for included, excepted in self._covers
        )


def _matches(path: str, patterns: list[tuple[list[str], str]], if_unsure: bool) -> bool:
    return any(
        all(text in path for text in literals) and (re.search(regex, path) if regex else if_unsure)
        for literals, regex in patterns
    )


def _stamp(folder: str) -> str:
    """What changes with any file in the folder, and with our own release or the libraries that are beside it."""
    marks: list[object] = [_FORMAT, os.stat(os.path.dirname(aggregator.__path__[0])).st_mtime_ns]
    try:
        for name in sorted(os.listdir(folder)):
            state = os.lstat(os.path.join(folder, name))
            marks.append((name, state.st_size, state.st_mtime_ns, state.st_ctime_ns, state.st_ino))
    except OSError as error:
        marks.append(error.errno)
    return digest(ascii(marks), 32)


def _read(file: str) -> Json:
    try:
        with open(file, "rb") as stream:
            return parse_object(stream.read())
    except OSError:
        return {}
