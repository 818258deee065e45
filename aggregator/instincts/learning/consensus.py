"""What the sessions that confirm an instinct say together, and how sure that is in the light of the others."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from aggregator.instincts.capture.home import GLOBAL
from aggregator.instincts.learning import causes, confidence
from aggregator.instincts.learning.advice import narrower_advice
from aggregator.instincts.learning.model import EDITS, LEFT, Evidence, Fix, Lesson, commonest
from aggregator.instincts.learning.runs import runs
from aggregator.instincts.store.ledger import Ledger, Standing

_MOST_FIXES = 2
_NEVER_PASSES = "It has not been seen to pass in that form since."
# A fix is dropped once it has not worked in this many sessions in a row.
_FAILURES_TO_DROP = 2
# An instinct is in the briefing from this many sessions on. Only then can a session be said to obey it.
_SESSIONS_TO_TELL = 3


class Consensus(NamedTuple):
    lesson: Lesson
    confidence: float
    # The time of the last session that had a say.
    until: str


class _Remedy(NamedTuple):
    """One fix, as all the sessions that found it tell it."""

    fix: Fix
    sessions: int
    # When each session used it and passed, and when each later one tried it in vain.
    worked: dict[str, str]
    failed: dict[str, str]


class _History:
    """What the ledger knows of the sessions that did not confirm an instinct."""

    def __init__(self, ledger: Ledger, standing: Standing) -> None:
        self.ledger, self.standing = ledger, standing

    def having(self, moments: Iterable[str], since: str = "", scope: str = "") -> dict[str, str]:
        """When each recent session had any of the moments."""
        found: dict[str, str] = {}
        since = max(since, self.standing.since)
        for moment in filter(None, set(moments)):
            found |= self.ledger.sessions_with(scope or self.standing.project, moment, since, 2 * confidence.WINDOW)
        return found

    def without_evidence(self, sessions: dict[str, str]) -> dict[str, str]:
        key = (self.standing.project, self.standing.name)
        return {session: ts for session, ts in sessions.items() if not self.ledger.has_evidence(*key, session)}


def reach(ledger: Ledger, standing: Standing, recent: list[Evidence], count: int) -> Consensus:
    """The consensus of the recent evidence, latest first. `count` sessions confirmed it since a person's last word."""
    history = _History(ledger, standing)
    failures = [evidence for evidence in recent if evidence.lesson.cause]
    if failures:
        return _on_a_failure(history, failures, count)
    lesson = _most_told([evidence.lesson for evidence in recent])
    against = history.without_evidence(history.having(lesson.moments))
    votes = [(ts, False) for ts in against.values()]
    votes += [(evidence.ts, True) for evidence in recent if evidence.ts > standing.since]
    votes.sort()
    window = Counter(vote for _, vote in votes[-confidence.WINDOW :])
    until = max([standing.since, *(ts for ts, _ in votes)])
    return Consensus(lesson, confidence.for_habit(standing.start, count, window[True], window[False]), until)


def _most_told(lessons: list[Lesson]) -> Lesson:
    """The lesson that most sessions tell, with the tools and the narrower rules of them all."""
    pattern = commonest(sorted((lesson.pattern for lesson in lessons), key=len), 1)[0]
    chosen = next(lesson for lesson in lessons if lesson.pattern == pattern)
    details = _details(lessons, 1)
    endings = Counter(fix.change for lesson in lessons for fix in lesson.fixes)
    if endings[LEFT] and endings[EDITS] < 2:
        # A warning that sessions leave as it is stands in old code.
        chosen = chosen._replace(triggers=(), shared_pattern="")
    application = narrower_advice(details) or chosen.application
    return chosen._replace(
        type=min(lesson.type for lesson in lessons),
        tools=_tools(lessons),
        details=details,
        application=application,
        shared_application=application,
    )


def _tools(lessons: list[Lesson]) -> tuple[str, ...]:
    return commonest((tool for lesson in lessons for tool in lesson.tools), 6)


def _details(lessons: list[Lesson], least: int) -> tuple[str, ...]:
    counts = Counter(detail for lesson in lessons for detail in lesson.details)
    return tuple(detail for detail, count in counts.most_common(2) if count >= least)


