"""`dismiss`: closes entries that are not worth a rule."""

from collections.abc import Sequence
from dataclasses import replace

from aggregator.analysis.agenda import Agenda
from aggregator.analysis.lookup import find_problem
from aggregator.analysis.model import Occurrence
from aggregator.analysis.relinking import remark_on
from aggregator.changes.files import change_file, unshared
from aggregator.changes.logs import checked_key, edit_logs, has_other_keys, is_edited, to_close, with_key
from aggregator.changes.model import Changes
from aggregator.errors import UserError
from aggregator.lessons.edits import EntryEdit
from aggregator.model import PROMOTED_STATUSES, Entry
from aggregator.settings import SETTINGS_FILE, Settings, add_dismissed


def dismiss(agenda: Agenda, name: str, new_key: str = "") -> Changes:
    """The changes that dismiss a key. Where entries have it, their lookalikes are only a guess, and stay open."""
    problem = find_problem(agenda.analysis, name)
    key = checked_key(new_key) if new_key else problem.key
    occurrences = [each for each in problem.own if name in each.entry.keys] or list(problem.own)
    if problem.kind == "came_back":
        shown = {each.entry.place for each in (*occurrences, *problem.occurrences)}
        occurrences = [each for each in problem.own if each.entry.place in shown]
    existing = problem.remedy.existing
    undoes_promotion = any(record.status in PROMOTED_STATUSES for record in to_close(occurrences, "wont_fix"))
    if existing and existing.tracked and not problem.occurrences and (undoes_promotion or problem.is_broken):
        fix = "'retire' takes the rule out, and 'promote' starts its clock anew"
        raise UserError(f"{problem.key} has a rule at {existing.rule.location}, and no open lesson to dismiss; {fix}")
    edits = with_key(occurrences, key) if key else {}
    return replace(_close(agenda.settings, occurrences, edits, [key, problem.key]), key=key)


def dismiss_stale(agenda: Agenda) -> Changes:
    """The changes that dismiss every stale pattern. An entry stays open for another key that is not stale."""
    keys = [problem.key for problem in agenda.stale]
    occurrences = [each for problem in agenda.stale for each in problem.strict.occurrences]
    changes = _close(agenda.settings, occurrences, {}, keys)
    return replace(changes, notes=(f"This dismisses {', '.join(keys)}.", *changes.notes) if keys else ())


def _close(
    settings: Settings, occurrences: Sequence[Occurrence], edits: dict[Entry, EntryEdit], keys: Sequence[str]
) -> Changes:
    """A status in the log is the record where that can be. Otherwise the settings are, with the lesson's own words."""
    remarks: dict[str, str] = {}
    for record in to_close(occurrences, "wont_fix"):
        remark = remark_on(record)
        if has_other_keys(record, keys):
            remarks |= {f"{key}@{record.reference}": remark for key in record.keys if key in keys}
        elif is_edited(record):
            added = edits.get(record, EntryEdit()).keys
            edits[record] = EntryEdit(keys=added, status="wont_fix", fields=_resolved(record, settings))
        else:
            remarks[record.reference] = remark
    changes = edit_logs(settings.root, edits)
    if not remarks:
        return changes
    recorded = change_file(settings.root, SETTINGS_FILE, lambda data: add_dismissed(data, remarks))
    return replace(changes, files=(recorded, *changes.files), notes=unshared(settings.root, [recorded]))


def _resolved(record: Entry, settings: Settings) -> tuple[tuple[str, str], ...]:
    """The field that dates the dismissal. A date before Logged would be ignored, with a diagnostic."""
    if record.logged and record.logged.day > settings.scan_date.toordinal():
        return ()
    return (("Resolved", settings.scan_date.isoformat()),)
