"""Keeps what was learned whole when the world shifts under it: a project changes its ID, or a clock ran ahead."""

from contextlib import suppress
from datetime import date, timedelta
from pathlib import Path

from aggregator.instincts import places
from aggregator.instincts.capture import hints, home
from aggregator.instincts.capture.home import GLOBAL
from aggregator.instincts.capture.project import Project
from aggregator.instincts.model import Observation
from aggregator.instincts.store import folders
from aggregator.instincts.store.document import Unreadable
from aggregator.instincts.store.ledger import Ledger

# Clocks in different time zones, or a little off, are not ahead.
LEEWAY_DAYS = 2


def days_later(time: str, days: int) -> str:
    """The day so many after that time's, or the last day that there is."""
    day = date.fromisoformat(time[:10])
    return (min(day, date.max - timedelta(abs(days))) + timedelta(days)).isoformat()


class Clock:
    """Takes a time that has not come yet for the last one that has. Otherwise it would outrank all later evidence."""

    def __init__(self, ledger: Ledger, now: str, today: str) -> None:
        self._ledger = ledger
        self._now = min(now, today)
        self._horizon = days_later(max(now, today), LEEWAY_DAYS)
        self._latest: str = ledger.fact("latest", "") or ledger.latest_time()
        if self._latest > self._horizon:
            self._latest = ledger.latest_time(up_to=self._horizon) or self._now
            ledger.pull_back(self._horizon, to=self._latest)
        self.save()

    def corrected(self, seen: Observation) -> Observation:
        if seen.ts > self._horizon:
            return seen._replace(ts=self._latest or self._now)
        self._latest = max(self._latest, seen.ts)
        return seen

    def save(self) -> None:
        self._ledger.set_fact("latest", self._latest)


def follow_moves(ledger: Ledger, project: Project) -> None:
    """Take over what was learned under the IDs that the project had before. One still in use keeps its own."""
    for old, is_shared in places.earlier(project, ledger.roots()):
        if is_shared:
            for name in set(folders.names(old)).difference(folders.names(project.id)):
                home.replace(str(folders.file(project.id, name)), folders.file(old, name).read_bytes())
        elif ledger.has_project(old) or folders.names(old):
            _move(ledger, old, project.id)
    ledger.commit()
    places.note(project)


def _move(ledger: Ledger, old: str, new: str) -> None:
    """The files go first, and the step is repeated until the ledger has followed, so a kill loses nothing."""
    for name in folders.names(old):
        _move_file(name, old, new)
        _follow_in_global_copy(name, old, new)
    with suppress(OSError):
        folders.folder(old).rmdir()
    for scope in (old, new):
        Path(hints.index_file(scope)).unlink(missing_ok=True)
    ledger.move_project(old, new)


def _move_file(name: str, old: str, new: str) -> None:
    """If another clone has learned the same, its file stands. One that a person wrote in is then kept beside it."""
    source, target = folders.file(old, name), folders.file(new, name)
    if target.exists():
        with suppress(Unreadable):
            document = folders.read(old, name)
            if document and document.is_all_ours():
                source.unlink()
                return
        target = folders.file(new, f"{name}-{old}")
    folders.make(new)
    source.replace(target)


def _follow_in_global_copy(name: str, old: str, new: str) -> None:
    with suppress(Unreadable):
        copy = folders.read(GLOBAL, name)
        if copy and copy.text("promoted_from") == old:
            copy.update({"promoted_from": new})
            folders.write(GLOBAL, name, copy)
