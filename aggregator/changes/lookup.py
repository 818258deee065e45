"""What the name that a person gives to a command stands for."""

from typing import NamedTuple

from aggregator.analysis import lookup
from aggregator.analysis.agenda import Agenda
from aggregator.analysis.model import ExistingRule, Occurrence, Proposal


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
