"""Keeps only what is plain: a path, a short number, or a word that reads like one. It runs after `mask`.

`mask` hides what it knows for a secret. This works the other way round, and hides whatever it does not know to be
harmless. It runs on every tool call, so it compiles no pattern.
"""

from __future__ import annotations

from functools import lru_cache

from aggregator.masking import MASK, mask
from aggregator.masking.randomness import kinds_of, odd_stretch, oddities

# A word with a number after it is how people make passwords, unless the word is as short as `utf` or is one of these.
_NUMBERED = """
    alpine base bcrypt boto chrome clang cpython debian dotnet flake float http ipython java jinja linux node oauth perl
    phase port postgres psycopg pypy python ruby sqlite stage step test ubuntu uint urllib wasm
"""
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
_NUMBERED_WORDS = frozenset(_NUMBERED.split())
_SECRET_NOUNS = frozenset(_NOUNS.split())
_NO_SECRETS = frozenset(_VERBS_AND_SWITCHES.split())
_MOST_CHARS = 200
_MOST_DIGITS, _MOST_DIGITS_IN_A_NAME = 8, 14
# So many words in a row may be a passphrase. A package's name may have three, but a variable's value seldom does.
_PASSPHRASE_WORDS, _PASSPHRASE_WORDS_IN_A_VARIABLE = 4, 3
_QUOTES = "'\""
_BETWEEN_PARTS = str.maketrans("&,;?()" + _QUOTES, " " * 8)
# How much likelier by chance a stretch may be. A secret is seldom a path or a program's name, so those get more room.
_BITS_IN_A_VALUE, _BITS_IN_A_NAME = 8, 14
# The same for a run of letters as a whole, which is judged from this length on.
_BITS_IN_A_RUN, _SHORTEST_RUN = 3, 8


def plain_words(words: list[str]) -> list[str]:
    """Return the words of one step of a shell command, as typed, with `MASK` for each value that is not plain.

    After a word that speaks of a secret, as in `vault kv put` or `--db-pass`, not even an ordinary word is kept.
    """
    kept = []
    in_secret_step = after_secret_option = has_program = False
    for word in words:
        name, value = _name_and_value(word)
        if word.startswith("-") and not name:
            kept.append(word if _is_an_option(word) else MASK)
            after_secret_option = _speaks_of_a_secret(word) and not word.startswith("--no-")
            in_secret_step = in_secret_step and word != "--"
            continue
        is_suspect = in_secret_step or after_secret_option or _speaks_of_a_secret(name)
        if name.isupper() and _is_passphrase(value, _PASSPHRASE_WORDS_IN_A_VARIABLE, " -_"):
            is_suspect = True
        if not name and not has_program:
            has_program = True
            kept.append(plain_path(word))
        elif is_suspect and not _is_no_secret(value):
            kept.append(name + MASK)
        else:
            kept.append(name + _plain_value(value))
        # Tests and folders are often about `auth`, which takes a secret only as an option or a variable.
        in_secret_step = in_secret_step or (not name and _speaks_of_a_secret(value) and not value.endswith("auth"))
        after_secret_option = False
    return kept


def _is_an_option(word: str) -> bool:
    """Return whether the word is an option's name, or a short option with a plain value joined to it."""
    is_letters = word.replace("-", "").isalpha()
    return is_name(word) and (word.startswith("--") or is_letters or is_plain(word[2:]))


def plain_text(text: str) -> str:
    """Return prose with its credentials masked, and with `MASK` for each word that could not be a name."""
    return "\n".join(" ".join(map(_plain_in_prose, line.split(" "))) for line in mask(text).split("\n"))


def _plain_in_prose(word: str) -> str:
    core = word.strip("`.,:;()")
    name, value = _name_and_value(core)
    if name:
        return word.replace(core, plain_words([core])[0])
    return word.replace(core, plain_path(value))


@lru_cache(maxsize=4096)
def _plain_value(value: str) -> str:
    """Return the value if it is plain. Otherwise a path keeps its plain ends, and anything else nothing."""
    bare = value.strip(_QUOTES)
    if bare.startswith(("/", "./", "../", "~/", "$PROJECT/")):
        return plain_path(value)
    # It may hold a command, as after `sh -c`, or the settings of a query, a form or an object.
    parts = bare.translate(_BETWEEN_PARTS).split()
    if parts != [value] and plain_words(["", *parts])[1:] != parts:
        return MASK
    return value if is_plain(value) else MASK


def plain_path(path: str) -> str:
    """Return the path with one `MASK` for its parts from the first that could not be a name to the last."""
    if is_name(path):
        return path
    odd = odd_stretch(path, _BITS_IN_A_NAME) if len(path) <= _MOST_CHARS else None
    if not odd or "/" not in path:
        return MASK
    # The stretch may be only the oddest part of a secret, so the whole of each folder's or file's name goes.
    before = path[: path.rfind("/", 0, odd[0] + 1) + 1]
    rest = path[odd[1] - 1 :]
    suffix = rest[rest.rfind(".") :] if _is_a_file(f"a{rest}") and "." in rest else ""
    kept = before + MASK + (rest[rest.index("/") :] if "/" in rest else suffix)
    return kept if is_name(kept) and kept.count('"') % 2 == kept.count("'") % 2 == 0 else MASK


