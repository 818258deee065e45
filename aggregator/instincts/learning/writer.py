"""Brings instinct files up to date with the ledger, and promotes what holds in other projects too."""

import re
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from aggregator.instincts.briefing.recall import update_hints
from aggregator.instincts.capture.home import GLOBAL
from aggregator.instincts.learning import confidence, consensus
from aggregator.instincts.learning.causes import NO_ADVICE, NO_FIX
from aggregator.instincts.learning.model import HABITS, Evidence, Json, Lesson
from aggregator.instincts.store import folders
from aggregator.instincts.store.document import FORMAT, Document, Unreadable
from aggregator.instincts.store.ledger import FOREIGN, Ledger, Standing

_EVIDENCE_LINES = 5
# A habit seen once or twice and mostly passed over is chance, and a bare error that nothing put right is no lesson.
# The evidence is kept, but there is no file.
_CHANCE = 0.2
_SHOWN = ("Pattern", "Application")
_PATH = re.compile(r"(?<![\w@/.~-])(?:[\w.~-]*+(?:/[\w.-]*+)++|[\w-]++\.(?:go|py|[jt]sx?|rs|md|json|toml|ya?ml|sh)\b)")


class _Plan(NamedTuple):
    standing: Standing
    # None where the file is to go.
    document: Document | None
    lesson: Lesson | None = None


def refresh(ledger: Ledger, now: str) -> None:
    """What is about to be written is committed first: after a kill, it must not pass for a person's edit."""
    plans = []
    for standing in ledger.stale():
        # A broken file stays as it is, and stale, until someone mends it.
        with suppress(Unreadable):
            document = folders.read(standing.project, standing.name)
            _follow_manual_changes(standing, document)
            plans.append(_plan(ledger, standing, document))
            ledger.save_standing(standing)
    ledger.commit()
    changed: dict[str, dict[str, Document | None]] = {}
    for plan in plans:
        for scope, document in _carry_out(ledger, plan).items():
            changed.setdefault(scope, {})[plan.standing.name] = document
    for scope, documents in changed.items():
        update_hints(ledger, scope, documents, now)
    ledger.commit()


def _carry_out(ledger: Ledger, plan: _Plan) -> dict[str, Document | None]:
    """Write or delete the files, and return them by scope."""
    standing, document, lesson = plan
    written = {standing.project: document}
    if document:
        folders.write(standing.project, standing.name, document)
    else:
        folders.delete(standing.project, standing.name)
    with suppress(Unreadable):
        if document and lesson and _is_due(ledger, standing, document, lesson):
            written[GLOBAL] = promote(standing.project, standing.name, document, lesson)
    ledger.save_standing(replace(standing, written=standing.writing, stale=False))
    return written


def _follow_manual_changes(standing: Standing, document: Document | None) -> None:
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
        standing.since = max(standing.since, _counted_until(document))
    standing.written = stated


def _counted_until(document: Document) -> str:
    if document.time("counted_until") or not document.time("last_seen"):
        return document.time("counted_until")
    return f"{document.time('last_seen')[:10]}T23:59:59.999Z"


def _plan(ledger: Ledger, standing: Standing, document: Document | None) -> _Plan:
    recent = ledger.confirmations(standing.project, standing.name, standing.forgotten, confidence.WINDOW)
    standing.writing = None
    if not recent:
        # A session may take its lesson back.
        if document is None or _is_disposable(standing, document):
            return _Plan(standing, None)
        standing.writing = document.meta["confidence"]
        return _Plan(standing, document)
    count, first, _ = ledger.span(standing.project, standing.name, standing.since)
    lesson, sure, standing.until = consensus.reach(ledger, standing, recent, count)
    if _is_chance(lesson, count, sure) and _is_disposable(standing, document):
        return _Plan(standing, None)
    standing.writing = sure
    document = document or Document()
    values = {"name": standing.name, "confidence": sure, "observations": standing.earlier + count}
    values |= _days(standing, document, first or recent[-1].ts, recent)
    values |= {"scope": "project", "promoted_from": None}
    values |= _about(lesson, lesson.tools) | {"counted_until": standing.until}
    lines = [_evidence_line(evidence) for evidence in reversed(recent[:_EVIDENCE_LINES])]
    document.write(_sections(lesson, lesson.pattern, lesson.application, lines), values)
    return _Plan(standing, document, lesson)


