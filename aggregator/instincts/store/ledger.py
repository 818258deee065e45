"""The SQLite file behind the instincts: each session's evidence, and how far the log has been read.

One transaction holds a stretch of the log and all that was learned from it, so a kill counts nothing twice.
"""

import json
import os
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

from aggregator.errors import UserError
from aggregator.instincts.capture import home
from aggregator.instincts.capture.home import GLOBAL
from aggregator.instincts.learning.model import Evidence, Fix, Lesson
from aggregator.instincts.learning.session import Session
from aggregator.instincts.store import lock

VERSION = 1
_SCHEMA = f"""
BEGIN;
CREATE TABLE facts (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE projects (project TEXT PRIMARY KEY, root TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE sessions (
    project TEXT, session TEXT, floor TEXT NOT NULL, last TEXT NOT NULL, saved TEXT NOT NULL, memory TEXT,
    PRIMARY KEY (project, session));
CREATE INDEX sessions_open ON sessions (saved) WHERE memory IS NOT NULL;
CREATE TABLE evidence (
    project TEXT, name TEXT, session TEXT, ts TEXT NOT NULL, vote INTEGER NOT NULL, lesson TEXT NOT NULL,
    PRIMARY KEY (project, name, session));
CREATE INDEX evidence_in_order ON evidence (project, name, vote, ts, session);
CREATE TABLE moments (project TEXT, moment TEXT, ts TEXT, session TEXT, PRIMARY KEY (project, moment, ts, session))
    WITHOUT ROWID;
CREATE TABLE watches (project TEXT, moment TEXT, name TEXT, PRIMARY KEY (project, moment, name)) WITHOUT ROWID;
CREATE TABLE uses (project TEXT, used TEXT, last TEXT NOT NULL, PRIMARY KEY (project, used)) WITHOUT ROWID;
CREATE TABLE standings (
    project TEXT, name TEXT, start REAL NOT NULL DEFAULT 0, earlier INTEGER NOT NULL DEFAULT 0,
    since TEXT NOT NULL DEFAULT '', forgotten TEXT NOT NULL DEFAULT '', until TEXT NOT NULL DEFAULT '',
    written REAL, writing REAL, stale INTEGER NOT NULL DEFAULT 0, PRIMARY KEY (project, name)) WITHOUT ROWID;
PRAGMA user_version = {VERSION};
COMMIT;
"""
# ProductionOS's lines have no session, so each day of them stands for one.
FOREIGN = "productionos-"
_BY_PROJECT = ("projects", "sessions", "evidence", "moments", "watches", "uses", "standings")
_TIMES = {
    "sessions": ("floor", "last"),
    "evidence": ("ts",),
    "moments": ("ts",),
    "uses": ("last",),
    "standings": ("since", "forgotten", "until"),
}

# The time of the first sighting stands.
_VOTE = """INSERT INTO evidence VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT (project, name, session)
    DO UPDATE SET vote = excluded.vote, lesson = excluded.lesson"""
_USE = """INSERT INTO uses VALUES (?, ?, ?) ON CONFLICT (project, used)
    DO UPDATE SET last = excluded.last WHERE excluded.last > last"""
_MAKE_STALE = """INSERT INTO standings (project, name, stale) VALUES (?, ?, 1) ON CONFLICT (project, name)
    DO UPDATE SET stale = 1"""
# Where both tools saw a day's work, ProductionOS's lines are not a session of their own.
_CONFIRMING = f"""FROM evidence AS one WHERE project = :project AND name = :name AND vote = 1 AND ts > :since
    AND NOT (session GLOB '{FOREIGN}*' AND EXISTS (
        SELECT 1 FROM evidence WHERE project = :project AND name = :name AND vote = 1 AND session != one.session
        AND ts BETWEEN substr(one.ts, 1, 10) AND substr(one.ts, 1, 10) || 'U'))"""
_IN_ONE_PROJECT = """SELECT session, ts FROM moments WHERE project = :project AND moment = :moment AND ts > :since
    ORDER BY ts DESC LIMIT :most"""
_IN_ANY_PROJECT = _IN_ONE_PROJECT.replace("= :project", "IN (SELECT project FROM projects)")
_WATCHING = """SELECT DISTINCT project, name FROM watches
    WHERE project IN (SELECT value FROM json_each(?)) AND moment IN (SELECT value FROM json_each(?))"""


@dataclass
class Standing:
    """Counting starts from confidence `start` and `earlier` sessions, at the time `since`: a person's last word.

    Evidence up to `forgotten` is not even shown, and the file has counted what came up to `until`.
    `written` is the confidence in the file and `writing` the one on its way there; any other was typed by a person.
    """

    project: str
    name: str
    start: float = 0.0
    earlier: int = 0
    since: str = ""
    forgotten: str = ""
    until: str = ""
    written: float | None = None
    writing: float | None = None
    stale: bool = False


