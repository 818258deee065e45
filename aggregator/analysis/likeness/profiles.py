"""Each entry as weighted terms, and the likeness of two entries. Whole numbers give every platform the same result."""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import chain
from operator import mul
from typing import NamedTuple

from aggregator.analysis.likeness.reading import MAX_STRESS, Reading

PERCENT = 10_000  # one point of likeness

_EMPHASIS = [round(100 * stress**0.7) for stress in range(MAX_STRESS + 1)]
# Rarity is in hundredths of a bit. A small log says little about it, so every log counts as somewhat longer.
UNSEEN_ENTRIES = 50
MAX_RARITY = 550
# An error that fills a log makes its own words common, so the terms that an error stresses keep some rarity.
STRESSED, ERROR_RARITY = 6, 450
SUBJECT_TERMS, BROAD = 5, 12  # a broad match keeps so many points of likeness without so many terms


class Profile(NamedTuple):
    """An entry among the others of its log."""

    weights: dict[str, int]  # of the terms that some other entry holds too
    length: int  # of the weights of all its terms, as a vector
    reading: Reading


def profiles_of(readings: Sequence[Reading]) -> list[Profile]:
    """One profile for each entry of a log. A term's weight grows with its stress and with its rarity in the log."""
    holders = Counter(chain.from_iterable(reading.stress for reading in readings))
    in_errors = _weights_by_term(holders, len(readings), is_error=True)
    in_others = _weights_by_term(holders, len(readings), is_error=False)
    lone = {term for term, count in holders.items() if count == 1}
    profiles = []
    for reading in readings:
        by_term = in_errors if reading.is_error else in_others
        weights = {term: by_term[term][stress] for term, stress in reading.stress.items()}
        length = math.isqrt(sum(map(mul, weights.values(), weights.values())))
        # A term that no other entry holds only adds to the length.
        for term in lone.intersection(weights):
            del weights[term]
        profiles.append(Profile(weights, max(length, 1), reading))
    return profiles


def likeness(one: Profile, other: Profile) -> int:
    """The cosine of two profiles, from 0 to 100 * PERCENT."""
    ours, theirs = one.weights, other.weights
    total = 0
    for term in ours.keys() & theirs.keys():
        total += ours[term] * theirs[term]
    return total * 100 * PERCENT // (one.length * other.length)


def is_broad(one: Profile, other: Profile) -> bool:
    """Whether two entries are still alike without their heaviest shared terms, which may only name a subject."""
    ours, theirs = one.weights, other.weights
    products = sorted(ours[term] * theirs[term] for term in ours.keys() & theirs.keys())
    return 100 * sum(products[:-SUBJECT_TERMS]) >= BROAD * one.length * other.length


def stated_likeness(one: Profile, other: Profile) -> int:
    """The part of the likeness that comes from terms in the statement of either entry, or that both quote."""
    ours, theirs = one.weights, other.weights
    stated = set(one.reading.quoted).intersection(other.reading.quoted)
    stated.update(one.reading.stated, other.reading.stated)
    total = sum(ours[term] * theirs[term] for term in stated if term in ours and term in theirs)
    return total * 100 * PERCENT // (one.length * other.length)


def _rarity(holders: int, entries: int) -> int:
    """The inverse document frequency of a term that so many entries hold. It is never zero."""
    bits = math.log2((entries + UNSEEN_ENTRIES) / holders)
    return min(1 + round(100 * bits), MAX_RARITY)


def _weights_by_term(holders: Counter[str], entries: int, *, is_error: bool) -> dict[str, list[int]]:
    """Each term's weight at every stress. Terms that equally many entries hold share one list."""
    by_count = {}
    for count in set(holders.values()):
        rarity = _rarity(count, entries)
        weights = [emphasis * rarity for emphasis in _EMPHASIS]
        if is_error and count > 1 and rarity < ERROR_RARITY:
            weights[STRESSED:] = [emphasis * ERROR_RARITY for emphasis in _EMPHASIS[STRESSED:]]
        by_count[count] = weights
    return {term: by_count[count] for term, count in holders.items()}
