"""Puts the difference between a failing and a passing command into words, as a fix that can be run as told."""

from aggregator.instincts.capture import naming
from aggregator.instincts.capture.complaints import SURPLUS_ARGUMENT
from aggregator.instincts.learning import causes, safety, showing
from aggregator.instincts.learning.difference import Difference, between, has_same_arguments, is_same_job, wrapper
from aggregator.instincts.learning.model import Fix
from aggregator.instincts.learning.runs import Run

_LEAVE_IT_OUT = "leave it out"


def as_fix(failed: Run, passed: Run, cause: str) -> Fix | None:
    """The difference as advice, or None where it is unsafe or cannot be shown."""
    difference = between(failed, passed)
    if cause.startswith("option:") and _has_option(failed, cause) and not _has_option(passed, cause):
        # Any option that came in its place may have been meant for something else.
        return Fix("without", _LEAVE_IT_OUT, shared=_LEAVE_IT_OUT, evident=True, works=passed.name_moment())
    if _is_unsafe(passed, difference):
        return None
    if launcher := wrapper(failed, passed):
        return _wrapped(failed, passed, cause, launcher)
    if difference.starts_otherwise:
        return _started_otherwise(failed, passed, cause)
    return _with_options(failed, passed, cause)


def _has_option(run: Run, cause: str) -> bool:
    return any(word.partition("=")[0] == causes.token_of(cause) for word in run.step.words)


def _is_unsafe(passed: Run, difference: Difference) -> bool:
    words = [*passed.step.variables, *passed.step.words[: passed.step.end]]
    for name in difference.added:
        if safety.turns_a_check_off(passed.options[name]):
            return True
        words += passed.options[name]
    if safety.is_unsafe_here(passed.step):
        return True
    return safety.is_unsafe(words) or any(map(safety.is_unsafe_step, passed.setup))


def _started_otherwise(failed: Run, passed: Run, cause: str) -> Fix | None:
    difference, at_start = between(failed, passed), causes.kind_of(cause) == causes.START
    options = difference.added
    if passed.is_script or (at_start and is_same_job(failed, passed)):
        options = []
    told = showing.command(passed, options, difference.moved or not at_start, failed.arguments)
    if not told:
        return None
    where = " from the project's top folder" if difference.moved and not passed.folder else ""
    whole = _whole(passed, cause) or told + _script(passed, cause)
    return Fix(
        change=_change(passed, difference),
        advice=f"use `{whole}`{where}",
        general=f"use `{told}`{where}",
        shared=_for_any_project(failed, passed, cause),
        evident=at_start and is_same_job(failed, passed) and not passed.step.status_hidden,
        works=passed.name_moment(),
        fails=(passed.failure_moment(cause), passed.failure_moment(causes.START)),
    )


def _whole(passed: Run, cause: str) -> str:
    """The command with its arguments, where those may matter. They do not if it failed before it could start."""
    if causes.kind_of(cause) == causes.START:
        return ""
    return showing.whole_command(passed)


def _wrapped(failed: Run, passed: Run, cause: str, launcher: list[str]) -> Fix | None:
    opening, rest = showing.command(passed), launcher[passed.step.end :]
    words = [*launcher, *failed.step.typed[: failed.step.end]][passed.step.end :]
    shown = showing.shown(words, passed.folder)
    if not (opening and shown) or safety.is_unsafe(rest):
        return None
    return Fix(
        change=" ".join(launcher),
        advice=f"use `{opening} {shown}{_script(failed, cause)}`",
        general=f"use `{opening} {shown}`",
        works=passed.name_moment(),
        fails=(passed.failure_moment(cause), passed.failure_moment(causes.START)),
    )


def _script(run: Run, cause: str) -> str:
    """A space and the script's name, where the failure was the script's and not its interpreter's."""
    name = showing.shown([run.script], run.folder) if run.script else ""
    if not name or causes.kind_of(cause) == causes.START:
        return ""
    return f" {name}"


def as_failed(run: Run, cause: str) -> str:
    """The failing command as it is named in a lesson."""
    words = run.step.typed[: run.step.end]
    if cause.startswith("format:") and "--check" in run.options:
        words = [*words, "--check"]  # without it, the same command is the fix
    return (showing.shown(words) or run.step.form) + _script(run, cause)


def with_other_arguments(failed: Run, passed: Run, cause: str) -> Fix | None:
    """The fix where the program, its folder and its options stayed the same."""
    if cause.startswith("error:"):
        return _with_arguments(failed, passed)
    if cause.startswith("value:"):
        return _with_another_word(failed, passed, causes.token_of(cause))
    if cause.startswith("option:") or cause == SURPLUS_ARGUMENT:
        return _after_two_dashes(failed, passed, cause)
    return None


