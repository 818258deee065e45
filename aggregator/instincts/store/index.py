"""Instinct files as values. The ledger keeps a copy of each, so a session's start reads only those that changed."""

from contextlib import suppress

from msgspec.structs import replace

from aggregator.instincts.capture.home import GLOBAL
from aggregator.instincts.learning import confidence
from aggregator.instincts.model import HABITS, USAGE, Instinct
from aggregator.instincts.store import folders
from aggregator.instincts.store.document import APPLICATION, PATTERN, Document, Unreadable
from aggregator.instincts.store.ledger import Ledger
from aggregator.instincts.telling.text import one_line
from aggregator.instincts.times import days_between

_TEXT_CHARS = 1000


def instinct(scope: str, name: str, document: Document) -> Instinct:
    kind, held, is_unedited = document.text("type"), document.words("held"), document.is_unedited()
    # A habit's pattern is itself what waits for approval.
    is_held = kind in HABITS and bool(held) and document.is_ours(PATTERN)
    # What was learned without a heading, such as searching before editing, is done anyway or is left to a hint.
    is_unheaded = scope != GLOBAL and is_unedited and document.meta.get("group") == ""
    return Instinct(
        scope=scope,
        name=name,
        type=kind,
        confidence=document.confidence,
        observations=document.observations,
        pattern=one_line(document.section(PATTERN), _TEXT_CHARS),
        application=one_line(document.section(APPLICATION), _TEXT_CHARS),
        held=tuple(map(one_line, held)),
        group=None if is_unheaded else one_line(document.text("group"), 100),
        label=one_line(document.text("label"), 100),
        last_seen=document.time("last_seen"),
        promoted_from=document.text("promoted_from"),
        tools=tuple(document.words("tools")),
        files=tuple(document.words("files")),
        says_where=not document.meta.keys().isdisjoint({"tools", "files"}),
        triggers=tuple(document.words("triggers")),
        covers=tuple(document.words("covers")),
        own_pattern=not document.is_ours(PATTERN),
        own_application=not document.is_ours(APPLICATION),
        silent=is_held or (kind != USAGE and document.meta.get("triggers") == [] and is_unedited),
    )


def update(ledger: Ledger, scope: str) -> None:
    """Read the files that have changed since the last time."""
    now, before = folders.stamps(scope), ledger.stamps(scope)
    for name in {name for name, _ in now.items() ^ before.items()}:
        found = None
        with suppress(Unreadable):
            if name in now and (document := folders.read(scope, name)):
                found = instinct(scope, name, document)
        ledger.index(scope, name, now.get(name, ""), found, _worth(found))


def _worth(found: Instinct | None) -> tuple[float, float]:
    """Its worth for the briefing, and as a hint. What goes wrong more often comes first, and failures before habits."""
    if not found or found.silent:
        return 0, 0
    is_briefed = found.confidence >= confidence.STRONG and found.group is not None
    is_hinted = found.confidence >= confidence.EMERGING and bool(found.triggers)
    weight = found.confidence * max(found.observations, 3) * (1 + len(found.covers))
    return is_briefed * weight, is_hinted * (found.confidence + (found.type not in HABITS))


def faded(ledger: Ledger, found: Instinct, now: str) -> Instinct:
    """The instinct with what is left of its confidence. One that names no tool or file cannot fade."""
    subjects = found.tools or found.files
    last = max([found.last_seen, *(ledger.last_use(found.scope, subject) for subject in subjects)])
    idle = days_between(last, now) if subjects and last else 0
    return replace(found, confidence=confidence.faded(found.confidence, idle))


def of_files(ledger: Ledger, scope: str, documents: dict[str, Document], now: str) -> list[Instinct]:
    """The instincts in these files as they stand on a day, the surest first."""
    found = [faded(ledger, instinct(scope, name, document), now) for name, document in documents.items()]
    found = [replace(each, lesson=ledger.conclusion(scope, each.name)) for each in found]
    return sorted(found, key=lambda each: (-each.confidence, each.name))
