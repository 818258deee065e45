"""The report's item for one problem or entry, in each of its lists."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from aggregator.analysis.agenda import Agenda
from aggregator.analysis.model import (
    ExistingRule,
    Occurrence,
    Outcome,
    Problem,
    Proposal,
    Tally,
    highest_priority,
    repositories_of,
)
from aggregator.analysis.news import Breach
from aggregator.model import Upkeep, iso_day
from aggregator.report import words
from aggregator.report.steps import Steps

WEEKS = 12

Item = dict[str, Any]


class Items:
    """Writes the items of one report."""

    def __init__(self, agenda: Agenda) -> None:
        self._analysis = agenda.analysis
        self._settings = agenda.settings
        self._steps = Steps(agenda.settings, agenda.scan)
        self._repeat_of = {id(each): problem for problem in agenda.groups for each in problem.members}

    def finding(self, problem: Problem) -> Item:
        """The item for the list `findings`. One that came back also has the lessons from before it was closed."""
        counted = problem.tally
        lessons = problem.occurrences
        if problem.kind == "came_back":
            lessons = problem.members
        item: Item = {
            "key": problem.key,
            "kind": problem.kind,
            "basis": problem.basis,
            "recurrence_count": counted.recurrences,
            "distinct_tasks": counted.distinct_tasks,
            "distinct_days": counted.days,
            "last_seen": _day(counted.last_seen),
            "entries": [_entry(each) for each in lessons],
            "next_steps": self._steps.of(problem),
        }
        if problem.members:
            item |= _proposal(problem.remedy.proposal)
        return item | _check(problem.outcome) | _existing(problem.remedy.existing) | _repositories(lessons)

    def pattern(self, problem: Problem) -> Item:
        """The item for whichever list of patterns the key is in."""
        if problem.verdict == "history":
            item = _closed(problem)
        elif problem.verdict == "promotion_ready":
            item = _live(problem) | self._ready(problem)
        else:
            item = _live(problem) | self._not_ready(problem)
        if problem.outcome:
            item |= _outcome(problem.outcome)
        if as_if_open := self._analysis.awaiting_eval.get(problem.key):
            item = self._as_eval_candidate(item, as_if_open)
        return item | _existing(problem.remedy.existing) | _repositories(problem.strict.occurrences or problem.keyed)

    def repeat(self, problem: Problem) -> Item:
        """The item for the list `repeats`."""
        counted = problem.loose
        item = {
            "suggested_key": problem.key,
            "basis": repeat_basis(problem),
            "shared_terms": list(problem.shared_terms),
            "recurrence_count": counted.recurrences,
            "distinct_tasks": counted.distinct_tasks,
            "distinct_days": counted.days,
            "tasks": list(counted.tasks),
            "meets_threshold": not counted.window.misses(self._settings.threshold),
            "gap_type": problem.remedy.gap_type,
            "gap_reason": problem.remedy.gap_reason,
            **_proposal(problem.remedy.proposal),
            "next_steps": self._steps.promote(problem) if counted.live else [],
            "entries": [_entry(each) for each in problem.members],
        }
        return item | _existing(problem.remedy.existing) | _repositories(problem.members)

    def ungrouped(self, occurrence: Occurrence) -> Item:
        """The item for an entry with no key."""
        item = _entry(occurrence)
        del item["commit"]
        item["recommendation"] = "Assign pattern_key for future tracking"
        if repeat := self._repeat_of.get(id(occurrence)):
            item["recommendation"] = f"Assign pattern_key {repeat.key} for future tracking"
        return item | _existing(self._analysis.existing_rules.get(item["location"]))

    def breach(self, breach: Breach) -> Item:
        """The item for a new lesson that goes against a rule."""
        return {"entry": _entry(breach.lesson), "next_steps": [self._steps.enforce(breach.rule)]} | _existing(
            breach.rule
        )

    def upkeep(self, upkeep: Upkeep) -> Item:
        """The item for something in an instruction file that wants tidying."""
        steps = self._steps.retire(upkeep)
        return {"code": upkeep.code, "location": upkeep.location, "message": upkeep.message, "next_steps": steps}

    def _ready(self, problem: Problem) -> Item:
        return {
            "weekly_sightings": weekly_sightings(problem.strict, self._settings.scan_date.toordinal()),
            "next_steps": self._steps.promote(problem),
        }

    def _not_ready(self, problem: Problem) -> Item:
        settings = self._settings
        item: Item = {"needs": words.needs(problem.strict, settings.threshold)}
        if hint := words.tasks_hint(problem.strict, settings.threshold, settings.lineage):
            item["hint"] = hint
        if problem.verdict == "stale":
            item["recommendation"] = f"Dismiss — not seen in {settings.stale_days}+ days"
            item["next_steps"] = self._steps.dismiss(problem)
        return item

    def _as_eval_candidate(self, item: Item, as_if_open: Problem) -> Item:
        """A promoted pattern's item with every field of a ready one, so that whoever writes eval cases can use it."""
        if not as_if_open.strict.live or _is_feature_request(as_if_open):
            return item
        fields = _live(as_if_open) | self._ready(as_if_open)
        fields["next_steps"] = self._steps.decide("promote", as_if_open.key, as_if_open.members, ["--eval"])
        return fields | item | {"eval_candidate": True}


