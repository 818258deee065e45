"""The hits of a repository's changes, excused ones included: it reads their texts, and puts them before a judge."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path

from aggregator.checks.judging import Judge
from aggregator.checks.lines import as_utf8
from aggregator.checks.model import Edit, File, Hit
from aggregator.checks.paths import pathspecs
from aggregator.checks.repository import MAX_FILE_BYTES, Change, ReadBlobs, Repository
from aggregator.errors import UserError

_COMMITS_AT_ONCE = 200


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

    hits = stored_hits(repository, judge, seen(repository.history(covered, net=net)), message)
    # git was asked about the covered paths alone, so a file that seemed to come or go may only have moved.
    suspects = {hit.commit.id: hit.commit for hit in hits if hit.commit and hit.commit.adds_or_deletes}
    places = {(hit.commit, hit.path) for hit in hits}
    again = {}
    for change in repository.whole_changes(list(suspects), net=net):
        commit = suspects[change.commit.id if change.commit else ""]
        if any(file.origin and {(commit, file.path), (commit, file.origin)} & places for file in change.files):
            again[commit] = change._replace(commit=commit)
    return [hit for hit in hits if hit.commit not in again] + stored_hits(repository, judge, again.values(), message)


def stored_hits(
    repository: Repository, judge: Judge, changes: Iterable[Change], message: Callable[[Change], str] = lambda _: ""
) -> list[Hit]:
    """The hits of changes whose files git has stored. Only a few changes are in memory at once."""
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


def uncommitted_hits(repository: Repository, judge: Judge, since: str = "") -> list[Hit]:
    """The hits of the work tree against a commit, or HEAD."""
    change = repository.uncommitted(since)
    files: list[File] = []

    def edits(read: ReadBlobs) -> Iterator[Edit]:
        for file in change.files:
            cover = judge.cover(file.path)
            if file.after and (cover.reads_text or (file.before and cover.lists)):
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


def _whole_file_hits(judge: Judge, change: Change, message: Callable[[], str]) -> list[Hit]:
    """A merge changes what its parents changed, and they have been judged for that."""
    hits = judge.whole_files(change.files, message, change.commit)
    return [hit for hit in hits if hit.check.file == "added"] if change.is_merge else hits


def _content(root: Path, path: str) -> bytes:
    file = root / path
    try:
        return file.read_bytes() if file.is_file() and file.stat().st_size <= MAX_FILE_BYTES else b""
    except OSError as error:
        raise UserError(f"cannot read {path}: {error.strerror}; make it readable") from None
