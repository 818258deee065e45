"""Runs workflows under act. Start it through scripts/e2e, which installs the tools and shuts out the network."""

import json
import os
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import pytest
import yaml

from tests.github.fake_api import REPOSITORY, SERVER, TOKEN, FakeGitHub
from tests.github.samples import SCAN_DATE, commit, git, propose, write

ROOT = Path(__file__).resolve().parents[1]
STAND_INS = ROOT / "e2e" / "stand-ins"
OURS = "org/learning-aggregator@v1"
PROMOTE = "org/learning-aggregator/promote@v1"


def pytest_sessionstart():
    if "E2E_STORAGE" not in os.environ or subprocess.check_output(["ip", "route"]):
        pytest.exit("run this suite with scripts/e2e", returncode=2)


@dataclass
class Run:
    succeeded: bool
    log: str
    artifacts: dict  # by name, the text of each file


class Site:
    """A GitHub with its repositories, caches and artifacts. The workflow's own repository is REPOSITORY."""

    def __init__(self, folder, api, action):
        self.folder, self.api, self._action = folder, api, action
        self._runs = count(100)
        self.server = SERVER
        self.path = os.environ["PATH"]

    def push(self, files, repository=REPOSITORY, message="Add the log"):
        clone = self.folder / "repositories" / repository
        for name, text in files.items():
            write(clone / name, text)
        return commit(clone, repository, message)

    def propose(self, files, number=7):
        return propose(self.folder / "repositories" / REPOSITORY, files, number)

    def example(self, name, after=(), before=(), **inputs):
        """Add an example as it is, but for a fixed scan date and runtime, and further inputs and steps around ours."""
        workflow = yaml.safe_load((ROOT / "examples" / name).read_bytes())
        workflow["on"] = workflow.pop(True)  # YAML 1.1 reads `on` as a boolean
        for job in workflow["jobs"].values():
            *_, step = steps = job.get("steps", [{}])
            if step.get("uses") in (OURS, PROMOTE):
                step.setdefault("with", {}).update({"as-of": SCAN_DATE, "runtime": "python", **inputs})
                steps[-1:] = [*before, {**step, "id": "learnings"}, *after]
        self.push({f".github/workflows/{name}": yaml.safe_dump(workflow, sort_keys=False)}, message="Add a workflow")

    @property
    def docker_calls(self):
        record = self.folder / "docker-calls"
        return [json.loads(line) for line in record.read_text().splitlines()] if record.exists() else []

    def publish_image(self):
        """Do what the release workflow does, on github.com."""
        self.server = "https://github.com"
        environ = {**os.environ, "PATH": f"{STAND_INS / 'bin'}:{self.path}", "E2E_STORE": str(self.folder)}
        environ.update(GITHUB_REPOSITORY=OURS.partition("@")[0], GITHUB_SERVER_URL=self.server)
        subprocess.run([self._action / ".github/publish-image"], env=environ, check=True)

    def run(self, event, workflow, payload=None):
        run_id, clone = str(next(self._runs)), self.folder / "repositories" / REPOSITORY
        write(self.folder / "event.json", json.dumps(payload or {}))
        variables = {
            "GITHUB_API_URL": self.api.url,
            "GITHUB_SERVER_URL": self.server,
            "GITHUB_REPOSITORY": REPOSITORY,
            "GITHUB_RUN_ID": run_id,
            "PIP_NO_INDEX": "1",
            "PIP_FIND_LINKS": os.environ["E2E_WHEELS"],
            "PIP_CONFIG_FILE": os.devnull,
            "E2E_STORE": self.folder,
            "E2E_STAND_INS": STAND_INS,
            "E2E_PYTHON": sys.executable,
            "E2E_DOCKER_CALLS": self.folder / "docker-calls",
        }
        command = ["act", event, "-W", f".github/workflows/{workflow}", "-e", self.folder / "event.json"]
        command += ["-P", "ubuntu-latest=-self-hosted", "--action-offline-mode", "--container-daemon-socket", "-"]
        command += ["--no-cache-server", "--cache-server-addr", "127.0.0.1", "--artifact-server-addr", "127.0.0.1"]
        command += ["--no-skip-checkout", "--secret", f"GITHUB_TOKEN={TOKEN}"]
        command += [f"--env={name}={value}" for name, value in variables.items()]
        command += [f"--local-repository={name}={folder}" for name, folder in self._actions().items()]
        environ = {
            **{name: value for name, value in os.environ.items() if name.startswith("E2E_")},
            "PATH": f"{STAND_INS / 'bin'}:{self.path}",
            "HOME": str(self.folder / "home"),
            "ACT_DISABLE_VERSION_CHECK": "1",
        }
        done = subprocess.run(command, cwd=clone, env=environ, text=True, capture_output=True, timeout=900)
        print(done.stdout, done.stderr)
        assert git(clone, "status", "--porcelain") == ""
        artifacts = {
            artifact.name: {str(file.relative_to(artifact)): file.read_text("utf-8") for file in artifact.rglob("*.*")}
            for artifact in (self.folder / "artifacts" / run_id).glob("*")
        }
        return Run(done.returncode == 0, done.stdout, artifacts)

    def _actions(self):
        text = "".join(path.read_text() for path in [ROOT / "action.yml", *(ROOT / "examples").glob("*.yml")])
        used = re.findall(r"uses: actions/([\w-]+)[\w/]*@(\w+)", text)
        return {OURS: self._action, **{f"actions/{name}@{ref}": STAND_INS / name for name, ref in used}}


@pytest.fixture(scope="session")
def action(tmp_path_factory):
    """The action as a runner would download it: the project's files, without what git ignores."""
    copy = tmp_path_factory.mktemp("action")
    for name in git(ROOT, "ls-files", "--cached", "--others", "--exclude-standard", "-z").strip("\0").split("\0"):
        if os.path.lexists(ROOT / name):
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, copy / name, follow_symlinks=False)
    return copy


@pytest.fixture
def site(tmp_path, action):
    with FakeGitHub(tmp_path / "repositories" / REPOSITORY) as api:
        yield Site(tmp_path, api, action)
