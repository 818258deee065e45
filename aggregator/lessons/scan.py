"""Reads the logs under some paths, reusing what an earlier scan made of unchanged content."""

import hashlib
import os
import re
from collections import deque
from collections.abc import Iterable
from dataclasses import replace
from itertools import islice
from pathlib import Path

from aggregator.errors import UserError
from aggregator.lessons.files import Found, expand, find_logs, read_bytes, shown
from aggregator.lessons.places import usual_places
from aggregator.lessons.reader import decode_log, read_file, split_log
from aggregator.model import MAX_ENTRIES, Diagnostic, LogFile, Progress
from aggregator.settings import Settings

MAX_TOTAL_LINES = 5_000_000
MAX_KEYS = 100_000
SPARE_KEYS = 5_000
_DEFAULT_PATH = (".learnings",)
_NO_LOGS_ANYWHERE = (
    "there is no Markdown log here; run from the repository's root, name the folder that holds the logs, "
    "or start one with 'learning-aggregator init | git apply'"
)
_FILES_LOOKED_AT = 100
_BYTES_LOOKED_AT = 30_000
_ENTRY_HEADING = re.compile(rb"\n#{1,6}+ ?\W?(?:[A-Za-z]{2,5}+-\d|\d{4}-\d\d-\d\d)")


def read_logs(
    settings: Settings, earlier: Iterable[LogFile], progress: Progress
) -> tuple[list[Found], list[LogFile], list[Diagnostic]]:
    """The logs that the settings name, what each holds, and the diagnostics of the search for them."""
    found, diagnostics = _find(settings)
    return found, read_files(found, earlier, progress), diagnostics


def other_logs(settings: Settings) -> tuple[str, ...]:
    """The usual places that hold lessons, and that these settings leave unread although they name no other path."""
    if settings.path != _DEFAULT_PATH or _reads_usual_places(settings):
        return ()
    root = settings.root
    return tuple(shown(place, root) for place in usual_places(root) if _holds_lessons(root, place))


def _names_paths(settings: Settings) -> bool:
    return settings.is_set("path") or settings.path != _DEFAULT_PATH


def _reads_usual_places(settings: Settings) -> bool:
    return settings.discover or not (_names_paths(settings) or os.path.lexists(settings.root / ".learnings"))


def _find(settings: Settings) -> tuple[list[Found], list[Diagnostic]]:
    root = settings.root
    paths = expand(settings.path, root)
    places = usual_places(root) if _reads_usual_places(settings) else []
    if _names_paths(settings):
        return find_logs(root, paths, places)
    found, diagnostics = find_logs(root, [], [*paths, *places])
    if not found:
        diagnostics.append(Diagnostic(_DEFAULT_PATH[0], 1, "no-logs", _NO_LOGS_ANYWHERE))
    return found, diagnostics


def _holds_lessons(root: Path, place: Path) -> bool:
    """Whether the start of one of its first files has a lesson. A place that nobody asked for never stops a run."""
    try:
        for found in find_logs(root, [], [place])[0][:_FILES_LOOKED_AT]:
            with found.file.open("rb") as file:
                if split_log(decode_log(file.read(_BYTES_LOOKED_AT)), found.path):
                    return True
    except (UserError, OSError):
        return False
    return False


def read_files(found: Iterable[Found], earlier: Iterable[LogFile], progress: Progress) -> list[LogFile]:
    """One `LogFile` for each file found, in order."""
    known = {(file.path, file.digest): file for file in earlier}
    contents = deque((each, read_bytes(each)) for each in found)
    _check_before_reading([data for _, data in contents])
    files = []
    total = 0
    while contents:
        each, data = contents.popleft()  # so that a file's bytes are freed once it is read
        digest = hashlib.sha256(data).hexdigest()
        if file := known.get((each.path, digest)):
            files.append(replace(file, folder=each.folder))
        else:
            files.append(LogFile(each.path, each.folder, digest, *read_file(data, each.path, progress)))
        total += len(files[-1].entries)
        _check_count(total, MAX_ENTRIES, "entries")
    keys = {key for file in files for entry in file.entries for key in entry.keys}
    _check_count(len(keys), min(MAX_KEYS, SPARE_KEYS + 2 * total), f"different keys for {total:,} entries")
    return files


def _check_before_reading(contents: list[bytes]) -> None:
    _check_count(sum(data.count(b"\n") or data.count(b"\r") for data in contents), MAX_TOTAL_LINES, "lines")
    _check_count(_estimate(contents), MAX_ENTRIES, "entries")


def _estimate(contents: list[bytes]) -> int:
    """The headings that start with an ID or a date: a count that lets too many be refused before any is parsed."""
    if sum(data.count(b"\n#") for data in contents) <= MAX_ENTRIES:
        return 0
    return sum(1 for data in contents for _ in islice(_ENTRY_HEADING.finditer(data), MAX_ENTRIES + 1))


def _check_count(count: int, limit: int, unit: str) -> None:
    if count > limit:
        raise UserError(f"the logs are over the limit of {limit:,} {unit}; name fewer, or move old ones out")
