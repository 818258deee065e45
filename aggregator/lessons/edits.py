"""Gives entries keys, a status and further fields, as a file's new content."""

from collections.abc import Mapping

from aggregator.errors import UserError
from aggregator.lessons.line_edits import EntryEdit, LineEdits
from aggregator.lessons.reader import decode_log, read_log, split_log
from aggregator.model import Entry

__all__ = ["EntryEdit", "edit_entries"]


def edit_entries(data: bytes, path: str, edits: Mapping[int, EntryEdit]) -> bytes:
    """The file with each edit made to the entry at its line number. Lines are added, and only status words change.

    The result is read back, and a `UserError` refuses it unless every entry is as it should be.
    """
    lines = LineEdits(data, path)
    for lesson in split_log(decode_log(data), path):
        if edit := edits.get(lesson.line):
            _check_values(edit)
            lesson.form.edit(lesson, edit, lines)
    content = lines.content()
    before, after = read_log(data, path)[0], read_log(content, path)[0]
    pairs = zip(before, after, strict=False)
    right = {old.line for old, new in pairs if _is_as_asked(old, new, edits.get(old.line, EntryEdit()))}
    if wrong := {entry.line for entry in before}.union(edits) - right:
        raise UserError(
            f"no patch can be made for {path}: the entry at line {min(wrong)} is too irregular; edit it by hand"
        )
    return content


def _check_values(edit: EntryEdit) -> None:
    for text in (*edit.keys, edit.status, *(value for _, value in edit.fields)):
        if not text.isprintable():
            raise UserError(f"{text[:60]!r} cannot be written in a log; use printable characters on one line")


def _is_as_asked(old: Entry, new: Entry, edit: EntryEdit) -> bool:
    if _words(old) != _words(new) or set(new.keys) != {*old.keys, *edit.keys}:
        return False
    if any(name.lower() == "promoted-date" for name, _ in edit.fields) and new.promoted is None:
        return False
    return new.status == (edit.status or old.status) or new.status == old.status == "retired"


def _words(entry: Entry) -> tuple[object, ...]:
    """What no edit may change."""
    written_id = "" if entry.id_from_text else entry.id
    return written_id, entry.title, entry.summary, entry.advice, entry.rule, entry.error, entry.logged, entry.tasks
