"""Reads the value at a place in a text, and grades how much it looks like a credential."""

from __future__ import annotations

import re
from functools import cache, lru_cache

from aggregator.masking import Span, has_any

# The grades. The less the text around a value says "secret", the higher the grade that the value must have.
HARMLESS = 0  # a reference, a placeholder, a path, or a word of the sentence
WORD = 1  # letters alone or digits alone: "swordfish"
MIXED = 2  # letters with digits or signs: "hunter22"
RANDOM = 3  # long, and made by a machine

_QUOTED = r"""(\\?["'`])((?:(?!\1)\\?[^\n\r]){0,8000}+)\1"""
_TYPOGRAPHIC_QUOTES = {"“": "”", "‘": "’", "「": "」"}
# A bare value runs to a space or a quote, or to where the next pair, command or tag starts.
_BARE = r"""(?:[^\s"'`;&,<\\]++|[;&,](?![A-Za-z_][\w ]{0,30}=|[\s;&])|<(?!/)|\\(?![nr"'\s]))++"""
_CLOSING_SIGNS = ".,:;)]}*|>"
# So much of a value is enough to grade it.
_GRADED_LENGTH = 100

_REFERENCE_STARTS = ("${", "$(", "$env:", "{", "<", "[", "(", "%(", "%s", "#{", "\\$", "@{", "=", ":")
_YAML_TAGS = ("!Ref", "!Sub", "!secret", "!vault")
_PLACE_STARTS = ("~/", "./", "../", ".\\", "arn:", "env:", "file:", "vault:", "secretref:", "sha256:", "sha512-")
_BLANKS = ("***", "xxxx", "•••", "your", "redacted", "placeholder", "dummy", "_here", "-here", "${", "{{")
_ORDINARY = """
    a absent again also always an and any are arg argument as at auto await basic bcrypt be bearer because before blank
    bool boolean but by bytes can changed default disabled else empty enabled enter env error expired failed false field
    flag for from has hashed hidden if in include incorrect inherit instead int invalid is it lambda masked missing must
    n/a na needed never new nil no none not null number of off ok omit on only option optional or parameter please
    present prompt read required reset revoked rotated same-origin scrypt see set should so stdin str string test text
    that the then this to todo true undefined unknown unset use used valid value varchar via was when which will with
    without write wrong yes
"""
_ORDINARY_WORDS = frozenset(_ORDINARY.split())
# With a number after it, each of these is a technical term.
_TERM_STARTS = """
    aes argon auth base ed es float gpt hs http int ipv iso md oauth pbkdf pkcs python rfc rs rsa sha tls ts uint
    utf v x
"""
_TERMS = frozenset(_TERM_STARTS.split())
_NUMBERED_TERM = r"([a-z]+)-?\d[\d.]*(?:id|url|[a-z])?(?:$|-)"
_SIGNS = frozenset("!@#$%^&*+")
_UUID_LENGTHS = [8, 4, 4, 4, 12]


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    """Return the pattern, compiled on its first use. That spares the hook those that it does not need."""
    return re.compile(pattern)


class Value:
    """A value without its quotes. `text` is cut short where the value is long."""

    def __init__(self, source: str, start: int, text: str, quote: str) -> None:
        self.source = source
        self.start = start
        self.text = text
        self.quote = quote

    def span(self) -> Span:
        """Return where the whole value stands."""
        end = self.start + len(self.text)
        if self.quote or self.source[end : end + 1].isspace():
            return self.start, end
        return self.start, self.start + len(_bare_text(self.source, self.start, len(self.source)))

    def following(self) -> str:
        """Return the first few characters after the value and its quote."""
        end = self.start + len(self.text) + len(self.quote)
        return self.source[end : end + 12]


def value_at(source: str, start: int) -> Value:
    """Return the quoted or bare value that starts there. Its text is empty where there is none."""
    if source.startswith(('f"', "f'", 'b"', "b'", 'r"', "r'"), start):
        start += 1
    first = source[start : start + 1]
    if first in _TYPOGRAPHIC_QUOTES:
        text, quote, _ = source[start + 1 : start + _GRADED_LENGTH].partition(_TYPOGRAPHIC_QUOTES[first])
        if quote and text.isprintable():
            return Value(source, start + 1, text, quote)
    if first in "\"'`\\":
        if quoted := _compiled(_QUOTED).match(source, start):
            return Value(source, quoted.start(2), quoted[2], quoted[1])
        # The closing quote may have been cut off.
        if first != "\\":
            start += 1
    return Value(source, start, _bare_text(source, start, start + _GRADED_LENGTH), "")


def _bare_text(source: str, start: int, limit: int) -> str:
    match = _compiled(_BARE).match(source, start, limit)
    if not match:
        return ""
    text = match[0]
    if not text.isascii():
        # Chinese has no spaces, so a value ends where the sentence goes on.
        text = re.split("[^\0-\u07ff]", text, maxsplit=1)[0]
    if text.endswith("...") and not is_random(text):
        return ""
    return text.rstrip(_CLOSING_SIGNS)


