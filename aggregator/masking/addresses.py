"""Finds credentials in addresses: before the host, in the query, or as the path of a webhook."""

from __future__ import annotations

import re

from aggregator.masking import Span, has_any
from aggregator.masking.values import MIXED, RANDOM, WORD, grade, is_stand_in

_NOT_A_PORT = r"""(?!\d{1,5}[/?#,"')]|//|[<{]|\$[{A-Z])"""
_PASSWORD = r"""([^\s"`@]{1,200}(?:@[^\s"`@/,]{1,60}){0,3})"""
_HOST = r"[a-z](?:[\w.-]{0,100}[:/]\w|[\w-]{0,40}+(?!\.\w))"
# Each pattern has a sign and one of some cues that must be in the text, and the grade that its first group needs.
_PATTERNS = (
    # scheme://user:password@host, where the password may hold any sign.
    ("@", ("://",), r"://[^\s/:\[]{0,100}:" + _NOT_A_PORT + _PASSWORD + r"@[\w\[$<{/%]", WORD),
    # scheme://token@host
    ("@", ("://",), r"://([\w-]{16,200})(?::(?:x-oauth-basic)?)?@", RANDOM),
    # Go's user:password@tcp(host)
    ("@", ("@tcp(", "@unix("), r":([^\s:]{1,100})@(?:tcp|unix)\(", WORD),
    # user:password@host with no scheme, where it cannot be an email address.
    (
        "@",
        (":",),
        r"(?<![\w:/.@-])(?!mailto|npm|docker)\w{1,40}:([^\s:/@]{6,100})@(?!sha\d)" + _HOST,
        MIXED,
    ),
    # Oracle's user/password@host
    ("/", ("thin:", "sqlplus"), r"(?:thin:|sqlplus (?:-\w ){0,3})\w{1,40}/([^\s@]{1,100})", WORD),
    ("@", ("@//",), r"\w/([^\s@/]{1,100})@//\w", WORD),
    (
        "=",
        ("sig=", "ignature=", "code=", "session", "sid=", "jwt="),
        r"[?&;](?:[\w-]{0,12}[sS]ignature|sig|code|j?session(?:_?id)?|sid|jwt)=([\w%+/=.-]{16,}+)",
        RANDOM,
    ),
    (
        "/",
        ("hook",),
        r"(?:hooks\.slack\.com/(?:services|workflows|triggers)|/api/webhooks|/webhookb2|/hooks/catch|/v2/hook)"
        r"/([\w/@-]{12,}+)",
        MIXED,
    ),
)


def find(text: str) -> list[Span]:
    """Return the span of each credential in a URL or a database's address."""
    spans = []
    for sign, cues, pattern, needed in _PATTERNS:
        if sign in text and has_any(text, cues):
            spans += [match.span(1) for match in re.finditer(pattern, text) if _is_secret(match[1], needed)]
    return spans


def _is_secret(text: str, needed: int) -> bool:
    if needed == WORD:
        # Nothing but a password stands in this place, whatever it looks like.
        return not is_stand_in(text) and text.lower() not in (
            "password",
            "pass",
            "pwd",
            "token",
            "...",
            "x-oauth-basic",
        )
    return grade(text.replace("/", "")) >= needed
