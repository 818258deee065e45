"""What needs a maintainer's attention. Every view shows this, and decides nothing more."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from aggregator.analysis.model import (
    Analysis,
    Occurrence,
    Outcome,
    Pattern,
    Remedy,
    Repeat,
    Tally,
    repositories_of,
    spans_repositories,
)
from aggregator.analysis.patterns import highest_priority
from aggregator.model import PRIORITIES, Diagnostic, Scan
from aggregator.settings import Settings
from aggregator.text import plural

# Diagnostics about how the scan was set up, which put the whole report in doubt.
SET_UP_CODES = ("no-logs", "shallow-clone")

# The kinds of finding, most pressing first, each with its words for one and for several.
KINDS = {
    "ready": ("problem is ready for a rule", "problems are ready for a rule"),
    "came_back": ("closed problem came back", "closed problems came back"),
    "repeat": ("problem looks repeated", "problems look repeated"),
    "approaching": ("pattern is approaching", "patterns are approaching"),
    "stale": ("pattern is stale", "patterns are stale"),
}


@dataclass(frozen=True, slots=True)
class Finding:
    """A key that needs attention."""

    kind: str  # one of KINDS
    subject: Pattern | Repeat  # whichever of the two gives it that kind
    occurrences: tuple[Occurrence, ...]  # those that show the problem, oldest first
    lookalikes: tuple[Occurrence, ...]  # further ones that `promote` would close
    outcome: Outcome | None  # of an earlier promotion

    @property
    def key(self) -> str:
        return self.subject.key

    @property
    def tally(self) -> Tally:
        return self.subject.tally

    @property
    def remedy(self) -> Remedy:
        return self.subject.remedy

    @property
    def priority(self) -> str:
        return highest_priority(self.occurrences)

    @property
    def repositories(self) -> list[str]:
        return repositories_of(self.occurrences)


@dataclass(frozen=True, slots=True)
class Repository:
    """What one of several scanned repositories holds."""

    name: str
    entries: int
    findings: Mapping[str, int]  # by kind


@dataclass(frozen=True, slots=True)
class Agenda:
    """The findings by kind, and all that they were drawn from."""

    ready: tuple[Finding, ...]
    came_back: tuple[Finding, ...]
    repeats: tuple[Finding, ...]
    approaching: tuple[Finding, ...]
    stale: tuple[Finding, ...]
    analysis: Analysis
    scan: Scan
    settings: Settings

    @property
    def findings(self) -> tuple[Finding, ...]:
        """All findings, most pressing first. A stale key is there twice if it also is a finding of another kind."""
        return (*self.ready, *self.came_back, *self.repeats, *self.approaching, *self.stale)

    @property
    def headline(self) -> str:
        """The sentence with which every view opens. It holds no text from the logs."""
        counts = Counter(finding.kind for finding in self.findings)
        phrases = [plural(counts[kind], *words) for kind, words in KINDS.items() if counts[kind]]
        if phrases:
            return f"{', '.join(phrases[:3])}."
        if self.analysis.occurrences:
            return "Nothing recurs, and nothing needs follow-up."
        return "No entries were found."

    @property
    def set_up_faults(self) -> list[Diagnostic]:
        """The first diagnostic of each code that puts the whole report in doubt."""
        first: dict[str, Diagnostic] = {}
        for diagnostic in self.analysis.diagnostics:
            if diagnostic.code in SET_UP_CODES:
                first.setdefault(diagnostic.code, diagnostic)
        return list(first.values())

    @property
    def repositories(self) -> list[Repository]:
        """Each scanned repository that has entries, by name. It is empty where only one was scanned."""
        entries = Counter(name for each in self.analysis.occurrences for name in each.repositories if name)
        findings: dict[str, Counter[str]] = defaultdict(Counter)
        for finding in self.findings:
            for name in finding.repositories:
                findings[name][finding.kind] += 1
        return [Repository(name, entries[name], findings[name]) for name in sorted(entries)]

    def patterns(self, verdict: str) -> list[Pattern]:
        """The patterns with this verdict that are no finding."""
        shown = {finding.key for finding in self.findings}
        return [each for each in self.analysis.patterns if each.verdict == verdict and each.key not in shown]


def make_agenda(analysis: Analysis, scan: Scan, settings: Settings) -> Agenda:
    """The agenda of a scan. A key goes to the most pressing kind that its pattern or its repeat earns."""
    patterns = {pattern.key: pattern for pattern in analysis.patterns}
    repeats = {repeat.key: repeat for repeat in analysis.repeats}
    found: dict[str, list[Finding]] = defaultdict(list)
    for key in patterns | repeats:
        pattern, outcome = patterns.get(key), analysis.outcomes.get(key)
        if finding := _finding(pattern, repeats.get(key), outcome):
            found[finding.kind].append(finding)
        if pattern and pattern.verdict == "stale":
            found["stale"].append(Finding("stale", pattern, tuple(pattern.tally.occurrences), (), outcome))
    return Agenda(
        ready=_most_seen_first(found["ready"], repeats),
        came_back=_most_seen_first(found["came_back"], repeats),
        repeats=_most_seen_first(found["repeat"], repeats),
        approaching=tuple(found["approaching"]),
        stale=tuple(found["stale"]),
        analysis=analysis,
        scan=scan,
        settings=settings,
    )


def _finding(pattern: Pattern | None, repeat: Repeat | None, outcome: Outcome | None) -> Finding | None:
    subject: Pattern | Repeat
    if pattern and pattern.verdict == "promotion_ready":
        kind, subject = "ready", pattern
    elif repeat and repeat.meets_threshold:
        kind, subject = "ready", repeat
    elif pattern and _came_back(pattern, outcome):
        kind, subject = "came_back", pattern
    elif repeat and repeat.tally.live:
        kind, subject = "repeat", repeat
    elif pattern and pattern.verdict == "approaching":
        kind, subject = "approaching", pattern
    else:
        return None
    shown = subject.tally.occurrences
    if kind == "came_back":
        shown = _joined(shown, _since_promotion(outcome))
    return Finding(kind, subject, tuple(shown), _further(repeat, shown), outcome)


def _came_back(pattern: Pattern, outcome: Outcome | None) -> bool:
    """A pattern that was reopened long ago is merely stale, and a sighting that was dismissed needs no more thought."""
    if pattern.verdict == "stale":
        return bool(outcome and outcome.similar_since)
    return pattern.tally.reopened or any(each.status != "wont_fix" for each in _since_promotion(outcome))


def _since_promotion(outcome: Outcome | None) -> list[Occurrence]:
    """The entries that broke a rule, closed ones too."""
    if not outcome:
        return []
    return [*outcome.seen_since, *outcome.similar_since]


def _joined(some: Iterable[Occurrence], others: Iterable[Occurrence]) -> list[Occurrence]:
    by_location = {each.entry.location: each for each in (*some, *others)}
    return sorted(by_location.values(), key=lambda each: each.entry.order)


def _further(repeat: Repeat | None, shown: Iterable[Occurrence]) -> tuple[Occurrence, ...]:
    if not repeat:
        return ()
    locations = {each.entry.location for each in shown}
    return tuple(each for each in repeat.tally.occurrences if each.entry.location not in locations)


def _most_seen_first(findings: Iterable[Finding], repeats: Mapping[str, Repeat]) -> tuple[Finding, ...]:
    """A key is ranked by its repeat where it has one, so that keying some of its entries does not move it down."""

    def rank(finding: Finding) -> tuple[bool, int, int, str]:
        counted = repeats.get(finding.key, finding.subject).tally
        is_local = not spans_repositories(counted.occurrences)
        return is_local, -counted.recurrences, PRIORITIES.index(highest_priority(counted.occurrences)), finding.key

    return tuple(sorted(findings, key=rank))
