"""The SQLite file behind the instincts: each session's evidence, and how far the log has been read.

One transaction holds a stretch of the log and all that was learned from it, so a kill counts nothing twice.
"""

import json
import os
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, Literal, NamedTuple

import msgspec

from aggregator.errors import UserError
from aggregator.instincts.capture import home
from aggregator.instincts.capture.home import GLOBAL
from aggregator.instincts.learning.session import Memory, Session
from aggregator.instincts.model import FOREIGN, Evidence, Failure, Instinct, Lesson
from aggregator.instincts.store import lock

VERSION = 2
# What each version adds to the one before it.
_FIRST = """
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
"""
_SECOND = """
ALTER TABLE sessions ADD first TEXT NOT NULL DEFAULT '';
UPDATE sessions SET first = last;
ALTER TABLE standings ADD told TEXT NOT NULL DEFAULT '';
ALTER TABLE standings ADD approved TEXT NOT NULL DEFAULT '';
CREATE INDEX standings_stale ON standings (stale) WHERE stale;
CREATE INDEX uses_anywhere ON uses (used, last);
CREATE TABLE conclusions (project TEXT, name TEXT, lesson TEXT NOT NULL, PRIMARY KEY (project, name));
CREATE TABLE files (
    project TEXT, name TEXT, stamp TEXT NOT NULL, briefing REAL, hint REAL, instinct TEXT, PRIMARY KEY (project, name));
CREATE INDEX files_stamps ON files (project, name, stamp);
CREATE INDEX files_for_the_briefing ON files (project, briefing DESC, name);
CREATE INDEX files_for_hints ON files (project, hint DESC, name);
"""
ONLY_CALLS = "json_object('calls', json_extract(memory, '$.calls'))"
_BY_PROJECT = ("projects", "sessions", "evidence", "moments", "watches", "uses", "standings", "conclusions")
_TIMES = {
    "sessions": ("floor", "first", "last"),
    "evidence": ("ts",),
    "moments": ("ts",),
    "uses": ("last",),
    "standings": ("since", "forgotten", "until", "told"),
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
_TOLD = """INSERT INTO standings (project, name, told) VALUES (?, ?, ?) ON CONFLICT (project, name)
    DO UPDATE SET told = excluded.told WHERE excluded.told > forgotten AND (told = '' OR excluded.told < told)"""
_EFFECT = f"""SELECT first > :told, count(ts), count(*) FROM sessions AS one LEFT JOIN evidence AS met
    ON met.project = one.project AND met.session = one.session AND name = :name
    WHERE one.project = :project AND first > :since AND one.session NOT GLOB '{FOREIGN}*' GROUP BY 1"""
_FILES = """SELECT instinct, lesson FROM files LEFT JOIN conclusions USING (project, name)
    WHERE project = ? AND {0} > 0 ORDER BY {0} DESC, name"""

_lesson = msgspec.json.Decoder(Lesson).decode
_instinct = msgspec.json.Decoder(Instinct).decode
_memory = msgspec.json.Decoder(Memory).decode


class Standing(msgspec.Struct):
    """Counting starts from confidence `start` and `earlier` sessions, at the time `since`: a person's last word.

    Evidence up to `forgotten` is not even shown, and the file has counted what came up to `until`.
    `written` is the confidence in the file and `writing` the one on its way there; any other was typed by a person.
    `told` is when an agent was first given it, and `approved` has the marks of the fixes that a person approved.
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
    told: str = ""
    approved: str = ""


class Share(NamedTuple):
    met: int = 0
    sessions: int = 0


def encode(value: object) -> str:
    return msgspec.json.encode(value).decode()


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
            if _version(connection) < VERSION:
                _upgrade(connection)
            yield Ledger(connection)
            connection.commit()
        except sqlite3.DatabaseError as error:
            connection.close()
            raise UserError(f"{_set_aside(error)}; run this again") from None


@contextmanager
def in_memory() -> Iterator["Ledger"]:
    """An empty ledger, for when the real one cannot be had."""
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.executescript(_FIRST + _SECOND)
        yield Ledger(connection)


def _version(connection: sqlite3.Connection) -> int:
    connection.execute("PRAGMA secure_delete = ON")
    connection.execute("PRAGMA synchronous = NORMAL")
    version: int = connection.execute("PRAGMA user_version").fetchone()[0]
    if version > VERSION:
        raise UserError(f"{home.path(home.LEDGER)} has version {version}, and this release reads {VERSION}; upgrade")
    return version


def _upgrade(connection: sqlite3.Connection) -> None:
    """Make the tables, and vet what an earlier release stored. The version is set last, so a kill only repeats this."""
    from aggregator.instincts.store import upgrade

    was_there = bool(_version(connection))
    connection.executescript(f"BEGIN; {'' if was_there else _FIRST} {_SECOND}")
    upgrade.vet_store(connection, was_there)
    connection.execute(f"PRAGMA user_version = {VERSION}")
    connection.commit()
    if was_there:
        connection.execute("VACUUM")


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
        query = "SELECT floor, first, last, memory FROM sessions WHERE project = ? AND session = ?"
        floor, first, last, memory = self._run(query, (project, session)).fetchone() or ("", "", "", None)
        try:
            return Session(floor, first, last, memory and _memory(memory))
        except msgspec.DecodeError:
            # It has the shape of another release. Its evidence stays, and its calls are known by their times.
            return Session(floor, first, last)

    def open_sessions(self, project: str) -> list[str]:
        """The project's sessions whose calls are still known by ID."""
        query = "SELECT session FROM sessions WHERE project = ? AND memory IS NOT NULL"
        return [session for (session,) in self._run(query, (project,))]

    def count_sessions(self, project: str) -> int:
        return int(self._run("SELECT count(*) FROM sessions WHERE project = ?", (project,)).fetchone()[0])

    def save_session(self, project: str, key: str, session: Session, now: str) -> None:
        self._run_many(_USE, [(project, used, last) for used, last in session.uses.items()])
        session.drop_old_calls()
        row = (project, key, session.floor, session.last, now, encode(session.memory), session.first)
        self._run("REPLACE INTO sessions VALUES (?, ?, ?, ?, ?, ?, ?)", row)

    def save_lesson(self, project: str, session: str, lesson: Lesson, confirms: bool) -> None:
        self._run(_VOTE, (project, lesson.name, session, lesson.ts, confirms, encode(lesson)))
        moments = list(lesson.moments)
        if isinstance(lesson, Failure):
            moments += [lesson.passing, *(moment for fix in lesson.fixes for moment in (fix.works, *fix.fails))]
        rows = [(project, moment, lesson.name) for moment in moments if moment]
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

    def last_use(self, scope: str, used: str) -> str:
        """When a tool or kind of file was last used: in a project, or for `global` anywhere."""
        query = "SELECT max(last) FROM uses WHERE used = :used" + ("" if scope == GLOBAL else " AND project = :project")
        return str(self._run(query, {"used": used, "project": scope}).fetchone()[0] or "")

    def standing(self, project: str, name: str) -> Standing:
        row = self._run("SELECT * FROM standings WHERE project = ? AND name = ?", (project, name)).fetchone()
        return Standing(*row or (project, name))

    def stale(self) -> list[Standing]:
        return [Standing(*row) for row in self._run("SELECT * FROM standings WHERE stale")]

    def save_standing(self, standing: Standing) -> None:
        self._run(
            "REPLACE INTO standings VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", msgspec.structs.astuple(standing)
        )

    def note_told(self, project: str, names: Sequence[str], ts: str) -> None:
        if names:
            self._run_many(_TOLD, [(project, name, ts) for name in names])

    def effect(self, standing: Standing) -> tuple[Share, Share]:
        """The sessions that met a failure, of those that began before it was first told, and of those since."""
        values = {"project": standing.project, "name": standing.name, "told": standing.told}
        rows = self._run(_EFFECT, values | {"since": standing.forgotten})
        shares = {is_since: Share(met, sessions) for is_since, met, sessions in rows}
        return shares.get(False, Share()), shares.get(True, Share())

    def conclude(self, scope: str, name: str, lesson: Lesson | None) -> None:
        """Keep what an instinct's file was just written from."""
        self._run("DELETE FROM conclusions WHERE project = ? AND name = ?", (scope, name))
        if lesson:
            self._run("INSERT INTO conclusions VALUES (?, ?, ?)", (scope, name, encode(lesson)))

    def conclusion(self, scope: str, name: str) -> Lesson | None:
        row = self._run("SELECT lesson FROM conclusions WHERE project = ? AND name = ?", (scope, name)).fetchone()
        return _lesson(row[0]) if row else None

    def stamps(self, scope: str) -> dict[str, str]:
        """The stamp that each of a scope's files had when it was last read."""
        return dict(self._run("SELECT name, stamp FROM files WHERE project = ?", (scope,)))

    def index(self, scope: str, name: str, stamp: str, instinct: Instinct | None, worth: tuple[float, float]) -> None:
        """Keep a file as it was read, with its worth for the briefing and as a hint. With no stamp it is gone."""
        self._run("DELETE FROM files WHERE project = ? AND name = ?", (scope, name))
        if stamp:
            self._run("INSERT INTO files VALUES (?, ?, ?, ?, ?, ?)", (scope, name, stamp, *worth, encode(instinct)))

    def best(self, scope: str, purpose: Literal["briefing", "hint"]) -> Iterator[Instinct]:
        """The files that have any worth for the purpose, the worthiest first."""
        for instinct, lesson in self._run(_FILES.format(purpose), (scope,)):
            yield msgspec.structs.replace(_instinct(instinct), lesson=lesson and _lesson(lesson))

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

    def routines(self, project: str) -> list[Lesson]:
        query = "SELECT lesson FROM evidence WHERE project = ? AND json_extract(lesson, '$.type') = 'Routine'"
        return [_lesson(text) for (text,) in self._run(query, (project,))]

    def erase(self, project: str, name: str) -> None:
        for table in ("evidence", "watches", "standings", "conclusions", "files"):
            self._run(f"DELETE FROM {table} WHERE project = ? AND name = ?", (project, name))

    def erase_uses(self, project: str, tools: Iterable[str]) -> None:
        self._run_many("DELETE FROM uses WHERE project = ? AND used = ?", [(project, tool) for tool in tools])

    def erase_memories(self, project: str) -> None:
        """Leave a project's sessions only the IDs of their calls, and the file no trace of what is deleted."""
        self._run(f"UPDATE sessions SET memory = {ONLY_CALLS} WHERE project = ? AND memory IS NOT NULL", (project,))
        self._run("DELETE FROM facts WHERE key IN ('cursors', 'skipped')")
        self.commit()
        self._run("VACUUM")

    def has_project(self, project: str) -> bool:
        query = "SELECT 1 FROM projects WHERE project = :id UNION ALL SELECT 1 FROM sessions WHERE project = :id"
        return bool(self._run(query, {"id": project}).fetchone())

    def move_project(self, old: str, new: str) -> None:
        """Give one project's rows to another. Where both have a row for one thing, the other's stands."""
        for table in _BY_PROJECT:
            self._run(f"UPDATE OR IGNORE {table} SET project = ? WHERE project = ?", (new, old))
            self._run(f"DELETE FROM {table} WHERE project = ?", (old,))
        self._run("DELETE FROM files WHERE project = ?", (old,))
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
