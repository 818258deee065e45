"""Applies the decisions that are recorded outside the logs: tracker comments, and dismissals in the settings."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from aggregator.analysis.model import Event, Occurrence
from aggregator.analysis.occurrences import events_of
from aggregator.lessons.keys import recorded_key
from aggregator.model import PROMOTED_STATUSES, Entry, Moment, Rule, Tracker, earliest, latest


def in_force_from(tracker: Tracker) -> Moment | None:
    """When a promotion began to count: on its date, or once it reached the branch if that was later."""
    if tracker.promoted and tracker.arrived and tracker.promoted.day > tracker.arrived.day:
        return tracker.promoted
    return tracker.arrived or tracker.promoted


class Decisions:
    """What the tracker comments and the settings say of entries and keys."""

    def __init__(self, rules: Iterable[Rule], dismissed: Collection[str], today: int) -> None:
        self._dismissed = {each.casefold() for name in dismissed for each in (name, recorded_key(name))}
        self._today = today
        self._by_source: dict[tuple[str, str], list[Tracker]] = defaultdict(list)
        self._by_key: dict[str, list[tuple[str, Tracker]]] = defaultdict(list)
        for rule in rules:
            for tracker in rule.trackers:
                self._by_key[tracker.key].append((rule.repository, tracker))
                for source in tracker.sources:
                    self._by_source[rule.repository, source.casefold()].append(tracker)

    @property
    def tracked_keys(self) -> list[str]:
        return list(self._by_key)

    @property
    def first_promotions(self) -> dict[str, Moment | None]:
        """When each tracked key first had a rule, if that is known."""
        moments = {key: [each.moment for each in self.promotions(key)] for key in self._by_key}
        return {key: earliest(found) if found else None for key, found in moments.items()}

    def applied_to(self, copies: list[list[Entry]]) -> list[list[Entry]]:
        """The sets of copies, in their order, with the keys and statuses that the decisions give them."""
        if not (self._by_source or self._dismissed):
            return copies
        return [[self._decided(record) for record in records] for records in copies]

    def promoted_keys(self, records: Iterable[Entry]) -> set[str]:
        """The keys of a lesson that a tracker comment has."""
        return {key for record in records for key in self._decided(record).keys if key in self._by_key}

    def is_dismissed(self, names: Iterable[str]) -> bool:
        """Whether the settings dismiss any of these IDs or keys."""
        return any(name.casefold() in self._dismissed for name in names)

    def is_retired(self, key: str) -> bool:
        """Whether the key has had a rule, and a person has taken every copy of it out."""
        trackers = self._by_key.get(key, ())
        return bool(trackers) and all(tracker.retired for _, tracker in trackers)

    def promotions(self, key: str, with_retired: bool = True) -> list[Event]:
        """The promotions of a key that tracker comments record. One that is in several files counts from the first."""
        arrivals: dict[tuple[str, Moment | None], list[Moment]] = defaultdict(list)
        for repository, tracker in self._by_key.get(key, ()):
            past = [each for each in (in_force_from(tracker), tracker.promoted) if each and each.day <= self._today]
            if past and (with_retired or not tracker.retired):
                arrivals[repository, tracker.promoted].append(past[0])
        return [Event(earliest(moments), "promoted", repository) for (repository, _), moments in arrivals.items()]

    def closing_events(self, key: str, lessons: Sequence[Occurrence]) -> list[Event]:
        """When a key was closed: by its lessons, and by any tracker comment that says more than they do."""
        events = events_of(lessons)
        return events + [each for each in self.promotions(key) if _adds_to_the_logs(each, key, events, lessons)]

    def _decided(self, record: Entry) -> Entry:
        for name in dict.fromkeys(record.names):
            for tracker in self._by_source.get((record.repository, name), ()):
                if _is_promoted_by(record, tracker):
                    record = _promoted(record, tracker)
        if len(record.keys) > 1:
            # A status would close all its keys, so `dismiss` records KEY@ID, and the lesson loses that key.
            kept = [key for key in record.keys if not self.is_dismissed(f"{key}@{name}" for name in record.names)]
            record = replace(record, keys=tuple(kept)) if kept else replace(record, status="wont_fix")
        if record.status not in PROMOTED_STATUSES and self.is_dismissed((*record.names, *record.keys)):
            return replace(record, status="wont_fix")
        return record


def _is_promoted_by(record: Entry, tracker: Tracker) -> bool:
    """Whether a tracker comment that names a record gives it its status."""
    if record.status in PROMOTED_STATUSES and tracker.key in record.keys:
        return True
    if record.editable and not record.gone:
        return False
    if tracker.key in record.keys and len(record.keys) > 1:
        return False  # a status would close its other keys too
    # An author who starts a file anew gives the same numbers out again.
    is_later = record.logged and tracker.promoted and record.logged.day > tracker.promoted.day
    return not (record.id_is_local and is_later)


def _promoted(record: Entry, tracker: Tracker) -> Entry:
    """The record with the tracker's key, promoted on the latest day that it or the tracker gives."""
    dates = [moment for moment in (record.promoted, tracker.promoted) if moment]
    if record.status not in PROMOTED_STATUSES:
        record = replace(record, status="promoted")
    if dates:
        record = replace(record, promoted=latest(dates))
    return replace(record, keys=tuple(dict.fromkeys((*record.keys, tracker.key))))


def _adds_to_the_logs(promotion: Event, key: str, events: Sequence[Event], lessons: Sequence[Occurrence]) -> bool:
    """Whether a tracker comment closes its key. It does not where the log has kept the key's lessons open."""
    logged = [each for each in events if each.repository == promotion.repository and each.status in PROMOTED_STATUSES]
    if logged:
        return all(promotion.moment.after(each.moment) for each in logged)
    for lesson in lessons:
        entry = lesson.entry
        is_earlier = entry.first_seen is not None and not entry.first_seen.after(promotion.moment)
        if is_earlier and entry.keys == (key,) and not (lesson.closed or entry.gone):
            return False
    return True
