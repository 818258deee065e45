"""From a scan to its problems: collapse copies, apply decisions, group the lessons, and count each group."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import partial

from aggregator.analysis import diagnostics
from aggregator.analysis.copies import find_copies
from aggregator.analysis.coverage import Coverage
from aggregator.analysis.decisions import Decisions
from aggregator.analysis.likeness.arrivals import groups_on_arrival
from aggregator.analysis.likeness.groups import Group
from aggregator.analysis.lookalikes import (
    Lookalikes,
    find_lookalikes,
    under_earlier_keys,
    with_breaches,
    without_entries,
)
from aggregator.analysis.model import Analysis, Criteria, Occurrence, Problem
from aggregator.analysis.news import against_promoted_rules
from aggregator.analysis.occurrences import merge
from aggregator.analysis.outcomes import Outcomes
from aggregator.analysis.problems import Problems
from aggregator.analysis.relinking import relinked
from aggregator.analysis.remedies import Remedies
from aggregator.analysis.sightings import check_size
from aggregator.analysis.tasks import Tasks
from aggregator.analysis.verdicts import Verdicts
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
    tasks = Tasks([*records, *scan.past])
    criteria = Criteria(tasks, settings.threshold, settings.terminal_statuses, today, settings.stale_days)
    decisions = Decisions(scan.rules, settings.dismissed, today)

    copies, collisions = find_copies(scan.files, scan.past)
    copies = relinked(copies, scan.rules, dict(settings.remarks))
    verdicts = Verdicts(scan.reviews, copies, decisions.promoted_keys)
    every = [merge(each, criteria.terminal, today) for each in decisions.applied_to(verdicts.copies)]
    entries = [occurrence.entry for occurrence in every]
    check_size(entries)
    keyed = _by_key(every, decisions.tracked_keys)
    coverage = Coverage(scan.rules, entries, settings.guess_rules)
    existing_rules = coverage.of_entries(entry for entry in entries if not entry.keys)

    groups = {key: Lookalikes(tuple(lessons)) for key, lessons in keyed.items()}
    alike = find_groups(entries)
    alike += groups_on_arrival(entries, alike, decisions.first_promotions)
    alike = without_entries(verdicts.regroup(alike, entries), every, settings.keep_apart)
    groups |= find_lookalikes(every, alike, keyed)
    groups = under_earlier_keys(groups, (*settings.ignore_repeats, *settings.dismissed), entries)
    apart = {name.casefold() for name in settings.keep_apart}
    unjudged = (each for each in every if apart.isdisjoint(each.names) and not verdicts.is_seen(each.entry))
    groups = with_breaches(groups, against_promoted_rules(unjudged, existing_rules))

    is_chosen = partial(_is_chosen, settings=settings)
    maker = Problems(
        criteria=criteria,
        decisions=decisions,
        remedies=Remedies(coverage, scan.missing_paths, verdicts.wordings),
        outcomes=Outcomes(every, scan.checks, decisions, criteria),
        reviewed=verdicts.wordings.keys(),
        is_chosen=is_chosen,
        ignored={name.casefold() for name in settings.ignore_repeats},
    )
    in_view = {key: group for key, group in groups.items() if _is_in_view(group.occurrences, settings)}
    problems = list(filter(_is_worth_listing, (maker.of_key(key, group) for key, group in in_view.items())))
    present = [each for each in every if not each.entry.gone]
    chosen = list(filter(is_chosen, present))

    found = [
        *scan.diagnostics,
        *collisions,
        *diagnostics.future_dates(records, today),
        *diagnostics.similar_keys(_by_key(present)),
    ]
    for file in scan.files:
        found += file.diagnostics
    return Analysis(
        occurrences=tuple(chosen),
        past=tuple(each for each in every if each.entry.gone and is_chosen(each)),
        problems={problem.key: problem for problem in problems},
        existing_rules=existing_rules,
        awaiting_eval={problem.key: maker.as_if_open(problem) for problem in _without_eval(problems, eval_keys)},
        diagnostics=diagnostics.listed(found),
        verdicts=verdicts,
        problem_of=maker.of_entries,
    )


def _by_key(occurrences: Iterable[Occurrence], further_keys: Iterable[str] = ()) -> dict[str, list[Occurrence]]:
    """The occurrences of each key, in the order given."""
    groups = defaultdict(list)
    for occurrence in occurrences:
        for key in occurrence.entry.keys:
            groups[key].append(occurrence)
    return dict(groups) | {key: [] for key in further_keys if key not in groups}


def _is_chosen(occurrence: Occurrence, settings: Settings) -> bool:
    """Whether `since` and `area` leave an occurrence in."""
    entry = occurrence.entry
    if settings.since and entry.last_seen and entry.last_seen.day < settings.since.toordinal():
        return False
    if not settings.area:
        return True
    return settings.area.casefold() in [area.strip() for area in entry.area.casefold().split(",")]


def _is_in_view(lessons: Sequence[Occurrence], settings: Settings) -> bool:
    """Whether the filters leave any of a problem's lessons. A rule that has none passes no filter."""
    return not (settings.since or settings.area) or any(_is_chosen(each, settings) for each in lessons)


def _is_worth_listing(problem: Problem) -> bool:
    """A problem that has left the logs is still listed while it recurs, or has a rule."""
    if problem.outcome:
        return True
    if any(not each.entry.gone for each in problem.members):
        return bool(problem.verdict) or problem.is_repeat
    return problem.kind not in ("stale", "closed") and problem.tally.recurrences > 1


def _without_eval(problems: Iterable[Problem], eval_keys: Collection[str] | None) -> list[Problem]:
    """The promoted keys that have no eval case, in a project that keeps them. A ready one is a candidate anyway."""
    if eval_keys is None:
        return []
    promoted = [each for each in problems if each.outcome and each.outcome.verdict != "retired" and each.keyed]
    return [problem for problem in promoted if problem.kind != "ready" and problem.key not in eval_keys]
