"""Merges two sides' changes to a file, also where they touch.

An agent raises a count on the line beside the one that a decision adds, or in the table row whose status it changes.
git calls both a conflict. Here only two changes to the same words are one.
"""

import re
import tempfile
from difflib import SequenceMatcher
from pathlib import Path
from typing import NamedTuple

from aggregator import git

_MARKER_SIZE = 41
_CONFLICT = re.compile(
    rb"^<{%(n)d} first\r?\n(.*?)^\|{%(n)d} base\r?\n(.*?)^={%(n)d}\r?\n(.*?)^>{%(n)d} second\r?\n"
    % {b"n": _MARKER_SIZE},
    re.MULTILINE | re.DOTALL,
)
_MOST_PAIRS = 10_000  # of old and new lines, in one conflict; more are left to a person
_WORD = re.compile(rb"[\w\x80-\xff]+|.", re.DOTALL)


class Conflict(Exception):
    """Both sides changed the same words, or the file is no text."""


class _Side(NamedTuple):
    """What one side did to some lines."""

    became: list[bytes]  # each line as it is now; empty where it is gone
    added: list[bytes]  # what stands before each line, and after the last


def merge_texts(first: bytes, base: bytes, second: bytes) -> bytes:
    """Both sides' changes to `base`. Where both added lines at one place, those of `first` go first."""
    with tempfile.TemporaryDirectory() as name:
        folder, texts = Path(name), {"first": first, "base": base, "second": second}
        for file, text in texts.items():
            (folder / file).write_bytes(text)
        marked = git.attempt(folder, "merge-file", "--stdout", "--diff3", f"--marker-size={_MARKER_SIZE}", *texts)
    if marked.returncode > 127:  # lower numbers count conflicts
        raise Conflict
    return _CONFLICT.sub(lambda found: _merge_lines(*found.groups()), marked.stdout)


def _merge_lines(first: bytes, base: bytes, second: bytes) -> bytes:
    old = base.splitlines(keepends=True)
    one, other = (_side(old, text.splitlines(keepends=True)) for text in (first, second))
    lines = [*map(_merge_words, one.became, old, other.became), b""]
    merged = b""
    for ours, theirs, line in zip(one.added, other.added, lines, strict=True):
        merged += ours + (theirs if theirs != ours else b"") + line
    return merged


def _side(old: list[bytes], new: list[bytes]) -> _Side:
    side = _Side([b""] * len(old), [b""] * (len(old) + 1))
    for kind, start, end, new_start, new_end in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        if kind == "equal":
            side.became[start:end] = old[start:end]
            continue
        if (end - start) * (new_end - new_start) > _MOST_PAIRS:
            raise Conflict
        rest = new[new_start:new_end]
        for place in range(start, end):
            edited = next((n for n, line in enumerate(rest) if _is_edit(old[place], line)), None)
            if edited is not None:
                side.added[place] += b"".join(rest[:edited])
                side.became[place], *rest = rest[edited:]
        side.added[end] += b"".join(rest)
    return side


def _is_edit(old: bytes, new: bytes) -> bool:
    """Whether a line keeps more than half of the words of another."""
    words = _WORD.findall(old)
    kept = SequenceMatcher(None, words, _WORD.findall(new)).get_matching_blocks()
    return 2 * sum(block.size for block in kept) > len(words)


def _merge_words(first: bytes, base: bytes, second: bytes) -> bytes:
    if base in (first, second):
        return second if first == base else first
    if not (first and second):
        raise Conflict
    old = _WORD.findall(base)
    merged, done = b"", -1
    for start, end, new in sorted(_edits(old, first) | _edits(old, second)):
        if start <= done:
            raise Conflict
        merged += b"".join(old[max(done, 0) : start]) + new
        done = end
    return merged + b"".join(old[done:])


def _edits(old: list[bytes], line: bytes) -> set[tuple[int, int, bytes]]:
    """Each stretch of the old words that a line has changed, with what stands there now."""
    new = _WORD.findall(line)
    changes = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    return {(start, end, b"".join(new[low:high])) for kind, start, end, low, high in changes if kind != "equal"}
