"""A command failed, and the next one to pass at the same job shows the fix.

Each failure stays open, and collects what comes after it, until such a command passes or it is too long ago.
"""

from collections.abc import Iterable

from msgspec import Struct
from msgspec.structs import replace

from aggregator.instincts.capture import naming
from aggregator.instincts.capture.hints import trigger
from aggregator.instincts.learning import difference, fixes
from aggregator.instincts.learning.detectors import remember
from aggregator.instincts.learning.fixes.attempt import Attempt
from aggregator.instincts.learning.fixes.steps import useless
from aggregator.instincts.learning.outcomes import outcomes
from aggregator.instincts.learning.runs import Run, runs
from aggregator.instincts.model import Cause, Failure, Fix, Kind, Lesson, Observation, slug

_MOST_OPEN, _MOST_CASES, _MOST_ITEMS, _MOST_MOMENTS = 20, 60, 4, 1000
# How many working commands later a pass still answers a failure.
_PATIENCE = 25
_OF_ANY_PROGRAM = ("missing", "hook", "variable")
_FIXED_BY_EDITS = "error-tests-failed"


class Recoveries(Struct):
    open: dict[str, Attempt] = {}
    cases: dict[str, Failure] = {}
    facts: dict[str, None] = {}
    # The commands that needed putting right. Their passes do not show that they now work as they are.
    troubled: list[str] = []

    def see(self, seen: Observation) -> None:
        if seen.event == "bash":
            self._see_command(seen)
        # An edit that a command made is noted when its step is reached.
        elif seen.event in ("edit", "write") and seen.outcome == "ok" and not seen.cmd:
            for attempt in self.open.values():
                attempt.disturbed = True
                attempt.edited |= seen.event == "edit"

    def lessons(self) -> Iterable[Lesson]:
        return self.cases.values()

    def moments(self) -> Iterable[str]:
        return self.facts

    def _see_command(self, seen: Observation) -> None:
        ended, every = outcomes(seen), runs(seen.cmd, seen.folder)
        for run in ended.reached:
            self._see_step(seen, run, passed=run in ended.passed)
        works = any(run.step.works for run in every)
        for key, attempt in list(self.open.items()):
            attempt.age += works and attempt.subagent == seen.subagent
            # A command that failed, or did not end, may still have changed something.
            attempt.disturbed |= len(ended.reached) < len(every) and works
            if attempt.age > _PATIENCE:
                del self.open[key]
        if seen.outcome == "ok":
            return
        for cause in _own_causes(list(ended.suspects)):
            # A failure that is only suspected, or may be another step's, counts once a fix bears it out.
            sure = seen.outcome == "fail" and len(ended.suspects[cause]) == 1
            for run in ended.suspects[cause]:
                hooks = cause.kind == Kind.HOOK and sum(each.kind == Kind.HOOK for each in ended.suspects) > 1
                where = (seen.cmd, seen.folder, every.index(run))
                self._begin(Attempt(name_of(cause, run), cause, seen.ts, seen.subagent, *where, hooks), sure)

    def _see_step(self, seen: Observation, run: Run, passed: bool) -> None:
        if passed:
            is_untroubled = run.step.can_fail and not run.is_script and run.command_moment() not in self.troubled
            self._note([*run.moments, run.command_moment()] if is_untroubled else run.moments)
        for key, attempt in list(self.open.items()):
            if passed and attempt.subagent == seen.subagent and attempt.is_answered_by(run):
                self._close(attempt, run)
                if attempt.run.job == run.job or attempt.cause.kind == Kind.HOOK:
                    del self.open[key]
                    continue
            attempt.note(run, passed)

    def _note(self, moments: Iterable[str]) -> None:
        if len(self.facts) < _MOST_MOMENTS:
            self.facts.update(dict.fromkeys(moments))

    def _begin(self, attempt: Attempt, sure: bool) -> None:
        run, cause = attempt.run, attempt.cause
        key = f"{attempt.subagent} {attempt.name} {cause.detail} {run.step.form}"
        if sure:
            # These tell of fixes that did not work: this command itself, and any step since it last failed.
            self._note(run.failure_moment(cause.signature, option) for option in ("", *run.options))
            self._note([run.failure_moment("start")] if _is_its_program(cause, run) else [])
            self._note(useless(step, cause) for step in (self.open[key].steps if key in self.open else ()))
        if cause.kind in (Kind.START, Kind.SETUP):
            remember(self.troubled, run.command_moment(), _MOST_CASES)
        if key in self.open or len(self.open) < _MOST_OPEN:
            self.open[key] = attempt
        if sure and not _counts_only_with_a_fix(cause):
            self._record(attempt)

    def _close(self, attempt: Attempt, passed: Run) -> None:
        """Note the fix. Where another program stood in and the first then passes after all, that was a step to it."""
        if attempt.answers is not None:
            if difference.between(attempt.run, passed):
                return
            if case := self.cases.get(attempt.name):
                kept = tuple(fix for fix in case.fixes if fix.key not in attempt.answers)
                self.cases[attempt.name] = replace(case, fixes=kept)
        found = fixes.find(attempt, passed)
        attempt.answers = [fix.key for fix in found]
        by_edits = attempt.edited and not found
        if by_edits and attempt.cause.family == "test":
            attempt.name = _FIXED_BY_EDITS
        elif not found and attempt.name not in self.cases:
            return
        self._record(attempt, found, by_edits)

    def _record(self, attempt: Attempt, found: Iterable[Fix] = (), by_edits: bool = False) -> None:
        """Add to what the session has seen of failures with this one's name."""
        if attempt.name not in self.cases and len(self.cases) >= _MOST_CASES:
            return
        case = self.cases.get(attempt.name) or _failure(attempt)
        self.cases[attempt.name] = replace(
            case,
            commands=_joined(case.commands, [attempt.named]),
            moments=_joined(case.moments, _moments_without_the_failure(attempt)),
            edited=_joined(case.edited, [attempt.cause.detail] if by_edits else []),
            fixes=tuple(dict.fromkeys([*case.fixes, *found]))[:_MOST_ITEMS],
        )


