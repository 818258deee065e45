"""A problem from its first lesson to its rule's outcome, while the log and the rule are rewritten."""

from pathlib import Path

import pytest

from tests.logbook import apply, commit, entry, git, pattern, run, scan, write

JOURNAL = ".jules/forge.md"
SAID = (
    "The importer crashed with UnicodeDecodeError on a supplier's spreadsheet that was saved as Latin-1.",
    "A supplier's spreadsheet in Latin-1 made the importer raise UnicodeDecodeError.",
    "UnicodeDecodeError from the importer once more: the supplier had saved the spreadsheet in Latin-1.",
    "The importer stopped on a Latin-1 spreadsheet from a new supplier, with UnicodeDecodeError.",
)
ADVICE = "Always pass the supplier's `encoding` to the importer."
UNRELATED = (
    "Safari ignores the autoplay attribute on hero videos.",
    "Invoices need a sequential number for tax audits.",
    "Docker image pulls timed out behind the office proxy.",
    "The sitemap listed draft pages.",
)
RULE = "Run `make migrate` before the tests."


@pytest.fixture(autouse=True)
def project(here):
    git("init")
    write(*(lesson("01-05", text, text) for text in UNRELATED), path=".jules/other.md")
    commit(day="2026-01-05")


def lesson(day, text, action=ADVICE):
    return f"## 2026-{day} - {text[:20]} {day}\n**Learning:** {text}\n**Action:** {action}\n\n"


def log(day, text, action=ADVICE, overwrite=False):
    before = "" if overwrite or not Path(JOURNAL).exists() else Path(JOURNAL).read_text()
    write(before, lesson(day, text, action), path=JOURNAL)
    commit(day=f"2026-{day}")


def decide(cli, *words, day):
    code, patch, said = cli(*words, "--as-of", f"2026-{day}")
    assert code == 0, said
    apply(patch)
    commit(day=f"2026-{day}")


def promoted(cli):
    log("02-02", SAID[0])
    log("02-09", SAID[1])
    key = scan()["findings"][0]["key"]
    decide(cli, "promote", key, day="02-10")
    return key


def test_overwritten_lessons_count_and_say_where_they_are():
    for day, text in zip(("02-02", "02-09", "02-16"), SAID, strict=False):
        log(day, text, overwrite=True)
    report = scan()
    (finding,) = report["findings"]
    assert (report["scan"]["entries_total"], report["scan"]["entries_in_history"]) == (5, 2)
    assert [each["commit"] is None for each in finding["entries"]] == [False, False, True]
    assert SAID[0] in git("show", f"{finding['entries'][0]['commit']}:{JOURNAL}")
    assert scan(lineage="declared")["findings"] == []


def test_an_overwritten_lesson_with_a_key_counts_in_its_pattern():
    for day in "123":
        write(entry(f"LRN-2026030{day}-001"))
        commit(day=f"2026-03-0{day}")
    found = pattern(scan())
    assert (found["list"], [each is None for each in found["commits"]]) == ("promotion_ready", [False, False, True])


def test_a_lone_lesson_that_has_left_the_log_is_listed_nowhere():
    write(entry("LRN-20250301-001", key="old.one", priority="high"))
    commit(day="2026-02-01")
    write(entry("LRN-20260302-001"))
    commit(day="2026-03-02")
    report = scan()
    assert (report["scan"]["patterns_found"], report["summary"]["followup_required"]) == (1, False)


@pytest.mark.parametrize("committed", [True, False])
def test_deleted_lessons_count_only_once_the_problem_is_back(committed):
    for day, text in zip(("02-02", "02-09", "02-16"), SAID, strict=False):
        log(day, text)
    write(lesson("02-02", SAID[0]), path=JOURNAL)
    commit(day="2026-02-20")
    assert (scan()["findings"], scan()["repeats"]) == ([], [])
    write(lesson("02-02", SAID[0]), lesson("03-01", SAID[3]), path=JOURNAL)
    if committed:
        commit(day="2026-03-01")
    assert len(scan()["findings"][0]["entries"]) == 4


def test_a_promotion_outlasts_its_lessons_and_is_broken_by_the_next(cli):
    key = promoted(cli)
    log("03-01", "Fonts flashed on the first load.", "Preload the fonts.", overwrite=True)
    assert (pattern(scan(), key)["rule_outcome"], scan()["findings"]) == ("held", [])
    log("03-20", SAID[2], overwrite=True)
    (finding,) = scan()["findings"]
    assert (finding["key"], finding["kind"], pattern(scan(), key)["rule_outcome"]) == (key, "came_back", "broken")
    assert finding["next_steps"][0].startswith(f"learning-aggregator enforce {key} ")


