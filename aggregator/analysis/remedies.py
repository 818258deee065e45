"""Finds, for each key, the rule that we propose, the rule that exists, and why the agent went wrong."""

from collections.abc import Collection, Mapping, Sequence
from functools import cache, partial

from aggregator.analysis.closings import Closings
from aggregator.analysis.coverage import Coverage
from aggregator.analysis.gaps import gap_type
from aggregator.analysis.model import ExistingRule, Occurrence, Problem, Proposal, Remedy, Tally
from aggregator.analysis.occurrences import last_promotion
from aggregator.analysis.trouble import tell_of_mistakes
from aggregator.analysis.wording import DIFFERING_ADVICE, propose
from aggregator.model import Entry
from aggregator.prose.advice import kind_of

# A description may have a "never" somewhere in it, but a rule gives its order within this many characters.
_OPENING_OF_A_RULE = 120


class Remedies:
    """Chooses a key's rule from all its entries, open or closed, so that no option of a scan changes it."""

    def __init__(self, coverage: Coverage, missing_paths: Collection[str], wordings: Mapping[str, str]) -> None:
        self._wordings = wordings  # those that reviews gave, by key
        self._coverage = coverage
        self._missing_paths = frozenset(missing_paths)

    def find(
        self, key: str, members: Sequence[Occurrence], counted: Tally, closings: Closings, *, named: bool = False
    ) -> Remedy:
        """The remedy for a problem's lessons, of which these sightings were counted.

        Where a person has `named` the lessons, they are one problem however their advice differs.
        """
        entries = _telling_entries(key, members)
        existing = self._coverage.of_group(key, entries)
        live = [occurrence.entry for occurrence in counted.occurrences]
        seen_in = {entry.repository for entry in live if entry.last_seen}
        promotion = last_promotion(closings.events(seen_in))
        gap, reason = gap_type(_newest_first(live), promotion, seen_since(existing, live))
        return Remedy(gap, reason, cache(partial(self._propose, key, entries, named)), existing)

    def _propose(self, key: str, entries: Sequence[Entry], named: bool) -> Proposal:
        proposal = propose(entries, self._missing_paths)
        if wording := self._wordings.get(key):
            return Proposal(wording, proposal.source, "review", proposal.why)
        if named:
            return proposal._replace(cautions=tuple(code for code in proposal.cautions if code != DIFFERING_ADVICE))
        return proposal


def _telling_entries(key: str, members: Sequence[Occurrence]) -> list[Entry]:
    """The entries that have the key. Where they are too few to tell what recurs, their lookalikes too."""
    keyed = [each.entry for each in members if key in each.entry.keys]
    if len(keyed) > 1:
        return keyed
    return [each.entry for each in members]


def seen_since(existing: ExistingRule | None, entries: Sequence[Entry]) -> bool:
    """Whether any of the entries was seen when the rule was already there."""
    if not (existing and existing.since):
        return False
    here = [entry for entry in entries if entry.repository == existing.rule.repository]
    return any(entry.last_seen and entry.last_seen.after(existing.since) for entry in here)


def went_against(existing: ExistingRule, entries: Sequence[Entry]) -> bool:
    """Whether lessons broke a rule that was there. A fact that an instruction file also states breaks none."""
    if not seen_since(existing, entries):
        return False
    if existing.tracked:
        return True
    is_a_rule = bool(existing.rule.trackers) or kind_of(existing.rule.text[:_OPENING_OF_A_RULE]).orders
    return is_a_rule and tell_of_mistakes(entries)


def needs_a_check(problem: Problem) -> bool:
    """Whether a problem happened in spite of its rule, and the rule has no check."""
    if not problem.remedy.existing or (problem.outcome and problem.outcome.check):
        return False
    return problem.is_broken or went_against(problem.remedy.existing, [each.entry for each in problem.occurrences])


def _newest_first(oldest_first: Sequence[Entry]) -> list[Entry]:
    """Undated entries stay last."""
    dated = [entry for entry in reversed(oldest_first) if entry.logged]
    return dated + [entry for entry in oldest_first if not entry.logged]