@contextmanager
def opened(wait: float) -> Iterator["Ledger"]:
    """The ledger and with it the whole store, for this process alone."""
    with lock.held(wait), connected() as ledger:
        yield ledger


@contextmanager
def connected() -> Iterator["Ledger"]:
    """For a process that holds the lock."""
    with closing(_sound_connection()) as connection:
        try:
            yield Ledger(connection)
            connection.commit()
        except sqlite3.DatabaseError as error:
            connection.close()
            raise UserError(f"{_set_aside(error)}; run this again") from None


def _sound_connection() -> sqlite3.Connection:
    connection = _connect()
    try:
        connection.execute("SELECT count(*) FROM sqlite_master")
    except sqlite3.DatabaseError as error:
        connection.close()
        _set_aside(error)
        return _connect()
    return connection


def _connect() -> sqlite3.Connection:
    file = home.path(home.LEDGER)
    # Closing any descriptor of a file drops the process's locks on it, so an existing file is left to SQLite.
    if not Path(file).exists():
        os.close(home.open_private(file, os.O_WRONLY))
    return sqlite3.connect(file, timeout=5)


def _set_aside(error: sqlite3.DatabaseError) -> str:
    """Move a damaged ledger away and say so, or raise any other error. A new one counts on from the files."""
    if getattr(error, "sqlite_errorcode", 0) not in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
        raise error
    aside = Path(home.path(home.LEDGER)).replace(home.path(f"{home.LEDGER}.damaged"))
    home.note_trouble(message := f"the ledger was damaged, and is set aside as {aside}")
    return message


