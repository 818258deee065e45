"""Which entries read as one problem. The method and its figures are in docs/likeness.md."""

from collections.abc import Sequence

from aggregator.analysis.likeness.clusters import clusters_of, sample
from aggregator.analysis.likeness.growth import Members, grown
from aggregator.analysis.likeness.index import candidates
from aggregator.analysis.likeness.naming import name_of, shared_terms
from aggregator.analysis.likeness.profiles import Profile, add_into, profiles_of
from aggregator.analysis.likeness.words import Vocabulary
from aggregator.model import Entry, Group

__all__ = ["THRESHOLD", "find_groups"]

THRESHOLD = 23  # percent: how much more alike than their surroundings the entries of a group are


def find_groups(entries: Sequence[Entry], threshold: int = THRESHOLD) -> list[Group]:
    """Disjoint groups of two or more among entries that are sorted oldest first, in the order of their oldest."""
    places = sorted(range(len(entries)), key=lambda at: _order(entries[at]))
    ordered = [entries[at] for at in places]
    vocabulary = Vocabulary()
    profiles = profiles_of(ordered, vocabulary)
    pairs = list(candidates(profiles))
    groups = []
    for members in grown(clusters_of(profiles, pairs, threshold), profiles, pairs):
        central = _by_centrality(members, profiles)
        shown = sample(central, 12)
        groups.append(
            Group(
                members=tuple(sorted(places[at] for at in members)),
                shared_terms=shared_terms([ordered[at] for at in shown], [profiles[at] for at in shown], vocabulary),
                central=tuple(places[at] for at in central),
                name=name_of(ordered[members[0]], ordered[members[1]], vocabulary),
            )
        )
    return sorted(groups)


def _order(entry: Entry) -> tuple[object, ...]:
    """Entries that tie go by the rest of what is read of them, so that the order they came in does not matter."""
    return (*entry.order, entry.error, entry.details, entry.rule, entry.area, entry.tags, entry.files, entry.see_also)


def _by_centrality(members: Members, profiles: Sequence[Profile]) -> Members:
    """Most like the others first, and the oldest on a tie."""
    if len(members) == 2:
        return members
    total = add_into({}, (profiles[at].vector for at in members))

    def unlikeness(at: int) -> int:
        return -sum([weight * (total[term] - weight) for term, weight in profiles[at].vector.items()])

    return tuple(sorted(members, key=unlikeness))
