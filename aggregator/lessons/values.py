"""A field's value as the model wants it: short, on one line and masked."""

import hashlib
import re
import unicodedata
from functools import lru_cache
from itertools import islice

from aggregator import markdown
from aggregator.lessons.field_lines import DECORATION
from aggregator.lessons.vocabulary import EMPTY_VALUES
from aggregator.masking import mask
from aggregator.text import shorten

_REMARK = re.compile(r"[(（][^()（）]*+[)）]")
_COMMA = re.compile(r"[,，、;；]")
ARROW = re.compile(r"-{1,2}>|=>|[→⇒➜➡⟶]")
_BULLET = re.compile(r"\n[ \t]*+[-*+>][ \t]")
_NOT_LETTERS = re.compile(r"[\W_]+")
_ASCII_NOT_LETTERS = bytes(code for code in range(128) if not chr(code).isalnum())
_AROUND_AN_ITEM = DECORATION + "[]"
_NAME_LENGTH = 200
_LONGEST_NORMALISED = 100_000
_SLACK = 400  # read past a limit, for the start of a credential that it cuts and for spaces that collapse


def prose(*parts: tuple[str, int]) -> list[str]:
    """Each (text, limit) as one masked line of at most that length. Masking comes first, so that no cut hides a cue."""
    texts = [text[: limit + _SLACK] for text, limit in parts]
    return [text and _one_line(text, limit) for text, (_, limit) in zip(_masked(texts), parts, strict=True)]


def _masked(texts: list[str]) -> list[str]:
    """The texts, masked in one pass over them all. Only a private key's block changes the number of lines."""
    whole = "\n".join(texts)
    masked = mask(whole)
    if masked == whole:
        return texts
    if masked.count("\n") != whole.count("\n"):
        return list(map(mask, texts))
    lines = iter(masked.split("\n"))
    return ["\n".join(islice(lines, text.count("\n") + 1)) for text in texts]


def _one_line(text: str, limit: int) -> str:
    if "\n" in text or "  " in text or "\t" in text or not text.isascii() or text[0] in "-*+> ":
        text = " ".join(_BULLET.sub(" ", f"\n{text}").split())
    return shorten(text.rstrip(), limit)


@lru_cache(maxsize=4096)
def name(text: str) -> str:
    """A key, an ID or a word. Where masking or length changes it, a digest keeps it apart from others."""
    text = " ".join(text.strip(DECORATION).split())
    safe = mask(text[: _NAME_LENGTH + _SLACK])[:_NAME_LENGTH]
    return text if safe == text else f"{safe}~{digest(text)[:6]}"


def without_remarks(value: str) -> str:
    """The value less what it says in parentheses."""
    if "(" in value or "（" in value:
        return _REMARK.sub("", _REMARK.sub("", value))
    return value


def items(value: str) -> tuple[str, ...]:
    """A comma list, in order and with repeats; an empty item keeps its place as ""."""
    found = (item.strip(_AROUND_AN_ITEM) for item in _COMMA.split(without_remarks(value).rstrip(", ")))
    return tuple("" if item.casefold() in EMPTY_VALUES else name(item) for item in found)


def steps(value: str) -> list[str]:
    """The values that a field has had, the latest first, where it was changed with an arrow or by striking it out."""
    if value.isascii() and ">" not in value and "~" not in value:
        return [value]
    value = markdown.without_struck(value)
    if not ARROW.search(value):
        return [value]
    return [step for each in reversed(ARROW.split(without_remarks(value))) if (step := each.strip())] or [""]


def hints(line: str) -> tuple[str, ...]:
    """The items of a masked comma list that only likeness reads, such as tags."""
    found = line.split(",") if line.isascii() else _COMMA.split(line)
    return tuple([hint for item in found if (hint := item.strip(_AROUND_AN_ITEM))])


def digest(text: str) -> str:
    """A short fingerprint of a text."""
    return hashlib.blake2b(text.encode(errors="replace"), digest_size=12).hexdigest()


def evidence(text: str) -> str:
    """A fingerprint that ignores Unicode form, case, spacing and punctuation, unless the text is huge."""
    if len(text) > _LONGEST_NORMALISED:
        return digest(text)
    if text.isascii():
        letters = text.lower().encode().translate(None, _ASCII_NOT_LETTERS).decode()
    else:
        letters = _NOT_LETTERS.sub("", unicodedata.normalize("NFKC", text).casefold())
    return digest(letters or text)
