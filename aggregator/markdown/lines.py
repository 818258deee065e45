"""What a single line is, whatever stands around it."""

import re
from functools import lru_cache

MAX_HEADING = 2000
MAX_CELLS = 100
_STRUCK_WITHIN = 5000  # characters of a text

# A bullet or a number, with the space after it.
LIST_MARKER = re.compile(r"[ \t]*+(?:[-*+•]|\d{1,9}[.)])(?:[ \t]++|\r?$)")
_RULE = re.compile(r"\s*+([-*_])(?: ?\1){2,}+\s*$")
_DELIMITER_ROW = re.compile(r"(?=.*\|)[\s|:]*+-[\s|:-]*+$")
_CODE_SPAN = re.compile(r"(?<!`)(`{1,3}+)(?!`).{1,1000}?(?<!`)\1(?!`)")
_BOLD_LEAD = re.compile(r"(\*\*|__)(?=\S)(.{1,500}?)\1")
_BOLD_MARK = re.compile(r"(?<!/)\*\*(?!/)")
_CODE_OR_STRUCK = re.compile(
    r"`[^`]{1,1000}+`|(?P<struck>(?<!~)~~(?![~\s]).{1,2000}?~~|<(del|s|strike)>.{1,2000}?</\2>)", re.DOTALL
)
_CELL_PART = re.compile(r"\\.|`[^`]{0,500}+`|(\|)")


def is_rule(line: str) -> bool:
    """Whether the line is `---` or the like."""
    return _RULE.match(line) is not None


def is_delimiter_row(line: str) -> bool:
    """Whether the line is the `|---|---|` under a table's header."""
    return _DELIMITER_ROW.match(line) is not None


def indentation(line: str) -> int:
    """The columns of white space at the start of the line."""
    return len(line[: len(line) - len(line.lstrip(" \t"))].expandtabs(4))


@lru_cache(maxsize=256)
def heading_parts(line: str) -> tuple[int, str]:
    """The level and the text of a line that starts with `#`."""
    line = line.lstrip()
    text = line.lstrip("#")
    level = len(line) - len(text)
    text = text[:MAX_HEADING].strip()
    without_closing = text.rstrip("#")
    if text.endswith(("C#", "F#")):
        return level, text
    return level, without_closing.rstrip()


def cell_spans(row: str) -> list[tuple[int, int]]:
    """Where each cell of a table's row starts and ends. A bar that is escaped, or in inline code, is in its cell."""
    end = len(row.rstrip())
    start = len(row) - len(row.lstrip().removeprefix("|"))
    spans = []
    for match in _CELL_PART.finditer(row, start):
        if match[1]:
            spans.append((start, match.start()))
            start = match.end()
        if len(spans) == MAX_CELLS:
            return spans
    if start < end:
        spans.append((start, end))
    return spans


def cells(row: str) -> list[str]:
    """The text of each cell of a table's row."""
    return [row[start:end].strip().replace("\\|", "|") for start, end in cell_spans(row)]


def bold_lead(text: str) -> tuple[str, str]:
    """The bold words that a text opens with, if it does, and the rest of it."""
    match = _BOLD_LEAD.match(text)
    return (match[2], text[match.end() :]) if match else ("", text)


def without_bold(text: str) -> str:
    """The text less the `**` around its bold words. Inline code stays as it is."""
    if "**" not in text:
        return text
    lead, rest = bold_lead(text)
    if lead.endswith("/") and "**" not in rest:
        return lead + rest  # after a folder's name, the closing mark would read as a glob
    pieces = split_code_spans(text)
    if sum(piece.count("**") for piece, is_code in pieces if not is_code) % 2:
        return text
    return "".join(piece if is_code else _BOLD_MARK.sub("", piece) for piece, is_code in pieces)


def split_code_spans(line: str) -> list[tuple[str, bool]]:
    """The line in pieces that join up to it, each with whether it is inline code, backticks included."""
    pieces = []
    start = 0
    for match in _CODE_SPAN.finditer(line):
        pieces += [(line[start : match.start()], False), (match[0], True)]
        start = match.end()
    pieces.append((line[start:], False))
    return [piece for piece in pieces if piece[0]]


def struck_spans(text: str) -> list[tuple[int, int]]:
    """Where each run of struck-out words starts and ends, with its marks."""
    if "~~" not in text and "</" not in text:
        return []
    return [match.span() for match in _CODE_OR_STRUCK.finditer(text, 0, _STRUCK_WITHIN) if match["struck"]]


def without_struck(text: str) -> str:
    """The text less its struck-out words, and less the space or arrow that led on from each."""
    for start, end in reversed(struck_spans(text)):
        text = text[:start] + text[end:].lstrip(" →").removeprefix("-> ")
    return text
