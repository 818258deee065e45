"""The briefing: what an agent is told at the start of a session, in 2,000 characters."""

from dataclasses import dataclass
from typing import NamedTuple

from msgspec.structs import replace

from aggregator.instincts.capture.home import GLOBAL
from aggregator.instincts.model import (
    HABITS,
    USAGE,
    Command,
    Failure,
    Finding,
    Fix,
    Instinct,
    Kind,
    Rerun,
    Routine,
    RunFirst,
    Use,
)
from aggregator.instincts.telling import wording
from aggregator.instincts.telling.advice import advice
from aggregator.instincts.telling.text import shortened

LIMIT = 2000
_OPENING = "What earlier sessions showed (pos-instincts). [n] is how many of them ran into it."
_NOTES, _ELSEWHERE = "Notes", "From other projects"
_MOST_HABITS = 3
# Rules are cheap to name, so they are named first, but only until the text is this long.
_NAMES_LIMIT = 800
# The order in which the text has them.
_CHECKS, _FAILURES, _RULES, _CONVENTIONS = range(4)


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


def brief(instincts: list[Instinct], start: str) -> Briefing:
    """The text for a session that starts in that folder, and the names of what it tells or makes redundant."""
    items = [_item(instinct, start) for instinct in _in_agreement(instincts)]
    items = sorted((item for item in items if item.line), key=_rank)
    checks, failures, rules, conventions = ([item for item in items if item.tier == tier] for tier in range(4))
    lines: dict[_Item, str] = {}
    _fit(items, lines, {item: item.line for item in checks[:_MOST_HABITS]}, LIMIT)
    _fit(items, lines, {item: item.label for item in rules}, _NAMES_LIMIT)
    _fit(items, lines, {item: item.line for item in failures}, LIMIT)
    _fit(items, lines, {item: item.label for item in rules}, LIMIT)
    _fit(items, lines, {item: item.line for item in rules + conventions[:_MOST_HABITS]}, LIMIT)
    names = []
    for item in filter(lines.__contains__, items):
        names += [item.instinct.name, *item.instinct.covers]
    return Briefing(_render(items, lines), list(dict.fromkeys(names)))


def _in_agreement(instincts: list[Instinct]) -> list[Instinct]:
    """The instincts less those that only repeat another, and less any advice to run what another says fails."""
    failures = [each.lesson for each in instincts if isinstance(each.lesson, Failure)]
    advised = {fix.command.line for failure in failures for fix in failure.fixes if isinstance(fix, Use)}
    kept = []
    for instinct in instincts:
        lesson = instinct.lesson
        if isinstance(lesson, Routine) and not instinct.is_edited:
            is_repeated = all(command.line in advised for command in lesson.commands)
            if is_repeated or any(_is_against(each, command) for each in failures for command in lesson.commands):
                continue
        elif isinstance(lesson, Failure):
            others = [each for each in failures if each is not lesson]
            sound = [fix for fix in lesson.fixes if not any(_is_against(each, fix) for each in others)]
            instinct = replace(instinct, lesson=replace(lesson, fixes=tuple(sound)))
        kept.append(instinct)
    covered = {name for instinct in kept for name in instinct.covers}
    return [instinct for instinct in kept if instinct.name not in covered]


def _is_against(failure: Failure, advised: Fix | Command) -> bool:
    """Whether the failure says that what is advised does not work."""
    match advised:
        case Use():
            return _is_against(failure, advised.command)
        case RunFirst():
            return any(_is_against(failure, step) for step in advised.steps)
        case Command(line=line, folder=None | "") if _fails_as_it_is(failure):
            with_any_arguments = failure.cause.family in ("missing", "denied")
            return any(
                line == each or (with_any_arguments and line.startswith(f"{each} ")) for each in failure.commands
            )
    return False


def _fails_as_it_is(failure: Failure) -> bool:
    """Whether its commands fail whatever they are given, and no step or second try puts that right."""
    is_put_right = any(isinstance(fix, RunFirst | Rerun) for fix in failure.fixes)
    is_of_a_word = failure.cause.family in ("option", "arguments", "hook", "format")
    is_replaced = failure.fixes or failure.always or failure.cause.kind in (Kind.START, Kind.REFUSAL)
    return bool(is_replaced) and not (failure.sometimes or is_put_right or is_of_a_word)


def _fit(items: list[_Item], lines: dict[_Item, str], wanted: dict[_Item, str], limit: int) -> None:
    """Add each wanted line that there is room for. The limit leaves room for a last line break."""
    for item, line in wanted.items():
        if lines.get(item) != line and len(_render(items, lines | {item: line})) < limit:
            lines[item] = line


def what_to_do(instinct: Instinct, start: str | None = None) -> str:
    """Its application, unless that only turns its pattern round."""
    lesson = instinct.lesson
    if instinct.own_application:
        return instinct.application
    if (instinct.type in HABITS and instinct.group) or (isinstance(lesson, Finding) and not advice(lesson)):
        return ""
    return wording.application(lesson, start) if lesson and start is not None else instinct.application


def _item(instinct: Instinct, start: str) -> _Item:
    heading, action = _heading(instinct), what_to_do(instinct, start)
    count = f" [{instinct.observations}]" if instinct.observations else ""
    if instinct.label and not instinct.own_pattern:
        label = instinct.label + count
        return _Item(instinct, _RULES, heading, f"{label}: {shortened(action)}" if action else label, label)
    is_generated = instinct.lesson and not instinct.own_pattern
    pattern = wording.pattern(instinct.lesson, start) if instinct.lesson and is_generated else instinct.pattern
    text = shortened(f"{pattern} {action}".strip())
    if instinct.type not in HABITS:
        return _Item(instinct, _FAILURES, heading, text and text + count)
    tier = _FAILURES if instinct.is_edited else _CHECKS if instinct.type == USAGE else _CONVENTIONS
    return _Item(instinct, tier, heading, text)


def _heading(instinct: Instinct) -> str:
    if instinct.scope != GLOBAL:
        return instinct.group or _NOTES
    if instinct.group == wording.COMMANDS:
        return "Commands that fail on this machine"
    return f"{instinct.group}, in other projects" if instinct.group else _ELSEWHERE


def _rank(item: _Item) -> tuple[int, bool, float, str]:
    """What goes wrong more often comes first. Knowing the fix doubles its worth, and so does being this project's."""
    instinct = item.instinct
    weight = instinct.confidence * max(instinct.observations, 3) * (1 + len(instinct.covers))
    if item.tier == _FAILURES:
        is_of_any_project = isinstance(instinct.lesson, Failure) and instinct.lesson.cause.family == "file"
        weight *= (2 if instinct.application else 1) * (1 if is_of_any_project else 2)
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
