"""Which text is a lesson. "§" marks each line at which one starts."""

import pytest

from aggregator.lessons.reader import read_file
from aggregator.model import iso_day

LESSONS = "tasks/lessons.md"
STANDARD = ".learnings/LEARNINGS.md"
PROGRESS = "scripts/ralph/progress.txt"
RETRO = ".planning/RETROSPECTIVE.md"
MEMORY = ".claude/agent-memory/reviewer/MEMORY.md"
A, B, C = "Round refunds half up, never down.", "Sign each webhook with the current key.", "Sort names by case."
STORY = "The export dropped its header row when the sheet had one column only."
BUILT = "Added the basket page, with its route and its tests"
ENTRY = "## [LRN-20260301-001] title\n### Summary\nIt broke.\n### Metadata\n- Pattern-Key: a.b\n"
MANY = "".join(f"§- Step {n} of the export must write its header before any of the rows.\n" for n in range(20))


def story(learnings):
    return f"## 2026-03-01 - US-001\n- {BUILT}\n- Files changed: a.ts, b.ts\n{learnings}\n---\n"


JOURNAL = f"## 2026-03-01 - Header\n**Learning:** {STORY}\n**Action:** {C}\n"
TITLED = f"§**The export loses its header row.**\n{STORY}\n**Rule:** {C}\n\n"
DATED = f"§- 2026-03-05: {STORY} Always write it first.\n§- 2026-03-06: Never round refunds down."
REASONED = f"§## The export loses its header row\n{A}\n\n**Why:** {STORY}\n"
CUTS = {
    "dated orders under details": (STANDARD, f"§{ENTRY}### Details\nIt took a day.\n{DATED}"),
    "dated orders under a resolution": (STANDARD, f"§{ENTRY}### Resolution\n- Notes: mended\n\n{DATED}"),
    "a timeline under details": (STANDARD, f"§{ENTRY}### Details\nIt took a day.\n- 2026-03-01: {STORY}"),
    "numbered and dated under an entry": (STANDARD, f"§{ENTRY}\n§1. 2026-03-05 - {A}\n§2. 2026-03-06 - {B}"),
    "a date after an order": (STANDARD, f"§{ENTRY}§- Never round refunds down. (2026-03-05)"),
    "a bold date under an entry": (STANDARD, f"§{ENTRY}\n§**2026-03-05: {A}**\n{STORY}"),
    "a tag under an entry": (STANDARD, f"§{ENTRY}\n§[LEARN:money] {A}"),
    "a day's subheading over a lesson": (STANDARD, f"§{ENTRY}§### 2026-03-05\n**Mistake:** {STORY}\n**Rule:** {A}"),
    "a day's subheading over a note": (STANDARD, f"§{ENTRY}### 2026-03-05\n- Seen again, so always check."),
    "an order to update": (STANDARD, f"§{ENTRY}§### 2026-03-05: Update the lockfile after each merge\n{STORY}"),
    "titled paragraphs under a topic": (LESSONS, f"# Log\n## Exports\n{TITLED}{TITLED}"),
    "numbered causes under a title": (LESSONS, f"{TITLED}**Cause 2 — the sheet had no second column.**\n\n{TITLED}"),
    "paragraphs under Key Lessons": (LESSONS, f"# Log\n## Key Lessons\n§{STORY} {A}\n\n§{STORY} {B}"),
    "home-made bullets": (LESSONS, f"# Log\n## Money\n§– {A}\n§– {B}\n## Names\n§1、{C}\n§2、{A}"),
    "a gotcha after a pattern": (PROGRESS, story(f"- Learnings:\n§  - Pattern: {A}\n§  - Gotcha: {B}")),
    "a bug with labels of its own": (
        LESSONS,
        f"§## 2026-03-01 - Header\n- **Issue**: {STORY}\n- **Root cause**: {STORY}\n"
        + "".join(f"- **Option {n}**: {STORY}\n" for n in "ABCDEFGH"),
    ),
    "a memory of several lessons": ("memory/a.md", f"---\nname: a\ndescription: b\n---\n{REASONED * 3}"),
    "a project memory of a failure": ("memory/a.md", f"§---\nname: a\ntype: project\n---\n{A}\n**Why:** CI failed."),
    "a list of files": (LESSONS, f"## Lessons\n§- {A}\n## Files\n- `a.ts` — the basket route"),
    "lessons on files": (LESSONS, f"## Lessons\n§- {A}\n## Files\n§- Never rename an open ledger."),
    "a list of tickets": (LESSONS, f"## Lessons\n§- {A}\n## Processed PRs\n- #401 basket page rounding"),
    "a project's description": (LESSONS, f"# Log\n## Key Learnings\n- **Project:** shop\n- **Description:** {STORY}"),
    "dated decisions": (LESSONS, f"## Lessons\n§- {A}\n## Decision Log (2026-03-01)\n- The ledger lives in a sheet."),
    "dated bullets under metadata": (STANDARD, f"§{ENTRY}§- 2026-03-05: {A}\n§- [2026-03-06] {B}"),
    "dated bullets under advice": (STANDARD, f"§{ENTRY}### Suggested Action\n{C}\n\n§- **2026-03-05** {A}"),
    "dated bullets under a journal": (LESSONS, f"§{JOURNAL}§{JOURNAL}\n§- 2026-03-05: {A}\n§- 2026-03-06: {B}"),
    "dated notes on an entry": (STANDARD, f"§{ENTRY}- 2026-03-05: Seen again in the export.\n- 2026-03-06: {STORY}"),
    "dated bullets under a label": (STANDARD, f"§{ENTRY}- History:\n- 2026-03-05: {STORY}\n- 2026-03-06: {STORY}"),
    "an entry's resolution": (STANDARD, f"§{ENTRY}### Resolution\nIt took two tries.\n- 2026-03-05: {STORY}"),
    "a topic among dated lessons": (LESSONS, f"§{JOURNAL}§{JOURNAL}## General tips\n§- {A}\n§- {B}"),
    "tips on keeping the log": (LESSONS, f"§{JOURNAL}## Tips\n- Keep descriptions short\n- Always date the entries"),
    "an entry after a memory": (
        "memory/a.md",
        f"§---\nname: a\ndescription: b\n---\n{A}\n\n**Why:** {STORY}\n§{ENTRY}",
    ),
    "tickets that were ticked off": (LESSONS, f"§- {A}\n- [x] #4 reviewed, nothing new\n- AB-5 merged on 2026-03-01"),
    "an index of a journal": (LESSONS, f"- {A} See `.jules/bolt.md`.\n- {B} See `.jules/bolt.md`."),
    "nested under Learnings": (PROGRESS, story(f"- **Learnings for future iterations:**\n§  - {A}\n§  - {B}")),
    "under a bold line": (PROGRESS, story(f"\n**Learnings:**\n§- {A}\n§- {B}\n\n**Verified:**\n- It all works well")),
    "under a line with no blank before it": (PROGRESS, story(f"Learnings:\n§- {A}\n§- {B}")),
    "beside their label": (PROGRESS, story(f"- **Learnings:**\n§- {A}\n§- {B}\n- Files changed: a, b and c")),
    "on the label's line": (PROGRESS, story(f"§- **Learnings:** {A}\n§- Gotcha: {B}")),
    "as prose": (PROGRESS, story(f"\n**Learnings:**\n§{A}\n\n§{B}")),
    "under a subheading": (PROGRESS, story(f"### Testing\n- It all works well\n### Gotchas\n§- {A}")),
    "two deep": (PROGRESS, story(f"- Learnings:\n  - Patterns discovered: none\n  - Gotchas:\n§    - {A}\n§    - {B}")),
    "a story with none": (PROGRESS, f"# Progress\n## Codebase Patterns\n§- {A}\n" + story("- All the tests pass")),
    "a mistake among stories": (PROGRESS, story("") + f"§## Header\n**Problem:** {STORY}\n**Rule:** {A}"),
    "no headings": (PROGRESS, f"Iteration 1\n- {BUILT}\nLearnings:\n§- {A}\n\nIteration 2\n- The cart has a total"),
    "stories under any name": ("notes/loop.md", 2 * story(f"- **Learnings:**\n§  - {A}\n§  - {B}") + story("")),
    "patterns beside stories": ("notes/loop.md", f"## Patterns That Work\n§- {C}\n" + 3 * story(f"Lessons:\n§- {A}")),
    "stories in a standard file": (STANDARD, story(f"- **Learnings:**\n§  - {A}\n§  - {B}")),
    "a day's learnings": (LESSONS, f"## 2026-03-01 - The basket\n**Learnings:**\n§1. {A}\n§2. {B}"),
    "one mistake with two lessons": (
        LESSONS,
        f"§## 2026-03-01 Header\n**Mistake:** {STORY}\n\n**Lessons:**\n- {A}\n- {B}",
    ),
    "a story with two lessons": (LESSONS, f"§## 2026-03-01 Header\n{STORY}\n\n**Lessons:**\n- {A}\n- {B}"),
    "milestones": (
        RETRO,
        f"# Retrospective\n## Milestone: v1\n### What Was Built\n- {BUILT}\n### What Worked\n- Planning saved a day\n"
        f"### What Was Inefficient\n§- {STORY}\n### Key Lessons\n§1. {A}\n§2. {B}\n### Cost Observations\n- Two long "
        f"sessions\n## Cross-Milestone Trends\n### Top Lessons\n§1. {A}",
    ),
    "one retrospective": ("RETRO.md", f"# Sprint\n## What went well\n- We all planned it\n## Lessons\n§- {A}\n§- {B}"),
    "a retrospective of lessons only": ("RETRO.md", f"# Retro\n## Export\n§- {A}\n§- {B}"),
    "preferences and decisions": (
        ".wolf/cerebrum.md",
        f"# Cerebrum\n## User Preferences\n- Keep the answers short\n## Key Learnings\n§- {A}\n## Do-Not-Repeat\n"
        f"§- [2026-03-01] {B}\n## Decision Log\n- [2026-03-02] Chose SQLite over Postgres for the tests\n"
        f"§- [2026-03-03] The export crashed. Root cause: it had no header.",
    ),
    "preferences as one topic of many": (LESSONS, f"# Lessons\n## Export\n§- {A}\n## Preferences\n§- {B}"),
    "gotchas as one topic of many": (LESSONS, f"# Lessons\n## Export\n§- {A}\n### Gotchas\n§- {B}\n## Import\n§- {C}"),
    "reports among lessons": (LESSONS, f"§- {A}\n- {BUILT}\n- Files changed: a, b, c\n§- Added it twice, so it broke"),
    "topic bullets": (LESSONS, f"- **Testing**:\n§  - {A}\n§  - {B}\n- Product\n§  - {A}\n§  - {STORY}"),
    "days as bullets": (LESSONS, f"- 2026-03-01\n§  - {A}\n§  - {B}"),
    "an order with its details": (LESSONS, f"§- **Always round up**\n  - {A}\n  - {STORY}"),
    "tagged lines": ("MEMORY.md", f"# Memory\n## Code\n\n§[LEARN:db] {A}\n§[LEARN:api] {B}\n\n§[LEARN:ui] {C}"),
    "one tagged line": (LESSONS, f"# Lessons\n§[LEARN] {A}"),
    "labelled paragraphs": (LESSONS, f"## What the export work has shown\n§**Lesson:** {A}\n\n§**Lesson:** {B}"),
    "any tag": (LESSONS, f"## 2026-03-01 The export\n§HEADS UP: {A}\n§HEADS UP: {B}"),
    "a story with two rules": (LESSONS, f"§## 2026-03-01 Header\n{STORY}\n\n**Rule:** {A}\n\n**Rule:** {B}"),
    "many bullets under a story": (LESSONS, f"## 2026-03-01 The export\n{STORY}\n\n{MANY}"),
    "many bullets under a name of their own": ("notes/export.md", f"# Export\n## Rule\n{MANY}"),
    "days in a standard file": (
        STANDARD,
        f"## 2026-03-01\n§- {A}\n§- {B}\n## 2026-03-02\n§### A\n{STORY}\n§### B\n{STORY}",
    ),
    "a day with a key": (STANDARD, f"§## 2026-03-01\n- Pattern-Key: a.b\n- {A}\n- {B}"),
    "bullets, then an export": (STANDARD, f"# Learnings\n§- {A}\n\n§{ENTRY}"),
    "an export, then bullets": (STANDARD, f"§{ENTRY}\n---\n§- {A}\n§- 2026-03-02: {B}\n\n§{ENTRY}\n§- {A}"),
    "bullets, then a journal": (LESSONS, f"# Lessons\n§- {A}\n" + f"§## Header\n**Mistake:** {STORY}\n" * 3),
    "a preface before entries": (
        STANDARD,
        f"# Learnings\n- Append each new entry below\n- Keep it all short\n§{ENTRY}",
    ),
    "a dated subheading": (STANDARD, f"§{ENTRY}§### 2026-03-02: Header\n{STORY}\n§### 2026-03-03: Rows\n{STORY}"),
    "the same in any file": ("kept/a.md", f"§{ENTRY}§### 2026-03-02: Header\n**Mistake:** {STORY}\n**Rule:** {A}"),
    "an undated subheading": (STANDARD, f"§{ENTRY}\n---\n§### No header\n**Mistake:** {STORY}\n**Rule:** {A}"),
    "an update": (STANDARD, f"§{ENTRY}### Recurrence on 2026-03-02\n**Problem:** {STORY}\n**Fix:** {A}"),
    "a heading and a table after entries": (
        STANDARD,
        f"§{ENTRY}§## Header\n{STORY}\n## More\n| Mistake | Fix |\n|-|-|\n§| {STORY} | {A} |",
    ),
    "an index of the entries": (STANDARD, f"| ID | Lesson |\n|-|-|\n| LRN-20260301-001 | {A} |\n\n§{ENTRY}"),
    "a napkin's orders by topic": (
        ".codex/napkin.md",
        "## Search\n§- Quote each pattern\n§- Use `rg` on real folders\n## Layout\n- The export runs in a worker",
    ),
    "a look back at a session": (
        ".claude/napkin.md",
        "## 2026-03-01 - Audit\n### Context\n- The owner asked for it\n### What worked\n§- Reading the raw pages\n"
        f"### Mistakes / corrections\n§- {A}\n§- The search failed on a rate limit",
    ),
    "a napkin's log": (".codex/napkin.md", f"## Log\n§- 2026-03-01 - {A}\n## Layout\n- The export runs in a worker"),
    "a memory's index": (MEMORY, f"- [Header](header.md) — {A}\n- rows.md — {B}\n\n## Common findings\n§- {C}"),
    "a memory with no headings": (MEMORY, f"# Memory\n§- {A}\n- [Header](header.md) — {A}"),
    "a list under solutions": ("solutions/shop/notes.md", "# Shop\n" + f"§- 2026-03-01: {A}\n" * 3),
    "a memory with no type": ("m/a.md", f"§---\nname: A\ndescription: B\n---\n# One\n- {A}\n# Two\n- {B}"),
    "a memory with no front matter": (".agents/memory/a.md", f"§{STORY}\n**Why:** {B}\n**How to apply:** {A}"),
    "a project's memory of a trap": ("m/a.md", f"§---\ndescription: The export fails\ntype: project\n---\n{A}"),
    "a prompt with a journal": (
        ".jules/tidy.md",
        f"You are Tidy.\n## Always\n- {A}\n§## 2026-03-01 - Header\n**Learning:** {STORY}\n**Action:** {A}",
    ),
    "a heading that says it all": (LESSONS, "§## Always write the header before any of the rows\n§## Rows\n" + STORY),
    "lessons that cite documents": (LESSONS, f"§- {A} See [the spec](../docs/a.md).\n§- {B} ([why](../docs/b.md))"),
    "a legend": (STANDARD, f"# Log\n## Severity Levels\n- `high`: nobody can work at all\n## Entries\n§- {A}"),
    "the state of the work": (".claude/memory/handoff.md", f"## State\n{BUILT}.\n## Gotchas\n§- {A}"),
    "a title over Key Lessons": (LESSONS, f"## Rewriting the whole checkout again\n### Key Lessons\n§1. {A}\n§2. {B}"),
    "a story over Lessons": ("notes/cart.md", f"# Cart\n{STORY}\n## Lessons Learned\n§- {A}\n§- {B}"),
    "one lesson of some work": ("notes/a.md", f"## 2026-03-01 Basket\n- {BUILT}\n- **Learnings:**\n§  - {A}"),
    "tables by kind": (
        ".gsd/KNOWLEDGE.md",
        f"# Knowledge\n## Rules\n| # | Rule | Why |\n|-|-|-|\n§| K1 | {A} | {B} |\n"
        f"## Lessons Learned\n| # | What Happened | Fix |\n|-|-|-|\n§| L1 | {STORY} | {A} |",
    ),
    "numbered tags": (LESSONS, f"## What the export work has shown\n§**Lesson 1:** {A}\n\n§**Lesson 2:** {B}"),
    "an emoji for a tag": (LESSONS, f"## What the export work has shown\n§💡 {A}\n\n§💡 {B}"),
    "preferences after lessons": ("a.md", f"## Lessons\n§- {A}\n## User Preferences\n- {B}"),
    "a table after an entry": (STANDARD, f"§{ENTRY}\n---\n| Mistake | Fix |\n|-|-|\n§| {STORY} | {A} |"),
    "a dated sentence under an entry": (STANDARD, f"§## [LRN-001] a\n### Summary\nb\n§### 2026-03-02: {A}\n{STORY}"),
    "lessons below the format": (LESSONS, f"# Log\n## Format\n- {A}\n" + f"§### 2026-03-01 Header\n{STORY}\n" * 2),
    "bullets below the format": (LESSONS, f"# Log\n## How to use\n- {A}\n§- 2026-03-01: {B}\n§- 2026-03-02: {C}"),
    "an example of the format": (LESSONS, f"# Log\n## Format\n### 2026-03-01 Header\n{STORY}\n## Export\n§- {A}"),
    "tallies among learnings": (
        PROGRESS,
        story(
            "- Learnings:\n  - 481 tests total passing after changes\n  - Typecheck and tests pass (12 new)\n"
            "§  - Tests pass only on a fresh database\n§  - The build must pass"
        ),
    ),
    "what the project is": (LESSONS, f"- **Project:** shop, a site that sells books\n§- {A}"),
    "older lessons elsewhere": (LESSONS, f"# Lessons\nOlder details are in lessons/archive.md.\n\n§- {A}\n§- {B}"),
}
OTHER_TEXT = [
    (".jules/tidy.md", f"# Tidy\n## Role\nRemove dead code.\n## Always\n- {A}", "an agent's prompt"),
    (".jules/tidy.md", f"As Tidy, you remove dead code.\n\n- {A}", "an agent's prompt"),
    (".jules/tidy.agent.md", f"- {A}", "an agent's prompt"),
    (".jules/tidy.md", f"# Tidy\nYou are **Tidy**, who removes dead code.\n## Always\n- {A}", "an agent's prompt"),
    (".jules/tidy.md", f"Your mission is to remove dead code.\n\n- {A}", "an agent's prompt"),
    (".jules/review-prompt.md", f"## Steps\n- {A}", "an agent's prompt"),
    (".learnings/tidy.md", f"---\nname: tidy\ndescription: d\ntools: Bash\n---\n- {A}", "an agent's prompt"),
    (
        ".learnings/DONE.md",
        "| Issue | Date | Learnings |\n|-|-|-|\n" + "| SHOP-1 | 2026-03-01 | 2 extracted |\n" * 2,
        "a ledger of tickets",
    ),
    (
        ".learnings/DONE.md",
        "| Ticket | Title | Lessons |\n|-|-|-|\n" + "| #12 | Mend the cart page | none |\n" * 2,
        "a ledger of tickets",
    ),
    (
        ".learnings/DONE.md",
        "- SHOP-1 (2026-03-01): 2 learnings extracted\n- [x] SHOP-2 Mend the cart, done",
        "a ledger of tickets",
    ),
    (LESSONS, f"## Shop: [the full text](lessons/shop.md)\n- {A}\n- {B}", "an index of other text"),
    (LESSONS, f"## Shop\n- {A} ([more](shop.md#a))\n- {B} → lessons/shop.md", "an index of other text"),
    (
        LESSONS,
        f"# Lessons\n## Shop\nOne line each; the rest is in `lessons/shop.md`.\n\n- {A}",
        "an index of other text",
    ),
    (LESSONS, f"| Lesson | File |\n|-|-|\n| {A} | [a](a.md) |\n| {B} | [b](b.md) |", "an index of other text"),
    (PROGRESS, story(""), "notes on the work"),
    (LESSONS, "# Lessons\n## Export\n(Add each one here as you find it)", "to-dos or placeholders"),
    (".learnings/README.md", f"- {A}", "a guide or a summary"),
    ("m/a.md", f"---\ndescription: Our stack\ntype: project\n---\n{A}", "a memory that is no lesson"),
    (
        ".gsd/KNOWLEDGE.md",
        "# Knowledge\nWhat we know.\n## Rules\n| Rule | Why |\n|-|-|\n## Lessons\n",
        "the introduction",
    ),
]


