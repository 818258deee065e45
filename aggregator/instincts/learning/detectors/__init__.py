"""The detectors. Each is a part of a session's memory, which stays small; none touches a file or a clock."""

from collections.abc import Iterable
from typing import Protocol, TypeVar

from msgspec import Struct

from aggregator.instincts.model import Lesson, Observation

T = TypeVar("T")


class Detector(Protocol):
    def see(self, seen: Observation) -> None: ...

    def lessons(self) -> Iterable[Lesson]: ...

    def moments(self) -> Iterable[str]: ...


class Count(Struct, array_like=True):
    """When something first happened, and how often."""

    ts: str = ""
    times: int = 0


Tally = dict[str, Count]


def tally(table: Tally, key: str, ts: str, most: int = 100) -> None:
    if key in table or len(table) < most:
        table.setdefault(key, Count(ts)).times += 1


def times(table: Tally, key: str) -> int:
    return table[key].times if key in table else 0


def remember(items: list[T], item: T, most: int) -> None:
    """Add the item to a list that stays small, unless it is there."""
    if item not in items and len(items) < most:
        items.append(item)
