"""One failure that is still open: what came after it, which pass answers it, and what its fix was."""

from aggregator.instincts.capture import naming
from aggregator.instincts.learning import causes, difference, fixes, preparation, safety
from aggregator.instincts.learning.model import EDITS, RETRY, Fix, Json
from aggregator.instincts.learning.runs import Run, edited_files, runs

_MOST_STEPS = 6
# How many working commands later a changed command is still the fix, and another program can still be the next try.
_PATIENCE_FOR_CHANGE = 4
_PATIENCE_FOR_STAND_IN = {causes.START: 3, causes.SETUP: 1, causes.RUNTIME: 1}
_PATCHING = ("apply", "patch", "apply_patch")
_RETRY_ADVICE = "stage any files that it changed, and run it again"


def failed_run(failure: Json) -> Run:
    run: Run = runs(failure["cmd"], failure["folder"])[failure["position"]]
    return run


def is_answered(failure: Json, run: Run) -> bool:
    """Whether this pass is at the failed command's job."""
    failed, cause = failed_run(failure), failure["cause"]
    kind = causes.kind_of(cause)
    if run.step.role == naming.LOOK and run.step.options[:1] in (["--version"], ["--help"]):
        return failed.step.options == run.step.options and difference.is_same_job(failed, run)
    if cause.startswith("format:") and preparation.rewrites_code(run):
        return False
    if difference.is_same_job(failed, run):
        return True
    if kind == causes.HOOK:
        return "commit" in run.step.name
    if "changes" in failure:
        return False
    return failure["age"] < _PATIENCE_FOR_STAND_IN.get(kind, 0) and difference.may_stand_in(failed, run, cause)


def note_step(failure: Json, run: Run, passed: bool, call: str) -> None:
    """Remember a step that came after the failure, since it may turn out to be the fix."""
    if _may_edit(run):
        failure["edited"] = True
    elif run.step.role != naming.LOOK and not _was_part_of(failure, run):
        step = preparation.describe(run, passed, call)
        if step:
            failure["steps"] = [*failure["steps"][1 - _MOST_STEPS :], step]


def _may_edit(run: Run) -> bool:
    if run.step.role == naming.EDIT and (run.step.written or set(run.step.name).intersection(_PATCHING)):
        return True
    return run.is_script or bool(edited_files(run))


def _was_part_of(failure: Json, run: Run) -> bool:
    """Whether the failing command had this step too, so that it is nothing new."""
    earlier = runs(failure["cmd"], failure["folder"])[: failure["position"]]
    return any(other.step.words == run.step.words for other in earlier)


def fixes_for(failure: Json, passed: Run, call: str) -> list[Fix]:
    """What may have put the failure right, given the pass that answers it."""
    failed = failed_run(failure)
    of_a_hook = causes.kind_of(failure["cause"]) == causes.HOOK
    if difference.between(failed, passed) and not of_a_hook:
        return _fixes_of_a_changed_command(failure, passed)
    if safety.is_unsafe_step(passed.step) and (of_a_hook or failed.step.words != passed.step.words):
        return []
    return _fixes_of_the_same_command(failure, passed, call)


def _fixes_of_a_changed_command(failure: Json, passed: Run) -> list[Fix]:
    failed, cause = failed_run(failure), failure["cause"]
    recent = causes.kind_of(cause) == causes.START or failure["age"] < _PATIENCE_FOR_CHANGE
    if recent and difference.could_be_the_fix(failed, passed, cause, failure["edited"]):
        fix = fixes.as_fix(failed, passed, cause)
        if fix:
            return preparation.along_with(fix, failure["steps"], passed)
    elif failure["edited"]:
        return [Fix(EDITS)]
    return []


def _fixes_of_the_same_command(failure: Json, passed: Run, call: str) -> list[Fix]:
    failed, cause = failed_run(failure), failure["cause"]
    kind = causes.kind_of(cause)
    if kind in (causes.HOOK, causes.START) or difference.has_same_arguments(failed, passed):
        steps = failure["steps"]
        if failure.get("with_other_hooks"):
            steps = preparation.named_after(cause, steps)
        prepared = preparation.fixes(steps, cause, failure["edited"], passed, call)
        if prepared:
            return prepared
    if failure["edited"]:
        return [Fix(EDITS)]
    if failure["steps"]:
        return []
    if kind == causes.HOOK:
        # If the message changed, that may be what the hook wanted.
        return [Fix(RETRY, _RETRY_ADVICE)] if failed.step.words == passed.step.words else []
    fix = fixes.with_other_arguments(failed, passed, cause)
    return [fix] if fix else []
