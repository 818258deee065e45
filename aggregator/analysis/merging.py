"""Puts the scans of several repositories side by side, as if their folders had been scanned together."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Protocol, TypeVar

from aggregator.model import CheckRecord, Diagnostic, Entry, LogFile, Origin, Rule, Scan, Upkeep

# For each path in a report: the address of its repository, and its path there.
Sources = dict[str, tuple[str, str]]


class _InAFile(Protocol):
    @property
    def path(self) -> str: ...


Part = TypeVar("Part", bound=_InAFile)
Placed = TypeVar("Placed", Entry, Rule, Upkeep)


def merge_scans(scans: Iterable[Scan]) -> tuple[Scan, Sources]:
    """One scan, and where each of its logs and instruction files came from. The order of the scans does not matter."""
    unique = _unique(scans)
    names = _names(unique)
    sources: Sources = {}
    for scan, name in zip(unique, names, strict=True):
        for path, source in sources_of(scan).items():
            sources.setdefault(within(name, path), source)
    merged = combined([_moved(scan, name) for scan, name in zip(unique, names, strict=True)])
    return replace(merged, files=tuple(sorted(merged.files, key=lambda file: file.path))), sources


def combined(scans: Sequence[Scan]) -> Scan:
    """Scans whose paths start from one folder, as one. Where two hold the same file, the first one's stands."""
    files = _first_of_each_file(scan.files for scan in scans)
    read = {file.path for file in files}
    rules = _first_of_each_file(scan.rules for scan in scans)
    return Scan(
        origin=Origin(),
        files=files,
        diagnostics=tuple(chain.from_iterable(scan.diagnostics for scan in scans)),
        lineage=_lineage(scans),
        rules=tuple(sorted(rules, key=lambda rule: rule.repository)),
        upkeep=_first_of_each_file(scan.upkeep for scan in scans),
        reviews=_first_of_each_file(scan.reviews for scan in scans),
        checks=_first_of_each_file(scan.checks for scan in scans),
        past=_first_of_each_file(scan.past for scan in scans),
        missing_paths=tuple(sorted({path for scan in scans for path in scan.missing_paths})),
        other_logs=tuple(sorted({path for scan in scans for path in scan.other_logs} - read)),
        likely_logs=tuple(sorted({path for scan in scans for path in scan.likely_logs} - read)),
    )


def sources_of(scan: Scan) -> Sources:
    """The address and path of each log and instruction file of one scan."""
    hits = (hit for check in scan.checks for hit in check.hits)
    parts: tuple[_InAFile, ...] = (*scan.files, *scan.past, *scan.rules, *scan.upkeep, *scan.checks, *hits)
    return {part.path: (scan.origin.url, part.path) for part in parts}


def within(folder: str, path: str) -> str:
    """The path below a folder, or the path alone where the folder is ""."""
    if folder:
        return f"{folder}/{path}"
    return path


def _first_of_each_file(lists: Iterable[Sequence[Part]]) -> tuple[Part, ...]:
    kept: list[Part] = []
    taken: set[str] = set()
    for parts in lists:
        kept += [part for part in parts if part.path not in taken]
        taken.update(part.path for part in parts)
    return tuple(kept)


def _lineage(scans: Sequence[Scan]) -> str:
    """That of the scan which asked git least."""
    return min((scan.lineage for scan in scans), key=("declared", "auto", "git").index, default="auto")


def _unique(scans: Iterable[Scan]) -> list[Scan]:
    """The scans without duplicates, sorted by name and then by content. One with history precedes one without."""
    by_identity = {_identity(scan): scan for scan in scans}
    return [by_identity[identity] for identity in sorted(by_identity)]


def _identity(scan: Scan) -> tuple[str, str, bool, str]:
    files = [(file.path, file.digest, [entry.commits for entry in file.entries]) for file in scan.files]
    content = repr((files, replace(scan, files=())))
    return scan.origin.name, scan.origin.url, scan.lineage == "declared", content


def _names(scans: Sequence[Scan]) -> list[str]:
    """Each scan's repository, or "" for all where there is only one. Two that share a name are numbered."""
    digests: dict[tuple[str, str], str] = {}
    namesakes: Counter[str] = Counter()
    names = []
    for scan in scans:
        name = scan.origin.name or "repository"
        # Scans of one repository agree on the content of any log that both read.
        if any(digests.setdefault((name, file.path), file.digest) != file.digest for file in scan.files):
            namesakes[name] += 1
            name = f"{name}~{namesakes[name] + 1}"
        names.append(name)
    if len(set(names)) == 1:
        return [""] * len(names)
    return names


def _moved(scan: Scan, name: str) -> Scan:
    """The scan with every path below `name`, and with its entries and rules marked as that repository's."""
    if not name:
        return scan
    moved = Move(name, name, scan.origin.name).scan(scan)
    if any(entry.repository for file in scan.files for entry in file.entries):
        # The scan holds several repositories itself, and has put the name of its own before that one's paths.
        paths = (within(name, path.removeprefix(f"{scan.origin.name}/")) for path in scan.missing_paths)
        return replace(moved, missing_paths=tuple(paths))
    return moved


@dataclass(frozen=True, slots=True)
class Move:
    """Puts the parts of one repository's scan below a folder, and marks them with the repository's name."""

    folder: str
    name: str
    own_name: str = ""  # by which a scan that holds several repositories knows the one at its root

    def scan(self, scan: Scan) -> Scan:
        return replace(
            scan,
            files=tuple(map(self._file, scan.files)),
            diagnostics=tuple(map(self._diagnostic, scan.diagnostics)),
            rules=tuple(map(self._placed, scan.rules)),
            upkeep=tuple(map(self._placed, scan.upkeep)),
            reviews=tuple(review._replace(path=self._path(review.path)) for review in scan.reviews),
            checks=tuple(map(self._check, scan.checks)),
            past=tuple(map(self._placed, scan.past)),
            missing_paths=tuple(within(self.name, path) for path in scan.missing_paths),
            other_logs=tuple(map(self._path, scan.other_logs)),
            likely_logs=tuple(map(self._path, scan.likely_logs)),
        )

    def _path(self, path: str) -> str:
        return within(self.folder, path)

    def _repository(self, earlier: str) -> str:
        if earlier in ("", self.own_name):
            return self.name
        return within(self.name, earlier)

    def _file(self, file: LogFile) -> LogFile:
        return replace(
            file,
            path=self._path(file.path),
            folder=self._path(file.folder),
            entries=tuple(map(self._placed, file.entries)),
            diagnostics=tuple(map(self._diagnostic, file.diagnostics)),
        )

    def _diagnostic(self, diagnostic: Diagnostic) -> Diagnostic:
        return replace(diagnostic, path=self._path(diagnostic.path))

    def _placed(self, part: Placed) -> Placed:
        return replace(part, path=self._path(part.path), repository=self._repository(part.repository))

    def _check(self, check: CheckRecord) -> CheckRecord:
        return check._replace(
            path=self._path(check.path),
            hits=tuple(hit._replace(path=self._path(hit.path)) for hit in check.hits),
            repository=self._repository(check.repository),
        )
