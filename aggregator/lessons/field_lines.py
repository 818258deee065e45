"""The ways in which a line can hold `Name: value`."""

import re
from collections.abc import Container, Iterable
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from aggregator import markdown
from aggregator.lessons.vocabulary import EMPTY_VALUES, FIELDS, PRIORITIES, SECTIONS, STATUSES, leading, words

MAX_FIELD_LINE = 50_000
MAX_FIELDS_ON_A_LINE = 30
DECORATION = " \t*`\"'“”‘’"
ARROWS = ("→", "->", "=>")
GOES_ON = (",", *ARROWS)  # a value that ends so is wrapped

_FIELD = re.compile(
    r"[\s>]*+(?P<bullet>[-+•]\s*+|\*\s++|\d{1,3}[.)]\s++)?(?:[^\w\s*`]{1,3}\s)?(?P<bold>\*{1,2}|__|`)?"
    r"(?P<name>[^\W\d_][\w\s/‐‑–-]{0,40}+)(?:\*{1,2}|`)?\s?[:：](?:\*\*|__|\*(?=\s))?"
)
# The fields that decide what recurs are also read with another sign for the colon, or after a second list marker.
_LOOSE_FIELD = re.compile(
    r"[\s>]*+(?P<bullet>(?:[-+•*]\s++|\[[ x]\]\s)*+)(?P<bold>\*\*|__)?"
    r"(?P<name>(?P<compound>pattern.keys?|recurrence.count|(?:task|session).ids?|(?:first|last).seen)|status|priority)"
    r"(?(bold)(?P=bold))(?P<sign>\s?(?:=>?|->|[:：→]|[—–-](?=\s)))?(?(sign)\s*+|\s++)(?=\S)",
    re.IGNORECASE,
)
# A bar always parts two fields. The other joints are common in prose too.
_JOINT = re.compile(r"(?P<bar>\s\|\s|｜)|\s[·•]\s|[;；]\s?|,?\s(?=\*\*\w)")
_JOINT_SIGN = re.compile(r"[|｜·•;；*]")
_FIELD_NAMES = frozenset(FIELDS.values())
_UPKEEP_NAMES = frozenset({"last-validated", "disposition"})
_LONGEST_OPENING = 100
_MOST_WRAPPED_LINES = 50


class Written(NamedTuple):
    """A known field or section name on a line, with its value and where on the line that stands."""

    name: str
    value: str
    span: tuple[int, int]
    marked: bool  # bold, bulleted or in a table


@lru_cache(maxsize=1024)
def known_name(name: str) -> str:
    """The field or section that a name stands for, or ""."""
    spelled = words(name)
    return FIELDS.get(spelled) or SECTIONS.get(spelled, "")


def fields_on_line(line: str) -> tuple[Written, ...]:
    """The known fields on a line. A joint starts another field only where a name and a colon follow it."""
    if ":" not in line and "：" not in line:
        return ()
    return _fields_on_line(line[:MAX_FIELD_LINE])


@lru_cache(maxsize=4096)
def plain_field(line: str) -> Written | None:
    """The one field on a line, if it has its whole value there. Most field lines are so, and are in many entries."""
    found = _fields_on_line(line[:MAX_FIELD_LINE])
    if len(found) == 1 and found[0].name in _FIELD_NAMES and found[0].value and not found[0].value.endswith(GOES_ON):
        return found[0]
    return None


def _fields_on_line(line: str) -> tuple[Written, ...]:
    opening, _, rest = line.partition(": ")
    if len(opening) <= _LONGEST_OPENING and not _JOINT_SIGN.search(rest) and (plain := _plain_opening(opening)):
        name, marked = plain
        return (Written(name, _value(rest), (len(opening) + 1, len(line.rstrip(" \t"))), marked),)
    return _joined_fields(line)


@lru_cache(maxsize=256)
def _plain_opening(opening: str) -> tuple[str, bool] | None:
    """The name that stands before a colon, as in `- Tags`, and whether it is marked. Most lines need no more."""
    match = _FIELD.fullmatch(f"{opening}:")
    if match and (name := known_name(match["name"])):
        return name, bool(match["bullet"] or match["bold"])
    return None


def _joined_fields(line: str) -> tuple[Written, ...]:
    match = _FIELD.match(line)
    bulleted = bool(match and match["bullet"])
    found: tuple[Written, ...] = ()
    for joint in _joints(line, match.end() if match else 0):
        following = _FIELD.match(line, joint.end())
        if following and (joint["bar"] or _are_two_fields(match, following)):
            found += _written(match, joint.start(), bulleted)
            match = following
        if len(found) == MAX_FIELDS_ON_A_LINE:
            return found
    return found + _written(match, len(line.rstrip(" \t|")), bulleted)


