"""Puts the scans of several repositories side by side, as if their folders had been scanned together."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

from aggregator.model import Diagnostic, LogFile, Origin, Scan


def merge_scans(scans: Iterable[Scan]) -> tuple[Scan, dict[str, tuple[str, str]]]:
    """One scan, and for each of its paths the address of its repository and its path there. Order is no matter."""
    by_content = {_identity(scan): scan for scan in scans}
    unique = [by_content[identity] for identity in sorted(by_content)]
    files, diagnostics, sources = [], [], {}
    for scan, prefix in zip(unique, _prefixes(unique), strict=True):
        diagnostics += [_moved(each, prefix) for each in scan.diagnostics]
        for file in scan.files:
            if prefix + file.path not in sources:
                sources[prefix + file.path] = (scan.origin.url, file.path)
                files.append(_prefixed(file, prefix))
    lineage = "git" if all(scan.lineage == "git" for scan in unique) else "declared"
    return Scan(Origin(), tuple(sorted(files, key=lambda file: file.path)), tuple(diagnostics), lineage), sources


def _identity(scan: Scan) -> tuple[str, str, bool, tuple[tuple[str, str, str], ...]]:
    files = tuple((file.path, file.digest, str([entry.commits for entry in file.entries])) for file in scan.files)
    return scan.origin.name, scan.origin.url, scan.lineage != "git", files


def _prefixes(scans: Sequence[Scan]) -> list[str]:
    """Each scan's name as a folder, numbered where one name holds one path twice. One name alone needs none."""
    digests: dict[tuple[str, str], str] = {}
    clashes: Counter[str] = Counter()
    names = []
    for scan in scans:
        name = scan.origin.name or "repository"
        if any(digests.setdefault((name, file.path), file.digest) != file.digest for file in scan.files):
            clashes[name] += 1
            name = f"{name}~{clashes[name] + 1}"
        names.append(name)
    return [f"{name}/" for name in names] if len(set(names)) > 1 else [""] * len(names)


def _moved(diagnostic: Diagnostic, prefix: str) -> Diagnostic:
    return replace(diagnostic, path=prefix + diagnostic.path)


def _prefixed(file: LogFile, prefix: str) -> LogFile:
    path = prefix + file.path
    entries = tuple(replace(entry, path=path) for entry in file.entries) if prefix else file.entries
    return LogFile(path, prefix + file.folder, file.digest, entries, tuple(_moved(d, prefix) for d in file.diagnostics))
