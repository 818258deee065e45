"""What the pipeline passes along: entries, occurrences, patterns and diagnostics.

All are immutable. Those that are only ever built and read are named tuples, which cost less at start-up.
"""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple, TypeVar, dataclass_transform

from aggregator.review.model import Review

PRIORITIES = ("critical", "high", "medium", "low")
TERMINAL_STATUSES = ("promoted", "promoted_to_skill", "resolved", "wont_fix")
PROMOTED_STATUSES = ("promoted", "promoted_to_skill")
# These end one entry, and say nothing of the other entries with its key.
ENDS_ONE_ENTRY = ("superseded", "retired")
# An entry with one of these needs no further decision. A resolved one still does.
DECIDED_STATUSES = (*PROMOTED_STATUSES, "wont_fix", *ENDS_ONE_ENTRY)
GAP_TYPES = ("knowledge_gap", "tool_gap", "skill_gap", "ambiguity", "reasoning_failure")
MAX_ENTRIES = 100_000
# The pattern of an ID with a date in it, such as ERR-20260301-001.
DATED_ID = r"[A-Z]{2,5}-\d{8}-[A-Z\d]{1,40}"
# Added to a Unix time, it gives the instant of a `Moment`.
UNIX_EPOCH = date(1970, 1, 1).toordinal() * 86_400

# Told, now and then, what a long run is doing.
Progress = Callable[[str], None]
_T = TypeVar("_T")


def silent(_: str) -> None:
    """Stands in where nobody listens for progress or log lines."""


@dataclass_transform(frozen_default=True)
def _record(kind: type[_T]) -> type[_T]:
    """A dataclass that the type checker keeps frozen. Guarding each field at run time makes it slow to build."""
    return dataclass(slots=True, unsafe_hash=True)(kind)


def iso_day(day: int) -> str:
    """Write a day ordinal as YYYY-MM-DD."""
    return date.fromordinal(day).isoformat()


class Moment(NamedTuple):
    """A calendar day as written (a date ordinal) and, where a time was written, its instant in UTC seconds."""

    day: int
    instant: int | None = None

    def after(self, other: "Moment") -> bool:
        """Where both have a time, instants decide; otherwise it takes a later day."""
        if self.instant is not None and other.instant is not None:
            return self.instant > other.instant
        return self.day > other.day


def earliest(moments: list[Moment]) -> Moment:
    """The least moment; of two on one day, the one with a time stands."""
    return moments[0] if len(moments) == 1 else min(moments, key=lambda m: (m.day, m.instant is None, m.instant or 0))


def latest(moments: list[Moment]) -> Moment:
    """The greatest moment; of two on one day, the one with a time stands."""
    return (
        moments[0] if len(moments) == 1 else max(moments, key=lambda m: (m.day, m.instant is not None, m.instant or 0))
    )


@dataclass(frozen=True, slots=True, order=True)
class Diagnostic:
    """Something in a log that its author should look at. The message gives the cause and the fix."""

    path: str
    line: int
    code: str
    message: str

    @property
    def location(self) -> str:
        return f"{self.path}:{self.line}"


class Commit(NamedTuple):
    """A commit that added an entry or raised its count: the count it reached, Last-Seen then, and the task."""

    reached: int
    day: int | None
    task: str
    scope: str  # tells tasks of one name apart, such as "PR #12" in two repositories; empty for a declared task
    time: int  # when it was committed, in UTC seconds
    id: str = ""  # the commit that wrote the line, as opposed to a merge that brought it in

    @property
    def instant(self) -> int:
        """Its time, counted as a `Moment` counts it."""
        return UNIX_EPOCH + self.time


class Gone(NamedTuple):
    """How a lesson that is only in history left its log."""

    commit: str  # `git show COMMIT:PATH` has the lesson at its entry's line
    overwritten: bool  # another lesson took its place; otherwise it was only deleted
    when: Moment | None = None  # when it left
    condensed: bool = False  # the commit that deleted it also wrote in its log


