"""Tells a lesson that was reworded from one that was overwritten by another, even one on the same problem.

An edit leaves most of a lesson's phrases, its date and its neighbours alone. An agent that overwrites a journal brings
a date and phrases of its own, however many terms the two lessons share.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from aggregator.model import Entry
from aggregator.prose.words import is_unspaced, terms, words

# A term that more of the removed lessons hold than this finds none of them, which keeps the search linear.
_MOST_HOLDERS = 20
_CANDIDATES = 3
_FEWEST_SHARED_TERMS = 2
# The parts of the shorter lesson's terms that two wordings share: anywhere, and where one stands in the other's place.
_SHARED_TERMS, _SHARED_TERMS_IN_PLACE = 0.5, 0.3
_SHARED_PHRASES = 0.6
# So many of a lesson's phrases, and such a part of them, were copied and not written anew.
_COPIED_PHRASES, _COPIED_PART = 8, 0.4
_OPENING_WORDS = 4
_REWRITTEN_PART = 1 / 4  # of the lessons that a commit adds to a log
_LONGEST_WORDING = 600


class Place(NamedTuple):
    """Where in a log a commit removed or added a lesson."""

    edit: int  # the same for lessons that stand in each other's place
    is_alone: bool = False  # just one lesson was exchanged there, for just one
    keeps_none: bool = False  # the whole log was replaced


@dataclass(eq=False)
class Wording:
    """A lesson that a commit removed or added. What is said of its age is for one that was removed."""

    entry: Entry
    place: Place
    is_truly_dated: bool = False  # its written date is that of its commit; agents also make dates up
    is_old: bool = False  # a lesson that was written now would have another date
    is_draft: bool = False  # it was written on the branch that now changes it

    @cached_property
    def terms(self) -> frozenset[str]:
        return frozenset(terms(self._text))

    @cached_property
    def phrases(self) -> frozenset[tuple[str, str]]:
        return _phrases(self._text)

    @cached_property
    def own_phrases(self) -> frozenset[tuple[str, str]]:
        """Those of its account, if it has one, since a new lesson on the same problem often has the same advice."""
        entry = self.entry
        return self.phrases if entry.summary == entry.title else _phrases(entry.summary[:_LONGEST_WORDING])

    @property
    def _text(self) -> str:
        entry = self.entry
        return " ".join(part[:_LONGEST_WORDING] for part in (entry.title, entry.summary, entry.advice, entry.details))


class _Evidence(IntEnum):
    """How well one lesson passes for a rewording of another."""

    NONE = 0
    FAINT = 1  # enough in a log that is being rewritten
    PLACE = 2  # enough where other lessons of the log were left alone
    LIKE = 3  # the same, and several such pairs show that a log is being rewritten
    SURE = 4


class Rewordings(NamedTuple):
    """What a commit reworded."""

    earlier: dict[Wording, Wording]  # the removed lesson that each added one rewords; none is given twice
    rewritten: set[str]  # the logs that it tidied or condensed, so that what else they lost was only pruned
    retold: set[Wording]  # the removed lessons in whose log it added a like one, be that a rewording or not
    folded: set[Wording]  # the removed lessons that it made a part of another lesson's rewording


def find_rewordings(removed: Sequence[Wording], added: Sequence[Wording]) -> Rewordings:
    """Pair the lessons that one commit removed with those that it added, the likeliest pairs first."""
    if not (removed and added):
        return Rewordings({}, set(), set(), set())
    candidates = list(_candidates(removed, added))
    in_one_log = ((old, new) for old, new in candidates if old.entry.path == new.entry.path)
    retold = {old for old, new in in_one_log if _shared(old.terms, new.terms) >= _SHARED_TERMS}
    judged = [(evidence, old, new) for old, new in candidates if (evidence := _judge(old, new))]
    judged.sort(key=lambda pair: (pair[0], _closeness(pair[1], pair[2])), reverse=True)
    pairs = []
    taken: set[Wording] = set()
    for evidence, old, new in judged:
        if new not in taken and old not in taken:
            taken.update((new, old))
            pairs.append((evidence, old, new))
    alike = Counter(new.entry.path for evidence, _, new in pairs if evidence >= _Evidence.LIKE)
    added_to = Counter(new.entry.path for new in added)
    rewritten = {path for path, count in alike.items() if count >= max(2, added_to[path] * _REWRITTEN_PART)}

    def needed(new: Wording) -> _Evidence:
        if new.entry.path in rewritten:
            return _Evidence.FAINT
        return _Evidence.SURE if new.place.keeps_none else _Evidence.PLACE

    earlier = {new: old for evidence, old, new in pairs if evidence >= needed(new)}
    folded = {old for old, new in candidates if new in earlier and _is_copied_into(old, new)}
    return Rewordings(earlier, rewritten, retold, folded)


def is_same_lesson(one: Entry, other: Entry) -> bool:
    """Whether two lessons that no one commit exchanged are surely one, such as a lesson and its copy in an archive."""
    old, new = Wording(one, Place(0)), Wording(other, Place(1))
    return _judge(old, new) == _Evidence.SURE and _shared(old.terms, new.terms) >= _SHARED_TERMS


def _judge(old: Wording, new: Wording) -> _Evidence:
    """What IDs, counts and dates say, and where they leave it open, what the words say."""
    one, other = old.entry, new.entry
    same_id = _have_one_id(one, other)
    other_id = not (same_id or one.id_from_text or other.id_from_text)
    is_alike = _shared(old.terms, new.terms) >= _SHARED_TERMS
    has_other_day = bool(one.logged and other.logged and one.logged.day != other.logged.day)

    if other.count > one.count and (same_id or _have_one_title(one, other)):
        return _Evidence.SURE
    if one.evidence == other.evidence and not other_id:
        return _Evidence.NONE if _is_logged_again(old, new) else _Evidence.SURE
    if same_id and not one.id_is_local:
        has_other_keys = bool(one.keys and other.keys) and set(one.keys).isdisjoint(other.keys)
        is_given_out_again = not is_alike and (one.logged != other.logged or has_other_keys)
        return _Evidence.NONE if is_given_out_again else _Evidence.SURE
    if has_other_day and (old.is_truly_dated or not old.is_draft):
        # Whoever keeps a napkin renews the date of a lesson that they amend.
        is_amended = _keeps_phrases(old, new) or _is_copied_into(old, new)
        is_amended = is_amended or (is_alike and _opens_alike(one.summary, other.summary))
        return _Evidence.LIKE if one.id_from_text and is_amended else _Evidence.NONE
    if other_id:
        is_renumbered = one.logged == other.logged and _keeps_phrases(old, new)
        return _Evidence.SURE if is_renumbered else _Evidence.NONE
    if one.whole_file and other.whole_file and one.path == other.path:
        return _Evidence.SURE
    return _judge_words(old, new)


def _judge_words(old: Wording, new: Wording) -> _Evidence:
    one, other = old.entry, new.entry
    same_id, same_title = _have_one_id(one, other), _have_one_title(one, other)
    has_a_sign = same_id or same_title or (new.place == old.place and new.place.is_alone)
    kept_its_date = old.is_truly_dated and one.logged == other.logged
    shared = _shared(old.terms, new.terms)

    if kept_its_date and old.is_old and (has_a_sign or shared >= _SHARED_TERMS_IN_PLACE):
        return _Evidence.SURE
    if shared >= (_SHARED_TERMS_IN_PLACE if has_a_sign else _SHARED_TERMS):
        kept_its_heading = one.title == other.title and (kept_its_date or _is_own_title(one.title))
        return _Evidence.SURE if kept_its_heading or _keeps_phrases(old, new) else _Evidence.LIKE
    if same_id or (same_title and old.place == new.place):
        return _Evidence.PLACE
    return _Evidence.FAINT if shared >= _SHARED_TERMS_IN_PLACE else _Evidence.NONE


def _have_one_id(one: Entry, other: Entry) -> bool:
    return not one.id_from_text and one.id.casefold() == other.id.casefold()


def _have_one_title(one: Entry, other: Entry) -> bool:
    return bool(one.title) and one.title.casefold() == other.title.casefold()


def _is_logged_again(old: Wording, new: Wording) -> bool:
    """Whether a journal's only lesson gave way to the same words under a later date, though its own was true."""
    one, other = old.entry, new.entry
    is_later = one.logged is not None and other.logged is not None and other.logged.day > one.logged.day
    is_all_of_a_journal = new.place.keeps_none and new.place.is_alone and not other.whole_file
    return is_later and old.is_truly_dated and is_all_of_a_journal and other.id_from_text


