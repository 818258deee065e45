"""What the sessions that confirm an instinct say together, and how sure that is in the light of the others."""

from collections import Counter
from collections.abc import Iterable
from itertools import takewhile
from typing import NamedTuple, TypeVar

from msgspec import json
from msgspec.structs import replace

from aggregator.instincts.capture.home import GLOBAL
from aggregator.instincts.capture.project import digest
from aggregator.instincts.learning import confidence, policy
from aggregator.instincts.learning.runs import runs
from aggregator.instincts.model import (
    Cause,
    Command,
    Evidence,
    Failure,
    Finding,
    Fix,
    Kind,
    Lesson,
    Rerun,
    Routine,
    RunFirst,
    Use,
    Words,
)
from aggregator.instincts.store.ledger import Ledger, Standing
from aggregator.instincts.telling.advice import advice

T = TypeVar("T")

_MOST_FIXES = 2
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
    is_held: bool
    sessions: int
    # When each session used it and passed, and when each later one tried it in vain.
    worked: dict[str, str]
    failed: dict[str, str]


class _History(NamedTuple):
    """What the ledger knows of the sessions that did not confirm an instinct."""

    ledger: Ledger
    standing: Standing

    def having(self, moments: Iterable[str], since: str = "", scope: str = "") -> dict[str, str]:
        """When each recent session had any of the moments."""
        found: dict[str, str] = {}
        since = max(since, self.standing.since)
        for moment in sorted(filter(None, set(moments))):
            found |= self.ledger.sessions_with(scope or self.standing.project, moment, since, 2 * confidence.WINDOW)
        return found

    def without_evidence(self, sessions: dict[str, str]) -> dict[str, str]:
        key = (self.standing.project, self.standing.name)
        return {session: ts for session, ts in sessions.items() if not self.ledger.has_evidence(*key, session)}


def reach(ledger: Ledger, standing: Standing, recent: list[Evidence], count: int) -> Consensus:
    """The consensus of the recent evidence, latest first. `count` sessions confirmed it since a person's last word."""
    history, lessons = _History(ledger, standing), [evidence.lesson for evidence in recent]
    if failures := {
        each.session: replace(each.lesson, ts=each.ts) for each in recent if isinstance(each.lesson, Failure)
    }:
        return _on_a_failure(history, failures, count)
    against = history.without_evidence(history.having(lessons[0].moments))
    votes = [(ts, False) for ts in against.values()]
    votes = sorted([*votes, *((evidence.ts, True) for evidence in recent if evidence.ts > standing.since)])
    window = Counter(vote for _, vote in votes[-confidence.WINDOW :])
    # One session may have had its reasons. A habit is broken when the last two both passed it over.
    lesson = replace(lessons[0], ts=votes[-2][0] if [vote for _, vote in votes[-2:]] == [False, False] else "")
    if findings := [each for each in lessons if isinstance(each, Finding)]:
        lesson = replace(_on_a_finding(findings), ts=recent[0].ts)
    elif isinstance(lesson, Routine):
        forms = [each.commands for each in lessons if isinstance(each, Routine)]
        commands = _commonest(sorted(forms, key=lambda form: len(str(form))), 1)[0]
        is_held = not all(map(policy.recommends, commands)) and mark(commands) not in standing.approved
        lesson = replace(lesson, commands=commands, held=is_held)
    lesson = replace(lesson, tools=_commonest((tool for each in lessons for tool in each.tools), 6))
    until = max([standing.since, *(ts for ts, _ in votes)])
    return Consensus(lesson, confidence.for_habit(standing.start, count, window[True], window[False]), until)


def mark(told: Fix | tuple[Command, ...]) -> str:
    """A digest of all that is told of a fix or of a routine's commands. A person's approval is of this."""
    if not isinstance(told, tuple):
        told = replace(told, key="", named="", detail="", evident=False, works="", fails=())
        told = replace(told, failed=Command(""), passed=Command(""))
    return digest(json.encode(told).decode())


def _commonest(items: Iterable[T], most: int, least: int = 1) -> tuple[T, ...]:
    """The items that occur most, the earlier first where they tie."""
    return tuple(item for item, count in Counter(items).most_common(most) if count >= least)


def _on_a_finding(findings: list[Finding]) -> Finding:
    edits = [finding.edits for finding in findings if finding.edits]
    finding = replace(
        findings[0],
        commands=_named([finding.commands for finding in findings]),
        details=_commonest((detail for finding in findings for detail in finding.details), 2),
        failed=all(finding.failed for finding in findings),
        edits=edits[0] if edits else (),
    )
    # A warning that sessions leave as it is stands in old code. A compiler's bare code tells no more than its error.
    is_left = any(finding.left for finding in findings) and len(edits) < 2
    is_bare = finding.cause.kind == Kind.COMPILE and finding.cause.token[-1].isdigit() and not advice(finding)
    return replace(finding, triggers=()) if is_left or is_bare else finding


