"""Which groups of lessons that read alike are findings, and which of those comes first."""

import random

import pytest

from aggregator.analysis.likeness import find_groups
from aggregator.analysis.likeness.notes import names_a_mistake
from aggregator.model import Entry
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


@pytest.mark.parametrize(
    ("text", "is_named"),
    [
        ("The build failed on a cold cache", True),
        ("The traceability table was not updated", True),
        ("The checkboxes are still open", True),
        ("`verify` throws on odd input", True),
        ("Сборка упала", True),
        ("No failures in the first pass, and zero type errors", False),
        ("The ID is a Guid, not a string", False),
        ("Use a set instead of a list to prevent doubles", False),
        ("Checked the totals against the manifest", False),
    ],
)
def test_a_mistake_is_named_outright(text, is_named):
    assert names_a_mistake(Entry(LOG, 1, "", "LRN", "", text, "", free_form=True)) == is_named


@pytest.mark.parametrize(("log_size", "sizes"), [(30, [3]), (31, [])])
def test_in_a_long_log_a_mere_hint_of_harm_makes_no_finding(log_size, sizes):
    assert findings([f"No cache: {text}" for text in BOARD], log_size) == sizes


def test_one_lesson_that_names_the_mistake_is_enough():
    assert findings([f"No cache: {BOARD[0]}", f"No cache: {BOARD[1]}", f"It crashed: {BOARD[2]}"], 40) == [3]


def test_in_a_long_log_a_restated_fact_is_no_finding_but_a_restated_order_is():
    fact = "removing an application cascades to its contacts and interviews"
    assert findings([fact, f"{fact} too, in storage"], 40) == []
    assert findings([f"Remember that {fact}", f"Always note that {fact} too, in storage"], 40) == [2]


@pytest.mark.parametrize(("times", "sizes"), [(2, []), (3, [3])])
def test_in_a_long_log_an_order_in_other_words_needs_three_occasions(times, sizes):
    orders = (
        "Always install packages with pnpm in this workspace, since the lockfile belongs to it",
        "Use pnpm to install workspace packages when adding a dependency for the docs site",
        "Run pnpm for every install of packages in the workspace, as the owner asked",
    )
    assert findings(orders[:times], 40) == sizes


@pytest.mark.parametrize(("harm", "sizes"), [("broke", [2]), ("shaped", [])])
def test_two_long_accounts_of_a_mistake_that_agree_in_many_words_are_a_finding(harm, sizes):
    shared = "legacy modules remained after the pipeline refactor, whose lazy imports hid dead callers from audits"
    own = unrelated(50)[-6:]
    texts = [f"Remember what {harm} it: {shared} {' '.join(half)}" for half in (own[:3], own[3:])]
    assert findings(texts, 10) == sizes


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
    assert ([len(group["entries"]) for group in report["repeats"]], report["findings"]) == ([3], [])
