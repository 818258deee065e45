"""An entry's count as sightings with days and tasks. A count may be huge, so sightings of one day are one item."""

from collections.abc import Iterator, Sequence

from aggregator.analysis.occurrences import Boundary
from aggregator.analysis.tasks import Tasks
from aggregator.errors import UserError
from aggregator.model import Entry, Moment, Sighting

MAX_SIGHTING_DAYS = 2_000_000


def check_size(entries: Sequence[Entry]) -> None:
    """Refuse logs whose counts, spread over their days, would take too long to put in windows."""
    sizes = [
        min(entry.count, _span(entry) + len(entry.tasks + entry.sessions) + 1) * (len(entry.keys) or 1)
        for entry in entries
    ]
    if sum(sizes) > MAX_SIGHTING_DAYS:
        largest = entries[sizes.index(max(sizes))]
        raise UserError(
            f"the logs spread their counts over more than {MAX_SIGHTING_DAYS:,} days in all; "
            f"check Recurrence-Count and First-Seen, starting at {largest.location}"
        )


def _span(entry: Entry) -> int:
    return entry.last_seen.day - entry.first_seen.day if entry.first_seen and entry.last_seen else 0


def sightings(entry: Entry, tasks: Tasks) -> list[Sighting]:
    """All sightings of an entry, oldest first. Declared lineage wins over commits."""
    if _goes_by_commits(entry):
        added, raised = _committed(entry, tasks)
        return added + raised
    last = entry.last_seen.day if entry.last_seen else None
    return list(_spread(entry.count, last, _span(entry), tasks.declared(entry)))


def live_sightings(entry: Entry, tasks: Tasks, boundary: Boundary) -> list[Sighting]:
    """The sightings that are proven to be after the boundary; and those with no date, which nothing closes."""
    if not (entry.first_seen and entry.last_seen):
        return sightings(entry, tasks)
    if not boundary.is_before(entry.last_seen):
        return []
    every = sightings(entry, tasks)
    if boundary.is_before(entry.first_seen):
        return every
    raised = _committed(entry, tasks)[1] if _goes_by_commits(entry) else []
    proven = [each for each in raised if each.day and boundary.is_before(Moment(each.day))]
    return proven or [every[-1]._replace(times=1)]


def _goes_by_commits(entry: Entry) -> bool:
    return bool(entry.commits) and not (entry.tasks or entry.sessions)


def _spread(count: int, last: int | None, span: int, tasks: list[str]) -> Iterator[Sighting]:
    """Sighting i falls i·span // (count − 1) days after the first day; a single one falls on the last."""
    span = span if count > 1 else 0
    index = 0
    while index < count:
        offset = index * span // (count - 1) if span else 0
        if index < len(tasks) - 1:
            until = index + 1
        elif offset == span:
            until = count
        else:
            until = -(-(offset + 1) * (count - 1) // span)
        yield Sighting(None if last is None else last - span + offset, tasks[min(index, len(tasks) - 1)], until - index)
        index = until


def _committed(entry: Entry, tasks: Tasks) -> tuple[list[Sighting], list[Sighting]]:
    """The sightings that came with the entry, which are spread, and those of each later rise in its count."""
    last = entry.last_seen.day if entry.last_seen else None
    first = (last or 0) - _span(entry)
    added: list[Sighting] = []
    raised = []
    counted = 0
    for commit in entry.commits:
        reached = min(commit.reached, entry.count)
        if reached <= counted:
            break
        # Dates may have been corrected since, and the newest sighting is always on today's Last-Seen.
        day = last if last is None or reached == entry.count else min(max(commit.day or last, first), last)
        if counted:
            raised.append(Sighting(day, tasks.committed(commit), reached - counted))
        else:
            added += _spread(reached, day, (day or 0) - first, [tasks.committed(commit)])
        counted = reached
    if counted < entry.count:
        raised.append(Sighting(last, "", entry.count - counted))
    return added, raised
