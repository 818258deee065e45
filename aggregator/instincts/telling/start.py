"""What happens when an agent's session starts: which instincts hold here and today, and the briefing on them."""

import re
import shutil
import sqlite3
import time
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from aggregator.errors import UserError
from aggregator.instincts.capture import home
from aggregator.instincts.capture.edits import LANGUAGES, extension
from aggregator.instincts.capture.naming import CHECKS
from aggregator.instincts.capture.project import Project
from aggregator.instincts.capture.shell import steps
from aggregator.instincts.learning import confidence
from aggregator.instincts.learning.learner import catch_up
from aggregator.instincts.model import Instinct
from aggregator.instincts.store import folders, index, ledger
from aggregator.instincts.telling import hints
from aggregator.instincts.telling.briefing import Briefing, brief
from aggregator.instincts.telling.instructed import not_instructed

_TOLD_SECONDS = 14 * 86_400
_WAIT_SECONDS = 2
_MOST_INSTINCTS, _MOST_ENTRIES = 80, 500
_MARKERS = {
    "go.mod": LANGUAGES["go"],
    "Cargo.toml": LANGUAGES["rust"],
    "package.json": ("*.js",),
    **dict.fromkeys(("pyproject.toml", "setup.py", "requirements.txt"), LANGUAGES["python"]),
}
_LANGUAGE_WORDS = {"Go": "go", "Python": "python", "Rust": "rust", "JavaScript": "js", "TypeScript": "js"}


def begin(project: Project, now: str, agent: str = "", folder: str = "") -> Briefing:
    """The instinct files alone are enough to answer with, so trouble with the ledger costs the agent nothing."""
    try:
        with ledger.opened(_WAIT_SECONDS) as book:
            if not home.why_not_learning():
                catch_up(book, project, now, most_batches=2)
            for told in Path(home.path(home.TOLD)).glob("*"):
                if told.stat().st_mtime < time.time() - _TOLD_SECONDS:
                    shutil.rmtree(told, ignore_errors=True)
            return briefing(book, project, now, agent, folder)
    except (UserError, OSError, sqlite3.Error) as error:
        home.note_trouble(f"a session started without the ledger: {error}")
        with ledger.in_memory() as book:
            return briefing(book, project, now, agent, folder)


def briefing(book: ledger.Ledger, project: Project, now: str, agent: str = "", folder: str = "") -> Briefing:
    """The briefing for a session of that agent, or of any, which starts in that folder of the project."""
    for scope in (project.id, home.GLOBAL):
        with suppress(UserError):
            hints.update(book, scope, now)
    own = list(islice(_strong(book, project.id, now), _MOST_INSTINCTS))
    known, on_disk = {instinct.name for instinct in own}, _kinds_on_disk(project)
    shared = (each for each in _strong(book, home.GLOBAL, now) if each.name not in known)
    reaching = islice((each for each in shared if _reaches(each, book, project, on_disk)), _MOST_INSTINCTS // 2)
    start = folder if re.fullmatch(r"[\w.@+ -]+(?:/[\w.@+ -]+)*", folder) else ""
    return brief(not_instructed([*own, *reaching], book, project, agent, now), start)


def _strong(book: ledger.Ledger, scope: str, now: str) -> Iterator[Instinct]:
    today = (index.faded(book, instinct, now) for instinct in book.best(scope, "briefing"))
    return (instinct for instinct in today if instinct.confidence >= confidence.STRONG)


def _reaches(instinct: Instinct, book: ledger.Ledger, project: Project, on_disk: set[str]) -> bool:
    """Whether a global instinct has a use in the project."""
    if instinct.promoted_from == project.id and folders.file(project.id, instinct.name).exists():
        return False
    tools, files = list(instinct.tools), list(instinct.files)
    if not instinct.says_where:
        # The first check and the kinds of file that a person's own text mentions.
        text = f"{instinct.pattern} {instinct.application}"
        tools = [step.form for code in text.split("`")[1::2] for step in steps(code) if step.role in CHECKS][:1]
        languages = [language for word, language in _LANGUAGE_WORDS.items() if re.search(rf"\w {word}\b", text)]
        files = [kind for language in languages for kind in LANGUAGES[language]]
    in_use = {each for each in (*tools, *files) if each in on_disk or book.last_use(project.id, each)}
    return not (tools or files) or bool(tools and in_use.issuperset(tools)) or not in_use.isdisjoint(files)


def _kinds_on_disk(project: Project) -> set[str]:
    """What the top of the project shows, so that its first session gets what it needs."""
    with suppress(OSError):
        names = [path.name for path in islice(Path(project.root).iterdir(), _MOST_ENTRIES)]
        return {kind for name in names for kind in _MARKERS.get(name, (extension(name),))}
    return set()
