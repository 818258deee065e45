"""From new lines of the log to evidence in the ledger, and from there to instinct files."""

import os
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from datetime import date, timedelta
from pathlib import Path

from aggregator.instincts import log
from aggregator.instincts.capture import home
from aggregator.instincts.capture.project import Project
from aggregator.instincts.ledger import Ledger
from aggregator.instincts.model import Observation
from aggregator.instincts.session import Session
from aggregator.instincts.writer import refresh

_MEMORY_DAYS = 30
# So that a backlog too long for one hook's timeout still shrinks.
_BATCHES_A_COMMIT = 2


def catch_up(
    ledger: Ledger, project: Project, now: str, most_batches: int = -1, parsed: Mapping[bytes, Observation] = {}
) -> None:
    """Learn from what the log gained since the last time. `parsed` spares reading back what an import just wrote."""
    ledger.add_project(project.id, project.root)
    cursors, skipped, roots = ledger.fact("cursors", {}), Counter(ledger.fact("skipped", {})), ledger.roots()
    # Housekeeping goes by the machine's clock, whatever day it is said to be.
    clock = home.timestamp()
    for number, lines in enumerate(log.batches(cursors), 1):
        sessions: dict[tuple[str, str], Session] = {}
        for line in lines:
            seen = parsed.get(line) or _read(line, roots, skipped)
            if seen is None:
                continue
            key = (seen.project, seen.session)
            if key not in sessions:
                sessions[key] = ledger.session(*key)
            sessions[key].see(seen)
        ledger.save_sessions(sessions, clock)
        ledger.set_fact("cursors", cursors)
        ledger.set_fact("skipped", dict(skipped))
        if number == most_batches:
            break
        if number % _BATCHES_A_COMMIT == 0:
            ledger.commit()
    else:
        ledger.set_fact("cursors", cursors)
        ledger.close_sessions((date.fromisoformat(clock[:10]) - timedelta(_MEMORY_DAYS)).isoformat())
        ledger.commit()
        _keep_private()
        log.rotate(clock)
    refresh(ledger, now)


def _read(data: bytes, roots: dict[str, str], skipped: Counter[str]) -> Observation | None:
    line = log.load(data)
    seen = log.ours(line) if log.is_ours(line) else log.theirs(line, roots)
    if seen is None:
        skipped["unusable" if line else "invalid"] += 1
    return seen


def _keep_private() -> None:
    """ProductionOS may have made these first, readable by all."""
    for name, mode in (("analytics", 0o700), (home.LOG, 0o600), ("instincts", 0o700)):
        with suppress(OSError):
            if os.name == "posix" and Path(home.path(name)).stat().st_mode & 0o077:
                Path(home.path(name)).chmod(mode)