def read(text, path):
    return read_file(text.replace("§", "").encode(), path)


@pytest.mark.parametrize(("path", "text"), CUTS.values(), ids=CUTS)
def test_lessons_start_where_their_author_meant(path, text):
    reading = read(text, path)
    starts = [number for number, line in enumerate(text.split("\n"), 1) if line.startswith("§")]
    assert ([entry.line for entry in reading.entries], reading.diagnostics) == (starts, ())


@pytest.mark.parametrize(("path", "text", "reason"), OTHER_TEXT)
def test_other_text_is_set_aside_as_what_it_is(path, text, reason):
    reading = read(text, path)
    assert (reading.entries, reading.diagnostics) == ((), ())
    assert [part.reason for part in reading.set_aside] == [reason]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        (PROGRESS, story(f"- Learnings:\n  - Gotchas encountered: {A}")),
        (RETRO, f"## Milestone: v1\n**Shipped:** 2026-03-01\n### Key Lessons\n1. {A}"),
        (LESSONS, f"- [2026-03-01, review] {A}"),
        (LESSONS, f"**2026-03-01**\n\n**Gotchas:**\n- {A}"),
        (LESSONS, f"## 2026-03-01\n[LEARN:db] {A}"),
    ],
)
def test_a_lesson_has_the_date_of_its_record_and_none_of_its_tags(path, text):
    (entry,) = read(text, path).entries
    assert (entry.summary, iso_day(entry.logged.day)) == (A, "2026-03-01")


