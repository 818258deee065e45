"""Dates as people write them. A day is taken as written, with no zone conversion."""

import re
from datetime import date, datetime
from functools import cache, lru_cache
from typing import NamedTuple

from aggregator.model import UNIX_EPOCH, Moment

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
    r"(?:[T_]|,?\s{1,3}(?:at )?)?(?P<hour>[01]?\d|2[0-3])(?::|(?<=T\d\d))(?P<minute>[0-5]\d)"
    r"(?::?(?P<second>[0-5]\d)(?:[.,]\d+)?)?"
    r"(?:\s?(?P<half>[ap])\.?m\b\.?)?\s?(?:Z|UTC|GMT)?(?:(?P<sign>[-+−])(?P<hours>[01]?\d)(?::?(?P<minutes>[0-5]\d))?\b)?",
    re.IGNORECASE,
)
_ISO_TIME = re.compile(r"20\d\d-\d\d-\d\dT(?!24)\d\d:\d\d:\d\d(?:Z|[-+][01]\d:[0-5]\d)")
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
    if _ISO_TIME.fullmatch(text) and (dated := _iso(text)):
        return dated
    if _YEAR.search(text):
        for form in range(len(_FORMS)):
            if match := _compiled(form).search(text):
                return _dated(match)
    return None


def _iso(text: str) -> Dated | None:
    """The form that agents write nearly every time, read without the general patterns."""
    try:
        time = datetime.fromisoformat(text)
    except ValueError:
        return None
    moment = Moment(time.toordinal(), int(time.timestamp()) + UNIX_EPOCH)
    return Dated(moment, bool(time.hour or time.minute or time.second), 0, len(text))


def _dated(match: re.Match[str]) -> Dated:
    """The day that one of the forms matched, with any time that follows it."""
    day = _day(*match.group("y", "m", "d")) if match.lastgroup else None
    if day is None:
        return Dated(None, False, *match.span())
    if time := _TIME.match(match.string, match.end()):
        return _timed(day, time, match.start())
    return Dated(Moment(day), False, *match.span())


@cache
def _compiled(form: int) -> re.Pattern[str]:
    """Most logs never need the later forms, which are slow to compile."""
    return re.compile(_FORMS[form], re.IGNORECASE)


@lru_cache(maxsize=4096)
def _day(year: str, month: str, day: str) -> int | None:
    try:
        number = int(month) if month.isdigit() else _MONTHS.index(month[:3].lower()) + 1
        return date(int(year), number, int(day)).toordinal() if int(year) in YEARS else None
    except ValueError:
        return None


def _timed(day: int, time: re.Match[str], start: int) -> Dated:
    hour, minute, second, half, sign, zone_hours, zone_minutes = time.groups("0")
    hours = int(hour)
    if half in "aApP":
        hours %= 12
    if half in "pP":
        hours += 12
    seconds = hours * 3600 + int(minute) * 60 + int(second)
    offset = int(zone_hours) * 3600 + int(zone_minutes) * 60
    if sign != "+":
        offset = -offset
    return Dated(Moment(day, day * 86400 + seconds - offset), seconds > 0, start, time.end())
