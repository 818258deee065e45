"""Finds the lessons that a key was once suggested for, though their group goes by another key today.

Nothing records the keys that were printed. A key is made of the words of two lessons, so it leads back to them.
"""

import re
from collections.abc import Sequence
from itertools import permutations

from aggregator.analysis.likeness.naming import NO_AREA, name_of, naming_terms
from aggregator.analysis.likeness.words import terms
from aggregator.model import Entry

_MOST_TRIED = 40  # lessons that hold the key's words; every two of them are named
_FEWEST_WORDS = 2


def once_named(key: str, entries: Sequence[Entry], groups: Sequence[Sequence[Entry]]) -> Sequence[Entry]:
    """The one of `groups` that had this key, or the two entries that had it and are in none now. Otherwise empty."""
    name = re.sub(r"_\d+$", "", key)  # the number that tells two groups of one name apart
    wanted = set(terms(name.removeprefix(f"{NO_AREA}.")))
    if "." not in name or not wanted:
        return ()
    missing = {entry: wanted - naming_terms(entry) for entry in entries}
    holders = sorted((entry for entry in entries if len(missing[entry]) < len(wanted)), key=lambda e: len(missing[e]))
    pairs = [pair for pair in permutations(holders[:_MOST_TRIED], 2) if name_of(*pair) == name]
    for together in (all, any):
        if found := [group for group in groups if any(together(each in group for each in pair) for pair in pairs)]:
            return found[0] if len(found) == 1 else ()
    if pairs:
        return pairs[0] if len({frozenset(pair) for pair in pairs}) == 1 else ()
    return _reworded(wanted, groups)


def _reworded(wanted: set[str], groups: Sequence[Sequence[Entry]]) -> Sequence[Entry]:
    """The only group in which a lesson still holds every word of the key, or else all but one."""
    held = [max(len(wanted & naming_terms(entry)) for entry in group) for group in groups]
    most = max(held, default=0)
    if most < max(len(wanted) - 1, _FEWEST_WORDS) or held.count(most) > 1:
        return ()
    return groups[held.index(most)]
