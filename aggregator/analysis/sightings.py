"""An entry's count as sightings with days and tasks. A count may be huge, so sightings of one day are one item."""

from collections.abc import Sequence

from aggregator.analysis.model import Sighting
from aggregator.analysis.occurrences import Boundary
from aggregator.analysis.tasks import Tasks, nth_or_last
from aggregator.errors import UserError
from aggregator.model import Commit, Entry, Moment

MAX_SIGHTING_DAYS = 2_000_000

# The first and the last day of some sightings, or None where they have no date.
Span = tuple[int, int] | None


def check_size(entries: Sequence[Entry]) -> None:
    """Refuse logs whose counts, spread over their days, would take too long to put in windows."""
    if sum(map(_size, entries)) > MAX_SIGHTING_DAYS:
        largest = max(entries, key=_size)
        raise UserError(
            f"the logs spread their counts over more than {MAX_SIGHTING_DAYS:,} days in all; "
            f"check Recurrence-Count and First-Seen, starting at {largest.location}"
        )


def _size(entry: Entry) -> int:
    """The most items that an entry's sightings can take, over all its patterns."""
    patterns = len(entry.keys) or 1
    if entry.count == 1:
        return patterns
    first, last = _span(entry) or (0, 0)
    items = last - first + 1 + len(entry.tasks) + len(entry.sessions)
    return min(entry.count, items) * patterns


def _span(entry: Entry) -> Span:
    if entry.first_seen and entry.last_seen:
        return entry.first_seen.day, entry.last_seen.day
    return None


def sightings(entry: Entry, tasks: Tasks) -> list[Sighting]:
    """All sightings of an entry, oldest first. Declared tasks win over commits."""
    if _goes_by_commits(entry):
        return _when_added(entry, tasks) + _rises(entry, tasks)
    return _spread(entry.count, _span(entry), tasks.declared(entry))


def live_sightings(entry: Entry, tasks: Tasks, boundary: Boundary) -> list[Sighting]:
    """The sightings that are proven to be after the boundary; and those with no date, which nothing closes."""
    if not (entry.first_seen and entry.last_seen):
        return sightings(entry, tasks)
    if not boundary.is_before(entry.last_seen):
        return []
    if boundary.is_before(entry.first_seen):
        return sightings(entry, tasks)
    # The entry began before the boundary. Only commits can prove that it was seen more than once after it.
    if proven := _rises_after(boundary, entry, tasks):
        return proven
    newest = sightings(entry, tasks)[-1]
    return [newest._replace(times=1)]


def _rises_after(boundary: Boundary, entry: Entry, tasks: Tasks) -> list[Sighting]:
    if not _goes_by_commits(entry):
        return []
    return [rise for rise in _rises(entry, tasks) if rise.day and boundary.is_before(Moment(rise.day))]


def _goes_by_commits(entry: Entry) -> bool:
    """A summary of other lessons proves no task of its own, whichever commit wrote it."""
    return bool(entry.commits) and not (entry.tasks or entry.sessions or entry.work or entry.restates)


def _spread(count: int, span: Span, tasks: list[str]) -> list[Sighting]:
    """`count` sightings, evenly from the first day to the last and rounded down. A single one falls on the last."""
    first, last = span or (0, 0)
    if count == 1:
        first = last
    spread = []
    done = 0
    while done < count:
        day = first + done * (last - first) // max(count - 1, 1)
        if done < len(tasks) - 1:
            until = done + 1
        elif day == last:
            until = count
        else:
            until = _divide_up((day + 1 - first) * (count - 1), last - first)
        spread.append(Sighting(day or None, nth_or_last(tasks, done), until - done))
        done = until
    return spread


def _divide_up(dividend: int, divisor: int) -> int:
    return (dividend + divisor - 1) // divisor


def _when_added(entry: Entry, tasks: Tasks) -> list[Sighting]:
    """The sightings that came with the entry's first commit, spread up to the day that it then gave as Last-Seen."""
    commit = entry.commits[0]
    span = None
    if entry.first_seen and (day := _day_of(commit, entry)):
        span = (entry.first_seen.day, day)
    return _spread(min(commit.reached, entry.count), span, [tasks.committed(commit)])


def _rises(entry: Entry, tasks: Tasks) -> list[Sighting]:
    """The sightings of each later rise in the entry's count. A rise that is not committed has no task."""
    rises = []
    counted = entry.commits[0].reached
    for commit in entry.commits[1:]:
        reached = min(commit.reached, entry.count)
        if reached <= counted:
            break
        rises.append(Sighting(_day_of(commit, entry), tasks.committed(commit), reached - counted))
        counted = reached
    if counted < entry.count:
        _, last = _span(entry) or (None, None)
        rises.append(Sighting(last, "", entry.count - counted))
    return rises


def _day_of(commit: Commit, entry: Entry) -> int | None:
    """The day of a commit's newest sighting, within the entry's dates, which may have been corrected since."""
    span = _span(entry)
    if span is None:
        return None
    first, last = span
    if commit.day is None or commit.reached >= entry.count:
        return last
    return min(max(commit.day, first), last)
