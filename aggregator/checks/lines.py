"""The lines that a change adds to a file.

Lines are compared here and not by git, so that no setting, attribute or diff driver has a say.
"""

import codecs
from collections import Counter
from collections.abc import Mapping
from functools import cached_property
from itertools import pairwise

_BINARY_IF_NUL_IN = 8_000  # bytes, as for git


def as_utf8(data: bytes) -> bytes:
    """The text without its byte order mark, and with LF for line ends. UTF-16 has a NUL in every line end."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) and b"\0" in data:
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