def _on_a_failure(history: _History, recent: list[Evidence], count: int) -> Consensus:
    remedies = _remedies(history, recent)
    working = [remedy for remedy in remedies if len(remedy.failed) < _FAILURES_TO_DROP][:_MOST_FIXES]
    lesson = _worded([evidence.lesson for evidence in recent], [remedy.fix for remedy in working])
    if not lesson.triggers and _never_passes(history, recent):
        lesson = lesson._replace(application=_NEVER_PASSES, triggers=recent[0].lesson.triggers)
    clean = _without_the_failure(history, lesson, recent, remedies)
    if min(clean.values(), default="later") <= recent[0].ts:
        lesson = lesson._replace(pattern=lesson.pattern.replace("` fails", "` sometimes fails", 1))
    in_vain, obeyed = _in_vain(remedies), _obeying(history, recent, working)
    against = _beyond_the_usual(clean, recent[0].ts) | in_vain
    # A session in which the fix did not work met the failure, but does not confirm the lesson.
    confirmations = max(count - len(in_vain) + len(history.without_evidence(in_vain)), 0)
    sure = confidence.for_failure(
        history.standing.start, confirmations, len(obeyed.keys() - clean.keys()), len(against)
    )
    return Consensus(lesson, sure, max([history.standing.since, recent[0].ts, *(against | obeyed).values()]))


def _in_vain(remedies: list[_Remedy]) -> dict[str, str]:
    """The sessions in which the best fix has lately not worked. There are none while any fix still does."""
    return min((remedy.failed for remedy in remedies), key=len, default={})


def _remedies(history: _History, recent: list[Evidence]) -> list[_Remedy]:
    """The fixes that enough sessions bear out, the commonest first."""
    by_change: dict[str, dict[str, tuple[Fix, str]]] = {}
    for evidence in recent:
        for fix in evidence.lesson.fixes:
            by_change.setdefault(fix.change, {}).setdefault(evidence.session, (fix, evidence.ts))
    remedies = []
    for found in by_change.values():
        fixes = [fix for fix, _ in found.values()]
        if _is_borne_out(fixes, recent):
            remedies.append(_remedy(history, fixes, {session: ts for session, (_, ts) in found.items()}))
    remedies.sort(key=lambda remedy: -remedy.sessions)
    return [remedy for remedy in remedies if remedy.sessions > 1 or remedy is remedies[0]]


def _is_borne_out(fixes: list[Fix], recent: list[Evidence]) -> bool:
    """One session may have passed by chance. It takes two, and a third of those that got past the same error."""
    if not fixes[0].advice:
        return False
    if any(fix.evident for fix in fixes):
        return True
    details = {fix.detail for fix in fixes}
    solved = sum(any(fix.detail in details for fix in evidence.lesson.fixes) for evidence in recent)
    return len(fixes) > 1 and 3 * len(fixes) >= solved


def _remedy(history: _History, fixes: list[Fix], found: dict[str, str]) -> _Remedy:
    chosen = _usual_wording(fixes)
    worked = history.having(fix.works for fix in fixes)
    # A step may pass and still not help, so only the sessions that it helped speak for it.
    helped = found if chosen.precedes else worked | found
    failed = history.having(chosen.fails, since=max(helped.values()))
    return _Remedy(chosen, len(fixes), worked, {session: failed[session] for session in failed.keys() - helped.keys()})


def _usual_wording(fixes: list[Fix]) -> Fix:
    """The fix as most sessions tell it; without its arguments unless more than half agree on them."""
    advice, sessions = Counter(fix.advice for fix in fixes).most_common(1)[0]
    chosen = next(fix for fix in fixes if fix.advice == advice)
    if 2 * sessions <= len(fixes):
        chosen = chosen._replace(advice=chosen.general or advice)
    if len({fix.failed for fix in fixes}) == len(fixes) > 1:
        chosen = chosen._replace(failed=_common_start([fix.failed for fix in fixes]))
    if len({fix.detail for fix in fixes}) > 1:
        chosen = chosen._replace(detail="")
    return chosen


def _without_the_failure(
    history: _History, lesson: Lesson, recent: list[Evidence], remedies: list[_Remedy]
) -> dict[str, str]:
    """The sessions since the first failure in which the same command passed, with no fix before it."""
    moments = [moment for evidence in recent for moment in evidence.lesson.moments]
    if lesson.cause.startswith("denied:"):
        moments = _allowing(lesson.command)
    scope = GLOBAL if lesson.of_machine and lesson.cause.startswith("missing:") else ""
    passed = history.without_evidence(history.having(moments, recent[-1].ts, scope))
    prepared = {session for remedy in remedies if remedy.fix.precedes for session in remedy.worked}
    return {session: passed[session] for session in passed.keys() - prepared}


