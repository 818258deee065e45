"""One run's use of the state: what it may reuse, and what it leaves for the next run."""

from collections.abc import Callable, Sequence
from dataclasses import fields, replace
from pathlib import Path

from aggregator.analysis.likeness.groups import Group
from aggregator.analysis.model import Analysis
from aggregator.errors import UserError
from aggregator.files import write_atomically
from aggregator.history.marks import Arrivals, Difference
from aggregator.model import Entry, LogFile
from aggregator.settings import Settings
from aggregator.state.model import FILE_NAME, Listed, State, UnusableState
from aggregator.text import printable

FindGroups = Callable[[Sequence[Entry]], list[Group]]
# These reach likeness only through the entries, and may differ in every run.
_CIRCUMSTANCES = ("as_of", "root", "cache_path")


class Cache:
    """Without a cache-path it holds nothing and writes nothing. A fault in it costs one log line, never the report."""

    def __init__(self, settings: Settings, log: Callable[[str], None]) -> None:
        self._settings = settings
        self._log = log
        self.file: Path | None = None
        self.old = State()
        self.new = State()
        if settings.cache_path:
            self.file = settings.root / settings.cache_path / FILE_NAME
            self.old = self._load(self.file)

    def _load(self, file: Path) -> State:
        from aggregator.state import encoding

        try:
            return encoding.load(file)
        except UnusableState as cause:
            self._log(printable(f"the cache {Path(self._settings.cache_path, FILE_NAME)} {cause}, so it is rebuilt"))
            return State()

    def logs(self) -> list[LogFile]:
        """The last run's logs as they were read, without what git and their place among repositories added."""
        if self.old.scan is None:
            return []
        as_written = {(entry.path, entry.line): entry for entry in self.old.as_written}
        return [
            replace(file, entries=tuple(_as_read(entry, as_written) for entry in file.entries))
            for file in self.old.scan.files
        ]

    def keep_history(self, history: dict[str, Difference], read: Sequence[LogFile], traced: Sequence[LogFile]) -> None:
        """Keep what each commit changed, and each entry as it was read where git then gave it another date."""
        as_written = []
        for before, after in zip(read, traced, strict=True):
            pairs = zip(before.entries, after.entries, strict=True)
            as_written += [old for old, new in pairs if old.logged != new.logged]
        self.new = replace(self.new, history=history, as_written=tuple(as_written))

    def keep_arrivals(self, work_tree: str, arrivals: Arrivals) -> None:
        self.new = replace(self.new, arrivals={**self.new.arrivals, work_tree: arrivals})

    def find_groups(self, entries: Sequence[Entry], find: FindGroups) -> list[Group]:
        """What `find` gives for these entries: the last run's answer, if its entries and settings were the same."""
        if not self.file:
            return find(entries)
        from aggregator.state import encoding

        inputs = encoding.digest([_options(self._settings), entries])
        groups = self.old.groups
        if inputs != self.old.groups_for or not _are_groups_of(groups, entries):
            groups = tuple(find(entries))
        self.new = replace(self.new, groups_for=inputs, groups=groups)
        return list(groups)

    def save(self, findings: Analysis, listed: Listed) -> None:
        """Write what this run leaves, unless it is what was read."""
        self.new = replace(self.new, listed=listed)
        if not self.file or self.new == self.old:
            return
        from aggregator.state import encoding

        try:
            write_atomically(self.file, encoding.encode(self.new, findings))
        except UserError as error:
            self._log(printable(f"the cache is not saved: {error}"))


def _options(settings: Settings) -> list[str]:
    """The value of each setting that could change which entries read alike."""
    names = [field.name for field in fields(settings) if field.compare and field.name not in _CIRCUMSTANCES]
    return [repr(getattr(settings, name)) for name in names]


def _as_read(entry: Entry, as_written: dict[tuple[str, int], Entry]) -> Entry:
    if entry.commits or entry.former_ids or entry.repository:
        entry = replace(entry, commits=(), former_ids=(), repository="")
    return as_written.get((entry.path, entry.line), entry)


def _are_groups_of(groups: Sequence[Group], entries: Sequence[Entry]) -> bool:
    """Whether each group is two or more of these entries, as it is unless the state was forged."""
    places = range(len(entries))
    sizes_fit = all(len(group.members) >= 2 for group in groups)
    return sizes_fit and all(member in places for group in groups for member in group.members)
