from collections import Counter

import pytest

from tests.logbook import OPEN_RESOLVED, codes, entry, pattern, scan

pytestmark = pytest.mark.usefixtures("here")
A, B, C = "LRN-20260301-001", "LRN-20260302-001", "LRN-20260303-001"


@pytest.mark.parametrize(
    ("lineage", "tasks"),
    [
        ([{"task_id": "t1 (retry)"}, {"task_id": "T1"}], ["T1"]),
        ([{"task_id": "T1", "session_id": "s", "key": "other"}, {"session_id": "S"}], ["T1"]),
        ([{"task_id": "T1, T2", "session_id": "s", "key": "other"}, {"session_id": "s"}], []),
        ([{"task_id": "T1, T2", "session_id": "r, s", "key": "other"}, {"session_id": "s"}], ["T2"]),
        ([{"task_id": "T2"}, {"task_id": "t2"}], ["T2"]),
        ([{"task_id": "T1, T2, T3", "recurrence_count": 2}], ["T1", "T2"]),
        ([{"task_id": "T1, unknown", "session_id": "r, s", "recurrence_count": 2}], ["T1", "s"]),
    ],
)
def test_tasks(lineage, tasks):
    found = pattern(scan(*(entry(id, **fields) for id, fields in zip((A, B), lineage, strict=False))))
    assert (found["tasks"], found["distinct_tasks"], "hint" in found) == (tasks, len(tasks) or 1, not tasks)


@pytest.mark.parametrize(
    ("events", "seen", "live"),
    [
        (["2026-03-05T10:00Z"], "2026-03-05T10:01Z", True),
        (["2026-03-05T10:00Z"], "2026-03-05T10:00Z", False),
        (["2026-03-05T10:00Z"], "2026-03-05", False),
        (["2026-03-05"], "2026-03-05T23:00Z", False),
        (["2026-03-05"], "2026-03-06", True),
        (["2026-03-05T23:00Z"], "2026-03-06T01:00+08:00", False),
        (["2026-03-06T01:00+08:00"], "2026-03-05T23:00Z", True),
        (["2026-03-05", "2026-03-05T10:00Z"], "2026-03-05T11:00Z", False),
        (["2026-03-05T23:00Z", "2026-03-06T01:00+08:00"], "2026-03-05T22:00Z", False),
    ],
)
def test_only_a_sighting_after_every_event_is_live(events, seen, live):
    closed = [entry(id, status="resolved", resolved=event) for id, event in zip((A, B), events, strict=False)]
    report = scan(*closed, entry("ERR-001", logged=seen))
    assert (pattern(report).get("reopened", False), report["summary"]["followup_required"]) == (live, live)


def test_an_entry_across_the_boundary_keeps_its_last_task():
    across = entry(A, recurrence_count=9, last_seen="2026-03-03", task_id="T1, T2")
    found = pattern(scan(across, entry(B, status="wont_fix")))
    assert (found["recurrence_count"], found["tasks"], found["last_seen"]) == (1, ["T2"], "2026-03-03")


def test_undated_entries_are_live_and_nothing_more():
    undated = [entry(f"LRN-00{n}", task_id=f"T{n}") for n in range(3)]
    found = pattern(scan(entry(A, status="promoted"), *undated, as_of="2030-01-01"))
    assert (found["list"], found["recurrence_count"], found["last_seen"], found["reopened"]) == (
        "approaching",
        3,
        None,
        False,
    )
    assert pattern(scan(entry(A), entry("LRN-001", status="resolved")))["list"] == "watching"
    assert pattern(scan(entry("LRN-001", status="resolved")))["closed_on"] is None


def test_future_dates():
    report = scan(entry(A, status="resolved", resolved="2026-04-02"), entry("LRN-20260402-001"))
    assert (pattern(report)["reopened"], [each["code"] for each in report["diagnostics"]]) == (
        True,
        ["future-date"] * 2,
    )
    report = scan(entry(A, status="resolved", resolved="2026-04-01"), entry("LRN-20260401-001"))
    assert (pattern(report)["list"], codes(report)) == ("history", [])


