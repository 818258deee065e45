"""Turns transcripts and recorded hook payloads into lines of the log."""

import io
import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from aggregator.errors import UserError
from aggregator.instincts import places
from aggregator.instincts.agents.call import Call, Json, Origin, UnknownShape
from aggregator.instincts.agents.transcripts import Recording
from aggregator.instincts.capture import home, observe
from aggregator.instincts.capture.jsontext import parse_object
from aggregator.instincts.capture.project import Project, digest, native
from aggregator.instincts.hook import NO_AGENT
from aggregator.instincts.known_calls import Imported, only_new
from aggregator.instincts.model import Observation
from aggregator.instincts.store import log
from aggregator.instincts.store.ledger import Ledger

LINE_CHARS = 64_000_000
_SKIPPED_FACT = "skipped rows"


@dataclass
class FileReport:
    """How reading a file went: the rows that were understood, and the ones that were not."""

    file: Path
    agent: str = NO_AGENT
    understood: int = 0
    skipped: int = 0
    first_fault: str = ""

    def skip(self, number: int, reason: str) -> None:
        self.skipped += 1
        self.first_fault = self.first_fault or f"line {number} {reason}"

    def warning(self) -> str:
        return f"{self.file}: skipped {self.skipped} of its lines; {self.first_fault}"


@dataclass
class Reading:
    """The calls in the files that were read so far. A session belongs to the project that it started in.

    `chosen` is the project of `--project`, which also takes in the sessions that started in a plain folder under it.
    """

    chosen: Project | None = None
    calls: list[Imported] = field(default_factory=list)
    reports: list[FileReport] = field(default_factory=list)
    # Each session's project.
    projects: dict[str, Project] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._project_at = cache(Project)

    def add_named(self, file: Path) -> FileReport:
        """Read a file that the user named. Raises `UserError` or `OSError` if nothing in it can be understood."""
        report = FileReport(file)
        for number, call in _calls(file, report):
            self._add(call, number, report)
        if report.skipped and not report.understood:
            raise UserError(f"{file}: nothing to import: {report.first_fault}; give JSON Lines")
        self.reports.append(report)
        return report

    def add_found(self, file: Path, agent: str) -> FileReport:
        """Read a file that was found in an agent's folder. If a project is chosen, only its sessions are kept."""
        report = FileReport(file, agent)
        for number, call in _calls(file, report):
            if not call.origin.folder:
                report.skip(number, "is a tool call of a session whose folder is not known")
            elif self.chosen is None or self._project_for(call.origin).id == self.chosen.id:
                self._add(call, number, report)
        self.reports.append(report)
        return report

    def claim_strangers(self) -> None:
        """Give the chosen project the sessions whose folder is not on this machine, if it has none of its own."""
        if self.chosen is None or any(project.id == self.chosen.id for project in self.projects.values()):
            return
        absent = {project.id for project in self.projects.values() if not Path(project.root).exists()}
        for call in self.calls:
            if call.line["project"] in absent:
                call.line["project"] = self.chosen.id

    def _add(self, call: Call, number: int, report: FileReport) -> None:
        try:
            project = self._project_for(call.origin)
            line = observe.observe(call, project)
        except Exception as error:
            # One call that we cannot read must not cost the others.
            report.skip(number, f"is a tool call that could not be read ({type(error).__name__})")
            return
        if line:
            self.projects[call.origin.session] = project
            self.calls.append(Imported(line, call))

    def _project_for(self, origin: Origin) -> Project:
        if origin.session in self.projects:
            return self.projects[origin.session]
        if not origin.folder:
            return self.chosen or self._project_at(".")
        project = self._project_at(native(origin.folder))
        if self.chosen and not project.in_git and Path(project.root).is_relative_to(self.chosen.root):
            return self.chosen
        return project


def record(ledger: Ledger, reading: Reading) -> dict[bytes, Observation]:
    """Add the calls that are not known yet to the log, and return them by their lines."""
    for project in set(reading.projects.values()):
        ledger.add_project(project.id, project.root)
        # A project that has moved is noted when its instincts follow it.
        if not places.earlier(project, ledger.roots()):
            places.note(project)
    _count_skipped(ledger, reading.reports)
    written = {observe.encode(line).rstrip(b"\n"): log.observation(line) for line in only_new(reading.calls, ledger)}
    if written:
        home.append(home.path(home.LOG), b"\n".join(written) + b"\n")
    return written


def skipped_rows(ledger: Ledger) -> Counter[str]:
    """By agent, how many rows were skipped when each file was last imported."""
    counts: Counter[str] = Counter()
    for agent, count in ledger.fact(_SKIPPED_FACT, {}).values():
        counts[agent] += count
    return counts


def _count_skipped(ledger: Ledger, reports: list[FileReport]) -> None:
    by_file = ledger.fact(_SKIPPED_FACT, {})
    for report in reports:
        key = digest(str(report.file.absolute()))
        by_file.pop(key, None)
        if report.skipped:
            by_file[key] = [report.agent, report.skipped]
    ledger.set_fact(_SKIPPED_FACT, by_file)


def _calls(file: Path, report: FileReport) -> Iterator[tuple[int, Call]]:
    """Each call in the file, with the number of the line that finishes it."""
    recording = Recording(file)
    for number, row in _rows(file):
        try:
            calls = recording.read(row)
        except UnknownShape as error:
            report.skip(number, str(error))
            continue
        except Exception as error:
            report.skip(number, f"could not be read ({type(error).__name__})")
            continue
        report.understood += 1
        for call in calls:
            yield number, call
    report.agent = recording.agent or report.agent


def _rows(file: Path) -> Iterator[tuple[int, Json]]:
    with file.open("rb") as raw:
        text = io.TextIOWrapper(raw, json.detect_encoding(raw.peek(4)), "replace")
        number = 0
        while line := text.readline(LINE_CHARS + 1):
            number += 1
            if len(line) > LINE_CHARS:
                raise UserError(f"{file}: line {number} is longer than {LINE_CHARS:,} characters; give JSON Lines")
            if not line.isspace():
                # Files that were joined keep their byte order marks.
                yield number, parse_object(line.removeprefix("\ufeff"))
