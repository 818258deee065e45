"""From new lines of the log to evidence in the ledger, and from there to instinct files."""

import os
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from aggregator.instincts.capture import home
from aggregator.instincts.capture.project import Project
from aggregator.instincts.learning import upkeep
from aggregator.instincts.learning.session import Session
from aggregator.instincts.learning.writer import refresh
from aggregator.instincts.model import HABITS, Observation, type_of
from aggregator.instincts.store import log
from aggregator.instincts.store.ledger import Ledger

_MEMORY_DAYS = 30
# So that a backlog too long for one hook's timeout still shrinks.
_BATCHES_A_COMMIT = 2

Sessions = dict[tuple[str, str], Session]


def catch_up(
    ledger: Ledger, project: Project, now: str, most_batches: int = -1, parsed: Mapping[bytes, Observation] = {}
) -> None:
    """Learn from what the log gained since the last time. `parsed` spares reading back what an import just wrote."""
    ledger.add_project(project.id, project.root)
    # Housekeeping goes by the machine's clock, whatever day it is said to be.
    today = home.timestamp()
    clock = upkeep.Clock(ledger, now, today)
    cursors, skipped, roots = ledger.fact("cursors", {}), Counter(ledger.fact("skipped", {})), ledger.roots()
    for number, lines in enumerate(log.batches(cursors), 1):
        found = [parsed.get(line) or _read(line, roots, skipped) for line in lines]
        _save(ledger, _learn(ledger, list(filter(None, found)), clock), today)
        ledger.set_fact("cursors", cursors)
        ledger.set_fact("skipped", dict(skipped))
        clock.save()
        if number == most_batches:
            break
        if number % _BATCHES_A_COMMIT == 0:
            ledger.commit()
    else:
        ledger.set_fact("cursors", cursors)
        ledger.close_sessions(upkeep.days_later(today, -_MEMORY_DAYS))
        ledger.commit()
        _keep_private()
        log.rotate(today)
    upkeep.follow_moves(ledger, project)
    refresh(ledger, now)


def _read(data: bytes, roots: dict[str, str], skipped: Counter[str]) -> Observation | None:
    line = log.load(data)
    seen = log.ours(line) if log.is_ours(line) else log.theirs(line, roots)
    if seen is None:
        skipped["unusable" if line else "invalid"] += 1
    return seen


def _learn(ledger: Ledger, observations: list[Observation], clock: upkeep.Clock) -> Sessions:
    """The sessions that the observations belong to, having seen them."""
    sessions: Sessions = {}
    for seen in observations:
        key = (seen.project, seen.session)
        if key not in sessions:
            sessions[key] = ledger.session(*key)
        try:
            sessions[key].see(seen := clock.corrected(seen))
            if seen.outcome == "ok" and not seen.signatures:
                # A hint that answers a failure comes too late to prevent it.
                ledger.note_told(seen.project, seen.told, seen.ts)
        except (LookupError, ValueError, TypeError) as error:
            # Otherwise one call that we cannot make sense of would stop all learning for good.
            home.note_trouble(f"skipped a call of {seen.ts}: {type(error).__name__}")
    return sessions


def _save(ledger: Ledger, sessions: Sessions, today: str) -> None:
    """Store the sessions' memories and news, and mark the instincts that the news bears on as stale."""
    stale: set[tuple[str, str]] = set()
    arisen: dict[str, set[str]] = {}
    for (project, key), session in sessions.items():
        lessons, moments = session.news()
        for name, lesson in lessons.items():
            stale.add((project, name))
            if lesson:
                # A habit earns nothing from a session that was told of it.
                ledger.save_lesson(
                    project, key, lesson, not (type_of(lesson) in HABITS and name in session.memory.told)
                )
            else:
                ledger.drop_lesson(project, key, name)
        arisen.setdefault(project, set()).update(moments)
        ledger.save_moments(project, key, session.last, moments)
        ledger.save_session(project, key, session, today)
    for project, found in arisen.items():
        stale.update(ledger.watching([project], found))
        # That a program is found is a fact about the machine.
        stale.update(ledger.watching(ledger.roots(), filter(lambda moment: moment.startswith("found "), found)))
    ledger.make_stale(stale)


def _keep_private() -> None:
    """ProductionOS may have made these first, readable by all."""
    for name, mode in (("analytics", 0o700), (home.LOG, 0o600), ("instincts", 0o700)):
        with suppress(OSError):
            if os.name == "posix" and Path(home.path(name)).stat().st_mode & 0o077:
                Path(home.path(name)).chmod(mode)
