"""Where the lessons of a journal, a list or a table start and end.

A heading is either one lesson, or a topic whose bullets, rows and subheadings are lessons. Where its own shape leaves
that open, it goes with the other headings of its level, since a log repeats one unit.
"""

import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache

from aggregator import markdown
from aggregator.lessons.dates import Dated, find_date
from aggregator.lessons.items import item_lessons
from aggregator.lessons.labels import heading_label
from aggregator.lessons.log import Lesson, Log
from aggregator.lessons.names import has_log_title, title_of
from aggregator.lessons.rows import Tables
from aggregator.lessons.sections import Section, recurring_labels, section_tree
from aggregator.lessons.shapes import Shape, has_labels, shape_of
from aggregator.lessons.titles import leading_date

_WHAT_WORKS_OR_FAILS = re.compile(
    r"\bwork(?:s|ed)?\b|fail|mistake|correc|correç|gotcha|lesson|learn|pitfall|trap|pattern|guardrail|\berro|avoid"
    r"|funciona",
    re.IGNORECASE,
)
_NAPKIN_NOTES = re.compile(r"^\W*(?:\w+ )?(?:prefer[eê]nc|directives|diretivas|domain notes|notas d)", re.IGNORECASE)


@lru_cache(maxsize=1)  # three forms ask about each log in turn
def lessons_in(log: Log) -> list[Lesson]:
    """The log's lessons, in order. Each is a heading, an item or a row, and names the form that reads it."""
    return _Outline(log).lessons()


def commonest_form(log: Log) -> str:
    """The form that most of the log's lessons have, or ""."""
    counts = Counter(lesson.form for lesson in lessons_in(log))
    return max(counts, key=counts.__getitem__, default="")


class _Outline:
    def __init__(self, log: Log) -> None:
        self.log = log
        self.root = section_tree(log)
        self.recurring = recurring_labels(self.root)
        self.is_napkin = "napkin" in f"{log.stem} {title_of(log)}".lower()
        self.tables = Tables(log)
        self.tops = self._tops()
        self.shapes = {section: shape_of(section, self.recurring) for section in self.root.walk()}
        self.shapes.update(dict.fromkeys(self.tops, Shape.TOPIC))
        self.votes: Counter[int] = Counter()
        self._vote(self.root)

    def lessons(self) -> list[Lesson]:
        found = list(self._lessons_under(self.root, find_date(self.log.stem), wanted=not self.is_napkin))
        if sum(lesson.form == "journal" for lesson in found) * 2 <= len(found):
            return found
        first_heading = next(section.start for section in self.root.walk() if section not in self.tops)
        return [lesson for lesson in found if lesson.start >= first_heading or not self._is_preface(lesson)]

    def _is_preface(self, lesson: Lesson) -> bool:
        """Undated bullets between a journal's title and its first heading say how to keep it."""
        return lesson.form == "list" and not leading_date(markdown.without_marker(self.log.lines[lesson.start]))

    def _tops(self) -> list[Section]:
        """The root and the log's title, if it has one. Neither is a lesson."""
        for first in self.root.children[:1]:
            if first.level == 1 and (not first.title.date or has_log_title(self.log)):
                return [self.root, first]
        return [self.root]

    def _lessons_under(self, section: Section, date: Dated | None, *, wanted: bool) -> Iterator[Lesson]:
        """`wanted` is false in the parts of a napkin that keep notes, and not what works or fails."""
        if self._keeps_no_lessons(section):
            yield from self.tables.stray_rows(section, date)
            return
        if not wanted and section not in self.tops:
            wanted = _WHAT_WORKS_OR_FAILS.search(section.text) is not None
        if self._is_lesson(section, wanted=wanted):
            children = self._lessons_nested_by_mistake(section)
            end = children[0].start if children else section.end
            yield Lesson(self.log, "journal", section.start, end, date)
        else:
            children = section.children
            date = section.title.date or date
            own = [*item_lessons(section, date, self.recurring, wanted=wanted), *self.tables.rows(section, date)]
            yield from sorted(own, key=lambda lesson: lesson.start)
        for child in children:
            yield from self._lessons_under(child, date, wanted=wanted)

    def _keeps_no_lessons(self, section: Section) -> bool:
        if section in self.tops:
            return False
        return section.is_about_the_log or (self.is_napkin and _NAPKIN_NOTES.search(section.text) is not None)

    def _is_lesson(self, section: Section, *, wanted: bool) -> bool:
        shape = self.shapes[section]
        if shape in (Shape.LESSON, Shape.TOPIC) or not wanted:
            return shape is Shape.LESSON
        votes = self.votes[section.level]
        return votes > 0 or (votes == 0 and shape is Shape.LIKELY_LESSON)

    def _vote(self, section: Section) -> None:
        """Count, for each level, how far its headings lean to being lessons."""
        if self._keeps_no_lessons(section):
            return
        shape = self.shapes[section]
        if section not in self.tops:
            self.votes[section.level] += shape.value
        if shape is not Shape.LESSON:
            for child in section.children:
                self._vote(child)

    def _lessons_nested_by_mistake(self, section: Section) -> list[Section]:
        """The subsections of a labelled lesson, from the first that is plainly another lesson."""
        if not (section.children and has_labels(section, self.recurring)):
            return []
        for index, child in enumerate(section.children):
            is_titled = child.title.date or (has_labels(child, self.recurring) and not heading_label(child.text)[0])
            if is_titled and self.shapes[child] is not Shape.TOPIC:
                return section.children[index:]
        return []
