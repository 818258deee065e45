"""Which of a group's sightings its closed entries have put behind it."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from copy import copy

from aggregator.analysis.model import Event, Occurrence
from aggregator.analysis.occurrences import Boundary
from aggregator.model import PROMOTED_STATUSES, Entry

# Entries of one commit whose own dates are further apart than this were imported together, not logged together.
MOST_DAYS_IN_A_COMMIT = 7


class Closings:
    """The events of a group. Each closes the group in its own repository, and in no other."""

    def __init__(self, group: Sequence[Occurrence], events: Iterable[Event]) -> None:
        self._events: dict[str, list[Event]] = defaultdict(list)
        for event in events:
            self._events[event.repository].append(event)
        self._boundaries = {name: Boundary(events) for name, events in self._events.items()}
        self._promoted_incidents: dict[Hashable, int] = {}
        for occurrence in group:
            if occurrence.closed and occurrence.status in PROMOTED_STATUSES:
                self._promoted_incidents.update(_incidents(occurrence.entry))

    def events(self, repositories: Iterable[str] | None = None) -> list[Event]:
        """The events in these repositories, or in all."""
        if repositories is None:
            repositories = self._events
        return [event for name in sorted(repositories) for event in self._events.get(name, ())]

    def boundary(self, entry: Entry) -> Boundary:
        """What a sighting of this entry must come after in order to count."""
        boundary = self._boundaries.get(entry.repository, _OPEN)
        if entry.first_seen and self.is_promoted_incident(entry):
            boundary = copy(boundary)
            boundary.extend(entry.first_seen)
        return boundary

    def is_promoted_incident(self, entry: Entry) -> bool:
        """Whether the entry was logged in the same minute or commit as a promoted one, and so is no recurrence."""
        if not self._promoted_incidents:
            return False
        for incident, day in _incidents(entry).items():
            promoted_day = self._promoted_incidents.get(incident)
            if promoted_day is not None and abs(day - promoted_day) <= MOST_DAYS_IN_A_COMMIT:
                return True
        return False


_OPEN = Boundary(())


def _incidents(entry: Entry) -> dict[Hashable, int]:
    """The minute and the commit in which the entry was logged, as far as they are known, each with its day."""
    incidents: dict[Hashable, int] = {}
    if not entry.logged:
        return incidents
    if entry.precise and entry.logged.instant is not None:
        incidents[entry.repository, entry.logged.instant // 60] = entry.logged.day
    if entry.commits and entry.commits[0].id:
        incidents[entry.repository, entry.commits[0].id] = entry.logged.day
    return incidents
