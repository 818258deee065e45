"""Which groups of lessons that read alike are findings, and which of those comes first."""

import random

import pytest

from aggregator.analysis.likeness import find_groups
from aggregator.analysis.trouble import prose_of, trouble
from aggregator.model import Entry
from aggregator.prose.stories import says_again
from tests.logbook import commit, git, scan, write

pytestmark = pytest.mark.usefixtures("here")

LOG = "tasks/lessons.md"
BOARD = (
    "the kanban board redraws its columns from the store whenever a card moves between lanes",
    "the kanban board reads its columns from the store, with one card list for each lane",
    "each lane of the kanban board is a column of cards that comes from the store",
)
PRINTER = (
    "the label printer driver hung on a full spool, so call flushSpool after each batch",
    "a full spool hung the label printer overnight; call flushSpool between batches",
)


def unrelated(count):
    """Lessons of made-up words."""
    rng = random.Random(1)
    return [" ".join("".join(rng.choices("bcfhjkmnpqrtvxz", k=6)) for _ in range(8)) for _ in range(count)]


def findings(texts, log_size):
    """The sizes of the findings, where each text is logged on a day of its own amid unrelated lessons."""
    lessons = [f"- 2026-02-01: {text}\n" for text in unrelated(log_size - len(texts))]
    lessons += [f"- 2026-03-{day:02}: {text}\n" for day, text in enumerate(texts, 1)]
    write("# Lessons\n\n", *lessons, path=LOG)
    report = scan()
    assert sum(len(group["entries"]) for group in report["repeats"]) == len(texts)
    return [len(finding["entries"]) for finding in report["findings"]]


def lesson(text, **fields):
    return Entry(LOG, 1, "", "LRN", "", text, "", free_form=True, **fields)


@pytest.mark.parametrize(
    ("text", "points"),
    [
        ("The ID is a Guid", 0),
        ("The totals come from `failing_rows()`", 0),
        ("No failures in the first pass, and zero type errors", 0),
        ("No migration needed for the new view", 0),
        ("The gate is fail-closed", 0),
        ("A set instead of a list", 0),
        ("The list may be empty", 1),
        ("The list is empty after a reset", 1),
        ("The ID is a Guid, not a string", 2),
        ("The sandbox is read-only by design", 3),
        ("The job ran twice, and the owner saw it", 2),
        ("Сборка упала", 2),
        ("Pin the image", 2),
        ("`verify` throws on odd input", 3),
        ("The parser requires a trailing comma", 3),
        ("构建失败", 5),
        ("The build failed on a cold cache", 5),
        ("Always pin the image, or the build doesn\u2019t start and is slow", 8),
    ],
)
def test_a_lesson_earns_points_for_each_sign_of_trouble(text, points):
    assert trouble(lesson(text)) == points


@pytest.mark.parametrize(
    "heading",
    [
        *("What Was Inefficient", "Do-Not-Repeat", "Corrections", "Gotchas encountered", "Patterns That Don't Work"),
        *("Common pitfalls", "What went wrong", "Mistakes", "Anti-patterns", "Traps", "Known failures", "Bugs", "踩坑"),
    ],
)
def test_a_list_of_mistakes_vouches_for_its_lessons(heading):
    assert trouble(lesson("The ID is a Guid", heading=heading)) == 8


@pytest.mark.parametrize("heading", ["Patterns That Work", "Key Learnings", "Bootstrapping"])
def test_another_list_does_not(heading):
    assert trouble(lesson("The ID is a Guid", heading=heading)) == 0


@pytest.mark.parametrize(("fields", "points"), [({"error": "EPIPE"}, 8), ({"advice": "A Guid"}, 3)])
def test_so_does_an_error_and_in_part_advice(fields, points):
    assert trouble(lesson("The ID is a Guid", **fields)) == points


@pytest.mark.parametrize(
    ("text", "is_marked"),
    [
        *[
            (text, True)
            for text in ("It hung again", "Still red", "For the 3rd time", "The same bug", "It hung twice", "再次失败")
        ],
        *[
            (text, False)
            for text in ("It hung against the proxy", "The same file", "Repeated allocations", "Call `again()`")
        ],
    ],
)
def test_authors_mark_a_recurrence(text, is_marked):
    assert says_again(prose_of(lesson(text))) == is_marked


