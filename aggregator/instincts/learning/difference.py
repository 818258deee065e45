"""Whether a command that passed does the job of one that failed, and how the two differ."""

from typing import NamedTuple

from aggregator.instincts.capture import naming
from aggregator.instincts.learning.runs import ELSEWHERE, Run
from aggregator.instincts.model import Cause, Kind

_RUNNING_NO_OTHER = (naming.LOOK, naming.SETUP, naming.EDIT)


class Difference(NamedTuple):
    # Words that open the passing command and not the failing one, and the other way round.
    gained: list[str]
    lost: list[str]
    moved: bool
    # Options that are new or have another value, and options that are gone.
    added: list[str]
    dropped: list[str]

    @property
    def starts_otherwise(self) -> bool:
        return bool(self.gained or self.lost or self.moved)

    def __bool__(self) -> bool:
        return self.starts_otherwise or bool(self.added or self.dropped)


def is_same_job(failed: Run, passed: Run) -> bool:
    """Whether both run one tool or task, however they launch it."""
    if failed.job == passed.job:
        return not _is_task_of_another_program(failed, passed)
    if _only_names_it(failed, passed):
        return False
    if is_its_module(failed, passed) or wrapper(failed, passed):
        return True
    shorter, longer = sorted((_plain_words(failed), _plain_words(passed)), key=len)
    if longer[-len(shorter) :] == shorter:
        return True
    shorter, longer = sorted((_plain_name(failed), _plain_name(passed)), key=len)
    return longer[-len(shorter) :] == shorter


def _only_names_it(failed: Run, passed: Run) -> bool:
    """`pip install pytest` and `grep pytest` end in the name of the program, but do not run it."""
    return passed.step.role in _RUNNING_NO_OTHER and passed.step.role != failed.step.role


def wrapper(failed: Run, passed: Run) -> list[str]:
    """The words of an unknown launcher that the failing command now follows, such as `nix develop -c`; or none."""
    opening, words = failed.step.words[: failed.step.end], passed.step.words
    if words[0] == opening[0] or _only_names_it(failed, passed):
        return []
    for start in range(max(passed.step.end - len(opening) + 1, 1), len(words)):
        if words[start : start + len(opening)] == opening:
            return passed.step.typed[:start]
    return []


def is_its_module(failed: Run, passed: Run) -> bool:
    """Whether the script that failed is now run as a module."""
    return bool(failed.script and passed.module and not passed.script) and failed.module.endswith(passed.module)


def _is_task_of_another_program(failed: Run, passed: Run) -> bool:
    """`npm run build` and `mise run build` share only a word that any project might use."""
    return failed.job[0] in (*naming.CHECKS, "check") and _plain_name(failed)[0] != _plain_name(passed)[0]


def may_stand_in(failed: Run, passed: Run, cause: Cause) -> bool:
    """Whether the passing command looks like the agent's next try at the same thing, with another program or task."""
    role, new_role = failed.step.role, _definite_role(passed)
    if (role and new_role and role != new_role) or _only_looks(failed, passed):
        return False
    if _is_another_program(failed, passed) or _is_another_tool_on_the_same_files(failed, passed):
        return True
    if cause.kind != Kind.START:
        return False
    if role in naming.CHECKS and role == passed.step.role:
        return True
    return _is_another_subcommand(failed, passed, cause.token)


def _only_looks(failed: Run, passed: Run) -> bool:
    return passed.step.program in ("echo", "printf") or (passed.step.role == naming.LOOK and failed.step.works)


def _definite_role(run: Run) -> str:
    return "" if naming.is_any_check(run.step.name) else run.step.role


def _is_another_program(failed: Run, passed: Run) -> bool:
    """The same words follow it. One file name is not enough, since `cat` or `chmod` may be given that too."""
    rest = _plain_words(failed)[1:]
    if not rest or rest not in (_plain_words(passed)[-len(rest) :], passed.step.words[-len(rest) :]):
        return False
    return len(rest) > 1 or failed.step.role == passed.step.role


def _is_another_tool_on_the_same_files(failed: Run, passed: Run) -> bool:
    same_check = failed.step.role in naming.CHECKS and failed.step.role == passed.step.role
    return same_check and bool(failed.arguments) and failed.arguments == passed.arguments


def _is_another_subcommand(failed: Run, passed: Run, rejected: str) -> bool:
    """The same program, with a like word in place of the rejected one, or with no other word changed."""
    words, others = _plain_words(failed), _plain_words(passed)
    if rejected not in words[1:] or words[0] != others[0]:
        return False
    new = [word for word in others if word not in words]
    return len(new) == 1 and (len(words) == len(others) or rejected in new[0] or new[0] in rejected)


def _plain_name(run: Run) -> list[str]:
    return [naming.program_name(word) for word in run.step.name if word not in naming.LAUNCHING] or run.step.name


def _plain_words(run: Run) -> list[str]:
    return _plain_name(run) + run.arguments


def has_same_arguments(one: Run, other: Run) -> bool:
    """Whether each has the other's. A word after an option is taken for its value, and may be an argument after all."""
    if is_its_module(one, other):
        return one.arguments[1:] == other.arguments
    return _is_among(one.arguments, other) and _is_among(other.arguments, one)


def _is_among(arguments: list[str], run: Run) -> bool:
    return set(arguments).issubset([*run.step.words, *run.step.typed])


def between(failed: Run, passed: Run) -> Difference:
    before = [*failed.environment, *failed.opening]
    after = [*passed.environment, *passed.opening]
    return Difference(
        gained=[word for word in after if word not in before],
        lost=[word for word in before if word not in after],
        moved=failed.folder != passed.folder and ELSEWHERE not in (failed.folder, passed.folder),
        added=[name for name, words in passed.options.items() if failed.options.get(name) != words],
        dropped=[name for name in failed.options if name not in passed.options],
    )
