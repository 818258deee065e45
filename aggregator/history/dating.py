"""The day that git gives to a lesson that has none, or whose written date cannot be right."""

from collections import defaultdict
from collections.abc import Iterable

from aggregator.history.marks import changed
from aggregator.history.repository import Revision
from aggregator.history.tracks import Track
from aggregator.model import Entry, earliest, latest

# The writer's time zone may be a day ahead of the commit's.
_MOST_DAYS_AFTER_ITS_COMMIT = 1
_MOST_DAYS_BEFORE_ITS_COMMIT = 30
_LESSONS_IN_AN_IMPORT = 5


class Dating:
    """Dates the lessons of one repository."""

    def __init__(self, tracks: Iterable[Track]) -> None:
        self._imports = _imports(tracks)

    def dated(self, entry: Entry, track: Track) -> Entry:
        """The entry, logged when it was first committed unless the date that it has can be right."""
        committed = track.added_in.moment
        if not entry.free_form or committed is None or self._has_a_good_date(entry, track):
            return entry
        # A First-Seen or Last-Seen of its own stands.
        seen = [moment for moment in (entry.first_seen, entry.last_seen) if moment and moment != entry.logged]
        seen.append(committed)
        return changed(entry, logged=committed, precise=False, first_seen=earliest(seen), last_seen=latest(seen))

    def _has_a_good_date(self, entry: Entry, track: Track) -> bool:
        """A date may fit the commit that added the lesson, or the one that put this date on it."""
        if entry.logged is None:
            return entry.last_seen is not None
        commits = (track.added_in, track.dated_in.get(entry.logged, track.added_in))
        return any(self._can_be_right(entry.logged.day, commit) for commit in commits)

    def _can_be_right(self, day: int, commit: Revision) -> bool:
        committed = commit.moment
        if committed is None:
            return True
        if day > committed.day + _MOST_DAYS_AFTER_ITS_COMMIT:
            return False
        return commit.id in self._imports or day >= committed.day - _MOST_DAYS_BEFORE_ITS_COMMIT


def _imports(tracks: Iterable[Track]) -> set[str]:
    """The commits that brought in lessons from elsewhere: many dated ones at once, or ones of different days."""
    days = defaultdict(list)
    for track in tracks:
        if track.first.logged:
            days[track.added_in.id].append(track.first.logged.day)
    return {commit for commit, added in days.items() if len(added) >= _LESSONS_IN_AN_IMPORT or len(set(added)) > 1}
