"""The branch that collects the decisions: which one it is, what it holds, and how it joins the default branch."""

import re
from bisect import bisect_left
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

from aggregator.errors import UserError
from aggregator.github.gitdata import EXECUTABLE, PLAIN_FILE, Commit, File, GitData
from aggregator.github.merging import Conflict, merge_texts
from aggregator.github.plan import joined
from aggregator.github.pulls import Pull, Pulls
from aggregator.github.record import Record
from aggregator.github.scratch import CHECKOUT_FIX

MOST_COMMITS = 250
_REVERT = re.compile(r"^This reverts commit ([0-9a-f]{40,64})", re.MULTILINE)


@dataclass(frozen=True, slots=True)
class History:
    """A branch's own commits."""

    records: tuple[Record, ...]  # oldest first
    base: str  # the newest commit that it shares with the default branch


class Branches:
    """Each pull request gets the next numbered branch, so that no branch is ever reset or deleted."""

    def __init__(self, pulls: Pulls, git: GitData, slug: str) -> None:
        self._pulls = pulls
        self._git = git
        self._folders = ("learning-aggregator", joined("decisions", slug))

    def current(self) -> tuple[int, str, Pull | None]:
        """The number and the name of the branch that takes the next decision, and its open pull request."""
        # The numbers that have had a pull request run from 1 without a gap, so a few questions find the last.
        unused = 1
        while self.pulls(unused):
            unused *= 2
        numbers = range(unused // 2 + 1, unused + 1)
        last_used = numbers[bisect_left(numbers, True, hi=len(numbers) - 1, key=lambda each: not self.pulls(each))] - 1
        for pull in self.pulls(last_used) if last_used else ():
            if pull.state == "open":
                return last_used, pull.head.ref, pull
        return last_used + 1, self._new_name(last_used + 1), None

    def pulls(self, number: int) -> list[Pull]:
        """Every pull request from the branch with a number."""
        return [pull for name in self._names(number) for pull in self._pulls.of(name)]

    def _names(self, number: int) -> tuple[str, str]:
        """A branch's usual name, and the one without folders."""
        parts = (*self._folders, str(number))
        return "/".join(parts), "-".join(parts)

    def _new_name(self, number: int) -> str:
        """git cannot hold a branch in a folder that has the name of another branch."""
        usual, flat = self._names(number)
        in_the_way = (self._folders[0], "/".join(self._folders))
        return flat if any(map(self._git.head, (*in_the_way, flat))) else usual


def read_history(git: GitData, branch: str, head: str, is_on_default: Callable[[str], bool]) -> History:
    """What lies between the default branch and a branch's head, whatever a person has pushed, merged or rebased."""
    own: list[Commit] = []
    shared: list[str] = []
    bases: set[str] = set()  # these are on the default branch too, which a shallow checkout cannot show
    waiting, seen = deque([head]), {head}
    while waiting and len(seen) <= MOST_COMMITS:
        sha = waiting.popleft()
        if sha in bases or is_on_default(sha):
            shared.append(sha)
            continue
        commit = git.commit(sha)
        own.append(commit)
        if record := Record.read(commit.message):
            bases.add(record.base)
        parents = [parent.sha for parent in commit.parents if parent.sha not in seen]
        waiting.extend(parents)
        seen.update(parents)
    if not shared:
        raise UserError(f"cannot tell where {branch} left the default branch; {CHECKOUT_FIX}")
    return History(_standing_records(own, branch), shared[0])


def _standing_records(commits: list[Commit], branch: str) -> tuple[Record, ...]:
    """The branch's decisions that nobody has reverted, oldest first, from its commits, newest first."""
    records = []
    reverted: set[str] = set()
    for commit in commits:
        if commit.sha in reverted:
            continue
        reverted.update(_REVERT.findall(commit.message))
        record = Record.read(commit.message)
        if record and record.branch == branch:
            records.append(record)
    return tuple(reversed(records))


def merged_files(git: GitData, base: str, head: str, default: str) -> dict[str, File | None]:
    """The files in which the default branch would differ once `head` was merged into it."""
    merged = {}
    for path, (old, on_branch) in git.differences(base, head).items():
        on_default = git.file(default, path)
        try:
            if on_default == old:
                merged[path] = on_branch
            elif on_default != on_branch:
                merged[path] = _merged_file(git, old, on_branch, on_default)
        except Conflict:
            fix = "resolve the conflict or close the pull request, then re-run the job"
            raise UserError(f"the earlier decisions conflict with the default branch in {path}; {fix}") from None
    return merged


def _merged_file(git: GitData, old: File | None, on_branch: File | None, on_default: File | None) -> File:
    if not (old and on_branch and on_default and {on_branch.mode, on_default.mode} <= {PLAIN_FILE, EXECUTABLE}):
        raise Conflict
    text = merge_texts(git.content(on_branch), git.content(old), git.content(on_default))
    return git.write_file(text, on_default.mode)
