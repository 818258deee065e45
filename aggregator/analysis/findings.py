"""From a scan to its findings: collapse copies, group by key, and add what likeness and the rules show."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence

from aggregator.analysis import diagnostics
from aggregator.analysis.copies import find_copies
from aggregator.analysis.coverage import Coverage
from aggregator.analysis.decisions import with_decisions
from aggregator.analysis.likeness.groups import Group
from aggregator.analysis.lookalikes import Lookalikes, find_lookalikes, without_entries
from aggregator.analysis.model import Analysis, Occurrence, Outcome, Pattern
from aggregator.analysis.occurrences import merge
from aggregator.analysis.outcomes import Outcomes
from aggregator.analysis.patterns import Criteria, as_if_open, by_key, find_patterns
from aggregator.analysis.remedies import Remedies
from aggregator.analysis.repeats import find_repeats, not_silenced
from aggregator.analysis.sightings import check_size
from aggregator.analysis.tasks import Tasks
from aggregator.model import Entry, Scan
from aggregator.settings import Settings


def analyse(
    scan: Scan,
    settings: Settings,
    find_groups: Callable[[Sequence[Entry]], list[Group]],
    eval_keys: Collection[str] | None = None,
) -> Analysis:
    """Everything that the scan shows under these settings.

    `find_groups` is passed in, since its answer may be cached. `eval_keys` are the keys that have an eval case, or
    None where the project keeps no index of cases.
    """
    today = settings.scan_date.toordinal()
    records = [entry for file in scan.files for entry in file.entries]
    criteria = Criteria(Tasks(records), settings.threshold, settings.terminal_statuses, today, settings.stale_days)

    copies, collisions = find_copies(scan.files)
    copies = with_decisions(copies, scan.rules, settings.dismissed)
    every = [merge(each, criteria.terminal, today) for each in copies]
    entries = [occurrence.entry for occurrence in every]
    check_size(entries)
    keyed = by_key(every)
    groups = without_entries(find_groups(entries), every, settings.keep_apart)
    lookalikes = find_lookalikes(every, groups, keyed)
    coverage = Coverage(scan.rules, entries, settings.guess_rules)
    remedies = Remedies(keyed, lookalikes, coverage, scan.missing_paths)

    chosen = _chosen(every, settings)
    patterns = find_patterns(chosen, keyed, criteria, remedies)
    repeats = find_repeats(_chosen_lookalikes(lookalikes, settings), patterns, criteria, remedies)
    outcomes = Outcomes(every, groups, criteria).find(patterns, keyed)
    awaiting_eval = _without_eval(patterns, outcomes, eval_keys)

    found = [
        *scan.diagnostics,
        *collisions,
        *diagnostics.future_dates(records, today),
        *diagnostics.similar_keys(keyed),
    ]
    for file in scan.files:
        found += file.diagnostics
    return Analysis(
        occurrences=tuple(chosen),
        patterns=tuple(patterns),
        repeats=tuple(not_silenced(repeats, (*settings.ignore_repeats, *_keys_only(settings.dismissed, lookalikes)))),
        outcomes=outcomes,
        existing_rules=coverage.of_entries([each.entry for each in chosen if not each.entry.keys]),
        awaiting_eval={pattern.key: as_if_open(pattern, criteria, remedies) for pattern in awaiting_eval},
        diagnostics=diagnostics.listed(found),
    )


def _chosen(occurrences: Iterable[Occurrence], settings: Settings) -> list[Occurrence]:
    """The occurrences that `since` and `area` leave in."""
    return [occurrence for occurrence in occurrences if _is_chosen(occurrence.entry, settings)]


def _is_chosen(entry: Entry, settings: Settings) -> bool:
    if settings.since and entry.last_seen and entry.last_seen.day < settings.since.toordinal():
        return False
    if not settings.area:
        return True
    return settings.area.casefold() in [area.strip() for area in entry.area.casefold().split(",")]


def _chosen_lookalikes(lookalikes: Mapping[str, Lookalikes], settings: Settings) -> dict[str, Lookalikes]:
    left = {}
    for key, alike in lookalikes.items():
        occurrences = _chosen(alike.occurrences, settings)
        if len(occurrences) > 1:
            left[key] = alike._replace(occurrences=tuple(occurrences))
    return left


def _keys_only(dismissed: Iterable[str], keys: Collection[str]) -> list[str]:
    """A dismissed key silences its repeat for good. A dismissed entry does not, since the mistake may come back."""
    return [name for name in dismissed if name in keys]


def _without_eval(
    patterns: Iterable[Pattern], outcomes: Mapping[str, Outcome], eval_keys: Collection[str] | None
) -> list[Pattern]:
    """The promoted patterns that have no eval case, in a project that keeps them. A ready one is a candidate anyway."""
    if eval_keys is None:
        return []
    promoted = [pattern for pattern in patterns if pattern.key in outcomes and pattern.verdict != "promotion_ready"]
    return [pattern for pattern in promoted if pattern.key not in eval_keys]
