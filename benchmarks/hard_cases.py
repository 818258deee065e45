"""Files that are made to be costly, for benchmarks/hard_input.py. Each grows to whatever size is asked for."""

from typing import NamedTuple


class Case(NamedTuple):
    """A file that has `head` once, and then `unit` again and again. In a unit, "§" is its number and "¶" a word."""

    path: str
    head: str
    unit: str


LOG = ".learnings/LEARNINGS.md"
JOURNAL = ".jules/bolt.md"
LIST = "tasks/lessons.md"
TABLE = ".claude/napkin.md"
ONE_LESSON = "docs/solutions/build-errors/one.md"
INSTRUCTIONS = "AGENTS.md"
SETTINGS = ".learning-aggregator.yml"

_HEADING = "## [LRN-20260301-001] note\n"
_ENTRY = "## [LRN-20260301-§] note\n"
_KEY = "- Pattern-Key: a.b\n"
_SUMMARY = "### Summary\n"
_COLUMNS = "# Napkin\n\n## Corrections\n| Date | What Went Wrong | What To Do Instead |\n|---|---|---|\n"
_FRONT_MATTER = "---\ntitle: The build failed\ndate: 2026-03-01\nproblem_type: build_error\n"
_WORDS = "¶ " * 60
_STORY = "## 2026-03-01 - US-§\n- Added the ¶ page to the site\n- **Learnings:**\n  - Run ¶ before ¶, or it fails.\n"
_TRACKER = "<!-- tracker:a.k§ source:LRN-20260301-§ promoted:2026-03-02 -->\n"

# Text that is hard for the reader of Markdown, in any form of log and in an instruction file.
_MARKDOWN = {
    "one long line": "word ",
    "a line of spaces": " ",
    "a line of backticks": "`` ` ",
    "a line of open comments": "<!--",
    "a line of comments": "<!--a-->",
    "a line of brackets": "[(*_",
    "a line of bars": "|a",
    "short lines": "a b c d\n",
    "open fences": "```text\n",
    "closed fences": "```\na\n```\n",
    "lines of open comments": "<!-- text\n",
    "underlines": "text\n===\n",
    "deep headings": "###### text\n",
    "nested items": "".join(" " * depth + "- a\n" for depth in range(2, 200, 2)),
    "glued headings": "a.## b ",
    "glued rows": "| a | b |",
    "tips under topics": "\n**About the ¶ and the ¶**\n\n" + "- Always run ¶ before ¶, since ¶ needs ¶.\n" * 3,
    "escaped line breaks": "\\n- a",
    "struck-out words": "~~a <s>",
    "labels over lists": "\n- **Learnings:**\n  - Gotchas:\n    - ¶ ¶ ¶ ¶ ¶\n",
    "labels": "**Rule:** a\n",
    "control characters": "ж\x01" * 500 + "\n",
    "ligatures": "ﷺ" * 300 + "\n",
    "Chinese text": "测试失败因为缺少数据表§" * 30 + "\n",
}
_PLACES = {
    "an entry": (LOG, _HEADING + _SUMMARY),
    "a journal": (JOURNAL, "## 2026-03-01 - The build failed\n**Learning:** It needs the cache.\n**Action:** "),
    "a list": (LIST, "# Lessons\n\n- Run the migrations before the tests.\n- Clear the cache before a build "),
    "a table": (TABLE, _COLUMNS + "| 2026-03-01 | The build failed | Clear the cache "),
    "a lesson's file": (ONE_LESSON, _FRONT_MATTER + "---\n# The build failed\n\n## Solution\n"),
    "an instruction file": (INSTRUCTIONS, "# Rules\n\n- Run the tests "),
}

