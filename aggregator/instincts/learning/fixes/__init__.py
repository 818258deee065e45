"""Finds what got a failing command to pass. There is a module for each kind of fix, and `policy` judges them all."""

from aggregator.instincts.capture import naming
from aggregator.instincts.capture.signatures import NETWORK_ERROR
from aggregator.instincts.learning import difference
from aggregator.instincts.learning.fixes import arguments, options, quoting, rerun, start, steps
from aggregator.instincts.learning.fixes.attempt import Attempt
from aggregator.instincts.learning.runs import Run
from aggregator.instincts.model import Fix, Kind, Rerun, Use

# How many working commands later a changed command is still the fix.
_PATIENCE = 4


def find(attempt: Attempt, passed: Run) -> list[Fix]:
    """What may have put the failure right, given the pass that answers it."""
    fix: Fix | None
    is_changed = bool(difference.between(attempt.run, passed))
    if attempt.cause.signature == NETWORK_ERROR and attempt.run.name_moment() == passed.name_moment():
        # Neither its arguments nor anything that was done since brought the connection back.
        fix = Rerun(key="retry", **attempt.compared(passed))
    elif attempt.cause.kind == Kind.HOOK or not is_changed:
        found = steps.find(attempt, passed)
        if found or attempt.edited or attempt.steps:
            return found
        fix = quoting.find(attempt, passed) or rerun.find(attempt, passed)
        if not fix:
            fix = options.find(attempt, passed) if is_changed else arguments.find(attempt, passed)
    elif (attempt.cause.kind == Kind.START or attempt.age < _PATIENCE) and _explains(attempt, passed):
        fix = options.left_out(attempt, passed) or start.find(attempt, passed) or options.find(attempt, passed)
        if isinstance(fix, Use):
            fix = steps.along_with(fix, attempt, passed)
    else:
        return []
    return [fix] if fix else []


def _explains(attempt: Attempt, passed: Run) -> bool:
    """Whether the difference can explain the pass, and not edits or other arguments."""
    failed, kind = attempt.run, attempt.cause.kind
    change, same_arguments = difference.between(failed, passed), difference.has_same_arguments(failed, passed)
    lacks_a_module = attempt.cause.token == "ModuleNotFoundError"
    if kind == Kind.START:
        return True
    if launcher := difference.wrapper(failed, passed):
        same_words = passed.step.words[len(launcher) :] == failed.step.words
        return lacks_a_module or (same_words and (kind == Kind.SETUP or not attempt.edited))
    if kind == Kind.SETUP and change.moved:
        # Another folder has other tests.
        return attempt.cause.family != "exit" or failed.step.role != naming.TEST
    if kind == Kind.SETUP and change.starts_otherwise:
        return same_arguments or lacks_a_module or failed.is_script
    if attempt.edited or failed.is_script or change.moved:
        return False
    return same_arguments or (kind == Kind.SETUP and not (failed.arguments or failed.is_check))
