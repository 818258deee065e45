"""A field's value as the model wants it: short, on one line and masked."""

import hashlib
import re
import unicodedata
from functools import lru_cache

from aggregator.logs.fields import DECORATION
from aggregator.logs.vocabulary import EMPTY_VALUES
from aggregator.masking import mask
from aggregator.text import shorten

_REMARK = re.compile(r"[(（][^()（）]*+[)）]")
_COMMA = re.compile(r"[,，、;；]")
_BULLET = re.compile(r"^[ \t]*+(?:[-*+>]\s++)?", re.MULTILINE)
_NOT_LETTERS = re.compile(r"[\W_]+")
_ASCII_NOT_LETTERS = bytes(code for code in range(128) if not chr(code).isalnum())
_NAME_LENGTH = 200


def prose(text: str, limit: int) -> str:
    """Lines joined into one and cut to `limit` characters, after masking, so that no credential is cut in two."""
    if not text:
        return ""
    text = mask(text[: limit + 2000])
    if "\n" in text or text[0] in "-*+>":
        text = _BULLET.sub("", text)
    return shorten(" ".join(text.split()), limit)


@lru_cache(maxsize=4096)
def name(text: str) -> str:
    """A key, an ID or a word. Where masking or length changes it, a digest keeps it apart from others."""
    text = " ".join(text.strip(DECORATION).split())
    safe = mask(text[: _NAME_LENGTH + 2000])[:_NAME_LENGTH]
    return text if safe == text else f"{safe}~{digest(text)[:6]}"


def without_remarks(value: str) -> str:
    """The value less what it says in parentheses."""
    if "(" in value or "（" in value:
        return _REMARK.sub("", _REMARK.sub("", value))
    return value


def items(value: str) -> tuple[str, ...]:
    """A comma list, in order and with repeats; an empty item keeps its place as ""."""
    found = (item.strip(DECORATION + "[]") for item in _COMMA.split(without_remarks(value).rstrip(", ")))
    return tuple("" if item.casefold() in EMPTY_VALUES else name(item) for item in found)


def hints(value: str) -> tuple[str, ...]:
    """A comma list that only likeness reads, such as tags: masked as a whole, and cut short."""
    found = (item.strip(DECORATION + "[]") for item in _COMMA.split(prose(value, 1000)))
    return tuple(filter(None, found))


def digest(text: str) -> str:
    """A short fingerprint of a text."""
    return hashlib.blake2b(text.encode(errors="replace"), digest_size=12).hexdigest()


def evidence(text: str) -> str:
    """A fingerprint that ignores Unicode form, case, spacing and punctuation."""
    if text.isascii():
        letters = text.lower().encode().translate(None, _ASCII_NOT_LETTERS).decode()
    else:
        letters = _NOT_LETTERS.sub("", unicodedata.normalize("NFKC", text).casefold())
    return digest(letters or text)