def test_a_rule_stays_broken_once_every_log_is_deleted(cli):
    key = promoted(cli)
    log("03-20", SAID[2])
    git("rm", "-r", ".jules")
    commit(day="2026-03-25")
    report = scan()
    assert (pattern(report, key)["rule_outcome"], report["findings"], report["files"]) == ("broken", [], [])


def test_promoted_lessons_that_were_pruned_stay_the_proof_of_their_rule(cli):
    key = promoted(cli)
    write("# Forge\n", path=JOURNAL)
    commit(day="2026-02-20")
    found = pattern(scan(), key)
    assert (found["list"], len(found["commits"]), found["sightings_before"]) == ("history", 2, 2)


def test_deleting_the_lesson_that_broke_a_rule_does_not_mend_the_rule(cli):
    key = promoted(cli)
    before = Path(JOURNAL).read_text()
    log("02-20", SAID[2])
    log("02-25", "Fonts flashed on the first load.", "Preload the fonts.")
    write(before, lesson("02-25", "Fonts flashed on the first load.", "Preload the fonts."), path=JOURNAL)
    commit(day="2026-03-01")
    assert (pattern(scan(), key)["rule_outcome"], scan()["findings"]) == ("broken", [])


def test_a_rule_that_broke_is_not_later_just_held(cli):
    key = promoted(cli)
    log("02-20", SAID[2])
    decide(cli, "promote", key, day="02-21")
    log("03-20", "Fonts flashed on the first load.", "Preload the fonts.")
    found = pattern(scan(), key)
    assert (found["rule_outcome"], found["broke_on"], scan()["findings"]) == ("held_after_break", "2026-02-20", [])
    assert "it broke on 2026-02-20 and still has no check" in " ".join(cli("report")[1].split())


def test_a_lesson_after_a_rule_was_retired_did_not_break_it(cli):
    key = promoted(cli)
    decide(cli, "retire", key, day="02-12")
    log("02-20", SAID[2])
    assert (pattern(scan(), key)["rule_outcome"], scan()["findings"][0]["kind"]) == ("retired", "came_back")
    decide(cli, "promote", key, day="02-21")
    assert (pattern(scan(), key)["rule_outcome"], pattern(scan(), key)["broke_on"]) == ("too_early", None)


@pytest.mark.parametrize("setting", ["dismissed", "ignore-repeats"])
def test_a_key_in_the_settings_still_silences_a_group_that_has_another_name_today(setting):
    log("02-02", SAID[0])
    log("02-09", SAID[1])
    key = scan()["findings"][0]["key"]
    older = "Latin-1 from a supplier: UnicodeDecodeError in the importer, on a spreadsheet."
    write(lesson("01-20", older), lesson("01-21", SAID[3]), path=".jules/older.md")
    commit(day="2026-01-21")
    assert scan()["findings"][0]["key"] != key
    write(f"{setting}: [{key}]\n", path=".learning-aggregator.yml")
    assert scan()["findings"] == []


def test_a_dismissed_problem_comes_back_when_it_is_logged_again(cli):
    log("02-02", SAID[0])
    log("02-09", SAID[1])
    decide(cli, "dismiss", scan()["findings"][0]["key"], day="02-10")
    log("02-15", "Fonts flashed on the first load.", "Preload the fonts.", overwrite=True)
    assert (scan()["findings"], scan()["repeats"]) == ([], [])
    log("03-01", SAID[2])
    assert [each["kind"] for each in scan()["findings"]] == ["came_back"]


@pytest.mark.parametrize(("logged", "outcome"), [("03-12", "held"), ("03-16", "broken")])
def test_a_rule_counts_from_its_merge(logged, outcome, cli):
    lessons = [entry(f"LRN-2026030{n}-001", advice=RULE) for n in (1, 2, 3)]
    write(*lessons)
    commit(day="2026-03-03")
    git("checkout", "-b", "rule")
    decide(cli, "promote", "a.b", day="03-10")
    git("checkout", "main")
    later = [entry(f"LRN-2026{logged.replace('-', '')}-001"), entry("LRN-20260320-001", key="other")]
    git("merge", "--no-ff", "-m", "Merge pull request #2 from org/rule", "rule", day="2026-03-14")
    write(*later, path=".learnings/ERRORS.md")
    commit(day="2026-03-20")
    found = pattern(scan())
    assert (found["promoted_on"], found["rule_outcome"]) == ("2026-03-14", outcome)
    assert (found["list"] == "history") == (outcome == "held")


def test_a_tracker_comment_alone_keeps_a_rule_in_the_report():
    write(f"<!-- tracker:a.b source:LRN-20260301-001 promoted:2026-03-10 -->\n- {RULE}\n", path="AGENTS.md")
    write(entry("LRN-20260320-001", key="other"))
    found = pattern(scan())
    assert (found["list"], found["locations"], found["rule_outcome"]) == ("history", [], "held")
    write(entry("LRN-20260320-001"))
    assert (pattern(scan())["reopened"], pattern(scan())["rule_outcome"]) == (True, "broken")


