"""Finds values whose name says that they are secret: in code, settings, options, headers, SQL, Markdown and prose.

The name, and the link between it and the value, each ask for a grade. A value that has both, and is not code, is a
credential. So `DB_PASSWORD=swordfish` is one, "the password is swordfish" is not, and "the password is hunter22" is.
"""

from __future__ import annotations

import re
from functools import cached_property

from aggregator.masking import MASK, Span, code
from aggregator.masking.names import NEVER, NOUNS, PASSWORDS, Name, end_of_name, grade_for
from aggregator.masking.values import MIXED, RANDOM, WORD, Value, grade, value_at, words_in

# The signs that may close a name, as in `"password":` or `**Password**:`.
_CLOSERS = "\\\"'`*]"


class Link:
    """What can stand between a name and its value, with the grades that it asks of a bare and of a quoted value."""

    def __init__(self, starts: tuple[str, ...], pattern: str, if_bare: int, if_quoted: int) -> None:
        self.starts = starts
        self.pattern = pattern
        self.if_bare = if_bare
        self.if_quoted = if_quoted

    @cached_property
    def compiled(self) -> re.Pattern[str]:
        return re.compile(self.pattern)


# The last link to be tried.
_SPACE = Link((" ", "\t"), r"[ \t]{1,30}(?:\(|\*\*|\\\r?\n[ \t]{0,30})?", MIXED, MIXED)
# The first that fits is taken. `starts` is a cheap test on the text after any spaces.
_LINKS = (
    Link(("=",), r"=(?![=>\s]|n')", WORD, WORD),
    # ${DB_PASSWORD:-...}, and SQL Server's PASSWORD = N'...'
    Link((":-", "=n'", "= n'"), r":-| ?= ?n(?=')", MIXED, WORD),
    # password: str = "..."
    Link((": str", ":str", ": &str"), r": ?&?str(?:ing)? ?= ?", MIXED, WORD),
    # name: DB_PASSWORD, value: ...
    Link(("value", ",", "\n", "\r"), r"""[\s,]{1,20}"?value"? ?[:=] ?""", WORD, WORD),
    # A label that ends its line, or opens a YAML block.
    Link((":", "\n", "\r"), r":?\**(?: [|>]-?)? ?\r?\n\s{0,20}(?=[^\s=]{6,200}+=?=?\r?(?:\n|$))", MIXED, MIXED),
    Link(
        (":", "=", "：", "?=", "("),
        r"(?: \([\w ]{1,20}\)\**)?[ \t]{0,30}(?:[:?]=|=>|[:=：](?![:=]))\*{0,2}[ \t]{0,30}\*{0,2}",
        WORD,
        WORD,
    ),
    # XML, and a table's row.
    Link((">", "</key>"), r"(?:</key>\s{0,20}<string)?>(?=[^<\s]{1,200}</)", WORD, WORD),
    Link(("|",), r" {1,30}\| {1,30}(?=[^\s|]{1,200} {0,30}\|)", MIXED, MIXED),
    # setenv("API_KEY", "..."), setPassword("..."), password == "..."
    Link((",", "(", "==", "!="), r"""(?:(?<=["']), ?|\(| ?[=!]==? ?)(?=["'])""", MIXED, MIXED),
    # A query inside another.
    Link(("%3d",), "%3d", MIXED, MIXED),
    # A default: process.env.API_KEY || "..."
    Link(("||", "??", "or ", ")"), r"""\)? (?:\|\||\?\?|or) (?=["'])""", MIXED, MIXED),
    # A test that types into a field: getByLabel("Password").fill("...")
    Link((").",), r"\)\.(?:fill|type|send_?keys)\(", MIXED, WORD),
    # Sentences.
    Link(
        ("is", "was ", "set ", "changed ", "reset ", "to ", "as ", "-", "–", "—", "→"),
        r"(?: (?:is |was )?(?:set|changed|reset))? (?:to|as|[-–—→]|->) \**",
        MIXED,
        MIXED,
    ),
    Link(
        ("is", "was", "for ", "of ", "on "),
        r"(?: (?:for|of|on) (?:\S{1,40} ){0,3}?[^\s:]{1,40})?(?: is| was| =|:)(?: now| still)?:? \**",
        MIXED,
        WORD,
    ),
    Link(("是", "为", "改为", "设"), r" ?(?:是|为|改为|设为|设置为)[:：]? ?", MIXED, WORD),
)
_SCHEMES = ("bearer ", "basic ", "token ", "bot ", "apikey ", "digest ", "pass:")
# After a noun, these show at a glance that it is the start of "password", or that an earlier pass masked its value.
_SETTLED = ("word", f"={MASK}", f": {MASK}")
_CREDENTIAL_WORDS = frozenset((*NOUNS, "credentials", "secrets", "apikey", "tls"))


def find(text: str, lowered: str) -> list[Span]:
    """Return the span of each value that its name, and its own looks, show to be a credential."""
    spans = []
    for noun in NOUNS:
        start = lowered.find(noun)
        while start >= 0:
            end = start + len(noun)
            is_settled = lowered.startswith(_SETTLED, end)
            if not is_settled and (value := _secret_after(text, lowered, noun, start)):
                spans.append(value.span())
                end = spans[-1][1]
            start = lowered.find(noun, end)
    return spans


