"""Says whether a value is plain by its looks alone: a path, a short number, or words that read like words."""

from functools import lru_cache

from aggregator.masking import MASK
from aggregator.masking.randomness import kinds_of, odd_stretch, oddities

QUOTES = "'\""

# A word with a number after it is how people make passwords, unless the word is as short as `utf` or is one of these.
_NUMBERED = """
    alpine base bcrypt boto chrome clang cpython debian dotnet flake float http ipython java jinja linux node oauth perl
    phase port postgres psycopg pypy python ruby sqlite stage step test ubuntu uint urllib wasm
"""
_NUMBERED_WORDS = frozenset(_NUMBERED.split())
_MOST_CHARS = 200
_MOST_DIGITS, _MOST_DIGITS_IN_A_NAME = 8, 14
# So many words in a row may be a passphrase.
_PASSPHRASE_WORDS = 4
# How much likelier by chance a stretch may be. A secret is seldom a path or a program's name, so those get more room.
_BITS_IN_A_VALUE, _BITS_IN_A_NAME = 8, 14
# The same for a run of letters as a whole, which is judged from this length on.
_BITS_IN_A_RUN, _SHORTEST_RUN = 3, 8
# No word is longer than the first, and none as long as the second is spelled with hexadecimal digits alone.
_LONGEST_WORD, _SHORTEST_HEX = 24, 10
# Packages name what is in these folders, such as `java-17-openjdk-amd64`.
_INSTALLED = ("/usr/lib/", "/usr/local/", "/opt/homebrew/", "/Library/")


@lru_cache(maxsize=4096)
def is_plain(value: str) -> bool:
    """Return whether the value of an argument or a variable may be kept."""
    if not is_name(value):
        return False
    if "://" in value:
        user, at, _ = value.partition("://")[2].partition("/")[0].rpartition("@")
        is_anonymous = not at or user == "git" or MASK in user or "$" in user
        return is_anonymous and all(map(is_plain, value.split("/")))
    words = [word for word in value.replace("=", " ").split() if not is_a_file(word)]
    return not (words and is_passphrase(value, _PASSPHRASE_WORDS, " -.")) and all(map(_is_plain_word, words))


def _is_plain_word(word: str) -> bool:
    runs = runs_in(word)
    digits = [run for run in runs if run.isdigit()]
    if any(len(run) > _MOST_DIGITS for run in digits) or sum(map(len, digits)) > _MOST_DIGITS_IN_A_NAME:
        return False
    if any(_is_jumble(run) if run.isalpha() else _is_numbered_word(run) for run in runs):
        return False
    return len(word) <= 6 or not odd_stretch(word, _BITS_IN_A_VALUE + len(word) // 8)


def _is_jumble(run: str) -> bool:
    if (len(run) > _LONGEST_WORD and run.islower()) or (len(run) >= _SHORTEST_HEX and not run.lower().strip("abcdef")):
        return True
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


def is_a_file(word: str) -> bool:
    stem, _, suffix = word.strip(QUOTES).partition(":")[0].rpartition(".")
    parts = [part.lstrip(".") for part in word.split("/")]
    has_a_folder = len(parts) > 1 and any(len(part) > 2 and part.islower() and part.isalpha() for part in parts)
    return has_a_folder or (bool(stem) and suffix.isalpha() and suffix.islower() and len(suffix) <= 4)


def is_passphrase(value: str, fewest: int, joints: str) -> bool:
    """Return whether the value is only a row of words, as a commit's message may be too, or words and a number."""
    for joint in " -._":
        *words, last = value.strip(QUOTES).split(joint)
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
    bits = _BITS_IN_A_NAME + _BITS_IN_A_VALUE * text.startswith(_INSTALLED)
    return "0" * (_MOST_DIGITS_IN_A_NAME + 1) not in kinds_of(text) and not odd_stretch(text, bits)


def _has_a_passwords_signs(text: str) -> bool:
    """Return whether a sign stands inside a word, where neither a shell, a pattern nor an address puts it."""
    word, _, number = text.strip(QUOTES).partition("@")
    if word.istitle() and word.isalpha() and number.isdigit():
        # `Admin@123`, unlike a package and its version.
        return True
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
    suffix = rest[rest.rfind(".") :] if is_a_file(f"a{rest}") and "." in rest else ""
    kept = before + MASK + (rest[rest.index("/") :] if "/" in rest else suffix)
    return kept if is_name(kept) and kept.count('"') % 2 == kept.count("'") % 2 == 0 else MASK


def runs_in(text: str) -> list[str]:
    """Return each run of ASCII letters and digits."""
    return "".join([" " if kind == " " else char for char, kind in zip(text, kinds_of(text), strict=True)]).split()
