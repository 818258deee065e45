import pytest

from aggregator.analysis.findings import analyse
from aggregator.model import Group, LogFile, Origin, Scan
from aggregator.report.agenda import open_repeats
from aggregator.settings import load_settings
from tests.logbook import LISTS, OPEN_RESOLVED, entry, mistake, others, pattern, read, scan

pytestmark = pytest.mark.usefixtures("here")
IDS = [f"LRN-2026030{day}-001" for day in range(1, 10)]
THREE = [mistake(n, f"2026030{n + 1}", task_id=f"T{n}") for n in range(3)]


def repeats(entries, *groups, **options):
    """The repeats that come of given groups, so that likeness plays no part."""
    logs = Scan(Origin(), (LogFile("x.md", "", "", read("".join(entries))[0], ()),), ())
    given = [Group(members, ("term",), members[::-1], "own.name") for members in groups]
    return analyse(logs, load_settings({"as_of": "2026-04-01", **options}), lambda _: given).repeats


def test_resolved_lookalikes_are_a_repeat_and_only_advice():
    report = scan(*THREE, *others())
    (found,) = report["repeats"]
    assert (found["basis"], found["recurrence_count"], found["distinct_tasks"]) == ("similarity", 3, 3)
    assert found["meets_threshold"] and "offset" in found["shared_terms"]
    assert [report[name] for name in LISTS] == [[]] * 5
    assert (report["summary"]["followup_required"], report["summary"]["repeats_total"]) == (False, 1)
    assert [found["suggested_key"] in each["recommendation"] for each in report["ungrouped"]] == [False] * 3 + [
        True
    ] * 3


@pytest.mark.parametrize(
    ("fields", "options", "steps", "shown"),
    [
        ([{}, {}], {}, ["keys", "report --lineage git --terminal-statuses promoted,promoted_to_skill,wont_fix"], 1),
        ([{"task_id": n, "status": "new"} for n in "ab"], {}, ["keys"], 1),
        ([{"task_id": n, "status": "new"} for n in "abc"], {}, ["keys", "report"], 1),
        ([{"task_id": n, "key": "a.b"} for n in "abc"], {"terminal_statuses": "promoted"}, ["promote"], 0),
        ([{"status": "promoted"}] * 2, {}, ["keys"], 0),
    ],
)
def test_next_steps_are_what_it_still_takes(fields, options, steps, shown):
    report = scan(*(mistake(n, f"2026030{n + 1}", **each) for n, each in enumerate(fields)), *others(), **options)
    found = [step.replace(" --as-of 2026-04-01", "").split(" ", 1)[1] for step in report["repeats"][0]["next_steps"]]
    assert [step.split()[0] if step.endswith("| git apply") else step for step in found] == steps
    assert len(open_repeats(report)) == shown


def test_a_key_resolved_again_and_again_is_a_repeat():
    entries = [entry(id, status="resolved", advice=id) for id in IDS[:2]]
    (found,) = repeats(entries)
    assert (found.key, found.basis, found.tally.recurrences, found.rule) == ("a.b", "key", 2, IDS[1])
    assert not found.meets_threshold
    assert repeats(entries, terminal_statuses=OPEN_RESOLVED) == ()
    assert repeats([entry(id) for id in IDS[:2]]) == ()
    assert [each.basis for each in repeats([entry(id) for id in IDS[:2]], (0, 1))] == ["key"]
    assert repeats([entry(id, status="promoted") for id in IDS[:2]], (0, 1)) == ()
    assert repeats([entry(IDS[0], status="resolved", recurrence_count=2)]) == ()


@pytest.mark.parametrize(("status", "count"), [("promoted", 1), ("wont_fix", 1), ("resolved", 3), ("superseded", 2)])
def test_only_a_decision_sets_a_repeats_boundary(status, count):
    entries = [entry(IDS[0], key=""), entry(IDS[1], key="", status=status), entry(IDS[2], key="", status="resolved")]
    assert repeats(entries, (0, 1, 2))[0].tally.recurrences == count


