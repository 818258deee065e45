"""The commands of a first use: `install`, `uninstall` and `import`. Each returns what is to be printed."""

import gc
from argparse import Namespace
from collections import Counter
from pathlib import Path

from aggregator.errors import UserError
from aggregator.instincts import console, importer
from aggregator.instincts.agents.clients import CLIENTS, Client
from aggregator.instincts.capture.project import Project
from aggregator.instincts.install import Installation, has_hooks, install_command
from aggregator.instincts.learning.learner import catch_up
from aggregator.instincts.store import folders, ledger
from aggregator.instincts.telling import start
from aggregator.instincts.telling.text import counted, one_line

_WAIT_SECONDS = 60
_MOST_WARNINGS = 5
_MOST_PROJECTS = 10


def install(options: Namespace, project: Project, now: str) -> str:
    lines = []
    for installation in _installations(options, project):
        if installation.install():
            lines.append(f"Installed the hooks in {installation.file}. {installation.client.after_install}\n")
        else:
            lines.append(f"The hooks are in {installation.file} already.\n")
        for fault in installation.faults():
            if fault not in lines[-1]:
                lines.append(f"They will not run yet: {fault}\n")
    for client in _other_clients(options):
        if client.is_present() and not has_hooks(client, project.root):
            lines.append(f"{client.title} is here too. To add it, run `{install_command(client)}`.\n")
    return "".join(lines)


def uninstall(options: Namespace, project: Project, now: str) -> str:
    lines = []
    for installation in _installations(options, project):
        if installation.uninstall():
            lines.append(f"Removed the hooks from {installation.file}.\n")
        else:
            lines.append(f"No hooks of ours in {installation.file}.\n")
    for client in _other_clients(options):
        if has_hooks(client, project.root):
            lines.append(f"{client.title} still has the hooks. To remove them, add `--agent {client.name}`.\n")
    return "".join(lines)


def _clients(options: Namespace) -> list[Client]:
    return [client for client in CLIENTS.values() if options.agent in (client.name, "all")]


def _other_clients(options: Namespace) -> list[Client]:
    return [client for client in CLIENTS.values() if client not in _clients(options)]


def _installations(options: Namespace, project: Project) -> list[Installation]:
    """The chosen agents' settings. All are read before any is changed."""
    if not Path(project.root).is_dir():
        raise UserError(f"{project.root} is no folder; give --project the project's folder")
    scope = options.scope or "user"
    if options.project and not options.scope:
        scope = "project"
    installations = []
    for client in _clients(options):
        if scope not in client.files:
            raise UserError(f"{client.title} has no {scope} settings for hooks; use --scope user or --scope project")
        installations.append(Installation(client, client.settings_file(scope, project.root)))
    return installations


def import_calls(options: Namespace, project: Project, now: str) -> str:
    # An import makes many small objects and no cycles; looking for cycles would take a tenth of its time.
    gc.set_threshold(1_000_000)
    reading = importer.Reading()
    if options.project:
        reading.chosen = project
    if options.files:
        _read_named(reading, options.files)
    elif not _read_found(reading, _clients(options)):
        places = ", ".join(str(client.folder()) for client in _clients(options))
        return f"Found no transcripts in {places}. The hooks will learn from the sessions to come.\n"
    with ledger.opened(_WAIT_SECONDS) as book:
        catch_up(book, project, now)
        written = importer.record(book, reading)
        catch_up(book, project, now, parsed=written)
        text = _totals(len(written), reading)
        if not options.files:
            text += _what_was_learned(book, reading, project, now)
    return text


def _read_named(reading: importer.Reading, files: list[Path]) -> None:
    """Read the files, passing over any that cannot be read. Raises `UserError` if none can."""
    faults = []
    for file in files:
        try:
            reading.add_named(file)
        except (UserError, OSError) as error:
            faults.append(_fault(file, error))
    if len(faults) == len(files) and not reading.calls:
        _warn(faults[:-1])
        raise UserError(faults[-1])
    reading.claim_strangers()
    _warn(faults + [report.warning() for report in reading.reports if report.skipped])


def _fault(file: Path, error: UserError | OSError) -> str:
    return f"{file}: {error.strerror}" if isinstance(error, OSError) else str(error)


def _warn(warnings: list[str]) -> None:
    for warning in warnings[:_MOST_WARNINGS]:
        console.warn(warning)
    if len(warnings) > _MOST_WARNINGS:
        console.warn(f"{counted(len(warnings) - _MOST_WARNINGS, 'more file')} could not be read in full")


def _read_found(reading: importer.Reading, clients: list[Client]) -> int:
    """Read the agents' transcripts, passing over any that cannot be read. Returns how many there are."""
    total = 0
    warnings = []
    for client in clients:
        files = client.transcripts()
        total += len(files)
        for number, file in enumerate(files, 1):
            try:
                report = reading.add_found(file, client.name)
                if report.skipped:
                    warnings.append(report.warning())
            except (UserError, OSError) as error:
                warnings.append(_fault(file, error))
            text = f"{client.title}: read {number:,} of {counted(len(files), 'transcript')}"
            console.progress(text, is_last=number == len(files))
    _warn(warnings)
    return total


def _totals(new: int, reading: importer.Reading) -> str:
    text = f"Learned from {counted(new, 'tool call')} in {counted(len(reading.projects), 'session')}"
    if new < len(reading.calls):
        text += f"; {len(reading.calls) - new:,} known already"
    if skipped := sum(report.skipped for report in reading.reports):
        text += f"; {counted(skipped, 'line')} skipped"
    return f"{text}.\n"


def _what_was_learned(book: ledger.Ledger, reading: importer.Reading, here: Project, now: str) -> str:
    """A line for each of the busiest projects, then the briefing of the present one."""
    sessions = Counter(project.id for project in reading.projects.values())
    projects = {project.id: project for project in reading.projects.values()}
    lines = []
    for key, count in sessions.most_common(_MOST_PROJECTS):
        instincts = counted(len(folders.names(key)), "instinct")
        told = len(start.briefing(book, projects[key], now).names)
        lines.append(
            f"  {one_line(projects[key].root)}: {counted(count, 'session')}, {instincts}, {told} in its briefing"
        )
    if len(sessions) > _MOST_PROJECTS:
        lines.append(f"  and {counted(len(sessions) - _MOST_PROJECTS, 'more project')}")
    if briefing := start.briefing(book, here, now).text:
        lines += ["", "The next session here will be told:", "", briefing]
    else:
        lines += ["", "Sessions here will be told nothing yet. `pos-instincts status` says why."]
    return "".join(f"{line}\n" for line in lines)
