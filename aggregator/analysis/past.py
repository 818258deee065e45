"""Which lessons count, once some have left the logs."""

from collections.abc import Sequence

from aggregator.analysis.model import Occurrence
from aggregator.model import PROMOTED_STATUSES, Entry, Moment


def still_counting(lessons: Sequence[Occurrence]) -> list[Occurrence]:
    """The lessons of one problem, less those that a person deleted, unless the problem has come back since.

    A promoted lesson stays, as the reason for its rule.
    """
    standing = [each.entry for each in lessons if not each.is_deleted]
    if len(standing) == len(lessons):
        return list(lessons)
    newest = max(standing, key=_recency, default=None)
    counting = []
    for lesson in lessons:
        deleted_on = lesson.entry.gone and lesson.entry.gone.when
        is_back = newest and deleted_on and was_seen_after(newest, deleted_on)
        if is_back or not lesson.is_deleted or lesson.status in PROMOTED_STATUSES:
            counting.append(lesson)
    return counting


def was_seen_after(entry: Entry, moment: Moment) -> bool:
    """Whether an entry was seen after a commit. Git orders them within one day, and an uncommitted entry is later."""
    if entry.last_seen and entry.last_seen.day != moment.day:
        return entry.last_seen.day > moment.day
    if not entry.commits or moment.instant is None:
        return True
    return entry.commits[-1].instant > moment.instant


def _recency(entry: Entry) -> tuple[bool, int, bool, int]:
    committed = entry.commits[-1].time if entry.commits else 0
    return entry.last_seen is None, entry.last_seen.day if entry.last_seen else 0, not entry.commits, committed
