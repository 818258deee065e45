"""Carries edits of entries out on the logs that hold them."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path

from aggregator.analysis.model import Occurrence, records_of
from aggregator.changes.files import change_file
from aggregator.changes.model import Changes
from aggregator.errors import UserError
from aggregator.lessons import values
from aggregator.lessons.edits import EntryEdit, edit_entries
from aggregator.model import DECIDED_STATUSES, ENDS_ONE_ENTRY, Entry

_LONGEST_KEY = 200


def to_close(occurrences: Iterable[Occurrence], status: str) -> list[Entry]:
    """The records that a decision gives its status. Earlier decisions stand, unless this one reverses them all."""
    records = records_of(occurrences)
    if undecided := [record for record in records if record.status not in DECIDED_STATUSES]:
        return undecided
    if any(record.status == status for record in records):
        return []
    return [record for record in records if record.status not in ENDS_ONE_ENTRY]


def with_key(occurrences: Iterable[Occurrence], key: str) -> dict[Entry, EntryEdit]:
    """The edits that give the key to each record that lacks it and may be edited."""
    lacking = records_of(each for each in occurrences if key not in each.entry.keys)
    return {record: EntryEdit(keys=(key,)) for record in lacking if is_edited(record)}


def is_edited(record: Entry) -> bool:
    """Whether a decision is written into the entry itself. One that is only in history has no place for it."""
    return record.editable and not record.gone


def has_other_keys(record: Entry, keys: Collection[str]) -> bool:
    """Whether a status would close more than these keys. An entry has one status, for all of its own."""
    return any(key not in keys for key in record.keys) and any(key in keys for key in record.keys)


def checked_key(key: str) -> str:
    """The key, if a log would read it back as it is."""
    if values.items(key) != (key,) or len(key) > _LONGEST_KEY or re.search(r"[\s|<>`]", key):
        raise UserError(f"--key cannot be {key[:80]!r}: use one word of letters, digits, dots and underscores")
    return key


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
