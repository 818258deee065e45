"""Keeps a lesson that broke a rule with that rule's lessons, although the log has grown since.

Every new lesson changes the weights, and can tip a match that is near the threshold. So a lesson that only just misses
a promoted group today is judged again in the log as it stood when that lesson came, which later ones cannot change.
"""

import math
from collections.abc import Iterator, Mapping, Sequence

from aggregator.analysis.likeness import find_groups
from aggregator.analysis.likeness.groups import Group
from aggregator.analysis.likeness.links import LARGE_LOG
from aggregator.analysis.likeness.profiles import PERCENT, likeness, profiles_of
from aggregator.analysis.likeness.reading import Vocabulary, read
from aggregator.analysis.past import was_there
from aggregator.model import Entry, Moment

_NEAR_MISS = 24 * PERCENT  # a little below the usual thresholds
_MOST_REREAD = 3000  # entries, over all the lessons that are judged again


def groups_on_arrival(
    entries: Sequence[Entry], today: Sequence[Group], promoted: Mapping[str, Moment | None]
) -> list[Group]:
    """The groups that joined a later lesson to those with a promoted key when it came, and that `today` lacks."""
    if not promoted or len(entries) > LARGE_LOG:
        return []
    rules = {place: promoted[key] for place, entry in enumerate(entries) for key in entry.keys if key in promoted}
    ruled = set(rules)
    joined = ruled.union(*(group.members for group in today if not ruled.isdisjoint(group.members)))
    found, reread = [], 0
    for place in _near(entries, rules) if ruled else ():
        if place in joined:
            continue
        then = [at for at, entry in enumerate(entries) if _arrival(entry) <= _arrival(entries[place])]
        if len(then) == len(entries) or (reread := reread + len(then)) > _MOST_REREAD:
            break
        for group in find_groups([entries[at] for at in then]):
            members = tuple(then[at] for at in group.members)
            if place in members and not ruled.isdisjoint(members):
                found.append(group._replace(members=members))
                joined.update(members)
    return found


def _near(entries: Sequence[Entry], rules: Mapping[int, Moment | None]) -> Iterator[int]:
    """The lessons with no key that came after another's promotion and are somewhat like it, oldest first."""
    vocabulary = Vocabulary()
    profiles = profiles_of([read(entry, vocabulary) for entry in entries])
    arrivals = [_arrival(entry) for entry in entries]
    for place in sorted(range(len(entries)), key=arrivals.__getitem__):
        if not entries[place].keys:
            before = (at for at in rules if arrivals[at] < arrivals[place])
            earlier = (profiles[at] for at in before if not was_there(entries[place], rules[at]))
            if any(likeness(profile, profiles[place]) >= _NEAR_MISS for profile in earlier):
                yield place


def _arrival(entry: Entry) -> tuple[float, float]:
    """Commits go before written dates, which agents get wrong. What has neither is the newest."""
    if entry.commits:
        return entry.commits[0].time, 0
    return math.inf, entry.logged.day if entry.logged else math.inf
