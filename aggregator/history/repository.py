"""Reads a repository's history through a few git processes, whatever the number of commits."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import date
from functools import cached_property, partial
from pathlib import Path
from typing import IO, NamedTuple

from aggregator import git
from aggregator.git import GitError
from aggregator.lessons.files import MAX_FILE_BYTES
from aggregator.model import UNIX_EPOCH, Moment, Progress

MAX_COMMITS = 500_000
_MAX_MOVES = 5
_FIELDS = ("%H", "%P", "%ct", "%at", "%ad", "%cd", "%aN", "%aE", "%s", "%b")
# Each option that a user's git settings could change is spelled out.
_LOG = (
    *("log", "--full-history", "--date-order", "--diff-merges=first-parent", "--root"),
    *("--raw", "-z", "--no-renames", "--no-abbrev", "--no-notes"),
    *("--encoding=UTF-8", "--date=short", "--format=%x00" + "%x00".join(_FIELDS)),
)
_RENAMES = ("diff-tree", "--stdin", "--no-commit-id", "-r", "-z", "-M", "-l1000", "--diff-filter=R", "--name-status")
_REVERT = re.compile(r"\W*(?:\w+(?:\(\S*\))?!?: *)?(?:revert(?:s|ed|ing)?|undo|roll ?back|back ?out)\b", re.IGNORECASE)
_REVERTED_COMMIT = re.compile(r"This reverts commit ([0-9a-f]{40,64})")
_SECONDS_IN_A_DAY = 86_400

# Gives the content of the object with this name.
ReadObject = Callable[[str], bytes]


class Change(NamedTuple):
    """A file that a commit changed, with its blob before and after ("" for none)."""

    path: str
    old: str
    new: str


class Revision(NamedTuple):
    """A commit, with its changes against its first parent.

    The edge of a shallow clone has no author, day or moment, since it stands for all the commits before it.
    """

    id: str
    parents: list[str]
    changes: list[Change]
    committed_at: int  # Unix time
    day: str = ""  # the author's, as YYYY-MM-DD
    moment: Moment | None = None  # when it was authored, unless its clock was plainly wrong
    committed: Moment | None = None  # when it was made, which a rebase or a squash renews
    author: str = ""
    address: str = ""
    subject: str = ""
    reverts: tuple[str, ...] = ()  # the commits that its message says it reverts

    @property
    def is_edge(self) -> bool:
        return bool(self.id) and not self.day

    @property
    def is_revert(self) -> bool:
        return _REVERT.match(self.subject[:100]) is not None


class FileHistory(NamedTuple):
    """The commits that changed some files, or files that were moved into them."""

    revisions: dict[str, Revision]  # by commit ID, each before its parents
    moved_to: dict[str, str]  # a later name for each earlier one

    def last_name(self, path: str) -> str:
        for _ in self.moved_to:
            path = self.moved_to.get(path, path)
        return path


def literal(path: str) -> str:
    """The pathspec of one file or folder."""
    return f":(literal){path}"


class Repository:
    """One work tree's history."""

    def __init__(self, top: Path, progress: Progress) -> None:
        self.top = top
        self._progress = progress

    @cached_property
    def parents(self) -> dict[str, list[str]]:
        """The parents of HEAD, which comes first, and of each of its ancestors. Empty before the first commit."""
        parents = {}
        self._progress("listing the commits")
        listed = self._run("rev-list", "--parents", f"--max-count={MAX_COMMITS + 1}", "--ignore-missing", "HEAD", "--")
        for line in listed.splitlines():
            commit, *others = line.split()
            parents[commit] = others
        if len(parents) > MAX_COMMITS:
            raise GitError(f"the history is over the limit of {MAX_COMMITS:,} commits")
        return parents

    def history(self, pathspecs: Iterable[str], is_wanted: Callable[[str], bool], read: ReadObject) -> FileHistory:
        """The history of the wanted files among those that the pathspecs match."""
        history = FileHistory({}, {})
        for _ in range(_MAX_MOVES if self.parents else 0):
            self._progress(f"looking through {len(self.parents):,} commits")
            output = self._run(*_LOG, "HEAD", "--", *pathspecs, *map(literal, history.moved_to))
            revisions = list(_parse_log(output, lambda path: path in history.moved_to or is_wanted(path)))
            history.revisions.clear()
            history.revisions.update((each.id, _without_edge(each, read)) for each in revisions)
            if not (moves := self._moves(revisions)):
                break
            history.moved_to.update(moves)
        return history

    def _moves(self, revisions: list[Revision]) -> dict[str, str]:
        """The old and new name of each file that these commits seem to add, but moved from a path not yet followed."""
        pairs = "".join(f"{each.id} {each.parents[0]}\n" for each in revisions if _adds_a_file(each))
        if not pairs:
            return {}
        changed = {change.path for each in revisions for change in each.changes}
        # A partial clone may lack some other file that git would compare. The moves that it found until then stand.
        done = git.attempt(self.top, *_RENAMES, "--", ":(icase)*.md", ":(icase)*.txt", given=pairs.encode())
        # Each rename is three fields: its score, the old path and the new path.
        fields = os.fsdecode(done.stdout).split("\0")
        renames = zip(fields[1::3], fields[2::3], strict=False)
        return {old: new for old, new in renames if new in changed and old not in changed}

    def _run(self, *arguments: str) -> str:
        return os.fsdecode(git.run(self.top, *arguments))

    @contextmanager
    def objects(self) -> Iterator[ReadObject]:
        """A function that gives an object's content, all from one process."""
        with git.process(self.top, "cat-file", "--batch") as batch:
            assert batch.stdin and batch.stdout
            yield partial(_read_object, batch.stdin, batch.stdout)


