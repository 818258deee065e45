"""Are the hooks installed and firing, and why is nothing learned yet."""

import sqlite3
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from aggregator.errors import UserError
from aggregator.instincts import confidence, install, ledger, log, recall, store
from aggregator.instincts.capture import home
from aggregator.instincts.capture.project import Project
from aggregator.instincts.learner import catch_up
from aggregator.instincts.model import counted

SCOPES = ("user", "project", "local")
_TAIL_BYTES, _TROUBLE_LINES = 500_000, 5


def report(project: Project, now: str) -> Iterator[tuple[str, str]]:
    """Each line's topic and text."""
    yield "Project", f"{project.root} ({project.id})"
    yield "Store", home.path().rstrip("/\\")
    yield from _hooks(project)
    off = home.why_not_learning()
    yield "Learning", f"off: {off}" if off else "on"
    try:
        yield "Last call", _last_call()
        with ledger.opened(wait=5) as book:
            if not off:
                catch_up(book, project, now)
            yield from _learned(book, project, now)
        # A full disk leaves hooks no way to note their trouble, so try a write.
        probe = Path(home.path(f"{home.LOG}.probe"))
        home.replace(str(probe), bytes(4096))
        probe.unlink()
    except (UserError, OSError, sqlite3.Error) as error:
        yield "Problem", f"the store cannot be updated: {error}"
    for scope in (project.id, home.GLOBAL):
        yield from (("Problem", fault) for fault in store.read_all(scope)[1])
    with suppress(OSError):
        lines = Path(home.path(home.TROUBLE)).read_text("utf-8", "replace").splitlines()
        yield from (("Hook error", line) for line in lines[-_TROUBLE_LINES:])


def _hooks(project: Project) -> Iterator[tuple[str, str]]:
    wired = set()
    for file in dict.fromkeys(install.settings_file(scope, project.root) for scope in SCOPES):
        try:
            events, faults = install.installed(file)
        except (UserError, OSError) as error:
            events, faults = [], [str(error)]
        wired.update(events)
        yield from [("Hooks", f"installed in {file}")] if events else []
        yield from (("Problem", fault) for fault in faults)
    if not wired:
        yield "Hooks", "not installed; run `pos-instincts install`"
    elif missing := [event for event in install.EVENTS if event not in wired]:
        yield "Problem", f"no hook for {', '.join(missing)}; run `pos-instincts install`"


def _last_call() -> str:
    for path in reversed(log.files()):
        with path.open("rb") as stream:
            stream.seek(max(path.stat().st_size - _TAIL_BYTES, 0))
            for line in map(log.load, reversed(stream.readlines())):
                if log.is_ours(line) and (seen := log.ours(line)):
                    return f"{seen.ts[:19]}Z"
    return "none recorded; hooks take effect in the agent's next session"


def _learned(book: ledger.Ledger, project: Project, now: str) -> Iterator[tuple[str, str]]:
    sessions = book.count_sessions(project.id)
    instincts = recall.weigh(project.id, store.read_all(project.id)[0], book.uses(project.id), now)
    bands = Counter(confidence.band(instinct.confidence) for instinct in instincts)
    yield "Sessions", f"{sessions:,} in this project"
    own = ", ".join(f"{count} {band}" for band, count in bands.items()) or "none"
    yield "Instincts", f"{own}; {len(store.names(home.GLOBAL))} global"
    if not bands["strong"] + bands["proven"]:
        reasons = (
            (not sessions, "no session is recorded here; `pos-instincts import` learns from past transcripts"),
            (any(i.document.meta["confidence"] >= confidence.STRONG for i in instincts), "all has faded from disuse"),
            (sessions < 3, f"it takes three sessions, and there is evidence from {counted(sessions, 'session')}"),
            (True, "no failure or habit has recurred in three sessions"),
        )
        yield "Not yet", f"nothing of this project's is given at session start: {next(t for due, t in reasons if due)}"
    skipped = book.fact("skipped", {})
    if skipped:
        invalid, unusable = (counted(skipped.get(key, 0), "line") for key in ("invalid", "unusable"))
        yield "Log", f"skipped {invalid} of torn or invalid JSON, and {unusable} with nothing to learn from"
