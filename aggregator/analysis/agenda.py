"""What needs a maintainer's attention, and in which order. Every view shows this, and decides nothing more."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

from aggregator.analysis.existing_rules import contrary_rule
from aggregator.analysis.model import Analysis, Problem, highest_priority, records_of, spans_repositories
from aggregator.analysis.news import Breach, ailing_checks, find_breaches
from aggregator.analysis.standing import occasions
from aggregator.analysis.wording import needs_own_words
from aggregator.model import PRIORITIES, Diagnostic, Rule, Scan, Upkeep
from aggregator.prose.advice import kind_of
from aggregator.settings import Settings
from aggregator.text import plural

# Diagnostics about how the scan was set up, which put the whole report in doubt.
SET_UP_CODES = ("no-logs", "shallow-clone")
_NO_PLAIN_ORDER = 20  # points by which a repeat ranks lower, where its rule opens with a fact


@dataclass(frozen=True, slots=True)
class Repository:
    """What one of several scanned repositories holds."""

    name: str
    entries: int
    findings: Mapping[str, int]  # by kind


@dataclass(frozen=True, slots=True)
class Agenda:
    """The problems by kind, and all that they were drawn from."""

    ready: tuple[Problem, ...]
    came_back: tuple[Problem, ...]
    repeats: tuple[Problem, ...]  # a sure likeness, or a key that was resolved and logged again
    approaching: tuple[Problem, ...]  # those that recur, then single lessons of high priority
    possible: tuple[Problem, ...]  # the other repeats
    stale: tuple[Problem, ...]
    breaches: tuple[Breach, ...]
    upkeep: tuple[Upkeep, ...]
    analysis: Analysis
    scan: Scan
    settings: Settings

    @property
    def findings(self) -> tuple[Problem, ...]:
        """The problems that recur and are open, most pressing first."""
        return _findings(self.ready, self.came_back, self.repeats, self.approaching)

    @property
    def to_decide(self) -> tuple[Problem, ...]:
        """The problems on which a person is asked to decide: the findings, the other approaching ones and the stale."""
        return (*self.ready, *self.came_back, *self.repeats, *self.approaching, *self.stale)

    @property
    def needs_attention(self) -> bool:
        """Whether there is anything to tell a maintainer unasked. A possible repeat or a long file is not enough."""
        return bool(self.to_decide or self.breaches) or any(each.code != "near-limit" for each in self.upkeep)

    def rule_against(self, problem: Problem, own_words: str = "") -> Rule | None:
        """A rule that says the opposite of the new one that `promote` would write."""
        if not own_words and (problem.remedy.existing or not problem.members or needs_own_words(problem.remedy)):
            return None
        repositories = {record.repository for record in records_of(problem.own)}
        rules = [rule for rule in self.scan.rules if rule.repository in repositories]
        # The key's own earlier wording makes way for the new one.
        others = [rule for rule in rules if all(tracker.key != problem.key for tracker in rule.trackers)]
        return contrary_rule(own_words or problem.remedy.proposal.text, others)

    @property
    def headline(self) -> str:
        """The sentence with which every view opens. It holds no text from the logs."""
        counted = (
            (self.ready, "problem is ready for a rule", "problems are ready for a rule"),
            (self.came_back, "closed problem came back", "closed problems came back"),
            (self.repeats, "problem looks repeated", "problems look repeated"),
            (self.approaching, "pattern is approaching", "patterns are approaching"),
            (self.breaches, "new lesson seems to go against a rule", "new lessons seem to go against a rule"),
            (self.stale, "pattern is stale", "patterns are stale"),
        )
        if phrases := [plural(len(items), one, several) for items, one, several in counted if items]:
            return f"{', '.join(phrases[:3])}."
        if self.possible:
            return f"Nothing is sure to recur, but {plural(len(self.possible), 'repeat is', 'repeats are')} possible."
        if self.analysis.occurrences and self.upkeep:
            return "Nothing recurs, but the rules need some upkeep."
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
        for problem in self.to_decide:
            for name in problem.repositories:
                findings[name][problem.kind] += 1
        return [Repository(name, entries[name], findings[name]) for name in sorted(entries)]

    @property
    def patterns(self) -> list[Problem]:
        """The problems that have a key of their own, by priority, sightings, tasks and key."""
        return sorted(self.analysis.patterns, key=_pattern_rank)

    @property
    def groups(self) -> list[Problem]:
        """Every repeat, sure or not, open or closed. Those that meet the threshold come first."""

        def rank(problem: Problem) -> tuple[object, ...]:
            counted = problem.loose
            misses = bool(counted.window.misses(self.settings.threshold))
            sizes = (-counted.recurrences, -len(counted.tasks), -(counted.last_seen or 0))
            return not spans_repositories(counted.occurrences), misses, sizes, problem.key

        return sorted((each for each in self.analysis.problems.values() if each.is_repeat), key=rank)

    @property
    def promoted(self) -> list[Problem]:
        """The problems that have had a promotion, and have not come back."""
        return [each for each in self.patterns if each.outcome and each.kind in ("closed", "possible")]


def make_agenda(analysis: Analysis, scan: Scan, settings: Settings) -> Agenda:
    """The agenda of a scan."""
    of_kind: dict[str, list[Problem]] = defaultdict(list)
    for problem in analysis.problems.values():
        of_kind[problem.kind].append(problem)
    ready = tuple(sorted(of_kind["ready"], key=_most_seen))
    came_back = tuple(sorted(of_kind["came_back"], key=_most_seen))
    repeats = tuple(sorted(of_kind["repeat"], key=_surest))
    approaching = tuple(sorted(of_kind["approaching"], key=lambda each: (not _recurs(each), _pattern_rank(each))))
    today = settings.scan_date.toordinal()
    return Agenda(
        ready=ready,
        came_back=came_back,
        repeats=repeats,
        approaching=approaching,
        possible=tuple(sorted(of_kind["possible"], key=_surest)),
        stale=tuple(sorted(of_kind["stale"], key=_pattern_rank)),
        breaches=find_breaches(
            analysis, _findings(ready, came_back, repeats, approaching), today - settings.window_days
        ),
        upkeep=(*ailing_checks(scan.checks, today), *scan.upkeep),
        analysis=analysis,
        scan=scan,
        settings=settings,
    )


def _findings(*lists: tuple[Problem, ...]) -> tuple[Problem, ...]:
    return tuple(problem for problems in lists for problem in problems if _recurs(problem))


def _recurs(problem: Problem) -> bool:
    """A single lesson of high priority is approaching, but has not recurred."""
    return problem.kind != "approaching" or problem.tally.recurrences > 1


def _pattern_rank(problem: Problem) -> tuple[object, ...]:
    counted = problem.strict
    priority = PRIORITIES.index(highest_priority(counted.occurrences))
    sizes = (-counted.recurrences, -counted.distinct_tasks)
    return not spans_repositories(counted.occurrences), priority, sizes, problem.key


def _most_seen(problem: Problem) -> tuple[object, ...]:
    """A key is ranked with its lookalikes, so that keying some of its entries does not move it down."""
    counted = problem.loose
    priority = PRIORITIES.index(highest_priority(counted.occurrences))
    return not spans_repositories(counted.occurrences), -counted.recurrences, priority, problem.key


def _surest(problem: Problem) -> tuple[object, ...]:
    """A key goes before likeness, and advice before none. Then the evidence decides, and a plain order helps."""
    counted = problem.tally
    is_a_guess = problem.basis == "likeness"
    weight = problem.sureness if is_a_guess else occasions(counted)
    is_wordless = False
    if is_a_guess and problem.kind == "repeat":
        is_wordless = needs_own_words(problem.remedy)
        if not problem.remedy.existing and kind_of(problem.remedy.proposal.text).opens_with_fact:
            weight -= _NO_PLAIN_ORDER
    sizes = (-weight, -counted.recurrences, -(counted.last_seen or 0))
    return not spans_repositories(counted.occurrences), is_a_guess, is_wordless, sizes, problem.key
