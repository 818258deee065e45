"""Let a group take in the entries and smaller groups that hold the words it is about.

Average likeness is weak for an entry in fresh words, or one that reports three mistakes at once. But what the members
of a group have in common says which few words matter.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from aggregator.analysis.likeness.clusters import DISCOUNT, sample, surroundings
from aggregator.analysis.likeness.profiles import MARK, Profile, Vector

# A newcomer holds COVERAGE + CHANCE / members percent of the core: what a few entries share is partly chance.
COVERAGE, CHANCE = 30, 80
MIN_CORE = 3  # terms
MIN_IN_HEADLINE = 2  # of the core's terms, in the newcomer's own headline
_ROUNDS = 2

Members = tuple[int, ...]


def grown(groups: list[Members], profiles: Sequence[Profile], pairs: Sequence[tuple[int, int]]) -> list[Members]:
    """The groups after each newcomer has joined the one that it fits best. Only the given pairs make introductions."""
    changed = groups
    for _ in range(_ROUNDS):
        group_of = {at: group for group in groups for at in group}
        offers = [
            (-fit, first, guest)
            for first, guests in _guests(changed, group_of, pairs).items()
            for fit, guest in _fits(group_of[first], guests, group_of, profiles)
        ]
        kept = {group[0]: group for group in groups}
        taken: set[int] = set()
        gains: defaultdict[int, list[int]] = defaultdict(list)
        for _, first, guest in sorted(offers):
            if not (first in taken or guest in taken or guest in gains):
                taken.add(guest)
                gains[first] += kept.pop(guest, (guest,))
        changed = [tuple(sorted((*kept.pop(first), *gained))) for first, gained in gains.items()]
        groups = [*kept.values(), *changed]
        if not changed:
            break
    return groups


def _guests(
    hosts: list[Members], group_of: dict[int, Members], pairs: Sequence[tuple[int, int]]
) -> dict[int, set[int]]:
    """The single entries and smaller groups that are paired with a host's members. A group goes by its oldest."""
    host_of = {at: group for group in hosts for at in group}
    guests = defaultdict(set)
    for inner, outer in chain(pairs, map(reversed, pairs)) if hosts else ():
        if inner in host_of:
            host, guest = host_of[inner], group_of.get(outer, (outer,))
            if len(guest) < len(host):
                guests[host[0]].add(guest[0])
    return guests


def _fits(
    host: Members, guests: Iterable[int], group_of: dict[int, Members], profiles: Sequence[Profile]
) -> Iterator[tuple[int, int]]:
    """Each guest that holds enough more of the host's core than the entries around the two do, and by how much."""
    core = _core([profiles[at] for at in sample(host, 12)])
    if len(core) < MIN_CORE:
        return
    whole, needed = sum(core.values()), COVERAGE + CHANCE // len(host)

    def coverage(entries: Sequence[int]) -> int:
        held = sum([core[term] for at in entries for term in core.keys() & profiles[at].vector.keys()])
        return held * 100 // (whole * len(entries) or 1)

    def around(members: Members) -> int:
        near = (each for at in sample(members, 3) for each in surroundings(at, len(profiles)))
        return coverage([at for at in near if group_of.get(at, (at,))[0] not in (host[0], members[0])])

    around_host = None
    for first in guests:
        guest = group_of.get(first, (first,))
        if len(core.keys() & profiles[first].headline) < MIN_IN_HEADLINE:
            continue
        if (fit := coverage(sample(guest, 3))) < needed:
            continue
        around_host = around(host) if around_host is None else around_host
        fit -= (around_host + around(guest)) * DISCOUNT // 200
        if fit >= needed:
            yield fit, first


def _core(members: list[Profile]) -> Vector:
    """The headline terms that most members hold, each with the square of its summed weight."""
    core = {}
    for term in set(chain.from_iterable(member.headline for member in members)):
        weights = [member.vector[term] for member in members if term in member.vector]
        if 2 * len(weights) > len(members) and not term.startswith(MARK):
            core[term] = sum(weights) ** 2
    return core
