"""Where the entries of a file start and end."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from aggregator.logs.dates import find_date
from aggregator.logs.fields import Body, read_body
from aggregator.logs.markup import Heading, Markup, scan

_PLAIN = b"\t\n" + bytes(range(32, 127))
_UNSEEN = r"\x1b\[[0-9;?]{0,40}[A-Za-z]|[\x00\xad\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]"
_CONTROL = r"[\x01-\x08\x0b-\x1f\x7f-\xa0\u2028\u2029\ufffe\uffff]"


class Block(NamedTuple):
    """One entry: its heading, the line index that it ends before, and what lies between."""

    heading: Heading
    end: int
    body: Body


def clean(text: str) -> str:
    """Drop colour codes and invisible characters and turn other controls into spaces. Line numbers are kept."""
    text = text.replace("\r\n", "\n") if "\n" in text else text.replace("\r", "\n")
    if text.encode().translate(None, _PLAIN).decode().isprintable():
        return text
    return re.sub(_CONTROL, " ", re.sub(_UNSEEN, "", text))


def outline(text: str, standard: bool) -> tuple[Markup, Iterator[Block]]:
    """Split clean text into entries. Only in a standard file can an entry do without an ID."""

    def starts_entry(heading: Heading) -> bool:
        return bool(heading.id) or (standard and heading.level in (2, 3) and find_date(heading.text) is not None)

    markup = scan(text, starts_entry)
    return markup, _blocks(markup, standard, starts_entry)


def _blocks(markup: Markup, standard: bool, starts_entry: Callable[[Heading], bool]) -> Iterator[Block]:
    headings = [*markup.headings, Heading(len(markup.lines), 0, "", "")]
    index = 0
    while index < len(markup.headings):
        heading, after = headings[index], index + 1
        is_entry = starts_entry(heading)
        if is_entry or (standard and heading.level == 2):
            while headings[after].level > heading.level and not headings[after].id:
                after += 1
            inside = headings[index + 1 : after]
            if is_entry or _has_date_field(markup, heading, next(filter(starts_entry, inside), headings[after])):
                end = headings[after].at
                yield Block(heading, end, read_body(markup, heading.at + 1, end, inside))
            else:
                after = index + 1
        index = after


def _has_date_field(markup: Markup, heading: Heading, until: Heading) -> bool:
    fields = read_body(markup, heading.at + 1, until.at, []).chosen()
    return any(find_date(fields[name][0].value[:200]) for name in ("logged", "date") if name in fields)
