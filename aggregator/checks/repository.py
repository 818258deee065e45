"""What git says of a project: the files that a change touches, and their content.

git is asked only for names and blobs, never for a patch, so its settings, attributes and drivers have no say.
"""

import os
import shutil
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import IO, NamedTuple

from aggregator import git
from aggregator.checks import FOLDER, raw
from aggregator.checks.format import MAX_BYTES, TOO_LARGE
from aggregator.checks.model import Checks, Commit, File
from aggregator.checks.reading import NO_PLAIN_FILE, read_checks
from aggregator.errors import UserError

MAX_FILE_BYTES = 32 * 2**20  # the text of a larger file is not judged
_LOG = ("log", *raw.OPTIONS, "--root", "--no-notes", "--encoding=UTF-8", "--format=%H %cI %aI %P%n%B")
# Over a long history git would fill 96 MiB with old blobs, and map every pack whole.
_IN_LITTLE_MEMORY = (
    *("--no-replace-objects", "-c", "core.deltaBaseCacheLimit=16m"),
    *("-c", "core.packedGitWindowSize=1m", "-c", "core.packedGitLimit=8m"),
)
_PLAIN_INDEX = ("-c", "core.splitIndex=false", "-c", "core.ignoreStat=false")
_IDS_AT_ONCE = 60  # they fit into the smallest pipe, so asking never waits for an answer to be read
_CHUNK = 2**16

# Gives the content of each blob, in turn. It must be read to its end before it is called again.
ReadBlobs = Callable[[Sequence[bytes]], Iterator[bytes]]


class Change(NamedTuple):
    """The files that a commit touches, or that work which is not committed does."""

    files: Sequence[File]
    commit: Commit | None = None
    is_merge: bool = False  # its files are those that differ from every parent


