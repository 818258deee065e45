"""Join entries by average likeness, and keep the clusters that stand out from the work around them."""

from collections.abc import Iterable, Iterator, Sequence
from heapq import heapify, heappop, heappush
from itertools import cycle
from typing import NamedTuple

from aggregator.analysis.likeness.profiles import MARK, PERCENT, Profile, add_into, likeness

WINDOW = 2  # the entries logged this near to one are its surroundings
DISCOUNT = 125  # percent of the likeness to the surroundings that is taken off
SUPPORT = 80  # percent of a pair's likeness that its headlines must account for; a term in both counts twice
SURE = 75  # percent of likeness that no surroundings explain
_EXACT = 8  # members of the smaller cluster that are compared with the larger
_NEARLY = 90  # percent of the best waiting pair's likeness that still counts as first in line


class _Join(NamedTuple):
    """Two clusters made one. Its members are `size` in a row from `first`, and the second part starts at `split`."""

    first: int
    split: int
    size: int
    likeness: int
    parts: "tuple[_Join | None, _Join | None]"


class _Cluster:
    __slots__ = ("join", "members", "total")

    def __init__(self, at: int, profile: Profile) -> None:
        self.members = [at]
        self.total = profile.vector  # the sum of the members' vectors
        self.join: _Join | None = None

    def absorb(self, other: "_Cluster", score: int) -> None:
        self.total = add_into(self.total if self.join else dict(self.total), (other.total,))
        split = len(self.members)
        self.members += other.members
        self.join = _Join(self.members[0], split, len(self.members), score, (self.join, other.join))


def clusters_of(profiles: Sequence[Profile], pairs: Iterable[tuple[int, int]], threshold: int) -> list[tuple[int, ...]]:
    """The largest clusters whose two halves are alike by `threshold` percent more than their surroundings explain."""
    least = threshold * PERCENT
    trees = _trees(profiles, pairs, least)
    return [tuple(sorted(found)) for tree in trees for found in _standing_out(tree, profiles, least)]


def sample(members: Sequence[int], most: int) -> Sequence[int]:
    """At most so many members, evenly spread."""
    return members[:: -(-len(members) // most)]


def surroundings(at: int, entries: int) -> range:
    """The entries logged just before and after one, and that one."""
    return range(max(at - WINDOW, 0), min(at + WINDOW + 1, entries))


def _trees(profiles: Sequence[Profile], pairs: Iterable[tuple[int, int]], least: int) -> list[_Cluster]:
    """Average linkage along the given pairs, best first. A pair that has lost its rank goes back in line once."""
    queue = [
        (-score, one, other, 0)
        for one, other in pairs
        if (score := likeness(profiles[one].vector, profiles[other].vector)) >= least
    ]
    heapify(queue)
    cluster_of = [_Cluster(at, profile) for at, profile in enumerate(profiles)]
    while queue:
        rank, one, other, requeued_at = heappop(queue)
        large, small = cluster_of[one], cluster_of[other]
        if large is small:
            continue
        if len(large.members) < len(small.members):
            large, small = small, large
        score, size = -rank, len(large.members) + len(small.members)
        if not requeued_at and not _is_supported(profiles[one], profiles[other], score):
            continue
        if size > max(requeued_at, 2):
            score = _average(large, small, profiles)
        if score < least:
            continue
        if not requeued_at and queue and score < -queue[0][0] * _NEARLY // 100:
            heappush(queue, (-score, one, other, size))
            continue
        large.absorb(small, score)
        for at in small.members:
            cluster_of[at] = large
    return [cluster for at, cluster in enumerate(cluster_of) if cluster.join and cluster.members[0] == at]


def _average(large: _Cluster, small: _Cluster, profiles: Sequence[Profile]) -> int:
    """The mean likeness between two clusters. A sample stands in for a big one, so that the cost is bounded."""
    if len(small.members) <= _EXACT:
        return likeness(large.total, small.total) // (len(large.members) * len(small.members))
    chosen = sample(small.members, _EXACT)
    return sum(likeness(large.total, profiles[at].vector) for at in chosen) // (len(large.members) * len(chosen))


def _is_supported(one: Profile, other: Profile, score: int) -> bool:
    """Whether a likeness rests on the headlines or on a whole error message. A template's words are in neither."""
    mine, theirs = one.vector, other.vector
    lacking = score * SUPPORT // 100
    for term in one.headline + other.headline:
        if term in mine and term in theirs:
            lacking -= mine[term] * theirs[term]
            if lacking <= 0 or term[0] == MARK:
                return True
    return False


def _standing_out(tree: _Cluster, profiles: Sequence[Profile], least: int) -> Iterator[list[int]]:
    place = {at: index for index, at in enumerate(tree.members)}
    joins = [tree.join]
    while joins:
        if join := joins.pop():
            if _stands_out(join, tree.members, place, profiles, least):
                yield tree.members[place[join.first] : place[join.first] + join.size]
            else:
                joins += join.parts


def _stands_out(
    join: _Join, members: list[int], place: dict[int, int], profiles: Sequence[Profile], least: int
) -> bool:
    """Compare each part with the surroundings of the other, by two members of each."""
    if join.likeness >= SURE * PERCENT:
        return True
    start = place[join.first]
    span = range(start, start + join.size)
    one, other = (sorted({members[part[0]], members[part[-1]]}) for part in (span[: join.split], span[join.split :]))
    probes = [
        (member, near)
        for ours, theirs in ((one, other), (other, one))
        for at in theirs
        for member, near in zip(cycle(ours), surroundings(at, len(profiles)))
        if place.get(near, -1) not in span
    ]
    allowed = (join.likeness - least) * len(probes) * 100 // DISCOUNT
    for member, near in probes:
        allowed -= likeness(profiles[member].vector, profiles[near].vector)
        if allowed < 0:
            return False
    return True
