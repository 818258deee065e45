"""How the advice of two lessons stands: one may speak for the other, correct it, or be joined to it."""

import math
import re

from aggregator.analysis.candidates import Wording
from aggregator.analysis.likeness.reading import TERM_LENGTH
from aggregator.model import Entry
from aggregator.prose.advice import kind_of
from aggregator.prose.distilling import leans_back
from aggregator.prose.words import terms

_READ = 600  # characters
_SAME_ADVICE = 0.28  # the cosine of two texts' terms
_PLAIN = 330  # characters
_CODE = re.compile(r"`([^`]+)`")
_CONTRAST = re.compile(r"\b(?:instead|rather than|no longer)\b")


def speaks_for(wording: Wording, entry: Entry) -> bool:
    """Whether a wording has enough of the words of another lesson's advice to stand for it."""
    ours, theirs = (_stems(text) for text in (wording.in_full, entry.rule or entry.advice or entry.summary))
    return len(ours & theirs) >= _SAME_ADVICE * math.sqrt(len(ours) * len(theirs) + 1)


def is_plain_order(wording: Wording) -> bool:
    """Whether a wording is short and whole enough to share a rule with another."""
    text, kind = wording.in_full, kind_of(wording.in_full)
    is_whole = not (leans_back(text) or text.endswith((":", "：", "…")))
    return kind.opens_with_order and len(text) < _PLAIN and is_whole and not kind.is_one_off


def draws_a_contrast(wording: Wording) -> bool:
    return bool(_CONTRAST.search(wording.text))


def corrects(later: Wording, earlier: Wording) -> bool:
    """Whether a later lesson takes up a name from an earlier wording, and sets a new name against it."""
    if not (is_later(later.entry, earlier.entry) and draws_a_contrast(later)):
        return False
    new, old = (set(_CODE.findall(each.text)) for each in (later, earlier))
    return bool(old) and old < new


def is_later(entry: Entry, other: Entry) -> bool:
    return bool(entry.logged and other.logged and entry.logged.after(other.logged))


def _stems(text: str) -> set[str]:
    return {term[:TERM_LENGTH] for term in terms(text[:_READ])}
