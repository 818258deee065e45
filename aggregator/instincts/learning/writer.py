"""Brings instinct files up to date with the ledger, and promotes what holds in other projects too."""

from contextlib import suppress
from typing import NamedTuple

from msgspec.structs import replace

from aggregator.instincts.capture.home import GLOBAL
from aggregator.instincts.learning import confidence, consensus, policy
from aggregator.instincts.model import HABITS, Evidence, Failure, Finding, LeaveOut, Lesson, Use, type_of
from aggregator.instincts.store import folders
from aggregator.instincts.store.document import APPLICATION, EVIDENCE, FORMAT, PATTERN, Document, Unreadable
from aggregator.instincts.store.ledger import Ledger, Standing
from aggregator.instincts.telling import hints, wording

_EVIDENCE_LINES = 5
# A habit seen once or twice and mostly passed over is chance, and a bare error that nothing put right is no lesson.
# The evidence is kept, but there is no file.
_CHANCE = 0.2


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
    for plan in plans:
        _carry_out(ledger, plan)
    for scope in {scope for plan in plans for scope in (plan.standing.project, GLOBAL)}:
        hints.update(ledger, scope, now)
    ledger.commit()


def _carry_out(ledger: Ledger, plan: _Plan) -> None:
    standing, document, lesson = plan
    if document:
        folders.write(standing.project, standing.name, document)
    else:
        folders.delete(standing.project, standing.name)
    ledger.conclude(standing.project, standing.name, lesson)
    with suppress(Unreadable):
        if document and lesson and _is_due(ledger, standing, document, lesson):
            promote(ledger, standing.project, standing.name, document)
    ledger.save_standing(replace(standing, written=standing.writing, stale=False))


def _follow_manual_changes(standing: Standing, document: Document | None) -> None:
    """Take a deleted file as `forget`, and a confidence that we did not write as the one to count on from."""
    if document is None:
        if standing.written is not None and standing.writing is not None:
            standing.since = standing.forgotten = max(standing.since, standing.until)
            standing.start, standing.earlier = 0.0, 0
        standing.written = None
        return
    stated = document.confidence
    if stated not in (standing.written, standing.writing):
        standing.start, standing.earlier = stated, document.observations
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
        standing.writing = document.confidence
        return _Plan(standing, document)
    count, first, _ = ledger.span(standing.project, standing.name, standing.since)
    lesson, sure, standing.until = consensus.reach(ledger, standing, recent, count)
    if _is_chance(lesson, recent, sure) and _is_disposable(standing, document):
        return _Plan(standing, None)
    standing.writing = sure
    document = document or Document()
    first = min(first or recent[-1].ts, recent[-1].ts, document.time("first_seen") or "9")
    last = max(recent[0].ts, document.time("last_seen") if standing.start else "")
    values = {"name": standing.name, "confidence": sure, "observations": standing.earlier + count}
    values |= {"first_seen": first[:10], "last_seen": last[:10], "scope": "project", "promoted_from": None}
    evidence = [wording.evidence(each, lesson) for each in reversed(recent[:_EVIDENCE_LINES])]
    sections = {PATTERN: [wording.pattern(lesson)], EVIDENCE: evidence, APPLICATION: [wording.application(lesson)]}
    document.write(sections, values | _about(lesson) | {"counted_until": standing.until})
    return _Plan(standing, document, lesson)


def _is_chance(lesson: Lesson, recent: list[Evidence], sure: float) -> bool:
    if isinstance(lesson, Failure):
        ended = any(each.fixes or each.edited for _, _, each in recent if isinstance(each, Failure))
        return not (lesson.triggers or ended)
    return type_of(lesson) in HABITS and len(recent) < 3 and sure < _CHANCE


def _is_disposable(standing: Standing, document: Document | None) -> bool:
    """Whether no person has had a hand in it."""
    return document is None or (not standing.start and document.is_all_ours())


def _about(lesson: Lesson) -> dict[str, object]:
    about = {"type": type_of(lesson), "format": FORMAT, "group": wording.group(lesson), "label": wording.label(lesson)}
    lists = {"tools": lesson.tools, "files": lesson.files, "triggers": lesson.triggers, "covers": lesson.covers}
    return about | {key: list(items) for key, items in (lists | {"held": wording.held(lesson)}).items()}


def _for_any_project(lesson: Lesson | None) -> Lesson | None:
    """The lesson as another project may read it, if it holds there."""
    match lesson:
        case Finding(cause=cause) if lesson.triggers and cause.checker and cause.checker.tool:
            return replace(lesson, commands=(), tools=(cause.checker.tool,), failed=False)
        case Failure(of_machine=True):
            # An approval holds only where it was given.
            harmless = [fix for fix in lesson.fixes if policy.allows(fix, lesson.cause)]
            portable = [fix.portable if isinstance(fix, Use) else fix for fix in harmless]
            fixes = [fix for fix in portable if isinstance(fix, Use | LeaveOut)]
            # A missing program that only this project's own set-up provides is no fact about the machine.
            if fixes or not (lesson.fixes or lesson.held):
                return replace(lesson, fixes=tuple(replace(fix, named="") for fix in fixes[:1]), held=(), tools=())
    return None


def _is_due(ledger: Ledger, standing: Standing, document: Document, lesson: Lesson) -> bool:
    """Whether the global copy is to be made or updated. It follows the project that it came from."""
    copy, sure = folders.read(GLOBAL, standing.name), document.confidence
    if copy and copy.text("promoted_from") == standing.project:
        return True
    is_sure = sure >= confidence.STRONG if isinstance(lesson, Failure) else sure > confidence.PROVEN
    if not is_sure or not _for_any_project(lesson):
        return False
    if copy:
        return sure > copy.confidence
    removed = ledger.standing(GLOBAL, standing.name).since
    return bool(ledger.span(standing.project, standing.name, max(removed, standing.since))[0])


def promote(ledger: Ledger, project: str, name: str, source: Document) -> None:
    """Write the global copy, which has none of the project's paths or evidence."""
    copy, lesson = folders.read(GLOBAL, name) or Document(), _for_any_project(ledger.conclusion(project, name))
    values = {key: source.meta.get(key) for key in ("confidence", "observations", "first_seen", "last_seen")}
    values = {"name": name} | values | {"scope": GLOBAL, "promoted_from": project}
    texts = {title: wording.without_paths(source.section(title)) for title in (PATTERN, APPLICATION)}
    if lesson:
        values |= _about(lesson)
        shared = {PATTERN: wording.pattern(lesson), APPLICATION: wording.application(lesson)}
        texts |= {title: text for title, text in shared.items() if source.is_ours(title)}
    else:
        # A habit's pattern is itself what waits for approval.
        held = source.words("held") if source.text("type") in HABITS else []
        values |= {"type": source.meta.get("type"), "format": FORMAT, "held": list(map(wording.without_paths, held))}
        lists = {key: [word for word in source.words(key) if "/" not in word] for key in ("tools", "files", "triggers")}
        values |= {key: words for key, words in lists.items() if words}
    if not source.is_unedited():
        values |= {"group": "", "label": ""}
    copy.write({PATTERN: [texts[PATTERN]], EVIDENCE: [wording.ELSEWHERE], APPLICATION: [texts[APPLICATION]]}, values)
    folders.write(GLOBAL, name, copy)
    ledger.conclude(GLOBAL, name, lesson if source.is_unedited() else None)
