"""Who gets a report by comment."""

import pytest

from tests.github.fake_api import BOT, Fault, user
from tests.github.samples import comment_event

IGNORED = {
    "other text": comment_event("Thanks!"),
    "a longer command": comment_event("/aggregate-learnings-now"),
    "more on the line": comment_event("/aggregate-learnings is the command"),
    "on a later line": comment_event("Try this:\n/aggregate-learnings"),
    "quoted": comment_event("> /aggregate-learnings"),
    "no body": comment_event(None),
    "edited": comment_event(action="edited"),
    "our bot": comment_event(login=BOT),
    "a bot by type": comment_event(comment={"body": "/aggregate-learnings", "user": {**user("x"), "type": "Bot"}}),
    "a deleted user": comment_event(comment={"body": "/aggregate-learnings", "user": None}),
    "no payload": {},
}


@pytest.mark.parametrize("payload", IGNORED.values(), ids=IGNORED)
@pytest.mark.parametrize("trigger", ["", "schedule"])
def test_other_comments_do_nothing_whatever_the_trigger_input(job, api, payload, trigger):
    step = job.run("issue_comment", payload, trigger=trigger)
    assert (step.status, step.outputs, step.summary, api.calls) == (0, {"ran": "false"}, "", [])


def test_a_comment_by_our_own_login_does_nothing(job, api):
    step = job.run("issue_comment", comment_event(), bot_login="Maintainer")
    assert (step.outputs, api.calls) == ({"ran": "false"}, [])


@pytest.mark.parametrize("name", ["", "plan", "launch", "promote", "promote launch"])
def test_turning_a_comment_down_needs_no_dependency_and_no_image(job, name):
    job.environ["PATH"] = ""
    step = job.run("issue_comment", comment_event("Thanks!"), step=name, flags=["-S"], runtime="container")
    assert (step.status, step.outputs) == (0, {"ran": "false"})


@pytest.mark.parametrize("body", ["/aggregate-learnings", "/aggregate-learnings \r\nfor the retro"])
@pytest.mark.parametrize("level", ["write", "admin"])
def test_someone_with_write_access_gets_one_comment(job, api, body, level):
    api.permissions["maintainer"] = level
    api.add_issue()
    api.add_pull_request()
    step = job.run("issue_comment", comment_event(body, number=2), issue_number=1)
    (comment,) = api.comments
    assert comment["issue_url"].endswith("/2")
    assert "Scanned `main` at" in comment["body"]
    assert (step.outputs["ran"], step.outputs["comment-url"]) == ("true", comment["html_url"])


@pytest.mark.parametrize("permissions", [{"visitor": "read"}, {"visitor": "none"}, {}])
@pytest.mark.parametrize("inputs", [{}, {"trigger": "schedule"}, {"post": "false"}])
def test_the_api_decides_who_may_ask_and_not_the_association(job, api, permissions, inputs):
    api.permissions = permissions
    step = job.run("issue_comment", comment_event(login="visitor"), **inputs)
    assert (step.status, step.outputs, api.writes) == (0, {"ran": "false"}, [])
    assert "visitor has no write access" in step.log


@pytest.mark.parametrize("permissions", [{"visitor": "read"}, {}])
@pytest.mark.parametrize(("name", "words"), [("plan", ""), ("launch", ""), ("promote launch", " promote db.lock")])
def test_a_strangers_command_needs_no_dependency_and_no_image(job, api, permissions, name, words):
    api.permissions, job.environ["PATH"], job.environ["no_proxy"] = permissions, "", "127.0.0.1"
    event = comment_event(f"/aggregate-learnings{words}", login="visitor")
    step = job.run("issue_comment", event, step=name, flags=["-S"], runtime="container")
    assert (step.status, step.outputs) == (0, {"ran": "false"})


@pytest.mark.parametrize("fault", [Fault(times=0), Fault(503), Fault(), Fault(200, page=b"<html>")])
def test_any_other_answer_about_the_asker_lets_the_job_start(job, api, fault):
    api.faults["repos/get-collaborator-permission-level"] = fault
    assert job.run("issue_comment", comment_event(), step="plan").outputs["wanted"] == "true"


def test_no_report_is_made_while_the_permission_is_unknown(job, api):
    api.faults["repos/get-collaborator-permission-level"] = Fault(503)
    step = job.run("issue_comment", comment_event())
    assert "cannot tell whether maintainer may ask" in step.error
    assert (step.outputs, api.writes) == ({}, [])


def test_the_owner_of_a_personal_token_may_ask(job, api):
    api.login = "maintainer"
    api.add_issue()
    job.run("issue_comment", comment_event())
    assert len(api.comments) == 1


def test_an_unreadable_event_is_refused(job):
    job.environ["GITHUB_EVENT_PATH"] = str(job.temp / "missing.json")
    assert "cannot read the event" in job.run("issue_comment").error
