"""Turns decisions into commits on top of a branch, without moving it."""

import os
from dataclasses import dataclass, replace
from pathlib import Path

from aggregator import pipeline
from aggregator.changes.dismiss import dismiss
from aggregator.changes.lookup import find_problem
from aggregator.changes.model import Changes
from aggregator.changes.promote import promote
from aggregator.errors import UserError
from aggregator.github import scratch
from aggregator.github.branch import merged_files
from aggregator.github.client import ApiError
from aggregator.github.decisions import DISMISS, Decision
from aggregator.github.gitdata import PLAIN_FILE, File, GitData, blob_sha
from aggregator.github.inputs import read_options, read_settings
from aggregator.github.record import COMMIT_TYPE, Evidence, Record
from aggregator.github.runner import Runner
from aggregator.model import Origin
from aggregator.text import printable, shorten

_MOST_EVIDENCE = 8


class Refused(UserError):
    """A decision that cannot be carried out as it was given, such as one for an unknown key."""


@dataclass(frozen=True, slots=True)
class Start:
    """Where new commits go."""

    branch: str
    head: str  # the branch's commit, or the default branch's for a branch that does not exist yet
    base: str  # the newest commit that the two share
    default: str  # the default branch's commit


class Draft:
    """A copy of the default branch as it would be with the branch merged. Each decision is made from that."""

    def __init__(self, runner: Runner, git: GitData, start: Start, folder: Path) -> None:
        self._runner = runner
        self._git = git
        self._start = start
        self._root = folder.resolve() / "copy"
        self._evals_path = read_options(runner).evals_path
        self.head = start.head

        self._copy_default_branch()
        self._default_scan = self._scan()
        # The files in which the copy differs from the default branch.
        self._files: dict[str, File | None] = {}

    def add(self, decisions: list[Decision], person: str) -> dict[Decision, str]:
        """Commit each decision that can be carried out. Returns why the others cannot."""
        refusals, records = {}, {}
        for decision in decisions:
            try:
                records[decision] = self._record(decision, person)
            except Refused as refusal:
                refusals[decision] = str(refusal)
        if records:
            self._lay_over(merged_files(self._git, self._start.base, self.head, self._start.default))
        for decision, record in records.items():
            try:
                self._commit(decision, record)
            except Refused as refusal:
                refusals[decision] = str(refusal)
        return refusals

    def _copy_default_branch(self) -> None:
        commit = scratch.copy_checkout(self._runner, self._root, self._start.default)
        try:
            differences = self._git.differences(commit, self._start.default)
        except ApiError as error:
            if error.status not in (404, 422):
                raise
            raise UserError(f"the checkout is no commit of this repository; {scratch.CHECKOUT_FIX}") from None
        scratch.lay_over(self._root, {path: each.new for path, each in differences.items()}, self._git)

    def _scan(self) -> pipeline.Result:
        settings = read_settings(self._runner, self._root)
        workspace = f"{self._runner.workspace}/"
        if any(path.startswith(workspace) for path in settings.path):
            settings = replace(settings, path=tuple(path.removeprefix(workspace) for path in settings.path))
        return pipeline.run(settings, origin=Origin(self._runner.repository))

    def _record(self, decision: Decision, person: str) -> Record:
        """The decision with its evidence. It must be one that could be carried out on the default branch alone."""
        self._changes(decision, self._default_scan)
        entries = [each.entry for each in find_problem(self._default_scan.agenda, decision.key).occurrences]
        if decision.verb == DISMISS:  # it leaves lookalikes open
            entries = [entry for entry in entries if decision.key in entry.keys] or entries
        evidence = [Evidence(each.label, each.location, shorten(printable(each.summary), 200)) for each in entries]
        return Record(
            verb=decision.verb,
            key=decision.key,
            person=person,
            run=self._runner.run_id,
            branch=self._start.branch,
            base=self._start.default,
            entries=len(entries),
            evidence=tuple(evidence[-_MOST_EVIDENCE:]),
        )

    def _commit(self, decision: Decision, record: Record) -> None:
        result = self._default_scan
        if self._files:
            result = self._scan()
        changes = self._changes(decision, result)
        files: dict[str, File | None] = {}
        # A file that both branches have changed is merged now, since git may see a conflict where there is none.
        is_behind = any(file != self._git.file(self.head, path) for path, file in self._files.items())
        for change in changes.files:
            old = self._file_before(change.path, change.old)
            is_behind |= old != self._git.file(self.head, change.path)
            mode = old.mode if old else PLAIN_FILE
            files[change.path] = None if change.new is None else self._git.write_file(change.new, mode)
        if is_behind:
            message = f"{COMMIT_TYPE}: merge the default branch\n"
            self.head = self._git.write_commit(message, [self.head, self._start.default], self._files)
        notes = tuple(shorten(printable(note), 600) for note in changes.notes)
        record = replace(record, rule=changes.rule, files=tuple(files), notes=notes)
        self.head = self._git.write_commit(record.message(), [self.head], files)
        self._lay_over(files)

    def _changes(self, decision: Decision, result: pipeline.Result) -> Changes:
        try:
            if decision.verb == DISMISS:
                changes = dismiss(result.agenda, decision.key)
            else:
                changes = promote(
                    result.agenda,
                    decision.key,
                    rule=decision.wording,
                    with_eval=os.path.isdir(self._root / self._evals_path),  # noqa: PTH112 (never raises)
                    evals_path=self._evals_path,
                )
        except UserError as error:
            raise Refused(str(error)) from None
        if changes.skipped:
            raise Refused("; ".join(changes.skipped))
        if not changes.files:
            raise Refused("its entries are closed already, so there is nothing to change")
        return changes

    def _file_before(self, path: str, content: bytes | None) -> File | None:
        """The committed file that a change starts from. It must be the one that was read."""
        file = self._files.get(path, self._git.file(self._start.default, path))
        if file is None and content is None:
            return None
        if file and content is not None and file.sha == blob_sha(content):
            return file
        raise UserError(f"{path} in the checkout is not the file that this repository has; {scratch.CHECKOUT_FIX}")

    def _lay_over(self, files: dict[str, File | None]) -> None:
        scratch.lay_over(self._root, files, self._git)
        self._files |= files
