"""When each rule and tracker comment reached the branch."""

import pytest

from aggregator.history import rule_dates
from aggregator.model import iso_day
from tests.logbook import TOKEN, commit, git, run, write

TRACKER = "<!-- tracker:db.seed promoted:2026-03-02 -->\n"
SEED, SMALL = "- Seed the database before the browser tests.\n", "- Keep commits small.\n"


@pytest.fixture(autouse=True)
def repository(here):
    git("init")


def save(*texts, day, path="AGENTS.md"):
    write(*texts, path=path)
    commit(day=f"2026-03-{day:02}")


def day_of(moment):
    return moment and int(iso_day(moment.day)[-2:])


def rules(**options):
    return run(**{"lineage": "git", **options}).agenda.scan.rules


def days(lineage="git", **options):
    return [day_of(rule.since) for rule in rules(lineage=lineage, **options)]


def arrivals():
    return [day_of(tracker.arrived) for rule in rules() for tracker in rule.trackers]


def test_each_rule_dates_from_its_own_commit():
    save(SEED, day=1)
    save(SMALL, SEED, day=5)
    write(SMALL, SEED, "- Not committed yet.\n", path="AGENTS.md")
    assert (days(), days("declared")) == ([5, 1, None], [None] * 3)


@pytest.mark.parametrize(
    "later",
    [
        "# Rules\n\n## Tests\n\n" + SEED,
        "1. Seed the **database** before\n   the browser tests.\n",
        "<!-- tracker:a.b promoted:2026-03-09 -->\n" + SEED,
        "- Always seed the test database first, ahead of the browser tests.\n",
        "Seed the database before the browser tests. See `make seed`.\n",
        SEED + "  Why: The login page was empty three times, since nobody had made any users for it.\n",
        "\ufeff" + SEED.replace("\n", "\r\n"),
    ],
    ids=["moved", "reformatted", "tracked", "reworded", "extended", "explained", "windows"],
)
def test_upkeep_leaves_the_date(later):
    save(SEED, day=1)
    save(later, day=9)
    assert days() == [1]


@pytest.mark.parametrize("earlier", ["- Never use Node 20.\n", "- Use Node 18.\n", "- Use Node.\n"])
def test_another_rule_lends_no_date(earlier):
    save(earlier, day=1)
    save("- Use Node 20.\n", day=9)
    assert days() == [9]


def test_a_rule_in_the_middle_of_a_long_file():
    others = [f"- Rule number {number} holds.\n" for number in range(200)]
    save(*others, day=1)
    save(*others[:100], SEED, *others[100:], day=5)
    assert days() == [1] * 100 + [5] + [1] * 100


def test_each_file_has_its_own_dates_which_survive_a_rename():
    save(SEED, day=1, path="CLAUDE.md")
    git("mv", "CLAUDE.md", "AGENTS.md")
    commit(day="2026-03-03")
    save(SEED, day=5, path="GEMINI.md")
    assert days() == [1, 5]


def test_a_masked_rule_is_dated():
    save(f"- Log in to the registry with {TOKEN} first.\n", day=1)
    assert days() == [1]


def test_the_edge_of_a_shallow_clone_gives_no_date(here, monkeypatch):
    save(SEED, day=1)
    save(SEED, "\n", day=2)
    save(SEED, SMALL, day=3)
    git("clone", "--depth", "2", here.as_uri(), "../shallow")
    monkeypatch.chdir("../shallow")
    assert days() == [None, 3]


def test_another_unicode_form_is_the_same_text():
    save("- Seed the caf\u00e9 table.\n", day=1)
    save("- Seed the cafe\u0301 table.\n", day=9)
    assert days() == [1]


@pytest.mark.parametrize(
    ("earlier", "later"),
    [
        ("- Build the server with Node 18.\n", "- Build the server with Node 20.\n"),
        ("- Never mock the database in tests.\n", "- Mock the database in tests.\n"),
        (SMALL, SEED),
    ],
)
def test_a_rule_that_replaces_another_is_new(earlier, later):
    save(earlier, day=1)
    save(later, day=9)
    assert days() == [9]


