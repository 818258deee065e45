"""Lessons that are only in history, and the IDs that a lesson had before."""

import json
from pathlib import Path

import pytest

from aggregator.model import iso_day
from aggregator.state import encoding
from tests.logbook import TOKEN, commit, entry, git, run, write

JOURNAL, LIST = ".jules/bolt.md", "tasks/lessons.md"
# One problem, told three times.
TOLD = (
    "The browser tests failed on an empty login page, because the database had no seed data.",
    "Nobody had seeded the database, so the login page was empty and the browser tests failed.",
    "Empty login page in the browser tests: seed data was missing from the database.",
)
RATES = "The provider limits requests, so exchange rates must be cached for an hour."
LINT = "The linter only finds its settings when it is started from the top folder."


@pytest.fixture(autouse=True)
def repository(here):
    git("init")
    commit("Start")


def lesson(day, text, title="Note", month="2026-03"):
    return f"## {month}-{day:02} - {title}\n**Learning:** {text}\n**Action:** Run `make seed` before the tests.\n\n"


def bullets(*texts):
    return "# Lessons\n\n" + "".join(f"- {text}\n" for text in texts)


def log(*texts, day, path=JOURNAL, subject=None):
    write(*texts, path=path)
    commit(subject or f"Work (#{day})", day=f"2026-03-{day:02}")


def scanned(**options):
    return run(**options).agenda.scan


def today(**options):
    return [each for file in scanned(**options).files for each in file.entries]


def past(**options):
    return [(each.summary, "overwritten" if each.gone.overwritten else "deleted") for each in scanned(**options).past]


def merge(branch, *options, subject="Merge pull request #7 from x/topic"):
    git("merge", "--no-ff", *options, "-m", subject, branch, day="2026-03-20")


def test_an_overwritten_lesson_is_whole_and_says_where_it_is():
    log("# Bolt\n\n", lesson(1, RATES), lesson(2, TOLD[0]), day=2)
    log(lesson(9, TOLD[1]), day=9)
    _, gone = scanned().past
    shown = git("show", f"{gone.gone.commit}:{gone.path}").split("\n")
    assert shown[gone.line] == f"**Learning:** {TOLD[0]}"
    assert (gone.advice, gone.commits[0].task) == ("Run `make seed` before the tests.", "PR #2")
    assert (gone.gone.overwritten, iso_day(gone.gone.when.day)) == (True, "2026-03-09")
    assert past(lineage="declared") == []


@pytest.mark.parametrize(
    ("path", "versions"),
    [
        (JOURNAL, [lesson(day, text) for day, text in zip((2, 9, 16), TOLD, strict=True)]),
        (JOURNAL, [lesson(22, text, f"Seed {n}", "2024-05") for n, text in zip("ABC", TOLD, strict=True)]),
        (LIST, [bullets(text) for text in TOLD]),
        (".learnings/ERRORS.md", [entry("ERR-001", text, logged=f"2026-03-0{n}") for n, text in enumerate(TOLD, 1)]),
        (".learnings/ERRORS.md", [entry(f"ERR-2026030{n}-001", text) for n, text in enumerate(TOLD, 1)]),
    ],
    ids=["dated", "one made-up date", "undated", "one number", "own IDs"],
)
def test_a_new_lesson_on_the_same_problem_is_no_rewording_committed_or_not(path, versions):
    log(versions[0], day=2, path=path)
    log(versions[1], day=9, path=path)
    write(versions[2], path=path)
    assert past() == [(TOLD[0], "overwritten"), (TOLD[1], "overwritten")]
    commit(day="2026-03-16")
    assert past() == [(TOLD[0], "overwritten"), (TOLD[1], "overwritten")]
    assert [each.former_ids for each in today()] == [()]


