"""Keeps the columns of a Markdown table in line, as Prettier does. A table's second line is its dashes."""

import unicodedata
from collections.abc import Sequence

from aggregator import markdown


def is_aligned(lines: Sequence[str]) -> bool:
    """Whether the lines of a table have the same width, and the same number of cells."""
    return len({(_width(line.rstrip()), len(_cells(line))) for line in lines}) == 1


def aligned(lines: Sequence[str]) -> list[str]:
    """The table with each column as wide as its widest cell. Every line must have the same number of cells."""
    header, dashes, *rows = map(_cells, lines)
    widths = [max(3, *map(_width, column)) for column in zip(header, *rows, strict=True)]
    dashes = [f"{old[0]}{'-' * (width - 2)}{old[-1]}" for old, width in zip(dashes, widths, strict=True)]
    return [f"| {' | '.join(map(_padded, cells, widths, dashes))} |" for cells in (header, dashes, *rows)]


def _cells(line: str) -> list[str]:
    line = line.rstrip()
    return [line[start:end].strip() for start, end in markdown.cell_spans(line)]


def _padded(cell: str, width: int, dashes: str) -> str:
    room = width - _width(cell)
    before = (room // 2 if dashes.startswith(":") else room) if dashes.endswith(":") else 0
    return " " * before + cell + " " * (room - before)


def _width(text: str) -> int:
    return len(text) + sum(unicodedata.east_asian_width(character) in "WF" for character in text)
