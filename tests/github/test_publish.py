"""Where a report goes, and when a run stays quiet."""

import re
from pathlib import Path

import pytest

from aggregator.github import baseline
from tests.github.fake_api import BOT
from tests.github.samples import check, comment_event, commit, entry, ready

WEEKLY = (Path(__file__).resolve().parents[2] / "examples" / "weekly.yml").read_text(encoding="utf-8")


def states(api):
    return [issue["state"] for issue in api.issues]


def test_a_scheduled_run_opens_an_issue(job, api):
    step = job.run(labels="learnings, needs triage", flags=[])
    (issue,) = api.issues
    assert issue["title"] == "1 problem is ready for a rule. Gap report, 2026-04-01"
    assert issue["body"].startswith("<!-- learning-aggregator report= run=100 findings=")
    assert [label["name"] for label in issue["labels"]] == ["learnings", "needs triage"]
    assert (step.status, step.outputs["comment-url"]) == (0, issue["html_url"])
    assert not step.annotations("warning")


def test_the_same_findings_write_nothing_though_date_commit_and_lines_differ(job, api):
    job.run()
    job.log("# Learnings\n\n" + entry(50) + ready())
    job.environ["GITHUB_SHA"] = "6" * 40
    step = job.run(as_of="2026-04-08")
    assert api.writes == ["issues/create"]
    assert step.outputs["comment-url"] == api.issues[0]["html_url"]


def test_new_findings_open_an_issue_before_the_old_one_is_closed(job, api):
    job.run()
    job.log(ready() + entry(4, "api.page_size", day="2026-03-30") + ready("db.lock", 5))
    job.run()
    assert api.writes == ["issues/create", "issues/create", "issues/update"]
    assert states(api) == ["closed", "open"]
    assert "**new**" not in api.issues[0]["body"]
    assert "**`api.page_size`** **+1**" in api.issues[1]["body"]
    assert "**`db.lock`** **new**" in api.issues[1]["body"]


@pytest.mark.parametrize("status", ["pending", "resolved"])
def test_one_more_sighting_is_a_new_finding(job, api, status):
    """Of a ready pattern, or after a rule that did not hold."""
    before = ready() if status == "pending" else entry(1, "api.page_size", day="2026-02-01", status="promoted")
    for count in (1, 2):
        job.log(before + entry(4, "api.page_size", day="2026-03-30", status=status, count=count))
        job.run(ignore_repeats="api.page_size")
    assert states(api) == ["closed", "open"]


def test_with_nothing_to_say_a_scheduled_run_closes_our_issue_and_opens_none(job, api):
    job.run()
    job.log(entry(1, "seen.once") + entry(2))
    step = job.run()
    assert (states(api), step.outputs["comment-url"]) == (["closed"], "")
    job.run()
    assert api.writes == ["issues/create", "issues/update"]


@pytest.mark.parametrize("mode", ["new", "update"])
@pytest.mark.parametrize(
    ("log", "later", "is_news"),
    [
        (ready() + ready("db.lock", 4), {}, False),
        (ready() + ready("db.lock", 4), {"boxes": "false"}, False),
        (ready() + ready("db.lock", 4), {"as_of": "2026-09-01"}, False),
        (ready() + ready("db.lock", 4) + entry(7, "seen.once"), {}, False),
        (ready(), {}, False),
        (ready() + ready("db.lock", 4) + entry(7, "db.lock", day="2026-03-30"), {}, True),
        (ready() + ready("cache.cold", 7), {}, True),
    ],
    ids=["the same", "no boxes", "gone stale", "a lone entry", "one finding less", "seen again", "another finding"],
)
def test_an_issue_that_a_person_closed_stays_closed_until_there_is_news(job, api, mode, log, later, is_news):
    job.log(ready() + ready("db.lock", 4))
    job.run(issue_mode=mode)
    api.issues[0].update(state="closed", body=f"Not now.\r\n{api.issues[0]['body']}\r\nAsk me in May.")
    job.log(log)
    for _ in range(2):
        job.run(issue_mode=mode, **later)
    assert states(api) == ["closed", "open"][: 1 + is_news]


