"""A review as it is recorded. Its text is masked, and on one line."""

from typing import NamedTuple

FOLDER = ".learning-aggregator/reviews"


class Named(NamedTuple):
    """A lesson as a review knew it. The day and the words find it again where its ID no longer does."""

    id: str
    file: str
    day: str = ""  # YYYY-MM-DD
    says: str = ""


class Same(NamedTuple):
    """The verdict that some lessons are one problem."""

    key: str
    entries: tuple[Named, ...]
    rule: str = ""


class Review(NamedTuple):
    """The verdicts of one answer to a worksheet."""

    path: str  # of its record, whose name gives the order of reviews
    same: tuple[Same, ...] = ()
    same_incident: tuple[tuple[Named, ...], ...] = ()
    apart: tuple[tuple[Named, ...], ...] = ()
    no_lesson: tuple[Named, ...] = ()
    seen: tuple[Named, ...] = ()  # the other lessons that the reviewer was shown
    worksheet: str = ""  # a digest that the pages of one worksheet share

    @property
    def top(self) -> str:
        """What stands before the paths of its lessons in a scan of several repositories."""
        return self.path.rpartition(FOLDER)[0]

    @property
    def judged(self) -> list[Named]:
        """The lessons that its verdicts name."""
        lists = (*(same.entries for same in self.same), *self.same_incident, *self.apart, self.no_lesson)
        return [lesson for lessons in lists for lesson in lessons]

    @property
    def named(self) -> list[Named]:
        """Every lesson that it has seen."""
        return [*self.judged, *self.seen]