@pytest.mark.parametrize(
    "opening", ["**L-001** (2026-03-01):", "[L-001] 2026-03-01 -", "**L-001:** [2026-03-01]", "2026-03-01 L-001:"]
)
def test_a_bullet_has_the_number_and_the_date_that_it_opens_with(opening):
    (entry,) = read_file(f"- {opening} {A}".encode(), LESSONS).entries
    assert (entry.id, iso_day(entry.logged.day), entry.summary) == ("L-001", "2026-03-01", A)


def test_a_dated_bullet_that_is_glued_to_the_one_before_is_read():
    entries = read(f"- 2026-03-05: Run `make seed` first- 2026-03-06: {A}", LESSONS).entries
    assert [entry.summary for entry in entries] == ["Run `make seed` first", A]


def test_only_an_authors_own_number_is_local_to_its_file():
    text = f"{ENTRY}## [LRN-002] b\n## L-003: Header\n{STORY}\n## Rows\n{STORY}"
    assert [entry.id_is_local for entry in read(text, STANDARD).entries] == [False, True, True, False]


def test_the_patterns_that_a_loop_gathers_restate_its_lessons():
    text = f"## Codebase Patterns\n- {A}\n" + story(f"- Learnings:\n  - {A}")
    assert [entry.restates for entry in read(text, PROGRESS).entries] == [True, False]
    assert [entry.restates for entry in read(f"## Codebase Patterns\n- {A}", LESSONS).entries] == [False]


