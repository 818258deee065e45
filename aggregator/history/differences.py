"""How each commit changed the entries of a log, from the cache where that knows."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from aggregator.git import GitError
from aggregator.history.marks import Difference, Mark, difference
from aggregator.history.repository import Change, ReadObject
from aggregator.history.versions import LogVersions
from aggregator.lessons.values import digest
from aggregator.model import Progress

MAX_CHANGED_ENTRIES = 500_000
# A log's changes are compared in batches that start and end with a whole reading. No batch depends on another, so
# one from the cache is just what comparing again would give.
_CHANGES_IN_A_BATCH = 48


class Differences:
    """Compares the versions of logs. `used` is what a later run can be spared."""

    def __init__(self, known: Mapping[str, Difference], progress: Progress) -> None:
        self._known = known
        self._progress = progress
        self.used: dict[str, Difference] = {}

    def of(self, changes: Iterable[Change], forms: Mapping[str, str], read: ReadObject) -> dict[Change, Difference]:
        """The difference that each change made. `forms` has the form of each path that is a log today."""
        by_path = defaultdict(list)
        for change in dict.fromkeys(changes):
            by_path[change.path].append(change)
        differences = {}
        total = 0
        for path, of_log in by_path.items():
            for change, found in self._of_log(of_log, forms.get(path, ""), read):
                differences[change] = found
                total += len(found)
                if total > MAX_CHANGED_ENTRIES:
                    raise GitError(f"the history is over the limit of {MAX_CHANGED_ENTRIES:,} changes to entries")
        return differences

    def _of_log(self, changes: Sequence[Change], form: str, read: ReadObject) -> Iterator[tuple[Change, Difference]]:
        comparer = _Comparer(LogVersions(changes[0].path, form), read)
        for start in range(0, len(changes), _CHANGES_IN_A_BATCH):
            self._progress(f"reading version {start + 1:,} of {len(changes):,} of a log")
            batch = changes[start : start + _CHANGES_IN_A_BATCH]
            batch_key = digest(ascii((form, batch)))
            keys = [f"{batch_key}:{number}" for number in range(len(batch))]
            found: Iterable[Difference]
            if all(key in self._known for key in keys):
                found = [self._known[key] for key in keys]
            else:
                found = comparer.compare(batch)
            for change, key, each in zip(batch, keys, found, strict=True):
                self.used[key] = each
                yield change, each


class _Comparer:
    """Compares one log's versions, and remembers the last, since the next change mostly starts from it."""

    def __init__(self, versions: LogVersions, read: ReadObject) -> None:
        self._versions = versions
        self._read = read
        self._blob = ""
        self._marks: list[Mark] = []

    def compare(self, batch: Sequence[Change]) -> Iterator[Difference]:
        for change in batch:
            old = self._marks
            if change.old != self._blob:
                old = self._load(change.old, whole=change is batch[0])
            new = self._load(change.new, whole=change is batch[-1])
            yield difference(old, new)

    def _load(self, blob: str, *, whole: bool) -> list[Mark]:
        self._blob = blob
        data = b""
        if blob:
            data = self._read(blob)
        self._marks = self._versions.marks(data, whole=whole)
        return self._marks