@pytest.mark.parametrize("lessons", [1, 2])
def test_a_lesson_that_reads_like_a_promoted_rule_breaks_it_though_its_first_lessons_are_unknown(lessons):
    write(f"<!-- tracker:import.encoding source:L-0 promoted:2026-02-01 -->\n- {ADVICE}\n", path="AGENTS.md")
    commit(day="2026-02-01")
    for n in range(lessons):
        log(f"03-2{n}", SAID[n])
    report = scan()
    assert [(each["key"], len(each["entries"])) for each in report["findings"]] == [("import.encoding", lessons)]
    assert (pattern(report, "import.encoding")["rule_outcome"], report["against_rules"]) == ("broken", [])


def test_a_decision_on_an_authors_own_number_stays_in_its_file(cli):
    for name, text in (("api", "Check every bound before a query."), ("web", "Never hide the focus ring.")):
        write(f"# Lessons\n\n## L-001: {name}\n\n**Rule:** {text}\n", path=f".learnings/{name}.md")
    decide(cli, "dismiss", ".learnings/api.md:3", day="03-01")
    statuses = {each["location"]: each["status"] for each in scan()["ungrouped"] if each["id"] == "L-001"}
    assert statuses == {".learnings/api.md:3": "wont_fix", ".learnings/web.md:3": "pending"}


@pytest.mark.parametrize(
    ("day", "as_of", "is_news"), [("03-20", "04-01", 1), ("03-20", "06-01", 0), ("03-10", "04-01", 0)]
)
def test_a_recent_lesson_against_a_hand_written_rule_is_news(day, as_of, is_news, cli):
    write(f"# Rules\n\n- Keep commits small.\n- {ADVICE}\n", path="CLAUDE.md")
    commit(day="2026-03-10")
    log(day, SAID[0])
    result = run(as_of=f"2026-{as_of}")
    assert [each["existing_rule"]["location"] for each in result.report["against_rules"]] == ["CLAUDE.md:4"] * is_news
    assert (result.report["findings"], result.agenda.needs_attention) == ([], is_news)
    for view in ("text", "markdown"):
        assert ("CLAUDE.md:4" in cli("report", "--as-of", f"2026-{as_of}", "--format", view)[1]) == is_news


@pytest.mark.parametrize("more", ["", " It stores the rows in the `staging` table, but never the failed ones."])
def test_a_fact_that_an_instruction_file_also_states_is_no_news(more):
    fact = f"The importer is a Python service that reads each supplier's spreadsheet from the `inbox` bucket.{more}"
    write(f"# Project\n\n{fact}\n", path="CLAUDE.md")
    commit(day="2026-03-10")
    write(f"# Lessons\n\n- {fact}\n", path="tasks/lessons.md")
    commit(day="2026-03-20")
    report = scan()
    assert (any(each.get("existing_rule") for each in report["ungrouped"]), report["against_rules"]) == (True, [])


@pytest.mark.parametrize(
    ("lesson", "is_news"),
    [
        ("Always run `make migrate-test` before pytest, or it fails.", False),
        ("I forgot to run `make migrate-test` before pytest, and it failed.", True),
        ("Started pytest again, and skipped `make migrate-test` before it.", True),
    ],
)
def test_a_lesson_that_only_repeats_a_rule_does_not_go_against_it(lesson, is_news):
    write("# Rules\n\n- Run `make migrate-test` before pytest.\n", path="CLAUDE.md")
    commit(day="2026-03-10")
    write(f"# Lessons\n\n- {lesson}\n", path="tasks/lessons.md")
    commit(day="2026-03-20")
    report = scan()
    assert (any("existing_rule" in each for each in report["ungrouped"]), bool(report["against_rules"])) == (
        True,
        is_news,
    )


@pytest.mark.parametrize("day", [9, 12])
def test_a_lesson_between_a_hand_written_rule_and_its_comment_does_not_join_the_promoted_key(day, cli):
    write(f"- {ADVICE}\n", path="AGENTS.md")
    commit(day="2026-03-02")
    write(entry("ERR-20260303-001", "Names were garbled.", key="import.encoding"))
    log("03-09", SAID[0])
    as_of = ("--as-of", f"2026-03-{day:02}")
    apply(cli("promote", "import.encoding", "--rule", ADVICE, *as_of)[1])
    assert pattern(scan(as_of=as_of[1]), "import.encoding")["rule_outcome"] == "too_early"
    assert cli("promote", "import.encoding", *as_of)[1] == ""
