"""Runs a project's checks on uncommitted work, on the index, on a branch or on the history."""

import os
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

from aggregator import git
from aggregator.checks import FOLDER
from aggregator.checks.hits import history_hits, stored_hits, uncommitted_hits
from aggregator.checks.judging import Judge, in_order
from aggregator.checks.model import Checks, Hit, Judgement
from aggregator.checks.paperwork import Paperwork
from aggregator.checks.reading import read_folder
from aggregator.checks.repository import Repository, opened
from aggregator.errors import UserError

_FETCH = "fetch the whole history, with `git fetch --unshallow` or, for actions/checkout, `fetch-depth: 0`"


class NoMergeBase(UserError):
    """The clone lacks the base, or the commit at which the branch left it."""


def judge_uncommitted(root: Path) -> Judgement:
    """What is not committed, untracked files included."""
    return _judged(root, uncommitted_hits)


def judge_staged(root: Path) -> Judgement:
    """The index, as it is staged."""
    return _judged(root, lambda repository, judge: stored_hits(repository, judge, [repository.staged()]))


def judge_history(root: Path) -> Judgement:
    """Each commit's own change."""
    return _judged(root, history_hits)


def judge_branch(root: Path, base: str, head: str = "HEAD") -> Judgement:
    """What `head` adds to its merge base with `base`, by the checks that `base` has."""
    with opened(root) as repository:
        base_id, head_id = repository.commit_of(base), repository.commit_of(head)
        fork = base_id and head_id and repository.merge_base(base_id, head_id)
        if not fork:
            cause = f"{base} and {head} have no merge base"
            if not (base_id and head_id):
                cause = f"there is no commit {head if base_id else base}"
            raise NoMergeBase(f"{cause} in this clone; check the name, or {_FETCH}")
        found = repository.checks_at(base_id)
        paperwork = Paperwork(root, settings=partial(repository.file_at, base_id))
        change = repository.between(fork, head_id)
        said = partial(repository.messages, base_id, head_id)
        return _judgement(found, stored_hits(repository, Judge(found.checks, paperwork), [change], lambda _: said()))


def judge_rule(root: Path, key: str) -> Judgement:
    """By one check, what has been added since it reached the branch and still stands, be it committed or not."""
    checks, unreadable = read_folder(root)
    found = Checks(
        tuple(check for check in checks if check.key == key and check.judges_files),
        tuple(each for each in unreadable if each.key in (key, "")),
    )
    if found.unreadable:
        return _judgement(found, ())
    if not found.checks:
        raise UserError(f"{key} has no check that judges files; 'learning-aggregator enforce KEY' starts one")
    with opened(root) as repository:
        commits = repository.adding_commit(found.checks[0].source)
        if len(commits) == 1 and repository.is_shallow:
            raise UserError(f"this clone does not reach back to where the check of {key} was added; {_FETCH}")
        since = commits[:2][-1] if commits else ""
        return _judgement(found, uncommitted_hits(repository, Judge(found.checks, Paperwork(root)), since))


def find_root(folder: Path, commit: str = "") -> Path:
    """The nearest folder at or above this one that has checks, in the work tree or in a commit; else git's top."""
    folder = folder.resolve()
    for each in (folder, *folder.parents):
        if _has_checks(each, commit) if commit else os.path.lexists(each / FOLDER):
            return each
        if os.path.lexists(each / ".git"):
            return each
    return folder


def _has_checks(root: Path, commit: str) -> bool:
    """Whether a commit has a folder of checks. One that the clone lacks has none."""
    return not git.attempt(root, "cat-file", "-e", "--end-of-options", f"{commit}:./{FOLDER}").returncode


def _judged(root: Path, find: Callable[[Repository, Judge], Iterable[Hit]]) -> Judgement:
    found = read_folder(root)
    with opened(root) as repository:
        judge = Judge(found.checks, Paperwork(root))
        return _judgement(found, find(repository, judge) if judge.checks else ())


def _judgement(found: Checks, hits: Iterable[Hit]) -> Judgement:
    return Judgement(found.checks, found.unreadable, tuple(in_order(hit for hit in hits if not hit.excused)))
