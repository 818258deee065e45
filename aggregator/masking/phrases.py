"""Finds credentials that a set phrase introduces, where no name stands directly before the value."""

from __future__ import annotations

import re

from aggregator.masking import Span
from aggregator.masking.values import MIXED, WORD, grade, value_at

# Each phrase has a cue, and the grades that a bare and a quoted value after it need.
_PHRASES = (
    # SQL: CREATE USER app IDENTIFIED BY '...'
    ("identified ", r"identified (?:with \S{1,40} (?:by|as) |by )(?:password )?(?=')", WORD, WORD),
    ("identified ", r"(?:user|grant) [^\n]{1,80}? identified by ", MIXED, WORD),
    # .netrc
    ("login", r"machine \S{1,100}\s{1,20}login \S{1,100}\s{1,20}password ", WORD, WORD),
    # Login: admin / ...
    ("login", r"login\*{0,2}(?::| is| with| as)\*{0,2} `?[\w.@-]{1,60}`?(?: / |[:/](?!/))", MIXED, MIXED),
    ("cred", r"cred(?:ential)?s\*{0,2}(?::| are)?\*{0,2} `?[\w.@-]{1,60}`? / ", MIXED, MIXED),
    # auth=("app", "..."), smtp.login("app", "...")
    ("auth", r"""auth(?: ?= ?)?\(["'][^\s"']{1,60}["'], ?(?=["'])""", WORD, WORD),
    ("login", r"""login\(["'][^\s"']{1,60}["'], ?(?=["'])""", WORD, WORD),
    ("cred", r"""credentials?(?:\]::new)?\(["'][^\s"']{1,60}["'], ?(?=["'])""", MIXED, MIXED),
    ("securestring", r"convertto-securestring (?:-string )?", MIXED, WORD),
)
_COOKIE_HEADER = r"""(?:cookie["']?: ?|--cookie )["']?(?=[\w.-]{1,60}=)([^\n\r"'`]++)"""
_COOKIE_VALUE = r"(?:^|; ?)[\w.-]{1,60}=([^\s;]++)"


def find(text: str, lowered: str) -> list[Span]:
    """Return the span of each value after one of the phrases, and of each cookie's value."""
    spans = []
    for cue, pattern, if_bare, if_quoted in _PHRASES:
        if cue in lowered:
            spans += _values_after(pattern, text, lowered, if_bare, if_quoted)
    if "cookie" in lowered:
        spans += _cookies(text, lowered)
    return spans


def _values_after(pattern: str, text: str, lowered: str, if_bare: int, if_quoted: int) -> list[Span]:
    spans: list[Span] = []
    end = 0
    while phrase := re.compile(pattern).search(lowered, end):
        end = phrase.end()
        value = value_at(text, end)
        needed = if_quoted if value.quote else if_bare
        if grade(value.text) >= needed:
            spans.append(value.span())
            end = spans[-1][1]
    return spans


def _cookies(text: str, lowered: str) -> list[Span]:
    spans = []
    for header in re.finditer(_COOKIE_HEADER, lowered):
        start, end = header.span(1)
        for cookie in re.finditer(_COOKIE_VALUE, text[start:end]):
            if grade(cookie[1]) >= MIXED:
                spans.append((start + cookie.start(1), start + cookie.end(1)))
    return spans
