"""Inputs in; files, summary, outputs and annotations out."""

import json
from pathlib import Path

import jsonschema
import pytest
import yaml

from tests.github.fake_api import SERVER
from tests.github.samples import commit, entry, git, ready

ROOT = Path(__file__).resolve().parents[2]


def artifact(step):
    return {Path(line).name: Path(line) for line in step.outputs["artifact-files"].splitlines()}


def snapshot(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def test_a_run_leaves_a_valid_report_a_summary_and_outputs_and_the_workspace_as_it_was(job):
    before = snapshot(job.workspace)
    step = job.run("push", run_id=8812, flags=[])
    files = artifact(step)
    assert sorted(files) == ["gap-report.json", "gap-report.md", "gap-report.yaml"]
    document = yaml.safe_load(files["gap-report.yaml"].read_bytes())
    jsonschema.validate(document, json.loads((ROOT / "schema/gap-report.schema.json").read_bytes()))
    assert document == json.loads(files["gap-report.json"].read_bytes())
    assert step.report["source"] == {"run_id": "8812", "trigger": "push", "scan_date": "2026-04-01"}
    assert step.summary.startswith("**1 problem is ready for a rule.**")
    assert f"`gap-report` artifact of [this run]({SERVER}/org/app/actions/runs/8812)" in step.summary
    assert json.loads(step.outputs["eval-candidates"]) == step.report["promotion_ready"]
    expected = {"ran": "true", "promotion-ready-total": "1", "followup-required": "true", "artifact-name": "gap-report"}
    assert step.outputs.items() >= expected.items()
    assert snapshot(job.workspace) == before


@pytest.mark.parametrize(("given", "written"), [("out", "out/gap-report.yaml"), (".out/gaps.yml", ".out/gaps.yml")])
def test_report_path_is_a_folder_or_the_yaml_file(job, given, written):
    step = job.run("push", report_path=given, cache_path="kept")
    assert step.outputs["report-path"] == str(job.workspace / written)
    assert (job.workspace / written).with_suffix(".md").is_file()
    assert json.loads((job.workspace / "kept/state.json").read_bytes())["aggregation_schema"] == "provenance-v1"


def test_the_state_changes_no_report_file(job):
    first = {name: path.read_bytes() for name, path in artifact(job.run(run_id=1)).items()}
    job.log(ready("db.lock"))
    job.run(run_id=2)
    job.log(ready())
    assert {name: path.read_bytes() for name, path in artifact(job.run(run_id=1)).items()} == first


def test_the_options_of_report_are_inputs(job):
    job.log(ready("db.lock", 4), "packages/api/.learnings/LEARNINGS.md")
    assert job.run("push", path=".learnings\npackages/*/.learnings\n").outputs["promotion-ready-total"] == "2"
    assert job.run("push", min_recurrence=4).outputs["promotion-ready-total"] == "0"


def test_the_settings_file_applies_where_an_input_is_empty(job):
    job.log("min-recurrence: 4\n", ".learning-aggregator.yml")
    assert job.run("push", min_recurrence="").outputs["promotion-ready-total"] == "0"
    assert job.run("push", min_recurrence=3).outputs["promotion-ready-total"] == "1"


def test_discover_reads_the_other_usual_places(job):
    job.log(
        "# Lessons\n\n- Always run the linter before a commit.\n- Never force a push to main.\n", "tasks/lessons.md"
    )
    assert "5 entries" in job.run("push").summary
    assert "5 entries" not in job.run("push", discover="false").summary


def test_fail_on_fails_the_step_after_the_post(job, api):
    step = job.run(fail_on="ready")
    assert (step.status, len(api.issues), step.outputs["delivered"]) == (1, 1, "true")
    assert "`fail-on: ready` matched" in step.annotations("error")[0]


@pytest.mark.parametrize(
    ("name", "value", "fix"),
    [
        ("issue_mode", "replace", "new, update"),
        ("issue_number", "#12", "a whole number of 1 or more"),
        ("post", "maybe", "true, false"),
        ("boxes", "maybe", "auto, true, false"),
        ("guess_rules", "maybe", "true, false"),
        ("cache", "yes", "true, false"),
        ("runtime", "docker", "auto, container, python"),
        ("trigger", "Weekly run", "schedule, workflow_dispatch, issue_comment"),
        ("lineage", "svn", "declared, git"),
        ("fail_on", "always", "never, ready, followup"),
        ("as_of", "yesterday", "2026-04-01"),
        ("bot_login", "@my app", "my-app[bot]"),
        ("artifact_name", "reports/gaps", "use none, or a name"),
        ("state_artifact", "gap-report", "a name of its own"),
        ("report_path", "a\nb", "one path"),
    ],
)
def test_an_invalid_input_is_named_with_what_is_allowed(job, api, name, value, fix):
    error = job.run(**{name: value}).error
    assert f"input {name.replace('_', '-')} " in error
    assert fix in error
    assert not api.calls


def test_a_report_path_that_cannot_be_written_is_refused(job):
    assert "cannot write" in job.run(report_path=".learnings/LEARNINGS.md/out").error


def test_a_missing_workspace_is_refused(job):
    job.environ["GITHUB_WORKSPACE"] = str(job.temp / "missing")
    assert "GITHUB_WORKSPACE" in job.run().error


def test_artifact_names_carry_the_report_id(job):
    step = job.run("push", report_id="api", state_artifact="state")
    assert (step.outputs["artifact-name"], step.outputs["state-artifact"]) == ("gap-report-api", "state-api")
    step = job.run("push", report_id="api", artifact_name="none")
    assert (step.outputs["artifact-name"], step.outputs["state-artifact"]) == ("", "")
    assert "artifact" not in step.summary


def test_the_footer_says_how_to_get_this_version_of_the_commands(job):
    job.environ.update(ACTION_REPOSITORY="fork/learning-aggregator", ACTION_REF="v1.2.3")
    assert f"`pipx install git+{SERVER}/fork/learning-aggregator@v1.2.3`" in job.run("push").summary


def test_the_keys_patch_is_in_the_artifact_and_applies(job):
    same = "The migration deadlocks on the invoices table during deploy"
    repeated = "".join(entry(n, day=f"2026-03-0{n}", summary=f"{same} ({n})") for n in (1, 2, 3))
    job.log(repeated + "".join(entry(n) for n in range(4, 12)))
    commit(job.workspace, "org/app")
    step = job.run("push")
    assert step.report["scan"]["entries_with_pattern_key"] == 0
    git(job.workspace, "apply", str(artifact(step)["keys.patch"]))
    again = job.run("push")
    assert again.report["scan"]["entries_with_pattern_key"] == 3
    assert "keys.patch" not in artifact(again)


def test_a_rule_that_did_not_work_opens_an_issue(job, api):
    promoted = entry(1, "db.lock", day="2026-02-01", status="promoted", count=4)
    job.log(promoted)
    job.run()
    assert not api.issues
    job.log(promoted + entry(2, "db.lock", day="2026-03-01", status="resolved"))
    job.run()
    assert "seen once since it was promoted on 2026-02-01" in api.issues[0]["body"]


def test_diagnostics_become_annotations_where_nothing_is_posted(job):
    job.log("".join(entry(n, extra="- Recurrence-Count: lots\n") for n in range(12)), ".learnings/a,b%.md")
    step = job.run("pull_request")
    warnings = step.annotations("warning")
    assert len(warnings) == 10
    assert warnings[0].startswith("::warning file=.learnings/a%2Cb%25.md,line=")
    assert ",title=bad-count::" in warnings[0]
    assert "2 more diagnostics" in step.annotations("notice")[0]
    assert not job.run("schedule").annotations("warning")


def test_a_missing_folder_is_pointed_out_on_every_event(job):
    step = job.run("schedule", path="notes")
    assert step.annotations("warning")[0].startswith("::warning title=no-logs::notes")
    assert "**no-logs**" in step.summary.partition("<details>")[0]


def test_workflow_commands_in_logs_and_file_names_stay_text(job, api):
    command = "::stop-commands::x ##[error]y %0A::error::z"
    entries = (entry(n, "k##[error]z", task=f"T{n}", summary=f"{command} {n}", status=command) for n in range(3))
    job.log("".join(entries), ".learnings/a\n::error::b ##[error]c.md")
    api.add_pull_request()
    step = job.run("pull_request", issue_number=1, flags=[])
    assert step.annotations("warning")
    assert all(line.startswith(("learning-aggregator: ", "::warning ")) for line in step.log.splitlines())
    assert "##[" not in step.log + step.summary + "".join(step.outputs.values()) + api.comments[0]["body"]
    assert json.loads(step.outputs["eval-candidates"])[0]["pattern_key"] == "k##[error]z"


@pytest.mark.parametrize("name", ["path", "evals_path", "report_path", "cache_path"])
@pytest.mark.parametrize("value", ["x" * 300, "/" + "x" * 300, "x/" * 2500], ids=["long", "absolute", "deep"])
def test_a_path_that_no_system_takes_gives_a_report_or_a_refusal(job, name, value):
    step = job.run("push", **{name: value})
    assert step.outputs.get("ran") == "true" or step.error


def test_a_folder_whose_name_grows_when_it_is_escaped_is_reported(job):
    job.log(ready("db.lock", 4) + entry(9, extra="- Recurrence-Count: lots\n"), ".learnings/" + "\x01" * 200 + "/a.md")
    step = job.run("push")
    assert (step.outputs["promotion-ready-total"], len(step.annotations("warning"))) == ("2", 1)


def test_thousands_of_findings_fit_every_limit(job, api):
    job.log("".join(entry(n, f"area.key{n}", task="T1, T2", count=3, summary=f"{n} 错😀" * 9) for n in range(5000)))
    step = job.run()
    assert (step.status, step.outputs["promotion-ready-total"]) == (0, "5000")
    assert 60_000 < len(api.issues[0]["body"].encode()) <= 65_536
    assert 950_000 < len(step.summary.encode()) <= 2**20
    assert len(f"CANDIDATES={step.outputs['eval-candidates']}".encode()) < 2**17
    assert f"room for {len(json.loads(step.outputs['eval-candidates']))} of 5000" in step.annotations("notice")[0]
    assert artifact(step)["gap-report.md"].read_text(encoding="utf-8").count("```sh") >= 5000


def test_saved_states_merge_into_one_issue_that_links_each_repository(job, api):
    commits, states = {}, job.temp / "states"
    for name, log in {"api": entry(1, "db.lock", task="T1", count=2), "web": entry(2, "db.lock", task="T2")}.items():
        job.environ["GITHUB_WORKSPACE"] = str(workspace := job.workspace / name)
        job.log(log, f"{name}/.learnings/LEARNINGS.md")
        commits[name] = commit(workspace, f"org/{name}")
        assert job.run(post="false", cache_path=states / name).outputs["promotion-ready-total"] == "0"
    job.environ["GITHUB_WORKSPACE"] = str(job.temp)
    step = job.run(from_state="states")
    assert step.outputs["promotion-ready-total"] == "1"
    assert "[ ]" not in api.issues[0]["body"]
    assert "(cd org/web && learning-aggregator promote db.lock" in api.issues[0]["body"]
    for name, sha in commits.items():
        assert f"({SERVER}/org/{name}/blob/{sha}/.learnings/LEARNINGS.md?plain=1#L1)" in api.issues[0]["body"]
