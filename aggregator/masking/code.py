"""Tells code from a value that is written out: `password=db_password` gives nothing away."""

from __future__ import annotations

import re

from aggregator.masking import has_any
from aggregator.masking.names import NOUNS
from aggregator.masking.values import RANDOM, Value, grade, words_in


def is_expression(value: Value) -> bool:
    """Return whether the value reads like a call, an index, an attribute or a generic type."""
    if not has_any(value.text, ("(", "[", "<", ".", "::", "->")):
        return False
    if re.match(r"[&*@$!]?[A-Za-z_][\w.:>?!-]*(?:\(|\[|<[A-Za-z])", value.text):
        return _closes_its_bracket(value)
    parts = re.split(r"[?!]?\.|::|->", value.text.lstrip("&*@$:"))
    return len(parts) > 1 and all(map(_is_identifier, parts))


def _closes_its_bracket(value: Value) -> bool:
    """Return False for a password such as "ab(c!d", whose bracket is only one of its signs."""
    if value.following().startswith((")", "]", ">")):
        return True
    return not re.search(r"[(\[<]\w*[!@#%^]|\d[(\[<]\w+$", value.text)


def _is_identifier(text: str) -> bool:
    return text.isidentifier() and grade(text) < RANDOM and sum(map(str.isdigit, text)) < 2


def is_numbered_name(text: str) -> bool:
    """Return whether the text is a name such as "password_v2", "token1" or "OAuth2Token"."""
    if not text.isidentifier() or sum(map(str.isdigit, text)) != 1:
        return False
    if text[0].isupper() and text.endswith(("Token", "Key", "Auth", "Credential", "Credentials")):
        return True
    if text.startswith(("token", "key")):
        return True
    return "_" in text and not NOUNS.keys().isdisjoint(words_in(text))


def is_name(text: str) -> bool:
    """Return whether letters alone are written like a variable or a type: "db_password", "newValue", "pwd"."""
    if not text.lstrip("&*@").isidentifier():
        return False
    return text in NOUNS or "_" in text or text.isupper() or len(words_in(text)) > 1


def is_slug(text: str) -> bool:
    """Return whether the text is like the key of a cache or the name of a profile: "settings-v2", "user:123:cart"."""
    return bool(re.fullmatch(r"[a-z/._-]+\d|[a-z]+(?::\w+){2,}", text))
