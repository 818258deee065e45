"""Instants are text, `2026-03-20T10:00:00.000Z`, so that they sort and store as they are."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from datetime import UTC, date, datetime, timedelta
else:
    # Python 3.11's `datetime` runs a whole second implementation first, which would add a tenth to a hook's time.
    try:
        from _datetime import UTC, date, datetime, timedelta
    except ImportError:
        from datetime import UTC, date, datetime, timedelta

# Unix times: the year 2001 in seconds, and 1973 in milliseconds.
_LEAST_SECONDS = 1e9
_LEAST_MILLISECONDS = 1e11


def instant(value: object) -> str:
    """An ISO 8601 time (UTC unless it says otherwise) or Unix time in the stored form; empty if it is neither."""
    try:
        moment = _moment(value)
        if moment.tzinfo not in (None, UTC):
            moment = moment.astimezone(UTC)
    except (ValueError, OverflowError, OSError):
        return ""
    return moment.isoformat(timespec="milliseconds").removesuffix("+00:00") + "Z"


def _moment(value: object) -> datetime:
    if isinstance(value, str):
        return datetime.fromisoformat(value.strip())
    if not isinstance(value, int | float) or value <= _LEAST_SECONDS:
        raise ValueError("not a time")
    if value > _LEAST_MILLISECONDS:
        return datetime.fromtimestamp(value / 1000, UTC)
    return datetime.fromtimestamp(value, UTC)


def seconds_before(time: str, seconds: int) -> str:
    """The instant that many seconds earlier, or the same one if the calendar has none."""
    try:
        return instant((datetime.fromisoformat(time) - timedelta(seconds=seconds)).isoformat())
    except OverflowError:
        return time


def days_between(earlier: str, later: str) -> int:
    return (date.fromisoformat(later[:10]) - date.fromisoformat(earlier[:10])).days
