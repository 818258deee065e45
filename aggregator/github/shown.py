"""The hash of a rule that stands beside a box.

The issue holds only this. A rule's words always come from the repository, so editing the issue changes no rule.
"""

from aggregator.analysis.model import Problem
from aggregator.github.plan import short_hash


def words(problem: Problem) -> str:
    """The rule that `promote` would write, or would find written. It is empty where rule and lessons are gone."""
    if problem.remedy.existing:
        return problem.remedy.existing.rule.text
    return problem.remedy.proposal.text if problem.members else ""


def of_text(rule: str) -> str:
    return short_hash(rule)


def of_problem(problem: Problem) -> str:
    """The hash of its rule, and after it that of a proposal's Why."""
    is_proposed = problem.members and not problem.remedy.existing
    return of_text(words(problem)) + (of_text(problem.remedy.proposal.why) if is_proposed else "")


def has_rule(problem: Problem, shown: str) -> bool:
    """Whether a hash stands for the problem's rule, whatever its Why."""
    return shown.startswith(of_text(words(problem)))
