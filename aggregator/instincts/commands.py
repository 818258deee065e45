"""One function for each command. Each returns what is to be printed."""

import json
import sqlite3
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager

from aggregator.instincts import setup_commands, status
from aggregator.instincts.briefing import export, recall, start
from aggregator.instincts.briefing.text import one_line
from aggregator.instincts.capture import home
from aggregator.instincts.capture.project import Project
from aggregator.instincts.console import warn
from aggregator.instincts.learning import confidence, curate
from aggregator.instincts.learning.learner import catch_up
from aggregator.instincts.learning.model import Json
from aggregator.instincts.store import folders, ledger
from aggregator.instincts.store.folders import Instinct
from aggregator.masking import mask

_WAIT_SECONDS = 60
_ALWAYS_LISTED = ("name", "confidence", "observations", "first_seen", "last_seen", "scope", "promoted_from")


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
    documents, faults = folders.read_all(scope)
    for fault in faults:
        warn(fault)
    return recall.weigh(scope, documents, book.uses(scope), now)


def list_instincts(options: Namespace, project: Project, now: str) -> str:
    with _up_to_date(project, now) as book:
        scopes = [project.id, home.GLOBAL]
        if not options.project:
            scopes += folders.scopes()
        found = {scope: _instincts(book, scope, now) for scope in dict.fromkeys(scopes)}
        roots = book.roots()
    if options.json:
        items = [_as_json(instinct) for instincts in found.values() for instinct in instincts]
        return json.dumps(items, indent=2) + "\n"
    blocks = [_block(scope, instincts, roots) for scope, instincts in found.items() if instincts]
    return "\n".join(blocks) or "No instincts yet. `pos-instincts status` says why.\n"


def _block(scope: str, instincts: list[Instinct], roots: dict[str, str]) -> str:
    """A heading for the scope, and a line for each of its instincts."""
    text = f"Project {one_line(roots.get(scope, scope))}\n"
    if scope == home.GLOBAL:
        text = "Global\n"
    for instinct in instincts:
        band = confidence.band(instinct.confidence)
        summary = one_line(instinct.document.section("Pattern"), 100)
        text += f"  {instinct.confidence:5.3f}  {band:8}  {one_line(instinct.name)}: {summary}\n"
    return text


def _as_json(instinct: Instinct) -> Json:
    item: Json = dict.fromkeys(_ALWAYS_LISTED)
    item.update(instinct.document.meta)
    item.update(name=instinct.name, confidence=instinct.confidence)
    if instinct.scope == home.GLOBAL:
        item.update(scope=home.GLOBAL, project=None)
    else:
        item.update(scope="project", project=instinct.scope)
    item["pattern"] = mask(instinct.document.section("Pattern"))
    item["application"] = mask(instinct.document.section("Application"))
    return item


def show(options: Namespace, project: Project, now: str) -> str:
    with _up_to_date(project, now):
        scope = curate.scopes_of(project.id, options.name)[0]
        text = mask(curate.read(scope, options.name).dump().decode().replace("\r\n", "\n"))
    return "".join(map(_printable, text))


def _printable(sign: str) -> str:
    if sign.isprintable() or sign in "\n\t":
        return sign
    return "\ufffd"


def decide(options: Namespace, project: Project, now: str) -> str:
    decision = {"promote": curate.promote, "demote": curate.demote, "forget": curate.forget}[options.command]
    with _up_to_date(project, now) as book:
        return f"{one_line(decision(book, project.id, options.name, now))}\n"


def context(options: Namespace, project: Project, now: str) -> str:
    with _up_to_date(project, now) as book:
        text = start.briefing(book, project, now).text
    if not text:
        return ""
    return f"{text}\n"


def export_entries(options: Namespace, project: Project, now: str) -> str:
    with _up_to_date(project, now) as book:
        return "".join(f"\n{entry}" for entry in export.entries(book, _instincts(book, project.id, now)))


def report_status(options: Namespace, project: Project, now: str) -> str:
    return "".join(f"{topic + ':':12}{one_line(text, 1000)}\n" for topic, text in status.report(project, now))


BY_NAME = {
    "install": setup_commands.install,
    "uninstall": setup_commands.uninstall,
    "import": setup_commands.import_calls,
    "status": report_status,
    "list": list_instincts,
    "show": show,
    "promote": decide,
    "demote": decide,
    "forget": decide,
    "context": context,
    "export": export_entries,
}
