"""Which problems lead, and in which order."""

import re
from datetime import date

import pytest

from aggregator.analysis.agenda import make_agenda
from aggregator.analysis.analyse import analyse
from aggregator.analysis.likeness.groups import Group
from aggregator.model import LogFile, Origin, Scan
from aggregator.settings import Settings
from tests.logbook import commit, entry, git, mistake, others, read, run, scan, write

pytestmark = pytest.mark.usefixtures("here")


def kind_of_group(entries, likeness, breadth=7):
    logs = Scan(Origin(), (LogFile("x.md", "", "", read("".join(entries))[0], ()),), ())
    group = Group(tuple(range(len(entries))), ("term",), "own.name", likeness, breadth=breadth)
    settings = Settings(as_of=date(2026, 4, 1))
    (problem,) = make_agenda(analyse(logs, settings, lambda _: [group]), logs, settings).groups
    return problem.kind


@pytest.mark.parametrize(
    ("lessons", "likeness", "kind"),
    [
        ([("01", "a"), ("01", "b")], 25, "repeat"),
        ([("01", "a"), ("01", "b")], 24, "possible"),
        ([("01", "a"), ("01", "b"), ("01", "b")], 19, "repeat"),
        ([("01", "a"), ("09", "a"), ("20", "a")], 90, "possible"),
        ([("01", ""), ("02", "")], 90, "repeat"),
        ([("01", "a"), ("02", "")], 90, "repeat"),
        ([("01", ""), ("01", ""), ("01", "")], 90, "possible"),
    ],
)
def test_a_likeness_leads_only_if_it_is_strong_and_spans_occasions(lessons, likeness, kind):
    entries = [entry(f"ERR-202603{day}-00{n}", key="", task_id=task) for n, (day, task) in enumerate(lessons)]
    assert kind_of_group(entries, likeness) == kind


@pytest.mark.parametrize(
    ("days", "findings"), [(("01", "02", "03"), 0), (("01", "09", "20"), 1), (("01", "02", "04", "05"), 1)]
)
def test_one_commit_is_one_incident_unless_it_imports_a_log_of_weeks(days, findings):
    git("init")
    write(*(mistake(n, f"202603{day}") for n, day in enumerate(days)), *others())
    commit(day="2026-03-21")
    report = scan()
    assert (len(report["findings"]), len(report["repeats"])) == (findings, 1)


@pytest.mark.parametrize(("breadth", "kind"), [(4, "possible"), (12, "repeat")])
def test_lessons_that_share_many_terms_are_surer_than_those_that_share_a_few(breadth, kind):
    entries = [entry(f"ERR-20260301-00{n}", key="", task_id=task) for n, task in enumerate("ab")]
    assert kind_of_group(entries, 25, breadth) == kind


OTHER_WORK = (
    "Fonts load from the asset host", "Invoices round half to even", "Webhooks arrive twice", "Avatars are cropped",
    "Cron runs in UTC", "Search ignores accents", "Exports stream as CSV",
)  # fmt: skip


@pytest.mark.parametrize(
    ("days", "further", "findings"), [(("01", "02", "03"), 7, 1), (("01", "02", "03"), 2, 0), (("01",) * 3, 7, 0)]
)
def test_days_tell_occasions_apart_where_a_commit_brings_ten_lessons(days, further, findings):
    git("init")
    rest = [entry(f"LRN-20260301-1{n:02}", key="", summary=text) for n, text in enumerate(OTHER_WORK[:further])]
    write(*(mistake(n, f"202603{day}") for n, day in enumerate(days)), *rest)
    commit(day="2026-03-04")
    assert len(scan()["findings"]) == findings


def test_a_repeat_in_an_imported_log_is_told_by_its_days(cli):
    git("init")
    write(*(mistake(n, f"202603{day}") for n, day in enumerate(("01", "09", "20"))), *others())
    commit(day="2026-03-21")
    assert "3 times on 3 days" in cli("report", "--as-of", "2026-04-01")[1]


def every_kind():
    write(
        *(mistake(n, f"2026030{n + 1}", task_id=f"T{n}") for n in range(4)),
        entry("LRN-20260301-101", key="z.ready", recurrence_count=3, task_id="a, b"),
        entry("LRN-20260301-102", key="y.back", status="promoted"),
        entry("LRN-20260310-103", key="y.back"),
        entry("LRN-20260310-104", key="x.twice", recurrence_count=2),
        entry("LRN-20260310-105", key="w.urgent", priority="critical"),
        entry("LRN-20250310-106", key="v.stale", recurrence_count=2),
        *others(),
    )


def test_a_single_lesson_and_what_is_stale_are_no_findings():
    every_kind()
    report = scan()
    assert [(each["kind"], each["basis"], len(each["entries"])) for each in report["findings"]] == [
        ("ready", "key", 1),
        ("came_back", "key", 2),
        ("repeat", "likeness", 4),
        ("approaching", "key", 1),
    ]
    assert [each["pattern_key"] for each in report["approaching"]] == ["w.urgent", "x.twice", "y.back"]
    assert {each["commit"] for finding in report["findings"] for each in finding["entries"]} == {None}


@pytest.mark.parametrize("view", ["text", "markdown"])
def test_every_view_has_the_order_of_the_list(view, cli):
    every_kind()
    keys = [each["key"] for each in scan()["findings"]] + ["w.urgent", "v.stale"]
    text = cli("report", "--as-of", "2026-04-01", "--format", view)[1]
    assert list(dict.fromkeys(re.findall("|".join(map(re.escape, keys)), text))) == keys


def test_only_what_fails_on_ready_is_called_ready():
    write(*(mistake(n, f"2026030{n + 1}", task_id=f"T{n}") for n in range(3)), *others())
    result = run(fail_on="ready")
    assert result.report["repeats"][0]["meets_threshold"]
    assert (result.fails, result.agenda.headline) == (False, "1 problem looks repeated.")


def test_a_possible_repeat_is_shown_but_asks_for_nothing(cli):
    write(*(mistake(n, "20260301", task_id="T1") for n in range(2)), *others())
    agenda = run().agenda
    assert (agenda.headline, agenda.needs_attention) == ("Nothing is sure to recur, but 1 repeat is possible.", False)
    for view in ("text", "markdown"):
        assert agenda.possible[0].key in cli("report", "--format", view)[1].partition("Possible repeats")[2]


def test_a_silence_says_what_was_read(cli):
    write(*others())
    assert re.search(r"\.learnings/LEARNINGS\.md +3 lessons", cli("report")[1])
