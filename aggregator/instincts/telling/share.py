"""Turns an instinct into the team's rule, and a command that should never be run into a check."""

from collections import Counter
from dataclasses import replace
from datetime import date
from pathlib import Path

from aggregator.changes.diff import Patch, to_patch
from aggregator.changes.model import FileChange
from aggregator.changes.rule_text import rule_with_why
from aggregator.changes.rules import write_rule
from aggregator.checks.format import parse
from aggregator.checks.model import file_of
from aggregator.checks.writing import as_yaml
from aggregator.errors import UserError
from aggregator.instincts.capture.project import Project
from aggregator.instincts.guards.commands import runs
from aggregator.instincts.model import HABITS, Failure, Instinct, Kind, Rerun, RunFirst, Use
from aggregator.instincts.store import log
from aggregator.instincts.telling.export import key_of
from aggregator.instincts.telling.text import counted, shortened
from aggregator.masking import MASK
from aggregator.model import Moment, Tracker
from aggregator.settings import load_settings

_MESSAGE_CHARS = 500


def share(instinct: Instinct, project: Project, now: str, with_check: bool) -> Patch:
    """The patch for the project. Without `with_check`, it has a check only if that stops failed calls alone."""
    is_habit, key = instinct.type in HABITS and not instinct.own_application, key_of(instinct.name)
    if instinct.held and (instinct.silent or not instinct.application):
        raise UserError(f"the fix of {instinct.name} is held; read it, and run `pos-instincts approve {instinct.name}`")
    words = _never_to_run(instinct)
    if not (instinct.application or words):
        raise UserError(f"nothing is known to put {instinct.name} right; write that under Application in its file")
    text = instinct.pattern if is_habit else f"{instinct.pattern} {instinct.application or 'Do not run it.'}"
    is_counted = instinct.observations and instinct.type not in HABITS
    why = f"{counted(instinct.observations, 'session')} ran into it." if is_counted else ""
    tracker = Tracker(key, promoted=Moment(date.fromisoformat(now[:10]).toordinal()))
    changes = write_rule(load_settings({}, root=project.root), tracker, rule_with_why(text, why))
    files, notes = list(changes.files), list(changes.notes)
    if not files:
        notes.append("The instruction files have this rule already.")
    if words and not Path(project.root, file_of(key)).exists():
        words, stopped, passed, calls = _tried(words, project.id)
        trial = f"would have stopped {stopped:,} of {counted(calls, 'recorded command')}"
        trial += f", of which {passed:,} had passed"
        if with_check or (stopped and not passed):
            files.append(_check(instinct, key, words, text))
            notes.append(f"The check in {file_of(key)} {trial}. It only tells, until you set `blocking: true`.")
        else:
            notes.append(f"A check against `{' '.join(words)}` {trial}. To have it all the same, add --with-check.")
    return to_patch(replace(changes, files=tuple(files), notes=tuple(notes)))


def _never_to_run(instinct: Instinct) -> list[str]:
    """The program and the words of a command that fails here whatever is done first; empty if it is not so."""
    failure = instinct.lesson
    if (
        not isinstance(failure, Failure)
        or len(failure.commands) != 1
        or failure.sometimes
        or MASK in failure.commands[0]
    ):
        return []
    if any(isinstance(fix, RunFirst | Rerun) for fix in (*failure.fixes, *failure.held)):
        return []
    cause, words = failure.cause, failure.commands[0].split()
    if cause.family in ("option", "value"):
        return list(dict.fromkeys([*words, cause.token]))
    is_replaced = any(isinstance(fix, Use) for fix in failure.fixes)
    is_missing = cause.family == "missing" and words == [cause.token]
    return words if is_missing or is_replaced or failure.always or cause.kind == Kind.REFUSAL else []


def _tried(words: list[str], project: str) -> tuple[list[str], int, int, int]:
    """The check's words; how many recorded commands it stops, how many of those passed, and how many there are."""
    lines = (log.load(line) for batch in log.batches({}) for line in batch)
    calls = [seen for line in lines if line.get("project") == project and (seen := log.ours(line)) and seen.cmd]
    # A check knows whole words, and an option may have been typed with its value, as in `--timeout=60`.
    typed = Counter(word for seen in calls for word in seen.cmd.split() if word.partition("=")[0] == words[-1])
    words = [*words[:-1], next((word for word, _ in typed.most_common() if MASK not in word), words[-1])]
    stopped = [seen for seen in calls if runs(seen.cmd, words[0], words[1:])]
    return words, len(stopped), sum(seen.outcome == "ok" for seen in stopped), len(calls)


def _check(instinct: Instinct, key: str, words: list[str], message: str) -> FileChange:
    fixes = instinct.lesson.fixes if isinstance(instinct.lesson, Failure) else ()
    advised = [fix.command.line if isinstance(fix, Use) else fix.passed.line for fix in fixes]
    good = [line for line in advised if MASK not in line and not runs(line, words[0], words[1:])]
    command = {"program": words[0], "words": words[1:]} if words[1:] else {"program": words[0]}
    examples = {"bad": [" ".join(words)]} | ({"good": good} if good else {})
    data = as_yaml({"message": shortened(message, _MESSAGE_CHARS), "command": command, "examples": examples})
    parse(data, key, file_of(key))
    return FileChange(file_of(key), None, data)
