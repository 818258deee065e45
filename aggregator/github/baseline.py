"""Keeps a report's keys and counts in its issue, so that the next one can tell what is new without a cache."""

import base64
import re
import zlib

import msgspec

Baseline = dict[str, dict[str, int]]  # for each list of the report, its keys with their counts
NEWS = "news"  # a further list, of `news.items`

# It is a report's last line. A log can quote one like it, but not at the start of a line.
LINE = re.compile(r"^<!-- learning-aggregator-baseline (\S*) -->", re.MULTILINE)
_LONGEST = 8_000
_MOST_UNPACKED = 2**20


def line(baseline: Baseline) -> str:
    """The hidden line that holds a baseline. Of one that would crowd out the report, it has the news or nothing."""
    choices = map(_packed, (baseline, {NEWS: baseline[NEWS]}))
    return f"<!-- learning-aggregator-baseline {next((each for each in choices if len(each) <= _LONGEST), '')} -->"


def read(body: str) -> Baseline | None:
    """A report's baseline, or None where it has none that can be read."""
    found = LINE.search(body)
    if not found:
        return None
    try:
        unpacked = zlib.decompressobj().decompress(base64.b64decode(found[1]), _MOST_UNPACKED)
        return msgspec.json.decode(unpacked, type=Baseline)
    except (ValueError, zlib.error, msgspec.DecodeError):
        return None


def _packed(baseline: Baseline) -> str:
    return base64.b64encode(zlib.compress(msgspec.json.encode(baseline, order="sorted"))).decode()
