"""The words in which every view says the same thing."""

from aggregator.analysis.agenda import Agenda, Finding
from aggregator.analysis.model import Outcome, Pattern, Proposal, Remedy, Repeat, Tally, Threshold
from aggregator.analysis.outcomes import DAYS_TO_HOLD
from aggregator.analysis.remedies import seen_since
from aggregator.analysis.wording import CONFLICTING_ADVICE, NO_USABLE_ADVICE
from aggregator.model import iso_day
from aggregator.text import plural, shorten

TITLES = {
    "ready": "Ready for a rule",
    "came_back": "Came back",
    "repeat": "Likely repeats",
    "approaching": "Approaching",
    "stale": "Stale",
}
ACTIONS = {
    "knowledge_gap": "Add to project instruction files:",
    "tool_gap": "Add or fix a tool or script:",
    "skill_gap": "Create or update a skill:",
    "ambiguity": "Tighten the instructions:",
    "reasoning_failure": "Add a decision rule or a check:",
}
OUTCOMES = {
    "broken": "seen again",
    "not_found": "no rule found in the instruction files",
    "too_early": "too early to say",
    "held": "held",
}
NO_TASKS_HINT = "No sighting has a known task: add a Task-ID to the entries, or run with --lineage git"
NO_TASKS_IN_GIT_HINT = "No sighting has a known task: add a Task-ID to the entries, or commit them"
TOO_EARLY = f"A rule has held once {DAYS_TO_HOLD} days have passed, and something else has been logged since."
_CAUTIONS = {
    CONFLICTING_ADVICE: "The entries give conflicting advice, so check which is right.",
    NO_USABLE_ADVICE: "No advice was found that reads as a standing instruction, so check the wording.",
}
_MOST_PATHS = 3
_LONGEST_PATH = 100


def times(count: int) -> str:
    """A count as "once" or "3 times"."""
    return "once" if count == 1 else f"{count} times"


def seen(counted: Tally) -> str:
    """How often something was seen: "3 times in 2 tasks" or, where the tasks are unknown, "8 times on 5 days"."""
    if counted.recurrences == 1:
        return "once"
    all_known = all(sighting.task for each in counted.live for sighting in each.sightings)
    if all_known:
        return f"{counted.recurrences} times in {plural(len(counted.tasks), 'task')}"
    if len(counted.tasks) > 1:
        return f"{counted.recurrences} times in at least {len(counted.tasks)} tasks"
    if counted.days:
        return f"{counted.recurrences} times on {plural(counted.days, 'day')}"
    return f"{counted.recurrences} times"


def facts(finding: Finding) -> list[str]:
    """What to say beside a finding's key. None of it is text from the logs."""
    said = []
    is_broken = finding.outcome is not None and finding.outcome.verdict == "broken"
    if finding.kind != "came_back" or not is_broken:
        said.append(f"seen {seen(finding.tally)}")
    if finding.outcome and is_broken:
        said.append(since_promotion(finding.outcome))
    elif finding.tally.boundary and finding.tally.reopened:
        said[0] += f" since it was closed on {iso_day(finding.tally.boundary.moment.day)}"
    if isinstance(finding.subject, Repeat):
        said += _basis(finding.subject)
    if finding.priority in ("critical", "high"):
        said.append(f"{finding.priority} priority")
    if finding.tally.last_seen:
        said.append(f"last on {iso_day(finding.tally.last_seen)}")
    return said


def _basis(repeat: Repeat) -> list[str]:
    """Why a repeat shows more than its key's pattern does, if it does."""
    if repeat.basis == "similarity":
        return ["grouped by likeness"]
    if any(each.status == "resolved" for each in repeat.tally.occurrences):
        return ["counting resolved entries"]
    return []


def since_promotion(outcome: Outcome) -> str:
    """What was seen after a promotion, such as "seen once since the rule of 2026-02-01"."""
    signs = []
    if outcome.since:
        signs.append(f"seen {times(outcome.since)}")
    if outcome.similar_since:
        signs.append(plural(len(outcome.similar_since), "similar entry", "similar entries"))
    return f"{' and '.join(signs)} since it was promoted on {iso_day(outcome.promoted_on)}"


def action(remedy: Remedy) -> str:
    """What to do for the gap type, then the rule."""
    return f"{ACTIONS[remedy.gap_type]} {remedy.proposal.text}"


