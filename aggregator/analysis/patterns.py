"""Groups occurrences by exact key, gives each pattern its verdict, and ranks them."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from aggregator.analysis.gaps import gap_type
from aggregator.analysis.occurrences import last_event
from aggregator.analysis.tasks import Tasks
from aggregator.analysis.windows import tally
from aggregator.model import PRIORITIES, PROMOTED_STATUSES, Diagnostic, Event, Occurrence, Pattern, Tally, Threshold


class Rules(NamedTuple):
    """What every verdict of one scan goes by."""

    tasks: Tasks
    threshold: Threshold
    terminal: tuple[str, ...]
    today: int
    stale_days: int


def by_key(occurrences: Iterable[Occurrence]) -> dict[str, list[Occurrence]]:
    """The occurrences of each key, in the order given."""
    groups = defaultdict(list)
    for occurrence in occurrences:
        for key in occurrence.entry.keys:
            groups[key].append(occurrence)
    return dict(groups)


def events_of(occurrences: Iterable[Occurrence]) -> list[Event]:
    """Every terminal event of these occurrences."""
    return [event for occurrence in occurrences for event in occurrence.events]


def last_promotion(events: Iterable[Event]) -> Event | None:
    """The latest event that wrote a rule or a skill."""
    return last_event([event for event in events if event.status in PROMOTED_STATUSES])


def find_patterns(
    chosen: Sequence[Occurrence], every: Mapping[str, Sequence[Occurrence]], rules: Rules
) -> list[Pattern]:
    """The patterns among `chosen`. Events come from `every` occurrence, so that a filter reopens nothing."""
    patterns = [_pattern(key, group, events_of(every[key]), rules) for key, group in by_key(chosen).items()]
    return sorted(
        patterns, key=lambda p: (PRIORITIES.index(p.priority), -p.tally.recurrences, -p.tally.distinct_tasks, p.key)
    )


def _pattern(key: str, group: list[Occurrence], events: list[Event], rules: Rules) -> Pattern:
    counted = tally(group, events, rules.tasks, rules.threshold)
    if not counted.live:
        return Pattern(key, "history", tuple(group), counted)
    entries = [evidence.occurrence.entry for evidence in counted.live]
    newest_first = [entry for entry in reversed(entries) if entry.logged] + [e for e in entries if not e.logged]
    priority = min((entry.priority for entry in entries), key=PRIORITIES.index)
    areas = Counter(entry.area for entry in entries if entry.area)
    gap, reason = gap_type(newest_first, last_promotion(events) if counted.reopened else None)
    texts = (getattr(entry, field) for field in ("rule", "advice", "summary") for entry in newest_first)
    return Pattern(
        key=key,
        verdict=_verdict(counted, priority, rules),
        occurrences=tuple(group),
        tally=counted,
        priority=priority,
        area=max(areas, key=areas.__getitem__, default="unknown"),
        gap_type=gap,
        gap_reason=reason,
        rule=next(filter(None, texts), key),
    )


def _verdict(counted: Tally, priority: str, rules: Rules) -> str:
    if not counted.window.misses(rules.threshold):
        return "promotion_ready"
    if counted.last_seen is not None and rules.today - counted.last_seen >= rules.stale_days:
        return "stale"
    if counted.recurrences >= 2 or counted.reopened or priority in ("critical", "high"):
        return "approaching"
    return "watching"


def similar_keys(groups: Mapping[str, Sequence[Occurrence]]) -> Iterator[Diagnostic]:
    """Point out keys that differ only in case or separators, at the first use of each later spelling."""
    spellings: dict[str, str] = {}
    for key, group in groups.items():
        first = spellings.setdefault(re.sub(r"[-_./:\s]", "", key.casefold()), key)
        if first != key:
            record = next(record for record in group[0].records if key in record.keys)
            message = f"'{key}' and '{first}' differ only in case or separators and are counted apart; use one of them"
            yield Diagnostic(record.path, record.line, "similar-keys", message)
