"""Finds the records that are one occurrence. Every match goes through an index, never pair by pair."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from typing import Any

from aggregator.model import Diagnostic, Entry, LogFile


def find_copies(files: Sequence[LogFile]) -> tuple[list[list[Entry]], list[Diagnostic]]:
    """Split all records into sets of copies, each oldest first, and report IDs that unlike records share."""
    placed = _oldest_first([(entry, file.folder) for file in files for entry in file.entries])
    records = [entry for entry, _ in placed]
    sets = _Sets(records)
    for one, other in _declared_copies(records):
        sets.join(one, other)
    for one, other in _evident_copies(records):
        sets.join_unless_both_identified(one, other)
    roots = [sets.root(index) for index in range(len(records))]
    copies = defaultdict(list)
    for root, record in zip(roots, records, strict=True):
        copies[root].append(record)
    return list(copies.values()), list(_collisions(placed, roots))


def _oldest_first(placed: list[tuple[Entry, str]]) -> list[tuple[Entry, str]]:
    tied = defaultdict(list)
    for each in placed:
        tied[each[0].order].append(each)
    return [
        each
        for order in sorted(tied)
        for each in (sorted(tied[order], key=_rest) if len(tied[order]) > 1 else tied[order])
    ]


def _rest(placed: tuple[Entry, str]) -> tuple[Any, ...]:
    """The content beyond Logged, ID and text, so that a path decides only between equal records."""
    entry = placed[0]
    last_day, last_instant = entry.last_seen or (0, 0)
    first_day, first_instant = entry.first_seen or (0, 0)
    return (
        (entry.evidence, entry.occurrence_id, entry.copied_from, entry.keys),
        (-last_day, -(last_instant or 0), first_day, first_instant or 0),
        (entry.tasks, entry.sessions, entry.source_ref, entry.count, entry.status, entry.kind, entry.priority),
        (entry.rule, entry.area, entry.gap_type, entry.category, entry.source, entry.trigger),
        (entry.error, entry.details, entry.tags, entry.files, entry.see_also, entry.path, entry.line),
    )


class _Sets:
    """Union-find over record indexes, which knows the sets that hold an Occurrence-ID."""

    def __init__(self, records: list[Entry]) -> None:
        self.parent = list(range(len(records)))
        self.identified = [bool(record.occurrence_id) for record in records]

    def root(self, index: int) -> int:
        parent = self.parent
        while parent[index] != index:
            parent[index] = parent[parent[index]]
            index = parent[index]
        return index

    def join(self, one: int, other: int) -> None:
        first, second = sorted((self.root(one), self.root(other)))
        self.parent[second] = first
        self.identified[first] |= self.identified[second]

    def join_unless_both_identified(self, one: int, other: int) -> None:
        if not (self.identified[self.root(one)] and self.identified[self.root(other)]):
            self.join(one, other)


def _declared_copies(records: list[Entry]) -> Iterator[tuple[int, int]]:
    """Pairs that an Occurrence-ID or Copied-From declares to be one."""
    first: dict[Hashable, int] = {}
    for index, record in enumerate(records):
        if record.occurrence_id:
            yield index, first.setdefault(record.occurrence_id.casefold(), index)
    if not any(record.copied_from for record in records):
        return
    sources = _source_names(records)
    # A copy that kept its source's ID answers to that ID only if no other record does.
    named: dict[Hashable, int] = {}
    for index in sorted(range(len(records)), key=lambda each: sources[each] in _names(records[each])):
        for name in _names(records[index]):
            named.setdefault(name, index)
            if sources[index] != name:
                named.setdefault((name, records[index].evidence), index)
    for index, (record, source) in enumerate(zip(records, sources, strict=True)):
        if source:
            yield index, first.setdefault((source, record.evidence), index)
            target = named.get((source, record.evidence), named.get(source))
            if target is not None and not _unrelated(record, records[target]):
                yield index, target


def _names(record: Entry) -> list[str]:
    return [name.casefold() for name in (record.id, record.occurrence_id) if name]


def _source_names(records: list[Entry]) -> list[str]:
    """What each record's Copied-From names, less any path."""
    occurrences = {record.occurrence_id.casefold() for record in records}
    sources = (record.copied_from.casefold() for record in records)
    return [source if source in occurrences else source.rpartition("#")[2].strip("[]` ") for source in sources]


def _unrelated(one: Entry, other: Entry) -> bool:
    return one.evidence != other.evidence and bool(one.keys and other.keys) and set(one.keys).isdisjoint(other.keys)


def _evident_copies(records: list[Entry]) -> list[tuple[int, int]]:
    """Pairs that their content shows to be one. Pairs with an Occurrence-ID come last, the earliest one first."""
    plain: dict[Hashable, int] = {}
    identified: dict[Hashable, int] = {}
    pairs = []
    for index, record in enumerate(records):
        for sign in _signs(record):
            if record.occurrence_id:
                identified.setdefault(sign, index)
            elif (first := plain.setdefault(sign, index)) != index:
                pairs.append((first, index))
    return pairs + sorted((first, plain[sign]) for sign, first in identified.items() if sign in plain)


def _signs(record: Entry) -> list[Hashable]:
    """Two records that share any of these are copies."""
    lineage: Hashable = record.logged
    if record.tasks or record.sessions or record.source_ref:
        lineage = (",".join(record.tasks).casefold(), ",".join(record.sessions).casefold(), record.source_ref)
    signs: list[Hashable] = [("lineage", record.evidence, lineage)]
    if record.id:
        signs.append(("id", record.id.casefold(), record.evidence))
        if record.precise:
            signs.append(("time", record.id.casefold(), record.title.casefold(), record.logged))
    return signs


def _collisions(placed: list[tuple[Entry, str]], roots: list[int]) -> Iterator[Diagnostic]:
    holders: dict[tuple[str, str], tuple[Entry, set[int]]] = {}
    for (record, folder), root in zip(placed, roots, strict=True):
        if record.id:
            first, seen = holders.setdefault((folder, record.id.casefold()), (record, {root}))
            if root not in seen and not (first.occurrence_id and record.occurrence_id):
                seen.add(root)
                message = f"{record.id} also names another entry, at {first.location}; both count, so give one a new ID"
                yield Diagnostic(record.path, record.line, "id-collision", message)
