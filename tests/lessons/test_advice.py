"""Where a lesson's advice is, and whether it still stands."""

import pytest

from aggregator.lessons.original import original_text
from aggregator.lessons.reader import read_log
from aggregator.lessons.scan import read_logs
from aggregator.model import silent
from aggregator.settings import load_settings
from tests.logbook import write

STORY = "The export dropped its header row when the sheet had one column only."
FACT = "A sheet with one column has no header."
RULE = "Always write the header before the rows."
FIXED = "Added the header in export.py."
ENTRY = f"## [ERR-20260301-001] a\n### Summary\n{STORY}\n"


def one(text, path="LESSONS.md"):
    (entry,), diagnostics = read_log(text.encode(), path)
    assert diagnostics == ()
    return entry


@pytest.mark.parametrize(
    "text",
    [
        *(
            f"{ENTRY}### {label}\n{RULE}"
            for label in ("Action", "Pattern", "Recommendation", "Correct Approach", "对策")
        ),
        f"{ENTRY}### Details\nIt was late.\n\n**Next time:** {RULE}",
        f"{ENTRY}### Learning\n{FACT}\n### Pattern\n{RULE}",
        f"## Header\n**Context**: {STORY}\n**Learning**: {FACT}\n**Pattern**: {RULE}",
        f"## Header\n**文脈**: {STORY}\n\n**学び**: {FACT}\n\n**パターン**:\n- {RULE}",
        f"## Header\n**Context**: {STORY}\n**Pattern**: {RULE}",
        f"## Header\n**Context**: {STORY}\n**Lesson**: {RULE}",
        f"## Header\n**Mistake**: {STORY}\n**Pattern**: {RULE}",
        f"## Header\n**Mistake**: {STORY}\n**Pattern**: {FACT}\n**Fix**: {RULE}",
        f"## Header\n**Mistake**: {STORY}\n**Note to self**: {RULE}",
        f"## Header\n{STORY}\nAdvice: {RULE}",
        f"### Sign: Header\n- **Trigger**: Before an export\n- **Instruction**: {RULE}\n- **Added after**: {STORY}",
        f"- **Header**\n  - **Seen**: {STORY}\n  - **Instruction**: {RULE}",
        f"## 2026-03-01 Header\n- Mistake: {STORY}\n- Advice: {RULE}",
        f"1. **[2026-03-01] Header**\n   {STORY}\n   Hacer en su lugar: {RULE}",
        f"- {STORY} Do differently: {RULE}",
        f"## Header\n**Mistake**: {STORY}\n**Решение**: {FIXED}\n\n**Правило на будущее**: {RULE}",
        f"## Header\n**Mistake**: {STORY}\n**Fix**: {FIXED}\nRule of thumb: {RULE}",
        f"## Header\n**Mistake**: {STORY}\n**Fix**: {FIXED}\n**Pattern**: {RULE}",
        f"## Header\n**Mistake**: {STORY}\n**Fix**: {FIXED}\n\n{RULE}",
        f"## Header\n**Mistake**: {STORY}\n**Fix**: {RULE}\n**Lesson**: {FACT}",
        f"## Header\n**Mistake**: {STORY}\n**Action**: {FIXED}\n**Prevention**: {RULE}",
        f"## Header\n**Mistake**: {STORY}\n**Learning**: {RULE}\n**Prevention**: {FIXED}",
        f"{ENTRY}### Suggested Fix\n{FIXED}\n### Prevention\n{RULE}",
        f"{ENTRY}### Fix\n{FIXED}\n### Next time\n{RULE}",
        f"{ENTRY}### Details\n**Rule:** Use a template.\n### Suggested Fix\n{RULE}",
        f"| Mistake | Countermeasure |\n|-|-|\n| {STORY} | {RULE} |",
    ],
)
def test_advice_under_any_label(text):
    assert one(text).advice == original_text(text.encode(), "LESSONS.md", one(text).line, "advice") == RULE


@pytest.mark.parametrize(
    "text",
    [
        f"{ENTRY}### Resolution\n- Notes: {RULE}",
        f"## Header\n{STORY}\n```yaml\nrule of thumb: {RULE}\n```",
        f"- {STORY} Retry policy: three times.",
        f"{ENTRY}### Steps to reproduce\nRun the export.",
        f"## Header\n**Mistake**: {STORY}\n**Pattern**: {FACT}",
    ],
)
def test_an_account_is_no_advice(text):
    assert one(text).advice == ""


