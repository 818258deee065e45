"""What to do next, in words and as commands that can be pasted."""

import shlex
from dataclasses import replace

from aggregator.model import Pattern, Repeat, Tally, Threshold
from aggregator.settings import Settings, flag
from aggregator.text import plural, printable

ACTIONS = {
    "knowledge_gap": "Add to project instruction files:",
    "tool_gap": "Add or fix a tool or script:",
    "skill_gap": "Create or update a skill:",
    "ambiguity": "Tighten the instructions:",
    "reasoning_failure": "Add a decision rule or a check:",
}
NO_TASKS_HINT = "No sighting has a known task: add a Task-ID to the entries, or run with --lineage git"

# The options that decide which entries a key stands for, and those that decide its verdict and its rule.
_SELECTING = ("since", "area", "ignore_repeats")
_JUDGING = ("as_of", "min_recurrence", "min_tasks", "window_days", "stale_days", "lineage", "terminal_statuses")


def needs(counted: Tally, threshold: Threshold) -> str:
    """What the best window lacks."""
    sightings, tasks = threshold.recurrences - counted.window.sightings, threshold.tasks - counted.window.tasks
    if tasks >= sightings:
        text = plural(tasks, "more distinct task")
    else:
        text = plural(sightings, "more recurrence")
        if tasks > 0:
            text += f", {tasks} in {'a new task' if tasks == 1 else 'new tasks'}"
    outside = counted.recurrences > counted.window.sightings
    return f"{text} within {plural(threshold.days, 'day')}" if outside else text


class Steps:
    """Writes commands that carry on with the options of this run."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self._tails: dict[tuple[str, bool, bool], str] = {}

    def close(self, pattern: Pattern) -> list[str]:
        """Promote a ready pattern, or dismiss a stale one."""
        return [self._patch("dismiss" if pattern.verdict == "stale" else "promote", pattern.key)]

    def follow_up(self, repeat: Repeat, is_ready: bool) -> list[str]:
        """All that it still takes to make a repeat a ready pattern; or, once it is one, to promote it."""
        steps = [self._patch("keys", repeat.key)] if repeat.basis == "similarity" else []
        if is_ready:
            return [*steps, self._patch("promote", repeat.key)]
        if not repeat.tally.live:
            return steps
        lacks_tasks = repeat.tally.window.tasks < self.settings.min_tasks
        has_resolved = any(record.status == "resolved" for each in repeat.occurrences for record in each.records)
        tail = self._tail("report", lacks_tasks, has_resolved)
        shows_more = repeat.meets_threshold or tail != self._tail("report")
        return [*steps, f"learning-aggregator report{tail}"] if shows_more else steps

    def _patch(self, command: str, key: str) -> str:
        word, tail = shlex.quote(key), self._tail(command)
        if command == "keys":
            arguments = f"{tail} --only{'=' if key.startswith('-') else ' '}{word}"
        else:
            arguments = (
                f"{tail.removeprefix(self._paths())} -- {word}{self._paths()}" if key[0] == "-" else f" {word}{tail}"
            )
        return f"learning-aggregator {command}{arguments} | git apply"

    def _paths(self) -> str:
        paths = sorted(self.settings.path) if self.settings.path != Settings().path else []
        return "".join(f" {shlex.quote(printable('./' * path.startswith('-') + path))}" for path in paths)

    def _tail(self, command: str, with_git: bool = False, keep_resolved: bool = False) -> str:
        """The paths and the options that differ from their defaults."""
        if (known := self._tails.get((command, with_git, keep_resolved))) is not None:
            return known
        settings, defaults = self.settings, Settings()
        if with_git:
            settings = replace(settings, lineage="git")
        if keep_resolved:
            others = tuple(status for status in settings.terminal_statuses if status != "resolved")
            settings = replace(settings, terminal_statuses=others or ("promoted",))
        tail = self._paths()
        for name in _SELECTING if command == "keys" else (*_SELECTING, *_JUDGING):
            if (value := getattr(settings, name)) != getattr(defaults, name):
                text = ",".join(value) if isinstance(value, tuple) else str(value)
                tail += f" {flag(name)}{'=' if text.startswith('-') else ' '}{shlex.quote(printable(text))}"
        self._tails[command, with_git, keep_resolved] = tail
        return tail
