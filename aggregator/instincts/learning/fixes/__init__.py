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
    failed, cause = attempt.run, attempt.cause
    change = difference.between(failed, passed)
    fix: Fix | None
    if cause.signature == NETWORK_ERROR and failed.name_moment() == passed.name_moment():
        # Neither its arguments nor anything that was done since brought the connection back.
        fix = Rerun(key="retry", **attempt.compared(passed))
    elif cause.family == "exit" and not failed.step.can_fail:
        # A utility that misses a file has only given an answer, unless the file's name was split.
        fix = quoting.find(attempt, passed)
    elif change and (cause.kind != Kind.HOOK or _gets_round_a_hook(failed, passed)):
        if not _explains(attempt, passed):
            return []
        fix = options.for_a_rejected_one(attempt, passed) or start.find(attempt, passed)
        fix = fix or options.find(attempt, passed)
        fix = steps.along_with(fix, attempt, passed) if isinstance(fix, Use) else fix
    elif attempt.edited or attempt.steps:
        return steps.find(attempt, passed)
    else:
        fix = quoting.find(attempt, passed) or rerun.find(attempt, passed) or arguments.find(attempt, passed)
    return [fix] if fix else []


def _gets_round_a_hook(failed: Run, passed: Run) -> bool:
    """Whether the same command has a new switch or variable. Another message or other files are no such change."""
    switches = [name for name, words in passed.options.items() if words[0] == name and name not in failed.options]
    is_new = set(switches) - {"-m", "--files"} or passed.step.variables != failed.step.variables
    return failed.job == passed.job and bool(is_new)


def _explains(attempt: Attempt, passed: Run) -> bool:
    """Whether the difference can explain the pass, and not edits or other arguments."""
    failed, kind = attempt.run, attempt.cause.kind
    change, same_arguments = difference.between(failed, passed), difference.has_same_arguments(failed, passed)
    lacks_a_module = attempt.cause.token == "ModuleNotFoundError"
    if kind == Kind.START:
        return True
    if attempt.age >= _PATIENCE:
        return False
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