@pytest.mark.parametrize(
    ("fields", "options", "needs"),
    [
        ({}, {}, "2 more recurrences, 1 in a new task"),
        ({"recurrence_count": 2}, {}, "1 more distinct task"),
        ({"recurrence_count": 2, "task_id": "a, b"}, {}, "1 more recurrence"),
        ({}, {"min_tasks": 1}, "2 more recurrences"),
        ({}, {"min_tasks": 3}, "2 more distinct tasks"),
        ({}, {"min_tasks": 3, "min_recurrence": 5}, "4 more recurrences, 2 in new tasks"),
        (
            {"recurrence_count": 2, "last_seen": "2026-03-09"},
            {"window_days": 7},
            "2 more recurrences, 1 in a new task within 7 days",
        ),
    ],
)
def test_needs(fields, options, needs):
    assert pattern(scan(entry(A, **fields), **options))["needs"] == needs


def test_tasks_rank_before_keys_and_history_goes_by_key():
    twice = {"recurrence_count": 2}
    closed = [
        entry(f"ERR-00{n}", key=key, status="done", priority=p) for n, key, p in ((1, "z", "high"), (2, "y", "low"))
    ]
    report = scan(entry(A, key="a", **twice), entry(B, key="b", task_id="1, 2", **twice), *closed)
    assert [each["pattern_key"] for each in report["approaching"] + report["history"]] == ["b", "a", "y", "z"]


def test_priority_area_and_action_come_from_live_evidence():
    closed = entry("LRN-20260201-001", status="resolved", priority="critical", advice="Closed advice")
    live = [entry(A, area="ui", advice="Old"), entry(B, area="db", advice="New", priority="high"), entry(C, area="db")]
    found = pattern(scan(closed, *live, entry("LRN-001", advice="Undated")))
    assert (found["priority"], found["area"]) == ("high", "db")
    assert found["recommended_action"] == "Add to project instruction files: New"
    assert pattern(scan(entry(A, distilled_rule="Rule"), live[1]))["recommended_action"].endswith(": Rule")
    assert pattern(scan(entry(A, "Older"), entry(B, "Newer")))["recommended_action"].endswith(": Newer")


@pytest.mark.parametrize(
    ("entries", "gap", "action"),
    [
        ([entry(A)], "knowledge_gap", "Add to project instruction files:"),
        ([entry("FEAT-20260301-001")], "tool_gap", "Add or fix a tool or script:"),
        ([entry(A, "jq: Command not found")], "tool_gap", "Add or fix"),
        ([entry(A, "jq: command not found", title="knowledge_gap")], "knowledge_gap", "Add to"),
        ([entry(A, "The guide is ambiguous")], "ambiguity", "Tighten the instructions:"),
        ([entry(A, "又忘记运行迁移")], "reasoning_failure", "Add a decision rule or a check:"),
        ([entry(A, source="simplify-and-harden")], "skill_gap", "Create or update a skill:"),
        ([entry("HEAL-001", trigger="missing-capability")], "tool_gap", "Add or fix"),
        ([entry("FEAT-001"), entry(A, "Unclear A"), entry(B, "Unclear B")], "ambiguity", "Tighten"),
        ([entry(A, "Unclear A"), entry("FEAT-001")], "tool_gap", "Add or fix"),
        ([entry(A, status="promoted_to_skill"), entry(B)], "skill_gap", "Create"),
        ([entry(A, status="resolved"), entry(A[:-1] + "2", status="promoted"), entry(B)], "reasoning_failure", "Add a"),
        ([entry(A, status="resolved"), entry(B)], "knowledge_gap", "Add to"),
        ([entry(A, status="promoted"), entry("LRN-001")], "knowledge_gap", "Add to"),
        (
            [entry(A, status="promoted"), entry(B, gap_type="skill_gap"), entry(C, gap_type="Tool gap")],
            "tool_gap",
            "Add or",
        ),
    ],
)
def test_gap_types(entries, gap, action):
    found = pattern(scan(*entries))
    assert found["gap_type"] == gap
    assert found["recommended_action"].startswith(action)


def test_feature_requests_alone_are_no_eval_candidate():
    requests = [entry(f"FEAT-2026030{n}-001", task_id=f"T{n}") for n in (1, 2, 3)]
    assert pattern(scan(*requests))["eval_candidate"] is False
    found = pattern(scan(*requests, entry("LRN-20260401-001"), entry("LRN-20260107-001"), entry("LRN-20260108-001")))
    assert (found["eval_candidate"], found["weekly_sightings"]) == (True, [1, 0, 0, 0, 0, 0, 0, 3, 0, 0, 0, 1])


