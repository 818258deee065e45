"""Reads a folder of checks, from the work tree or from a commit. A bad file hides no other."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path
from urllib.parse import unquote

from aggregator.checks import FOLDER, syntax
from aggregator.checks.format import MAX_BYTES, parse
from aggregator.checks.model import Checks, Unreadable
from aggregator.errors import UserError
from aggregator.text import printable

MAX_CHECKS = 500
NO_PLAIN_FILE = "it is a link or no plain file; replace it with a copy"


def read_folder(root: Path) -> Checks:
    """The checks in a project's work tree."""
    folder = root / FOLDER
    try:
        if not os.path.lexists(folder):
            return Checks()
        if folder.resolve() != root.resolve() / FOLDER:
            return _none("it is reached through a link; replace that with a copy")
        names = [file.name for file in folder.iterdir()]
    except (OSError, RuntimeError):
        return _none("it cannot be listed; make it a readable folder")
    return read_checks(names, lambda name: _content(folder / name))


def read_checks(names: Iterable[str], read: Callable[[str], bytes]) -> Checks:
    """The checks among the files of these names. `read` gives a file's content, or raises a `UserError`."""
    wanted = sorted(name for name in names if name.lower().endswith((".yml", ".yaml")))
    if len(wanted) > MAX_CHECKS:
        return _none(f"it is over the limit of {MAX_CHECKS} checks; remove some, or hand them to a linter")
    checks, unreadable = [], []
    for name in wanted:
        key, source = unquote(name.rpartition(".")[0]), f"{FOLDER}/{name}"
        try:
            if not (key and name.endswith(".yml")):
                raise UserError("a check's name is its rule's key and .yml; rename it")
            checks.append(parse(read(name), key, source))
        except UserError as error:
            unreadable.append(Unreadable(printable(key), printable(source), printable(str(error))))
    faults = syntax.faults([check for check in checks if check.kind == "code"])
    unreadable += [Unreadable(printable(c.key), printable(c.source), printable(why)) for c, why in faults.items()]
    return Checks(tuple(check for check in checks if check not in faults), tuple(sorted(unreadable)))


def _none(reason: str) -> Checks:
    return Checks(unreadable=(Unreadable("", FOLDER, reason),))


def _content(file: Path) -> bytes:
    try:
        if file.is_symlink() or not file.is_file():
            raise UserError(NO_PLAIN_FILE)
        with file.open("rb") as opened:
            return opened.read(MAX_BYTES + 1)
    except OSError as error:
        raise UserError(f"{error.strerror}; make it readable") from None
