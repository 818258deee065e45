"""Changes as a unified diff that `git apply` takes."""

import os
import re
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from aggregator.changes.model import Changes, FileChange
from aggregator.errors import UserError
from aggregator.masking import mask

_CONTEXT = 3
_MOST_REPLACED, _MOST_REMOVED = 3, 500  # lines in a row
_LINE = re.compile(rb"[^\n]*\n|[^\n]+")
_UNFIT_TO_SHOW = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f]|\r(?!\r*$)|##\[|^\s*::")
_NEEDS_QUOTING = re.compile(rb'[\x00-\x1f"\\#]')


class Patch(NamedTuple):
    """A patch, which may be empty; why some files are not in it; and what else its reader should know."""

    data: bytes
    skipped: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()


class _Edit(NamedTuple):
    """The old lines from `start` up to `end`, and the lines that take their place."""

    start: int
    end: int
    lines: Sequence[bytes]


class _Hunk(NamedTuple):
    """Edits that are shown together, within the old lines from `start` up to `end`."""

    start: int
    end: int
    edits: list[_Edit]


def to_patch(changes: Changes) -> Patch:
    """The changes as one patch. An optional file that cannot be shown is named and left out."""
    parts = []
    skipped = list(changes.skipped)
    for file in changes.files:
        try:
            parts.append(_diff(file))
        except UserError as error:
            if not file.optional:
                raise
            skipped.append(str(error))
    cautions = (f"{caution} To use other words, give --rule." for caution in changes.cautions)
    return Patch(b"".join(parts), tuple(skipped), (*cautions, *changes.notes))


def _diff(file: FileChange) -> bytes:
    """One file's part. With no `diff --git` line, git takes its paths from the working directory, as reports do."""
    old = _LINE.findall(file.old or b"")
    edits = list(_edits(old, _LINE.findall(file.new or b"")))
    if not edits:
        return b""
    old_name = b"/dev/null" if file.old is None else _name(f"a/{file.path}")
    new_name = b"/dev/null" if file.new is None else _name(f"b/{file.path}")
    lines = [b"--- %s\n+++ %s\n" % (old_name, new_name)]
    added_so_far = 0
    for hunk in _hunks(file.path, old, edits):
        length = hunk.end - hunk.start
        added = sum(len(edit.lines) - (edit.end - edit.start) for edit in hunk.edits)
        old_line = hunk.start + 1 if old else 0
        new_line = hunk.start + 1 + added_so_far if file.new else 0
        lines.append(b"@@ -%d,%d +%d,%d @@\n" % (old_line, length, new_line, length + added))
        lines += _body(old, hunk)
        added_so_far += added
    return b"".join(lines)


def _name(path: str) -> bytes:
    name = os.fsencode(path)
    if _NEEDS_QUOTING.search(name):
        return b'"%s"' % _NEEDS_QUOTING.sub(lambda match: b"\\%03o" % ord(match[0]), name)
    if b" " in name:
        return name + b"\t"
    return name


def _edits(old: Sequence[bytes], new: Sequence[bytes]) -> Iterator[_Edit]:
    """Where the two differ. difflib takes quadratic time on logs, whose lines repeat thousands of times."""
    old_at = new_at = 0
    while old_at < len(old) or new_at < len(new):
        if old[old_at : old_at + 1] == new[new_at : new_at + 1]:
            old_at += 1
            new_at += 1
            continue
        # Most edits add lines, or rewrite one. Only those that take a rule out remove many.
        shrinks = len(old) - old_at > len(new) - new_at
        limits = (_MOST_REMOVED,) if shrinks else (_MOST_REPLACED, _MOST_REMOVED)
        found = (_until_they_agree(old, old_at, new, new_at, most) for most in limits)
        removed, added = next(filter(None, found), (len(old) - old_at, len(new) - new_at))
        yield _Edit(old_at, old_at + removed, new[new_at : new_at + added])
        old_at += removed
        new_at += added


def _until_they_agree(
    old: Sequence[bytes], old_at: int, new: Sequence[bytes], new_at: int, most_removed: int
) -> tuple[int, int] | None:
    """The fewest old and new lines to pass over, after which both go on alike."""
    for passed in range(1, len(new) - new_at + most_removed + 1):
        for removed in range(min(passed, most_removed, len(old) - old_at) + 1):
            added = passed - removed
            # Blank lines are all alike, so the line after one has to agree too.
            upcoming = old[old_at + removed : old_at + removed + 2]
            width = 1 if upcoming and upcoming[0].strip() else 2
            if new_at + added <= len(new) and upcoming[:width] == new[new_at + added : new_at + added + width]:
                return removed, added
    return None


def _hunks(path: str, old: Sequence[bytes], edits: Sequence[_Edit]) -> list[_Hunk]:
    """Context stops short of any line with a credential, a control character or a workflow command."""
    unmasked = set(mask(b"".join(old).decode(errors="replace")).split("\n"))

    def is_fit(at: int) -> bool:
        text = old[at].decode(errors="replace").removesuffix("\n")
        return text in unmasked and not _UNFIT_TO_SHOW.search(text)

    hunks: list[_Hunk] = []
    for edit in edits:
        # git wants the line after an edit, unless the file ends there. It can do without the line before.
        needed = range(edit.start, min(edit.end + 1, len(old)))
        if not all(map(is_fit, needed)):
            cause = f"a patch would have to show a credential or control text near line {edit.start + 1}"
            raise UserError(f"no patch can be made for {path}: {cause}; remove that, or edit the file by hand")
        before = range(edit.start - 1, max(edit.start - _CONTEXT, 0) - 1, -1)
        after = range(edit.end, min(edit.end + _CONTEXT, len(old)))
        start = edit.start - len(list(takewhile(is_fit, before)))
        end = edit.end + len(list(takewhile(is_fit, after)))
        if hunks and start <= hunks[-1].end:
            hunks[-1].edits.append(edit)
            hunks[-1] = hunks[-1]._replace(end=end)
        else:
            hunks.append(_Hunk(start, end, [edit]))
    return hunks


def _body(old: Sequence[bytes], hunk: _Hunk) -> Iterator[bytes]:
    at = hunk.start
    for edit in hunk.edits:
        yield from _signed(b" ", old[at : edit.start])
        yield from _signed(b"-", old[edit.start : edit.end])
        yield from _signed(b"+", edit.lines)
        at = edit.end
    yield from _signed(b" ", old[at : hunk.end])


def _signed(sign: bytes, lines: Sequence[bytes]) -> Iterator[bytes]:
    for line in lines:
        yield sign + line
        if not line.endswith(b"\n"):
            yield b"\n\\ No newline at end of file\n"
