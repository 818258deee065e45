"""The examples, with the real action.yml."""

import json
import os
import re
import shutil
import subprocess

import pytest
import yaml

from tests.github.fake_api import SERVER, Fault
from tests.github.samples import SCAN_DATE, check, comment_event, commit, entry, ready, tick, write

LOG = ".learnings/LEARNINGS.md"
SHOW_OUTPUTS = {
    "if": "always()",
    "env": {
        "RAN": "${{ steps.learnings.outputs.ran }}",
        "URL": "${{ steps.learnings.outputs.comment-url }}",
        "CANDIDATES": "${{ steps.learnings.outputs.eval-candidates }}",
    },
    "run": 'echo "ran=$RAN url=$URL candidates=${CANDIDATES:0:2}"',
}


def report(run, artifact="gap-report"):
    return yaml.safe_load(run.artifacts[artifact]["gap-report.yaml"])["learning_aggregator_ci"]


def test_scheduled_runs_restore_the_cache_and_leave_one_issue(site):
    site.push({LOG: ready()})
    site.example("weekly.yml", [SHOW_OUTPUTS])
    first, second = site.run("schedule", "weekly.yml"), site.run("schedule", "weekly.yml")
    assert first.succeeded and second.succeeded
    assert "Cache restored" not in first.log
    assert "Cache restored from key: learning-aggregator-provenance-v1.100.1" in second.log
    assert site.api.writes == ["issues/create"]
    assert f"ran=true url={site.api.issues[0]['html_url']} candidates=[{{" in second.log
    assert sorted(second.artifacts["gap-report"]) == ["gap-report.json", "gap-report.md", "gap-report.yaml"]

    site.push({LOG: ready() + ready("db.lock", 4)})
    assert site.run("schedule", "weekly.yml").succeeded
    (issue,) = site.api.open_issues
    assert "**`db.lock`** **new**" in issue["body"]
    assert "**`api.page_size`** ·" in issue["body"]
    assert not site.docker_calls


def test_from_a_scheduled_issue_through_a_tick_and_a_merge_to_a_rule_that_is_watched(site):
    rule = "Always clamp the page size to 100."
    site.push({LOG: ready(rule=rule) + ready("db.lock", 4), "CLAUDE.md": "# Ours\n", ".evals/cases/.gitkeep": ""})
    site.example("weekly.yml")
    assert site.run("schedule", "weekly.yml").succeeded
    (issue,) = site.api.issues
    assert "Tick a box" in issue["body"]

    event = tick(issue, "promote api.page_size")
    ticked = site.run("issues", "weekly.yml", event)
    assert ticked.succeeded
    assert not ticked.artifacts  # the job that reports did not start
    (pull,) = site.api.pulls
    assert rule in pull["body"]
    assert pull["html_url"] in site.api.comments[0]["body"]

    comment = comment_event("/aggregate-learnings promote db.lock\nTake locks in one order.")
    assert site.run("issue_comment", "weekly.yml", comment).succeeded
    assert (len(site.api.pulls), len(site.api.comments), pull["title"]) == (1, 2, "chore: promote 2 findings")

    site.api.merge(pull)
    after = site.run("schedule", "weekly.yml")
    assert after.succeeded
    assert not site.api.open_issues
    watched = {pattern["pattern_key"]: pattern for pattern in report(after)["history"]}
    assert {key: pattern["rule_outcome"] for key, pattern in watched.items()} == dict.fromkeys(
        ("api.page_size", "db.lock"), "too_early"
    )
    assert watched["api.page_size"]["existing_rule"]["location"].startswith("CLAUDE.md:")
    assert not any(pattern.get("eval_candidate") for pattern in watched.values())


def test_a_released_image_is_pulled_and_makes_the_pull_request(site):
    site.push({LOG: ready(rule="Always clamp the page size to 100.")})
    site.example("weekly.yml", runtime="container")
    site.api.add_issue()
    site.publish_image()
    run = site.run("issue_comment", "weekly.yml", comment_event("/aggregate-learnings promote api.page_size"))
    assert run.succeeded
    assert [call[0] for call in site.docker_calls] == ["pull", "image", "run"]
    assert "clamp the page size" in site.api.pulls[0]["body"]


def test_the_image_is_built_from_the_dockerfile_and_answers_the_slash_command(site):
    log = ""
    for number in (1, 2, 3):  # no Task-ID: only git, in the container, can prove two tasks
        log += entry(number, "db.lock", day=f"2026-03-2{number}")
        site.push({LOG: log}, message=f"Fix a lock (#{number})")
    site.example("weekly.yml", [SHOW_OUTPUTS], runtime="container")
    site.api.add_issue()

    ignored = site.run("issue_comment", "weekly.yml", comment_event("/aggregate-learnings is a command"))
    assert ignored.succeeded
    assert "ran=false url= candidates=[]" in ignored.log
    assert (site.docker_calls, site.api.calls, ignored.artifacts) == ([], [], {})

    asked = site.run("issue_comment", "weekly.yml", comment_event())
    assert asked.succeeded
    assert [call[0] for call in site.docker_calls] == ["build", "run"]
    assert report(asked)["promotion_ready"][0]["distinct_tasks"] == 3
    (comment,) = site.api.comments
    assert "Scanned `main` at" in comment["body"]
    assert not list(site.folder.glob("caches/*/*"))


