"""Patterns in RE2's syntax, and the added lines that the `line` checks match."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator

import re2

from aggregator.checks.lines import Difference, squeezed
from aggregator.errors import UserError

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
