"""Takes a lesson's heading, or its opening words, apart into a date, a number and a title."""

import re
from functools import lru_cache
from typing import NamedTuple

from aggregator import markdown
from aggregator.lessons.dates import Dated, find_date
from aggregator.lessons.log import split_id

# What people type for a bullet or a number, and Markdown does not know as one.
OTHER_MARKER = re.compile(r"(?:[–—·▪‣]|[a-z][.)]|\(\d{1,2}\)) |・|\d{1,2}、|（\d{1,2}）")
_LONGEST_DATELINE = 8  # words
_EDGE = " \t:：|—–-·,"
_OWN_ID = re.compile(r"\[?(L[A-Z]{0,5}-\d{1,5})\]?(?=[\s:：]|$)")
_OWN_ID_OF_AN_ITEM = re.compile(
    r"(?P<bold>\*\*)?\[?(?P<id>L[A-Z]{0,5}-\d{1,5})(?:\]|(?=[:*]| [(\[—–-])):?(?(bold)\*\*)[\s:—–-]++"
)
_NUMBER = re.compile(
    r"(?:(?:lesson|learning|mistake|rule|entry|pattern|gotcha|issue|bug|error) ?#?|[A-Z]{1,2}-?|#)\d{1,4}[a-z]?"
    r"(?=\s?[:：.)—–-]|$)[.)]?|\d{1,4}(?:\.\d{1,3})*(?:[.)、](?!\d)|(?=\s?[:：—–]|\s-\s))",
    re.IGNORECASE,
)
_WORK = r"batch|session|phase|sprint|round|wave|task|pr|day|week|step|part|iteration|milestone|pass|cycle|run|stage"
_NUMBERED_WORK = re.compile(rf"(?:\w+ ){{0,2}}(?:{_WORK}) ?#?\d[\w.]*\s?(?:$|[:：(,—–-]|\w+:)", re.IGNORECASE)
_ONLY_A_DAY = re.compile(r"(?:session|lessons?|learnings?|notes?|date|entry|log|update|from|learned|[\W\d])*", re.I)
_PLACEHOLDER = re.compile(r"yyyy-mm-dd|^\W*(?:[\[<]|\{\{?)(?:date|datum|data|fecha|日期|日付)[\]>}]", re.IGNORECASE)
_BEFORE_A_LEADING_DATE = re.compile(r"[\s*_\[(（【]*+(?:(?:on|date|added)\b:?[\s*]*+)?", re.IGNORECASE)
_ASCII_WORD = re.compile(r"\w\S*+")
_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]{1,2}|\w[^\s\u3040-\u30ff\u3400-\u9fff]*")


class Title(NamedTuple):
    """A heading's text, taken apart."""

    words: str  # empty where the heading has only a date or a number
    date: Dated | None
    id: str
    numbered: bool
    names_work: bool  # such as "Batch 3: review fixes", which says nothing of the lesson


@lru_cache(maxsize=1024)
def read_title(text: str) -> Title:
    """The parts of a heading's text."""
    entry_id, text = split_id(markdown.without_bold(text))
    date = find_date(text)
    if date:
        text = f"{text[: date.start].rstrip('[(（【 ')} {text[date.end :].lstrip('])）】 ')}"
    text = text.lstrip("]】").strip(_EDGE)
    number = _OWN_ID.match(text) or _NUMBER.match(text)
    if number:
        entry_id = entry_id or "".join(number.groups())
        text = text[number.end() :].strip(_EDGE)
    if date and _ONLY_A_DAY.fullmatch(text):
        text = ""
    date = date or find_date(entry_id)
    return Title(text, date, entry_id, bool(number or entry_id), _NUMBERED_WORK.match(text) is not None)


@lru_cache(maxsize=64)  # several steps ask it of each bullet
def leading_date(text: str) -> Dated | None:
    """The date that a text opens with, in bold or brackets or not."""
    date = find_date(text[:60])
    if date and _BEFORE_A_LEADING_DATE.fullmatch(text, 0, date.start):
        return date
    return None


def without_leading_date(text: str) -> str:
    """The text less the date that stands before it, as in `2026-03-01: text` or `**[2026-03-01] text**`."""
    date = leading_date(text)
    if date is None or text[: date.start].strip(" *_[(（【"):
        return text
    rest = text[date.end :].lstrip("])）】" + _EDGE)
    if "**" not in text[: date.start]:
        return rest
    if rest.startswith("**"):
        return rest[2:].lstrip("])）】" + _EDGE)
    return f"**{rest}"


def split_own_id(text: str) -> tuple[str, str]:
    """The author's own number that a bullet opens with, as in `**L-001** (2026-03-01): text`, or "", and the rest."""
    match = _OWN_ID_OF_AN_ITEM.match(text)
    return (match["id"], text[match.end() :]) if match else ("", text)


def without_dateline(text: str) -> str:
    """The text less the date that it opens with, or less a bold opening such as `**2026-03-01, first review.**`."""
    bold, rest = markdown.bold_lead(text)
    if leading_date(bold) and word_count(bold) <= _LONGEST_DATELINE and rest.strip():
        return rest.lstrip(_EDGE)
    return without_leading_date(text) or text


def trailing_date(text: str) -> Dated | None:
    """The date in the brackets that a text ends with."""
    text = text.rstrip(" .*_")
    if not text.endswith((")", "]", "）")):
        return None
    opening = max(text.rfind(bracket, -60) for bracket in "([（")
    return find_date(text[opening:]) if opening >= 0 else None


def is_placeholder(text: str) -> bool:
    """Whether a heading or an item is a template's, such as `YYYY-MM-DD - [Title]` or `(none yet)`."""
    text = text.strip(" *_.")
    if _PLACEHOLDER.search(text[:20]):
        return True
    if "</" in text:
        return False
    return text[:1] + text[-1:] in ("()", "<>", "{}") and text.count(text[0]) <= 2 and not find_date(text[:200])


def word_count(text: str) -> int:
    """The words at the start of a text, up to a few dozen. Two Chinese or Japanese characters count as one."""
    return len((_ASCII_WORD if text.isascii() else _WORD).findall(text, 0, 300))
