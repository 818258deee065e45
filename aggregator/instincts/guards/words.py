"""What an agent is told of a check. Anyone can write one, so its words are quoted, and there is only room for a few."""

import json

from aggregator.instincts.agents.call import REFUSAL
from aggregator.instincts.guards.cache import Breach

_MOST_CHECKS, _MOST_PLACES, _NAME_CHARS = 4, 3, 120


def refusal(breaches: list[Breach]) -> str:
    """On one line, since each client puts it into a sentence of its own."""
    return " ".join([f"{REFUSAL}, since a check of this project forbids it.", *_lines(breaches)])


def notice(breaches: list[Breach]) -> str:
    return "\n- ".join(["This call broke a check of this project (pos-instincts):", *_lines(breaches)])


def _lines(breaches: list[Breach]) -> list[str]:
    places: dict[tuple[str, str], list[str]] = {}
    for key, message, place in breaches:
        places.setdefault((key, message), []).extend([place] if place else [])
    lines = [
        f"{_name(key)}{_where(found)} says: {_as_text(json.dumps(message, ensure_ascii=False))}"
        for (key, message), found in list(places.items())[:_MOST_CHECKS]
    ]
    if len(places) > _MOST_CHECKS:
        lines.append(f"And {len(places) - _MOST_CHECKS} more.")
    return lines


def _where(places: list[str]) -> str:
    if not places:
        return ""
    more = f" and {len(places) - _MOST_PLACES} more" if len(places) > _MOST_PLACES else ""
    return f", at {', '.join(map(_name, places[:_MOST_PLACES]))}{more},"


def _name(text: str) -> str:
    shortened = text if len(text) <= _NAME_CHARS else f"...{text[-_NAME_CHARS:]}"
    return f"`{_as_text(shortened.replace('`', ' '))}`"


def _as_text(text: str) -> str:
    """Clients wrap what a hook says in tags, and mark their own words with others. Look-alikes are no tags."""
    first, *rests = text.split("<")
    return first + "".join(f"‹{rest}" if rest[:1].isalpha() or rest[:1] in "/|!" else f"<{rest}" for rest in rests)
