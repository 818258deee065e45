"""Chooses the words of a rule from a group's entries: the advice that best holds for all of them, and why."""

import math
import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from aggregator.analysis.merging import within
from aggregator.analysis.model import Proposal, Remedy
from aggregator.analysis.reasons import reason_for
from aggregator.instructions.paths import home_folder, needed_paths
from aggregator.masking import MASK
from aggregator.model import ENDS_ONE_ENTRY, Entry
from aggregator.prose.advice import kind_of
from aggregator.prose.distilling import as_sentence, leans_back, order_in, sentences, without_strays
from aggregator.prose.opposites import are_opposite, contradicts
from aggregator.prose.stories import is_story, reverses
from aggregator.prose.words import terms

CONFLICTING_ADVICE = "conflicting-advice"
NO_USABLE_ADVICE = "no-usable-advice"
HOME_PATH = "home-path"
REVERSED_ADVICE = "reversed-advice"
LABELLED = ("rule", "advice")  # the parts that an author has called advice

_MOST_ENTRIES = 24
_MOST_COMPARED = 8  # wordings that are checked against each other
_READ = 400  # characters of each part of an entry
_BRIEF = 6  # terms
_A_DOCUMENT = 700  # characters
_LONG = 320  # characters, past which a rule is worth less the longer it is
_WORTH_OF_PART = {"rule": 3.0, "advice": 1.0, "summary": 0.6, "details": 0.4, "title": 0.3}
_DANGLES = re.compile(r"\b(?:th[eo]se(?! that| wh)|above|below|[Ss]imilarly)\b|\b(?:either|too|as well)[.;]")
_CODE = re.compile(r"`[^`]+`")
_CONTRAST = re.compile(r"\b(?:instead|rather than|no longer)\b")
_OTHER_SCRIPT = re.compile(r"[^\x00-\u024f\W\d]")  # in which we know few orders
_OPENING_CONDITION = re.compile(r"(?:When|If|Before|After|For|In|While|During) [^,]{1,150},")


class _Wording(NamedTuple):
    entry: Entry
    part: str
    text: str  # the instruction in that part, less its story
    is_story: bool  # it has no instruction, so the text is the whole part

    @property
    def headline(self) -> str:
        """The lesson's headline as a sentence, where the advice goes on from it and the order needs both."""
        entry, title = self.entry, self.entry.title
        if self.part != "advice" or not (entry.free_form and " " in title and entry.summary.startswith(title)):
            return ""
        goes_on = not entry.advice.split()[0].strip("*").istitle()
        is_an_order = kind_of(title).orders or kind_of(title).says_when
        is_needed = is_an_order or leans_back(self.text) or not kind_of(self.text).orders
        is_diary = is_story(title) or kind_of(title).is_one_off or _is_damaged(title)
        return as_sentence(title) if goes_on and is_needed and not is_diary else ""

    @property
    def in_full(self) -> str:
        return f"{self.headline} {self.text}".lstrip()


