"""Which steps of a command failed and which passed. A call has only one outcome for them all."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from aggregator.instincts.capture import naming
from aggregator.instincts.capture.complaints import BARE_STATUS
from aggregator.instincts.capture.observe import COMMAND_CHARS
from aggregator.instincts.capture.signatures import TESTS_FAILED
from aggregator.instincts.learning.runs import Run, runs
from aggregator.instincts.model import Cause, Kind, Observation

# Where several steps might have failed, the roles to suspect, the likeliest first.
_LIKELY_ROLES = {
    Kind.LINT: (naming.LINT, naming.TYPECHECK, naming.BUILD),
    Kind.COMPILE: (naming.BUILD, naming.TYPECHECK, naming.LINT, naming.TEST),
    Kind.RUNTIME: (naming.TEST,),
}
_MOST_SUSPECTS = 3


class Outcomes(NamedTuple):
    # The steps that were reached, up to the first that may have failed.
    reached: Sequence[Run]
    passed: Sequence[Run]
    # By cause, the steps that it may be about.
    suspects: dict[Cause, list[Run]]


def outcomes(seen: Observation) -> Outcomes:
    """What became of each step of a command. One that timed out, was denied or was interrupted passed nothing."""
    return _outcomes(seen.cmd, seen.folder, seen.outcome, tuple(seen.signatures))


@lru_cache(maxsize=1024)
def _outcomes(command: str, folder: str, outcome: str, signatures: tuple[str, ...]) -> Outcomes:
    every = runs(command, folder)
    if outcome not in ("ok", "fail", "unknown"):
        return Outcomes((), (), {})
    suspects = {cause: _suspects(every, cause) for cause in map(Cause.of, signatures)}
    if outcome == "unknown":
        return Outcomes(every, (), suspects)
    # The end of a very long command is not stored, and may be what gave the status.
    is_cut = len(command) >= COMMAND_CHARS
    if outcome == "ok":
        return Outcomes(every, [run for run in every[: len(every) - is_cut] if not run.step.is_unseen], suspects)
    if not (signatures or is_cut):
        suspects = _by_status_alone(every)
    return _up_to_a_failure(every, suspects)


def _up_to_a_failure(every: Sequence[Run], suspects: dict[Cause, list[Run]]) -> Outcomes:
    """Of the steps before a failure, only those that `&&` joins to it are known to have passed."""
    first = min((every.index(run) for found in suspects.values() for run in found), default=0)
    return Outcomes(every[:first], [run for run in every[:first] if not run.step.status_hidden], suspects)


def _by_status_alone(every: Sequence[Run]) -> dict[Cause, list[Run]]:
    """A status with no message is the last step's, and from `grep` or `test` it is only an answer."""
    visible = [run for run in every if not run.step.status_hidden]
    if not visible or not visible[-1].step.works:
        return {}
    return {Cause.of(BARE_STATUS): [run for run in visible[-_MOST_SUSPECTS:] if run.step.works]}


def _suspects(every: Sequence[Run], cause: Cause) -> list[Run]:
    working = [run for run in every if run.step.works]
    named = [run for run in (*working, *every) if cause.kind == Kind.START and _names(run, cause)]
    match cause.kind:
        case Kind.REFUSAL:
            return []
        case Kind.START if named:
            return named[:1]
        case Kind.SETUP if not working:
            return list(every[-1:])
        case Kind.HOOK:
            committing = [run for run in working if {"commit", "push"}.intersection(run.step.name)]
            return (committing or [run for run in working if run.step.role in (naming.LINT, "")] or working)[:1]
        case Kind.RUNTIME if cause.signature != TESTS_FAILED:
            return working[-_MOST_SUSPECTS:]
        case Kind.LINT:
            working = [run for run in working if cause.checker and cause.checker.tool in run.job] or working
    by_role = ([run for run in working if run.step.role == role] for role in _LIKELY_ROLES.get(cause.kind, ()))
    return next(filter(None, by_role), working)[-_MOST_SUSPECTS:]


def _names(run: Run, cause: Cause) -> bool:
    """Whether the word that the cause names is one of the step's."""
    if cause.family == "missing":
        return cause.token in (run.step.words[0], run.step.name[0])
    return any(cause.token in word.replace("=", ",").split(",") for word in run.step.words[1:])
