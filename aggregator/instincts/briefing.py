"""The text that an agent gets at the start of a session: what goes wrong most, in 2,000 characters."""

from dataclasses import dataclass
from typing import NamedTuple

from aggregator.instincts import confidence
from aggregator.instincts.advice import NO_ADVICE, NO_FIX
from aggregator.instincts.capture.home import GLOBAL
from aggregator.instincts.model import counted
from aggregator.instincts.store import Instinct
from aggregator.masking import mask

LIMIT = 2000
_OPENING = "What earlier sessions showed (pos-instincts). [n] is how many of them ran into it."
_NOTES, _ELSEWHERE = "Notes", "From other projects"
_LINE_CHARS, _MOST_ITEMS, _MOST_HABITS = 400, 120, 3
# Naming a failure is worth more than advising on it, but names may not crowd out all advice.
_NAMES_LIMIT = 1300
_CHECKS, _FAILURES, _REST = range(3)


class Briefing(NamedTuple):
    text: str
    names: list[str]


@dataclass(frozen=True)
class _Item:
    instinct: Instinct
    tier: int
    heading: str
    brief: str
    full: str


def brief(instincts: list[Instinct]) -> Briefing:
    strong = [
        instinct for instinct in instincts if instinct.confidence >= confidence.STRONG and not instinct.is_routine
    ]
    covered = {name for instinct in strong for name in instinct.document.words("covers")}
    items = sorted((_item(instinct) for instinct in strong if instinct.name not in covered), key=_rank)
    items = [item for item in items if item.full][:_MOST_ITEMS]
    checks = [item for item in items if item.tier == _CHECKS]
    first = checks[:_MOST_HABITS] + [item for item in items if item.tier == _FAILURES]
    lines: dict[int, str] = {}
    place = {id(item): index for index, item in enumerate(items)}
    for chosen, limit, in_full in ((first, _NAMES_LIMIT, False), (first, LIMIT, True), (items, LIMIT, True)):
        for item in chosen:
            trial = lines | {place[id(item)]: item.full if in_full else item.brief}
            # The limit leaves room for the line break that ends printed text.
            if trial != lines and len(_render(items, trial)) < limit:
                lines = trial
    shown = [items[index].instinct for index in sorted(lines)]
    names = [name for instinct in shown for name in (instinct.name, *instinct.document.words("covers"))]
    return Briefing(_render(items, lines) if lines else "", list(dict.fromkeys(names)))


def sentence(instinct: Instinct) -> str:
    """The instinct on one line that stands alone."""
    text = _text(instinct)
    latest = instinct.document.section("Evidence").rpartition("\n")[2]
    if not _advice(instinct) and ", then passed " in latest and instinct.document.is_ours("Evidence"):
        text += f" Last time it passed {one_line(latest.partition(', then passed ')[2])}."
    count = counted(instinct.document.meta["observations"], "session")
    return f"{text} Seen in {count}{' of another project' if instinct.scope == GLOBAL else ''}."


def one_line(text: str, most: int = _LINE_CHARS) -> str:
    """Without credentials, line breaks or characters that a terminal would act on."""
    text = " ".join("".join(sign if sign.isprintable() else " " for sign in mask(text[: 4 * most])).split())
    return text if len(text) <= most else f"{text[: most - 3]}..."


def _text(instinct: Instinct) -> str:
    document = instinct.document
    # A habit's generated application only turns its pattern round.
    echo = instinct.type in confidence.HABITS and document.meta.get("group") and document.is_ours("Application")
    return one_line(f"{document.section('Pattern')} {'' if echo else _advice(instinct)}")


def _advice(instinct: Instinct) -> str:
    application = instinct.document.section("Application")
    return "" if application in (NO_ADVICE, NO_FIX) else application


def _item(instinct: Instinct) -> _Item:
    document = instinct.document
    group, label = (one_line(str(document.meta.get(key) or ""), 100) for key in ("group", "label"))
    by_hand = not document.is_unedited()
    habit = instinct.type in confidence.HABITS
    if habit and not by_hand:
        tier = _CHECKS if instinct.type == "tool_usage" and group else _REST
    else:
        tier = _FAILURES if group or by_hand or instinct.type == "error_recovery" else _REST
    count = "" if habit else f" [{document.meta['observations']}]"
    if label and document.is_ours("Pattern"):
        advice = one_line(_advice(instinct))
        brief, full = f"{label}{count}", f"{label}{count}: {advice}" if advice else f"{label}{count}"
    else:
        text = _text(instinct)
        brief = full = f"{text}{count}" if text else ""
    heading = group or _NOTES
    if instinct.scope == GLOBAL:
        heading = f"{group}, in other projects" if group else _ELSEWHERE
    return _Item(instinct, tier, heading, brief, full)


def _rank(item: _Item) -> tuple[int, bool, float, str]:
    instinct = item.instinct
    weight = instinct.confidence * max(instinct.document.meta["observations"], 3)
    weight *= 1 + len(instinct.document.words("covers"))
    return item.tier, instinct.scope == GLOBAL, -weight, instinct.name


def _render(items: list[_Item], lines: dict[int, str]) -> str:
    """Under each heading a line for each item, and one for all that are only named."""
    sections: dict[str, tuple[list[str], list[str]]] = {}
    for index in sorted(lines):
        item = items[index]
        own, named = sections.setdefault(item.heading, ([], []))
        only_named = item.instinct.document.meta.get("label") and lines[index] == item.brief and lines[index][-1] == "]"
        (named if only_named else own).append(lines[index])
    parts = [_OPENING]
    for heading, (own, named) in sections.items():
        rest = [f"{'also ' if own else ''}{', '.join(named)}"] if named else []
        parts.append("\n- ".join([f"{heading}:", *own, *rest]))
    return "\n\n".join(parts)
