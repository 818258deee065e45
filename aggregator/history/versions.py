"""The entries of a log in one version after another, cutting and reading only the text that changed."""

import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from aggregator.history.marks import Difference, Edit, Numbers, Written, changed, mark
from aggregator.history.texts import common_length
from aggregator.lessons.decoding import clean, decode
from aggregator.lessons.reader import Lesson, read_lesson, split_log
from aggregator.model import Entry

# An excerpt holds this many unchanged lessons on each side of a change. The outermost must come out as before.
_MARGIN = 3
# It starts with the log's opening text and the last few stretches between lessons, which hold headings and the like.
_STRETCHES_OF_CONTEXT = 4
_LINE = re.compile(r"\w.*")


class _Piece(NamedTuple):
    """A lesson, with the text that lies between it and the lesson before."""

    key: Hashable  # the same for two lessons that give the same entry
    entry: Entry  # its line is that of the version in which it was first met
    text: str
    before: str  # the start of `text`, up to the lesson
    above: tuple[str, ...]  # the log's opening text and the last stretches, up to this lesson


class _Window(NamedTuple):
    """The old pieces from `first` up to `stop`, and the characters of the new text that stand in their place."""

    first: int
    stop: int
    start: int
    end: int


class _Recut(NamedTuple):
    window: _Window
    pieces: list[_Piece]


class LogVersions:
    """Reads versions of one log. Each is cheapest to read where it is most like the one that was read before it."""

    def __init__(self, path: str) -> None:
        self._path = path
        self._known: dict[Hashable, Entry] = {}
        self._numbers = Numbers()
        self._text = ""
        self._pieces: list[_Piece] = []
        self._sizes: list[int] = []
        self._whole: dict[str, list[_Piece]] = {}  # today's version and the goal, by their text
        self._goal = ""
        self._by_opening: dict[str, _Piece] = {}  # the pieces of the goal

    def know(self, data: bytes, entries: Sequence[Entry]) -> None:
        """Take the entries that a scan found in a version, so that none of its lessons is read again."""
        text = _text_of(data)
        numbers = Numbers()
        on_line = Counter(entry.line for entry in entries)
        by_line = {entry.line: entry for entry in entries if not numbers.add(entry) and on_line[entry.line] == 1}
        self._whole[text] = self._cut(text, (), by_line)

    def head_for(self, data: bytes) -> None:
        """Cut a later version whole. The lessons that it shares with those on the way need no cutting then."""
        self._whole.pop(self._goal, None)
        self._goal = text = _text_of(data)
        self._whole[text] = self._whole.get(text) or self._cut(text, (), {})
        self._by_opening = {_opening(piece.text, 0): piece for piece in self._whole[text]}

    def move_to(self, data: bytes, *, whole: bool) -> Difference:
        """How a version differs from the last. `whole` cuts all of it, so that no earlier version matters."""
        text = _text_of(data)
        recuts = None if whole or len(self._pieces) < _MARGIN else self._recut(text)
        if recuts is None:
            pieces = self._whole.get(text) or self._cut(text, (), {})
            recuts = [_Recut(_Window(0, len(self._pieces), 0, len(text)), pieces)]
        difference = self._difference(text, recuts)
        for window, pieces in reversed(recuts):
            self._pieces[window.first : window.stop] = pieces
            self._sizes[window.first : window.stop] = [len(piece.text) for piece in pieces]
        self._text = text
        return difference

    def _cut(self, excerpt: str, above: tuple[str, ...], by_line: dict[int, Entry]) -> list[_Piece]:
        """The pieces of an excerpt, which is read as if it stood below the texts `above`."""
        context = "".join(above)
        text = context + excerpt
        lengths = [0, *accumulate(map(len, text.split("\n")))]  # of the lines before each, without their ends
        pieces = []
        position = len(context)
        for lesson in split_log(clean(text), self._path) if text.strip() else ():
            first, stop = lesson.span
            start, end = lengths[first] + first, min(lengths[stop] + stop, len(text))
            if start >= position:
                before = text[position:start]
                above = _with_stretch(above, before)
                key = text[start : max(end, lengths[first + 1] + first)].rstrip(), lesson.context
                entry = self._entry(key, lesson, by_line)
                pieces.append(_Piece(key, entry, text[position:end], before, above))
                position = end
        return pieces

    def _entry(self, key: Hashable, lesson: Lesson, by_line: dict[int, Entry]) -> Entry:
        entry = self._known.get(key)
        if entry is None:
            entry = self._known[key] = by_line.get(lesson.span[0] + 1) or read_lesson(lesson)
        return entry

    def _recut(self, text: str) -> list[_Recut] | None:
        """The pieces of an excerpt around each change. None where a change reaches beyond its excerpt."""
        old = self._pieces
        recuts = []
        for window in _windows(self._text, [0, *accumulate(self._sizes)], text):
            first, stop, start, end = window
            above = old[first - 1].above if first else ()
            excerpt = text[start:end]
            new = self._tiled(excerpt, above, old[first:stop]) or self._cut(excerpt, above, {})
            if first and not (new and _is_same(new[0], old[first])):
                return None
            ends_as_before = new and _is_same(new[-1], old[stop - 1]) and excerpt.endswith(new[-1].text)
            if stop < len(old) and not ends_as_before:
                return None
            recuts.append(_Recut(window, new))
        return recuts

    def _tiled(self, excerpt: str, above: tuple[str, ...], old: Sequence[_Piece]) -> list[_Piece] | None:
        """The pieces of an excerpt that is made of pieces which were there or will be, each under its own heading."""
        own = {_opening(piece.text, 0): piece for piece in old}
        pieces = []
        position = 0
        if not above and old[0].before:
            # A log that is pruned from its top puts one lesson after another under its opening text.
            opening = old[0].before
            moved_up = (each._replace(text=opening + each.text, before=opening) for each in old if not each.before)
            own.update((_opening(opening, 0), each) for each in moved_up if excerpt.startswith(each.text))
        while position < len(excerpt):
            line = _opening(excerpt, position)
            for piece in (self._by_opening.get(line), own.get(line)):
                if piece and piece.text and _fits(piece, excerpt, position, above):
                    break
            else:
                return None
            end = min(position + len(piece.text), len(excerpt))
            pieces.append(piece if end - position == len(piece.text) else piece._replace(text=excerpt[position:]))
            position, above = end, piece.above
        return pieces

    def _difference(self, text: str, recuts: Sequence[_Recut]) -> Difference:
        runs: list[tuple[list[_Piece], list[Entry]]] = []
        for window, pieces in recuts:
            runs += _changed_runs(self._pieces[window.first : window.stop], pieces, text, window.start)
        keeps_none = sum(len(old) for old, _ in runs) == len(self._pieces)
        # All removals come first, so that a twin which only moves keeps its number.
        removed = [tuple(mark(piece.entry, self._numbers.remove(piece.entry)) for piece in old) for old, _ in runs]
        added = [tuple(map(self._written, new)) for _, new in runs]
        return tuple(Edit(old, new, keeps_none) for old, new in zip(removed, added, strict=True))

    def _written(self, entry: Entry) -> Written:
        """A twin gets the ID that a scan of this version gives it."""
        number = self._numbers.add(entry)
        return Written(changed(entry, id=f"{entry.id}-{number + 1}") if number else entry, number)


