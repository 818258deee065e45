"""A log as people and shells type it reads as a clean one does."""

from dataclasses import replace

import pytest

from aggregator.lessons.edits import EntryEdit, edit_entries
from aggregator.lessons.original import original_text
from aggregator.lessons.reader import read_log

STORY = "The export dropped its header row when the sheet had one column only."
RULE = "Write the header before the rows."
FORMS = {
    "entry": (".learnings/ERRORS.md", f"## [ERR-20260301-001] a\n### Summary\n{STORY}\n### Metadata\n{{}}\n"),
    "entry's head": (".learnings/ERRORS.md", f"## [ERR-20260301-001] a\n{{}}\n\n### Summary\n{STORY}\n"),
    "journal": (".jules/a.md", f"## 2026-03-01 - Header\n**Learning:** {STORY}\n**Action:** {RULE}\n\n{{}}\n"),
    "file": ("docs/solutions/a.md", f"# Header\n{{}}\n\n## Problem\n{STORY}\n## Prevention\n{RULE}\n"),
}
TYPED = {
    "- Pattern-Key: a.b": [
        *("- Pattern-Key:\n  a.b", "- Pattern-Key:\n  - a.b", "**Pattern-Key**:\na.b", "**Pattern-Key:**\n\n- `a.b`"),
        *("- Pattern-Key: c.d → a.b", "- Pattern-Key: ~~c.d~~ a.b", "- Pattern-Key: c.d ->\n  a.b"),
        *("- Pattern-Key: a.b — same as c.d, e.f", "- Pattern-Key: a.b - again", "- Pattern-Key: a.b # again"),
        *("- Pattern-Key: `a.b` like last week", "- Pattern-Key: a.b, same as last week", "- Pattern-Key: a.b."),
        *("- Pattern-Key: a.b again", "- Pattern-Key: a.b [new]", "- Pattern-Key: (a.b)", "- Pattern-Key: _a.b_"),
        *("- Pattern-Key = a.b", "**Pattern-Key** a.b", "- - Pattern-Key: a.b", "- Pattern-Key - a.b"),
        *("- Pattern-Key: 'a.b' again", "- Pattern-Key: a.b... again", "- Pattern-Key: a.b?"),
        *("### Pattern-Key\na.b", "### Pattern-Key: a.b", "- Pattern-Key: [a.b](keys.md)", "- Pattern-Key: a.b: again"),
    ],
    "- Pattern-Key: db.migrate": [
        *("- Pattern-Key: db.\n  migrate", "- Pattern-Key: db.migrate (same as\n  last week)"),
        *("- Pattern-Key: <db.migrate>", "- Pattern-Key: db.migrate; again", "- Pattern-Key: db.migrate ✅"),
        *("- Pattern-Key: db.migrate | same as before", "- Pattern-Key: >\n    db.migrate"),
        *("- Pattern-Key: db.migrate\n  - it came up twice", "- Pattern-Key: db.migrate seen twice"),
    ],
    "- Pattern-Key: a.b, c.d": [
        "- Pattern-Key: a.b / c.d",
        "- Pattern-Key: a.b\n  - c.d",
        "- Pattern-Key: a.b,\n  c.d",
        "- Pattern-Key:\n  - a.b\n  - c.d",
    ],
    "- Recurrence-Count: 3": [
        *("- Recurrence-Count: 2 → 3", "- Recurrence-Count: 1 -> 2 -> 3 (today)", "- Recurrence-Count: ~~2~~ 3"),
        *(
            "- Recurrence-Count:\n  3",
            "- Recurrence-Count: 3 (2 → 3)",
            "- Recurrence-Count: x3",
            "- Recurrence-Count: 2 (now 3)",
        ),
    ],
    "- Status: resolved": [
        "- Status: pending (now resolved)",
        "- Status:\n  resolved",
        "**Status**:\nresolved",
        "- Status = done",
        "### Status\nresolved",
    ],
    "- Priority: high": ["- Priority: low → high", "- Priority:\n  - high"],
    "- Area: tests": ["- Area: docs → tests"],
    "- Task-ID: T1, T2": [
        "- Task-ID: T1\n  T2",
        "- Task-ID: T1 — the cart, T2",
        "- Task-ID:\n  - T1\n  - T2",
        "- Task-ID: T1,\nT2",
    ],
    "- Task-ID: T2": ["- Task-ID: T1 → T2", "**Task-ID**\nT2"],
    "- Task-ID: T1, T2\n- Recurrence-Count: 2": ["- Task-ID: T1 → T2\n- Recurrence-Count: 1\n  → 2"],
    "- Status: wont_fix": ["- Status: pending\n  - → wont_fix (2026-03-04)", "**Status**: pending\n-> wont_fix"],
    "- Pattern-Key: e.f": ["**Pattern-Key**\ne.f", "- Pattern-Key: a.b\n  → e.f"],
    "- Last-Seen: 2026-03-09": ["- Last-Seen: 2026-03-02 → 2026-03-09", "- Last-Seen:\n  2026-03-09"],
    "- Pattern-Key: a.b\n- Task-ID: T1": ["- Area:\n- Pattern-Key: a.b\n- Tags:\n  - none\n- Task-ID: T1"],
}
LESSONS = {
    "entries": (".learnings/ERRORS.md", "## [ERR-2026030{0}-001] a\n### Summary\n{1}\n### Suggested Fix\n{2}"),
    "dated": (".jules/a.md", "## 2026-03-0{0} - Header\n**Learning:** {1}\n**Action:** {2}"),
    "undated": ("LESSONS.md", "### Header {0}\n- **Mistake:** {1}\n- **Rule:** {2}"),
    "topics": ("tasks/lessons.md", "## Topic {0}\n- {1} {2}"),
    "stories": ("progress.txt", "## 2026-03-0{0} - US-{0}\n- Added it\n- **Learnings:**\n  - {1}\n  - {2}"),
    "tables": ("LESSONS.md", "## Topic {0}\n| Mistake | Fix |\n|-|-|\n| {1} | {2} |"),
    "bullets": ("tasks/lessons.md", "- 2026-03-0{0}: {1} {2}"),
}


