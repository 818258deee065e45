"""Follows each entry through a series of commits, so that moving, rewording or restoring it is no sighting."""

from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from aggregator.analysis.copies import has_date
from aggregator.history.marks import Mark
from aggregator.history.rewording import find_rewordings
from aggregator.history.timeline import Task
from aggregator.model import Commit, Moment


@dataclass(eq=False, slots=True)
class Track:
    """One entry through all its versions."""

    first: Mark
    added_in: str  # the ID of the commit that first wrote it, or "" if that is not known
    commits: list[Commit] = field(default_factory=list)  # those that added it and raised its count, oldest first
    has_keys: bool = False
    dated_in: dict[Moment | None, str] = field(default_factory=dict)  # the commit that first wrote each of its dates


class Landing(NamedTuple):
    """A commit, as the sightings that it adds are credited to it."""

    task: Task
    time: int
    id: str
    written_in: Mapping[Mark, str]  # for a merge: the ID of the branch's commit that wrote each mark

    def writer(self, mark: Mark) -> str:
        return self.written_in.get(mark, self.id)


class Tracks:
    """Every entry that history has held so far."""

    def __init__(self) -> None:
        self.all: list[Track] = []
        self._by_alias: dict[Hashable, Track] = {}
        self._by_alias_and_key: dict[tuple[Hashable, str], Track] = {}

    def of(self, mark: Mark) -> Track | None:
        """The track of the entry that a mark is a version or a copy of. Entries whose keys all differ are not one."""
        for alias in _aliases(mark):
            for key in mark.keys:
                if track := self._by_alias_and_key.get((alias, key)):
                    return track
            track = self._by_alias.get(alias)
            if track and not _keys_conflict(mark, track):
                return track
        return None

    def apply(self, difference: Mapping[Mark, int], landing: Landing) -> None:
        """Credit a commit with the sightings that it adds. Where those declare a task, the commit is that task."""
        added, removed = _added_and_removed(difference)
        old_tracks = {mark: track for mark in removed if (track := self.of(mark))}
        replaced = _greatest_counts(old_tracks)
        earlier = self._rewordings(old_tracks, added)

        raised: dict[Track, int] = {}  # the count that each had reached before
        declared: list[str] = []
        for mark in added:
            track = self.of(mark) or earlier.get(mark) or self._start(mark, landing)
            self._remember(mark, track)
            track.dated_in.setdefault(mark.logged, landing.writer(mark))
            _drop_reverted(track, mark, replaced.get(track, 0))
            reached = _reached(track)
            if mark.recurrences > reached:
                raised.setdefault(track, reached)
                track.commits.append(_commit(mark, landing))
                declared += _declared_since(reached, mark)
        if landing.task.name and any(declared):
            _rename_task(raised, _only_task(declared))

    def _rewordings(self, old_tracks: Mapping[Mark, Track], added: list[Mark]) -> dict[Mark, Track]:
        """For added marks that no track knows, the track of an entry that the commit otherwise removes."""
        if not old_tracks:
            return {}
        tracks = {mark: self.of(mark) for mark in added}
        continued = set(tracks.values())
        ended = {track: mark for mark, track in old_tracks.items() if track not in continued}
        unknown = [mark for mark, track in tracks.items() if track is None]
        pairs = find_rewordings(list(ended.values()), unknown)
        return {new: old_tracks[old] for new, old in pairs.items()}

    def _start(self, mark: Mark, landing: Landing) -> Track:
        self.all.append(Track(mark, landing.writer(mark)))
        return self.all[-1]

    def _remember(self, mark: Mark, track: Track) -> None:
        track.has_keys |= bool(mark.keys)
        for alias in _aliases(mark):
            self._by_alias.setdefault(alias, track)
            for key in mark.keys:
                self._by_alias_and_key.setdefault((alias, key), track)


def _aliases(mark: Mark) -> Iterator[Hashable]:
    """A mark that shares any of these with an earlier one is the same entry, wherever and whenever it turns up."""
    if mark.occurrence_id:
        yield mark.occurrence_id
        return
    if has_date(mark.id) or (mark.id and not mark.logged):
        yield "id", mark.id, mark.evidence
    elif mark.id and mark.logged:
        yield "id", mark.id, mark.evidence, mark.logged.day
    if mark.id and mark.precise:
        yield "time", mark.id, mark.title, mark.logged
    yield "text", mark.evidence, mark.logged, mark.number


def _keys_conflict(mark: Mark, track: Track) -> bool:
    """For a mark that shares no key with a track: whether both have some, and no Occurrence-ID overrules that."""
    return bool(mark.keys) and track.has_keys and not mark.occurrence_id


def _added_and_removed(difference: Mapping[Mark, int]) -> tuple[list[Mark], list[Mark]]:
    """Both in an order that does not depend on where the entries stand."""
    added = [mark for mark, more in difference.items() if more > 0]
    removed = [mark for mark, more in difference.items() if more < 0]
    return sorted(added, key=_order), sorted(removed, key=_order)


def _order(mark: Mark) -> tuple[str, str, str, str, int, int]:
    return mark.id, mark.occurrence_id, mark.evidence, mark.title, mark.recurrences, mark.number


def _greatest_counts(old_tracks: Mapping[Mark, Track]) -> dict[Track, int]:
    counts: dict[Track, int] = {}
    for mark, track in old_tracks.items():
        counts[track] = max(mark.recurrences, counts.get(track, 0))
    return counts


def _reached(track: Track) -> int:
    if not track.commits:
        return 0
    return track.commits[-1].reached


def _last_day(mark: Mark) -> int | None:
    if not mark.last_seen:
        return None
    return mark.last_seen.day


def _commit(mark: Mark, landing: Landing) -> Commit:
    task = landing.task
    return Commit(mark.recurrences, _last_day(mark), task.name, task.scope, landing.time, landing.writer(mark))


def _drop_reverted(track: Track, mark: Mark, replaced: int) -> None:
    """Where a count was reverted to `replaced` and now rises anew, the reverted sightings give way."""
    if not 0 < replaced < min(mark.recurrences, _reached(track)):
        return
    rise = (mark.recurrences, _last_day(mark))
    if any((commit.reached, commit.day) == rise for commit in track.commits):
        return
    kept = [commit for commit in track.commits if commit.reached < replaced]
    last = track.commits[len(kept)]
    track.commits = [*kept, last._replace(reached=replaced)]


def _declared_since(reached: int, mark: Mark) -> tuple[str, ...]:
    """The tasks that a mark declares for its sightings after the first `reached`. The last item takes all the rest."""
    return mark.declared[reached : mark.recurrences] or mark.declared[-1:]


def _only_task(declared: list[str]) -> str:
    """The one task that these name, whatever its case; or "" if they name several."""
    names = {name.casefold(): name for name in sorted(declared) if name}
    if len(names) > 1:
        return ""
    (name,) = names.values()
    return name


def _rename_task(raised: Mapping[Track, int], task: str) -> None:
    for track, reached_before in raised.items():
        at = len(track.commits) - 1
        while at >= 0 and track.commits[at].reached > reached_before:
            track.commits[at] = track.commits[at]._replace(task=task, scope="")
            at -= 1
