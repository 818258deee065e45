"""The lessons among the rows of a log's tables."""

import re
from collections.abc import Iterator
from itertools import takewhile

from aggregator import markdown
from aggregator.lessons.field_lines import known_name
from aggregator.lessons.formats import TABLE
from aggregator.lessons.labels import FIELD, TELLING_ROLES, role_of
from aggregator.lessons.log import Above, Aside, Lesson, Log, Reason, split_id
from aggregator.lessons.sections import Section
from aggregator.lessons.titles import is_placeholder, leading_date, word_count
from aggregator.markdown import Block

_FEWEST_WORDS = 3
_ROWS_LOOKED_AT = 20
_CELL_OF_A_TICKET = re.compile(r"\|\s*+(?:[A-Z]{2,10}-|#)\d++\s*+\|")
_NO_PROSE = re.compile(r"\b[A-Z]{2,10}-\d+|https?://\S+|\d+")


def is_table_of_lessons(log: Log, header: Block) -> bool:
    """Whether a column is named for a problem or for advice, or else its rows are dated and have several cells."""
    names = [name[:60] for name in markdown.cells(log.lines[header.start])]
    telling = [name.lower() for name in names if role_of(name) in TELLING_ROLES]
    if telling not in ([], ["description"], ["summary"], ["what"], ["action"]):
        return True
    first_row = "".join(log.lines[header.end : header.end + 1])
    return len(names) >= 3 and "status" not in map(known_name, names) and _is_dated(first_row)


def _is_dated(row: str) -> bool:
    return leading_date(row.lstrip("| ")) is not None


def _is_a_ledger(log: Log, header: Block, rows: list[Block]) -> bool:
    """Whether its rows only count or tick off tickets: the cells that would tell a lesson have no words for one."""
    roles = [role_of(name[:60]) for name in markdown.cells(log.lines[header.start])]
    looked_at = [log.lines[row.start] for row in rows[:_ROWS_LOOKED_AT]]
    if TELLING_ROLES.isdisjoint(roles) and len(roles) == 3 and all(map(_CELL_OF_A_TICKET.search, looked_at)):
        return True  # a date, a ticket and its title
    told = 0
    for row in looked_at:
        cells = zip(roles, markdown.cells(row), strict=False)
        telling = [cell for role, cell in cells if role in TELLING_ROLES or TELLING_ROLES.isdisjoint(roles)]
        told += word_count(_NO_PROSE.sub("", " ".join(telling)[:1000])) >= _FEWEST_WORDS
    return len(rows) > 1 and told * 4 < len(looked_at)


class Tables:
    """Goes through a log's sections in order, and knows the header of the latest table of lessons."""

    def __init__(self, log: Log, *, beside_entries: bool) -> None:
        self.log = log
        self.beside_entries = beside_entries
        self.columns: tuple[str, ...] = ()

    def rows(self, section: Section, above: Above) -> Iterator[Lesson | Aside]:
        """Each row, as a lesson or set aside. One that has lost its table goes by the latest header."""
        passed_over = None
        for index, block in enumerate(section.blocks):
            if block.kind == "header":
                following = section.blocks[index + 1 : index + 1 + _ROWS_LOOKED_AT]
                passed_over = self._open(block, list(takewhile(lambda each: each.kind == "row", following)), above)
            elif block.kind == "row" and (passed_over or self.columns):
                reason = passed_over or self._why_no_lesson(block)
                if reason:
                    yield Aside(block.start, block.end, reason)
                else:
                    yield above.lesson(self.log, TABLE, block.start, block.end, self.columns)

    def stray_rows(self, section: Section, above: Above) -> Iterator[Lesson | Aside]:
        """Dated rows in a section of notes, where they land when they are appended to the file."""
        if not section.of_kind("header"):
            yield from (row for row in self.rows(section, above) if _is_dated(self.log.lines[row.start]))

    def _open(self, header: Block, rows: list[Block], above: Above) -> Reason | None:
        """Take a table's header, or say why its rows are no lessons."""
        columns = tuple(name[:60] for name in markdown.cells(self.log.lines[header.start]))
        if not is_table_of_lessons(self.log, header):
            is_legend = bool(columns) and role_of(columns[0]) == FIELD and len(columns) == 2
            return Reason.ABOUT if is_legend else above.unwanted or Reason.UNKNOWN
        if above.unwanted is Reason.WORK and {"rule", "learning"}.isdisjoint(map(role_of, columns)):
            return Reason.WORK
        if above.unwanted is Reason.PREFERENCES and "problem" not in map(role_of, columns):
            return Reason.PREFERENCES
        if _is_a_ledger(self.log, header, rows):
            return Reason.LEDGER
        self.columns = columns
        return None

    def _why_no_lesson(self, row: Block) -> Reason | None:
        if self.beside_entries and any(
            split_id(cell[:100])[0] for cell in markdown.cells(self.log.lines[row.start])[:2]
        ):
            return Reason.INDEX
        return None if self._says_something(row) else Reason.TO_DO

    def _says_something(self, row: Block) -> bool:
        cells = markdown.cells(self.log.lines[row.start])
        if not cells or is_placeholder(cells[0]):
            return False
        filled = [cell for cell in cells if not is_placeholder(cell)]
        return word_count(" ".join(filled)) >= _FEWEST_WORDS + _is_dated(self.log.lines[row.start])
