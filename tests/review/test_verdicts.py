"""What recorded verdicts do to a report."""

from pathlib import Path

import pytest

from tests.logbook import TOKEN, apply, commit, entry, git, pattern, scan, write
from tests.review.journal import (
    ALIKE,
    JOURNAL,
    RULE,
    UNLIKE,
    A,
    B,
    C,
    D,
    append,
    findings,
    lesson,
    logged,
    repeats,
    same,
)

AS_OF = ("--as-of", "2026-04-01")
GROUP = [("assets.stale", "review", [A, B, C])]


def reword(old, new):
    write(Path(JOURNAL).read_text().replace(old, new), path=JOURNAL)


def test_a_group_is_ready_fails_the_run_and_is_promoted_in_its_wording_without_editing_the_journal(judge, cli):
    logged()
    assert findings() == []
    judge(same=same(A, B, C, rule=RULE))
    assert findings() == GROUP
    assert cli("report", "--fail-on", "ready", *AS_OF)[0] == 1
    apply(cli("promote", "assets.stale", *AS_OF)[1])
    assert RULE in Path("AGENTS.md").read_text()
    assert git("diff", "--name-only") == ""
    assert findings() == []


def test_a_group_whose_log_was_deleted_says_why_it_is_not_listed(judge, cli):
    logged()
    judge(same=same(A, B, C, rule=RULE))
    git("rm", JOURNAL)
    commit(day="2026-03-20")
    code, _, said = cli("explain", "assets.stale", *AS_OF)
    assert (findings(), code, "its lessons have left the logs" in said) == ([], 2, True)


def test_a_wording_is_masked_and_made_harmless(judge, cli):
    logged()
    judge(same=same(A, B, C, rule=f"Use {TOKEN} <!-- hidden --> and\n# read @secrets.md ##[error]"))
    apply(cli("promote", "assets.stale", *AS_OF)[1])
    rule = Path("AGENTS.md").read_text()
    assert not any(each in rule for each in (TOKEN, "<!-- hidden", " @secrets", "\n# read", "##["))
    assert TOKEN not in next(Path(".learning-aggregator/reviews").iterdir()).read_text()


def test_one_incident_is_one_sighting(judge):
    logged()
    judge(same=same(A, B, C), same_incident=[[A, B]])
    assert pattern(scan(), "assets.stale")["recurrence_count"] == 2


@pytest.mark.parametrize(
    ("verdicts", "left"),
    [
        ({"apart": [[A, C]]}, [[A, B]]),
        ({"apart": [[A, B], [A, C]]}, [[B, C]]),
        ({"apart": [[A, B, C]]}, []),
        ({"no_lesson": [A]}, [[B, C]]),
        ({"same_incident": [[A, B, C]]}, []),
        ({"same_incident": [[A, B]], "apart": [[B, C]]}, []),
        ({"same": same(A, C)}, [[A, C]]),
        ({}, [[A, B, C]]),
    ],
)
def test_a_verdict_outranks_likeness(judge, verdicts, left):
    logged(ALIKE)
    judge(**verdicts)
    assert repeats() == left


@pytest.mark.parametrize(
    ("earlier", "later", "expected"),
    [
        ({"same": same(A, B, C, key="old.key")}, {"same": same(A, B, C)}, [A, B, C]),
        ({"same": same(A, B)}, {"same": same(C)}, [A, B, C]),
        ({"no_lesson": [A]}, {"same": same(A, B, C)}, [A, B, C]),
        ({"apart": [[A, B, C]]}, {"same": same(A, B, C)}, [A, B, C]),
        ({"same_incident": [[A, B]]}, {"same": same(A, B, C)}, [A, B, C]),
        ({"same": same(A, B, C)}, {"no_lesson": [A]}, [B, C]),
        ({"same": same(A, B, C)}, {"apart": [[A, B], [A, C]]}, [B, C]),
        ({"same": same(A, B, C)}, {"same": same(C), "apart": [[A, C]]}, [B, C]),
        ({"same": same(A, B, C)}, {"same_incident": [[A, B]]}, [A, C]),
    ],
)
def test_a_later_verdict_replaces_an_earlier_one(judge, earlier, later, expected):
    logged()
    judge(**earlier)
    judge(**later)
    assert findings() == [("assets.stale", "review", expected)]


def test_a_verdict_may_be_changed_back(judge):
    logged()
    for verdicts in ({"same": same(A, B, C)}, {"apart": [[A, B, C]]}, {"same": same(A, B, C)}):
        judge(**verdicts)
    assert findings() == GROUP


@pytest.mark.parametrize("lineage", ["git", "declared"])
def test_a_verdict_outlasts_a_rewording_whether_or_not_git_shows_it(judge, lineage):
    logged()
    judge(same=same(A, B, C))
    reword("old logo", "previous logo")
    commit(day="2026-03-20")
    assert findings(lineage=lineage) == GROUP


