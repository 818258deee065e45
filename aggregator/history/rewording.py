"""Which entry that a commit removed is an earlier wording of one that it added."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence

from aggregator.analysis.likeness.words import terms
from aggregator.history.marks import Mark

# A term that more of the removed lessons hold than this finds none of them, which keeps the search linear.
_MOST_HOLDERS = 20
_FEWEST_SHARED_TERMS = 2
_LEAST_SHARED_PART = 0.5


def find_rewordings(removed: Sequence[Mark], added: Sequence[Mark]) -> dict[Mark, Mark]:
    """The removed mark that each added one rewords, where there is one. No removed mark is given twice."""
    if not (removed and added):
        return {}
    earlier = _by_traits(removed, added)
    taken = set(earlier.values())
    still_removed = [mark for mark in removed if mark.wording and mark not in taken]
    still_added = [mark for mark in added if mark.wording and mark not in earlier]
    return earlier | _by_words(still_removed, still_added)


def _by_traits(removed: Sequence[Mark], added: Sequence[Mark]) -> dict[Mark, Mark]:
    holders = defaultdict(list)
    for mark in removed:
        for trait in _traits(mark):
            holders[trait].append(mark)
    earlier: dict[Mark, Mark] = {}
    taken = set()
    for mark in added:
        for trait in _traits(mark):
            while holders[trait] and mark not in earlier:
                candidate = holders[trait].pop()
                if candidate not in taken:
                    taken.add(candidate)
                    earlier[mark] = candidate
    return earlier


def _traits(mark: Mark) -> Iterator[Hashable]:
    """What stays the same when an entry is reworded, the surest first."""
    if mark.file_name:
        yield "file", mark.file_name
    if mark.title or not mark.wording:
        yield "title", mark.id, mark.logged, mark.title
    if not mark.wording:
        yield "logged", mark.id, mark.logged
    if mark.id:
        yield "id", mark.id
    else:
        yield "evidence", mark.evidence


def _by_words(removed: Sequence[Mark], added: Sequence[Mark]) -> dict[Mark, Mark]:
    """Pairs of lessons that share at least half the terms of the shorter one, the closest pairs first."""
    if not (removed and added):
        return {}
    earlier: dict[Mark, Mark] = {}
    taken = set()
    for _, new, old in sorted(_close_pairs(removed, added), reverse=True):
        if added[new] not in earlier and old not in taken and not _dates_differ(added[new], removed[old]):
            taken.add(old)
            earlier[added[new]] = removed[old]
    return earlier


def _dates_differ(one: Mark, other: Mark) -> bool:
    """Other words under another date are another lesson, however alike the two are."""
    return bool(one.logged and other.logged) and one.logged != other.logged


def _close_pairs(removed: Sequence[Mark], added: Sequence[Mark]) -> Iterator[tuple[float, int, int]]:
    """The share of terms that two lessons have in common, and their places in `added` and in `removed`."""
    old_terms = [set(terms(mark.wording)) for mark in removed]
    holders = defaultdict(list)
    for old, of_mark in enumerate(old_terms):
        for term in of_mark:
            holders[term].append(old)
    for new, mark in enumerate(added):
        new_terms = set(terms(mark.wording))
        candidates: Counter[int] = Counter()
        for term in sorted(new_terms):
            if len(holders[term]) <= _MOST_HOLDERS:
                candidates.update(holders[term])
        for old, _ in candidates.most_common(3):
            shared = len(new_terms & old_terms[old])
            shorter = min(len(new_terms), len(old_terms[old]))
            if shared >= max(_FEWEST_SHARED_TERMS, _LEAST_SHARED_PART * shorter):
                yield shared / len(new_terms | old_terms[old]), new, old
