"""Journals, lists, tables and one-lesson files. In these logs, "§" marks each line at which a lesson starts."""

import random
from dataclasses import replace

import pytest

from aggregator.errors import UserError
from aggregator.lessons.labels import ROLES
from aggregator.lessons.reader import decode_log, read_file, read_lesson, split_log
from aggregator.model import iso_day
from tests.logbook import TOKEN

LESSONS = "tasks/lessons.md"
NAPKIN = ".claude/napkin.md"
PROSE = "The export dropped its header row when the sheet had one column only."
RULE = "Write the header before the rows."

JOURNALS = {
    "labels": (
        f"§## 2026-03-01 - Header\n**Learning:** {PROSE}\n**Action:** {RULE}\n§## 2026-03-02 - B\n**Action:** {RULE}"
    ),
    "prose": f"# Lessons\n\nKept by the agent.\n\n§## Header\n{PROSE}\n\n§## Again\n{PROSE}\n- a detail of it",
    "under topics": f"# Lessons\n## Export\n§### Header\n{PROSE}\n§### Rows\n{PROSE}\n## Import\n§### Dates\n{PROSE}",
    "under sessions": (
        f"## Session 2026-03-01: export\n§### Lesson 1: Header\n**Mistake**: {PROSE}\n§### Lesson 2: B\n{PROSE}"
    ),
    "parts as subheadings": f"§## 2026-03-01: Header\n### Problem\n{PROSE}\n### The command\nx\n### Fix\n- {RULE}",
    "named parts": f"§## Header\n### Problem: no header\n{PROSE}\n### Fix: write it first\n{RULE}",
    "bulleted labels": f"# Lessons\n§## Export\n- **Context**: {PROSE}\n- **Rule**: {RULE}\n§## Import\n- Rule: {RULE}",
    "a bare date with labels": f"§## 2026-03-01\n- Mistake: {PROSE}\n- Rule: {RULE}",
    "titles over plain bullets": f"§## 2026-03-01: Header\n- {PROSE}\n- {RULE}\n§## 2026-03-02: Rows\n- {PROSE}",
    "unknown labels": "".join(f"§## Vienti {n}\n- **Virhe**: {PROSE}\n- **Sääntö**: {RULE}\n" for n in range(3)),
    "sections with nothing yet": f"## Setup\n_Nothing worth noting._\n## Log\n(none yet)\n\n---\n§## Header\n{PROSE}",
    "more ways to say that there is nothing": (
        "## Setup\n_Mostly installs, nothing worth writing down yet._\n## Log\n*No entries yet. Add the first.*\n"
        f"## Build\n_(empty)_\n## 部署\n（暂无）\n§## Header\n{PROSE}"
    ),
    "lessons in italics": (
        "§## Migrations\n*Never commit an empty migration.*\n§## Output\n_Nothing in dist may be edited by hand._\n"
        "§## Tests\n*None of the tests may reach the network.*\n§## Builds\n*There is no CI yet. Run make first.*"
    ),
    "underlined": f"Lessons\n=======\n\n§The header\n----------\n{PROSE}\n\n§The rows\n--------\n{PROSE}",
    "rules right under the text": f"§## Header\n{PROSE}\n---\n§## Rows\n**Rule:** {RULE}\n---",
    "a preface and a template": (
        f"# Lessons\n- Add a lesson after each correction.\n## Format\n- **Rule**: what to do instead\n"
        f"## YYYY-MM-DD - [Title]\n**Learning:** [Insight]\n§## Header\n{PROSE}\n§## Rows\n{PROSE}"
    ),
    "one bullet each": f"§## 2026-03-01 Header\n- {PROSE}\n  Rule: {RULE}\n§## 2026-03-02 Rows\n- {PROSE}",
    "a story with subheadings": f"§## 2026-03-01 Header\n{PROSE} {PROSE}\n### The sheet\n{PROSE}",
    "level 1": f"§# 2026-03-01 - Header\n**Learning:** {PROSE}\n§# 2026-03-02 - Rows\n**Learning:** {PROSE}",
    "a title that names a format": f"§## Date format\n**Mistake:** {PROSE}\n§## Email templates\n**Mistake:** {PROSE}",
    "lessons called Mistake": f"# Log\n## Export\n§### Mistake: no header\n{PROSE}\n§### Mistake: no rows\n{PROSE}",
}
LISTS = {
    "one bullet": f"# Lessons\n\n§- {RULE}",
    "topics": f"# Lessons\n## Export\n§- **Header first**: {PROSE}\n§- {RULE}\n## Build and test\n§* {RULE}",
    "topics named like parts": f"# Lessons\n## Mistakes\n§- {PROSE}\n§- {PROSE} Again.\n## Rules\n§- {RULE}",
    "topics under topics": f"## Export\n### Patterns\n§- {RULE}\n### Mistakes\n§- {PROSE}",
    "a dated title": f"# Lessons of the export (updated 2026-03-01)\n§- {PROSE}\n§- {RULE}",
    "days": f"# Lessons\n## 2026-03-01\n§- {PROSE}\n§- {RULE}\n## 2026-03-02\n§- {RULE}",
    "nested": f"§- **Header**\n  - What happened: {PROSE}\n  - Rule: {RULE}\n§- {RULE}\n\n  ```\n  - x\n  ```",
    "numbers over bullets": f"§1. Plan the export.\n- {RULE}\n\n§2. Check the export.\n- {RULE}",
    "runs of labels": f"## 2026-03-01\n§- Mistake: {PROSE}\n- Rule: {RULE}\n§- Mistake: {PROSE}\n- Rule: {RULE}",
    "runs that open with a date": f"§- Date: 2026-03-01\n- Mistake: {PROSE}\n§- Date: 2026-03-02\n- Mistake: {PROSE}",
    "only rules": f"## Export\n§- Rule: {RULE}\n§- Rule: {RULE} Always.",
    "dated bullets under a title": (
        f"## What the export work taught us all\n§- 2026-03-01: {PROSE}\n§- [2026-03-02] {RULE}"
    ),
    "bold paragraphs": f"# Lessons\n\n§**Write the header first.** {PROSE}\n\n§**Count all the rows.** {PROSE}",
    "links, to-dos and placeholders": (
        f"- [Export](export.md) - on headers\n- [ ] write this up\n- (none so far)\n§- {RULE}"
    ),
    "dated lines": f"Date | mistake | rule\n\n§[2026-03-01] | {PROSE} | {RULE}\n§2026-03-02: {PROSE}",
    "a field's name as a topic": f"§- {RULE}\n§- **Tags**: write each one in lower case, with no spaces in it.",
    "Chinese": "# 教训\n§- 导出之前先写表头\n§- 测试之前先迁移",
}
NAPKINS = {
    "corrections": (
        "# Napkin\n## Corrections\n| Date | Source | What Went Wrong | What To Do Instead |\n|--|--|--|--|\n"
        f"§| 2026-03-01 | self | {PROSE} | {RULE} |\n\n§| 2026-03-02 | user | {PROSE} | {RULE} |\n| | | | |\n"
        f"## User Preferences\n- Keep the answers short\n## Patterns That Don't Work\n§- {PROSE}\n"
        f"## Architecture\n- The export runs in a worker\n## Domain Notes\n- Sheets have one header\n"
        f"§| 2026-03-03 | self | {PROSE} | {RULE} |"
    ),
    "a runbook": (
        "# Napkin Runbook\n## Curation Rules\n- Keep ten items a category.\n## Shell & Command Reliability\n"
        f"§1. **[2026-03-01] Headers go missing**\n   Do instead: {RULE}\n"
        "## User Directives\n1. **[2026-03-01] Be brief**\n   Do instead: answer in one line."
    ),
    "unknown columns": f"| Päivä | Virhe | Korjaus |\n|-|-|-|\n§| 2026-03-01 | {PROSE} | {RULE} |",
}
FILES = {
    "docs/solutions/export/missing-index.md": (
        f'---\ntitle: "No header"\ndate: 2026-03-01\n---\n## Problem\n\n{PROSE}\n\n'
        f"More on it.\n## Solution\nx\n## Prevention Tips\n{RULE}"
    ),
    ".claude/memory/header.md": (
        f"---\ndescription: No header\nmetadata:\n  type: feedback\ndate: 2026-03-01\n---\n"
        f"{RULE}\n\n**Why:** {PROSE}\n\n**How to apply:** always"
    ),
    ".learnings/2026-03-01-no-header.md": (
        f"# No header\n## Original Prompt\n> fix\n## What I Learned\n{PROSE}\n## The Rule\n{RULE}"
    ),
    ".learnings/header.md": f"# No header\n**Date**: 2026-03-01\n**Problem**: {PROSE}\n**Fix**: {RULE}",
    ".learnings/ERR-20260301-001-no-header.md": f"{PROSE}\n\nRule: {RULE}",
}
MARKED = [(LESSONS, text) for text in (*JOURNALS.values(), *LISTS.values())]
MARKED += [(NAPKIN, text) for text in NAPKINS.values()]
SAMPLES = [(path, text.replace("§", "")) for path, text in MARKED] + list(FILES.items())


