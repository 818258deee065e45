"""How the advice of two lessons stands: one may speak for the other, correct it, or be joined to it."""

import math
import re

from aggregator.analysis.candidates import Wording
from aggregator.analysis.likeness.reading import TERM_LENGTH
from aggregator.model import Entry
from aggregator.prose.advice import kind_of
from aggregator.prose.distilling import leans_back
from aggregator.prose.opposites import reorders, sides
from aggregator.prose.words import terms

_READ = 600  # characters
# Cosines of two texts' terms. A wording that opens with a fact is tied to that fact's case, so it needs more.
_SAME_ORDER, _SAME_FACT = 0.28, 0.45
_PLAIN = 330  # characters
_CODE = re.compile(r"`([^`]+)`")
_CONTRAST = re.compile(r"\b(?:instead|rather than|no longer)\b")
_BANNED_NAME = re.compile(r"\b(?:never|avoid|do not|don't|replace)(?: use| using)? `([^`(]{4,})", re.IGNORECASE)


def speaks_for(wording: Wording, entry: Entry) -> bool:
    """Whether a wording has enough of the words of another lesson's advice to stand for it."""
    ours, theirs = (_stems(text) for text in (wording.in_full, entry.rule or entry.advice or entry.summary))
    needed = _SAME_FACT if kind_of(wording.in_full).opens_with_fact else _SAME_ORDER
    return len(ours & theirs) >= needed * math.sqrt(len(ours) * len(theirs) + 1)


def can_be_joined(one: Wording, other: Wording) -> bool:
    """Whether two wordings may stand in one rule."""
    return _is_plain_order(one) and _is_plain_order(other) and not reorders(one.in_full, other.in_full)


def _is_plain_order(wording: Wording) -> bool:
    """Whether a wording is short, and whole by itself."""
    text, kind = wording.in_full, kind_of(wording.in_full)
    is_whole = not (leans_back(text) or text.endswith((":", "：", "…")))
    return kind.opens_with_order and len(text) < _PLAIN and is_whole and not kind.is_one_off


def rules_something_out(wording: Wording) -> bool:
    return bool(_CONTRAST.search(wording.text) or _BANNED_NAME.search(wording.text))


def corrects(later: Wording, earlier: Wording) -> bool:
    """Whether a later lesson forbids a name that an earlier wording asks for, or sets a new name against it."""
    if not is_later(later.entry, earlier.entry):
        return False
    new, old = (set(_CODE.findall(each.text)) for each in (later, earlier))
    if _CONTRAST.search(later.text) and old and old < new:
        return True
    wanted, ruled_out = sides(earlier.text)
    asked_for = wanted - ruled_out
    banned = set(_BANNED_NAME.findall(later.text)) - set(_BANNED_NAME.findall(earlier.text))
    return any(code.partition("(")[0] in banned and asked_for.issuperset(terms(code)) for code in old)


def blames(later: Entry, earlier: Wording) -> bool:
    """Whether a later lesson's complaint names code that came from an earlier wording, and its advice drops it."""
    if not (later.advice and earlier.part == "advice" and is_later(later, earlier.entry)):
        return False
    brought = (code.strip("'\"") for code in _CODE.findall(earlier.text))
    return any(
        len(code) > 3 and code in later.summary and code not in later.advice and code not in earlier.entry.summary
        for code in brought
    )


def is_later(entry: Entry, other: Entry) -> bool:
    return bool(entry.logged and other.logged and entry.logged.after(other.logged))


def _stems(text: str) -> set[str]:
    return {term[:TERM_LENGTH] for term in terms(text[:_READ])}
