"""Which lessons a worksheet asks about, and on which page."""

import hashlib
from collections.abc import Collection, Sequence
from itertools import takewhile

from aggregator.analysis.likeness.neighbours import Neighbours
from aggregator.analysis.verdicts import Verdicts
from aggregator.errors import UserError
from aggregator.model import Entry
from aggregator.review.model import Review
from aggregator.review.names import first_record
from aggregator.text import plural

PAGE = 100  # lessons
NEIGHBOURS = 3


class Pages:
    """The lessons that no review has seen, by their places in `Verdicts.lessons`.

    The pages keep their numbers while they are answered one by one, for as long as no lesson is added.
    """

    def __init__(self, reviews: Sequence[Review], verdicts: Verdicts, chosen: Collection[int]) -> None:
        self.entries = [first_record(records) for records in verdicts.lessons]
        self.neighbours = Neighbours(self.entries)
        seen = seen_before = verdicts.standing.seen
        if reviews and (begun := reviews[-1].worksheet):
            answered = len(list(takewhile(lambda review: review.worksheet == begun, reversed(reviews))))
            earlier = Verdicts(reviews[:-answered], verdicts.lessons).standing.seen
            if _digest(self.entries, set(chosen) - earlier) == begun:
                seen_before = earlier
        asked = sorted(set(chosen) - seen_before)
        self.digest = _digest(self.entries, asked)
        self.follows_a_review = bool(seen_before)
        size = PAGE // (1 + NEIGHBOURS) if self.follows_a_review else PAGE
        # What is left to review of each page.
        self.left = [[place for place in page if place not in seen] for page in self.neighbours.pages(asked, size)]

    def page(self, number: int) -> list[int]:
        """What is left to review of the page with this number."""
        if not 1 <= number <= max(len(self.left), 1):
            raise UserError(f"there is no page {number}; the worksheet has {plural(len(self.left), 'page')}")
        return self.left[number - 1] if self.left else []

    def open_pages(self) -> list[int]:
        """The numbers of the pages that have a lesson left."""
        return [number for number, page in enumerate(self.left, 1) if page]


def _digest(entries: Sequence[Entry], places: Collection[int]) -> str:
    names = (f"{entries[place].id} {entries[place].evidence}" for place in sorted(places))
    return hashlib.sha256("\n".join(names).encode()).hexdigest()[:12]
