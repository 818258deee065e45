"""Each entry as weighted terms, and the likeness of two such profiles as an integer."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain
from math import isqrt
from operator import mul
from typing import NamedTuple

from aggregator.analysis.likeness import sections
from aggregator.analysis.likeness.messages import Message, message_of, shared_messages
from aggregator.analysis.likeness.words import Vocabulary, is_pair
from aggregator.model import Entry

LENGTH = 256  # of a vector
PERCENT = LENGTH * LENGTH // 100  # of the likeness of an entry to itself
MARK = "#"  # starts the term that stands for a whole error message
MARK_WEIGHT = 100  # adds 15% to the likeness of two entries that have it
MAX_TERMS = 64
_MAX_LINKS = 8

# A term's weight is its rarity times the root of the summed worth of the sections that it occurs in.
WORTH = {sections.LABEL: 4, sections.SUMMARY: 4, sections.ERROR: 3, sections.ADVICE: 3, sections.ASIDE: 1}
_ROOTS = bytes(isqrt(total << 8) for total in sections.totals(WORTH))
_IS_HEADLINE = bytes(bool(bits & sections.HEADLINE) for bits in range(256))

# Rarity is in sixteenths of a bit. A small log says little about it, so every log counts as that much longer.
UNSEEN_ENTRIES = 25
CEILING = 92
# A mistake that fills a log makes its own words common, so a headline's terms have a floor. It is lower for a request
# or a finding, whose headline names a topic.
MISTAKE_FLOOR, TOPIC_FLOOR = 56, 32
NOT_MISTAKES = frozenset({"best_practice", "insight"})

Vector = dict[str, int]


class Profile(NamedTuple):
    """The terms that an entry shares with any other, heaviest first, and those of them in its headline."""

    vector: Vector
    headline: tuple[str, ...]


class _Bag(NamedTuple):
    """An entry before the rest of the log is known."""

    terms: tuple[str, ...]
    roots: bytes
    in_headline: int  # the first so many terms
    floor: int  # the least rarity of those
    error: Message


def likeness(one: Vector, other: Vector) -> int:
    """The dot product."""
    if len(other) < len(one):
        one, other = other, one
    total = 0
    for term in filter(other.__contains__, one):
        total += one[term] * other[term]
    return total


def add_into(total: Vector, vectors: Iterable[Vector]) -> Vector:
    """Add vectors to a total, and return it."""
    for vector in vectors:
        for term, weight in vector.items():
            total[term] = total[term] + weight if term in total else weight
    return total


def profiles_of(entries: Sequence[Entry], vocabulary: Vocabulary) -> list[Profile]:
    """One profile for each entry."""
    cited = {other for entry in entries for other in entry.see_also}
    bags = [_bag(entry, vocabulary, entry.id in cited) for entry in entries]
    rarity = _rarities(bags)
    return [_profile(bag, rarity, marks) for bag, marks in zip(bags, _marks(bags), strict=True)]


def _bag(entry: Entry, vocabulary: Vocabulary, cited: bool) -> _Bag:
    """An ID is a term of the entry that has it, and of each that names it in See Also."""
    texts = sections.texts_of(entry)
    found = sections.occurrences(texts, vocabulary)
    for link in (entry.id, *entry.see_also[:_MAX_LINKS]) if cited else entry.see_also[:_MAX_LINKS]:
        found[f"@{link}"] = sections.ASIDE
    bits = bytes(found.values())
    error = message_of(texts[sections.ERROR], vocabulary)
    floor = TOPIC_FLOOR if entry.kind == "FEAT" or entry.category in NOT_MISTAKES else MISTAKE_FLOOR
    return _Bag(tuple(found), bits.translate(_ROOTS), bits.translate(_IS_HEADLINE).count(1), floor, error)


def _rarities(bags: list[_Bag]) -> dict[str, int]:
    """Inverse document frequencies, without floating point. A term of one entry alone has a minus sign."""
    holders = Counter(chain.from_iterable(bag.terms for bag in bags))
    entries = (len(bags) + UNSEEN_ENTRIES) ** 16
    by_count = {count: min((entries // count**16).bit_length(), CEILING) for count in {1, *holders.values()}}
    word = -by_count[1]
    pair = word * 2 // 3  # about half of the pairs of characters that occur once straddle two words
    for term, count in holders.items():  # in place: a Chinese log can have a million terms
        holders[term] = by_count[count] if count > 1 else pair if is_pair(term) else word
    return holders


def _marks(bags: list[_Bag]) -> list[list[str]]:
    """A term for each message that an entry quotes and speaks of. One that it never speaks of may be a template's."""
    quoted = shared_messages([bag.error for bag in bags])
    names: dict[Message, str] = {}
    return [
        [
            names.setdefault(message, f"{MARK}{len(names)}")
            for message in quoted.get(bag.error, ())
            if not set(message).isdisjoint(bag.terms[: bag.in_headline])
        ]
        for bag in bags
    ]


def _profile(bag: _Bag, rarity: dict[str, int], marks: list[str]) -> Profile:
    """A term that no other entry has adds to the length, and is then dropped."""
    terms, roots, in_headline, floor, _ = bag
    rarities = list(map(rarity.__getitem__, terms))
    rarities[:in_headline] = [floor if 0 < each < floor else each for each in rarities[:in_headline]]
    weights = list(map(mul, rarities, roots))
    length = isqrt(sum(map(mul, weights, weights)))
    half = length // 2
    heaviest = sorted(range(len(terms)), key=weights.__getitem__, reverse=True)[:MAX_TERMS]
    vector = {terms[at]: (weight * LENGTH + half) // length for at in heaviest if (weight := weights[at]) > 0}
    if marks:
        vector = dict.fromkeys(marks, MARK_WEIGHT) | vector
    return Profile(vector, (*marks, *filter(vector.__contains__, terms[:in_headline])))
