"""Tells lessons from notes on how a project is built. Some logs hold both, and restate both from task to task."""

from collections.abc import Sequence

from aggregator.analysis.advice import kind_of
from aggregator.analysis.likeness.reading import OPENING
from aggregator.analysis.stories import is_story, tells_of_harm
from aggregator.model import Entry


def tell_of_mistakes(entries: Sequence[Entry]) -> bool:
    """Whether half of these entries say that something went wrong, or can."""
    return 2 * sum(map(_tells_of_a_mistake, entries)) >= len(entries)


def are_notes(entries: Sequence[Entry]) -> bool:
    """Whether most of these entries only describe: they tell of no mistake, and give no order."""
    lessons = sum(_tells_of_a_mistake(entry) or kind_of(_text(entry)).orders for entry in entries)
    return 2 * lessons < len(entries)


def _tells_of_a_mistake(entry: Entry) -> bool:
    if not entry.free_form or entry.error or entry.advice or entry.rule:
        return True
    text = _text(entry)
    # The cues are mostly English, so their absence says nothing of a text in another language.
    is_foreign = not text.isascii() and any(letter.isalpha() and not letter.isascii() for letter in text)
    return is_foreign or tells_of_harm(text) or is_story(text)


def _text(entry: Entry) -> str:
    return ". ".join(part[:OPENING] for part in dict.fromkeys((entry.title, entry.summary, entry.details)) if part)
