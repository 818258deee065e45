"""action.yml, the settings, the docs, the examples and the lock file agree."""

import re
import subprocess
import tomllib
from pathlib import Path

import pytest
import yaml
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from aggregator.github.inputs import Options, read_options, read_settings
from aggregator.github.plan import Plan
from aggregator.github.runner import Runner
from tests.github.samples import commit, git

ROOT = Path(__file__).resolve().parents[2]


def read(path):
    return (ROOT / path).read_text(encoding="utf-8")


ACTION = yaml.safe_load(read("action.yml"))
STEPS = {step.get("id"): step for step in ACTION["runs"]["steps"]}


def variable(name):
    return "AGGREGATOR_" + name.upper().replace("-", "_")


def configuration(runner):
    plan = Plan.of(runner)
    return plan, read_settings(runner, plan), read_options(runner)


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
    assert asked == set(ACTION["inputs"])


def test_the_defaults_are_those_of_the_code():
    defaults = {variable(name): str(spec.get("default", "")) for name, spec in ACTION["inputs"].items()}
    assert defaults.pop(variable("github-token")) == "${{ github.token }}"
    assert configuration(Runner(defaults)) == configuration(Runner({}))
    assert configuration(Runner({}))[2] == Options(trigger="local")


def test_every_input_reaches_the_job_and_none_is_pasted_into_a_script():
    for name in ACTION["inputs"]:
        assert STEPS["job"]["env"][variable(name)] == f"${{{{ inputs.{name} }}}}"
    assert not [step for step in ACTION["runs"]["steps"] if "${{" in step.get("run", "")]


@pytest.mark.parametrize(("step_id", "argument"), [("plan", "plan"), ("job", None)])
def test_every_output_that_action_yml_uses_is_set(job, step_id, argument):
    used = set(re.findall(rf"steps\.{step_id}\.outputs\.([\w-]+)", read("action.yml")))
    assert used == set(job.run(step=argument).outputs)


def test_the_docs_list_every_input_with_its_default_and_every_output():
    rows = documented("Inputs")
    assert set(rows) == set(ACTION["inputs"])
    for name, spec in ACTION["inputs"].items():
        assert rows[name] == f"`{spec['default']}`" if "default" in spec else "`" not in rows[name], name
    assert set(documented("Outputs")) == set(ACTION["outputs"])


@pytest.mark.parametrize("path", ["action.yml", ".github/workflows/test.yml", ".github/workflows/release.yml"])
def test_nested_actions_are_pinned_by_commit(path):
    used = re.findall(r"(?m)^[ -]*uses: (.*)", read(path))
    assert used
    assert [each for each in used if not re.fullmatch(r"\./.*|[\w/-]+@[0-9a-f]{40} # v[\d.]+", each)] == []


@pytest.mark.parametrize("name", ["weekly", "pull-request", "monorepo", "organisation", "eval-chain", "gh-aw"])
def test_the_examples_use_real_inputs_and_outputs(name):
    (path,) = (ROOT / "examples").glob(f"{name}.*")
    text = read(path)
    jobs = next(yaml.safe_load_all(text))["jobs"].values()
    ours = [step for job in jobs for step in job.get("steps", []) if "learning-aggregator@" in step.get("uses", "")]
    assert ours
    assert {name for step in ours for name in step["with"]} <= set(ACTION["inputs"])
    assert set(re.findall(r"steps\.learnings\.outputs\.([\w-]+)", text)) <= set(ACTION["outputs"])


def test_the_lock_file_satisfies_the_project_and_names_no_index():
    lock = read("requirements.txt")
    pinned = dict(re.findall(r"(?m)^([\w.-]+)==(\S+).*\\\n +--hash=sha256:", lock))
    for wanted in map(Requirement, tomllib.loads(read("pyproject.toml"))["project"]["dependencies"]):
        assert pinned[canonicalize_name(wanted.name)] in wanted.specifier
    assert "://" not in lock


def test_a_release_moves_its_major_tag_and_never_backwards(tmp_path):
    git(tmp_path, "init", "--quiet", "--bare", "remote")
    (work := tmp_path / "work").mkdir()
    commits = {}
    for tag in ("v1.9.0", "v1.10.0", "v1.11.0-rc1", "v2.0.0"):
        commits[tag] = commit(work, "org/app", tag)
        git(work, "tag", "--annotate", "--message", tag, tag)
    git(work, "remote", "set-url", "origin", str(tmp_path / "remote"))
    script = ["bash", ROOT / ".github/move-major-tag"]
    statuses = [subprocess.run([*script, tag], cwd=work).returncode for tag in ("v1.10.0", "v1.9.0", "v1.11.0-rc1")]
    assert statuses == [0, 0, 2]
    assert git(tmp_path / "remote", "show-ref") == f"{commits['v1.10.0']} refs/tags/v1"
