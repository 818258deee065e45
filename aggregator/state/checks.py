"""What the analysis counts on in a state, beyond its types. A merge reads states that other jobs wrote."""

import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from operator import attrgetter
from typing import get_type_hints

from aggregator.history.marks import Mark
from aggregator.lessons.formats import FORM_NAMES
from aggregator.model import GAP_TYPES, PRIORITIES, Commit, Diagnostic, Entry, Gone, Moment, Rule, Scan, Tracker
from aggregator.state.model import State

_DAYS = range(date(1900, 1, 1).toordinal(), date(3000, 1, 1).toordinal())
_COUNTS = range(1, 10**18)
_SECONDS_IN_A_DAY = 86_400
_ADDRESS = re.compile(r"(https?://[\w.:/%~@+-]+)?")
_COMMIT = re.compile(r"[0-9a-f]{40,64}")
_DIAGNOSTIC_CODE = re.compile(r"[a-z0-9-]+")
_ESCAPED_CONTROL = re.compile(rb"\\(?:[bfnrt]|u00(?:[0189]|7[fF]))")
_UTF8_CONTROL = re.compile(rb"\xc2[\x80-\x9f]")


def has_control_characters(document: bytes) -> bool:
    """Whether any text in a JSON document is other than one clean line, which is what every view expects."""
    if b"\x7f" in document or _UTF8_CONTROL.search(document):
        return True
    without_backslashes = document.replace(b"\\\\", b"")
    return _ESCAPED_CONTROL.search(without_backslashes) is not None


def is_plausible(state: State) -> bool:
    """Whether a scan could have given these values."""
    edits = [edit for difference in state.history.values() for edit in difference]
    marks = [mark for edit in edits for mark in edit.removed]
    written = [each.entry for edit in edits for each in edit.added]
    arrivals = (moment for each in state.arrivals.values() for moment in each.moments.values() if moment)
    if not (_are_marks(marks) and _are_moments(arrivals) and _are_entries([*written, *state.as_written])):
        return False
    return state.scan is None or _is_scan(state.scan)


def _is_scan(scan: Scan) -> bool:
    diagnostics = list(scan.diagnostics)
    entries = list(scan.past)
    for file in scan.files:
        diagnostics += file.diagnostics
        entries += file.entries
    return (
        scan.lineage in ("auto", "declared", "git")
        and _ADDRESS.fullmatch(scan.origin.url) is not None
        and all(file.form in ("", *FORM_NAMES) for file in scan.files)
        and all(map(_is_diagnostic, diagnostics))
        and _are_entries(entries)
        and all(entry.gone and _is_gone(entry.gone) for entry in scan.past)
        and _are_rules(scan.rules)
    )


def _is_diagnostic(diagnostic: Diagnostic) -> bool:
    return diagnostic.line > 0 and _DIAGNOSTIC_CODE.fullmatch(diagnostic.code) is not None


def _are_entries(entries: Sequence[Entry]) -> bool:
    commits = [commit for entry in entries for commit in entry.commits]
    return all(map(_is_entry, entries)) and _are_moments(_moments(Entry, entries)) and all(map(_is_commit, commits))


def _is_gone(gone: Gone) -> bool:
    return _COMMIT.fullmatch(gone.commit) is not None and _are_moments(filter(None, [gone.when]))


def _is_commit(commit: Commit) -> bool:
    return commit.reached in _COUNTS and (commit.day is None or commit.day in _DAYS)


def _is_entry(entry: Entry) -> bool:
    return (
        entry.line > 0
        and entry.count in _COUNTS
        and entry.priority in PRIORITIES
        and entry.gap_type in ("", *GAP_TYPES)
        and "" not in entry.keys
        and _is_span(entry.first_seen, entry.last_seen)
    )


def _is_span(first: Moment | None, last: Moment | None) -> bool:
    if first and last:
        return first.day <= last.day
    return first is None and last is None


def _are_rules(rules: Sequence[Rule]) -> bool:
    trackers = [tracker for rule in rules for tracker in rule.trackers]
    return (
        all(rule.line > 0 for rule in rules)
        and _are_moments(_moments(Rule, rules))
        and _are_moments(_moments(Tracker, trackers))
    )


def _are_marks(marks: Sequence[Mark]) -> bool:
    return all(mark.recurrences in _COUNTS for mark in marks) and _are_moments(_moments(Mark, marks))


def _moments(kind: type, records: Sequence[object]) -> Iterator[Moment]:
    """Every date in these records, whichever of its fields hold one."""
    for name, annotation in get_type_hints(kind).items():
        if annotation in (Moment, Moment | None):
            yield from filter(None, map(attrgetter(name), records))


def _are_moments(moments: Iterable[Moment]) -> bool:
    """Whether each is a day that can be written, with a time that falls on it in some time zone."""
    for day, instant in set(moments):
        if day not in _DAYS:
            return False
        if instant is not None and abs(instant // _SECONDS_IN_A_DAY - day) > 2:
            return False
    return True
