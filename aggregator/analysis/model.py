"""The values that the analysis passes along."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from aggregator.model import Diagnostic, Entry, Moment, Rule


class Event(NamedTuple):
    """When an entry was closed, with which status, and in which repository."""

    moment: Moment
    status: str
    repository: str = ""


class Occurrence(NamedTuple):
    """Records that are one occurrence. `entry` merges them; `records` are as read, the original first."""

    entry: Entry
    records: tuple[Entry, ...]
    status: str
    closed: bool
    events: tuple[Event, ...]

    @property
    def repositories(self) -> set[str]:
        return {record.repository for record in self.records}


class Sighting(NamedTuple):
    """`times` sightings of one entry on one day (None if undated) in one task (empty if unknown)."""

    day: int | None
    task: str
    times: int


class LiveEntry(NamedTuple):
    """An occurrence and those of its sightings that are live."""

    occurrence: Occurrence
    sightings: tuple[Sighting, ...]


class Threshold(NamedTuple):
    """What it takes to be promotion-ready."""

    recurrences: int = 3
    tasks: int = 2
    days: int = 30


class Window(NamedTuple):
    """A stretch of days, with its sightings and its tasks (the number known, and at least 1)."""

    first: int = 0
    last: int = 0
    sightings: int = 0
    tasks: int = 1

    def misses(self, threshold: Threshold) -> int:
        """The fewest further sightings with which it would meet the threshold."""
        return max(threshold.recurrences - self.sightings, threshold.tasks - self.tasks, 0)


class Tally(NamedTuple):
    """What a group of occurrences proves."""

    live: tuple[LiveEntry, ...]  # oldest first
    boundary: Event | None
    reopened: bool  # a dated sighting came after the group was closed
    recurrences: int
    tasks: tuple[str, ...]
    days: int  # how many different days have a sighting
    last_seen: int | None
    window: Window

    @property
    def distinct_tasks(self) -> int:
        return max(len(self.tasks), 1)

    @property
    def occurrences(self) -> list[Occurrence]:
        """The occurrences that have a live sighting."""
        return [each.occurrence for each in self.live]


class Proposal(NamedTuple):
    """The rule that we propose for a group of entries."""

    text: str  # masked, on one line, and perhaps cut short
    source: Entry  # the entry whose words these are
    part: str  # where they stand in it: "rule", "advice", "summary", "details" or "title"
    why: str = ""  # what went wrong, in a sentence
    other_wordings: tuple[str, ...] = ()
    cautions: tuple[str, ...] = ()  # codes
    missing_paths: tuple[str, ...] = ()


class ExistingRule(NamedTuple):
    """A rule in an instruction file that already covers some entries."""

    rule: Rule
    since: Moment | None
    tracked: bool  # a tracker comment says so; otherwise it is a guess


class Remedy(NamedTuple):
    """Why a problem happens, and the rule that would stop it or was meant to."""

    gap_type: str
    gap_reason: str
    propose: Callable[[], Proposal]  # most patterns are closed, and nobody asks for their rule
    existing: ExistingRule | None

    @property
    def proposal(self) -> Proposal:
        return self.propose()


class Outcome(NamedTuple):
    """Whether a promoted rule worked."""

    verdict: str  # "broken", "not_found", "too_early" or "held"
    promoted_on: int
    days: int  # from the promotion to the scan date
    before: int
    since: int
    seen_since: tuple[Occurrence, ...]  # the entries that hold the sightings since
    similar_since: tuple[Occurrence, ...]


class Pattern(NamedTuple):
    """The occurrences that share a Pattern-Key, and the verdict on them."""

    key: str
    verdict: str  # the report list that holds it
    occurrences: tuple[Occurrence, ...]
    tally: Tally
    remedy: Remedy
    priority: str
    area: str


class Repeat(NamedTuple):
    """Occurrences that look like one problem, closed ones included. It is advice, and feeds no pattern."""

    key: str
    basis: str  # "similarity" or "key"
    shared_terms: tuple[str, ...]
    occurrences: tuple[Occurrence, ...]
    tally: Tally
    meets_threshold: bool
    remedy: Remedy


class Analysis(NamedTuple):
    """Everything that one scan concluded."""

    occurrences: tuple[Occurrence, ...]  # oldest first
    patterns: tuple[Pattern, ...]  # ranked
    repeats: tuple[Repeat, ...]  # most pressing first
    outcomes: dict[str, Outcome]  # by key
    existing_rules: dict[str, ExistingRule]  # for the entries with no key, by location
    awaiting_eval: dict[str, Pattern]  # promoted patterns with no eval case, by key, counted as if still open
    diagnostics: tuple[Diagnostic, ...]


def repositories_of(occurrences: Iterable[Occurrence]) -> list[str]:
    """The repositories that hold these occurrences, by name. It is empty where only one was scanned."""
    return sorted({record.repository for each in occurrences for record in each.records} - {""})


def spans_repositories(occurrences: Iterable[Occurrence]) -> bool:
    """Whether the problem was met in several repositories. A copy in a fork does not count."""
    return len({each.entry.repository for each in occurrences}) > 1
