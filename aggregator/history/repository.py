"""Reads a repository's history through a few git processes, whatever the number of commits."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import date
from functools import cached_property, partial
from pathlib import Path
from typing import IO, NamedTuple

from aggregator import git
from aggregator.git import GitError
from aggregator.lessons.files import MAX_FILE_BYTES
from aggregator.model import Moment

_MAX_MOVES = 5
_FIELDS = ("%H", "%P", "%ct", "%at", "%ad", "%aN", "%aE", "%s")
# Each option that a user's git settings could change is spelled out.
_LOG = (
    *("log", "--full-history", "--diff-merges=first-parent", "--root"),
    *("--raw", "-z", "--no-renames", "--no-abbrev", "--no-show-signature", "--no-color", "--no-notes"),
    *("--encoding=UTF-8", "--date=short", "--format=%x00" + "%x00".join(_FIELDS)),
)
_RENAMES = ("diff-tree", "--stdin", "--no-commit-id", "-r", "-z", "-M", "--diff-filter=R", "--name-status")
_SECONDS_IN_A_DAY = 86_400
_EPOCH = date(1970, 1, 1).toordinal() * _SECONDS_IN_A_DAY

# Gives the content of the object with this name.
ReadObject = Callable[[str], bytes]


class Change(NamedTuple):
    """A file that a commit changed, with its blob before and after ("" for none)."""

    path: str
    old: str
    new: str


class Revision(NamedTuple):
    """A commit, with its changes against its first parent."""

    id: str
    parents: list[str]
    committed_at: int  # Unix time
    authored_at: int
    day: str  # the author's, as YYYY-MM-DD
    author: str
    address: str
    subject: str
    changes: list[Change]

    @property
    def moment(self) -> Moment | None:
        """When it was authored, or None where its clock was plainly wrong."""
        if len(self.day) != len("YYYY-MM-DD") or not "1971" < self.day < "3000":
            return None
        day, instant = date.fromisoformat(self.day).toordinal(), _EPOCH + self.authored_at
        if abs(instant // _SECONDS_IN_A_DAY - day) > 1:
            return None
        return Moment(day, instant)


class FileHistory(NamedTuple):
    """The commits that changed some paths, or files that were moved into them."""

    revisions: dict[str, Revision]  # by commit ID
    moved_to: dict[str, str]  # a later name for each earlier one


class Repository:
    """One work tree's history."""

    def __init__(self, top: Path) -> None:
        self.top = top

    @cached_property
    def parents(self) -> dict[str, list[str]]:
        """The parents of HEAD, which comes first, and of each of its ancestors. Empty before the first commit."""
        parents = {}
        for line in self._run("rev-list", "--parents", "--ignore-missing", "HEAD", "--").splitlines():
            commit, *others = line.split()
            parents[commit] = others
        return parents

    def history(self, paths: Iterable[str]) -> FileHistory:
        """The history of these files and folders."""
        followed = set(paths)
        revisions: dict[str, Revision] = {}
        moved_to: dict[str, str] = {}
        if not self.parents:
            return FileHistory(revisions, moved_to)
        for _ in range(_MAX_MOVES):
            output = self._run(*_LOG, "HEAD", "--", *(f":(literal){path}" for path in sorted(followed)))
            revisions = {revision.id: revision for revision in _parse_log(output)}
            moved_to |= self._moves(list(revisions.values()))
            if moved_to.keys() <= followed:
                break
            followed.update(moved_to)
        return FileHistory(revisions, moved_to)

    def _moves(self, revisions: list[Revision]) -> dict[str, str]:
        """The old and new name of each file that these commits seem to add, but moved from a path not yet followed."""
        pairs = "".join(f"{each.id} {each.parents[0]}\n" for each in revisions if _adds_a_file(each))
        if not pairs:
            return {}
        changed = {change.path for each in revisions for change in each.changes}
        # Each rename is three fields: its score, the old path and the new path.
        fields = self._run(*_RENAMES, "--", ":(icase)*.md", given=pairs).split("\0")
        renames = zip(fields[1::3], fields[2::3], strict=True)
        return {old: new for old, new in renames if new in changed and old not in changed}

    def _run(self, *arguments: str, given: str = "") -> str:
        return os.fsdecode(git.run(self.top, *arguments, given=os.fsencode(given)))

    @contextmanager
    def objects(self) -> Iterator[ReadObject]:
        """A function that gives an object's content, all from one process."""
        with git.process(self.top, "cat-file", "--batch") as batch:
            assert batch.stdin and batch.stdout
            yield partial(_read_object, batch.stdin, batch.stdout)


def is_cut_off(revision: Revision, read: ReadObject) -> bool:
    """Whether a commit is at the edge of a shallow clone, where git shows it as if it had no parents."""
    if revision.parents:
        return False
    headers, _, _ = read(revision.id).partition(b"\n\n")
    return b"\nparent " in headers


def _adds_a_file(revision: Revision) -> bool:
    return bool(revision.parents) and any(not change.old for change in revision.changes)


def _read_object(requests: IO[bytes], answers: IO[bytes], name: str) -> bytes:
    with suppress(BrokenPipeError):
        os.write(requests.fileno(), f"{name}\n".encode())
    size = answers.readline().rpartition(b" ")[2].strip()
    if not size.isdigit():
        raise GitError(f"object {name[:12]} is not in this clone, which may be a partial one")
    if int(size) > MAX_FILE_BYTES:
        raise GitError(f"object {name[:12]} is over the limit of {MAX_FILE_BYTES >> 20} MiB a file")
    content = answers.read(int(size))
    answers.readline()
    return content


def _parse_log(output: str) -> Iterator[Revision]:
    """The commits in the output of `_LOG`. Each is an empty field, its own fields, and two fields for each file."""
    fields = output.split("\0")
    at = 1
    while at + len(_FIELDS) < len(fields):
        commit, parents, committed_at, authored_at, *texts = fields[at : at + len(_FIELDS)]
        day, author, address, subject = texts
        at += len(_FIELDS)
        changes = []
        while fields[at]:
            old_mode, new_mode, old, new, _ = fields[at].lstrip("\n:").split()
            changes.append(Change(fields[at + 1], _file_blob(old_mode, old), _file_blob(new_mode, new)))
            at += 2
        at += 1
        times = int(committed_at or 0), int(authored_at or 0)
        yield Revision(commit, parents.split(), *times, day, author, address, subject, changes)


def _file_blob(mode: str, blob: str) -> str:
    """The blob of a plain file, and "" for a link, a submodule or nothing."""
    if mode.startswith("10"):
        return blob
    return ""
