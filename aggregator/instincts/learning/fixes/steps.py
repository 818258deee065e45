"""A step between the failure and the pass, such as an install or a code generator."""

from msgspec.structs import replace

from aggregator.instincts.capture import naming
from aggregator.instincts.learning import difference
from aggregator.instincts.learning.fixes.attempt import Attempt, Between
from aggregator.instincts.learning.runs import Run, moment
from aggregator.instincts.model import Cause, Fix, Kind, RunFirst, Use

_MOST_TOLD = 2


def find(attempt: Attempt, passed: Run) -> list[Fix]:
    """The fixes that the steps make, for a command that passed unchanged. There is none if a step was not seen."""
    kind, steps = attempt.cause.kind, attempt.steps
    if kind not in (Kind.HOOK, Kind.START) and not difference.has_same_arguments(attempt.run, passed):
        return []
    if attempt.with_other_hooks:
        # Where several hooks failed, a step is this one's only if it shares a word with its name.
        steps = [step for step in steps if set(attempt.cause.token.split("-")).intersection(step.words)]
    if not all(step.command for step in attempt.steps):
        return []
    if kind == Kind.HOOK:
        # Much happens between two commits, so each step is a guess that other sessions have to bear out.
        return [_fix([step], attempt, passed) for step in steps if step.role in (naming.FORMAT, naming.EDIT)]
    chosen = list({step.command: step for step in steps}.values())
    if attempt.edited or len(chosen) > _MOST_TOLD:
        is_of_the_code = attempt.edited and kind not in (Kind.START, Kind.SETUP)
        chosen = [] if is_of_the_code else [step for step in chosen if step.role in (naming.SETUP, naming.EDIT)]
    return [_fix(chosen, attempt, passed)] if 0 < len(chosen) <= _MOST_TOLD else []


def _fix(steps: list[Between], attempt: Attempt, passed: Run) -> RunFirst:
    return RunFirst(
        key=" && ".join(step.name for step in steps),
        steps=tuple(step.command for step in steps if step.command),
        works=steps[-1].moment,
        fails=(useless(steps[-1], attempt.cause),),
        **attempt.compared(passed),
    )


def useless(step: Between, cause: Cause) -> str:
    """The moment of a session in which the failure came again after that step."""
    return moment("useless", step.moment, cause.signature)


def along_with(fix: Use, attempt: Attempt, passed: Run) -> Use | None:
    """A change to the command, with any set-up since the failure that it may have needed."""
    steps = [step for step in attempt.steps if step.role == naming.SETUP]
    first = tuple(step.command for step in steps if " ".join(step.words) not in passed.environment)
    if fix.evident or not first:
        return fix
    return replace(fix, first=first) if len(first) <= _MOST_TOLD and all(first) else None