def _with_another_word(failed: Run, passed: Run, rejected: str) -> Fix | None:
    if len(failed.arguments) != len(passed.arguments):
        return None
    changed = [pair for pair in zip(failed.arguments, passed.arguments, strict=True) if pair[0] != pair[1]]
    if len(changed) != 1 or changed[0][0] != rejected or safety.is_unsafe_step(passed.step):
        return None
    word = showing.shown([changed[0][1]], passed.folder)
    return Fix(word, f"use `{word}` in its place", works=passed.command_moment()) if word else None


def _after_two_dashes(failed: Run, passed: Run, cause: str) -> Fix | None:
    """What a launcher rejected may be meant for the program that it runs."""
    told = showing.command(passed)
    if not told or "--" in failed.step.words or "--" not in passed.step.words:
        return None
    passed_on = "..."
    if cause != SURPLUS_ARGUMENT:
        option = causes.token_of(cause)
        passed_on = showing.shown(passed.options.get(option, [option]), passed.folder) or option
    return Fix("--", f"use `{told} -- {passed_on}`", evident=True, works=passed.name_moment())


def _with_arguments(failed: Run, passed: Run) -> Fix | None:
    """The fix of giving arguments to a command that had none, such as the file to build."""
    told, arguments = showing.command(passed, passed.options), showing.shown(passed.arguments, passed.folder)
    if failed.arguments or not (told and arguments) or safety.is_unsafe_step(passed.step):
        return None
    return Fix(arguments, f"use `{told} {arguments}`", works=passed.command_moment())


def _change(passed: Run, difference: Difference) -> str:
    """The new words in front of the job. A variable's value may differ from session to session."""
    new = [word for word in difference.gained if word not in passed.job[1:]]
    if len(new) > 1 and naming.program_name(new[-1]) == passed.job[0]:
        new.pop()
    words = [word.partition("=")[0] for word in new or difference.lost[:1]]
    if difference.moved:
        words.insert(0, f"cd {passed.folder}")
    return " ".join(words)


def _with_options(failed: Run, passed: Run, cause: str) -> Fix | None:
    difference = between(failed, passed)
    left_out = showing.shown(difference.dropped)
    if not difference.added:
        return Fix(f"without {left_out}", f"leave out `{left_out}`", works=passed.name_moment()) if left_out else None
    added = _holding(failed, causes.token_of(cause), difference.added) or difference.added
    told = showing.command(passed, added, arguments=failed.arguments)
    if not told:
        return None
    if passed.arguments and not failed.arguments and not has_same_arguments(failed, passed):
        told += " ..."
    whole = _whole(passed, cause) or told
    without = f", without `{left_out}`" if left_out else ""
    fix = Fix(
        change=" ".join(added),
        advice=f"use `{whole}`{without}",
        general=f"use `{told}`{without}",
        evident=cause.startswith("value:"),
        works=passed.name_moment(added[0]),
    )
    if added[0] in failed.options:
        return fix._replace(general=f"change the value of `{added[0]}`, as in `{told}`{without}")
    return fix._replace(fails=(passed.failure_moment(cause, added[0]),))


def _holding(failed: Run, value: str, names: list[str]) -> list[str]:
    """Those of the options whose value in the failing command was the rejected one."""
    return [name for name in names if value in " ".join(failed.options.get(name, []))]


def _for_any_project(failed: Run, passed: Run, cause: str) -> str:
    """The advice for a missing program, where it needs nothing of this project: another name or place for it."""
    missing, program = failed.step.words[0], passed.step.words[0]
    if cause != f"missing:{missing}":
        return ""
    if passed.opening == failed.opening[1:][-len(passed.opening) :]:
        return _LEAVE_IT_OUT
    # `docker-compose` may have become two words.
    length = missing.count("-") + 1
    if not "-".join(map(naming.program_name, passed.step.words[:length])).endswith(naming.program_name(missing)):
        return ""
    paths = list(passed.environment)
    if "/" in program:
        paths.append(program)
    parts = [showing.shown(step.typed) for step in passed.setup]
    parts.append(showing.shown([*passed.step.variables, *passed.step.typed[:length]]))
    if all(map(_is_outside, paths)) and all(parts):
        return f"use `{' && '.join(parts)}`"
    return ""


def _is_outside(text: str) -> bool:
    """Whether the path in the text is a whole one or starts at the home folder."""
    return text.replace("=", " ").rpartition(" ")[2].strip("'\"").startswith(("/", "~", "$HOME"))
