"""Which lessons count, once some have left the logs."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from aggregator.analysis.model import Occurrence
from aggregator.model import PROMOTED_STATUSES, Entry, Moment


def still_counting(lessons: Sequence[Occurrence]) -> list[Occurrence]:
    """The lessons of one problem, less those that a person deleted, unless the problem has come back since.

    A promoted lesson stays, as the reason for its rule. So do repeats that were condensed into a lesson that stands.
    """
    standing = [each.entry for each in lessons if not each.is_deleted]
    if len(standing) == len(lessons):
        return list(lessons)
    newest = max(standing, key=_recency, default=None)
    condensed = _condensed(lessons, standing)
    counting = []
    for lesson in lessons:
        deleted_on = lesson.entry.gone and lesson.entry.gone.when
        is_back = newest and deleted_on and was_seen_after(newest, deleted_on)
        if _sums_up(lesson.entry, condensed):
            counting.append(lesson._replace(entry=replace(lesson.entry, restates=True)))
        elif is_back or not lesson.is_deleted or lesson.status in PROMOTED_STATUSES or lesson.entry.place in condensed:
            counting.append(lesson)
    return counting


def _condensed(lessons: Sequence[Occurrence], standing: Sequence[Entry]) -> dict[str, int | None]:
    """When each lesson left, by its place, if several were dropped as their log was rewritten and one was kept.

    An author who gives keys or counts has added them up already.
    """
    if not standing or any(entry.count > 1 for entry in standing):
        return {}
    found = {}
    for entry in (each.entry for each in lessons):
        if entry.gone and entry.gone.condensed and not entry.keys:
            found[entry.place] = entry.gone.when.instant if entry.gone.when else None
    return found if len(found) > 1 else {}


def _sums_up(entry: Entry, condensed: Mapping[str, int | None]) -> bool:
    """Whether a lesson came with the commit that dropped those others, and so tells of no new occasion."""
    return not entry.gone and bool(entry.commits) and entry.commits[0].instant in condensed.values()


def was_seen_after(entry: Entry, moment: Moment) -> bool:
    """Whether an entry was seen after a commit. Git orders them within one day, and an uncommitted entry is later."""
    if entry.last_seen and entry.last_seen.day != moment.day:
        return entry.last_seen.day > moment.day
    if not entry.commits or moment.instant is None:
        return True
    return entry.commits[-1].instant > moment.instant


def was_there(entry: Entry, promoted: Moment | None) -> bool:
    """Whether a lesson is older than a promotion, which saw it and left it out."""
    if not (promoted and entry.last_seen):
        return False
    if entry.last_seen.day != promoted.day or not entry.commits:
        return promoted.after(entry.last_seen)
    return promoted.instant is None or entry.commits[-1].instant < promoted.instant  # it may not be committed yet


def _recency(entry: Entry) -> tuple[bool, int, bool, int]:
    committed = entry.commits[-1].time if entry.commits else 0
    return entry.last_seen is None, entry.last_seen.day if entry.last_seen else 0, not entry.commits, committed
