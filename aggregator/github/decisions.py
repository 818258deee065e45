"""What a person decided about a finding or a rule, as read from a ticked box or from a comment."""

from __future__ import annotations

import re
from typing import NamedTuple
from urllib.parse import quote, unquote

from aggregator.github.mail import own_words
from aggregator.github.marker import Marker

COMMAND = "/aggregate-learnings"
VERBS = PROMOTE, DISMISS, RETIRE = "promote", "dismiss", "retire"

_VERB = f"(?P<verb>{'|'.join(VERBS)})"
_BOX = re.compile(rf"[-*] \[(?P<tick>[ xX])\] (?P<label>.*)<!-- {_VERB} (?P<key>\S+) -->")
_SHOWN = re.compile(r"<!-- shown (\w+) --> \Z")
_ORDER = re.compile(rf"{COMMAND}\s+{_VERB}(?:\s+(?P<key>.*))?", re.IGNORECASE)


class Decision(NamedTuple):
    """To promote, dismiss or retire a key. A rule that was written by hand goes by its location."""

    verb: str
    key: str
    wording: str = ""  # the person's own text for the rule
    shown: str = ""  # a hash of the rule that stood beside the box

    @property
    def names_a_line(self) -> bool:
        return self.verb == RETIRE and bool(re.fullmatch(r".+:\d{1,9}", self.key))


def box(decision: Decision, label: str) -> str:
    """A line of Markdown with an empty box, whose hidden end says what a tick means."""
    shown = f"<!-- shown {decision.shown} --> " if decision.shown else ""
    hidden_key = quote(decision.key, safe=":/").replace("--", "%2D%2D")
    return f"- [ ] {label} {shown}<!-- {decision.verb} {hidden_key} -->"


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
    if verb != PROMOTE:
        return Decision(verb, key)  # what stands below is a remark
    return Decision(verb, key, own_words(below))


def _ticked(body: str) -> dict[Decision, None]:
    """The decisions whose boxes are ticked, in order, each once."""
    ticked: dict[Decision, None] = {}
    for line in body.split("\n"):
        found = _BOX.match(line.strip())
        if found and found["tick"] != " ":
            shown = _SHOWN.search(found["label"])
            ticked[Decision(found["verb"], unquote(found["key"]), shown=shown[1] if shown else "")] = None
    return ticked
