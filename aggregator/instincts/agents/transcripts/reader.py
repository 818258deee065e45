"""What the readers of transcripts have in common."""

from typing import Protocol

from aggregator.instincts.agents.call import Call, Json, UnknownShape
from aggregator.instincts.times import instant


class Reader(Protocol):
    """Reads one agent's rows in their order, and remembers the calls that have no result yet."""

    agent: str

    def knows(self, row: Json) -> bool:
        """Whether the row has the outer form of this agent's rows."""

    def read(self, row: Json) -> list[Call]:
        """The calls that this row finishes. Raises `UnknownShape`."""


def time_of(row: Json) -> str:
    """The row's time in the stored form. Raises `UnknownShape`."""
    time = instant(row.get("timestamp"))
    if not time:
        raise UnknownShape("has no timestamp such as 2026-03-20T10:00:00Z")
    return time