def repeat_basis(problem: Problem) -> str:
    """What joins all the lessons of a problem, in the words of the list `repeats`."""
    if problem.is_reviewed:
        return "review"
    return "key" if len(problem.keyed) == len(problem.members) else "similarity"


def weekly_sightings(counted: Tally, today: int) -> list[int]:
    """The live sightings in each of the twelve weeks up to the scan date, oldest first."""
    weeks = [0] * WEEKS
    for each in counted.live:
        for sighting in each.sightings:
            if sighting.day is None:
                continue
            weeks_ago = max(today - sighting.day, 0) // 7
            if weeks_ago < WEEKS:
                weeks[WEEKS - 1 - weeks_ago] += sighting.times
    return weeks


def _live(problem: Problem) -> Item:
    counted = problem.strict
    entries = [each.entry for each in counted.occurrences]
    areas = Counter(entry.area for entry in entries if entry.area)
    return {
        "pattern_key": problem.key,
        "recurrence_count": counted.recurrences,
        "distinct_tasks": counted.distinct_tasks,
        "distinct_days": counted.days,
        "window_days": counted.window.last - counted.window.first,
        "priority": highest_priority(counted.occurrences),
        "gap_type": problem.remedy.gap_type,
        "gap_reason": problem.remedy.gap_reason,
        "area": max(areas, key=areas.__getitem__, default="unknown"),
        "reopened": counted.reopened,
        "last_seen": _day(counted.last_seen),
        "tasks": list(counted.tasks),
        "evidence": [f"{entry.label}: {entry.summary}" for entry in entries],
        **_locations(counted.occurrences),
        "recommended_action": words.action(problem.remedy),
        **_proposal(problem.remedy.proposal),
        "eval_candidate": problem.verdict == "promotion_ready" and not _is_feature_request(problem),
    }


def _is_feature_request(problem: Problem) -> bool:
    return all(each.entry.kind == "FEAT" for each in problem.strict.occurrences)


def _closed(problem: Problem) -> Item:
    keyed = problem.keyed
    status, closed_on = keyed[-1].status if keyed else "promoted", None
    if boundary := problem.strict.boundary:
        status, closed_on = boundary.status, iso_day(boundary.moment.day)
    return {"pattern_key": problem.key, "status": status, "closed_on": closed_on, **_locations(keyed)}


def _locations(occurrences: Sequence[Occurrence]) -> Item:
    """Where each entry stands and, if any is only in history, the commit of each."""
    item: Item = {"locations": [each.entry.location for each in occurrences]}
    if any(each.entry.gone for each in occurrences):
        item["commits"] = [_commit(each) for each in occurrences]
    return item


def _entry(occurrence: Occurrence) -> Item:
    entry = occurrence.entry
    return {
        "id": entry.label,
        "location": entry.location,
        "commit": _commit(occurrence),
        "status": occurrence.status,
        "summary": entry.summary,
    }


def _commit(occurrence: Occurrence) -> str | None:
    return occurrence.entry.gone.commit if occurrence.entry.gone else None


def _proposal(proposal: Proposal) -> Item:
    return {
        "suggested_rule": proposal.text,
        "why": proposal.why,
        "other_wordings": list(proposal.other_wordings),
        "cautions": [*proposal.cautions, *proposal.missing_paths],
    }


def _outcome(outcome: Outcome) -> Item:
    return {
        "promoted_on": iso_day(outcome.promoted_on),
        "sightings_before": outcome.before,
        "sightings_since": outcome.since,
        "similar_since": [_entry(each) for each in outcome.similar_since],
        "days_since_promotion": outcome.days,
        "rule_outcome": outcome.verdict,
        "broke_on": _day(outcome.broke_on),
        **_check(outcome),
    }


def _check(outcome: Outcome | None) -> Item:
    if not (outcome and outcome.check):
        return {}
    hits = [{"location": hit.location, "commit": hit.commit, "day": iso_day(hit.when.day)} for hit in outcome.hits]
    check = outcome.check
    return {"check": {"path": check.path, "kind": check.kind, "commits_checked": outcome.commits_checked, "hits": hits}}


def _existing(existing: ExistingRule | None) -> Item:
    if existing is None:
        return {}
    since = iso_day(existing.since.day) if existing.since else None
    return {"existing_rule": {"location": existing.rule.location, "text": existing.rule.text, "since": since}}


def _repositories(occurrences: Iterable[Occurrence]) -> Item:
    names = repositories_of(occurrences)
    return {"repositories": names} if names else {}


def _day(day: int | None) -> str | None:
    return None if day is None else iso_day(day)
