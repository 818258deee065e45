"""`dismiss`: closes entries that are not worth a rule."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from aggregator.analysis.agenda import Agenda
from aggregator.analysis.model import Occurrence
from aggregator.changes.files import change_file
from aggregator.changes.logs import edit_logs, other_keys_note, to_close, with_key
from aggregator.changes.lookup import checked_key, find_problem
from aggregator.changes.model import Changes
from aggregator.lessons.edits import EntryEdit
from aggregator.model import Entry
from aggregator.settings import SETTINGS_FILE, Settings, add_dismissed


def dismiss(agenda: Agenda, name: str, new_key: str = "") -> Changes:
    """The changes that dismiss a key. Where entries have it, their lookalikes are only a guess, and stay open."""
    problem = find_problem(agenda, name)
    key = checked_key(new_key) if new_key else problem.key
    occurrences = [each for each in problem.occurrences if name in each.entry.keys] or list(problem.occurrences)
    edits = with_key(occurrences, key) if key else {}
    changes = _close(agenda.settings, to_close(occurrences, "wont_fix"), edits, [key, problem.key])
    return replace(changes, key=key)


def dismiss_stale(agenda: Agenda) -> Changes:
    """The changes that dismiss every stale pattern. An entry that also has a key that is not stale stays open."""
    keys = [finding.key for finding in agenda.stale]
    in_use = {pattern.key for pattern in agenda.analysis.patterns if pattern.tally.live}.difference(keys)
    stale: list[Occurrence] = [each for finding in agenda.stale for each in finding.occurrences]
    closable = [each for each in stale if in_use.isdisjoint(each.entry.keys)]
    changes = _close(agenda.settings, to_close(closable, "wont_fix"), {}, keys)
    notes = list(changes.notes)
    if closable:
        notes.append(f"This dismisses {', '.join(keys)}.")
    if kept := [each.entry.label for each in stale if not in_use.isdisjoint(each.entry.keys)]:
        notes.append(f"These entries stay open, since they have another key that is not stale: {', '.join(kept)}.")
    return replace(changes, notes=tuple(notes))


def _close(settings: Settings, records: Sequence[Entry], edits: dict[Entry, EntryEdit], keys: Sequence[str]) -> Changes:
    for record in records:
        if record.editable:
            edit = edits.get(record, EntryEdit())
            edits[record] = EntryEdit(keys=edit.keys, status="wont_fix", fields=_resolved(record, settings))
    changes = replace(edit_logs(settings.root, edits), notes=other_keys_note(records, keys))
    if unedited := [record.label for record in records if not record.editable]:
        recorded = change_file(settings.root, SETTINGS_FILE, partial(add_dismissed, names=unedited))
        changes = replace(changes, files=(recorded, *changes.files))
    return changes


def _resolved(record: Entry, settings: Settings) -> tuple[tuple[str, str], ...]:
    """The field that dates the dismissal. A date before Logged would be ignored, with a diagnostic."""
    if record.logged and record.logged.day > settings.scan_date.toordinal():
        return ()
    return (("Resolved", settings.scan_date.isoformat()),)
