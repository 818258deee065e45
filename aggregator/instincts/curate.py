"""What a person decides about an instinct: promote, demote, forget. Older evidence cannot undo it."""

from contextlib import suppress

from aggregator.errors import UserError
from aggregator.instincts import confidence, recall, store, writer
from aggregator.instincts.capture.home import GLOBAL
from aggregator.instincts.document import Document, Unreadable
from aggregator.instincts.ledger import Ledger, Standing


def scopes_of(project: str, name: str) -> list[str]:
    """Where the name is found, the project first. It is matched against the files there, and never used as a path."""
    found = [scope for scope in (project, GLOBAL) if name in store.names(scope)]
    if not found:
        raise UserError(f"no instinct {name!r} in this project or among the global ones; see `pos-instincts list`")
    return found


def promote(ledger: Ledger, project: str, name: str, now: str) -> str:
    if scopes_of(project, name)[0] == GLOBAL:
        return f"{name} is global already."
    source = read(project, name)
    if GLOBAL in scopes_of(project, name):
        read(GLOBAL, name)
    recent = ledger.confirmations(project, name, ledger.standing(project, name).forgotten, confidence.WINDOW)
    copy = writer.promote(project, name, source, writer.consensus(recent) if recent else None)
    recall.update_hints(ledger, GLOBAL, {name: copy}, now)
    weak = source.meta["confidence"] < confidence.STRONG
    return f"{name} is now global." + (" It is given at session start once it is strong." if weak else "")


def demote(ledger: Ledger, project: str, name: str, now: str) -> str:
    """A global instinct goes back to the project that it came from, or else to this one."""
    found = scopes_of(project, name)
    document = read(found[0], name)
    origin = str(document.meta.get("promoted_from"))
    if found == [GLOBAL] and origin in store.scopes() and origin != GLOBAL and name in store.names(origin):
        project, document = origin, read(origin, name)
    before = recall.weigh(project, {name: document}, ledger.uses(project), now)[0].confidence
    lowered = confidence.one_band_lower(before)
    standing = ledger.standing(project, name)
    standing.start, standing.earlier = lowered, document.meta["observations"]
    standing.since = standing.until = max(now, ledger.latest(project, name))
    standing.written, standing.writing = document.meta["confidence"], lowered
    ledger.save_standing(standing)
    ledger.commit()
    document.update({"confidence": lowered, "scope": "project", "promoted_from": None, "counted_until": standing.since})
    store.write(project, name, document)
    recall.update_hints(ledger, project, {name: document}, now)
    if GLOBAL in found:
        _leave_global(ledger, name, standing.since)
    return f"{name} is now {confidence.band(lowered)} ({lowered}){', and no longer global' if GLOBAL in found else ''}."


def forget(ledger: Ledger, project: str, name: str, now: str) -> str:
    found = scopes_of(project, name)
    boundary = max(now, ledger.latest(project, name))
    ledger.save_standing(Standing(project, name, since=boundary, forgotten=boundary))
    ledger.erase(project, name)
    store.delete(project, name)
    recall.update_hints(ledger, project, {name: None}, now)
    if GLOBAL in found:
        _leave_global(ledger, name, boundary)
    return f"{name} is forgotten. Only sessions from now on can bring it back."


def _leave_global(ledger: Ledger, name: str, now: str) -> None:
    with suppress(Unreadable):
        copy = store.read(GLOBAL, name)
        now = max(now, ledger.latest(str(copy.meta.get("promoted_from")), name) if copy else "")
    ledger.save_standing(Standing(GLOBAL, name, since=now))
    store.delete(GLOBAL, name)
    recall.update_hints(ledger, GLOBAL, {name: None}, now)


def read(scope: str, name: str) -> Document:
    try:
        document = store.read(scope, name)
    except Unreadable as error:
        raise UserError(f"{store.file(scope, name)} cannot be used: {error}") from None
    if document is None:
        raise UserError(f"{store.file(scope, name)} is a link to nothing; mend it, or `pos-instincts forget` it")
    return document
