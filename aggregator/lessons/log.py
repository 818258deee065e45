"""What the forms work on: a scanned log, a lesson's place in it, and the parts that a form finds there."""

import re
from bisect import bisect_left
from collections.abc import Callable, Hashable
from functools import cached_property, lru_cache
from typing import NamedTuple

from aggregator import markdown
from aggregator.lessons.dates import Dated, find_date
from aggregator.lessons.fields import Body, Passage
from aggregator.lessons.vocabulary import STANDARD_FILES
from aggregator.markdown import Heading
from aggregator.model import DATED_ID

# Takes a line index, a code and a message.
Complain = Callable[[int, str, str], None]

_ID = re.compile(
    r"[\W_]{0,12}?((?:" + DATED_ID + r"|(?:LRN|ERR|FEAT|HEAL)-\d[A-Z\d]{0,40})(?:[-_.][A-Z\d]{1,40}){0,8})",
    re.IGNORECASE,
)


@lru_cache(maxsize=256)
def split_id(text: str) -> tuple[str, str]:
    """The entry ID that a heading's text opens with, or "", and the rest of the text."""
    match = _ID.match(text)
    return (match[1], text[match.end() :]) if match else ("", text)


def file_kind(path: str) -> str:
    """LRN, ERR, FEAT or HEAL for a standard file, and "" for any other."""
    return STANDARD_FILES.get(path.rpartition("/")[2].lower(), "")


class Log:
    """One file's clean text, scanned."""

    def __init__(self, text: str, path: str) -> None:
        self.path = path
        *self.folders, name = path.lower().split("/")
        self.stem = name.removesuffix(".md").removesuffix(".txt")
        self.kind = file_kind(path)
        self.document = markdown.scan(text, self.starts_entry)
        self.lines = self.document.lines

    def starts_entry(self, heading: Heading) -> bool:
        """Whether a heading has an ID or, in a standard file, a date."""
        if split_id(heading.text)[0]:
            return not heading.underlined
        is_dated = bool(self.kind) and heading.level in (2, 3) and find_date(heading.text) is not None
        return is_dated and not heading.underlined

    @cached_property
    def headings(self) -> list[Heading]:
        """The headings that were meant as such. Agents often put the `---` after a lesson right under its last line."""
        headings = self.document.headings
        if not self.document.has_underlined:
            return headings
        uses_hashes = any(heading.level > 1 and not heading.underlined for heading in headings)
        return [heading for heading in headings if _is_meant(heading, uses_hashes)]

    def headings_in(self, start: int, end: int) -> list[Heading]:
        """The headings on the lines from `start` up to `end`."""
        return self.headings[bisect_left(self._heading_lines, start) : bisect_left(self._heading_lines, end)]

    @cached_property
    def _heading_lines(self) -> list[int]:
        return [heading.at for heading in self.headings]


def _is_meant(heading: Heading, uses_hashes: bool) -> bool:
    """Text over `---` is a heading only if it reads as a title, in a log that has no subheadings with `#`."""
    if not heading.underlined or heading.level == 1:
        return True
    if uses_hashes:
        return False
    return heading.end == heading.at + 2 and not heading.text.startswith("**") and not heading.text.endswith(".")


class Lesson(NamedTuple):
    """One lesson, on the lines of its log from `start` up to `end`."""

    log: Log
    form: str  # the form that reads it, which in a mixed log may differ from the log's
    start: int
    end: int
    date_above: Dated | None = None  # from a heading that it stands under
    columns: tuple[str, ...] = ()  # the header of its table

    @property
    def span(self) -> tuple[int, int]:
        """The lines of the file that it is on."""
        return self.start, self.end

    @property
    def context(self) -> Hashable:
        """All that its entry takes from outside its lines."""
        moment = self.date_above.moment if self.date_above else None
        tail = self.log.lines[self.end] if self.end in self.log.document.glued else ""
        return self.form, moment, self.columns, tail


class Parts(NamedTuple):
    """What a form finds in a lesson. Nothing is masked or cut yet."""

    form: str
    id: str  # as written; empty where there is none
    title: str
    date: Dated | None  # stands where no field gives one
    body: Body  # holds the fields
    summary: Passage
    advice: Passage
    rule: Passage
    error: Passage
    details: Passage
    identity: str  # the words that tell this lesson from others, and stay as it is kept up
    editable: bool = False
