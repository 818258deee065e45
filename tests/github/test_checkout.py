"""Links lead to the commit that was really scanned."""

import pytest

from aggregator.github.checkout import Checkouts
from aggregator.github.runner import Runner
from tests.github.fake_api import SERVER
from tests.github.samples import commit, git, ready

LOG = ".learnings/LEARNINGS.md"


def checkouts(job):
    return Checkouts(Runner(job.environ))


def test_without_git_the_workflows_context_stands_in(job):
    assert checkouts(job).link("a b/(c)#é.md:3") == (
        f"{SERVER}/org/app/blob/{'5' * 40}/a%20b/%28c%29%23%C3%A9.md?plain=1#L3"
    )


@pytest.mark.parametrize(
    ("remote", "repository"),
    [
        (f"{SERVER}/org/other", "org/other"),
        (f"{SERVER}/org/other.js.git/", "org/other.js"),
        ("git@github.example.com:org/other.git", "org/other"),
        ("ssh://git@github.example.com:22/org/other.git", "org/other"),
        ("https://user:hunter2@github.example.com/org/other", "org/other"),
        ("https://mirror.example.com/org/other", "org/app"),
        ("/srv/git/other", "org/app"),
    ],
)
def test_the_remote_names_the_repository(job, remote, repository):
    sha = commit(job.workspace, "org/app")
    git(job.workspace, "remote", "set-url", "origin", remote)
    origin = checkouts(job).holding(".").origin
    assert (origin.name, origin.url) == (repository, f"{SERVER}/{repository}/blob/{sha}")


def test_a_checkout_in_a_folder_links_to_its_own_repository(job):
    job.log(ready(), f"tools/{LOG}")
    sha = commit(job.workspace / "tools", "org/tools")
    summary = job.run("push", path="tools/.learnings").summary
    assert f"Scanned `org/tools` `main` at [`{sha[:7]}`]({SERVER}/org/tools/tree/{sha}) on" in summary
    assert f"({SERVER}/org/tools/blob/{sha}/{LOG}?plain=1#L1)" in summary


def test_many_checkouts_are_counted(job):
    for name in "abcd":
        job.log(ready(f"{name}.key"), f"{name}/{LOG}")
        commit(job.workspace / name, f"org/{name}")
    assert "Scanned 4 repositories on" in job.run("push", path="*/.learnings").summary


def test_the_events_ref_is_named_only_where_it_is_what_was_checked_out(job):
    sha = commit(job.workspace, "org/app")
    git(job.workspace, "checkout", "--quiet", "--detach")
    assert checkouts(job).holding(".").ref == ""
    job.environ.update(GITHUB_SHA=sha, GITHUB_REF_NAME="12/merge")
    assert checkouts(job).holding(".").ref == "12/merge"


@pytest.mark.parametrize("location", ["../elsewhere/a.md:1", "/elsewhere/a.md:1"])
def test_a_file_outside_the_workspace_has_no_link(job, location):
    assert checkouts(job).link(location) is None
