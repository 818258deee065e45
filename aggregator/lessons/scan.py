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
from aggregator.lessons import likely
from aggregator.lessons.files import Found, expand, find_logs, read_bytes, shown
from aggregator.lessons.places import STANDARD_PLACE, usual_places
from aggregator.lessons.reader import read_file
from aggregator.lessons.withdrawal import superseded_among, with_withdrawn
from aggregator.model import MAX_ENTRIES, Diagnostic, LogFile, Progress
from aggregator.settings import Settings

MAX_TOTAL_LINES = 5_000_000
MAX_KEYS = 100_000
SPARE_KEYS = 5_000
_DEFAULT_PATH = (STANDARD_PLACE,)
_NO_LOGS_ANYWHERE = (
    "there is no Markdown log here; run from the repository's root, name the folder that holds the logs, "
    "or start one with 'learning-aggregator init | git apply'"
)
_FILES_LOOKED_AT = 100
_ENTRY_HEADING = re.compile(rb"\n#{1,6}+ ?\W?(?:[A-Za-z]{2,5}+-\d|\d{4}-\d\d-\d\d)")


def read_logs(
    settings: Settings, earlier: Iterable[LogFile], progress: Progress
) -> tuple[list[Found], list[LogFile], list[Diagnostic]]:
    """The logs that the settings name, what each holds, and the diagnostics of the search for them."""
    found, diagnostics = _find(settings)
    return found, read_files(found, earlier, progress), diagnostics


def other_logs(settings: Settings) -> tuple[str, ...]:
    """The usual places that hold lessons, and that these settings leave unread although they name no other path."""
    if settings.path != _DEFAULT_PATH or reads_usual_places(settings):
        return ()
    root = settings.root
    places = (place for place in usual_places(root) if place.name != STANDARD_PLACE)
    return tuple(shown(place, root) for place in places if _holds_lessons(root, place))


def likely_logs(settings: Settings, found: Iterable[Found]) -> tuple[str, ...]:
    """What else in git's index looks like a log, unless the settings say to look no further."""
    return likely.likely_logs(settings.root, found) if reads_usual_places(settings) else ()


def _names_paths(settings: Settings) -> bool:
    return settings.is_set("path") or settings.path != _DEFAULT_PATH


def reads_usual_places(settings: Settings) -> bool:
    """Whether a scan looks in the usual places. With no `.learnings/` and no path, it has nowhere else to look."""
    if _names_paths(settings):
        return bool(settings.discover)
    return settings.discover is not False or not os.path.lexists(settings.root / STANDARD_PLACE)


def _find(settings: Settings) -> tuple[list[Found], list[Diagnostic]]:
    root = settings.root
    places = usual_places(root) if reads_usual_places(settings) else []
    if _names_paths(settings):
        return find_logs(root, expand(settings.path, root), places)
    found, diagnostics = find_logs(root, [], places or [root / STANDARD_PLACE])
    if not found:
        diagnostics.append(Diagnostic(STANDARD_PLACE, 1, "no-logs", _NO_LOGS_ANYWHERE))
    return found, diagnostics


def _holds_lessons(root: Path, place: Path) -> bool:
    """Whether one of its first files starts with a lesson. A place that nobody asked for never stops a run."""
    try:
        files = find_logs(root, [], [place])[0][:_FILES_LOOKED_AT]
    except UserError:
        return False
    return any(likely.first_entries(found.file, found.path) for found in files)


def read_files(found: Iterable[Found], earlier: Iterable[LogFile], progress: Progress) -> list[LogFile]:
    """One `LogFile` for each file found, in order."""
    earlier = list(earlier)
    # What another file said of an entry may have changed, so such an entry's file is read again.
    marked = {path for path, _ in _superseded(earlier)}
    known = {(file.path, file.digest): file for file in earlier if file.path not in marked}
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
    places = _superseded(files)
    return [replace(file, entries=with_withdrawn(file.entries, places)) for file in files] if places else files


def _superseded(files: list[LogFile]) -> set[tuple[str, int]]:
    return superseded_among([entry for file in files for entry in file.entries])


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
