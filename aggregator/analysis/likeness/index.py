"""Which pairs of entries are worth comparing."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice

from aggregator.analysis.likeness.profiles import Profile

TERMS = 16  # an entry is filed under its heaviest terms
DEPTH = 4  # and meets the latest entries filed under each;
CANDIDATES = 3  # those that it meets most often are compared with it,
MEETINGS = 2  # if that is more than once


def candidates(profiles: Sequence[Profile]) -> Iterator[tuple[int, int]]:
    """Pairs of an earlier and a later entry, at a bounded cost for each entry."""
    filed: defaultdict[str, list[int]] = defaultdict(list)
    for at, profile in enumerate(profiles):
        met: list[int] = []
        for latest in map(filed.__getitem__, islice(profile.vector, TERMS)):
            met += latest
            latest.append(at)
            if len(latest) > DEPTH:
                del latest[0]
        times = Counter(met)
        least = min(len(profile.vector), MEETINGS)
        often = [earlier for earlier, count in times.items() if count >= least]
        for earlier in sorted(often, key=times.__getitem__, reverse=True)[:CANDIDATES]:
            yield earlier, at
