"""Brings instinct files up to date with the ledger, and promotes what is proven."""

import re
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from typing import TypeVar

from aggregator.instincts import confidence, store
from aggregator.instincts.advice import NO_ADVICE, NO_FIX, narrower_advice
from aggregator.instincts.capture.home import GLOBAL
from aggregator.instincts.document import FORMAT, Document, Unreadable
from aggregator.instincts.ledger import FOREIGN, Evidence, Ledger, Standing
from aggregator.instincts.model import Json, Lesson
from aggregator.instincts.recall import update_hints

T = TypeVar("T")

_EVIDENCE_LINES = 5
# A habit seen once or twice, and mostly passed over, is chance. Its evidence is kept, but it gets no file.
_CHANCE = 0.2
_KEYS = (
    "name confidence observations first_seen last_seen scope promoted_from type format group label tools files "
    "triggers covers counted_until generated"
)
_SHOWN = ("Pattern", "Application")
_PATH = re.compile(r"(?<![\w@/.~-])(?:[\w.~-]*+(?:/[\w.-]*+)++|[\w-]++\.(?:go|py|[jt]sx?|rs|md|json|toml|ya?ml|sh)\b)")


def refresh(ledger: Ledger, now: str) -> None:
    """What is about to be written is committed first: after a kill, it must not pass for a person's edit."""
    planned: list[tuple[Standing, Document | None, Lesson | None]] = []
    for standing in ledger.stale():
        # A broken file stays as it is, and stale, until someone mends it.
        with suppress(Unreadable):
            document = store.read(standing.project, standing.name)
            heed(ledger, standing, document)
            planned.append((standing, *_updated(ledger, standing, document)))
            ledger.save_standing(standing)
    ledger.commit()
    changed: dict[str, dict[str, Document | None]] = {}
    for standing, document, lesson in planned:
        if document:
            store.write(standing.project, standing.name, document)
        else:
            store.delete(standing.project, standing.name)
        changed.setdefault(standing.project, {})[standing.name] = document
        with suppress(Unreadable):
            if document and lesson and _is_due(ledger, standing, document, lesson):
                changed.setdefault(GLOBAL, {})[standing.name] = promote(
                    standing.project, standing.name, document, lesson
                )
        ledger.save_standing(replace(standing, written=standing.writing, stale=False))
    for scope, documents in changed.items():
        update_hints(ledger, scope, documents, now)
    ledger.commit()


def heed(ledger: Ledger, standing: Standing, document: Document | None) -> None:
    """Take a deleted file as `forget`, and a confidence that we did not write as the one to count on from."""
    if document is None:
        if standing.written is not None and standing.writing is not None:
            standing.since = standing.forgotten = max(standing.since, standing.until)
            standing.start, standing.earlier = 0.0, 0
        standing.written = None
        return
    stated = document.meta["confidence"]
    if stated not in (standing.written, standing.writing):
        standing.start, standing.earlier = stated, document.meta["observations"]
        last_day = document.time("last_seen")[:10]
        standing.since = max(
            standing.since, document.time("counted_until") or (last_day and f"{last_day}T23:59:59.999Z")
        )
    standing.written = stated


def _updated(ledger: Ledger, standing: Standing, document: Document | None) -> tuple[Document | None, Lesson | None]:
    project, name = standing.project, standing.name
    recent = ledger.confirmations(project, name, standing.forgotten, confidence.WINDOW)
    if not recent:
        # A session may take its lesson back.
        document = None if _is_disposable(standing, document) else document
        standing.writing = document.meta["confidence"] if document else None
        return document, None
    lesson = consensus(recent)
    count, first, last = ledger.span(project, name, standing.since)
    against = ledger.contradictions(project, name, standing.since, lesson.moments)
    votes = [(ts, False) for ts in against] + [(e.ts, True) for e in recent if e.ts > standing.since]
    window = Counter(vote for _, vote in sorted(votes)[-confidence.WINDOW :])
    standing.writing = confidence.score(standing.start, count, window[True], window[False])
    standing.until = max([standing.since, *(ts for ts, _ in votes)])
    if (
        lesson.type in confidence.HABITS
        and count < 3
        and standing.writing < _CHANCE
        and _is_disposable(standing, document)
    ):
        standing.writing = None
        return None, None
    document = document or Document()
    first = min(filter(None, (document.time("first_seen"), first, recent[-1].ts)))
    last = max(document.time("last_seen") if standing.start else "", recent[0].ts)
    values = {"name": name, "confidence": standing.writing, "observations": standing.earlier + count}
    values |= {"first_seen": first[:10], "last_seen": last[:10], "scope": "project", "promoted_from": None}
    values |= _about(lesson, lesson.tools) | {"counted_until": standing.until}
    lines = [_evidence_line(evidence) for evidence in reversed(recent[:_EVIDENCE_LINES])]
    document.write(_sections(lesson, lesson.pattern, lines), values)
    return document, lesson


