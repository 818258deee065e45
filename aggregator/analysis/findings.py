"""From a scan to its findings: collapse copies, group by key, and add what likeness shows."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from aggregator.analysis.copies import find_copies
from aggregator.analysis.occurrences import merge
from aggregator.analysis.outcomes import find_outcomes
from aggregator.analysis.patterns import Rules, by_key, find_patterns, similar_keys
from aggregator.analysis.repeats import find_repeats
from aggregator.analysis.scan_date import as_of, future_dates
from aggregator.analysis.sightings import check_size
from aggregator.analysis.tasks import Tasks
from aggregator.model import Diagnostic, Entry, Findings, Group, Occurrence, Scan
from aggregator.settings import Settings

MAX_DIAGNOSTICS_OF_A_KIND = 200


def analyse(scan: Scan, settings: Settings, find_groups: Callable[[Sequence[Entry]], list[Group]]) -> Findings:
    """Apply the rules. `find_groups` is passed in, since its answer may be cached."""
    today = settings.scan_date.toordinal()
    records = [entry for file in scan.files for entry in file.entries]
    copies, collisions = find_copies(scan.files)
    every = [merge([as_of(copy, today) for copy in each], settings.terminal_statuses) for each in copies]
    check_size([occurrence.entry for occurrence in every])
    chosen = [occurrence for occurrence in every if _is_chosen(occurrence, settings)]

    rules = Rules(Tasks(records), settings.threshold, settings.terminal_statuses, today, settings.stale_days)
    keyed = by_key(every)
    patterns = find_patterns(chosen, keyed, rules)
    groups = find_groups([occurrence.entry for occurrence in chosen])
    repeats = find_repeats(chosen, groups, {each.key: each for each in patterns}, rules, settings.ignore_repeats)

    diagnostics = {
        *scan.diagnostics,
        *(diagnostic for file in scan.files for diagnostic in file.diagnostics),
        *(diagnostic for record in records for diagnostic in future_dates(record, today)),
        *collisions,
        *similar_keys(keyed),
    }
    outcomes = find_outcomes(keyed, chosen, groups, rules.tasks)
    return Findings(tuple(chosen), tuple(patterns), tuple(repeats), outcomes, tuple(sorted(_capped(diagnostics))))


def _is_chosen(occurrence: Occurrence, settings: Settings) -> bool:
    entry = occurrence.entry
    if settings.since and entry.last_seen and entry.last_seen.day < settings.since.toordinal():
        return False
    return not settings.area or settings.area.casefold() in map(str.strip, entry.area.casefold().split(","))


def _capped(diagnostics: Iterable[Diagnostic]) -> Iterator[Diagnostic]:
    """The first of each code in each file; the last one kept says how many more there are."""
    ordered = sorted(diagnostics, key=lambda each: (each.path, each.code, each.line, each.message))
    for _, group in groupby(ordered, key=lambda each: (each.path, each.code)):
        alike = list(group)
        *kept, last = alike[:MAX_DIAGNOSTICS_OF_A_KIND]
        yield from kept
        more = len(alike) - MAX_DIAGNOSTICS_OF_A_KIND
        yield replace(last, message=f"{last.message} ({more:,} more in this file are not listed)") if more > 0 else last
