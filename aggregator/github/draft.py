"""Turns decisions into commits on top of a branch, without moving it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from aggregator import pipeline
from aggregator.analysis.agenda import Agenda
from aggregator.changes.model import Changes
from aggregator.errors import UserError
from aggregator.github import scratch
from aggregator.github.branch import merged_files
from aggregator.github.client import ApiError
from aggregator.github.decisions import COMMAND, Decision
from aggregator.github.gitdata import PLAIN_FILE, File, GitData, blob_sha
from aggregator.github.inputs import read_options, read_settings
from aggregator.github.orders import Order
from aggregator.github.record import COMMIT_TYPE, Evidence, Record
from aggregator.github.runner import Runner
from aggregator.instructions.refusals import SET_INTO, Choice, NeedsChoice
from aggregator.model import Entry, Origin
from aggregator.text import printable, shorten

_MOST_EVIDENCE = 8
_ON_GITHUB: dict[Choice, str] = {
    "rule": f"give your wording on the lines below the comment `{COMMAND} promote KEY`",
    "into": SET_INTO,
}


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
        self._default = self._scan()
        # The files in which the copy differs from the default branch.
        self._files: dict[str, File | None] = {}

    def add(self, decisions: list[Decision], person: str) -> dict[Decision, str]:
        """Commit each decision that can be carried out. Returns why the others cannot."""
        refusals: dict[Decision, str] = {}
        orders = {}
        for decision in decisions:
            with _noting_a_refusal(decision, refusals):
                order = Order(decision, self._default, self._evals_path)
                order.changes(self._default)  # it must be one that could be carried out on the default branch alone
                orders[decision] = order
        if orders:
            self._lay_over(merged_files(self._git, self._start.base, self.head, self._start.default))
        for decision, order in orders.items():
            current = self._scan() if self._files else self._default
            with _noting_a_refusal(decision, refusals):
                changes = order.changes(current)
            if decision not in refusals:
                self._commit(changes, self._record(decision, order, changes, person))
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

    def _scan(self) -> Agenda:
        settings = read_settings(self._runner, self._root)
        workspace = f"{self._runner.workspace}/"
        if any(path.startswith(workspace) for path in settings.path):
            settings = replace(settings, path=tuple(path.removeprefix(workspace) for path in settings.path))
        return pipeline.run(settings, origin=Origin(self._runner.repository)).agenda

    def _record(self, decision: Decision, order: Order, changes: Changes, person: str) -> Record:
        return Record(
            verb=decision.verb,
            key=decision.key,
            person=person,
            run=self._runner.run_id,
            branch=self._start.branch,
            base=self._start.default,
            rule=changes.rule,
            files=tuple(change.path for change in changes.files),
            entries=len(order.lessons),
            evidence=tuple(_evidence(each.entry) for each in order.lessons[-_MOST_EVIDENCE:]),
            notes=tuple(shorten(printable(note), 600) for note in (*changes.cautions, *changes.notes)),
            remark=order.remark,
        )

    def _commit(self, changes: Changes, record: Record) -> None:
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
        self.head = self._git.write_commit(record.message(), [self.head], files)
        self._lay_over(files)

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


@contextmanager
def _noting_a_refusal(decision: Decision, refusals: dict[Decision, str]) -> Iterator[None]:
    try:
        yield
    except NeedsChoice as error:
        refusals[decision] = f"{error.cause}; {_ON_GITHUB[error.choice]}"
    except UserError as error:
        refusals[decision] = str(error)


def _evidence(entry: Entry) -> Evidence:
    summary = shorten(printable(entry.summary), 200)
    return Evidence(entry.label, entry.location, summary, entry.gone.commit if entry.gone else "")
