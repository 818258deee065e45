"""The very same command passes, and nothing was done in between."""

from aggregator.instincts.capture.syntax import LEFT_OUT
from aggregator.instincts.learning.fixes.attempt import Attempt
from aggregator.instincts.learning.runs import Run
from aggregator.instincts.model import Kind, Rerun
from aggregator.masking import MASK, has_any

_OF_THE_MESSAGE = ("msg", "message", "commitlint", "conventional", "commitizen", "gitlint")


def find(attempt: Attempt, passed: Run) -> Rerun | None:
    failed, cause = attempt.run, attempt.cause
    if cause.kind == Kind.HOOK:
        # A hook may have put the files right itself. One that reads the message may have been given another.
        is_same = failed.command == passed.command and not has_any(cause.token, _OF_THE_MESSAGE)
    else:
        is_known = not (failed.is_script or failed.step.fed or has_any(failed.command.line, (MASK, LEFT_OUT)))
        # A bare status may only say that something has not finished yet.
        may_pass = cause.kind in (Kind.RUNTIME, Kind.SETUP) and cause.family not in ("variable", "format")
        may_pass = may_pass and (cause.family != "exit" or failed.is_check)
        is_same = is_known and may_pass and not attempt.disturbed and failed.command_moment() == passed.command_moment()
    return Rerun(key="retry", **attempt.compared(passed)) if is_same else None