def read(text, path):
    """The entries less their lines, and the diagnostics."""
    entries, diagnostics = read_log(text.encode(), path)
    return [replace(entry, line=0, id="", evidence="") for entry in entries], diagnostics


@pytest.mark.parametrize(("path", "form"), FORMS.values(), ids=FORMS)
@pytest.mark.parametrize(("clean", "typed"), [(clean, typed) for clean in TYPED for typed in TYPED[clean]])
def test_a_field_typed_another_way(path, form, clean, typed):
    assert read(form.format(clean), path) != read(form.format(""), path)
    assert read(form.format(typed), path) == read(form.format(clean), path)


@pytest.mark.parametrize("key", ["missing test database", "node.js build failure", "a-b", "c++.link", "db:migrate"])
def test_a_key_with_no_remark_stays_whole(key):
    path, form = FORMS["entry"]
    assert read(form.format(f"- Pattern-Key: {key}"), path)[0][0].keys == (key,)


@pytest.mark.parametrize(
    ("line", "code"), [("- Pattern-Key: db.migrate every week", "odd-key"), ("- Recurrence-Count: 2+1", "bad-count")]
)
def test_a_value_that_could_mean_two_things_is_pointed_out(line, code):
    path, form = FORMS["entry"]
    assert [(each.line, each.code) for each in read(form.format(line), path)[1]] == [(5, code)]


@pytest.mark.parametrize(
    "line",
    ["**Status** codes must be checked", "Priority high for all of the exports", "Pattern keys are hard to choose"],
)
def test_a_sentence_that_opens_with_a_fields_name_is_none(line):
    path, form = FORMS["entry"]
    ((entry,), diagnostics) = read(form.format(line), path)
    assert (entry.status, entry.priority, entry.keys, diagnostics) == ("pending", "medium", (), ())


@pytest.mark.parametrize(("path", "form"), LESSONS.values(), ids=LESSONS)
def test_lessons_that_were_appended_with_no_final_newline(path, form):
    lessons = [form.format(day, STORY, RULE) for day in (1, 2, 3)]
    assert len(read("\n".join(lessons), path)[0]) >= 3
    assert read("".join(lessons), path) == read("\n".join(lessons), path)


@pytest.mark.parametrize("form", ["entries", "dated", "undated", "stories"])
@pytest.mark.parametrize("before", ["", "\\n", "-e \\n"])
def test_lessons_that_were_written_with_escaped_line_breaks(form, before):
    path, form = LESSONS[form]
    lessons = [form.format(day, STORY, "Write `\\n` before C:\\new.") for day in (1, 2, 3)]
    escaped = "\n".join(before + lesson.replace("\n", "\\n") for lesson in lessons)
    assert read(escaped, path) == read("\n".join(lessons), path)
    assert {entry.line for entry in read_log(escaped.encode(), path)[0]} == {1, 2, 3}


@pytest.mark.parametrize(
    "text", ["- Strip with ${a## } in the shell", '- Print "a\\n- b" as it is', "- Use `a## b` here"]
)
def test_marks_amid_a_sentence_break_no_line(text):
    assert [entry.summary for entry in read(text, "LESSONS.md")[0]] == [text[2:]]


def test_two_lessons_on_one_line_each_have_their_own_text():
    data = f"- 2026-03-01: {STORY}- 2026-03-02: {RULE}".encode()
    entries, _ = read_log(data, "LESSONS.md")
    assert [original_text(data, "LESSONS.md", 1, "summary", each.evidence) for each in entries] == [STORY, RULE]


def test_a_wrapped_status_is_changed_where_it_is():
    data = b"## [ERR-001] a\n- Status:\n  pending\n"
    assert edit_entries(data, "ERRORS.md", {1: EntryEdit(status="resolved")}) == data.replace(b"pending", b"resolved")
