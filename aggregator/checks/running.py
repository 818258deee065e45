"""Runs a project's checks on uncommitted work, on the index, on a branch or on the history."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import islice
from pathlib import Path

from aggregator import git
from aggregator.checks import FOLDER
from aggregator.checks.judging import Judge, in_order
from aggregator.checks.lines import as_utf8
from aggregator.checks.model import Checks, Edit, File, Hit, Judgement
from aggregator.checks.paperwork import Paperwork
from aggregator.checks.paths import pathspecs
from aggregator.checks.reading import read_folder
from aggregator.checks.repository import MAX_FILE_BYTES, Change, ReadBlobs, Repository
from aggregator.errors import UserError

_COMMITS_AT_ONCE = 200
_FETCH = "fetch the whole history, with `git fetch --unshallow` or, for actions/checkout, `fetch-depth: 0`"


class NoMergeBase(UserError):
    """The clone lacks the base, or the commit at which the branch left it."""


def judge_uncommitted(root: Path) -> Judgement:
    """What is not committed, untracked files included."""
    return _judged(root, _uncommitted_hits)


def judge_staged(root: Path) -> Judgement:
    """The index, as it is staged."""
    return _judged(root, lambda repository, judge: _hits(repository, judge, [repository.staged()]))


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
        return _judgement(found, _hits(repository, Judge(found.checks, paperwork), [change], lambda _: said()))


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
        return _judgement(found, _uncommitted_hits(repository, Judge(found.checks, Paperwork(root)), since))


def has_checks(root: Path, commit: str) -> bool:
    """Whether a commit has a folder of checks. One that the clone lacks has none."""
    return not git.attempt(root, "cat-file", "-e", "--end-of-options", f"{commit}:./{FOLDER}").returncode


def find_root(folder: Path, commit: str = "") -> Path:
    """The nearest folder at or above this one that has checks, in the work tree or in a commit; else git's top."""
    folder = folder.resolve()
    for each in (folder, *folder.parents):
        if has_checks(each, commit) if commit else os.path.lexists(each / FOLDER):
            return each
        if os.path.lexists(each / ".git"):
            return each
    return folder


@contextmanager
def opened(root: Path) -> Iterator[Repository]:
    """A project's repository. Whatever git refuses is a `UserError`."""
    try:
        yield Repository(root)
    except git.GitError as error:
        cause = str(error).removeprefix("fatal: ").rstrip(".")
        raise UserError(f"{cause}; checks judge what git has, so run them in a full clone") from None


def history_hits(
    repository: Repository, judge: Judge, *, net: bool = False, see: Callable[[Change], None] = lambda _: None
) -> list[Hit]:
    """The hits of each commit's own change or, with `net`, of each first parent's. `see` is shown each change."""
    covered = pathspecs(pattern for check in judge.checks for pattern in (*check.paths, *check.together))
    if not covered:
        return []

    def seen(changes: Iterable[Change]) -> Iterator[Change]:
        for change in changes:
            see(change)
            yield change

    def message(change: Change) -> str:
        assert change.commit
        if net and len(change.commit.parents) > 1:
            return repository.messages(change.commit.parents[0], change.commit.id)
        return change.commit.message

    hits = _hits(repository, judge, seen(repository.history(covered, net=net)), message)
    # git was asked about the covered paths alone, so a file that seemed to come or go may only have moved.
    suspects = {hit.commit.id: hit.commit for hit in hits if hit.commit and hit.commit.adds_or_deletes}
    places = {(hit.commit, hit.path) for hit in hits}
    again = {}
    for change in repository.whole_changes(list(suspects), net=net):
        commit = suspects[change.commit.id if change.commit else ""]
        if any(file.origin and {(commit, file.path), (commit, file.origin)} & places for file in change.files):
            again[commit] = change._replace(commit=commit)
    return [hit for hit in hits if hit.commit not in again] + _hits(repository, judge, again.values(), message)


def _judged(root: Path, find: Callable[[Repository, Judge], Iterable[Hit]]) -> Judgement:
    found = read_folder(root)
    with opened(root) as repository:
        judge = Judge(found.checks, Paperwork(root))
        return _judgement(found, find(repository, judge) if judge.checks else ())


def _judgement(found: Checks, hits: Iterable[Hit]) -> Judgement:
    return Judgement(found.checks, found.unreadable, tuple(in_order(hit for hit in hits if not hit.excused)))


def _hits(
    repository: Repository, judge: Judge, changes: Iterable[Change], message: Callable[[Change], str] = lambda _: ""
) -> list[Hit]:
    """The hits of changes whose files are blobs. Only a few changes are in memory at once."""
    hits: list[Hit] = []
    waiting = iter(changes)

    def edits(read: ReadBlobs) -> Iterator[Edit]:
        while batch := list(islice(waiting, _COMMITS_AT_ONCE)):
            for change in batch:
                hits.extend(_whole_file_hits(judge, change, partial(message, change)))
            texts = [(c, file) for c in batch for file in c.files if file.after and judge.cover(file.path).reads_text]
            contents = read([blob for _, file in texts for blob in (file.after, *file.before)])
            for change, file in texts:
                new = next(contents)
                yield Edit(file.path, b"\n".join(islice(contents, len(file.before))), new, change.commit)

    with repository.blobs() as read:
        found = list(judge.texts(edits(read)))
    return hits + found


def _whole_file_hits(judge: Judge, change: Change, message: Callable[[], str]) -> list[Hit]:
    """A merge changes what its parents changed, and they have been judged for that."""
    hits = judge.whole_files(change.files, message, change.commit)
    return [hit for hit in hits if hit.check.file == "added"] if change.is_merge else hits


def _uncommitted_hits(repository: Repository, judge: Judge, since: str = "") -> list[Hit]:
    change = repository.uncommitted(since)
    files: list[File] = []

    def edits(read: ReadBlobs) -> Iterator[Edit]:
        for file in change.files:
            cover = judge.cover(file.path)
            if file.after and (cover.reads_text or (file.before and cover.accompanies)):
                old, new = b"\n".join(read(file.before)), _content(repository.root, file.path)
                if file.status == "added" or as_utf8(old) != as_utf8(new):
                    yield Edit(file.path, old, new)
                elif file.origin:
                    file = file._replace(status="moved")
                else:
                    continue  # it was only touched
            files.append(file)

    with repository.blobs() as read:
        hits = list(judge.texts(edits(read)))
    said = partial(repository.messages, since, repository.head) if since else lambda: ""
    return hits + _whole_file_hits(judge, change._replace(files=files), said)


def _content(root: Path, path: str) -> bytes:
    file = root / path
    try:
        return file.read_bytes() if file.is_file() and file.stat().st_size <= MAX_FILE_BYTES else b""
    except OSError as error:
        raise UserError(f"cannot read {path}: {error.strerror}; make it readable") from None
