"""Tells two instructions that agree from two that have the same words and say the opposite."""

import re
from functools import lru_cache
from itertools import pairwise, product, zip_longest

from aggregator.prose.advice import kind_of
from aggregator.prose.words import terms, words

_CLAUSE_END = re.compile(r"[.!?;:,](?:\s|$)|[。；：，！？()（）—|]|\s-+\s|\b(?:but|because|so|then|otherwise)\b")
# Each of these turns what follows it around, so "never commit without tests" asks for tests, and forbids nothing.
# Stored fingerprints go by these words, so a further one belongs below.
_TURN = re.compile(
    r"\b(?:never|not|no|cannot|avoid|without|forget|skip|disable|instead of|rather than)\b|n['’]t\b"
    r"|\b(?:refrain from|stop(?= [a-z]+ing\b))"
    r"|不要|不得|不能|不可|不应|不再|禁止|避免|切勿|而不是|而非"
)
_ALSO_NOT = re.compile(r"\b(?:dont|omit|no need to|unnecessary to|niemals|nunca|jamais)\b")
_PURPOSE = re.compile(r"\b(?:can|(?<!try )(?<!sure )(?<!best )to) avoid\b")  # forbids nothing
# What forbids an order without being a part of it: a heading above, a mark before, or a verdict after.
_LIST_OF_THE_FORBIDDEN = re.compile(
    r"(?:.*: )?\W*(?:(?:things |what )?(?:you must |to )?(?:never|not|do not|don['’]ts?|avoid)(?: to)?(?: do)?"
    r"(?: (?:this|these|any of these|the following))?|anti-?patterns|forbidden|prohibited|禁止(?:事项)?)\W*",
    re.IGNORECASE,
)
_MARKED_FORBIDDEN = re.compile(
    r"^[\s*_]*(?:[❌🚫⛔✗]|[\[(]?(?:bad|wrong|deprecated|obsolete|superseded)[*_]*[\]):][*_]*)"
    r"|\b(?:is|are) (?:forbidden|prohibited|banned|not allowed|optional|unnecessary|not needed|no longer needed)\W*$",
    re.IGNORECASE,
)
_SAYS_WHAT_TO_DO = re.compile(r"\b(?:always|must|instead|prefer)\b|[✅→—]|\s-+>?\s", re.IGNORECASE)
_FORBIDDEN_CODE = re.compile(
    r"(?i:\b(?:not|never|instead of|rather than)(?: (?:use|the|usual|standard))*) `([^`]{8,})`"
)
_PREFERENCE = re.compile(r"(\b(?:prefer|favou?r|choose|use)\b[^.;]{1,80}?) over ")
_SENTENCE_END = re.compile(r"[.!?;](?:\s|$)|[—|]")
_FULL_STOP = re.compile(r"[.!?][*_]*(?:\s|$)|[。！？]")
_BAN = re.compile(r"(?:^\W*|[;,:] )((?:never|do not|don['’]t|avoid|skip|disable) [^;,—]+)")
_CODE = re.compile(r"`([^`]+)`")
_ORDER = re.compile(r"\b(before|ahead of|prior to|until|then|first and|after|once|only when|(?<!the )following)\b")
_LATER_FIRST = ("after", "once", "only when", "following")
_DIRECTION = re.compile(r" (?:to|into|with|onto|not|instead of|rather than) ")
_CONTRARIES = (
    ("absolute", "relative"), ("add", "remove"), ("allow", "block"), ("allow", "deny"), ("allow", "reject"),
    ("ascending", "descending"), ("async", "sync"), ("client", "server"), ("first", "last"), ("global", "local"),
    ("include", "exclude"), ("increase", "decrease"), ("inside", "outside"), ("keep", "delete"), ("keep", "remove"),
    ("least", "most"), ("lowercase", "uppercase"), ("on", "off"), ("parallel", "serially"), ("public", "private"),
    ("single", "double"), ("start", "stop"), ("tabs", "spaces"), ("top", "bottom"),
    ("true", "false"), ("above", "below"), ("up", "down"), ("antes", "después"), ("antes", "depois"),
    ("avant", "après"), ("vor", "nach"), ("之前", "之后"),
)  # fmt: skip
_MOST_TERMS = 10  # of a sentence whose sense a single word can be trusted to turn
_MOST_IN_A_SLOT = 2
_MEANS = re.compile(r" by (?=[\w-]+ing\b)")
_LONGEST_TITLE = 300
_VERBS_OF_ANY_RULE = frozenset(terms("run call make sure ensure prefer keep first"))


def are_opposite(advice: str, rule: str) -> bool:
    """Whether one text wants what the other rules out, in half of their shared words and a third of the shorter's."""
    advice, rule = _plain(advice), _plain(rule)
    is_contrary = _differ_by_contraries(advice, rule)
    if agreement := _agreement_in_order(advice, rule):
        return (agreement < 0) != is_contrary
    turns = [bool(_TURN.search(text)) for text in (advice, rule)]
    if is_contrary or _trade_places(advice, rule):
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
    # One word is enough where it is all that a text rules out, as in "run the tests without Docker".
    is_the_point = against in (ruled_out, rule_rules_out) and 3 * len(shared) >= 2 * shorter
    return bool(against) and (is_the_point or (2 * len(against) >= len(shared) and 3 * len(against) >= shorter))


