"""What the scan date changes in a record. It is applied after reading, so that cached records serve on any day."""

from collections.abc import Iterator
from dataclasses import replace

from aggregator.model import Diagnostic, Entry, iso_day


def as_of(entry: Entry, today: int) -> Entry:
    """The record without a Resolved date that is still to come."""
    return replace(entry, resolved=None) if entry.resolved and entry.resolved.day > today else entry


def future_dates(entry: Entry, today: int) -> Iterator[Diagnostic]:
    """Point out each date after the scan date."""
    for name, moment, effect in (("a sighting", entry.last_seen, "counts"), ("Resolved", entry.resolved, "is ignored")):
        if moment and moment.day > today:
            message = f"{name} on {iso_day(moment.day)} is after the scan date and {effect}; check the date"
            yield Diagnostic(entry.path, entry.line, "future-date", message)