@pytest.mark.parametrize(
    ("path", "text", "heading", "work"),
    [
        (LESSONS, f"# Log\n## Corrections\n- {A}", "Corrections", ""),
        (LESSONS, f"# Log\n## Testing\n### 2026-03-01\n- {A}", "Testing", ""),
        (LESSONS, f"# Log\n## Testing\n### Seed first\n**Rule:** {A}", "Testing", ""),
        ("progress.txt", f"## Codebase Patterns\n- {A}", "Codebase Patterns", ""),
        ("progress.txt", f"## 2026-03-01 - US-3\n- **Learnings:**\n  - {A}", "Learnings", "2026-03-01 - US-3"),
        ("progress.txt", f"## US-3\n- Learnings:\n  - Gotcha: {A}", "Gotcha", "US-3"),
        ("RETRO.md", f"# Retro\n## Milestone: v2\n### Key Lessons\n1. {A}", "Key Lessons", "Milestone: v2"),
    ],
)
def test_a_lesson_knows_its_heading_and_its_piece_of_work(path, text, heading, work):
    (entry,) = read(text, path).entries
    assert (entry.heading, entry.work) == (heading, work)


@pytest.mark.parametrize("marker", ["-", "1."])
def test_an_item_that_opens_with_a_code_block_stays_in_its_lesson(marker):
    lesson = "## 2026-03-01 - Imports\n**Mistake:** The import failed.\n**Rule:** Install first.\n"
    text = f"{lesson}\n{marker} ```sh\n   make\n   ```\n"
    assert [each.summary for each in read(text, LESSONS).entries] == ["The import failed."]
