"""What history keeps of an entry, and of a commit's change to a log."""

from dataclasses import fields
from operator import attrgetter
from typing import NamedTuple

from aggregator.model import Entry, Moment

_ALL_VALUES = attrgetter(*(field.name for field in fields(Entry)))


class Mark(NamedTuple):
    """As much of an entry, in one version of a log, as it takes to know it again and to count its sightings."""

    id: str  # empty unless one is written in the log
    occurrence_id: str
    evidence: str
    title: str
    logged: Moment | None
    precise: bool
    recurrences: int
    last_seen: Moment | None
    declared: tuple[str, ...]  # its Task-IDs, else its Session-IDs
    keys: tuple[str, ...]
    number: int  # how many other entries of its log had its words and date before it


class Written(NamedTuple):
    """An entry that a commit wrote, at its line in that version of the log."""

    entry: Entry
    number: int  # as on a mark


class Edit(NamedTuple):
    """Neighbouring entries that a commit took out of a log, and those that it put in their place."""

    removed: tuple[Mark, ...]
    added: tuple[Written, ...]
    keeps_none: bool = False  # no entry of the log was left as it was


# What one commit did to one log.
Difference = tuple[Edit, ...]


def mark(entry: Entry, number: int) -> Mark:
    """The mark of an entry, with its number from `Numbers`."""
    return Mark(
        "" if entry.id_from_text else entry.id.casefold(),
        entry.occurrence_id.casefold(),
        entry.evidence,
        entry.title.casefold(),
        entry.logged,
        entry.precise,
        entry.count,
        entry.last_seen,
        entry.tasks or entry.sessions,
        entry.keys,
        number,
    )


def changed(entry: Entry, **values: object) -> Entry:
    """What `replace` gives, in a fifth of its time. Every entry of a scan passes through here."""
    copy = Entry(*_ALL_VALUES(entry))
    for name, value in values.items():
        setattr(copy, name, value)
    return copy


class Numbers:
    """Numbers a log's twins, as they come and go: entries with the same words and date, and no ID of their own."""

    def __init__(self) -> None:
        self._counts: dict[tuple[str, Moment | None], int] = {}

    def add(self, entry: Entry) -> int:
        """The number of an entry that is put into the log."""
        if not _may_have_twins(entry):
            return 0
        twins = entry.evidence, entry.logged
        number = self._counts.get(twins, 0)
        self._counts[twins] = number + 1
        return number

    def remove(self, entry: Entry) -> int:
        """The number of an entry that is taken out. Nothing tells twins apart, so the last one goes."""
        if not _may_have_twins(entry):
            return 0
        twins = entry.evidence, entry.logged
        self._counts[twins] -= 1
        return self._counts[twins]


def _may_have_twins(entry: Entry) -> bool:
    """A dated heading in a standard file is followed by its date, as an entry with an ID is."""
    return entry.id_from_text and not (entry.editable and entry.logged)


class Arrivals(NamedTuple):
    """When each sentence and tracker comment of some instruction files reached the branch, by a digest of it."""

    commits: int  # how many of the commits that changed those files are counted in
    history: str  # a digest of those commits
    moments: dict[str, Moment | None]
