"""The tracker comment: `<!-- tracker:KEY source:ID,ID promoted:DATE eval:ID words:FINGERPRINT retired:DATE -->`."""

import re
from datetime import datetime, timedelta
from urllib.parse import unquote

from aggregator.instructions import fingerprints
from aggregator.lessons.dates import find_date
from aggregator.lessons.keys import recorded_key
from aggregator.lessons.values import name
from aggregator.model import Moment, Tracker, iso_day
from aggregator.text import printable

_FIELD = re.compile(r"(?<!\S)(tracker|source|promoted|eval|words|retired):", re.IGNORECASE)
# Whatever could end the comment, a value or a table's cell, or be taken for an import or a workflow command.
_UNSAFE = re.compile(r"[^\w./:~+=()#-]|(?<=-)-|(?<=#)#|(?<=:):")
_LABEL_AT_START = re.compile(r"^(tracker|source|promoted|eval|words|retired):", re.IGNORECASE)
_SECONDS_IN_A_DAY = 86_400
_LONGEST_VALUE = 60


def write_tracker(tracker: Tracker) -> str:
    """The comment, on one line. A field that has no value is left out."""
    fields = [f"tracker:{_escaped(tracker.key)}"]
    if tracker.sources:
        fields.append("source:" + ",".join(map(_escaped, tracker.sources)))
    if tracker.promoted:
        fields.append(f"promoted:{_date(tracker.promoted)}")
    if tracker.eval_id:
        fields.append(f"eval:{_escaped(tracker.eval_id)}")
    if tracker.words:
        fields.append(f"words:{tracker.words}")
    if tracker.retired:
        fields.append(f"retired:{_date(tracker.retired)}")
    return f"<!-- {' '.join(fields)} -->"


def read_tracker(comment: str) -> Tracker | None:
    """What the text between a comment's marks says, or None where it is no tracker comment."""
    before, *parts = _FIELD.split(comment)
    if before.strip() or not parts or parts[0].lower() != "tracker":
        return None
    fields = {label.lower(): value.strip() for label, value in zip(parts[::2], parts[1::2], strict=True)}
    key = _first_value(fields["tracker"])
    if not key:
        return None
    sources = (_value(word) for word in re.split(r"[,\s]+", fields.get("source", "")))
    words = fields.get("words", "")
    return Tracker(
        key=recorded_key(key),
        sources=tuple(filter(None, sources)),
        promoted=_moment(fields.get("promoted", "")),
        eval_id=_first_value(fields.get("eval", "")),
        words=words if len(words) <= _LONGEST_VALUE and fingerprints.PATTERN.fullmatch(words) else "",
        retired=_moment(fields.get("retired", "")),
    )


def _moment(text: str) -> Moment | None:
    dated = find_date(text[:_LONGEST_VALUE])
    return dated.moment if dated else None


def _escaped(value: str) -> str:
    """The value with each unsafe character percent-encoded, as in a URL."""
    value = _UNSAFE.sub(lambda match: "".join(f"%{byte:02X}" for byte in match[0].encode(errors="replace")), value)
    return _LABEL_AT_START.sub(r"\1%3A", value)


def _first_value(text: str) -> str:
    return _value(next(iter(text.split()), ""))


def _value(word: str) -> str:
    """A key or an ID as entries hold it. Agents often keep the brackets of the template that they copy."""
    return name(printable(unquote(word.strip("[]`\"',;"))))


def _date(moment: Moment) -> str:
    """The day, with the time in UTC where that is known and falls on the same day."""
    if moment.instant is None or moment.instant // _SECONDS_IN_A_DAY != moment.day:
        return iso_day(moment.day)
    time = datetime.fromordinal(moment.day) + timedelta(seconds=moment.instant % _SECONDS_IN_A_DAY)
    return f"{time.isoformat()}Z"