@lru_cache(maxsize=512)
def grade(text: str) -> int:
    """Return `HARMLESS`, `WORD`, `MIXED` or `RANDOM`."""
    text = text[:_GRADED_LENGTH]
    if len(text) < 3 or is_stand_in(text) or _is_prose(text):
        return HARMLESS
    if _is_place(text):
        return HARMLESS
    if is_random(text):
        return RANDOM
    if _is_technical(text):
        return HARMLESS
    if _is_mixed(text):
        return MIXED
    return WORD


def is_stand_in(text: str) -> bool:
    """Return whether the text refers to a credential, or shows where one would go."""
    lowered = text.lower()
    if text.startswith("-"):
        return not is_random(text)
    if text.startswith(_REFERENCE_STARTS + _YAML_TAGS):
        return True
    if text.startswith(("$", "%")):
        return _is_variable(text)
    if text.endswith(("...", "…")):
        return not is_random(text)
    if "example" in lowered and not is_random(text):
        return True
    return len(set(lowered)) == 1 or has_any(lowered, _BLANKS)


def _is_variable(text: str) -> bool:
    """Return whether the text reads like "$DB_PASSWORD" or "%PASS%", and not like "$ecret123" or "$2b$12$..."."""
    name = re.split(r"[-/:.\[%@ ]", text[1:], maxsplit=1)[0]
    if name.isupper() or len(name) < 3:
        return "$" not in name
    return name.replace("_", "").isalpha()


def _is_prose(text: str) -> bool:
    """Return whether the text is a common word, part of a sentence, or only signs."""
    if text[0] in " ),;]}" or not any(map(str.isalnum, text)):
        return True
    if not text.isascii() and max(text) > "\u07ff":
        return True
    words = text.lower().rstrip("!?.").split()
    return not _ORDINARY_WORDS.isdisjoint(words) or (len(words) > 1 and "password" in words)


def _is_place(text: str) -> bool:
    """Return whether the text is a path, an address or the name of a file."""
    if text.startswith(_PLACE_STARTS) or "://" in text or text[1:3] in (":\\", ":/"):
        return True
    if "/" in text and _is_path(text):
        return True
    return "." in text and bool(re.search(r"\w\.(?:[a-z]{2,4}|p12|p8|pkcs8)(?::\d+)*$", text)) and not _has_signs(text)


def _is_path(text: str) -> bool:
    if text.startswith("/"):
        return not is_random(text.split("/")[1])
    parts = text.split("/")
    return len(parts) > 2 and text.islower()


def _is_technical(text: str) -> bool:
    """Return whether the text is a term such as "base64", an amount such as "32-byte", a date or a colour."""
    if text.isalpha():
        return False
    if text[0].isdigit():
        return bool(re.fullmatch(r"\d+(?:[-.,:/T]\d+)+[Z%]?|[\d.]+[-+]?(?:[a-zA-Z]{1,2}|[+%])|\d+-[a-z-]+|\d{3}", text))
    if text[0] == "#":
        return bool(re.fullmatch(r"#[\da-fA-F]{1,8}", text))
    if text.endswith("00") and text[-4:-3] == "-":
        return True
    term = _compiled(_NUMBERED_TERM).match(text.lower())
    return term is not None and term[1] in _TERMS


def _has_signs(text: str) -> bool:
    return not _SIGNS.isdisjoint(text)


def _is_mixed(text: str) -> bool:
    if len(text) < 6 or " " in text or not any(map(str.isalpha, text)):
        return False
    return any(map(str.isdigit, text)) or _has_signs(text.rstrip("!").strip("*"))


def is_random(text: str) -> bool:
    """Return whether the text is a UUID, or has a long run of letters and digits that is not made of words."""
    if len(text) < 16:
        return False
    if [len(part) for part in text[-36:].split("-")] == _UUID_LENGTHS:
        return True
    return any(map(_is_random_run, re.findall("[A-Za-z0-9]{10,}", text)))


def _is_random_run(run: str) -> bool:
    pieces = words_in(run)
    letters_a_piece = len(run) / len(pieces)
    if run.isalpha():
        return len(run) >= 16 and letters_a_piece < 2.6
    if len(run) >= 20 and (letters_a_piece > 7 or sum(map(str.isdigit, run)) > 3):
        return not run.isdigit()
    return letters_a_piece < 3.2 or sum(map(str.isdigit, pieces)) > 2


def words_in(name: str) -> list[str]:
    """Return the words and numbers of a name such as "dbPassword2" or "DB_PASSWORD", in lower case."""
    return [word.lower() for word in re.findall("[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[0-9]+", name)]
