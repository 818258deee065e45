"""What the detectors take in and give out."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from aggregator.instincts.capture.project import digest

Json = dict[str, Any]


class Observation(NamedTuple):
    """A line of the log, checked. `event` is `bash`, `search`, `edit` (one made, inside the project) or `other`."""

    id: str
    ts: str
    event: str
    session: str
    project: str
    outcome: str
    cmd: str = ""
    file: str = ""
    topic: str = ""
    created: bool = False
    signatures: Sequence[str] = ()
    constructs: Sequence[str] = ()
    dependencies: Sequence[str] = ()
    told: Sequence[str] = ()


class Lesson(NamedTuple):
    """What one session says of one instinct: for it, or with `confirms` false against it."""

    name: str
    type: str
    ts: str
    pattern: str
    application: str
    note: str
    confirms: bool = True
    # For the session-start text: the heading to stand under, the few words that name it, and narrower rules seen.
    group: str = ""
    label: str = ""
    details: tuple[str, ...] = ()
    # What it is about. It fades while these go unused, and as a global instinct goes only where they are used.
    tools: tuple[str, ...] = ()
    files: tuple[str, ...] = ()
    # Signatures and kinds of file that call for a hint.
    triggers: tuple[str, ...] = ()
    # A session that has one of these moments and does not confirm a habit has passed it over.
    moments: tuple[str, ...] = ()
    # Instincts that say less of the same thing.
    covers: tuple[str, ...] = ()
    # The pattern as another project may read it; empty if the lesson is about this project alone.
    shared_pattern: str = ""
    shared_tools: tuple[str, ...] = ()


class Detector(NamedTuple):
    """`see` folds an observation into a session's memory, a bounded JSON object; the others read that memory."""

    see: Callable[[Json, Observation], None]
    lessons: Callable[[Json], Iterable[Lesson]]
    moments: Callable[[Json], Iterable[str]]


@lru_cache(maxsize=1024)
def slug(*parts: str) -> str:
    """A name that is safe as a file's on every system."""
    name = re.sub(r"[^a-z0-9]+", "-", "-".join(parts).lower()).strip("-")
    return name if len(name) <= 80 else f"{name[:70]}-{digest(name, 8)}"


def tally(table: Json, key: str, ts: str, most: int = 100) -> None:
    """Count a key as `[first time, count]`, in a table that stays small."""
    if key in table:
        table[key][1] += 1
    elif len(table) < most:
        table[key] = [ts, 1]


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"
