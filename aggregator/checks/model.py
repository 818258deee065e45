"""A check, what it is given to judge, and what it finds. All are plain values."""

import re
from datetime import UTC, datetime
from typing import Literal, NamedTuple
from urllib.parse import quote

from aggregator.checks import FOLDER
from aggregator.model import Moment

_FIRST_DAY = datetime(1, 1, 1, tzinfo=UTC)
_SECONDS_IN_A_DAY = 86_400
Kind = Literal["command", "line", "code", "together", "elsewhere", "file"]


class Check(NamedTuple):
    """One check. Of the fields that a kind needs, only those of its own kind are filled."""

    key: str
    source: str  # its file, from the project's root
    kind: Kind
    message: str  # masked, on one line, and of bounded length
    blocking: bool = False
    paths: tuple[str, ...] = ()
    excepted: tuple[str, ...] = ()
    bad: tuple[str, ...] = ()
    good: tuple[str, ...] = ()
    program: str = ""
    words: tuple[str, ...] = ()
    line: str = ""
    language: str = ""
    rule: str = ""  # ast-grep's `rule`, with any `constraints` and `utils`, as a JSON object
    together: tuple[str, ...] = ()
    elsewhere: str = ""
    file: str = ""  # "added" or "changed"

    @property
    def judges_files(self) -> bool:
        """Whether a change to files can break it, so that history can speak for or against it."""
        return self.kind not in ("command", "elsewhere")


class Unreadable(NamedTuple):
    """A check that cannot be run."""

    key: str
    source: str
    reason: str  # the cause and the fix, masked and on one line


class Checks(NamedTuple):
    """What a folder of checks holds, in the order of the files' names."""

    checks: tuple[Check, ...] = ()
    unreadable: tuple[Unreadable, ...] = ()


class Commit(NamedTuple):
    """A commit of the history."""

    id: str
    age: int  # its place in the walk that met it, from 0 for the newest
    parents: tuple[str, ...]
    committed: str  # in ISO 8601, with the committer's zone
    authored: str
    message: str
    adds_or_deletes: bool  # one of the files that the walk looked at

    @property
    def arrival(self) -> Moment | None:
        """When it was committed, which for a merge is when it reached the branch."""
        return _moment(self.committed)

    @property
    def writing(self) -> Moment | None:
        return _moment(self.authored)


class File(NamedTuple):
    """A file that a change touches. Its path starts at the project's root."""

    path: str
    status: Literal["added", "changed", "deleted", "moved"]  # a file that moved and was edited is "changed"
    before: tuple[bytes, ...] = ()  # the IDs of its old blobs: one, or one for each parent of a merge
    after: bytes = b""  # the ID of its new blob; empty for what is no plain file
    origin: str = ""  # where it moved from


class Edit(NamedTuple):
    """The content of a file before and after a change."""

    path: str
    old: bytes
    new: bytes
    commit: Commit | None = None


class Hit(NamedTuple):
    """A place at which a change breaks a check. The path is as git has it, so a view must make it printable."""

    check: Check
    path: str
    line: int = 0  # 0 for a whole file
    commit: Commit | None = None
    excused: bool = False

    @property
    def location(self) -> str:
        return f"{self.path}:{self.line}" if self.line else self.path


class Judgement(NamedTuple):
    """What a run of the checks found. Excused hits are not among its hits."""

    checks: tuple[Check, ...]
    unreadable: tuple[Unreadable, ...]
    hits: tuple[Hit, ...]


def _moment(written: str) -> Moment | None:
    """None where the clock was plainly wrong."""
    if not re.match(r"(?!1970)[12]\d{3}-.{14}(Z|[+-][01]\d:[0-5]\d)$", written):
        return None
    time = datetime.fromisoformat(written)
    return Moment(time.toordinal(), int((time - _FIRST_DAY).total_seconds()) + _SECONDS_IN_A_DAY)


def file_of(key: str) -> str:
    """Where the check of a key belongs, from the project's root."""
    return f"{FOLDER}/{quote(key, safe='')}.yml"
