"""Instants are text, `2026-03-20T10:00:00.000Z`, so that they sort and store as they are."""

from datetime import UTC, date, datetime


def instant(value: object) -> str:
    """An ISO 8601 time (UTC unless it says otherwise) or Unix time in the stored form; empty if it is neither."""
    try:
        if isinstance(value, str):
            moment = datetime.fromisoformat(value.strip())
            if len(value) == 24 and value[4:20:3] == "--T::." and value[20:23].isdigit() and value[23] == "Z":
                return value
        elif isinstance(value, int | float) and value > 1e9:
            moment = datetime.fromtimestamp(value / 1000 if value > 1e11 else value, UTC)
        else:
            return ""
        moment = moment.astimezone(UTC) if moment.tzinfo else moment
    except (ValueError, OverflowError, OSError):
        return ""
    return f"{moment.isoformat(timespec='milliseconds')[:23]}Z"


def days_between(earlier: str, later: str) -> int:
    return (date.fromisoformat(later[:10]) - date.fromisoformat(earlier[:10])).days
