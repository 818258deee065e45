"""What the detectors take in and give out."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple, TypeVar

from aggregator.instincts.capture.project import digest

Json = dict[str, Any]
T = TypeVar("T")

RECOVERY, FINDING = "error_recovery", "review_finding"
HABITS = ("tool_usage", "code_pattern", "architecture_decision")
# The changes of fixes that are no command: edits, running it again as it was, and leaving a warning as it is.
EDITS, RETRY, LEFT = "edits", "retry", "left"


class Observation(NamedTuple):
    """A line of the log, checked. `event` is `bash`, `search`, `edit` (one made, inside the project) or `other`."""

    id: str
    ts: str
    event: str
    session: str
    project: str
    outcome: str
    agent: str = ""
    subagent: str = ""
    cmd: str = ""
    folder: str = ""
    file: str = ""
    topic: str = ""
    created: bool = False
    signatures: Sequence[str] = ()
    constructs: Sequence[str] = ()
    dependencies: Sequence[str] = ()
    told: Sequence[str] = ()


class Fix(NamedTuple):
    """What got a failing command to pass in one session."""

    # The difference, the same for every session that made it.
    change: str
    # The clause that tells it, such as "use `uv run pytest`"; and the same without this session's arguments.
    advice: str = ""
    general: str = ""
    # The clause as another project may read it; empty if the fix is this project's alone.
    shared: str = ""
    # The command that failed, and the narrower token of its signature.
    failed: str = ""
    detail: str = ""
    # Whether it plainly removes the cause, so that one session is proof enough.
    evident: bool = False
    # Whether it is a step before the command, and not a change to it.
    precedes: bool = False
    # The moment of a session in which it was used and passed, and those of one in which it did not work.
    works: str = ""
    fails: Sequence[str] = ()


class Lesson(NamedTuple):
    """What one session says of one instinct."""

    name: str
    type: str
    ts: str
    pattern: str
    application: str
    note: str
    # For the briefing: the heading to stand under, the few words that name it, and narrower rules seen.
    group: str = ""
    label: str = ""
    details: tuple[str, ...] = ()
    # What it is about. It fades while these go unused, and as a global instinct goes only where they are used.
    tools: tuple[str, ...] = ()
    files: tuple[str, ...] = ()
    # Signatures and kinds of file that call for a hint. A failure or convention with none is never told.
    triggers: tuple[str, ...] = ()
    # A moment is a fact about a session, such as "job test". A session that has one of these and does not confirm the
    # lesson speaks against it: it passed the habit over, or ran the failing command without the failure.
    moments: tuple[str, ...] = ()
    # Instincts that say less of the same thing.
    covers: tuple[str, ...] = ()
    # The lesson as another project may read it. The pattern is empty if it is about this project alone.
    shared_pattern: str = ""
    shared_application: str = ""
    shared_tools: tuple[str, ...] = ()
    # For a failure: its signature, the command that failed, the moment of a session in which that passes with any
    # arguments, and what came of it.
    cause: str = ""
    command: str = ""
    passing: str = ""
    fixes: tuple[Fix, ...] = ()
    # Whether it is a fact about the machine, which holds in any project.
    of_machine: bool = False

    @property
    def watched(self) -> set[str]:
        """Every moment that bears on its confidence."""
        moments = {*self.moments, self.passing}
        for fix in self.fixes:
            moments.update([fix.works, *fix.fails])
        return moments - {""}


class Evidence(NamedTuple):
    session: str
    ts: str
    lesson: Lesson


class Detector(NamedTuple):
    """`see` folds an observation into a session's memory, a bounded JSON object; the others read that memory."""

    see: Callable[[Json, Observation], None]
    lessons: Callable[[Json], Iterable[Lesson]]
    moments: Callable[[Json], Iterable[str]]


@lru_cache(maxsize=1024)
def slug(*parts: str) -> str:
    """A name that is safe as a file's on every system."""
    name = re.sub(r"[^a-z0-9]+", "-", "-".join(parts).lower()).strip("-")
    if len(name) > 80:
        return f"{name[:70]}-{digest(name, 8)}"
    return name


def tally(table: Json, key: str, ts: str, most: int = 100) -> None:
    """Count a key as `[first time, count]`, in a table that stays small."""
    if key in table:
        table[key][1] += 1
    elif len(table) < most:
        table[key] = [ts, 1]


def remember(items: list[Any], item: Any, most: int) -> None:
    """Add the item to a list that stays small, unless it is there."""
    if item not in items and len(items) < most:
        items.append(item)


def commonest(items: Iterable[T], count: int) -> tuple[T, ...]:
    """The items that occur most, the earlier first where they tie."""
    return tuple(item for item, _ in Counter(items).most_common(count))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"