def read(text, path=LESSONS):
    return read_file(text.replace("§", "").encode(), path)


def one(text, path=LESSONS):
    (entry,) = read(text, path).entries
    return entry


def starts(text):
    return [number for number, line in enumerate(text.split("\n"), 1) if line.startswith("§")]


@pytest.mark.parametrize(("path", "text"), MARKED, ids=[*JOURNALS, *LISTS, *NAPKINS])
def test_lessons_start_where_their_author_meant(path, text):
    entries, diagnostics, *_ = read(text, path)
    assert ([entry.line for entry in entries], diagnostics) == (starts(text), ())
    assert not any(entry.editable for entry in entries)


def test_a_form_goes_by_content_under_any_name():
    logs = {"journal": JOURNALS["labels"], "list": LISTS["topics"], "table": NAPKINS["unknown columns"]}
    logs["file"] = FILES[".claude/memory/header.md"]
    assert {form: read(text, "kept/export.md").form for form, text in logs.items()} == {form: form for form in logs}


@pytest.mark.parametrize("path", FILES)
def test_a_file_that_is_one_lesson(path):
    entry = one(FILES[path], path)
    assert (entry.whole_file, entry.line, entry.title.lower(), entry.summary, entry.advice) == (
        True,
        1,
        "no header",
        PROSE,
        RULE,
    )
    assert iso_day(entry.logged.day) == "2026-03-01"


