"""Takes one repository's commits in turn, and says what became of each entry."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from aggregator.history.credit import credit
from aggregator.history.dating import Dating
from aggregator.history.heirs import without_heirs, without_kept_words
from aggregator.history.marks import Difference, Mark, Numbers, changed, mark
from aggregator.history.repository import Change, Revision
from aggregator.history.timeline import Step, TaskNames
from aggregator.history.tracks import Effect, Leaving, Track, Tracks
from aggregator.model import Entry, Gone, LogFile, Moment


class Replay:
    """One repository's entries, as its commits are taken in turn. The work tree is the last of them."""

    def __init__(self, differences: Mapping[Change, Difference]) -> None:
        self._differences = differences
        self._tracks = Tracks()
        self._task_names = TaskNames()

    def take(self, step: Step) -> None:
        """A branch's commits say how its lessons were reworded or lost, and its merge which sightings it adds."""
        known = len(self._tracks.all)
        ended_on_branch: set[Track] = set()
        for revision in step.brought:
            ended_on_branch.update(self._take_from_branch(revision, step.revision.committed))
        effect = self._follow(step.revision)
        gained: Counter[Mark] = Counter()
        for track, version in effect.written:
            gained[version.mark] += 1
            track.latest, track.left = version, None
        for track, how in effect.ended.items():
            if not (track.left and (step.is_sync or track in ended_on_branch)):
                track.left = Leaving(how, step.revision.committed)
        for change in step.revision.changes:
            gained.subtract(old for edit in self._differences[change] for old in edit.removed)
        if step.brought:
            self._add_lost(self._tracks.all[known:], effect, gained, step.revision)
        credit(self._tracks, gained, self._task_names.of(step), step.revision.committed_at)

    def _take_from_branch(self, revision: Revision, merged: Moment | None) -> Iterable[Track]:
        """The tracks that a commit ends. A merge into the branch mostly repeats what other commits did."""
        is_merge = len(revision.parents) > 1
        effect = self._follow(revision)
        for track, version in effect.written:
            if not (is_merge and track.commits):
                track.latest, track.left = version, None
        ended = {track: how for track, how in effect.ended.items() if not (is_merge and track.left)}
        for track, how in ended.items():
            track.left = Leaving(how, merged)
        return ended

    @staticmethod
    def _add_lost(started: Iterable[Track], effect: Effect, gained: Counter[Mark], merge: Revision) -> None:
        """A branch's lesson that its merge lacks is a sighting, unless the branch itself took it back."""
        landed = {track for track, _ in effect.written}
        for track in started:
            if track not in landed:
                track.left = track.left or Leaving("overwritten", merge.committed)
                if track.left.how == "overwritten":
                    gained[track.latest.mark] = 1

    def _follow(self, revision: Revision) -> Effect:
        return self._tracks.follow(revision, [edit for each in revision.changes for edit in self._differences[each]])

    def finish(
        self, logs: Sequence[LogFile], contents: Mapping[str, bytes], read_paths: set[str]
    ) -> tuple[list[LogFile], list[Entry]]:
        """Today's logs with what git knows of their entries, and the lessons that are gone from any of these paths."""
        dating = Dating(self._tracks.all)
        of_logs = [self._tracks_of(log) for log in logs]
        present = {track for tracks in of_logs for track in tracks if track}
        gone = [track for track in self._tracks.all if track not in present and track.commits and track.latest.commit]
        gone = [track for track in gone if not (track.left and track.left.how == "reverted")]
        gone = without_heirs(gone, [track for track in self._tracks.all if track in present])
        gone = without_kept_words(gone, zip(logs, of_logs, strict=True), contents)
        holders: dict[str, Track | None] = {}
        for log, tracks in zip(logs, of_logs, strict=True):
            holders.update(zip((entry.reference for entry in log.entries), tracks, strict=True))

        def traced(entry: Entry, track: Track | None) -> Entry:
            if track is None:
                return entry
            own = entry.reference
            former_ids = tuple(each for each in track.ids if each != own and holders.get(each, track) is track)
            return dating.dated(changed(entry, commits=tuple(track.commits), former_ids=former_ids), track)

        pairs = zip(logs, of_logs, strict=True)
        today = [replace(log, entries=tuple(map(traced, log.entries, tracks))) for log, tracks in pairs]
        return today, [traced(_as_gone(track), track) for track in gone if track.latest.entry.path in read_paths]

    def _tracks_of(self, log: LogFile) -> list[Track | None]:
        numbers = Numbers()
        return [self._tracks.of(mark(entry, numbers.add(entry))) for entry in log.entries]


def _as_gone(track: Track) -> Entry:
    """A lesson that no commit removed was lost when two lines of history were synced."""
    how, when = track.left or ("overwritten", None)
    gone = Gone(track.latest.commit, how == "overwritten", when, condensed=how == "condensed")
    return changed(track.latest.entry, gone=gone)
