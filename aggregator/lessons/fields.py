"""The fields and sections of one entry."""

import re
from functools import lru_cache
from typing import NamedTuple

from aggregator import markdown
from aggregator.lessons.dates import find_date
from aggregator.lessons.field_lines import (
    ARROWS,
    DECORATION,
    GOES_ON,
    Written,
    bold_label,
    fields_in_row,
    fields_on_line,
    is_label,
    known_name,
    loose_field,
    plain_field,
    wrapped_value,
)
from aggregator.lessons.statuses import read_status
from aggregator.lessons.vocabulary import ADVICE_SECTIONS, SECTIONS, words
from aggregator.markdown import Document, Heading

MAX_FIELDS_OF_A_NAME = 1000
_SECTION_NAMES = frozenset(SECTIONS.values())
PROSE_SECTIONS = _SECTION_NAMES - {"metadata", "resolution", "handoff", "context-maintenance"}
_FIELDS_AS_HEADINGS = ("status", "priority", "pattern-key", "recurrence-count", "task-id", "session-id", "last-seen")
_LISTS_OF_NAMES = ("pattern-key", "task-id", "session-id")
_MAY_GO_ON = (" ", "\t", *ARROWS)
_STATUS_AND_DATES = frozenset({"status", "logged", "date", "resolved"})

# Some of a log's text: whole lines or parts of lines, each with its line index.
Passage = list[tuple[int, str]]


def text_of(passage: Passage) -> str:
    """The passage's lines, joined."""
    if len(passage) == 1:
        return passage[0][1]
    return "\n".join([text for _, text in passage])


class Field(NamedTuple):
    """One `Name: value`, with the line index that it is on."""

    value: str
    at: int
    marked: bool = True  # bold, bulleted or in a table
    section: str = ""
    span: tuple[int, int] = (0, 0)  # of the value on its line


Fields = dict[str, list[Field]]


class Body(NamedTuple):
    """An entry's fields by name, and its other lines by section ("" holds those of no known section)."""

    fields: Fields
    sections: dict[str, Passage]
    value_lines: frozenset[int] = frozenset()  # lines of the sections that are really values of fields

    def chosen(self) -> Fields:
        """The fields that count: those with a value, where marked ones beat bare ones."""
        chosen = {}
        for name, written in self.fields.items():
            found = _best(written) if len(written) > 1 else written
            if found and found[0].value:
                chosen[name] = found
        return chosen

    def passage(self, *sections: str) -> Passage:
        """The first of these sections that has any text."""
        for section in sections:
            if lines := self.sections.get(section):
                return lines
        return []


def _best(fields: list[Field]) -> list[Field]:
    marked = [field for field in fields if field.marked]
    return [field for field in marked or fields if field.value]


@lru_cache(maxsize=1024)
def section_named(title: str) -> tuple[str, str]:
    """The section that a subheading opens, or "", and any text that follows its name."""
    name, _, rest = title.replace("：", ":").partition(":")
    name = re.split(r"[(（/]", name)[0]
    return SECTIONS.get(words(name).lstrip("0123456789 "), ""), rest.strip(DECORATION)


@lru_cache(maxsize=1024)
def _field_in_heading(title: str) -> tuple[str, str]:
    name, _, value = title.replace("：", ":").partition(":")
    name = known_name(name[:40])
    return (name, value.strip(DECORATION)) if name in _FIELDS_AS_HEADINGS else ("", "")


def read_body(document: Document, start: int, end: int, subheadings: list[Heading]) -> Body:
    """Sort the lines from `start` up to `end` into fields and sections."""
    reader = _BodyReader(document)
    for heading in subheadings:
        reader.read(start, heading.at)
        reader.open(heading)
        start = heading.end
    reader.read(start, end)
    for name, lines in reader.labelled.items():
        reader.sections[name] = reader.sections.get(name) or lines
    return Body(reader.fields, reader.sections, frozenset(reader.value_lines))


