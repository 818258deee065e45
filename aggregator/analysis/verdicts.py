"""Applies the recorded reviews to a scan's lessons, oldest first, so that a later verdict replaces an earlier one."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from aggregator.analysis.likeness.groups import Group
from aggregator.analysis.reviewed_lessons import ReviewedLessons
from aggregator.model import Entry
from aggregator.review.model import Review


@dataclass
class Standing:
    """The verdicts that hold today. A lesson is known by its place in the list of all."""

    seen: set[int] = field(default_factory=set)
    keys: dict[int, str] = field(default_factory=dict)
    wordings: dict[str, str] = field(default_factory=dict)
    incidents: dict[int, set[int]] = field(default_factory=dict)  # the lessons of one incident share one set
    apart: dict[int, set[int]] = field(default_factory=dict)
    no_lesson: set[int] = field(default_factory=set)

    def add(self, review: Review, lessons: ReviewedLessons) -> None:
        """Take in one review. Its own verdicts do not contradict each other, so only earlier ones give way."""
        self.seen.update(lessons.places(review, review.named))
        self._narrow(review, lessons)
        self._separate_incidents(lessons.places(review, review.judged))
        confirmed = set()
        for same in review.same:
            places = lessons.places(review, same.entries)
            confirmed.update(places)
            self._same(places, same.key)
            self.wordings[same.key] = same.rule or self.wordings.get(same.key, "")
        for incident in review.same_incident:
            self._same_incident(lessons.places(review, incident), confirmed)
        confirmed = {mate for place in confirmed for mate in self.incident_of(place)}
        self._apart([lessons.places(review, each) for each in review.apart], confirmed)
        for place in lessons.places(review, review.no_lesson):
            self._leave_incident(place)
            self.keys.pop(place, None)
            self.no_lesson.add(place)

    def keep_promoted_keys(self, promoted: Sequence[Collection[str]]) -> dict[str, str]:
        """Put a group that has most of a promoted key's lessons back under that key, which keeps its rule's outcome.

        `promoted` has each lesson's keys that have a rule. This returns the kept key for each that gave way to one.
        """
        sizes = Counter(key for keys in promoted for key in keys)
        taken = Counter((new, old) for place, new in self.keys.items() for old in promoted[place])
        kept: dict[str, str] = {}
        for (new, old), count in sorted(taken.items(), key=lambda each: (-each[1], each[0])):
            if new not in sizes and 2 * count > sizes[old]:
                kept.setdefault(new, old)
        self.keys = {place: kept.get(key, key) for place, key in self.keys.items()}
        for new, old in kept.items():
            self.wordings[old] = self.wordings.pop(new) or self.wordings.get(old, "")
        return kept

    def incident_of(self, place: int) -> set[int]:
        """The lesson, and those that tell of the same incident."""
        return self.incidents.get(place) or {place}

    def _narrow(self, review: Review, lessons: ReviewedLessons) -> None:
        """A group that is given again with fewer lessons, and with nothing else new, loses the others."""
        verdicts_on = Counter(same.key for same in review.same)
        mentions = Counter(self.keys.get(place) for each in review.judged for place in lessons.places(review, [each]))
        for key, entries, rule in review.same:
            places = [place for place in lessons.places(review, entries) if self.keys.get(place) == key]
            says_no_more = verdicts_on[key] == 1 and rule in ("", self.wordings.get(key))
            if says_no_more and len(places) == len(entries) == mentions[key] > 1:
                kept = {mate for place in places for mate in self.incident_of(place)}
                self.keys = {place: own for place, own in self.keys.items() if own != key or place in kept}

    def _same(self, places: Sequence[int], key: str) -> None:
        self._join(set(places))
        for place in places:
            self.keys.update(dict.fromkeys(self.incident_of(place), key))

    def _same_incident(self, places: Sequence[int], confirmed: Collection[int]) -> None:
        incident = {mate for place in places for mate in self.incident_of(place)}
        self._join(incident)
        self.incidents.update(dict.fromkeys(incident, incident))
        if keyed := [place for place in incident if place in self.keys]:
            first = min(keyed, key=lambda place: (place not in confirmed, place))
            self.keys.update(dict.fromkeys(incident, self.keys[first]))

    def _apart(self, lists: Sequence[Sequence[int]], confirmed: Collection[int]) -> None:
        within_keys: dict[int, set[int]] = defaultdict(set)
        for places in lists:
            self.no_lesson.difference_update(places)
            for place in places:
                others = set(places) - {place}
                self.apart.setdefault(place, set()).update(others)
                if key := self.keys.get(place):
                    within_keys[place].update(other for other in others if self.keys.get(other) == key)
        for place in _leavers(within_keys, confirmed):
            for mate in self.incident_of(place):
                self.keys.pop(mate, None)

    def _join(self, places: set[int]) -> None:
        self.no_lesson -= places
        for place in places & self.apart.keys():
            self.apart[place] -= places

    def _separate_incidents(self, places: Sequence[int]) -> None:
        """Lessons that a review judges one by one are different occasions, unless it says again that they are not."""
        judged = set(places)
        for place in places:
            if place != min(self.incident_of(place) & judged):
                self._leave_incident(place)

    def _leave_incident(self, place: int) -> None:
        self.incidents.pop(place, set()).discard(place)


class Verdicts:
    """A scan's lessons as its reviews leave them. Each lesson is a set of copies, and they come oldest first.

    `promoted_keys` gives those of a lesson's keys that have a rule.
    """

    def __init__(
        self,
        reviews: Sequence[Review],
        lessons: Sequence[list[Entry]],
        promoted_keys: Callable[[list[Entry]], Collection[str]] = lambda _: (),
    ) -> None:
        self.lessons = lessons
        self.promoted_keys = promoted_keys
        self.kept_keys: dict[str, str] = {}  # the promoted key that stands for each of these verdicts' keys
        self.standing = standing = Standing()
        self._places: dict[tuple[str, int, str], int] = {}
        self.copies = list(lessons)  # less what is no lesson, with each incident once, and with the verdicts' keys
        if reviews:
            found = ReviewedLessons(reviews, lessons)
            for review in reviews:
                standing.add(review, found)
            self.kept_keys = standing.keep_promoted_keys(list(map(promoted_keys, lessons)))
            self._places = {_name(record): place for place, records in enumerate(lessons) for record in records}
            self.copies = [self._judged(place) for place in range(len(lessons)) if self.counts(place)]
        # Every key that a verdict gives, with its wording or "".
        self.wordings = {key: standing.wordings[key] for key in sorted(set(standing.keys.values()))}

    def counts(self, place: int) -> bool:
        """Whether the lesson at this place is one, and is the first that tells of its incident."""
        return place not in self.standing.no_lesson and place == min(self.standing.incident_of(place))

    def is_seen(self, entry: Entry) -> bool:
        """Whether some review was shown this lesson."""
        return self._places.get(_name(entry)) in self.standing.seen

    def regroup(self, groups: Iterable[Group], entries: Sequence[Entry]) -> list[Group]:
        """The groups that likeness found among the entries, as far as the verdicts let them stand."""
        if not self._places:
            return list(groups)
        left = []
        for group in groups:
            members = {min(self.standing.incident_of(self._places[_name(entries[at])])): at for at in group.members}
            for part in self._parts(list(members)):
                if len(part) > 1:
                    left.append(group._replace(members=tuple(sorted(members[place] for place in part))))
        return sorted(left)

    def _judged(self, place: int) -> list[Entry]:
        records = [record for mate in sorted(self.standing.incident_of(place)) for record in self.lessons[mate]]
        records.sort(key=lambda record: record.gone is not None)
        if key := self.standing.keys.get(place):
            return [replace(record, keys=tuple(dict.fromkeys((key, *record.keys)))) for record in records]
        return records

    def _parts(self, places: Sequence[int]) -> Iterator[list[int]]:
        """A group by its verdicts' keys. New lessons stay beside the largest; those that a review left out do not."""
        by_key = defaultdict(list)
        for place in places:
            by_key[self.standing.keys.get(place, "")].append(place)
        rest = by_key.pop("", [])
        if by_key:
            key = max(by_key, key=lambda key: len(by_key[key]))
            by_key[key] += [place for place in rest if place not in self.standing.seen]
            rest = [place for place in rest if place in self.standing.seen]
        yield from by_key.values()
        while rest:
            conflicts = {place: self._apart_from(place).intersection(rest) for place in rest}
            leavers = _leavers(conflicts, ())
            yield [place for place in rest if place not in leavers]
            rest = sorted(leavers)

    def _apart_from(self, place: int) -> set[int]:
        standing = self.standing
        others = (other for mate in standing.incident_of(place) for other in standing.apart.get(mate, ()))
        return {min(standing.incident_of(other)) for other in others} - {place}


def _name(entry: Entry) -> tuple[str, int, str]:
    """What tells an entry from every other, whatever keys and status it is given."""
    return entry.path, entry.line, entry.id + entry.evidence + (entry.gone.commit if entry.gone else "")


def _leavers(conflicts: Mapping[int, set[int]], confirmed: Collection[int]) -> set[int]:
    """Who must leave a group so that none is apart from another: first who has most conflicts, then the newest."""
    leavers: set[int] = set()
    left = {place: set(others) for place, others in conflicts.items() if others}
    while left:
        leaver = max(left, key=lambda place: (place not in confirmed, len(left[place]), place))
        leavers.add(leaver)
        for other in left.pop(leaver):
            left[other].remove(leaver)
            if not left[other]:
                del left[other]
    return leavers