@pytest.mark.parametrize(
    ("path", "before", "after"),
    [
        (LIST, bullets(TOLD[0]), bullets(TOLD[0].replace("failed", "stopped"))),
        (LIST, bullets(TOLD[0], RATES), bullets(TOLD[1], RATES)),
        (LIST, bullets(TOLD[0], RATES), bullets(RATES, TOLD[2])),
        (LIST, bullets(TOLD[0], RATES), bullets(TOLD[1], "Cache exchange rates an hour; the provider limits us.")),
        (
            LIST,
            bullets("浏览器测试失败，原因是数据库没有种子数据。"),
            bullets("浏览器测试出错，原因是数据库没有种子数据。"),
        ),
        (JOURNAL, lesson(2, TOLD[0]), lesson(2, TOLD[1])),
        (JOURNAL, lesson(2, TOLD[0], month="2024-05"), lesson(2, TOLD[0][:-1] + " at all.", month="2024-05")),
        (JOURNAL, lesson(2, TOLD[0]), bullets(f"2026-03-02: {TOLD[0]}")),
        (LIST, bullets(f"2026-03-02: {TOLD[0]}", RATES), bullets(f"2026-03-09: {TOLD[0][:-1]} or users.", RATES)),
        (
            LIST,
            bullets("2026-03-02: Explain the trigger moment, not just the category.", RATES),
            bullets("2026-03-09: Explain the trigger moment in plain terms of what a user does.", RATES),
        ),
    ],
    ids=[
        "a word",
        "in place",
        "moved",
        "whole log",
        "chinese",
        "kept its date",
        "made-up date",
        "another form",
        "renewed",
        "same opening",
    ],
)
def test_a_rewording_keeps_its_former_id_committed_or_not(path, before, after):
    log(before, day=2, path=path)
    first = today()[0].id
    write(after, path=path)
    for _ in ("uncommitted", "committed"):
        (heir,) = [each for each in today() if first in (each.id, *each.former_ids)]
        assert (past(), [each.task for each in heir.commits]) == ([], ["PR #2"])
        commit(day="2026-03-09")


def test_the_same_words_on_a_later_day_overwrite_unless_they_mend_a_date():
    log(lesson(22, TOLD[0], month="2024-05"), day=2)
    log(lesson(2, TOLD[0]), day=3)
    assert past() == []
    log(lesson(9, TOLD[0]), day=9)
    assert past() == [(TOLD[0], "overwritten")]


@pytest.mark.parametrize("change", [{"key": "c.d"}, {"logged": "2026-03-09"}])
def test_an_id_that_is_given_out_again(change):
    log(entry("ERR-20260302-001", TOLD[0]), day=2, path=".learnings/ERRORS.md")
    log(entry("ERR-20260302-001", RATES, **change), day=9, path=".learnings/ERRORS.md")
    assert past() == [(TOLD[0], "overwritten")]


def test_a_translation_that_keeps_a_true_date_is_a_rewording():
    log(lesson(2, TOLD[0], "Seed data"), day=2)
    log("## 2026-03-02 - Testdaten\n**Learning:** Die Anmeldeseite war leer.\n**Action:** Daten laden.\n", day=9)
    assert (past(), len(today()[0].former_ids)) == ([], 1)


def test_a_lesson_that_is_gone_has_the_ids_of_all_its_wordings():
    ids = []
    for day, verb in enumerate(("failed", "stopped", "hung"), 1):
        log(bullets(TOLD[0].replace("failed", verb), LINT), day=day, path=LIST)
        ids.append(today()[0].id)
    log(bullets(LINT), day=9, path=LIST)
    (gone,) = scanned().past
    assert [*gone.former_ids, gone.id] == ids


def test_a_lesson_is_overwritten_only_by_one_in_its_place():
    log(bullets(TOLD[0], LINT), day=2, path=LIST)
    log(bullets(LINT, RATES), day=9, path=LIST)
    assert past() == [(TOLD[0], "deleted")]
    log(bullets("Uploads over ten megabytes time out at the proxy.", RATES), day=16, path=LIST)
    assert past() == [(TOLD[0], "deleted"), (LINT, "overwritten")]


def test_a_lesson_gives_way_to_a_new_one_on_its_problem_anywhere_in_the_log():
    log(lesson(1, RATES, "Rates"), lesson(2, TOLD[0]), day=2)
    log(lesson(9, TOLD[1]), lesson(1, RATES, "Rates"), day=9)
    assert past() == [(TOLD[0], "overwritten")]


