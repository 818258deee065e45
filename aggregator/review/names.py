"""The names by which a worksheet shows lessons, and by which an answer may give them."""

import re
from collections import defaultdict
from collections.abc import Sequence

from aggregator.model import Entry

_SHORT_COMMIT = 10


class Names:
    """Each lesson is a set of copies, and is known by its place in their list."""

    def __init__(self, lessons: Sequence[Sequence[Entry]]) -> None:
        self._lessons = lessons
        self._holders: dict[str, set[int]] = defaultdict(set)
        self._former: dict[str, set[int]] = defaultdict(set)
        for place, records in enumerate(lessons):
            for record in records:
                self._holders[record.id.casefold()].add(place)
                self._holders[_whereabouts(record)].add(place)
                for former in record.former_ids:
                    self._former[former.casefold()].add(place)

    def of(self, place: int) -> str:
        """A lesson's ID, or where it stands if another lesson has that ID too."""
        record = first_record(self._lessons[place])
        return record.id if self._holders[record.id.casefold()] == {place} else _whereabouts(record)

    def find(self, name: str) -> list[int]:
        """The lessons that go by a name. More than one does if it is ambiguous."""
        name = name.strip("[]`").replace("\\", "/").removeprefix("./")
        name = re.sub(rf"^([0-9a-f]{{{_SHORT_COMMIT}}})[0-9a-f]*(?=:.+:)", r"\1", name)
        found = self._holders.get(name.casefold()) or self._holders.get(name) or self._former.get(name.casefold())
        return sorted(found or ())


def first_record(records: Sequence[Entry]) -> Entry:
    """The copy that stands for a lesson: the oldest that is still in a log, or else the oldest."""
    return min(records, key=lambda record: record.gone is not None)


def _whereabouts(record: Entry) -> str:
    """A line of today's file may hold another lesson than it once did, so one in history is named with its commit."""
    return f"{record.gone.commit[:_SHORT_COMMIT]}:{record.location}" if record.gone else record.location
