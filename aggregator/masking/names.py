"""Says how strongly a name, such as "DB_PASSWORD" or "cache key", speaks of a secret."""

from __future__ import annotations

from functools import lru_cache

from aggregator.masking.values import MIXED, RANDOM, WORD, words_in

# A grade that no value has.
NEVER = RANDOM + 1

PASSWORDS = (
    "password",
    "passwd",
    "passphrase",
    "passcode",
    "passwort",
    "contraseña",
    "пароль",
    "密码",
    "密碼",
    "口令",
    "パスワード",
)
# The last word of a name, and the grade that its value needs where nothing else is known.
NOUNS = {
    **dict.fromkeys((*PASSWORDS, "secret", "密钥"), WORD),
    **dict.fromkeys(("token", "credential", "creds", "authorization", "bearer", "pwd", "psk", "令牌"), MIXED),
    **dict.fromkeys(("key", "auth", "salt", "pass", "pw", "pat", "pin"), RANDOM),
}
# These are also parts of everyday words, such as "bypass" and "spin".
_SHORT_NOUNS = ("pass", "pw", "pat", "pin")
# A variable may have any words after these, as DB_PASSWORD_READONLY has.
_OPEN_NOUNS = ("password", "secret", "token")
# What may follow any noun, as in SECRET_KEY_BASE. Of two that start alike, the longer comes first.
_ENDINGS = ("production", "prod", "staging", "dev", "test", "live", "old", "new", "value", "base", "b64", "data")

# The word before the noun can say that the value is secret, or that it is not.
_SECRET_KINDS = """
    access account admin api app auth bearer bot client consumer db deploy encryption key license mail master oauth
    personal private redis refresh require root secret service shared signing smtp sql ssh store subscription user x
"""
_OTHER_KINDS = """
    allow ask bos cache cancel cancellation cls color continuation dedupe design end eos existing expected first
    foreign forgot has hash hot idempotency illegal last lock map mask max min mon next no num object pad page
    pagination partition pattern per persist prev primary pub public publishable pull render routing row second sep
    shard show single site skip sort special start stop tls total translation unexpected unique unk unknown
"""
_DESCRIPTIONS = """
    alg algorithm arn at audience cookie dir encoding endpoint env expires expiry field file format hasher header host
    id in issuer lifetime location mode model name path pattern policy prefix regex region scope timeout ttl type uri
    url user username var version
"""
_DESCRIBING_WORDS = frozenset(_DESCRIPTIONS.split())
_VARIABLE_CHARACTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"
_SECRET_WORDS = frozenset(_SECRET_KINDS.split())
_OTHER_WORDS = frozenset(_OTHER_KINDS.split())
_NAME_CHARACTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-."
_LONGEST_NAME = 48


class Name:
    """A name that ends in one of the nouns. For "export DB_PASSWORD2", the parts are as in the comments."""

    def __init__(self, text: str, noun: str, start: int, end: int) -> None:
        head = text[max(start - _LONGEST_NAME, 0) : start]
        self.before = head.rstrip(_NAME_CHARACTERS)  # "export "
        self.stem = head[len(self.before) :]  # "DB_"
        self.noun = noun  # "password"
        self.spelling = text[start:end]  # "PASSWORD2"
        self.text = self.stem + self.spelling
        self.is_assigned = text.startswith("=", end)

    def is_variable(self) -> bool:
        """Return whether it is written like an environment variable."""
        return self.text.isupper()

    def is_option(self) -> bool:
        """Return whether it is a command's option."""
        return self.text.startswith("-")

    def kind(self) -> str:
        """Return the word before the noun, in lower case: "api" for both "apiKey" and "API key"."""
        if self.stem:
            return _last_word(self.stem)
        return self.before.removesuffix(" ").rpartition(" ")[2].lstrip("*`\"'(").lower()


@lru_cache(maxsize=512)
def _last_word(stem: str) -> str:
    return "".join(words_in(stem)[-1:])


