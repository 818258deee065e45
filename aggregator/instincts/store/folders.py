"""The folders of instinct files. A scope is a project's ID, or `global`."""

import os
import stat
from pathlib import Path

from aggregator.instincts.capture import home
from aggregator.instincts.capture.home import GLOBAL
from aggregator.instincts.store.document import MOST_BYTES, Document, Unreadable


def folder(scope: str) -> Path:
    if scope == GLOBAL:
        return Path(home.path("instincts", GLOBAL))
    return Path(home.path("instincts", "project", scope))


def make(scope: str) -> None:
    home.make_folder(str(folder(scope)))


def file(scope: str, name: str) -> Path:
    try:
        os.fsencode(name)
    except UnicodeError:
        name = os.fsdecode(name.encode())
    return folder(scope) / f"{name}.md"


def _name(file: str) -> str:
    """An instinct's name by its file's, which the locale may not have been able to read."""
    return file[:-3] if file.isascii() else file[:-3].encode(errors="surrogateescape").decode(errors="replace")


def scopes() -> list[str]:
    return [*sorted(path.name for path in Path(home.path("instincts", "project")).glob("*/")), GLOBAL]


def names(scope: str) -> list[str]:
    return sorted(_name(path.name) for path in folder(scope).glob("*.md") if not path.name.startswith("."))


def stamps(scope: str) -> dict[str, str]:
    """By name, something that changes whenever the file does."""
    try:
        with os.scandir(folder(scope)) as entries:
            return {
                _name(each.name): stamp(each) for each in entries if each.name[-3:] == ".md" and each.name[0] != "."
            }
    except OSError:
        return {}


def stamp(path: os.DirEntry[str] | Path) -> str:
    try:
        status = path.stat()
    except OSError:
        return ""
    return f"{status.st_mtime_ns} {status.st_ctime_ns} {status.st_size}"


def read(scope: str, name: str) -> Document | None:
    """None if there is no such file; `Unreadable` if there is one and it cannot be used."""
    path = file(scope, name)
    try:
        if not stat.S_ISREG(path.stat().st_mode):
            raise Unreadable("it is not a regular file")
        with path.open("rb") as stream:
            document = Document.parse(stream.read(MOST_BYTES + 1))
    except FileNotFoundError:
        return None
    except OSError as error:
        raise Unreadable(str(error.strerror)) from None
    if not document.is_outdated():
        return document
    from aggregator.instincts.store.first_format import vetted_document

    return vetted_document(document)


def read_all(scope: str) -> tuple[dict[str, Document], list[str]]:
    """The readable files by name, and a line about each of the others."""
    documents, faults = {}, []
    for name in names(scope):
        try:
            if document := read(scope, name):
                documents[name] = document
        except Unreadable as error:
            faults.append(f"{file(scope, name)} is skipped: {error}")
    return documents, faults


def write(scope: str, name: str, document: Document) -> None:
    home.replace(str(file(scope, name)), document.dump())


def delete(scope: str, name: str) -> None:
    file(scope, name).unlink(missing_ok=True)