class Repository:
    """The repository of a project whose root may be any folder of the work tree. Other folders' files are left out."""

    def __init__(self, root: Path) -> None:
        self.root = root
        is_shallow, _, prefix = self._run("rev-parse", "--is-shallow-repository", "--show-prefix").partition(b"\n")
        self.is_shallow = is_shallow == b"true"
        self.prefix = os.fsdecode(prefix.removesuffix(b"\n"))  # the root's path from the top, with a final slash

    def commit_of(self, name: str) -> str:
        """The ID of the commit with this name, or "" where there is none."""
        done = git.attempt(self.root, "rev-parse", "--quiet", "--verify", "--end-of-options", f"{name}^{{commit}}")
        return "" if done.returncode else done.stdout.decode().strip()

    @cached_property
    def head(self) -> str:
        """Empty before the first commit."""
        return self.commit_of("HEAD")

    def merge_base(self, one: str, other: str) -> str:
        return git.attempt(self.root, "merge-base", one, other).stdout.decode().strip()

    def messages(self, since: str, until: str) -> str:
        """What the commits say that `until` has and `since` lacks."""
        said = self._run("log", "--no-notes", "--encoding=UTF-8", "--format=%B", f"{since}..{until}", "--")
        return said.decode(errors="replace")

    def adding_commit(self, path: str) -> list[str]:
        """The last of HEAD's first parents that added a file, and then its parents. Empty where none did."""
        adding = ("--first-parent", "--diff-merges=first-parent", "--root", "--no-renames", "--diff-filter=A")
        arguments = ("log", "-1", *adding, "--no-patch", "--format=%H %P", self.head, "--", f":(literal){path}")
        return self._run(*arguments).decode().split() if self.head else []

    def count_commits(self) -> int:
        """How many commits have a change of their own that can be judged."""
        bounds = ("--no-merges", f"--min-parents={int(self.is_shallow)}")
        return int(self._run("rev-list", "--count", *bounds, self.head, "--")) if self.head else 0

    def present_files(self) -> list[str]:
        """The files of the index, and the untracked ones."""
        return _names(self._run("ls-files", "-z", "--cached", "--others", "--exclude-standard"))

    def checks_at(self, commit: str) -> Checks:
        """The checks that a commit has."""
        entries = {}
        for entry in _names(self._run("ls-tree", "-z", "--long", commit, "--", f"{FOLDER}/")):
            fields, _, path = entry.partition("\t")
            entries[path.rpartition("/")[2]] = fields.encode().split()

        with self.blobs() as read:

            def content(name: str) -> bytes:
                mode, _, blob, size = entries[name]
                if not mode.startswith(raw.PLAIN_FILE):
                    raise UserError(NO_PLAIN_FILE)
                if int(size) > MAX_BYTES:
                    raise UserError(TOO_LARGE)
                return b"".join(read([blob]))

            return read_checks(entries, content)

    def file_at(self, commit: str, path: str) -> bytes | None:
        done = git.attempt(self.root, "cat-file", "blob", f"{commit}:./{path}")
        return None if done.returncode else done.stdout

    def between(self, old: str, new: str) -> Change:
        return Change(raw.files_of(self._run("diff-tree", *raw.OPTIONS, old, new, "--"), self.prefix))

    def staged(self) -> Change:
        return self._against_parents("--cached", "--ita-invisible-in-index")

    def uncommitted(self, since: str = "") -> Change:
        """The work tree's change since a commit, or HEAD. A file that was only touched may be among it.

        No file's `after` is a blob. Untracked files go into a copy of the index, so that git sees those that moved.
        """
        untracked = self._run("ls-files", "-z", "-o", "--exclude-standard", "--full-name").split(b"\0")
        empty = self._run("hash-object", "--stdin").strip()
        entries = b"".join(b"100644 %s\t%s\0" % (empty, name) for name in untracked if name[-1:] not in (b"", b"/"))
        with tempfile.TemporaryDirectory() as folder:
            index = Path(folder, "index")
            if (own := self._git_file("index")).exists():
                shutil.copy2(own, index)
            update = (*self._no_filters, *_PLAIN_INDEX, "update-index", "-z", "--index-info")
            git.run(self.root, *update, given=entries, index=index)
            return self._against_parents(since=since, index=index)

    def history(self, pathspecs: Sequence[str], *, net: bool = False) -> Iterator[Change]:
        """Each commit's own change to these paths or, with `net`, the change of each of HEAD's first parents."""
        walk = ("--first-parent",) if net else ("--full-history",)
        return self._log([self.head] if self.head else [], (*walk, "--", *pathspecs), net)

    def whole_changes(self, commits: Sequence[str], *, net: bool = False) -> Iterator[Change]:
        """These commits, in this order. Only with all paths in view does git see every file that moved."""
        return self._log(commits, ("--no-walk=unsorted", "--"), net)

    @contextmanager
    def blobs(self) -> Iterator[ReadBlobs]:
        """A reader of blobs. One that is over the limit is read as empty."""
        with git.process(self.root, *_IN_LITTLE_MEMORY, "cat-file", "--batch") as process:
            questions, answers = process.stdin, process.stdout
            assert questions and answers

            def read(blobs: Sequence[bytes]) -> Iterator[bytes]:
                for start in range(0, len(blobs), _IDS_AT_ONCE):
                    asked = blobs[start : start + _IDS_AT_ONCE]
                    questions.write(b"\n".join(asked) + b"\n")
                    questions.flush()
                    for _ in asked:
                        yield _next_blob(answers)

            yield read

    def _run(self, *arguments: str) -> bytes:
        return git.run(self.root, "--no-replace-objects", *arguments)

    def _git_file(self, name: str) -> Path:
        return self.root / os.fsdecode(self._run("rev-parse", "--git-path", name).removesuffix(b"\n"))

    @cached_property
    def _no_filters(self) -> list[str]:
        """git would run the filter that an attribute names on a file of the work tree, to compare it."""
        names = _names(git.attempt(self.root, "config", "-z", "--name-only", "--get-regexp", r"^filter\.").stdout)
        return [word for name in names for word in ("-c", f"{name}=")]

    def _against_parents(self, *options: str, since: str = "", index: Path | None = None) -> Change:
        """The change against HEAD or, during a merge, what neither side has."""

        def against(parent: str) -> list[File]:
            filters = self._no_filters if index else ()
            arguments = ("--no-replace-objects", *filters, "diff-index", *raw.OPTIONS, *options, parent, "--")
            return raw.files_of(git.run(self.root, *arguments, index=index), self.prefix)

        files = against(since or self.head or self._run("hash-object", "-t", "tree", "--stdin").decode().strip())
        if since or not (merged := self.commit_of("MERGE_HEAD")):
            return Change(files)
        theirs = {file.path: file for file in against(merged)}
        own = []
        for ours in files:
            if other := theirs.get(ours.path):
                status = ours.status if ours.status == other.status else "changed"
                own.append(File(ours.path, status, ours.before + other.before, ours.after))
        return Change(own, is_merge=True)

    def _log(self, starts: Sequence[str], options: Sequence[str], net: bool) -> Iterator[Change]:
        if not starts:
            return
        merges = f"--diff-merges={'first-parent' if net else 'combined'}"
        with git.process(self.root, *_IN_LITTLE_MEMORY, *_LOG, merges, "--stdin", *options) as process:
            assert process.stdin and process.stdout
            process.stdin.write("".join(f"{start}\n" for start in starts).encode())
            process.stdin.close()
            for age, (header, files) in enumerate(raw.records(raw.words_of(process.stdout), self.prefix)):
                first_line, _, message = header.decode(errors="replace").partition("\n")
                name, committed, authored, *parents = first_line.strip().split(" ")
                # What the oldest commit of a shallow clone added is not known.
                if files and (parents or not self.is_shallow):
                    comes_or_goes = any(file.status in ("added", "deleted") for file in files)
                    commit = Commit(name, age, tuple(parents), committed, authored, message, comes_or_goes)
                    yield Change(files, commit, len(parents) > 1 and not net)
            if process.wait():
                raise git.GitError("git cannot read the whole history")


@contextmanager
def opened(root: Path) -> Iterator[Repository]:
    """A project's repository. Whatever git refuses is a `UserError`."""
    try:
        yield Repository(root)
    except git.GitError as error:
        cause = str(error).removeprefix("fatal: ").rstrip(".")
        raise UserError(f"{cause}; checks judge what git has, so run them in a full clone") from None


def _names(output: bytes) -> list[str]:
    return [os.fsdecode(name) for name in output.split(b"\0") if name]


def _next_blob(answers: IO[bytes]) -> bytes:
    header = answers.readline().split()
    if len(header) != 3:
        raise git.GitError("the content of a file is missing, as it is in a partial clone")
    size = int(header[2])
    if size <= MAX_FILE_BYTES:
        content = answers.read(size)
    else:
        content = b""
        for start in range(0, size, _CHUNK):
            answers.read(min(_CHUNK, size - start))
    answers.read(1)
    return content