def _joints(line: str, start: int) -> Iterable[re.Match[str]]:
    """The places that may part two fields. Most lines have none, which one quick search shows."""
    if not _JOINT_SIGN.search(line, start):
        return ()
    return islice(_JOINT.finditer(line, start), MAX_FIELDS_ON_A_LINE * 10)


def _are_two_fields(first: re.Match[str] | None, second: re.Match[str]) -> bool:
    if first is None:
        return False
    first_name, second_name = known_name(first["name"]), known_name(second["name"])
    if first_name:
        return first_name in _FIELD_NAMES and (second_name in _FIELD_NAMES or second["bold"] == "**")
    return second_name in _UPKEEP_NAMES or (second_name in _FIELD_NAMES and second["bold"] == "**")


def _written(match: re.Match[str] | None, end: int, bulleted: bool) -> tuple[Written, ...]:
    if not (match and (name := known_name(match["name"]))):
        return ()
    start = match.end()
    return (Written(name, _value(match.string[start:end]), (start, end), bulleted or bool(match["bold"])),)


def _value(text: str) -> str:
    value = text.strip()
    if len(value) < 20 and value.strip(DECORATION + "().").casefold() in EMPTY_VALUES:
        return ""
    return value


def loose_field(line: str) -> Written | None:
    """The field on a line such as `Status = done` or `**Pattern-Key** a.b`, unless that reads as a sentence."""
    match = _LOOSE_FIELD.match(line)
    if not match:
        return None
    value = _value(line[match.end() : MAX_FIELD_LINE])
    is_short = "," in value or " " not in value
    if match["compound"]:
        is_field = bool(match["sign"] or match["bold"] or is_short)
    else:
        is_known = leading(STATUSES, value) or leading(PRIORITIES, value)
        is_field = bool((match["sign"] or match["bold"]) and is_known and value.count(" ") < 3)
    span = (match.end(), len(line.rstrip()))
    return Written(known_name(match["name"]), value, span, bool(match["bullet"] or match["bold"])) if is_field else None


def fields_in_row(lines: list[str], at: int) -> list[Written]:
    """The fields in a table's row: a name beside its value, or values right under a header of names."""
    row = lines[at][:MAX_FIELD_LINE]
    if at + 1 < len(lines) and markdown.is_delimiter_row(lines[at + 1]):
        return []
    spans = markdown.cell_spans(row)
    if at >= 2 and markdown.is_delimiter_row(lines[at - 1]):
        header = lines[at - 2][:MAX_FIELD_LINE]
        if sum(known_name(cell) in _FIELD_NAMES for cell in markdown.cells(header)) >= 2:
            return fields_in_cells(markdown.cells(header), row, spans)
    if len(spans) == 2:
        return fields_in_cells(markdown.cells(row)[:1], row, spans[1:])
    return []


def fields_in_cells(names: list[str], row: str, spans: list[tuple[int, int]]) -> list[Written]:
    """The cells at these spans whose names are known."""
    return [
        Written(known, _value(row[start:end]), (start, end), True)
        for name, (start, end) in zip(names, spans, strict=False)
        if (known := known_name(name[:60]))
    ]


def is_label(line: str) -> bool:
    """Whether the line opens with a bold or bulleted name and a colon, such as `**Cause**: …`."""
    match = _FIELD.match(line)
    return bool(match and (match["bold"] or match["bullet"]))


def bold_label(line: str) -> str:
    """The words of a line that is only a few bold words, or ""."""
    bold, rest = markdown.bold_lead(line)
    return bold if len(bold) <= 40 and not rest.strip() else ""


def wrapped_value(lines: list[str], at: int, line: str, value: str, fenced: Container[int]) -> list[tuple[int, str]]:
    """The lines below a field that hold its value or the rest of it, each with its index and less any list marker.

    They are indented under it, or are the bullets under a field that is none, or else are one line of a few words.
    """
    is_item = markdown.LIST_MARKER.match(line) is not None
    first = at + 1 if value or "".join(lines[at + 1 : at + 2]).strip() else at + 2
    found: list[tuple[int, str]] = []
    for below, text in enumerate(lines[first : first + _MOST_WRAPPED_LINES], first):
        own = markdown.without_marker(text[:MAX_FIELD_LINE]).strip()
        if not own or below in fenced or own[0] in "#|" or markdown.is_rule(text) or _FIELD.match(text):
            break
        is_below_item = markdown.LIST_MARKER.match(text) is not None
        if markdown.indentation(text) > markdown.indentation(line) or (is_below_item and not is_item):
            found.append((below, own))
            continue
        if not (found or is_below_item or bold_label(text)) and own.count(" ") <= 2 + own.count(","):
            found.append((below, own))
        break
    return [(below, _value(text)) for below, text in found]
