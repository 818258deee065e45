"""Whether each promoted rule worked."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import compress

from aggregator.analysis.closings import Closings
from aggregator.analysis.decisions import Decisions
from aggregator.analysis.model import Criteria, Event, ExistingRule, Occurrence, Outcome
from aggregator.analysis.occurrences import last_promotion
from aggregator.analysis.past import was_seen_after
from aggregator.analysis.sightings import live_sightings
from aggregator.model import PROMOTED_STATUSES, Moment, earliest

DAYS_TO_HOLD = 14


class Outcomes:
    """Judges promotions by all that the logs and their history hold, whatever the scan filters out."""

    def __init__(self, occurrences: Sequence[Occurrence], decisions: Decisions, criteria: Criteria) -> None:
        self._criteria = criteria
        self._decisions = decisions
        self._last_logged = _last_logged(occurrences, criteria.today)

    def find(self, key: str, lessons: Sequence[Occurrence], rule: ExistingRule | None) -> Outcome | None:
        """The outcome of a key's latest promotion, or None where it has had none."""
        keyed = [each for each in lessons if key in each.entry.keys]
        tracked = self._decisions.promotions(key)
        promotion = last_promotion(self._decisions.closing_events(key, keyed)) or last_promotion(tracked)
        if not promotion:
            return None
        here = [each for each in keyed if promotion.repository in each.repositories]
        keyless = [each for each in lessons if not each.entry.keys and each.entry.repository == promotion.repository]
        closings = Closings(here, [promotion])
        counts = [self._sightings_since(each, closings, promotion) for each in here]
        similar = [each for each in keyless if _came_since(each, closings, promotion)]
        broke_on = _last_break([*here, *keyless], _first_in_force(here, tracked, rule, promotion), promotion.moment)
        days = max(self._criteria.today - promotion.moment.day, 0)
        if self._decisions.is_retired(key):
            verdict = "retired"
        elif any(counts) or similar:
            verdict = "broken"
        elif rule is None:
            verdict = "not_found"
        elif days < DAYS_TO_HOLD or self._last_logged[promotion.repository] <= promotion.moment.day:
            verdict = "too_early"
        else:
            verdict = "held_after_break" if broke_on else "held"
        return Outcome(
            verdict=verdict,
            promoted_on=promotion.moment.day,
            days=days,
            before=sum(each.entry.count for each in here) - sum(counts),
            since=sum(counts),
            seen_since=tuple(compress(here, counts)),
            similar_since=tuple(sorted(similar, key=lambda each: each.entry.order)),
            broke_on=broke_on,
        )

    def _sightings_since(self, occurrence: Occurrence, closings: Closings, promotion: Event) -> int:
        entry = occurrence.entry
        if not entry.last_seen or entry.repository != promotion.repository:
            return 0
        # A promoted entry was there to be promoted, whatever its date says. Only a raised count is news.
        if entry.count == 1 and occurrence.status in PROMOTED_STATUSES:
            return 0
        return sum(each.times for each in live_sightings(entry, self._criteria.tasks, closings.boundary(entry)))


def _last_logged(occurrences: Iterable[Occurrence], today: int) -> dict[str, int]:
    """For each repository, the last day up to the scan date on which anything was seen."""
    last: dict[str, int] = defaultdict(int)
    for occurrence in occurrences:
        entry = occurrence.entry
        if entry.last_seen and last[entry.repository] < entry.last_seen.day <= today:
            last[entry.repository] = entry.last_seen.day
    return last


def _came_since(lookalike: Occurrence, closings: Closings, promotion: Event) -> bool:
    """The day of the promotion counts unless git says otherwise: `promote` closes every lookalike that is there."""
    entry = lookalike.entry
    if not entry.last_seen or lookalike.status in PROMOTED_STATUSES:
        return False
    if entry.last_seen == entry.first_seen and closings.is_promoted_incident(entry):
        return False
    return not promotion.moment.after(entry.last_seen) and was_seen_after(entry, promotion.moment)


def _first_in_force(
    lessons: Sequence[Occurrence], tracked: Sequence[Event], rule: ExistingRule | None, promotion: Event
) -> Moment:
    """When the rule first stood. Only written dates count, since an undated promotion may have come at any time."""
    moments = [each.moment for each in tracked if each.repository == promotion.repository]
    if not moments:
        moments = [record.promoted for each in lessons for record in each.records if record.promoted]
    if rule and (written := rule.rule.since):
        arrivals = [tracker.arrived for tracker in rule.rule.trackers if tracker.arrived]
        if arrivals and earliest(arrivals).after(written):
            moments.append(written)  # a person wrote the rule, and it was linked to its lessons later
    return earliest([promotion.moment, *moments])


def _last_break(lessons: Iterable[Occurrence], first: Moment, last: Moment) -> int | None:
    """The last day on which a lesson was seen between a rule's first promotion and its latest."""
    seen = [each.entry.last_seen for each in lessons if each.entry.last_seen]
    return max((moment.day for moment in seen if moment.after(first) and not moment.after(last)), default=None)
