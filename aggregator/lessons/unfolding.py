r"""Gives back the line breaks that a shell lost.

A text that is appended to a file with no final newline lands at the end of its last line, and `echo` writes `\n` as it
is. Either way one line of the file stands for several.
"""

import re
from collections.abc import Callable, Iterable
from itertools import accumulate

from aggregator import markdown
from aggregator.errors import UserError
from aggregator.markdown import Document, Heading

MAX_LINES = 2_000_000

_CODE = r"(?P<code>(?<!`)`[^`]{1,1000}+`)"
# Each starts with a plain character, which makes the search of a whole file quick.
_GLUED = (
    r"#(?<=[^\s#\"'(\[\\=/]#)(?<!\\n#)#{1,3} (?=[^\s|}#])",
    r"#(?<=[.!?。]#) (?=\S)",
    r"#(?<=[.!?。] #)#{1,3} (?=\[?(?:[A-Z]{2,5}-)?\d{4})",
    r"-(?<=[.!?。]-) (?=\*\*\w|\[?\d{4}-\d\d-\d\d)",
    r"-(?<=[^\s\d>-]-)(?<!\\n-) (?=\[?\d{4}-\d\d-\d\d[\]:])",
)
_SIGNS = [re.compile(sign) for sign in (*_GLUED, r"\\n", r"\|\|")]
_CODE_OR_BARS = re.compile(rf"{_CODE}|(?<!\\)\|(?=\|)")
_CODE_OR_GLUED = re.compile("|".join([_CODE, *_GLUED]))
_CODE_OR_ESCAPE = re.compile(rf"{_CODE}|(?:\\r)?\\n(?![a-z])")
_STRUCTURE = r" {0,4}(?:#{1,4} |[-*] |\*\*\w)"
_OPENS_WITH_STRUCTURE = re.compile(rf"(?:-e )?(?:\\n)*+{_STRUCTURE}")
_ESCAPE_AND_STRUCTURE = re.compile(rf"{_CODE}|\"[^\"]{{0,40}}+\"|(?P<escape>\\n){_STRUCTURE}")


def scan_unfolded(text: str, path: str, starts_record: Callable[[Heading], bool]) -> tuple[Document, list[int]]:
    """The text's structure and, unless its lines are all as they were, the line of the text that each came from."""
    _check_size(text.count("\n"), path)
    suspects = lines_with(_SIGNS, text)
    lines = text.split("\n") if suspects else []
    _check_size(len(lines) + sum(lines[at].count(sign) for at in suspects for sign in ("\\n", "# ", ".- ", "||")), path)
    pieces = {at: found for at in suspects if len(found := _pieces(lines[at])) > 1}
    if not pieces:
        return markdown.scan(text, starts_record), []
    document, origins = _scan(lines, pieces, starts_record)
    if quoted := _quoted_breaks(document, origins):
        return _scan(lines, {at: found for at, found in pieces.items() if at not in quoted}, starts_record)
    return document, origins


def _check_size(lines: int, path: str) -> None:
    if lines > MAX_LINES:
        raise UserError(f"{path} has more than {MAX_LINES:,} lines; split it, or move it out of the logs")


def lines_with(signs: Iterable[re.Pattern[str]], text: str) -> set[int]:
    """The indexes of the lines that have one of the signs. A search of the whole text is quicker than one a line."""
    found = set()
    for sign in signs:
        at = position = 0
        while match := sign.search(text, position):
            at += text.count("\n", position, match.start())
            found.add(at)
            position = text.find("\n", match.start())
            if position < 0:
                break
    return found


def _rows(line: str) -> list[str]:
    """The rows of a table on one line. Two bars may also be an empty cell, so the rows must be equally wide."""
    rows = _CODE_OR_BARS.sub(lambda match: match["code"] or "|\n", line).split("\n")
    widths = {len(markdown.cells(row)) for row in rows}
    return rows if len(widths) == 1 and min(widths) > 1 else [line]


def _pieces(line: str) -> list[str]:
    if line.startswith("|") and "||" in line and len(rows := _rows(line)) > 1:
        return rows
    if _OPENS_WITH_STRUCTURE.match(line) and any(match["escape"] for match in _ESCAPE_AND_STRUCTURE.finditer(line)):
        line = _CODE_OR_ESCAPE.sub(lambda match: match["code"] or "\n", line.removeprefix("-e "))
    return _CODE_OR_GLUED.sub(lambda match: match["code"] or f"\n{match[0]}", line).split("\n")


def _scan(
    lines: list[str], pieces: dict[int, list[str]], starts_record: Callable[[Heading], bool]
) -> tuple[Document, list[int]]:
    unfolded = [pieces.get(at) or (line,) for at, line in enumerate(lines)]
    origins = [at for at, found in enumerate(unfolded) for _ in found]
    return markdown.scan("\n".join(map("\n".join, unfolded)), starts_record), origins


def _quoted_breaks(document: Document, origins: list[int]) -> set[int]:
    """The lines that were broken up in a fence, a comment or front matter, where text is only quoted."""
    depth = [0] * (len(origins) + 1)
    hidden = [*document.fences.items(), *((each.start, each.end) for each in document.comments)]
    for start, end in (*hidden, (0, document.body_start)):
        # A fence that opens and closes within one line of the file is part of what was written with escapes.
        if end and origins[start] != origins[end - 1]:
            depth[start + 1] += 1
            depth[end] -= 1
    inside = list(accumulate(depth))
    return {origins[at] for at in range(1, len(origins)) if inside[at] and origins[at] == origins[at - 1]}
