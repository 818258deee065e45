"""Where the lessons of a journal, a list or a table start and end.

A heading is either one lesson, or a topic whose bullets, rows and subheadings are lessons. Where its own shape leaves
that open, it goes with the other headings of its level, since a log repeats one unit.
"""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from aggregator import markdown
from aggregator.lessons import names, records, topics
from aggregator.lessons.dates import find_date
from aggregator.lessons.formats import JOURNAL
from aggregator.lessons.indexes import is_an_index
from aggregator.lessons.items import cut_items, is_appended_lesson
from aggregator.lessons.labels import ADVICE_ROLES, TELLING_ROLES, heading_label, label_at_start
from aggregator.lessons.log import NOTES, Above, Aside, Cut, Lesson, Log, Reason
from aggregator.lessons.rows import Tables
from aggregator.lessons.sections import Section, recurring_labels, section_tree
from aggregator.lessons.selection import Selection
from aggregator.lessons.shapes import Shape, has_labels, is_specific, shape_of
from aggregator.lessons.titles import is_placeholder
from aggregator.markdown import Block

_MOST_BLOCKS_OF_AN_INTRODUCTION = 4
_SPEAKS_OF_THE_LOG = re.compile(
    r"\b(?:lessons?|learnings?|entry|entries|this (?:file|log|doc\w*|journal)|append\w*|newest|corrections?"
    r"|session start|pattern-key|LRN|ERR|FEAT)\b|记录|条目|格式|本文件"
    r"|^\W*(?:format|status|priorit|categor|areas?\b|pending|in_progress|resolved|wont_fix|promoted)",
    re.IGNORECASE,
)


def outline(log: Log, taken: tuple[Lesson, ...] = ()) -> Cut:
    """The lessons outside those that are `taken`, in order."""
    return _Outline(log, taken).cut()