def test_the_edge_of_a_shallow_branch_has_lost_nothing(here, monkeypatch):
    log(bullets(RATES, LINT), day=1, path=LIST)
    git("switch", "-c", "topic")
    log(lesson(2, TOLD[0]), day=2)
    git("switch", "main")
    log(bullets(LINT), day=3, path=LIST)
    merge("topic")
    git("clone", "--depth", "2", here.as_uri(), "../shallow")
    monkeypatch.chdir("../shallow")
    assert (past(), [each.commits[0].task for each in today()]) == ([], ["PR #7", ""])


def test_a_log_that_is_condensed_overwrites_nothing():
    uploads = "Uploads over ten megabytes time out at the proxy, unless they are streamed."
    log(bullets(TOLD[0], RATES, uploads, LINT), day=2, path=LIST)
    ids = [each.id for each in today()]
    short = ("Seed the database, or browser tests fail.", "Cache exchange rates for an hour.", "Schedule jobs in UTC.")
    log(bullets(*short, "Mind the proxy: stream big uploads, and warn whoever waits for a file."), day=9, path=LIST)
    assert [each.former_ids for each in today()] == [(ids[0],), (ids[1],), (), (ids[2],)]
    assert past() == [(LINT, "deleted")]


SUMMED_UP = "Seed the database before browser tests, or the login page is empty."
UPLOADS = "Uploads over ten megabytes time out at the proxy, unless they are streamed."


def told_three_times():
    for times in (1, 2, 3):
        log(bullets(RATES, *TOLD[:times], LINT), day=times * 3, path=LIST)


def test_repeats_that_were_condensed_into_one_lesson_still_recur():
    told_three_times()
    log(bullets("Exchange rates must be cached for an hour.", SUMMED_UP, LINT), day=20, path=LIST)
    (finding,) = run().agenda.findings
    assert sorted(bool(each.entry.gone) for each in finding.occurrences) == [False, True, True]


@pytest.mark.parametrize("kept", [(RATES, TOLD[0], LINT), ("Exchange rates must be cached for an hour.", LINT)])
def test_repeats_that_were_only_deleted_or_left_no_lesson_behind_start_no_finding(kept):
    told_three_times()
    log(bullets(*kept), day=20, path=LIST)
    assert not run().agenda.findings


def test_the_lesson_that_sums_up_one_incident_is_no_second_occasion():
    journal = [lesson(2, text, f"Seed data {n}") for n, text in enumerate(TOLD)]
    log(lesson(1, RATES, "Rates"), lesson(1, UPLOADS, "Uploads"), *journal, day=2)
    reworded = [lesson(1, f"Mind this. {text}", title) for text, title in ((RATES, "Rates"), (UPLOADS, "Uploads"))]
    log(*reworded, lesson(20, SUMMED_UP, "Seed data"), day=20)
    agenda = run().agenda
    assert (agenda.findings, max(len(each.occurrences) for each in agenda.possible)) == ((), 4)


def test_lessons_that_are_joined_word_for_word_are_not_gone():
    log(bullets(TOLD[0], RATES, LINT), day=2, path=LIST)
    ids = {each.id for each in today()}
    log(bullets(f"{TOLD[0]} {RATES}", LINT), day=9, path=LIST)
    assert (past(), {name for each in today() for name in (each.id, *each.former_ids)} > ids) == ([], True)


def test_a_deletion_dates_from_its_merge():
    log(bullets(RATES, LINT), day=1, path=LIST)
    git("switch", "-c", "topic")
    log(bullets(LINT), day=2, path=LIST)
    git("switch", "main")
    merge("topic")
    assert [(each.gone.overwritten, iso_day(each.gone.when.day)) for each in scanned().past] == [(False, "2026-03-20")]


def test_a_lesson_that_is_restored_or_archived_later_is_not_gone():
    log(lesson(2, TOLD[0], "Empty login page"), lesson(2, RATES), day=2)
    first = today()[0].id
    log("# Bolt\n", day=9)
    log(lesson(2, RATES), day=10)
    log(lesson(2, TOLD[0].replace("failed", "hung"), "Empty login page"), day=11, path=".jules/archive.md")
    assert (past(), [(each.former_ids, each.commits[0].task) for each in today()]) == (
        [],
        [((first,), "PR #2"), ((), "PR #2")],
    )


