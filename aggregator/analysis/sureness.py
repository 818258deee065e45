"""How sure it is that lessons which read alike are one mistake, made again. docs/likeness.md gives the reasons."""

import math
from itertools import combinations
from typing import NamedTuple

from aggregator.analysis.likeness.groups import TYPICAL
from aggregator.analysis.model import Tally
from aggregator.analysis.trouble import CERTAIN, prose_of, trouble
from aggregator.model import Entry
from aggregator.prose.stories import says_again

SURE = 90  # points, from which a match is a finding

_ALIKE = 50  # percent; lessons that are more alike than this are as likely to be copies
_SHORT_LOG = 16  # entries


class Signs(NamedTuple):
    """What speaks for a match. A share is from 0 to 1."""

    trouble: float  # the share of certainty with which its lessons tell of mistakes
    likeness: float  # as a percentage
    further_lessons: int  # past the second
    further_days: int  # past the first
    in_one_list: float  # the share of its pairs that stand in the same list
    say_again: float  # the share of its lessons that mark a recurrence
    doublings: int  # how often a short log would have to double to be as long as this one

    @property
    def points(self) -> int:
        return math.floor(
            self.trouble * (50 + 12 * self.further_lessons)
            + self.likeness
            + 5 * self.further_days
            + 15 * self.in_one_list
            + 30 * self.say_again
            - 5 * self.doublings
        )


def signs_of(entries: list[Entry], counted: Tally, likeness: float, log_size: int) -> Signs:
    """The signs in some lessons that are so alike, in a log of that many entries."""
    typical = entries[:TYPICAL]
    pairs = list(combinations((_list_of(entry) for entry in typical if not entry.restates), 2))
    return Signs(
        trouble=sum(map(trouble, typical)) / (CERTAIN * len(typical)),
        likeness=min(likeness, _ALIKE),
        further_lessons=min(len(entries) - 2, 3),
        further_days=min(max(counted.days - 1, 0), 3),
        in_one_list=sum(one == other for one, other in pairs) / max(len(pairs), 1),
        say_again=sum(says_again(prose_of(entry)) for entry in typical) / len(typical),
        doublings=min((log_size // _SHORT_LOG).bit_length(), 4),
    )


def _list_of(entry: Entry) -> tuple[str, str]:
    """An agent logs a new mistake where it logged the last. A lesson that turns up in another list is often a copy."""
    if entry.whole_file or not entry.free_form:  # such a log is one list, however it is spread over files
        return "", ""
    return entry.path, entry.heading.casefold()
