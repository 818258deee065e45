"""Whether each promoted rule worked."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import compress

from aggregator.analysis.closings import Closings
from aggregator.analysis.decisions import Decisions
from aggregator.analysis.model import Criteria, Event, ExistingRule, Occurrence, Outcome, records_of
from aggregator.analysis.occurrences import last_promotion
from aggregator.analysis.past import was_seen_after
from aggregator.analysis.sightings import live_sightings
from aggregator.model import PROMOTED_STATUSES, CheckRecord, Moment, earliest

DAYS_TO_HOLD = 14


class Outcomes:
    """Judges promotions by all that the logs, their history and the checks show, whatever the scan filters out."""

    def __init__(
        self, occurrences: Sequence[Occurrence], checks: Iterable[CheckRecord], decisions: Decisions, criteria: Criteria
    ) -> None:
        self._checks = {(check.repository, check.key): check for check in checks}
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
        check = self._checks.get((promotion.repository, key))
        hits = [hit for hit in check.hits if hit.when.day <= self._criteria.today] if check else []
        commits = [moment for moment in check.relevant if moment.day <= self._criteria.today] if check else []
        seen = [each.entry.last_seen for each in (*here, *keyless) if each.entry.last_seen]
        first = _first_in_force(here, self._decisions.promotions(key, with_retired=False), rule, promotion)
        outcome = Outcome(
            verdict="",
            promoted_on=promotion.moment.day,
            days=max(self._criteria.today - promotion.moment.day, 0),
            before=sum(each.entry.count for each in here) - sum(counts),
            since=sum(counts),
            seen_since=tuple(compress(here, counts)),
            similar_since=tuple(sorted(similar, key=lambda each: each.entry.order)),
            broke_on=_last_day_between([*seen, *(hit.when for hit in hits)], first, promotion.moment),
            check=check,
            hits=tuple(hit for hit in hits if hit.when.after(promotion.moment)),
            commits_checked=sum(moment.after(promotion.moment) for moment in commits),
        )
        return outcome._replace(verdict=self._verdict(key, outcome, rule, promotion))

    def _verdict(self, key: str, outcome: Outcome, rule: ExistingRule | None, promotion: Event) -> str:
        if self._decisions.is_retired(key):
            return "retired"
        if outcome.since or outcome.similar_since or outcome.hits:
            return "broken"
        if rule is None:
            return "not_found"
        was_put_to_the_test = outcome.commits_checked or self._last_logged[promotion.repository] > outcome.promoted_on
        if outcome.days < DAYS_TO_HOLD or not was_put_to_the_test:
            return "too_early"
        return "held_after_break" if outcome.broke_on else "held"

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
        moments = [record.promoted for record in records_of(lessons) if record.promoted]
    if rule and (written := rule.rule.since):
        arrivals = [tracker.arrived for tracker in rule.rule.trackers if tracker.arrived]
        if arrivals and earliest(arrivals).after(written):
            moments.append(written)  # a person wrote the rule, and it was linked to its lessons later
    return earliest([promotion.moment, *moments])


def _last_day_between(moments: Iterable[Moment], first: Moment, last: Moment) -> int | None:
    return max((moment.day for moment in moments if moment.after(first) and not moment.after(last)), default=None)
