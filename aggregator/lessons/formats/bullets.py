"""A list: each lesson is a top-level bullet or numbered item, with what hangs under it."""

import re

from aggregator import markdown
from aggregator.lessons import labelled
from aggregator.lessons.advice import find_advice
from aggregator.lessons.dates import Dated
from aggregator.lessons.fields import Passage, text_of
from aggregator.lessons.formats.form import Form
from aggregator.lessons.labels import FIELD, label_at_start
from aggregator.lessons.log import Lesson, Parts, split_id
from aggregator.lessons.stretches import LEAD, MAX_LINES, Stretch, stretches
from aggregator.lessons.titles import (
    OTHER_MARKER,
    leading_date,
    read_title,
    split_own_id,
    trailing_date,
    without_leading_date,
)

_REST_OF_BRACKETS = re.compile(r"^[^\[\]]{1,80}\]:?\s*")  # such as a tag beside the date


class Bullets(Form):
    name = "list"

    def read(self, lesson: Lesson) -> Parts:
        log = lesson.log
        written = markdown.without_marker(log.lines[lesson.start].removeprefix("> ")).removeprefix("[x] ")
        opening = without_leading_date(written)
        found = _stretches(lesson, written, opening)
        lead = labelled.first_with_role(found, LEAD)
        summary = labelled.account_of(found)
        advice = labelled.advice_in(found, summary)
        if lead and not advice and len(found) > 1:
            summary = lead = _whole_item(lesson, opening)
            advice = find_advice(log, found, found[0].passage, [])[1]
            found = []
        heads = labelled.Heads(
            id=split_id(written[:100])[0],
            title=_title(lead, summary),
            date=leading_date(written) or _date_at_the_end(lesson) or lesson.date_above,
            body=labelled.fields_in(log, lesson.start, lesson.end),
        )
        parts = labelled.parts_from(log, heads, found, summary, advice)
        if written.startswith("[") and opening != written:
            first = [(at, _REST_OF_BRACKETS.sub("", text)) for at, text in parts.summary[:1]]
            parts = parts._replace(summary=first + parts.summary[1:])
        if marker := OTHER_MARKER.match(text_of(parts.summary[:1])):
            parts = parts._replace(summary=[(lesson.start, parts.summary[0][1][marker.end() :]), *parts.summary[1:]])
        return _with_own_id(parts, opening)._replace(summary_advises=True)


def _with_own_id(parts: Parts, opening: str) -> Parts:
    """The parts with any number that the item opens with as its ID, and any date after that as its date."""
    own_id, rest = split_own_id(opening)
    if parts.id or not own_id:
        return parts
    first = [(at, without_leading_date(split_own_id(text)[1])) for at, text in parts.summary[:1]]
    return parts._replace(id=own_id, date=leading_date(rest) or parts.date, summary=first + parts.summary[1:])


def _stretches(lesson: Lesson, written: str, opening: str) -> list[Stretch]:
    """The item's text by role. Some logs write each lesson on one line, as `date | what went wrong | the rule`."""
    at = lesson.start
    if " | " in opening and lesson.end == at + 1 and leading_date(written):
        cells = markdown.cells(opening)
        if len(cells) >= 2 and not any(map(label_at_start, cells)):
            return [Stretch("problem", [(at, cells[-2])]), Stretch("rule", [(at, cells[-1])])]
    return stretches(lesson.log, at, lesson.end, opening)


def _title(lead: Passage, summary: Passage) -> str:
    """The bold words that the item opens with, or else its first line where a label below gives the summary."""
    first_line = text_of(lead[:1])
    title = markdown.bold_lead(first_line)[0]
    if not title and summary is not lead:
        title = first_line
    return read_title(title[:500]).words


def _whole_item(lesson: Lesson, opening: str) -> Passage:
    """All of an item but its fields. With no advice of its own, only the whole of it can serve as a rule."""
    passage = [(lesson.start, opening)]
    for at in range(lesson.start + 1, min(lesson.end, lesson.start + MAX_LINES)):
        line = lesson.log.lines[at]
        label = label_at_start(line)
        if line.strip() and not (label and label.role == FIELD):
            passage.append((at, line))
    return passage


def _date_at_the_end(lesson: Lesson) -> Dated | None:
    lines = lesson.log.lines
    return trailing_date(lines[lesson.start]) or trailing_date(lines[lesson.end - 1])
