"""The gap report: findings dumped through marshmallow. Every view is made from this document."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any

from marshmallow import Schema, fields, missing

from aggregator import __version__
from aggregator.model import Findings, Occurrence, Outcome, Pattern, Repeat, iso_day
from aggregator.report import advice
from aggregator.report.validation import validate
from aggregator.settings import Settings

ROOT = "learning_aggregator_ci"
LIVE_LISTS = ("promotion_ready", "approaching", "watching", "stale")
WEEKS = 12

Report = dict[str, Any]


class _Value(fields.Field[Any]):
    """A field that a function of the dumped object and its schema gives; `missing` leaves the field out."""

    def __init__(self, value: Callable[[Any, Any], Any]) -> None:
        super().__init__()
        self.value = value

    def serialize(self, attr: str, obj: Any, *_: Any, **__: Any) -> Any:
        return self.value(obj, self.parent)


class _DiagnosticSchema(Schema):
    code = fields.String()
    location = fields.String()
    message = fields.String()


class _EntrySchema(Schema):
    id = _Value(lambda each, _: each.entry.label)
    location = _Value(lambda each, _: each.entry.location)
    status = _Value(lambda each, _: each.status)
    summary = _Value(lambda each, _: each.entry.summary)


class _OutcomeSchema(Schema):
    promoted_on = _Value(lambda outcome, _: iso_day(outcome.promoted_on))
    sightings_before = fields.Integer(attribute="before")
    sightings_since = fields.Integer(attribute="since")
    similar_since = fields.Nested(_EntrySchema, many=True)


class _InScan(Schema):
    """A schema whose fields depend on the options of the scan, or on its other findings."""

    def __init__(self, findings: Findings, settings: Settings) -> None:
        super().__init__(many=True)
        self.findings = findings
        self.settings = settings
        self.threshold = settings.threshold
        self.steps = advice.Steps(settings)


class _UngroupedSchema(_InScan, _EntrySchema):
    recommendation = _Value(lambda each, schema: schema.recommend(each))

    def __init__(self, findings: Findings, settings: Settings) -> None:
        super().__init__(findings, settings)
        self.suggested = {id(each): repeat.key for repeat in findings.repeats for each in repeat.occurrences}

    def recommend(self, occurrence: Occurrence) -> str:
        key = self.suggested.get(id(occurrence))
        return f"Assign pattern_key {key} for future tracking" if key else "Assign pattern_key for future tracking"


class _LivePatternSchema(_InScan):
    pattern_key = _Value(lambda p, _: p.key)
    recurrence_count = _Value(lambda p, _: p.tally.recurrences)
    distinct_tasks = _Value(lambda p, _: p.tally.distinct_tasks)
    window_days = _Value(lambda p, _: p.tally.window.last - p.tally.window.first)
    priority = _Value(lambda p, _: p.priority)
    gap_type = _Value(lambda p, _: p.gap_type)
    gap_reason = _Value(lambda p, _: p.gap_reason)
    area = _Value(lambda p, _: p.area)
    reopened = _Value(lambda p, _: p.tally.reopened)
    last_seen = _Value(lambda p, _: p.tally.last_seen and iso_day(p.tally.last_seen))
    tasks = _Value(lambda p, _: list(p.tally.tasks))
    evidence = _Value(lambda p, _: [f"{e.occurrence.entry.label}: {e.occurrence.entry.summary}" for e in p.tally.live])
    locations = _Value(lambda p, _: [each.occurrence.entry.location for each in p.tally.live])
    recommended_action = _Value(lambda p, _: f"{advice.ACTIONS[p.gap_type]} {p.rule}")
    eval_candidate = _Value(
        lambda p, _: p.verdict == "promotion_ready" and any(e.occurrence.entry.kind != "FEAT" for e in p.tally.live)
    )


class _ReadySchema(_LivePatternSchema):
    weekly_sightings = _Value(lambda p, schema: _weekly(p, schema.settings.scan_date.toordinal()))
    next_steps = _Value(lambda p, schema: schema.steps.close(p))


class _UnreadySchema(_LivePatternSchema):
    needs = _Value(lambda p, schema: advice.needs(p.tally, schema.threshold))
    hint = _Value(lambda p, schema: missing if p.tally.tasks or schema.threshold.tasks < 2 else advice.NO_TASKS_HINT)


class _StaleSchema(_UnreadySchema):
    recommendation = _Value(lambda _, schema: f"Dismiss — not seen in {schema.settings.stale_days}+ days")
    next_steps = _Value(lambda p, schema: schema.steps.close(p))


class _HistorySchema(_InScan):
    pattern_key = _Value(lambda p, _: p.key)
    status = _Value(lambda p, _: (p.tally.boundary or p.occurrences[-1]).status)
    closed_on = _Value(lambda p, _: p.tally.boundary and iso_day(p.tally.boundary.moment.day))
    locations = _Value(lambda p, _: [each.entry.location for each in p.occurrences])


class _RepeatSchema(_InScan):
    suggested_key = fields.String(attribute="key")
    basis = fields.String()
    shared_terms = _Value(lambda repeat, _: list(repeat.shared_terms))
    recurrence_count = _Value(lambda repeat, _: repeat.tally.recurrences)
    distinct_tasks = _Value(lambda repeat, _: repeat.tally.distinct_tasks)
    meets_threshold = fields.Boolean()
    suggested_rule = fields.String(attribute="rule")
    next_steps = _Value(lambda repeat, schema: schema.follow_up(repeat))
    entries = fields.Nested(_EntrySchema, many=True, attribute="occurrences")

    def __init__(self, findings: Findings, settings: Settings) -> None:
        super().__init__(findings, settings)
        self.ready = {pattern.key for pattern in findings.patterns if pattern.verdict == "promotion_ready"}

    def follow_up(self, repeat: Repeat) -> list[str]:
        return self.steps.follow_up(repeat, repeat.key in self.ready)


_PATTERN_SCHEMAS = {
    "promotion_ready": _ReadySchema,
    "approaching": _UnreadySchema,
    "watching": _UnreadySchema,
    "stale": _StaleSchema,
    "history": _HistorySchema,
}


def build(findings: Findings, settings: Settings, run_id: str, trigger: str) -> dict[str, Report]:
    """The validated document."""
    lists = _pattern_lists(findings, settings)
    keyless = sorted((each for each in findings.occurrences if not each.entry.keys), key=lambda each: each.closed)
    followup = lists["promotion_ready"] or lists["stale"] or any(each.tally.reopened for each in findings.patterns)
    report = {
        "version": __version__,
        "source": {"run_id": run_id, "trigger": trigger, "scan_date": settings.scan_date.isoformat()},
        "scan": {
            "entries_total": len(findings.occurrences),
            "entries_with_pattern_key": len(findings.occurrences) - len(keyless),
            "entries_ungrouped": len(keyless),
            "patterns_found": len(findings.patterns),
            "promotion_ready": len(lists["promotion_ready"]),
            "approaching_threshold": len(lists["approaching"]),
            "copies_collapsed": sum(len(each.records) - 1 for each in findings.occurrences),
        },
        "promotion_ready": lists["promotion_ready"],
        "repeats": _RepeatSchema(findings, settings).dump(findings.repeats),
        "approaching": lists["approaching"],
        "watching": lists["watching"],
        "ungrouped": _UngroupedSchema(findings, settings).dump(keyless),
        "stale": lists["stale"],
        "history": lists["history"],
        "diagnostics": _DiagnosticSchema(many=True).dump(findings.diagnostics),
        "summary": {
            "promotion_ready_total": len(lists["promotion_ready"]),
            "approaching_total": len(lists["approaching"]),
            "ungrouped_total": len(keyless),
            "stale_total": len(lists["stale"]),
            "repeats_total": len(findings.repeats),
            "followup_required": bool(followup),
        },
    }
    document: dict[str, Report] = {ROOT: report}
    validate(document)
    return document


def _pattern_lists(findings: Findings, settings: Settings) -> dict[str, list[Report]]:
    patterns = defaultdict(list)
    for pattern in findings.patterns:
        patterns[pattern.verdict].append(pattern)
    lists = {name: schema(findings, settings).dump(patterns[name]) for name, schema in _PATTERN_SCHEMAS.items()}
    _add_outcomes((item for items in lists.values() for item in items), findings.outcomes, settings)
    return lists


def _add_outcomes(items: Iterable[Report], outcomes: dict[str, Outcome], settings: Settings) -> None:
    schema = _OutcomeSchema()
    for item in items:
        if outcome := outcomes.get(item["pattern_key"]):
            item |= schema.dump(outcome)
            item["days_since_promotion"] = max(settings.scan_date.toordinal() - outcome.promoted_on, 0)


def _weekly(pattern: Pattern, today: int) -> list[int]:
    weeks = [0] * WEEKS
    for evidence in pattern.tally.live:
        for day, _, times in evidence.sightings:
            if day is not None and (ago := max(today - day, 0) // 7) < WEEKS:
                weeks[-1 - ago] += times
    return weeks


def listed(report: Report) -> dict[str, dict[str, int]]:
    """Each list's keys with their counts: what the next run needs in order to say what is new."""
    keys = dict.fromkeys(LIVE_LISTS, "pattern_key") | {"repeats": "suggested_key"}
    return {name: {item[key]: item["recurrence_count"] for item in report[name]} for name, key in keys.items()}
