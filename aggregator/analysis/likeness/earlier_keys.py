"""Finds the lessons that a key was once suggested for, though their group goes by another key today.

Nothing records the keys that were printed. A key is made of the words of two lessons, so it leads back to them.
"""

import re
from collections.abc import Sequence
from itertools import permutations

from aggregator.analysis.likeness.naming import NO_AREA, name_of, naming_terms
from aggregator.model import Entry
from aggregator.prose.words import terms

_MOST_TRIED = 40  # lessons that hold the key's words; every two of them are named
_FEWEST_WORDS = 2


def once_named(key: str, entries: Sequence[Entry], groups: Sequence[Sequence[Entry]]) -> Sequence[Entry]:
    """The one of `groups` that had this key, or the entries that had it and are in none now. Otherwise empty."""
    name = re.sub(r"_\d+$", "", key)  # the number that tells two groups of one name apart
    wanted = set(terms(name.removeprefix(f"{NO_AREA}.")))
    if "." not in name or not wanted:
        return ()
    held = {entry: len(wanted & naming_terms(entry)) for entry in entries}
    holders = sorted(filter(held.__getitem__, entries), key=held.__getitem__, reverse=True)[:_MOST_TRIED]
    pairs = [pair for pair in permutations(holders, 2) if name_of(*pair) == name]
    if not pairs:
        return _only_best(groups, [_words_left(wanted, group) for group in groups])
    members = [set(group) for group in groups]
    if any(whole := [sum(map(group.issuperset, pairs)) for group in members]):
        return _only_best(groups, whole)
    # Two lessons with few words in common are named after the first, which also gives the area.
    named = {first for first, _ in pairs}
    named.update(second for first, second in pairs if held[second] >= len(wanted) - bool(first.area))
    if any(parts := [len(group & named) for group in members]):
        return _only_best(groups, parts)
    return [entry for entry in entries if entry in named] if len(named) > 1 else ()


def _words_left(wanted: set[str], group: Sequence[Entry]) -> int:
    """How many of a key's words a lesson of the group still holds, if at most one was reworded. Otherwise 0."""
    most = max(len(wanted & naming_terms(entry)) for entry in group)
    # Keys such as `deps.missing_yaml` and `deps.missing_app` differ by one word, and mean different problems.
    spare = 0 if all(entry.keys and not entry.former_ids for entry in group) else 1
    return most if most >= max(len(wanted) - spare, _FEWEST_WORDS) else 0


def _only_best(groups: Sequence[Sequence[Entry]], scores: Sequence[int]) -> Sequence[Entry]:
    best = max(scores, default=0)
    return groups[scores.index(best)] if best and scores.count(best) == 1 else ()
