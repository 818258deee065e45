"""The fields and sections of one entry."""

import re
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from aggregator.logs.markup import Heading, Markup, is_rule
from aggregator.logs.vocabulary import EMPTY_VALUES, FIELDS, SECTIONS, words

_FIELD = re.compile(
    r"[\s>]*+(?P<bullet>[-+•]\s*+|\*\s++|\d{1,3}[.)]\s++)?(?:[^\w\s*`]{1,3}\s)?(?P<bold>\*{1,2}|__|`)?"
    r"(?P<name>[^\W\d_][\w\s/‐‑–-]{0,40}+)(?:\*{1,2}|`)?\s?[:：](?:\*\*|__|\*(?=\s))?"
)
_JOINT = re.compile(r"(\s\|\s|｜)")
DECORATION = " \t*`\"'“”‘’"
_NOT_FROM_HANDOFF = frozenset({"status", "logged", "date", "resolved"})


class Field(NamedTuple):
    """One `Name: value`, with the line index that it is on and its place there."""

    value: str
    at: int
    span: tuple[int, int]
    marked: bool  # bold or bulleted
    section: str


@dataclass(slots=True)
class Body:
    """An entry's fields by name, and its other lines by section ("" holds those of no known section)."""

    fields: dict[str, list[Field]] = field(default_factory=dict)
    sections: dict[str, list[str]] = field(default_factory=dict)

    def all(self, name: str) -> list[Field]:
        """The fields of a name that have a value. Bold or bulleted ones beat bare ones."""
        found = self.fields.get(name)
        if not found:
            return []
        if len(found) > 1:
            found = [each for each in found if each.marked] or found
        return [each for each in found if each.value]

    def first(self, name: str) -> str:
        found = self.all(name) if name in self.fields else None
        return found[0].value if found else ""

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
    starts = [_FIELD.match(line)]
    ends = []
    if "|" in line or "｜" in line:
        for joint in _JOINT.finditer(line):
            if match := _FIELD.match(line, joint.end()):
                starts.append(match)
                ends.append(joint.start())
    ends.append(len(line.rstrip(" \t|")))
    bulleted = bool(starts[0] and starts[0]["bullet"])
    parts = []
    for match, end in zip(starts, ends, strict=True):
        if match and (name := _known(match["name"])):
            value = line[match.end() : end].strip()
            if len(value) < 30 and value.strip(DECORATION + "().").casefold() in EMPTY_VALUES:
                value = ""
            parts.append(_Part(name, value, (match.end(), end), bulleted or bool(match["bold"])))
    return tuple(parts)


@lru_cache(maxsize=1024)
def _section(title: str) -> tuple[str, str]:
    """The section that a subheading opens, and any text that follows its name."""
    name, _, rest = title.replace("：", ":").partition(":")
    return SECTIONS.get(words(re.split(r"[(（/]", name)[0]).lstrip("0123456789 "), ""), rest.strip(DECORATION)


def read_body(markup: Markup, start: int, end: int, subheadings: list[Heading]) -> Body:
    """Sort the lines from `start` up to `end` into fields and sections."""
    body = Body()
    headings = {heading.at: heading for heading in subheadings}
    as_fields: dict[str, list[str]] = {}
    section, level = "", 0
    text = body.sections[""] = []
    for at, line in enumerate(markup.lines[start:end], start):
        if not line:
            continue
        if at in markup.fenced:
            text.append(line)
        elif at in headings:
            heading = headings[at]
            name, rest = _section(heading.text)
            if name or not section or heading.level <= level:
                section, level = name, heading.level
                text = body.sections.setdefault(section, [])
                text.extend([rest] if name and rest else [])
        elif (":" in line or "：" in line) and (parts := field_parts(line)):
            for name, value, span, marked in parts:
                if name in _SECTION_NAMES:
                    if level and section in _PROSE and name != "distilled-rule":
                        text.append(line[span[0] : span[1]] if name == section else line)
                        continue
                    text = as_fields.setdefault(name, []) if name not in as_fields else body.sections[""]
                    text.extend([value] if value else [])
                    if not level or name in ("resolution", "handoff"):
                        section = name
                elif not (section == "handoff" and name in _NOT_FROM_HANDOFF):
                    if not (marked or text) and section in _PROSE:
                        text.append(line)  # such as "Status: 500 came back", as the whole of a summary
                    if name == "date" and section == "resolution":
                        name = "resolved"
                    body.fields.setdefault(name, []).append(Field(value, at, span, marked, section))
        elif not (line.isspace() or (line[0] in "-*_ " and is_rule(line))):
            if as_fields and text is not body.sections.get(section) and _starts_label(line):
                section = section if level else ""
                text = body.sections.setdefault(section, [])
            text.append(line)
    for name, lines in as_fields.items():
        body.sections[name] = body.sections.get(name) or lines
    return body


def _starts_label(line: str) -> bool:
    """Whether a line such as `**Cause**: …` ends a section that a field opened."""
    match = _FIELD.match(line)
    return bool(match and (match["bold"] or match["bullet"]))


_SECTION_NAMES = frozenset(SECTIONS.values())
_PROSE = _SECTION_NAMES - {"metadata", "resolution", "handoff"}
