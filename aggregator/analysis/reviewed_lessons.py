"""Finds, among today's lessons, those that a recorded review names. They may have been reworded or moved since."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache

from aggregator.model import Entry, iso_day
from aggregator.prose.words import terms
from aggregator.review.model import Named, Review
from aggregator.text import shorten

_SAID = 100  # characters of a lesson that its record keeps
# The share of their words that two wordings have in common,
_WITH_ITS_ID = 0.3  # where an author's ID may have been given out again,
_WITHOUT = 0.6  # and where the ID is gone and git has not shown the rewording.


def named(record: Entry) -> Named:
    """A lesson as a review records it."""
    day = iso_day(record.logged.day) if record.logged else ""
    return Named(record.id, record.path, day, shorten(record.summary, _SAID))


class Wordings:
    """Compares lessons by the words that are recorded of them."""

    def __init__(self) -> None:
        self._terms = cache(lambda text: frozenset(terms(text)))

    def rewording(self, lesson: Named, others: Iterable[tuple[int, Named]]) -> int | None:
        """The place of the one that rewords a lesson. The same words on another day are the problem coming back."""
        of_its_day = [each for each in others if len({lesson.day, each[1].day} - {""}) < 2]
        shared, place = max(((self.shared(lesson, other), place) for place, other in of_its_day), default=(0, None))
        return place if shared >= _WITHOUT else None

    def shared(self, one: Named, other: Named) -> float:
        """The share of their words that two lessons have in common."""
        if one.says == other.says:
            return 1.0
        ours, theirs = self._terms(one.says), self._terms(other.says)
        return 2 * len(ours & theirs) / max(len(ours) + len(theirs), 1)


class ReviewedLessons:
    """Each lesson is a set of copies, and is known by its place in their list."""

    def __init__(self, reviews: Sequence[Review], lessons: Sequence[Sequence[Entry]]) -> None:
        self._by_id: dict[str, list[tuple[int, Entry]]] = defaultdict(list)
        self._wordings = Wordings()
        for place, records in enumerate(lessons):
            for record in records:
                for name in (record.id, *record.former_ids):
                    self._by_id[name.casefold()].append((place, record))
        wanted = dict.fromkeys((review.top, each) for review in reviews for each in review.named)
        self._places = {name: self._with_id(*name) for name in wanted}
        lost = [name for name, place in self._places.items() if place is None and name[1].says]
        unclaimed = self._unclaimed(lessons) if lost else {}
        for top, each in lost:
            self._places[top, each] = self._wordings.rewording(each, unclaimed.get(top + each.file, ()))

    def places(self, review: Review, lessons: Sequence[Named]) -> list[int]:
        """The places of those that are still to be found."""
        found = (self._places[review.top, each] for each in lessons)
        return list(dict.fromkeys(place for place in found if place is not None))

    def _with_id(self, top: str, lesson: Named) -> int | None:
        return max(self._holders(top, lesson), key=lambda fit: fit[0], default=((), None))[1]

    def _holders(self, top: str, lesson: Named) -> Iterator[tuple[tuple[float, ...], int]]:
        """How well each lesson with this ID fits, with its place."""
        for place, record in self._by_id.get(lesson.id.casefold(), ()):
            if not record.path.startswith(top):
                continue
            is_in_its_file = record.path == top + lesson.file
            shared, is_of_its_day = 1.0, False
            if lesson.says:
                today = named(record)
                shared, is_of_its_day = (
                    self._wordings.shared(lesson, today),
                    bool(lesson.day) and lesson.day == today.day,
                )
            is_sure = record.id_from_text or (is_in_its_file and (is_of_its_day or not record.id_is_local))
            if is_sure or shared >= _WITH_ITS_ID:
                yield (is_in_its_file, shared, is_of_its_day, record.id == lesson.id), place

    def _unclaimed(self, lessons: Sequence[Sequence[Entry]]) -> dict[str, list[tuple[int, Named]]]:
        """The lessons that no review names by an ID, by file."""
        claimed = set(self._places.values())
        by_file = defaultdict(list)
        for place, records in enumerate(lessons):
            if place not in claimed:
                for record in records:
                    by_file[record.path].append((place, named(record)))
        return by_file
