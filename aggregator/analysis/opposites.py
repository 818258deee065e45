"""Tells two instructions that agree from two that have the same words and say the opposite."""

import re
from functools import lru_cache

from aggregator.analysis.likeness.words import terms

_CLAUSE_END = re.compile(r"[.!?;:,](?:\s|$)|[。；：，！？()（）—|]|\s-+\s|\b(?:but|because|so|then|otherwise)\b")
# Each of these turns what follows it around, so "never commit without tests" asks for tests, and forbids nothing.
_TURN = re.compile(
    r"\b(?:never|not|no|cannot|avoid|without|forget|skip|disable|instead of|rather than)\b|n['’]t\b"
    r"|不要|不得|不能|不可|不应|不再|禁止|避免|切勿|而不是|而非"
)
_ORDER = re.compile(r"\b(?:before|after)\b")
_VERBS_OF_ANY_RULE = frozenset(terms("run call make sure ensure prefer keep"))


def are_opposite(advice: str, rule: str) -> bool:
    """Whether one text wants what the other rules out, in half of their shared words and a third of the shorter's."""
    if not (_TURN.search(advice.lower()) or _TURN.search(rule.lower())) or _differ_in_order(advice, rule):
        return False
    wanted, ruled_out = sides(advice)
    rule_wants, rule_rules_out = sides(rule)
    if ruled_out and rule_rules_out and (ruled_out <= rule_rules_out or rule_rules_out <= ruled_out):
        return False
    shared = (wanted | ruled_out) & (rule_wants | rule_rules_out)
    against = shared - (wanted & rule_wants) - (ruled_out & rule_rules_out)
    shorter = min(len(wanted | ruled_out), len(rule_wants | rule_rules_out))
    return bool(against) and 2 * len(against) >= len(shared) and 3 * len(against) >= shorter


def _differ_in_order(one: str, other: str) -> bool:
    """Whether one says "before" and the other "after". Then "never" in one of them makes the two agree."""
    orders = [set(_ORDER.findall(text.lower())) for text in (one, other)]
    return all(orders) and orders[0].isdisjoint(orders[1])


@lru_cache(maxsize=64)
def sides(text: str) -> tuple[set[str], set[str]]:
    """The terms of what a text asks for, and of what it rules out."""
    wanted: set[str] = set()
    ruled_out: set[str] = set()
    for clause in _CLAUSE_END.split(text.lower()):
        stretches = _TURN.split(clause)
        wanted.update(terms(" ".join(stretches[::2])))
        if len(stretches) % 2 == 0:
            ruled_out.update(terms(stretches[-1]))
    return wanted - _VERBS_OF_ANY_RULE, ruled_out - _VERBS_OF_ANY_RULE
