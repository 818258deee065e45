"""Which entries are nearest to each other, however little alike. A reviewer judges them, so there is no threshold."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Container, Sequence
from functools import cached_property

from aggregator.analysis.likeness.links import links_of
from aggregator.analysis.likeness.profiles import profiles_of
from aggregator.analysis.likeness.reading import Vocabulary, read
from aggregator.model import Entry

_RUN = 12  # entries that are put side by side first, before such runs are joined to fill a page


class Neighbours:
    """Entries are known by their places in the list that is given."""

    def __init__(self, entries: Sequence[Entry]) -> None:
        vocabulary = Vocabulary()
        self._profiles = profiles_of([read(entry, vocabulary) for entry in entries])

    def nearest(self, place: int, among: Container[int], count: int) -> list[int]:
        """The entries that are most like this one, best first. Each has a term in common with it."""
        products: Counter[int] = Counter()
        for term, weight in self._profiles[place].weights.items():
            for other in self._holders[term]:
                products[other] += weight * self._profiles[other].weights[term]
        others = sorted(other for other in products if other != place and other in among)
        return heapq.nlargest(count, others, key=lambda other: products[other] // self._profiles[other].length)

    def pages(self, places: Sequence[int], size: int) -> list[list[int]]:
        """These entries in pages of at most `size`, with those that are alike side by side."""
        links = links_of([self._profiles[place] for place in places])
        run_of = [[at] for at in range(len(places))]
        for limit in (min(_RUN, size), size):
            for link in links:
                one, other = run_of[link.earlier], run_of[link.later]
                if one is not other and len(one) + len(other) <= limit:
                    _join(one, other, link.earlier, link.later)
                    for at in other:
                        run_of[at] = one
        runs = [run for at, run in enumerate(run_of) if run[0] == at]
        pages: list[list[int]] = []
        for run in sorted(runs, key=len, reverse=True):
            page = next((page for page in pages if len(page) + len(run) <= size), None)
            if page is None:
                pages.append(page := [])
            page += (places[at] for at in run)
        return pages

    @cached_property
    def _holders(self) -> dict[str, list[int]]:
        holders = defaultdict(list)
        for place, profile in enumerate(self._profiles):
            for term in profile.weights:
                holders[term].append(place)
        return holders


def _join(one: list[int], other: list[int], ours: int, theirs: int) -> None:
    """Add the other run to one, each turned so that the two linked entries are as near as they can be."""
    if 2 * one.index(ours) < len(one) - 1:
        one.reverse()
    if 2 * other.index(theirs) > len(other) - 1:
        other.reverse()
    one += other
