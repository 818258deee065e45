"""A copy of the checkout that may be written to."""

import os
import shutil
from collections.abc import Mapping
from pathlib import Path

from aggregator import git
from aggregator.errors import UserError
from aggregator.github.clone import Clone
from aggregator.github.gitdata import LINK, SUBMODULE, File, GitData
from aggregator.github.runner import Runner

MOST_FETCHED = 300
CHECKOUT_FIX = (
    "check this repository out at the root of the workspace, "
    'with `ref: "${{ github.event.repository.default_branch }}"` and `fetch-depth: 0`'
)
# With these, the copy has each file's bytes as they are committed.
_NO_CONVERSION = "* -text -filter -ident -working-tree-encoding\n"


def copy_checkout(runner: Runner, root: Path, wanted: str) -> str:
    """Put a commit's files, with its history, in a new folder. Returns the commit: `wanted`, if the checkout has it."""
    clone = Clone(runner.workspace)
    try:
        if not clone.exists:  # without git, actions/checkout unpacks an archive
            shutil.copytree(runner.workspace, root, symlinks=True)
            return runner.get("GITHUB_SHA")
        commit = clone.commit(wanted) or clone.commit("HEAD")
        _share_history(clone, root)
        git.run(root, "checkout", "--quiet", "--force", "--detach", commit)
    except (OSError, git.GitError) as error:
        raise UserError(f"cannot copy the checkout: {str(error)[:200]}; {CHECKOUT_FIX}") from None
    return commit


def lay_over(root: Path, files: Mapping[str, File | None], remote: GitData) -> None:
    """Give the copy these files, from GitHub. None removes one."""
    if len(files) > MOST_FETCHED:
        raise UserError(
            f"the checkout lacks {len(files)} changed files, and {MOST_FETCHED} is the limit; {CHECKOUT_FIX}"
        )
    try:
        for path in files:
            _remove(root, path)
        for path, file in files.items():
            if file and file.mode != SUBMODULE:
                _write(root, path, file, remote.content(file))
    except (OSError, ValueError) as error:
        raise UserError(f"cannot bring the copy of the checkout up to date: {error}; {CHECKOUT_FIX}") from None


def _share_history(clone: Clone, root: Path) -> None:
    """Make a repository that reads the clone's objects, and whose history ends where the clone's does."""
    objects, shallow = clone.own_file("objects"), clone.own_file("shallow")
    git.run(root.parent, "init", "--quiet", "--template=", root.name)
    (root / ".git/objects/info/alternates").write_bytes(os.fsencode(objects) + b"\n")
    if shallow.exists():
        shutil.copyfile(shallow, root / ".git/shallow")
    (root / ".git/info").mkdir()
    (root / ".git/info/attributes").write_text(_NO_CONVERSION, encoding="utf-8")


def _place(root: Path, path: str) -> Path:
    """Where a file goes in the copy. No link on the way may lead out of it, or into git's own folder."""
    folder = (root / path).parent.resolve()
    if not folder.is_relative_to(root) or ".git" in (folder / Path(path).name).relative_to(root).parts:
        raise ValueError(f"{path} is no place for a file")
    return folder / Path(path).name


def _remove(root: Path, path: str) -> None:
    file = _place(root, path)
    if file.is_symlink() or file.is_file():
        file.unlink()
    elif file.is_dir():
        shutil.rmtree(file)


def _write(root: Path, path: str, file: File, data: bytes) -> None:
    target = _place(root, path)
    target.parent.mkdir(parents=True, exist_ok=True)
    if file.mode == LINK:
        target.symlink_to(os.fsdecode(data))
    else:
        target.write_bytes(data)