@_record
class Entry:
    """One record as it stands in one file. Its text is already masked, and free of control characters."""

    path: str
    line: int
    id: str  # empty where the heading has none
    kind: str  # LRN, ERR, FEAT, HEAL or another prefix
    title: str
    summary: str
    evidence: str  # digest of the normalised summary
    advice: str = ""
    rule: str = ""  # Distilled Rule
    error: str = ""  # the start of the Error section, fenced output included
    details: str = ""  # the start of the other prose sections
    status: str = "pending"  # one of TERMINAL_STATUSES, "superseded", or an active word
    priority: str = "medium"
    area: str = ""
    category: str = ""
    source: str = ""
    trigger: str = ""
    context: str = ""  # Active-Context
    handoff: str = ""  # Promoted To and Promotion Target
    gap_type: str = ""
    keys: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    files: tuple[str, ...] = ()
    see_also: tuple[str, ...] = ()
    count: int = 1
    logged: Moment | None = None
    precise: bool = False  # Logged has a time other than midnight
    first_seen: Moment | None = None
    last_seen: Moment | None = None
    resolved: Moment | None = None
    tasks: tuple[str, ...] = ()
    sessions: tuple[str, ...] = ()
    source_ref: str = ""
    occurrence_id: str = ""
    copied_from: str = ""
    commits: tuple[Commit, ...] = ()  # filled by --lineage git
    free_form: bool = False  # laid out as its author liked: its advice may be in any part, and its date may be wrong
    summary_advises: bool = False  # with no advice of its own, its summary says what to do, as a bullet's does
    whole_file: bool = False  # it is all of its file, so the file's name tells it from others
    editable: bool = True  # a patch may give it a key and a status; otherwise a tracker comment is its record
    id_from_text: bool = False  # the ID is not written in the log, and changes with the entry's words
    id_is_local: bool = False  # the ID is the author's own number, such as L-001, and unique only within its file
    promoted: Moment | None = None  # Promoted-Date
    validated: Moment | None = None  # Last-Validated, where the Disposition is `retain`
    repository: str = ""  # set only where one scan or merge holds several
    gone: Gone | None = None  # set for a lesson that is only in history
    former_ids: tuple[str, ...] = ()  # the IDs that its earlier wordings had, oldest first
    withdrawn: bool = False  # its author struck its advice out, or called it superseded or obsolete
    restates: bool = False  # it stands in a list that sums up the log's other lessons, so it is no new occasion
    heading: str = ""  # the innermost heading, list label or tag over it, such as "Gotchas", less any date
    work: str = ""  # the title of the story, milestone or session whose record holds it
    supersedes: tuple[str, ...] = ()  # the IDs, titles or file names of the entries that it replaces

    @property
    def location(self) -> str:
        return f"{self.path}:{self.line}"

    @property
    def label(self) -> str:
        """The ID, or `FILE:line` for an entry that has none."""
        return self.id or f"{self.path.rpartition('/')[2]}:{self.line}"

    @property
    def reference(self) -> str:
        """The name under which a decision records it. An author's own number needs its file."""
        if self.id_is_local:
            path = self.path.removeprefix(f"{self.repository}/")
            return f"{path}#{self.id}".replace(" ", "%20").replace(",", "%2C")  # either would split a setting's item
        return self.label

    @property
    def names(self) -> tuple[str, ...]:
        """Every name by which a person or a recorded decision may mean it, case-folded."""
        return tuple(name.casefold() for name in (self.label, self.reference, *self.former_ids))

    @property
    def place(self) -> str:
        """Its location, after the commit that has it there if it is only in history."""
        return f"{self.gone.commit[:10]}:{self.location}" if self.gone else self.location

    @property
    def order(self) -> tuple[bool, int, int, str, str, str, str]:
        """Breaks every tie: Logged (undated last), ID, then text, and never the path."""
        day, instant = self.logged or (0, None)
        return (self.logged is None, day, instant or 0, self.id, self.summary, self.title, self.advice)


class SetAside(NamedTuple):
    """The text of one log that was passed over for one reason."""

    reason: str  # a few words that can follow a count of lines, such as "notes on the work"
    line: int  # where the first of it starts
    lines: int


