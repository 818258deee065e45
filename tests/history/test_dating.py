"""The days that git gives to lessons in the forms that have no reliable dates."""

import pytest

from aggregator.model import iso_day
from tests.logbook import commit, entry, git, run, write

LIST, JOURNAL = "tasks/lessons.md", ".jules/bolt.md"
SEED = "- Seed the database before the browser tests, or the login page is empty.\n"
LINT = "- The linter must run from the repository's root, where its settings are.\n"
RATES = "- Cache the exchange rates for an hour, since the provider limits requests.\n"


@pytest.fixture(autouse=True)
def repository(here):
    git("init")


def log(*texts, day, path=LIST):
    write(*texts, path=path)
    commit(f"Work (#{day})", day=f"2026-03-{day:02}")


def journal(written, topic="list"):
    return (
        f"## {written} - Slow {topic}\n**Learning:** Each {topic} ran a query.\n**Action:** Load a {topic} at once.\n\n"
    )


def days(**options):
    """The day of each occurrence, in the order of the logs."""
    occurrences = run(**{"lineage": "git", **options}).analysis.occurrences
    entries = sorted((each.entry for each in occurrences), key=lambda each: (each.path, each.line))
    return [each.last_seen and iso_day(each.last_seen.day) for each in entries]


def test_an_undated_lesson_takes_the_day_of_its_commit():
    log(SEED, day=1)
    log(LINT, SEED, day=5)
    write(LINT, SEED, RATES, path=LIST)
    assert days() == ["2026-03-05", "2026-03-01", None]
    assert days(lineage="declared") == [None] * 3


@pytest.mark.parametrize(
    ("written", "day"),
    [
        ("2024-05-22", "2026-03-10"),
        ("2026-02-07", "2026-03-10"),
        ("2026-02-08", "2026-02-08"),
        ("2026-03-11", "2026-03-11"),
        ("2026-03-12", "2026-03-10"),
    ],
)
def test_a_written_date_stands_if_it_can_be_right(written, day):
    log(journal(written), day=10, path=JOURNAL)
    assert days() == [day]


def test_an_import_keeps_older_dates_but_not_later_ones():
    log(journal("2025-01-05"), journal("2025-06-01", "page"), journal("2026-09-01", "form"), day=10, path=JOURNAL)
    assert days() == ["2025-01-05", "2025-06-01", "2026-03-10"]


def test_two_lessons_with_one_wrong_date_are_no_import():
    log(journal("2024-05-22"), journal("2024-05-22", "page"), day=10, path=JOURNAL)
    assert days() == ["2026-03-10"] * 2


def test_entries_keep_their_dates():
    log(entry("LRN-20240522-001"), entry("LRN-001"), day=10, path=".learnings/LEARNINGS.md")
    assert days() == ["2024-05-22", None]


def test_a_lesson_on_a_branch_takes_the_day_that_it_was_written():
    log(SEED, day=1)
    git("switch", "-c", "topic")
    log(SEED, LINT, day=2)
    git("switch", "main")
    git("merge", "--no-ff", "-m", "Merge pull request #7 from x/topic", "topic", day="2026-03-20")
    assert days() == ["2026-03-01", "2026-03-02"]


def test_a_rewording_keeps_its_day_committed_or_not():
    log(SEED, LINT, day=1)
    write(SEED.replace("Seed the", "Always seed the test").replace("is empty", "has no users"), LINT, path=LIST)
    assert days() == ["2026-03-01"] * 2
    commit(day="2026-03-09")
    assert days() == ["2026-03-01"] * 2


def test_a_lesson_that_replaces_another_is_new():
    log(SEED, LINT, day=1)
    log(RATES, LINT, day=9)
    assert days() == ["2026-03-09", "2026-03-01"]


def test_a_moved_log_keeps_its_days():
    log(SEED, day=1, path="notes.md")
    log(SEED, LINT, day=2, path="notes.md")
    write("", path="tasks/todo.txt")
    git("mv", "notes.md", LIST)
    commit(day="2026-03-09")
    assert days() == ["2026-03-01", "2026-03-02"]


def test_a_file_that_is_one_lesson_keeps_its_day_when_rewritten():
    path = "docs/solutions/seeding.md"
    log("---\ntitle: Empty login page\n---\n\n## Problem\nNo users.\n\n## Solution\nSeed first.\n", day=1, path=path)
    log(
        "---\ntitle: Browser tests fail\n---\n\n## Problem\nA blank form.\n\n## Solution\nLoad data.\n",
        day=9,
        path=path,
    )
    assert days() == ["2026-03-01"]


def test_the_same_bullet_on_another_day_is_a_repeat():
    log(SEED, LINT, day=1)
    log(SEED, LINT, SEED, day=5)
    log(SEED, LINT, SEED, RATES, SEED, day=9)
    assert days() == ["2026-03-01", "2026-03-01", "2026-03-05", "2026-03-09", "2026-03-09"]
    (repeat,) = run(lineage="git").report["repeats"]
    assert (repeat["recurrence_count"], repeat["distinct_tasks"]) == (3, 3)


@pytest.mark.parametrize("lineage", ["declared", "git"])
def test_an_archived_or_forked_log_is_a_copy(lineage):
    log(SEED, LINT, SEED, day=1, path="app/lessons/now.md")
    log(SEED, LINT, SEED, day=5, path="app/lessons/archive.md")
    write(SEED, LINT, SEED, path="fork/lessons/now.md")
    git("init", cwd="fork")
    commit(cwd="fork", day="2026-03-20")
    alone = run(path=["app/lessons/now.md"], lineage=lineage).report["scan"]
    together = run(path=["app/lessons", "fork/lessons"], lineage=lineage).report
    assert (together["scan"]["entries_total"], together["diagnostics"]) == (alone["entries_total"], [])


def test_the_edge_of_a_shallow_clone_gives_no_day(here, monkeypatch):
    log(SEED, day=1)
    log(SEED, LINT, day=2)
    log(SEED, LINT, RATES, day=3)
    git("clone", "--depth", "2", here.as_uri(), "../shallow")
    monkeypatch.chdir("../shallow")
    assert days() == [None, None, "2026-03-03"]


def test_the_cache_keeps_no_day_that_git_no_longer_gives():
    log(journal("2024-05-22"), day=10, path=JOURNAL)
    assert days(cache_path="../cache") == ["2026-03-10"]
    git("commit", "--amend", "--no-edit", "--date", "2026-03-12T12:00:00Z")
    assert days(cache_path="../cache") == ["2026-03-12"]
    assert days(cache_path="../cache", lineage="declared") == ["2024-05-22"]


@pytest.mark.parametrize(("later", "day"), [("2026-03-20", "2026-03-20"), ("2024-01-01", "2026-03-01")])
def test_a_date_that_was_changed_is_judged_by_the_commit_that_changed_it(later, day):
    log(journal("2026-03-01"), day=1, path=JOURNAL)
    log(journal(later), day=20, path=JOURNAL)
    assert days() == [day]


def test_a_like_lesson_that_overwrites_one_of_another_date_is_new():
    log(journal("2024-05-22"), day=1, path=JOURNAL)
    log(journal("2024-06-01", "page"), day=20, path=JOURNAL)
    assert days() == ["2026-03-20"]
