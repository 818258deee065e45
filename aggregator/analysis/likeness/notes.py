"""Tells lessons from notes on how a project is built. Some logs hold both, and restate both from task to task."""

import re
from collections.abc import Sequence

from aggregator.analysis.advice import kind_of
from aggregator.analysis.likeness.reading import OPENING
from aggregator.analysis.stories import is_story, tells_of_harm
from aggregator.model import Entry

# "No failures" tells of a success, and "a Guid, not a string" of a fact.
_HARMLESS = re.compile(
    r"\b(?:(?:no|zero|0|without) (?:[\w-]+ ){0,2}?(?:fail|error|problem|bug|br(?:eak|oke))\w*"
    r"|not(?<!does not)(?<!did not)(?<!was not)(?<!were not)|no|don['’]t|without|instead of|prevent\w*)\b"
)
_SETBACK = re.compile(
    r"\b(?:again\b|still|despite|bug|mistak|gotcha|incomplete|inconsisten|mismatch|unreliab|throw|expensive)"
)
_FOREIGN_LETTER = re.compile(r"[^\x00-\x7f\W\d]")


def tell_of_mistakes(entries: Sequence[Entry]) -> bool:
    """Whether half of these entries say that something went wrong, or can."""
    return 2 * sum(map(_hints_at_a_mistake, entries)) >= len(entries)


def names_a_mistake(entry: Entry) -> bool:
    """Whether an entry says outright what goes wrong. Advice, a story or a mere "not" is not enough."""
    if not entry.free_form or entry.error:
        return True
    text = _HARMLESS.sub("", f"{_text(entry)} {entry.advice[:OPENING]}".lower())
    return _is_foreign(text) or tells_of_harm(text) or bool(_SETBACK.search(text))


def gives_an_order(entry: Entry) -> bool:
    """Whether an entry says what to do."""
    return bool(entry.advice or entry.rule) or kind_of(_text(entry)).orders


def are_notes(entries: Sequence[Entry]) -> bool:
    """Whether most of these entries only describe: they tell of no mistake, and give no order."""
    lessons = sum(_hints_at_a_mistake(entry) or gives_an_order(entry) for entry in entries)
    return 2 * lessons < len(entries)


def _hints_at_a_mistake(entry: Entry) -> bool:
    if not entry.free_form or entry.error or entry.advice or entry.rule:
        return True
    text = _text(entry)
    return _is_foreign(text) or tells_of_harm(text) or is_story(text)


def _is_foreign(text: str) -> bool:
    """The cues are mostly English, so their absence says nothing of a text in another language."""
    return not text.isascii() and bool(_FOREIGN_LETTER.search(text))


def _text(entry: Entry) -> str:
    return ". ".join(part[:OPENING] for part in dict.fromkeys((entry.title, entry.summary, entry.details)) if part)
