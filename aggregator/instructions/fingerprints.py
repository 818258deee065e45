"""A rule's fingerprint: enough of its words to tell, later, a rewording of it from another rule in its place.

It has three hex digits for each of the rule's first telling words. Those after a `-` are words that the rule forbids.
"""

import re
import zlib

from aggregator.analysis.existing_rules import telling_terms, without_why
from aggregator.markdown import without_struck
from aggregator.prose.opposites import sides
from aggregator.prose.words import terms

PATTERN = re.compile(r"(?=.)(?:[0-9a-f]{3})*(?:-(?:[0-9a-f]{3})+)?")
_FORMATTING = re.compile(r"[.,;:!。，；：！]+(?=[\s*_]|$)|[\s*_`\\\"'“”‘’|]")
_MOST_WORDS = 8
_LETTERS = 5  # so that "migrate" and "migration" are one word
_SAME_ENOUGH = 1 / 3


def wording(rule: str) -> str:
    """A rule's order without what formatting changes: case, spacing, emphasis, escapes and the marks of a sentence."""
    return _FORMATTING.sub("", without_why(rule)).casefold()


def fingerprint(rule: str) -> str:
    """The fingerprint of a rule's text. It is empty for one that has no words."""
    order = without_struck(without_why(rule))
    marks = list(dict.fromkeys(map(_mark, telling_terms(order))))[:_MOST_WORDS]
    forbidden = _forbidden(order)
    wanted = "".join(mark for mark in marks if mark not in forbidden)
    return f"{wanted}-{''.join(mark for mark in marks if mark in forbidden)}".rstrip("-")


def likeness(words: str, rule: str) -> float:
    """The share of a fingerprint's words that a rule has. It is 0 for a rule that orders the reverse in those words."""
    order = without_struck(without_why(rule))
    wanted, _, forbidden = words.partition("-")
    was_forbidden = set(re.findall("...", forbidden))
    marks = was_forbidden.union(re.findall("...", wanted))
    shared = marks.intersection(map(_mark, terms(order)))
    if shared == marks and was_forbidden == marks - _forbidden(order):
        return 0
    # A rule that was cut down to its core has few of the old words, and little else.
    return max(len(shared) / len(marks), len(shared) / (len(set(telling_terms(order))) + 2))


def is_same_rule(words: str, rule: str) -> bool:
    """Whether a rule is the one with this fingerprint, or a rewording of it. With no fingerprint, any rule is."""
    return not words or likeness(words, rule) >= _SAME_ENOUGH


def _forbidden(order: str) -> set[str]:
    wanted, ruled_out = sides(order)
    return set(map(_mark, ruled_out - wanted))


def _mark(term: str) -> str:
    return f"{zlib.crc32(term[:_LETTERS].encode(errors='replace')) % 16**3:03x}"