def _keeps_phrases(old: Wording, new: Wording) -> bool:
    """Whether either lesson has most of the other's account, in its words and their order."""
    return any(
        len(one.own_phrases & other.phrases) >= max(_FEWEST_SHARED_TERMS, _SHARED_PHRASES * len(one.own_phrases))
        for one, other in ((old, new), (new, old))
    )


def _is_copied_into(old: Wording, new: Wording) -> bool:
    return len(old.own_phrases & new.phrases) >= max(_COPIED_PHRASES, _COPIED_PART * len(old.own_phrases))


def _opens_alike(one: str, other: str) -> bool:
    opening = words(one)[:_OPENING_WORDS]
    return opening == words(other)[:_OPENING_WORDS] and len(terms(" ".join(opening))) >= _FEWEST_SHARED_TERMS


def _phrases(text: str) -> frozenset[tuple[str, str]]:
    """Each two neighbouring words, or characters in a script without spaces."""
    return frozenset(pairwise(part for word in words(text) for part in (word if is_unspaced(word) else [word])))


def _closeness(old: Wording, new: Wording) -> float:
    same_signs = len(set(signs(old.entry)).intersection(signs(new.entry)))
    return same_signs + len(old.terms & new.terms) / (len(old.terms | new.terms) or 1)


def _is_own_title(title: str) -> bool:
    """A title such as "Note" or "Accessibility" is given to any lesson."""
    return len(terms(title)) > _FEWEST_SHARED_TERMS


def _shared(one: frozenset[Hashable], other: frozenset[Hashable]) -> float:
    """The part of the smaller set that is in both, where that is more than one member."""
    count = len(one & other)
    return count / min(len(one), len(other)) if count >= _FEWEST_SHARED_TERMS else 0


def _candidates(removed: Sequence[Wording], added: Sequence[Wording]) -> Iterator[tuple[Wording, Wording]]:
    """For each added lesson, the few removed ones that share the most signs and terms with it."""
    holders = defaultdict(list)
    for old in removed:
        for sign in (*signs(old.entry), old.place, *old.terms):
            holders[sign].append(old)
    for new in added:
        by_sign = {old: None for sign in signs(new.entry) for old in holders[sign][:_MOST_HOLDERS]}
        held = (holders.get(term, ()) for term in (new.place, *sorted(new.terms)))
        by_terms = Counter(old for olds in held if len(olds) <= _MOST_HOLDERS for old in olds)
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
