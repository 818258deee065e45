"""Keeps a report's keys and counts in its issue, so that the next one can mark what is new without a cache."""

import base64
import re
import zlib

import msgspec

Baseline = dict[str, dict[str, int]]  # for each list of the report, its keys with their counts

_MOST_CHARACTERS = 8_000
_MOST_UNPACKED = 2**20
_LINE = re.compile(r"<!-- learning-aggregator-baseline (\S+) -->")


def line(baseline: Baseline) -> str:
    """The hidden line that holds a baseline, or "" for one that would crowd out the report."""
    packed = base64.b64encode(zlib.compress(msgspec.json.encode(baseline, order="sorted"))).decode()
    if len(packed) > _MOST_CHARACTERS:
        return ""
    return f"<!-- learning-aggregator-baseline {packed} -->"


def read(body: str) -> Baseline | None:
    """The baseline on a report's last line, or None where it has none that can be read."""
    found = _LINE.fullmatch(body.rstrip().rpartition("\n")[2])
    if not found:
        return None
    try:
        unpacked = zlib.decompressobj().decompress(base64.b64decode(found[1]), _MOST_UNPACKED)
        return msgspec.json.decode(unpacked, type=Baseline)
    except (ValueError, zlib.error, msgspec.DecodeError):
        return None
