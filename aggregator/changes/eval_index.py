"""The table in `EVAL_INDEX.md`, through which the eval-creator skill finds its cases."""

import re
from collections.abc import Collection, Iterator, Sequence

from aggregator import markdown
from aggregator.instructions.edits import add_section
from aggregator.instructions.source import Source
from aggregator.instructions.tables import aligned, is_aligned
from aggregator.instructions.tidying import IGNORE_COMMENT
from aggregator.text import printable

COLUMNS = ("ID", "Pattern-Key", "Rule Summary", "Last Run", "Result", "Created")


def keys_in(data: bytes) -> Iterator[str]:
    """The key of each row."""
    source = Source(data)
    for columns, rows in _tables(source):
        for row in rows[1:]:
            cells = dict(zip(columns, markdown.cells(source.document.lines[row.start]), strict=False))
            yield re.sub(r"\\(\W)", r"\1", cells.get("pattern-key", "").strip("`"))


def with_row(data: bytes, path: str, values: Sequence[str]) -> bytes:
    """The index with a row at the end of its table. The values follow `COLUMNS`, whatever the table's own order."""
    cells = {_column(name): _cell(value) for name, value in zip(COLUMNS, values, strict=True)}
    source = Source(data)
    tables = _tables(source)
    if tables and not source.is_utf16:
        columns, blocks = tables[0]
        row = _row([cells.get(name, "") for name in columns])
        table = {at: source.document.source[at] for at in range(blocks[0].start, blocks[-1].end)}
        if is_aligned(list(table.values())):
            *lines, row = aligned([*table.values(), row])
            source = Source(source.with_replaced({at: line.encode() for at, line in zip(table, lines, strict=True)}))
        return source.with_lines(blocks[-1].end, [row])
    # Each run of the evals rewrites cells, so a new table is spared from having to stay in line.
    lines = [IGNORE_COMMENT, _row(COLUMNS), _row(["---"] * len(COLUMNS)), _row(list(cells.values()))]
    if not data.strip():
        lines = ["# Eval Index", "", *lines]
    return add_section(data, path, lines)


def without_rows(data: bytes, names: Collection[str]) -> bytes:
    """The index less the rows of the cases with these IDs."""
    source = Source(data)
    lines: dict[int, bytes | None] = {}
    for columns, blocks in _tables(source) if not source.is_utf16 else ():
        table = {at: source.document.source[at] for at in range(blocks[0].start, blocks[-1].end)}
        gone = [row.start for row in blocks[1:] if _row_id(columns, table[row.start]) in names]
        if gone and is_aligned(list(table.values())):
            kept = [at for at in table if at not in gone]
            lines |= {at: line.encode() for at, line in zip(kept, aligned([table[at] for at in kept]), strict=True)}
        lines |= dict.fromkeys(gone)
    return source.with_replaced(lines)


def _tables(source: Source) -> list[tuple[list[str], list[markdown.Block]]]:
    """The lower-case column names and the blocks, header first, of each table that has a column for the key."""
    tables: list[tuple[list[str], list[markdown.Block]]] = []
    for block in source.blocks:
        if block.kind == "header":
            names = markdown.cells(source.document.lines[block.start])
            tables.append(([_column(name) for name in names], [block]))
        elif block.kind == "row" and tables:
            tables[-1][1].append(block)
    return [table for table in tables if "pattern-key" in table[0]]


def _column(name: str) -> str:
    return "-".join(re.findall(r"[^\W_]+", name.lower()))


def _row_id(columns: Sequence[str], row: str) -> str:
    """The ID in a row, which may be in a link or in backticks."""
    name = re.search(r"[\w.-]+", dict(zip(columns, markdown.cells(row), strict=False)).get("id", ""))
    return name[0] if name else ""


def _row(cells: Sequence[str]) -> str:
    return f"| {' | '.join(cells)} |"


def _cell(text: str) -> str:
    """A text that stays text in a table's cell, and keeps its inline code."""
    pieces = []
    for piece, is_code in markdown.split_code_spans(printable(text)):
        if is_code:
            pieces.append(piece.replace("|", "\\|"))
        else:
            pieces.append(re.sub(r"[\\|<\[`]", r"\\\g<0>", piece))
    return "".join(pieces)
