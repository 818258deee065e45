"""Which rule already covers some entries: the one that a tracker comment names, else the likeliest."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from aggregator.analysis.decisions import in_force_from
from aggregator.analysis.existing_rules import RuleIndex, is_unrelated
from aggregator.analysis.model import ExistingRule
from aggregator.model import Entry, Moment, Rule, Tracker, earliest

_MOST_TRACKERS = 20  # of one key


class Coverage:
    """The rules of a scan, by the keys and entries that their tracker comments name."""

    def __init__(self, rules: Sequence[Rule], entries: Iterable[Entry], guess: bool) -> None:
        # Unlike entries may share an ID. A comment that names it means the one that has the comment's key.
        keyed = {(entry.repository, name, key) for entry in entries for key in entry.keys for name in entry.names}
        self._by_key: dict[tuple[str, str], list[tuple[Rule, Tracker]]] = defaultdict(list)
        self._by_source: dict[tuple[str, str], list[tuple[Rule, Tracker]]] = defaultdict(list)
        rules = [rule for rule in rules if rule.text]
        for rule in rules:
            for tracker in rule.trackers:
                self._by_key[rule.repository, tracker.key].append((rule, tracker))
                for source in tracker.sources:
                    if (rule.repository, source.casefold(), tracker.key) not in keyed:
                        self._by_source[rule.repository, source.casefold()].append((rule, tracker))
        self._repositories = {repository for repository, _ in self._by_key}
        self._index = RuleIndex(rules) if guess and rules else None

    def of_group(self, key: str, entries: Sequence[Entry]) -> ExistingRule | None:
        """The rule for a problem. One that has no lessons left may be in any repository."""
        repositories = sorted({entry.repository for entry in entries} or self._repositories)
        tracked = [each for name in repositories for each in self._by_key.get((name, key), ())]
        if tracked := _still_there(tracked or self._naming(entries), entries):
            return _tracked(tracked)
        return _guessed(self._index.for_group(entries)) if self._index and entries else None

    def of_entries(self, entries: Iterable[Entry]) -> dict[str, ExistingRule]:
        """The rule for each of these entries that has one, by the entry's place."""
        found = {}
        for entry in entries:
            if tracked := _still_there(self._naming([entry]), [entry]):
                found[entry.place] = _tracked(tracked)
            elif self._index and (guessed := _guessed(self._index.for_entry(entry))):
                found[entry.place] = guessed
        return found

    def _naming(self, entries: Sequence[Entry]) -> list[tuple[Rule, Tracker]]:
        """The trackers that name one of these entries. An entry with a key was promoted under that key, if at all."""
        if not self._by_source:
            return []
        names = [(entry.repository, name) for entry in entries if not entry.keys for name in entry.names]
        return [each for name in names for each in self._by_source.get(name, ())]


def _still_there(tracked: list[tuple[Rule, Tracker]], entries: Sequence[Entry]) -> list[tuple[Rule, Tracker]]:
    """Where a rule was deleted from a list and its comment was not, the next rule has moved up under the comment."""
    distinct = {(id(rule), id(tracker)): (rule, tracker) for rule, tracker in tracked}
    newest = sorted(distinct.values(), key=lambda each: _day(each[1].promoted))[-_MOST_TRACKERS:]
    return [(rule, tracker) for rule, tracker in newest if not (entries and is_unrelated(rule, tracker.key, entries))]


def _tracked(tracked: list[tuple[Rule, Tracker]]) -> ExistingRule:
    """Of several rules, the one that was promoted last. It has been there since its own first promotion."""
    rule, _ = max(tracked, key=lambda each: _day(each[1].promoted))
    promotions = [moment for other, tracker in tracked if other is rule and (moment := in_force_from(tracker))]
    return ExistingRule(rule, earliest(promotions) if promotions else rule.since, tracked=True)


def _guessed(rule: Rule | None) -> ExistingRule | None:
    if rule is None:
        return None
    known = [moment for moment in (rule.since, *map(in_force_from, rule.trackers)) if moment]
    return ExistingRule(rule, earliest(known) if known else None, tracked=False)


def _day(moment: Moment | None) -> int:
    return moment.day if moment else 0