def _days(standing: Standing, document: Document, first: str, recent: list[Evidence]) -> Json:
    last = recent[0].ts
    if standing.start:
        last = max(last, document.time("last_seen"))
    first = min(first, recent[-1].ts, document.time("first_seen") or first)
    return {"first_seen": first[:10], "last_seen": last[:10]}


def _is_chance(lesson: Lesson, count: int, sure: float) -> bool:
    if lesson.type in HABITS:
        return count < 3 and sure < _CHANCE
    return bool(lesson.cause) and not (lesson.triggers or lesson.fixes)


def _is_disposable(standing: Standing, document: Document | None) -> bool:
    """Whether no person has had a hand in it."""
    if document is None:
        return True
    return not standing.start and document.is_all_ours()


def _evidence_line(evidence: Evidence) -> str:
    source = "ProductionOS's log" if evidence.session.startswith(FOREIGN) else evidence.session[:8]
    return f"- Session {evidence.ts[:10]} ({source}): {evidence.lesson.note}"


def _about(lesson: Lesson, tools: tuple[str, ...]) -> Json:
    label = lesson.label
    if label and lesson.details:
        label += f" ({', '.join(lesson.details)})"
    lists = {"tools": tools, "files": lesson.files, "triggers": lesson.triggers, "covers": lesson.covers}
    about = {"type": lesson.type, "format": FORMAT, "group": lesson.group, "label": label}
    return about | {key: list(items) for key, items in lists.items()}


def _sections(lesson: Lesson, pattern: str, application: str, evidence: list[str]) -> dict[str, list[str]]:
    if lesson.details:
        pattern += f" Most often: {', '.join(lesson.details)}."
    if not application:
        application = NO_FIX if lesson.cause else NO_ADVICE
    return {"Pattern": [pattern], "Evidence": evidence, "Application": [application]}


def _is_due(ledger: Ledger, standing: Standing, document: Document, lesson: Lesson) -> bool:
    """Whether the global copy is to be made or updated. It follows the project that it came from."""
    copy, sure = folders.read(GLOBAL, standing.name), document.meta["confidence"]
    if copy and copy.meta.get("promoted_from") == standing.project:
        return True
    if not _travels(lesson, sure):
        return False
    if copy:
        return bool(sure > copy.meta["confidence"])
    removed = ledger.standing(GLOBAL, standing.name).since
    return bool(ledger.span(standing.project, standing.name, max(removed, standing.since))[0])


def _travels(lesson: Lesson, sure: float) -> bool:
    if lesson.cause:
        return lesson.of_machine and sure >= confidence.STRONG
    return bool(lesson.shared_pattern) and sure > confidence.PROVEN


def promote(project: str, name: str, source: Document, lesson: Lesson | None) -> Document:
    """Write and return the global copy, which has none of the project's paths or evidence."""
    copy = folders.read(GLOBAL, name) or Document()
    values = {key: source.meta.get(key) for key in ("confidence", "observations", "first_seen", "last_seen")}
    values = {"name": name} | values | {"scope": GLOBAL, "promoted_from": project}
    texts = {title: [_PATH.sub("a project file", " ".join(source.section(title).split()))] for title in _SHOWN}
    if lesson and lesson.shared_pattern:
        values |= _about(lesson, lesson.shared_tools)
        shared = _sections(lesson, lesson.shared_pattern, lesson.shared_application, [])
        texts |= {title: shared[title] for title in _SHOWN if source.is_ours(title)}
    else:
        values |= _about_a_file(source)
    if not source.is_unedited():
        values |= {"group": "", "label": ""}
    evidence = ["- Learned in another project, where the evidence stays."]
    copy.write({"Pattern": texts["Pattern"], "Evidence": evidence, "Application": texts["Application"]}, values)
    folders.write(GLOBAL, name, copy)
    return copy


def _about_a_file(source: Document) -> Json:
    about = {"type": source.meta.get("type"), "format": FORMAT}
    for key in ("tools", "files", "triggers"):
        if words := [word for word in source.words(key) if "/" not in word]:
            about[key] = words
    return about
