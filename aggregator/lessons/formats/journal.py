"""A journal: each lesson is a heading, dated or not, with labelled parts or with plain prose."""

from aggregator.lessons import labelled
from aggregator.lessons.dates import Dated
from aggregator.lessons.formats.form import Form
from aggregator.lessons.labels import heading_label
from aggregator.lessons.log import Lesson, Parts
from aggregator.lessons.stretches import Stretch, stretches
from aggregator.lessons.titles import leading_date, read_title, without_dateline


class Journal(Form):
    name = "journal"
    has_heading = True

    def read(self, lesson: Lesson) -> Parts:
        log = lesson.log
        heading = log.headings_in(lesson.start, lesson.start + 1)[-1]
        title = read_title(heading.text)
        found = stretches(log, heading.end, lesson.end)
        opening_date = _take_dateline(found)
        account = labelled.account_of(found)
        words = heading_label(title.words)[1] or title.words
        if title.names_work and found:
            words = ""
        date = title.date or opening_date or lesson.date_above
        heads = labelled.Heads(title.id, words, date, labelled.fields_in(log, heading.end, lesson.end))
        summary = labelled.first_paragraph(log, account)
        return labelled.parts_from(log, heads, found, summary, labelled.advice_in(found, account))


def _take_dateline(found: list[Stretch]) -> Dated | None:
    """The date that the text opens with. It is taken out, since it is no part of what went wrong."""
    if not found:
        return None
    at, text = found[0].passage[0]
    date = leading_date(text)
    if date:
        found[0].passage[0] = (at, without_dateline(text))
    return date