@pytest.mark.parametrize("path", [".Jules/palette.md", ".claude/memory/feedback_seed.md", "LESSONS.md"])
def test_the_lessons_of_a_log_that_is_gone(path):
    log(lesson(1, RATES), day=1)
    log(f"---\ntype: feedback\n---\n{TOLD[0]}\n" if "memory" in path else lesson(2, TOLD[0]), day=2, path=path)
    Path(path).unlink()
    for _ in ("uncommitted", "committed"):
        assert [(each.path, each.gone.overwritten) for each in scanned().past] == [(path, False)]
        commit(day="2026-03-09")
    assert past(path=[JOURNAL]) == []


def test_what_a_log_lost_under_an_earlier_name():
    log(lesson(2, TOLD[0]), day=2, path="notes/today.md")
    log(lesson(9, TOLD[1]), day=9, path="notes/today.md")
    git("mv", "notes/today.md", "LESSONS.md")
    commit(day="2026-03-10")
    assert [each.location for each in scanned().past] == ["notes/today.md:1"]


def test_a_lesson_that_moved_to_a_log_which_is_not_read_is_not_gone():
    first, second = entry("ERR-20260301-001"), entry("ERR-20260302-001")
    log(first, second, day=2, path=".learnings/ERRORS.md")
    write(first, path=".learnings/archive.md")
    log(second, day=9, path=".learnings/ERRORS.md")
    assert past(path=[".learnings/ERRORS.md"]) == []


def test_an_authors_number_is_known_under_its_earlier_file():
    log(entry("LRN-001", TOLD[0]), day=2, path=".learnings/old.md")
    git("mv", ".learnings/old.md", ".learnings/new.md")
    assert [each.former_ids for each in today()] == [(".learnings/old.md#LRN-001",)]
    write(entry("LRN-001", RATES), path=".learnings/old.md")
    assert [each.former_ids for each in today()] == [(), ()]


@pytest.mark.parametrize(
    "subject", [None, 'Revert "Work (#9)" (#10)', "revert: the seeding", "Undo it\n\nThis reverts commit {}."]
)
@pytest.mark.parametrize("kept", ["", lesson(2, RATES)], ids=["overwrote", "appended"])
def test_a_reverted_lesson_is_nowhere(subject, kept):
    log(lesson(2, RATES), day=2)
    log(kept, lesson(9, TOLD[0]), day=9)
    if subject:
        log(lesson(2, RATES), day=10, subject=subject.format(git("rev-parse", "HEAD")))
    else:
        git("revert", "--no-edit", "HEAD", day="2026-03-10")
    assert (past(), [each.commits[0].task for each in today()]) == ([], ["PR #2"])


def test_a_revert_that_is_merged_and_a_merge_that_is_reverted():
    log(lesson(2, RATES), day=2)
    git("switch", "-c", "topic")
    log(lesson(9, TOLD[0]), day=9)
    git("switch", "main")
    merge("topic")
    git("switch", "-c", "undo")
    git("revert", "--no-edit", "-m", "1", "HEAD")
    git("switch", "main")
    merge("undo", subject="Merge pull request #8 from x/undo")
    assert past() == []


def test_work_that_is_called_a_revert_still_overwrites():
    log(lesson(2, TOLD[0]), day=2)
    log(lesson(9, RATES), day=9, subject="Revert to polling")
    assert past() == [(TOLD[0], "overwritten")]


@pytest.mark.parametrize("subject", ["Merge pull request #7 from x/topic", "Merge branch 'main' of example.com:o/a"])
@pytest.mark.parametrize(("side", "lost"), [("ours", TOLD[0]), ("theirs", TOLD[1])])
def test_a_lesson_that_a_merge_lost(subject, side, lost):
    git("switch", "-c", "topic")
    log(lesson(2, TOLD[0]), day=2)
    git("switch", "main")
    log(lesson(9, TOLD[1]), day=9)
    merge("topic", "-X", side, subject=subject)
    (gone,) = scanned().past
    assert past() == [(lost, "overwritten")]
    assert lost in git("show", f"{gone.gone.commit}:{gone.path}")
    assert gone.commits[0].task != today()[0].commits[0].task


