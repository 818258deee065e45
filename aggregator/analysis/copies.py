"""Finds the records that are one occurrence. Every match goes through an index, never pair by pair."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from aggregator.model import Diagnostic, Entry, LogFile

_DATE = re.compile(r"\d{4}-?\d\d-?\d\d")

# Two records, by their places in the list of all.
Pair = tuple[int, int]


class _Placed(NamedTuple):
    record: Entry
    folder: str


def find_copies(files: Sequence[LogFile], past: Iterable[Entry] = ()) -> tuple[list[list[Entry]], list[Diagnostic]]:
    """All records as sets of copies, each oldest first; and a diagnostic for each ID that unlike records share.

    A record that is only in history is left out where a copy of it is still there.
    """
    present = [_Placed(entry, file.folder) for file in files for entry in file.entries]
    placed = _oldest_first([*present, *(_Placed(entry, "") for entry in past)])
    records = [each.record for each in placed]
    sets = _Sets(records)
    for one, other in _same_occurrence_id(records):
        sets.join(one, other)
    for one, other in _copied_from(records):
        sets.join(one, other)
    for one, other in _same_content(records):
        if sets.may_join(one, other):
            sets.join(one, other)
    roots = [sets.root(place) for place in range(len(records))]
    copies = defaultdict(list)
    for root, record in zip(roots, records, strict=True):
        copies[root].append(record)
    standing = [[record for record in each if not record.gone] or each for each in copies.values()]
    return standing, list(_collisions(placed, roots))


def has_date(entry_id: str) -> bool:
    """Whether an ID holds its day. One that does not, such as LRN-001, is given out again in every new log."""
    return _DATE.search(entry_id) is not None


def _oldest_first(placed: Iterable[_Placed]) -> list[_Placed]:
    by_order = defaultdict(list)
    for each in placed:
        by_order[each.record.order].append(each)
    ordered = []
    for order in sorted(by_order):
        tied = by_order[order]
        if len(tied) > 1:
            tied.sort(key=_other_content)
        ordered += tied
    return ordered


def _other_content(placed: _Placed) -> tuple[Any, ...]:
    """The content beyond Logged, ID and text, so that a path decides only between equal records."""
    entry = placed.record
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
    """Union-find over the records' places. It knows each set's keys, and whether the set has an Occurrence-ID."""

    def __init__(self, records: Sequence[Entry]) -> None:
        self._parent = list(range(len(records)))
        self._identified = [bool(record.occurrence_id) for record in records]
        self._keys = [set(record.keys) for record in records]

    def root(self, place: int) -> int:
        parent = self._parent
        while parent[place] != place:
            parent[place] = parent[parent[place]]
            place = parent[place]
        return place

    def may_join(self, one: int, other: int) -> bool:
        """Whether nothing says that these records' sets are different occurrences."""
        one, other = self.root(one), self.root(other)
        if self._identified[one] and self._identified[other]:
            return False
        return not _all_differ(self._keys[one], self._keys[other])

    def join(self, one: int, other: int) -> None:
        kept, absorbed = self.root(one), self.root(other)
        if kept == absorbed:
            return
        if len(self._keys[kept]) < len(self._keys[absorbed]):
            kept, absorbed = absorbed, kept
        self._parent[absorbed] = kept
        self._identified[kept] |= self._identified[absorbed]
        self._keys[kept] |= self._keys[absorbed]


def _all_differ(keys: set[str], other_keys: set[str]) -> bool:
    """Whether there are keys on both sides, and none in common."""
    return bool(keys and other_keys) and keys.isdisjoint(other_keys)


def _same_occurrence_id(records: Sequence[Entry]) -> Iterator[Pair]:
    first: dict[str, int] = {}
    for place, record in enumerate(records):
        if record.occurrence_id:
            yield place, first.setdefault(record.occurrence_id.casefold(), place)


def _copied_from(records: Sequence[Entry]) -> Iterator[Pair]:
    """Each record that has a Copied-From, with its source and with the other copies of that source."""
    sources = _source_names(records)
    if not sources:
        return
    named = _by_name(records, sources)
    first_copies: dict[tuple[str, str], int] = {}
    for place, source in sources.items():
        record = records[place]
        yield place, first_copies.setdefault((source, record.evidence), place)
        target = named.get((source, record.evidence), named.get(source))
        if target is not None and not _are_unrelated(record, records[target]):
            yield place, target


def _source_names(records: Sequence[Entry]) -> dict[int, str]:
    """What each Copied-From names, less any path, by the place of its record."""
    occurrence_ids = {record.occurrence_id.casefold() for record in records}
    names = {}
    for place, record in enumerate(records):
        name = record.copied_from.casefold()
        if name not in occurrence_ids:
            name = name.rpartition("#")[2].strip("[]` ")
        if name:
            names[place] = name
    return names