class Ledger:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._run, self._run_many = connection.execute, connection.executemany
        self.commit, self.rollback = connection.commit, connection.rollback
        self._run("PRAGMA secure_delete = ON")
        self._run("PRAGMA synchronous = NORMAL")
        version = self._run("PRAGMA user_version").fetchone()[0]
        if version > VERSION:
            raise UserError(
                f"{home.path(home.LEDGER)} has version {version}, and this release reads {VERSION}; upgrade"
            )
        if not version:
            connection.executescript(_SCHEMA)

    def fact(self, key: str, default: Any) -> Any:
        row = self._run("SELECT value FROM facts WHERE key = ?", (key,)).fetchone()
        return json.loads(row[0]) if row else default

    def set_fact(self, key: str, value: Any) -> None:
        if value != self.fact(key, None):
            self._run("REPLACE INTO facts VALUES (?, ?)", (key, json.dumps(value)))

    def roots(self) -> dict[str, str]:
        return {project: json.loads(root) for project, root in self._run("SELECT * FROM projects")}

    def add_project(self, project: str, root: str) -> None:
        self._run("INSERT OR IGNORE INTO projects VALUES (?, ?)", (project, json.dumps(root)))

    def session(self, project: str, session: str) -> Session:
        query = "SELECT floor, last, memory FROM sessions WHERE project = ? AND session = ?"
        return Session(*self._run(query, (project, session)).fetchone() or ())

    def open_sessions(self, project: str) -> list[str]:
        """The project's sessions whose calls are still known by ID."""
        query = "SELECT session FROM sessions WHERE project = ? AND memory IS NOT NULL"
        return [session for (session,) in self._run(query, (project,))]

    def count_sessions(self, project: str) -> int:
        return int(self._run("SELECT count(*) FROM sessions WHERE project = ?", (project,)).fetchone()[0])

    def save_session(self, project: str, key: str, session: Session, now: str) -> None:
        self._run_many(_USE, [(project, used, last) for used, last in session.uses.items()])
        memory = session.dump()
        row = (project, key, session.floor, session.last, now, memory)
        self._run("REPLACE INTO sessions VALUES (?, ?, ?, ?, ?, ?)", row)

    def save_lesson(self, project: str, session: str, lesson: Lesson, confirms: bool) -> None:
        values = {name: value for name, value in lesson._asdict().items() if value and name != "ts"}
        self._run(_VOTE, (project, lesson.name, session, lesson.ts, confirms, json.dumps(values)))
        rows = [(project, moment, lesson.name) for moment in lesson.watched]
        self._run_many("INSERT OR IGNORE INTO watches VALUES (?, ?, ?)", rows)

    def drop_lesson(self, project: str, session: str, name: str) -> None:
        self._run("DELETE FROM evidence WHERE project = ? AND name = ? AND session = ?", (project, name, session))

    def save_moments(self, project: str, session: str, ts: str, moments: Iterable[str]) -> None:
        rows = [(project, moment, ts, session) for moment in moments]
        self._run_many("INSERT OR IGNORE INTO moments VALUES (?, ?, ?, ?)", rows)

    def watching(self, projects: Iterable[str], moments: Iterable[str]) -> list[tuple[str, str]]:
        """The project and name of each of these projects' instincts that any of the moments bears on."""
        return self._run(_WATCHING, (json.dumps(list(projects)), json.dumps(list(moments)))).fetchall()

    def make_stale(self, instincts: Iterable[tuple[str, str]]) -> None:
        """Note that the files of these projects and names are to be brought up to date."""
        self._run_many(_MAKE_STALE, instincts)

    def close_sessions(self, saved_before: str) -> None:
        self._run("UPDATE sessions SET memory = NULL WHERE memory IS NOT NULL AND saved < ?", (saved_before,))

    def uses(self, scope: str) -> dict[str, str]:
        """When each tool and kind of file was last used: in a project, or for `global` anywhere."""
        if scope == GLOBAL:
            return dict(self._run("SELECT used, max(last) FROM uses GROUP BY used"))
        return dict(self._run("SELECT used, last FROM uses WHERE project = ?", (scope,)))

    def standing(self, project: str, name: str) -> Standing:
        row = self._run("SELECT * FROM standings WHERE project = ? AND name = ?", (project, name)).fetchone()
        return Standing(*row or (project, name))

    def stale(self) -> list[Standing]:
        return [Standing(*row) for row in self._run("SELECT * FROM standings WHERE stale")]

    def save_standing(self, standing: Standing) -> None:
        self._run("REPLACE INTO standings VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", tuple(vars(standing).values()))

    def confirmations(self, project: str, name: str, since: str, most: int = -1) -> list[Evidence]:
        """The latest first."""
        query = f"SELECT session, ts, lesson {_CONFIRMING} ORDER BY ts DESC, session DESC LIMIT :most"
        rows = self._run(query, {"project": project, "name": name, "since": since, "most": most})
        return [Evidence(session, ts, _lesson(text)) for session, ts, text in rows]

    def span(self, project: str, name: str, since: str) -> tuple[int, str, str]:
        """How many sessions confirmed it, when the first did and when the last."""
        query = f"SELECT count(*), min(ts), max(ts) {_CONFIRMING}"
        count, first, last = self._run(query, {"project": project, "name": name, "since": since}).fetchone()
        return count, first or "", last or ""

    def sessions_with(self, scope: str, moment: str, since: str, most: int) -> dict[str, str]:
        """When each of the latest sessions had the moment: in a project, or for `global` anywhere."""
        query = _IN_ANY_PROJECT if scope == GLOBAL else _IN_ONE_PROJECT
        return dict(self._run(query, {"project": scope, "moment": moment, "since": since, "most": most}))

    def has_evidence(self, project: str, name: str, session: str) -> bool:
        query = "SELECT 1 FROM evidence WHERE project = ? AND name = ? AND session = ?"
        return bool(self._run(query, (project, name, session)).fetchone())

    def latest(self, project: str, name: str) -> str:
        """The time of the instinct's last evidence."""
        query = "SELECT max(ts) FROM evidence WHERE project = ? AND name = ?"
        return str(self._run(query, (project, name)).fetchone()[0] or "")

    def erase(self, project: str, name: str) -> None:
        self._run("DELETE FROM evidence WHERE project = ? AND name = ?", (project, name))

    def has_project(self, project: str) -> bool:
        query = "SELECT 1 FROM projects WHERE project = :id UNION ALL SELECT 1 FROM sessions WHERE project = :id"
        return bool(self._run(query, {"id": project}).fetchone())

    def move_project(self, old: str, new: str) -> None:
        """Give one project's rows to another. Where both have a row for one thing, the other's stands."""
        for table in _BY_PROJECT:
            self._run(f"UPDATE OR IGNORE {table} SET project = ? WHERE project = ?", (new, old))
            self._run(f"DELETE FROM {table} WHERE project = ?", (old,))
        self.make_stale(self._run("SELECT DISTINCT project, name FROM evidence WHERE project = ?", (new,)).fetchall())

    def latest_time(self, up_to: str = "9999") -> str:
        """The time of the last call that was learned from, of those up to a time."""
        return str(self._run("SELECT max(last) FROM sessions WHERE last <= ?", (up_to,)).fetchone()[0] or "")

    def pull_back_evidence(self, project: str, name: str, later_than: str, to: str) -> None:
        query = "UPDATE evidence SET ts = ? WHERE project = ? AND name = ? AND ts > ?"
        self._run(query, (to, project, name, later_than))

    def pull_back(self, later_than: str, to: str) -> None:
        """Replace every time that is later than one with another."""
        self.make_stale(self._run("SELECT project, name FROM evidence WHERE ts > ?", (later_than,)).fetchall())
        for table, columns in _TIMES.items():
            for column in columns:
                self._run(f"UPDATE OR REPLACE {table} SET {column} = ? WHERE {column} > ?", (to, later_than))


@lru_cache(maxsize=1024)
def _lesson(text: str) -> Lesson:
    values: dict[str, Any] = {"application": "", "ts": ""}
    for key, value in json.loads(text).items():
        if key == "fixes":
            values[key] = tuple(Fix(*fix) for fix in value)
        elif isinstance(value, list):
            values[key] = tuple(value)
        elif key in Lesson._fields:
            values[key] = value
    return Lesson(**values)