@pytest.mark.parametrize(
    ("text", "title", "summary", "advice"),
    [
        (f"## 2026-03-01 - Header\n**Learning:** {PROSE}\n**Action:** {RULE}", "Header", PROSE, RULE),
        (f"## Header\n**Vulnerability:** {PROSE}\n**Learning:** x\n**Prevention:** {RULE}", "Header", PROSE, RULE),
        (f"## 3. Header\n**Mistake**: {PROSE}\n**Fix**: added it\n**Lesson**: {RULE}", "Header", PROSE, RULE),
        (
            f"## Header\n**2026-03-01, review.** {PROSE}\n\nMore.\n\n**Rule:** {RULE}\n\n**Scope:** all",
            "Header",
            PROSE,
            RULE,
        ),
        (f"## Header\n{PROSE} **Fix:** {RULE}", "Header", PROSE, RULE),
        (f"## Header\n- **Issue**: #47\n- **Pattern**: {PROSE}\n- **Action**: {RULE}", "Header", PROSE, RULE),
        (f"## Header\n**What happened:** {PROSE}\n**Fix / rule going forward:**\n- {RULE}", "Header", PROSE, RULE),
        (f"## Header\n**Mistake:** {PROSE}\n**Rules violated:**\n1. Ask first", "Header", PROSE, ""),
        (f"## 2026-03-01 Batch 4: review fixes\n- {PROSE}", "", PROSE, ""),
        (f"- 2026-03-01: {PROSE}", "", PROSE, ""),
        (f"- {PROSE} Rule: {RULE}", "", PROSE, RULE),
        (f"- **Header first.** {PROSE}", "Header first.", f"Header first. {PROSE}", ""),
        (f"- Header first\n  - Mistake: {PROSE}\n  - Rule: {RULE}", "Header first", PROSE, RULE),
        (f"1. **[2026-03-01] No header**\n   Do instead: {RULE}", "No header", "No header", RULE),
        (f"- [2026-03-01] | {PROSE} | {RULE}", "", PROSE, RULE),
        ("- **Pass the config.** Symptom: a 204.", "Pass the config.", "Pass the config. Symptom: a 204.", ""),
        (f"## Header\n**Stage**: two\n### Error\n{PROSE}\n### Prevention\n{RULE}", "Header", PROSE, RULE),
        (f"## Header\n- 问题描述：{PROSE}\n- 預防規則：{RULE}", "Header", PROSE, RULE),
        ("- Quote `a. Fix: b` in the shell", "", "Quote `a. Fix: b` in the shell", ""),
        (f"| Date | Mistake | Fix |\n|-|-|-|\n| 2026-03-01 | {PROSE} | {RULE} |", "", PROSE, RULE),
    ],
)
def test_title_summary_and_advice(text, title, summary, advice):
    entry = one(text)
    assert (entry.title, entry.summary, entry.advice) == (title, summary, advice)


