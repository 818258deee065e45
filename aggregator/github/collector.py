"""Gets decisions into the one open pull request, whatever else pushes, merges or fails meanwhile.

Runs take no lock. Each reads the branch, adds commits, and moves the branch only forward; one that finds it moved
starts again. The commits say which decisions are there, so a run that is repeated adds none twice.
"""

import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from string import digits

from aggregator.errors import UserError
from aggregator.github import description, shown
from aggregator.github.branch import Branches, History, read_history
from aggregator.github.client import ApiError, Client
from aggregator.github.clone import Clone
from aggregator.github.decisions import Decision
from aggregator.github.draft import Draft, Start
from aggregator.github.gitdata import GitData
from aggregator.github.issues import repository_path
from aggregator.github.pulls import Pull, Pulls
from aggregator.github.record import Record
from aggregator.github.runner import Runner

MOST_TRIES = 25  # of runs that push at once, at least one gets through each time
_MOST_EARLIER_PULLS = 30
_SETTING = (
    'turn on "Allow GitHub Actions to create and approve pull requests" under Settings, Actions, General, '
    "and give the job `pull-requests: write`"
)


@dataclass(slots=True)
class Outcome:
    """What has become of an event's decisions."""

    collected: dict[Decision, Pull] = field(default_factory=dict)
    remarks: dict[Decision, str] = field(default_factory=dict)  # on those that were collected
    refused: dict[Decision, str] = field(default_factory=dict)


class Collector:
    def __init__(self, runner: Runner, client: Client, slug: str, default_branch: str) -> None:
        self._runner = runner
        self._slug = slug
        self._default_branch = default_branch
        self._git = GitData(client, repository_path(runner))
        self._pulls = Pulls(client, runner.repository)
        self._branches = Branches(self._pulls, self._git, slug)
        self._clone = Clone(runner.workspace)
        self._url = f"{runner.server_url}/{runner.repository}"
        self.outcome = Outcome()

    def collect(self, decisions: list[Decision], person: str) -> None:
        """Put each decision in `outcome`. After a `UserError`, it has those that were settled."""
        for _ in range(MOST_TRIES):
            number, branch, pull = self._branches.current()
            self._find_in_earlier_pulls(number, decisions)
            default = self._default_head()
            head = self._git.head(branch)
            history = self._history(branch, head or default, default)
            missing = self._not_on_the_branch(self._unsettled(decisions), history)
            if not missing:
                self._show(branch, pull, self._unsettled(decisions))
                return
            with tempfile.TemporaryDirectory() as folder:
                start = Start(branch, head or default, history.base, default)
                draft = Draft(self._runner, self._git, start, Path(folder))
                self.outcome.refused |= draft.add(missing, person)
            if draft.head != start.head:
                self._push(branch, head, draft.head)
        raise UserError("the branch of the decisions kept changing; re-run the job")

    def _unsettled(self, decisions: list[Decision]) -> list[Decision]:
        settled = self.outcome.collected.keys() | self.outcome.refused.keys()
        return [decision for decision in decisions if decision not in settled]

    def _find_in_earlier_pulls(self, number: int, decisions: list[Decision]) -> None:
        """Settle what this very run has put in a pull request that has been merged or closed since."""
        reach = 1 if self._runner.attempt == "1" else _MOST_EARLIER_PULLS
        for earlier in range(max(number - reach, 1), number):
            for pull in self._branches.pulls(earlier):
                for decision in decisions:
                    if description.receipt(self._runner.run_id, decision.key) in (pull.body or ""):
                        self.outcome.collected[decision] = pull

    def _not_on_the_branch(self, decisions: list[Decision], history: History) -> list[Decision]:
        """The decisions that need a commit. One that contradicts a commit on the branch is refused."""
        missing = []
        for decision in decisions:
            record = next((each for each in reversed(history.records) if _is_about(each, decision)), None)
            if record is None:
                missing.append(decision)
            elif record.verb != decision.verb or (decision.wording and record.run != self._runner.run_id):
                self.outcome.refused[decision] = (
                    f"the branch {record.branch} already has a decision to {record.verb} it; "
                    "edit the files there, or revert that commit and decide again"
                )
            else:
                self.outcome.remarks[decision] = record.remark
        return missing

    def _default_head(self) -> str:
        head = self._git.head(self._default_branch)
        if head is None:
            raise UserError(f"cannot see the branch {self._default_branch}; give the job `contents: write`")
        return head

    def _history(self, branch: str, head: str, default: str) -> History:
        def is_on_default(commit: str) -> bool:
            return commit in (default, self._clone.merge_base(commit, default))

        return read_history(self._git, branch, head, is_on_default)

    def _push(self, branch: str, old: str | None, new: str) -> None:
        """Move the branch. It is no failure where someone else, or a request whose answer was lost, has moved it."""
        try:
            if old is None:
                self._git.create_branch(branch, new)
            else:
                self._git.advance_branch(branch, new)
        except ApiError as error:
            if self._git.head(branch) != old:
                return
            if not error.is_refusal:
                raise
            raise UserError(
                f"{error.what}: give the job `contents: write`, and leave the branches `{branch.rstrip(digits)}*` "
                "out of any ruleset or branch protection; then re-run the job"
            ) from None

    def _show(self, branch: str, pull: Pull | None, decisions: list[Decision]) -> None:
        """Have a pull request describe the branch, if any of these decisions is on it."""
        if not decisions:
            return
        receipts = [description.receipt(self._runner.run_id, decision.key) for decision in decisions]
        described = None
        # Two runs may write the description at once, so each looks afterwards whether the branch has moved on.
        for _ in range(MOST_TRIES):
            head = self._git.head(branch)
            if head is None or head == described:
                break
            history = self._history(branch, head, self._default_head())
            pull = self._describe(pull or self._open(branch, history, receipts), history, receipts)
            described = head
        if pull is None:
            raise UserError(f"the branch {branch} was deleted before it had a pull request; re-run the job")
        self.outcome.collected |= dict.fromkeys(decisions, pull)

    def _open(self, branch: str, history: History, receipts: list[str]) -> Pull:
        body = description.body(history.records, receipts, self._slug, self._url, "")
        try:
            return self._pulls.open(branch, self._default_branch, description.title(history.records), body)
        except ApiError as error:
            if not error.is_refusal:
                raise
            raise UserError(
                f"the change is on the branch {branch}, but {error.what}: {_SETTING}; "
                "then re-run the job, or open the pull request yourself"
            ) from None

    def _describe(self, pull: Pull, history: History, receipts: list[str]) -> Pull:
        title = description.title(history.records, pull.title)
        body = description.body(history.records, receipts, self._slug, self._url, pull.body or "")
        if not history.records or (title, body) == (pull.title, pull.body):
            return pull
        return self._pulls.edit(pull, {"title": title, "body": body})


def _is_about(record: Record, decision: Decision) -> bool:
    """Whether a commit has decided on the same thing. Another rule may have moved to a retired one's line."""
    is_another_rule = decision.names_a_line and decision.shown not in ("", shown.of_text(record.rule))
    return record.key == decision.key and not is_another_rule
