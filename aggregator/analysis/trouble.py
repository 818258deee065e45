"""Tells lessons of trouble from notes on how a project is built. Many logs hold both, and restate both."""

import re
from collections.abc import Sequence

from aggregator.model import Entry
from aggregator.prose.advice import kind_of
from aggregator.prose.stories import HARM, is_story

CERTAIN = 8  # points

_READ = 400  # characters of each part
_LIST_OF_MISTAKES = re.compile(
    r"mistake|correction|gotcha|pitfall|\btraps?\b|inefficien|failure|\bbugs\b|anti.?pattern|went (?:wrong|badly)"
    r"|n[o'’]?t.(?:work|repeat)|踩坑"
)
_CODE = re.compile(r"`[^`]*`")
_ALL_IS_WELL = re.compile(
    r"\b(?:no|zero|0|without) (?:[\w-]+ ){0,2}?(?:fail|error|problem|bug|issue|regress|br(?:eak|oke))\w*"
    r"|\b(?:no|not|don't|doesn't) need\w*|\bno [\w -]{1,30} (?:needed|required)"
)
# What a lesson's words show, and the points for each.
_SIGNS = (
    (HARM, 3),
    (re.compile(r"\b(?:must|require[sd]?|needs?|otherwise|explicitly|always|fixed|prevents?|to avoid)\b|必"), 3),
    (re.compile(r"\b(?:not|never|avoid|instead(?! of)|cannot|has no)\b|n't\b|不要|不能|ない"), 2),
    (re.compile(r"\b(?:environment|sandbox|windows|macos|locally|installed)\b"), 2),
    (re.compile(r"\b(?:may|can|even|actual(?:ly)?|but|despite|although|only)\b"), 1),
    (re.compile(r"\b(?:when|before|after|if)\b"), 1),
    # The other signs are mostly English, so their absence says less of a text in another language.
    (re.compile(r"[^\x00-\x7f\W\d]"), 2),
)
_ADVICE, _STORY, _ORDER = 3, 2, 2


def trouble(entry: Entry) -> int:
    """How plainly a lesson tells of a mistake or warns against one, from 0 to `CERTAIN`."""
    if is_logged_as_a_mistake(entry) or _LIST_OF_MISTAKES.search(entry.heading.lower()):
        return CERTAIN
    prose = _ALL_IS_WELL.sub(" ", prose_of(entry))
    points = sum(points for sign, points in _SIGNS if sign.search(prose))
    points += _ADVICE * bool(entry.advice or entry.rule or not entry.free_form)
    points += _STORY * is_story(entry.summary) + _ORDER * kind_of(entry.summary).orders
    return min(points, CERTAIN)


def is_logged_as_a_mistake(entry: Entry) -> bool:
    """Whether a lesson is an error or a correction, whatever its words."""
    return bool(entry.error) or entry.kind == "ERR" or entry.category == "correction"


def tell_of_mistakes(entries: Sequence[Entry]) -> bool:
    """Whether half of these entries show some sign that something went wrong, or can."""
    return 2 * sum(trouble(entry) > 1 for entry in entries) >= len(entries)


def prose_of(entry: Entry) -> str:
    """The openings of a lesson's parts, in lower case and less their code."""
    parts = dict.fromkeys(part[:_READ] for part in (entry.title, entry.summary, entry.details, entry.advice))
    return _CODE.sub(" ", " ".join(parts)).lower().replace("’", "'")
