"""Both action files, the settings, the docs, the examples and the lock file agree."""

import os
import re
import shutil
import subprocess
import tomllib
from pathlib import Path

import pytest
import yaml
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from aggregator.github.inputs import Options, connect, read_options, read_settings
from aggregator.github.plan import Plan
from aggregator.github.runner import Runner
from aggregator.settings_schema import SettingsSchema
from tests.github.samples import commit, git, write

ROOT = Path(__file__).resolve().parents[2]


def read(path):
    return (ROOT / path).read_text(encoding="utf-8")


ACTION = yaml.safe_load(read("action.yml"))
PROMOTE = yaml.safe_load(read("promote/action.yml"))
EXAMPLES = {path.stem: next(yaml.safe_load_all(read(path))) for path in (ROOT / "examples").glob("*.yml")}
EXAMPLES["gh-aw"] = next(yaml.safe_load_all(read("examples/gh-aw.md")))


def variable(name):
    return "AGGREGATOR_" + name.upper().replace("-", "_")


def configuration(runner):
    plan = Plan.of(runner)
    return plan, read_settings(runner, ROOT), read_options(runner)


def documented(heading):
    """The second cell of each row under a heading, by the name in the first."""
    section = read("docs/action.md").partition(f"\n## {heading}\n")[2].partition("\n## ")[0]
    return dict(re.findall(r"(?m)^\| `([\w-]+)` \| ?(.*?) ?\|", section))


def test_the_inputs_are_those_that_the_code_reads():
    asked = set()

    class Recorder(Runner):
        def input(self, name, default=""):
            asked.add(name.replace("_", "-"))
            return default

    configuration(Recorder({}))
    connect(Recorder({}))
    assert asked == set(ACTION["inputs"])


def test_the_defaults_are_those_of_the_code():
    defaults = {variable(name): str(spec.get("default", "")) for name, spec in ACTION["inputs"].items()}
    assert defaults.pop(variable("github-token")) == "${{ github.token }}"
    assert configuration(Runner(defaults)) == configuration(Runner({}))
    assert configuration(Runner({}))[2] == Options(trigger="local")


def test_no_input_hides_the_settings_file_and_both_actions_scan_alike():
    options = {name.replace("_", "-") for name in SettingsSchema().fields}
    assert not [name for name in options if "default" in ACTION["inputs"][name]]
    for name in options - {"from-state", "cache-path", "fail-on"}:
        assert PROMOTE["inputs"][name] == ACTION["inputs"][name]


@pytest.mark.parametrize("action", [ACTION, PROMOTE], ids=["main", "promote"])
def test_every_input_reaches_the_job_and_none_is_pasted_into_a_script(action):
    (step,) = (step for step in action["runs"]["steps"] if step.get("id") == "job")
    for name in action["inputs"]:
        assert step["env"][variable(name)] == f"${{{{ inputs.{name} }}}}"
    assert not [step for step in action["runs"]["steps"] if "${{" in step.get("run", "")]


@pytest.mark.parametrize(("step_id", "argument"), [("plan", "plan"), ("job", "")])
def test_every_output_that_action_yml_uses_is_set(job, step_id, argument):
    used = set(re.findall(rf"steps\.{step_id}\.outputs\.([\w-]+)", read("action.yml")))
    assert used - {"check-hits"} == set(job.run(step=argument).outputs)  # that one is set on a pull request


def test_the_docs_list_every_input_with_its_default_and_every_output():
    rows = documented("Inputs")
    assert set(rows) == set(ACTION["inputs"])
    for name, spec in ACTION["inputs"].items():
        if "default" in spec:
            assert rows[name] == f"`{spec['default']}`"
    assert set(documented("Outputs")) == set(ACTION["outputs"])


@pytest.mark.parametrize(
    "path", ["action.yml", "promote/action.yml", ".github/workflows/test.yml", ".github/workflows/release.yml"]
)
def test_nested_actions_are_pinned_by_commit(path):
    used = re.findall(r"(?m)^[ -]*uses: (.*)", read(path))
    assert used
    assert [each for each in used if not re.fullmatch(r"\./.*|[\w/-]+@[0-9a-f]{40} # v[\d.]+", each)] == []


