"""Finds words that look much like a password, soon after a word such as "password" or an email address."""

from __future__ import annotations

import re

from aggregator.masking import Span, has_any
from aggregator.masking.values import MIXED, grade

_WORDS = ("passw", "secret", "credential", "login", "密码")
_EMAIL = r"@[a-z][\w-]{0,40}\.[a-z.]{2,20}(?![\w(])"
_REACH = 80
_DIGITS = frozenset("0123456789")
_SIGNS_AND_QUOTES = frozenset("!@#$%^\"'")
_CANDIDATE = r"""(?<![\w.@$#%/\\-])[A-Za-z][A-Za-z\d!@#$%^*]{7,39}+(?![\w(/\\=-]|[.:]\w)"""


def find(text: str, lowered: str) -> list[Span]:
    """Return the span of each such word on the rest of the line."""
    if not _may_hold_a_password(text):
        return []
    starts = [start for word in _WORDS for start in _ends_of(word, lowered)]
    if "@" in text:
        starts += [match.end() for match in re.finditer(_EMAIL, lowered)]
    spans = []
    searched = 0
    for start in sorted(starts):
        if start < searched:
            continue
        line = text[start : start + _REACH].partition("\n")[0]
        if _may_hold_a_password(line):
            searched = start + len(line) // 2
            spans += _passwords_in(text, start, len(line))
    return spans


def _may_hold_a_password(line: str) -> bool:
    return not _DIGITS.isdisjoint(line) and not _SIGNS_AND_QUOTES.isdisjoint(line)


def _ends_of(word: str, lowered: str) -> list[int]:
    ends = []
    start = lowered.find(word)
    while start >= 0:
        ends.append(start + len(word))
        start = lowered.find(word, ends[-1])
    return ends


def _passwords_in(text: str, start: int, length: int) -> list[Span]:
    """Return the passwords that start in that part of the text."""
    candidates = re.compile(_CANDIDATE).finditer(text, start, start + length + 50)
    return [match.span() for match in candidates if match.start() < start + length and _is_password(match)]


def _is_password(match: re.Match[str]) -> bool:
    """Return whether the word has digits and a sign, or is a string of letters and then digits."""
    word = match[0].rstrip("*")
    if not any(map(str.isdigit, word)) or grade(word) < MIXED:
        return False
    if has_any(word, ("!", "$", "%", "^")):
        return True
    if has_any(word, ("@", "#")):
        # Not "react@18" or "issue#12".
        return not word.islower() and not word.isupper()
    if not _is_quoted(match):
        return False
    return word[-2:].isdigit() and word.rstrip("0123456789").isalpha() and not word.isupper()


def _is_quoted(match: re.Match[str]) -> bool:
    return match.string[match.start() - 1] in "\"'" and match.string.startswith(("'", '"'), match.end())
