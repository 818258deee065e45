"""Finds and reads the states that a merge is given."""

import glob
import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from aggregator.errors import UserError
from aggregator.model import MAX_ENTRIES, Scan
from aggregator.state.encoding import load
from aggregator.state.model import FILE_NAME, UnusableState

# Rules, diagnostics, files and paths, in all the states of one merge.
MAX_OTHER_RECORDS = 1_000_000


def find_states(root: Path, given: Iterable[str]) -> list[Path]:
    """The state files that these files, folders and globs name. Relative paths stay relative to `root`."""
    states: set[Path] = set()
    for name in given:
        for path in _matches(root, name):
            found = _states_at(root, path)
            if not found:
                raise UserError(f"there is no state at {path}; scan with --cache-path DIR, and pass DIR/{FILE_NAME}")
            states.update(found)
    return sorted(states)


def _matches(root: Path, name: str) -> list[Path]:
    """What a name matches as a glob. A name that exists, or that matches nothing, stands for itself."""
    if os.path.lexists(root / name):
        return [Path(name)]
    matches = glob.glob(name, root_dir=root, recursive=True, include_hidden=True)  # noqa: PTH207
    return [Path(match) for match in sorted(matches) or [name]]


def _states_at(root: Path, path: Path) -> list[Path]:
    place = root / path
    if os.path.isdir(place):  # noqa: PTH112
        return [path / file.relative_to(place) for file in place.rglob("*.json")]
    if os.path.lexists(place):
        return [path]
    return []


def load_scans(root: Path, states: Iterable[Path]) -> Iterator[Scan]:
    """The scan in each state. One that cannot serve is refused by name."""
    entries = others = 0
    for state in states:
        try:
            scan = load(root / state).scan
            if scan is None:
                raise UnusableState("was left by a merge, not by a scan")
        except UnusableState as cause:
            raise UserError(f"the state {state} {cause}; scan its repository again with this release") from None
        entries += len(scan.past) + sum(len(file.entries) for file in scan.files)
        others += _other_records(scan)
        _check_total(entries, MAX_ENTRIES, "entries")
        _check_total(others, MAX_OTHER_RECORDS, "rules, diagnostics and paths")
        yield scan


def _other_records(scan: Scan) -> int:
    in_files = sum(1 + len(file.diagnostics) for file in scan.files)
    return in_files + sum(map(len, (scan.rules, scan.upkeep, scan.diagnostics, scan.missing_paths, scan.other_logs)))


def _check_total(total: int, limit: int, unit: str) -> None:
    if total > limit:
        raise UserError(f"the states are over the limit of {limit:,} {unit}; merge fewer at once")