@pytest.mark.parametrize(("opening", "sizes"), [("", []), ("It crashed, and must not: ", [3])])
def test_notes_that_share_a_subject_are_no_finding_but_mistakes_are(opening, sizes):
    assert findings([opening + text for text in BOARD], 40) == sizes


@pytest.mark.parametrize(("log_size", "sizes"), [(10, [2]), (200, [])])
def test_a_long_log_needs_more_evidence(log_size, sizes):
    assert (
        findings(["Pin each action to a commit, not a tag", "Pin each action to a commit, not a branch"], log_size)
        == sizes
    )


@pytest.mark.parametrize(("second_list", "count"), [("", 1), ("## Key Learnings\n\n", 0)])
def test_a_lesson_that_turns_up_in_another_list_is_taken_for_a_copy(second_list, count):
    others = (f"- 2026-02-01: {text}\n" for text in unrelated(40))
    texts = ("Always pin each action to a commit", "Always pin each new action to a commit hash")
    first, second = (f"- 2026-03-0{day}: {text}\n\n" for day, text in enumerate(texts, 1))
    write("# Lessons\n\n## Notes\n\n", *others, first, second_list, second, path=LOG)
    report = scan()
    assert (len(report["repeats"]), len(report["findings"])) == (1, count)


def test_two_stories_in_one_commit_are_two_tasks():
    git("init")
    stories = (
        f"## 2026-03-02 - US-00{n}\n- Added a page\n- **Learnings for future iterations:**\n  - {text}\n  - {other}\n"
        for n, (text, other) in enumerate(zip(PRINTER, unrelated(2), strict=True), 1)
    )
    write(*stories, path="progress.txt")
    commit(day="2026-03-02")
    report = scan()
    assert len(report["findings"]) == 1
    assert report["repeats"][0]["tasks"] == ["2026-03-02 - US-001", "2026-03-02 - US-002"]


def test_the_same_words_in_two_stories_are_two_sightings_but_not_in_an_archive():
    record = "## 2026-03-02 - US-00{}\n- Added a page\n- **Learnings for future iterations:**\n  - {}\n"
    write(*(record.format(number, PRINTER[0]) for number in (1, 2)), path="progress.txt")
    write(record.format(1, PRINTER[0]), path="archive/first/progress.txt")
    assert [(each["recurrence_count"], each["distinct_tasks"]) for each in scan()["repeats"]] == [(2, 2)]


def test_one_job_that_fails_in_two_ways_gives_two_groups():
    ways = ["push github connection reset"] * 6 + ["powershell rejected ampersand operator"] * 2
    own, others = unrelated(8), unrelated(50)[10:]
    entries = []
    for at, way in enumerate(ways):
        entries += map(lesson, (f"nightly sync job {way} {own[at][:34]}", *others[5 * at : 5 * at + 5]))
    assert [len(group.members) for group in find_groups(entries)] == [6, 2]


@pytest.mark.parametrize(("free_form", "groups"), [(True, [(2, 5)]), (False, [])])
def test_a_broad_pair_need_not_stand_out_from_its_neighbours_unless_a_template_may_explain_it(free_form, groups):
    subject = "credit engine backend service worker tenant ledger router"
    texts = [f"{subject} {own}" for own in map(" ".join, zip(unrelated(16)[:8], unrelated(16)[8:], strict=True))]
    for at in (2, 5):
        texts[at] += " legacy modules remained, lazy imports hid callers"
    entries = [Entry(LOG, at, "", "LRN", "", text, "", free_form=free_form) for at, text in enumerate(texts)]
    assert [group.members for group in find_groups(entries)] == groups


def test_a_close_match_of_mistakes_goes_before_more_orders_that_name_none():
    assert findings([*(f"Remember that {text}" for text in BOARD), *PRINTER], 12) == [2, 3]


def test_a_summary_from_a_later_task_does_not_make_one_story_a_repeat():
    git("init")
    story = "## 2026-03-02 - US-001\n- **Learnings for future iterations:**\n"
    story += "".join(f"  - {text}\n" for text in (*PRINTER, *unrelated(6)))
    write(story, path="progress.txt")
    commit(day="2026-03-02")
    summary = "## Codebase Patterns\n- Call flushSpool, or the label printer hangs on its spool\n\n"
    write(summary, story, path="progress.txt")
    commit(day="2026-03-09")
    report = scan()
    (repeat,) = report["repeats"]
    assert (len(repeat["entries"]), repeat["distinct_tasks"], report["findings"]) == (3, 1, [])