@dataclass(frozen=True, slots=True)
class LogFile:
    """What was read from one file. It depends on the file's content and name alone, so the cache can hold it."""

    path: str
    folder: str  # the log folder that holds it
    digest: str
    entries: tuple[Entry, ...]
    diagnostics: tuple[Diagnostic, ...]
    form: str = ""  # that of most of its entries; empty where it has none
    lines_read: int = 0  # the lines of text in its entries
    set_aside: tuple[SetAside, ...] = ()  # its other lines of text, by reason, most first

    @property
    def share_read(self) -> float:
        """The share of its lines of text that is in entries. Nothing was missed in a file that has no text."""
        total = self.lines_read + sum(part.lines for part in self.set_aside)
        return self.lines_read / total if total else 1.0


@dataclass(frozen=True, slots=True)
class Origin:
    """The repository that a scan read: its name, and the address that its files' paths are appended to."""

    name: str = ""
    url: str = ""  # such as https://github.com/OWNER/REPO/blob/COMMIT


@dataclass(frozen=True, slots=True)
class Tracker:
    """The comment above a rule that says which key and entries it was promoted from."""

    key: str
    sources: tuple[str, ...] = ()  # entry IDs
    promoted: Moment | None = None
    eval_id: str = ""
    words: str = ""  # a fingerprint of the rule's words, which tells a rewording from another rule
    arrived: Moment | None = None  # when the comment reached the branch; filled from git
    retired: Moment | None = None  # when `retire` took its rule out


@dataclass(frozen=True, slots=True)
class Rule:
    """One bullet, row or paragraph of an instruction file. Its text is masked, and on one line."""

    path: str
    line: int
    text: str  # empty for tracker comments whose rule was deleted, replaced by another, or retired
    heading: str = ""
    trackers: tuple[Tracker, ...] = ()
    since: Moment | None = None  # when git first saw it; filled by --lineage git
    repository: str = ""  # as on an entry

    @property
    def location(self) -> str:
        return f"{self.path}:{self.line}"


@dataclass(frozen=True, slots=True)
class Upkeep:
    """Something in an instruction file that wants tidying."""

    code: str  # "deleted-path", "stands-twice" or "near-limit"
    path: str
    line: int
    message: str  # a sentence that says what is wrong
    rule: str = ""  # the text of the rule that `retire PATH:LINE` would remove; empty where none should go
    repository: str = ""  # as on an entry

    @property
    def location(self) -> str:
        return f"{self.path}:{self.line}"


class CheckHit(NamedTuple):
    """A place at which the net change of a commit on the first-parent line broke a check."""

    path: str
    line: int  # in that commit; 0 for a whole file
    commit: str
    when: Moment  # when it reached the branch

    @property
    def location(self) -> str:
        return f"{self.path}:{self.line}" if self.line else self.path


class CheckRecord(NamedTuple):
    """A check, and what the whole history says of it, oldest first. It says nothing of `command` and `elsewhere`."""

    key: str
    path: str  # the check's file
    kind: str = ""  # empty for a check that cannot be read
    blocking: bool = False
    elsewhere: str = ""  # the linter or the test that holds the rule
    fault: str = ""  # why it could not be read or tried, with the fix
    hits: tuple[CheckHit, ...] = ()
    excused: tuple[CheckHit, ...] = ()
    relevant: tuple[Moment, ...] = ()  # the first-parent commits that touch a file which it covers
    paths_gone: bool = False  # its paths match no file of today
    repository: str = ""  # as on an entry


@dataclass(frozen=True, slots=True)
class Scan:
    """What was read from one repository, before any option or date is applied. Scans can be saved and merged."""

    origin: Origin
    files: tuple[LogFile, ...]
    diagnostics: tuple[Diagnostic, ...]  # those that belong to no one file's content
    lineage: str = "declared"
    rules: tuple[Rule, ...] = ()
    upkeep: tuple[Upkeep, ...] = ()
    reviews: tuple[Review, ...] = ()  # oldest first
    checks: tuple[CheckRecord, ...] = ()
    past: tuple[Entry, ...] = ()  # the lessons that are only in history
    missing_paths: tuple[str, ...] = ()  # files that some entry's advice names, and that the repository lacks
    other_logs: tuple[str, ...] = ()  # logs in the usual places that were not read, since `discover` was off
    likely_logs: tuple[str, ...] = ()  # other files in git's index that look like logs, and were not read
