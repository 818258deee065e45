"""Follows each entry through a series of commits, so that moving, rewording or restoring it is no sighting."""

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from aggregator.analysis.copies import has_date
from aggregator.history.marks import Edit, Mark, mark
from aggregator.history.repository import Revision
from aggregator.history.rewording import Place, Wording, find_rewordings
from aggregator.model import Commit, Entry, Moment


class Version(NamedTuple):
    """An entry at its place in one commit."""

    entry: Entry
    mark: Mark
    commit: str


How = Literal["overwritten", "condensed", "deleted", "reverted"]


class Leaving(NamedTuple):
    """How an entry left its log, and when that reached the branch."""

    how: How
    when: Moment | None


@dataclass(eq=False, slots=True)
class Track:
    """One entry through all its versions."""

    first: Mark
    added_in: Revision  # the commit that first wrote it
    latest: Version
    ids: dict[str, None] = field(default_factory=dict)  # those that it has had, oldest first
    commits: list[Commit] = field(default_factory=list)  # those that added it and raised its count, oldest first
    has_keys: bool = False
    dated_in: dict[Moment | None, Revision] = field(default_factory=dict)  # the commit that first wrote each date
    left: Leaving | None = None


class Effect(NamedTuple):
    """What one commit did to the tracks."""

    written: list[tuple[Track, Version]]
    ended: dict[Track, How]


class Tracks:
    """Every entry that history has held so far."""

    def __init__(self) -> None:
        self.all: list[Track] = []
        self.writers: dict[Mark, str] = {}  # the ID of the commit that first wrote each mark
        self._by_mark: dict[Mark, Track] = {}
        self._by_alias: dict[Hashable, Track] = {}
        self._by_alias_and_key: dict[tuple[Hashable, str], Track] = {}

    def of(self, mark: Mark) -> Track | None:
        """The track of the entry that a mark is a version or a copy of. Entries whose keys all differ are not one."""
        if track := self._by_mark.get(mark):
            return track
        for alias in _aliases(mark):
            for key in mark.keys:
                if track := self._by_alias_and_key.get((alias, key)):
                    return track
            track = self._by_alias.get(alias)
            if track and not _keys_conflict(mark, track):
                return track
        return None

    def follow(self, revision: Revision, edits: Sequence[Edit]) -> Effect:
        """Give each entry that a commit wrote its track, be it a new one, and find those that the commit ended."""
        written = [
            (at, Version(entry, mark(entry, number), revision.id))
            for at, edit in enumerate(edits)
            for entry, number in edit.added
        ]
        removed = {track: at for at, edit in enumerate(edits) for old in edit.removed if (track := self.of(old))}
        olds, news = self._exchanged(revision, edits, removed, written)
        rewordings = find_rewordings(list(olds), list(news))
        earlier = {news[new]: olds[old] for new, old in rewordings.earlier.items()}

        effect = Effect([], {})
        with_others = set()  # the edits that bring a lesson which was neither there nor gone
        for at, version in written:
            track = self.of(version.mark) or earlier.get(version.mark)
            if track is None:
                track = Track(version.mark, revision, version)
                self.all.append(track)
            if not track.left and track not in removed:
                with_others.add(at)
            self._remember(version, track, revision)
            effect.written.append((track, version))
        continued = {track for track, _ in effect.written}
        written_in = {version.entry.path for _, version in written}
        for old, track in olds.items():
            if track not in continued:
                is_replaced = old.place.edit in with_others or old in rewordings.retold
                is_pruned = old.entry.path in rewordings.rewritten or old in rewordings.folded
                effect.ended[track] = _how_it_left(
                    track, revision, is_replaced=is_replaced and not is_pruned, log_gained=old.entry.path in written_in
                )
        return effect

    def _exchanged(
        self,
        revision: Revision,
        edits: Sequence[Edit],
        removed: Mapping[Track, int],
        written: Iterable[tuple[int, Version]],
    ) -> tuple[dict[Wording, Track], dict[Wording, Mark]]:
        """The lessons that a commit removed and did not write again, and those that it wrote and no track knows."""
        ended = dict(removed)
        news = {}
        for at, version in written if removed else ():
            if track := self.of(version.mark):
                ended.pop(track, None)
            else:
                news[Wording(version.entry, _place(edits, at))] = version.mark
        return {_wording(track, _place(edits, at), revision.moment): track for track, at in ended.items()}, news

    def _remember(self, version: Version, track: Track, revision: Revision) -> None:
        mark = version.mark
        track.ids[version.entry.reference] = None
        if mark in self._by_mark:
            return
        self._by_mark[mark] = track
        self.writers[mark] = revision.id
        track.dated_in.setdefault(mark.logged, revision)
        track.has_keys |= bool(mark.keys)
        for alias in _aliases(mark):
            self._by_alias.setdefault(alias, track)
            for key in mark.keys:
                self._by_alias_and_key.setdefault((alias, key), track)


def _place(edits: Sequence[Edit], at: int) -> Place:
    edit = edits[at]
    return Place(at, len(edit.removed) == len(edit.added) == 1, edit.keeps_none)


def _wording(track: Track, place: Place, now: Moment | None) -> Wording:
    """A day either way is left for time zones."""
    logged = track.latest.mark.logged
    committed = track.dated_in[logged].moment
    return Wording(
        track.latest.entry,
        place,
        is_truly_dated=bool(logged and committed and abs(logged.day - committed.day) <= 1),
        is_old=bool(logged and now and now.day - logged.day > 1),
        is_draft=not track.commits,
    )


def _how_it_left(track: Track, revision: Revision, *, is_replaced: bool, log_gained: bool) -> How:
    if track.added_in.id in revision.reverts or (revision.is_revert and not is_replaced):
        return "reverted"
    if is_replaced or len(revision.parents) > 1:  # a merge that drops a lesson has preferred the other side's
        return "overwritten"
    return "condensed" if log_gained else "deleted"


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
