"""What every form of lesson can do."""

from abc import ABC, abstractmethod

from aggregator.errors import UserError
from aggregator.lessons.line_edits import EntryEdit, LineEdits
from aggregator.lessons.log import Lesson, Parts


class Form(ABC):
    """One way in which a lesson is laid out."""

    name: str  # as the report gives it
    has_heading = False  # each lesson stands under a heading of its own
    is_standard = False  # it is the form that the files of `.learnings/` are meant to have

    @abstractmethod
    def read(self, lesson: Lesson) -> Parts:
        """The lesson's title, date, fields and passages, and the traits that tell others how to take them."""

    def edit(self, lesson: Lesson, edit: EntryEdit, lines: LineEdits) -> None:
        """Make the edit in `lines`. A form with no place for fields refuses."""
        del edit, lines
        where = f"{lesson.log.path}:{lesson.line}"
        raise UserError(
            f"the lesson at {where} is not edited, since its form has no fields; use `promote` or `dismiss`"
        )
