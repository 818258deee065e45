"""Are the hooks installed and firing, and why is nothing learned yet."""

import sqlite3
from collections.abc import Iterator
from pathlib import Path

from aggregator.checks.reading import read_folder
from aggregator.errors import UserError
from aggregator.instincts import hook, importer
from aggregator.instincts.agents.call import Moment, field
from aggregator.instincts.agents.clients import CLIENTS, Client
from aggregator.instincts.capture import home
from aggregator.instincts.capture.project import Project
from aggregator.instincts.guards.compiling import EDIT_KINDS
from aggregator.instincts.install import Installation, install_command
from aggregator.instincts.learning.learner import catch_up
from aggregator.instincts.store import folders, ledger, log
from aggregator.instincts.telling import summary
from aggregator.instincts.telling.text import counted

# A line's topic and its text.
Line = tuple[str, str]

_TAIL_BYTES = 2_000_000
_TROUBLE_LINES = 5
_WAIT_SECONDS = 5


def report(project: Project, now: str) -> Iterator[Line]:
    yield "Project", f"{project.root} ({project.id})"
    yield "Store", home.path().rstrip("/\\")
    for client in CLIENTS.values():
        yield from _hooks(client, project)
    yield from _checks(project)
    if off := home.why_not_learning():
        yield "Learning", f"off: {off}"
    else:
        yield "Learning", "on"
    try:
        yield from _last_calls()
        with ledger.opened(_WAIT_SECONDS) as book:
            if not off:
                catch_up(book, project, now)
            yield from summary.lines(book, project, now)
            yield from _skipped(book)
        _try_a_write()
    except (UserError, OSError, sqlite3.Error) as error:
        yield "Problem", f"the store cannot be updated: {error}"
    yield from _troubles(project)


def _hooks(client: Client, project: Project) -> Iterator[Line]:
    scopes = {client.settings_file(scope, project.root): scope for scope in reversed(client.files)}
    found = []
    for file in reversed(scopes):
        try:
            installation = Installation(client, file)
        except (UserError, OSError) as error:
            yield "Problem", str(error)
            continue
        if installation.events():
            found.append(installation)
            yield "Hooks", f"{client.title}: installed in {file}"
            for fault in installation.faults():
                yield "Problem", fault
    if found:
        yield from _missing_hooks(client, found, scopes[found[0].file])
    elif client.is_present():
        yield "Hooks", f"{client.title}: not installed; run `{install_command(client)}`"
    else:
        yield "Hooks", f"{client.title}: not installed, and the agent is not on this machine"


def _missing_hooks(client: Client, found: list[Installation], scope: str) -> Iterator[Line]:
    missing = [wanted for wanted in client.hooks if not any(installation.covers(wanted) for installation in found)]
    if not missing:
        return
    events = {event for installation in found for event in installation.events()}
    gains = []
    for wanted in missing:
        if wanted.event in events:
            gains.append(f"more tools for {wanted.event}")
        elif wanted.moment == Moment.BEFORE_COMMAND:
            gains.append(f"{wanted.event} (while that is missing, no check can stop a command)")
        else:
            gains.append(wanted.event)
    command = install_command(client, scope)
    yield "Update", f"{client.title}: installing again would add {', '.join(gains)}; run `{command}`"


def _checks(project: Project) -> Iterator[Line]:
    checks, unreadable = read_folder(Path(project.root))
    if checks:
        edits = sum(check.kind in EDIT_KINDS for check in checks)
        commands = [check for check in checks if check.kind == "command"]
        blocking = sum(check.blocking for check in commands)
        applied = f"{edits} to edits and {len(commands)} to commands ({blocking} blocking)"
        yield "Checks", f"{len(checks)}, of which the hooks apply {applied}"
    for check in unreadable:
        yield "Problem", f"{check.source} cannot be read, and so checks nothing: {check.reason}"


def _last_calls() -> Iterator[Line]:
    """The time of each agent's latest call, among those at the end of the log."""
    latest: dict[str, str] = {}
    for path in log.files():
        with path.open("rb") as stream:
            stream.seek(max(path.stat().st_size - _TAIL_BYTES, 0))
            for line in filter(log.is_ours, map(log.load, stream)):
                # Lines from before there were other agents name none.
                agent = field(line, "agent", str) or "claude"
                if line.get("event") != "session_start":
                    latest[agent] = max(latest.get(agent, ""), field(line, "ts", str))
    for name, client in CLIENTS.items():
        if latest.get(name):
            yield "Last call", f"{latest[name][:19]}Z by {client.title}"
    if not latest:
        yield "Last call", "none recorded; hooks take effect in the agent's next session"


def _skipped(book: ledger.Ledger) -> Iterator[Line]:
    rows = importer.skipped_rows(book)
    titles = {name: client.title for name, client in CLIENTS.items()} | {hook.NO_AGENT: "no known agent"}
    for name, title in titles.items():
        tally = Path(home.path(hook.SKIPPED, name))
        payloads = 0
        if tally.is_file():
            payloads = tally.stat().st_size
        if payloads or rows[name]:
            counts = f"{counted(payloads, 'hook payload')} and {counted(rows[name], 'imported row')}"
            yield "Skipped", f"{counts} of an unknown shape, from {title}"
    if lines := book.fact("skipped", {}):
        invalid = counted(lines.get("invalid", 0), "line")
        unusable = counted(lines.get("unusable", 0), "line")
        yield "Log", f"skipped {invalid} of torn or invalid JSON, and {unusable} with nothing to learn from"


def _try_a_write() -> None:
    """A full disk leaves hooks no way to note their trouble."""
    probe = Path(home.path(f"{home.LOG}.probe"))
    home.replace(str(probe), bytes(4096))
    probe.unlink()


def _troubles(project: Project) -> Iterator[Line]:
    for scope in (project.id, home.GLOBAL):
        for fault in folders.read_all(scope)[1]:
            yield "Problem", fault
    try:
        lines = Path(home.path(home.TROUBLE)).read_text("utf-8", "replace").splitlines()
    except OSError:
        return
    for line in lines[-_TROUBLE_LINES:]:
        yield "Hook error", line
