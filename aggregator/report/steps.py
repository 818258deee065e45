"""The commands that act on a finding, ready to paste."""

import re
import shlex
from collections import defaultdict
from collections.abc import Sequence
from pathlib import PurePosixPath

from aggregator.analysis.model import ExistingRule, Occurrence, Problem, records_of, repositories_of
from aggregator.analysis.remedies import needs_a_check
from aggregator.analysis.wording import needs_own_words
from aggregator.model import Rule, Scan, Upkeep
from aggregator.settings import Settings, flag
from aggregator.text import printable

# The options that decide which entries a key stands for, and how they are closed.
_OPTIONS = (
    "since",
    "area",
    "ignore_repeats",
    "discover",
    "guess_rules",
    "as_of",
    "min_recurrence",
    "min_tasks",
    "window_days",
    "stale_days",
    "lineage",
    "terminal_statuses",
)
_MOST_PATHS = 8
_WORDS_IN_A_KEY = 3


class Steps:
    """Writes commands that carry on with the options of this run."""

    def __init__(self, settings: Settings, scan: Scan) -> None:
        self._options = _options(settings)
        self._paths = []
        if settings.path != settings.without_flags.path:
            self._paths = sorted(settings.path)
        self._logs = _logs_by_repository(scan)

    def of(self, problem: Problem) -> list[str]:
        """What to run for a problem: dismiss a stale one, or promote it; first, if its rule was not enough, enforce."""
        if problem.kind == "stale":
            return self.dismiss(problem)
        if problem.remedy.existing and needs_a_check(problem):
            return [self.enforce(problem.remedy.existing, problem.key), *self.promote(problem)]
        return self.promote(problem)

    def enforce(self, existing: ExistingRule, key: str = "") -> str:
        """The command that prints the brief for a rule's check. A rule with no tracker comment is given a key."""
        rule = existing.rule
        if rule.trackers:
            keys = [tracker.key for tracker in rule.trackers]
            return self._on_rule(rule.repository, "enforce", key if key in keys else keys[0], ())
        return self._on_rule(rule.repository, "enforce", rule.location, _option("--key", key or _key_for(rule)))

    def promote(self, problem: Problem) -> list[str]:
        more = ("--rule", "") if not problem.members or needs_own_words(problem.remedy) else ()
        return self.decide("promote", problem.key, (*problem.occurrences, *problem.lookalikes), more)

    def dismiss(self, problem: Problem) -> list[str]:
        return self.decide("dismiss", problem.key, problem.strict.occurrences)

    def retire(self, upkeep: Upkeep) -> list[str]:
        """The command that takes out the rule that an item of upkeep is about, if it is about one."""
        if not upkeep.rule:
            return []
        return [self._on_rule(upkeep.repository, "retire", upkeep.location, ())]

    def decide(self, command: str, key: str, occurrences: Sequence[Occurrence], more: Sequence[str] = ()) -> list[str]:
        """The one command for a key; in a report on several repositories, one for each that holds its entries."""
        repositories = repositories_of(occurrences)
        if not repositories:
            return [self._command(command, key, self._paths, more)]
        return [self._in_repository(name, command, key, occurrences, more) for name in repositories]

    def dismiss_stale(self, stale: Sequence[Problem]) -> list[str]:
        """The command that dismisses all these stale findings, or one for each repository that has any."""
        repositories = sorted({name for finding in stale for name in finding.repositories})
        if stale and not repositories:
            return [self._dismiss_stale(self._paths)]
        return [_within(name, self._dismiss_stale(self._logs[name])) for name in repositories]

    def _on_rule(self, repository: str, command: str, name: str, more: Sequence[str]) -> str:
        if not repository:
            return self._command(command, name, self._paths, more)
        name = name.removeprefix(f"{repository}/")
        return _within(repository, self._command(command, name, self._logs[repository], more))

    def _dismiss_stale(self, paths: Sequence[str]) -> str:
        return _piped(["dismiss", "--stale", *map(_path, paths), *self._options])

    def _in_repository(
        self, name: str, command: str, key: str, occurrences: Sequence[Occurrence], more: Sequence[str]
    ) -> str:
        """A key that was made from several repositories' entries may be unknown in one, so an entry stands for it."""
        records = [record for record in records_of(occurrences) if record.repository == name]
        if all(key in record.keys for record in records):
            step = self._command(command, key, self._logs[name], more)
        else:
            labels = ",".join(dict.fromkeys(record.reference for record in records))
            step = self._command(command, labels, self._logs[name], [*_option("--key", key), *more])
        return _within(name, step)

    def _command(self, command: str, name: str, paths: Sequence[str], more: Sequence[str]) -> str:
        arguments = [name, *map(_path, paths)]
        if name.startswith("-"):
            return _piped([command, *more, *self._options, "--", *arguments])
        return _piped([command, *arguments, *more, *self._options])


def _within(repository: str, step: str) -> str:
    return f"(cd {shlex.quote(_path(repository))} && {step})"


def _piped(words: Sequence[str]) -> str:
    """The command, with its patch applied. `enforce` prints a brief, which is for reading."""
    command = f"learning-aggregator {shlex.join(map(printable, words))}"
    return command if words[0] == "enforce" else f"{command} | git apply"


def _key_for(rule: Rule) -> str:
    """A key of a rule's first longer words."""
    return "rule." + ("_".join(re.findall(r"[^\W_]{4,24}", rule.text.lower())[:_WORDS_IN_A_KEY]) or str(rule.line))


def _path(path: str) -> str:
    """The path in a form that no command takes for an option."""
    return f"./{path}" if path.startswith("-") else path


def _options(settings: Settings) -> list[str]:
    """The words for the options that differ from the settings file and the defaults."""
    words = []
    usual = settings.without_flags
    for name in _OPTIONS:
        value = getattr(settings, name)
        if value == getattr(usual, name):
            continue
        if value is True:
            words.append(flag(name))
        elif value is False:
            words.append(flag(f"no_{name}"))
        elif isinstance(value, tuple):
            words += _option(flag(name), ",".join(value))
        else:
            words += _option(flag(name), str(value))
    return words


def _option(name: str, value: str) -> list[str]:
    return [f"{name}={value}"] if value.startswith("-") else [name, value]


def _logs_by_repository(scan: Scan) -> dict[str, list[str]]:
    """For each of several repositories, the paths that name its logs from within it."""
    found: dict[str, set[str]] = defaultdict(set)
    for file in scan.files:
        if file.entries and (name := file.entries[0].repository):
            in_log_folder = PurePosixPath(file.folder).name == ".learnings"
            found[name].add((file.folder if in_log_folder else file.path).removeprefix(f"{name}/"))
    logs: dict[str, list[str]] = defaultdict(list)
    for name, paths in found.items():
        if len(paths) > _MOST_PATHS:
            paths = {str(PurePosixPath(path).parent) if path.endswith(".md") else path for path in paths}
        if paths != {".learnings"}:
            logs[name] = sorted(paths)
    return logs
