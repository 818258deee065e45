"""Dates as people write them. A day is taken as written, with no zone conversion."""

import re
from datetime import date
from functools import lru_cache
from typing import NamedTuple

from aggregator.model import Moment

YEARS = range(1900, 3000)
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?"
    r"|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\.?"
)
_DASH = r"[-/.‐‑–]"
# Each form names its parts y, m and d. The last names none: day and month cannot be told apart in it.
_FORMS = (
    rf"(?<!\d)(?P<y>\d{{4}})(?:{_DASH}| ?年 ?)(?P<m>\d\d?)(?:{_DASH}| ?月 ?)(?P<d>\d\d?)(?!\d)(?: ?日)?",
    r"(?<![a-z\d_.])(?P<y>20\d\d)(?P<m>[01]\d)(?P<d>[0-3]\d)(?![a-su-z\d_])",
    rf"\b(?P<m>{_MONTH}) {{1,2}}(?P<d>\d\d?)(?:st|nd|rd|th)?,? "
    rf"(?:[\d:]{{5,8}} (?:[a-z]{{2,5}} ){{0,2}})?(?P<y>\d{{4}})\b",
    rf"\b(?P<d>\d\d?)(?:st|nd|rd|th|\.)?[ /-](?:of )?(?P<m>{_MONTH}),?[ /-](?P<y>\d{{4}})\b",
    rf"\b(?P<y>\d{{4}})[ /-](?P<m>{_MONTH})[ /-](?P<d>\d\d?)\b",
    rf"(?<![\d.])\d\d?{_DASH}\d\d?{_DASH}(?:19|20)\d\d(?!\d)",
)
_TIME = re.compile(
    r"(?:[T_]|,?\s{1,3}(?:at )?)?(?P<hour>\d\d?)(?::|(?<=T\d\d))(?P<minute>[0-5]\d)"
    r"(?::?(?P<second>[0-5]\d)(?:[.,]\d+)?)?"
    r"(?:\s?(?P<half>[ap])\.?m\b\.?)?\s?(?:Z|UTC|GMT)?(?:(?P<sign>[-+−])(?P<hours>[01]?\d)(?::?(?P<minutes>[0-5]\d))?\b)?",
    re.IGNORECASE,
)
_YEAR = re.compile(r"\d{4}")


class Dated(NamedTuple):
    """Something written as a date, and where. `moment` is None if it is ambiguous or no day of the calendar."""

    moment: Moment | None
    precise: bool
    start: int
    end: int


@lru_cache(maxsize=4096)
def find_date(text: str) -> Dated | None:
    """The date in a short text; where several forms are present, the least ambiguous."""
    if _YEAR.search(text):
        for form in _FORMS:
            if match := re.search(form, text, re.IGNORECASE):
                return _read(match, _TIME.match(text, match.end()))
    return None


def _read(match: re.Match[str], time: re.Match[str] | None) -> Dated:
    day = _day(match)
    if day is None or time is None or int(time["hour"]) > 23:
        return Dated(None if day is None else Moment(day), False, *match.span())
    hour = int(time["hour"])
    if time["half"]:
        hour = hour % 12 + (12 if time["half"] in "pP" else 0)
    seconds = hour * 3600 + int(time["minute"]) * 60 + int(time["second"] or 0)
    offset = (int(time["hours"] or 0) * 3600 + int(time["minutes"] or 0) * 60) * (1 if time["sign"] == "+" else -1)
    return Dated(Moment(day, day * 86400 + seconds - offset), seconds > 0, match.start(), time.end())


def _day(match: re.Match[str]) -> int | None:
    if not match.lastgroup or int(match["y"]) not in YEARS:
        return None
    try:
        month = int(match["m"]) if match["m"].isdigit() else _MONTHS.index(match["m"][:3].lower()) + 1
        return date(int(match["y"]), month, int(match["d"])).toordinal()
    except ValueError:
        return None