def _text_of(data: bytes) -> str:
    text = decode(data)
    return text if not text or text.endswith("\n") else f"{text}\n"


def _is_same(one: _Piece, other: _Piece) -> bool:
    return one.key == other.key and one.text == other.text


def _opening(text: str, start: int) -> str:
    """The first line with words from a place on, by which a piece is looked up."""
    line = _LINE.search(text, start)
    return line[0] if line else ""


def _fits(piece: _Piece, excerpt: str, position: int, above: tuple[str, ...]) -> bool:
    """Whether a piece stands here, under the same last stretch. At the end it may lack its blank lines."""
    rest = excerpt[position : position + len(piece.text)]
    if rest != piece.text and not (piece.text.startswith(rest) and piece.text[len(rest) :].isspace()):
        return False
    return _with_stretch(above, piece.before)[-1] == piece.above[-1]


def _with_stretch(above: tuple[str, ...], stretch: str) -> tuple[str, ...]:
    """What an excerpt needs of the text before it, such as front matter, a topic's heading or a table's header."""
    if not above:
        return (stretch,)
    if not stretch.strip() or stretch == above[-1]:
        return above
    opening, *others = above
    return (opening, *[*(other for other in others if other != stretch), stretch][-_STRETCHES_OF_CONTEXT:])


def _windows(old: str, starts: Sequence[int], new: str) -> Iterator[_Window]:
    """The places where two texts differ, each with its margins. `starts` has the bounds of the old one's pieces."""
    count = len(starts) - 1
    settled = shift = 0  # from this piece on, the new text has the old one's, so many characters later
    while True:
        differs = starts[settled] + common_length(old, starts[settled], new, starts[settled] + shift)
        if differs == len(old) == len(new) - shift:
            return
        touched = bisect_right(starts, differs) - 1
        first = max(touched - _MARGIN, settled)
        resumes, step, found = touched, 1, -1
        while found < 0 and resumes + 2 * _MARGIN <= count:
            found = new.find(old[starts[resumes] : starts[resumes + 2 * _MARGIN]], differs + shift)
            if found < 0:
                resumes, step = resumes + step, step * 2
        if found < 0:
            yield _Window(first, count, starts[first] + shift, len(new))
            return
        settled, start, shift = resumes + _MARGIN, starts[first] + shift, found - starts[resumes]
        yield _Window(first, settled, start, starts[settled] + shift)


def _changed_runs(
    old: Sequence[_Piece], new: Sequence[_Piece], text: str, position: int
) -> Iterator[tuple[list[_Piece], list[Entry]]]:
    """Between each two lessons that stayed: the pieces that went, and the entries that came, at their lines."""
    kept = Counter(piece.key for piece in old) & Counter(piece.key for piece in new)
    runs: dict[int, tuple[list[_Piece], list[Entry]]] = defaultdict(lambda: ([], []))
    for place, piece in zip(_places(old, kept), old, strict=True):
        if place is not None:
            runs[place][0].append(piece)
    counted, line = 0, 1
    for place, piece in zip(_places(new, kept), new, strict=True):
        if place is not None:
            line += text.count("\n", counted, position)
            counted = position
            entry, at = piece.entry, line + piece.before.count("\n")
            runs[place][1].append(entry if entry.line == at else changed(entry, line=at))
        position += len(piece.text)
    return (runs[place] for place in sorted(runs))


def _places(pieces: Sequence[_Piece], kept: Counter[Hashable]) -> Iterator[int | None]:
    """None for each piece that is kept, and for each other one, how many kept ones stand before it."""
    left, passed = dict(kept), 0
    for piece in pieces:
        if left.get(piece.key):
            left[piece.key] -= 1
            passed += 1
            yield None
        else:
            yield passed
