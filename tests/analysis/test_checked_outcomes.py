"""What a rule's check adds to its outcome."""

import pytest

from tests.logbook import commit, entry, git, pattern, run, scan, write

CHECK = ".learning-aggregator/checks/a.b.yml"


@pytest.fixture(autouse=True)
def checked_rule(here):
    git("init")
    write("print('old')\n", path="src/old.py")
    write(entry("LRN-20260301-001", status="promoted", promoted_date="2026-03-02", advice="Log with `logger`."))
    commit(day="2026-03-01")
    write("<!-- tracker:a.b promoted:2026-03-02 -->\n- Log with `logger`, never with `print`.\n", path="AGENTS.md")
    write("message: Use the logger.\npaths: [src/**]\nline: print\\(\n", path=CHECK)
    commit(day="2026-03-02")


def change(day, text):
    write(text, path=f"src/m{day}.py")
    commit(day=f"2026-03-{day}")


def test_commits_with_no_hit_show_that_a_rule_held(cli):
    assert pattern(scan())["rule_outcome"] == "too_early"
    change(10, "logger.info('a')\n")
    change(11, "logger.info('b')\n")
    found = pattern(scan())
    assert (found["rule_outcome"], found["check"]["commits_checked"]) == ("held", 2)
    assert "held; its check had no hit in 2 relevant commits" in cli("report")[1]


def test_a_hit_breaks_the_rule_and_every_view_has_its_place(cli):
    change(10, "x = 1\nprint(x)\n")
    report = scan()
    assert (pattern(report)["rule_outcome"], report["summary"]["followup_required"]) == ("broken", True)
    assert [(hit["location"], hit["day"]) for hit in report["findings"][0]["check"]["hits"]] == [
        ("src/m10.py:2", "2026-03-10")
    ]
    assert ["src/m10.py:2" in cli("report", "--format", view)[1] for view in ("text", "markdown")] == [True, True]
    assert pattern(scan(as_of="2026-03-09"))["rule_outcome"] == "too_early"


@pytest.mark.parametrize(("excuses", "codes"), [(2, []), (3, ["often-excused"])])
def test_a_check_that_is_often_excused_is_named(excuses, codes):
    for n in range(excuses):
        change(10 + n, f"print({n})  # allow a.b: this is the command's output\n")
    assert ([each["code"] for each in scan()["upkeep"]], scan()["findings"]) == (codes, [])


def test_a_check_whose_paths_are_gone_or_that_cannot_be_read_is_named():
    git("rm", "src/old.py")
    commit(day="2026-03-10")
    write("message: [", path=".learning-aggregator/checks/c.d.yml")
    result = run()
    assert [(each["code"], each["location"]) for each in result.report["upkeep"]] == [
        ("check-without-files", f"{CHECK}:1"),
        ("unreadable-check", ".learning-aggregator/checks/c.d.yml:1"),
    ]
    assert result.agenda.needs_attention
