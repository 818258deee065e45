"""Chooses the words of a rule from a group's entries: the advice that best holds for all of them, and why."""

import math
import re
from collections import Counter
from collections.abc import Collection, Sequence
from functools import lru_cache

from aggregator.analysis.agreement import corrects, draws_a_contrast, is_later, is_plain_order, speaks_for
from aggregator.analysis.candidates import Wording, usable_wordings, wordings_of, worth
from aggregator.analysis.merging import within
from aggregator.analysis.model import Proposal, Remedy
from aggregator.analysis.reasons import is_damaged
from aggregator.instructions.paths import home_folder, needed_paths
from aggregator.model import ENDS_ONE_ENTRY, Entry
from aggregator.prose.distilling import as_sentence, sentences, without_strays
from aggregator.prose.opposites import are_opposite, contradicts
from aggregator.prose.stories import reverses
from aggregator.prose.words import terms

CONFLICTING_ADVICE = "conflicting-advice"
DIFFERING_ADVICE = "differing-advice"
NO_USABLE_ADVICE = "no-usable-advice"
HOME_PATH = "home-path"
REVERSED_ADVICE = "reversed-advice"

_MOST_ENTRIES = 24
_MOST_COMPARED = 8  # wordings that are checked against each other
_READ = 400  # characters of each part of an entry
_BRIEF = 6  # terms
_OPENING_CONDITION = re.compile(r"(?:When|If|Before|After|For|In|While|During) [^,]{1,150},")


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

    def ranked(self, wordings: list[Wording]) -> list[Wording]:
        """The wordings, best first."""
        if len(wordings) == 1:
            return wordings
        correcting = list(filter(draws_a_contrast, wordings))[:_MOST_COMPARED]

        def score(wording: Wording) -> float:
            is_corrected = any(corrects(later, wording) for later in correcting)
            doubts = is_corrected + self._is_for_one_case(wording.text)
            return worth(wording) * self._fit(wording.text) * 0.6**doubts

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
    usable = [wording for entry in sample for wording in usable_wordings(entry)] if current else []
    ranked = group.ranked(usable or [wording for entry in sample for wording in wordings_of(entry)])
    (best, *others), conflicts = _majority_first(ranked) if usable else (ranked[:1], False)
    left_out = None if conflicts or any(entry.keys for entry in entries) else _left_out(best, others, sample)
    second = left_out if left_out and is_plain_order(best) and is_plain_order(left_out) else None
    cautions = {
        NO_USABLE_ADVICE: not usable,
        CONFLICTING_ADVICE: conflicts,
        DIFFERING_ADVICE: left_out and not second,
        REVERSED_ADVICE: usable and len(current) < len(standing),
        HOME_PATH: usable and (home_folder(best.text) or (second and home_folder(second.in_full))),
    }
    is_given_again = any(each.text == best.text and each.entry is not best.entry for each in others)
    # Free prose often runs on to other problems. Advice that another lesson gives too is all for this one.
    topic = group.topic if best.entry.free_form and not is_given_again else frozenset()
    proposal = Proposal(
        text=best._replace(text=without_strays(best.text, topic)).in_full or next(iter(best.entry.keys), ""),
        source=best.entry,
        part=best.part,
        why=_why(best, usable) if usable and not second else "",  # a reason would hold for half of a joined rule
        headline=best.headline,
        other_wordings=_others(best, others),
        cautions=tuple(code for code, applies in cautions.items() if applies),
        missing_paths=_missing(best, missing_paths),
        topic=topic,
    )
    return _with_second(proposal, second, missing_paths) if second else proposal


def _left_out(best: Wording, others: Sequence[Wording], entries: Sequence[Entry]) -> Wording | None:
    """The best of the other lessons' advice, where the chosen wording speaks for none of them.

    Lessons that only read alike may each have a remedy of their own, and a promotion closes them all.
    """
    if any(speaks_for(best, entry) for entry in entries if entry is not best.entry):
        return None
    return next((each for each in others if each.entry is not best.entry and not corrects(best, each)), None)