def test_resolved_entries_can_stay_live():
    entries = [entry(id, status="resolved", task_id=id) for id in (A, B, C)]
    assert pattern(scan(*entries))["list"] == "history"
    assert pattern(scan(*entries, terminal_statuses=OPEN_RESOLVED))["list"] == "promotion_ready"


def test_filters_leave_entries_out_and_reopen_nothing():
    entries = [entry(A, area="UI, db"), entry(B, area="ui"), entry("LRN-001", area="db")]
    assert pattern(scan(*entries, since="2026-03-02"))["recurrence_count"] == 2
    assert pattern(scan(*entries, area="DB"))["recurrence_count"] == 2
    assert pattern(scan(*entries, area="ui"))["recurrence_count"] == 2
    assert pattern(scan(entries[1], entry(C, status="promoted", area="db"), area="ui"))["list"] == "history"


def test_stale_days_are_an_option():
    assert pattern(scan(entry(A), stale_days=31))["recommendation"] == "Dismiss — not seen in 31+ days"


def test_ungrouped_entries_come_active_first():
    report = scan(entry(A, key="", status="fixed"), entry(B, key=""))
    assert [(each["id"], each["status"]) for each in report["ungrouped"]] == [(B, "pending"), (A, "resolved")]


def test_similar_keys_point_at_the_later_spelling():
    (found,) = scan(entry(A), entry(B, key="A_B"), entry(C, key="a.bc"))["diagnostics"]
    assert (found["code"], found["location"]) == ("similar-keys", ".learnings/LEARNINGS.md:14")


def test_a_flood_of_diagnostics_is_counted_not_listed():
    assert "more" not in scan(entry(A), "```x\n" * 200)["diagnostics"][-1]["message"]
    found = scan(entry(A), "```x\n" * 205)["diagnostics"]
    assert len(found) == 200
    assert found[-1]["message"].endswith("(5 more in this file are not listed)")


@pytest.mark.parametrize(
    ("entries", "reason"),
    [
        ([entry(A)], "nothing points to another cause"),
        ([entry(A, gap_type="ambiguity")], "an entry's Gap-Type says so"),
        ([entry("FEAT-001")], "a capability was requested"),
    ],
)
def test_the_gap_has_its_reason(entries, reason):
    assert pattern(scan(*entries))["gap_reason"] == reason


def test_medium_outranks_low_and_an_entry_may_be_bare():
    bare = "## [LRN-001]\n- Pattern-Key: a.b\n"
    found = pattern(scan(bare, bare.replace("001", "002") + "- Priority: low\n- Task-ID: T\n"))
    assert (found["priority"], found["area"], found["recommended_action"][-5:]) == ("medium", "unknown", ": a.b")


@pytest.mark.parametrize(
    ("first", "second", "day", "status"),
    [
        ("resolved", "wont_fix", "03", "wont_fix"),
        ("wont_fix", "promoted", "02", "promoted"),
        ("wont_fix", "resolved", "02", "resolved"),
    ],
)
def test_history_names_the_last_event(first, second, day, status):
    found = pattern(
        scan(entry(A, status=first, resolved="2026-03-02"), entry(B, status=second, resolved=f"2026-03-{day}"))
    )
    assert (found["status"], found["closed_on"]) == (status, f"2026-03-{day}")


def test_a_future_date_says_what_becomes_of_it():
    found = scan(entry("LRN-20260402-001", resolved="2026-04-03"))["diagnostics"]
    assert [each["message"].partition(";")[0] for each in found] == [
        "Resolved on 2026-04-03 is after the scan date and is ignored",
        "a sighting on 2026-04-02 is after the scan date and counts",
    ]


def test_recurrences_rank_before_tasks():
    report = scan(entry(A, key="a", recurrence_count=2, task_id="1, 2"), entry(B, key="b", recurrence_count=3))
    assert [each["pattern_key"] for each in report["approaching"]] == ["b", "a"]


def test_a_flood_of_one_code_hides_no_other():
    flood = "".join(f"```x\n- Recurrence-Count: {'no' if n % 2 else 1}\n" for n in range(201))
    found = scan(entry(A), flood, entry("LRN-20260402-001"))["diagnostics"]
    assert Counter(each["code"] for each in found) == {"unclosed-fence": 200, "bad-count": 100, "future-date": 1}
    assert sum("(1 more in" in each["message"] for each in found) == 1
    assert {each["location"].partition(":")[0] for each in found} == {".learnings/LEARNINGS.md"}
