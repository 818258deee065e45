"""The lines that a change adds to a file, and the `line` checks that they match.

Lines are compared here and not by git, so that no setting, attribute or diff driver has a say.
"""

import codecs
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property
from itertools import pairwise

import re2

from aggregator.errors import UserError

_BINARY_IF_NUL_IN = 8_000  # bytes, as for git
_LINES_AT_ONCE = 16
_LARGEST_PROGRAM = 10_000  # RE2's instructions; its time for a byte grows with them
_MEMORY_OF_A_SET = 256 * 2**20  # a bound, which RE2 takes only as it needs it
# With these, a pattern means something else in a text of many lines than it does in one line.
_NEEDS_ONE_LINE = re.compile(r"\\[Az]|\(\?\w*-\w*m")

# Gives the places, in a list of patterns, of those that match somewhere in a text.
Search = Callable[[bytes], list[int]]


def validate(pattern: str) -> None:
    """Raise a `UserError` unless a line could match the pattern, in little time."""
    if control := re.search(r"[\x00-\x08\n-\x1f]", pattern):
        fix = "write the pattern on one line, in single quotes, since double quotes give \\b and \\n another meaning"
        raise UserError(f"line: no line can hold {control[0]!r}; {fix}")
    try:
        size = re2.compile(pattern.encode(), _options()).programsize
    except re2.error as error:
        cause = error.args[0].decode(errors="replace") if isinstance(error.args[0], bytes) else str(error)
        raise UserError(f"line: {cause[:200]}; use RE2's syntax, which has no look-around or back-reference") from None
    if size > _LARGEST_PROGRAM:
        raise UserError("line: the pattern is too large; lower its counts of repeats, or split it")


def search_set(patterns: Iterable[str]) -> Search:
    """One search for all these patterns."""
    options = _options()
    options.max_mem = _MEMORY_OF_A_SET
    searched = re2.Set.SearchSet(options)
    for pattern in patterns:
        searched.Add(pattern)
    searched.Compile()
    return lambda text: searched.Match(text) or []


def _options() -> re2.Options:
    options = re2.Options()
    options.log_errors = False
    return options


def as_utf8(data: bytes) -> bytes:
    """The text without its byte order mark, and with LF for line ends."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        data = data.decode("utf-16", "replace").encode()
    data = data.removeprefix(codecs.BOM_UTF8)
    if b"\r" in data:
        return data.replace(b"\r\n" if b"\n" in data else b"\r", b"\n")
    return data


def as_text(data: bytes) -> bytes:
    """A file's content as valid UTF-8 whose every line ends in LF. A binary file has no lines."""
    data = as_utf8(data)
    if not data or data.find(0, 0, _BINARY_IF_NUL_IN) >= 0:
        return b""
    if not data.isascii():
        data = data.decode(errors="replace").encode()
    return data if data.endswith(b"\n") else data + b"\n"


class Difference:
    """Two versions of a text, as `as_text` gives them. A line that only moved within it is no difference."""

    def __init__(self, old: bytes, new: bytes) -> None:
        self.old, self.new = old, new
        self._start = new.rfind(b"\n", 0, _shared(old, new, min(len(old), len(new)), at_end=False)) + 1
        shared = _shared(old, new, min(len(old), len(new)) - self._start, at_end=True)
        end = new.find(b"\n", len(new) - shared) + 1 if shared else len(new)
        self.stretch = new[self._start : end]  # the whole lines of the new text between what both start and end with
        self._old_end = len(old) - (len(new) - end)

    @cached_property
    def _lines(self) -> tuple[list[bytes], list[bytes]]:
        return self.old[self._start : self._old_end].split(b"\n")[:-1], self.stretch.split(b"\n")[:-1]

    @cached_property
    def _counts(self) -> tuple[Counter[bytes], Counter[bytes]]:
        return Counter(self._lines[0]), Counter(self._lines[1])

    def gained(self) -> dict[bytes, int]:
        """The lines of which the new text has more, and how many more."""
        return _surplus(self._counts[1], self._counts[0])

    def lost(self) -> dict[bytes, int]:
        return _surplus(self._counts[0], self._counts[1])

    def numbered(self, gained: Mapping[bytes, int]) -> dict[int, bytes]:
        """These gained lines by their numbers in the new text."""
        old, new = self._lines
        places = [at for at, line in enumerate(new) if line in gained]
        if len(places) > sum(gained.values()):
            # Of equal lines, the old ones are those that kept their neighbours.
            pairs = set(pairwise([b"\n", *old, b"\n"]))
            kept = list(map(pairs.__contains__, pairwise([b"\n", *new, b"\n"])))
            places.sort(key=lambda at: (kept[at] + kept[at + 1], -at))
        first, left, numbered = self.new.count(b"\n", 0, self._start) + 1, dict(gained), {}
        for at in places:
            if left[new[at]]:
                left[new[at]] -= 1
                numbered[first + at] = new[at]
        return numbered


def _surplus(one: Counter[bytes], other: Counter[bytes]) -> dict[bytes, int]:
    """`one - other`, which would loop over every line in Python."""
    if not other:
        return one
    return {line: more for line, count in one.items() - other.items() if (more := count - other.get(line, 0)) > 0}


def _shared(one: bytes, other: bytes, most: int, at_end: bool) -> int:
    """How many bytes two texts share at their start or their end. Halving leaves the comparing to C."""
    view, least = memoryview(other), 0
    while most - least > 0:
        middle = (least + most + 1) // 2
        if at_end:
            is_same = one.startswith(view[len(other) - middle : len(other) - least], len(one) - middle)
        else:
            is_same = one.startswith(view[least:middle], least)
        least, most = (middle, most) if is_same else (least, middle - 1)
    return least


def squeezed(text: bytes) -> bytes:
    """A text without its white space, which is the same however it is indented or wrapped."""
    return b"".join(text.split())


class LinePatterns:
    """The patterns of all `line` checks. A text is searched once, whatever their number."""

    def __init__(self, patterns: Iterable[str]) -> None:
        self._patterns = list(dict.fromkeys(patterns))
        self._in_line = search_set(self._patterns)
        self._in_text = search_set("" if _NEEDS_ONE_LINE.search(each) else f"(?m){each}" for each in self._patterns)

    def may_match(self, text: bytes) -> set[str]:
        """At least those patterns that one of the text's lines matches."""
        return {self._patterns[at] for at in self._in_text(text)}

    def new_matches(self, difference: Difference) -> Iterator[tuple[str, int]]:
        """Each pattern with the number of each added line that it matches, unless that was only indented anew."""
        gained = difference.gained()
        found = self._matching(gained)
        if not found:
            return
        lost = difference.lost()
        old = Counter((at, squeezed(line)) for line, ats in self._matching(lost).items() for at in ats * lost[line])
        for number, line in sorted(difference.numbered({line: gained[line] for line in found}).items()):
            for at in found[line]:
                old[at, squeezed(line)] -= 1
                if old[at, squeezed(line)] < 0:
                    yield self._patterns[at], number

    def _matching(self, lines: Iterable[bytes]) -> dict[bytes, list[int]]:
        """The lines that match, each with the places of its patterns. A search costs more than a line's bytes do."""
        every = list(lines)
        groups = (every[start : start + _LINES_AT_ONCE] for start in range(0, len(every), _LINES_AT_ONCE))
        likely = (line for group in groups if self._in_text(b"\n".join(group)) for line in group)
        return {line: ats for line in likely if (ats := self._in_line(line))}