def test_what_a_branch_rewords_or_takes_back_is_no_sighting():
    log(lesson(1, LINT), day=1)
    git("switch", "-c", "topic")
    log(lesson(1, LINT), lesson(22, TOLD[0], "Seed", "2024-05"), lesson(2, RATES), day=2)
    log(lesson(1, LINT), lesson(3, TOLD[1], "Seeding"), lesson(2, RATES), day=3)
    log(lesson(1, LINT), lesson(3, TOLD[1], "Seeding"), day=4)
    git("switch", "main")
    merge("topic")
    assert (past(), [len(each.former_ids) for each in today()]) == ([], [0, 1])


def test_a_lesson_that_is_gone_keeps_its_last_status_and_its_count():
    for day, fields in ((1, {}), (2, {"recurrence_count": 2}), (3, {"recurrence_count": 2, "status": "resolved"})):
        log(entry("ERR-20260301-001", **fields), day=day, path=".learnings/ERRORS.md")
    log("# Errors\n", day=9, path=".learnings/ERRORS.md")
    (gone,) = scanned().past
    assert (gone.status, [each.task for each in gone.commits]) == ("resolved", ["PR #1", "PR #2"])


def test_a_secret_that_was_taken_out_is_in_no_cache_and_no_report():
    log(lesson(2, f"The registry refused {TOKEN} for pushes."), day=2)
    log(f"- Log in with {TOKEN}.\n", day=3, path="AGENTS.md")
    log(lesson(9, RATES), day=9)
    result = run(cache_path="../cache")
    assert len(result.agenda.scan.past) == 1
    assert TOKEN[4:].lower() not in (json.dumps(result.report) + Path("../cache/state.json").read_text()).lower()


def test_the_cache_and_a_merge_of_states_hold_the_same_past():
    for day, text in zip((2, 9, 16), TOLD, strict=True):
        log(lesson(day, text), day=day)
        assert scanned(cache_path="../cache") == scanned(cache_path="../cache") == scanned()
    assert run(from_state=["../cache"]).agenda.scan.past == scanned().past != ()


def test_a_state_that_history_would_make_too_large_still_merges(monkeypatch):
    for day, text in zip((2, 9, 16), TOLD, strict=True):
        log(lesson(day, text), day=day)
    scanned(cache_path="../whole")
    monkeypatch.setattr(encoding, "MAX_STATE_BYTES", Path("../whole/state.json").stat().st_size - 1)
    scanned(cache_path="../cache")
    assert len(run(from_state=["../cache"]).agenda.scan.past) == 2


REDIRECTS = "Redirects live in one JSON file, which both the server and the sitemap read when they start."
CANONICAL = "The canonical link must be built from the slug, since the query for the article can fail."


def test_lessons_that_are_folded_into_one_with_a_new_date_are_not_seen_again():
    first = f"2026-03-01: {REDIRECTS} Nobody knew that, and the old list of paths went stale over the summer."
    second = f"2026-03-01: {CANONICAL} Search engines then dropped some forty pages, which took weeks to return."
    log(bullets(LINT, first, second), day=1, path=LIST)
    log(bullets(LINT, f"2026-03-09: Blog links, in short. {REDIRECTS} {CANONICAL}"), day=9, path=LIST)
    assert [how for _, how in past()] == ["deleted"]
    assert today()[1].former_ids


def test_a_new_title_and_date_over_the_same_advice_is_a_rewording():
    note = "1. **[2026-03-0{}] {}**\n   Do instead: " + f"{CANONICAL} {REDIRECTS}\n"
    log(bullets(LINT), note.format(1, "Treat clone wrappers as proxies"), day=1, path=LIST)
    log(bullets(LINT), note.format(9, "Judge wrapper families by their bytecode"), day=9, path=LIST)
    assert past() == []