class _Group:
    """Knows how many of a group's entries hold each term."""

    def __init__(self, entries: Sequence[Entry]) -> None:
        self._size = len(entries)
        holders: Counter[str] = Counter()
        if self._size > 1:
            for entry in entries:
                own = _terms(entry.title) | _terms(entry.summary) | _terms(entry.rule) | _terms(entry.advice)
                holders.update(own)
        self._weights = {term: (count - 1) ** 2 for term, count in holders.items() if count > 1}

    @property
    def topic(self) -> frozenset[str]:
        """The terms that two entries or more hold."""
        return frozenset(self._weights)

    def support(self, text: str) -> float:
        """How much of what the other entries share is in one entry's text, for its length."""
        if self._size == 1:
            return 1.0
        own = _terms(text)
        shared = sum(self._weights[term] for term in own & self._weights.keys()) / (self._size - 1) ** 2
        return (shared + 0.3) / math.sqrt(len(own) + 6)

    def ranked(self, wordings: list[_Wording]) -> list[_Wording]:
        """The wordings, best first."""
        if len(wordings) == 1:
            return wordings
        correcting = [each for each in wordings if _CONTRAST.search(each.text)][:_MOST_COMPARED]

        def score(wording: _Wording) -> float:
            is_corrected = any(_corrects(later, wording) for later in correcting)
            doubts = is_corrected + self._is_for_one_case(wording.text)
            return _worth(wording) * self._fit(wording.text) * 0.6**doubts

        return sorted(wordings, key=score, reverse=True)

    def _is_for_one_case(self, text: str) -> bool:
        """Whether a wording opens with a condition that the other entries mostly do not meet."""
        condition = _OPENING_CONDITION.match(text) if self._size > 2 else None
        own = _terms(condition[0]) if condition else frozenset()
        return len(own) > 1 and 2 * len(own & self._weights.keys()) <= len(own)

    def _fit(self, text: str) -> float:
        """The support for a wording, lessened by each of its sentences that is about something else."""
        if self._size < 3 or len(parts := sentences(text[:_READ])) < 2:
            return self.support(text)
        supports = [self.support(sentence) for sentence in parts]
        astray = sum(1 for support in supports if support < max(supports) / 4)
        return self.support(text) * 0.7**astray


def propose(entries: Sequence[Entry], missing_paths: Collection[str]) -> Proposal:
    """The rule for these entries. It depends on their words and on what was withdrawn, and not on their order."""
    standing = _standing(entries)
    current = _since_reversal(standing)
    sample = _sample(current or entries)
    group = _Group(sample)
    usable = [wording for entry in sample for wording in _usable(entry)] if current else []
    ranked = group.ranked(usable or [wording for entry in sample for wording in _wordings(entry)])
    (best, *others), conflicts = _majority_first(ranked) if usable else (ranked[:1], False)
    cautions = {
        NO_USABLE_ADVICE: not usable,
        CONFLICTING_ADVICE: conflicts,
        REVERSED_ADVICE: usable and len(current) < len(standing),
        HOME_PATH: usable and home_folder(best.text),
    }
    is_given_again = any(each.text == best.text and each.entry is not best.entry for each in others)
    # Free prose often runs on to other problems. Advice that another lesson gives too is all for this one.
    topic = group.topic if best.entry.free_form and not is_given_again else frozenset()
    return Proposal(
        text=best._replace(text=without_strays(best.text, topic)).in_full or next(iter(best.entry.keys), ""),
        source=best.entry,
        part=best.part,
        why=_why(best, usable) if usable else "",
        headline=best.headline,
        other_wordings=_others(best, others),
        cautions=tuple(code for code, applies in cautions.items() if applies),
        missing_paths=_missing(best, missing_paths),
        topic=topic,
    )


def needs_own_words(remedy: Remedy) -> bool:
    """Whether `promote` refuses unless it is given a rule, since the lessons have no usable advice."""
    return not remedy.existing and NO_USABLE_ADVICE in remedy.proposal.cautions


def _standing(entries: Sequence[Entry]) -> list[Entry]:
    """The entries whose advice nobody has taken back, in them or in a later copy. Dismissed ones are a last resort."""
    withdrawn = [entry for entry in entries if entry.withdrawn or entry.status in ENDS_ONE_ENTRY]
    taken_back = {entry.advice: entry for entry in sorted(withdrawn, key=lambda each: each.order) if entry.advice}
    standing = [
        entry
        for entry in entries
        if not (entry.withdrawn or entry.status in ENDS_ONE_ENTRY)
        and (entry.advice not in taken_back or _is_later(entry, taken_back[entry.advice]))
    ]
    return [entry for entry in standing if entry.status != "wont_fix"] or standing


