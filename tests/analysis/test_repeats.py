import pytest

from aggregator.analysis.agenda import make_agenda
from aggregator.analysis.analyse import analyse
from aggregator.analysis.likeness.groups import Group
from aggregator.model import LogFile, Origin, Scan
from aggregator.settings import load_settings
from tests.logbook import LISTS, OPEN_RESOLVED, entry, mistake, others, pattern, read, run, scan, write

pytestmark = pytest.mark.usefixtures("here")
IDS = [f"LRN-2026030{day}-001" for day in range(1, 10)]
THREE = [mistake(n, f"2026030{n + 1}", task_id=f"T{n}") for n in range(3)]


def repeats(entries, *groups, **options):
    """The repeats that come of given groups, so that likeness plays no part."""
    logs = Scan(Origin(), (LogFile("x.md", "", "", read("".join(entries))[0], ()),), ())
    given = [Group(members, ("term",), "own.name") for members in groups]
    settings = load_settings({"as_of": "2026-04-01", **options})
    return make_agenda(analyse(logs, settings, lambda _: given), logs, settings).groups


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
    ("fields", "kind"),
    [
        ([{}, {}], "repeat"),
        ([{"status": "new"}] * 3, "repeat"),
        ([{"status": "new", "key": "a.b"}] * 3, "approaching"),
        ([{"task_id": n} for n in "abc"], "repeat"),
        ([{"task_id": n, "key": "a.b"} for n in "abc"], "repeat"),
        ([{"task_id": n, "key": "a.b", "status": "new"} for n in "abc"], "ready"),
    ],
)
def test_a_repeat_is_one_finding_with_one_step_whether_keyed_or_not(fields, kind):
    write(*(mistake(n, f"2026030{n + 1}", **each) for n, each in enumerate(fields)), *others())
    result = run()
    (found,) = result.report["repeats"]
    assert [(each.kind, each.key) for each in result.agenda.findings] == [(kind, found["suggested_key"])]
    assert found["next_steps"] == [
        f"learning-aggregator promote {found['suggested_key']} --as-of 2026-04-01 | git apply"
    ]


def test_a_repeat_that_was_promoted_is_no_finding():
    write(*(mistake(n, f"2026030{n + 1}", "promoted") for n in range(2)), *others())
    assert (run().agenda.findings, run().report["repeats"][0]["next_steps"]) == ((), [])


def test_an_entry_can_be_taken_out_of_a_group():
    entries = [entry(id, key="") for id in IDS[:5]]
    (found,) = repeats(entries, (0, 1, 2), (3, 4), keep_apart=[IDS[1], IDS[4].lower()])
    assert [each.entry.id for each in found.members] == [IDS[0], IDS[2]]


def test_a_key_resolved_again_and_again_is_a_repeat():
    entries = [entry(id, status="resolved", advice=f"Use {id}") for id in IDS[:2]]
    (found,) = repeats(entries)
    assert (found.key, found.basis, found.loose.recurrences, found.remedy.proposal.text) == (
        "a.b",
        "key",
        2,
        f"Use {IDS[1]}",
    )
    assert repeats(entries, terminal_statuses=OPEN_RESOLVED) == []
    assert repeats([entry(id) for id in IDS[:2]]) == []
    assert [each.basis for each in repeats([entry(id) for id in IDS[:2]], (0, 1))] == ["key"]
    assert repeats([entry(id, status="promoted") for id in IDS[:2]], (0, 1)) == []
    assert repeats([entry(IDS[0], status="resolved", recurrence_count=2)]) == []


@pytest.mark.parametrize(("status", "count"), [("promoted", 1), ("wont_fix", 1), ("resolved", 3), ("superseded", 2)])
def test_only_a_decision_sets_a_repeats_boundary(status, count):
    entries = [entry(IDS[0], key=""), entry(IDS[1], key="", status=status), entry(IDS[2], key="", status="resolved")]
    assert repeats(entries, (0, 1, 2))[0].loose.recurrences == count


@pytest.mark.parametrize(
    ("keys", "suggested", "size"),
    [
        (["", "", "", "x"], "own.name", 3),
        (["", "b", "a", "x"], "b", 3),
        (["b, a", "a", "c, a", "x"], "a", 3),
        (["", "", "a", "a"], "a", 4),
        (["b", "a", "a", "x"], "a", 3),
        (["", "", "", "own.name"], "own.name_2", 3),
    ],
)
def test_the_suggested_key(keys, suggested, size):
    (found,) = repeats([entry(id, key=key, status="done") for id, key in zip(IDS, keys, strict=False)], (0, 1, 2))
    assert (found.key, len(found.members), found.shared_terms) == (suggested, size, ("term",))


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
    assert repeats([entry(f"LRN-00{n}", status="resolved") for n in (1, 2)])[0].loose.recurrences == 2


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
    assert repeats([entry(IDS[0], status="promoted"), entry(IDS[1])], (0, 1))[0].loose.recurrences == 1


def test_lookalikes_since_a_promotion_come_oldest_first():
    promoted = [mistake(n, "20260301", "promoted", key="a.b") for n in range(2)]
    found = pattern(scan(*promoted, mistake(2, "20260312"), mistake(3, "20260310"), *others()))
    assert [each["id"] for each in found["similar_since"]] == ["ERR-20260310-004", "ERR-20260312-003"]