def contradicts(advice: str, rule: str) -> bool:
    """Whether nobody could obey both texts. This is surer than `are_opposite`, and finds less.

    A sentence of each has mostly the same words and says the opposite, or one plainly forbids what the other orders.
    """
    for one, other in product(_sentences(advice), _sentences(rule)):
        own, others = subject(one), subject(other)
        if len(own & others) < 2:
            continue
        if (_forbids(one, other) or _forbids(other, one)) and _agreement_in_order(one, other) <= 0:
            return True
        # Where each has words of its own, as "in unit tests" and "in integration tests" do, both can hold.
        is_one_case = own <= others or others <= own or (len(own ^ others) == 2 and _differ_by_contraries(one, other))
        longer = max(len(own), len(others))
        if is_one_case and longer <= min(_MOST_TERMS, len(own & others) * 3 / 2) and are_opposite(one, other):
            return True
    return False


def reorders(one: str, other: str) -> bool:
    """Whether two orders could be at odds, in that a word of one's first step is in the other's second."""
    steps = product(_steps(_plain(one)), _steps(_plain(other)))
    return any(
        (first & late or second & early) and not (first & early and second & late)
        for (first, second), (early, late) in steps
    )


def chooses_otherwise(advice: str, rule: str) -> bool:
    """Whether two sentences are alike but for one choice, as "in UTC" and "in local time", or two numbers, are.

    Another first word is mostly a verb that means the same, and so are other words beside the same code.
    """
    for one, other in product(_sentences(advice), _sentences(rule)):
        own, others = _terms_and_numbers(one), _terms_and_numbers(other)
        start = _same_at_start(own, others)
        end = _same_at_start(own[start:][::-1], others[start:][::-1])
        slot, other_slot = own[start : len(own) - end], others[start : len(others) - end]
        if start + end < 2 or not all(0 < len(each) <= _MOST_IN_A_SLOT for each in (slot, other_slot)):
            continue
        is_a_verb = not start and "use" not in words(one)[:2]
        has_same_code = _CODE.findall(one) == _CODE.findall(other) != []
        if "".join(slot + other_slot).isdigit() or not (is_a_verb or has_same_code or set(slot) & set(other_slot)):
            return True
    return False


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


def _plain(text: str) -> str:
    """A text in lower case, with a plain word for each turn."""
    return _ALSO_NOT.sub("never", _PURPOSE.sub("to", _PREFERENCE.sub(r"\1 not ", text.lower())))


@lru_cache(maxsize=4096)
def _sentences(text: str) -> list[str]:
    """The means stand apart, since "avoid X by doing Y" asks for Y."""
    return _FULL_STOP.split(_MEANS.sub(", ", _plain(text)))


@lru_cache(maxsize=4096)
def _terms_and_numbers(text: str) -> list[str]:
    return [term for word in words(text) for term in ([word] if word.isdigit() else terms(word))]


def _same_at_start(one: list[str], other: list[str]) -> int:
    return next((at for at, (own, others) in enumerate(zip_longest(one, other)) if own != others), len(one))


def _forbids(one: str, other: str) -> bool:
    """Whether a sentence opens a clause by forbidding a thing, all of which the other sentence orders."""
    wanted, _ = sides(one)
    clauses = [clause for clause in _BAN.findall(one) if all(code in other for code in _CODE.findall(clause))]
    bans = [ban for clause in clauses if (ban := sides(clause)[1]) - wanted]
    orders = (sides(part)[0] for part in re.split("[;,] ", other) if not _TURN.search(part) and kind_of(part).orders)
    # A long order has many words by chance, so the two must also be about the same thing.
    return any(ban <= order and 3 * len(order & (ban | wanted)) >= len(order) for ban, order in product(bans, orders))


def _trade_places(one: str, other: str) -> bool:
    """Whether two things stand the other way round, as in "replace A with B" and "replace B with A"."""
    parts = (pairwise(map(terms, _DIRECTION.split(text))) for text in (one, other))
    own, others = ({_facing(left, right) for left, right in pairs} - {()} for pairs in parts)
    return own.isdisjoint(others) and any(pair[::-1] in others for pair in own)


def _facing(left: list[str], right: list[str]) -> tuple[str, ...]:
    """The two terms that are nearest to each other, of those that only one side has."""
    before, after = [term for term in left if term not in right], [term for term in right if term not in left]
    return (before[-1], after[0]) if before and after else ()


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
        one, other = subject(left), subject(right)
        is_reversed = (word in _LATER_FIRST) != bool(len(_TURN.findall(left)) % 2)
        if one - other and other - one:
            steps.append((other - one, one - other) if is_reversed else (one - other, other - one))
    return steps


def _differ_by_contraries(one: str, other: str) -> bool:
    """Whether the texts have mostly the same words, but one has a word where the other has its contrary."""
    own, others = (set(re.findall(r"[a-zéè]+|之[前后]", text)) for text in (one, other))
    is_contrary = any(
        {word, contrary} & own == {word} and {word, contrary} & others == {contrary}
        for pair in _CONTRARIES
        for word, contrary in (pair, pair[::-1])
    )
    shorter, longer = sorted((set(terms(one)), set(terms(other))), key=len)
    unshared = shorter ^ longer
    is_contrary |= any(f"un{term}" in unshared and (term in shorter) != (f"un{term}" in shorter) for term in unshared)
    return is_contrary and 3 * (len(shorter & longer) + 1) >= 2 * len(shorter)


@lru_cache(maxsize=4096)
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


@lru_cache(maxsize=4096)
def subject(text: str) -> set[str]:
    """The terms of a text, less the verbs that any rule may have."""
    return set(terms(text)) - _VERBS_OF_ANY_RULE
