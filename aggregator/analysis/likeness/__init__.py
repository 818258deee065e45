"""Which entries read as one problem. The method and its figures are in docs/likeness.md."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

from aggregator.analysis.likeness.groups import TYPICAL, Group
from aggregator.analysis.likeness.joining import THRESHOLD, join_across, join_within
from aggregator.analysis.likeness.links import LARGE_LOG
from aggregator.analysis.likeness.naming import name_of, shared_words
from aggregator.analysis.likeness.profiles import PERCENT, Profile, likeness, profiles_of
from aggregator.analysis.likeness.reading import Vocabulary, read
from aggregator.model import Entry

__all__ = ["THRESHOLD", "find_groups"]


class _Member(NamedTuple):
    place: int  # in the list that `find_groups` was given
    entry: Entry
    profile: Profile


def find_groups(entries: Sequence[Entry], threshold: int = THRESHOLD) -> list[Group]:
    """Disjoint groups of two or more entries that read alike, in the order of their first members."""
    vocabulary = Vocabulary()
    sizes = Counter(entry.repository for entry in entries)
    # Details are about half of the words and add little, so a large log does without them.
    readings = [read(entry, vocabulary, with_details=sizes[entry.repository] <= LARGE_LOG) for entry in entries]

    def members_at(places: Sequence[int]) -> list[_Member]:
        profiles = profiles_of([readings[place] for place in places])
        return [_Member(place, entries[place], profile) for place, profile in zip(places, profiles, strict=True)]

    as_logged = sorted(range(len(entries)), key=lambda place: _logging_order(entries[place]))
    by_repository = defaultdict(list)
    for place in as_logged:
        by_repository[entries[place].repository].append(place)
    groups = []
    for places in by_repository.values():
        groups += _groups_within(members_at(places), threshold)
    if len(by_repository) > 1:
        groups = _joined_across(members_at(as_logged), groups)
    return sorted(groups)


def _logging_order(entry: Entry) -> tuple[object, ...]:
    """Oldest first and undated last. On one day IDs decide where authors number them, and otherwise the file does."""
    day, instant = entry.logged or (0, None)
    numbered: tuple[object, ...] = ()
    if not entry.free_form and entry.logged:
        numbered = (entry.id, entry.summary, entry.title, entry.advice, entry.error, entry.details)
    return (entry.logged is None, day, instant or 0, numbered, entry.repository, entry.path, entry.line)


def _groups_within(members: Sequence[_Member], threshold: int) -> list[Group]:
    """The groups among one repository's entries."""
    found = join_within([member.profile for member in members], threshold)
    return [_described([members[at] for at in group], len(members)) for group in found]


def _joined_across(members: Sequence[_Member], groups: Sequence[Group]) -> list[Group]:
    """The groups that span repositories, and those of the given groups that are in none of them."""
    position = {member.place: at for at, member in enumerate(members)}
    found = join_across(
        profiles=[member.profile for member in members],
        repositories=[member.entry.repository for member in members],
        within=[sorted(position[place] for place in group.members) for group in groups],
    )
    spanning = [_described([members[at] for at in group], len(members)) for group in found]
    taken = {place for group in spanning for place in group.members}
    return spanning + [group for group in groups if group.members[0] not in taken]


def _described(members: Sequence[_Member], log_size: int) -> Group:
    """The group of these members, which are oldest first."""
    typical = members[:TYPICAL]
    entries, profiles = [member.entry for member in typical], [member.profile for member in typical]
    pairs = [likeness(one, other) for one, other in combinations(profiles, 2)]
    shared = [len(one.weights.keys() & other.weights.keys()) for one, other in combinations(profiles, 2)]
    return Group(
        members=tuple(sorted(member.place for member in members)),
        shared_terms=shared_words(entries, profiles),
        name=name_of(members[0].entry, members[1].entry),
        likeness=10 * sum(pairs) // (len(pairs) * PERCENT) / 10,
        log_size=log_size,
        breadth=sum(shared) // len(shared),
    )
