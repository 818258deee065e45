"""Which paths git ignores."""

import os
from collections.abc import Iterable
from pathlib import Path

from aggregator import git


def ignored(root: Path, paths: Iterable[str]) -> set[str]:
    """Those of these paths below the root that `git add` would pass over. There are none where git cannot tell."""
    given = b"".join(os.fsencode(f"./{path}\0") for path in dict.fromkeys(paths) if not _is_beyond_a_link(root, path))
    if not given:
        return set()
    try:
        # A repository's own settings could name a program for git to run while it reads the index.
        found = git.attempt(root, "-c", "core.fsmonitor=false", "check-ignore", "--stdin", "-z", given=given).stdout
    except git.GitError:
        return set()
    return {os.fsdecode(path).removeprefix("./") for path in found.split(b"\0") if path}


def _is_beyond_a_link(root: Path, path: str) -> bool:
    """git stops at such a path, and says nothing of those after it."""
    folder = (Path(os.path.realpath(root)) / path).parent
    return Path(os.path.realpath(folder)) != folder
