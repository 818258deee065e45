import json
import os
import subprocess
from pathlib import Path

import pytest

NAIVE = {
    "message": "Use datetime.now(UTC).",
    "paths": ["**/*.py"],
    "except": ["tests/**"],
    "line": r"datetime\.utcnow\b",
    "examples": {"bad": ["at = datetime.utcnow()"], "good": ["at = datetime.now(UTC)"]},
}
BAD = "at = datetime.utcnow()\n"
FILLER = "".join(f"value_{number} = {number}\n" for number in range(20))


class Project:
    """A repository in the working directory."""

    def __init__(self, cli):
        self.cli = cli
        Path.home().joinpath(".gitconfig").write_text("[user]\nname = Dev\nemail = dev@example.com\n")
        self.git("init", "-q", "-b", "main")

    def git(self, *words, given=None, day=1, check=True):
        time = f"2026-03-{day:02}T12:00:00Z"
        environment = {**os.environ, "GIT_AUTHOR_DATE": time, "GIT_COMMITTER_DATE": time}
        done = subprocess.run(["git", *words], input=given, env=environment, capture_output=True)
        assert not (check and done.returncode), done.stderr
        return done.stdout.decode().strip()

    def write(self, path, content=""):
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        Path(path).write_bytes(content if isinstance(content, bytes) else content.encode())

    def check(self, key="time.naive", **fields):
        fields = {"message": "Do not.", **fields} if fields else NAIVE
        self.write(f".learning-aggregator/checks/{key}.yml", json.dumps(fields))

    def commit(self, message="Work", day=1):
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message, day=day)
        return self.git("rev-parse", "HEAD")

    def found(self, *options):
        code, out, err = self.cli("check", "--format", "json", *options)
        assert code in (0, 1), err
        return json.loads(out)["hits"]

    def hits(self, *options):
        return [hit["location"] for hit in self.found(*options)]

    def hits_in_every_mode(self, message="Work"):
        """The hits of the uncommitted work, which must be the same once it is staged, and once it is committed."""
        found = self.hits()
        self.git("add", "-A")
        assert self.hits("--staged") == found
        commit = self.commit(message)
        assert self.hits("--base", "HEAD~") == found
        assert [hit["location"] for hit in self.found("--history") if hit["commit"] == commit] == found
        assert self.hits() == []
        return found


@pytest.fixture
def project(cli):
    return Project(cli)
