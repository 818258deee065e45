"""`--lineage git` on real repositories."""

import subprocess
from pathlib import Path

import pytest

from aggregator.history import differences
from tests.logbook import codes, commit, entry, git, pattern, scan, write

A, B, C = (entry(f"LRN-2026030{day}-001") for day in (1, 2, 3))


@pytest.fixture(autouse=True)
def repository(here):
    git("init")
    commit("Start")


def tasks(**options):
    return pattern(scan(lineage="git", **options))["tasks"]


def log(*entries, subject="Log it", path=".learnings/LEARNINGS.md", **who):
    write(*entries, path=path)
    commit(subject, **who)


def raised(count, last_seen):
    return entry("LRN-20260301-001", recurrence_count=count, last_seen=last_seen)


def test_author_and_day_without_the_address():
    log(A)
    log(A, B)
    log(A, B, C, author="Bo", day="2026-03-03")
    report = scan(lineage="git")
    assert (pattern(report)["list"], pattern(report)["tasks"]) == (
        "promotion_ready",
        ["Ada on 2026-03-01", "Bo on 2026-03-03"],
    )
    assert "example.com" not in str(report)
    assert pattern(scan(lineage="declared"))["list"] == "approaching"


@pytest.mark.parametrize(
    ("subject", "task"), [("Merge pull request #7 from x/topic", "PR #7"), ("Merge topic", "merge ")]
)
def test_a_merge_is_one_task(subject, task):
    git("switch", "-c", "topic")
    log(A)
    log(A, B, author="Bo", day="2026-03-02")
    git("switch", "main")
    git("merge", "--no-ff", "-m", subject, "topic")
    (found,) = tasks()
    assert found.startswith(task)


def test_squashes():
    log(A, subject="Fix paging (#3) (#12)")
    log(A, B, subject="See #99 for more (#13)")
    log(A, B, C, subject="Its second commit (#13)")
    assert tasks() == ["PR #12", "PR #13"]


def test_a_rebase_keeps_the_authors_days():
    git("switch", "-c", "topic")
    log(A)
    log(A, B, day="2026-03-02")
    git("switch", "main")
    log("text", path="other.txt")
    git("rebase", "main", "topic", day="2026-03-20", author="Bo")
    assert tasks() == ["Ada on 2026-03-01", "Ada on 2026-03-02"]


def test_each_rise_is_dated_by_its_own_last_seen():
    log(entry("LRN-20260101-001"), subject="a (#1)")
    for count, day in ((2, "2026-03-20"), (3, "2026-03-22"), (4, "2026-03-30")):
        log(entry("LRN-20260101-001", recurrence_count=count, last_seen=day), subject=f"b (#{count})")
    found = pattern(scan(lineage="git"))
    assert (found["list"], found["window_days"], found["distinct_tasks"]) == ("promotion_ready", 10, 4)


def test_a_bulk_import_is_one_task():
    log(raised(9, "2026-03-09"), B, C)
    assert tasks() == ["Ada on 2026-03-01"]


@pytest.mark.parametrize(
    "later",
    [
        {".learnings/LEARNINGS.md": B, ".learnings/archive/old.md": A},
        {".learnings/LEARNINGS.md": B + A, ".learnings/copy.md": A},
        {".learnings/LEARNINGS.md": entry("LRN-20260301-001", "Reworded", title="anew") + B},
        {".learnings/LEARNINGS.md": A.replace("-001]", "-077]") + B},
        {".learnings/LEARNINGS.md": (A + B).replace("\n", "\r\n")},
    ],
    ids=["archived", "copied", "reworded", "renumbered", "crlf"],
)
def test_upkeep_is_no_sighting_committed_or_not(later):
    log(A, subject="a (#1)")
    log(A, B, subject="b (#2)")
    for path, text in later.items():
        write(text, path=path)
    assert tasks() == ["PR #1", "PR #2"]
    commit("Tidy (#3)")
    assert tasks() == ["PR #1", "PR #2"]


