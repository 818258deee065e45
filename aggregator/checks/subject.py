"""The rule that `enforce` is about, with its lessons."""

import re
from pathlib import Path
from typing import NamedTuple

from aggregator.analysis.agenda import Agenda
from aggregator.analysis.lookup import find_problem
from aggregator.changes.logs import checked_key
from aggregator.changes.rules import find_rule
from aggregator.errors import UserError
from aggregator.model import Entry, Rule


class Subject(NamedTuple):
    key: str
    rule: Rule | None  # None while no instruction file has it
    proposal: str  # the rule that `promote` would write
    lessons: tuple[Entry, ...]  # the oldest first
    is_hand_written: bool = False  # the rule was named by its place, and has no tracker comment for the key yet


def find_subject(root: Path, agenda: Agenda, name: str, new_key: str = "") -> Subject:
    """What a key, entry IDs or a rule's `PATH:LINE` stand for. `new_key` is the key to give a rule at a place."""
    rules = [rule for rule in agenda.scan.rules if rule.text]
    tracked = {tracker.key: rule for rule in reversed(rules) for tracker in rule.trackers}
    known = {*tracked, *(record.key for record in agenda.scan.checks)}
    try:
        problem = find_problem(agenda.analysis, name)
    except UserError:
        if name not in known and re.search(r".:\d+$", name):
            return _at_place(agenda, find_rule(root, rules, name), new_key, tracked)
        if name not in known:
            raise
        subject = Subject(name, tracked.get(name), "", ())
    else:
        rule = tracked.get(problem.key) or (problem.remedy.existing.rule if problem.remedy.existing else None)
        lessons = tuple(each.entry for each in problem.members)
        subject = Subject(problem.key, rule, problem.remedy.proposal.text if lessons else "", lessons)
    if not subject.key:
        raise UserError(f"{name[:80]} has no key; give it one, and a rule, with 'learning-aggregator promote --key'")
    if new_key not in ("", subject.key):
        raise UserError(f"a check has its rule's key, here {subject.key}; give --key only with a rule's PATH:LINE")
    return subject


def _at_place(agenda: Agenda, rule: Rule, new_key: str, tracked: dict[str, Rule]) -> Subject:
    own_keys = [tracker.key for tracker in rule.trackers]
    key = checked_key(new_key) if new_key else next(iter(own_keys), "")
    if not key:
        raise UserError(f"the rule at {rule.location} has no key yet; choose one with --key, such as time.naive")
    if key not in own_keys and key in tracked and tracked[key].text != rule.text:
        raise UserError(f"{key} is the key of the rule at {tracked[key].location}; choose another with --key")
    entries = (each.entry for each in agenda.analysis.occurrences)
    covered = {place for place, each in agenda.analysis.existing_rules.items() if each.rule == rule}
    lessons = [entry for entry in entries if key in entry.keys or entry.location in covered]
    return Subject(key, rule, "", tuple(sorted(lessons, key=lambda entry: entry.order)), key not in own_keys)
