"""What needs attention although nothing recurs: a lesson that went against a rule, and a check that is ailing."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from aggregator.analysis.decisions import in_force_from
from aggregator.analysis.model import Analysis, ExistingRule, Occurrence, Problem
from aggregator.analysis.past import was_there
from aggregator.analysis.remedies import went_against
from aggregator.analysis.trouble import is_logged_as_a_mistake
from aggregator.model import DECIDED_STATUSES, CheckRecord, Entry, Upkeep
from aggregator.prose.advice import kind_of
from aggregator.prose.stories import is_story, tells_of_harm
from aggregator.prose.words import words
from aggregator.text import plural

_MANY_EXCUSES = 3


class Breach(NamedTuple):
    """A lesson that was logged while an instruction file seemed to have a rule for it."""

    lesson: Occurrence
    rule: ExistingRule


def find_breaches(analysis: Analysis, findings: Iterable[Problem], first_day: int) -> tuple[Breach, ...]:
    """The breaches since a day that no finding shows, newest first."""
    shown = {each.entry.place for finding in findings for each in finding.members}
    breaches = []
    for lesson in reversed(analysis.occurrences):
        entry = lesson.entry
        if not entry.last_seen or entry.last_seen.day < first_day or lesson.status in DECIDED_STATUSES:
            continue
        rule = _rule_for(lesson, analysis)
        if rule and entry.place not in shown and went_against(rule, [entry]) and _tells_of_an_incident(entry):
            breaches.append(Breach(lesson, rule))
    return tuple(breaches)


def against_promoted_rules(
    lessons: Iterable[Occurrence], existing_rules: Mapping[str, ExistingRule]
) -> dict[str, list[Occurrence]]:
    """For each promoted key, the keyless lessons that its rule seems to cover, and that came after its promotion."""
    found = defaultdict(list)
    for lesson in lessons if existing_rules else ():
        existing = existing_rules.get(lesson.entry.place)
        if not (existing and existing.rule.trackers and went_against(existing, [lesson.entry])):
            continue
        # A hand-written rule is older than its comment. What was logged in between was there to be promoted.
        if not all(was_there(lesson.entry, in_force_from(tracker)) for tracker in existing.rule.trackers):
            found[existing.rule.trackers[-1].key].append(lesson)
    return found


def ailing_checks(checks: Iterable[CheckRecord], today: int) -> Iterator[Upkeep]:
    """The checks that cannot be read, whose paths are gone, or that are often excused."""
    for check in checks:
        excuses = sum(hit.when.day <= today for hit in check.excused)
        commits = sum(moment.day <= today for moment in check.relevant)
        if check.fault:
            code, message = "unreadable-check", f"The check of {check.key} does not run: {check.fault}"
        elif check.paths_gone:
            code, message = "check-without-files", f"The paths of the check of {check.key} match no file any more."
        elif excuses >= _MANY_EXCUSES:
            often = f"{excuses} times in {plural(commits, 'commit')}"
            code, message = "often-excused", f"The check of {check.key} was excused {often}, so it may be too wide."
        else:
            continue
        yield Upkeep(code, check.path, 1, message, repository=check.repository)


def _tells_of_an_incident(entry: Entry) -> bool:
    """A lesson that only repeats a rule, or states a fact near it, does not show that anybody broke it."""
    if is_logged_as_a_mistake(entry) or entry.keys:
        return True
    is_harm = tells_of_harm(f"{entry.title} {entry.summary}")
    if is_story(entry.summary):
        return is_harm or bool(entry.advice) or not entry.free_form or "again" in words(entry.summary)
    return is_harm and bool(entry.advice) and not kind_of(entry.summary).orders


def _rule_for(lesson: Occurrence, analysis: Analysis) -> ExistingRule | None:
    for key in lesson.entry.keys:
        problem = analysis.problems.get(key)
        if problem and problem.remedy.existing and not problem.outcome:
            return problem.remedy.existing
    return analysis.existing_rules.get(lesson.entry.location)