def test_a_failed_post_fails_the_job_and_keeps_the_artifact_and_outputs(site):
    site.push({LOG: ready()})
    site.example("weekly.yml", [SHOW_OUTPUTS], runtime="auto", image="learning-aggregator:prebuilt")
    site.api.faults["issues/create"] = Fault(403, "Resource not accessible by integration")
    run = site.run("workflow_dispatch", "weekly.yml")
    assert not run.succeeded
    assert "issues: write" in run.log
    assert "ran=true url= candidates=[{" in run.log
    assert report(run)["summary"]["promotion_ready_total"] == 1
    assert [call[0] for call in site.docker_calls] == ["run"]


def test_a_job_that_can_run_neither_its_own_python_nor_the_runners_gets_a_private_one(site):
    write(broken := site.folder / "tool-cache" / "bin" / "python3", "#!/bin/sh\nexit 127\n")
    broken.chmod(0o755)
    site.path = f"{broken.parent}:{site.path}"
    site.push({LOG: ready()})
    # As in a job container, the checkout belongs to another user.
    site.example("weekly.yml", before=[{"run": "chown -R 1001 ."}])
    run = site.run("schedule", "weekly.yml")
    assert run.succeeded
    assert run.log.count("Downloaded a Python") == 1
    assert report(run)["diagnostics"] == []
    assert len(site.api.issues) == 1


def test_the_chain_drafts_a_case_and_stops_once_it_is_committed(site):
    rule = 'Say "no" to {braces}: $(id) `id` ${{ github.token }}'
    site.push({LOG: ready() + entry(4, "api.page_size", extra=f"\n### Suggested Action\n{rule}\n")})
    site.example("eval-chain.yml")
    site.example("eval-creator.yml")
    run = site.run("workflow_dispatch", "eval-chain.yml")
    assert run.succeeded
    drafts = run.artifacts["eval-drafts"]
    (name,) = set(drafts) - {"EVAL_INDEX.md"}
    front = next(yaml.safe_load_all(drafts[name]))
    assert (f"cases/{front['id']}.md", front["pattern-key"], len(front["source"])) == (name, "api.page_size", 4)
    assert front["promoted-rule"] == rule
    assert f"|\n| {front['id']} | api.page_size | {rule} |" in drafts["EVAL_INDEX.md"]
    assert not site.api.calls

    site.push({f".evals/{path}": text for path, text in drafts.items()})
    again = site.run("workflow_dispatch", "eval-chain.yml")
    assert again.succeeded
    assert list(again.artifacts) == ["gap-report"]

    site.push({".learnings/ERRORS.md": entry(5, "db.lock", status="promoted"), "app.py": "x = 1\n"})
    site.push({".learning-aggregator/checks/db.lock.yml": check()})
    drafts = site.run("workflow_dispatch", "eval-chain.yml").artifacts["eval-drafts"]
    index = drafts.pop("EVAL_INDEX.md")
    (case,) = drafts.values()
    assert 'command: "learning-aggregator check --rule=db.lock"\nexpect_exit: 0\n' in case
    assert (index.count("| api.page_size |"), index.count("| db.lock |")) == (1, 1)


def test_a_pull_request_gets_annotations_one_comment_and_a_failed_check(site):
    site.push({LOG: ready() + entry(4, extra="- Recurrence-Count: lots\n")})
    site.example("pull-request.yml")
    site.api.add_pull_request()
    payload = site.propose({"notes.txt": "x"}, number=1)
    for head in ("fork/app", "org/app"):
        payload["pull_request"]["head"]["repo"]["full_name"] = head
        run = site.run("pull_request", "pull-request.yml", payload)
        assert not run.succeeded
        assert f"::warning file={LOG},line=" in run.log
        assert "`fail-on: ready` matched" in run.log
        assert len(site.api.comments) == (head == "org/app")


