"""What a person decides about an instinct: approve, promote, demote, forget. Older evidence cannot undo it."""

from contextlib import suppress

from aggregator.errors import UserError
from aggregator.instincts.capture.home import GLOBAL
from aggregator.instincts.learning import confidence, consensus, erasing, upkeep, writer
from aggregator.instincts.model import (
    HABITS,
    Failure,
    Routine,
)
from aggregator.instincts.store import folders, index
from aggregator.instincts.store.document import APPLICATION, Document, Unreadable
from aggregator.instincts.store.ledger import Ledger, Standing
from aggregator.instincts.telling import wording


def scopes_of(project: str, name: str) -> list[str]:
    """Where the name is found, the project first. It is matched against the files there, and never used as a path."""
    found = [scope for scope in (project, GLOBAL) if name in folders.names(scope)]
    if not found:
        raise UserError(f"no instinct {name!r} in this project or among the global ones; see `pos-instincts list`")
    return found


def approve(ledger: Ledger, project: str, name: str, number: int, now: str) -> str:
    """Let one of an instinct's held fixes be told, and return it. They are counted from 1."""
    scope = scopes_of(project, name)[0]
    document = read(scope, name)
    held, lesson = document.words("held"), ledger.conclusion(scope, name)
    if not 0 < number <= len(held):
        raise UserError(f"{name} has no held fix{f' {number}' if held else ''}; `pos-instincts list` shows what waits")
    if not document.is_ours(APPLICATION) and not document.generated(APPLICATION):
        raise UserError(f"the Application in {folders.file(scope, name)} is your own; write the fix there")
    if scope != GLOBAL and isinstance(lesson, Failure | Routine):
        if tuple(held) != wording.held(lesson):
            raise UserError(f"`held` was changed in {folders.file(scope, name)}; write your own fix under Application")
        standing = ledger.standing(scope, name)
        standing.approved += (
            f" {consensus.mark(lesson.held[number - 1] if isinstance(lesson, Failure) else lesson.commands)}"
        )
        standing.stale = True
        ledger.save_standing(standing)
        writer.refresh(ledger, now)
    else:
        # Its evidence is gone, so the file is all that there is.
        lines = document.generated(APPLICATION) + ([] if document.text("type") in HABITS else [held[number - 1]])
        document.write({APPLICATION: lines}, {"held": held[: number - 1] + held[number:]})
        folders.write(scope, name, document)
    return held[number - 1]


def promote(ledger: Ledger, project: str, name: str) -> float:
    """Make a project's instinct global, and return its confidence."""
    source = read(project, name)
    if GLOBAL in scopes_of(project, name):
        read(GLOBAL, name)
    writer.promote(ledger, project, name, source)
    return source.confidence


def demote(ledger: Ledger, project: str, name: str, now: str) -> float:
    """Return the new confidence. A global instinct goes back to the project that it came from, or else to this one."""
    found = scopes_of(project, name)
    document = read(found[0], name)
    origin = document.text("promoted_from")
    if found == [GLOBAL] and origin in folders.scopes() and origin != GLOBAL and name in folders.names(origin):
        project, document = origin, read(origin, name)
    lowered = confidence.one_band_lower(index.faded(ledger, index.instinct(project, name, document), now).confidence)
    standing = ledger.standing(project, name)
    standing.start, standing.earlier = lowered, document.observations
    standing.since = standing.until = _boundary(ledger, project, name, now)
    standing.written, standing.writing = document.confidence, lowered
    ledger.save_standing(standing)
    ledger.commit()
    document.update({"confidence": lowered, "scope": "project", "promoted_from": None, "counted_until": standing.since})
    folders.write(project, name, document)
    if GLOBAL in found:
        _leave_global(ledger, name, standing.since)
    return lowered


def forget(ledger: Ledger, project: str, name: str, now: str) -> tuple[int, list[str]]:
    """Erase an instinct and the observations behind it. Returns their number, and the habits that went with them."""
    found = scopes_of(project, name)
    boundary = _boundary(ledger, project, name, now)
    lessons = {evidence.lesson for evidence in ledger.confirmations(project, name, "")}
    habits = erasing.habits_of(lessons, ledger, project)
    # The log goes first: after a kill, the instinct is still there to be forgotten again.
    erased = erasing.from_the_log(ledger, project, lessons, {name, *habits})
    with_files = [habit for habit in habits if folders.file(project, habit).exists()]
    for each in (*habits, name):
        ledger.erase(project, each)
        folders.delete(project, each)
    ledger.save_standing(Standing(project, name, since=boundary, forgotten=boundary))
    if GLOBAL in found:
        _leave_global(ledger, name, boundary)
    ledger.erase_memories(project)
    return erased, with_files


def _boundary(ledger: Ledger, project: str, name: str, now: str) -> str:
    """The time after which evidence counts again. What a clock that ran ahead has dated is moved back to it."""
    ledger.pull_back_evidence(project, name, later_than=upkeep.days_later(now, upkeep.LEEWAY_DAYS), to=now)
    return max(now, ledger.latest(project, name))


def _leave_global(ledger: Ledger, name: str, now: str) -> None:
    with suppress(Unreadable):
        if copy := folders.read(GLOBAL, name):
            now = _boundary(ledger, copy.text("promoted_from"), name, now)
    ledger.erase(GLOBAL, name)
    ledger.save_standing(Standing(GLOBAL, name, since=now))
    folders.delete(GLOBAL, name)


def read(scope: str, name: str) -> Document:
    try:
        document = folders.read(scope, name)
    except Unreadable as error:
        raise UserError(f"{folders.file(scope, name)} cannot be used: {error}") from None
    if document is None:
        raise UserError(f"{folders.file(scope, name)} is a link to nothing; mend it, or `pos-instincts forget` it")
    return document
