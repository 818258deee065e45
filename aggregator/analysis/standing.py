"""Where a problem stands: the verdict by the rules for keys, and the kind that a person is shown."""

from collections.abc import Sequence
from typing import NamedTuple

from aggregator.analysis.closings import MOST_DAYS_IN_A_COMMIT
from aggregator.analysis.lookalikes import Lookalikes
from aggregator.analysis.model import Criteria, Occurrence, Outcome, Tally, highest_priority
from aggregator.analysis.sureness import SURE, sureness

_MOST_DAYS_OF_AN_INCIDENT = 3  # on which its lessons may be dated


class Evidence(NamedTuple):
    """What is known of one problem."""

    key: str
    members: Sequence[Occurrence]
    group: Lookalikes
    verdict: str
    strict: Tally
    loose: Tally
    is_repeat: bool
    is_reviewed: bool
    sureness: int  # of the lessons in the loose count
    outcome: Outcome | None


def verdict_on(counted: Tally, criteria: Criteria) -> str:
    """The list of patterns that holds a key with this count."""
    if not counted.live:
        return "history"
    if not counted.window.misses(criteria.threshold):
        return "promotion_ready"
    if _is_stale(counted, criteria):
        return "stale"
    if counted.recurrences >= 2 or counted.reopened or highest_priority(counted.occurrences) in ("critical", "high"):
        return "approaching"
    return "watching"


def kind_of(known: Evidence) -> tuple[str, Tally]:
    """The most pressing kind that a problem earns, and the count that earns it."""
    strict, loose = known.strict, known.loose
    loose_says_more = known.is_repeat and loose.recurrences > strict.recurrences
    if known.verdict == "promotion_ready":
        return "ready", strict
    if _came_back(known):
        return "came_back", loose if loose_says_more else strict
    if loose_says_more and occasions(loose) > 1 and (known.sureness >= SURE or _share_the_key(known)):
        return "repeat", loose
    if known.is_repeat and known.is_reviewed and occasions(strict) > 1:
        return "repeat", strict
    if known.verdict == "approaching":
        return "approaching", strict
    if known.verdict == "stale":
        return "stale", strict
    if loose_says_more:
        return "possible", loose
    return ("watching" if strict.live else "closed"), strict


def breaks(outcome: Outcome | None) -> list[Occurrence]:
    """The lessons that broke a rule, closed ones too."""
    if not outcome:
        return []
    return [*outcome.seen_since, *outcome.similar_since]


def occasions(counted: Tally) -> int:
    """How many tasks met a problem, or on how many days where tasks are unknown. A summary of lessons adds none."""
    sightings = [sighting for each in counted.live if not each.occurrence.entry.restates for sighting in each.sightings]
    tasks = {each.task for each in sightings if each.task}
    if len(tasks) > 1:
        return len(tasks)
    days = {each.day for each in sightings if each.day}
    if len(days) > 1 and (not all(each.task for each in sightings) or counted.in_bulk or _was_imported(counted)):
        return len(days)
    return 1


def _is_stale(counted: Tally, criteria: Criteria) -> bool:
    """Whether the key has been neither seen nor validated for long."""
    if counted.last_seen is None:
        return False
    last_heard_of = counted.last_seen
    for occurrence in counted.occurrences:
        for record in occurrence.records:
            if record.validated and record.validated.day <= criteria.today:
                last_heard_of = max(last_heard_of, record.validated.day)
    return criteria.today - last_heard_of >= criteria.stale_days


def _came_back(known: Evidence) -> bool:
    """A key that was reopened long ago is merely stale, and a sighting that was dismissed needs no more thought."""
    if known.outcome and known.outcome.hits and known.outcome.verdict == "broken":
        return True
    unanswered = [each for each in breaks(known.outcome) if each.status != "wont_fix" and not each.is_deleted]
    if known.verdict == "stale":
        return any(not each.entry.keys for each in unanswered)
    if unanswered or known.strict.reopened:
        return True
    has_a_new_lookalike = any(not each.entry.keys for each in known.loose.occurrences)
    may_be_back = known.is_repeat and known.loose.reopened and has_a_new_lookalike
    return may_be_back and sureness(known.members, known.group, known.loose) >= SURE


def _share_the_key(known: Evidence) -> bool:
    return all(known.key in each.entry.keys for each in known.loose.occurrences)


def _was_imported(counted: Tally) -> bool:
    """Whether one commit brought lessons from many or distant days. It then says nothing of their tasks."""
    entries = [each.entry for each in counted.occurrences]
    if any(entry.tasks or entry.sessions or not entry.commits for entry in entries):
        return False
    days = [sighting.day for each in counted.live for sighting in each.sightings if sighting.day]
    are_far_apart = max(days) - min(days) > MOST_DAYS_IN_A_COMMIT or counted.days > _MOST_DAYS_OF_AN_INCIDENT
    return are_far_apart and len({entry.commits[0].id for entry in entries}) == 1
