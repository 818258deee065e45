"""The SQLite file behind the instincts: each session's evidence, and how far the log has been read.

One transaction holds a stretch of the log and all that was learned from it, so a kill counts nothing twice.
"""

import json
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from aggregator.errors import UserError
from aggregator.instincts import lock
from aggregator.instincts.capture import home
from aggregator.instincts.capture.home import GLOBAL
from aggregator.instincts.confidence import HABITS, WINDOW
from aggregator.instincts.model import Lesson
from aggregator.instincts.session import Session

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
_IN_COLUMNS = ("ts", "confirms")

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
_FAILED_FIXES = """SELECT session, ts FROM evidence
    WHERE project = :project AND name = :name AND vote = -1 AND ts > :since ORDER BY ts DESC LIMIT :most"""
_PASSED_OVER = """SELECT session, ts FROM (
        SELECT session, ts FROM moments WHERE project = :project AND moment = :moment AND ts > :since
        ORDER BY ts DESC LIMIT :most) AS moment
    WHERE NOT EXISTS (SELECT 1 FROM evidence WHERE project = :project AND name = :name AND session = moment.session)"""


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


class Evidence(NamedTuple):
    session: str
    ts: str
    lesson: Lesson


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
    connection = lock.connect(home.LEDGER, 5)
    try:
        connection.execute("SELECT count(*) FROM sqlite_master")
    except sqlite3.DatabaseError as error:
        connection.close()
        _set_aside(error)
        return lock.connect(home.LEDGER, 5)
    return connection


def _set_aside(error: sqlite3.DatabaseError) -> str:
    """If the error means damage. A new ledger counts on from the instinct files."""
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

    def count_sessions(self, project: str) -> int:
        return int(self._run("SELECT count(*) FROM sessions WHERE project = ?", (project,)).fetchone()[0])

    def save_sessions(self, sessions: Mapping[tuple[str, str], Session], now: str) -> None:
        """Store their memories and their news, and mark the instincts that the news bears on as stale."""
        stale, arisen = set(), set()
        for (project, key), session in sessions.items():
            lessons, moments = session.news()
            for name, lesson in lessons.items():
                self._save_lesson((project, name, key), lesson, session.was_told(name))
                stale.add((project, name))
            arisen |= {(project, moment) for moment in moments}
            rows = [(project, moment, session.last, key) for moment in moments]
            self._run_many("INSERT OR IGNORE INTO moments VALUES (?, ?, ?, ?)", rows)
            self._run_many(_USE, [(project, used, last) for used, last in session.uses.items()])
            memory = session.dump()
            row = (project, key, session.floor, session.last, now, memory)
            self._run("REPLACE INTO sessions VALUES (?, ?, ?, ?, ?, ?)", row)
        for pair in arisen:
            stale.update(self._run("SELECT project, name FROM watches WHERE project = ? AND moment = ?", pair))
        self._run_many(_MAKE_STALE, stale)

    def _save_lesson(self, key: tuple[str, str, str], lesson: Lesson | None, told: bool) -> None:
        if lesson is None:
            self._run("DELETE FROM evidence WHERE project = ? AND name = ? AND session = ?", key)
            return
        vote = 0 if told and lesson.type in HABITS else 1 if lesson.confirms else -1
        text = json.dumps(
            {name: value for name, value in lesson._asdict().items() if value and name not in _IN_COLUMNS}
        )
        self._run(_VOTE, (*key, lesson.ts, vote, text))
        self._run_many("INSERT OR IGNORE INTO watches VALUES (?, ?, ?)", [(key[0], m, key[1]) for m in lesson.moments])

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

    def contradictions(self, project: str, name: str, since: str, moments: tuple[str, ...]) -> list[str]:
        """When, lately, a fix did not work or a habit was passed over: one time for each session."""
        key = {"project": project, "name": name, "since": since, "most": 2 * WINDOW}
        found = dict(self._run(_FAILED_FIXES, key))
        for moment in moments:
            found |= dict(self._run(_PASSED_OVER, key | {"moment": moment}))
        return list(found.values())

    def latest(self, project: str, name: str) -> str:
        query = "SELECT max(ts) FROM evidence WHERE project = ? AND name = ?"
        return str(self._run(query, (project, name)).fetchone()[0] or "")

    def erase(self, project: str, name: str) -> None:
        self._run("DELETE FROM evidence WHERE project = ? AND name = ?", (project, name))


@lru_cache(maxsize=1024)
def _lesson(text: str) -> Lesson:
    stored = {"application": "", "ts": ""} | json.loads(text)
    values: dict[str, Any] = {key: tuple(v) if isinstance(v, list) else v for key, v in stored.items()}
    return Lesson(**{key: value for key, value in values.items() if key in Lesson._fields})