@pytest.mark.parametrize("closed", [False, True])
@pytest.mark.parametrize("news", ["a hit", "a lesson against a rule", "a rule that stands twice"])
def test_what_goes_wrong_with_a_rule_is_news(job, api, closed, news):
    rule = "- Never call `datetime.utcnow`; mails go out an hour late without a time zone.\n"
    tracked = "<!-- tracker:time.naive source:L-1 promoted:2026-03-01 -->\n- Write times with their zone.\n"
    job.log(f"# Agents\n\n{rule}\n## Learned Rules\n\n{tracked}", "AGENTS.md")
    job.log(check(), ".learning-aggregator/checks/time.naive.yml")
    job.log("x = 1\n", "app.py")
    commit(job.workspace, "org/app", day="2026-03-01")
    commit(job.workspace, "org/app", day="2026-03-02")
    job.run()
    for number in (1, 2):
        if closed:
            api.issues[-1]["state"] = "closed"
        if news == "a hit":
            job.log("at = utcnow()\n", f"app{number}.py")
        elif news == "a lesson against a rule":
            summary = "Called `datetime.utcnow`, and mails went out an hour late without a time zone."
            job.log(entry(9, day="2026-03-25", summary=summary, count=number), ".learnings/ERRORS.md")
        else:
            job.log(rule * 2, ("CLAUDE.md", "GEMINI.md")[number - 1])
        commit(job.workspace, "org/app", day="2026-03-25")
        job.run()
        job.run()
        assert states(api) == ["closed"] * number + ["open"]


def test_a_closed_issue_on_a_large_log_stays_closed_when_a_finding_goes(job, api):
    lone = "".join(entry(n, f"k{n * 2654435761 % 2**48:x}.{n * 7919**4:x}") for n in range(10, 900))
    job.log(lone + ready() + ready("db.lock", 4))
    job.run()
    assert list(baseline.read(api.issues[0]["body"])) == ["news"]
    api.issues[0]["state"] = "closed"
    job.log(lone + ready())
    job.run()
    assert states(api) == ["closed"]


def test_a_dispatch_answers_after_a_person_closed_the_issue(job, api):
    job.run()
    api.issues[0]["state"] = "closed"
    job.run("workflow_dispatch")
    assert states(api) == ["closed", "open"]


def test_findings_that_return_after_we_closed_their_issue_get_another(job, api):
    for log in (ready(), "", ready()):
        job.log(log)
        job.run()
    assert states(api) == ["closed", "open"]


@pytest.mark.parametrize("above", ["Ann: see the `second`.\r\n\r\n", "Ann: see the `second`."])
def test_an_issue_with_a_persons_notes_is_still_ours_and_keeps_them(job, api, above):
    job.run(issue_mode="update", cache_path=job.temp / "evicted")
    api.issues[0]["body"] = f"{above}{api.issues[0]['body']}\r\nAsk me in May."
    job.log(ready() + ready("db.lock", 4))
    job.run(issue_mode="update")
    (issue,) = api.issues
    assert issue["body"].startswith("Ann: see the `second`.\n\n<!-- learning-aggregator report= run=101 ")
    assert issue["body"].endswith(" -->\n\nAsk me in May.")
    assert "**`db.lock`** **new**" in issue["body"]


def test_repeats_alone_are_worth_an_issue(job, api):
    job.log("".join(entry(n, "cache.cold", day=f"2026-03-0{n}", status="resolved") for n in (1, 2, 3)))
    step = job.run()
    assert step.outputs["followup-required"] == "false"
    assert api.issues[0]["title"].startswith("1 problem looks repeated")


def test_a_dispatch_always_answers(job, api):
    job.run()
    job.run("workflow_dispatch")
    job.log("")
    job.run("workflow_dispatch")
    assert states(api) == ["closed", "closed", "open"]
    assert api.issues[2]["title"].startswith("No entries")


def test_a_repeated_run_edits_its_issue(job, api):
    job.run("workflow_dispatch", run_id=7)
    job.log(ready("db.lock"))
    job.run("workflow_dispatch", run_id=7, attempt=2)
    (issue,) = api.open_issues
    assert api.writes == ["issues/create", "issues/update"]
    assert "db.lock" in issue["body"]


