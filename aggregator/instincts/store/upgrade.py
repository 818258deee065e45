"""Vets a store when this release first opens it: harmful fixes are held, and what is not plain is erased."""

import re
import shutil
import sqlite3
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from aggregator.instincts.agents.call import Json, field
from aggregator.instincts.capture import home, observe
from aggregator.instincts.store import first_format, folders, log
from aggregator.instincts.store.document import Document, Unreadable
from aggregator.instincts.store.ledger import ONLY_CALLS, encode
from aggregator.instincts.telling import wording

_SHORTEST_SECRET = 4


def vet_store(connection: sqlite3.Connection, had_a_ledger: bool) -> None:
    """Every step outside the ledger can be repeated."""
    renamed = _vet_evidence(connection)
    _vet_files(renamed)

    def vetted(line: Json) -> Json:
        told = [renamed.get(name, name) for name in field(line, "told", list) if isinstance(name, str)]
        return observe.vetted(line) | ({"told": told} if told else {})

    log.rewrite(vetted)
    for derived in (home.HINTS, home.TOLD):
        shutil.rmtree(home.path(derived), ignore_errors=True)
    if had_a_ledger or renamed:
        for derived in (home.TROUBLE, f"{home.LEDGER}.damaged"):
            Path(home.path(derived)).unlink(missing_ok=True)
    _vet_ledger(connection, renamed)


def _vet_evidence(connection: sqlite3.Connection) -> dict[str, str]:
    """Returns each instinct's new name, which differs where the old one held a secret."""
    renamed = {}
    for row, name, old in connection.execute("SELECT rowid, name, lesson FROM evidence").fetchall():
        try:
            lesson = first_format.lesson(old)
            wording.pattern(lesson)  # what cannot be put into words would stop every later update
        except (ValueError, LookupError):
            connection.execute("DELETE FROM evidence WHERE rowid = ?", (row,))
            continue
        lost = _lost(old.replace(name, ""), encode(replace(lesson, name="", covers=())))
        renamed[name] = _without(lost, name)
        lesson = replace(lesson, name=renamed[name], covers=tuple(_without(lost, each) for each in lesson.covers))
        query = "UPDATE OR REPLACE evidence SET name = ?, lesson = ? WHERE rowid = ?"
        connection.execute(query, (lesson.name, encode(lesson), row))
    return renamed


def _vet_files(renamed: dict[str, str]) -> None:
    for scope in folders.scopes():
        for name in folders.read_all(scope)[0]:
            with suppress(Unreadable):
                old = folders.file(scope, name).read_bytes()
                if Document.parse(old).is_outdated():
                    _vet_file(scope, name, old, renamed)


def _vet_file(scope: str, name: str, old: bytes, renamed: dict[str, str]) -> None:
    document = first_format.vetted_document(Document.parse(old))
    text, covers = document.dump().decode(), document.words("covers")
    lost = _lost(Document.parse(old).dump().decode(), re.sub(r"(?m)^(?:name|covers):.*", "", text))
    new = renamed.setdefault(name, _without(lost, name))
    document.update({"name": new} | ({"covers": [_without(lost, each) for each in covers]} if covers else {}))
    folders.write(scope, new, document)
    if new != name:
        folders.delete(scope, name)


def _vet_ledger(connection: sqlite3.Connection, renamed: dict[str, str]) -> None:
    run = connection.execute
    connection.create_function("new_name", 1, lambda name: renamed.get(name, name))
    connection.create_function("new_moment", 1, first_format.vetted_moment)
    connection.create_function("plain", 1, observe.stored_command)
    run("UPDATE OR REPLACE standings SET name = new_name(name)")
    run("UPDATE standings SET stale = 1 WHERE (project, name) IN (SELECT project, name FROM evidence)")
    run("UPDATE OR REPLACE watches SET name = new_name(name), moment = new_moment(moment)")
    run("UPDATE OR REPLACE moments SET moment = new_moment(moment) WHERE moment GLOB 'ran *'")
    run("DELETE FROM uses WHERE used != plain(used)")
    # The first memories had other IDs for their calls.
    run(f"UPDATE sessions SET memory = CASE json_extract(memory, '$.version') WHEN 2 THEN {ONLY_CALLS} END")
    # The log is read once more. Its calls are known, but not yet when each instinct was first told.
    run("DELETE FROM facts WHERE key IN ('cursors', 'skipped')")


def _lost(old: str, new: str) -> set[str]:
    """The words of the old text's commands that vetting took out, as they would stand in a name."""
    before = {word for code in re.findall(r"`[^`]+`", old) for word in re.findall(r"[a-z0-9]+", code.lower())}
    return before.difference(re.findall(r"[a-z0-9]+", new.lower()))


def _without(lost: set[str], name: str) -> str:
    """A long name was cut, perhaps in the middle of a secret."""
    is_lost = [
        part in lost or (len(part) >= _SHORTEST_SECRET and any(word.startswith(part) for word in lost))
        for part in name.split("-")
    ]
    parts = ["masked" if gone else part for part, gone in zip(name.split("-"), is_lost, strict=True)]
    return re.sub(r"masked(?:-masked)+", "masked", "-".join(parts))
