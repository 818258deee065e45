"""Follows each entry through a series of commits, so that moving, rewording or restoring it is no sighting."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Mapping

from aggregator.model import Commit, Mark

# The commits that added one entry and raised its count, oldest first.
Track = list[Commit]


def _aliases(mark: Mark) -> list[Hashable]:
    """A mark that shares any of these with an earlier one is the same entry, wherever and whenever it turns up."""
    if mark.occurrence_id:
        return [mark.occurrence_id]
    aliases: list[Hashable] = [("id", mark.id, mark.evidence)] if mark.id else []
    if mark.id and mark.precise:
        aliases.append(("time", mark.id, mark.title, mark.logged))
    return [*aliases, ("text", mark.evidence, mark.logged)]


def _traits(mark: Mark) -> list[Hashable]:
    """A mark that shares one of these with a mark that the same commit removed is its rewording. Best first."""
    traits: list[Hashable] = [(mark.id, mark.logged, mark.title), (mark.id, mark.logged)]
    return [*traits, ("id", mark.id)] if mark.id else [*traits, ("text", mark.evidence)]


class Tracks:
    """Every entry that history has held so far."""

    def __init__(self) -> None:
        self.present: Counter[Mark] = Counter()
        self._by_alias: dict[Hashable, Track] = {}

    def of(self, mark: Mark) -> Track | None:
        return next((self._by_alias[alias] for alias in _aliases(mark) if alias in self._by_alias), None)

    def apply(self, difference: Mapping[Mark, int], task: str, scope: str, time: int) -> None:
        """Credit a commit with the sightings that it adds. Where those declare a task, the commit is that task."""
        self.present.update(difference)
        rises = []
        declared: set[str] = set()
        for mark, track, replaced in self._follow(difference):
            day = mark.last_seen.day if mark.last_seen else None
            if 0 < replaced < mark.count and (mark.count, day) not in (commit[:2] for commit in track):
                # The count was reverted earlier and now rises anew: the reverted sightings give way.
                kept = sum(commit.reached < replaced for commit in track)
                track[kept:] = [commit._replace(reached=replaced) for commit in track[kept : kept + 1]]
            reached = track[-1].reached if track else 0
            if mark.count > reached:
                rises.append((track, len(track)))
                track.append(Commit(mark.count, day, task, scope, time))
                declared.update(mark.declared[min(reached, len(mark.declared) - 1) : mark.count])
        if task and (names := {name.casefold(): name for name in sorted(declared) if name}):
            only = next(iter(names.values())) if len(names) == 1 else ""
            for track, index in rises:
                track[index : index + 1] = [each._replace(task=only, scope="") for each in track[index : index + 1]]

    def _follow(self, difference: Mapping[Mark, int]) -> Iterator[tuple[Mark, Track, int]]:
        """Each added mark with its entry's track, and the count of the version that it replaces (else 0)."""
        added = sorted((mark for mark, more in difference.items() if more > 0), key=repr)
        removed = sorted((mark for mark, more in difference.items() if more < 0), key=repr)
        old = [(mark, track) for mark in removed if (track := self.of(mark)) is not None]
        counts = {id(track): mark.count for mark, track in sorted(old, key=lambda each: each[0].count)}
        continued = {id(self.of(mark)) for mark in added}
        vacant = defaultdict(list)
        for mark, track in old:
            for trait in _traits(mark):
                vacant[trait].append(track)

        def reworded(mark: Mark) -> Track:
            for trait in _traits(mark):
                while vacant[trait]:
                    if id(track := vacant[trait].pop()) not in continued:
                        continued.add(id(track))
                        return track
            return []

        for mark in added:
            track = self.of(mark)
            if track is None:
                track = reworded(mark)
            for alias in _aliases(mark):
                self._by_alias.setdefault(alias, track)
            yield mark, track, counts.get(id(track), 0)
