"""An option is left out, added or given another value."""

from aggregator.instincts.learning import difference, showing
from aggregator.instincts.learning.fixes.attempt import Attempt
from aggregator.instincts.learning.runs import Run, is_quiet
from aggregator.instincts.model import Command, Kind, LeaveOut, Replace, Use


def for_a_rejected_one(attempt: Attempt, passed: Run) -> LeaveOut | Replace | None:
    """The option that was rejected is gone. If more than that changed, any new one may be meant for something else."""
    option, failed = attempt.cause.token, attempt.run
    had, has = (any(word.partition("=")[0] == option for word in run.step.words) for run in (failed, passed))
    if attempt.cause.family != "option" or has or not had:
        return None
    compared = attempt.compared(passed)
    changed = [new for old, new in zip(failed.step.typed, passed.step.typed, strict=False) if old != new]
    is_swapped = len(changed) == 1 and len(failed.step.typed) == len(passed.step.typed) and changed[0].startswith("-")
    if is_swapped and not is_quiet(changed[0], passed.step) and (word := showing.shown(changed)):
        return Replace(key=word, word=word, evident=True, works=passed.name_moment(), **compared)
    bare = showing.opening(failed)
    compared["failed"], compared["passed"] = Command(f"{bare} {option}"), Command(bare)
    return LeaveOut(key="without", evident=True, works=passed.name_moment(), **compared)


def find(attempt: Attempt, passed: Run) -> Use | LeaveOut | None:
    failed, cause = attempt.run, attempt.cause
    change, compared = difference.between(failed, passed), attempt.compared(passed)
    without = tuple(showing.shown(change.dropped).split())
    if not change.added:
        key = " ".join(["without", *without])
        return LeaveOut(key=key, options=without, works=passed.name_moment(), **compared) if without else None
    # Of several changes, the one to the value that was rejected.
    added = [name for name in change.added if cause.token in " ".join(failed.options.get(name, []))] or change.added
    general = showing.opening(passed, added, failed.arguments)
    if not general:
        return None
    if passed.arguments and not failed.arguments and not difference.has_same_arguments(failed, passed):
        general += " ..."
    line = (cause.kind not in (Kind.START, Kind.HOOK) and showing.whole(passed)) or general
    return Use(
        key=" ".join(added),
        command=Command(line, showing.folder_of(passed), general),
        without=without,
        evident=cause.family == "value",
        works=passed.name_moment(added[0]),
        fails=() if added[0] in failed.options else (passed.failure_moment(cause.signature, added[0]),),
        **compared,
    )
