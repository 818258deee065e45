"""Counts the lessons that go by one key, and makes a `Problem` of them."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

from aggregator.analysis.closings import Closings
from aggregator.analysis.decisions import Decisions
from aggregator.analysis.lookalikes import Lookalikes
from aggregator.analysis.model import Criteria, Event, Occurrence, Problem, Tally
from aggregator.analysis.occurrences import close, events_of
from aggregator.analysis.outcomes import Outcomes
from aggregator.analysis.past import still_counting
from aggregator.analysis.remedies import Remedies
from aggregator.analysis.standing import Evidence, breaks, kind_of, verdict_on
from aggregator.analysis.sureness import sureness, with_advice
from aggregator.analysis.windows import tally

_MOST_TERMS = 6


@dataclass(frozen=True, slots=True)
class Problems:
    """Makes the problems of one scan."""

    criteria: Criteria
    decisions: Decisions
    remedies: Remedies
    outcomes: Outcomes
    reviewed: Collection[str]  # the keys that reviews gave
    is_chosen: Callable[[Occurrence], bool]  # whether the scan's filters leave a lesson in
    ignored: Collection[str]  # the keys and IDs, case-folded, that silence a repeat

    def of_key(self, key: str, group: Lookalikes) -> Problem:
        """The problem that these lessons show. All of them close it, so that a filter reopens nothing."""
        lessons = group.occurrences
        members = list(filter(self.is_chosen, still_counting(lessons)))
        keyed = [each for each in members if key in each.entry.keys]
        every_keyed = [each for each in lessons if key in each.entry.keys]
        closings = Closings(every_keyed, self._events(key, every_keyed))
        strict = self._tally(keyed, closings)
        loose, loose_closings = strict, closings
        is_reviewed = key in self.reviewed
        if len(members) > 1 and (group.reads_alike or is_reviewed or any(map(_is_resolved, members))):
            reopened = self._with_resolved_open(lessons)
            loose_closings = Closings(reopened, self._events(key, reopened))
            loose = self._tally(self._with_resolved_open(members), loose_closings)
        is_repeat = loose is not strict and self._is_repeat(key, group, members, strict, loose)

        if strict.live or not loose.live:
            remedy = self.remedies.find(key, lessons, strict, closings)
        else:
            remedy = self.remedies.find(key, lessons, loose, loose_closings)
        outcome = self.outcomes.find(key, lessons, remedy.existing)
        verdict = verdict_on(strict, self.criteria) if keyed or outcome else ""
        points = with_advice(sureness(loose.occurrences, group, loose), remedy)
        known = Evidence(key, members, group, verdict, strict, loose, is_repeat, is_reviewed, points, outcome)
        kind, counted = kind_of(known)
        shown = counted.occurrences
        if kind == "came_back":
            shown = _joined(shown, breaks(outcome))
        return Problem(
            key=key,
            kind=kind,
            basis=self._basis(key, shown),
            tally=counted,
            occurrences=tuple(shown),
            members=tuple(members),
            own=tuple(each for each in members if key in each.entry.keys or not each.entry.keys),
            strict=strict,
            loose=loose,
            verdict=verdict,
            is_repeat=is_repeat,
            is_reviewed=is_reviewed,
            shared_terms=group.shared_terms[:_MOST_TERMS] or (key,),
            strength=group.strength,
            sureness=points,
            remedy=remedy,
            outcome=outcome,
        )

    def of_entries(self, lessons: Sequence[Occurrence]) -> Problem:
        """The problem of exactly these lessons, as they are, under the first key that any has."""
        key = next((key for each in lessons for key in each.entry.keys), "")
        return self._plain(key, lessons)

    def as_if_open(self, problem: Problem) -> Problem:
        """A closed key as it would stand had none of its lessons been closed."""
        return self._plain(problem.key, [each._replace(closed=False, events=()) for each in problem.keyed])

    def _plain(self, key: str, lessons: Sequence[Occurrence]) -> Problem:
        """A problem that is counted once, by its lessons' own statuses."""
        closings = Closings(lessons, events_of(lessons))
        counted = self._tally(lessons, closings)
        verdict = verdict_on(counted, self.criteria)
        kind, _ = kind_of(
            Evidence(key, lessons, Lookalikes(tuple(lessons)), verdict, counted, counted, False, False, 0, None)
        )
        return Problem(
            key=key,
            kind=kind,
            basis="key",
            tally=counted,
            occurrences=tuple(lessons),
            members=tuple(lessons),
            own=tuple(lessons),
            strict=counted,
            loose=counted,
            verdict=verdict,
            is_repeat=False,
            is_reviewed=False,
            shared_terms=(),
            strength=0,
            sureness=0,
            remedy=self.remedies.find(key, lessons, counted, closings, named=True),
            outcome=None,
        )

    def _basis(self, key: str, lessons: Sequence[Occurrence]) -> str:
        """A reviewed group stays one, whichever new lessons are shown beside it."""
        if key in self.reviewed:
            return "review"
        return "key" if all(key in each.entry.keys for each in lessons) else "likeness"

    def _events(self, key: str, lessons: Sequence[Occurrence]) -> list[Event]:
        if "promoted" in self.criteria.terminal:
            return self.decisions.closing_events(key, lessons)
        return events_of(lessons)

    def _tally(self, lessons: Sequence[Occurrence], closings: Closings) -> Tally:
        return tally(lessons, closings, self.criteria.tasks, self.criteria.threshold)

    def _with_resolved_open(self, lessons: Sequence[Occurrence]) -> list[Occurrence]:
        """Resolving one instance does not end a mistake: only a promotion or a dismissal does."""
        terminal = [status for status in self.criteria.terminal if status != "resolved"]
        return [close(each.entry, each.records, terminal, self.criteria.today) for each in lessons]

    def _is_repeat(
        self, key: str, group: Lookalikes, members: Sequence[Occurrence], strict: Tally, loose: Tally
    ) -> bool:
        """Whether the lessons read alike, or their key was resolved and logged again; and nobody has silenced them."""
        names = [name for each in members for name in each.names]
        if any(name in self.ignored for name in (key.casefold(), *names)) or self.decisions.is_dismissed([key]):
            return False
        if not (group.reads_alike or key in self.reviewed):
            return loose.recurrences > strict.recurrences
        if loose.live:
            return True
        is_decided_under_its_key = all(key in each.entry.keys for each in members)
        if key in self.reviewed:  # its lessons may have been closed one by one, before a verdict joined them
            is_decided_under_its_key = key in self.decisions.tracked_keys or all(
                each.status == "wont_fix" for each in members
            )
        return not (is_decided_under_its_key or self.decisions.is_dismissed(names))


def _is_resolved(lesson: Occurrence) -> bool:
    return any(record.status == "resolved" for record in lesson.records)


def _joined(some: Sequence[Occurrence], others: Sequence[Occurrence]) -> list[Occurrence]:
    by_place = {each.entry.place: each for each in (*some, *others)}
    return sorted(by_place.values(), key=lambda each: each.entry.order)
