"""What the forms work on: a scanned log, a lesson's place in it, and the parts that a form finds there."""

import re
from bisect import bisect_left
from collections.abc import Callable, Hashable
from enum import Enum
from functools import cached_property, lru_cache
from itertools import takewhile
from typing import TYPE_CHECKING, NamedTuple

from aggregator.lessons.dates import Dated, find_date
from aggregator.lessons.fields import Body, Passage
from aggregator.lessons.unfolding import scan_unfolded
from aggregator.lessons.vocabulary import STANDARD_FILES
from aggregator.markdown import Heading, scan
from aggregator.model import DATED_ID

if TYPE_CHECKING:
    from aggregator.lessons.formats.form import Form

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


class Log:
    """One file's clean text, scanned. Lines go by their index in `lines`, where lost line breaks are back."""

    def __init__(self, text: str, path: str, *, unfold: bool = True) -> None:
        self.path = path
        *self.folders, name = path.lower().split("/")
        self.stem = name.removesuffix(".md").removesuffix(".txt")
        self.kind = STANDARD_FILES.get(name, "")  # LRN, ERR, FEAT or HEAL, for a standard file
        self.document, self._origins = (
            scan_unfolded(text, path, _starts_record) if unfold else (scan(text, _starts_record), [])
        )
        self.lines = self.document.lines
        self.is_unfolded = bool(self._origins)

    def line_number(self, at: int) -> int:
        """The number of the file's line that one of `lines` is on. It also takes the index after the last."""
        if not self._origins:
            return at + 1
        return self._origins[at] + 1 if at < len(self._origins) else self._origins[-1] + 2

    def ends_line(self, at: int) -> bool:
        """Whether one of `lines` runs to the end of its line of the file."""
        return self.line_number(at) != self.line_number(at + 1)

    def is_whole_line(self, at: int) -> bool:
        return self.ends_line(at) and (at == 0 or self.ends_line(at - 1))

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
        # Entries that were appended say nothing of how the text before them is written.
        first = next((heading for heading in headings if self.starts_entry(heading)), None)
        before = list(takewhile(lambda heading: heading != first, headings))
        uses_hashes = any(heading.level > 1 and not heading.underlined for heading in before)
        meant = [heading for heading in before if _is_meant(heading, uses_hashes)]
        return meant + [heading for heading in headings[len(before) :] if _is_meant(heading, True)]

    def headings_in(self, start: int, end: int) -> list[Heading]:
        """The headings on the lines from `start` up to `end`."""
        return self.headings[bisect_left(self._heading_lines, start) : bisect_left(self._heading_lines, end)]

    @cached_property
    def _heading_lines(self) -> list[int]:
        return [heading.at for heading in self.headings]


def _starts_record(heading: Heading) -> bool:
    return not heading.underlined and bool(split_id(heading.text)[0] or find_date(heading.text))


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
    form: "Form"
    start: int
    end: int
    date_above: Dated | None = None  # from a heading that it stands under
    columns: tuple[str, ...] = ()  # the header of its table
    withdrawn: bool = False  # it stands under a heading such as "Superseded"
    restates: bool = False  # it stands under a heading such as "Top Lessons"
    dateline: Dated | None = None  # of the record that it is in; it stands where nothing else gives a date
    heading: str = ""  # as on an `Entry`
    work: str = ""  # the same

    def parts(self) -> "Parts":
        """What its form finds in it."""
        return self.form.read(self)

    @property
    def line(self) -> int:
        """The number of the file's line that it starts on."""
        return self.log.line_number(self.start)

    @property
    def span(self) -> tuple[int, int]:
        """The indexes of the file's lines that it is on. A line that it shares with what follows is left out."""
        return self.line - 1, self.log.line_number(self.end) - 1

    @property
    def context(self) -> Hashable:
        """All that its entry takes from outside its span."""
        log = self.log
        is_whole = log.is_whole_line(self.start) and log.ends_line(self.end - 1)
        shared = () if is_whole else tuple(log.lines[self.start : self.end])
        moments = tuple(date and date.moment for date in (self.date_above, self.dateline))
        return self.form.name, moments, self.columns, self.withdrawn, self.restates, self.heading, self.work, shared


class Reason(Enum):
    """Why some text is no lesson, in words that can follow a count of lines."""

    INTRODUCTION = "the introduction"
    TOPIC = "labels over lists"
    ABOUT = "notes on the log itself"
    WORK = "notes on the work"
    PREFERENCES = "preferences, decisions or background"
    INDEX = "an index of other text"
    LEDGER = "a ledger of tickets"
    TO_DO = "to-dos or placeholders"
    CODE = "code outside every lesson"
    PROMPT = "an agent's prompt"
    GUIDE = "a guide or a summary"
    TEMPLATE = "a template"
    MEMORY = "a memory that is no lesson"
    NO_TOPIC = "notes under no heading for lessons"
    UNKNOWN = "text in no known form"


# Text of these kinds may have a lesson among it, which must then say plainly that it is one.
NOTES = (Reason.WORK, Reason.PREFERENCES)


class Aside(NamedTuple):
    """Why the lines from `start` up to `end` are not read, but for any lesson or narrower aside among them."""

    start: int
    end: int
    reason: Reason


class Cut(NamedTuple):
    """A log's lessons, in order, and the reasons that are known for the rest."""

    lessons: list[Lesson]
    asides: list[Aside]


class Above(NamedTuple):
    """What the headings and labels above some text say of it."""

    date: Dated | None = None
    unwanted: Reason | None = None  # why plain text is no lesson here
    listed: bool = False  # they name it as lessons
    withdrawn: bool = False
    restates: bool = False
    dateline: Dated | None = None
    heading: str = ""
    work: str = ""

    def lesson(self, log: Log, form: "Form", start: int, end: int, columns: tuple[str, ...] = ()) -> Lesson:
        traits = (self.withdrawn, self.restates, self.dateline, self.heading, self.work)
        return Lesson(log, form, start, end, self.date, columns, *traits)


class Parts(NamedTuple):
    """What a form finds in a lesson. Nothing is masked or cut yet."""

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
    # The traits, as an `Entry` has them.
    editable: bool = False
    free_form: bool = True
    summary_advises: bool = False
    whole_file: bool = False
