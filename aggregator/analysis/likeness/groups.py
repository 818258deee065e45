"""What `find_groups` returns."""

from typing import NamedTuple

TYPICAL = 8  # the oldest members, which show what a large group is about


class Group(NamedTuple):
    """Entries that read alike, by their place in a list, with the words that show it."""

    members: tuple[int, ...]
    shared_terms: tuple[str, ...]
    name: str  # a key made of the group's own words
    likeness: float = 0.0  # the mean over the pairs of its oldest members, in percent to one decimal
    log_size: int = 0  # the entries among which it was found
    breadth: int = 0  # how many terms two of its oldest members share on average
