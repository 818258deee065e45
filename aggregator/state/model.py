"""What a state holds."""

from dataclasses import dataclass, field

from aggregator.analysis.likeness.groups import Group
from aggregator.history.marks import Arrivals, Difference
from aggregator.model import Entry, Scan

FILE_NAME = "state.json"

# The keys in each list of a report, with their counts.
Listed = dict[str, dict[str, int]]


class UnusableState(Exception):
    """The message says what is wrong with the file, as in "is cut short"."""


@dataclass(frozen=True, slots=True)
class State:
    """What a run leaves for the next. Every field of the model travels in it, by its type annotation."""

    scan: Scan | None = None  # None after a merge, which has no files of its own
    as_written: tuple[Entry, ...] = ()  # the entries that git gave another date, as their logs have them
    history: dict[str, Difference] = field(default_factory=dict)  # what each commit changed in each log
    arrivals: dict[str, Arrivals] = field(default_factory=dict)  # of the rules, by work tree
    groups_for: str = ""  # a digest of the entries and settings that gave `groups`
    groups: tuple[Group, ...] = ()
    listed: Listed | None = None  # from the last report
