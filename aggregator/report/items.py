"""The report's item for one pattern, repeat or entry."""

from collections.abc import Iterable
from typing import Any

from aggregator.analysis.agenda import Agenda
from aggregator.analysis.model import (
    ExistingRule,
    Occurrence,
    Outcome,
    Pattern,
    Proposal,
    Repeat,
    Tally,
    repositories_of,
)
from aggregator.model import iso_day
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
        self._repeat_of = {id(each): repeat for repeat in agenda.analysis.repeats for each in repeat.occurrences}

    def pattern(self, pattern: Pattern) -> Item:
        """The item for whichever list the pattern is in."""
        if pattern.verdict == "history":
            item = _closed(pattern)
        elif pattern.verdict == "promotion_ready":
            item = _live(pattern) | self._ready(pattern)
        else:
            item = _live(pattern) | self._not_ready(pattern)
        if outcome := self._analysis.outcomes.get(pattern.key):
            item |= _outcome(outcome)
        if as_if_open := self._analysis.awaiting_eval.get(pattern.key):
            item = self._as_eval_candidate(item, as_if_open)
        return (
            item | _existing(pattern.remedy.existing) | _repositories(pattern.tally.occurrences or pattern.occurrences)
        )

    def repeat(self, repeat: Repeat) -> Item:
        """The item for the list `repeats`."""
        item = {
            "suggested_key": repeat.key,
            "basis": repeat.basis,
            "shared_terms": list(repeat.shared_terms),
            "recurrence_count": repeat.tally.recurrences,
            "distinct_tasks": repeat.tally.distinct_tasks,
            "distinct_days": repeat.tally.days,
            "tasks": list(repeat.tally.tasks),
            "meets_threshold": repeat.meets_threshold,
            "gap_type": repeat.remedy.gap_type,
            "gap_reason": repeat.remedy.gap_reason,
            **_proposal(repeat.remedy.proposal),
            "next_steps": [],
            "entries": [_entry(each) for each in repeat.occurrences],
        }
        if repeat.tally.live:
            item["next_steps"] = self._steps.decide("promote", repeat.key, repeat.tally.occurrences)
        return item | _existing(repeat.remedy.existing) | _repositories(repeat.occurrences)

    def ungrouped(self, occurrence: Occurrence) -> Item:
        """The item for an entry with no key."""
        item = _entry(occurrence)
        item["recommendation"] = "Assign pattern_key for future tracking"
        if repeat := self._repeat_of.get(id(occurrence)):
            item["recommendation"] = f"Assign pattern_key {repeat.key} for future tracking"
        return item | _existing(self._analysis.existing_rules.get(item["location"]))

    def _ready(self, pattern: Pattern) -> Item:
        return {
            "weekly_sightings": weekly_sightings(pattern.tally, self._settings.scan_date.toordinal()),
            "next_steps": self._steps.decide("promote", pattern.key, pattern.tally.occurrences),
        }

    def _not_ready(self, pattern: Pattern) -> Item:
        settings = self._settings
        item: Item = {"needs": words.needs(pattern.tally, settings.threshold)}
        if hint := words.tasks_hint(pattern.tally, settings.threshold, settings.lineage):
            item["hint"] = hint
        if pattern.verdict == "stale":
            item["recommendation"] = f"Dismiss — not seen in {settings.stale_days}+ days"
            item["next_steps"] = self._steps.decide("dismiss", pattern.key, pattern.tally.occurrences)
        return item

    def _as_eval_candidate(self, item: Item, as_if_open: Pattern) -> Item:
        """A promoted pattern's item with every field of a ready one, so that whoever writes eval cases can use it."""
        if not as_if_open.tally.live or _is_feature_request(as_if_open):
            return item
        fields = _live(as_if_open) | self._ready(as_if_open)
        fields["next_steps"] = self._steps.decide("promote", as_if_open.key, as_if_open.occurrences, ["--eval"])
        return fields | item | {"eval_candidate": True}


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


def _live(pattern: Pattern) -> Item:
    counted = pattern.tally
    entries = [each.entry for each in counted.occurrences]
    return {
        "pattern_key": pattern.key,
        "recurrence_count": counted.recurrences,
        "distinct_tasks": counted.distinct_tasks,
        "distinct_days": counted.days,
        "window_days": counted.window.last - counted.window.first,
        "priority": pattern.priority,
        "gap_type": pattern.remedy.gap_type,
        "gap_reason": pattern.remedy.gap_reason,
        "area": pattern.area,
        "reopened": counted.reopened,
        "last_seen": _day(counted.last_seen),
        "tasks": list(counted.tasks),
        "evidence": [f"{entry.label}: {entry.summary}" for entry in entries],
        "locations": [entry.location for entry in entries],
        "recommended_action": words.action(pattern.remedy),
        **_proposal(pattern.remedy.proposal),
        "eval_candidate": pattern.verdict == "promotion_ready" and not _is_feature_request(pattern),
    }


def _is_feature_request(pattern: Pattern) -> bool:
    return all(each.entry.kind == "FEAT" for each in pattern.tally.occurrences)


def _closed(pattern: Pattern) -> Item:
    item = {
        "pattern_key": pattern.key,
        "status": pattern.occurrences[-1].status,
        "closed_on": None,
        "locations": [each.entry.location for each in pattern.occurrences],
    }
    if boundary := pattern.tally.boundary:
        item["status"] = boundary.status
        item["closed_on"] = iso_day(boundary.moment.day)
    return item


def _entry(occurrence: Occurrence) -> Item:
    entry = occurrence.entry
    return {"id": entry.label, "location": entry.location, "status": occurrence.status, "summary": entry.summary}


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
    }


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
