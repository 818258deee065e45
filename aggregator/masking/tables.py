"""Finds credentials in a table's column whose heading says that they are secret."""

from __future__ import annotations

import re

from aggregator.masking import Span
from aggregator.masking.names import NEVER, grade_for_label
from aggregator.masking.values import MIXED, grade

_TABLE = r"(?m)^ {0,8}(\|.*+)\n {0,8}\|[-:| ]++\r?$((?:\n {0,8}\|.*+)++)"
_AROUND_A_CELL = " `*\r"


def find(text: str) -> list[Span]:
    """Return the span of each cell that looks like a credential, under a heading such as "Password"."""
    spans = []
    for table in re.finditer(_TABLE, text):
        needed = [max(grade_for_label(cell.strip(_AROUND_A_CELL)), MIXED) for cell in table[1].split("|")]
        if min(needed) == NEVER:
            continue
        start = table.start(2)
        for row in table[2].split("\n"):
            spans += _cells(row, start, needed)
            start += len(row) + 1
    return spans


def _cells(row: str, start: int, needed: list[int]) -> list[Span]:
    spans = []
    for cell, lowest in zip(row.split("|"), needed, strict=False):
        value = cell.strip(_AROUND_A_CELL)
        # A column of secrets often lists their names, such as R2_ACCESS_KEY.
        is_name = "_" in value and value.isupper()
        if lowest < NEVER and not is_name and grade(value) >= lowest:
            offset = start + cell.index(value)
            spans.append((offset, offset + len(value)))
        start += len(cell) + 1
    return spans
