"""What every form of log can do."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import TYPE_CHECKING

from aggregator.errors import UserError
from aggregator.lessons.log import Lesson, Log, Parts

if TYPE_CHECKING:
    from aggregator.lessons.line_edits import EntryEdit, LineEdits


class Form(ABC):
    """One way in which a log is laid out."""

    @abstractmethod
    def recognise(self, log: Log) -> bool:
        """Whether the log is in this form, given that it is in none of those that are tried before it."""

    @abstractmethod
    def split(self, log: Log) -> Iterable[Lesson]:
        """The log's lessons, in order and without overlap."""

    @abstractmethod
    def read(self, lesson: Lesson) -> Parts:
        """The lesson's title, date, fields and passages."""

    def edit(self, lesson: Lesson, edit: "EntryEdit", lines: "LineEdits") -> None:
        """Make the edit in `lines`. A form with no place for fields refuses."""
        del edit, lines
        where = f"{lesson.log.path}:{lesson.start + 1}"
        raise UserError(
            f"the lesson at {where} is not edited, since its form has no fields; use `promote` or `dismiss`"
        )