def test_entries_without_ids_are_followed_too():
    first, second = (f"## 2026-03-0{day} slip\nText {day}\n- Pattern-Key: a.b\n" for day in (1, 2))
    log(first, subject="a (#1)")
    log(second, first, subject="b (#2)")
    log(second, first.replace("Text", "Better text"), subject="c (#3)")
    assert tasks() == ["PR #1", "PR #2"]


def test_a_renamed_folder_keeps_its_history():
    log(A, subject="a (#1)", path="notes/lessons.md")
    log(A, B, subject="b (#2)", path="notes/lessons.md")
    git("mv", "notes", ".learnings")
    commit("Move (#3)")
    git("mv", ".learnings/lessons.md", ".learnings/LEARNINGS.md")
    commit("Rename (#4)")
    assert tasks() == ["PR #1", "PR #2"]


def test_reverting_and_restoring_is_no_sighting():
    log(A, subject="a (#1)")
    log(raised(2, "2026-03-05"), B, subject="b (#2)")
    git("revert", "--no-edit", "HEAD", day="2026-03-06")
    assert tasks() == ["PR #1"]
    git("revert", "--no-edit", "HEAD", day="2026-03-07")
    assert tasks() == ["PR #1", "PR #2"]


def test_a_new_rise_replaces_a_reverted_one():
    log(A, subject="a (#1)")
    log(raised(2, "2026-03-05"), subject="b (#2)")
    git("revert", "--no-edit", "HEAD")
    log(raised(2, "2026-03-09"), subject="c (#3)")
    assert tasks() == ["PR #1", "PR #3"]


def test_colliding_ids_have_their_own_tasks():
    log(A, subject="a (#1)")
    log(A, entry("LRN-20260301-001", "Another problem"), subject="b (#2)")
    assert tasks() == ["PR #1", "PR #2"]


def test_declared_lineage_wins_and_names_its_commit():
    declared = entry("LRN-20260305-001", task_id="T1")
    log(A, declared, subject="a (#1)")
    assert tasks() == ["T1"]
    log(A, declared, B, *(entry(f"LRN-00{n}", key="c.d", task_id=f"U{n}") for n in (1, 2)), subject="b (#2)")
    assert tasks() == ["T1"]


def test_what_is_uncommitted_is_unknown():
    log(A)
    write(raised(3, "2026-03-09"), B)
    found = pattern(scan(lineage="git"))
    assert (found["recurrence_count"], found["tasks"]) == (4, ["Ada on 2026-03-01"])


def test_commits_prove_sightings_after_a_boundary():
    closed = entry("LRN-20260304-001", status="promoted")
    for count, day in ((1, "2026-03-01"), (2, "2026-03-03"), (3, "2026-03-10"), (4, "2026-03-11")):
        log(raised(count, day), closed, subject=f"x (#{count})")
    assert tasks() == ["PR #3", "PR #4"]
    assert pattern(scan(lineage="declared"))["recurrence_count"] == 1


def test_a_shallow_clone_says_how_to_get_the_rest(here, monkeypatch):
    log(A, subject="a (#1)")
    log(A, B, subject="b (#2)")
    log(A, B, C, subject="c (#3)")
    git("clone", "--depth", "2", here.as_uri(), "../shallow")
    monkeypatch.chdir("../shallow")
    (diagnostic,) = scan(lineage="git")["diagnostics"]
    assert (tasks(), diagnostic["code"]) == (["PR #3"], "shallow-clone")
    assert "fetch-depth: 0" in diagnostic["message"]


def test_a_partial_clone_is_not_fetched_into(here, monkeypatch):
    log(A)
    log(A, B)
    git("config", "uploadpack.allowFilter", "true")
    git("clone", "--filter=blob:none", here.as_uri(), "../partial")
    monkeypatch.chdir("../partial")
    before = sorted(Path(".git/objects").rglob("*"))
    assert codes(scan(lineage="git")) == ["no-git-history"]
    assert sorted(Path(".git/objects").rglob("*")) == before