def _with_second(first: Proposal, wording: Wording, missing_paths: Collection[str]) -> Proposal:
    """A proposal that goes on to another lesson's order."""
    second = Proposal(wording.in_full, wording.entry, wording.part, headline=wording.headline)
    return first._replace(
        text=f"{as_sentence(first.text)} {as_sentence(second.text)}",
        other_wordings=tuple(text for text in first.other_wordings if text != wording.text),
        missing_paths=tuple(dict.fromkeys((*first.missing_paths, *_missing(wording, missing_paths)))),
        orders=(first, second),
    )


def needs_own_words(remedy: Remedy) -> bool:
    """Whether `promote` refuses unless it is given a rule, since no usable advice holds for the lessons."""
    return not (remedy.existing or {NO_USABLE_ADVICE, DIFFERING_ADVICE}.isdisjoint(remedy.proposal.cautions))


def _standing(entries: Sequence[Entry]) -> list[Entry]:
    """The entries whose advice nobody has taken back, in them or in a later copy. Dismissed ones are a last resort."""
    withdrawn = [entry for entry in entries if entry.withdrawn or entry.status in ENDS_ONE_ENTRY]
    taken_back = {entry.advice: entry for entry in sorted(withdrawn, key=lambda each: each.order) if entry.advice}
    standing = [
        entry
        for entry in entries
        if not (entry.withdrawn or entry.status in ENDS_ONE_ENTRY)
        and (entry.advice not in taken_back or is_later(entry, taken_back[entry.advice]))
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
    return [entry for entry in entries if entry is last or is_later(entry, last)]


def _sample(entries: Sequence[Entry]) -> list[Entry]:
    """A few entries from all over the group. Higher IDs, which are the newer, come first and so win a tie."""
    ordered = sorted(entries, key=lambda entry: (entry.id, entry.summary, entry.advice, entry.rule), reverse=True)
    step = math.ceil(len(ordered) / _MOST_ENTRIES)
    distilled = [entry for at, entry in enumerate(ordered) if entry.rule and at % step]
    return ordered[::step] + distilled[:3]


@lru_cache(maxsize=256)
def _terms(text: str) -> frozenset[str]:
    return frozenset(terms(text[:_READ]))


def _majority_first(ranked: list[Wording]) -> tuple[list[Wording], bool]:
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
        if opposed[early] == opposed[late] and is_later(compared[late].entry, compared[early].entry)
    }
    order = sorted(range(len(compared)), key=lambda at: (2 * opposed[at] > len(compared), at in overruled))
    return [compared[at] for at in order] + ranked[_MOST_COMPARED:], any(opposed)


def _conflict(one: str, other: str) -> bool:
    """Whether two wordings say the opposite. In long ones, some word is nearly always turned around."""
    shorter, longer = sorted((_terms(one), _terms(other)), key=len)
    are_brief_twins = len(longer) <= _BRIEF and len(shorter & longer) > len(shorter) / 2
    return contradicts(one, other) or (are_brief_twins and are_opposite(one, other))


def _others(best: Wording, ranked: Sequence[Wording]) -> tuple[str, ...]:
    """Up to two more wordings, from other entries and in other words."""
    chosen = [best]
    for wording in ranked:
        is_new = all(wording.entry is not each.entry and wording.text.lower() != each.text.lower() for each in chosen)
        if is_new and len(chosen) < 3 and not is_damaged(wording.text):
            chosen.append(wording)
    return tuple(each.text for each in chosen[1:])


def _why(rule: Wording, wordings: Sequence[Wording]) -> str:
    """What went wrong, from the rule's own lesson or else from one that gives the same advice."""
    twins = [each for each in wordings if each is not rule and _terms(each.text) == _terms(rule.text)]
    return next(filter(None, (each.why for each in (rule, *twins))), "")


def _missing(wording: Wording, missing_paths: Collection[str]) -> tuple[str, ...]:
    paths = needed_paths(wording.text) if missing_paths else ()
    return tuple(path for path in paths if within(wording.entry.repository, path) in missing_paths)