def _on_a_failure(history: _History, recent: dict[str, Failure], count: int) -> Consensus:
    failures, remedies = list(recent.values()), _remedies(history, recent)
    latest, working = failures[0], [remedy for remedy in remedies if len(remedy.failed) < _FAILURES_TO_DROP]
    told = [remedy for remedy in working if not remedy.is_held][:_MOST_FIXES]
    marks = {mark(form) for remedy in told for form in (remedy.fix, _general(remedy.fix))}
    failure = replace(
        latest,
        commands=_commands(failures),
        paths=_commonest((path for each in failures for path in each.paths), 30, 1 + (latest.cause.family == "file")),
        details=_commonest((detail for each in failures for detail in each.details), 3),
        fixes=tuple(remedy.fix for remedy in told),
        held=tuple(each.fix for each in working if each.is_held and mark(each.fix) not in marks)[:_MOST_FIXES],
        tools=_commonest((tool for each in failures for tool in each.tools), 6),
        triggers=_commonest((cue for each in failures for cue in each.triggers), 6),
        edited=tuple(dict.fromkeys(detail for each in failures for detail in each.edited)),
    )
    clean = _without_the_failure(history, failure, failures, remedies)
    is_flaky = latest.cause.kind != Kind.HOOK and any(isinstance(fix, Rerun) for fix in failure.fixes)
    failure = replace(failure, sometimes=is_flaky or min(clean.values(), default="later") <= latest.ts)
    if not failure.fixes and not _is_telling(failure, failures):
        always = not failure.held and _never_passes(history, failures)
        failure = replace(failure, always=always, triggers=failure.triggers if always else ())
    # A session in which the fix did not work met the failure, but does not confirm the lesson.
    in_vain = min((remedy.failed for remedy in remedies), key=len, default={})
    confirmations = max(count - len(in_vain) + len(history.without_evidence(in_vain)), 0)
    obeyed, against = _obeying(history, failures, told), _beyond_the_usual(clean, latest.ts) | in_vain
    start = history.standing.start
    sure = confidence.for_failure(start, confirmations, len(obeyed.keys() - clean.keys()), len(against))
    return Consensus(failure, sure, max([history.standing.since, latest.ts, *(against | obeyed).values()]))


def _is_telling(failure: Failure, failures: list[Failure]) -> bool:
    """Whether a failure is worth telling with no fix: it names its cause, and that is not the code of the day."""
    cause = failure.cause
    if cause.kind in (Kind.START, Kind.HOOK, Kind.REFUSAL) or cause.family in ("variable", "format", "system"):
        return cause.signature not in ("file:no-file", "file:bad-input")
    is_of_the_set_up = cause.kind == Kind.SETUP and 2 * sum(bool(each.edited) for each in failures) < len(failures)
    return cause.is_named and not cause.checker and (is_of_the_set_up or bool(failure.held))


def _remedies(history: _History, recent: dict[str, Failure]) -> list[_Remedy]:
    """The fixes that enough sessions bear out, the commonest first. A harmless one never speaks for another."""
    alike: dict[tuple[str, bool], dict[str, Fix]] = {}
    for session, failure in recent.items():
        for fix in failure.fixes:
            alike.setdefault((fix.key, policy.allows(fix, failure.cause)), {}).setdefault(session, fix)
    remedies = []
    for (_, is_harmless), found in alike.items():
        fixes = list(found.values())
        if not _is_borne_out(fixes, recent.values()):
            continue
        approved = [form for fix in fixes for form in (fix, _general(fix)) if mark(form) in history.standing.approved]
        chosen = _usual_form(fixes, approved)
        worked = history.having(fix.works for fix in fixes)
        # A step may pass and still not help, so only the sessions that it helped speak for it.
        helped = {session: recent[session].ts for session in found} | ({} if isinstance(chosen, RunFirst) else worked)
        since = history.having(chosen.fails, since=max(helped.values()))
        failed = {session: ts for session, ts in since.items() if session not in helped}
        remedies.append(_Remedy(chosen, not (is_harmless or approved), len(fixes), worked, failed))
    remedies.sort(key=lambda remedy: -remedy.sessions)
    return [remedy for remedy in remedies if remedy.sessions > 1 or remedy is remedies[0]]


def _is_borne_out(fixes: list[Fix], failures: Iterable[Failure]) -> bool:
    """One session may have passed by chance. It takes two, and a third of those that got past the same error."""
    details = {fix.detail for fix in fixes}
    solved = sum(not details.isdisjoint([*each.edited, *(fix.detail for fix in each.fixes)]) for each in failures)
    return any(fix.evident for fix in fixes) or (len(fixes) > 1 and 3 * len(fixes) >= solved)


