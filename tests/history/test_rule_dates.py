"""Since when git has known each rule."""

import pytest

from aggregator.history import rule_dates
from aggregator.model import Origin, iso_day, silent
from aggregator.scanning import read_scan
from aggregator.settings import Settings
from aggregator.state.cache import Cache
from tests.logbook import TOKEN, commit, git, write

SEED, SMALL = "- Seed the database before the browser tests.\n", "- Keep commits small.\n"


@pytest.fixture(autouse=True)
def repository(here):
    git("init")


def save(*texts, day, path="AGENTS.md"):
    write(*texts, path=path)
    commit(day=f"2026-03-{day:02}")


def days(lineage="git"):
    settings = Settings(lineage=lineage)
    rules = read_scan(settings, Origin(), Cache(settings, silent), silent).rules
    return [rule.since and int(iso_day(rule.since.day)[-2:]) for rule in rules]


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
        "\ufeff" + SEED.replace("\n", "\r\n"),
    ],
    ids=["moved", "reformatted", "tracked", "windows"],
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


def test_past_the_limit_rules_stay_undated(monkeypatch):
    monkeypatch.setattr(rule_dates, "MAX_SEARCH", 100)
    save(SEED, day=1)
    save(SEED, SMALL, day=5)
    assert days() == [1, None]


def test_another_unicode_form_is_the_same_text():
    save("- Seed the caf\u00e9 table.\n", day=1)
    save("- Seed the cafe\u0301 table.\n", day=9)
    assert days() == [1]
