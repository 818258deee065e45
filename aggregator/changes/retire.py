"""`retire`: takes one rule out of the instruction files, and keeps a record so that its lessons stay closed."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from aggregator.analysis.agenda import Agenda
from aggregator.changes.evals import EVALS_FOLDER, without_cases
from aggregator.changes.files import change_file, read_file, real_path, unshared
from aggregator.changes.model import Changes, FileChange
from aggregator.changes.rule_text import as_text
from aggregator.changes.rules import find_rule, folder_of
from aggregator.checks import FOLDER
from aggregator.errors import UserError
from aggregator.instructions.edits import add_section, editable, tracked_bullet
from aggregator.instructions.placement import Placement
from aggregator.instructions.removal import without_rule
from aggregator.instructions.rules import RETIRED_FILE, placed_rules
from aggregator.model import Moment, Rule, Tracker

_PREAMBLE = (
    b"# Retired rules\n\nThese rules no longer apply. Their comments keep the lessons that they came from closed.\n"
)


def retire(agenda: Agenda, name: str, evals_path: str = EVALS_FOLDER) -> Changes:
    """The changes that remove the rule with a key from every file that has it, or the one rule at PATH:LINE."""
    root = agenda.settings.root
    rules = rules_named(agenda, name)
    if not rules:
        return Changes(notes=(f"{name} is retired already.",), key=name)
    placements = {folder: Placement(root / folder) for folder in set(map(folder_of, rules))}
    removed = [rule for rule in rules if placements[folder_of(rule)].lasts(_from_its_top(rule))]
    if not removed:
        raise UserError(
            f"a tool writes the rule at {rules[0].location}, and would put it back; remove it at its source"
        )
    files = [_without(root, path, removed) for path in dict.fromkeys(rule.path for rule in removed)]
    notes = [
        f"A tool writes the copy at {rule.location}; build that file again." for rule in rules if rule not in removed
    ]
    keys = []
    for folder in sorted(set(map(folder_of, removed))):
        own = [rule for rule in removed if folder_of(rule) == folder]
        if trackers := _trackers(agenda, own):
            record = partial(_with_record, rule=max(rule.text for rule in own), trackers=trackers)
            files.append(change_file(root, str(folder / RETIRED_FILE), record))
            notes += unshared(root, files[-1:])
        others = [rule for rule in agenda.scan.rules if rule.text and folder_of(rule) == folder and rule not in rules]
        ended = sorted({each.key for each in trackers}.difference(_keys(others)))
        checks = [check.path for check in agenda.scan.checks if check.key in ended]
        files += _deleted(root, [path for path in checks if path.startswith(f"{folder / FOLDER}/")])
        keys += ended
    standing = _keys(rule for rule in agenda.scan.rules if rule.text and rule not in rules)
    cases = without_cases(root, set(keys) - standing, evals_path)
    files += cases.files
    notes += cases.notes
    if name in keys and len(set(keys)) > 1:
        notes.append(f"This was also the rule for {', '.join(sorted(set(keys) - {name}))}.")
    return Changes(tuple(files), tuple(notes), key=name if name in keys else next(iter(keys), ""), rule=removed[0].text)


def rules_named(agenda: Agenda, name: str) -> list[Rule]:
    """The copies of the rule that a key or PATH:LINE stands for. A key that is retired already has none."""
    rules = agenda.scan.rules
    tracked = [rule for rule in rules if name in _keys([rule])]
    if tracked:
        return [rule for rule in tracked if not rule.path.endswith(RETIRED_FILE)]
    problem = agenda.analysis.problems.get(name)
    if problem is None and name.rpartition(":")[2].isdecimal():
        return [find_rule(agenda.settings.root, rules, name)]
    fix = "give the rule's place as PATH:LINE"
    if problem and (guess := problem.remedy.existing):
        fix = f"if {guess.rule.location} is its rule, give that in place of the key"
    raise UserError(f"no tracker comment has the key {name[:80]!r}; {fix}")


def _keys(rules: Iterable[Rule]) -> set[str]:
    return {tracker.key for rule in rules for tracker in rule.trackers}


def _from_its_top(rule: Rule) -> Rule:
    return replace(rule, path=rule.path.removeprefix(f"{folder_of(rule)}/"))


def _without(root: Path, path: str, rules: Sequence[Rule]) -> FileChange:
    def edit(data: bytes) -> bytes:
        for line, text in sorted(((rule.line, rule.text) for rule in rules if rule.path == path), reverse=True):
            source = editable(data, path)
            for placed in placed_rules(source, path):
                if (placed.rule.line, placed.rule.text) == (line, text):
                    data = without_rule(source, placed)
        return data

    return change_file(root, path, edit)


def _trackers(agenda: Agenda, rules: Sequence[Rule]) -> list[Tracker]:
    """The rules' comments, and one for each promoted key that has one of them as its rule and no comment on it."""
    trackers = [tracker for rule in rules for tracker in rule.trackers]
    for key, problem in agenda.analysis.problems.items():
        existing = problem.remedy.existing if problem.outcome else None
        if existing and existing.rule in rules and not existing.tracked:
            trackers.append(Tracker(key))
    today = Moment(agenda.settings.scan_date.toordinal())
    return list(dict.fromkeys(replace(tracker, retired=today, arrived=None, words="") for tracker in trackers))


def _with_record(data: bytes, rule: str, trackers: Sequence[Tracker]) -> bytes:
    lines = tracked_bullet(as_text(rule or "This rule had been deleted."), trackers)
    return add_section(data or _PREAMBLE, RETIRED_FILE, lines)


def _deleted(root: Path, paths: Iterable[str]) -> list[FileChange]:
    """The deletion of those of these files that exist. What a link leads to may serve another key, and stays."""
    contents = {path: read_file(root, path) for path in paths if not (root / path).is_symlink()}
    return [FileChange(real_path(root, path), old, None) for path, old in contents.items() if old is not None]
