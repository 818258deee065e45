"""Faults of the API: each ends soon, says what to do, loses nothing and posts nothing twice."""

import socket
from dataclasses import replace

import pytest

from tests.github.fake_api import BOT, TOKEN, Fault
from tests.github.samples import ready

CREATE, LIST = "issues/create", "issues/list-for-repo"


def assert_survived(step):
    assert step.report["summary"]["promotion_ready_total"] == 1
    assert "api.page_size" in step.summary
    assert step.outputs["ran"] == step.outputs["has-eval-candidates"] == "true"
    assert step.outputs["report-path"] in step.outputs["artifact-files"]
    assert "delivered" not in step.outputs


@pytest.mark.parametrize(
    ("status", "fix"),
    [
        (301, "has moved"),
        (401, "renew the secret"),
        (403, "permissions: {contents: read, issues: write, pull-requests: write}"),
        (404, "check `issue-number`"),
        (410, "turn on Issues"),
        (422, "check `labels`"),
    ],
)
def test_a_refused_post_gives_the_cause_and_the_fix(job, api, waits, status, fix):
    api.faults[CREATE] = Fault(status, f"GitHub's words\n::error::{TOKEN}", {"Location": f"{api.url}/user"})
    step = job.run()
    assert f"POST /repos/org/app/issues got {status} (GitHub's words ::error::***)" in step.error
    assert fix in step.error
    assert (set(api.writes), waits) == ({CREATE}, [])
    assert_survived(step)


def test_a_version_of_the_api_that_has_ended_is_not_taken_for_issues_that_are_off(job, api):
    job.run("workflow_dispatch")
    assert set(api.versions) == {"2022-11-28"}
    api.version_has_ended = True
    assert (job.run("workflow_dispatch").status, len(api.issues)) == (0, 2)
    api.faults[LIST] = Fault(410, "The API version is no longer supported")
    error = job.run().error
    assert "newer release of the action" in error
    assert "Issues" not in error


@pytest.mark.parametrize(
    "page", [b"[1]", b"[{}]", b'[{"number": "one"}]', b"{}", b"null", b"\xff", b"[" * 100_000], ids=len
)
def test_a_malformed_list_is_refused(job, api, page):
    api.faults[LIST] = Fault(200, page=page)
    assert "the answer is not GitHub's JSON" in job.run().error
    assert not api.issues


def test_a_locked_or_missing_issue_is_named(job, api):
    api.add_issue(locked=True)
    assert "issue is locked" in job.run(issue_number=1).error
    assert "/issues/2/comments got 404" in job.run(issue_number=2).error


@pytest.mark.parametrize("operation", ["users/get-authenticated", LIST, CREATE])
@pytest.mark.parametrize("fault", [{"status": 503}, {"status": 502, "page": b"<html>"}, {}], ids=str)
def test_an_outage_ends(job, api, waits, operation, fault):
    api.faults[operation] = Fault(**fault)
    step = job.run()
    assert "GitHub may be down" in step.error
    assert api.calls.count(operation) == 3
    assert sum(waits) <= 30
    assert_survived(step)


def test_a_server_that_is_not_there_is_named(job):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        job.environ["GITHUB_API_URL"] = f"http://127.0.0.1:{unused.getsockname()[1]}"
        step = job.run()
    assert f"ConnectionError at {job.environ['GITHUB_API_URL']}" in step.error
    assert_survived(step)


def test_a_page_that_is_not_json_is_refused(job, api):
    api.faults[LIST] = Fault(200, page=b"<html>Sign in to the proxy</html>")
    assert "check GITHUB_API_URL" in job.run().error


@pytest.mark.parametrize("lands", [True, False])
@pytest.mark.parametrize("fault", [{"hang": True}, {}, {"status": 502}, {"status": 201, "page": b"{"}], ids=str)
@pytest.mark.parametrize("operation", [CREATE, "issues/create-comment"])
def test_a_post_whose_answer_is_lost_appears_once(job, api, operation, fault, lands):
    if fault.get("hang"):
        job.timing = replace(job.timing, timeout=2)
    api.add_issue()
    api.faults[operation] = Fault(**fault, times=1, lands=lands)
    step = job.run(issue_number="" if operation == CREATE else 1)
    (posted,) = api.issues[1:] + api.comments
    assert (step.status, step.outputs["comment-url"]) == (0, posted["html_url"])


def test_where_it_cannot_look_it_does_not_post_again(job, api):
    api.faults[CREATE] = Fault(502, lands=True)
    job.timing = replace(job.timing, sleep=lambda _: api.faults.update({LIST: Fault(503)}))
    assert job.run().status == 2
    assert len(api.issues) == 1


def test_the_old_issue_stays_open_until_there_is_a_new_one(job, api):
    job.run()
    job.log(ready("db.lock"))
    api.faults[CREATE] = Fault(403, times=1)
    assert job.run().status == 2
    assert [issue["number"] for issue in api.open_issues] == [1]
    api.faults["issues/update"] = Fault(403, times=1)
    assert job.run().status == 2
    assert job.run().status == 0
    assert [issue["state"] for issue in api.issues] == ["closed", "open"]


@pytest.mark.parametrize(
    ("fault", "seconds"),
    [
        (Fault(429, headers={"Retry-After": "7", "X-RateLimit-Remaining": "0", "X-RateLimit-Reset": "1030"}), 7),
        (Fault(403, headers={"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": "1030"}), 31),
        (Fault(403, headers={"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": "900"}), 1),
        (Fault(403, "You have exceeded a secondary rate limit", {"X-RateLimit-Remaining": "9"}), 60),
        (Fault(429, headers={"Retry-After": "soon"}), 60),
    ],
)
@pytest.mark.parametrize("operation", ["users/get-authenticated", CREATE])
def test_a_rate_limit_is_waited_out(job, api, waits, operation, fault, seconds):
    fault.times = 1
    api.faults[operation] = fault
    assert (job.run().status, waits, len(api.issues)) == (0, [seconds], 1)


@pytest.mark.parametrize("headers", [{"Retry-After": "3600"}, {"Retry-After": "0"}, {}])
@pytest.mark.parametrize("operation", ["users/get-authenticated", CREATE])
def test_a_long_rate_limit_ends_the_run(job, api, waits, operation, headers):
    api.faults[operation] = Fault(403, "API rate limit exceeded", headers)
    step = job.run()
    assert "rate limit" in step.error
    assert "re-run the job later" in step.error
    assert sum(waits) <= 180
    assert not api.issues
    assert_survived(step)


def test_the_token_follows_no_link_to_another_server(job, api):
    elsewhere = api.url.replace("/api/v3", "/other")
    api.faults[LIST] = Fault(200, page=b"[]", headers={"Link": f'<{elsewhere}>; rel="next"'})
    assert "another server" in job.run().error


def test_endless_pages_end(job, api):
    api.faults[LIST] = Fault(200, page=b"[]", headers={"Link": f'<{api.url}/repos/org/app/issues>; rel="next"'})
    assert "more than 100 pages" in job.run().error


def test_netrc_does_not_replace_the_token(job, api, tmp_path):
    (tmp_path / ".netrc").write_text("machine 127.0.0.1 login someone password other\n")
    assert job.run().status == 0
    assert api.issues[0]["user"]["login"] == BOT


def test_a_missing_or_broken_token_is_named_and_not_shown(job):
    missing = job.run(github_token="")
    assert "input github-token is empty" in missing.error
    assert_survived(missing)
    broken = job.run(github_token="first-half\nsecond-half", flags=[])
    assert "input github-token" in broken.error
    assert "half" not in broken.log