def _without_edge(revision: Revision, read: ReadObject) -> Revision:
    """At the edge of a shallow clone, git shows a commit as if it had no parents, and had written everything."""
    if revision.parents or b"\nparent " not in read(revision.id).partition(b"\n\n")[0]:
        return revision
    return Revision(revision.id, [], revision.changes, revision.committed_at)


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


def _parse_log(output: str, is_wanted: Callable[[str], bool]) -> Iterator[Revision]:
    """The commits in the output of `_LOG`. Each is an empty field, its own fields, and two fields for each file."""
    fields = output.split("\0")
    at = 1
    while at + len(_FIELDS) < len(fields):
        commit, parents, committed_at, authored_at, day, committed_on, *texts, body = fields[at : at + len(_FIELDS)]
        at += len(_FIELDS)
        changes = []
        while fields[at]:
            old_mode, new_mode, old, new, _ = fields[at].lstrip("\n:").split()
            if is_wanted(fields[at + 1]):
                changes.append(Change(fields[at + 1], _file_blob(old_mode, old), _file_blob(new_mode, new)))
            at += 2
        at += 1
        author, address, subject = texts
        yield Revision(
            id=commit,
            parents=parents.split(),
            changes=changes,
            committed_at=int(committed_at or 0),
            day=day,
            moment=_moment(day, authored_at),
            committed=_moment(committed_on, committed_at),
            author=author,
            address=address,
            subject=subject,
            reverts=tuple(_REVERTED_COMMIT.findall(body)),
        )


def _moment(day: str, unix_time: str) -> Moment | None:
    """None where the clock was plainly wrong."""
    if len(day) != len("YYYY-MM-DD") or not "1971" < day < "3000":
        return None
    ordinal, instant = date.fromisoformat(day).toordinal(), UNIX_EPOCH + int(unix_time)
    if abs(instant // _SECONDS_IN_A_DAY - ordinal) > 1:
        return None
    return Moment(ordinal, instant)


def _file_blob(mode: str, blob: str) -> str:
    """The blob of a plain file, and "" for a link, a submodule or nothing."""
    if mode.startswith("10"):
        return blob
    return ""
