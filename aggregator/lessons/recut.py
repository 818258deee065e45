"""Finds the lessons that a recorded decision means, where its ID was made when their text was cut in another way.

An ID is a digest of a lesson's words. A lesson is cut anew when its file grows into another shape, or when a release
reads that shape better. Its words are still there, so every other way of cutting them is tried for the ID.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace

from aggregator.errors import UserError
from aggregator.lessons.cutting import cut_log
from aggregator.lessons.dates import Dated, find_date
from aggregator.lessons.entries import id_from_text
from aggregator.lessons.files import Found, read_bytes
from aggregator.lessons.formats import FILE, JOURNAL
from aggregator.lessons.items import plain_items
from aggregator.lessons.log import Lesson, Log
from aggregator.lessons.reader import decode_log, read_lesson
from aggregator.lessons.sections import Section, recurring_labels, section_tree
from aggregator.model import Entry, LogFile

_ID_FROM_TEXT = re.compile(r"l-[0-9a-f]{8}(?=(?:-\d+)?$)")


def with_recut_ids(
    found: Iterable[Found], files: list[LogFile], past: Iterable[Entry], recorded: Iterable[str]
) -> list[LogFile]:
    """The files, where each lesson also has any of the `recorded` IDs that some of its text once had."""
    lost = {name for name in map(str.casefold, recorded) if _ID_FROM_TEXT.match(name)}
    if lost:
        lost.difference_update(*(entry.names for entry in (*past, *(each for file in files for each in file.entries))))
    if not lost:
        return files
    return [_with_ids(file, each, lost) for each, file in zip(found, files, strict=True)]


def _with_ids(file: LogFile, found: Found, lost: Collection[str]) -> LogFile:
    if all(entry.editable for entry in file.entries):
        return file  # their decisions are written in the log
    text = decode_log(read_bytes(found))
    log = Log(text, file.path)
    spans = [lesson.span for lesson in cut_log(log).lessons]
    starts, ends = [start for start, _ in spans], [max(end, start + 1) for start, end in spans]
    heirs: dict[int, list[str]] = {}
    for name, (start, end) in _spans_named(
        lost, [log, Log(text, file.path, unfold=False)] if log.is_unfolded else [log]
    ):
        for first_line in starts[bisect_right(ends, start) : bisect_left(starts, end)]:
            heirs.setdefault(first_line + 1, []).append(name)
    entries = (
        replace(entry, former_ids=tuple(dict.fromkeys((*heirs[entry.line], *entry.former_ids))))
        if entry.line in heirs
        else entry
        for entry in file.entries
    )
    return replace(file, entries=tuple(entries))


def _spans_named(lost: Collection[str], logs: list[Log]) -> Iterator[tuple[str, tuple[int, int]]]:
    """Each lost ID that some cut gives, with that cut's lines. The `-2` after a twin's ID is no part of the digest."""
    by_digest: dict[str, list[str]] = {}
    for name in sorted(lost):
        by_digest.setdefault(name[: len("l-00000000")], []).append(name)
    for lesson in (each for log in logs for each in _every_cut(log)):
        entry = read_lesson(lesson)
        # Its own number, or its own date, may once have been taken for part of its text.
        days = (entry.logged, lesson.date_above.moment if lesson.date_above else None)
        for made in dict.fromkeys([entry.id, *(id_from_text(entry.evidence, day) for day in days)]):
            yield from ((name.replace("l", "L"), lesson.span) for name in by_digest.get(made.casefold(), ()))


def _every_cut(log: Log) -> Iterator[Lesson]:
    """The whole file, each heading with its text, and each bullet with what hangs under it."""
    yield Lesson(log, FILE, 0, len(log.lines))
    try:
        root = section_tree(log, ())
    except UserError:
        return  # it is too large to have been cut in these ways
    yield from _cuts_of(root, find_date(log.stem), recurring_labels(root))


def _cuts_of(section: Section, date: Dated | None, recurring: frozenset[str]) -> Iterator[Lesson]:
    if section.level:
        yield Lesson(section.log, JOURNAL, section.start, section.end, date)
    date = section.title.date or date
    yield from plain_items(section, date, recurring)
    for child in section.children:
        yield from _cuts_of(child, date, recurring)
