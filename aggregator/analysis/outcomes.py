"""Whether each promoted rule worked."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, compress

from aggregator.analysis.closings import Closings
from aggregator.analysis.likeness.groups import Group
from aggregator.analysis.model import Event, Occurrence, Outcome, Pattern
from aggregator.analysis.occurrences import events_of, last_promotion
from aggregator.analysis.patterns import Criteria
from aggregator.analysis.sightings import live_sightings
from aggregator.model import PROMOTED_STATUSES

DAYS_TO_HOLD = 14


class Outcomes:
    """Judges promotions by all that the logs hold, whatever the scan filters out."""

    def __init__(self, occurrences: Sequence[Occurrence], groups: Iterable[Group], criteria: Criteria) -> None:
        self._criteria = criteria
        self._last_logged = _last_logged(occurrences, criteria.today)
        self._keyless_lookalikes: dict[str, list[list[Occurrence]]] = defaultdict(list)
        for group in groups:
            members = [occurrences[at] for at in group.members]
            keyless = [each for each in members if not each.entry.keys and each.status not in PROMOTED_STATUSES]
            for key in {key for each in members for key in each.entry.keys}:
                self._keyless_lookalikes[key].append(keyless)

    def find(self, patterns: Iterable[Pattern], keyed: Mapping[str, Sequence[Occurrence]]) -> dict[str, Outcome]:
        """The outcome of each pattern's latest promotion, by key."""
        outcomes = {}
        for pattern in patterns:
            if promotion := last_promotion(events_of(keyed[pattern.key])):
                outcomes[pattern.key] = self._outcome(pattern, keyed[pattern.key], promotion)
        return outcomes

    def _outcome(self, pattern: Pattern, keyed: Sequence[Occurrence], promotion: Event) -> Outcome:
        here = [each for each in keyed if promotion.repository in each.repositories]
        closings = Closings(here, [promotion])
        counts = [self._sightings_since(each, closings, promotion) for each in here]
        since = sum(counts)
        lookalikes = chain.from_iterable(self._keyless_lookalikes[pattern.key])
        similar = [each for each in lookalikes if _came_since(each, closings, promotion)]
        days = max(self._criteria.today - promotion.moment.day, 0)
        if since or similar:
            verdict = "broken"
        elif pattern.remedy.existing is None:
            verdict = "not_found"
        elif days < DAYS_TO_HOLD or self._last_logged[promotion.repository] <= promotion.moment.day:
            verdict = "too_early"
        else:
            verdict = "held"
        return Outcome(
            verdict=verdict,
            promoted_on=promotion.moment.day,
            days=days,
            before=sum(each.entry.count for each in here) - since,
            since=since,
            seen_since=tuple(compress(here, counts)),
            similar_since=tuple(sorted(similar, key=lambda each: each.entry.order)),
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
    """The day of the promotion counts: `promote` closes every lookalike, so an open one of that day came later."""
    entry = lookalike.entry
    if not entry.last_seen or entry.repository != promotion.repository:
        return False
    if entry.last_seen == entry.first_seen and closings.is_promoted_incident(entry):
        return False
    return not promotion.moment.after(entry.last_seen)
