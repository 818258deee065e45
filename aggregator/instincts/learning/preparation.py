"""Which of the steps between a failure and a pass were its fix, such as an install or a code generator."""

from aggregator.instincts.capture import naming
from aggregator.instincts.capture.project import digest
from aggregator.instincts.learning import causes, safety, showing
from aggregator.instincts.learning.model import Fix, Json
from aggregator.instincts.learning.runs import ELSEWHERE, Run

_MOST_TOLD = 2
_ONLY_CHECKING = ("--check", "-c", "-l", "--diff", "--dry-run")
_ASKING_THE_VERSION = (["-v"], ["-V"], ["-version"])


def rewrites_code(run: Run) -> bool:
    """Whether it is a formatter or a linter that puts things right, and does not only report them."""
    words = " ".join([*run.step.name, *run.step.options])
    if run.step.role == naming.FORMAT:
        return "check" not in words and not set(run.step.options).intersection(_ONLY_CHECKING)
    return run.step.role == naming.LINT and ("fix" in words or "--write" in words)


def describe(run: Run, passed: bool, call: str) -> Json | None:
    """What to remember of a step that came after a failure; None for a check, which changes nothing.

    Its `name` is empty if it may not be told. `whole` has its arguments too, and `general` dots in their place.
    """
    role = run.step.role
    if rewrites_code(run):
        role = naming.FORMAT
    elif (role in naming.CHECKS and role != naming.BUILD) or run.step.words[1:] in _ASKING_THE_VERSION:
        return None
    name = ""
    if passed and run.folder != ELSEWHERE and not safety.is_unsafe_step(run.step):
        name = showing.command(run)
    wording = {"name": name, "whole": _whole(run, name) or _general(run, name), "general": _general(run, name)}
    return wording | {"role": role, "call": call, "moment": run.name_moment(), "words": " ".join(run.step.words)}


def _whole(run: Run, name: str) -> str:
    rest = run.step.typed[run.step.end :]
    if not rest:
        return name
    shown = showing.shown(rest, run.folder)
    return shown and f"{name} {shown}"


def _general(run: Run, name: str) -> str:
    has_values = any(len(words) > 1 for words in run.options.values())
    if not (run.arguments or has_values) and _whole(run, name):
        return _whole(run, name)
    return " ".join(filter(None, [name, showing.shown(run.options), "..."]))


def useless_moment(step_moment: str, cause: str) -> str:
    """The moment of a session in which the failure came again after that step."""
    return f"useless {digest(f'{step_moment} {cause}')}"


def fixes(steps: list[Json], cause: str, edited: bool, passed: Run, call: str) -> list[Fix]:
    """The fix that the steps make, for a command that passed unchanged. None does if one was unsafe or unseen."""
    if not all(step["name"] for step in steps):
        return []
    kind = causes.kind_of(cause)
    if kind == causes.HOOK:
        # Much happens between two commits, so each step is a guess that other sessions have to bear out.
        return [_as_fix([step], cause, "") for step in steps if step["role"] in (naming.FORMAT, naming.EDIT)]
    chosen = _likely(steps, kind, edited)
    if not 0 < len(chosen) <= _MOST_TOLD:
        return []
    in_one_call = all(step["call"] == call for step in chosen)
    return [_as_fix(chosen, cause, showing.command(passed) if in_one_call else "")]


def named_after(hook: str, steps: list[Json]) -> list[Json]:
    """The steps that share a word with the hook's name. Where several hooks failed, the rest may be for another."""
    words = set(causes.token_of(hook).split("-"))
    return [step for step in steps if not step["name"] or words.intersection(step["words"].split())]


def _likely(steps: list[Json], kind: str, edited: bool) -> list[Json]:
    distinct = list({step["whole"]: step for step in steps}.values())
    setting_up = [step for step in distinct if step["role"] == naming.SETUP]
    if not edited:
        return distinct if len(distinct) <= _MOST_TOLD else setting_up
    return setting_up if kind in (causes.START, causes.SETUP) else []


def _as_fix(steps: list[Json], cause: str, then: str) -> Fix:
    return Fix(
        change=" && ".join(step["name"] for step in steps),
        advice=_advice([step["whole"] for step in steps], then),
        general=_advice([step["general"] for step in steps], then),
        precedes=True,
        works=steps[-1]["moment"],
        fails=(useless_moment(steps[-1]["moment"], cause),),
    )


def _advice(steps: list[str], then: str) -> str:
    """A step that ran in the same call is told so, since what it does to the shell may not outlast the call."""
    if then:
        return f"use `{' && '.join([*steps, then])}`"
    return f"run `{' && '.join(steps)}` first"


def along_with(fix: Fix, steps: list[Json], passed: Run) -> list[Fix]:
    """A change to the command, with any set-up since the failure that it may have needed."""
    setting_up = [step for step in steps if step["role"] == naming.SETUP and step["words"] not in passed.environment]
    if fix.evident or not setting_up:
        return [fix]
    if len(setting_up) > _MOST_TOLD or not all(step["name"] for step in setting_up):
        return []
    first = " && ".join(step["whole"] for step in setting_up)
    return [fix._replace(advice=f"run `{first}`, then {fix.advice}", general=fix.general or fix.advice)]
