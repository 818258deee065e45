"""A copy of the checkout that may be written to, and what git does for it."""

import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Mapping
from pathlib import Path

from aggregator.errors import UserError
from aggregator.github.gitdata import LINK, SUBMODULE, File, GitData
from aggregator.github.runner import Runner

MOST_FETCHED = 300
CHECKOUT_FIX = (
    "check this repository out at the root of the workspace, "
    'with `ref: "${{ github.event.repository.default_branch }}"` and `fetch-depth: 0`'
)
# With these, the copy has each file's bytes as they are committed.
_NO_CONVERSION = "* -text -filter -ident -working-tree-encoding\n"
_MARKER_SIZE = 41
_CONFLICT_OVER_OLD_LINES = re.compile(rb"^\|{%d} .*\n(?!={%d})" % (_MARKER_SIZE, _MARKER_SIZE), re.MULTILINE)


def copy_checkout(runner: Runner, root: Path) -> str:
    """Put the checkout's files, with its history, in a new folder. Returns the commit that they are from."""
    if not os.path.lexists(runner.workspace / ".git"):  # without git, actions/checkout unpacks an archive
        try:
            shutil.copytree(runner.workspace, root, symlinks=True)
        except OSError as error:
            raise UserError(f"cannot copy the checkout: {str(error)[:200]}; {CHECKOUT_FIX}") from None
        return runner.get("GITHUB_SHA")
    commit = _output(runner.workspace, "rev-parse", "--verify", "HEAD")
    _output(root.parent, "clone", "--quiet", "--shared", "--no-checkout", "--", str(runner.workspace), str(root))
    (root / ".git" / "info").mkdir(exist_ok=True)
    (root / ".git" / "info" / "attributes").write_text(_NO_CONVERSION, encoding="utf-8")
    _output(root, "checkout", "--quiet", "--force", "--detach", commit)
    return commit


def lay_over(root: Path, files: Mapping[str, File | None], git: GitData) -> None:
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
                _write(root, path, file, git.content(file))
    except (OSError, ValueError) as error:
        raise UserError(f"cannot bring the copy of the checkout up to date: {error}; {CHECKOUT_FIX}") from None


def is_ancestor(folder: Path, commit: str, descendant: str) -> bool:
    """Whether the history at hand shows that one commit leads to another."""
    if commit == descendant:
        return True
    if not os.path.lexists(folder / ".git"):
        return False
    return _git(folder, "merge-base", "--is-ancestor", commit, descendant).returncode == 0


def merge_texts(first: bytes, base: bytes, second: bytes) -> bytes | None:
    """Both sides' changes to `base`, or None where they changed the same lines.

    Where both only added lines at one place, as happens at the end of a log, those of `first` go first.
    """
    with tempfile.TemporaryDirectory() as name:
        folder, texts = Path(name), {"first": first, "base": base, "second": second}
        for file, text in texts.items():
            (folder / file).write_bytes(text)
        merge = ["merge-file", "--stdout", "--diff3"]
        marked = _git(folder, *merge, f"--marker-size={_MARKER_SIZE}", *texts)
        is_binary = marked.returncode > 127  # lower numbers count conflicts
        if is_binary or _CONFLICT_OVER_OLD_LINES.search(marked.stdout):
            return None
        return _git(folder, *merge, "--union", *texts).stdout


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


def _output(folder: Path, *arguments: str) -> str:
    done = _git(folder, *arguments)
    if done.returncode:
        cause = done.stderr.decode(errors="replace").strip().partition("\n")[0]
        raise UserError(f"cannot copy the checkout: {cause}; {CHECKOUT_FIX}")
    return done.stdout.decode().strip()


def _git(folder: Path, *arguments: str) -> subprocess.CompletedProcess[bytes]:
    try:
        return subprocess.run(["git", *arguments], cwd=folder, capture_output=True, check=False)
    except OSError as error:
        raise UserError(f"cannot run git: {error.strerror}; install it in the job") from None
