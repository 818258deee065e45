"""The briefing: what an agent is told at the start of a session, in 2,000 characters."""

from dataclasses import dataclass
from typing import NamedTuple

from aggregator.instincts.capture.home import GLOBAL
from aggregator.instincts.learning import causes, confidence
from aggregator.instincts.learning.model import HABITS, counted
from aggregator.instincts.store.folders import Instinct
from aggregator.masking import mask

LIMIT = 2000
_OPENING = "What earlier sessions showed (pos-instincts). [n] is how many of them ran into it."
_NOTES, _ELSEWHERE = "Notes", "From other projects"
_LINE_CHARS, _MOST_ITEMS, _MOST_HABITS = 400, 120, 3
# Rules are cheap to name, so they are named first, but only until the text is this long.
_NAMES_LIMIT = 800
# The order in which the text has them.
_CHECKS, _FAILURES, _RULES, _CONVENTIONS = range(4)
_NO_ADVICE = (causes.NO_ADVICE, causes.NO_FIX, causes.FIXED_BY_EDITS)


class Briefing(NamedTuple):
    text: str
    names: list[str]


@dataclass(frozen=True, eq=False)
class _Item:
    instinct: Instinct
    tier: int
    heading: str
    line: str
    # For a rule, the few words that name it where there is no room for its line, or no advice.
    label: str = ""


def brief(instincts: list[Instinct]) -> Briefing:
    """The text for these instincts, and the names of those that it tells or makes redundant."""
    items = _items(instincts)
    checks, failures, rules, conventions = ([item for item in items if item.tier == tier] for tier in range(4))
    lines: dict[_Item, str] = {}
    _fit(items, lines, {item: item.line for item in checks[:_MOST_HABITS]}, LIMIT)
    _fit(items, lines, {item: item.label for item in rules}, _NAMES_LIMIT)
    _fit(items, lines, {item: item.line for item in failures}, LIMIT)
    _fit(items, lines, {item: item.label for item in rules}, LIMIT)
    _fit(items, lines, {item: item.line for item in rules + conventions[:_MOST_HABITS]}, LIMIT)
    names = []
    for item in filter(lines.__contains__, items):
        names += [item.instinct.name, *item.instinct.document.words("covers")]
    return Briefing(_render(items, lines), list(dict.fromkeys(names)))


def _items(instincts: list[Instinct]) -> list[_Item]:
    told = list(filter(is_for_the_briefing, instincts))
    covered = {name for instinct in told for name in instinct.document.words("covers")}
    items = [_item(instinct) for instinct in told if instinct.name not in covered]
    return sorted((item for item in items if item.line), key=_rank)[:_MOST_ITEMS]


def is_for_the_briefing(instinct: Instinct) -> bool:
    """Whether it is sure enough, and could change what an agent does."""
    if instinct.confidence < confidence.STRONG or instinct.is_routine:
        return False
    if instinct.scope == GLOBAL or not instinct.document.is_unedited():
        return True
    # What was learned without a heading, such as searching before editing, is done anyway or is left to a hint.
    return instinct.document.meta.get("group") != ""


def _fit(items: list[_Item], lines: dict[_Item, str], wanted: dict[_Item, str], limit: int) -> None:
    """Add each wanted line that there is room for. The limit leaves room for a last line break."""
    for item, line in wanted.items():
        if lines.get(item) != line and len(_render(items, lines | {item: line})) < limit:
            lines[item] = line


def sentence(instinct: Instinct) -> str:
    """The instinct on one line that stands alone, for a hint."""
    count = counted(instinct.document.meta["observations"], "session")
    if instinct.scope == GLOBAL:
        count += " of another project"
    return f"{_text(instinct)} Seen in {count}."


def one_line(text: str, most: int = _LINE_CHARS) -> str:
    """The text without credentials, line breaks or characters that a terminal would act on."""
    text = " ".join(mask(text[: 4 * most]).split())
    if not text.isprintable():
        text = " ".join("".join(sign if sign.isprintable() else " " for sign in text).split())
    if len(text) > most:
        return f"{text[: most - 3]}..."
    return text


def _text(instinct: Instinct) -> str:
    return one_line(f"{instinct.document.section('Pattern')} {_advice(instinct)}")


def _advice(instinct: Instinct) -> str:
    document = instinct.document
    # A habit's generated application only turns its pattern round.
    if instinct.type in HABITS and document.meta.get("group") and document.is_ours("Application"):
        return ""
    application = document.section("Application")
    return "" if application in _NO_ADVICE else application


def _item(instinct: Instinct) -> _Item:
    document, heading = instinct.document, _heading(instinct)
    count = f" [{document.meta['observations']}]"
    label = one_line(str(document.meta.get("label") or ""), 100)
    if label and document.is_ours("Pattern"):
        line = ": ".join(filter(None, [label + count, one_line(_advice(instinct))]))
        return _Item(instinct, _RULES, heading, line, label + count)
    text = _text(instinct)
    if instinct.type not in HABITS:
        return _Item(instinct, _FAILURES, heading, text and text + count)
    if not document.is_unedited():
        return _Item(instinct, _FAILURES, heading, text)
    return _Item(instinct, _CHECKS if instinct.type == "tool_usage" else _CONVENTIONS, heading, text)


def _heading(instinct: Instinct) -> str:
    group = one_line(str(instinct.document.meta.get("group") or ""), 100)
    if instinct.scope != GLOBAL:
        return group or _NOTES
    if group == causes.COMMANDS:
        return "Commands that fail on this machine"
    return f"{group}, in other projects" if group else _ELSEWHERE


def _rank(item: _Item) -> tuple[int, bool, float, str]:
    """What goes wrong more often comes first, and knowing the fix doubles its worth."""
    instinct = item.instinct
    weight = instinct.confidence * max(instinct.document.meta["observations"], 3)
    weight *= 1 + len(instinct.document.words("covers"))
    if item.tier == _FAILURES and _advice(instinct):
        weight *= 2
    return item.tier, instinct.scope == GLOBAL, -weight, instinct.name


def _render(items: list[_Item], lines: dict[_Item, str]) -> str:
    """Under each heading a line for each item, and one for all that are only named."""
    sections: dict[str, tuple[list[str], list[str]]] = {}
    for item in filter(lines.__contains__, items):
        own, named = sections.setdefault(item.heading, ([], []))
        if lines[item] == item.label:
            named.append(item.label)
        else:
            own.append(lines[item])
    if not sections:
        return ""
    parts = [_OPENING]
    for heading, (own, named) in sections.items():
        if named and own:
            own.append(f"also {', '.join(named)}")
        elif named:
            own.append(", ".join(named))
        parts.append("\n- ".join([f"{heading}:", *own]))
    return "\n\n".join(parts)