@pytest.mark.parametrize(
    ("description", "body", "summary"),
    [
        ("Where the header comes from", f"{FACT}\n\n**Why:** {STORY}", STORY),
        ("Durable rules for the export", FACT, FACT),
        ("Exports lose their header", f"{FACT}\n\n**Why:** {STORY}", "Exports lose their header"),
    ],
)
def test_a_description_that_only_gives_a_topic_is_no_summary(description, body, summary):
    entry = one(f"---\nname: a\ndescription: {description}\n---\n{body}\n**How to apply:** {RULE}", "memory/a.md")
    assert (entry.summary, entry.advice) == (summary, RULE)
    assert description in entry.summary + entry.details


@pytest.mark.parametrize(
    "garbled",
    [
        "先写表头，再写每一行".encode("gbk").decode(errors="replace"),
        "先写表头，再写每一行".encode("ascii", errors="replace").decode(),
        "Всегда пишите заголовок".encode().decode("cp1252", errors="replace"),
    ],
)
def test_advice_in_a_wrong_encoding_is_pointed_out_once_and_not_kept(garbled):
    entries, diagnostics = read_log(f"{ENTRY}### Suggested Fix\nRun {garbled}\n".encode() * 2, "ERRORS.md")
    assert [entry.advice for entry in entries] == ["", ""]
    assert [(each.line, each.code) for each in diagnostics] == [(5, "not-utf8")]


@pytest.mark.parametrize("advice", ["Grep for `\ufffd\ufffd\ufffd\ufffd\ufffd\ufffd`.", "Écris «là» où ça a été créé…"])
def test_sound_text_is_not_taken_for_garbled(advice):
    assert one(f"{ENTRY}### Suggested Fix\n{advice}").advice == advice


@pytest.mark.parametrize("label", ["⚠️ Warning:", "[CRITICAL]", "Lesson →", "Урок 1.", "Lesson (storage) —"])
def test_a_label_with_other_marks_is_no_part_of_a_title(label):
    assert one(f"# Log\n## {label} {RULE}\n{STORY}").title == RULE


@pytest.mark.parametrize(
    "label", ["Lesson — ", "Lesson learned: ", "Rule - ", "Sign: ", "Insight | ", "[Gotcha] ", "💡 TIL: ", "教训："]
)
@pytest.mark.parametrize("path", ["LESSONS.md", "docs/solutions/a.md"])
def test_a_label_is_no_part_of_a_title(label, path):
    assert (
        one(f"{'##' if path == 'LESSONS.md' else '#'} {label}Close the ledger\n{STORY}", path).title
        == "Close the ledger"
    )


@pytest.mark.parametrize(
    ("text", "entry_id"),
    [
        (f"## 2026-03-01 Lesson — Header\n**Context**: {STORY}\n**Pattern**: {RULE}", "L-b3b10a35"),
        (f"- Gotchas encountered: {STORY}", "L-e09702aa"),
        ("- [2026-03-01, review] Use ~~npm~~ pnpm for the install", "L-75dbc503"),
        (f"- **Header**\n  - **Seen**: {STORY}\n  - **Instruction**: {RULE}", "L-e4326f18"),
        (f"## Header\n{STORY}\n- Pattern-Key:\n  a.b", "L-9093b467"),
    ],
)
def test_reading_a_lesson_better_keeps_the_id_that_users_have_stored(text, entry_id):
    assert one(text).id == entry_id


