"""Reads the logs under some paths, reusing what an earlier scan made of unchanged content."""

import hashlib
import re
from collections.abc import Iterable
from dataclasses import replace
from itertools import islice

from aggregator.errors import UserError
from aggregator.logs.files import Found, read_bytes
from aggregator.logs.reader import read_log
from aggregator.model import MAX_ENTRIES, LogFile, Progress

MAX_TOTAL_LINES = 5_000_000
_ENTRY_HEADING = re.compile(rb"\n#{1,6}+ ?\W?(?:[A-Za-z]{2,5}+-\d|\d{4}-\d\d-\d\d)")


def read_files(found: Iterable[Found], earlier: Iterable[LogFile], progress: Progress) -> list[LogFile]:
    """One `LogFile` for each file found, in order."""
    known = {(file.path, file.digest): file for file in earlier}
    contents = [(each, read_bytes(each)) for each in found]
    _check_count(sum(data.count(b"\n") or data.count(b"\r") for _, data in contents), MAX_TOTAL_LINES, "lines")
    _check_count(_estimate([data for _, data in contents]), MAX_ENTRIES, "entries")
    files = []
    total = 0
    for each, data in contents:
        digest = hashlib.sha256(data).hexdigest()
        if file := known.get((each.path, digest)):
            files.append(_without_commits(replace(file, folder=each.folder)))
        else:
            files.append(LogFile(each.path, each.folder, digest, *read_log(data, each.path, progress)))
        total += len(files[-1].entries)
        _check_count(total, MAX_ENTRIES, "entries")
    return files


def _estimate(contents: list[bytes]) -> int:
    """The headings that start with an ID or a date: a count that lets too many be refused before any is parsed."""
    if sum(data.count(b"\n#") for data in contents) <= MAX_ENTRIES:
        return 0
    return sum(1 for data in contents for _ in islice(_ENTRY_HEADING.finditer(data), MAX_ENTRIES + 1))


def _check_count(count: int, limit: int, unit: str) -> None:
    if count > limit:
        raise UserError(f"the logs are over the limit of {limit:,} {unit}; name fewer, or move old ones out")


def _without_commits(file: LogFile) -> LogFile:
    """The same content may have come by another history."""
    if not any(entry.commits for entry in file.entries):
        return file
    return replace(file, entries=tuple(replace(entry, commits=()) for entry in file.entries))
