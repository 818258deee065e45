from pathlib import Path

import pytest

from aggregator import git
from aggregator.lessons.scan import likely_logs, read_logs
from aggregator.model import silent
from aggregator.report.words import other_logs
from aggregator.settings import load_settings
from tests.logbook import entry, run, write

pytestmark = pytest.mark.usefixtures("here")

BULLETS = "- Round refunds half up, never down.\n- Sign each webhook with the current key.\n"
JOURNAL = "## 2026-03-01 - Header\n**Problem:** The export had no header.\n**Fix:** Write it first.\n" * 2
STORIES = "## 2026-03-01 - US-1\n- Added it\n- **Learnings:**\n  - Round refunds half up, never down.\n" * 2
MEMORY = "---\nname: seed\ntype: feedback\n---\nRun `make seed` before the browser tests.\n"


def likely(*, tracked=True, **options):
    git.run(Path(), "init", "-q")
    if tracked:
        git.run(Path(), "add", ".")
    settings = load_settings(options)
    return likely_logs(settings, read_logs(settings, (), silent)[0])


@pytest.mark.parametrize(
    ("path", "text", "place"),
    [
        ("docs/LESSONS_LEARNED.md", BULLETS, ""),
        ("notes/agent-lessons.md", BULLETS, ""),
        ("api/gotchas.txt", BULLETS, ""),
        ("docs/ai/errors.md", JOURNAL, ""),
        ("docs/troubleshooting-log.md", JOURNAL, ""),
        ("team/retrospective.md", f"## Key Lessons\n{BULLETS}", ""),
        ("eng/pitfalls.md", BULLETS, ""),
        (".cursor/rules/lessons.mdc", BULLETS, ""),
        ("ai/LessonsLearned.md", BULLETS, ""),
        ("docs/known-issues.md", JOURNAL, ""),
        ("AGENT_NOTES.md", JOURNAL, ""),
        ("tasks/progress.txt", STORIES, ""),
        ("apps/web/.learnings/ERRORS.md", entry("ERR-20260301-001"), "apps/web/.learnings"),
        ("docs/postmortems/export.md", JOURNAL, "docs/postmortems"),
        (".claude/journals/bolt.md", JOURNAL, ".claude/journals"),
        ("ai/memory/seed.md", MEMORY, "ai/memory"),
    ],
)
def test_a_file_that_looks_like_a_log_is_named_until_it_is_read(path, text, place):
    write(text, path=path)
    assert likely(tracked=False) == ()
    assert likely() == (place or path,)
    assert likely(path=[place or path], discover=True) == ()
    assert likely(path=["elsewhere"]) == ()


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("docs/setup.md", JOURNAL),
        ("docs/errors.md", BULLETS),
        ("src/lessons.json", '[{"lesson": "How to name a variable"}, {"lesson": "How to write a loop"}]'),
        (".wolf/buglog.json", '{"version": 1, "bugs": []}'),
        ("course/lessons/01-intro.md", BULLETS),
        ("docs/lessons-learned.md", "# Lessons learned\n\nNone so far."),
        ("vendor/tool/LESSONS.md", BULLETS),
        ("skills/log/assets/LEARNINGS.md", JOURNAL),
        (".claude/kit/workflows/extract_learnings.md", BULLETS),
        ("LESSONS.md", BULLETS),
    ],
)
def test_other_files_are_not_named(path, text):
    write(text, path=path)
    assert likely() == ()


def test_a_log_is_named_among_other_memories():
    for day in range(1, 9):
        write("The day went well.", path=f"memory/2026-03-0{day}.md")
    write(BULLETS, path="memory/lessons.md")
    assert likely() == ("memory/lessons.md",)


@pytest.mark.parametrize(
    ("path", "text"),
    [
        (".wolf/buglog.json", '{"bugs": [{"root_cause": "It had no header row", "fix": "Write the header first"}]}'),
        ("data/learnings.jsonl", '{"insight":"Round refunds half up, never down."}\n' * 2),
        ("mistakes.yml", "- mistake: It had no header row\n  fix: Write the header first\n"),
    ],
)
def test_a_log_that_is_data_is_named_with_no_setting_to_read_it(path, text):
    write(text, path=path)
    assert likely() == (path,)
    assert other_logs(run().agenda) == [f"These look like logs, but JSON and YAML cannot be read: {path}."]


def test_a_link_is_not_followed_out(here):
    (here / "gotchas.md").symlink_to(write(BULLETS, path="../outside.md").resolve())
    assert likely() == ()


def test_a_folder_that_is_no_repository_has_none():
    write(BULLETS, path="gotchas.md")
    assert likely_logs(load_settings({}), ()) == ()
