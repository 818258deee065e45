"""Which sections of a log may hold lessons.

Most logs hold nothing else. In one that also keeps other notes, such as a progress file or a napkin, plain text is a
lesson only under a heading or a label that says so.
"""

import re

from aggregator.lessons import names, records, topics
from aggregator.lessons.dates import find_date
from aggregator.lessons.log import NOTES, Above, Log, Reason
from aggregator.lessons.sections import Section
from aggregator.lessons.titles import is_placeholder
from aggregator.prose.advice import kind_of

_WHAT_WORKS_OR_FAILS = re.compile(
    r"\bwork(?:s|ed)?\b|fail|mistake|correc|correç|gotcha|lesson|learn|pitfall|trap|pattern|guardrail|\berro|avoid"
    r"|funciona|feedback|\brules\b|\bbugs\b|quirk|recurring|workaround",
    re.IGNORECASE,
)


class Selection:
    """What the headings of one log say of the text under them. The `tops` are its root and its title."""

    def __init__(self, log: Log, sections: list[Section], tops: list[Section]) -> None:
        self._log = log
        self._tops = tops
        headed = sections[len(tops) :]
        self._is_notebook = names.is_notebook(log) and bool(headed)
        self._is_work_log = records.is_work_log(log, sections)
        self._sets_lessons_apart = self._is_notebook or any(topics.names_lessons(each.text) for each in headed)
        is_a_collection = not self._is_work_log and (self._is_notebook or names.has_log_name(log))
        possible = headed if is_a_collection else sections
        self.records = {each: reason for each in possible if (reason := records.notes_in(each, self._is_work_log))}
        self._is_mainly_records = records.is_mainly_records(log, self.records)

    def of_the_file(self) -> Above:
        """What holds for text under no heading."""
        date = find_date(self._log.stem)
        if self._is_work_log:
            return Above(date, Reason.WORK)
        return Above(date, Reason.NO_TOPIC if self._is_notebook or self._is_mainly_records else None)

    def why_closed(self, section: Section) -> Reason | None:
        """Why nothing under a heading is a lesson."""
        if section.says_it_is_empty and not section.children:
            return Reason.TO_DO
        if section in self._tops:
            return None
        if is_placeholder(section.text) or _gives_tips_on_entries(section):
            return Reason.ABOUT
        reason = _other_text(section)
        return None if reason in NOTES else reason

    def within(self, section: Section, above: Above) -> Above:
        """What holds for the text of a section, given what holds around it."""
        if self._is_work_log and topics.names_a_roll_up(section.text):
            above = above._replace(restates=True, work="")
        elif section not in self._tops and self._is_a_piece_of_work(section):
            above = above._replace(work=section.text, heading="")
        return self._by_kind(section, above)

    def _is_a_piece_of_work(self, section: Section) -> bool:
        is_dated_work = self._is_work_log and section.title.date is not None
        return section in self.records or is_dated_work or records.names_a_piece_of_work(section)

    def _by_kind(self, section: Section, above: Above) -> Above:
        if section in self.records:
            dateline = None if section in self._tops else records.dateline(section)
            return above._replace(dateline=dateline or above.dateline, unwanted=self.records[section], listed=False)
        if section in self._tops:
            return above
        if topics.names_withdrawn_lessons(section.text):
            return above._replace(withdrawn=True)
        reason = _other_text(section)
        if reason is Reason.WORK or (reason and self._sets_lessons_apart):
            return above._replace(unwanted=reason, listed=False)
        if topics.names_lessons(section.title.words):
            return above._replace(unwanted=None, listed=True)
        is_like_a_record = section.title.date or records.names_a_piece_of_work(section)
        if self._is_mainly_records and is_like_a_record and not above.listed:
            return above._replace(unwanted=Reason.WORK)
        if above.unwanted is Reason.NO_TOPIC and (_WHAT_WORKS_OR_FAILS.search(section.text) or _advises(section)):
            return above._replace(unwanted=None)
        return above


def _advises(section: Section) -> bool:
    """Whether a topic's list is mostly orders, as in a napkin that was boiled down to what still holds."""
    items = [section.opening(item) for item in section.of_kind("item")]
    return 2 * sum(kind_of(item).opens_with_order for item in items) > len(items)


def _gives_tips_on_entries(section: Section) -> bool:
    """Whether a heading that could stand over lessons has a template's hints on writing them."""
    lines = section.log.lines[section.start : section.start + 12] if section.text.lower() == "tips" else []
    return any("entries" in line for line in lines[: section.end - section.start])


def _other_text(section: Section) -> Reason | None:
    """A heading with a date or a number is a lesson's, even if it reads "Format". Decisions are dated too."""
    if section.title.date or section.title.numbered:
        reasons = map(topics.other_text, (section.text, section.title.words))
        return Reason.PREFERENCES if Reason.PREFERENCES in reasons else None
    is_a_list = not (section.children or section.of_kind("paragraph"))
    listed = (block for block in section.blocks if is_a_list and block.kind in ("item", "row"))
    items = [" ".join([section.opening(each), *section.log.lines[each.start + 1 : each.end]]) for each in listed]
    return topics.other_text(section.text) or topics.likely_other_text(section.text, items)
