"""Cuts the text of one lesson at its labels and subheadings."""

from typing import NamedTuple

from aggregator import markdown
from aggregator.lessons.fields import Passage
from aggregator.lessons.labels import FIELD, Label, heading_label, label_at_start, labels_amid
from aggregator.lessons.log import Log
from aggregator.markdown import Heading

LEAD = "lead"  # the role of the text before any label
MAX_LINES = 5000


class Stretch(NamedTuple):
    """The text under one label."""

    role: str
    passage: Passage
    label: str = ""


def stretches(log: Log, start: int, end: int, opening: str | None = None) -> list[Stretch]:
    """The lines from `start` up to `end`, cut at each label and subheading. `opening` stands for the first line."""
    end = min(end, start + MAX_LINES)
    cutter = _Cutter()
    if opening is not None:
        cutter.opening(start, opening)
        start += 1
    headings = {heading.at: heading for heading in log.headings_in(start, end)}
    for at in range(start, end):
        line = log.lines[at]
        if at in headings:
            cutter.heading(headings[at])
        elif at in log.document.fenced:
            cutter.add(at, line)
        elif line.strip(" \t=") and not markdown.is_rule(line):
            cutter.line(at, line)
    return [stretch for stretch in cutter.found if stretch.passage]


class _Cutter:
    def __init__(self) -> None:
        self.found = [Stretch(LEAD, [])]
        self.section = self.found[0]  # what the latest subheading opened
        self.current = self.found[0]
        self.level = 0  # of that subheading, if it has a role
        self.label_indent: int | None = None  # of the list item that the current label is in

    def add(self, at: int, text: str) -> None:
        if text.strip():
            self.current.passage.append((at, text))

    def _open(self, role: str, label: str = "") -> None:
        self.current = Stretch(role, [], label)
        self.found.append(self.current)
        self.label_indent = None

    def heading(self, heading: Heading) -> None:
        """A deeper subheading with no role goes on with the section that it is in."""
        role, rest = heading_label(heading.text)
        if role or not self.level or heading.level <= self.level:
            self._open(role, heading.text[:60])
            self.section = self.current
            self.level = heading.level if role else 0
            self.add(heading.at, rest)
        else:
            self.current = self.section

    def opening(self, at: int, text: str) -> None:
        """The first line of an item, where bold words of no known role are its title."""
        label = label_at_start(text)
        if label and label.role not in ("", "other"):
            self.line(at, text)
        else:
            self._cut(at, text, 0)

    def line(self, at: int, line: str) -> None:
        label = label_at_start(line)
        if label and label.role == FIELD:
            return
        if self.level and self.section.role in ("rule", "fix"):
            self.add(at, line)  # labels inside a section of advice are its steps
            return
        if label and self._opens_stretch(label, line):
            self._open(label.role, label.name)
            if label.in_item:
                self.label_indent = markdown.indentation(line)
            self._cut(at, line, label.end)
            return
        if self._leaves_item(line):
            self._open("")
        self._cut(at, line, 0)

    def _opens_stretch(self, label: Label, line: str) -> bool:
        """An item under a label, such as `- **Tests**: run them` under `**Rule:**`, is part of that label's text."""
        if self.label_indent is not None and markdown.indentation(line) > self.label_indent:
            return self.current.role != "rule" and label.role in ("rule", "fix")
        is_first = self.current is self.found[0] and not self.current.passage
        return bool(label.role) or is_first or not label.in_item or self.label_indent is not None

    def _leaves_item(self, line: str) -> bool:
        if self.label_indent is None or markdown.indentation(line) > self.label_indent:
            return False
        return bool(self.current.passage and markdown.LIST_MARKER.match(line))

    def _cut(self, at: int, line: str, start: int) -> None:
        for label in labels_amid(line, start):
            if self.current.role != "rule":
                self.add(at, line[start : label.start].rstrip(" |—→"))
                self._open(label.role, label.name)
                start = label.end
        self.add(at, _text_from(line, start))


def _text_from(line: str, start: int) -> str:
    """The rest of the line. In `**Fix: pin it** now`, the label took the opening of the bold words with it."""
    if line.count("**", 0, start) % 2 and line.count("**", start) % 2:
        return f"**{line[start:]}"
    return line[start:]
