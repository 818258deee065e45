"""What happens when an agent's session starts."""

import shutil
import sqlite3
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from aggregator.errors import UserError
from aggregator.instincts.briefing import recall
from aggregator.instincts.briefing.text import Briefing, brief
from aggregator.instincts.capture import home
from aggregator.instincts.capture.project import Project
from aggregator.instincts.learning.learner import catch_up
from aggregator.instincts.store import folders, ledger

_TOLD_SECONDS = 14 * 86_400
_WAIT_SECONDS = 2


def begin(project: Project, now: str) -> Briefing:
    """The instinct files alone are enough to answer with, so trouble with the ledger costs the agent nothing."""
    try:
        with ledger.opened(_WAIT_SECONDS) as book:
            if not home.why_not_learning():
                catch_up(book, project, now, most_batches=2)
            _forget_old_hints()
            return briefing(book, project, now)
    except (UserError, OSError, sqlite3.Error) as error:
        home.note_trouble(f"a session started without the ledger: {error}")
        return briefing(None, project, now)


def briefing(book: ledger.Ledger | None, project: Project, now: str) -> Briefing:
    found = []
    uses: dict[str, Mapping[str, str]] = {}
    for scope in (project.id, home.GLOBAL):
        documents = folders.read_all(scope)[0]
        uses[scope] = {}
        if book:
            uses[scope] = book.uses(scope)
        found.append(recall.weigh(scope, documents, uses[scope], now))
        if book:
            with suppress(OSError):
                recall.update_hints(book, scope, documents, now, whole=True)
    return brief(recall.relevant(project, found[0], found[1], uses[project.id]))


def _forget_old_hints() -> None:
    for folder in Path(home.path(home.TOLD)).glob("*"):
        if folder.stat().st_mtime < time.time() - _TOLD_SECONDS:
            shutil.rmtree(folder, ignore_errors=True)
