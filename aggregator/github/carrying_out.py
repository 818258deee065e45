"""Turns a decision into changes, and holds it to the rule that was shown, whatever was logged or decided since."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from aggregator.analysis.agenda import Agenda
from aggregator.analysis.lookup import find_problem
from aggregator.analysis.model import Problem, Proposal, Remedy
from aggregator.analysis.wording import CONFLICTING_ADVICE, propose
from aggregator.changes.dismiss import dismiss
from aggregator.changes.model import Changes
from aggregator.changes.promote import promote
from aggregator.changes.retire import retire, rules_named
from aggregator.errors import UserError
from aggregator.github import shown
from aggregator.github.decisions import COMMAND, DISMISS, RETIRE, Decision
from aggregator.text import shorten

_MOST_NEW_LESSONS = 20
_OWN_WORDS = f"give your wording on the lines below the comment `{COMMAND} promote KEY`"
_GONE = "the rule has changed since it was shown, or has been dealt with"


class Refused(UserError):
    """A decision that cannot be carried out as it was given, such as one for an unknown key."""


def changes_for(decision: Decision, default: Agenda, current: Agenda, evals_path: str) -> Changes:
    """What a decision changes in `current`, which is the `default` branch with the earlier decisions.

    A comment shows no rule, and means the one that the default branch has.
    """
    try:
        if decision.verb == DISMISS:
            changes = dismiss(current, decision.key)
        elif decision.verb == RETIRE:
            changes = retire(current, _to_retire(decision, default, current))
        else:
            agenda = current if decision.wording else _as_shown(decision, default, current)
            with_eval = os.path.isdir(current.settings.root / evals_path)  # noqa: PTH112 (never raises)
            changes = promote(agenda, decision.key, rule=decision.wording, with_eval=with_eval, evals_path=evals_path)
    except UserError as error:
        raise Refused(_without_flags(str(error))) from None
    if changes.skipped:
        raise Refused("; ".join(changes.skipped))
    if not changes.files:
        done = "it is retired" if decision.verb == RETIRE else "its entries are closed"
        raise Refused(f"{done} already, so there is nothing to change")
    return replace(changes, notes=tuple(map(_without_flags, changes.notes)))


def remark_on(decision: Decision, default: Agenda) -> str:
    """What to say of a ticked rule that a report would no longer show, or ""."""
    if decision.verb == RETIRE or not decision.shown:
        return ""
    problem = find_problem(default.analysis, decision.key)
    if decision.shown == shown.of_problem(problem):
        return ""
    if existing := problem.remedy.existing:
        return (
            f"This is the rule that was shown. Since then, {existing.rule.path} has a similar one: {_quoted(problem)}"
        )
    return f"This is the rule that was shown. The proposal has changed since, to {_quoted(problem)}"


def _as_shown(decision: Decision, default: Agenda, current: Agenda) -> Agenda:
    """The agenda from which `promote` gives the rule that the person meant."""
    meant = decision.shown or shown.of_problem(find_problem(default.analysis, decision.key))
    problem = find_problem(current.analysis, decision.key)
    if meant == shown.of_problem(problem):
        return current
    for remedy in _earlier_remedies(problem, current.scan.missing_paths):
        if meant == shown.of_text(shown.words(remedy)):
            problems = {**current.analysis.problems, decision.key: replace(problem, remedy=remedy)}
            return replace(current, analysis=current.analysis._replace(problems=problems))
    if not (problem.members or problem.remedy.existing):
        raise UserError(_GONE)
    fix = f"to promote that, comment `{COMMAND} promote {decision.key}`"
    raise UserError(f"its rule has changed since it was shown, to {_quoted(problem)}; {fix}")


def _earlier_remedies(problem: Problem, missing_paths: Sequence[str]) -> Iterator[Remedy]:
    """What a report may have shown before a rule that only seems to cover the problem came, or the newest lessons."""
    remedy = problem.remedy
    if not problem.members or (remedy.existing and remedy.existing.tracked):
        return

    def proposing(proposal: Proposal) -> Remedy:
        return remedy._replace(existing=None, propose=lambda: proposal)

    yield proposing(remedy.proposal)
    if CONFLICTING_ADVICE in remedy.proposal.cautions:  # a newer lesson may take the advice back
        return
    for lessons in (problem.keyed, problem.members):
        for count in range(1, len(lessons))[::-1][:_MOST_NEW_LESSONS]:
            yield proposing(propose([each.entry for each in lessons[:count]], missing_paths))


def _to_retire(decision: Decision, default: Agenda, current: Agenda) -> str:
    """The key, or else the place to which the rule that the person meant has moved."""
    path, _, line = decision.key.rpartition(":")
    if decision.key in default.analysis.problems or not line.isdecimal():
        texts = [shown.of_text(rule.text) for rule in rules_named(current, decision.key)]
        if decision.shown and texts and decision.shown not in texts:
            raise UserError(_GONE)
        return decision.key
    if decision.shown:  # it must still need upkeep, so that the last copy of a rule that stood twice stays
        same = [each for each in current.upkeep if shown.of_text(each.rule) == decision.shown]
        lines = [each.line for each in same if each.path == path]
    else:
        (meant,) = rules_named(default, decision.key)
        path, line = meant.path, str(meant.line)
        lines = [rule.line for rule in current.scan.rules if (rule.path, rule.text) == (path, meant.text)]
    if not lines:
        raise UserError(_GONE)
    return f"{path}:{min(lines, key=lambda each: abs(each - int(line)))}"


def _without_flags(message: str) -> str:
    """A command's message for a reader on GitHub, who has the settings file and comments in place of flags."""
    message = re.sub(r" To [a-z ]+, give --rule\.$", "", message).replace("with --into, or ", "")
    return re.sub(r"(?<=; )give [^;]*--rule[^;]*$", _OWN_WORDS, message)


def _quoted(problem: Problem) -> str:
    return f'"{shorten(shown.words(problem.remedy), 400)}"'