def _since_reversal(entries: Sequence[Entry]) -> Sequence[Entry]:
    """The last entry that says that a decision was reversed, and those after it; or all, where none says so."""
    if len(entries) < 2:
        return entries
    reversals = [each for each in entries if any(map(reverses, (each.title, each.summary, each.advice)))]
    if not reversals:
        return entries
    last = max(reversals, key=lambda entry: entry.order)
    return [entry for entry in entries if entry is last or _is_later(entry, last)]


def _is_later(entry: Entry, other: Entry) -> bool:
    return bool(entry.logged and other.logged and entry.logged.after(other.logged))


def _sample(entries: Sequence[Entry]) -> list[Entry]:
    """A few entries from all over the group. Higher IDs, which are the newer, come first and so win a tie."""
    ordered = sorted(entries, key=lambda entry: (entry.id, entry.summary, entry.advice, entry.rule), reverse=True)
    step = math.ceil(len(ordered) / _MOST_ENTRIES)
    distilled = [entry for at, entry in enumerate(ordered) if entry.rule and at % step]
    return ordered[::step] + distilled[:3]


@lru_cache(maxsize=256)
def _terms(text: str) -> frozenset[str]:
    return frozenset(terms(text[:_READ]))


def _usable(entry: Entry) -> list[_Wording]:
    """The entry's labelled advice that is fit to be a rule or, unless some is for good, all its parts that are."""
    labelled = list(filter(_is_usable, _wordings(entry, LABELLED)))
    if any(not kind_of(each.text).is_one_off for each in labelled):
        return labelled
    return list(filter(_is_usable, _wordings(entry)))


def _wordings(entry: Entry, parts: Iterable[str] = _WORTH_OF_PART) -> list[_Wording]:
    """The instruction in each of these parts that the entry has."""
    texts = {"rule": entry.rule, "advice": entry.advice, "summary": entry.summary}
    # The advice may follow the first paragraph of plain prose, or be the Learning beside an account of a fix.
    if entry.free_form or not (entry.rule or entry.advice):
        texts["details"] = entry.details
    if entry.title != entry.summary and " " in entry.title:
        texts["title"] = entry.title
    orders = {part: order_in(text, whole=part in LABELLED) for part in parts if (text := texts.get(part))}
    wordings = [_Wording(entry, part, order or texts[part], is_story=not order) for part, order in orders.items()]
    return wordings or [_Wording(entry, "summary", "", is_story=True)]


def _is_usable(wording: _Wording) -> bool:
    """Advice is taken to be an instruction unless it shows otherwise; a summary or a title has to show it."""
    kind = kind_of(wording.text)
    if wording.part == "rule":
        return not kind.says_nothing
    is_to_do = kind.is_to_do and not (wording.part == "advice" and kind.is_general)
    if kind.says_nothing or kind.skips_a_check or is_to_do or wording.is_story or wording.entry.kind == "FEAT":
        return False
    if wording.entry.whole_file and not _leads_with_an_order(wording):
        return False
    if wording.part == "title" and wording.entry.advice and not kind.says_when:
        return False  # it names the work that the advice tells of
    if wording.part == "advice":
        return kind.orders or not (kind.tells_of_a_fix or kind.describes or leans_back(wording.text))
    if wording.part == "details" and not (kind.opens_with_order or kind.says_when):
        return False  # amid an account, an order has to stand out
    # What it points back to has to be in its reason.
    return kind.orders and not kind.tells_of_a_repair and (not leans_back(wording.text) or bool(_why(wording, ())))


def _leads_with_an_order(wording: _Wording) -> bool:
    """A whole document that does not come to the point at once is mostly a design note."""
    opening = sentences(wording.text)[:2]
    if wording.part not in LABELLED:
        return kind_of(opening[0]).opens_with_order
    return any(kind_of(each).orders or _OTHER_SCRIPT.search(each) for each in opening)


