"""Chooses the words of a rule from a group's entries: the advice that best holds for all of them, and why."""

import math
import re
from collections import Counter
from collections.abc import Collection, Sequence
from functools import lru_cache
from typing import NamedTuple

from aggregator.analysis.advice import Kind, kind_of, tells_what_went_wrong
from aggregator.analysis.likeness.words import terms
from aggregator.analysis.merging import within
from aggregator.analysis.model import Proposal, Remedy
from aggregator.analysis.opposites import are_opposite
from aggregator.instructions.paths import needed_paths
from aggregator.masking import MASK
from aggregator.model import Entry

CONFLICTING_ADVICE = "conflicting-advice"
NO_USABLE_ADVICE = "no-usable-advice"

_MOST_ENTRIES = 24
_MOST_COMPARED = 8  # wordings that are checked against each other
_READ = 400  # characters of each part of an entry
_LONGEST_WHY = 200
_WITHDRAWN = ("wont_fix", "superseded", "retired")
_WORTH_OF_PART = {"rule": 3.0, "advice": 1.0, "summary": 0.7, "details": 0.5, "title": 0.4}
_SENTENCE_END = re.compile(r"(?<=[^.\s][.!?])(?<!\b[ei]\.[ge]\.)(?<!\bvs\.)\s+(?=[^a-z])|(?<=[。！？])")
_CLAUSE_END = re.compile(r"[;:]\s|\s[—–]\s|[；：]")


class _Wording(NamedTuple):
    entry: Entry
    part: str
    text: str
    kind: Kind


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
        return sorted(wordings, key=lambda each: _worth(each) * self._fit(each.text), reverse=True)

    def _fit(self, text: str) -> float:
        """The support for a wording, lessened by each of its sentences that is about something else."""
        if self._size < 3 or len(sentences := _SENTENCE_END.split(text[:_READ])) < 2:
            return self.support(text)
        supports = [self.support(sentence) for sentence in sentences if sentence]
        astray = sum(1 for support in supports if support < max(supports) / 4)
        return self.support(text) * 0.7**astray


def propose(entries: Sequence[Entry], missing_paths: Collection[str]) -> Proposal:
    """The rule for these entries. It depends on their words and on what was withdrawn, and not on their order."""
    entries = _sample(entries)
    group = _Group(entries)
    wordings = [wording for entry in entries for wording in _wordings(entry)]
    if usable := list(filter(_is_usable, wordings)):
        (best, *others), conflicts = _majority_first(group.ranked(usable))
        cautions = [CONFLICTING_ADVICE] if conflicts else []
    else:
        best, others = group.ranked(wordings)[0], []
        cautions = [NO_USABLE_ADVICE]
    return Proposal(
        text=best.text or next(iter(best.entry.keys), ""),
        source=best.entry,
        part=best.part,
        why=_why(entries, group, best),
        other_wordings=_others(best, others),
        cautions=tuple(cautions),
        missing_paths=_missing(best, missing_paths),
    )


def needs_own_words(remedy: Remedy) -> bool:
    """Whether `promote` refuses unless it is given a rule, since the lessons have no usable advice."""
    return not remedy.existing and NO_USABLE_ADVICE in remedy.proposal.cautions


def _sample(entries: Sequence[Entry]) -> list[Entry]:
    """A few entries from all over the group. Higher IDs, which are the newer, come first and so win a tie."""
    standing = [entry for entry in entries if entry.status not in _WITHDRAWN] or entries
    ordered = sorted(standing, key=lambda entry: (entry.id, entry.summary, entry.advice, entry.rule), reverse=True)
    step = math.ceil(len(ordered) / _MOST_ENTRIES)
    distilled = [entry for at, entry in enumerate(ordered) if entry.rule and at % step]
    return ordered[::step] + distilled[:3]


@lru_cache(maxsize=256)
def _terms(text: str) -> frozenset[str]:
    return frozenset(terms(text[:_READ]))


def _wordings(entry: Entry) -> list[_Wording]:
    """The entry's labelled advice and, unless that is fit to be a rule, its other parts."""
    labelled = _judged(entry, {"rule": entry.rule, "advice": entry.advice})
    if any(_is_usable(each) and not each.kind.is_one_off for each in labelled):
        return labelled
    parts = {}
    # The advice may follow the first paragraph of plain prose, or be the Learning beside an account of a fix.
    if entry.form != "entries" and not entry.details.endswith("…"):
        parts["details"] = entry.details
    if entry.title != entry.summary and " " in entry.title:
        parts["title"] = entry.title
    return [*labelled, _Wording(entry, "summary", entry.summary, kind_of(entry.summary)), *_judged(entry, parts)]


def _judged(entry: Entry, parts: dict[str, str]) -> list[_Wording]:
    return [_Wording(entry, part, text, kind_of(text)) for part, text in parts.items() if text]


