"""Keeps only the plain values of a command or a text. It runs after `mask`.

`mask` hides what it knows for a secret. This works the other way round, and hides whatever it does not know to be
harmless. It runs on every tool call, so it compiles no pattern.
"""

from functools import lru_cache

from aggregator.masking import MASK, mask
from aggregator.masking.ordinary import QUOTES, is_a_file, is_name, is_passphrase, is_plain, plain_path, runs_in
from aggregator.masking.randomness import kinds_of

_NOUNS = """
    auth cookie cred credential credentials creds dsn hmac keychain mnemonic otp passcode passphrase pat pin psk salt
    secrets securestring sig signature sk totp vault
"""
# These follow a secret's noun without being the secret.
_VERBS_AND_SWITCHES = """
    0 1 add create delete false generate generic get kv list login logout no none off on put read run set show status
    true update write yes
"""
# These nouns also count at the end of a longer word, such as `authtoken`.
_ENDS_OF_COMPOUNDS = ("key", "pass", "passwd", "password", "pw", "pwd", "secret", "token")
_SECRET_NOUNS = frozenset(_NOUNS.split())
_NO_SECRETS = frozenset(_VERBS_AND_SWITCHES.split())
# A package's name may have so many words, but a variable's value seldom does unless it is a passphrase.
_PASSPHRASE_WORDS_IN_A_VARIABLE = 3
# What follows one of these is the name of a task or a module, which may have as many words as a passphrase.
_BEFORE_A_NAME = ("make", "just", "task", "run", "-m")
_BETWEEN_PARTS = str.maketrans("&,;?()" + QUOTES, " " * 8)


def plain_words(words: list[str]) -> list[str]:
    """Return the words of one step of a shell command, as typed, with `MASK` for each value that is not plain.

    After a word that speaks of a secret, as in `vault kv put` or `--db-pass`, not even an ordinary word is kept.
    """
    kept = []
    in_secret_step = after_secret_option = has_program = False
    for before, word in zip(["", *words], words, strict=False):
        name, value = _name_and_value(word)
        if word.startswith("-") and not name:
            kept.append(word if _is_an_option(word) else MASK)
            after_secret_option = _speaks_of_a_secret(word) and not word.startswith("--no-")
            in_secret_step = in_secret_step and word != "--"
            continue
        is_suspect = in_secret_step or after_secret_option or _speaks_of_a_secret(name)
        if name.isupper() and is_passphrase(value, _PASSPHRASE_WORDS_IN_A_VARIABLE, " -_"):
            is_suspect = True
        if not name and not has_program:
            has_program = True
            kept.append(plain_path(word))
        elif is_suspect and not _is_no_secret(value):
            kept.append(name + MASK)
        elif before in _BEFORE_A_NAME and _is_a_row_of_words(word):
            kept.append(word)
        else:
            kept.append(name + _plain_value(value))
        # Tests and folders are often about `auth`, which takes a secret only as an option or a variable.
        in_secret_step = in_secret_step or (not name and _speaks_of_a_secret(value) and not value.endswith("auth"))
        after_secret_option = False
    return kept


def _is_a_row_of_words(word: str) -> bool:
    parts = word.replace("-", ".").split(".")
    return len(parts) > 1 and is_name(word) and all(part.isalpha() and is_plain(part) for part in parts)


@lru_cache(maxsize=4096)
def _is_an_option(word: str) -> bool:
    """Return whether the word is an option's name, or a short option with a plain value joined to it."""
    is_letters = word.replace("-", "").isalpha()
    return is_name(word) and (word.startswith("--") or is_letters or is_plain(word[2:]))


@lru_cache(maxsize=4096)
def _plain_value(value: str) -> str:
    """Return the value if it is plain. Otherwise a path keeps its plain ends, and anything else nothing."""
    bare = value.strip(QUOTES)
    if bare.startswith(("/", "./", "../", "~/", "$PROJECT/")):
        return plain_path(value)
    # It may hold a command, as after `sh -c`, or the settings of a query, a form or an object.
    parts = bare.translate(_BETWEEN_PARTS).split()
    if parts != [value] and plain_words(["", *parts])[1:] != parts:
        return MASK
    return value if is_plain(value) else MASK


@lru_cache(maxsize=4096)
def _name_and_value(word: str) -> tuple[str, str]:
    """Return the `NAME=` or `--option=` that the word opens with, or nothing, and the rest."""
    name, equals, value = word.partition("=")
    is_named = name.lstrip("-$").replace("-", "_").replace(".", "_").replace(":", "_").isidentifier()
    if equals and is_named and not value.startswith("=") and is_name(name):
        return f"{name}=", value
    return "", word


@lru_cache(maxsize=4096)
def _speaks_of_a_secret(word: str) -> bool:
    """Return whether the last word of a name is a secret's noun. `key.py` is no such name, and `config:set` is."""
    runs = runs_in(word)
    if not runs or " " in word or MASK in word:
        return False
    noun = runs[-1][kinds_of(runs[-1]).rfind("aA") + 1 :].lower()
    return noun in _SECRET_NOUNS or noun.endswith(_ENDS_OF_COMPOUNDS) or word.endswith(":set")


def _is_no_secret(value: str) -> bool:
    bare = value.strip(QUOTES)
    is_reference = bare.startswith(("$", "/", ".", "~/")) or is_a_file(bare) or (bare.isupper() and "_" in bare)
    return bare.lower() in _NO_SECRETS or not runs_in(bare) or (is_reference and is_plain(value))


def plain_text(text: str) -> str:
    """Return prose with its credentials masked, and with `MASK` for each word that could not be a name."""
    return "\n".join(" ".join(map(_plain_in_prose, line.split(" "))) for line in mask(text).split("\n"))


def _plain_in_prose(word: str) -> str:
    core = word.strip("`.,:;()")
    name, value = _name_and_value(core)
    if name:
        return word.replace(core, plain_words([core])[0])
    return word.replace(core, plain_path(value))


def hidden_values(text: str, masked: str) -> list[str]:
    """Return what each `MASK` in the masked text stands for."""
    first, *kept = masked.split(MASK)
    values = []
    start = len(first)
    for place, following in enumerate(kept, 1):
        end = len(text) - len(following) if place == len(kept) else text.find(following, start + 1)
        if end < 0:
            break
        values.append(text[start:end].strip(QUOTES))
        start = end + len(following)
    return values
