from dataclasses import replace
from itertools import permutations

import pytest

from aggregator.analysis.occurrences import merge
from aggregator.model import TERMINAL_STATUSES, Commit
from tests.logbook import codes, entry, pattern, read, scan, write

pytestmark = pytest.mark.usefixtures("here")
A, B, C = "LRN-20260301-001", "LRN-20260302-001", "LRN-20260303-001"
NOON = "2026-03-01T12:00:00Z"


@pytest.mark.parametrize(
    ("entries", "total"),
    [
        ([entry(A), entry(B, copied_from=f"[{A.lower()}](old.md)")], 1),
        ([entry(A, occurrence_id="run#1"), entry(B, copied_from="run#1", occurrence_id="o2")], 1),
        ([entry(A, occurrence_id="o1"), entry(B, copied_from="old.md#O1")], 1),
        ([entry(A), entry(B, key="c.d", copied_from=A)], 2),
        ([entry(A), entry(B, key="", copied_from=A)], 1),
        ([entry(A, key=""), entry(B, copied_from=A)], 1),
        ([entry(A, "Same"), entry(B, "Same", key="c.d", copied_from=A)], 1),
        ([entry(A, "Old"), *[entry(A, "New", copied_from=f"x.md#{A}")] * 2], 1),
        ([entry(A, "Old", copied_from=A), entry(A, "New", copied_from=A)], 1),
        (
            [
                entry(A, "Same", copied_from="a#X-1", occurrence_id="1"),
                entry(B, "Same", copied_from="b#X-1", occurrence_id="2"),
            ],
            1,
        ),
        ([entry(A, copied_from="X-1"), entry(B, copied_from="X-1")], 2),
        ([entry(A, "Same", copied_from="X-1"), entry(B, "Same", copied_from="X-2")], 2),
        ([entry(A, copied_from=B), entry(B, copied_from=A)], 1),
        ([entry(A, occurrence_id="o1"), entry(B, occurrence_id="O1")], 1),
        ([entry(A, occurrence_id="o1"), entry(A, occurrence_id="o2")], 2),
        ([entry(A, "Same", task_id="T1"), entry(A.lower(), "Same", task_id="T2")], 1),
        ([entry(A, "One", logged=NOON), entry(A, "Two", logged=NOON)], 1),
        ([entry(A, "One", logged=NOON), entry(A, "Two", logged=NOON, title="other")], 2),
        ([entry(A, "One", logged=NOON), entry(A, "Two", logged=NOON.replace("12", "13"))], 2),
        ([entry(A, "One", logged=NOON), entry(B, "Two", logged=NOON)], 2),
        ([entry(A, text, logged="2026-03-01T00:00:00+08:00") for text in ("One", "Two")], 2),
        ([entry(A, "Ｃafé, ok"), entry("ERR-20260301-002", "cafe\u0301 OK!")], 1),
        ([entry(A, "Same", session_id="s1"), entry(B, "Same", session_id="S1")], 1),
        ([entry(A, "Same", source_ref="log"), entry(B, "Same", source_ref="log")], 1),
        ([entry(A, "Same", task_id="T", source_ref="1"), entry(B, "Same", task_id="T", source_ref="2")], 2),
        ([entry(A, "Same", task_id="T", session_id="1"), entry(B, "Same", task_id="T", session_id="2")], 2),
        ([entry(A, "Same"), entry(A, "Same", key="c.d")], 2),
        ([entry(A, "Same"), entry(A, "Same", key="c.d, a.b")], 1),
        ([entry(A, "Same"), entry(A, "Same", key="")], 1),
        ([entry(A, "Same", key=key) for key in ("", "a.b", "c.d", "c.d", "a.b", "")], 2),
        ([entry(A, occurrence_id="o1"), entry(B, key="c.d", occurrence_id="o1")], 1),
        ([entry("LRN-001", "Same", logged=day) for day in ("2026-03-01", "2026-03-02")], 2),
        ([entry("LRN-001", "Same", logged=day) for day in ("2026-03-01", NOON)], 1),
        ([entry("LRN-001", "Same", logged=day) for day in ("2026-03-01", None)], 1),
        ([entry("LRN-001", "Same", logged=day) for day in ("2026-03-01", None, "2026-03-02")], 2),
        ([entry(A, "Same", logged=day) for day in ("2026-03-01", "2026-03-02")], 1),
    ],
)
def test_what_is_one_occurrence(entries, total):
    counts = scan(*entries)["scan"]
    assert (counts["entries_total"], counts["copies_collapsed"]) == (total, len(entries) - total)


def test_of_several_with_the_named_id_the_same_evidence_wins_else_the_earliest():
    twins = entry(A, "First"), entry(A, "Second", logged="2026-03-02")
    for text, high in (("Second", "Second"), ("Third", "First")):
        report = scan(*twins, entry(C, text, copied_from=A, key="a.b, marked"))
        assert pattern(report, "marked")["evidence"] == [f"{A}: {high}"]


def test_a_record_with_no_occurrence_id_joins_the_earliest_and_bridges_nothing():
    ours = [entry(id, "Same", task_id="T", occurrence_id=id) for id in (A, B)]
    assert pattern(scan(*ours, entry(B, "Same", task_id="T", key="a.b, x")), "x")["evidence"] == [f"{A}: Same"]
    report = scan(*ours, entry(C, "Same", task_id="T", key="x", copied_from=B))
    assert (report["scan"]["entries_total"], pattern(report, "x")["evidence"]) == (2, [f"{B}: Same"])


