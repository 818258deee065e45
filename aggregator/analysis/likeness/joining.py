"""Joins linked entries into groups, where they are more alike than their log and their neighbours explain.

Entries are known by their places in a list of profiles. The thresholds are percentages of likeness.
"""

from collections.abc import Iterable, Sequence

from aggregator.analysis.likeness.links import LARGE_LOG, Link, links_of
from aggregator.analysis.likeness.profiles import PERCENT, Profile, is_broad, likeness, stated_likeness

THRESHOLD = 12  # before the log's background, the neighbours and a topic raise it
ACROSS_REPOSITORIES = 40
TOPIC = 8  # more is asked of two requests or insights

BACKGROUND_FACTOR = 1.4
USUAL_BACKGROUND, MAX_BACKGROUND = 13, 14
USUAL_ENTRIES = 15  # a log's own background counts as much as the usual one once it has so many entries

NEIGHBOURS = 3  # on each side
NEIGHBOURS_FACTOR = 1.1
MAX_NEIGHBOURS_LIKENESS = 12  # beyond this, the neighbours are probably the same mistake

# A large group is not there by chance, so each member past the first takes a share off the threshold for a lone entry.
# Two groups get no such help: one job that fails in two ways gives two groups with many words in common.
EASING, MAX_EASING = 0.04, 0.2
STATED_SHARE = 0.25  # of a link's likeness; the words of a template or a stock heading are in no statement
SAMPLE = 3  # members that stand for a group


class _Groups:
    """Which entries are together so far. Each starts alone."""

    def __init__(self, profiles: Sequence[Profile]) -> None:
        self.profiles = profiles
        self.of = [[at] for at in range(len(profiles))]
        self._identities = [profile.reading.identity for profile in profiles]  # a group's is at its first member

    def is_candidate(self, link: Link) -> bool:
        """Whether a link is between two groups that may be one problem, and rests on what its entries state."""
        ours, theirs = self.of[link.earlier], self.of[link.later]
        if ours is theirs or len({self._identities[ours[0]], self._identities[theirs[0]]} - {""}) > 1:
            return False
        return stated_likeness(self.profiles[link.earlier], self.profiles[link.later]) >= STATED_SHARE * link.likeness

    def mean_likeness(self, link: Link) -> float:
        """The mean likeness between the first members of the two groups that a link would join."""
        ours, theirs = self.of[link.earlier][:SAMPLE], self.of[link.later][:SAMPLE]
        total = sum(likeness(self.profiles[one], self.profiles[other]) for one in ours for other in theirs)
        return total / (len(ours) * len(theirs))

    def neighbours_likeness(self, link: Link) -> float:
        """The mean likeness of each end of a link to the entries logged around the other, outside both groups."""
        ours, theirs = self.of[link.earlier], self.of[link.later]
        found = []
        for one, other in ((link.earlier, link.later), (link.later, link.earlier)):
            for near in range(max(other - NEIGHBOURS, 0), min(other + NEIGHBOURS + 1, len(self.of))):
                if self.of[near] is not ours and self.of[near] is not theirs:
                    found.append(likeness(self.profiles[one], self.profiles[near]))
        return sum(found) / max(len(found), 1)

    def join(self, one: int, other: int) -> None:
        larger, smaller = sorted((self.of[one], self.of[other]), key=len, reverse=True)
        self._identities[larger[0]] = self._identities[larger[0]] or self._identities[smaller[0]]
        larger += smaller
        for at in smaller:
            self.of[at] = larger

    def all(self) -> list[list[int]]:
        """The groups of two or more, each in order."""
        return [sorted(group) for at, group in enumerate(self.of) if len(group) > 1 and group[0] == at]


def join_within(profiles: Sequence[Profile], threshold: int) -> list[list[int]]:
    """The groups among the entries of one repository, which are in the order that they were logged."""
    links = links_of(profiles)
    least = threshold * PERCENT + BACKGROUND_FACTOR * _background(links, len(profiles))
    groups = _Groups(profiles)
    for link in links:
        if link.likeness < least * (1 - MAX_EASING):
            break
        if groups.is_candidate(link) and _is_alike_enough(link, groups, least):
            groups.join(link.earlier, link.later)
    return groups.all()


def join_across(
    profiles: Sequence[Profile], repositories: Sequence[str], within: Iterable[Sequence[int]]
) -> list[list[int]]:
    """The groups that span repositories. Each takes one whole group, or one lone entry, from each of them."""
    groups = _Groups(profiles)
    for first, *others in within:
        for other in others:
            groups.join(first, other)
    spanned = {group[0]: {repositories[group[0]]} for group in groups.of}
    for link in links_of(profiles, repositories):
        if link.likeness < ACROSS_REPOSITORIES * PERCENT:
            break
        ours, theirs = spanned[groups.of[link.earlier][0]], spanned[groups.of[link.later][0]]
        if not ours.isdisjoint(theirs) or not groups.is_candidate(link):
            continue
        if groups.mean_likeness(link) >= ACROSS_REPOSITORIES * PERCENT * (1 - MAX_EASING):
            groups.join(link.earlier, link.later)
            smaller, larger = sorted((ours, theirs), key=len)
            larger |= smaller
            spanned[groups.of[link.earlier][0]] = larger
    return [group for group in groups.all() if len({repositories[at] for at in group}) > 1]


def _background(links: Sequence[Link], entries: int) -> float:
    """How alike a log's entries are by sharing a subject: the likeness at which each has four links on average."""
    own = 0
    if entries > LARGE_LOG:
        own = MAX_BACKGROUND * PERCENT  # its weaker links are not looked for
    elif len(links) > 2 * entries:
        own = min(links[2 * entries].likeness, MAX_BACKGROUND * PERCENT)
    return (own * entries + USUAL_BACKGROUND * PERCENT * USUAL_ENTRIES) / (entries + USUAL_ENTRIES)


def _is_alike_enough(link: Link, groups: _Groups, least: float) -> bool:
    """Whether a link, and the two groups that it would join, reach the threshold that holds for them."""
    ends = (link.earlier, link.later)
    topics = sum(groups.profiles[at].reading.is_topic for at in ends)
    needed = least + TOPIC * PERCENT * topics / 2
    smaller, size = sorted(len(groups.of[at]) for at in ends)
    share = 1 - min(EASING * (size - 1), MAX_EASING) if smaller == 1 else 1
    found = link.likeness
    if size > 1 and found >= needed * share:
        found = min(found, int(groups.mean_likeness(link)))
    # Comparing the neighbours is the dearest step, so it is left out where it cannot change the answer.
    spare = (found / share - needed) / NEIGHBOURS_FACTOR
    if spare < 0:
        return False
    if spare >= MAX_NEIGHBOURS_LIKENESS * PERCENT:
        return True
    # Long accounts on one subject are all like their neighbours. Only a template would make two of them agree broadly.
    one, other = (groups.profiles[at] for at in ends)
    if size == 1 and one.reading.is_free_form and other.reading.is_free_form and is_broad(one, other):
        return True
    return spare >= groups.neighbours_likeness(link)
