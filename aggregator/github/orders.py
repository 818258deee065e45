"""Turns a decision into changes, and holds it to the rule that was shown, whatever was logged or decided since."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace

from aggregator.analysis.agenda import Agenda
from aggregator.analysis.lookup import find_problem
from aggregator.analysis.model import Occurrence, Problem, Proposal
from aggregator.analysis.wording import CONFLICTING_ADVICE, propose
from aggregator.changes.dismiss import dismiss
from aggregator.changes.model import Changes
from aggregator.changes.promote import promote
from aggregator.changes.retire import retire, rules_named
from aggregator.errors import UserError
from aggregator.github import shown
from aggregator.github.decisions import COMMAND, DISMISS, PROMOTE, RETIRE, Decision
from aggregator.text import shorten

_MOST_NEW_LESSONS = 20
_GONE = "the rule has changed since it was shown, or has been dealt with"


class Order:
    """A decision, with the rule that the person meant: the one beside the box, or else the default branch's.

    Make it while the files are still those of the default branch.
    """

    def __init__(self, decision: Decision, default: Agenda, evals_path: str) -> None:
        self._decision = decision
        self._evals_path = evals_path
        self._name, self._meant = decision.key, decision.shown
        self._by_line = decision.names_a_line and decision.key not in default.analysis.problems
        self.lessons: Sequence[Occurrence] = ()  # the evidence
        self.remark = ""  # says that a report would no longer show the rule that was ticked
        if decision.verb == DISMISS:
            self.lessons = find_problem(default.analysis, decision.key).occurrences
        elif decision.verb == PROMOTE:
            problem = find_problem(default.analysis, decision.key)
            self.lessons = problem.own
            self._meant = decision.shown or shown.of_problem(problem)
            self.remark = _remark(problem, _as_it_was(default, decision.key, self._meant), self._meant)
        elif self._by_line and not decision.shown:
            rule, *_ = rules_named(default, decision.key)
            self._name, self._meant = rule.location, shown.of_text(rule.text)

    def changes(self, agenda: Agenda) -> Changes:
        """What it changes in the default branch, or in that with earlier decisions. A refusal is a `UserError`."""
        verb, wording = self._decision.verb, self._decision.wording
        if verb == DISMISS:
            changes = dismiss(agenda, self._name)
        elif verb == RETIRE:
            changes = retire(agenda, self._to_retire(agenda), self._evals_path)
        else:
            with_eval = os.path.isdir(agenda.settings.root / self._evals_path)  # noqa: PTH112 (never raises)
            agenda = agenda if wording else self._as_shown(agenda)
            changes = promote(agenda, self._name, rule=wording, with_eval=with_eval, evals_path=self._evals_path)
        if changes.skipped:
            raise UserError("; ".join(changes.skipped))
        if not changes.files:
            done = "it is retired" if verb == RETIRE else "its entries are closed"
            raise UserError(f"{done} already, so there is nothing to change")
        return changes

    def _as_shown(self, agenda: Agenda) -> Agenda:
        """The agenda from which `promote` gives the rule that was meant."""
        problem = _as_it_was(agenda, self._name, self._meant)
        problems = {**agenda.analysis.problems, self._name: problem}
        return replace(agenda, analysis=agenda.analysis._replace(problems=problems))

    def _to_retire(self, agenda: Agenda) -> str:
        """The key, or else the place to which the rule that was meant has moved."""
        if not self._by_line:
            texts = [shown.of_text(rule.text) for rule in rules_named(agenda, self._name)]
            if self._meant and texts and self._meant not in texts:
                raise UserError(_GONE)
            return self._name
        path, _, line = self._name.rpartition(":")
        if self._decision.shown:  # it must still need upkeep, so that the last copy of a rule that stood twice stays
            rules = [(each.line, each.rule) for each in agenda.upkeep if each.path == path]
        else:
            rules = [(each.line, each.text) for each in agenda.scan.rules if each.path == path]
        lines = [at for at, text in rules if shown.of_text(text) == self._meant]
        if not lines:
            raise UserError(_GONE)
        return f"{path}:{min(lines, key=lambda at: abs(at - int(line)))}"


def _as_it_was(agenda: Agenda, name: str, meant: str) -> Problem:
    """The problem with the rule that has this hash, and if possible with its Why."""
    today = find_problem(agenda.analysis, name)
    if meant == shown.of_problem(today):
        return today
    earlier = (_proposing(today, each) for each in _earlier_proposals(today, agenda.scan.missing_paths))
    if same_rule := [each for each in earlier if shown.has_rule(each, meant)]:
        return next((each for each in same_rule if meant == shown.of_problem(each)), same_rule[0])
    existing = today.remedy.existing
    if not shown.words(today):
        raise UserError(_GONE)
    where = f"{existing.rule.path} now has" if existing else "it is now"
    fix = f"to promote that, comment `{COMMAND} promote {name}`"
    raise UserError(f"its rule has changed since it was shown, and {where} {_quoted(today)}; {fix}")


def _remark(today: Problem, written: Problem, meant: str) -> str:
    if meant != shown.of_problem(written):
        return "This is the rule that was shown, but its Why has changed since."
    if shown.has_rule(today, meant):
        return ""
    if existing := today.remedy.existing:
        return f"This is the rule that was shown. Since then, {existing.rule.path} has a similar one: {_quoted(today)}"
    return f"This is the rule that was shown. The proposal has changed since, to {_quoted(today)}"


def _earlier_proposals(problem: Problem, missing_paths: Sequence[str]) -> Iterator[Proposal]:
    """What a report may have shown before a rule that only seems to cover the problem came, or the newest lessons."""
    remedy = problem.remedy
    if not problem.members or (remedy.existing and remedy.existing.tracked):
        return
    yield remedy.proposal
    if CONFLICTING_ADVICE in remedy.proposal.cautions:  # a newer lesson may take the advice back
        return
    for lessons in (problem.keyed, problem.members):
        for count in range(1, len(lessons))[::-1][:_MOST_NEW_LESSONS]:
            yield propose([each.entry for each in lessons[:count]], missing_paths)


def _proposing(problem: Problem, proposal: Proposal) -> Problem:
    return replace(problem, remedy=problem.remedy._replace(existing=None, propose=lambda: proposal))


def _quoted(problem: Problem) -> str:
    return f'"{shorten(shown.words(problem), 400)}"'
