"""The entries of a log in one version after another, cutting and reading only the text that changed."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from aggregator.history.marks import Mark, mark, numbered
from aggregator.lessons.reader import decode_log, read_lesson, split_log

# An excerpt holds this many unchanged lessons on each side of a change. The outermost must come out as before.
_MARGIN = 3
# It starts with the log's opening text and the last few stretches between lessons, which hold headings and the like.
_STRETCHES_OF_CONTEXT = 4


class _Piece(NamedTuple):
    """A lesson, with the text that lies between it and the lesson before."""

    before: str
    text: str
    context: Hashable
    mark: Mark


class LogVersions:
    """Reads versions of one log. Each is cheapest to read where it is most like the one that was read before it."""

    def __init__(self, path: str, form: str) -> None:
        self._path = path
        self._form = form
        self._pieces: list[_Piece] = []

    def marks(self, data: bytes, *, whole: bool) -> list[Mark]:
        """The marks of a version's entries, in order. `whole` cuts all of it, so that no earlier version matters."""
        text = decode_log(data)
        if not text.endswith("\n"):
            text += "\n"
        pieces: list[_Piece] | None = None
        if text.isspace():
            pieces = []
        elif not whole:
            pieces = self._recut(text)
        if pieces is None:
            pieces = self._cut(text, self._pieces)
        self._pieces = pieces
        return numbered(piece.mark for piece in pieces)

    def _cut(self, text: str, known: Iterable[_Piece], skip: int = 0) -> list[_Piece]:
        """The pieces of a text after its first `skip` characters. Lessons that are among `known` are not read again."""
        marks = {(piece.text, piece.context): piece.mark for piece in known}
        line_starts = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]
        pieces = []
        position = skip
        for lesson in split_log(text, self._path, self._form):
            start, end = line_starts[lesson.start], line_starts[lesson.end]
            if start >= position:
                own_text = text[start:end]
                found = marks.get((own_text, lesson.context)) or mark(read_lesson(lesson))
                pieces.append(_Piece(text[position:start], own_text, lesson.context, found))
                position = end
        return pieces

    def _recut(self, text: str) -> list[_Piece] | None:
        """The pieces of a text, from an excerpt around what changed. None where the change reaches beyond that."""
        old = self._pieces
        starts = _unchanged_starts(text, old)
        first = max(len(starts) - _MARGIN, 0)
        start = 0
        if first:
            start = starts[first]
        ends = _unchanged_ends(text, old[len(starts) :], start)
        stop, end = len(old), len(text)
        if len(ends) > _MARGIN:
            stop, end = len(old) - len(ends) + _MARGIN, ends[-_MARGIN]

        context = _context(old[:first])
        new = self._cut(context + text[start:end], old[first:stop], len(context))
        if first and new[:1] != [old[first]]:
            return None
        if stop < len(old) and new[-1:] != [old[stop - 1]]:
            return None
        return old[:first] + new + old[stop:]


def _unchanged_starts(text: str, pieces: Sequence[_Piece]) -> list[int]:
    """Where each of the pieces starts that the text still begins with."""
    starts = []
    position = 0
    for before, own_text, _, _ in pieces:
        if not (text.startswith(before, position) and text.startswith(own_text, position + len(before))):
            break
        starts.append(position)
        position += len(before) + len(own_text)
    return starts


def _unchanged_ends(text: str, pieces: Sequence[_Piece], start: int) -> list[int]:
    """Where each of the pieces ends that the text still closes with, from the last one back."""
    if not pieces or (position := text.rfind(pieces[-1].text, start)) < 0:
        return []
    position += len(pieces[-1].text)
    ends = []
    for before, own_text, _, _ in reversed(pieces):
        if not (text.endswith(own_text, start, position) and text.endswith(before, start, position - len(own_text))):
            break
        ends.append(position)
        position -= len(before) + len(own_text)
    return ends


def _context(pieces: Sequence[_Piece]) -> str:
    """What an excerpt needs of the text before it, such as front matter, a topic's heading or a table's header."""
    if not pieces:
        return ""
    return pieces[0].before + "".join(reversed(list(_last_stretches(pieces[1:]))))


def _last_stretches(pieces: Sequence[_Piece]) -> Iterator[str]:
    """The last few distinct stretches of text between lessons, the nearest first."""
    seen: set[str] = set()
    for piece in reversed(pieces):
        if piece.before.strip() and piece.before not in seen:
            seen.add(piece.before)
            yield piece.before
            if len(seen) == _STRETCHES_OF_CONTEXT:
                return
