"""The command starts otherwise: with another launcher, program, task, folder or variable."""

from aggregator.instincts.capture.naming import program_name
from aggregator.instincts.learning import difference, policy, showing
from aggregator.instincts.learning.fixes.attempt import Attempt
from aggregator.instincts.learning.runs import Run
from aggregator.instincts.model import Command, Kind, LeaveOut, Use


def find(attempt: Attempt, passed: Run) -> Use | None:
    failed, cause = attempt.run, attempt.cause
    change, launcher = difference.between(failed, passed), difference.wrapper(failed, passed)
    at_start, same_job = cause.kind == Kind.START, difference.is_same_job(failed, passed)
    if launcher:
        general = showing.line(passed, failed.step.typed[: failed.step.end], len(launcher))
    elif not change.starts_otherwise:
        return None
    elif passed.is_script or (at_start and same_job):
        general = _without_the_rest(attempt, passed)
    else:
        general = showing.opening(passed, change.added, failed.arguments)
    folder = showing.folder_of(passed) if change.moved or not at_start else None
    if not general or (change.moved and folder is None):
        return None
    # If it failed before it could start, its arguments do not matter.
    with_script = " ".join([general, showing.shown(attempt.script(passed), passed.folder)]).rstrip()
    line = general if at_start else (not launcher and showing.whole(passed)) or with_script
    compared = attempt.compared(passed)
    if at_start and general.endswith(f" {cause.token}"):
        compared["named"] = cause.token
    lacks_a_module = cause.token == "ModuleNotFoundError" and not difference.has_same_arguments(failed, passed)
    if not at_start and (passed.is_script or lacks_a_module):
        # The code of the moment is no part of the fix, so only what starts it is compared and told.
        line, compared["failed"] = general, Command(showing.opening(failed), compared["failed"].folder)
    if at_start or lacks_a_module or not showing.whole(passed):
        compared["passed"] = Command(line, passed.folder)
    return Use(
        key=" ".join(launcher) or _key(passed, change),
        command=Command(line, folder, general),
        portable=_for_any_project(attempt, passed),
        evident=at_start and same_job and not launcher and not passed.step.status_hidden,
        works=passed.name_moment(),
        fails=(passed.failure_moment(cause.signature), passed.failure_moment("start")),
        **compared,
    )


def _without_the_rest(attempt: Attempt, passed: Run) -> str:
    """What starts it, and any safeguard that it has. A missing program that may do anything is told without a task."""
    program, words = attempt.run.step.words[0], list(map(program_name, passed.step.words))
    if attempt.cause.signature == f"missing:{program}" and program_name(program) in words[: passed.step.end]:
        end = words.index(program_name(program)) + 1
        if not policy.recommends(Command(" ".join(attempt.run.opening))) and "-m" not in passed.opening:
            return showing.line(passed, (), end)
    return showing.opening(passed, list(filter(policy.is_safeguard, attempt.run.options)), attempt.run.arguments)


def _key(passed: Run, change: difference.Difference) -> str:
    """The new words in front of the job. A variable's value may differ from session to session."""
    new = [word for word in change.gained if word not in passed.job[1:]]
    if len(new) > 1 and program_name(new[-1]) == passed.job[0]:
        new.pop()
    words = [word.partition("=")[0] for word in new or change.lost[:1]]
    return " ".join([f"cd {passed.folder}", *words] if change.moved else words)


def _for_any_project(attempt: Attempt, passed: Run) -> Use | LeaveOut | None:
    """The fix for a missing program, where it needs nothing of this project: another name or place for it."""
    missing, program = attempt.run.step.words[0], passed.step.words[0]
    if attempt.cause.signature != f"missing:{missing}":
        return None
    if passed.opening == attempt.run.opening[1:][-len(passed.opening) :]:
        return LeaveOut(key="")
    # `docker-compose` may have become two words.
    length = missing.count("-") + 1
    if not "-".join(map(program_name, passed.step.words[:length])).endswith(program_name(missing)):
        return None
    paths = [*passed.environment, program] if "/" in program else passed.environment
    outside = [text.replace("=", " ").split(" ")[-1].strip("'\"").startswith(("/", "~", "$HOME")) for text in paths]
    line = showing.line(passed, (), length)
    return Use(key="", command=Command(line)) if line and all(outside) else None
