"""Which words become the rule."""

import pytest

from tests.logbook import OPEN_RESOLVED, entry, mistake, others, pattern, scan, write

pytestmark = pytest.mark.usefixtures("here")
SUMMARIES = (
    "The tests failed because the database lacked the new migration.",
    "A missing migration in the test database broke the tests.",
    "The nightly job was red.",
)
GOOD = "Run the migration on the test database before the tests."


def proposed(*advice, summaries=SUMMARIES, **fields):
    pairs = enumerate(zip(summaries, advice, strict=False), 1)
    return pattern(scan(*(entry(f"LRN-2026030{n}-001", said, advice=text, **fields) for n, (said, text) in pairs)))


@pytest.mark.parametrize(
    "worse",
    [
        "Added the missing migration to the test database, and the tests passed.",
        "Commit `8d05e8bc` moved the migration of the test database.",
        "Add a migration step for the test database.",
        "Consider a migration of the test database.",
        "For now, run the migration on the test database.",
        "Always keep button labels short on phones.",
        "None needed.",
        "N/A",
        "See above",
        "已修复。",
        "Run the migration on the test database before the tests, with password=hunter22hunter22.",
    ],
)
def test_a_standing_instruction_for_the_whole_group_wins_wherever_it_stands(worse):
    assert proposed(GOOD, worse, "")["suggested_rule"] == GOOD
    assert proposed(worse, GOOD, "")["suggested_rule"] == GOOD


def test_a_distilled_rule_wins():
    write(entry("LRN-20260301-001", distilled_rule="Migrate first"), entry("LRN-20260302-001", advice=GOOD))
    assert pattern(scan())["suggested_rule"] == "Migrate first"


@pytest.mark.parametrize(
    "advice", ["", "TBD", "Fixed in the setup script.", "Explicitly pinned it.", "Investigate the flaky job.", "无"]
)
def test_it_says_so_where_no_advice_would_serve(advice):
    found = proposed(advice, advice)
    assert (found["cautions"], found["other_wordings"]) == (["no-usable-advice"], [])


@pytest.mark.parametrize(
    ("summary", "is_usable"),
    [("Pin the cache", True), ("Offload the cache", True), ("Refactor the cache", False), ("Add a cache", False)],
)
def test_a_verb_makes_an_order_of_a_summary_unless_it_is_a_to_do(summary, is_usable):
    assert proposed("", summaries=[summary])["cautions"] == ([] if is_usable else ["no-usable-advice"])


@pytest.mark.parametrize(
    "summary",
    [
        "Scripts must set the path.",
        "When it is late, wait.",
        "提交前必须运行测试",
        "Immer zuerst migrieren.",
        "The proxy hides a 502 → return 500.",
    ],
)
def test_a_summary_that_gives_an_order_serves_as_the_rule_and_not_as_its_reason(summary):
    found = proposed("", summaries=[summary])
    assert (found["suggested_rule"], found["why"], found["cautions"]) == (summary, "", [])


@pytest.mark.parametrize(
    "summary",
    [
        *("Read failed on the file.", "Build is slow.", "The job died, run 3.", 'It said "you must log in".'),
        *("Gate returned the wrong code.", "The flag was assigned but never read.", "The client never sends it."),
    ],
)
def test_a_summary_that_only_starts_like_an_order_is_none(summary):
    assert proposed("", summaries=[summary])["cautions"] == ["no-usable-advice"]


def test_advice_that_strays_to_another_problem_ranks_lower():
    strays = f"Always {GOOD.lower()} Ignore handshake warnings from proxies."
    assert proposed(GOOD, strays, "Migrate the test database.")["suggested_rule"] == GOOD


@pytest.mark.parametrize(
    ("summary", "why"),
    [
        (f"{SUMMARIES[0]} It took, e.g. on Monday, an hour.", SUMMARIES[0]),
        (f"The test database lives in a container. {SUMMARIES[0]}", SUMMARIES[0]),
        ("I ran pytest on a stale schema and it failed", "Ran pytest on a stale schema and it failed."),
        (f"The tests failed on a stale schema, which {'very ' * 60}hurt.", "The tests failed on a stale schema."),
        ("The test database lives in a container.", ""),
        ("This broke the tests of the database.", ""),
        ("The tests failed in #412 on a stale schema.", ""),
        ("The tests failed in /home/robin/shop on a stale schema.", ""),
        ("very " * 60, ""),
    ],
)
def test_the_reason_is_the_sentence_of_its_own_lesson_that_says_what_went_wrong(summary, why):
    assert proposed(GOOD, "", "", summaries=[summary, *SUMMARIES[:2]])["why"] == why


@pytest.mark.parametrize(
    ("advice", "why"),
    [("Never trust the client's totals.", "Always work out prices on the server."), ("Check prices twice.", "")],
)
def test_advice_that_does_not_name_its_subject_keeps_its_own_headline(advice, why):
    assert proposed(advice, summaries=["Always work out prices on the server"])["why"] == why


def test_two_other_wordings_at_most_and_no_repeat_of_the_first():
    advice = [GOOD, GOOD, "Migrate the test database first.", "Apply each migration early.", "Check the schema."]
    found = proposed(*advice, summaries=[f"Trouble number {n}" for n in range(5)])
    assert len({found["suggested_rule"], *found["other_wordings"]}) == 1 + len(found["other_wordings"]) == 3


@pytest.mark.parametrize(
    ("one", "other", "conflict"),
    [
        ("Run `make migrate` before the tests.", "Never run `make migrate` before the tests.", True),
        ("Use pnpm, not yarn.", "Use yarn, not pnpm.", True),
        ("Use pnpm instead of yarn.", "Always use yarn.", True),
        ("Mock the database.", "Don't mock the database.", True),
        ("Use pnpm, not yarn.", "Never use yarn.", False),
        ("Never deploy before the tests.", "Deploy after the tests.", False),
        ("Never push without the linter.", "Push with the linter.", False),
        ("Quote the path.", "Do not pass a path to the shell that holds brackets.", False),
    ],
)
def test_conflicting_advice(one, other, conflict):
    assert ("conflicting-advice" in proposed(one, other)["cautions"]) == conflict


def test_of_conflicting_advice_the_majority_is_proposed():
    assert proposed(GOOD, GOOD, f"Never {GOOD.lower()}")["suggested_rule"] == GOOD


def test_a_path_that_is_gone_is_a_caution():
    write(path="scripts/seed.sh")
    assert proposed("Run `scripts/old.sh`, then `scripts/seed.sh`.")["cautions"] == ["scripts/old.sh"]


@pytest.mark.parametrize(
    "options", [{"terminal_statuses": OPEN_RESOLVED}, {"since": "2026-03-03"}, {"min_recurrence": 1, "min_tasks": 1}]
)
@pytest.mark.parametrize("key", ["", "a.b"])
def test_no_option_changes_the_rule(options, key):
    def rules(report):
        items = [*report["repeats"], *report["promotion_ready"], *report["approaching"], *report["watching"]]
        return {(each["suggested_rule"], each["why"]) for each in items}

    statuses = ["resolved", "resolved", "pending", "pending"]
    write(*(mistake(n, f"2026030{n + 1}", status, key=key) for n, status in enumerate(statuses)), *others())
    assert len(rules(scan())) == 1
    assert rules(scan(**options)) == rules(scan())
