"""The folders of instinct files. A scope is a project's ID, or `global`."""

import stat
from collections.abc import Container
from dataclasses import dataclass
from pathlib import Path

from aggregator.instincts.capture import home
from aggregator.instincts.capture.home import GLOBAL
from aggregator.instincts.store.document import MOST_BYTES, Document, Unreadable


@dataclass(frozen=True)
class Instinct:
    """A file as it is, and its confidence on a given day."""

    scope: str
    name: str
    document: Document
    confidence: float

    @property
    def type(self) -> str:
        return str(self.document.meta.get("type", ""))

    @property
    def is_routine(self) -> bool:
        """Whether it teaches nothing, and nobody has written down what it should."""
        document = self.document
        return self.type != "tool_usage" and document.meta.get("triggers") == [] and document.is_unedited()


def folder(scope: str) -> Path:
    if scope == GLOBAL:
        return Path(home.path("instincts", GLOBAL))
    return Path(home.path("instincts", "project", scope))


def make(scope: str) -> None:
    home.make_folder(str(folder(scope)))


def file(scope: str, name: str) -> Path:
    return folder(scope) / f"{name}.md"


def scopes() -> list[str]:
    return [*sorted(path.name for path in Path(home.path("instincts", "project")).glob("*/")), GLOBAL]


def names(scope: str) -> list[str]:
    return sorted(path.stem for path in folder(scope).glob("*.md") if not path.name.startswith("."))


def read(scope: str, name: str) -> Document | None:
    """None if there is no such file; `Unreadable` if there is one and it cannot be used."""
    path = file(scope, name)
    try:
        if not stat.S_ISREG(path.stat().st_mode):
            raise Unreadable("it is not a regular file")
        with path.open("rb") as stream:
            return Document.parse(stream.read(MOST_BYTES + 1))
    except FileNotFoundError:
        return None
    except OSError as error:
        raise Unreadable(str(error.strerror)) from None


def read_all(scope: str, but: Container[str] = ()) -> tuple[dict[str, Document], list[str]]:
    """The readable files by name, and a line about each of the others."""
    documents, faults = {}, []
    for name in names(scope):
        try:
            if name not in but and (document := read(scope, name)):
                documents[name] = document
        except Unreadable as error:
            faults.append(f"{file(scope, name)} is skipped: {error}")
    return documents, faults


def write(scope: str, name: str, document: Document) -> None:
    home.replace(str(file(scope, name)), document.dump())


def delete(scope: str, name: str) -> None:
    file(scope, name).unlink(missing_ok=True)
