"""What a person decided about a finding, as read from a ticked box or from a comment."""

from __future__ import annotations

import re
from typing import NamedTuple
from urllib.parse import quote, unquote

from aggregator.github.marker import Marker

COMMAND = "/aggregate-learnings"
PROMOTE = "promote"
DISMISS = "dismiss"

_BOX = re.compile(r"[-*] \[(?P<tick>[ xX])\] .*<!-- (?P<verb>promote|dismiss) (?P<key>\S+) -->")
_ORDER = re.compile(rf"{COMMAND}\s+(?P<verb>promote|dismiss)(?:\s+(?P<key>.*))?", re.IGNORECASE)


class Decision(NamedTuple):
    """To promote or to dismiss a key."""

    verb: str
    key: str
    wording: str = ""  # the person's own text for the rule


def box(verb: str, key: str, label: str) -> str:
    """A line of Markdown with an empty box, whose hidden end says what a tick means."""
    hidden_key = quote(key, safe="").replace("--", "%2D%2D")
    return f"- [ ] {label} <!-- {verb} {hidden_key} -->"


def newly_ticked(before: str, after: str) -> list[Decision]:
    """The boxes that one edit of a report ticked. An edit that put another report in its place ticked none."""
    marker = Marker.read(after)
    if marker is None or marker != Marker.read(before):
        return []
    were_ticked = _ticked(before)
    return [decision for decision in _ticked(after) if decision not in were_ticked]


def in_comment(body: str) -> Decision | None:
    """The decision on a comment's first line, with the wording below it. Its key is empty where none was given."""
    first_line, _, below = body.replace("\r\n", "\n").partition("\n")
    order = _ORDER.fullmatch(first_line.strip())
    if not order:
        return None
    verb, key = order["verb"].lower(), (order["key"] or "").strip("`'\" ")
    if verb == DISMISS:
        return Decision(verb, key)  # what stands below is a remark
    return Decision(verb, key, below.strip())


def _ticked(body: str) -> dict[Decision, None]:
    """The decisions whose boxes are ticked, in order, each once."""
    ticked: dict[Decision, None] = {}
    for line in body.split("\n"):
        found = _BOX.fullmatch(line.strip())
        if found and found["tick"] != " ":
            ticked[Decision(found["verb"], unquote(found["key"]))] = None
    return ticked
