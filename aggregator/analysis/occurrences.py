"""Merges a set of copies into one occurrence, and decides whether it is closed."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from aggregator.model import PRIORITIES, TERMINAL_STATUSES, Entry, Event, Moment, Occurrence, latest


def merge(copies: Sequence[Entry], terminal: Collection[str]) -> Occurrence:
    """The original's text; the count, dates and lineage of the copy that counts most; and every key."""
    if len(copies) == 1:
        return close(copies[0], (copies[0],), terminal)
    original = next((copy for copy in copies if not copy.copied_from), copies[0])
    records = (original, *(copy for copy in copies if copy is not original))
    lead = max(records, key=lambda copy: (copy.count, copy is original, _has_lineage(copy)))
    lineage = next(filter(_has_lineage, (lead, *records)), lead)
    # A mirror's commit is not where a sighting was made: the longest history that starts first is the true one.
    commits = min(
        (copy.commits for copy in records if copy.commits),
        key=lambda each: (-min(each[-1].reached, lead.count), not each[0].task, each[0].time, str(each)),
        default=(),
    )
    entry = replace(
        original,
        count=lead.count,
        logged=lead.logged,
        first_seen=lead.first_seen,
        last_seen=lead.last_seen,
        tasks=lineage.tasks,
        sessions=lineage.sessions,
        commits=commits,
        priority=min((copy.priority for copy in records), key=PRIORITIES.index),
        keys=tuple(dict.fromkeys(key for copy in records for key in copy.keys)),
    )
    return close(entry, records, terminal)


def _has_lineage(record: Entry) -> bool:
    return bool(record.tasks or record.sessions)


def close(entry: Entry, records: tuple[Entry, ...], terminal: Collection[str]) -> Occurrence:
    """Closed if any copy is, unless an active copy with a greater count was last seen after that."""
    closing = [each for each in records if each.status in terminal or each.status == "superseded"]
    if not closing:
        return Occurrence(entry, records, records[0].status, False, ())
    active = [each for each in records if each.status not in terminal and each.status != "superseded"]
    ends = [Event(moment, each.status) for each in closing if (moment := each.resolved or each.last_seen)]
    events = tuple(dict.fromkeys(end for end in ends if end.status != "superseded"))
    if active and all(each.resolved or each.last_seen for each in closing):
        most, boundary = max(each.count for each in closing), Boundary(ends)
        for each in active:
            if each.count > most and each.last_seen and boundary.is_before(each.last_seen):
                return Occurrence(entry, records, each.status, False, events)
    last = last_event(events)
    return Occurrence(entry, records, last.status if last else closing[0].status, True, events)


def last_event(events: Sequence[Event]) -> Event | None:
    """The latest event. Of several at one moment, a promotion says most."""
    if len(events) < 2:
        return events[0] if events else None
    moment = latest([event.moment for event in events])
    return min((each for each in events if each.moment == moment), key=lambda e: TERMINAL_STATUSES.index(e.status))


class Boundary:
    """A group's terminal events, folded so that one comparison stands for all of them."""

    def __init__(self, events: Sequence[Event]) -> None:
        self.day = self.untimed_day = self.instant = 0
        for (day, instant), _ in events:
            self.day = max(self.day, day)
            if instant is None:
                self.untimed_day = max(self.untimed_day, day)
            else:
                self.instant = max(self.instant, instant)

    def is_before(self, moment: Moment) -> bool:
        """Whether the moment is after every event."""
        if moment.instant is None:
            return moment.day > self.day
        return moment.day > self.untimed_day and moment.instant > self.instant
