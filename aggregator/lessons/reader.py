"""A file's bytes as entries and diagnostics."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from aggregator.errors import UserError
from aggregator.lessons.dates import find_date
from aggregator.lessons.decoding import clean, decode, encoding_fault
from aggregator.lessons.entries import make_entry
from aggregator.lessons.formats import FORM_NAMES, form_named
from aggregator.lessons.log import Complain, Lesson, Log, file_kind
from aggregator.model import MAX_ENTRIES, Diagnostic, Entry, Progress, silent

__all__ = ["Lesson", "decode_log", "file_kind", "read_file", "read_lesson", "read_log", "split_log"]

MAX_LINES = 2_000_000


class Reading(NamedTuple):
    """What one file holds. Its form is empty where it has no entries."""

    entries: tuple[Entry, ...]
    diagnostics: tuple[Diagnostic, ...]
    form: str


def decode_log(data: bytes) -> str:
    """The clean text of a log, line for line."""
    return clean(decode(data))


def split_log(text: str, path: str, form: str = "") -> list[Lesson]:
    """The lessons in a clean text, in order. Unless a form is named, it is recognised."""
    log = _scanned(text, path)
    return _split(log, form or _recognise(log))


def read_lesson(lesson: Lesson, path: str = "") -> Entry:
    """One lesson's entry. `path` replaces that of its log."""
    entry = _entry(lesson, lambda *_: None)
    if path in ("", entry.path):
        return entry
    return replace(entry, path=path)


def read_log(data: bytes, path: str, progress: Progress = silent) -> tuple[tuple[Entry, ...], tuple[Diagnostic, ...]]:
    """A file's entries and diagnostics."""
    entries, diagnostics, _ = read_file(data, path, progress)
    return entries, diagnostics


def read_file(data: bytes, path: str, progress: Progress = silent) -> Reading:
    """What a file holds. No fault in an entry stops the reading; only a file past the limits is refused."""
    diagnostics = []

    def complain(at: int, code: str, message: str) -> None:
        diagnostics.append(Diagnostic(path, at + 1, code, message))

    text = decode_log(data)
    if fault := encoding_fault(data, text):
        complain(fault[0], "not-utf8", fault[1])
    log = _scanned(text, path)
    form = _recognise(log)
    lessons = _split(log, form)
    entries: list[Entry] = []
    for lesson in lessons:
        if len(entries) % 500 == 0:
            progress(f"reading {path}:{lesson.start + 1}")
        entries.append(_entry(lesson, complain))
    _check_markdown(log, complain)
    _check_unread(log, form, lessons, complain)
    return Reading(tuple(_with_distinct_ids(entries)), tuple(diagnostics), form)


def _scanned(text: str, path: str) -> Log:
    if text.count("\n") > MAX_LINES:
        raise UserError(f"{path} has more than {MAX_LINES:,} lines; split it, or move it out of the logs")
    return Log(text, path)


def _recognise(log: Log) -> str:
    """The name of the log's form, or "". Entries with IDs are read even from a README."""
    for name in FORM_NAMES:
        if form_named(name).recognise(log):
            return name
        if name == "entries" and _is_not_a_log(log):
            break
    return ""


def _is_not_a_log(log: Log) -> bool:
    from aggregator.lessons.names import is_not_a_log  # a run that meets only entries with IDs never needs it

    return is_not_a_log(log)


def _split(log: Log, form: str) -> list[Lesson]:
    if not form:
        return []
    lessons = list(islice(form_named(form).split(log), MAX_ENTRIES + 1))
    if form == "entries":
        lessons = _with_other_lessons(log, lessons)
    if len(lessons) > MAX_ENTRIES:
        raise UserError(f"{log.path} has more than {MAX_ENTRIES:,} entries; move old ones out of the logs")
    return lessons


def _with_other_lessons(log: Log, entries: list[Lesson]) -> list[Lesson]:
    """Outside `.learnings/`, a few headings with a date or an ID do not hide the many lessons that have none."""
    covered = sum(entry.end - entry.start for entry in entries)
    if ".learnings" in log.folders or covered > len(log.lines) * 3 / 4 or _is_not_a_log(log):
        return entries
    taken = {at for entry in entries for at in range(entry.start, entry.end)}
    others = [each for each in form_named("journal").split(log) if taken.isdisjoint(range(each.start, each.end))]
    if len(others) < 3:
        return entries
    return sorted([*entries, *others], key=lambda lesson: lesson.start)


def _entry(lesson: Lesson, complain: Complain) -> Entry:
    return make_entry(lesson, form_named(lesson.form).read(lesson), complain)


def _with_distinct_ids(entries: list[Entry]) -> Iterable[Entry]:
    """The same words twice in one file are two lessons, so the second one's ID ends in `-2`."""
    seen: Counter[str] = Counter()
    for entry in entries:
        if entry.id_from_text:
            seen[entry.id] += 1
            if seen[entry.id] > 1:
                yield replace(entry, id=f"{entry.id}-{seen[entry.id]}")
                continue
        yield entry


def _check_markdown(log: Log, complain: Complain) -> None:
    for at in log.document.unclosed:
        complain(at, "unclosed-fence", "this fence or comment is not closed, so it hides nothing; close it")
    for at in log.document.conflicts:
        complain(at, "merge-conflict", "a merge conflict was committed, and both sides are read; resolve it")


def _check_unread(log: Log, form: str, lessons: list[Lesson], complain: Complain) -> None:
    """Point out dated text outside a standard file's entries, or else a file whose prose gave no entry."""
    if log.kind and form in ("", "entries") and (at := _first_dated_line(log, lessons)) is not None:
        fix = "start each with a heading such as '## [LRN-20260301-001] title'"
        complain(at, "unread-text", f"dated text outside every entry is not counted; {fix}")
    elif not lessons and not _is_not_a_log(log):
        from aggregator.lessons.unread import unread_prose

        if unread := unread_prose(log):
            complain(unread[0], "unread-file", f"no lesson was found in this file; {unread[1]}")


def _first_dated_line(log: Log, lessons: list[Lesson]) -> int | None:
    """The first line outside every lesson, fence and comment that holds a date."""
    starts = [0, *(lesson.end for lesson in lessons)]
    ends = [*(lesson.start for lesson in lessons), len(log.lines)]
    for start, end in zip(starts, ends, strict=True):
        for at in range(start, end):
            if log.lines[at] and at not in log.document.fenced and find_date(log.lines[at][:500]):
                return at
    return None
