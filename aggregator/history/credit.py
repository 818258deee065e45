"""Credits each task with the sightings that it added: its new entries, and the counts that it raised."""

from collections.abc import Mapping

from aggregator.history.marks import Mark
from aggregator.history.timeline import Task
from aggregator.history.tracks import Track, Tracks
from aggregator.model import Commit


def credit(tracks: Tracks, difference: Mapping[Mark, int], task: Task, time: int) -> None:
    """Credit a commit with the marks that it has more of. Where those declare a task, the commit is that task."""
    added, removed = _added_and_removed(difference)
    replaced = _greatest_counts({mark: track for mark in removed if (track := tracks.of(mark))})
    raised: dict[Track, int] = {}  # the count that each had reached before
    declared: list[str] = []
    for mark in added:
        track = tracks.of(mark)
        assert track
        _drop_reverted(track, mark, replaced.get(track, 0))
        reached = _reached(track)
        if mark.recurrences > reached:
            raised.setdefault(track, reached)
            track.commits.append(Commit(mark.recurrences, _last_day(mark), *task, time, tracks.writers[mark]))
            declared += _declared_since(reached, mark)
    if task.name and any(declared):
        _rename_task(raised, _only_task(declared))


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
