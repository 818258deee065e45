"""Reads a repository's history through a few git processes, whatever the number of commits."""

import os
import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from aggregator.logs.files import MAX_FILE_BYTES

_MAX_MOVES = 5
# Reading must neither fetch (as a partial clone would) nor be steered to another repository by a calling hook.
_ENVIRONMENT = {"GIT_ALLOW_PROTOCOL": "none", "GIT_NO_LAZY_FETCH": "1", "GIT_TERMINAL_PROMPT": "0", "LC_ALL": "C"}
_INHERITED_NEVER = ("GIT_DIR", "GIT_WORK_TREE", "GIT_LITERAL_PATHSPECS", "GIT_GLOB_PATHSPECS")
_LOG = (
    *(
        "-c",
        "log.follow=false",
        "log",
        "--first-parent",
        "--diff-merges=first-parent",
        "--root",
        "--reverse",
        "--raw",
        "--no-renames",
    ),
    *("--no-abbrev", "--no-show-signature", "--no-color", "--no-notes", "--encoding=UTF-8", "-z", "--date=short"),
    "--format=%x00%H%x00%P%x00%ct%x00%ad%x00%aN%x00%aE%x00%s",
)


class GitError(Exception):
    """git is missing, or refused; the message is its first line."""


class Change(NamedTuple):
    """A file that a commit changed, with its blob before and after ("" for none)."""

    path: str
    old: str
    new: str


class Revision(NamedTuple):
    """A commit on the first-parent line."""

    id: str
    parents: list[str]
    time: int
    day: str
    author: str
    address: str
    subject: str
    changes: list[Change]


def work_tree(file: Path) -> Path | None:
    """The root of the work tree that holds a file."""
    return next((folder for folder in file.parents if os.path.lexists(folder / ".git")), None)


class Repository:
    """One work tree's history."""

    def __init__(self, root: Path) -> None:
        self.command = ("git", "-C", str(root))
        self.environment = {k: v for k, v in os.environ.items() if k not in _INHERITED_NEVER} | _ENVIRONMENT

    def _run(self, *arguments: str, text: str = "") -> str:
        try:
            done = subprocess.run(
                (*self.command, *arguments), input=os.fsencode(text), capture_output=True, env=self.environment
            )
        except OSError as error:
            raise GitError(f"git cannot be run: {error.strerror}") from None
        if done.returncode:
            raise GitError(os.fsdecode(done.stderr).strip().partition("\n")[0])
        return os.fsdecode(done.stdout)

    def has_commits(self) -> bool:
        return bool(self._run("rev-list", "--max-count=1", "--ignore-missing", "HEAD", "--"))

    def revisions(self, paths: set[str]) -> list[Revision]:
        """The commits that changed these paths, or files that were moved into them, oldest first."""
        for _ in range(_MAX_MOVES):
            found = list(_revisions(self._run(*_LOG, "HEAD", "--", *(f":(literal){path}" for path in sorted(paths)))))
            if not (earlier := self._moved_from(found) - paths):
                break
            paths = paths | earlier
        return found

    def _moved_from(self, revisions: list[Revision]) -> set[str]:
        """The old names, not yet followed, of files that these commits seem to add."""
        adding = [each for each in revisions if each.parents and not all(change.old for change in each.changes)]
        if not adding:
            return set()
        changed = {change.path for each in revisions for change in each.changes}
        pairs = "".join(f"{each.id} {each.parents[0]}\n" for each in adding)
        options = ("--stdin", "--no-commit-id", "-r", "-z", "-M", "--diff-filter=R", "--name-status")
        parts = self._run("diff-tree", *options, "--", ":(icase)*.md", text=pairs).split("\0")
        return {old for old, new in zip(parts[1::3], parts[2::3], strict=True) if new in changed} - changed

    @contextmanager
    def objects(self) -> Iterator[Callable[[str], bytes]]:
        """A function that gives an object's content, all from one process."""
        pipe = subprocess.PIPE
        command = (*self.command, "cat-file", "--batch")
        with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, env=self.environment) as git:

            def read(name: str) -> bytes:
                assert git.stdin and git.stdout
                with suppress(BrokenPipeError):
                    os.write(git.stdin.fileno(), f"{name}\n".encode())
                size = git.stdout.readline().rpartition(b" ")[2].strip()
                if not size.isdigit():
                    raise GitError(f"object {name[:12]} is not in this clone, which may be a partial one")
                if int(size) > MAX_FILE_BYTES:
                    raise GitError(f"object {name[:12]} is over the limit of {MAX_FILE_BYTES >> 20} MiB a file")
                content: bytes = git.stdout.read(int(size))
                git.stdout.read(1)
                return content

            yield read


def _revisions(output: str) -> Iterator[Revision]:
    """Parse `git log -z --raw`: an empty field, seven of the commit, then two for each file."""
    parts = output.split("\0")
    at = 0
    while at + 7 < len(parts):
        commit, parents, time, day, author, address, subject = parts[at + 1 : at + 8]
        at += 8
        changes = []
        while parts[at]:
            old_mode, new_mode, old, new, _ = parts[at].lstrip("\n:").split()
            changes.append(Change(parts[at + 1], old * old_mode.startswith("10"), new * new_mode.startswith("10")))
            at += 2
        yield Revision(commit, parents.split(), int(time or 0), day, author, address, subject, changes)
