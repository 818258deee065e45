"""The hooks and the store of the first release go on working when the package is replaced under them."""

import json
import shutil
import subprocess
import sys
import venv
from pathlib import Path

import pytest

from tests.instincts.support import Agent, transcript, write_lines

FIRST_RELEASE = "ee6558d"
ROOT = Path(__file__).parents[2]


class Environment:
    """A virtual environment with the first release in it, which borrows its dependencies from this one."""

    def __init__(self, folder):
        archive = subprocess.run(["git", "archive", FIRST_RELEASE, "aggregator"], cwd=ROOT, capture_output=True)
        if archive.returncode:
            pytest.skip(f"this checkout's history does not reach back to {FIRST_RELEASE}")
        venv.create(folder, symlinks=True)
        self.python = folder / "bin/python"
        [self.packages] = folder.glob("lib/*/site-packages")
        borrowed = [entry for entry in sys.path if entry.endswith("-packages")]
        (self.packages / "dependencies.pth").write_text("\n".join(borrowed))
        subprocess.run(["tar", "-x", "-C", self.packages], input=archive.stdout, check=True)

    def upgrade(self):
        shutil.rmtree(self.packages / "aggregator")
        shutil.copytree(ROOT / "aggregator", self.packages / "aggregator")

    def pos(self, *arguments):
        command = [self.python, "-I", "-m", "aggregator.instincts", *arguments]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def test_hooks_and_store_survive_an_upgrade(tmp_path, settings):
    environment = Environment(tmp_path / "venv")
    environment.pos("install")
    assert "--agent" not in environment.pos("install", "--help")
    old_hooks = json.loads(settings.read_text())["hooks"]

    def send(payload):
        command = old_hooks[payload["hook_event_name"]][0]["hooks"][0]["command"]
        return subprocess.run(command, shell=True, input=json.dumps(payload), capture_output=True, text=True).stdout

    agent = Agent(tmp_path / "app", send)

    def pos(*arguments):
        return environment.pos(*arguments, "--project", agent.root, "--as-of", agent.today)

    def sessions_by_instinct():
        return {item["name"]: item["observations"] for item in json.loads(pos("list", "--json"))}

    agent.hits_errcheck(3)
    before = sessions_by_instinct()
    assert before["lint-errcheck"] == 3
    # This session's calls are still only in the log when the upgrade comes.
    agent.begin()
    agent.fails("make lint", "pkg/state.go:41:12: Error return value is not checked (errcheck)")

    environment.upgrade()

    learned = write_lines(tmp_path / "learned.jsonl", transcript(agent.sent[:-1]))
    assert pos("import", learned).startswith("Learned from 0 tool calls")
    agent.edits("pkg/state.go")
    agent.runs("make lint", "0 issues.")
    agent.stop()
    after = sessions_by_instinct()
    assert after.keys() >= before.keys()
    assert after["lint-errcheck"] == 4
    agent.begin()
    assert "errcheck" in agent.start()

    past = write_lines(tmp_path / "past.jsonl", transcript(agent.sent))
    pos("import", past)
    assert sessions_by_instinct() == after

    status = pos("status")
    assert "installing again would add SubagentStart" in status
    assert "Problem" not in status
    assert "Hook error" not in status
    environment.pos("install")
    assert "installing again" not in pos("status")
    assert {len(entries) for entries in json.loads(settings.read_text())["hooks"].values()} == {1}