def end_of_name(text: str, noun: str, start: int) -> int | None:
    """Return where the name ends, or None where the noun is only the start of a word such as "tokenizer"."""
    end = start + len(noun)
    following = text[end : end + _LONGEST_NAME]
    if following.startswith((" ", ":", "=")):
        return end
    if following[:1].isalpha() and following[0].isascii() and not following.lower().startswith(("s", *_ENDINGS)):
        return None
    if noun in _OPEN_NOUNS and text[start].isupper() and (rest := _rest_of_variable(following)):
        return end + len(rest)
    end += _length_of_ending(following.lower())
    if "a" <= text[end : end + 1].lower() <= "z":
        return None
    return end


def _rest_of_variable(following: str) -> str:
    """Return "_READONLY" for DB_PASSWORD_READONLY, but "" for DB_PASSWORD_FILE, which only describes a secret."""
    rest = following.removesuffix(following.lstrip(_VARIABLE_CHARACTERS))
    if rest.startswith("_") and _DESCRIBING_WORDS.isdisjoint(rest.lower().split("_")):
        return rest
    return ""


def _length_of_ending(following: str) -> int:
    """Return how much of the text after a noun is a plural's "s", a number or one of the usual endings."""
    singular = following.removeprefix("s")
    ending = singular.lstrip("_-")
    rest = singular
    if ending[:1].isdigit():
        rest = ending.lstrip("0123456789")
    elif ending.startswith(_ENDINGS):
        rest = ending.removeprefix(next(filter(ending.startswith, _ENDINGS)))
    return len(following) - len(rest)


def grade_for_label(label: str) -> int:
    """Return the grade that a value needs under a label, such as the heading of a column."""
    for noun in NOUNS:
        if label.lower().endswith(noun):
            return grade_for(Name(label, noun, len(label) - len(noun), len(label)))
    return NEVER


def grade_for(name: Name) -> int:
    """Return the grade that a value needs under this name."""
    kind = name.kind()
    if kind in _OTHER_WORDS:
        # A cache key or a page token is no secret, however random. An "existing password" may be one.
        if name.noun in (*PASSWORDS, "secret"):
            return MIXED
        return NEVER
    if name.noun in _SHORT_NOUNS:
        return _grade_for_short_noun(name, kind)
    if name.spelling.lower() == f"{name.noun}s" or _goes_on(name):
        return max(NOUNS[name.noun], MIXED)
    return _grade_for_single(name, kind)


def _goes_on(name: Name) -> bool:
    """Return whether other words follow the noun, so that the name may well be about something else."""
    return "_" in name.spelling and not name.spelling.lower().endswith(_ENDINGS)


def _grade_for_single(name: Name, kind: str) -> int:
    if name.noun in ("token", "key", "pwd") and kind in _SECRET_WORDS:
        return WORD
    if name.noun in ("token", "pwd") and name.is_variable():
        return WORD
    if name.noun in ("key", "auth") and name.is_variable():
        return MIXED
    if name.text.endswith("_auth"):
        return MIXED
    return NOUNS[name.noun]


def _grade_for_short_noun(name: Name, kind: str) -> int:
    if not _is_a_word_of_its_own(name, kind):
        return NEVER
    if name.noun in ("pat", "pin"):
        if name.is_variable():
            return MIXED
        return RANDOM
    if name.stem and (kind in _SECRET_WORDS or name.is_variable() or name.is_option()):
        return WORD
    return MIXED


def _is_a_word_of_its_own(name: Name, kind: str) -> bool:
    """Return whether a short noun is meant as one: in "dbPass", but not in "bypass" or a test runner's "PASS"."""
    if name.text == "PASS":
        return name.is_assigned
    if name.text == "SSHPASS" or kind in _SECRET_WORDS:
        return True
    return name.spelling.istitle() or not name.stem[-1:].isalpha()