def test_the_original_gives_the_text_and_the_greatest_count_the_rest():
    copy = entry(
        A,
        "Copy",
        copied_from=B,
        recurrence_count=3,
        first_seen="2026-02-20",
        last_seen="2026-03-09",
        task_id="T2, T3",
        priority="high",
    )
    found = pattern(scan(copy, entry(B, "Original", task_id="T1", priority="low")))
    assert (found["evidence"], found["recurrence_count"], found["priority"]) == ([f"{B}: Original"], 3, "high")
    assert (found["tasks"], found["last_seen"], found["window_days"]) == (["T2", "T3"], "2026-03-09", 17)


def test_on_a_tie_the_original_leads_and_a_copy_lends_lineage():
    found = pattern(scan(entry(B), entry(A, copied_from=B), entry(C, copied_from=B, session_id="s1")))
    assert (found["last_seen"], found["tasks"]) == ("2026-03-02", ["s1"])


@pytest.mark.parametrize(
    ("count", "last_seen", "where"),
    [(3, "2026-03-11", "approaching"), (2, "2026-03-11", "history"), (3, "2026-03-10", "history")],
)
def test_a_closed_copy_yields_only_to_a_later_and_greater_one(count, last_seen, where):
    closed = entry(A, status="resolved", resolved="2026-03-10", recurrence_count=2)
    assert pattern(scan(closed, entry(A, recurrence_count=count, last_seen=last_seen)))["list"] == where


def test_ids_collide_only_inside_one_log_folder():
    write(entry(A, "One"), path="a/.learnings/ERRORS.md")
    write(entry(A, "Two"), path="b/.learnings/ERRORS.md")
    assert codes(scan(path=["."])) == []
    write(entry(A, "Zero"), entry(A, "Zero"), path="b/.learnings/old/ERRORS.md")
    (found,) = scan(path=["."])["diagnostics"]
    assert (found["code"], found["location"]) == ("id-collision", "b/.learnings/old/ERRORS.md:1")
    assert "b/.learnings/ERRORS.md:1" in found["message"]


def test_occurrence_ids_excuse_a_shared_id():
    assert codes(scan(entry(A, "One", occurrence_id="1"), entry(A, "Two", occurrence_id="2"))) == []
    assert codes(scan(entry(A, "One", occurrence_id="1"), entry(A, "Two"))) == ["id-collision"]


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ({"last_seen": "2026-03-09"}, {"last_seen": "2026-03-08"}),
        ({"last_seen": "2026-03-09T11:00Z"}, {"last_seen": "2026-03-09T10:00Z"}),
        ({"first_seen": "2026-02-01"}, {"first_seen": "2026-02-02"}),
        ({"first_seen": "2026-02-01T10:00Z"}, {"first_seen": "2026-02-01T11:00Z"}),
    ],
)
def test_of_copies_that_tie_the_one_that_spans_most_leads_wherever_it_is(ours, theirs):
    for paths in permutations((".learnings/a.md", ".learnings/b.md")):
        write(entry(A, **ours), path=paths[0])
        write(entry(A, **theirs), path=paths[1])
        assert pattern(scan())["locations"] == [f"{paths[0]}:1"]


def merged(*texts):
    return merge(read("".join(texts))[0], TERMINAL_STATUSES)


def test_a_merge_has_the_first_copy_as_original_if_all_are_copies():
    found = merged(entry(A, copied_from="X-1", priority="low"), entry(B, copied_from="X-1", recurrence_count=2)).entry
    assert (found.id, found.priority, found.logged, found.commits) == (A, "medium", found.last_seen, ())


@pytest.mark.parametrize(
    ("better", "worse"),
    [
        ([(1, "z", 9), (2, "z", 9)], [(1, "a", 1)]),
        ([(2, "z", 1)], [(2, "a", 2), (3, "a", 2)]),
        ([(2, "z", 9)], [(2, "", 1)]),
        ([(2, "a", 1)], [(2, "b", 1)]),
    ],
)
def test_of_copies_histories_the_fullest_and_earliest_known_one_stands(better, worse):
    (record,), _ = read(entry(A, recurrence_count=2))
    histories = [
        tuple(Commit(reached, None, task, "s", time) for reached, task, time in rows) for rows in (better, worse)
    ]
    for order in permutations([*histories, ()]):
        assert merge([replace(record, commits=each) for each in order], ()).entry.commits == histories[0]


LATER = {"recurrence_count": 5, "last_seen": "2026-03-20"}


@pytest.mark.parametrize(
    ("copies", "status", "closed"),
    [
        ([entry(A, status="resolved"), entry(A, status="new", **LATER)], "new", False),
        ([entry(A, status="superseded"), entry(A, status="new", **LATER)], "new", False),
        ([entry("LRN-001", status="resolved"), entry(A, status="new", **LATER)], "resolved", True),
        ([entry(A, status="resolved"), entry(A, status="promoted", **LATER)], "promoted", True),
        ([entry(A, status="wont_fix"), entry(A, status="resolved")], "resolved", True),
        ([entry(A, status="resolved"), entry(A, status="promoted_to_skill")], "promoted_to_skill", True),
    ],
)
def test_the_status_of_merged_copies(copies, status, closed):
    found = merged(*copies)
    assert (found.status, found.closed) == (status, closed)