class _Outline:
    def __init__(self, log: Log, taken: tuple[Lesson, ...]) -> None:
        self.log = log
        self.taken = taken
        self.root = section_tree(log, taken)
        self.recurring = recurring_labels(self.root)
        self.tables = Tables(log, beside_entries=bool(taken))
        self.tops = self._tops()
        sections = list(self.root.walk())
        self.selection = Selection(log, sections, self.tops)
        self.indexes = set(filter(is_an_index, sections))
        self.shapes = {section: shape_of(section, self.recurring) for section in sections}
        self.shapes.update(dict.fromkeys([*self.tops, *self.selection.records, *self.indexes], Shape.TOPIC))
        self.dated_levels = {each.level for each in sections if each.title.date and self.shapes[each] is Shape.LESSON}
        self.votes: Counter[int] = Counter()
        self._vote(self.root)

    def cut(self) -> Cut:
        found = list(self._cut(self.root, self.selection.of_the_file()))
        lessons = sorted((each for each in found if isinstance(each, Lesson)), key=lambda lesson: lesson.start)
        asides = [each for each in found if isinstance(each, Aside)]
        preface = self._preface(lessons)
        asides += [Aside(lesson.start, lesson.end, Reason.ABOUT) for lesson in preface]
        return Cut(lessons[len(preface) :], [*self._introduction(), *asides])

    def _tops(self) -> list[Section]:
        """The root and the log's title, if it has one. Neither is a lesson."""
        for first in self.root.children[:1]:
            if first.level == 1 and (not first.title.date or names.has_log_title(self.log)):
                return [self.root, first]
        return [self.root]

    def _introduction(self) -> list[Aside]:
        """The few paragraphs and quotes right under the heading that the file opens with."""
        if self.root.blocks or not self.root.children or self.root.children[0].start != self.log.headings[0].at:
            return []
        first = self.root.children[0]
        texts = [block for block in first.blocks if block.kind in ("paragraph", "quote")]
        if len(texts) > _MOST_BLOCKS_OF_AN_INTRODUCTION:
            return []
        return [Aside(block.start, block.end, Reason.INTRODUCTION) for block in texts]

    def _preface(self, lessons: list[Lesson]) -> list[Lesson]:
        """What stands before the first entry, or a journal's first heading, and says how to keep the log."""
        if self.taken:
            end = self.taken[0].start
        elif sum(lesson.form.has_heading for lesson in lessons) * 2 > len(lessons):
            end = next(section.start for section in self.root.walk() if section not in self.tops)
        else:
            return []
        before = [lesson for lesson in lessons if lesson.start < end]
        about = [_is_about_the_log(lesson) for lesson in before]
        return before if None not in about and about.count(True) * 2 >= len(before) else []

    def _cut(self, section: Section, above: Above) -> Iterator[Lesson | Aside]:
        if reason := self.selection.why_closed(section):
            yield Aside(section.start, section.end, reason)
            yield from self.tables.stray_rows(section, above)
            if reason is Reason.ABOUT and not is_placeholder(section.text):
                yield from self._appended_below(section, above)
        else:
            yield from self._cut_open(section, above)

    def _appended_below(self, section: Section, above: Above) -> list[Lesson]:
        """The dated lessons under a last heading such as Format. One alone is its example."""
        below = [*cut_items(section, above, self.recurring)]
        below += [each for child in section.children for each in self._cut(child, above)]
        lessons = (each for each in below if isinstance(each, Lesson))
        dated = [each for each in lessons if each.date_above != above.date or _opens_with_a_date(each)]
        return dated if len(dated) > 1 else []

    def _cut_open(self, section: Section, above: Above) -> Iterator[Lesson | Aside]:
        above = self.selection.within(section, above)
        if self._is_lesson(section, above):
            children = self._lessons_nested_by_mistake(section)
            appended = self._bullets_appended_to(section)
            following = appended or children
            yield above.lesson(self.log, JOURNAL, section.start, following[0].start if following else section.end)
            if appended:
                yield from cut_items(replace(section, blocks=appended), above, self.recurring)
        else:
            children = section.children
            heading = section.title.words if section.text != above.work else ""
            above = above._replace(date=section.title.date or above.date, heading=heading or above.heading)
            if above.unwanted and section.blocks and not (section in self.tops and section.children):
                yield Aside(section.start, section.blocks[-1].end, above.unwanted)
            if section in self.indexes:
                yield Aside(section.start, section.blocks[-1].end, Reason.INDEX)
            else:
                yield from cut_items(section, above, self.recurring)
                yield from self.tables.rows(section, above)
        for child in children:
            yield from self._cut(child, above)

    def _is_lesson(self, section: Section, above: Above) -> bool:
        shape = self.shapes[section]
        if self.taken and section.role:
            return False  # a section that has lost its entry
        if above.unwanted:
            is_titled = above.unwanted not in NOTES and is_specific(section)
            return shape is Shape.LESSON and (is_titled or records.tells_of_a_mistake(section))
        if shape in (Shape.LESSON, Shape.TOPIC):
            return shape is Shape.LESSON
        if shape is Shape.LIKELY_TOPIC and section.level in self.dated_levels and _is_a_bare_list(section):
            return False
        votes = self.votes[section.level]
        return votes > 0 or (votes == 0 and shape is Shape.LIKELY_LESSON)

    def _vote(self, section: Section) -> None:
        """Count, for each level, how far its headings lean to being lessons."""
        if self.selection.why_closed(section) and not section.says_it_is_empty:
            return
        shape = self.shapes[section]
        if section not in self.tops:
            self.votes[section.level] += shape.value
        if shape is not Shape.LESSON:
            for child in section.children:
                self._vote(child)

    def _bullets_appended_to(self, section: Section) -> list[Block]:
        """The blocks of a labelled lesson, from the first dated bullet below its advice."""
        if section.children or len(section.blocks) < 2:
            return []
        for index, block in enumerate(section.blocks):
            if block.kind == "item" and is_appended_lesson(self.log.lines, block.start):
                labels = map(label_at_start, self.log.lines[section.start : block.start])
                is_told = any(label and label.role in (*ADVICE_ROLES, "learning") for label in labels)
                return section.blocks[index:] if is_told else []
        return []

    def _lessons_nested_by_mistake(self, section: Section) -> list[Section]:
        """The subsections of a labelled lesson, from the first that is plainly another lesson."""
        if not (section.children and has_labels(section, self.recurring)):
            return []
        for index, child in enumerate(section.children):
            is_titled = child.title.date or (has_labels(child, self.recurring) and not heading_label(child.text)[0])
            if is_titled and self.shapes[child] is not Shape.TOPIC:
                return section.children[index:]
        return []


def _is_a_bare_list(section: Section) -> bool:
    """Whether a few undated words stand over bullets alone. Among dated lessons, that is not one more of them."""
    return not is_specific(section) and len(section.of_kind("item")) > 1 and not section.of_kind("paragraph")


def _opens_with_a_date(lesson: Lesson) -> bool:
    line = lesson.log.lines[lesson.start]
    return find_date(line[:200] if lesson.form.has_heading else line[:40]) is not None


def _is_about_the_log(lesson: Lesson) -> bool | None:
    """Whether some text speaks of keeping the log. None where its date or its labels show that it is a lesson."""
    lines = lesson.log.lines[lesson.start : lesson.end][:10]
    opening = markdown.without_marker(lines[0])
    is_labelled = any(label and label.role in TELLING_ROLES for label in map(label_at_start, lines))
    is_tagged = topics.tags_a_lesson(topics.split_tag(opening)[0])
    if is_labelled or is_tagged or lesson.date_above or _opens_with_a_date(lesson):
        return None
    return _SPEAKS_OF_THE_LOG.search(" ".join(lines)[:300]) is not None
