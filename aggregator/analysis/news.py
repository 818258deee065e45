"""Single lessons that need attention although nothing recurs yet: those that went against a rule."""

from collections.abc import Iterable
from typing import NamedTuple

from aggregator.analysis.model import Analysis, ExistingRule, Occurrence, Problem
from aggregator.analysis.remedies import seen_since
from aggregator.model import PROMOTED_STATUSES

_ANSWERED = (*PROMOTED_STATUSES, "wont_fix", "superseded", "retired")


class Breach(NamedTuple):
    """A lesson that was logged while an instruction file seemed to have a rule for it."""

    lesson: Occurrence
    rule: ExistingRule


def find_breaches(analysis: Analysis, findings: Iterable[Problem], first_day: int) -> tuple[Breach, ...]:
    """The breaches since a day that no finding shows, newest first."""
    shown = {each.entry.place for finding in findings for each in finding.members}
    breaches = []
    for lesson in reversed(analysis.occurrences):
        entry = lesson.entry
        if not entry.last_seen or entry.last_seen.day < first_day or lesson.status in _ANSWERED:
            continue
        rule = _rule_for(lesson, analysis)
        if rule and entry.place not in shown and seen_since(rule, [entry]):
            breaches.append(Breach(lesson, rule))
    return tuple(breaches)


def _rule_for(lesson: Occurrence, analysis: Analysis) -> ExistingRule | None:
    for key in lesson.entry.keys:
        problem = analysis.problems.get(key)
        if problem and problem.remedy.existing and not problem.outcome:
            return problem.remedy.existing
    return analysis.existing_rules.get(lesson.entry.location)
