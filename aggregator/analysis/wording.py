"""Chooses the words of a rule from a group's entries: the advice that best holds for all of them, and why."""

import math
from collections.abc import Collection, Sequence

from aggregator.analysis.agreement import can_be_joined, corrects, is_later, speaks_for
from aggregator.analysis.candidates import Wording, usable_wordings, wordings_of
from aggregator.analysis.model import Proposal, Remedy
from aggregator.analysis.ranking import Ranking, opening_terms
from aggregator.analysis.reasons import is_damaged
from aggregator.instructions.paths import home_folder
from aggregator.model import ENDS_ONE_ENTRY, Entry
from aggregator.prose.distilling import as_sentence
from aggregator.prose.opposites import are_opposite, contradicts
from aggregator.prose.stories import reverses
from aggregator.prose.strays import without_strays

CONFLICTING_ADVICE = "conflicting-advice"
DIFFERING_ADVICE = "differing-advice"
NO_USABLE_ADVICE = "no-usable-advice"
HOME_PATH = "home-path"
REVERSED_ADVICE = "reversed-advice"

_MOST_ENTRIES = 24
_MOST_COMPARED = 8  # wordings that are checked against each other
_BRIEF = 6  # terms


def propose(entries: Sequence[Entry], missing_paths: Collection[str]) -> Proposal:
    """The rule for these entries. It depends on their words and on what was withdrawn, and not on their order."""
    standing = _standing(entries)
    current = _since_reversal(standing)
    sample = _sample(current or entries)
    ranking = Ranking(sample, missing_paths)
    usable = [wording for entry in sample for wording in usable_wordings(entry)] if current else []
    ranked = ranking.best_first(usable or [wording for entry in sample for wording in wordings_of(entry)])
    (best, *others), conflicts = _majority_first(ranked) if usable else (ranked[:1], False)
    left_out = None if conflicts or any(entry.keys for entry in entries) else _left_out(best, others, sample)
    second = left_out if left_out and can_be_joined(best, left_out) else None
    cautions = {
        NO_USABLE_ADVICE: not usable,
        CONFLICTING_ADVICE: conflicts,
        DIFFERING_ADVICE: left_out and not second,
        REVERSED_ADVICE: usable and len(current) < len(standing),
        HOME_PATH: usable and (home_folder(best.text) or (second and home_folder(second.in_full))),
    }
    is_given_again = any(each.text == best.text and each.entry is not best.entry for each in others)
    # Free prose often runs on to other problems. Advice that another lesson gives too is all for this one.
    topic = ranking.topic if best.entry.free_form and not is_given_again else frozenset()
    proposal = Proposal(
        text=best._replace(text=without_strays(best.text, topic)).in_full or next(iter(best.entry.keys), ""),
        source=best.entry,
        part=best.part,
        why=_why(best, usable) if usable and not second else "",  # a reason would hold for half of a joined rule
        headline=best.headline,
        other_wordings=_others(best, others),
        cautions=tuple(code for code, applies in cautions.items() if applies),
        missing_paths=best.paths_among(missing_paths),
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
        missing_paths=tuple(dict.fromkeys((*first.missing_paths, *wording.paths_among(missing_paths)))),
        orders=(first, second),
    )


def needs_own_words(remedy: Remedy) -> bool:
    """Whether `promote` refuses unless it is given a rule, since no usable advice holds for the lessons."""
    return not (remedy.existing or {NO_USABLE_ADVICE, DIFFERING_ADVICE}.isdisjoint(remedy.proposal.cautions))


def _standing(entries: Sequence[Entry]) -> list[Entry]:
    """The entries whose advice nobody has taken back, in them or in a later copy. Dismissed ones are a last resort."""
    withdrawn = [entry for entry in entries if entry.withdrawn or entry.status in ENDS_ONE_ENTRY]
    taken_back = {entry.advice: entry for entry in sorted(withdrawn, key=lambda each: each.order) if entry.advice}
    titles = [opening_terms(entry.title) for entry in withdrawn]
    standing = [
        entry
        for entry in entries
        if not (entry.withdrawn or entry.status in ENDS_ONE_ENTRY)
        and (entry.advice not in taken_back or is_later(entry, taken_back[entry.advice]))
        and not (entry.gone and _has_title_among(entry, titles))
    ]
    return [entry for entry in standing if entry.status != "wont_fix"] or standing


def _has_title_among(entry: Entry, titles: Sequence[frozenset[str]]) -> bool:
    """Whether one of these titles is the entry's own, but for a tag. It was then written in the entry's place."""
    own = opening_terms(entry.title)
    return len(own) > 2 and any(own <= title and len(title) <= len(own) + 2 for title in titles)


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
    shorter, longer = sorted((opening_terms(one), opening_terms(other)), key=len)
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
    twins = [each for each in wordings if each is not rule and opening_terms(each.text) == opening_terms(rule.text)]
    return next(filter(None, (each.why for each in (rule, *twins))), "")
