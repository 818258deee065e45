"""How each commit changed the entries of a log, from the cache where that knows."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from aggregator.git import GitError
from aggregator.history.marks import Difference, Edit, Numbers, Written
from aggregator.history.repository import Change, ReadObject
from aggregator.history.versions import LogVersions
from aggregator.lessons.values import digest
from aggregator.model import Entry, Progress

MAX_CHANGED_ENTRIES = 200_000
# A log's changes are compared in batches that start and end with a whole reading. No batch depends on another, so
# one from the cache is just what comparing again would give.
_CHANGES_IN_A_BATCH = 128


class Today(NamedTuple):
    """A log as the scan has read it."""

    blob: str
    entries: Sequence[Entry]


class Differences:
    """Compares the versions of logs. `used` is what a later run can be spared."""

    def __init__(self, known: Mapping[str, Difference], progress: Progress) -> None:
        self._known = known
        self._progress = progress
        self._total = 0
        self.used: dict[str, Difference] = {}

    def of_log(
        self, path: str, changes: Sequence[Change], today: Today | None, read: ReadObject
    ) -> Iterator[tuple[Change, Difference]]:
        """The difference that each change made to the log that reports call `path`."""
        if today and [(each.old, each.new) for each in changes] == [("", today.blob)]:
            # Most files of one lesson, and any log that was imported, have only ever been as they are.
            numbers = Numbers()
            added = tuple(Written(entry, numbers.add(entry)) for entry in today.entries)
            yield changes[0], (Edit((), added, keeps_none=True),)
            return
        comparer = _Comparer(path, today, read)
        for first in range(0, len(changes), _CHANGES_IN_A_BATCH):
            self._progress(f"reading version {first + 1:,} of {len(changes):,} of {path}")
            batch = changes[first : first + _CHANGES_IN_A_BATCH]
            batch_key = digest(ascii((path, batch)))
            keys = [f"{batch_key}:{number}" for number in range(len(batch))]
            if all(key in self._known for key in keys):
                found = [self._known[key] for key in keys]
            else:
                found = list(comparer.compare(batch))
            self._total += sum(len(edit.removed) + len(edit.added) for each in found for edit in each)
            if self._total > MAX_CHANGED_ENTRIES:
                raise GitError(f"the history is over the limit of {MAX_CHANGED_ENTRIES:,} changes to entries")
            self.used.update(zip(keys, found, strict=True))
            yield from zip(batch, found, strict=True)


class _Comparer:
    """Compares one log's versions, and remembers the last, since the next change mostly starts from it."""

    def __init__(self, path: str, today: Today | None, read: ReadObject) -> None:
        self._path = path
        self._today = today
        self._read = read
        self._blob = ""

    @cached_property
    def _versions(self) -> LogVersions:
        versions = LogVersions(self._path)
        if self._today:
            versions.know(self._data(self._today.blob), self._today.entries)
        return versions

    def compare(self, batch: Sequence[Change]) -> Iterator[Difference]:
        if batch[0].old != self._blob:
            self._load(batch[0].old, whole=True)
        self._versions.head_for(self._data(batch[-1].new))
        for change in batch:
            if change.old != self._blob:
                self._load(change.old, whole=False)
            yield self._load(change.new, whole=change is batch[-1])

    def _load(self, blob: str, *, whole: bool) -> Difference:
        self._blob = blob
        return self._versions.move_to(self._data(blob), whole=whole)

    def _data(self, blob: str) -> bytes:
        return self._read(blob) if blob else b""