def _usual_form(fixes: list[Fix], approved: list[Fix]) -> Fix:
    """The fix as it was approved, or as most sessions have it: without its arguments unless over half agree."""
    usual, sessions = Counter(map(mark, fixes)).most_common(1)[0]
    chosen = next(fix for fix in fixes if mark(fix) == usual)
    chosen = approved[0] if approved else chosen if 2 * sessions > len(fixes) else _general(chosen)
    if len({fix.named for fix in fixes}) == len(fixes) > 1:
        chosen = replace(chosen, named=_common_start(fix.named for fix in fixes))
    return chosen if len({fix.detail for fix in fixes}) == 1 else replace(chosen, detail="")


def _general(fix: Fix) -> Fix:
    def general(command: Command) -> Command:
        return Command(command.general or command.line, command.folder)

    match fix:
        case Use():
            return replace(fix, command=general(fix.command), first=())
        case RunFirst():
            return replace(fix, steps=tuple(map(general, fix.steps)))
    return fix


def _without_the_failure(
    history: _History, failure: Failure, failures: list[Failure], remedies: list[_Remedy]
) -> dict[str, str]:
    """The sessions since the first failure in which the same command passed, with no fix before it."""
    moments = [moment for each in failures for moment in each.moments]
    if failure.cause.family == "denied":
        moments = [moment for command in failure.commands for moment in _allowing(command)]
    scope = GLOBAL if failure.of_machine and failure.cause.family == "missing" else ""
    passed = history.without_evidence(history.having(moments, failures[-1].ts, scope))
    prepared = {session for remedy in remedies if isinstance(remedy.fix, RunFirst) for session in remedy.worked}
    return {session: ts for session, ts in passed.items() if session not in prepared}


def _beyond_the_usual(clean: dict[str, str], last_failure: str) -> dict[str, str]:
    """Those of the clean sessions that show the failure to have stopped.

    One that comes and goes, as in each new work tree, has not stopped until it stays away for much longer than before.
    """
    later = sorted((ts, session) for session, ts in clean.items() if ts > last_failure)
    usual = len(clean) - len(later)
    return {session: ts for ts, session in later[2 * usual :]}


def _never_passes(history: _History, failures: list[Failure]) -> bool:
    """Whether one command keeps failing in one way, and has not passed in that form since it began to."""
    moments = {failure.passing for failure in failures}
    is_one = failures[0].cause.family == "error" and len(moments) == 1 and len(failures) >= _SESSIONS_TO_TELL
    return is_one and all(moments) and not history.having(moments, failures[-1].ts)


def _allowing(command: str) -> list[str]:
    """The moment of a session in which what is said to be denied has run."""
    for run in runs(command):
        if run.options or not run.arguments:
            is_a_program = len(run.step.words) == 1
            return [run.program_moment() if is_a_program else run.name_moment(next(iter(run.options), ""))]
    return []


def _obeying(history: _History, failures: list[Failure], remedies: list[_Remedy]) -> dict[str, str]:
    """The sessions that used a fix and never met the failure, since it was first told."""
    told_since = ""
    if history.standing.earlier < _SESSIONS_TO_TELL:
        if len(failures) < _SESSIONS_TO_TELL:
            return {}
        told_since = failures[-_SESSIONS_TO_TELL].ts
    used = {session: ts for remedy in remedies for session, ts in remedy.worked.items() if ts > told_since}
    return history.without_evidence(used)


def _commands(failures: list[Failure]) -> Words:
    """The commands to name: the part of them that the failure is about, where that is known."""
    cause, by_session = failures[0].cause, [failure.commands for failure in failures]
    every = [command for commands in by_session for command in commands]
    if any(cause.signature == f"missing:{command.partition(' ')[0]}" for command in every):
        return (cause.token,)
    if len(set(every)) > 1 and cause.family == "option":
        return (" ".join(word for run in runs(every[0]) for word in run.job),)
    return _named(by_session, cause)


def _named(by_session: list[Words], cause: Cause | None = None) -> Words:
    """One command if every session ran it, so that the count is its own. Otherwise the commonest two."""
    counts = Counter(command for commands in by_session for command in commands)
    if everywhere := [command for command, count in counts.items() if count == len(by_session)]:
        return (everywhere[0],)
    start = _common_start(counts)
    # They may differ only in the script that they run, or in what follows the words that were denied.
    is_one = all(run.step.end <= len(start.split()) for command in counts for run in runs(command))
    if start and (is_one or start in counts or (cause and cause.family == "denied")):
        return (start,)
    return _commonest(counts.elements(), 2)


def _common_start(commands: Iterable[str]) -> str:
    columns = zip(*map(str.split, commands), strict=False)
    same = takewhile(lambda words: len(set(words)) == 1 and words[0] not in ("-c", "-e"), columns)
    return " ".join(words[0] for words in same)
