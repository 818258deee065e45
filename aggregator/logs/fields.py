"""The fields and sections of one entry."""

import re
from functools import lru_cache
from typing import NamedTuple

from aggregator.logs.markup import Heading, Markup, is_rule
from aggregator.logs.vocabulary import EMPTY_VALUES, FIELDS, SECTIONS, words

_FIELD = re.compile(
    r"[\s>]*+(?P<bullet>[-+•]\s*+|\*\s++|\d{1,3}[.)]\s++)?(?:[^\w\s*`]{1,3}\s)?(?P<bold>\*{1,2}|__|`)?"
    r"(?P<name>[^\W\d_][\w\s/‐‑–-]{0,40}+)(?:\*{1,2}|`)?\s?[:：](?:\*\*|__|\*(?=\s))?"
)
_JOINT = re.compile(r"(\s\|\s|｜)")
MAX_FIELD_LINE = 50_000
DECORATION = " \t*`\"'“”‘’"
_AROUND_A_WORD = DECORATION + "()."
_SECTION_NAMES = frozenset(SECTIONS.values())
_PROSE = _SECTION_NAMES - {"metadata", "resolution", "handoff"}
_NOT_FROM_HANDOFF = frozenset({"status", "logged", "date", "resolved"})


class Field(NamedTuple):
    """One `Name: value`, with the line index that it is on."""

    value: str
    at: int
    marked: bool  # bold or bulleted
    section: str


class Body(NamedTuple):
    """An entry's fields by name, and its other lines by section ("" holds those of no known section)."""

    fields: dict[str, list[Field]]
    sections: dict[str, list[str]]

    def chosen(self) -> dict[str, list[Field]]:
        """The fields that count: those with a value, where bold or bulleted ones beat bare ones."""
        chosen = {}
        for name, found in self.fields.items():
            if len(found) > 1:
                found = [each for each in [each for each in found if each.marked] or found if each.value]
            if found and found[0].value:
                chosen[name] = found
        return chosen

    def text(self, *sections: str) -> str:
        """The first of these sections that has any text."""
        for section in sections:
            if lines := self.sections.get(section):
                return "\n".join(lines)
        return ""


class _Part(NamedTuple):
    name: str
    value: str
    span: tuple[int, int]
    marked: bool


@lru_cache(maxsize=1024)
def _known(name: str) -> str:
    spelled = words(name)
    return FIELDS.get(spelled) or SECTIONS.get(spelled, "")


@lru_cache(maxsize=4096)
def field_parts(line: str) -> tuple[_Part, ...]:
    """The known fields on a line. A ` | ` starts another field only where a name and a colon follow it."""
    match = _FIELD.match(line)
    bulleted = bool(match and match["bullet"])
    parts: tuple[_Part, ...] = ()
    if "|" in line or "｜" in line:
        for joint in _JOINT.finditer(line):
            if following := _FIELD.match(line, joint.end()):
                parts += _part(match, joint.start(), bulleted)
                match = following
    return parts + _part(match, len(line.rstrip(" \t|")), bulleted)


def _part(match: re.Match[str] | None, end: int, bulleted: bool) -> tuple[_Part, ...]:
    if not (match and (name := _known(match["name"]))):
        return ()
    start = match.end()
    value = match.string[start:end].strip()
    if len(value) < 20 and value.strip(_AROUND_A_WORD).casefold() in EMPTY_VALUES:
        value = ""
    return (_Part(name, value, (start, end), bulleted or bool(match["bold"])),)


@lru_cache(maxsize=1024)
def _section(title: str) -> tuple[str, str]:
    """The section that a subheading opens, and any text that follows its name."""
    name, _, rest = title.replace("：", ":").partition(":")
    return SECTIONS.get(words(re.split(r"[(（/]", name)[0]).lstrip("0123456789 "), ""), rest.strip(DECORATION)


def read_body(markup: Markup, start: int, end: int, subheadings: list[Heading]) -> Body:
    """Sort the lines from `start` up to `end` into fields and sections."""
    reader = _BodyReader(markup)
    for heading in subheadings:
        reader.read(start, heading.at)
        reader.open(heading)
        start = heading.at + 1
    reader.read(start, end)
    for name, lines in reader.labelled.items():
        reader.sections[name] = reader.sections.get(name) or lines
    return Body(reader.fields, reader.sections)


class _BodyReader:
    def __init__(self, markup: Markup) -> None:
        self.markup = markup
        self.fields: dict[str, list[Field]] = {}
        self.sections: dict[str, list[str]] = {"": []}
        self.labelled: dict[str, list[str]] = {}  # sections that a field opened, such as `**Summary**: …`
        self.section = ""
        self.level = 0  # of the subheading that opened the section
        self.text = self.sections[""]

    def open(self, heading: Heading) -> None:
        """A deeper subheading of no known name goes on with the section that it is in."""
        name, rest = _section(heading.text)
        if name or not self.section or heading.level <= self.level:
            self.section, self.level = name, heading.level if name else 0
            self.text = self.sections.setdefault(name, [])
            if name and rest:
                self.text.append(rest)

    def read(self, start: int, end: int) -> None:
        fenced = self.markup.fenced
        for at, line in enumerate(self.markup.lines[start:end], start):
            if not line:
                continue
            if at in fenced:
                self.text.append(line)
            elif (":" in line or "：" in line) and (parts := field_parts(line[:MAX_FIELD_LINE])):
                for part in parts:
                    (self._label if part.name in _SECTION_NAMES else self._field)(part, at, line)
            elif not (line[0] in "-*_ \t" and (line.isspace() or is_rule(line))):
                if not self.level and self.section in _PROSE and _is_other_label(line):
                    self.section, self.text = "", self.sections[""]
                self.text.append(line)

    def _field(self, part: _Part, at: int, line: str) -> None:
        name, value, _, marked = part
        if self.section in _PROSE:
            if not (marked or self.text):
                self.text.append(line)  # such as "Source: maps were missing", as the whole of a summary
        elif self.section == "handoff" and name in _NOT_FROM_HANDOFF:
            return
        elif self.section == "resolution" and name == "date":
            name = "resolved"
        self.fields.setdefault(name, []).append(Field(value, at, marked, self.section))

    def _label(self, part: _Part, _: int, line: str) -> None:
        """A field with a section's name opens that section; under a subheading it is mostly just one line of text."""
        name, value, _span, marked = part
        text = self.labelled.setdefault(name, []) if name not in self.labelled else self.sections[""]
        if value:
            text.append(value)
        if self.level and self.section in _PROSE and (name in _PROSE or not marked):
            if name != "distilled-rule":
                self.text.append(value if name == self.section else line)
        elif name in _PROSE and self.section in ("resolution", "handoff"):
            self.text = self.text if value else text
        elif not (self.level and value) or name not in _PROSE:
            self.section, self.level, self.text = name, 0, text


def _is_other_label(line: str) -> bool:
    """Whether a line such as `**Cause**: …` ends a section that a field opened."""
    match = _FIELD.match(line)
    return bool(match and (match["bold"] or match["bullet"]))
