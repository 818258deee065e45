"""Puts the scans of several repositories side by side, as if their folders had been scanned together."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain
from typing import TypeVar

from aggregator.model import Diagnostic, Entry, LogFile, Origin, Rule, Scan, Upkeep
from aggregator.review.model import Review

# For each path in a report: the address of its repository, and its path there.
Sources = dict[str, tuple[str, str]]
# A value that has a path and a repository.
Placed = TypeVar("Placed", Entry, Rule, Upkeep)


def merge_scans(scans: Iterable[Scan]) -> tuple[Scan, Sources]:
    """One scan, and where each of its logs and instruction files came from. The order of the scans does not matter."""
    unique = _unique(scans)
    files: dict[str, LogFile] = {}
    rules: dict[str, list[Rule]] = {}
    diagnostics: list[Diagnostic] = []
    missing_paths: set[str] = set()
    other_logs: set[str] = set()
    likely_logs: set[str] = set()
    past: dict[str, Entry] = {}
    upkeep: list[Upkeep] = []
    reviews: dict[str, Review] = {}
    sources: Sources = {}
    # Where two scans of one repository hold the same file, the first one's stands.
    for scan, name in zip(unique, _names(unique), strict=True):
        moved = _moved(scan, name)
        for file in moved.files:
            files.setdefault(file.path, file)
        for path, of_file in _by_path(moved.rules).items():
            rules.setdefault(path, of_file)
        diagnostics += moved.diagnostics
        missing_paths.update(moved.missing_paths)
        other_logs.update(within(name, path) for path in scan.other_logs)
        likely_logs.update(within(name, path) for path in scan.likely_logs)
        past = {entry.place: entry for entry in moved.past} | past
        upkeep += moved.upkeep
        reviews |= {review.path: review for review in moved.reviews if review.path not in reviews}
        for path, source in sources_of(scan).items():
            sources.setdefault(within(name, path), source)
    all_rules = chain.from_iterable(rules.values())
    merged = Scan(
        origin=Origin(),
        files=tuple(files[path] for path in sorted(files)),
        diagnostics=tuple(diagnostics),
        lineage=_lineage(unique),
        rules=by_repository(all_rules),
        upkeep=tuple(dict.fromkeys(upkeep)),
        reviews=tuple(reviews.values()),
        past=tuple(past.values()),
        missing_paths=tuple(sorted(missing_paths)),
        other_logs=tuple(sorted(other_logs - files.keys())),
        likely_logs=tuple(sorted(likely_logs - files.keys())),
    )
    return merged, sources


def sources_of(scan: Scan) -> Sources:
    """The address and path of each log and instruction file of one scan."""
    parts: tuple[LogFile | Entry | Rule | Upkeep, ...] = (*scan.files, *scan.past, *scan.rules, *scan.upkeep)
    return {part.path: (scan.origin.url, part.path) for part in parts}


def within(folder: str, path: str) -> str:
    """The path below a folder, or the path alone where the folder is ""."""
    if folder:
        return f"{folder}/{path}"
    return path


def by_repository(rules: Iterable[Rule]) -> tuple[Rule, ...]:
    """The rules sorted by repository, each repository's in the order that they came in."""
    return tuple(sorted(rules, key=lambda rule: rule.repository))


def _by_path(rules: Iterable[Rule]) -> dict[str, list[Rule]]:
    grouped: dict[str, list[Rule]] = {}
    for rule in rules:
        grouped.setdefault(rule.path, []).append(rule)
    return grouped


def _lineage(scans: Sequence[Scan]) -> str:
    if all(scan.lineage == "git" for scan in scans):
        return "git"
    return "declared"


def _unique(scans: Iterable[Scan]) -> list[Scan]:
    """The scans without duplicates, sorted by name and then by content. One with history precedes one without."""
    by_identity = {_identity(scan): scan for scan in scans}
    return [by_identity[identity] for identity in sorted(by_identity)]


def _identity(scan: Scan) -> tuple[str, str, bool, str]:
    files = [(file.path, file.digest, [entry.commits for entry in file.entries]) for file in scan.files]
    content = repr((files, replace(scan, files=())))
    return scan.origin.name, scan.origin.url, scan.lineage != "git", content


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
    move = _Move(scan, name)
    return replace(
        scan,
        files=tuple(map(move.file, scan.files)),
        diagnostics=tuple(map(move.diagnostic, scan.diagnostics)),
        rules=tuple(map(move.placed, scan.rules)),
        upkeep=tuple(map(move.placed, scan.upkeep)),
        reviews=tuple(review._replace(path=within(name, review.path)) for review in scan.reviews),
        past=tuple(map(move.placed, scan.past)),
        missing_paths=tuple(map(move.missing_path, scan.missing_paths)),
    )


class _Move:
    """Gives each part of one scan as it stands in a merge. The scan may itself hold several repositories."""

    def __init__(self, scan: Scan, name: str) -> None:
        self.name = name
        self.own_name = scan.origin.name
        self.holds_several = any(entry.repository for file in scan.files for entry in file.entries)

    def repository(self, earlier: str) -> str:
        if earlier in ("", self.own_name):
            return self.name
        return within(self.name, earlier)

    def file(self, file: LogFile) -> LogFile:
        return replace(
            file,
            path=within(self.name, file.path),
            folder=within(self.name, file.folder),
            entries=tuple(map(self.placed, file.entries)),
            diagnostics=tuple(map(self.diagnostic, file.diagnostics)),
        )

    def diagnostic(self, diagnostic: Diagnostic) -> Diagnostic:
        return replace(diagnostic, path=within(self.name, diagnostic.path))

    def placed(self, part: Placed) -> Placed:
        return replace(part, path=within(self.name, part.path), repository=self.repository(part.repository))

    def missing_path(self, path: str) -> str:
        if self.holds_several:
            path = path.removeprefix(f"{self.own_name}/")
        return within(self.name, path)