def is_plain(value: str) -> bool:
    """Return whether the value of an argument or a variable may be kept."""
    if not is_name(value):
        return False
    if "://" in value:
        user, at, _ = value.partition("://")[2].partition("/")[0].rpartition("@")
        is_anonymous = not at or user == "git" or MASK in user or "$" in user
        return is_anonymous and all(map(is_plain, value.split("/")))
    words = [word for word in value.replace("=", " ").split() if not _is_a_file(word)]
    return not (words and _is_passphrase(value, _PASSPHRASE_WORDS, " -.")) and all(map(_is_plain_word, words))


def _is_plain_word(word: str) -> bool:
    runs = [word[start:end] for start, end in _spans(word)]
    digits = [run for run in runs if run.isdigit()]
    if any(len(run) > _MOST_DIGITS for run in digits) or sum(map(len, digits)) > _MOST_DIGITS_IN_A_NAME:
        return False
    if any(_is_jumble(run) if run.isalpha() else _is_numbered_word(run) for run in runs):
        return False
    return len(word) <= 6 or not odd_stretch(word, _BITS_IN_A_VALUE + len(word) // 8)


def _is_jumble(run: str) -> bool:
    return len(run) >= _SHORTEST_RUN and sum(oddities(run)) >= _BITS_IN_A_RUN + kinds_of(run).count("aA")


def _is_numbered_word(run: str) -> bool:
    """Return whether letters and digits are mixed as in `hunter22` or `s3cret`, and not as in `utf8` or `python3`."""
    if run[-1] in "kmgsKMG" and run[-2:-1].isdigit():
        # An amount, such as `4096m`.
        run = run[:-1]
    if len(run) < 6 or run.isdigit():
        return False
    stem = run.rstrip("0123456789")
    is_short = len(stem) < 4 and len(run) - len(stem) <= 4 and stem.lower() not in ("abc", "pw", "pwd")
    return not (stem.isalpha() and (is_short or stem.lower() in _NUMBERED_WORDS))


def _is_a_file(word: str) -> bool:
    stem, _, suffix = word.strip(_QUOTES).partition(":")[0].rpartition(".")
    parts = [part.lstrip(".") for part in word.split("/")]
    has_a_folder = len(parts) > 1 and any(len(part) > 2 and part.islower() and part.isalpha() for part in parts)
    return has_a_folder or (bool(stem) and suffix.isalpha() and suffix.islower() and len(suffix) <= 4)


def _is_passphrase(value: str, fewest: int, joints: str) -> bool:
    """Return whether the value is only a row of words, as a commit's message may be too, or words and a number."""
    for joint in " -._":
        *words, last = value.strip(_QUOTES).split(joint)
        if not all(word.rstrip("0123456789").isalpha() for word in words):
            continue
        if last.isdigit() and len(last) > 1 and len(words) > 1 and joint != " " and words[0] != "test":
            return True
        if joint in joints and len(words) + 1 >= fewest and last.rstrip("0123456789").isalpha():
            return True
    return False


@lru_cache(maxsize=4096)
def is_name(text: str) -> bool:
    """Return whether the text could be the name of a program, an option, a file or a rule: no part of it is random."""
    if len(text) > _MOST_CHARS or _has_a_passwords_signs(text):
        return False
    return "0" * (_MOST_DIGITS_IN_A_NAME + 1) not in kinds_of(text) and not odd_stretch(text, _BITS_IN_A_NAME)


def _spans(text: str) -> list[tuple[int, int]]:
    """Return where each run of ASCII letters and digits starts and ends."""
    spans = []
    start = 0
    for run in kinds_of(text).split(" "):
        if run:
            spans.append((start, start + len(run)))
        start += len(run) + 1
    return spans


def _has_a_passwords_signs(text: str) -> bool:
    """Return whether a sign stands inside a word, where neither a shell, a pattern nor an address puts it."""
    for sign in filter(text.__contains__, "!#$%^&"):
        before, *parts = text.split(sign)
        for after in parts:
            is_inside = before[-1:].isalnum() and (after[:1].isalnum() or sign == "!")
            is_usual = after[:1] == "=" or (sign == "&" and "=" in after) or (sign == "$" and after[:2].isupper())
            is_usual = is_usual or (sign == "%" and text.count("%") > 1)
            if is_inside and not is_usual:
                return True
            before = after or before
    return False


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
    spans = _spans(word)
    if not spans or " " in word or MASK in word:
        return False
    start, end = spans[-1]
    start += kinds_of(word[start:end]).rfind("aA") + 1
    noun = word[start:end].lower()
    return noun in _SECRET_NOUNS or noun.endswith(_ENDS_OF_COMPOUNDS) or word.endswith(":set")


def _is_no_secret(value: str) -> bool:
    bare = value.strip(_QUOTES)
    is_reference = bare.startswith(("$", "/", ".", "~/")) or _is_a_file(bare) or (bare.isupper() and "_" in bare)
    return bare.lower() in _NO_SECRETS or not _spans(bare) or (is_reference and is_plain(value))


def hidden_values(text: str, masked: str) -> list[str]:
    """Return what each `MASK` in the masked text stands for."""
    first, *kept = masked.split(MASK)
    values = []
    start = len(first)
    for place, following in enumerate(kept, 1):
        end = len(text) - len(following) if place == len(kept) else text.find(following, start + 1)
        if end < 0:
            break
        values.append(text[start:end].strip(_QUOTES))
        start = end + len(following)
    return values
