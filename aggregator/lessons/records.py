"""Records of a piece of work, such as a story or a milestone, which set their lessons apart from what was done."""

import re

from aggregator import markdown
from aggregator.lessons import names, topics
from aggregator.lessons.dates import Dated, find_date
from aggregator.lessons.labels import ADVICE_ROLES, TELLING_ROLES, heading_label, label_at_start, role_of
from aggregator.lessons.lists import lists_in
from aggregator.lessons.log import Log, Reason
from aggregator.lessons.sections import Section
from aggregator.lessons.titles import word_count

_PIECE_OF_WORK = re.compile(r"\W*(?:[A-Z]{2,10}(?:-[A-Z]\w*)?-\d|(?i:milestone|story|sprint|release)\b|v\d+\.\d)")
_DATELINE = re.compile(r"\W*(?:date|shipped|completed|finished|released|closed)\b", re.IGNORECASE)
_WHAT_WORKED = re.compile(r"\W*what (?:worked|went well)\W*$", re.IGNORECASE)
_A_STORY = 12  # words


def is_work_log(log: Log, sections: list[Section]) -> bool:
    """Whether the file is named as one about the work. A retrospective that sets no lessons apart is all lessons."""
    return names.is_progress_log(log) or (names.is_retrospective(log) and any(map(_lists_of_lessons, sections)))


def is_mainly_records(log: Log, records: dict[Section, Reason]) -> bool:
    """Whether several records fill most of a file, whatever it is called."""
    found = [section for section, reason in records.items() if section.level > 1 and reason is Reason.WORK]
    return len(found) > 1 and sum(section.end - section.start for section in found) * 2 > len(log.lines)


def names_a_piece_of_work(section: Section) -> bool:
    """Whether a heading is that of a ticket, a milestone, a numbered session or the like."""
    return section.title.names_work or _PIECE_OF_WORK.match(section.title.words) is not None


def notes_in(section: Section, in_work_log: bool) -> Reason | None:
    """What the rest of a section is, if it is a record that sets its lessons apart.

    The account of one mistake is no record, however many things were learned from it.
    """
    lists = _lists_of_lessons(section)
    has_lessons = lists or any(map(topics.names_lessons, section.tags.values()))
    if not has_lessons or topics.names_lessons(section.text):
        return None
    if in_work_log:
        return Reason.WORK
    parts = [*(child.text for child in section.children), *section.tags.values()]
    roles = {role_of(name) for name in parts if not topics.names_lessons(name)}
    if not roles.isdisjoint(("problem", "error", "cause", *ADVICE_ROLES)):
        return None
    items = [
        section.opening(item)
        for run in lists_in(section)
        if run is section or not run.text
        for item in run.of_kind("item")
    ]
    is_work = names_a_piece_of_work(section) or any(map(topics.reports_work, items[:1]))
    if Reason.WORK in map(topics.other_text, parts) or (section.level > 1 and is_work):
        return Reason.WORK
    if any(map(_WHAT_WORKED.match, parts)):  # a look back at one session, whose mistakes need not be related
        return Reason.NO_TOPIC
    # With no sign of work, other bullets beside the list are lessons too, unless the heading is that of a day's work.
    others = (each for each in section.children if each not in lists)
    has_bullets = items or any(each.children or each.of_kind("item") for each in others)
    if has_bullets and not (section.title.date and section.level > 1):
        return None
    if "context" in roles or _has_a_story(section):
        lists = [each for each in lists if _stand_alone(each, section)]
    has_several = any(len(each.of_kind("item")) > 1 for each in lists)
    return Reason.NO_TOPIC if has_several and all(role_of(each.text) != "problem" for each in lists) else None


def _stand_alone(lessons: Section, record: Section) -> bool:
    """Whether the items of a list have a heading of their own, or titles, and are not just the end of a story."""
    titled = (markdown.bold_lead(lessons.opening(item))[0] for item in lessons.of_kind("item"))
    return lessons in record.children or all(titled)


def _lists_of_lessons(section: Section) -> list[Section]:
    """Its subsections, and the lists under its labels, that are named as lessons."""
    below = (each for each in (*section.children, *lists_in(section)) if each is not section)
    return [each for each in below if topics.names_lessons(each.text)]


def _has_a_story(section: Section) -> bool:
    paragraphs = (block for block in section.of_kind("paragraph") if block not in section.tags)
    return sum(word_count(section.log.lines[block.start]) for block in paragraphs) >= _A_STORY


def tells_of_a_mistake(section: Section) -> bool:
    """Whether a section among notes on the work has labels for both what happened and what to do."""
    lines = (line for block in section.blocks for line in section.log.lines[block.start : block.end][:10])
    roles = {label.role for line in lines if (label := label_at_start(line))}
    roles |= {heading_label(child.text)[0] for child in section.children}
    return not roles.isdisjoint(ADVICE_ROLES) and len(roles & TELLING_ROLES) > 1


def dateline(section: Section) -> Dated | None:
    """The date of a record that has none in its heading, as in `**Shipped:** 2026-03-01`."""
    lines = (line for block in section.blocks[:3] for line in section.log.lines[block.start : block.end][:3])
    return next((find_date(line[:100]) for line in lines if _DATELINE.match(line)), None)