@pytest.mark.parametrize("label", [label for label, role in ROLES.items() if role in ("problem", "rule", "fix")])
def test_every_label_of_a_problem_or_of_advice(label):
    entry = one(f"## Header\nIt came up in the review of the export.\n\n**{label}:** {PROSE}")
    assert (entry.summary if ROLES[label] == "problem" else entry.advice) == PROSE


@pytest.mark.parametrize("label", ["Rule candidate", "Proposed rule", "The Fix", "Prevention Strategies"])
def test_a_label_keeps_its_meaning_beside_a_word_that_adds_nothing(label):
    assert one(f"## Header\n{PROSE}\n\n**{label}:** {RULE}").advice == RULE


def test_a_label_inside_bold_words_leaves_no_stray_mark():
    assert one(f"## Header\n{PROSE}\n\n**Fix: write the header** first.").advice == "write the header first."


@pytest.mark.parametrize(
    "text",
    [
        f"## [2026-03-01] Header\n{PROSE}",
        f"## Header (March 1, 2026)\n{PROSE}",
        f"## Header\n**Date:** 2026-03-01\n\n{PROSE}",
        f"## Header\nOn 2026-03-01 {PROSE}",
        f"## 2026-03-01\n### Header\n{PROSE}",
        f"## 2026-03-01\n- {PROSE}",
        f"**2026-03-01**\n- {PROSE}",
        f"- **2026-03-01**: {PROSE}",
        f"- {PROSE} (2026-03-01)",
        f"| Mistake | Date |\n|-|-|\n| {PROSE} | 2026-03-01 |",
    ],
)
def test_where_a_date_may_stand(text):
    assert iso_day(one(text).logged.day) == "2026-03-01"


def test_a_date_that_the_lesson_speaks_of_is_not_its_own():
    assert one("- The old API ends on 2027-01-01, so do not call it.").logged is None


@pytest.mark.parametrize(
    "text",
    [
        f"## Header\n{PROSE}\n- Pattern-Key: a.b\n- Task-ID: T1\n- Status: fixed",
        f"- {PROSE}\n  - Pattern-Key: a.b\n  - Task-ID: T1\n  - Status: fixed",
        f"| Mistake | Pattern-Key | Task ID | Status |\n|-|-|-|-|\n| {PROSE} | a.b | T1 | fixed |",
        f"---\npattern_key: a.b\ntask-id: T1\nstatus: fixed\n---\n{PROSE}",
    ],
)
def test_fields_count_in_every_form(text):
    entry = one(text, "kept/export.md")
    assert (entry.keys, entry.tasks, entry.status, entry.summary) == (("a.b",), ("T1",), "resolved", PROSE)


def test_a_status_in_the_authors_own_words_is_no_mistake():
    entries, diagnostics, *_ = read(f"## Header\n{PROSE}\n**Status**: half done\n**Date**: last week")
    assert (entries[0].status, diagnostics) == ("pending", ())


def test_an_id_survives_other_lessons_and_upkeep():
    alone = one(f"- {PROSE}")
    _, moved, twin = read(f"# Lessons\n\n- {RULE}\n- {PROSE}\n  - Pattern-Key: a.b\n- {PROSE}").entries
    assert (moved.id, twin.id, alone.id_from_text) == (alone.id, f"{alone.id}-2", True)
    assert one(f"- 2026-03-01: {PROSE}").id != one(f"- 2026-03-02: {PROSE}").id


def test_a_number_of_the_authors_is_the_id():
    entry = one(f"### L-007: Header\n{PROSE}")
    assert (entry.id, entry.id_from_text, entry.title) == ("L-007", False, "Header")


