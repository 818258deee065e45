"""Every view shows the one agenda."""

import pytest

from aggregator.github.message import title
from tests.logbook import commit, entry, git, mistake, others, run, scan, write

AS_OF = ("--as-of", "2026-04-01")
READY = entry("LRN-20260301-001", advice="Check every bound before a query.", recurrence_count=3, task_id="a, b")
BACK = [entry("LRN-20260301-001", status="promoted"), entry("LRN-20260310-001", status="resolved")]


def views(cli, *words):
    return [cli("report", *words, *AS_OF, "--format", name)[1] for name in ("text", "markdown")]


@pytest.mark.parametrize(
    ("entries", "headline"),
    [
        ([], "No entries were found."),
        ([entry("LRN-20260301-001")], "Nothing recurs, and nothing needs follow-up."),
        ([READY, entry("LRN-20250101-001", key="old")], "1 problem is ready for a rule, 1 pattern is stale."),
        (BACK, "1 closed problem came back."),
    ],
)
def test_the_views_and_the_title_open_with_one_sentence(entries, headline, cli):
    write(*entries)
    assert [view.splitlines()[0].strip("*") for view in views(cli)] == [headline] * 2
    assert title(run().agenda, "").startswith(headline)


def test_with_no_known_task_the_days_are_counted(cli):
    days = ["20260301", "20260301", "20260304"]
    write(*(mistake(n, day, "pending", key="a.b") for n, day in enumerate(days)), *others())
    for view in views(cli, "--lineage", "declared"):
        assert "seen 3 times on 2 days" in view and "in 1 task" not in view and "--lineage git" in view
    assert ["--lineage" in view for view in views(cli)] == [False, False]


@pytest.mark.parametrize(
    ("tasks", "seen"),
    [("ab-", "3 times in at least 2 tasks"), ("a--", "3 times on 3 days"), ("aaa", "3 times in 1 task")],
)
def test_no_more_is_said_of_tasks_than_is_known(tasks, seen, cli):
    write(*(entry(f"LRN-2026030{n}-001", task_id=task) for n, task in enumerate(tasks, 1)))
    assert [f"seen {seen}" in view for view in views(cli)] == [True, True]


def test_logs_that_were_not_read_and_files_that_could_not_be_are_named(cli):
    write(READY)
    write(
        "## 2026-03-05 - Slow list\n**Learning:** Each row ran a query.\n**Action:** Load once.\n", path=".jules/a.md"
    )
    write(
        "We keep finding that staging is behind, and then the tests fail in odd ways. " * 5, path=".learnings/notes.md"
    )
    assert [".jules" in view and "unread-file" in view for view in views(cli, "--no-discover")] == [True, True]
    assert [(each["form"], each["entries"]) for each in scan()["files"]] == [
        ("journal", 1),
        ("entries", 1),
    ]
    assert "other_logs" not in scan()
    code, out, _ = cli("lint")
    assert (code, "unread-file" in out) == (0, True)


def test_what_spans_repositories_comes_first(cli):
    for name in ("api", "web"):
        git("init", name)
    local = entry("LRN-20260302-001", key="local", recurrence_count=9, task_id="a, b", priority="high")
    write(READY, local, path="api/.learnings/ERRORS.md")
    write(entry("LRN-20260303-001"), path="web/.learnings/ERRORS.md")
    commit(cwd="api")
    report = scan(path="*/.learnings")
    assert [each["repositories"] for each in report["promotion_ready"]] == [["api", "web"], ["api"]]
    assert [tuple(each.values()) for each in report["repositories"]] == [("api", 2, 2), ("web", 1, 1)]
    for view in views(cli, "*/.learnings"):
        assert view.index("a.b") < view.index("local") < view.index("By repository")
        assert "(cd web && learning-aggregator promote a.b --as-of 2026-04-01 | git apply)" in view
