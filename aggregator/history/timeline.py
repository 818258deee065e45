"""The order in which commits are replayed, and the task that each one stands for."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from aggregator.history.repository import Revision
from aggregator.lessons import values
from aggregator.text import printable

_PULL_REQUEST = re.compile(
    r"^Merge pull request #(\d+)|^Merged PR (\d+):|\((?:pull request )?#(\d+)\)(?:$| from \S+ into \S+$)"
)
# The subjects that git, the forges and people give to the merge of a branch.
_MERGE = re.compile(
    r"(?:[\w()-]+: )?(?:merged?|sync(?:ed)?|pull(?:ed)?)(?: (?:in|with|from|latest))*"
    r"(?P<tracking> remote-tracking)?(?: branch)? ['\"`]?(?P<source>[^\s'\"`]++)['\"`]?+(?: branch)?"
    r"(?: of \S++)?(?: (?:in)?to ['\"`]?(?P<target>[^\s'\"`]+)|(?! \w))",
    re.IGNORECASE,
)
_PULL_REQUEST_BRANCH = re.compile(r"Merge pull request #\d+ from [^/\s]+/(\S+)")
_REMOTE = re.compile(r"(?:refs/)?(?:remotes/)?(?:origin/|upstream/|[\w.-]+:)")
_ADDRESS = re.compile(r"\w+://|[\w.-]+@[\w.-]+:|[\w-]+\.[\w.-]+:|\.{0,2}/")
_SHARED_BRANCHES = ("main", "master", "trunk", "develop", "development", "dev")
_LONGEST_SUBJECT = 1000


class Step(NamedTuple):
    """A commit in its turn."""

    revision: Revision
    on_main_line: bool  # it is one of HEAD's first parents, whose changes add up to what HEAD holds
    is_sync: bool  # it is a merge that is no task, and the commits that it brought have had their own turns
    brought: list[Revision]  # for a merge that is a task: the branch's commits, each after its parents


def _is_branch_update(revision: Revision) -> bool:
    """Whether a merge only brings a branch up to date, with a shared branch or its own remote."""
    subject = revision.subject[:_LONGEST_SUBJECT]
    merge = _MERGE.match(subject)
    if not merge or _PULL_REQUEST.search(subject):
        return False
    source = merge["source"]
    if _ADDRESS.match(source):
        return True
    if remote := _REMOTE.match(source):
        source = source[remote.end() :]
    elif merge["tracking"]:
        source = source.partition("/")[2]
    return source in (*_SHARED_BRANCHES, "HEAD", merge["target"])


def _is_release(revision: Revision, line: Iterable[Revision]) -> bool:
    """Whether a merge is a pull request that only carries a shared branch's own pull requests to another branch."""
    match = _PULL_REQUEST_BRANCH.match(revision.subject)
    if not match or match[1] not in _SHARED_BRANCHES:
        return False
    return any(_PULL_REQUEST.search(each.subject[:_LONGEST_SUBJECT]) for each in line)


def _is_sync(revision: Revision, line: list[str], revisions: Mapping[str, Revision]) -> bool:
    """Whether a merge that brings this line of commits is no task of its own."""
    brought = (revisions[commit] for commit in line if commit in revisions)
    return _is_branch_update(revision) or _is_release(revision, brought)


def steps(revisions: Mapping[str, Revision], parents: Mapping[str, list[str]]) -> Iterator[Step]:
    """These commits along HEAD's first parents, oldest first. Before a sync come those of the line that it brought."""
    done: set[str] = set()
    main_line = _first_parents(next(iter(parents), ""), parents, done)
    on_main_line = set(main_line)
    ages = {commit: age for age, commit in enumerate(revisions)}
    syncs: set[str] = set()
    waiting = list(main_line)
    while waiting:
        commit = waiting[-1]
        revision = revisions.get(commit)
        others = [parent for parent in parents[commit] if parent not in done]
        if revision and others:
            line = _first_parents(others[0], parents, done)
            if commit in syncs or _is_sync(revision, line, revisions):
                syncs.add(commit)
                waiting += line
                continue
        done.add(waiting.pop())
        branch = _take_ancestors(others, parents, done)
        if revision:
            known = sorted((each for each in branch if each in revisions), key=ages.__getitem__, reverse=True)
            brought = [revisions[each] for each in known if not revisions[each].is_edge]
            yield Step(revision, commit in on_main_line, commit in syncs, brought)


def blobs_at_head(timeline: Iterable[Step]) -> dict[str, str]:
    """The blob that HEAD has for each path that these steps changed, or "" where it has none."""
    return {each.path: each.new for step in timeline if step.on_main_line for each in step.revision.changes}


def _first_parents(commit: str, parents: Mapping[str, list[str]], done: set[str]) -> list[str]:
    """A commit and its first parents, newest first, as far as they are not done."""
    line = []
    while commit and commit not in done:
        line.append(commit)
        commit = next(iter(parents[commit]), "")
    return line


def _take_ancestors(commits: list[str], parents: Mapping[str, list[str]], done: set[str]) -> list[str]:
    """These commits and their ancestors, as far as they were not done. They are added to `done`."""
    taken = []
    waiting = list(commits)
    while waiting:
        commit = waiting.pop()
        if commit not in done:
            done.add(commit)
            taken.append(commit)
            waiting += parents[commit]
    return taken


class Task(NamedTuple):
    """A task's name, and what tells it from another repository's task of that name. Both are "" if it is unknown."""

    name: str = ""
    scope: str = ""


class TaskNames:
    """Names the tasks of one history's commits, which it is given in their turn."""

    def __init__(self) -> None:
        self._first_commits: dict[str, str] = {}
        self._authors: dict[str, str] = {}

    def of(self, step: Step) -> Task:
        """The pull request, else the merge, else the author and day. A sync is no task, nor is what has no author."""
        if step.is_sync or not step.revision.day:
            return Task()
        revision = step.revision
        if match := _PULL_REQUEST.search(revision.subject[:_LONGEST_SUBJECT]):
            number = next(filter(None, match.groups()))
            name = f"PR #{number[:12]}"
            # A fork shares this commit; a pull request of the same number elsewhere does not.
            return Task(name, self._first_commits.setdefault(name, revision.id[:8]))
        if len(revision.parents) > 1:
            return Task(f"merge {revision.id[:8]}", revision.id[:12])
        address = revision.address.casefold() or revision.author
        without_address = re.sub(r"@\S*", "", revision.author[:100]).strip()
        author = self._authors.setdefault(address, printable(without_address) or "someone")
        return Task(f"{author} on {revision.day}", values.digest(address)[:4])