def _worth(wording: _Wording) -> float:
    """How good a rule the wording makes, whatever it is about."""
    kind, text = kind_of(wording.text), wording.text
    factors = (
        (kind.says_when, 1.25),
        (kind.opens_with_order, 1.2),
        (not kind.orders, 0.7),
        (kind.only_forbids, 0.8),
        (kind.is_one_off, 0.6),
        (kind.is_to_do, 0.6),
        (kind.is_hedged, 0.6),
        (kind.tells_of_a_fix, 0.5),
        (kind.says_nothing, 0.01),
        (len(text) > _LONG, max(_LONG / max(len(text), 1), 0.55)),
        (len(text) > _A_DOCUMENT, 0.5),
        (leans_back(wording.in_full), 0.6),
        (_DANGLES.search(text), 0.7),
        (wording.entry.gone, 0.8),
        (home_folder(text), 0.3),
        (_is_damaged(text), 0.1),
    )
    return _WORTH_OF_PART[wording.part] * math.prod(factor for applies, factor in factors if applies)


def _corrects(later: _Wording, earlier: _Wording) -> bool:
    """Whether a later wording takes up a name from an earlier one, and sets a new name beside it."""
    if not _is_later(later.entry, earlier.entry):
        return False
    new, old = (set(_CODE.findall(each.text)) for each in (later, earlier))
    return bool(old) and old < new


def _is_damaged(text: str) -> bool:
    return MASK in text or "\N{REPLACEMENT CHARACTER}" in text


def _majority_first(ranked: list[_Wording]) -> tuple[list[_Wording], bool]:
    """The wordings with those that most others contradict moved down, and whether any two contradict each other."""
    compared = ranked[:_MOST_COMPARED]
    if len({id(each.entry) for each in compared}) < 2:
        return ranked, False
    opposed = [0] * len(compared)
    pairs = []
    for one, wording in enumerate(compared):
        for other in range(one):
            if compared[other].entry is not wording.entry and _conflict(wording.text, compared[other].text):
                opposed[one] += 1
                opposed[other] += 1
                pairs.append((one, other))
    # Where as many speak for one side as for the other, the later word stands.
    overruled = {
        early
        for pair in pairs
        for early, late in (pair, pair[::-1])
        if opposed[early] == opposed[late] and _is_later(compared[late].entry, compared[early].entry)
    }
    order = sorted(range(len(compared)), key=lambda at: (2 * opposed[at] > len(compared), at in overruled))
    return [compared[at] for at in order] + ranked[_MOST_COMPARED:], any(opposed)


def _conflict(one: str, other: str) -> bool:
    """Whether two wordings say the opposite. In long ones, some word is nearly always turned around."""
    shorter, longer = sorted((_terms(one), _terms(other)), key=len)
    are_brief_twins = len(longer) <= _BRIEF and len(shorter & longer) > len(shorter) / 2
    return contradicts(one, other) or (are_brief_twins and are_opposite(one, other))


def _others(best: _Wording, ranked: Sequence[_Wording]) -> tuple[str, ...]:
    """Up to two more wordings, from other entries and in other words."""
    chosen = [best]
    for wording in ranked:
        is_new = all(wording.entry is not each.entry and wording.text.lower() != each.text.lower() for each in chosen)
        if is_new and len(chosen) < 3 and not _is_damaged(wording.text):
            chosen.append(wording)
    return tuple(each.text for each in chosen[1:])


def _why(rule: _Wording, wordings: Sequence[_Wording]) -> str:
    """What went wrong, from the rule's own lesson or else from one that gives the same advice."""
    twins = [each for each in wordings if each is not rule and _terms(each.text) == _terms(rule.text)]
    return next(filter(None, (reason_for(each.in_full, each.entry, each.part) for each in (rule, *twins))), "")


def _missing(wording: _Wording, missing_paths: Collection[str]) -> tuple[str, ...]:
    paths = needed_paths(wording.text) if missing_paths else ()
    return tuple(path for path in paths if within(wording.entry.repository, path) in missing_paths)
