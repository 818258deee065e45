"""The pairs of entries that are worth comparing, found at a bounded cost for each entry."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from operator import attrgetter
from typing import NamedTuple

from aggregator.analysis.likeness.profiles import Profile, likeness

INDEXED_TERMS = 16  # an entry is filed under its heaviest terms,
DEPTH = 4  # where it meets the latest entries that were filed under each,
CANDIDATES = 3  # and it is compared with those that it meets most often
# In a larger log, each entry meets many by a single term. To leave those out halves the time.
LARGE_LOG = 1000


class Link(NamedTuple):
    """Two entries, by their places in a list, and their likeness."""

    likeness: int
    earlier: int
    later: int


def links_of(profiles: Sequence[Profile], repositories: Sequence[str] = ()) -> list[Link]:
    """Links from each entry to a few earlier ones, most alike first. Given their repositories, only links across."""
    links = []
    index: defaultdict[str, list[int]] = defaultdict(list)
    for later, profile in enumerate(profiles):
        met: list[int] = []
        heaviest = sorted(profile.weights, key=profile.weights.__getitem__, reverse=True)
        for term in heaviest[:INDEXED_TERMS]:
            holders = index[term]
            met += holders[-DEPTH:]
            holders.append(later)
        if repositories:
            met = [earlier for earlier in met if repositories[earlier] != repositories[later]]
        meetings = Counter(met)
        if len(profiles) > LARGE_LOG and len(profile.weights) > 1:
            candidates = [earlier for earlier, count in meetings.items() if count > 1]
        else:
            candidates = list(meetings)
        for earlier in sorted(candidates, key=meetings.__getitem__, reverse=True)[:CANDIDATES]:
            links.append(Link(likeness(profiles[earlier], profile), earlier, later))
    return sorted(links, key=attrgetter("likeness"), reverse=True)
