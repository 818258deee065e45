"""Finds, for each key, the rule that we propose, the rule that exists, and why the agent went wrong."""

from collections.abc import Collection, Mapping, Sequence
from functools import partial

from aggregator.analysis.closings import Closings
from aggregator.analysis.coverage import Coverage
from aggregator.analysis.gaps import gap_type
from aggregator.analysis.lookalikes import Lookalikes
from aggregator.analysis.model import ExistingRule, Occurrence, Proposal, Remedy, Tally
from aggregator.analysis.occurrences import last_promotion
from aggregator.analysis.wording import propose
from aggregator.model import Entry


class Remedies:
    """Chooses a key's rule from all its entries, open or closed, so that no option of a scan changes it."""

    def __init__(
        self,
        keyed: Mapping[str, Sequence[Occurrence]],
        lookalikes: Mapping[str, Lookalikes],
        coverage: Coverage,
        missing_paths: Collection[str],
    ) -> None:
        self._keyed = keyed
        self._lookalikes = lookalikes
        self._coverage = coverage
        self._missing_paths = frozenset(missing_paths)
        self._proposals: dict[str, Proposal] = {}
        self._existing: dict[str, ExistingRule | None] = {}

    def find(self, key: str, counted: Tally, closings: Closings) -> Remedy:
        """The remedy for the sightings that were counted under a key."""
        if key not in self._existing:
            self._existing[key] = self._coverage.of_group(key, self._entries(key))
        existing = self._existing[key]
        live = [occurrence.entry for occurrence in counted.occurrences]
        seen_in = {entry.repository for entry in live if entry.last_seen}
        promotion = last_promotion(closings.events(seen_in))
        gap, reason = gap_type(_newest_first(live), promotion, seen_since(existing, live))
        return Remedy(gap, reason, partial(self._propose, key), existing)

    def _propose(self, key: str) -> Proposal:
        if key not in self._proposals:
            self._proposals[key] = propose(self._entries(key), self._missing_paths)
        return self._proposals[key]

    def _entries(self, key: str) -> list[Entry]:
        """The entries that have the key. Where they are too few to tell what recurs, their lookalikes too."""
        occurrences = self._keyed.get(key, ())
        if len(occurrences) < 2 and key in self._lookalikes:
            occurrences = self._lookalikes[key].occurrences
        return [occurrence.entry for occurrence in occurrences]


def seen_since(existing: ExistingRule | None, entries: Sequence[Entry]) -> bool:
    """Whether any of the entries was seen when the rule was already there."""
    if not (existing and existing.since):
        return False
    here = [entry for entry in entries if entry.repository == existing.rule.repository]
    return any(entry.last_seen and entry.last_seen.after(existing.since) for entry in here)


def _newest_first(oldest_first: Sequence[Entry]) -> list[Entry]:
    """Undated entries stay last."""
    dated = [entry for entry in reversed(oldest_first) if entry.logged]
    return dated + [entry for entry in oldest_first if not entry.logged]