def _secret_after(text: str, lowered: str, noun: str, start: int) -> Value | None:
    """Return the value of the name whose noun starts there, if it is a credential."""
    end = end_of_name(text, noun, start)
    if end is None or _is_masked(text, end) or not (found := _link_at(lowered, end)):
        return None
    link, match = found
    name = Name(text, noun, start, end)
    needed = grade_for(name)
    if needed == NEVER:
        return None
    value = value_at(text, match.end())
    if lowered.startswith(_SCHEMES, value.start):
        return _secret_after_scheme(text, lowered, value.start)
    if _is_secret(name, match[0], value, max(needed, _grade_asked(name, link, value))):
        return value
    return None


def _is_masked(text: str, end_of_name: int) -> bool:
    """Return whether an earlier pass has dealt with the value."""
    return text.find(MASK, end_of_name, end_of_name + len(MASK) + 4) >= 0


def _link_at(lowered: str, end_of_name: int) -> tuple[Link, re.Match[str]] | None:
    """Return the link that follows a name, and its match."""
    closers = lowered[end_of_name : end_of_name + 4]
    start = end_of_name + len(closers) - len(closers.lstrip(_CLOSERS))
    following = lowered[start : start + 40].lstrip(" \t")
    for link in _LINKS:
        if following.startswith(link.starts) and (match := link.compiled.match(lowered, start)):
            return link, match
    if lowered.startswith(_SPACE.starts, start) and (match := _SPACE.compiled.match(lowered, start)):
        return _SPACE, match
    return None


def _secret_after_scheme(text: str, lowered: str, start: int) -> Value | None:
    """Return the credential in a value such as "Bearer ..." or openssl's "pass:..."."""
    scheme = next(scheme for scheme in _SCHEMES if lowered.startswith(scheme, start))
    value = value_at(text, start + len(scheme))
    needed = MIXED
    # Base64 may have no digit in it, but it does not read like one word.
    if scheme == "pass:" or len(words_in(value.text)) > 3:
        needed = WORD
    if grade(value.text) >= needed and not code.is_expression(value) and not value.text.isupper():
        return value
    return None


def _grade_asked(name: Name, link: Link, value: Value) -> int:
    """Return the grade that the link asks of this value."""
    if link is _SPACE:
        return _grade_after_space(name, value)
    # Backticks are put around code as well as around values.
    if value.quote == "`" and not value.text.isalnum():
        return link.if_bare
    if value.quote or value.text.isdigit():
        return link.if_quoted
    return link.if_bare


def _grade_after_space(name: Name, value: Value) -> int:
    """A space is a firm link only after an option, in SQL, and in a few kinds of settings."""
    if name.before.endswith("$"):
        return NEVER
    if name.is_option() or name.text in ("requirepass", "masterauth"):
        return WORD
    if name.noun in PASSWORDS and value.quote in ("'", '"'):
        return WORD
    if name.stem and name.before.endswith(("ENV ", " set ", "setx ")):
        return WORD
    # "Pass" and "pin" are verbs too, and "/token" is a path.
    if name.text.lower() in ("pass", "pin", "credentials") or name.before.endswith("/"):
        return RANDOM
    return MIXED


def _is_secret(name: Name, link: str, value: Value, needed: int) -> bool:
    found = grade(value.text)
    if found < needed:
        return False
    if value.quote in ("", "`") and code.is_expression(value):
        return False
    if found == WORD:
        return _is_literal_word(name, link, value)
    return found == RANDOM or not _is_numbered_word(name, value.text, needed)


def _is_numbered_word(name: Name, text: str, needed: int) -> bool:
    """Return whether the digits of a mixed value only tell one name, key or profile from another."""
    if needed == MIXED and name.noun in ("key", "credential") and code.is_slug(text):
        return True
    return code.is_numbered_name(text)


def _is_literal_word(name: Name, link: str, value: Value) -> bool:
    """Return whether letters alone, or digits alone, are the credential itself, and not a name or a sentence's word."""
    if _names_a_credential(name, value.text):
        return False
    if value.text.isdigit():
        return len(value.text) > 7 or name.noun not in ("token", "key")
    if _cannot_be_code(name, link, value):
        return True
    return not code.is_name(value.text) and _stands_alone(link, value)


def _names_a_credential(name: Name, text: str) -> bool:
    """Return whether the value only names a credential, as in `ACCESS_TOKEN = "access_token"`."""
    if _CREDENTIAL_WORDS.isdisjoint(words_in(text)):
        return False
    if text.isupper() or text.lower() == name.noun:
        return True
    # People do choose passwords and secrets such as "my-secret-pw".
    return name.noun not in PASSWORDS and not name.text.endswith(("SECRET", "SECRET_KEY"))


def _cannot_be_code(name: Name, link: str, value: Value) -> bool:
    """Return whether the value is a string, an element's text, or set in a shell, a query or a connection string."""
    if value.quote not in ("", "`") or link.endswith(">"):
        return True
    return link == "=" and (name.is_variable() or name.is_option() or name.before.endswith((";", "?", "&")))


def _stands_alone(link: str, value: Value) -> bool:
    """Return whether the word stands as in a settings file, and not in a sentence or among a call's arguments."""
    following = value.following()
    if link == "=":
        return not following.startswith((",", ")"))
    if value.quote:
        return True
    if "=" in link and len(value.text) < 9:
        # `password = result` is likelier than such a password in an INI file.
        return False
    return following.lstrip(" ")[:1] in ("", "\n", "\r", "#", "`", "-", "|", "&")
