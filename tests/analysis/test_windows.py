"""Sightings and windows, against plain models that list every sighting."""

import random
from collections import Counter
from dataclasses import replace

import pytest

from aggregator.analysis.model import Event, Sighting, Threshold, Window
from aggregator.analysis.occurrences import Boundary
from aggregator.analysis.sightings import check_size, live_sightings, sightings
from aggregator.analysis.tasks import Tasks
from aggregator.analysis.windows import best_window
from aggregator.errors import UserError
from aggregator.model import Commit, Entry, Moment
from tests.logbook import entry, pattern, scan


def folded(count, first, last, **fields):
    return Entry("x.md", 1, "", "", "", "", "", count=count, first_seen=Moment(first), last_seen=Moment(last), **fields)


def test_sightings_are_spread_by_the_formula():
    chance = random.Random(1)
    for _ in range(500):
        count, span = chance.randint(1, 40), chance.randrange(25)
        names = tuple(chance.choices("abc", k=chance.randint(1, 4)))
        record = folded(count, 100, 100 + span, tasks=names)
        listed = [
            (100 + (i * span // (count - 1) if count > 1 else span), names[min(i, len(names) - 1)])
            for i in range(count)
        ]
        assert [(day, task) for day, task, times in sightings(record, Tasks([record])) for _ in range(times)] == listed


@pytest.mark.parametrize(
    ("count", "commits", "expected"),
    [
        (4, [(3, 110, "a"), (4, 111, "b")], [(100, "a", 1), (105, "a", 1), (110, "a", 1), (120, "b", 1)]),
        (5, [(1, 50, "a"), (3, 900, "b")], [(100, "a", 1), (120, "b", 2), (120, "", 2)]),
        (2, [(1, None, "a"), (3, 110, "b"), (4, 111, "c")], [(120, "a", 1), (120, "b", 1)]),
    ],
)
def test_commits_date_sightings_within_the_entrys_own_days(count, commits, expected):
    record = folded(count, 100, 120, commits=tuple(Commit(*each, "scope", 0) for each in commits))
    assert sightings(record, Tasks([record])) == expected


def test_the_best_window_is_the_best_of_all_stretches():
    chance = random.Random(2)
    for _ in range(400):
        threshold = Threshold(chance.randint(1, 6), chance.randint(1, 4), chance.randrange(8))
        seen = [Sighting(chance.randint(1, 25), chance.choice(["", *"abcd"]), chance.randint(1, 2)) for _ in range(9)]
        ranked = []
        for start in range(-8, 26):
            if inside := [each for each in seen if start <= each.day <= start + threshold.days]:
                total, tasks = sum(each.times for each in inside), len({each.task for each in inside} - {""}) or 1
                days = Counter(each.day for each in inside)
                miss = max(threshold.recurrences - total, threshold.tasks - tasks, 0)
                ranked.append((-miss, total, tasks, max(days), Window(min(days), max(days), total, tasks)))
        assert best_window([*seen, Sighting(None, "e", 9)], threshold) == max(ranked, key=lambda each: each[:4])[4]


def test_a_huge_count_is_never_listed(here):
    count = 10**18 - 1
    found = pattern(scan(entry("LRN-20250301-001", recurrence_count=count, last_seen="2026-03-01", task_id="a, b")))
    assert (found["list"], found["recurrence_count"], found["window_days"]) == ("promotion_ready", count, 30)


def test_counts_spread_over_centuries_are_refused_by_place(here):
    wide = {"recurrence_count": 10**9, "first_seen": "1900-01-01", "last_seen": "2999-01-01"}
    with pytest.raises(UserError, match=r"2,000,000 days.*LEARNINGS\.md:14"):
        scan(entry("LRN-20260301-001"), entry("LRN-001", key="a, b, c, d, e", **wide))


def test_commits_prove_each_rise_after_a_boundary():
    commits = tuple(Commit(reached, 100 + 5 * reached, f"PR #{reached}", "scope", 0) for reached in (1, 2, 3, 4))
    record = folded(4, 105, 120, commits=commits)
    boundary, tasks = Boundary([Event(Moment(110), "promoted")]), Tasks([record])
    assert live_sightings(record, tasks, boundary) == [(115, "PR #3", 1), (120, "PR #4", 1)]
    undated = replace(record, first_seen=None, last_seen=None, count=2)
    assert live_sightings(undated, tasks, boundary) == [(None, "PR #1", 1), (None, "PR #2", 1)]


@pytest.mark.parametrize("declared", [{"tasks": ("T",)}, {"sessions": ("T",)}])
def test_declared_lineage_wins_over_commits_and_names_them(declared):
    record = folded(1, 100, 100, commits=(Commit(1, 100, "PR #1", "scope", 0),), **declared)
    beside = folded(1, 100, 100, commits=(Commit(1, 100, "t", "", 0),))
    tasks = Tasks([record, beside])
    assert sightings(record, tasks) == sightings(beside, tasks) == [(100, "T", 1)]


def test_sightings_of_one_day_and_task_are_one_item():
    record = folded(9, 100, 100, tasks=("a", "b"), sessions=("r", "s", "t"))
    assert sightings(record, Tasks([record])) == [(100, "a", 1), (100, "b", 1), (100, "b", 7)]


def test_one_name_in_two_scopes_is_two_tasks():
    records = [folded(1, 100, 100, commits=(Commit(1, 100, "PR #1", scope, 0),)) for scope in "ab"]
    assert [sightings(each, Tasks(records))[0].task for each in records] == ["PR #1 (a)", "PR #1 (b)"]


def test_the_limit_on_spread_counts_is_exact():
    full = folded(10**9, 0, 1_999_998, tasks=("a",))
    check_size([full])
    with pytest.raises(UserError):
        check_size([full, folded(1, 0, 0)])
