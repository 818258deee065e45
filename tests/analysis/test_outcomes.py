"""What closes a pattern, which rule covers it, and whether that rule worked."""

from pathlib import Path

import pytest

from tests.logbook import commit, entry, git, mistake, others, pattern, run, scan, write

pytestmark = pytest.mark.usefixtures("here")
RULE = "Run `make migrate` before the tests."
TRACKED = f"# Learned Rules\n\n<!-- tracker:a.b source:LRN-20260301-001 promoted:2026-03-10 -->\n- {RULE}\n"
PROMOTED = entry("LRN-20260301-001", status="promoted", promoted_date="2026-03-10")
UNRELATED = entry("LRN-20260315-001", key="other")


@pytest.mark.parametrize(
    ("since", "instructions", "as_of", "outcome"),
    [
        (UNRELATED, TRACKED, "2026-03-24", "held"),
        (UNRELATED, TRACKED, "2026-03-23", "too_early"),
        ("", TRACKED, "2026-09-01", "too_early"),
        (UNRELATED, "# Rules\n", "2026-09-01", "not_found"),
        (UNRELATED, TRACKED.replace(f"- {RULE}\n", ""), "2026-09-01", "not_found"),
        (entry("LRN-20260315-001"), TRACKED, "2026-03-16", "broken"),
        (entry("LRN-20260315-001", status="resolved"), TRACKED, "2026-09-01", "broken"),
        (entry("LRN-20260309-001") + UNRELATED, TRACKED, "2026-09-01", "held"),
    ],
)
def test_the_outcome(since, instructions, as_of, outcome):
    Path("AGENTS.md").write_text(instructions)
    write(PROMOTED, since)
    result = run(as_of=as_of)
    assert pattern(result.report)["rule_outcome"] == outcome
    assert [each.key for each in result.agenda.came_back] == ["a.b"] * (outcome == "broken")


@pytest.mark.parametrize(("time", "recurs"), [("10:00:40", False), ("10:01:00", True)])
def test_an_entry_of_the_same_minute_is_the_same_incident(time, recurs):
    first = mistake(0, "20260301", "promoted", key="a.b", logged="2026-03-01T10:00:05Z")
    keyed, keyless = (mistake(1, "20260301", "new", key=key, logged=f"2026-03-01T{time}Z") for key in ("a.b", ""))
    found = pattern(scan(first, keyed, *others()))
    assert (found["list"] != "history", found["sightings_since"]) == (recurs, int(recurs))
    assert len(pattern(scan(first, keyless, *others()))["similar_since"]) == int(recurs)


@pytest.mark.parametrize(("day", "together", "recurs"), [("02", True, False), ("02", False, True), ("20", True, True)])
def test_an_entry_of_the_same_commit_is_the_same_incident_unless_it_was_only_imported_with_it(day, together, recurs):
    git("init")
    first = entry("LRN-20260301-001", status="promoted")
    write(first)
    if not together:
        commit()
    write(first, entry(f"LRN-202603{day}-001"))
    commit(day="2026-03-21")
    assert pattern(scan(lineage="git"))["sightings_since"] == int(recurs)


def test_a_tracker_counts_with_guessing_off_and_a_guess_changes_no_list():
    write(*(entry(f"LRN-2026030{n}-001", advice=RULE, task_id=n) for n in (1, 2, 3)))
    plain = scan()
    Path("AGENTS.md").write_text(f"- {RULE}\n")
    guessed = scan()
    assert guessed["promotion_ready"][0].pop("existing_rule") == {
        "location": "AGENTS.md:1",
        "text": RULE,
        "since": None,
    }
    assert guessed["findings"][0].pop("existing_rule")
    assert guessed == plain
    assert "existing_rule" not in pattern(scan(guess_rules=False))
    Path("AGENTS.md").write_text(TRACKED)
    assert pattern(scan(guess_rules=False))["existing_rule"]["since"] == "2026-03-10"


@pytest.mark.parametrize(("day", "gap"), [("09", "knowledge_gap"), ("11", "reasoning_failure")])
def test_a_sighting_after_the_rule_calls_for_a_check(day, gap):
    Path("AGENTS.md").write_text(TRACKED)
    assert pattern(scan(entry(f"LRN-202603{day}-001")))["gap_type"] == gap


@pytest.mark.parametrize("fields", [{"logged": "2062-03-04"}, {"logged": "2062-03-04", "resolved": "2062-03-05"}])
def test_an_entry_that_was_closed_in_the_future_closes_nothing_else(fields):
    assert pattern(scan(entry("LRN-20260301-001"), entry("LRN-001", status="resolved", **fields)))["list"] == "watching"


def test_a_tracker_names_a_keyless_entry_unless_the_promoted_one_has_the_same_id():
    Path("AGENTS.md").write_text(TRACKED)
    namesake = entry("LRN-20260301-001", "Another matter", key="")
    assert scan(namesake)["ungrouped"][0]["existing_rule"]["since"] == "2026-03-10"
    assert "existing_rule" not in scan(PROMOTED, namesake)["ungrouped"][0]


def test_a_retired_entry_ends_alone_and_a_validated_one_is_not_stale():
    kept = "### Context Maintenance\n- Validation: verified; Last-Validated: 2026-09-20\n- Disposition: {}\n\n"
    retired, retained = (
        f"## [LRN-2026030{n}-001] t\n- Pattern-Key: a.b\n{kept.format(word)}"
        for n, word in ((2, "retire"), (1, "retain"))
    )
    assert pattern(scan(retired, as_of="2026-10-01"))["list"] == "history"
    assert pattern(scan(retained, retired, as_of="2026-10-01"))["list"] == "watching"
    assert pattern(scan(retained, as_of="2026-12-19"))["list"] == "stale"


def test_closing_a_pattern_in_one_repository_closes_only_its_copies_in_another():
    for name in ("api", "web"):
        git("init", name)
    write(entry("LRN-20260320-001", status="promoted"), entry("LRN-20260310-001"), path="api/.learnings/ERRORS.md")
    write(entry("LRN-20260320-001"), entry("LRN-20260301-001"), path="web/.learnings/ERRORS.md")
    found = pattern(scan(path="*/.learnings"))
    assert (found["locations"], found["reopened"]) == (["web/.learnings/ERRORS.md:14"], False)
    assert (found["repositories"], found["sightings_since"]) == (["web"], 0)


def test_a_promoted_pattern_with_no_case_is_an_eval_candidate_where_there_is_an_index():
    write(
        entry("LRN-20260301-001", status="promoted", advice=RULE),
        entry("LRN-20260302-001", key="r", recurrence_count=3, task_id="a, b"),
    )
    assert "eval_candidate" not in pattern(scan())
    index = write("| ID | Pattern-Key |\n|---|---|\n", path=".evals/EVAL_INDEX.md")
    found = pattern(scan())
    assert (found["list"], found["eval_candidate"], found["suggested_rule"]) == ("history", True, RULE)
    assert pattern(scan(), "r").keys() <= found.keys()
    index.write_text(index.read_text() + "| eval-1 | a.b |\n")
    assert "eval_candidate" not in pattern(scan())