CASES = {
    **{
        f"{name}, in {place}": Case(path, head, unit)
        for place, (path, head) in _PLACES.items()
        for name, unit in _MARKDOWN.items()
    },
    # Fields.
    "a long heading": Case(LOG, _HEADING.strip(), " 2026"),
    "a long key": Case(LOG, _HEADING + "- Pattern-Key: ", "(a"),
    "a long count": Case(LOG, _HEADING + _KEY + "- Recurrence-Count: ", "9"),
    "a line of tasks": Case(LOG, _HEADING + _KEY + "- Task-ID: ", "§,"),
    "lines of tasks": Case(LOG, _HEADING + _KEY, "- Task-ID: " + "¶," * 500 + "\n"),
    "lines of fields": Case(LOG, _HEADING, " | ".join(["Area: a"] * 4_900) + "\n"),
    "unreadable dates": Case(LOG, _HEADING, "- Last-Seen: x§\n"),
    "a list of occurrences": Case(LOG, _HEADING + _KEY + "### Occurrences\n", "- 2026-03-01 T§\n"),
    "wrapped fields": Case(LOG, _HEADING, "- Pattern-Key:\n" + "  - ¶ → ¶\n" * 60),
    "empty fields": Case(LOG, _HEADING, "- Status:\n"),
    "names in front matter": Case(ONE_LESSON, _FRONT_MATTER, "tags: [a§, b]\n" * 100 + "x: y\n"),
    # Many entries.
    "empty entries": Case(LOG, "", _ENTRY + " " * 40 + "\n"),
    "entries with 50 keys": Case(LOG, "", _ENTRY + f"- Pattern-Key: {', '.join(f'k§.{n}' for n in range(50))}\n"),
    "entries with a key each": Case(LOG, "", _ENTRY + "- Pattern-Key: a.k§\n- Recurrence-Count: 3\n- Task-ID: a, b\n"),
    "entries with one key": Case(
        LOG, "", _ENTRY + _SUMMARY + "¶ ¶ ¶ ¶\n### Rule\nRun ¶ ¶.\n" + _KEY + "- Task-ID: §\n"
    ),
    "entries with one ID": Case(LOG, "", _HEADING + _SUMMARY + "text § ¶ ¶\n" + _KEY),
    "entries with one text": Case(LOG, "", _ENTRY + _SUMMARY + "The tests failed on a missing table in the build.\n"),
    "entries nearly alike": Case(LOG, "", _ENTRY + _SUMMARY + "The tests failed on a missing table in ¶ build.\n"),
    "entries of rare words": Case(LOG, "", _ENTRY + _SUMMARY + _WORDS + "\n### Details\n" + _WORDS + "\n"),
    "entries of short words": Case(
        LOG, "", _ENTRY + (_SUMMARY + "a§ bB c.d " * 40 + "\n### Details\n" + "x§ " * 90 + "\n")
    ),
    "entries in Chinese": Case(LOG, "", _ENTRY + _SUMMARY + "测试失败因为缺少数据表¶" * 20 + "\n"),
    "entries of credentials": Case(LOG, "", _ENTRY + _SUMMARY + "DB_PASSWORD=¶§ " * 40 + "\n"),
    "entries of near misses": Case(LOG, "", _ENTRY + _SUMMARY + "token:¶ key=¶§ " * 50 + "\n"),
    "entries of paths": Case(LOG, "", _ENTRY + "### Rule\nEdit " + ".learnings/¶.py " * 30 + "\n"),
    "entries of tasks": Case(LOG, "", _ENTRY + _KEY + "- Task-ID: " + "¶," * 100 + "\n"),
    "entries with huge counts": Case(
        LOG, "", _ENTRY + _KEY + f"- Recurrence-Count: {10**17}\n- First-Seen: 1990-01-01\n"
    ),
    "entries with bad fields": Case(LOG, "", _ENTRY + "**Logged**: x\n**Status**: x\n- Recurrence-Count: x\n"),
    "a chain of copies": Case(LOG, "", _ENTRY + _SUMMARY + "text §\n" + _KEY + "- Copied-From: LRN-20260301-§1\n"),
    "a chain of references": Case(LOG, "", _ENTRY + _SUMMARY + "¶ ¶ ¶\n- See Also: " + "LRN-20260301-1§, " * 20 + "\n"),
    "entries with open fences": Case(LOG, "", _ENTRY + "~~~\n" * 5 + "---\n"),
    "a chain of superseded entries": Case(LOG, "", _ENTRY + _SUMMARY + "¶ ¶ ¶\n- Supersedes: LRN-20260301-§1\n"),
    "bullets between entries": Case(LOG, "", _ENTRY + _KEY + "---\n- Always run ¶ before ¶, or the build will fail.\n"),
    "short stories in a progress file": Case("progress.txt", "", _STORY),
    "short lessons in a journal": Case(JOURNAL, "", "## 2026-03-01 - ¶ ¶\n**Learning:** ¶ ¶\n**Action:** Run ¶.\n"),
    "short lessons in a list": Case(LIST, "# Lessons\n\n", "- Always run ¶ before ¶, or the ¶ build will fail.\n"),
    "one lesson again and again": Case(LIST, "# Lessons\n\n", "- Always run the migrations before the tests start.\n"),
    "short lessons in a table": Case(TABLE, _COLUMNS, "| 2026-03-01 | The ¶ build failed | Clear the ¶ cache |\n"),
    # Instruction files and settings.
    "short rules": Case(INSTRUCTIONS, "# Rules\n\n", "- ¶ ¶\n"),
    "rules of rare words": Case(INSTRUCTIONS, "# Rules\n\n", f"- {_WORDS}\n"),
    "imports": Case("CLAUDE.md", "@CLAUDE.md\n", "@docs/¶.md @CLAUDE.md\n"),
    "tracked rules": Case(INSTRUCTIONS, "# Rules\n\n", _TRACKER + "- Run ¶.\n"),
    "tracker comments in a paragraph": Case(INSTRUCTIONS, "# Rules\n\n", "Run ¶. " + _TRACKER + "Run ¶.\n"),
    "generated blocks": Case(INSTRUCTIONS, "# Rules\n\n", "<!-- BEGIN a -->\n## a\n<!-- END a -->\n"),
    "nested settings": Case(SETTINGS, "paths: ", "["),
    "aliases in the settings": Case(SETTINGS, "paths:\n- &a .learnings\n", "- *a\n"),
    "a long list of settings": Case(SETTINGS, "paths:\n- .learnings\n", "- '**/¶*/**'\n"),
    # Past the limits.
    "too many entries": Case(LOG, "", "## [LRN-1]\n"),
    "too many lines": Case(LOG, _HEADING, "\n"),
}