def _by_name(records: Sequence[Entry], sources: dict[int, str]) -> dict[Hashable, int]:
    """The earliest record with each ID or Occurrence-ID, and with each pair of such a name and evidence."""

    def names_itself(place: int) -> bool:
        return sources.get(place) in _names(records[place])

    named: dict[Hashable, int] = {}
    # A copy that kept its source's ID answers to that ID only if no other record does.
    for place in sorted(range(len(records)), key=names_itself):
        for name in _names(records[place]):
            named.setdefault(name, place)
            if sources.get(place) != name:
                named.setdefault((name, records[place].evidence), place)
    return named


def _names(record: Entry) -> list[str]:
    return [name.casefold() for name in (record.id, record.occurrence_id) if name]


def _are_unrelated(one: Entry, other: Entry) -> bool:
    return one.evidence != other.evidence and _all_differ(set(one.keys), set(other.keys))


def _same_content(records: Sequence[Entry]) -> list[Pair]:
    """Pairs that their content shows to be one, the surest first.

    Those that share a key lead, so that a record with no key bridges nothing. Those with an Occurrence-ID come last.
    """
    with_one_key: list[Pair] = []
    others: list[Pair] = []
    for places in _sharing_a_sign(records):
        by_key = defaultdict(list)
        for place in places:
            for key in records[place].keys:
                by_key[key].append(place)
        for holders in by_key.values():
            with_one_key += _pairs_among(holders, records)
        others += _pairs_among(places, records)

    def is_identified(pair: Pair) -> bool:
        return bool(records[pair[0]].occurrence_id)

    pairs = sorted(with_one_key) + sorted(others) + _same_id_and_no_day(records)
    return sorted(pairs, key=is_identified)


def _pairs_among(places: Sequence[int], records: Sequence[Entry]) -> list[Pair]:
    """Pairs that link these records. Of those with an Occurrence-ID, only the earliest takes part."""
    plain = [place for place in places if not records[place].occurrence_id]
    if not plain:
        return []
    pairs = [(plain[0], place) for place in plain[1:]]
    identified = [place for place in places if records[place].occurrence_id]
    if identified:
        pairs.append((identified[0], plain[0]))
    return pairs


def _sharing_a_sign(records: Sequence[Entry]) -> list[list[int]]:
    by_sign = defaultdict(list)
    for place, record in enumerate(records):
        for sign in _signs(record):
            by_sign[sign].append(place)
    return [each for places in by_sign.values() if len(places) > 1 for each in _by_work(places, records)]


def _by_work(places: Sequence[int], records: Sequence[Entry]) -> Iterable[list[int]]:
    """The same words in the records of two stories tell of two events. A roll-up's copy goes with the first."""
    first = next((records[place].work for place in places if records[place].work), "")
    by_work = defaultdict(list)
    for place in places:
        by_work[records[place].work or first].append(place)
    return by_work.values()


def _signs(record: Entry) -> Iterator[Hashable]:
    """Two records that share any of these are copies, unless their keys or Occurrence-IDs differ."""
    if record.tasks or record.sessions or record.source_ref:
        tasks, sessions = ",".join(record.tasks), ",".join(record.sessions)
        yield "lineage", record.evidence, tasks.casefold(), sessions.casefold(), record.source_ref
    elif not record.id_from_text:
        yield "logged", record.evidence, record.logged
    elif record.logged:
        yield "day", record.evidence, record.logged.day
    if record.id:
        yield from _signs_of_id(record)


def _signs_of_id(record: Entry) -> Iterator[Hashable]:
    entry_id = record.id.casefold()
    # An ID that is made from the text covers the written date, and numbers the same text within one file.
    if record.id_from_text or has_date(entry_id) or not record.logged:
        yield "id", entry_id, record.evidence
    else:
        yield "id", entry_id, record.evidence, record.logged.day
    if record.precise:
        yield "time", entry_id, record.title.casefold(), record.logged


def _same_id_and_no_day(records: Sequence[Entry]) -> list[Pair]:
    """Each undated record with the earliest that has its ID and evidence: nothing says that their days differ."""
    undated = {
        (record.id.casefold(), record.evidence): place for place, record in enumerate(records) if not record.logged
    }
    if not undated:
        return []
    pairs = []
    for place, record in enumerate(records):
        sign = (record.id.casefold(), record.evidence)
        if record.id and record.logged and sign in undated:
            pairs.append((place, undated.pop(sign)))
    return pairs


def _collisions(placed: Sequence[_Placed], roots: Sequence[int]) -> Iterator[Diagnostic]:
    holders: dict[tuple[str, str], tuple[Entry, set[int]]] = {}
    for (record, folder), root in zip(placed, roots, strict=True):
        if not record.id or record.id_from_text or record.gone:
            continue
        first, seen = holders.setdefault((folder, record.reference.casefold()), (record, {root}))
        if root not in seen and not (first.occurrence_id and record.occurrence_id):
            seen.add(root)
            message = f"{record.id} also names another entry, at {first.location}; both count, so give one a new ID"
            yield Diagnostic(record.path, record.line, "id-collision", message)
