"""Merges a set of copies into one occurrence, and decides whether it is closed."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from datetime import date

from aggregator.analysis.model import Event, Occurrence
from aggregator.model import (
    ENDS_ONE_ENTRY,
    PRIORITIES,
    PROMOTED_STATUSES,
    TERMINAL_STATUSES,
    Commit,
    Entry,
    Moment,
    latest,
)

_LAST_DAY = date.max.toordinal()


def merge(copies: Sequence[Entry], terminal: Collection[str], today: int = _LAST_DAY) -> Occurrence:
    """One occurrence with the original's text, every key, and the count, dates and tasks of the fullest copy."""
    if len(copies) == 1:
        return close(copies[0], (copies[0],), terminal, today)
    original = next((copy for copy in copies if not copy.copied_from), copies[0])
    records = (original, *(copy for copy in copies if copy is not original))
    fullest = max(records, key=lambda copy: (copy.count, copy is original, _names_tasks(copy)))
    with_tasks = next(filter(_names_tasks, (fullest, *records)), fullest)
    entry = replace(
        original,
        count=fullest.count,
        logged=fullest.logged,
        first_seen=fullest.first_seen,
        last_seen=fullest.last_seen,
        tasks=with_tasks.tasks,
        sessions=with_tasks.sessions,
        commits=_true_history(records, fullest.count),
        priority=min((copy.priority for copy in records), key=PRIORITIES.index),
        keys=tuple(dict.fromkeys(key for copy in records for key in copy.keys)),
    )
    return close(entry, records, terminal, today)


def _names_tasks(record: Entry) -> bool:
    return bool(record.tasks or record.sessions)


def _true_history(records: Sequence[Entry], count: int) -> tuple[Commit, ...]:
    """The longest history that starts first. A mirror's commit is not where a sighting was made."""

    def rank(commits: tuple[Commit, ...]) -> tuple[int, bool, int, str]:
        reached = min(commits[-1].reached, count)
        return -reached, not commits[0].task, commits[0].time, str(commits)

    return min((record.commits for record in records if record.commits), key=rank, default=())


def close(entry: Entry, records: tuple[Entry, ...], terminal: Collection[str], today: int) -> Occurrence:
    """The occurrence, closed if any copy is, unless an active copy with a greater count was seen after that."""
    closing_statuses = (*terminal, *ENDS_ONE_ENTRY)
    closed = [record for record in records if record.status in closing_statuses]
    if not closed:
        return Occurrence(entry, records, records[0].status, False, ())
    ends = _ends(closed, today)
    events = tuple(dict.fromkeys(end for end in ends if end.status not in ENDS_ONE_ENTRY))
    active = [record for record in records if record.status not in closing_statuses]
    if revived := _revived(active, closed, ends):
        return Occurrence(entry, records, revived.status, False, events)
    last = last_event(events) or closed[0]
    return Occurrence(entry, records, last.status, True, events)


def _ends(closed: Iterable[Entry], today: int) -> list[Event]:
    """When each record was closed. One that has no date, or only dates still to come, is left out."""
    ends = []
    for record in closed:
        dates = [record.resolved, record.last_seen]
        if record.status in PROMOTED_STATUSES:
            dates.insert(0, record.promoted)
        if past := [moment for moment in dates if moment and moment.day <= today]:
            ends.append(Event(past[0], record.status, record.repository))
    return ends


def _revived(active: Sequence[Entry], closed: Sequence[Entry], ends: Sequence[Event]) -> Entry | None:
    """An active copy that has counted on since every closed copy was closed."""
    if not active or len(ends) < len(closed):
        return None
    closed_count = max(record.count for record in closed)
    boundary = Boundary(ends)
    for record in active:
        if record.count > closed_count and record.last_seen and boundary.is_before(record.last_seen):
            return record
    return None


def events_of(occurrences: Iterable[Occurrence]) -> list[Event]:
    """Every event that closed one of these occurrences."""
    return [event for occurrence in occurrences for event in occurrence.events]


def last_event(events: Sequence[Event]) -> Event | None:
    """The latest event. Of several at one moment, a promotion says most."""
    if not events:
        return None
    moment = latest([event.moment for event in events])
    simultaneous = [event for event in events if event.moment == moment]
    return min(simultaneous, key=lambda event: (TERMINAL_STATUSES.index(event.status), event.repository))


def last_promotion(events: Iterable[Event]) -> Event | None:
    """The latest event that wrote a rule or a skill."""
    return last_event([event for event in events if event.status in PROMOTED_STATUSES])


class Boundary:
    """The moments at which a group was closed, folded so that one comparison stands for all of them."""

    def __init__(self, events: Iterable[Event]) -> None:
        self.day = 0
        self.untimed_day = 0
        self.instant = 0
        for event in events:
            self.extend(event.moment)

    def extend(self, moment: Moment) -> None:
        """Close the group at this moment too."""
        self.day = max(self.day, moment.day)
        if moment.instant is None:
            self.untimed_day = max(self.untimed_day, moment.day)
        else:
            self.instant = max(self.instant, moment.instant)

    def is_before(self, moment: Moment) -> bool:
        """Whether the moment is after every closing."""
        if moment.instant is None:
            return moment.day > self.day
        return moment.day > self.untimed_day and moment.instant > self.instant
