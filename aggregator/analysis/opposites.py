"""Tells two instructions that agree from two that have the same words and say the opposite."""

import re
from functools import lru_cache

from aggregator.analysis.likeness.words import terms

_CLAUSE_END = re.compile(r"[.!?;:,](?:\s|$)|[。；：，！？()（）—|]|\s-+\s|\b(?:but|because|so|then|otherwise)\b")
# Each of these turns what follows it around, so "never commit without tests" asks for tests, and forbids nothing.
_TURN = re.compile(
    r"\b(?:never|not|no|cannot|avoid|without|forget|skip|disable|instead of|rather than)\b|n['’]t\b"
    r"|\b(?:refrain from|stop(?= [a-z]+ing\b))"
    r"|不要|不得|不能|不可|不应|不再|禁止|避免|切勿|而不是|而非"
)
# What forbids an order without being a part of it: a heading above, a mark before, or a verdict after.
_LIST_OF_THE_FORBIDDEN = re.compile(
    r"(?:.*: )?\W*(?:(?:things |what )?(?:you must |to )?(?:never|not|do not|don['’]ts?|avoid)(?: to)?(?: do)?"
    r"(?: (?:this|these|any of these|the following))?|anti-?patterns|forbidden|prohibited|禁止(?:事项)?)\W*",
    re.IGNORECASE,
)
_MARKED_FORBIDDEN = re.compile(
    r"^[\s*_]*(?:[❌🚫⛔✗]|[\[(]?(?:bad|wrong|deprecated|obsolete|superseded)[*_]*[\]):][*_]*)"
    r"|\b(?:is|are) (?:forbidden|prohibited|banned|not allowed|unnecessary|not needed|no longer needed)\W*$",
    re.IGNORECASE,
)
_SAYS_WHAT_TO_DO = re.compile(r"\b(?:always|must|instead|prefer)\b|[✅→—]|\s-+>?\s", re.IGNORECASE)
_FORBIDDEN_CODE = re.compile(
    r"(?i:\b(?:not|never|instead of|rather than)(?: (?:use|the|usual|standard))*) `([^`]{8,})`"
)
_PREFERENCE = re.compile(r"(\b(?:prefer|favou?r|choose|use)\b[^.;]{1,80}?) over ")
_SENTENCE_END = re.compile(r"[.!?;](?:\s|$)|[—|]")
_ORDER = re.compile(r"\b(before|ahead of|prior to|then|after|once)\b")
_CONTRARIES = (
    ("absolute", "relative"), ("add", "remove"), ("allow", "block"), ("allow", "deny"), ("allow", "reject"),
    ("ascending", "descending"), ("async", "sync"), ("client", "server"), ("first", "last"), ("global", "local"),
    ("include", "exclude"), ("increase", "decrease"), ("inside", "outside"), ("keep", "delete"), ("keep", "remove"),
    ("least", "most"), ("lowercase", "uppercase"), ("on", "off"), ("parallel", "serially"), ("public", "private"),
    ("quoted", "unquoted"), ("single", "double"), ("start", "stop"), ("tabs", "spaces"), ("top", "bottom"),
    ("true", "false"),
)  # fmt: skip
_LONGEST_TITLE = 300
_VERBS_OF_ANY_RULE = frozenset(terms("run call make sure ensure prefer keep"))


def are_opposite(advice: str, rule: str) -> bool:
    """Whether one text wants what the other rules out, in half of their shared words and a third of the shorter's."""
    advice, rule = (_PREFERENCE.sub(r"\1 not ", text.lower()) for text in (advice, rule))
    if agreement := _agreement_in_order(advice, rule):
        return agreement < 0
    turns = [bool(_TURN.search(text)) for text in (advice, rule)]
    if _differ_by_contraries(advice, rule):
        return turns[0] == turns[1]
    if not any(turns):
        return False
    wanted, ruled_out = sides(advice)
    rule_wants, rule_rules_out = sides(rule)
    if ruled_out and rule_rules_out and (ruled_out <= rule_rules_out or rule_rules_out <= ruled_out):
        return False
    shared = (wanted | ruled_out) & (rule_wants | rule_rules_out)
    against = shared - (wanted & rule_wants) - (ruled_out & rule_rules_out)
    shorter = min(len(wanted | ruled_out), len(rule_wants | rule_rules_out))
    return bool(against) and 2 * len(against) >= len(shared) and 3 * len(against) >= shorter


def lists_the_forbidden(title: str) -> bool:
    """Whether a heading, or the line above a list, says only that what follows is not to be done."""
    return len(title) <= _LONGEST_TITLE and _LIST_OF_THE_FORBIDDEN.fullmatch(title) is not None


def as_meant(rule: str, heading: str) -> str:
    """A rule with "never" before it, where its heading or a mark forbids it and its own words do not say so."""
    bare, marks = _MARKED_FORBIDDEN.subn("", rule)
    speaks_for_itself = _TURN.search(bare.lower()) or _SAYS_WHAT_TO_DO.search(bare)
    return f"never {bare}" if (marks or lists_the_forbidden(heading)) and not speaks_for_itself else rule


def makes_an_exception(lesson: str, rule: str) -> bool:
    """Whether a lesson rules out, by name, a piece of code that the rule asks for."""
    forbidden = _FORBIDDEN_CODE.findall(lesson)
    return any(code in rule for code in forbidden) and not _TURN.search(rule.lower())


def _agreement_in_order(one: str, other: str) -> int:
    """Above 0 where the texts put the same two steps in the same order, and below where in the reverse."""
    agreement = 0
    for first, second in _steps(one):
        for other_first, other_second in _steps(other):
            enough = min(len(first | second), len(other_first | other_second)) / 2
            for sign, (early, late) in ((1, (other_first, other_second)), (-1, (other_second, other_first))):
                if first & early and second & late and len(first & early) + len(second & late) >= enough:
                    agreement += sign
    return agreement


@lru_cache(maxsize=64)
def _steps(text: str) -> list[tuple[set[str], set[str]]]:
    """The terms of what is to come first and of what second, for each sentence that says so."""
    steps = []
    for sentence in _SENTENCE_END.split(text):
        left, word, right = [*_ORDER.split(sentence, maxsplit=1), "", ""][:3]
        if word and not terms(left):  # as in "Before the tests, migrate"
            right, _, left = right.partition(",")
            if _ORDER.search(left):  # as in "After a pull, migrate before the tests", whose start only says when
                steps += _steps(left)
                continue
        one, other = (set(terms(side)) - _VERBS_OF_ANY_RULE for side in (left, right))
        is_reversed = (word in ("after", "once")) != bool(len(_TURN.findall(left)) % 2)
        if one - other and other - one:
            steps.append((other - one, one - other) if is_reversed else (one - other, other - one))
    return steps


def _differ_by_contraries(one: str, other: str) -> bool:
    """Whether the texts have mostly the same words, but one has a word where the other has its contrary."""
    own, others = (set(re.findall(r"[a-z]+", text)) for text in (one, other))
    is_contrary = any(
        {word, contrary} & own == {word} and {word, contrary} & others == {contrary}
        for pair in _CONTRARIES
        for word, contrary in (pair, pair[::-1])
    )
    shorter, longer = sorted((set(terms(one)), set(terms(other))), key=len)
    return is_contrary and 3 * (len(shorter & longer) + 1) >= 2 * len(shorter)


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
