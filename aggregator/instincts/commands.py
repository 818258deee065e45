"""One function for each command. Each returns what is to be printed."""

import gc
import json
import sqlite3
import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from aggregator.errors import UserError
from aggregator.instincts import confidence, curate, export, importer, install, ledger, recall, start, status, store
from aggregator.instincts.briefing import one_line
from aggregator.instincts.capture import home
from aggregator.instincts.capture.project import Project
from aggregator.instincts.learner import catch_up
from aggregator.instincts.model import Json, counted
from aggregator.instincts.store import Instinct
from aggregator.masking import mask

_WAIT_SECONDS = 60


@contextmanager
def _up_to_date(project: Project, now: str) -> Iterator[ledger.Ledger]:
    with ledger.opened(_WAIT_SECONDS) as book:
        try:
            if not home.why_not_learning():
                catch_up(book, project, now)
        except (OSError, sqlite3.OperationalError) as error:
            book.rollback()
            warn(f"the latest sessions are left out, since the store cannot be updated: {error}")
        yield book


def _instincts(book: ledger.Ledger, scope: str, now: str) -> list[Instinct]:
    documents, faults = store.read_all(scope)
    for fault in faults:
        warn(fault)
    return recall.weigh(scope, documents, book.uses(scope), now)


def warn(message: str) -> None:
    print(f"pos-instincts: {one_line(message, 1000)}", file=sys.stderr)


def list_instincts(options: Namespace, project: Project, now: str) -> str:
    with _up_to_date(project, now) as book:
        scopes = dict.fromkeys([project.id, home.GLOBAL, *(() if options.project else store.scopes())])
        found = {scope: _instincts(book, scope, now) for scope in scopes}
        roots = book.roots()
    if options.json:
        return json.dumps([_as_json(i) for instincts in found.values() for i in instincts], indent=2) + "\n"
    blocks = []
    for scope, instincts in found.items():
        title = "Global" if scope == home.GLOBAL else f"Project {one_line(roots.get(scope, scope))}"
        rows = [
            f"  {i.confidence:5.3f}  {confidence.band(i.confidence):8}  {one_line(i.name)}: {_summary(i)}\n"
            for i in instincts
        ]
        blocks += ["".join([f"{title}\n", *rows])] if rows else []
    return "\n".join(blocks) or "No instincts yet. `pos-instincts status` says why.\n"


def _summary(instinct: Instinct) -> str:
    return one_line(instinct.document.section("Pattern"), 100)


def _as_json(instinct: Instinct) -> Json:
    is_global = instinct.scope == home.GLOBAL
    always = dict.fromkeys(("name", "confidence", "observations", "first_seen", "last_seen", "scope", "promoted_from"))
    return {
        **always,
        **instinct.document.meta,
        "name": instinct.name,
        "confidence": instinct.confidence,
        "scope": home.GLOBAL if is_global else "project",
        "project": None if is_global else instinct.scope,
        **{title.lower(): mask(instinct.document.section(title)) for title in ("Pattern", "Application")},
    }


def show(options: Namespace, project: Project, now: str) -> str:
    with _up_to_date(project, now):
        scope = curate.scopes_of(project.id, options.name)[0]
        text = mask(curate.read(scope, options.name).dump().decode().replace("\r\n", "\n"))
    return "".join(sign if sign.isprintable() or sign in "\n\t" else "\ufffd" for sign in text)


def decide(options: Namespace, project: Project, now: str) -> str:
    decision = {"promote": curate.promote, "demote": curate.demote, "forget": curate.forget}[options.command]
    with _up_to_date(project, now) as book:
        return f"{one_line(decision(book, project.id, options.name, now))}\n"


def context(options: Namespace, project: Project, now: str) -> str:
    with _up_to_date(project, now) as book:
        text = start.briefing(book, project, now).text
    return f"{text}\n" if text else ""


def export_entries(options: Namespace, project: Project, now: str) -> str:
    with _up_to_date(project, now) as book:
        return "".join(f"\n{entry}" for entry in export.entries(book, _instincts(book, project.id, now)))


def import_files(options: Namespace, project: Project, now: str) -> str:
    # An import makes many small objects and no cycles; looking for cycles would take a tenth of its time.
    gc.set_threshold(100_000)
    reading = importer.read(options.files, project if options.project else None)
    for warning in reading.warnings:
        warn(warning)
    with ledger.opened(_WAIT_SECONDS) as book:
        catch_up(book, project, now)
        written = importer.record(book, reading)
        catch_up(book, project, now, parsed=written)
    new = len(written)
    known = f"; {len(reading.lines) - new:,} known already" if new < len(reading.lines) else ""
    return f"Learned from {counted(new, 'tool call')} in {counted(len(reading.places), 'session')}{known}.\n"


def wire(options: Namespace, project: Project, now: str) -> str:
    if not Path(project.root).is_dir():
        raise UserError(f"{project.root} is no folder; give --project the project's folder")
    file = install.settings_file(options.scope or ("project" if options.project else "user"), project.root)
    if options.command == "uninstall":
        return f"Removed the hooks from {file}.\n" if install.uninstall(file) else f"No hooks of ours in {file}.\n"
    if not install.install(file):
        return f"The hooks are in {file} already.\n"
    return f"Installed the hooks in {file}. They take effect in the agent's next session.\n"


def report_status(options: Namespace, project: Project, now: str) -> str:
    return "".join(f"{topic + ':':12}{one_line(text, 1000)}\n" for topic, text in status.report(project, now))
