"""Gives each group of entries that read alike its key, and joins it to the entries that have that key."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import count, islice
from typing import NamedTuple

from aggregator.analysis.likeness.earlier_keys import once_named
from aggregator.analysis.likeness.groups import Group
from aggregator.analysis.model import Occurrence
from aggregator.model import Entry

_SUGGESTED_KEY = re.compile(r"\w{1,40}\.\w{1,100}")
_MOST_NAMES = 20  # looking for an earlier key reads every lesson


class Lookalikes(NamedTuple):
    """The occurrences that read alike under one key, with all that have the key, oldest first."""

    occurrences: tuple[Occurrence, ...]
    shared_terms: tuple[str, ...] = ()
    reads_alike: bool = False  # otherwise only their key joins them
    log_size: int = 0
    strength: float = 0  # the likeness of the closest match among them, as a percentage
    breadth: int = 0  # the terms that two lessons of the broadest match share


def without_entries(groups: Iterable[Group], occurrences: Sequence[Occurrence], ids: Collection[str]) -> list[Group]:
    """The groups that are left once the entries with these IDs have been taken out."""
    if not ids:
        return list(groups)
    names = {name.casefold() for name in ids}
    left = []
    for group in groups:
        members = tuple(at for at in group.members if names.isdisjoint(occurrences[at].names))
        if len(members) > 1:
            left.append(group._replace(members=members))
    return left


def find_lookalikes(
    occurrences: Sequence[Occurrence], groups: Iterable[Group], keyed: Mapping[str, Sequence[Occurrence]]
) -> dict[str, Lookalikes]:
    """The lookalikes under each key that some group has or is given."""
    parts: dict[str, list[Group]] = {}
    for key, group in _with_keys(occurrences, groups, keyed):
        parts.setdefault(key, []).append(group)
    place = {id(occurrence): at for at, occurrence in enumerate(occurrences)}
    found = {}
    for key, alike in parts.items():
        places = {at for group in alike for at in group.members}
        places.update(place[id(occurrence)] for occurrence in keyed.get(key, ()))
        terms = dict.fromkeys(term for group in alike for term in group.shared_terms)
        found[key] = Lookalikes(
            occurrences=tuple(occurrences[at] for at in sorted(places)),
            shared_terms=tuple(terms),
            reads_alike=True,
            log_size=min(group.log_size for group in alike),
            strength=max(group.likeness for group in alike),
            breadth=max(group.breadth for group in alike),
        )
    return found


def with_breaches(
    groups: Mapping[str, Lookalikes], breaches: Mapping[str, Sequence[Occurrence]]
) -> dict[str, Lookalikes]:
    """The groups, with each promoted key joined by the later lessons that read like its rule.

    A group with no key comes along if half of it is such lessons. Otherwise they stay in their own group.
    """
    joined = dict(groups)
    key_of = {id(each): key for key, group in groups.items() for each in group.occurrences}
    for key, lessons in breaches.items():
        further = [each for each in lessons if id(each) not in key_of]
        for other, number in Counter(key_of[id(each)] for each in lessons if id(each) in key_of).items():
            members = joined[other].occurrences if other in joined else ()
            if members and 2 * number >= len(members) and not any(each.entry.keys for each in members):
                further += joined.pop(other).occurrences
        if further:
            lessons = sorted((*joined[key].occurrences, *further), key=lambda each: each.entry.order)
            joined[key] = joined[key]._replace(occurrences=tuple(lessons))
    return joined


def under_earlier_keys(
    groups: Mapping[str, Lookalikes], names: Iterable[str], entries: Sequence[Entry]
) -> dict[str, Lookalikes]:
    """The groups, with each that once went by one of these names under it again, unless its lessons have a key."""
    renamed = dict(groups)
    for name in islice((name for name in names if _SUGGESTED_KEY.fullmatch(name) and name not in groups), _MOST_NAMES):
        lessons = {key: [each.entry for each in group.occurrences] for key, group in renamed.items()}
        found = once_named(name, entries, [each for each in lessons.values() if len(each) > 1])
        for key, each in lessons.items():
            if each is found and not any(entry.keys for entry in each):
                renamed[name] = renamed.pop(key)
    return renamed


def _with_keys(
    occurrences: Sequence[Occurrence], groups: Iterable[Group], taken: Collection[str]
) -> Iterator[tuple[str, Group]]:
    """Each group with its key: the one that most of its entries have, else its own name, made unique."""
    numbers: dict[str, Iterator[int]] = {}
    given = set(taken)
    for group in sorted(groups):
        holders = Counter(key for at in group.members for key in occurrences[at].entry.keys)
        if holders:
            yield max(holders, key=holders.__getitem__), group
            continue
        name = group.name
        while name in given:
            name = f"{group.name}_{next(numbers.setdefault(group.name, count(2)))}"
        given.add(name)
        yield name, group
