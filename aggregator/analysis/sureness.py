"""How sure it is that lessons which read alike are one mistake, made again. docs/likeness.md gives the reasons."""

import math
from collections.abc import Sequence
from itertools import combinations

from aggregator.analysis.likeness.groups import TYPICAL
from aggregator.analysis.lookalikes import Lookalikes
from aggregator.analysis.model import Occurrence, Remedy, Tally
from aggregator.analysis.trouble import CERTAIN, prose_of, trouble
from aggregator.analysis.wording import DIFFERING_ADVICE
from aggregator.model import Entry
from aggregator.prose.stories import says_again

SURE = 100  # points, from which a match is a finding

_OTHER_ADVICE = 20  # points less, where the lessons call for different remedies
_ALIKE = 50  # percent; lessons that are more alike than this are as likely to be copies
_BROAD = 15  # terms
_SHORT_LOG = 16  # entries


def sureness(lessons: Sequence[Occurrence], group: Lookalikes, counted: Tally) -> int:
    """The points that some lessons of a group earn by reading alike."""
    if len(lessons) < 2 or not group.reads_alike:
        return 0
    typical = [each.entry for each in lessons[:TYPICAL]]
    pairs = list(combinations((_list_of(entry) for entry in typical if not entry.restates), 2))
    # These four are shares, from 0 to 1.
    tell_of_trouble = sum(map(trouble, typical)) / (CERTAIN * len(typical))
    in_one_list = sum(one == other for one, other in pairs) / max(len(pairs), 1)
    say_again = sum(says_again(prose_of(entry)) for entry in typical) / len(typical)
    are_documents = sum(entry.whole_file for entry in typical) / len(typical)
    further_lessons = min(len(lessons) - 2, 3)
    further_days = min(max(counted.days - 1, 0), 3)
    doublings_of_a_short_log = min((group.log_size // _SHORT_LOG).bit_length(), 4)
    return math.floor(
        tell_of_trouble * (50 + 12 * further_lessons)
        + min(group.strength, _ALIKE)
        + 1.5 * min(group.breadth, _BROAD)
        + 10 * further_days
        + 15 * in_one_list
        + 30 * say_again
        - 15 * are_documents
        - 20 * (counted.has_all_tasks and counted.distinct_tasks == 1)
        - 5 * doublings_of_a_short_log
    )


def with_advice(points: int, remedy: Remedy) -> int:
    """The points that are left once the lessons' advice is compared. That is dear, so only close calls get it."""
    is_close = SURE <= points < SURE + _OTHER_ADVICE
    return points - _OTHER_ADVICE if is_close and DIFFERING_ADVICE in remedy.proposal.cautions else points


def _list_of(entry: Entry) -> tuple[str, str]:
    """An agent logs a new mistake where it logged the last. A lesson that turns up in another list is often a copy."""
    if entry.whole_file or not entry.free_form:  # such a log is one list, however it is spread over files
        return "", ""
    return entry.path, entry.heading.casefold()
