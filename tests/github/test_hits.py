"""A pull request, judged by its base's checks, in each of the ways in which a job may check it out."""

import shutil

import pytest

from tests.github.fake_api import REPOSITORY, SERVER
from tests.github.samples import check, commit, git, propose, ready, write

NAIVE = ".learning-aggregator/checks/time.naive.yml"
BAD = "at = datetime.utcnow()\n"
OLD = "".join(f"line_{number} = {number}\n" for number in range(8))


class Project:
    def __init__(self, job, origin):
        self.job, self.origin = job, origin

    def push(self, files):
        for name, text in files.items():
            write(self.origin / name, text)
        return commit(self.origin, REPOSITORY)

    def run(self, payload, event="pull_request", ref="refs/pull/7/merge", depth=0, remote=REPOSITORY, **inputs):
        """A job with no token, in a checkout as actions/checkout makes it."""
        folder = self.job.workspace
        shutil.rmtree(folder)
        git(self.origin, "init", "--quiet", str(folder))
        git(folder, "remote", "add", "origin", f"{SERVER}/{remote}")
        wanted = [f"--depth={depth}"] if depth else ["+refs/heads/*:refs/remotes/origin/*"]
        git(folder, "fetch", "--quiet", self.origin.as_uri(), f"+{ref}:refs/wanted", *wanted)
        git(folder, "switch", "--quiet", "--detach", "refs/wanted")
        return self.job.run(event, payload, github_token="", **inputs)


@pytest.fixture
def project(job, api):
    project = Project(job, api.git.folder)
    project.push({".learnings/LEARNINGS.md": ready(), "app.py": OLD, "old.py": BAD})
    yield project
    assert not api.calls


@pytest.mark.parametrize("mode", ["true", "only"])
@pytest.mark.parametrize(("blocking", "level", "status"), [(False, "warning", 0), (True, "error", 1)])
def test_a_hit_is_annotated_and_fails_only_if_it_blocks(project, mode, blocking, level, status):
    project.push({NAIVE: check(blocking)})
    step = project.run(propose(project.origin, {"app.py": OLD + BAD}), checks=mode)
    (annotation,) = step.annotations("warning") + step.annotations("error")
    assert annotation.startswith(f"::{level} file=app.py,line=9,title=time.naive::Use datetime.now(UTC).")
    assert (step.status, step.outputs["check-hits"]) == (status, "1")
    assert "- `app.py:9` `time.naive`" in step.summary
    assert ("report-path" in step.outputs, "ready for a rule" in step.summary) == (mode == "true",) * 2


@pytest.mark.parametrize("own", [None, check(), check(True, message="x", paths=["none"], line="x"), "{"])
def test_a_change_cannot_remove_or_soften_its_judge(project, own):
    project.push({NAIVE: check(True)})
    assert project.run(propose(project.origin, {NAIVE: own, "new.py": BAD})).status == 1


def test_a_check_that_the_change_brings_does_not_judge_it(project):
    step = project.run(propose(project.origin, {NAIVE: check(True), "new.py": BAD}))
    assert (step.status, step.annotations("error")) == (0, [])


@pytest.mark.parametrize("ref", ["refs/pull/7/merge", "refs/pull/7/head"])
def test_the_bases_newest_checks_judge_the_heads_own_lines(project, ref):
    """The event's base is old, the branch has merged a hit from main, and main has moved the lines since."""
    first_base = propose(project.origin, {"app.py": OLD + BAD})["pull_request"]["base"]
    project.push({"theirs.py": "their_time = utcnow()\n"})
    propose(project.origin, {"notes.txt": "x"})
    git(project.origin, "update-ref", "refs/pull/7/head", "refs/pull/7/merge")
    project.push({NAIVE: check(True), "app.py": "import os\n" + OLD})
    event = propose(project.origin, {"notes.txt": "y"})
    event["pull_request"]["base"] = first_base
    (error,) = project.run(event, ref=ref).annotations("error")
    assert "file=app.py,line=9," in error


def test_a_forks_own_default_branch_is_no_judge(project):
    project.push({NAIVE: check(True)})
    event = propose(project.origin, {NAIVE: None, "new.py": BAD})
    git(project.origin, "merge", "--quiet", "refs/pull/7/head")
    assert project.run(event, ref="main", remote="fork/app").status == 1


def test_a_clone_of_depth_two_is_enough(project):
    propose(project.origin, {"new.py": BAD})
    project.push({NAIVE: check(True)})
    event = propose(project.origin, {"notes.txt": "x"})
    assert "file=new.py,line=1," in project.run(event, depth=2, checks="only").annotations("error")[0]