def _is_usable(wording: _Wording) -> bool:
    """Advice is taken to be an instruction unless it shows otherwise; a summary or a title has to show it."""
    kind = wording.kind
    if wording.part == "rule":
        return not kind.says_nothing
    if kind.says_nothing or kind.is_to_do or wording.entry.kind == "FEAT":
        return False
    if wording.part == "advice":
        return not kind.tells_of_a_fix or kind.orders
    return kind.orders and not kind.tells_of_a_fix


def _worth(wording: _Wording) -> float:
    """How good a rule the wording makes, whatever it is about."""
    kind, text = wording.kind, wording.text
    factors = (
        (kind.says_when, 1.25),
        (not kind.orders, 0.7),
        (kind.is_one_off, 0.6),
        (kind.tells_of_a_fix, 0.5),
        (kind.says_nothing, 0.01),
        (len(text) > 450, 0.7),
        (_is_damaged(text), 0.1),
    )
    return _WORTH_OF_PART[wording.part] * math.prod(factor for applies, factor in factors if applies)


def _is_damaged(text: str) -> bool:
    return MASK in text or "\N{REPLACEMENT CHARACTER}" in text


def _majority_first(ranked: list[_Wording]) -> tuple[list[_Wording], bool]:
    """The wordings with those that most others contradict moved down, and whether any two contradict each other."""
    compared = ranked[:_MOST_COMPARED]
    if len({id(each.entry) for each in compared}) < 2:
        return ranked, False
    opposed = [0] * len(compared)
    for one, wording in enumerate(compared):
        for other in range(one):
            if compared[other].entry is not wording.entry and _conflict(wording.text, compared[other].text):
                opposed[one] += 1
                opposed[other] += 1
    order = sorted(range(len(compared)), key=lambda at: 2 * opposed[at] > len(compared))
    return [compared[at] for at in order] + ranked[_MOST_COMPARED:], any(opposed)


def _conflict(one: str, other: str) -> bool:
    """Whether two wordings are about much the same thing, and say the opposite of it."""
    shorter, longer = sorted((_terms(one), _terms(other)), key=len)
    return len(shorter & longer) > len(shorter) / 2 and are_opposite(one, other)


def _others(best: _Wording, ranked: Sequence[_Wording]) -> tuple[str, ...]:
    """Up to two more wordings, from other entries and in other words."""
    chosen = [best]
    for wording in ranked:
        is_new = all(wording.entry is not each.entry and wording.text.lower() != each.text.lower() for each in chosen)
        if is_new and not _is_damaged(wording.text):
            chosen.append(wording)
        if len(chosen) == 3:
            break
    return tuple(each.text for each in chosen[1:])


def _why(entries: Sequence[Entry], group: _Group, rule: _Wording) -> str:
    """The opening of the most central summary that tells what went wrong. It is empty where none does briefly."""

    def centrality(opening: str) -> float:
        """A reason that has nothing to do with the rule's own words would only puzzle."""
        return group.support(opening) * (1 + min(len(_terms(opening) & _terms(rule.text)), 3))

    openings = [_opening(entry.summary) for entry in entries]
    if len(openings) > 1:
        openings.sort(key=centrality, reverse=True)
    return next((opening for opening in openings if opening and _is_a_reason(opening, rule)), "") or _headline(rule)


def _headline(rule: _Wording) -> str:
    """The opening of the rule's own summary, if the rule has none of its words and so may not say what it is about."""
    opening = _opening(rule.entry.summary)
    if rule.part not in ("rule", "advice") or _is_damaged(opening) or _terms(opening) & _terms(rule.text):
        return ""
    return opening


def _is_a_reason(opening: str, rule: _Wording) -> bool:
    """Where summaries are themselves advice, as in a list of lessons, one has to show that it is an account."""
    if opening[:40] in rule.text or _is_damaged(opening) or kind_of(opening).orders:
        return False
    return rule.part in ("rule", "advice") or tells_what_went_wrong(opening)


def _opening(summary: str) -> str:
    """The first sentence or, where that is long, its first clause. It is empty if that would cut a piece of code."""
    opening = _SENTENCE_END.split(summary, maxsplit=1)[0]
    if len(opening) > _LONGEST_WHY:
        opening = _CLAUSE_END.split(opening, maxsplit=1)[0]
    is_a_name = opening.isascii() and len(opening.split()) < 3
    if len(opening) > _LONGEST_WHY or opening.count("`") % 2 or is_a_name:
        return ""
    return opening.strip()


def _missing(wording: _Wording, missing_paths: Collection[str]) -> tuple[str, ...]:
    if not missing_paths:
        return ()
    return tuple(path for path in needed_paths(wording.text) if within(wording.entry.repository, path) in missing_paths)
