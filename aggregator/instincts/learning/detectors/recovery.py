"""`error_recovery`: a command failed, and the next one to pass at the same job shows the fix.

Each failure stays open, and collects what comes after it, until such a command passes or it is too long ago.
"""

from collections.abc import Iterator

from aggregator.instincts.capture import naming
from aggregator.instincts.capture.complaints import BARE_STATUS
from aggregator.instincts.capture.hints import trigger
from aggregator.instincts.capture.signatures import TESTS_FAILED
from aggregator.instincts.learning import causes, difference, failures, fixes, preparation
from aggregator.instincts.learning.model import (
    EDITS,
    RECOVERY,
    Detector,
    Fix,
    Json,
    Lesson,
    Observation,
    remember,
    slug,
)
from aggregator.instincts.learning.outcomes import Outcomes, outcomes
from aggregator.instincts.learning.runs import Run, runs

_MOST_OPEN, _MOST_CASES, _MOST_FIXES, _MOST_MOMENTS = 20, 60, 4, 1000
# How many working commands later a pass still answers a failure.
_PATIENCE = 25
_OF_ANY_PROGRAM = ("missing:", "hook:", "variable:")


def see(memory: Json, seen: Observation) -> None:
    if not memory:
        memory.update(open={}, cases={}, moments={}, troubled=[])
    # An edit that a command made is noted when its step is reached.
    if seen.event == "edit" and not seen.cmd:
        for failure in memory["open"].values():
            failure["edited"] = True
    elif seen.event == "bash":
        _see_command(memory, seen, outcomes(seen))


def _see_command(memory: Json, seen: Observation, ended: Outcomes) -> None:
    for run in ended.reached:
        _see_step(memory, seen, run, passed=run in ended.passed)
    if any(run.step.works for run in runs(seen.cmd, seen.folder)):
        _age(memory, seen.subagent)
    if seen.outcome == "ok":
        return
    for signature in _causes(ended):
        # A failure that is only suspected, or may be another step's, counts once a fix bears it out.
        sure = seen.outcome == "fail" and len(ended.suspects[signature]) == 1
        for run in ended.suspects[signature]:
            _open(memory, seen, signature, run, sure)


def _see_step(memory: Json, seen: Observation, run: Run, passed: bool) -> None:
    if passed:
        _note_moments(memory, _moments_of_a_pass(run, memory["troubled"]))
    for key, failure in list(memory["open"].items()):
        if passed and failure["subagent"] == seen.subagent and failures.is_answered(failure, run):
            _close(memory, failure, run, seen.id)
            if failures.failed_run(failure).job == run.job or causes.kind_of(failure["cause"]) == causes.HOOK:
                del memory["open"][key]
                continue
        failures.note_step(failure, run, passed, seen.id)


def _age(memory: Json, subagent: str) -> None:
    for key, failure in list(memory["open"].items()):
        if failure["subagent"] == subagent:
            failure["age"] += 1
        if failure["age"] > _PATIENCE:
            del memory["open"][key]


def _moments_of_a_pass(run: Run, troubled: list[str]) -> list[str]:
    """A command that needed putting right in this session does not show that it now works as it is."""
    if not run.step.can_fail or run.is_script or run.command_moment() in troubled:
        return run.moments
    return [*run.moments, run.command_moment()]


def _note_moments(memory: Json, moments: list[str]) -> None:
    if len(memory["moments"]) < _MOST_MOMENTS:
        memory["moments"].update(dict.fromkeys(moments, 1))


def _causes(ended: Outcomes) -> list[str]:
    """The signatures that stand for failures of their own. The tests fail, and rules are raised, because of others."""
    signatures = list(ended.suspects)
    of_code = [each for each in signatures if causes.family_of(each).kind in (causes.LINT, causes.COMPILE)]
    others = [each for each in signatures if each not in of_code and each != TESTS_FAILED]
    # An exception beside a named cause, such as the `KeyError` of an unset variable, is only how that shows.
    named = [each for each in others if causes.kind_of(each) != causes.RUNTIME]
    return named or others or of_code[:1] or signatures


def _open(memory: Json, seen: Observation, signature: str, run: Run, sure: bool) -> None:
    cause, _, detail = signature.partition(" ")
    name = _name(cause, run)
    key = f"{seen.subagent} {name} {detail} {run.step.form}"
    if sure:
        _note_moments(memory, _moments_of_a_failure(memory["open"].get(key), cause, run))
    if causes.kind_of(cause) in (causes.START, causes.SETUP):
        remember(memory["troubled"], run.command_moment(), _MOST_CASES)
    failure: Json = {"name": name, "cause": cause, "detail": detail, "ts": seen.ts, "subagent": seen.subagent}
    failure |= {"cmd": seen.cmd, "folder": seen.folder}
    failure["with_other_hooks"] = any(each.startswith("hook:") and each != signature for each in seen.signatures)
    state = {"position": runs(seen.cmd, seen.folder).index(run), "age": 0, "edited": False, "steps": []}
    if key in memory["open"] or len(memory["open"]) < _MOST_OPEN:
        memory["open"][key] = failure | state
    if sure and not _counts_only_with_a_fix(cause):
        _case(memory, failure | state)