@pytest.mark.parametrize("name", sorted(set(EXAMPLES) - {"eval-creator", "review"}))
def test_the_examples_use_real_inputs_and_outputs_and_fetch_all_history(name):
    actions = {"org/learning-aggregator@v1": ACTION, "org/learning-aggregator/promote@v1": PROMOTE}
    jobs = [job["steps"] for job in EXAMPLES[name]["jobs"].values() if "steps" in job]
    assert jobs
    for first, ours in jobs:
        given = set(ours.get("with", ()))
        assert given <= set(actions[ours["uses"]]["inputs"]) - {"lineage", "discover"}
        assert "from-state" in given or first["with"]["fetch-depth"] == 0
    assert set(re.findall(r"steps\.learnings\.outputs\.([\w-]+)", str(EXAMPLES[name]))) <= set(ACTION["outputs"])


def test_no_two_examples_share_a_time_or_a_concurrency_group_and_no_decision_waits_in_one():
    times, groups = [], []
    for workflow in EXAMPLES.values():
        times += [each["cron"] for each in workflow[True].get("schedule", [])]  # YAML 1.1 reads `on` as a boolean
        parts = [workflow, *workflow["jobs"].values()]
        groups += [str(part["concurrency"]) for part in parts if "concurrency" in part]
        if "promote" in workflow["jobs"]:
            assert "concurrency" not in {*workflow, *workflow["jobs"]["promote"]}
    assert len(set(times)) == len(times) > 1
    assert len(set(groups)) == len(groups) > 1


def test_the_lock_file_satisfies_the_project_with_its_extra_for_code_and_names_no_index():
    lock = read("requirements.txt")
    pinned = dict(re.findall(r"(?m)^([\w.-]+)==(\S+).*\\\n +--hash=sha256:", lock))
    project = tomllib.loads(read("pyproject.toml"))["project"]
    for wanted in map(Requirement, [*project["dependencies"], *project["optional-dependencies"]["code"]]):
        assert pinned[canonicalize_name(wanted.name)] in wanted.specifier
    assert "://" not in lock


@pytest.fixture
def release(tmp_path):
    """Releases a version from a clone whose tests exit with a given status. Returns the script's, and origin's tags."""
    git(tmp_path, "init", "--quiet", "--bare", "remote")
    work = tmp_path / "work"
    (work / "scripts").mkdir(parents=True)
    shutil.copy(ROOT / "scripts/release", work / "scripts")

    def run(version, tests=0, push=True):
        write(work / "aggregator/__init__.py", f'__version__ = "{version}"\n')
        write(work / "scripts/test", f"#!/bin/sh\nexit {tests}\n")
        (work / "scripts/test").chmod(0o755)
        commit(work, "org/app", version)
        git(work, "remote", "set-url", "origin", str(tmp_path / "remote"))
        if push:
            git(work, "push", "--quiet", "origin", "main")
        status = subprocess.run([work / "scripts/release"], env={"PATH": os.environ["PATH"]}).returncode
        tags = git(tmp_path / "remote", "tag", "--format=%(refname:short) %(subject)")
        return status, dict(line.split() for line in tags.splitlines())

    return run


def test_a_release_pushes_its_tag_and_moves_the_major_one_but_never_backwards(release):
    assert release("1.9.0") == (0, {"v1": "1.9.0", "v1.9.0": "1.9.0"})
    assert release("1.10.0")[1]["v1"] == "1.10.0"
    assert release("1.9.1") == (0, {"v1": "1.10.0", "v1.9.0": "1.9.0", "v1.9.1": "1.9.1", "v1.10.0": "1.10.0"})
    assert release("1.10.0")[0] == 2


def test_nothing_is_released_that_is_unfinished_untested_or_not_pushed(release):
    assert release("1.0.0rc1") == (2, {})
    assert release("1.0.0", tests=1) == (1, {})
    assert release("1.0.0", push=False) == (2, {})
