"""What a person decides about an instinct: promote, demote, forget. Older evidence cannot undo it."""

from contextlib import suppress

from aggregator.errors import UserError
from aggregator.instincts.briefing import recall
from aggregator.instincts.capture.home import GLOBAL
from aggregator.instincts.learning import confidence, consensus, upkeep, writer
from aggregator.instincts.store import folders
from aggregator.instincts.store.document import Document, Unreadable
from aggregator.instincts.store.ledger import Ledger, Standing


def scopes_of(project: str, name: str) -> list[str]:
    """Where the name is found, the project first. It is matched against the files there, and never used as a path."""
    found = [scope for scope in (project, GLOBAL) if name in folders.names(scope)]
    if not found:
        raise UserError(f"no instinct {name!r} in this project or among the global ones; see `pos-instincts list`")
    return found


def promote(ledger: Ledger, project: str, name: str, now: str) -> str:
    if scopes_of(project, name)[0] == GLOBAL:
        return f"{name} is global already."
    source = read(project, name)
    if GLOBAL in scopes_of(project, name):
        read(GLOBAL, name)
    standing, lesson = ledger.standing(project, name), None
    if recent := ledger.confirmations(project, name, standing.forgotten, confidence.WINDOW):
        lesson = consensus.reach(ledger, standing, recent, len(recent)).lesson
    copy = writer.promote(project, name, source, lesson)
    recall.update_hints(ledger, GLOBAL, {name: copy}, now)
    if source.meta["confidence"] < confidence.STRONG:
        return f"{name} is now global. It is given at session start once it is strong."
    return f"{name} is now global."


def demote(ledger: Ledger, project: str, name: str, now: str) -> str:
    """A global instinct goes back to the project that it came from, or else to this one."""
    found = scopes_of(project, name)
    document = read(found[0], name)
    origin = str(document.meta.get("promoted_from"))
    if found == [GLOBAL] and origin in folders.scopes() and origin != GLOBAL and name in folders.names(origin):
        project, document = origin, read(origin, name)
    before = recall.weigh(project, {name: document}, ledger.uses(project), now)[0].confidence
    lowered = confidence.one_band_lower(before)
    standing = ledger.standing(project, name)
    standing.start, standing.earlier = lowered, document.meta["observations"]
    standing.since = standing.until = _boundary(ledger, project, name, now)
    standing.written, standing.writing = document.meta["confidence"], lowered
    ledger.save_standing(standing)
    ledger.commit()
    document.update({"confidence": lowered, "scope": "project", "promoted_from": None, "counted_until": standing.since})
    folders.write(project, name, document)
    recall.update_hints(ledger, project, {name: document}, now)
    if GLOBAL not in found:
        return f"{name} is now {confidence.band(lowered)} ({lowered})."
    _leave_global(ledger, name, standing.since)
    return f"{name} is now {confidence.band(lowered)} ({lowered}), and no longer global."


def forget(ledger: Ledger, project: str, name: str, now: str) -> str:
    found = scopes_of(project, name)
    boundary = _boundary(ledger, project, name, now)
    ledger.save_standing(Standing(project, name, since=boundary, forgotten=boundary))
    ledger.erase(project, name)
    folders.delete(project, name)
    recall.update_hints(ledger, project, {name: None}, now)
    if GLOBAL in found:
        _leave_global(ledger, name, boundary)
    return f"{name} is forgotten. Only sessions from now on can bring it back."


def _boundary(ledger: Ledger, project: str, name: str, now: str) -> str:
    """The time after which evidence counts again. What a clock that ran ahead has dated is moved back to it."""
    ledger.pull_back_evidence(project, name, later_than=upkeep.days_later(now, upkeep.LEEWAY_DAYS), to=now)
    return max(now, ledger.latest(project, name))


def _leave_global(ledger: Ledger, name: str, now: str) -> None:
    with suppress(Unreadable):
        copy = folders.read(GLOBAL, name)
        if copy:
            now = _boundary(ledger, str(copy.meta.get("promoted_from")), name, now)
    ledger.save_standing(Standing(GLOBAL, name, since=now))
    folders.delete(GLOBAL, name)
    recall.update_hints(ledger, GLOBAL, {name: None}, now)


def read(scope: str, name: str) -> Document:
    try:
        document = folders.read(scope, name)
    except Unreadable as error:
        raise UserError(f"{folders.file(scope, name)} cannot be used: {error}") from None
    if document is None:
        raise UserError(f"{folders.file(scope, name)} is a link to nothing; mend it, or `pos-instincts forget` it")
    return document
