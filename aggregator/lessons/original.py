"""A part of an entry as its file has it, for copying into a rule."""

import textwrap
from itertools import pairwise

from aggregator import markdown
from aggregator.errors import UserError
from aggregator.lessons.decoding import clean, decode
from aggregator.lessons.entries import without_values
from aggregator.lessons.field_lines import fields_on_line
from aggregator.lessons.fields import Passage
from aggregator.lessons.log import Log
from aggregator.lessons.reader import read_lesson, split_log
from aggregator.lessons.withdrawal import standing_text, tags_of


def original_text(data: bytes, path: str, line: int, part: str, evidence: str = "") -> str:
    """The whole Markdown of the "rule", "advice", "summary", "title" or "details" of the entry at a line number.

    It is neither masked nor cut, and comes without its label, list marker and common indentation. Bytes that could
    not be decoded are U+FFFD. It is empty where the entry has no such part. Where one line holds several
    entries, `evidence` says which.
    """
    text = decode(data)
    found = [each for each in split_log(clean(text), path) if each.line == line]
    if not found:
        raise UserError(f"{path} has no entry at line {line}, so it has changed since it was read; run again")
    lesson = next((each for each in found if read_lesson(each).evidence == evidence), found[0])
    parts = without_values(lesson.parts(), tags_of(lesson))
    if part == "title" or (part == "summary" and not parts.summary and parts.title):
        return parts.title
    passages = {"rule": parts.rule, "advice": parts.advice, "details": parts.details}
    passages["summary"] = parts.summary or parts.details[:1]
    return standing_text(_Copier(lesson.log, text.split("\n")).copy(passages[part]))


class _Copier:
    def __init__(self, log: Log, written: list[str]) -> None:
        self.log = log
        self.written = [
            written[log.line_number(at) - 1] if log.is_whole_line(at) else line
            for at, line in enumerate(log.document.source)
        ]
        self.opening_marks = set(log.document.fences)
        self.closing_marks = {end - 1 for end in log.document.fences.values()}

    def copy(self, passage: Passage) -> str:
        if not passage:
            return ""
        first_at, first_text = passage[0]
        lines = [*self._opening_fence(first_at), self._line(first_at, first_text)]
        for (before, _), (at, text) in pairwise(passage):
            lines += [*self._between(before, at), self._line(at, text)]
        lines += self._closing_fence(passage[-1][0])
        if first_text == self.log.lines[first_at]:
            return _without_lone_marker(textwrap.dedent("\n".join(lines))).strip()
        # The first line has lost its label or marker, so its indentation says nothing about the others'.
        return "\n".join([lines[0], textwrap.dedent("\n".join(lines[1:]))]).strip()

    def _line(self, at: int, text: str) -> str:
        """The text with any comments and invisible characters that it had, where it runs to the end of its line."""
        visible, written = self.log.lines[at], self.written[at]
        if not visible.rstrip().endswith(text.rstrip()):
            return text
        before = visible[: len(visible.rstrip()) - len(text.rstrip())]
        return written[len(before) :].rstrip("\r") if written.startswith(before) else text

    def _opening_fence(self, at: int) -> list[str]:
        """The mark that opens the fence which this line is in, and any blank lines up to it."""
        if at not in self.log.document.fenced:
            return []
        start = at
        while start not in self.opening_marks:
            start -= 1
        return self.written[start:at]

    def _closing_fence(self, at: int) -> list[str]:
        if at not in self.log.document.fenced:
            return []
        end = at
        while end not in self.closing_marks:
            end += 1
        return self.written[at + 1 : end + 1]

    def _between(self, before: int, after: int) -> list[str]:
        """The lines between two of the passage, unless another part's text stands there."""
        headings = {heading.at for heading in self.log.headings_in(before + 1, after)}
        for at in range(before + 1, after):
            line = self.log.lines[at]
            if line.strip() and not (at in headings or markdown.is_rule(line) or fields_on_line(line)):
                return [*self._closing_fence(before), "", *self._opening_fence(after)]
        return self.written[before + 1 : after]


def _without_lone_marker(text: str) -> str:
    """A list of one item is that item's text."""
    document = markdown.scan(text.strip("\n"))
    if [block.kind for block in markdown.blocks(document)] == ["item"]:
        return "\n".join(markdown.item_lines(document.source))
    return text
