"""Applies the decisions that are recorded outside the logs: tracker comments, and dismissals in the settings."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import replace

from aggregator.model import PROMOTED_STATUSES, Entry, Rule, Tracker, latest


def with_decisions(copies: list[list[Entry]], rules: Iterable[Rule], dismissed: Collection[str]) -> list[list[Entry]]:
    """The sets of copies, oldest first as they came, with the keys and statuses that those records give them."""
    trackers: dict[tuple[str, str], list[Tracker]] = defaultdict(list)
    for rule in rules:
        for tracker in rule.trackers:
            for source in tracker.sources:
                trackers[rule.repository, source.casefold()].append(tracker)
    if not (trackers or dismissed):
        return copies
    names = {name.casefold() for name in dismissed}
    return [[_decided(record, trackers, names) for record in records] for records in copies]


def _decided(record: Entry, trackers: dict[tuple[str, str], list[Tracker]], dismissed: set[str]) -> Entry:
    for tracker in trackers.get((record.repository, record.id.casefold()), ()):
        is_promoted_again = record.status in PROMOTED_STATUSES and tracker.key in record.keys
        if is_promoted_again or not record.editable:
            record = _promoted(record, tracker)
    is_dismissed = any(name.casefold() in dismissed for name in (record.label, *record.keys))
    if is_dismissed and record.status not in PROMOTED_STATUSES:
        return replace(record, status="wont_fix")
    return record


def _promoted(record: Entry, tracker: Tracker) -> Entry:
    """The record with the tracker's key, promoted on the latest day that it or the tracker gives."""
    dates = [moment for moment in (record.promoted, tracker.promoted) if moment]
    if record.status not in PROMOTED_STATUSES:
        record = replace(record, status="promoted")
    if dates:
        record = replace(record, promoted=latest(dates))
    return replace(record, keys=tuple(dict.fromkeys((*record.keys, tracker.key))))