def test_a_subfolder_with_an_odd_name_from_either_side(monkeypatch):
    log(A, subject="a (#1)", path="包 [a]/.learnings/ERRORS.md")
    log(A, B, subject="b (#2)", path="包 [a]/.learnings/ERRORS.md")
    assert tasks(path=["包 [a]/.learnings"]) == ["PR #1", "PR #2"]
    monkeypatch.chdir("包 [a]")
    assert tasks() == ["PR #1", "PR #2"]


def test_the_users_git_settings_change_nothing():
    log(A, subject="a (#1)")
    for name in ("log.follow", "diff.renames", "log.showSignature", "diff.relative", "color.ui"):
        git("config", name, "true")
    git("config", "log.diffMerges", "combined")
    git("switch", "-c", "topic")
    log(A, B)
    git("switch", "main")
    git("merge", "--no-ff", "-m", "Merge pull request #2 from x/topic", "topic")
    assert tasks() == ["PR #1", "PR #2"]


def test_no_commit_no_repository_and_no_git(tmp_path, monkeypatch):
    log(A)
    with monkeypatch.context() as patch:
        patch.setenv("PATH", "")
        assert (tasks(), codes(scan(lineage="git"))) == ([], ["no-git-history"])
    write(A, path="../plain/.learnings/ERRORS.md")
    monkeypatch.chdir("../plain")
    assert (tasks(), codes(scan(lineage="git"))) == ([], ["no-git-history"])
    git("init")
    assert (tasks(), codes(scan(lineage="git"))) == ([], [])


def test_the_number_of_processes_does_not_follow_the_commits(monkeypatch):
    for count in range(1, 12):
        log(raised(count, "2026-03-09"), subject=f"x (#{count})")
    started = []
    start = subprocess.Popen.__init__
    monkeypatch.setattr(subprocess.Popen, "__init__", lambda *a, **k: started.append(a) or start(*a, **k))
    assert len(tasks()) == 11
    assert len(started) <= 6


def test_cached_history_gives_the_same_report():
    log(A, subject="a (#1)")
    scan(lineage="git", cache_path="../cache")
    log(A, B, subject="b (#2)")
    assert scan(lineage="git", cache_path="../cache") == scan(lineage="git")
    git("commit", "--amend", "-m", "b (#5)")
    assert tasks(cache_path="../cache") == ["PR #1", "PR #5"]
    assert scan(cache_path="../cache") == scan()


def test_a_short_id_on_another_day_is_another_entry():
    first, second = (entry("LRN-001", "Same", logged=f"2026-03-0{day}") for day in (1, 5))
    log(first, subject="a (#1)")
    log(second, subject="b (#2)", path=".learnings/later.md")
    assert tasks() == ["PR #1", "PR #2"]


def test_an_entry_with_other_keys_is_another_entry_but_a_renamed_key_is_not():
    other = entry("LRN-20260301-001", key="c.d")
    log(other, subject="a (#1)")
    log(other, A, subject="b (#2)")
    log(other.replace("c.d", "e.f"), A, subject="c (#3)")
    assert (tasks(), pattern(scan(lineage="git"), "e.f")["tasks"]) == (["PR #2"], ["PR #1"])


def test_a_long_history_gives_the_same_report_from_a_cache_of_its_start(monkeypatch):
    monkeypatch.setattr(differences, "_CHANGES_IN_A_BATCH", 3)
    entries = [entry(f"LRN-202603{day:02}-001") for day in range(1, 11)]
    for count in range(1, 11):
        log(*entries[:count], subject=f"x (#{count})")
        assert len(tasks(cache_path="../cache")) == count
    assert scan(lineage="git", cache_path="../cache") == scan(lineage="git")
