"""Accounts for every line of a log: it is in a lesson, or it was set aside for a reason."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from aggregator import markdown
from aggregator.lessons.advice import gives_an_order
from aggregator.lessons.dates import find_date
from aggregator.lessons.log import Complain, Cut, Log, Reason
from aggregator.lessons.titles import is_placeholder, without_leading_date
from aggregator.model import SetAside
from aggregator.text import plural

# In bytes. Less than the first is a note such as "Nothing yet".
_LEAST_IN_A_FILE = 60
_LEAST_IN_A_PART = 400
_LONGEST = {Reason.INTRODUCTION: 400, Reason.ABOUT: 4000, Reason.CODE: 1500}
# These reasons are guesses, so the author is told of them.
_DOUBTFUL = (Reason.UNKNOWN, Reason.NO_TOPIC)
# These go by a heading or a name alone. The author is told of a part that gives orders, or has this many bytes.
_PRESUMED = {Reason.PREFERENCES: 2000, Reason.TO_DO: 2000, Reason.GUIDE: 2000, Reason.MEMORY: 4000, Reason.WORK: 4000}
_LINES_LOOKED_AT = 100


class Account(NamedTuple):
    """How many lines of text are in lessons, and what became of the others."""

    lines_read: int
    set_aside: tuple[SetAside, ...]


class _Line(NamedTuple):
    at: int
    reason: Reason
    gap: int  # how many lessons come before it


def account_for(log: Log, cut: Cut, complain: Complain) -> Account:
    """The account of a log. What was passed over for no sure reason is complained of, unless it is little."""
    unread = list(_unread_lines(log, cut))
    if not _complain_of_dates(log, cut, unread, complain):
        if cut.lessons:
            _complain_of_parts(log, unread, complain)
        if cut.lessons or not _complain_of_file(log, unread, complain):
            _complain_of_presumed(log, unread, complain)
    first = {line.reason: line.at for line in reversed(unread)}
    counts = Counter(line.reason for line in unread)
    set_aside = (
        SetAside(reason.value, log.line_number(first[reason]), count) for reason, count in counts.most_common()
    )
    read = sum(sum(map(bool, map(str.strip, log.lines[each.start : each.end]))) for each in cut.lessons)
    return Account(read, tuple(set_aside))


def _gaps(log: Log, cut: Cut) -> Iterator[tuple[int, int]]:
    starts = [0, *(lesson.end for lesson in cut.lessons)]
    return zip(starts, [*(lesson.start for lesson in cut.lessons), len(log.lines)], strict=True)


def _unread_lines(log: Log, cut: Cut) -> Iterator[_Line]:
    """The lines outside every lesson. Headings, rules and the headers of tables only lay the text out, and are none."""
    reasons: dict[int, Reason] = {}
    for aside in sorted(cut.asides, key=lambda aside: aside.start - aside.end):  # so that the narrowest stands
        reasons.update(dict.fromkeys(range(aside.start, aside.end), aside.reason))
    for gap, (start, end) in enumerate(_gaps(log, cut)):
        if start == end:
            continue
        layout = {at for heading in log.headings_in(start, end) for at in range(heading.at, heading.end)}
        for at in range(start, end):
            if not log.lines[at].strip() or at in layout:
                continue
            reason = reasons.get(at) or (Reason.TO_DO if is_placeholder(log.lines[at]) else Reason.UNKNOWN)
            if at in log.document.fenced:
                yield _Line(at, Reason.CODE if reason in _DOUBTFUL else reason, gap)
            elif not (markdown.is_rule(log.lines[at]) or any(map(markdown.is_delimiter_row, log.lines[at : at + 2]))):
                yield _Line(at, reason, gap)


def _complain_of_dates(log: Log, cut: Cut, unread: list[_Line], complain: Complain) -> bool:
    """Point out dated text in a standard file that has no lessons but its entries, and say whether there was any."""
    if not log.kind or not all(lesson.form.is_standard for lesson in cut.lessons):
        return False
    indexes = {line.at for line in unread if line.reason is Reason.INDEX}
    for start, end in _gaps(log, cut):
        for at in range(start, end):
            if log.lines[at] and at not in log.document.fenced and at not in indexes and find_date(log.lines[at][:500]):
                fix = "start each with a heading such as '## [LRN-20260301-001] title'"
                complain(at, "unread-text", f"dated text outside every entry is not counted; {fix}")
                return True
    return False


def _complain_of_file(log: Log, unread: list[_Line], complain: Complain) -> bool:
    """Point out a file with text but no lesson, and say whether it is one."""
    lines = _suspect(log, unread, (*_DOUBTFUL, Reason.WORK))
    least = _LEAST_IN_A_PART if any(line.reason is Reason.WORK for line in lines) else _LEAST_IN_A_FILE
    if _size(log, lines) < least:
        return False
    complain(lines[0].at, "unread-file", f"no lesson was found in this file; {_fix(log, lines)}")
    return True


def _complain_of_parts(log: Log, unread: list[_Line], complain: Complain) -> None:
    for _, together in groupby(_suspect(log, unread, _DOUBTFUL), key=lambda line: line.gap):
        lines = list(together)
        if _size(log, lines) >= _LEAST_IN_A_PART:
            what = f"no lesson was found in {plural(len(lines), 'line')} of text from here on"
            complain(lines[0].at, "unread-part", f"{what}; {_fix(log, lines)}")


def _complain_of_presumed(log: Log, unread: list[_Line], complain: Complain) -> None:
    presumed = (line for line in unread if line.reason in _PRESUMED)
    for (_, reason), together in groupby(presumed, key=lambda line: (line.gap, line.reason)):
        lines = list(together)
        size = _size(log, lines)
        if size >= _PRESUMED[reason] or (size >= _LEAST_IN_A_PART and _mostly_give_orders(log, lines)):
            what = f"{plural(len(lines), 'line')} of text from here on went unread, as {reason.value}"
            complain(lines[0].at, "unread-part", f"{what}; {_fix(log, lines)}")


def _mostly_give_orders(log: Log, lines: list[_Line]) -> bool:
    texts = [markdown.without_marker(log.lines[line.at]) for line in lines[:_LINES_LOOKED_AT]]
    return len(texts) > 1 and sum(gives_an_order(without_leading_date(text)) for text in texts) * 2 > len(texts)


def _suspect(log: Log, unread: list[_Line], reasons: tuple[Reason, ...]) -> list[_Line]:
    """The lines that have one of these reasons, and those of an introduction, a guide or a sample that is too long."""
    for reason, longest in _LONGEST.items():
        examples = () if reason is Reason.CODE else log.document.fenced
        if _size(log, [line for line in unread if line.reason is reason and line.at not in examples]) > longest:
            reasons = (*reasons, reason)
    return [line for line in unread if line.reason in reasons]


def _size(log: Log, lines: list[_Line]) -> int:
    """Their bytes, less placeholders and the lines of a legend such as `**Areas**: docs | tests | infra`."""
    texts = (log.lines[line.at].strip("-*> ") for line in lines)
    prose = (text for text in texts if not is_placeholder(text) and not (":" in text[:30] and text.count(" | ") >= 2))
    return sum(len(text.encode()) for text in prose)


def _fix(log: Log, lines: list[_Line]) -> str:
    """How to make lessons of these lines, in the form that is nearest to them."""
    longest = max(lines, key=lambda line: len(log.lines[line.at]))
    if longest.reason is Reason.MEMORY:
        return "give it 'type: feedback' if it is a lesson"
    if longest.reason is Reason.GUIDE:
        return "move any lessons to a file such as LESSONS.md"
    if longest.reason in (Reason.NO_TOPIC, *_PRESUMED):
        return "put lessons under a heading such as '## Lessons', since this file also keeps other notes"
    if longest.reason is Reason.CODE:
        return "take any lessons out of the code fence"
    if log.lines[longest.at].lstrip().startswith("|"):
        return "name its table's columns as in '| Date | What went wrong | What to do instead |'"
    return "start each lesson with '- ', or put it under a heading such as '## 2026-03-01 Title'"
