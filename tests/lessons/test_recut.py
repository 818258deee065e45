"""A recorded decision outlives a new cut of its lesson. The IDs and comments are those that a40a6d2 wrote."""

import pytest

from aggregator.cli import main
from tests.logbook import entry, run, write

pytestmark = pytest.mark.usefixtures("here")

A, B = "Round refunds half up, never down.", "Sign each webhook with the current key."
LOGS = {
    "numbered": ("LESSONS.md", f"- **L-001** (2026-03-01): {A}\n", "L-b7606067", [1]),
    "split": ("LESSONS.md", f"## 2026-03-01 - The basket\n**Learnings:**\n1. {A}\n2. {B}\n", "L-8efa6402", [3, 4]),
    "nested": (
        "LESSONS.md",
        f"- **Money**:\n  - {A}\n  - {B}\n- Sort the names.\n",
        "L-824cad2a",
        [2, 3],
    ),
    "joined": (".agents/memory/money.md", f"---\nname: a\ndescription: b\n---\n- {A}\n- {B}\n", "L-eb6d69d0", [1]),
    "unfolded": (".jules/a.md", f"## 2026-03-01 - Refunds\\n**Learning:** {A}\\n**Action:** {B}\n", "L-e831f989", [1]),
}


def lines_with(status, **options):
    return sorted(each.entry.line for each in run(**options).analysis.occurrences if each.status == status)


@pytest.mark.parametrize(("path", "text", "stored", "lines"), LOGS.values(), ids=LOGS)
def test_a_lesson_that_is_cut_anew_keeps_its_decision(path, text, stored, lines):
    write(text, path=path)
    assert stored not in [each.entry.id for each in run().analysis.occurrences]
    assert lines_with("wont_fix", dismissed=["L-0123abcd"]) == []
    assert lines_with("wont_fix", dismissed=[stored]) == lines
    write(f"<!-- tracker:a.b source:{stored} promoted:2026-03-20 -->\n- {A}\n", path="AGENTS.md")
    assert lines_with("promoted") == lines


def test_a_key_that_was_recorded_with_its_remark_keeps_its_decision():
    write(entry("LRN-20260301-001", key="a.b - again"))
    assert lines_with("wont_fix", dismissed=["a.b - again"]) == [1]
    write(entry("LRN-20260301-001", key="a.b - again", status="promoted", advice=A))
    write(f"<!-- tracker:a.b%20-%20again source:LRN-20260301-001 promoted:2026-03-20 -->\n- {A}\n", path="AGENTS.md")
    assert {key: each.outcome.verdict for key, each in run().analysis.problems.items()} == {"a.b": "too_early"}


def test_a_key_of_several_words_is_pointed_out_and_passes_lint(capfd):
    write(entry("LRN-20260301-001", key="node.js build failure"))
    assert main(["lint"]) == 0
    assert "odd-key" in capfd.readouterr().out
