"""Reads the value of a Status field, and changes its word."""

import re
from functools import lru_cache

from aggregator.lessons.values import ARROW
from aggregator.lessons.vocabulary import STATUSES, leading

# Struck-out words, remarks and comments hold no status.
_ASIDE = re.compile(
    r"~~[^~]*~~|^\s*:\w+:|(?<=\S)\s*[(（](?!now (?:resolved|fixed|promoted)\))[^()（）]*[)）]|<!--.*?-->"
)
_BEFORE_A_CHANGE = re.compile(rf"{ARROW.pattern}|\(now ")
_ONE_WORD = re.compile(r"[\W_]*([^\W_]+(?:[-_/][^\W_]+)*)[\W_]*")
_LONGEST_VALUE = 200


def _without_asides(value: str) -> str:
    """The start of the value, with spaces in place of its asides."""
    return _ASIDE.sub(lambda match: " " * len(match[0]), value[:_LONGEST_VALUE])


def _last_step(value: str) -> tuple[int, str] | None:
    """Where the status in force starts, and what it is. In `pending → resolved` it is the last known one."""
    text = _without_asides(value)
    starts = [0, *(arrow.end() for arrow in _BEFORE_A_CHANGE.finditer(text))]
    for start in reversed(starts):
        if status := leading(STATUSES, text[start:]):
            return start, status
    return None


def read_status(value: str) -> str | None:
    """The status that a value stands for, if it is a known one."""
    return _read_status(value[:_LONGEST_VALUE])


@lru_cache(maxsize=256)
def _read_status(value: str) -> str | None:
    step = _last_step(value)
    return step[1] if step else None


def with_status(value: str, status: str) -> str:
    """The value with its status word changed. Where no one word is the status, the new one follows an arrow."""
    span = _status_word(value)
    if span:
        return value[: span[0]] + status + value[span[1] :]
    kept = value.rstrip()
    if not kept:
        return f" {status}{value}"
    return f"{kept} → {status}{value[len(kept) :]}"


def _status_word(value: str) -> tuple[int, int] | None:
    text = _without_asides(value)
    step = _last_step(value)
    if step is None:
        word = _ONE_WORD.fullmatch(text)
        return word.span(1) if word else None
    start, status = step
    spellings = sorted((spelling for spelling, name in STATUSES.items() if name == status), key=len, reverse=True)
    for spelling in spellings:
        pattern = r"[\W_]+".join("['’]?".join(word) for word in spelling.split())
        if match := re.compile(rf"[\W_]*({pattern})", re.IGNORECASE).match(text, start):
            return match.span(1)
    return None
