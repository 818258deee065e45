"""Tells a lesson that was reworded from one that was overwritten by another, even one on the same problem.

An edit leaves most of a lesson's phrases, its date and its neighbours alone. An agent that overwrites a journal brings
a date and phrases of its own, however many terms the two lessons share.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from aggregator.analysis.likeness.words import is_unspaced, terms, words
from aggregator.model import Entry

# A term that more of the removed lessons hold than this finds none of them, which keeps the search linear.
_MOST_HOLDERS = 20
_CANDIDATES = 3
_FEWEST_SHARED_TERMS = 2
# The parts of the shorter lesson's terms that two wordings share: anywhere, and where one stands in the other's place.
_SHARED_TERMS, _SHARED_TERMS_IN_PLACE = 0.5, 0.3
_SHARED_PHRASES = 0.6
_LONGEST_WORDING = 600


class Wording:
    """A lesson that a commit removed or added."""

    def __init__(self, entry: Entry, edit: int, keeps_none: bool, is_truly_dated: bool = False) -> None:
        self.entry = entry
        self.edit = edit  # the same for lessons that stand in each other's place
        self.keeps_none = keeps_none  # its whole log was replaced
        self.is_truly_dated = is_truly_dated  # its written date is that of its commit, which is days ago

    @cached_property
    def terms(self) -> frozenset[str]:
        entry = self.entry
        return frozenset(terms(f"{entry.title} {entry.summary[:_LONGEST_WORDING]} {entry.advice[:_LONGEST_WORDING]}"))

    @cached_property
    def phrases(self) -> frozenset[tuple[str, str]]:
        """Each two neighbouring words of its account. The advice is left out, since a repeat often has the same."""
        found = words(self.entry.summary[:_LONGEST_WORDING])
        return frozenset(pairwise(part for word in found for part in (word if is_unspaced(word) else [word])))


class _Pair(NamedTuple):
    closeness: float
    is_sure: bool  # it holds even where the whole log was replaced
    new: Wording
    old: Wording


def find_rewordings(removed: Sequence[Wording], added: Sequence[Wording]) -> dict[Wording, Wording]:
    """The removed lesson that each added one rewords, where there is one. No removed lesson is given twice."""
    if not (removed and added):
        return {}
    judged = (_judge(old, new) for old, new in _candidates(removed, added))
    pairs: list[_Pair] = []
    taken: set[Wording] = set()
    for pair in sorted(filter(None, judged), key=lambda pair: pair.closeness, reverse=True):
        if pair.new not in taken and pair.old not in taken:
            taken.update((pair.new, pair.old))
            pairs.append(pair)
    # A log that was replaced by new wordings of several of its lessons was rewritten, not overwritten.
    in_edit = Counter(pair.new.edit for pair in pairs)
    return {new: old for _, is_sure, new, old in pairs if is_sure or not new.keeps_none or in_edit[new.edit] > 1}


def is_same_lesson(old: Wording, new: Wording) -> bool:
    """Whether two lessons that no one commit exchanged are surely one, such as a lesson and its copy in an archive."""
    pair = _judge(old, new)
    return bool(pair and pair.is_sure and _shared(old.terms, new.terms) >= _SHARED_TERMS)


def _judge(old: Wording, new: Wording) -> _Pair | None:
    """The pair, if the new lesson may be a rewording of the old."""
    one, other = old.entry, new.entry
    same_id = not one.id_from_text and one.id.casefold() == other.id.casefold()
    same_title = bool(one.title) and one.title.casefold() == other.title.casefold()
    same_words = one.evidence == other.evidence and (same_id or one.id_from_text or other.id_from_text)
    shared = _shared(old.terms, new.terms)
    closeness = len(old.terms & new.terms) / (len(old.terms | new.terms) or 1) + same_id + same_words
    if same_words or (other.count > one.count and (same_id or same_title)):
        return _Pair(closeness, True, new, old)
    if one.logged and other.logged and one.logged.day != other.logged.day:
        return _Pair(closeness, True, new, old) if same_id and not one.id_is_local else None
    if not (same_id or one.id_from_text or other.id_from_text):
        is_renumbered = one.logged == other.logged and _shared(old.phrases, new.phrases) >= _SHARED_PHRASES
        return _Pair(closeness, True, new, old) if is_renumbered else None
    in_place = old.edit == new.edit
    kept_its_date = old.is_truly_dated and one.logged == other.logged
    same_file = one.whole_file and other.whole_file and one.path == other.path
    if same_file or (same_id and not one.id_is_local) or (kept_its_date and (in_place or same_id or same_title)):
        return _Pair(closeness + 1, True, new, old)
    if shared < (_SHARED_TERMS_IN_PLACE if in_place or same_id or same_title else _SHARED_TERMS):
        return _Pair(closeness, False, new, old) if same_id or (same_title and in_place) else None
    is_sure = kept_its_date or _is_own_title(one, same_title) or _shared(old.phrases, new.phrases) >= _SHARED_PHRASES
    return _Pair(closeness, is_sure, new, old)


def _is_own_title(entry: Entry, same_title: bool) -> bool:
    """A title such as "Note" or "Accessibility" is given to any lesson."""
    return same_title and len(terms(entry.title)) > _FEWEST_SHARED_TERMS


def _shared(one: frozenset[Hashable], other: frozenset[Hashable]) -> float:
    """The part of the smaller set that is in both, where that is more than one member."""
    count = len(one & other)
    return count / min(len(one), len(other)) if count >= _FEWEST_SHARED_TERMS else 0


def _candidates(removed: Sequence[Wording], added: Sequence[Wording]) -> Iterator[tuple[Wording, Wording]]:
    """For each added lesson, the few removed ones that share the most signs and terms with it."""
    holders = defaultdict(list)
    for old in removed:
        for sign in (*signs(old.entry), old.edit, *old.terms):
            holders[sign].append(old)
    for new in added:
        by_sign = {old: None for sign in signs(new.entry) for old in holders[sign][:_MOST_HOLDERS]}
        by_terms: Counter[Wording] = Counter()
        for term in (new.edit, *sorted(new.terms)):
            if len(holders[term]) <= _MOST_HOLDERS:
                by_terms.update(holders[term])
        for old in by_sign | dict(by_terms.most_common(_CANDIDATES)):
            yield old, new


def signs(entry: Entry) -> Iterator[Hashable]:
    """What most often stays the same when a lesson is reworded."""
    yield "evidence", entry.evidence
    if not entry.id_from_text:
        yield "id", entry.id.casefold()
    if entry.title:
        yield "title", entry.title.casefold(), entry.logged
    if entry.whole_file:
        yield "file", entry.path
