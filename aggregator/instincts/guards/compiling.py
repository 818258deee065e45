"""Reads a project's checks with the libraries that they need, and writes down what `cache` needs of them."""

import json
from collections.abc import Iterable
from pathlib import Path

from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

from aggregator.checks.model import Check
from aggregator.checks.paths import literals
from aggregator.checks.reading import read_folder
from aggregator.errors import UserError
from aggregator.instincts.agents.call import Json
from aggregator.instincts.capture import home
from aggregator.text import printable

# One edit cannot break a `together` check, since the other file may be the next to be edited.
EDIT_KINDS = ("line", "code", "file")
# Python's own search slows down by a power with each wildcard, so a pattern with more is left to RE2.
_MOST_WILDCARDS = 3


def compile_and_keep(root: str, file: str, stamp: str) -> Json:
    """The compiled checks. One that cannot be read is left out, and `status` names it."""
    checks = read_folder(Path(root)).checks
    of_files = [check for check in checks if check.kind in EDIT_KINDS]
    compiled = {
        "stamp": stamp,
        "commands": [
            (printable(check.key), check.message, check.blocking, check.program, check.words)
            for check in checks
            if check.kind == "command"
        ],
        "covers": [_cover(*lists) for lists in dict.fromkeys((check.paths, check.excepted) for check in of_files)],
        "files": list(map(_fields, of_files)),
    }
    try:
        home.replace(file, json.dumps(compiled).encode())
    except (UserError, OSError) as error:
        home.note_trouble(f"the checks are read anew for each call: {error}")
    return compiled


def _fields(check: Check) -> Json:
    return {name: value for name, value in check._replace(bad=(), good=())._asdict().items() if value}


def _cover(paths: tuple[str, ...], excepted: tuple[str, ...]) -> list[list[tuple[list[str], str]]]:
    """The patterns that include a path, and those that surely except it. What a `!` takes back is left to the judge."""
    if any(pattern.startswith("!") for pattern in excepted):
        excepted = ()
    return [_patterns(pattern for pattern in paths if not pattern.startswith("!")), _patterns(excepted)]


def _patterns(patterns: Iterable[str]) -> list[tuple[list[str], str]]:
    """Each pattern's plain parts, and its regular expression if that is sure to be quick."""
    found = []
    for pattern in patterns:
        is_quick = pattern.replace("**", "*").count("*") <= _MOST_WILDCARDS
        regex = GitIgnoreSpecPattern.pattern_to_regex(pattern)[0] if is_quick else ""
        found.append((literals(pattern), regex or ""))
    return found
