"""What the name that a person gives to a command stands for."""

import re
from typing import NamedTuple

from aggregator.analysis import lookup
from aggregator.analysis.agenda import Agenda
from aggregator.analysis.model import ExistingRule, Occurrence, Proposal
from aggregator.errors import UserError
from aggregator.lessons import values

_LONGEST_NAME = 200


class Problem(NamedTuple):
    """The entries that a decision is about."""

    key: str  # empty for entries that were named one by one and have none
    occurrences: tuple[Occurrence, ...]
    proposal: Proposal
    existing: ExistingRule | None
    is_broken: bool = False  # it was seen again after its last promotion


def find_problem(agenda: Agenda, name: str) -> Problem:
    """What `analysis.lookup.find_problem` finds."""
    found = lookup.find_problem(agenda.analysis, name)
    return Problem(found.key, found.own, found.remedy.proposal, found.remedy.existing, found.is_broken)


def checked_key(key: str) -> str:
    """The key, if a log would read it back as it is."""
    if values.items(key) != (key,) or len(key) > _LONGEST_NAME or re.search(r"[\s|<>`]", key):
        raise UserError(f"--key cannot be {key[:80]!r}: use one word of letters, digits, dots and underscores")
    return key