def _moments_of_a_failure(earlier: Json | None, cause: str, run: Run) -> list[str]:
    """These tell of fixes that did not work: this command itself, and any step since it last failed."""
    moments = [run.failure_moment(cause, option) for option in ("", *run.options)]
    if cause == f"missing:{run.step.words[0]}":
        moments.append(run.failure_moment(causes.START))
    if earlier:
        moments += [preparation.useless_moment(step["moment"], cause) for step in earlier["steps"]]
    return moments


def _name(cause: str, run: Run) -> str:
    """Failures have one name where they have one cause: a missing program, or one error from one program."""
    family, token = causes.family_of(cause), causes.token_of(cause)
    if cause.startswith(_OF_ANY_PROGRAM):
        return slug(family.prefix, token)
    if cause.startswith(("option:", "arguments:")):
        return slug(family.prefix, token, *run.job)
    if cause == BARE_STATUS:
        return slug(family.prefix, run.step.form)
    if _counts_only_with_a_fix(cause):
        return slug(family.prefix, token, run.step.form)
    return slug(family.prefix, token, run.step.program)


def _counts_only_with_a_fix(cause: str) -> bool:
    """Tests and checks fail for ever new reasons, so only a fix shows that two such failures are one."""
    of_code = causes.family_of(cause).kind in (causes.LINT, causes.COMPILE)
    return of_code or cause in (TESTS_FAILED, BARE_STATUS)


def _close(memory: Json, failure: Json, passed: Run, call: str) -> None:
    """Note the fix. Where another program stood in and the first then passes after all, that was only a step to it."""
    if "changes" in failure:
        if difference.between(failures.failed_run(failure), passed):
            return
        _take_back(memory, failure)
    found = failures.fixes_for(failure, passed, call)
    failure["changes"] = [fix.change for fix in found]
    if failure["cause"] == TESTS_FAILED and found == [Fix(EDITS)]:
        failure["name"] = "error-tests-failed"
    elif failure["name"] not in memory["cases"] and not any(fix.advice for fix in found):
        return
    case = _case(memory, failure)
    failed = fixes.as_failed(failures.failed_run(failure), failure["cause"])
    for fix in found:
        stored = fix._replace(failed=failed, detail=failure["detail"], fails=list(fix.fails))
        remember(case["fixes"], list(stored), _MOST_FIXES)


def _take_back(memory: Json, failure: Json) -> None:
    case = memory["cases"].get(failure["name"])
    if case:
        case["fixes"] = [fix for fix in case["fixes"] if Fix(*fix).change not in failure["changes"]]


def _case(memory: Json, failure: Json) -> Json:
    """What the session has seen of failures with this one's name."""
    run, cause = failures.failed_run(failure), failure["cause"]
    new = {"cause": cause, "ts": failure["ts"], "command": fixes.as_failed(run, cause), "moments": [], "fixes": []}
    new |= {"passing": run.name_moment(), "form": run.step.form}
    new |= {"program": run.step.program, "tool": run.job[0], "looks": run.step.role == naming.LOOK}
    if failure["name"] not in memory["cases"] and len(memory["cases"]) >= _MOST_CASES:
        return new
    case: Json = memory["cases"].setdefault(failure["name"], new)
    if moment := _moment_without_the_failure(run, cause):
        remember(case["moments"], moment, _MOST_FIXES)
    return case


def _moment_without_the_failure(run: Run, cause: str) -> str:
    """The moment of a session in which the same command no longer fails so. A hook that passes once proves nothing."""
    if cause == f"missing:{run.step.words[0]}":
        return run.program_moment()
    if cause.startswith("option:") and causes.token_of(cause) in run.options:
        return run.name_moment(causes.token_of(cause))
    if cause.startswith("hook:"):
        return ""
    return run.command_moment()


def lessons(memory: Json) -> Iterator[Lesson]:
    for name, case in memory.get("cases", {}).items():
        cause, command = case["cause"], case["command"]
        found = tuple(Fix(*fix) for fix in case["fixes"])
        typed_and_missing = cause == f"missing:{command.partition(' ')[0]}"
        yield Lesson(
            name=name,
            type=RECOVERY,
            ts=case["ts"],
            pattern=causes.describe(cause, command),
            application="",
            note=_note(command, found),
            group=causes.family_of(cause).group,
            tools=tuple(dict.fromkeys((case["tool"], naming.program_name(case["program"])))),
            triggers=(_trigger(case),),
            moments=() if name == "error-tests-failed" else tuple(case["moments"]),
            cause=cause,
            command=command,
            passing=case["passing"],
            fixes=found,
            of_machine=typed_and_missing or (case["looks"] and cause.startswith("option:")),
        )


def _trigger(case: Json) -> str:
    cause: str = case["cause"]
    if cause == BARE_STATUS:
        return f"exit:{case['form']}"
    return cause if cause.startswith(_OF_ANY_PROGRAM) else trigger(cause, case["program"])


def _note(command: str, found: tuple[Fix, ...]) -> str:
    for fix in found:
        if fix.advice:
            return f"`{fix.failed}` failed, and the fix was to {fix.advice}"
    if found:
        return f"`{command}` failed, then passed after edits"
    return f"`{command}` failed"


def moments(memory: Json) -> Iterator[str]:
    yield from memory.get("moments", ())


DETECTOR = Detector(see, lessons, moments)
