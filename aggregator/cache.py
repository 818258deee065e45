"""One run's use of the state: what it may reuse, and what it leaves for the next run."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from aggregator import state
from aggregator.errors import UserError
from aggregator.model import Entry, Findings, Group, Scan
from aggregator.text import printable


class Cache:
    """With no folder it holds nothing and writes nothing. A fault in it costs one log line, and never the report."""

    def __init__(self, folder: str, log: Callable[[str], None]) -> None:
        self.file = Path(folder, state.FILE_NAME) if folder else None
        self.log = log
        self.old = state.State()
        if self.file:
            try:
                self.old = state.load(self.file)
            except state.UnusableState as cause:
                log(printable(f"the cache {self.file} {cause}, so it is rebuilt"))
        self.new = state.State()

    def groups(
        self, scan: Scan, entries: Sequence[Entry], find: Callable[[Sequence[Entry]], list[Group]]
    ) -> list[Group]:
        """What `find` gives for these entries, from the last run if it had the very same."""
        if not self.file:
            return find(entries)
        files = (f"{file.path} {file.digest}" for file in scan.files)
        key = hashlib.sha256("\n".join([*files, *(entry.location for entry in entries)]).encode()).hexdigest()
        groups = self.old.groups if key == self.old.groups_for else tuple(find(entries))
        self.new = replace(self.new, groups_for=key, groups=groups)
        return list(groups)

    def save(self, findings: Findings) -> None:
        """Write `new`, unless it is what was read."""
        if self.file and self.new != self.old:
            try:
                state.save(self.file, self.new, findings)
            except UserError as error:
                self.log(printable(f"the cache is not saved: {error}"))
