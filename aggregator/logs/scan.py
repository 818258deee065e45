"""Reads the logs under some paths, reusing what an earlier scan made of unchanged content."""

import hashlib
from collections.abc import Iterable
from dataclasses import replace

from aggregator.errors import UserError
from aggregator.logs.files import Found, read_bytes
from aggregator.logs.reader import read_log
from aggregator.model import MAX_ENTRIES, LogFile, Progress


def read_files(found: Iterable[Found], earlier: Iterable[LogFile], progress: Progress) -> list[LogFile]:
    """One `LogFile` for each file found, in order."""
    known = {(file.path, file.digest): file for file in earlier}
    files = []
    total = 0
    for each in found:
        data = read_bytes(each)
        digest = hashlib.sha256(data).hexdigest()
        if file := known.get((each.path, digest)):
            files.append(_without_commits(replace(file, folder=each.folder)))
        else:
            files.append(LogFile(each.path, each.folder, digest, *read_log(data, each.path, progress)))
        total += len(files[-1].entries)
        if total > MAX_ENTRIES:
            raise UserError(f"the logs are over the limit of {MAX_ENTRIES:,} entries; name fewer folders")
    return files


def _without_commits(file: LogFile) -> LogFile:
    """The same content may have come by another history."""
    if not any(entry.commits for entry in file.entries):
        return file
    return replace(file, entries=tuple(replace(entry, commits=()) for entry in file.entries))
