"""Which steps of a command failed and which passed. A call has only one outcome for them all."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from aggregator.instincts.capture import naming
from aggregator.instincts.capture.complaints import BARE_STATUS
from aggregator.instincts.capture.observe import COMMAND_CHARS
from aggregator.instincts.capture.signatures import TESTS_FAILED
from aggregator.instincts.learning import causes
from aggregator.instincts.learning.model import Observation
from aggregator.instincts.learning.runs import Run, runs

# Where several steps might have failed, the roles to suspect, the likeliest first.
_LIKELY_ROLES = {
    causes.LINT: (naming.LINT, naming.TYPECHECK, naming.BUILD),
    causes.COMPILE: (naming.BUILD, naming.TYPECHECK, naming.LINT, naming.TEST),
    causes.RUNTIME: (naming.TEST,),
}
_MOST_SUSPECTS = 3


class Outcomes(NamedTuple):
    # The steps that were reached, up to the first that may have failed.
    reached: Sequence[Run]
    passed: Sequence[Run]
    # By signature, the steps that it may be about.
    suspects: dict[str, list[Run]]


def outcomes(seen: Observation) -> Outcomes:
    """What became of each step of a command. One that timed out, was denied or was interrupted passed nothing."""
    return _outcomes(seen.cmd, seen.folder, seen.outcome, tuple(seen.signatures))


@lru_cache(maxsize=1024)
def _outcomes(command: str, folder: str, outcome: str, signatures: tuple[str, ...]) -> Outcomes:
    every = runs(command, folder)
    if outcome not in ("ok", "fail", "unknown"):
        return Outcomes((), (), {})
    suspects = {signature: _suspects(every, signature.partition(" ")[0]) for signature in signatures}
    if outcome == "unknown":
        return Outcomes(every, (), suspects)
    # The end of a very long command is not stored, and may be what gave the status.
    is_cut = len(command) >= COMMAND_CHARS
    if outcome == "ok":
        return Outcomes(every, _seen_to_pass(every, is_cut), suspects)
    if not (signatures or is_cut):
        suspects = _by_status_alone(every)
    return _up_to_a_failure(every, suspects)


def _seen_to_pass(every: Sequence[Run], is_cut: bool) -> list[Run]:
    if is_cut:
        every = every[:-1]
    return [run for run in every if not run.step.is_unseen]


def _up_to_a_failure(every: Sequence[Run], suspects: dict[str, list[Run]]) -> Outcomes:
    """Of the steps before a failure, only those that `&&` joins to it are known to have passed."""
    first = min((every.index(run) for found in suspects.values() for run in found), default=0)
    return Outcomes(every[:first], [run for run in every[:first] if not run.step.status_hidden], suspects)


def _by_status_alone(every: Sequence[Run]) -> dict[str, list[Run]]:
    """A status with no message is the last step's, and from `grep` or `test` it is only an answer."""
    visible = [run for run in every if not run.step.status_hidden]
    if not visible or not visible[-1].step.works:
        return {}
    return {BARE_STATUS: [run for run in visible[-_MOST_SUSPECTS:] if run.step.works]}


def _suspects(every: Sequence[Run], signature: str) -> list[Run]:
    kind = causes.kind_of(signature)
    if kind == causes.REFUSAL:
        return []
    if kind == causes.START and (named := [run for run in every if _names(run, signature)]):
        return named[:1]
    working = [run for run in every if run.step.works]
    if working:
        return _likeliest(working, signature)[-_MOST_SUSPECTS:]
    return list(every[-1:]) if kind == causes.SETUP else []


def _names(run: Run, signature: str) -> bool:
    """Whether the word that the signature names is one of the step's."""
    token, words = causes.token_of(signature), run.step.words
    if signature.startswith("missing:"):
        return token in (words[0], run.step.name[0])
    return any(token in word.replace("=", ",").split(",") for word in words[1:])


def _running_hooks(working: list[Run]) -> list[Run]:
    committing = [run for run in working if {"commit", "push"}.intersection(run.step.name)]
    likely = [run for run in working if run.step.role in (naming.LINT, "")]
    return (committing or likely or working)[:1]


def _likeliest(working: list[Run], signature: str) -> list[Run]:
    family = causes.family_of(signature)
    if family.kind == causes.HOOK:
        return _running_hooks(working)
    if family.kind == causes.RUNTIME and signature != TESTS_FAILED:
        return working
    if family.kind == causes.LINT:
        working = [run for run in working if family.tool in run.job] or working
    return _by_role(working, _LIKELY_ROLES.get(family.kind, ()))


def _by_role(working: list[Run], roles: tuple[str, ...]) -> list[Run]:
    for role in roles:
        if likely := [run for run in working if run.step.role == role]:
            return likely
    return working
