"""Whether each promoted rule worked."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from aggregator.analysis.occurrences import Boundary
from aggregator.analysis.patterns import events_of, last_promotion
from aggregator.analysis.sightings import live_sightings
from aggregator.analysis.tasks import Tasks
from aggregator.model import PROMOTED_STATUSES, Event, Group, Occurrence, Outcome


def find_outcomes(
    keyed: Mapping[str, Sequence[Occurrence]], occurrences: Sequence[Occurrence], groups: Iterable[Group], tasks: Tasks
) -> dict[str, Outcome]:
    """For each promoted key: its sightings before and since, and the keyless entries since that look like it."""
    promotions = {key: event for key, group in keyed.items() if (event := last_promotion(events_of(group)))}
    similar: dict[str, list[Occurrence]] = defaultdict(list)
    for group in groups:
        members = [occurrences[index] for index in group.members]
        keyless = [each for each in members if not each.entry.keys and each.status not in PROMOTED_STATUSES]
        for key in promotions.keys() & {key for each in members for key in each.entry.keys}:
            similar[key] += [each for each in keyless if _not_before(each, promotions[key])]
    outcomes = {}
    for key, event in promotions.items():
        boundary = Boundary([event])
        dated = [each.entry for each in keyed[key] if each.entry.last_seen]
        since = sum(sighting.times for entry in dated for sighting in live_sightings(entry, tasks, boundary))
        before = sum(each.entry.count for each in keyed[key]) - since
        lookalikes = sorted(similar[key], key=lambda each: each.entry.order)
        outcomes[key] = Outcome(event.moment.day, before, since, tuple(lookalikes))
    return outcomes


def _not_before(occurrence: Occurrence, promotion: Event) -> bool:
    """The day of the promotion counts: `promote` keys every lookalike, so a keyless one of that day came later."""
    seen = occurrence.entry.last_seen
    return seen is not None and not promotion.moment.after(seen)