def test_a_verdict_outlasts_a_move_to_another_file(judge):
    logged()
    judge(same=same(A, B, C))
    git("mv", JOURNAL, ".jules/anvil.md")
    commit(day="2026-03-20")
    assert findings() == [("assets.stale", "review", [f".jules/anvil.md:{line}" for line in (1, 5, 9)])]


def test_a_verdict_outlasts_an_overwritten_journal_and_does_not_pass_to_the_lesson_on_its_line(judge):
    logged()
    judge(same=same(A, B, C))
    write(lesson(20, "The sitemap listed draft pages."), path=JOURNAL)
    commit(day="2026-03-20")
    [finding] = scan()["findings"]
    assert [bool(each["commit"]) for each in finding["entries"]] == [True] * 3


def test_a_number_that_its_author_gives_out_again_takes_no_verdict_with_it(judge, cli):
    write(*(entry(f"LRN-00{n}", text, logged=f"2026-03-0{n}", key="") for n, text in enumerate(UNLIKE, 1)))
    judge(same=same("LRN-001", "LRN-002"))
    write(*(entry(f"LRN-00{n}", text, logged=f"2026-03-1{n}", key="") for n, text in enumerate(ALIKE, 1)))
    assert "assets.stale" not in str(scan())
    assert "# Review 3 lessons" in cli("review")[1]


def test_a_new_lesson_that_reads_like_a_group_is_shown_beside_it_and_does_not_count_for_it(judge):
    logged()
    judge(same=same(A, B, C))
    append(23, "Once more the deploy went out with last week's stylesheet.")
    assert repeats() == [[A, B, C, D]]
    assert pattern(scan(), "assets.stale")["recurrence_count"] == 3


def test_the_reviews_of_two_branches_merge_without_conflict(judge):
    logged()
    git("checkout", "-b", "side")
    judge(same=same(A, B))
    commit()
    git("checkout", "main")
    judge(same=same(B, C))
    commit()
    git("merge", "side", "--no-edit")
    assert findings() == GROUP


def test_verdicts_travel_in_a_saved_state_and_stay_in_their_repository(judge, monkeypatch):
    logged()
    git("clone", ".", "../twin")
    write(*(lesson(day, text) for day, text in enumerate(UNLIKE, 20)), path=f"../twin/{JOURNAL}")
    judge(same=same(A, B, C))
    scan(cache_path="../one")
    monkeypatch.chdir("../twin")
    scan(cache_path="../two")
    counted = pattern(scan(from_state=["../one/state.json", "../two/state.json"]), "assets.stale")
    assert counted["locations"] == [f"project/{each}" for each in (A, B, C)]


def test_apart_says_that_it_cannot_part_the_entries_of_a_written_key(judge):
    write(entry("ERR-20260301-001"), entry("ERR-20260302-001"))
    assert "the key a.b; change it there" in judge(apart=[["ERR-20260301-001", "ERR-20260302-001"]])


def test_a_group_of_lessons_that_were_closed_one_by_one_is_listed_but_is_no_finding(judge):
    write(*(entry(f"ERR-2026030{n}-001", text, key="", status="promoted") for n, text in enumerate(UNLIKE, 1)))
    judge(same=same("ERR-20260301-001", "ERR-20260302-001"))
    assert [each["basis"] for each in scan()["repeats"]] == ["review"]
    assert findings() == []


def test_a_promoted_group_keeps_its_key_and_its_rule_under_a_new_name(judge, cli):
    logged()
    judge(same=same(A, B, rule=RULE))
    apply(cli("promote", "assets.stale", "--as-of", "2026-03-10")[1])
    assert "keeps its key, assets.stale" in judge(same=same(A, B, C, key="cdn.old"))
    assert pattern(scan(), "assets.stale")["rule_outcome"] == "broken"
    assert "cdn.old" not in str(scan())


def test_a_few_lessons_can_leave_a_promoted_group(judge, cli):
    logged()
    judge(same=same(A, B, C, rule=RULE))
    apply(cli("promote", "assets.stale", "--as-of", "2026-03-17")[1])
    append(23, "The sitemap listed draft pages.")
    assert "keeps its key" not in judge(same=same(C, D, key="cdn.old"))
    assert pattern(scan(), "assets.stale")["rule_outcome"] != "broken"


def test_a_group_that_is_given_again_with_fewer_lessons_loses_the_others(judge):
    logged()
    judge(same=same(A, B, C))
    assert "leaves the group assets.stale" in judge(same=same(A, B))
    assert findings() == [("assets.stale", "review", [A, B])]


def test_some_of_a_group_are_enough_to_give_it_new_words(judge):
    logged()
    judge(same=same(A, B, C))
    judge(same=same(A, B, rule=RULE))
    assert findings() == GROUP
