"""Each entry as weighted terms, and the likeness of two such profiles as an integer."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain
from math import isqrt
from operator import mul
from typing import NamedTuple

from aggregator.analysis.likeness.messages import message_terms, quoted_messages
from aggregator.analysis.likeness.words import Vocabulary, is_pair
from aggregator.model import Entry

LENGTH = 256  # of a vector
PERCENT = LENGTH * LENGTH // 100  # of the likeness of an entry to itself
MARK = "#"  # starts the term that stands for a whole error message
MARK_WEIGHT = 100  # adds 15% to the likeness of two entries that have it

# What a term counts for in each place; the places add up, and its weight goes by the root of the sum.
HEADLINE, BODY, ASIDE = 4, 3, 1
_ROOTS = [isqrt(total << 8) for total in range(2 * HEADLINE + 2 * BODY + ASIDE + 1)]
READ = 300  # bytes of each section: an entry comes to its point first
_MAX_TERMS = 80
_CATEGORIES = frozenset({"correction", "insight", "knowledge_gap", "best_practice"})

# Rarity is in sixteenths of a bit. A mistake that fills a log makes its own words common, hence the floor.
_UNSEEN_ENTRIES = 25
HEADLINE_FLOOR, CEILING = 35, 92

Vector = dict[str, int]


class Profile(NamedTuple):
    """The terms that an entry shares with any other, heaviest first, and those of them in its headline."""

    vector: Vector
    headline: tuple[str, ...]


class _Bag(NamedTuple):
    terms: tuple[str, ...]  # the headline's first
    totals: bytes
    in_headline: int
    error: tuple[str, ...]


def likeness(one: Vector, other: Vector) -> int:
    """The dot product."""
    total = 0
    for term in one.keys() & other.keys():
        total += one[term] * other[term]
    return total


def summed(vectors: Iterable[Vector]) -> Vector:
    """The sum of vectors."""
    total: Vector = {}
    for vector in vectors:
        for term, weight in vector.items():
            total[term] = total.get(term, 0) + weight
    return total


def opening(text: str) -> str:
    """The part of a section that is read. Counted in bytes, it says about as much in Chinese as in English."""
    text = text[:READ]
    return text if text.isascii() else text.encode(errors="ignore")[:READ].decode(errors="ignore")


def title_of(entry: Entry) -> str:
    """The title, unless it only names a category or stands in for the summary."""
    is_category = entry.title.lower().replace(" ", "_").replace("-", "_") in _CATEGORIES
    return "" if is_category or entry.title == entry.summary else opening(entry.title)


def profiles_of(entries: Sequence[Entry], vocabulary: Vocabulary) -> list[Profile]:
    """One profile for each entry. Keys and status are not read, since `keys` and `promote` change them."""
    cited = {other for entry in entries for other in entry.see_also}
    bags = [_bag(entry, vocabulary, entry.id in cited) for entry in entries]
    holders = Counter(chain.from_iterable(bag.terms for bag in bags))
    by_count = {count: _rarity(count, len(bags)) for count in set(holders.values())}
    # Of the pairs of characters that only one entry has, about half straddle two words.
    rarity = {term: by_count[n] * 2 // 3 if n == 1 and is_pair(term) else by_count[n] for term, n in holders.items()}
    shared = {term for term, count in holders.items() if count > 1}
    marks = _marks(bags)
    return [_profile(bag, rarity, shared, own) for bag, own in zip(bags, marks, strict=True)]


def _bag(entry: Entry, vocabulary: Vocabulary, cited: bool) -> _Bag:
    terms = vocabulary.terms
    totals = dict.fromkeys(terms(opening(entry.summary)), HEADLINE)
    for term in terms(opening(" ".join((title_of(entry), *entry.tags)))):
        totals[term] = HEADLINE * 2 if term in totals else HEADLINE
    in_headline = len(totals)
    # A traceback comes to its point last.
    error = opening(entry.error[-READ:] if entry.error.startswith("Traceback") else entry.error)
    aside = terms(f"{opening(entry.details)} {opening(' '.join(entry.files))}")
    aside.update(entry.see_also[:8], (entry.id,) if cited else ())
    advice = terms(opening(f"{entry.rule} {entry.advice}"))
    for found, worth in ((terms(error), BODY), (advice, BODY), (aside, ASIDE)):
        for term in found:
            totals[term] = totals.get(term, 0) + worth
    return _Bag(tuple(totals), bytes(totals.values()), in_headline, message_terms(error, vocabulary) if error else ())


def _rarity(holders: int, entries: int) -> int:
    """The inverse document frequency, without floating point."""
    ratio: int = (entries + 1 + _UNSEEN_ENTRIES) ** 16 // holders**16
    return min(ratio.bit_length(), CEILING)


def _marks(bags: list[_Bag]) -> list[list[str]]:
    """A term for each message that an entry quotes and speaks of. One that it never speaks of may be a template's."""
    quoted = quoted_messages([bag.error for bag in bags])
    names: dict[frozenset[str], str] = {}
    return [
        [
            names.setdefault(message, f"{MARK}{len(names)}")
            for message in quoted.get(bag.error, ())
            if not message.isdisjoint(bag.terms[: bag.in_headline])
        ]
        for bag in bags
    ]


def _profile(bag: _Bag, rarity: dict[str, int], shared: set[str], marks: list[str]) -> Profile:
    rarities = list(map(rarity.__getitem__, bag.terms))
    rarities[: bag.in_headline] = [
        each if each > HEADLINE_FLOOR else HEADLINE_FLOOR for each in rarities[: bag.in_headline]
    ]
    weights = list(map(mul, rarities, map(_ROOTS.__getitem__, bag.totals)))
    length = isqrt(sum(map(mul, weights, weights))) or 1
    ranked = sorted([pair for pair in zip(weights, bag.terms, strict=True) if pair[1] in shared], reverse=True)
    vector = dict.fromkeys(marks, MARK_WEIGHT)
    half = length // 2
    for weight, term in ranked[:_MAX_TERMS]:
        vector[term] = (weight * LENGTH + half) // length
    return Profile(vector, (*marks, *filter(vector.__contains__, bag.terms[: bag.in_headline])))