def test_a_dated_entry_of_a_standard_file_stays_editable():
    entry = one(f"## 2026-03-01\n- {PROSE}\n- **Action**: {RULE}", ".learnings/LEARNINGS.md")
    assert (entry.line, entry.editable, entry.summary, entry.advice) == (1, True, PROSE, RULE)


def test_one_heading_with_an_id_hides_no_list():
    text = "".join(f"§- {RULE} Step {n}.\n" for n in range(5)) + f"§## [LRN-001] Header\n{PROSE}"
    assert [entry.line for entry in read(text).entries] == starts(text)


@pytest.mark.parametrize(
    ("path", "front"),
    [
        *((f".learnings/{name}.md", "") for name in ("README", "README.zh-CN", "index", "CHANGELOG", "SKILL-TEMPLATE")),
        (".learnings/logging.md", "# How to log a lesson\n"),
        ("docs/solutions/patterns/critical-patterns.md", "---\ndate: 2026-03-01\n---\n"),
        ("docs/solutions/templates/bug.md", ""),
        (".claude/memory/stack.md", "---\ntype: project\n---\n"),
    ],
)
def test_what_is_no_log_gives_nothing(path, front):
    assert read(front + LISTS["topics"], path)[:3] == ((), (), "")


@pytest.mark.parametrize(
    "text",
    [
        "",
        "# Lessons\n\n(Will be filled in as corrections happen)",
        "# Learnings\n\nCorrections and insights that were captured during development.\n\n"
        "**Areas**: frontend | backend | infra\n\n## Status Definitions\n\n| Status | Meaning |\n|-|-|\n"
        "| `pending` | Not yet addressed by anyone, in any way at all |\n",
        "# Napkin\n## Corrections\n| Date | What Went Wrong | What To Do Instead |\n|-|-|-|\n"
        "## Patterns That Work\n- (approaches that succeeded, as they come up in the work on this project)",
    ],
)
def test_a_log_that_is_still_empty_is_not_pointed_out(text):
    assert read(text, ".learnings/LEARNINGS.md")[:3] == ((), (), "")


@pytest.mark.parametrize(
    ("text", "line", "nearest"),
    [
        (PROSE, 1, "start each lesson with '- '"),
        ("# Lessons\n\n" + f"{PROSE}\n\n" * 8, 3, "start each lesson with '- '"),
        (f"| Wo | Was |\n|-|-|\n| export | {PROSE} |", 3, "What went wrong"),
    ],
)
def test_prose_that_gives_nothing_is_pointed_out_with_the_nearest_form(text, line, nearest):
    entries, (diagnostic,), *_ = read(text)
    assert (entries, diagnostic.code, diagnostic.line) == ((), "unread-file", line)
    assert nearest in diagnostic.message


@pytest.mark.parametrize(("path", "text"), SAMPLES)
def test_every_form_is_masked_and_reads_the_same_as_saved(path, text):
    assert TOKEN[:8] not in repr(read(text.replace("header", TOKEN).replace("Header", TOKEN), path))
    for saved in (text.replace("\n", "\r\n").encode("utf-8-sig"), text.replace("\n", " \n").encode("utf-16")):
        assert read_file(saved, path) == read(text, path)


def test_any_mix_of_lines_is_split_without_overlap_and_read_alike_piece_by_piece():
    chance = random.Random(5)
    lines = [line for _, text in SAMPLES for line in text.split("\n")] + ["```", "<!--", "-->", "|", "-", "**", "#"]
    for _ in range(600):
        path = chance.choice([LESSONS, NAPKIN, "LEARNINGS.md", *FILES])
        data = "\n".join(chance.choices(lines, k=chance.randrange(25))).encode()
        lessons = split_log(decode_log(data), path)
        edges = [edge for lesson in lessons for edge in (lesson.start, lesson.end)]
        assert edges == sorted(edges)
        whole = [replace(entry, id="") for entry in read_file(data, path).entries]
        assert [replace(read_lesson(lesson), id="") for lesson in lessons] == whole


def test_a_flood_of_tiny_blocks_is_refused():
    with pytest.raises(UserError, match="headings, paragraphs, items and rows"):
        read("## a\n" * 30_000)
