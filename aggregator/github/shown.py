"""The hash of a rule that stands beside a box.

The issue holds only this. A rule's words always come from the repository, so editing the issue changes no rule.
"""

from aggregator.analysis.model import Problem, Remedy
from aggregator.github.plan import short_hash


def words(remedy: Remedy) -> str:
    """The rule that `promote` would write, or would find written."""
    return remedy.existing.rule.text if remedy.existing else remedy.proposal.text


def of_text(rule: str) -> str:
    return short_hash(rule)


def of_problem(problem: Problem) -> str:
    return of_text(words(problem.remedy) if problem.members or problem.remedy.existing else "")
