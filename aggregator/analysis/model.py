"""The values that the analysis passes along."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from aggregator.analysis.tasks import Tasks
from aggregator.analysis.verdicts import Verdicts
from aggregator.model import PRIORITIES, CheckHit, CheckRecord, Diagnostic, Entry, Moment, Rule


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

    @property
    def is_deleted(self) -> bool:
        """Whether it was taken out of its log, with no other lesson in its place."""
        return self.entry.gone is not None and not self.entry.gone.overwritten

    @property
    def names(self) -> list[str]:
        """Every name of its records, case-folded."""
        return [name for record in self.records for name in record.names]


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


class Criteria(NamedTuple):
    """What every verdict of one scan goes by."""

    tasks: Tasks
    threshold: Threshold
    terminal: tuple[str, ...]
    today: int
    stale_days: int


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
    in_bulk: bool = False  # each of its lessons was committed along with many others

    @property
    def has_all_tasks(self) -> bool:
        """Whether the task of every sighting is known."""
        return all(sighting.task for each in self.live for sighting in each.sightings)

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
    part: str  # where they stand in it: "rule", "advice", "summary", "details" or "title"; or "review"
    why: str = ""  # what went wrong, in a sentence
    headline: str = ""  # the lesson's own, where the text opens with it
    other_wordings: tuple[str, ...] = ()
    cautions: tuple[str, ...] = ()  # codes
    missing_paths: tuple[str, ...] = ()
    # The terms that its lessons share. It is empty where all the advice is for the problem.
    topic: frozenset[str] = frozenset()
    orders: tuple["Proposal", ...] = ()  # each lesson's own, where the text joins those of two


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

    verdict: str  # "broken", "not_found", "too_early", "held", "held_after_break" or "retired"
    promoted_on: int
    days: int  # from the promotion to the scan date
    before: int
    since: int
    seen_since: tuple[Occurrence, ...]  # the entries that hold the sightings since
    similar_since: tuple[Occurrence, ...]
    broke_on: int | None  # the last day on which the rule was broken before its latest promotion
    check: CheckRecord | None = None
    hits: tuple[CheckHit, ...] = ()  # those of its check that reached the branch after the promotion
    commits_checked: int = 0  # the commits since then that its check covers


@dataclass(frozen=True, slots=True)
class Problem:
    """The lessons that go by one key, whatever grouped them, and where that leaves the problem.

    It is counted twice. `strict` goes by the rules for keys, and gives the `verdict`. `loose` also counts the lessons
    that only read alike, and those that were resolved.
    """

    key: str  # empty for lessons that a person names one by one, and that have none
    kind: str  # where it stands: ready, came_back, repeat, approaching, possible, stale, watching or closed
    basis: str  # what that rests on: "key", "review" or "likeness"
    tally: Tally  # whichever of the two counts gives it that kind
    occurrences: tuple[Occurrence, ...]  # those that show it, oldest first
    members: tuple[Occurrence, ...]  # all its lessons, open or closed, oldest first
    own: tuple[Occurrence, ...]  # those that a decision is about: all but the ones that only have other keys
    strict: Tally
    loose: Tally
    verdict: str  # the report's list of patterns that holds it, or "" where no lesson has the key
    is_repeat: bool  # the report's list of repeats holds it
    is_reviewed: bool  # a review gave it its key
    shared_terms: tuple[str, ...]
    strength: float  # how alike its lessons read, as a percentage; 0 where only a key joins them
    sureness: int  # the points that they earn by that
    remedy: Remedy
    outcome: Outcome | None  # of its latest promotion

    @property
    def keyed(self) -> list[Occurrence]:
        """The lessons that have the key."""
        return [each for each in self.members if self.key in each.entry.keys]

    @property
    def lookalikes(self) -> list[Occurrence]:
        """The open lessons that a promotion would close, beyond those that show the problem."""
        further = {each.entry.place for each in self.own} - {each.entry.place for each in self.occurrences}
        return [each for each in self.loose.occurrences if each.entry.place in further]

    @property
    def is_broken(self) -> bool:
        """Whether it was seen again after its latest promotion."""
        return self.outcome is not None and self.outcome.verdict == "broken"

    @property
    def priority(self) -> str:
        return highest_priority(self.occurrences)

    @property
    def repositories(self) -> list[str]:
        return repositories_of(self.occurrences)


class Analysis(NamedTuple):
    """Everything that one scan concluded."""

    occurrences: tuple[Occurrence, ...]  # those in today's logs, oldest first
    past: tuple[Occurrence, ...]  # those that are only in history
    problems: dict[str, Problem]  # by key
    existing_rules: dict[str, ExistingRule]  # for the entries with no key, by place
    awaiting_eval: dict[str, Problem]  # promoted ones with no eval case, by key, counted as if still open
    diagnostics: tuple[Diagnostic, ...]
    verdicts: Verdicts
    problem_of: Callable[[Sequence[Occurrence]], Problem]  # for lessons that a person names one by one

    @property
    def patterns(self) -> list[Problem]:
        """The problems whose key some lesson or tracker comment has."""
        return [each for each in self.problems.values() if each.verdict]

    @property
    def unreviewed(self) -> int:
        """How many lessons no review has seen."""
        return sum(not self.verdicts.is_seen(each.entry) for each in (*self.occurrences, *self.past))


def highest_priority(occurrences: Iterable[Occurrence]) -> str:
    """The highest priority of these occurrences, or "low" where there are none."""
    return min((each.entry.priority for each in occurrences), key=PRIORITIES.index, default="low")


def records_of(occurrences: Iterable[Occurrence]) -> list[Entry]:
    """Every record of these occurrences, copies included."""
    return [record for occurrence in occurrences for record in occurrence.records]


def repositories_of(occurrences: Iterable[Occurrence]) -> list[str]:
    """The repositories that hold these occurrences, by name. It is empty where only one was scanned."""
    return sorted({record.repository for record in records_of(occurrences)} - {""})


def spans_repositories(occurrences: Iterable[Occurrence]) -> bool:
    """Whether the problem was met in several repositories. A copy in a fork does not count."""
    return len({each.entry.repository for each in occurrences}) > 1