def _joined(items: tuple[str, ...], more: list[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys([*items, *more]))[:_MOST_ITEMS]


def _own_causes(causes: list[Cause]) -> list[Cause]:
    """Those that stand for failures of their own. The tests fail, and rules are raised, because of others."""
    of_code = [cause for cause in causes if cause.checker]
    others = [cause for cause in causes if not cause.checker and cause.family != "test"]
    # An exception beside a named cause, such as the `KeyError` of an unset variable, is only how that shows.
    return [cause for cause in others if cause.kind != Kind.RUNTIME] or others or of_code[:1] or causes


def name_of(cause: Cause, run: Run) -> str:
    """Failures have one name where they have one cause: a missing program, or one error from one program."""
    if cause.family in _OF_ANY_PROGRAM:
        return cause.name()
    if cause.family in ("option", "arguments"):
        return cause.name(*run.job)
    if cause.family == "exit":
        return slug("error-exit", run.step.form)
    return cause.name(run.step.form if _counts_only_with_a_fix(cause) else run.step.program)


def _counts_only_with_a_fix(cause: Cause) -> bool:
    """Tests and checks fail for ever new reasons, so only a fix shows that two such failures are one."""
    return bool(cause.checker) or cause.family in ("test", "exit")


def _is_its_program(cause: Cause, run: Run) -> bool:
    return cause.signature == f"missing:{run.step.words[0]}"


def _moments_without_the_failure(attempt: Attempt) -> list[str]:
    """The moment of a session in which the same command no longer fails so. A hook that passes once proves nothing."""
    run, cause = attempt.run, attempt.cause
    if cause.kind == Kind.HOOK or attempt.name == _FIXED_BY_EDITS:
        return []
    if cause.family == "option" and cause.token in run.options:
        return [run.name_moment(cause.token)]
    return [run.program_moment() if _is_its_program(cause, run) else run.command_moment()]


def _failure(attempt: Attempt) -> Failure:
    run, cause = attempt.run, attempt.cause
    cue = cause.signature if cause.family in _OF_ANY_PROGRAM else trigger(cause.signature, run.step.program)
    return Failure(
        name=attempt.name,
        ts=attempt.ts,
        cause=Cause(cause.family, cause.token),
        tools=tuple(dict.fromkeys((run.job[0], naming.program_name(run.step.program)))),
        triggers=(f"exit:{run.step.form}" if cause.family == "exit" else cue,),
        passing=run.name_moment(),
        of_machine=_is_its_program(cause, run) or (run.step.role == naming.LOOK and cause.family == "option"),
    )
