"""The steps before the job. A script stands in for docker; `scripts/e2e` runs a real container and a real install."""

import ast
import csv
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from aggregator.github import container, environment
from aggregator.github.plan import ACTION
from tests.github.fake_api import TOKEN
from tests.github.samples import comment_event, write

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
    monkeypatch.setattr(container, "CONTAINER_SIGNS", (str(tmp_path / "in-container"),))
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
    assert (build[-1], values(build, "--tag")) == (str(ACTION), [run[-1]])
    assert values(run, "--user") == [f"{os.getuid()}:{os.getgid()}"]
    assert mounts(run) == {
        str(job.workspace): False,
        str(job.temp / "event.json"): False,
        str(job.temp / "learning-aggregator/config/git/config"): False,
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
    assert len(mounted) == 8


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


@pytest.fixture
def old_python(monkeypatch):
    """The Python runtime then ends in a refusal, which shows that it was chosen, without an install."""
    monkeypatch.setattr(environment, "LEAST_PYTHON", (9, 0))


@pytest.mark.parametrize(
    ("inputs", "status"),
    [({}, 1), ({"runtime": "python"}, 1), ({"runtime": "container"}, 0), ({"image": "x"}, 0), ({"runtime": "no"}, 0)],
)
def test_an_old_python_is_enough_only_where_the_container_is_certain(job, docker, old_python, inputs, status):
    assert job.run(step="probe", **inputs).status == status


@pytest.mark.parametrize(
    "environ",
    [
        {"PATH": "/missing"},
        {"DOCKER_INFO": "1"},
        {"DOCKER_SAYS": "[name=seccomp name=rootless]"},
        {"DOCKER_BUILD": "1"},
    ],
)
def test_auto_takes_python_where_docker_cannot_serve_or_the_build_fails(job, docker, old_python, environ):
    job.environ.update(environ)
    assert "no Python 3.11" in job.run(step="launch").error
    assert "run" not in docker()


def test_a_job_container_does_not_use_docker(job, docker, old_python, tmp_path):
    (tmp_path / "in-container").touch()
    assert "no Python 3.11" in job.run(step="launch").error
    assert docker() == {}


@pytest.mark.parametrize(
    ("environ", "calls"),
    [
        ({}, ["info", "pull", "image", "run"]),
        ({"DOCKER_PULL": "1"}, ["info", "pull", "build", "run"]),
        ({"DOCKER_SAYS": "0" * 64}, ["info", "pull", "image", "build", "run"]),
        ({"GITHUB_SERVER_URL": "https://github.example.com"}, ["info", "build", "run"]),
        ({"ACTION_REPOSITORY": ""}, ["info", "build", "run"]),
    ],
    ids=["published", "not published", "other code", "another server", "a local action"],
)
def test_a_published_image_is_used_only_where_it_was_built_from_this_code(job, docker, environ, calls):
    digest = container.source_digest()
    job.environ.update(GITHUB_SERVER_URL="https://github.com", ACTION_REPOSITORY="Fork/Action", DOCKER_SAYS=digest)
    job.environ.update(environ)
    assert job.run(step="launch").status == 0
    assert list(docker()) == calls
    assert docker()["run"][0][-1].startswith(f"ghcr.io/fork/action:{digest}-") == ("build" not in calls)
    assert TOKEN not in str([call for name, call in docker().items() if name != "run"])


def test_the_digest_changes_with_every_file_of_the_image_and_with_no_other(tmp_path):
    allowed = re.findall(r"(?m)^!(.*)", (ACTION / ".dockerignore").read_text())
    assert sorted(container.SOURCES) == sorted([*allowed, "Dockerfile"])
    names = ["Dockerfile", "entrypoint.py", "requirements.txt", "aggregator/a/b.py", "schema/x.json"]
    digests = set()
    for text in ("one", "two"):
        for name in names:
            write(tmp_path / name, text)
            digests.add(container.source_digest(tmp_path))
    assert len(digests) == 2 * len(names)
    for name in ("README.md", "aggregator/__pycache__/b.pyc"):
        write(tmp_path / name, "x")
    assert container.source_digest(tmp_path) in digests


def test_the_promote_action_starts_its_own_job(job, docker):
    job.run("issue_comment", comment_event("/aggregate-learnings promote x"), step="promote launch", image="mine")
    assert docker()["run"][0][-2:] == ["mine", "promote"]


@pytest.mark.parametrize("variable", ["XDG_CONFIG_HOME", "GIT_CONFIG_GLOBAL"])
def test_git_trusts_the_workspace_through_a_global_file_and_keeps_the_users_own(job, docker, tmp_path, variable):
    write(own := tmp_path / "own" / "git" / "config", "[safe]\ndirectory = /theirs\n")
    job.environ[variable] = str({"XDG_CONFIG_HOME": own.parents[1], "GIT_CONFIG_GLOBAL": own}[variable])
    job.environ["GITHUB_WORKSPACE"] = workspace = str(tmp_path / 'a "b" #c\\d')
    job.run(step="launch", image="mine")
    environ = {**docker()["run"][1], "PATH": os.environ["PATH"]}
    asked = ["git", "config", "--global", "--includes", "--get-all", "safe.directory"]
    assert {workspace, "/theirs"} <= set(subprocess.check_output(asked, env=environ, text=True).splitlines())


@pytest.mark.parametrize("event", ["issue_comment", "issues", "workflow_run", "pull_request_target", "discussion"])
def test_events_that_may_not_write_the_cache_only_restore_it(job, event):
    outputs = job.run(event, comment_event(), step="plan").outputs
    assert (outputs["cache"], outputs["save-cache"]) == ("true", "false")
    assert job.run("schedule", step="plan").outputs["save-cache"] == "true"


def test_the_start_script_passes_over_a_python_that_does_not_start(job, tmp_path):
    write(broken := tmp_path / "broken" / "bin" / "python3", "#!/bin/sh\necho GLIBC_2.38 not found >&2; exit 1\n")
    broken.chmod(0o755)
    environ = {**job.environ, "PATH": f"{broken.parent}:{os.environ['PATH']}", "CACHED_PYTHON": str(broken)}

    def start(**more):
        command = ["bash", ACTION / "aggregator/github/start.sh", "plan"]
        return subprocess.run(command, env={**environ, **more}, text=True, capture_output=True)

    assert start(DOWNLOADED_PYTHON=sys.executable).returncode == 0
    refused = start()
    assert (refused.returncode, "apt-get install --yes python3-venv" in refused.stdout) == (2, True)


def test_cache_keys_are_new_for_each_attempt_and_restore_only_their_own_report(job):
    plans = [job.run(step="plan", run_id=7, report_id=name).outputs for name in ("", "7", "api", "api-v2", "api.7")]
    for plan in plans:
        assert [other for other in plans if other["cache-key"].startswith(plan["cache-prefix"])] == [plan]
    again = job.run(step="plan", run_id=7, attempt=2, cache="False", flags=["-S"]).outputs
    assert again["cache-key"] != plans[0]["cache-key"]
    assert (again["cache-prefix"], again["state-file"]) == (plans[0]["cache-prefix"], plans[0]["state-file"])
    assert (plans[0]["cache"], again["cache"]) == ("true", "false")


def test_the_first_steps_keep_to_the_standard_library_and_the_syntax_of_python_3_9():
    listing = "import entrypoint, sys; print(*(getattr(m, '__file__', '') for m in sys.modules.values()), sep='\\n')"
    files = subprocess.check_output([sys.executable, "-S", "-c", listing], cwd=ACTION, text=True).splitlines()
    ours = [Path(file) for file in files if file.startswith(str(ACTION))]
    assert len(ours) > 5
    for file in ours:
        source = file.read_text(encoding="utf-8")
        nodes = ast.walk(ast.parse(source, feature_version=(3, 9)))
        annotations = [getattr(node, name, None) for node in nodes for name in ("annotation", "returns")]
        unions = [each for each in annotations if isinstance(each, ast.BinOp)]  # 3.9 cannot evaluate `int | None`
        assert not unions or "from __future__ import annotations" in source, file


def test_an_unknown_step_is_refused(job):
    assert "there is no step 'build'" in job.run(step="build").error
