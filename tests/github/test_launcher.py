"""The steps before the job. A script stands in for docker; `scripts/e2e` runs a real container and a real install."""

import ast
import csv
import json
import os
import sys

import pytest

from aggregator.github import launcher
from tests.github.fake_api import TOKEN
from tests.github.samples import write

DOCKER = """\
#!{python} -S
import json, os, sys
with open({record!r}, "a") as record:
    print(json.dumps([sys.argv[1:], dict(os.environ)]), file=record)
print(os.environ.get("DOCKER_SAYS", ""))
sys.exit(int(os.environ.get("DOCKER_" + sys.argv[1].upper(), 0)))
"""


@pytest.fixture
def docker(job, tmp_path, monkeypatch):
    """Returns the arguments and environment of each call so far, by subcommand."""
    script, record = tmp_path / "bin" / "docker", tmp_path / "calls"
    write(script, DOCKER.format(python=sys.executable, record=str(record)))
    script.chmod(0o755)
    record.touch()
    job.environ["PATH"] = str(script.parent)
    monkeypatch.setattr(launcher, "CONTAINER_SIGNS", (str(tmp_path / "in-container"),))
    monkeypatch.setattr(sys, "platform", "linux")
    return lambda: {call[0][0]: call for call in map(json.loads, record.read_text().splitlines())}


def values(arguments, flag):
    return [arguments[place + 1] for place, word in enumerate(arguments) if word == flag]


def mounts(arguments):
    """Whether each target is writable."""
    return {row[2].removeprefix("target="): "readonly" not in row for row in csv.reader(values(arguments, "--mount"))}


def test_the_container_is_built_from_the_action_and_run_as_the_runners_user(job, docker):
    job.environ.update(SOME_SECRET="x", HTTPS_PROXY="http://127.0.0.1:1")
    assert job.run(step="launch").status == 0
    (build, build_environ), (run, run_environ) = docker()["build"], docker()["run"]
    assert (build[-1], values(build, "--tag")) == (str(launcher.ACTION), [run[-1]])
    assert values(run, "--user") == [f"{os.getuid()}:{os.getgid()}"]
    assert mounts(run) == {
        str(job.workspace): False,
        str(job.temp / "event.json"): False,
        str(job.temp / "output"): True,
        str(job.temp / "summary"): True,
        str(job.temp / "learning-aggregator/report"): True,
        str(job.temp / "learning-aggregator/state"): True,
    }
    assert set(values(run, "--env")) >= set(job.environ) - {"PATH", "HOME", "SOME_SECRET"}
    assert "SOME_SECRET" not in values(run, "--env")
    assert run_environ["AGGREGATOR_GITHUB_TOKEN"] == TOKEN
    assert TOKEN not in str([run, build, build_environ])


def test_paths_outside_the_workspace_are_mounted_to_be_read(job, docker):
    states = job.temp / 'odd, "states"'
    states.mkdir()
    job.run(step="launch", from_state=f"{states}/*/state.json\n/*\n{job.temp}/missing\n.learnings", report_path="out")
    mounted = mounts(docker()["run"][0])
    assert (mounted[str(states)], mounted[str(job.workspace / "out")], mounted[str(job.workspace)]) == (0, 1, 0)
    assert len(mounted) == 7


def test_a_prebuilt_image_skips_the_build(job, docker):
    job.environ["DOCKER_RUN"] = "1"
    assert job.run(step="launch", image="prebuilt:1").status == 1
    assert list(docker()) == ["run"]
    assert docker()["run"][0][-1] == "prebuilt:1"


@pytest.mark.parametrize(
    ("environ", "cause"),
    [({"DOCKER_BUILD": "1"}, "be built"), ({"DOCKER_RUN": "125"}, "not start"), ({"PATH": "/missing"}, "has none")],
)
def test_dockers_failures_say_what_to_set(job, docker, environ, cause):
    job.environ.update(environ)
    error = job.run(step="launch", runtime="container").error
    assert cause in error
    assert "`runtime: python`" in error


@pytest.mark.parametrize(
    ("environ", "status"),
    [
        ({}, 0),
        ({"AGGREGATOR_RUNTIME": "python"}, 1),
        ({"AGGREGATOR_RUNTIME": "nonsense"}, 0),
        ({"PATH": "/missing"}, 1),
        ({"DOCKER_INFO": "1"}, 1),
        ({"DOCKER_SAYS": "[name=seccomp name=rootless]"}, 1),
    ],
)
def test_an_old_python_is_enough_only_for_the_container(job, docker, monkeypatch, environ, status):
    job.environ.update(environ)
    monkeypatch.setattr(launcher, "LEAST_PYTHON", (9, 0))
    assert job.run(step="probe").status == status


def test_a_job_container_does_not_use_docker(job, docker, monkeypatch, tmp_path):
    (tmp_path / "in-container").touch()
    monkeypatch.setattr(launcher, "LEAST_PYTHON", (9, 0))
    assert (job.run(step="probe").status, docker()) == (1, {})


def test_cache_keys_are_new_for_each_attempt_and_restore_only_their_own_report(job):
    plans = [job.run(step="plan", run_id=7, report_id=name).outputs for name in ("", "7", "api", "api-v2", "api.7")]
    for plan in plans:
        assert [other for other in plans if other["cache-key"].startswith(plan["cache-prefix"])] == [plan]
    again = job.run(step="plan", run_id=7, attempt=2, cache="False", flags=["-S"]).outputs
    assert again["cache-key"] != plans[0]["cache-key"]
    assert (again["cache-prefix"], again["state-file"]) == (plans[0]["cache-prefix"], plans[0]["state-file"])
    assert (plans[0]["cache"], again["cache"]) == ("true", "false")


@pytest.mark.parametrize("module", ["runner", "gate", "plan", "launcher", "../errors", "../../entrypoint"])
def test_the_first_steps_keep_to_the_syntax_of_python_3_9(module):
    source = (launcher.ACTION / "aggregator/github" / f"{module}.py").read_text(encoding="utf-8")
    assert ast.parse(source, feature_version=(3, 9)).body


def test_an_unknown_step_is_refused(job):
    assert "there is no step 'build'" in job.run(step="build").error
