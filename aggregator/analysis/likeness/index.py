"""Which pairs of entries are worth comparing."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice

from aggregator.analysis.likeness.profiles import Profile

TERMS = 16  # an entry is filed under its heaviest terms
DEPTH = 6  # and meets the latest entries filed under each,
CANDIDATES = 4  # of which those that it meets most often are compared with it


def candidates(profiles: Sequence[Profile]) -> Iterator[tuple[int, int]]:
    """Pairs of an earlier and a later entry, at a bounded cost for each entry."""
    filed: defaultdict[str, list[int]] = defaultdict(list)
    for at, profile in enumerate(profiles):
        met: list[int] = []
        for term in islice(profile.vector, TERMS):
            latest = filed[term]
            met += latest
            latest.append(at)
            if len(latest) > DEPTH:
                del latest[0]
        times = Counter(met)
        for earlier in sorted(times, key=times.__getitem__, reverse=True)[:CANDIDATES]:
            yield earlier, at
