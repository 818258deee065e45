"""A file's bytes as entries and diagnostics."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from aggregator.lessons.accounts import account_for
from aggregator.lessons.cutting import cut_log
from aggregator.lessons.decoding import clean, decode, encoding_fault
from aggregator.lessons.entries import make_entry
from aggregator.lessons.log import Complain, Lesson, Log
from aggregator.model import Diagnostic, Entry, Progress, SetAside, silent

__all__ = ["Lesson", "decode_log", "read_file", "read_lesson", "read_log", "split_log"]


class Reading(NamedTuple):
    """What one file holds, as a `LogFile` has it."""

    entries: tuple[Entry, ...]
    diagnostics: tuple[Diagnostic, ...]
    form: str
    lines_read: int
    set_aside: tuple[SetAside, ...]


def decode_log(data: bytes) -> str:
    """The clean text of a log, line for line."""
    return clean(decode(data))


def split_log(text: str, path: str) -> list[Lesson]:
    """The lessons in a clean text, in order."""
    return cut_log(Log(text, path)).lessons


def read_lesson(lesson: Lesson) -> Entry:
    """One lesson's entry."""
    return _entry(lesson, lambda *_: None)


def read_log(data: bytes, path: str, progress: Progress = silent) -> tuple[tuple[Entry, ...], tuple[Diagnostic, ...]]:
    """A file's entries and diagnostics."""
    return read_file(data, path, progress)[:2]


def read_file(data: bytes, path: str, progress: Progress = silent) -> Reading:
    """What a file holds. No fault in an entry stops the reading; only a file past the limits is refused."""
    text = decode_log(data)
    log = Log(text, path)
    diagnostics: list[Diagnostic] = []
    if fault := encoding_fault(data, text):
        diagnostics.append(Diagnostic(path, fault[0] + 1, "not-utf8", fault[1]))

    def complain(at: int, code: str, message: str) -> None:
        if code != "not-utf8" or all(each.code != code for each in diagnostics):  # once is enough for a file
            diagnostics.append(Diagnostic(path, log.line_number(at), code, message))

    cut = cut_log(log)
    entries: list[Entry] = []
    for lesson in cut.lessons:
        if len(entries) % 500 == 0:
            progress(f"reading {path}:{lesson.line}")
        entries.append(_entry(lesson, complain))
    _check_markdown(log, complain)
    account = account_for(log, cut, complain)
    forms = Counter(lesson.form.name for lesson in cut.lessons)
    commonest = max(forms, key=forms.__getitem__, default="")
    return Reading(tuple(_with_distinct_ids(entries)), tuple(diagnostics), commonest, *account)


def _entry(lesson: Lesson, complain: Complain) -> Entry:
    return make_entry(lesson, lesson.parts(), complain)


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
