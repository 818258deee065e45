"""What `find_groups` returns."""

from typing import NamedTuple


class Group(NamedTuple):
    """Entries that read alike, by their place in a list, with the words that show it."""

    members: tuple[int, ...]
    shared_terms: tuple[str, ...]
    name: str  # a key made of the group's own words