def _beyond_the_usual(clean: dict[str, str], last_failure: str) -> dict[str, str]:
    """Those of the clean sessions that show the failure to have stopped.

    One that comes and goes, as in each new work tree, has not stopped until it stays away for much longer than before.
    """
    later = sorted((ts, session) for session, ts in clean.items() if ts > last_failure)
    usual = len(clean) - len(later)
    return {session: ts for ts, session in later[2 * usual :]}


def _never_passes(history: _History, recent: list[Evidence]) -> bool:
    """Whether one command keeps failing in one way, and has not passed in that form since it began to."""
    moments = {evidence.lesson.passing for evidence in recent}
    if (
        not recent[0].lesson.cause.startswith(("error:", "system:"))
        or len(moments) > 1
        or len(recent) < _SESSIONS_TO_TELL
    ):
        return False
    return not history.having(moments, recent[-1].ts)


def _allowing(command: str) -> list[str]:
    """The moment of a session in which what is said to be denied has run."""
    for run in runs(command):
        if run.options:
            return [run.name_moment(next(iter(run.options)))]
        if len(run.step.words) == 1:
            return [run.program_moment()]
        if not run.arguments:
            return [run.name_moment()]
    return []


def _obeying(history: _History, recent: list[Evidence], remedies: list[_Remedy]) -> dict[str, str]:
    """The sessions that used a fix and never met the failure, since it was first told."""
    told_since = ""
    if history.standing.earlier < _SESSIONS_TO_TELL:
        if len(recent) < _SESSIONS_TO_TELL:
            return {}
        told_since = recent[-_SESSIONS_TO_TELL].ts
    used = {session: ts for remedy in remedies for session, ts in remedy.worked.items() if ts > told_since}
    return history.without_evidence(used)


def _worded(lessons: list[Lesson], fixes: list[Fix]) -> Lesson:
    latest, command = lessons[0], _common_command(lessons)
    standing_advice = causes.standing_advice(latest.cause)
    lesson = latest._replace(
        pattern=causes.describe(latest.cause, command),
        application=_advice(fixes, command) or standing_advice or "",
        command=command,
        tools=_tools(lessons),
        details=_details(lessons, 2),
        fixes=tuple(fix for each in lessons for fix in each.fixes),
        triggers=commonest((cue for each in lessons for cue in each.triggers), 6),
    )
    if not fixes and standing_advice is None:
        return lesson._replace(triggers=())
    return _for_other_projects(lesson, fixes)


def _for_other_projects(lesson: Lesson, fixes: list[Fix]) -> Lesson:
    """A missing program that only this project's own set-up provides is no fact about the machine."""
    if not lesson.of_machine:
        return lesson
    shared = [Fix("", fix.shared) for fix in fixes if fix.shared]
    return lesson._replace(
        shared_pattern=lesson.pattern,
        shared_application=_advice(shared[:1], "") or causes.standing_advice(lesson.cause) or "",
        of_machine=bool(shared or not fixes),
    )


def _common_command(lessons: list[Lesson]) -> str:
    """The command to name: the part of it that the failure is about where that is known, else the usual one."""
    commands = [lesson.command for lesson in lessons]
    usual = commonest(commands, 1)[0]
    if lessons[0].cause == f"missing:{usual.partition(' ')[0]}":
        return usual.partition(" ")[0]
    if lessons[0].cause.startswith("option:") and len(set(commands)) > 1:
        return " ".join(word for run in runs(usual) for word in run.job)
    if lessons[0].cause.startswith("denied:") or commands.count(usual) == 1:
        return _common_start(commands) or usual
    return usual


def _common_start(commands: list[str]) -> str:
    common = []
    for words in zip(*map(str.split, commands), strict=False):
        if len(set(words)) > 1 or words[0] in ("-c", "-e"):
            break
        common.append(words[0])
    return " ".join(common)


def _advice(fixes: list[Fix], command: str) -> str:
    """The fixes as a sentence. Each says what it is for, where that is narrower than the command."""
    clauses = []
    for fix in fixes:
        clause = fix.advice
        if fix.failed not in ("", command) and clause.startswith("use ") and fix.failed not in clause:
            clause += f" for `{fix.failed}`"
        if fix.detail and len({each.detail for each in fixes}) > 1:
            clause += f" (when it is `{fix.detail}`)"
        clauses.append(clause)
    text = ", or ".join(clauses)
    return text and f"{text[0].upper()}{text[1:]}."