@pytest.mark.parametrize(
    "runtime", [{"runtime": "python"}, {"runtime": "auto", "image": "learning-aggregator:prebuilt"}]
)
def test_a_forks_pull_request_fails_on_a_blocking_hit_until_that_is_put_right(site, runtime):
    show = {"if": "always()", "env": {"HITS": "${{ steps.learnings.outputs.check-hits }}"}, "run": 'echo "hits=$HITS"'}
    site.push({LOG: ready(), "old.py": "requests.get(old)\n"})
    site.example("weekly.yml", [show], **runtime)
    code = "at = datetime.utcnow()\nrequests.get(url)\n"
    unchecked = site.run("pull_request", "weekly.yml", site.propose({"app.py": code}))
    assert unchecked.succeeded and "hits=0" in unchecked.log
    assert not site.docker_calls and "installing" not in unchecked.log

    call = {"language": "python", "rule": {"pattern": "requests.get($URL)"}}
    timeout = ".learning-aggregator/checks/http.timeout.yml"
    site.push({timeout: check(True, message="Give a timeout.", paths=["*.py"], code=call)})
    site.push({".learning-aggregator/checks/time.naive.yml": check()})
    caught = site.run("pull_request", "weekly.yml", site.propose({"notes.txt": "x"}))
    assert not caught.succeeded and "hits=2" in caught.log
    assert "::warning file=app.py,line=1,title=time.naive::" in caught.log
    assert "::error file=app.py,line=2,title=http.timeout::Give a timeout." in caught.log

    mended = site.run("pull_request", "weekly.yml", site.propose({"app.py": code.replace("url", "url, timeout=5")}))
    assert mended.succeeded and "hits=1" in mended.log
    assert (site.api.calls, mended.artifacts) == ([], {})


def test_a_monorepo_gets_an_issue_and_an_artifact_for_each_package(site):
    site.push({f"packages/{name}/{LOG}": ready(f"{name}.slow") for name in ("api", "web")})
    site.example("monorepo.yml")
    run = site.run("schedule", "monorepo.yml")
    assert run.succeeded
    for name in ("api", "web"):
        assert report(run, f"gap-report-{name}")["promotion_ready"][0]["pattern_key"] == f"{name}.slow"
    issues = {re.search(r"Gap report for (\w+)", issue["title"])[1]: issue for issue in site.api.open_issues}
    assert sorted(issues) == ["api", "web"]

    assert site.run("issues", "monorepo.yml", tick(issues["web"], "dismiss web.slow")).succeeded
    assert [pull["head"]["ref"] for pull in site.api.pulls] == ["learning-aggregator/decisions-web/1"]
    assert len(site.api.comments) == 1


def test_an_organisation_gets_one_issue_from_the_states_of_its_repositories(site):
    copied = entry(1, "db.lock", day="2026-03-21")
    logs = {"org/api": copied + entry(2, "db.lock", day="2026-03-22"), "org/web": entry(3, "db.lock") + copied}
    commits = {name: site.push({LOG: log, "name": name}, name, "Fix a lock (#12)") for name, log in logs.items()}
    site.example("organisation.yml")
    run = site.run("schedule", "organisation.yml")
    assert run.succeeded
    merged = report(run, "gap-report-organisation")
    (pattern,) = merged["promotion_ready"]
    assert (pattern["recurrence_count"], pattern["distinct_tasks"], merged["scan"]["copies_collapsed"]) == (3, 2, 1)
    (issue,) = site.api.issues
    for name, sha in commits.items():
        assert f"({SERVER}/{name}/blob/{sha}/{LOG}?plain=1#L" in issue["body"]
        assert f"(cd {name} && learning-aggregator promote db.lock" in issue["body"]
        assert f"| `{name}` | " in issue["body"]
    assert "in `org/api`, `org/web`" in issue["body"]


def test_an_ordinary_user_runs_the_container_on_a_workspace_that_it_cannot_write(site, action, tmp_path):
    """act runs as root, so this calls the docker stand-in as the launcher would for another user."""
    workspace, out = tmp_path / "workspace", tmp_path / "out"
    write(workspace / LOG, ready())
    commit(workspace, "org/app")
    out.mkdir()
    for path in (workspace, out, *workspace.rglob("*")):
        shutil.chown(path, 1001, 1001)
    docker = [action / "e2e/stand-ins/bin/docker", "run", "--rm", "--cap-drop", "ALL", "--user", "1001:1001"]
    docker += ["--workdir", "/workspace", "--mount", f"type=bind,source={workspace},target=/workspace,readonly"]
    docker += ["--mount", f"type=bind,source={out},target=/out"]

    def run(report_path):
        inputs = {"REPORT_PATH": report_path, "CACHE_PATH": "/out", "AS_OF": SCAN_DATE}
        inputs = {f"AGGREGATOR_{name}": value for name, value in inputs.items()}
        command = [*docker, *(f"--env={name}" for name in inputs), "learning-aggregator:prebuilt"]
        return subprocess.run(command, env={**os.environ, **inputs}, text=True, capture_output=True)

    assert run("/out").returncode == 0
    written = json.loads((out / "gap-report.json").read_bytes())["learning_aggregator_ci"]
    assert (written["summary"]["promotion_ready_total"], written["diagnostics"]) == (1, [])
    assert (out / "gap-report.json").stat().st_uid == 1001
    assert "Read-only file system" in run("/workspace").stdout
