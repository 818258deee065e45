"""The report as plain mappings and lists, which are written as YAML or JSON."""

from collections import defaultdict
from typing import Any

from aggregator import __version__
from aggregator.analysis.agenda import Agenda
from aggregator.analysis.model import Problem
from aggregator.model import LogFile
from aggregator.report.items import Item, Items

ROOT = "learning_aggregator_ci"
LIVE_LISTS = ("promotion_ready", "approaching", "watching", "stale")

Report = dict[str, Any]


def build(agenda: Agenda, run_id: str, trigger: str) -> dict[str, Report]:
    """The validated document."""
    from aggregator.report.validation import validate  # jsonschema is slow to import

    analysis, items = agenda.analysis, Items(agenda)
    lists: dict[str, list[Item]] = defaultdict(list)
    patterns, repeats = agenda.patterns, agenda.groups
    for problem in patterns:
        lists[problem.verdict].append(items.pattern(problem))
    keyless = sorted((each for each in analysis.occurrences if not each.entry.keys), key=lambda each: each.closed)
    report = {
        "version": __version__,
        "source": {"run_id": run_id, "trigger": trigger, "scan_date": agenda.settings.scan_date.isoformat()},
        "scan": {
            "entries_total": len(analysis.occurrences),
            "entries_with_pattern_key": len(analysis.occurrences) - len(keyless),
            "entries_ungrouped": len(keyless),
            "patterns_found": len(patterns),
            "promotion_ready": len(lists["promotion_ready"]),
            "approaching_threshold": len(lists["approaching"]),
            "copies_collapsed": sum(len(each.records) - 1 for each in analysis.occurrences),
            "entries_in_history": len(analysis.past),
            "entries_unreviewed": analysis.unreviewed,
        },
        "findings": [items.finding(problem) for problem in agenda.findings],
        "promotion_ready": lists["promotion_ready"],
        "repeats": [items.repeat(repeat) for repeat in repeats],
        "approaching": lists["approaching"],
        "watching": lists["watching"],
        "ungrouped": [items.ungrouped(occurrence) for occurrence in keyless],
        "stale": lists["stale"],
        "history": lists["history"],
        "against_rules": [items.breach(each) for each in agenda.breaches],
        "upkeep": [items.upkeep(each) for each in agenda.upkeep],
        **_what_was_read(agenda),
        "summary": {
            "findings_total": len(agenda.findings),
            "promotion_ready_total": len(lists["promotion_ready"]),
            "approaching_total": len(lists["approaching"]),
            "ungrouped_total": len(keyless),
            "stale_total": len(lists["stale"]),
            "repeats_total": len(repeats),
            "followup_required": any(map(_needs_followup, patterns)),
        },
    }
    document = {ROOT: report}
    validate(document)
    return document


def _what_was_read(agenda: Agenda) -> Report:
    files = [file for file in agenda.scan.files if file.entries]
    diagnostics = agenda.analysis.diagnostics
    read: Report = {
        "diagnostics": [
            {"code": each.code, "location": each.location, "message": each.message} for each in diagnostics
        ],
        "files": [_file(file) for file in files],
    }
    if agenda.scan.other_logs:
        read["other_logs"] = list(agenda.scan.other_logs)
    if agenda.scan.likely_logs:
        read["likely_logs"] = list(agenda.scan.likely_logs)
    if repositories := agenda.repositories:
        read["repositories"] = [
            {"name": each.name, "entries": each.entries, "findings": sum(each.findings.values())}
            for each in repositories
        ]
    return read


def _needs_followup(problem: Problem) -> bool:
    has_hits = problem.is_broken and problem.outcome is not None and bool(problem.outcome.hits)
    return problem.verdict in ("promotion_ready", "stale") or problem.strict.reopened or has_hits


def _file(file: LogFile) -> Item:
    return {
        "path": file.path,
        "form": file.form or "entries",
        "entries": len(file.entries),
        "share_read": round(file.share_read, 2),
        "set_aside": [part._asdict() for part in file.set_aside],
    }


def listed(report: Report) -> dict[str, dict[str, int]]:
    """Each list's keys with their counts: what the next run needs in order to say what is new."""
    counts = {name: {item["pattern_key"]: item["recurrence_count"] for item in report[name]} for name in LIVE_LISTS}
    counts["repeats"] = {item["suggested_key"]: item["recurrence_count"] for item in report["repeats"]}
    return counts
