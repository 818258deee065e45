"""Asks git about a folder that the workflow checked out, which may have little history or none."""

from __future__ import annotations

import os
import re
from pathlib import Path
from urllib.parse import urlsplit

from aggregator import git

_REMOTE = re.compile(r"(?:\w+://)?(?:[^/]*@)?(?P<host>[^/:]+)(?::\d+)?[:/](?P<name>[\w.-]+/[\w.-]+?)(?:\.git)?/?")


class Clone:
    """A folder that may be the top of a clone. What git cannot say is empty."""

    def __init__(self, top: Path) -> None:
        self.top = top
        self.exists = os.path.lexists(top / ".git")

    def ask(self, *arguments: str) -> str:
        """What a git command prints, or "" where it fails."""
        if not self.exists:
            return ""
        try:
            return git.run(self.top, *arguments).decode(errors="replace").strip()
        except git.GitError:
            return ""

    def repository(self, server_url: str) -> str:
        """The OWNER/NAME that it was cloned from, if that is on this server."""
        remote = _REMOTE.fullmatch(self.ask("config", "remote.origin.url"))
        return remote["name"] if remote and remote["host"].lower() == urlsplit(server_url).hostname else ""

    def commit(self, name: str) -> str:
        """The commit that a name stands for, if the clone has it."""
        return self.ask("rev-parse", "--verify", "--quiet", "--end-of-options", f"{name}^{{commit}}")

    def merge_base(self, one: str, other: str) -> str:
        return self.ask("merge-base", "--end-of-options", one, other)

    def parents(self, commit: str) -> list[str]:
        """The commit's parents, even those that a shallow clone lacks."""
        headers = self.ask("cat-file", "commit", commit).partition("\n\n")[0].split("\n")
        return [line.removeprefix("parent ") for line in headers if line.startswith("parent ")]

    def own_file(self, name: str) -> Path:
        """Where git keeps one of its own files or folders. A failure is a `GitError`."""
        return self.top / os.fsdecode(git.run(self.top, "rev-parse", "--git-path", name)).removesuffix("\n")
