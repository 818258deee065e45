"""Separate tips are a lesson each, however they are laid out. The parts of one lesson's advice stay together."""

import pytest

from tests.logbook import entry, read, run, write

A = "Always run the migration before the tests, since a stale schema fails them."
B = "Never commit the lock file from a branch, because it conflicts on every merge."
C = "Quote paths with brackets in zsh, or the shell expands them as globs."
TOPIC = "Things about the build and the tests"
HEADER = "| Date | What went wrong | What to do instead |\n|---|---|---|\n"
# Each with the ID that 1.2.0 gave to the whole.
TIPS = {
    "paragraphs": (f"## Tooling\n\n{A}\n\n{B}\n\n{C}\n", "L-c8b694ef"),
    "a long topic": (f"## {TOPIC}\n\n{A}\n\n{B}\n\n{C}\n", "L-1edde6e4"),
    "quotes": (f"## Tooling\n\n> {A}\n\n> {B}\n\n> {C}\n", "L-c8b694ef"),
    "a bold bullet": (f"- **{TOPIC}:**\n  - {A}\n  - {B}\n  - {C}\n", "L-5a47c548"),
    "a bold line": (f"**{TOPIC}**\n\n- {A}\n- {B}\n- {C}\n", "L-5a47c548"),
}


def lessons(text):
    return read(f"# Lessons\n\n{text}", "tasks/lessons.md")[0]


@pytest.mark.parametrize(("text", "stored"), TIPS.values(), ids=TIPS)
def test_each_tip_is_a_lesson_and_keeps_a_decision_on_the_whole(text, stored, here):
    assert [each.summary for each in lessons(text)] == [A, B, C]
    write(f"# Lessons\n\n{text}", path="tasks/lessons.md")
    assert [each.status for each in run(dismissed=[stored]).analysis.occurrences] == ["wont_fix"] * 3


@pytest.mark.parametrize(
    "text",
    [
        f"## 2026-03-01 - Tooling\n\n{A}\n\n{B}\n\n{C}\n",
        f"## The release broke on a Friday night\n\n{A}\n\n{B}\n\n{C}\n",
        f"## {TOPIC}\n\n{A}\n\n{B}\n",
        f"## Tooling\n\nThe schema of the test database was two weeks old.\n\n{A}\n\n{B}\n",
        f"## Tooling\n\n{A}\n\nNever skip the migration when the schema has changed on main.\n",
        f"## Tooling\n\n{A}\n\nThen quote paths with brackets in zsh, or the shell expands them.\n",
        f"## Tooling\n\n{A}\n\nAlways run it from the top folder, and not from a package.\n",
        f"**{TOPIC}**\n\n1. {A}\n2. {B}\n3. {C}\n",
    ],
)
def test_an_account_or_a_procedure_is_one_lesson(text):
    assert len(lessons(text)) == 1


def test_a_row_that_is_glued_to_the_last_is_read():
    rows = [f"| 2026-03-0{n} | Mistake number {n} | {advice} |" for n, advice in enumerate((A, B, C), 1)]
    glued, clean = (lessons(HEADER + between.join(rows) + "\n") for between in ("", "\n"))
    assert [(each.id, each.advice) for each in glued] == [(each.id, each.advice) for each in clean]
    assert len(clean) == 3


@pytest.mark.parametrize("cells", ["Ran `a || b` in the hook | Use `set -e` in every hook", f"| {A}"])
def test_two_bars_in_code_or_for_an_empty_cell_part_no_rows(cells):
    assert len(lessons(f"{HEADER}| 2026-03-01 |{cells} |\n")) == 1


@pytest.mark.parametrize(
    ("text", "diagnostics"),
    [
        (
            f"## [LRN-20260301-001] a\n\n### Summary\n{A}\n\n### Metadata\n```\n- Pattern-Key: a.b\n```\n",
            [(8, "fenced-key")],
        ),
        (f"## [LRN-20260301-001] a\n\n```yaml\npattern_key: a.b\n```\n\n### Summary\n{A}\n", [(4, "fenced-key")]),
        (entry("LRN-20260301-001", "Give each entry a key:\n```\n- Pattern-Key: a.b\n```", key=""), []),
    ],
)
def test_an_entrys_own_key_in_a_fence_is_named(text, diagnostics):
    (found,), said = read(text)
    assert (found.keys, said) == ((), diagnostics)