def _is_disposable(standing: Standing, document: Document | None) -> bool:
    """Whether no person has had a hand in it."""
    if document is None:
        return True
    return not standing.start and document.is_all_ours(_KEYS.split())


def consensus(recent: list[Evidence]) -> Lesson:
    """The lesson that most sessions tell, with the tools and the narrower rules of them all."""
    lessons = [evidence.lesson for evidence in recent]
    application = _commonest((lesson.application for lesson in lessons), 1)[0]
    agreeing = [lesson for lesson in lessons if lesson.application == application]
    pattern = _commonest((lesson.pattern for lesson in agreeing), 1)[0]
    details = _commonest((detail for lesson in lessons for detail in lesson.details), 2)
    return next(lesson for lesson in agreeing if lesson.pattern == pattern)._replace(
        type=min(lesson.type for lesson in lessons),
        tools=_commonest((tool for lesson in lessons for tool in lesson.tools), 6),
        details=details,
        application=narrower_advice(details) or application,
    )


def _commonest(items: Iterable[T], count: int) -> tuple[T, ...]:
    return tuple(item for item, _ in Counter(items).most_common(count))


def _evidence_line(evidence: Evidence) -> str:
    source = "ProductionOS's log" if evidence.session.startswith(FOREIGN) else evidence.session[:8]
    return f"- Session {evidence.ts[:10]} ({source}): {evidence.lesson.note}"


def _about(lesson: Lesson, tools: tuple[str, ...]) -> Json:
    label = f"{lesson.label} ({', '.join(lesson.details)})" if lesson.details else lesson.label
    lists = {"tools": tools, "files": lesson.files, "triggers": lesson.triggers, "covers": lesson.covers}
    about = {"type": lesson.type, "format": FORMAT, "group": lesson.group, "label": label}
    return about | {key: list(items) for key, items in lists.items()}


def _sections(lesson: Lesson, pattern: str, evidence: list[str]) -> dict[str, list[str]]:
    details = f" Most often: {', '.join(lesson.details)}." if lesson.details else ""
    application = lesson.application or (NO_FIX if lesson.type == "error_recovery" else NO_ADVICE)
    return {"Pattern": [pattern + details], "Evidence": evidence, "Application": [application]}


def _is_due(ledger: Ledger, standing: Standing, document: Document, lesson: Lesson) -> bool:
    """Whether the global copy is to be made or updated. It follows the project that it came from."""
    copy = store.read(GLOBAL, standing.name)
    if copy:
        mine = copy.meta.get("promoted_from") == standing.project
        return mine or document.meta["confidence"] > max(copy.meta["confidence"], confidence.PROVEN)
    removed = ledger.standing(GLOBAL, standing.name).since
    fresh = bool(ledger.span(standing.project, standing.name, max(removed, standing.since))[0])
    return bool(lesson.shared_pattern) and document.meta["confidence"] > confidence.PROVEN and fresh


def promote(project: str, name: str, source: Document, lesson: Lesson | None) -> Document:
    """Write the global copy, which has none of the project's paths or evidence."""
    copy = store.read(GLOBAL, name) or Document()
    values = {key: source.meta.get(key) for key in ("confidence", "observations", "first_seen", "last_seen")}
    values = {"name": name} | values | {"scope": GLOBAL, "promoted_from": project}
    texts = {title: [_PATH.sub("a project file", " ".join(source.section(title).split()))] for title in _SHOWN}
    if lesson and lesson.shared_pattern:
        values |= _about(lesson, lesson.shared_tools)
        shared = _sections(lesson, lesson.shared_pattern, [])
        texts |= {title: shared[title] for title in _SHOWN if source.is_ours(title)}
    else:
        about = {key: [word for word in source.words(key) if "/" not in word] for key in ("tools", "files", "triggers")}
        values |= {"type": source.meta.get("type"), "format": FORMAT} | {key: v for key, v in about.items() if v}
    if not source.is_unedited():
        values |= {"group": "", "label": ""}
    evidence = ["- Learned in another project, where the evidence stays."]
    copy.write({"Pattern": texts["Pattern"], "Evidence": evidence, "Application": texts["Application"]}, values)
    store.write(GLOBAL, name, copy)
    return copy
