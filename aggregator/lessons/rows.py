"""The lessons among the rows of a log's tables."""

from collections.abc import Iterator

from aggregator import markdown
from aggregator.lessons.dates import Dated
from aggregator.lessons.field_lines import known_name
from aggregator.lessons.labels import TELLING_ROLES, role_of
from aggregator.lessons.log import Lesson, Log
from aggregator.lessons.sections import Section
from aggregator.lessons.titles import is_placeholder, leading_date, word_count
from aggregator.markdown import Block

_FEWEST_WORDS = 3


def is_table_of_lessons(log: Log, header: Block) -> bool:
    """Whether a column is named for a problem or for advice, or else its rows are dated and have several cells."""
    names = [name[:60] for name in markdown.cells(log.lines[header.start])]
    telling = [name.lower() for name in names if role_of(name) in TELLING_ROLES]
    if telling not in ([], ["description"], ["summary"], ["what"]):
        return True
    first_row = "".join(log.lines[header.end : header.end + 1])
    return len(names) >= 3 and "status" not in map(known_name, names) and _is_dated(first_row)


def _is_dated(row: str) -> bool:
    return leading_date(row.lstrip("| ")) is not None


class Tables:
    """Goes through a log's sections in order, and knows the header of the latest table of lessons."""

    def __init__(self, log: Log) -> None:
        self.log = log
        self.columns: tuple[str, ...] = ()

    def rows(self, section: Section, date: Dated | None) -> Iterator[Lesson]:
        """The rows that are lessons. One that has lost its table goes by the latest header."""
        in_other_table = False
        for block in section.blocks:
            if block.kind == "header":
                in_other_table = not is_table_of_lessons(self.log, block)
                if not in_other_table:
                    self.columns = tuple(name[:60] for name in markdown.cells(self.log.lines[block.start]))
            elif block.kind == "row" and self.columns and not in_other_table and self._says_something(block):
                yield Lesson(self.log, "table", block.start, block.end, date, self.columns)

    def stray_rows(self, section: Section, date: Dated | None) -> Iterator[Lesson]:
        """Dated rows in a section of notes, where they land when they are appended to the file."""
        if not section.of_kind("header"):
            yield from (row for row in self.rows(section, date) if _is_dated(self.log.lines[row.start]))

    def _says_something(self, row: Block) -> bool:
        cells = markdown.cells(self.log.lines[row.start])
        if not cells or is_placeholder(cells[0]):
            return False
        filled = [cell for cell in cells if not is_placeholder(cell)]
        return word_count(" ".join(filled)) >= _FEWEST_WORDS + _is_dated(self.log.lines[row.start])