@pytest.mark.parametrize(
    "text",
    [
        f"- 2026-03-01: ~~{RULE}~~ That is no longer how the export works, since the library took it over in March.",
        f"- <del>{RULE}</del>",
        f"## ~~Header first~~\n{STORY}",
        f"{ENTRY}### Suggested Fix\n~~Write the header\nbefore the rows.~~",
        *(f"- {tag} {RULE}" for tag in ("[2026-03-03, SUPERSEDED]", "[obsolete]", "**DEPRECATED:**", "(outdated)")),
        f"- {RULE} (superseded by L-002)",
        f"## Header (obsolete)\n{STORY}",
        f"## 2026-03-01 - Header — SUPERSEDED\n{STORY}",
        f"## Header\n> **Superseded** by the entry below.\n\n{STORY}",
        f"## Header\n{STORY}\n- Superseded-By: L-002",
        f"## Header\n{STORY}\n\n**Update 2026-03-09:** no longer applies.",
        f"## Superseded\n- {RULE}",
        *(
            f"{ENTRY}### Metadata\n- Status: {status}"
            for status in ("superseded", "Deprecated", "archived", "obsolete")
        ),
        f"---\ntype: feedback\nstatus: deprecated\n---\n{RULE}",
        f"---\ntype: feedback\nsuperseded_by: b.md\n---\n{RULE}",
    ],
)
def test_advice_that_was_taken_back(text):
    assert one(text).withdrawn


@pytest.mark.parametrize(
    "text",
    [
        "- Do not call `render()` (deprecated) in the export.",
        "- Deprecated options make the export fail, so remove them.",
        "- Remove obsolete snapshots before each commit.",
        "- Write `~~a~~` for struck text, and `~~x` to round.",
        "- Read [deprecated APIs](https://example.com) before an upgrade.",
        f"## Obsolete snapshots fail the build\n{STORY}",
        f"## Header\n{STORY}\n- Superseded-By: none",
        f"{ENTRY}### Error\nDeprecated: render() is deprecated",
        f"## Deprecated patterns\n- {RULE}",
    ],
)
def test_advice_that_only_speaks_of_old_things_stands(text):
    assert not one(text).withdrawn


def test_a_context_of_a_few_words_is_not_the_summary():
    entry = one(f"## Header\n**Context:** the export (S02, M004)\n\n{STORY}")
    assert (entry.summary, entry.details) == (STORY, "the export (S02, M004)")


def test_words_that_were_struck_out_in_a_correction_are_left_out():
    text = f"{ENTRY}### Suggested Fix\nInstall with ~~npm~~ pnpm in this project."
    entry = one(text)
    assert (entry.withdrawn, entry.advice) == (False, "Install with pnpm in this project.")
    assert original_text(text.encode(), "LESSONS.md", 1, "advice") == entry.advice


def withdrawn(earlier=()):
    files = read_logs(load_settings({}), earlier, silent)[1]
    return files, [entry.location for file in files for entry in file.entries if entry.withdrawn]


@pytest.mark.usefixtures("here")
@pytest.mark.parametrize(
    ("field", "expected"),
    [
        ("- Supersedes: ERR-20260301-001", ".learnings/ERRORS.md:1"),
        ("**Supersedes**: [ERR-20260301-001] (it was wrong)", ".learnings/ERRORS.md:1"),
        ("- Supersedes:\n  - ERR-20260301-001", ".learnings/ERRORS.md:1"),
        ("Supersedes L-001.", "LESSONS.md:1"),
        ("- Supersedes: Header first", "LESSONS.md:1"),
        ("- Replaces: old.md", "docs/solutions/old.md:1"),
    ],
)
def test_an_entry_that_another_supersedes_for_as_long_as_it_does(field, expected):
    write(ENTRY, path=".learnings/ERRORS.md")
    write(f"## L-001: Rows\n{STORY}", path="MISTAKES.md")
    write(f"# Old\n{STORY}", path="docs/solutions/old.md")
    log = f"## L-001: Header first\n{STORY}\n## L-002: Rows first\n{STORY}\n"
    file = write(log + field, path="LESSONS.md")
    files, found = withdrawn()
    assert found == [expected]
    file.write_text(log)
    assert withdrawn(files)[1] == []


@pytest.mark.parametrize(
    ("fields", "status"),
    [
        ("- Disposition: retire; Application: proposed", "pending"),
        ("- Disposition: retire\n- Application: not applied", "pending"),
        ("- Disposition: retire\n- Application: applied", "retired"),
        ("- Disposition: retain → retire", "retired"),
    ],
)
def test_a_retirement_counts_once_it_is_applied(fields, status):
    assert one(f"{ENTRY}### Context Maintenance\n{fields}").status == status


def test_promoted_names_the_file_that_has_the_rule():
    assert one(f"{ENTRY}### Metadata\n**Promoted**: docs/house.md").handoff == "docs/house.md"