def test_a_rewording_that_is_not_committed_keeps_the_date():
    save(SEED, day=1)
    write(SEED.replace("Seed", "Always seed"), path="AGENTS.md")
    assert days() == [1]


@pytest.mark.parametrize(
    "landing",
    [
        [("merge", "--no-ff", "-m", "Merge pull request #2 from x/topic", "topic")],
        [("merge", "--squash", "topic"), ("commit", "-m", "Promote (#2)")],
        [("rebase", "main", "topic"), ("switch", "main"), ("merge", "--ff-only", "topic")],
    ],
    ids=["merge", "squash", "rebase"],
)
def test_a_rule_and_its_comment_date_from_their_arrival(landing):
    save(SMALL, day=1)
    git("switch", "-c", "topic")
    save(SMALL, TRACKER, SEED, day=2)
    git("switch", "main")
    save("text", day=3, path="other.txt")
    for words in landing:
        git(*words, day="2026-03-06")
    assert (days(), arrivals()) == ([1, 6], [6])


def test_a_pull_does_not_date_a_rule_anew():
    save(SMALL, day=1)
    git("switch", "-c", "theirs")
    save(SMALL, TRACKER, SEED, day=2)
    git("switch", "main")
    git("merge", "--no-ff", "-m", "Merge branch 'main' of example.com:org/app", "theirs", day="2026-03-20")
    assert (days(), arrivals()) == ([1, 2], [2])


def test_a_comment_arrives_apart_from_its_rule_and_anew_with_another_date():
    save(SEED, day=1)
    write(TRACKER, SEED, path="AGENTS.md")
    assert arrivals() == [None]
    save(TRACKER, SEED, day=3)
    save(TRACKER.replace(" -->", " eval:seed -->"), SEED.replace("Seed", "Always seed"), day=5)
    assert (days(), arrivals()) == ([1], [3])
    save(TRACKER.replace("03-02", "03-08"), SEED, day=9)
    assert (days(), arrivals()) == ([1], [9])


def test_a_comment_that_only_gives_a_rule_its_key_dates_from_that_rule():
    save(SMALL, day=1)
    save(SMALL, SEED, day=2)
    save(SMALL, TRACKER, SEED, day=9)
    assert arrivals() == [2]
    save(SMALL, TRACKER.replace(" promoted", " source:L-1 promoted"), SEED, day=10)
    assert arrivals() == [9]


def test_a_comment_in_the_first_commit_keeps_its_own_date():
    save(TRACKER, SEED, day=20)
    assert arrivals() == [None]


def test_rules_that_move_to_another_file_keep_their_dates():
    save(SMALL, day=1, path="CLAUDE.md")
    save(SMALL, TRACKER, SEED, day=3, path="CLAUDE.md")
    write("", path="CLAUDE.md")
    save(TRACKER, SEED, SMALL, day=9)
    assert (days(), arrivals()) == ([3, 1], [3])


def test_a_rule_that_was_away_dates_from_its_return():
    save(SEED, SMALL, day=1)
    save(SMALL, day=3)
    save(SEED, SMALL, day=9)
    assert days() == [9, 1]


def test_the_cache_spares_old_versions_and_changes_no_date(monkeypatch):
    for day in range(1, 8):
        save(*(f"- Rule number {number} holds.\n" for number in range(day)), day=day)
    days(cache_path="../cache")
    save("- Rule number 2 holds.\n", SEED, day=9)
    read, version = [], rule_dates._version
    monkeypatch.setattr(rule_dates, "_version", lambda data: read.append(data) or version(data))
    assert days(cache_path="../cache") == [3, 9]
    assert len(set(filter(None, read))) == 2
    git("commit", "--amend", "--no-edit", day="2026-03-12")
    assert days(cache_path="../cache") == [3, 12]
