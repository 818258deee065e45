"""The repository's commits, trees, files and branches, through the REST API."""

import base64
import hashlib
from collections.abc import Mapping, Sequence
from typing import NamedTuple
from urllib.parse import quote

from msgspec import Struct

from aggregator.errors import UserError
from aggregator.github.client import Client

PLAIN_FILE = "100644"
EXECUTABLE = "100755"
LINK = "120000"
SUBMODULE = "160000"


class File(NamedTuple):
    """What a tree holds at a path that is no folder."""

    mode: str
    sha: str


class Difference(NamedTuple):
    """One path in two trees. None stands for no file."""

    old: File | None
    new: File | None


class _Object(Struct):
    sha: str


class Commit(Struct):
    sha: str
    message: str
    tree: _Object
    parents: list[_Object]


class _Ref(Struct):
    object: _Object


class _Item(Struct):
    path: str
    mode: str
    type: str
    sha: str


class _Tree(Struct):
    tree: list[_Item]
    truncated: bool = False


class _Blob(Struct):
    content: str


def blob_sha(data: bytes) -> str:
    """The name that git gives to a file with this content."""
    return hashlib.sha1(b"blob %d\0" % len(data) + data, usedforsecurity=False).hexdigest()


class GitData:
    """Git's objects never change, so each is fetched once. Writing one twice does no harm."""

    def __init__(self, client: Client, repository_path: str) -> None:
        self._client = client
        self._path = f"{repository_path}/git"
        self._commits: dict[str, Commit] = {}
        self._trees: dict[str, list[_Item]] = {}
        self._blobs: dict[str, bytes] = {}

    def head(self, branch: str) -> str | None:
        """The commit that a branch is at now, or None where there is no such branch."""
        ref = self._client.find(f"{self._path}/ref/heads/{quote(branch)}", _Ref)
        if ref is None:
            return None
        return ref.object.sha

    def commit(self, sha: str) -> Commit:
        if sha not in self._commits:
            self._commits[sha] = self._client.get(f"{self._path}/commits/{sha}", Commit)
        return self._commits[sha]

    def content(self, file: File) -> bytes:
        if file.sha not in self._blobs:
            blob = self._client.get(f"{self._path}/blobs/{file.sha}", _Blob)
            try:
                data = base64.b64decode(blob.content)
            except ValueError:
                data = b""
            if blob_sha(data) != file.sha:
                raise UserError(f"the file {file.sha} arrived damaged; check any proxy, then re-run the job")
            self._blobs[file.sha] = data
        return self._blobs[file.sha]

    def file(self, commit: str, path: str) -> File | None:
        """What a commit has at a path."""
        folder: str | None = self.commit(commit).tree.sha
        *folders, name = path.split("/")
        for part in folders:
            folder = self._list(folder)[1].get(part)
        return self._list(folder)[0].get(name)

    def differences(self, old_commit: str, new_commit: str) -> dict[str, Difference]:
        """The files in which two commits differ, by path. Folders that are the same in both are not read."""
        if old_commit == new_commit:
            return {}
        return self._compare(self.commit(old_commit).tree.sha, self.commit(new_commit).tree.sha, "")

    def write_file(self, data: bytes, mode: str) -> File:
        content = {"content": base64.b64encode(data).decode(), "encoding": "base64"}
        sha = self._client.create(f"{self._path}/blobs", content, _Object).sha
        self._blobs[sha] = data
        return File(mode, sha)

    def write_commit(self, message: str, parents: Sequence[str], files: Mapping[str, File | None]) -> str:
        """A new commit that has its last parent's files, but for these. None removes one."""
        tree = self.commit(parents[-1]).tree.sha
        if files:
            content = {"base_tree": tree, "tree": [_tree_item(path, file) for path, file in files.items()]}
            tree = self._client.create(f"{self._path}/trees", content, _Object).sha
        commit = {"message": message, "tree": tree, "parents": list(parents)}
        return self._client.create(f"{self._path}/commits", commit, _Object).sha

    def create_branch(self, branch: str, sha: str) -> None:
        self._client.create(f"{self._path}/refs", {"ref": f"refs/heads/{branch}", "sha": sha}, _Ref)

    def advance_branch(self, branch: str, sha: str) -> None:
        """Move a branch forward. GitHub refuses where that would drop a commit that someone has pushed since."""
        self._client.patch(f"{self._path}/refs/heads/{quote(branch)}", {"sha": sha, "force": False}, _Ref)

    def _compare(self, old_tree: str | None, new_tree: str | None, prefix: str) -> dict[str, Difference]:
        old_files, old_folders = self._list(old_tree)
        new_files, new_folders = self._list(new_tree)
        found = {}
        for name in sorted(old_files | new_files):
            if old_files.get(name) != new_files.get(name):
                found[prefix + name] = Difference(old_files.get(name), new_files.get(name))
        for name in sorted(old_folders | new_folders):
            if old_folders.get(name) != new_folders.get(name):
                found |= self._compare(old_folders.get(name), new_folders.get(name), f"{prefix}{name}/")
        return found

    def _list(self, tree: str | None) -> tuple[dict[str, File], dict[str, str]]:
        """The files and the folders of one tree, by name. None stands for an empty tree."""
        if tree is None:
            return {}, {}
        if tree not in self._trees:
            answer = self._client.get(f"{self._path}/trees/{tree}", _Tree)
            if answer.truncated:
                raise UserError("a folder has more files than GitHub lists; run `learning-aggregator` in a clone")
            self._trees[tree] = answer.tree
        files, folders = {}, {}
        for item in self._trees[tree]:
            if item.type == "tree":
                folders[item.path] = item.sha
            else:
                files[item.path] = File(item.mode, item.sha)
        return files, folders


def _tree_item(path: str, file: File | None) -> dict[str, str | None]:
    if file is None:
        return {"path": path, "mode": PLAIN_FILE, "type": "blob", "sha": None}
    kind = "commit" if file.mode == SUBMODULE else "blob"
    return {"path": path, "mode": file.mode, "type": kind, "sha": file.sha}