@pytest.mark.parametrize(
    ("keys", "suggested", "size"),
    [
        (["", "", "", "x"], "own.name", 3),
        (["", "b", "a", "x"], "b", 3),
        (["b, a", "a", "c, a", "x"], "a", 3),
        (["", "", "a", "a"], "a", 4),
        (["", "", "", "own.name"], "own.name_2", 3),
    ],
)
def test_the_suggested_key(keys, suggested, size):
    (found,) = repeats([entry(id, key=key, status="done") for id, key in zip(IDS, keys, strict=False)], (0, 1, 2))
    assert (found.key, len(found.occurrences), found.shared_terms) == (suggested, size, ("term",))


def test_the_rule_is_the_most_central_advice_else_summary():
    entries = [
        entry(IDS[0], key="", advice="Far"),
        entry(IDS[1], key="", advice="Near"),
        entry(IDS[2], "Centre", key=""),
    ]
    assert repeats(entries, (0, 1, 2))[0].rule == "Near"
    assert repeats([entry(IDS[0], key=""), entries[2]], (0, 1))[0].rule == "Centre"


def test_the_most_pressing_comes_first():
    fields = [
        {"task_id": "1"},
        {"task_id": "2", "recurrence_count": 2},
        {"recurrence_count": 9},
        {},
        {"task_id": "3"},
        *[{}] * 3,
    ]
    entries = [entry(id, key="", **each) for id, each in zip(IDS, fields, strict=False)] + [
        entry("LRN-20260310-001", key="")
    ] * 1
    entries.append(entry("LRN-20260311-001", key=""))
    found = repeats(entries, (8, 9), (6, 7), (4, 5), (2, 3), (0, 1))
    assert [each.key for each in found] == ["own.name", "own.name_2", "own.name_3", "own.name_5", "own.name_4"]


@pytest.mark.parametrize("ignored", [IDS[0].lower(), f"x, {IDS[1]}", "own.name"])
def test_a_wrong_group_can_be_silenced(ignored):
    found = repeats([entry(id, key="") for id in IDS[:4]], (0, 1), (2, 3), ignore_repeats=ignored)
    assert [each.key for each in found] == ["own.name_2"]


def test_whether_the_rule_worked():
    promoted = [mistake(n, f"2026030{n + 1}", "promoted", key="a.b", resolved="2026-03-10") for n in range(2)]
    since = entry("LRN-20260312-001", status="resolved", recurrence_count=2)
    keyless = [mistake(2, "20260309"), mistake(3, "20260310")]
    found = pattern(scan(*promoted, since, entry("LRN-001", status="fixed"), *keyless, *others()))
    assert (found["sightings_before"], found["sightings_since"], found["days_since_promotion"]) == (3, 2, 22)
    assert [each["id"] for each in found["similar_since"]] == ["ERR-20260310-004"]
    assert "sightings_since" not in pattern(scan(since))


def test_an_undated_resolved_entry_counts_in_a_repeat():
    assert repeats([entry(f"LRN-00{n}", status="resolved") for n in (1, 2)])[0].tally.recurrences == 2


def test_a_chinese_repeat_is_explained_in_whole_phrases():
    texts = ("在 PowerShell 中使用 && 连接命令导致语法错误", "PowerShell 不支持 && 连接命令，再次出现语法错误")
    titles = ("构建失败", "命令执行报错")
    entries = [entry(id, text, key="", title=title) for id, text, title in zip(IDS, texts, titles, strict=False)]
    (found,) = scan(*entries, *others())["repeats"]
    assert sorted(found["shared_terms"]) == ["powershell", "语法错误", "连接命令"]


def test_every_group_gets_its_key():
    keys = ["", "a", "b", "b", "", ""]
    found = repeats([entry(id, key=key) for id, key in zip(IDS, keys, strict=False)], (0, 1), (2, 3), (4, 5))
    assert sorted(each.key for each in found) == ["a", "b", "own.name"]


def test_a_promoted_key_seen_once_more_is_still_a_repeat():
    assert repeats([entry(IDS[0], status="promoted"), entry(IDS[1])], (0, 1))[0].tally.recurrences == 1


def test_lookalikes_since_a_promotion_come_oldest_first():
    promoted = [mistake(n, "20260301", "promoted", key="a.b") for n in range(2)]
    found = pattern(scan(*promoted, mistake(2, "20260312"), mistake(3, "20260310"), *others()))
    assert [each["id"] for each in found["similar_since"]] == ["ERR-20260310-004", "ERR-20260312-003"]
