"""Carries edits of entries out on the logs that hold them."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path

from aggregator.analysis.model import Occurrence
from aggregator.changes.files import change_file
from aggregator.changes.model import Changes
from aggregator.errors import UserError
from aggregator.lessons.edits import EntryEdit, edit_entries
from aggregator.model import PROMOTED_STATUSES, Entry

_ENDED = ("superseded", "retired")
_DECIDED = (*PROMOTED_STATUSES, "wont_fix", *_ENDED)


def records_of(occurrences: Iterable[Occurrence]) -> list[Entry]:
    """Every record of these occurrences, copies included."""
    return [record for occurrence in occurrences for record in occurrence.records]


def to_close(occurrences: Iterable[Occurrence], status: str) -> list[Entry]:
    """The records that a decision gives its status. Earlier decisions stand, unless this one reverses them all."""
    records = records_of(occurrences)
    if undecided := [record for record in records if record.status not in _DECIDED]:
        return undecided
    if any(record.status == status for record in records):
        return []
    return [record for record in records if record.status not in _ENDED]


def with_key(occurrences: Iterable[Occurrence], key: str) -> dict[Entry, EntryEdit]:
    """The edits that give the key to each record that lacks it and may be edited."""
    lacking = records_of(each for each in occurrences if key not in each.entry.keys)
    return {record: EntryEdit(keys=(key,)) for record in lacking if record.editable}


def other_keys_note(closed: Iterable[Entry], keys: Iterable[str]) -> tuple[str, ...]:
    """A warning where the entries have further keys. An entry has one status, for all its keys."""
    others = sorted({key for record in closed for key in record.keys}.difference(keys))
    if not others:
        return ()
    return (f"These entries also have other keys, which this closes too: {', '.join(others)}.",)


def edit_logs(root: Path, edits: Mapping[Entry, EntryEdit]) -> Changes:
    """The logs with these edits made. A file that cannot be edited is named, and the others still are."""
    by_file: dict[str, dict[int, EntryEdit]] = defaultdict(dict)
    for record, edit in edits.items():
        by_file[record.path][record.line] = edit
    files = []
    skipped = []
    for path in sorted(by_file):
        try:
            change = change_file(root, path, partial(edit_entries, path=path, edits=by_file[path]))
        except UserError as error:
            skipped.append(str(error))
            continue
        if change.new != change.old:
            files.append(replace(change, optional=True))
    return Changes(files=tuple(files), skipped=tuple(skipped))
