"""Which merges are tasks, and which only bring a branch up to date."""

import pytest

from tests.logbook import commit, entry, git, pattern, run, scan, write

A, B, C, D = (entry(f"LRN-2026030{day}-001") for day in (1, 2, 3, 4))
KEPT = ["Ada on 2026-03-02", "Ada on 2026-03-03"]


@pytest.fixture(autouse=True)
def repository(here):
    git("init")
    commit("Start")


def tasks():
    return pattern(scan(lineage="git"))["tasks"]


def log(text, name, day, subject="Log it"):
    write(text, path=f".learnings/{name}.md")
    commit(subject, day=f"2026-03-{day:02}")
    return git("rev-parse", "HEAD")


def merge(branch, subject):
    git("merge", "--no-ff", "-m", subject, branch, day="2026-03-20")


def merge_two_commits(subject):
    git("switch", "-c", "other")
    written = [log(A, "a", 2), log(B, "b", 3)]
    git("switch", "main")
    merge("other", subject)
    return written


@pytest.mark.parametrize(
    "subject",
    [
        "Merge branch 'main' of https://example.com/org/app",
        "Merge branch 'master' of example.com:org/app",
        "Merge branch 'release/2' of example.com:org/app into release/2",
        "Merge remote-tracking branch 'origin/main'",
        "Merge remote-tracking branch 'refs/remotes/origin/main' into topic",
        "Merge remote-tracking branch 'gitlab/topic' into topic",
        "Merge branch 'main' into topic",
        "Merge branch 'develop' into feature/search",
        "Merge branch 'org:main' into main",
        "Merge https://example.com/org/app",
        "Merge example.com:org/app",
        "Merged main into topic",
        "chore: merge origin/main",
        "Sync with upstream/master",
    ],
)
def test_the_commits_of_a_sync_keep_their_tasks(subject):
    merge_two_commits(subject)
    assert tasks() == KEPT


@pytest.mark.parametrize(
    ("subject", "task"),
    [
        ("Merge branch 'topic'", "merge "),
        ("Merge branch 'topic' into 'main'", "merge "),
        ("Merge branch 'fix/main'", "merge "),
        ("Merge branch 'topic' of example.com:org/app", "merge "),
        ("Merge remote-tracking branch 'origin/topic'", "merge "),
        ("Merge main menu and sidebar", "merge "),
        ("Merge pull request #4 from fork/main", "PR #4"),
        ("Merge main into release (#4)", "PR #4"),
    ],
)
def test_any_other_merge_is_one_task(subject, task):
    merge_two_commits(subject)
    (found,) = tasks()
    assert found.startswith(task)


def test_an_entry_knows_the_commit_that_wrote_it_and_not_the_merge():
    written = merge_two_commits("Merge pull request #4 from x/other")
    occurrences = run(lineage="git").analysis.occurrences
    assert [each.entry.commits[0].id for each in occurrences] == written


def test_a_pull_request_stays_one_task_behind_a_sync():
    git("branch", "topic")
    merge_two_commits("Merge pull request #4 from x/other")
    git("switch", "topic")
    log(C, "c", 5)
    merge("main", "Merge branch 'main' into topic")
    assert tasks() == ["Ada on 2026-03-05", "PR #4"]


def test_a_sync_inside_a_pull_request_takes_nothing_from_either():
    git("switch", "-c", "topic")
    log(A, "a", 2)
    git("switch", "main")
    log(B, "b", 3, "Fix (#1)")
    git("switch", "topic")
    merge("main", "Merge branch 'main' into topic")
    log(C, "c", 4)
    git("switch", "main")
    merge("topic", "Merge pull request #2 from x/topic")
    assert tasks() == ["PR #1", "PR #2"]


def test_two_people_who_keep_pulling_from_each_other():
    git("branch", "theirs")
    for day, (branch, other) in enumerate([("main", "theirs"), ("theirs", "main")] * 2, 1):
        git("switch", branch)
        log((A, B, C, D)[day - 1], f"n{day}", day)
        merge(other, "Merge branch 'main' of example.com:org/app")
    assert tasks() == [f"Ada on 2026-03-0{day}" for day in (1, 2, 3, 4)]


def test_what_a_sync_itself_adds_has_no_task():
    git("switch", "-c", "other")
    log(A, "a", 2)
    git("switch", "main")
    git("merge", "--no-ff", "--no-commit", "other")
    log(B, "b", 9, "Merge branch 'main' of example.com:org/app")
    found = pattern(scan(lineage="git"))
    assert (found["recurrence_count"], found["tasks"]) == (2, ["Ada on 2026-03-02"])


def test_a_release_leaves_its_pull_requests_their_tasks():
    git("switch", "-c", "develop")
    log(A, "a", 2, "One (#1)")
    log(B, "b", 3, "Two (#2)")
    git("switch", "main")
    merge("develop", "Merge pull request #3 from org/develop")
    assert tasks() == ["PR #1", "PR #2"]
