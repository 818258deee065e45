"""Nothing in a log is skipped in silence."""

import random

import pytest

from aggregator.lessons.reader import read_file, split_log
from aggregator.model import SetAside
from tests.lessons.test_cutting import CUTS, ENTRY, LESSONS, MEMORY, OTHER_TEXT, STANDARD, STORY, A, story
from tests.lessons.test_forms import SAMPLES

LOGS = [*SAMPLES, *((path, text.replace("§", "")) for path, text, *_ in (*CUTS.values(), *OTHER_TEXT))]
PROSE = f"{STORY}\n\n" * 8


def mixed_logs(count):
    """Every sample, then samples of any forms appended to each other, with some lines lost or out of place."""
    yield from LOGS
    chance = random.Random(20)
    for _ in range(count):
        parts = chance.choices(LOGS, k=chance.randint(2, 4))
        lines = [line for _, text in parts for line in (*text.split("\n"), "") if chance.random() > 0.05]
        lines.insert(chance.randrange(len(lines)), chance.choice(lines))
        yield parts[0][0], "\n".join(lines)


def test_every_line_of_text_is_in_one_lesson_or_set_aside():
    for path, text in mixed_logs(300):
        reading, lessons = read_file(text.encode(), path), split_log(text, path)
        edges = [edge for lesson in lessons for edge in lesson.span]
        assert edges == sorted(edges), text
        if "```" in text or text.startswith("---") or "===" in text:
            continue  # marks that are no text, which this test would need a parser to tell
        lines = text.split("\n")
        inside = {at for lesson in lessons for at in range(*lesson.span) if lines[at].strip()}
        layout = {at for at, line in enumerate(lines) if line.startswith(("#", "|-")) or not line.strip("- ")}
        over_a_rule = {at - 1 for at, line in enumerate(lines) if line.startswith(("|-", "--"))}
        outside = {at for at in range(len(lines)) if at not in inside and at not in layout}
        set_aside = sum(part.lines for part in reading.set_aside)
        assert reading.lines_read == len(inside), text
        assert len(outside - over_a_rule) <= set_aside <= len(outside), text
        assert all(part.line - 1 in outside for part in reading.set_aside), text


def test_a_lesson_that_is_appended_to_any_log_is_read():
    lesson = (
        "\n\n## 2026-04-01 - Ledger\n**Mistake:** The rename failed on an open ledger.\n**Rule:** Close it first.\n"
    )
    for path, text in LOGS:
        before, after = read_file(text.encode(), path), read_file((text + lesson).encode(), path)
        if before.form != "file" and "memory that" not in str(before.set_aside):
            assert after.entries[-1].advice == "Close it first.", text


def test_an_export_that_is_appended_hides_no_lesson():
    for path, text in LOGS:
        before, after = read_file(text.encode(), path), read_file(f"{text}\n\n{ENTRY}".encode(), path)
        if before.form != "file":
            assert len(after.entries) > len(before.entries), text


def test_the_account_gives_each_reason_with_its_first_line():
    reading = read_file(("# Progress\nStarted today.\n" + 2 * story(f"- Learnings:\n  - {A}")).encode(), "progress.txt")
    assert reading.lines_read == 2
    assert reading.set_aside == (
        SetAside("notes on the work", 4, 4),
        SetAside("labels over lists", 6, 2),
        SetAside("the introduction", 2, 1),
    )


@pytest.mark.parametrize(
    ("path", "text", "found", "fix"),
    [
        (LESSONS, f"- {A}\n\n{PROSE}- {A}\n\n{PROSE}", [(3, "unread-part"), (21, "unread-part")], "start each"),
        (STANDARD, f"# Learnings\n\n{PROSE}{ENTRY}", [(3, "unread-part")], "start each"),
        (LESSONS, f"- {A}\n\n| Wo | Was |\n|-|-|\n" + f"| a | {STORY} |\n" * 8, [(5, "unread-part")], "columns"),
        (MEMORY, f"## Gotchas\n- {A}\n## Layout\n" + f"- {STORY}\n" * 8, [(4, "unread-part")], "'## Lessons'"),
        (MEMORY, f"## Layout\n- {STORY}", [(2, "unread-file")], "'## Lessons'"),
        (LESSONS, "# Log\n## Format\n" + f"- {STORY}\n" * 60, [(3, "unread-file")], "start each"),
        (LESSONS, "# Lessons\n" + f"> {A}\n\n" * 5, [(2, "unread-file")], "start each"),
        (LESSONS, f"- {A}\n---\n```\n" + f"- {STORY}\n" * 30 + "```\n", [(4, "unread-part")], "code fence"),
        (LESSONS, f"## Lessons\n- {A}\n## Domain Notes\n" + f"- {A}\n" * 14, [(4, "unread-part")], "as preferences"),
        (LESSONS, f"## Lessons\n- {A}\n## Decisions\n" + f"- {STORY}\n" * 30, [(4, "unread-part")], "'## Lessons'"),
        ("memory/a.md", "---\ntype: project\n---\n" + f"- {A}\n" * 14, [(4, "unread-part")], "'type: feedback'"),
        (".learnings/GUIDE.md", f"- {A}\n" * 14, [(1, "unread-part")], "LESSONS.md"),
        ("progress.txt", f"- {STORY}\n" * 8, [(1, "unread-file")], "'## Lessons'"),
    ],
)
def test_a_large_part_that_was_not_read_is_named_by_its_first_line(path, text, found, fix):
    diagnostics = read_file(text.encode(), path).diagnostics
    assert [(each.line, each.code) for each in diagnostics] == found
    assert fix in diagnostics[0].message


def test_the_notes_on_each_story_are_not_complained_of():
    text = story(f"- {STORY}\n" * 20 + f"- Learnings:\n  - {A}") * 20
    assert read_file(text.encode(), "progress.txt").diagnostics == ()
