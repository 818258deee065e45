"""Cuts a log into its lessons, whichever forms it mixes, and says why the rest is none."""

from bisect import bisect_left
from itertools import islice

from aggregator.errors import UserError
from aggregator.lessons.formats import FILE
from aggregator.lessons.headed import find_entries, is_firm
from aggregator.lessons.log import Aside, Cut, Lesson, Log, Reason
from aggregator.lessons.names import why_no_log
from aggregator.lessons.outline import outline
from aggregator.lessons.single import is_one_lesson, opens_with_one_lesson
from aggregator.model import MAX_ENTRIES


def cut_log(log: Log) -> Cut:
    """The log's lessons, in order and without overlap. Entries with IDs are read even from a README."""
    headed = _within_limit(log, list(islice(find_entries(log), MAX_ENTRIES + 1)))
    if reason := why_no_log(log):
        told = [] if reason in (Reason.TEMPLATE, Reason.MEMORY) else _dated_with_advice(log, tuple(headed))
        return Cut(sorted([*headed, *told], key=lambda lesson: lesson.start), [Aside(0, len(log.lines), reason)])
    if not headed and is_one_lesson(log):
        return Cut([Lesson(log, FILE, 0, len(log.lines))], [])
    firm: list[Lesson] = []
    if headed and opens_with_one_lesson(log, headed[0].start):
        firm.append(Lesson(log, FILE, 0, headed[0].start))
    loose: list[Lesson] = []
    for entry in headed:
        (firm if is_firm(entry) else loose).append(entry)
    others, asides = outline(log, tuple(firm))
    lessons = sorted([*firm, *_with_loose_entries(others, loose)], key=lambda lesson: lesson.start)
    return Cut(_within_limit(log, lessons), asides)


def _within_limit(log: Log, lessons: list[Lesson]) -> list[Lesson]:
    if len(lessons) > MAX_ENTRIES:
        raise UserError(f"{log.path} has more than {MAX_ENTRIES:,} entries; move old ones out of the logs")
    return lessons


def _dated_with_advice(log: Log, taken: tuple[Lesson, ...]) -> list[Lesson]:
    """What an agent appended to its prompt, or to a guide, is plainly a lesson whatever the file is called."""
    found = (lesson for lesson in outline(log, taken).lessons if lesson.form.has_heading)
    return [lesson for lesson in found if (parts := lesson.parts()).date and parts.advice]


def _with_loose_entries(lessons: list[Lesson], loose: list[Lesson]) -> list[Lesson]:
    """A standard file's dated heading is one entry, unless it stands over several lessons, as a day's heading does."""
    starts, ends = [lesson.start for lesson in lessons], [lesson.end for lesson in lessons]
    kept = dict(enumerate(lessons))
    whole = []
    for entry in loose:
        overlapping = range(bisect_left(ends, entry.start + 1), bisect_left(starts, entry.end))
        if len(overlapping) < 2:
            whole.append(entry)
            for index in overlapping:
                kept.pop(index, None)
    return [*kept.values(), *whole]
