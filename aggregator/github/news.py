"""Tells whether a report differs from an earlier one, and whether it has anything to say that the other had not."""

import json
from collections.abc import Sequence

from aggregator.analysis.agenda import Agenda
from aggregator.analysis.model import Problem
from aggregator.github import shown
from aggregator.github.plan import short_hash


def items(agenda: Agenda) -> dict[str, int]:
    """All that a person would want to hear of, each by a name that lasts and with a number that only grows."""
    found = {}
    for problem in agenda.to_decide:
        if problem.kind != "stale":
            found[problem.key] = problem.tally.recurrences
        if problem.kind in ("ready", "came_back"):
            found[f"{problem.kind} {problem.key}"] = 1
        if outcome := problem.outcome:
            found[f"broken {problem.key} {outcome.promoted_on}"] = outcome.since + len(outcome.hits)
    for lesson, _ in agenda.breaches:
        found[f"against a rule {lesson.entry.evidence}"] = lesson.entry.count
    for upkeep in agenda.upkeep:
        found[f"{upkeep.code} {upkeep.path} {shown.of_text(upkeep.rule)}"] = 1
    return found


def has_news(now: dict[str, int], before: dict[str, int]) -> bool:
    """That a finding went, or went stale, is no news."""
    return any(count > before.get(name, 0) for name, count in now.items())


def digest(agenda: Agenda, boxes: str, refusals: Sequence[str] = ()) -> str:
    """A hash that is the same for two reports with the same findings and the same way to decide on them."""
    problems = sorted(json.dumps(_substance(problem)) for problem in agenda.to_decide)
    return short_hash(json.dumps([problems, items(agenda), boxes, *refusals], sort_keys=True))


def _substance(problem: Problem) -> list[object]:
    """What makes one finding differ from another. Locations and ages change when nothing has happened."""
    counted = problem.tally
    return [
        [problem.kind, problem.key, problem.priority, len(problem.occurrences), len(problem.lookalikes)],
        [counted.recurrences, counted.distinct_tasks, counted.window.sightings, counted.window.tasks],
        [problem.remedy.gap_type, shown.of_problem(problem)],
    ]
