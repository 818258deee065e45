"""The form of `.learnings/`: a heading with an ID, then fields and sections."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from aggregator import markdown
from aggregator.lessons import vocabulary
from aggregator.lessons.dates import Dated, find_date
from aggregator.lessons.entries import entry_kind
from aggregator.lessons.fields import Body, read_body, section_named, text_of
from aggregator.lessons.formats import form_named
from aggregator.lessons.formats.form import Form
from aggregator.lessons.log import Lesson, Log, Parts, split_id
from aggregator.markdown import Heading

if TYPE_CHECKING:
    from aggregator.lessons.line_edits import EntryEdit, LineEdits

_UPKEEP_SECTIONS = ("metadata", "resolution", "handoff", "distilled-rule", "context-maintenance")
_OTHER_SECTIONS = frozenset({"details", "context", "user context", "complexity estimate", "diagnosis", "verification"})
# How many headings of no known name may stand between two sections of one entry.
_MOST_STRAY_HEADINGS = 20


class Entries(Form):
    def recognise(self, log: Log) -> bool:
        return next(self.split(log), None) is not None

    def split(self, log: Log) -> Iterator[Lesson]:
        return _Splitter(log).run()

    def read(self, lesson: Lesson) -> Parts:
        heading, body = _heading_and_body(lesson)
        entry_id, text = split_id(heading.text)
        kind = entry_kind(entry_id, lesson.log.kind)
        title, date = _title_and_date(entry_id, text)
        summary = body.passage(vocabulary.SUMMARY_SECTION.get(kind, "summary"), *vocabulary.SUMMARY_SECTIONS)
        advice = body.passage(vocabulary.ADVICE_SECTION.get(kind, "suggested-action"), *vocabulary.ADVICE_SECTIONS)
        parts = Parts(
            form="entries",
            id=entry_id,
            title=title,
            date=date,
            body=body,
            summary=summary,
            advice=advice,
            rule=body.sections.get("distilled-rule", []),
            error=body.sections.get("error", []),
            details=body.sections[""],
            identity=text_of(summary) or _title_and_prose(title, body),
            editable=True,
        )
        if entry_id or summary:
            return parts
        return _as_journal(lesson, parts)

    def edit(self, lesson: Lesson, edit: "EntryEdit", lines: "LineEdits") -> None:
        from aggregator.lessons.field_edits import edit_fields

        edit_fields(lesson, _heading_and_body(lesson)[1], edit, lines)


FORM = Entries()


def _as_journal(lesson: Lesson, parts: Parts) -> Parts:
    """An entry with neither an ID nor a Summary is a journal's, in a standard file."""
    journal = form_named("journal").read(lesson)
    return journal._replace(
        date=parts.date,
        body=parts.body,
        advice=journal.advice or parts.advice,
        rule=parts.rule,
        identity=parts.identity,
        editable=True,
    )


def _heading_and_body(lesson: Lesson) -> tuple[Heading, Body]:
    log = lesson.log
    heading, *inside = log.headings_in(lesson.start, lesson.end)
    end = lesson.end + 1 if lesson.end in log.document.glued else lesson.end
    subheadings = [each for each in inside if each.level > heading.level or _section_of(each)]
    return heading, read_body(log.document, heading.end, end, subheadings)


def _section_of(heading: Heading) -> str:
    """The name of the entry's section that a heading would open, or ""."""
    name = section_named(heading.text)[0] or vocabulary.words(heading.text[:40])
    if name in vocabulary.SECTIONS.values() or name in _OTHER_SECTIONS:
        return name
    return ""


def _title_and_date(entry_id: str, text: str) -> tuple[str, Dated | None]:
    """The heading's words, and the date in its ID or, failing that, among them."""
    middle = entry_id.partition("-")[2].partition("-")[0]
    dated = find_date(middle if len(middle) == 8 else entry_id)
    if not (dated and dated.moment) and (dated := find_date(text)):
        text = f"{text[: dated.start].rstrip('[(（【 ')} {text[dated.end :].lstrip('])）】 ')}"
    return text.lstrip("]】*_:：|—–- \t").rstrip("*:：|—–- \t"), dated


def _title_and_prose(title: str, body: Body) -> str:
    """Fields are left out, since they change as an entry is kept up; but a key counts where there is nothing else."""
    lines = [text for name, passage in body.sections.items() if name not in _UPKEEP_SECTIONS for _, text in passage]
    keys = body.chosen().get("pattern-key", [])
    return "\n".join([title, *(lines or [field.value for field in keys[:1]])])


class _Splitter:
    def __init__(self, log: Log) -> None:
        self.log = log
        self.headings = log.headings.copy()
        if log.document.has_underlined:
            self.headings = [heading for heading in log.headings if not heading.underlined]
        self.count = len(self.headings)
        self.headings.append(Heading(len(log.lines), len(log.lines) + 1, 0, ""))

    def run(self) -> Iterator[Lesson]:
        index = 0
        while index < self.count:
            if self._starts_entry(index):
                after = self._end(index)
                yield Lesson(self.log, "entries", self.headings[index].at, self.headings[after].at)
                index = after
            else:
                index += 1

    def _starts_entry(self, index: int) -> bool:
        heading = self.headings[index]
        if self.log.starts_entry(heading):
            return True
        return bool(self.log.kind) and heading.level == 2 and self._has_date_field(index)

    def _has_date_field(self, index: int) -> bool:
        heading = self.headings[index]
        after = index + 1
        while self.headings[after].level > heading.level and not self.log.starts_entry(self.headings[after]):
            after += 1
        fields = read_body(self.log.document, heading.end, self.headings[after].at, []).chosen()
        return any(find_date(fields[name][0].value[:200]) for name in ("logged", "date") if name in fields)

    def _end(self, index: int) -> int:
        """The index of the first heading after the entry."""
        level = self.headings[index].level
        glued = self.log.document.glued
        sections: set[str] = set()
        noted = after = index + 1
        while after < self.count:
            heading = self.headings[after]
            if heading.at in glued or split_id(heading.text)[0]:
                break
            if heading.level <= level:
                sections.update(map(_section_of, self.headings[noted:after]))
                noted = after
                if not self._belongs_to_entry(after, level, sections):
                    break
            after += 1
        return after

    def _belongs_to_entry(self, index: int, level: int, sections: set[str]) -> bool:
        """Whether a heading at or above the entry's level is one of its sections, or a line of unfenced output."""
        heading = self.headings[index]
        if self.log.starts_entry(heading) or self._follows_rule(heading):
            return False
        if section := _section_of(heading):
            return heading.level == level and section not in sections
        if not sections or self._starts_entry(index):
            return False
        if heading.level == 1 < level and self._stands_amid_text(heading):
            return True
        return self._sections_go_on(index, sections)

    def _follows_rule(self, heading: Heading) -> bool:
        at = heading.at - 1
        while at > 0 and not self.log.lines[at].strip():
            at -= 1
        return markdown.is_rule(self.log.lines[at])

    def _stands_amid_text(self, heading: Heading) -> bool:
        return bool(self.log.lines[heading.at - 1].strip()) or heading.text[:1].islower()

    def _sections_go_on(self, index: int, sections: set[str]) -> bool:
        """Whether the next known section, before any other entry, is one that this entry still lacks."""
        for heading in self.headings[index + 1 : index + 1 + _MOST_STRAY_HEADINGS]:
            if self.log.starts_entry(heading) or self._follows_rule(heading):
                return False
            if section := _section_of(heading):
                return section not in sections and section != "summary"
        return False