class _BodyReader:
    def __init__(self, document: Document) -> None:
        self.lines = document.lines
        self.fenced = document.fenced
        self.fields: Fields = {}
        self.sections: dict[str, Passage] = {"": []}
        self.labelled: dict[str, Passage] = {}  # sections that a label opened, such as `**Summary**: …`
        self.section = ""
        self.level = 0  # of the subheading that opened the section
        self.text = self.sections[""]
        self.value_lines: set[int] = set()
        self.before_subheadings = True
        self.has_bold_headings = False

    def open(self, heading: Heading) -> None:
        """A deeper subheading of no known name goes on with the section that it is in."""
        self.before_subheadings = False
        name, rest = section_named(heading.text)
        if not name:
            self._heading_as_field(heading)
        if name or not self.section or heading.level <= self.level:
            self.section = name
            self.level = heading.level if name else 0
            self.text = self.sections.setdefault(name, [])
            if name and rest:
                self.text.append((heading.at, rest))

    def read(self, start: int, end: int) -> None:
        lines, fenced = self.lines, self.fenced
        for at in range(start, end):
            if not (line := lines[at]):
                continue
            if at in fenced:
                self.text.append((at, line))
            elif ":" not in line and "：" not in line:
                self._other_line(at, line)
            elif (
                (plain := plain_field(line))
                and self.section in ("", "metadata")
                and plain.name not in self.fields
                and not self._goes_on_below(plain.name, at)
            ):
                self.fields[plain.name] = [Field(plain.value, at, plain.marked, self.section, plain.span)]
            elif found := fields_on_line(line):
                for written in found:
                    self._take(written, at, line)
            else:
                self._other_line(at, line)

    def _goes_on_below(self, name: str, at: int) -> bool:
        """Whether the next line changes the value with an arrow, or is indented under a list of names."""
        below = self.lines[at + 1] if at + 1 < len(self.lines) else ""
        if not below.startswith(_MAY_GO_ON):
            return False
        is_indented = markdown.indentation(below) > markdown.indentation(self.lines[at])
        return markdown.without_marker(below).startswith(ARROWS) or (is_indented and name in _LISTS_OF_NAMES)

    def _other_line(self, at: int, line: str) -> None:
        if line == "---":
            return
        if loose := loose_field(line):
            self._add(loose.name, Field(loose.value, at, loose.marked, self.section, loose.span))
            self.value_lines.add(at)
        if line[0] in "-*_| \t":
            self._marked_line(at, line)
        elif self.level or not self.section:
            self.text.append((at, line))
        else:
            self._prose(at, line)

    def _heading_as_field(self, heading: Heading) -> None:
        """A subheading such as `### Status`, with a value after its colon or alone below it."""
        name, value = _field_in_heading(heading.text)
        if name:
            field = self._with_wrapped(Field(value, heading.at, False, self.section), "")
            if field.value and (name != "status" or read_status(field.value)):
                self._add(name, field)
                self.value_lines.add(heading.at)

    def _with_wrapped(self, field: Field, line: str) -> Field:
        """The field, with what its value goes on into on the lines below."""
        below = wrapped_value(self.lines, field.at, line, field.value, self.fenced)
        self.value_lines.update(at for at, _ in below)
        below = [(at, value) for at, value in below if value]
        if len(below) == 1 and not field.value:
            ((at, value),) = below
            start = self.lines[at].find(value)
            return field._replace(value=value, at=at, span=(start, start + len(value)))
        value = field.value
        for at, text in below:
            is_item = markdown.LIST_MARKER.match(self.lines[at]) is not None
            if value.endswith((".", "_")) and " " not in text:
                value += text
            elif not value or value.endswith(GOES_ON) or text.startswith(ARROWS) or value.count("(") > value.count(")"):
                value += f" {text}"
            elif " " not in text or (is_item and not field.value):
                value += f", {text}"  # anything else is a remark
        return field._replace(value=value.strip())

    def _add(self, name: str, field: Field) -> None:
        found = self.fields.setdefault(name, [])
        if len(found) < MAX_FIELDS_OF_A_NAME:
            found.append(field)

    def _marked_line(self, at: int, line: str) -> None:
        """A line that may be blank, a rule, a table's row or a bold heading."""
        if line.isspace() or markdown.is_rule(line):
            return
        if line[0] == "|" and self._row(at, line):
            return
        label = bold_label(line)
        if label and _field_in_heading(label)[0] and ":" not in line:
            self._heading_as_field(Heading(at, at + 1, 0, label))
        if not (label and self._bold_heading(label)):
            self._prose(at, line)

    def _prose(self, at: int, line: str) -> None:
        if not self.level and self.section in PROSE_SECTIONS and is_label(line):
            self.section, self.text = "", self.sections[""]
        self.text.append((at, line))

    def _row(self, at: int, line: str) -> bool:
        """Take the fields in a table's row, and say whether it had any. Tables amid the prose are only text."""
        if not self.before_subheadings and self.section not in ("metadata", "resolution"):
            return False
        found = fields_in_row(self.lines, at)
        for written in found:
            self._take(written, at, line)
        return bool(found)

    def _bold_heading(self, label: str) -> bool:
        """Open a section at a line that is only a bold name, and say whether that was done."""
        name = section_named(label)[0]
        within_advice = self.level and self.section in (*ADVICE_SECTIONS, "resolution", "handoff")
        if name and name not in self.labelled and not (within_advice and name in PROSE_SECTIONS):
            self.has_bold_headings = True
            self.section, self.level = name, 0
            self.text = self.labelled[name] = []
            return True
        if self.has_bold_headings and not self.level:
            self.section, self.text = "", self.sections[""]
        return False

    def _take(self, written: Written, at: int, line: str) -> None:
        if written.name in _SECTION_NAMES:
            self._label(written, at, line)
            return
        name = written.name if self.section in ("", "metadata") else self._field_name(written, at, line)
        if name:
            field = Field(written.value, at, written.marked, self.section, written.span)
            if self._is_wrapped(written, at, line):
                field = self._with_wrapped(field._replace(value=field.value.lstrip(">|")), line)
            self._add(name, field)

    def _is_wrapped(self, written: Written, at: int, line: str) -> bool:
        """Whether the last field on a line has no value there, or one that may go on below."""
        if written.span[1] < len(line.rstrip()):
            return False
        if self._goes_on_below(written.name, at):
            return True
        return written.value.endswith(GOES_ON) or not line[written.span[0] :].strip()

    def _field_name(self, written: Written, at: int, line: str) -> str:
        """The field that a name stands for in the open section, or "" where the line is only text."""
        name = written.name
        if self.section in PROSE_SECTIONS:
            if written.marked and _is_quoted_output(written):
                self.text.append((at, line))
                return ""
            if not (written.marked or self.text):
                self.text.append((at, line))  # such as "Source: maps were missing", as the whole of a summary
        elif self.section == "handoff" and name in _STATUS_AND_DATES:
            return ""
        elif self.section == "resolution" and name == "date":
            return "resolved"
        return name

    def _label(self, written: Written, at: int, line: str) -> None:
        """A field with a section's name opens that section; under a subheading it is mostly just one line of text."""
        name, value = written.name, written.value
        text = self.sections[""]  # where the text of a label that comes a second time goes
        if name not in self.labelled:
            text = self.labelled[name] = []
        if value:
            text.append((at, value))
        if name in PROSE_SECTIONS:
            self._prose_label(written, at, line, text)
        elif self._is_under_prose_subheading() and not written.marked:
            self._keep_as_text(written, at, line)
        else:
            self.section, self.level, self.text = name, 0, text

    def _prose_label(self, written: Written, at: int, line: str, text: Passage) -> None:
        if self._is_under_prose_subheading():
            self._keep_as_text(written, at, line)
        elif self.section in ("resolution", "handoff"):
            if not written.value:
                self.text = text
        elif not (self.level and written.value):
            self.section, self.level, self.text = written.name, 0, text

    def _is_under_prose_subheading(self) -> bool:
        return self.level > 0 and self.section in PROSE_SECTIONS

    def _keep_as_text(self, written: Written, at: int, line: str) -> None:
        if written.name != "distilled-rule":
            self.text.append((at, written.value if written.name == self.section else line))


def _is_quoted_output(written: Written) -> bool:
    """Whether a line amid prose, such as `- Status: 503`, only looks like the entry's status or one of its dates."""
    if written.name not in _STATUS_AND_DATES or not written.value:
        return False
    if written.name == "status":
        return read_status(written.value) is None
    return find_date(written.value[:200]) is None