def rule_label(remedy: Remedy) -> str:
    """What to call the rule that exists, by how sure we are of it."""
    return "Existing rule" if remedy.existing and remedy.existing.tracked else "Seems covered by"


def cautions(proposal: Proposal) -> list[str]:
    """A sentence for each reason to check a proposed rule. The paths in them are text from the logs."""
    sentences = [_CAUTIONS[code] for code in proposal.cautions]
    sentences += [f"The rule names {path}, which is not in the repository." for path in proposal.missing_paths]
    return sentences


def warnings(finding: Finding) -> list[str]:
    """What a person should know before they promote a finding, as sentences."""
    remedy = finding.remedy
    if not remedy.existing:
        return cautions(remedy.proposal)
    if seen_since(remedy.existing, [each.entry for each in finding.occurrences]):
        return ["It happened with that rule in place, so the rule needs a check behind it: a test or a hook."]
    return []


def effects(finding: Finding) -> list[str]:
    """What promoting a finding would do, beyond the obvious, as sentences."""
    sentences = []
    if finding.remedy.existing:
        sentences.append("Promoting adds no second rule, unless you give your own words.")
    if len(finding.repositories) > 1:
        sentences.append("Each repository's step takes the wording from its own entries; --rule gives them all one.")
    if finding.lookalikes:
        more = plural(len(finding.lookalikes), "more entry", "more entries")
        sentences.append(f"Promoting also closes {more} of this problem.")
    return sentences


def needs(counted: Tally, threshold: Threshold) -> str:
    """What the best window lacks."""
    sightings = threshold.recurrences - counted.window.sightings
    tasks = threshold.tasks - counted.window.tasks
    if tasks >= sightings:
        text = plural(tasks, "more distinct task")
    else:
        text = plural(sightings, "more recurrence")
        if tasks == 1:
            text += ", 1 in a new task"
        elif tasks > 1:
            text += f", {tasks} in new tasks"
    if counted.recurrences > counted.window.sightings:
        text += f" within {plural(threshold.days, 'day')}"
    return text


def tasks_hint(counted: Tally, threshold: Threshold, lineage: str) -> str:
    """How to supply tasks, where none is known and the threshold wants some; otherwise nothing."""
    if counted.tasks or threshold.tasks < 2:
        return ""
    return NO_TASKS_IN_GIT_HINT if lineage == "git" else NO_TASKS_HINT


def missing_tasks(agenda: Agenda) -> str:
    """A sentence on the findings that cannot become ready because no task is known for them, or nothing."""
    settings = agenda.settings
    waiting = (*agenda.repeats, *agenda.approaching)
    if not any(tasks_hint(finding.tally, settings.threshold, settings.lineage) for finding in waiting):
        return ""
    way = (
        "commit them"
        if settings.lineage == "git"
        else "take tasks from commits with --lineage git (the setting lineage: git)"
    )
    return f"A finding with no known task cannot become ready. Give its entries a Task-ID, or {way}."


def scope(agenda: Agenda) -> str:
    """What was read, such as "14 entries in 3 files, 9 with a key"."""
    occurrences = agenda.analysis.occurrences
    files = sum(1 for file in agenda.scan.files if file.entries)
    keyed = sum(1 for each in occurrences if each.entry.keys)
    text = f"{plural(len(occurrences), 'entry', 'entries')} in {plural(files, 'file')}, {keyed} with a key"
    if copies := sum(len(each.records) - 1 for each in occurrences):
        text += f", {plural(copies, 'copy', 'copies')} not counted"
    return text


def other_logs(agenda: Agenda) -> str:
    """One sentence on the logs that were found and not read, or nothing. It holds file names."""
    paths = agenda.scan.other_logs
    if not paths:
        return ""
    named = ", ".join(shorten(path, _LONGEST_PATH) for path in paths[:_MOST_PATHS])
    if len(paths) > _MOST_PATHS:
        named += f" and {len(paths) - _MOST_PATHS} more"
    return f"Other logs were not read: {named}. To read them too, use --discover or set discover: true."


def promoted(agenda: Agenda) -> list[tuple[Pattern, Outcome]]:
    """The promoted patterns that are no finding, with their outcomes."""
    outcomes = agenda.analysis.outcomes
    return [(each, outcomes[each.key]) for each in agenda.patterns("history") if each.key in outcomes]
