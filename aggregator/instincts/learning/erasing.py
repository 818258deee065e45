"""Finds what stands behind an instinct that is to be forgotten, and takes it out of the log."""

import shutil
from collections.abc import Collection, Iterable

from aggregator.instincts import model
from aggregator.instincts.agents.call import Json
from aggregator.instincts.capture import home
from aggregator.instincts.capture.edits import extension
from aggregator.instincts.learning.runs import Run, last_run, runs
from aggregator.instincts.learning.session import tools_in
from aggregator.instincts.model import Cause, Command, Failure, Lesson, Observation, Routine, RunFirst, Use
from aggregator.instincts.store import folders, log
from aggregator.instincts.store.ledger import Ledger


def habits_of(lessons: Iterable[Lesson], ledger: Ledger, project: str) -> list[str]:
    """The habits of running what these lessons have as their fix. They rest on the same calls, and would retell it."""
    fixes = [fix for each in lessons if isinstance(each, Failure) for fix in each.fixes if isinstance(fix, Use)]
    advised = {fix.command.line for fix in fixes}
    new = _identities(fix.passed for fix in fixes) - _identities(fix.failed for fix in fixes)
    routines = [each for each in ledger.routines(project) if isinstance(each, Routine)]
    names = sorted(
        {
            each.name
            for each in routines
            if new & _identities(each.commands) or advised & {one.line for one in each.commands}
        }
    )
    documents = folders.read_all(project)[0]
    return [name for name in names if name not in documents or documents[name].is_all_ours()]


def from_the_log(ledger: Ledger, project: str, lessons: Collection[Lesson], names: Collection[str]) -> int:
    """Drop the observations behind the lessons and every mention of the names. Returns how many were dropped."""
    dropped: list[Observation] = []
    still_used: set[str] = set()

    def without_them(line: Json) -> Json | None:
        seen = log.ours(line) if line.get("project") == project else None
        if seen and any(_is_behind(lesson, seen) for lesson in lessons):
            dropped.append(seen)
            return None
        still_used.update(tools_in(seen.cmd) if seen else ())
        return line | {"told": [name for name in seen.told if name not in names]} if seen and seen.told else line

    log.rewrite(without_them)
    shutil.rmtree(home.path(home.TOLD), ignore_errors=True)
    ledger.erase_uses(project, {tool for seen in dropped for tool in tools_in(seen.cmd)} - still_used)
    return len(dropped)


def _is_behind(lesson: Lesson, seen: Observation) -> bool:
    """Whether an observation shows what a lesson is about, or its fix, in any session."""
    every, causes = runs(seen.cmd, seen.folder), [Cause.of(signature).signature for signature in seen.signatures]
    match lesson:
        case Failure():
            commands = [fix.passed for fix in lesson.fixes]
            commands += [step for fix in lesson.fixes if isinstance(fix, RunFirst) for step in fix.steps]
            commands += [step for fix in lesson.fixes if isinstance(fix, Use) for step in fix.first]
            is_its_tool = not lesson.tools or any(run.job[0] in lesson.tools for run in every)
            is_its_cause = lesson.cause.signature in causes or lesson.cause.family == "exit"
            if is_its_tool and is_its_cause and seen.outcome != "ok":
                return True
        case Routine():
            commands = list(lesson.commands)
        case model.Finding():
            return lesson.cause.signature in causes
        case model.Sensitive():
            return seen.topic == lesson.topic
        case model.Construct():
            return f"{lesson.language}:{lesson.construct}" in seen.constructs
        case model.Place() | model.Together():
            return extension(seen.file) in lesson.files and (seen.created or isinstance(lesson, model.Together))
        case model.Dependency():
            return lesson.package in (*seen.dependencies, *(word for run in every for word in run.arguments))
        case model.Adder():
            return any(run.step.form == lesson.command for run in every)
        case _:
            return seen.event == "search"
    # A fix may be known by its first words alone.
    return any(_identity(run)[: len(known)] == known for known in _identities(commands) for run in every)


def _identities(commands: Iterable[Command]) -> set[tuple[str, ...]]:
    return {_identity(run) for run in map(last_run, commands) if run}


def _identity(run: Run) -> tuple[str, ...]:
    return (*run.environment, *run.opening, *filter(None, [run.script]))
