"""What `find_groups` returns."""

from typing import NamedTuple

STRONG_LIKENESS = 37.5
STRONG_SIZE = 3
TYPICAL = 8  # the oldest members, which show what a large group is about
RESTATED = 60  # notes that are less alike than this mostly share only their subject


class Group(NamedTuple):
    """Entries that read alike, by their place in a list, with the words that show it."""

    members: tuple[int, ...]
    shared_terms: tuple[str, ...]
    name: str  # a key made of the group's own words
    likeness: float = 0.0  # the mean over the pairs of its oldest members, in percent to one decimal
    of_notes: bool = False  # most of its entries describe the project, and tell of no mistake
    in_long_log: bool = False  # where many entries share a subject
    is_broad: bool = False  # two entries that agree in many words, as long ones do at a lower likeness

    @property
    def is_strong(self) -> bool:
        """Whether the match is too good to be chance. It says nothing of how many occasions the entries tell of."""
        if self.of_notes:
            return self.likeness >= RESTATED
        return len(self.members) >= STRONG_SIZE or self.likeness >= STRONG_LIKENESS or self.is_broad
