"""A workflow job in a temporary folder, whose steps call entrypoint.py."""

import json
import os
import re
import subprocess
import sys
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import pytest
import yaml

import entrypoint
from aggregator.github.client import Client, Timing
from aggregator.github.runner import Runner
from tests.github import samples
from tests.github.fake_api import REPOSITORY, SERVER, TOKEN, FakeGitHub


@dataclass
class Step:
    status: int
    log: str
    outputs: dict
    summary: str

    @property
    def report(self):
        return yaml.safe_load(Path(self.outputs["report-path"]).read_bytes())["learning_aggregator_ci"]

    def annotations(self, level):
        return [line for line in self.log.splitlines() if line.startswith(f"::{level} ")]

    @property
    def error(self):
        """The one error of a step that was refused."""
        assert self.status == 2, self.log
        (error,) = self.annotations("error")
        return error


class Job:
    def __init__(self, folder, api, capfd):
        self.workspace, self.temp = folder / "workspace", folder / "temp"
        self.temp.mkdir()
        self.log(samples.ready())
        self._capfd = capfd
        self.waits = []  # the seconds that the client would have slept, on a clock that stands still at 1,000
        self.timing = Timing(backoff=0, sleep=self.waits.append, now=lambda: 1000.0)
        self._runs = count(100)
        self.environ = {
            "PATH": os.environ["PATH"],
            "HOME": str(folder),
            "GITHUB_API_URL": api.url,
            "GITHUB_SERVER_URL": SERVER,
            "GITHUB_REPOSITORY": REPOSITORY,
            "GITHUB_SHA": "5" * 40,
            "GITHUB_REF_NAME": "main",
            "GITHUB_WORKSPACE": str(self.workspace),
            "GITHUB_EVENT_PATH": str(self.temp / "event.json"),
            "GITHUB_OUTPUT": str(self.temp / "output"),
            "GITHUB_STEP_SUMMARY": str(self.temp / "summary"),
            "RUNNER_TEMP": str(self.temp),
            "AGGREGATOR_GITHUB_TOKEN": TOKEN,
            "AGGREGATOR_AS_OF": samples.SCAN_DATE,
        }

    def log(self, text, path=".learnings/LEARNINGS.md"):
        samples.write(self.workspace / path, text)

    def run(self, event="schedule", payload=None, *, step="", run_id=None, attempt=1, flags=None, **inputs):
        """One step of a new run, or of `run_id` again. With interpreter `flags`, it is a process of its own."""
        environ = {
            **self.environ,
            "GITHUB_EVENT_NAME": event,
            "GITHUB_RUN_ID": str(run_id or next(self._runs)),
            "GITHUB_RUN_ATTEMPT": str(attempt),
            **{f"AGGREGATOR_{name.upper()}": str(value) for name, value in inputs.items()},
        }
        for name, text in {"event.json": json.dumps(payload or {}), "output": "", "summary": ""}.items():
            (self.temp / name).write_text(text)
        arguments = step.split()
        if flags is None:
            runner = Runner(environ)
            client = Client(runner.api_url, runner.input("github-token"), runner.log, self.timing)
            status = entrypoint.main(arguments, environ, client)
        else:
            status = subprocess.run([sys.executable, *flags, entrypoint.__file__, *arguments], env=environ).returncode
        log = "".join(self._capfd.readouterr())
        assert TOKEN not in log
        assert "Traceback" not in log
        written = (self.temp / "output").read_text(encoding="utf-8")
        outputs = {name: value for name, _, value in re.findall(r"(?ms)^([\w-]+)<<(\w+)\n(.*?)\n\2$", written)}
        return Step(status, log, outputs, (self.temp / "summary").read_text(encoding="utf-8"))


@pytest.fixture
def api(tmp_path):
    with FakeGitHub(tmp_path / "origin") as fake:
        yield fake


@pytest.fixture
def waits(job):
    return job.waits


@pytest.fixture
def job(tmp_path, api, capfd, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    return Job(tmp_path, api, capfd)
