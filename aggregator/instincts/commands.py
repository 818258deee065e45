"""One function for each command. Each returns what is to be printed."""

import json
import sqlite3
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from aggregator.errors import UserError
from aggregator.instincts import setup_commands, status
from aggregator.instincts.capture import home
from aggregator.instincts.capture.project import Project
from aggregator.instincts.console import warn
from aggregator.instincts.learning import confidence, curate
from aggregator.instincts.learning.learner import catch_up
from aggregator.instincts.model import Instinct
from aggregator.instincts.store import folders, index, ledger
from aggregator.instincts.store.document import APPLICATION, PATTERN, Document
from aggregator.instincts.telling import export, hints, start, summary
from aggregator.instincts.telling.text import counted, one_line, shortened
from aggregator.masking import mask

_WAIT_SECONDS = 60
_ALWAYS_LISTED = ("name", "confidence", "observations", "first_seen", "last_seen", "scope", "promoted_from")


@contextmanager
def _up_to_date(project: Project, now: str) -> Iterator[ledger.Ledger]:
    with ledger.opened(_WAIT_SECONDS) as book:
        try:
            if not home.why_not_learning():
                catch_up(book, project, now)
        except (UserError, OSError, sqlite3.OperationalError) as error:
            book.rollback()
            warn(f"the latest sessions are left out, since the store cannot be updated: {error}")
        yield book


@contextmanager
def _deciding(project: Project, now: str) -> Iterator[ledger.Ledger]:
    """For a person's decision, which the hints follow at once."""
    with _up_to_date(project, now) as book:
        yield book
        for scope in {project.id, *folders.scopes()}:
            hints.update(book, scope, now)


def _documents(scope: str) -> dict[str, Document]:
    documents, faults = folders.read_all(scope)
    for fault in faults:
        warn(fault)
    return documents


def list_instincts(options: Namespace, project: Project, now: str) -> str:
    with _up_to_date(project, now) as book:
        scopes = dict.fromkeys([project.id, home.GLOBAL, *([] if options.project else folders.scopes())])
        documents = {scope: _documents(scope) for scope in scopes}
        found = {scope: index.of_files(book, scope, documents[scope], now) for scope in scopes}
        roots = book.roots()
    if options.json:
        items = [_as_json(each, documents[scope][each.name]) for scope in scopes for each in found[scope]]
        return json.dumps(items, indent=2) + "\n"
    blocks = [_block(scope, instincts, roots) for scope, instincts in found.items() if instincts]
    return "\n".join(blocks) or "No instincts yet. `pos-instincts status` says why.\n"


def _block(scope: str, instincts: list[Instinct], roots: dict[str, str]) -> str:
    """A heading for the scope, a line for each of its instincts, and one for each fix that waits."""
    lines = ["Global" if scope == home.GLOBAL else f"Project {one_line(roots.get(scope, scope))}"]
    for each in instincts:
        band = confidence.band(each.confidence)
        lines.append(f"  {each.confidence:5.3f}  {band:8}  {one_line(each.name)}: {shortened(each.pattern, 100)}")
        lines += [f"{'':19}{one_line(line, 1000)}" for line in summary.waiting(each)]
    return "".join(f"{line}\n" for line in lines)


def _as_json(instinct: Instinct, document: Document) -> dict[str, object]:
    is_global = instinct.scope == home.GLOBAL
    return {
        **dict.fromkeys(_ALWAYS_LISTED),
        **document.meta,
        "name": instinct.name,
        "confidence": instinct.confidence,
        "scope": home.GLOBAL if is_global else "project",
        "project": None if is_global else instinct.scope,
        "pattern": mask(document.section(PATTERN)),
        "application": mask(document.section(APPLICATION)),
    }


def show(options: Namespace, project: Project, now: str) -> str:
    with _up_to_date(project, now):
        scope = curate.scopes_of(project.id, options.name)[0]
        text = mask(curate.read(scope, options.name).dump().decode().replace("\r\n", "\n"))
    return "".join(sign if sign.isprintable() or sign in "\n\t" else "\ufffd" for sign in text)


def approve(options: Namespace, project: Project, now: str) -> str:
    with _deciding(project, now) as book:
        fix = curate.approve(book, project.id, options.name, options.fix, now)
    return f"Approved, exactly as it stands: {one_line(fix)}\n"


def share(options: Namespace, project: Project, now: str) -> bytes:
    from aggregator.instincts.telling.share import share

    with _up_to_date(project, now) as book:
        scope = curate.scopes_of(project.id, options.name)[0]
        (instinct,) = index.of_files(book, scope, {options.name: curate.read(scope, options.name)}, now)
    patch = share(instinct, project, now, options.with_check)
    for note in (*patch.skipped, *patch.notes):
        warn(note)
    return patch.data


def promote(options: Namespace, project: Project, now: str) -> str:
    with _deciding(project, now) as book:
        was_global = curate.scopes_of(project.id, options.name)[0] == home.GLOBAL
        if was_global:
            return f"{one_line(options.name)} is global already.\n"
        is_strong = curate.promote(book, project.id, options.name) >= confidence.STRONG
    ending = "" if is_strong else " It is given at session start once it is strong."
    return f"{one_line(options.name)} is now global.{ending}\n"


def demote(options: Namespace, project: Project, now: str) -> str:
    with _deciding(project, now) as book:
        ending = ", and no longer global" if home.GLOBAL in curate.scopes_of(project.id, options.name) else ""
        lowered = curate.demote(book, project.id, options.name, now)
    return f"{one_line(options.name)} is now {confidence.band(lowered)} ({lowered}){ending}.\n"


def forget(options: Namespace, project: Project, now: str) -> str:
    with _deciding(project, now) as book:
        count, habits = curate.forget(book, project.id, options.name, now)
    erased = " and ".join([counted(count, "observation"), *habits])
    return f"{one_line(options.name)} is forgotten, with {erased}. Only sessions from now on can bring it back.\n"


def context(options: Namespace, project: Project, now: str) -> str:
    with _up_to_date(project, now) as book:
        text = start.briefing(
            book, project, now, folder=project.folder(str(Path(options.project or ".").absolute()))
        ).text
    return text and f"{text}\n"


def export_entries(options: Namespace, project: Project, now: str) -> str:
    with _up_to_date(project, now) as book:
        instincts = index.of_files(book, project.id, _documents(project.id), now)
        return "".join(f"\n{entry}" for entry in export.entries(book, instincts))


def report_status(options: Namespace, project: Project, now: str) -> str:
    return "".join(f"{topic + ':':12}{one_line(text, 1000)}\n" for topic, text in status.report(project, now))


BY_NAME: dict[str, Callable[[Namespace, Project, str], str | bytes]] = {
    "install": setup_commands.install,
    "uninstall": setup_commands.uninstall,
    "import": setup_commands.import_calls,
    "status": report_status,
    "list": list_instincts,
    "show": show,
    "approve": approve,
    "share": share,
    "promote": promote,
    "demote": demote,
    "forget": forget,
    "context": context,
    "export": export_entries,
}