@pytest.mark.parametrize("log", [ready("other.key"), ""], ids=["findings", "none"])
def test_repeating_an_old_run_leaves_the_newer_issue_alone(job, api, log):
    job.run(run_id=7)
    job.log(ready("db.lock"))
    job.run(run_id=8)
    job.log(log)
    job.run(run_id=7, attempt=2)
    assert states(api) == ["closed", "open"]
    assert "db.lock" in api.issues[1]["body"]


def test_update_mode_keeps_one_living_issue(job, api):
    job.run(issue_mode="update")
    job.run(issue_mode="update")
    job.log(ready() + ready("db.lock", 4))
    job.run(issue_mode="update")
    (issue,) = api.open_issues
    assert api.writes == ["issues/create", "issues/update"]
    assert "2 problems are ready" in issue["title"]


def test_report_ids_keep_issues_apart(job, api):
    for report_id in ("", "api", "API", "api-v2", "a/b", "a-b", "x --> <b>", "é" * 300):
        job.run("workflow_dispatch", run_id=7, report_id=report_id)
        job.run("workflow_dispatch", run_id=7, report_id=report_id)
    assert states(api) == ["open"] * 8
    assert all(issue["body"].partition("\n")[0].count("--") == 2 for issue in api.issues)


def test_imitations_are_never_edited_or_closed(job, api):
    job.run("workflow_dispatch", run_id=7)
    body = api.issues.pop()["body"]
    api.add_issue(body, "someone")
    api.add_pull_request(body, BOT)
    api.add_issue(None, BOT)
    api.add_comment(1, body, "someone")
    api.calls.clear()
    job.run(run_id=7)
    job.run(run_id=7, issue_number=1, issue_mode="update")
    assert api.writes == ["issues/create", "issues/create-comment"]


def test_our_issue_and_comment_are_found_past_the_first_page(job, api):
    job.run(run_id=7)
    for _ in range(120):
        api.add_issue("Another job's", BOT)
        api.add_comment(1, "A remark")
    job.run(run_id=8)
    job.run(run_id=9, issue_number=1)
    job.run(run_id=9, issue_number=1, attempt=2)
    assert api.writes == ["issues/create", "issues/create-comment", "issues/update-comment"]


@pytest.mark.parametrize("event", ["schedule", "workflow_dispatch", "pull_request"])
def test_issue_number_gets_a_comment_from_each_run(job, api, event):
    api.add_issue()
    job.run(event, issue_number=1)
    step = job.run(event, issue_number=1)
    assert api.writes == ["issues/create-comment"] * 2
    assert step.outputs["comment-url"] == api.comments[1]["html_url"]


def test_update_mode_keeps_one_living_comment(job, api):
    api.add_pull_request()
    for key in ("db.lock", "db.lock", "db.index"):
        job.log(ready(key))
        job.run("pull_request", issue_number=1, issue_mode="update")
    assert api.writes == ["issues/create-comment", "issues/update-comment"]
    assert "db.index" in api.comments[0]["body"]


def test_each_command_gets_its_own_answer_even_in_update_mode(job, api):
    api.add_issue()
    for run_id in (7, 8, 8):
        job.run("issue_comment", comment_event(), run_id=run_id, issue_mode="update")
    assert api.writes == ["issues/create-comment", "issues/create-comment", "issues/update-comment"]


@pytest.mark.parametrize(("event", "inputs"), [("push", {}), ("pull_request", {}), ("schedule", {"post": "false"})])
def test_runs_that_post_nothing_need_no_token(job, api, event, inputs):
    step = job.run(event, github_token="", **inputs)
    assert (step.status, step.outputs["ran"], step.outputs["comment-url"], api.calls) == (0, "true", "", [])


def test_the_trigger_input_decides_where_the_report_goes(job, api):
    step = job.run("push", trigger="schedule")
    assert (len(api.issues), step.report["source"]["trigger"]) == (1, "schedule")
    assert "set `issue-number`" in job.run("push", trigger="issue_comment").error


@pytest.mark.parametrize(("login", "inputs"), [("robot", {}), ("my-app[bot]", {"bot_login": "My-App[bot]"})])
def test_other_tokens_know_their_own_issue(job, api, login, inputs):
    api.login = login
    job.run(**inputs)
    job.run(**inputs)
    assert api.writes == ["issues/create"]


