"""Runs git. No other module starts it. The action imports this on the runner's own Python, which may be 3.9."""

from __future__ import annotations

import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

# Reading must neither fetch (as a partial clone would) nor be steered to another repository by a calling hook.
_ENVIRONMENT = {"GIT_ALLOW_PROTOCOL": "none", "GIT_NO_LAZY_FETCH": "1", "GIT_TERMINAL_PROMPT": "0", "LC_ALL": "C"}
_NEVER_INHERITED = (
    *("GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_EXTERNAL_DIFF", "GIT_DIFF_OPTS"),
    *("GIT_LITERAL_PATHSPECS", "GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS"),
)
# Settings that would run a program, or change what is printed. The user's own file is still read, for safe.directory.
_SETTINGS = (
    *("core.fsmonitor=false", f"core.hooksPath={os.devnull}", "log.showSignature=false"),
    *("color.ui=false", "core.quotePath=false", "log.follow=false", "diff.relative=false"),
    *(f"diff.orderFile={os.devnull}", "mailmap.file="),
)


class GitError(Exception):
    """git is missing, or refused, or the history is past a limit. The message is one line."""


class NoHistory(GitError):
    """There is no git, or no repository."""


def attempt(
    folder: Path, *arguments: str, given: bytes = b"", index: Path | None = None
) -> subprocess.CompletedProcess[bytes]:
    """Run git in a folder, whatever its exit status. `given` is its standard input, and `index` a scratch index."""
    environment = _environment() | ({"GIT_INDEX_FILE": str(index)} if index else {})
    try:
        return subprocess.run(_command(folder, arguments), input=given, capture_output=True, env=environment)
    except OSError as error:
        raise NoHistory(f"git cannot be run: {error.strerror}") from None


def run(folder: Path, *arguments: str, given: bytes = b"", index: Path | None = None) -> bytes:
    """What a git command prints. A failure is a `GitError` with the first line of git's own message."""
    done = attempt(folder, *arguments, given=given, index=index)
    if done.returncode:
        message = os.fsdecode(done.stderr).strip().partition("\n")[0].removeprefix("fatal: ")
        raise NoHistory(message) if message.startswith("not a git repository") else GitError(message)
    return done.stdout


@contextmanager
def process(folder: Path, *arguments: str) -> Iterator[subprocess.Popen[bytes]]:
    """A running git with pipes to its input and output, for answers that are read as they come."""
    pipe, command = subprocess.PIPE, _command(folder, arguments)
    try:
        git = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, env=_environment())
    except OSError as error:
        raise NoHistory(f"git cannot be run: {error.strerror}") from None
    with git:
        yield git


def _command(folder: Path, arguments: tuple[str, ...]) -> tuple[str, ...]:
    settings = (word for setting in _SETTINGS for word in ("-c", setting))
    return ("git", "-C", str(folder), *settings, *arguments)


def _environment() -> dict[str, str]:
    inherited = {name: value for name, value in os.environ.items() if name not in _NEVER_INHERITED}
    return inherited | _ENVIRONMENT