@pytest.mark.parametrize(("blocking", "level", "status"), [(False, "warning", 0), (True, "error", 2)])
@pytest.mark.parametrize(
    ("how", "fix"),
    [
        ({"depth": 1}, "`fetch-depth: 0`"),
        ({"depth": 1, "ref": "refs/pull/7/head"}, "`fetch-depth: 0`"),
        ({"event": "pull_request_target", "ref": "main"}, "run the checks on `pull_request`"),
    ],
)
def test_a_checkout_that_lacks_the_change_is_named_and_the_report_is_made(project, how, fix, blocking, level, status):
    project.push({NAIVE: check(blocking)})
    step = project.run(propose(project.origin, {"new.py": BAD}), **how)
    assert fix in step.annotations(level)[0] and "no check was run" in step.annotations(level)[0]
    assert (step.status, step.outputs["ran"]) == (status, "true")


def test_pull_request_target_judges_a_branch_that_is_not_checked_out(project):
    project.push({NAIVE: check(True)})
    event = propose(project.origin, {"new.py": BAD})
    git(project.origin, "branch", "topic", "refs/pull/7/head")
    assert project.run(event, "pull_request_target", "main").status == 1


def test_a_merge_queue_is_judged_and_an_excuse_in_a_commit_counts_there(project):
    base = project.push({NAIVE: check(True, message="No scripts at the top.", paths=["/*.py"], file="added")})
    statuses = []
    for number, message in enumerate(("Add a probe", "Add a probe\n\nallow time.naive: the installer wants it")):
        propose(project.origin, {"probe.py": "x"}, number, message)
        ref = f"refs/pull/{number}/merge"
        event = {"merge_group": {"base_sha": base, "head_sha": git(project.origin, "rev-parse", ref)}}
        step = project.run(event, "merge_group", ref, checks="only")
        statuses.append((step.status, [line.partition("::No")[0] for line in step.annotations("error")]))
    assert statuses == [(1, ["::error file=probe.py,title=time.naive"]), (0, [])]


def test_a_check_that_cannot_be_read_only_warns_and_the_others_run(project):
    broken = ".learning-aggregator/checks/a.broken.yml"
    project.push({broken: check(True, message="x", paths=["*"], line="("), NAIVE: check()})
    step = project.run(propose(project.origin, {"new.py": BAD}))
    assert step.annotations("warning")[0].startswith(f"::warning file={broken},")
    assert (step.status, step.outputs["check-hits"]) == (0, "1")


def test_names_and_messages_stay_text(project):
    project.push(
        {
            ".learning-aggregator/checks/a%3Ab%2Cc.yml": check(
                message="100%\n::error::x @all", paths=["*.py"], line="utcnow"
            )
        }
    )
    secret = "ghp_" + "a1B2c3D4e5F6" * 3
    step = project.run(propose(project.origin, {"a,b: 50% ü.py": f"{BAD[:-1]} # {secret}\n", "x\n::error::y.py": BAD}))
    assert step.annotations("warning")[0].startswith(
        "::warning file=a%2Cb%3A 50%25 ü.py,line=1,title=a%3Ab%2Cc::100%25"
    )
    assert (len(step.annotations("warning")), step.annotations("error")) == (2, [])
    assert "`@all`" in step.summary and secret not in step.log + step.summary


@pytest.mark.parametrize("how", [{}, {"depth": 1}, {"event": "pull_request_target", "ref": "main"}])
def test_without_checks_a_pull_request_gets_what_it_gets_with_them_switched_off(project, how):
    event = propose(project.origin, {"new.py": BAD})
    project.job.environ["AGGREGATOR_CACHE"] = "false"
    step = project.run(event, run_id=7, **how)
    project.job.environ["AGGREGATOR_CHECKS"] = "false"
    off = project.run(event, run_id=7, **how)
    assert (step.status, step.outputs, step.summary) == (0, off.outputs, off.summary)
    assert step.annotations("warning") == off.annotations("warning")


def test_checks_can_be_switched_off(project):
    project.push({NAIVE: check(True)})
    assert project.run(propose(project.origin, {"new.py": BAD}), checks="false").status == 0


@pytest.mark.parametrize("name", ["plan", "launch"])
def test_the_job_for_checks_alone_starts_nothing_where_there_are_none(project, name):
    event = propose(project.origin, {"new.py": BAD})
    step = project.run(event, step=name, flags=["-S"], checks="only", runtime="container")
    assert (step.status, step.outputs) == (0, {"ran": "false"})
