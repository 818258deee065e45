"""`keys`: gives the entries of repeats their suggested keys."""

from collections.abc import Collection
from dataclasses import replace

from aggregator.analysis.agenda import Agenda
from aggregator.analysis.lookup import find_problem
from aggregator.analysis.model import records_of
from aggregator.changes.logs import edit_logs, with_key
from aggregator.changes.model import Changes
from aggregator.lessons.edits import EntryEdit
from aggregator.model import Entry


def add_keys(agenda: Agenda, only: Collection[str] = ()) -> Changes:
    """The logs with a Pattern-Key on each entry of every repeat, or only of the repeats with these keys."""
    named = [find_problem(agenda.analysis, key) for key in only]
    repeats = [repeat for repeat in named or agenda.groups if repeat.is_repeat]
    edits: dict[Entry, EntryEdit] = {}
    for repeat in repeats:
        for record in with_key([each for each in repeat.members if not each.entry.gone], repeat.key):
            earlier = edits.get(record, EntryEdit())
            edits[record] = EntryEdit(keys=(*earlier.keys, repeat.key))
    changes = edit_logs(agenda.settings.root, edits)
    if any(not record.editable for repeat in repeats for record in records_of(repeat.members)):
        return replace(changes, notes=("Entries in journals, lists and tables get no key; 'promote' needs none.",))
    return changes
