"""The words in which every view says the same thing."""

from collections.abc import Sequence

from aggregator.analysis.agenda import Agenda
from aggregator.analysis.model import Outcome, Problem, Proposal, Remedy, Tally, Threshold
from aggregator.analysis.outcomes import DAYS_TO_HOLD
from aggregator.analysis.remedies import needs_a_check
from aggregator.analysis.standing import occasions
from aggregator.analysis.wording import CONFLICTING_ADVICE, DIFFERING_ADVICE, NO_USABLE_ADVICE, needs_own_words
from aggregator.lessons.likely import DATA_SUFFIXES
from aggregator.model import CheckHit, LogFile, iso_day
from aggregator.settings import SETTINGS_FILE
from aggregator.text import plural, shorten

TITLES = {
    "ready": "Ready for a rule",
    "came_back": "Came back",
    "repeat": "Likely repeats",
    "approaching": "Approaching",
    "stale": "Stale",
}
POSSIBLE = "Possible repeats"
BREACHES = "New lessons against a rule"
UPKEEP = "Rules to look after"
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
    "held_after_break": "quiet since, but it broke before",
    "retired": "retired",
}
NO_TASKS_HINT = "No sighting has a known task: add a Task-ID to the entries, or run with --lineage git"
NO_TASKS_IN_GIT_HINT = "No sighting has a known task: add a Task-ID to the entries, or commit them"
TOO_EARLY = (
    f"A rule has held once {DAYS_TO_HOLD} days have passed, and there has been a lesson or a checked commit since."
)
_CAUTIONS = {
    CONFLICTING_ADVICE: "The entries give conflicting advice, so check which is right.",
    DIFFERING_ADVICE: "The entries each give other advice, so promoting needs your own words for them all.",
    NO_USABLE_ADVICE: "No advice was found that reads as a standing instruction, so promoting needs your own words.",
    "home-path": "The rule names a path in one person's home folder, which is wrong on every other machine.",
    "reversed-advice": "A later entry says that a decision was reversed, so check that the rule still holds.",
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
    if counted.has_all_tasks and occasions(counted) <= len(counted.tasks):  # a commit that imports a log is no task
        return f"{counted.recurrences} times in {plural(len(counted.tasks), 'task')}"
    if len(counted.tasks) > 1:
        return f"{counted.recurrences} times in at least {len(counted.tasks)} tasks"
    if counted.days:
        return f"{counted.recurrences} times on {plural(counted.days, 'day')}"
    return f"{counted.recurrences} times"


def facts(problem: Problem, threshold: Threshold) -> list[str]:
    """What to say beside a problem's key. None of it is text from the logs."""
    counted = problem.tally
    said = []
    signs = since_promotion(problem.outcome) if problem.outcome else ""
    if problem.kind != "came_back" or not signs:
        said.append(f"seen {seen(counted)}")
    if signs:
        said.append(signs)
    elif counted.boundary and counted.reopened:
        said[0] += f" since it was closed on {iso_day(counted.boundary.moment.day)}"
    if problem.basis != "key":
        said.append(f"grouped by {problem.basis}")
    elif any(each.status == "resolved" for each in counted.occurrences):
        said.append("counting resolved entries")
    if gone := sum(1 for each in problem.occurrences if each.entry.gone):
        said.append(f"{gone} only in history")
    if problem.priority in ("critical", "high"):
        said.append(f"{problem.priority} priority")
    if counted.last_seen:
        said.append(f"last on {iso_day(counted.last_seen)}")
    if problem.kind == "approaching":
        said.append(f"needs {needs(counted, threshold)}")
    return said


def outcome_of(outcome: Outcome) -> str:
    """How a rule has done."""
    text = OUTCOMES[outcome.verdict]
    if outcome.verdict not in ("too_early", "held", "held_after_break"):
        return text
    if outcome.broke_on:
        text = f"quiet since, but it broke on {iso_day(outcome.broke_on)}"
        if not outcome.check:
            text += " and still has no check"
    if outcome.commits_checked:
        text += f"; its check had no hit in {plural(outcome.commits_checked, 'relevant commit')}"
    return text


def since_promotion(outcome: Outcome) -> str:
    """What was seen after a promotion, such as "seen once since it was promoted on 2026-02-01", or nothing."""
    signs = []
    if outcome.since:
        signs.append(f"seen {times(outcome.since)}")
    if outcome.similar_since:
        signs.append(plural(len(outcome.similar_since), "similar entry", "similar entries"))
    if outcome.hits:
        signs.append(f"{plural(len(outcome.hits), 'hit')} of its check")
    if not signs:
        return ""
    return f"{' and '.join(signs)} since it was promoted on {iso_day(outcome.promoted_on)}"


def hit(found: CheckHit) -> str:
    """When a hit of a check reached the branch."""
    return f"Its check fired on commit {found.commit[:10]} of {iso_day(found.when.day)}."


def action(remedy: Remedy) -> str:
    """What to do for the gap type, then the rule."""
    return f"{ACTIONS[remedy.gap_type]} {remedy.proposal.text}"


def rule_label(remedy: Remedy) -> str:
    """What to call the rule that exists, by how sure we are of it."""
    return "Existing rule" if remedy.existing and remedy.existing.tracked else "Seems covered by"


def proposal_label(remedy: Remedy) -> str:
    """What to call the proposed text. Where the lessons have no advice, it is only the closest that they come."""
    return "Closest" if needs_own_words(remedy) else "Rule"


def cautions(proposal: Proposal) -> list[str]:
    """A sentence for each reason to check a proposed rule. The paths in them are text from the logs."""
    sentences = [_CAUTIONS[code] for code in proposal.cautions]
    sentences += [f"The rule names {path}, which is not in the repository." for path in proposal.missing_paths]
    return sentences


def warnings(finding: Problem, agenda: Agenda) -> list[str]:
    """What a person should know before they promote a finding, as sentences."""
    remedy, check = finding.remedy, finding.outcome and finding.outcome.check
    if contrary := agenda.rule_against(finding):
        clash = f"The rule seems to go against {contrary.location}. Correct or retire that one before you promote this."
        return [clash, *cautions(remedy.proposal)]
    if not remedy.existing:
        return cautions(remedy.proposal) if finding.members else ["Its rule is no longer in the instruction files."]
    if needs_a_check(finding):
        opening = "It happened" if remedy.existing.tracked else "If that rule is about this, it happened"
        return [f"{opening} with the rule in place, so the rule needs a check behind it."]
    if finding.outcome and finding.outcome.hits and check and not check.blocking:
        return [f"Its check only warns. To stop the next hit, set blocking: true in {check.path}."]
    if finding.outcome and finding.is_broken and not finding.outcome.hits and check and check.relevant:
        return [f"Its check had no hit, so see whether {check.path} covers this."]
    return []


def effects(finding: Problem) -> list[str]:
    """What promoting a finding would do, beyond the obvious, as sentences."""
    sentences = []
    if finding.remedy.existing and finding.is_broken:
        sentences.append("Promoting again adds no second rule. It closes this, and starts the rule's clock anew.")
    elif finding.remedy.existing:
        sentences.append("Promoting adds no second rule, unless you give your own words.")
    if len(finding.repositories) > 1:
        sentences.append("Each repository's step takes the wording from its own entries; --rule gives them all one.")
    if finding.lookalikes:
        more = plural(len(finding.lookalikes), "more entry", "more entries")
        sentences.append(f"Promoting also closes {more} of this problem.")
    if finding.is_reviewed and (new := len(finding.own) - len(finding.keyed)):
        sentences.append(f"No review has seen {plural(new, 'lesson that reads', 'lessons that read')} like this group.")
    if others := len(finding.members) - len(finding.own):
        sentences.append(f"Promoting leaves open {plural(others, 'entry that has', 'entries that have')} another key.")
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
    return NO_TASKS_HINT if lineage == "declared" else NO_TASKS_IN_GIT_HINT


def missing_tasks(agenda: Agenda) -> str:
    """A sentence on the findings that cannot become ready because no task is known for them, or nothing."""
    settings = agenda.settings
    if not any(tasks_hint(each.tally, settings.threshold, settings.lineage) for each in agenda.approaching):
        return ""
    way = "commit them"
    if settings.lineage == "declared":
        way = "take tasks from commits with --lineage git (the setting lineage: git)"
    return f"A pattern with no known task cannot become ready. Give its entries a Task-ID, or {way}."


def unreviewed(agenda: Agenda) -> str:
    """A sentence on the lessons that no review has seen, or nothing where a review would have nothing to compare."""
    analysis = agenda.analysis
    if not analysis.unreviewed or len(analysis.occurrences) + len(analysis.past) < 2:
        return ""
    count = plural(analysis.unreviewed, "lesson")
    return f"No review has seen {count}. To have your agent find more repeats, give it `learning-aggregator review`."


def scope(agenda: Agenda) -> str:
    """What was read, such as "14 entries in 3 files, 9 with a key"."""
    occurrences = agenda.analysis.occurrences
    files = sum(1 for file in agenda.scan.files if file.entries)
    keyed = sum(1 for each in occurrences if each.entry.keys)
    text = f"{plural(len(occurrences), 'entry', 'entries')} in {plural(files, 'file')}, {keyed} with a key"
    if copies := sum(len(each.records) - 1 for each in occurrences):
        text += f", {plural(copies, 'copy', 'copies')} not counted"
    if past := len(agenda.analysis.past):
        text += f", {past} more in history"
    return text


def other_logs(agenda: Agenda) -> list[str]:
    """Sentences on the logs that were found and not read, and on files that look like logs. They name files."""
    sentences = []
    if paths := agenda.scan.other_logs:
        sentences.append(f"Other logs were not read: {_some(paths)}. To read them too, use --discover.")
    data = tuple(path for path in agenda.scan.likely_logs if path.lower().endswith(DATA_SUFFIXES))
    if data:
        sentences.append(f"These look like logs, but JSON and YAML cannot be read: {_some(data)}.")
    if paths := tuple(path for path in agenda.scan.likely_logs if path not in data):
        way = f"To read one, name it under path in {SETTINGS_FILE}, with discover: true."
        sentences.append(f"These look like logs, and were not read: {_some(paths)}. {way}")
    return sentences


def what_was_read(file: LogFile) -> str:
    """How many lessons a log gave, and what in it was left out."""
    text = plural(len(file.entries), "lesson")
    if file.set_aside:
        text += f"; left out: {left_out(file)}"
    return text


def left_out(file: LogFile) -> str:
    """The lines of a log that are in no lesson, by reason."""
    return ", ".join(f"{plural(part.lines, 'line')} of {part.reason}" for part in file.set_aside)


def _some(paths: Sequence[str]) -> str:
    named = ", ".join(shorten(path, _LONGEST_PATH) for path in paths[:_MOST_PATHS])
    if len(paths) > _MOST_PATHS:
        named += f" and {len(paths) - _MOST_PATHS} more"
    return named
