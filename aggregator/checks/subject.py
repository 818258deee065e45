"""The rule that `enforce` is about, with its lessons."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from aggregator.analysis.agenda import Agenda
from aggregator.analysis.lookup import find_problem
from aggregator.analysis.model import Analysis, Problem
from aggregator.changes.logs import checked_key
from aggregator.changes.rules import find_rule
from aggregator.errors import UserError
from aggregator.model import Entry, Rule


class Subject(NamedTuple):
    """What a check is written for."""

    key: str
    rule: Rule | None  # None while no instruction file has it
    lessons: tuple[Entry, ...]  # the oldest first
    proposal: str = ""  # the rule that `promote` would write
    needs_tracker: bool = False  # the rule was named by its place, and has no comment for the key yet


def find_subject(root: Path, agenda: Agenda, name: str, new_key: str = "") -> Subject:
    """What a key, entry IDs or a rule's `PATH:LINE` stand for. `new_key` is the key to give a rule at a place."""
    analysis = agenda.analysis
    rules = [rule for rule in agenda.scan.rules if rule.text]
    tracked = {tracker.key: rule for rule in reversed(rules) for tracker in rule.trackers}
    if name in tracked or any(record.key == name for record in agenda.scan.checks):
        key, problem = name, analysis.problems.get(name)
    else:
        try:
            problem = find_problem(analysis, name)
        except UserError:
            if not re.search(r".:\d+$", name):
                raise
            return _at_place(analysis, find_rule(root, rules, name), new_key, tracked)
        key = problem.key
    if not key:
        raise UserError(f"{name[:80]} has no key; give it one, and a rule, with 'learning-aggregator promote --key'")
    if new_key not in ("", key):
        raise UserError(f"a check has its rule's key, here {key}; give --key only with a rule's PATH:LINE")
    remedy = problem.remedy if problem and problem.members else None
    rule = tracked.get(key) or (remedy.existing.rule if remedy and remedy.existing else None)
    return Subject(key, rule, _lessons(analysis, problem, rule), remedy.proposal.text if remedy else "")


def _at_place(analysis: Analysis, rule: Rule, new_key: str, tracked: Mapping[str, Rule]) -> Subject:
    own_keys = [tracker.key for tracker in rule.trackers]
    key = checked_key(new_key) if new_key else next(iter(own_keys), "")
    if not key:
        raise UserError(f"the rule at {rule.location} has no key yet; choose one with --key, such as time.naive")
    if key not in own_keys and key in tracked and tracked[key].text != rule.text:
        raise UserError(f"{key} is the key of the rule at {tracked[key].location}; choose another with --key")
    return Subject(key, rule, _lessons(analysis, analysis.problems.get(key), rule), needs_tracker=key not in own_keys)


def _lessons(analysis: Analysis, problem: Problem | None, rule: Rule | None) -> tuple[Entry, ...]:
    """Those of the key, and those that the rule covers."""
    lessons = {each.entry for each in problem.members} if problem else set()
    covered = {place for place, each in analysis.existing_rules.items() if each.rule == rule}
    sources = {source for tracker in rule.trackers for source in tracker.sources} if rule else set()
    entries = (each.entry for each in (*analysis.occurrences, *analysis.past))
    lessons.update(entry for entry in entries if entry.place in covered or entry.reference in sources)
    return tuple(sorted(lessons, key=lambda entry: (entry.order, entry.place)))