def test_an_app_without_bot_login_is_told_what_to_set(job, api):
    api.login = "my-app[bot]"
    assert "set `bot-login: my-app[bot]`" in job.run().annotations("warning")[0]


def test_our_issue_is_found_where_the_search_by_author_misses_it(job, api):
    api.finds_by_creator = False
    job.run()
    job.run()
    assert api.writes == ["issues/create"]


def test_the_last_issue_says_what_is_new_once_the_cache_is_gone(job, api):
    job.run(cache_path=job.temp / "evicted")
    job.log(ready() + entry(4, "api.page_size", day="2026-03-30") + ready("db.lock", 5))
    job.run()
    assert "**`api.page_size`** **+1**" in api.issues[1]["body"]
    assert "**`db.lock`** **new**" in api.issues[1]["body"]


@pytest.mark.parametrize("packed", ["!!!", "AAAA", "eJyLjgUAARUAuQ==", "é"])
def test_a_damaged_baseline_only_costs_the_marks(job, api, packed):
    job.run(cache_path=job.temp / "evicted")
    api.issues[0]["body"] = re.sub(r"(?<=-baseline )\S+", packed, api.issues[0]["body"])
    job.log(ready("db.lock"))
    assert job.run().status == 0
    assert "**new**" not in api.issues[1]["body"]


@pytest.mark.parametrize("event", ["schedule", "workflow_dispatch"])
@pytest.mark.parametrize("mode", ["new", "update"])
def test_a_run_that_finds_no_logs_leaves_the_issue_alone(job, api, event, mode):
    job.run()
    (job.workspace / ".learnings").rename(job.workspace / "moved")
    step = job.run(event, issue_mode=mode)
    assert (step.status, api.writes) == (0, ["issues/create"])
    assert "no log was found" in step.annotations("warning")[-1]


@pytest.mark.parametrize(("fail_on", "status"), [("never", 0), ("ready", 1), ("followup", 1)])
def test_paths_that_lead_nowhere_fail_any_fail_on(job, fail_on, status):
    assert job.run("push", path="notes", fail_on=fail_on).status == status


@pytest.mark.parametrize(
    ("workflow", "inputs", "live"),
    [
        (WEEKLY, {}, True),
        (WEEKLY.replace("  issues:\n    types: [edited]\n", ""), {}, False),
        (WEEKLY.partition("  promote:")[0], {}, False),
        (WEEKLY, {"report_id": "api"}, False),
        (
            WEEKLY.replace("promote@v1", 'promote@v1\n        with: {report-id: "${{ matrix.name }}"}'),
            {"report_id": "api"},
            True,
        ),
        ("on: [issues\n", {}, False),
        ("on: issues\njobs: {a: b}\n", {}, False),
        ("", {"boxes": "true"}, True),
    ],
    ids=["whole", "no trigger", "no job", "another report", "a matrix", "no YAML", "no workflow", "told"],
)
def test_boxes_that_no_workflow_acts_on_come_with_the_way_to_switch_them_on(job, api, workflow, inputs, live):
    job.log(workflow, ".github/workflows/learnings.yaml")
    job.run(**inputs)
    body = api.issues[0]["body"]
    assert body.count("\n- [ ] ") == 2
    assert ("The boxes do nothing yet" in body, "| git apply" in body, "Tick a box" in body) == (
        not live,
        not live,
        live,
    )


def test_switching_the_boxes_on_brings_a_new_issue(job, api):
    job.run()
    job.log(WEEKLY, ".github/workflows/learnings.yml")
    job.run()
    assert states(api) == ["closed", "open"]


def test_there_are_no_boxes_in_a_comment_or_a_summary_or_where_they_are_unwanted(job, api):
    job.log(WEEKLY, ".github/workflows/learnings.yml")
    summary = job.run(boxes="false").summary
    job.run(issue_number=1)
    for text in (summary, api.issues[0]["body"], api.comments[0]["body"]):
        assert "[ ]" not in text and "box" not in text
        assert "learning-aggregator promote api.page_size" in text


def test_dropped_labels_give_a_warning(job, api):
    api.keeps_labels = False
    assert "dropped the labels" in job.run(labels="learnings").annotations("warning")[0]
