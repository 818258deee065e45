import pytest

from aggregator.errors import UserError
from aggregator.lessons.places import is_usual_log
from aggregator.lessons.scan import other_logs, read_logs
from aggregator.model import silent
from aggregator.settings import load_settings
from tests.logbook import entry, write

pytestmark = pytest.mark.usefixtures("here")

LESSON = "---\ntype: feedback\n---\nRun the migrations before the tests.\n"


def read(root=".", **options):
    """The files that were read, the diagnostics' codes, and the logs that were left unread."""
    settings = load_settings(options, root=root)
    _, files, diagnostics = read_logs(settings, (), silent)
    return [file.path for file in files], [each.code for each in diagnostics], other_logs(settings)


@pytest.mark.parametrize(
    "path",
    [
        "LEARNINGS.md", "LESSONS.md", "MISTAKES.md", "progress.txt", ".agent/napkin.md", ".agent/skills/a/napkin.md",
        ".agents/napkin.md", ".agents/memory/a.md", ".claude/agent-memory/reviewer/a.md", ".claude/lessons.md",
        ".claude/memory/a.md", ".claude/napkin.md", ".codex/napkin.md", ".gsd/KNOWLEDGE.md", ".Jules/bolt.md",
        ".planning/RETROSPECTIVE.md", ".ralph/guardrails.md", ".ralph/progress.txt", ".wolf/cerebrum.md",
        "archive/2026-03-01-cart/progress.txt", "context/foundation/lessons.md", "Docs/Lessons.md",
        "docs/project_notes/bugs.md", "docs/solutions/db/a.md", "ralph/progress.txt", "scripts/ralph/progress.txt",
        "scripts/ralph/archive/2026-03-01-cart/progress.txt", "tasks/lessons/a.md", "tasks/lessons.md",
    ],
)  # fmt: skip
def test_a_usual_place_is_read_beside_learnings_unless_that_is_turned_off(path):
    write(LESSON, path=path)
    assert read() == read(discover=False) == ([path], [], ())
    write(entry("LRN-001"))
    assert read() == (sorted([".learnings/LEARNINGS.md", path]), [], ())
    files, codes, (place,) = read(discover=False)
    assert (files, codes) == ([".learnings/LEARNINGS.md"], [])
    assert path.startswith(place)
    assert is_usual_log(path)


@pytest.mark.parametrize(
    "path", ["README.md", "docs/solutions/a.py", ".learnings/heals/a.md", "scripts/ralph/prompt.md", "app/lessons.md"]
)
def test_other_files_are_not_read(path):
    write(LESSON, path=path)
    assert read()[0] == []
    assert not is_usual_log(path)


def test_a_named_path_is_all_that_is_read():
    write(LESSON, path="tasks/lessons.md")
    write(LESSON, path="kept/a.md")
    assert read(path=["kept"]) == (["kept/a.md"], [], ())
    assert read(path=["kept"], discover=True) == (["kept/a.md", "tasks/lessons.md"], [], ())
    assert read(path=[".learnings"]) == ([], ["no-logs"], ("tasks/lessons.md",))


def test_a_place_without_lessons_is_not_named():
    write(entry("LRN-001"))
    write("---\ntype: project\n---\nWe use pnpm for all of it.\n", path=".claude/memory/stack.md")
    assert read()[2] == ()


def test_an_empty_place_is_no_log(here):
    (here / ".jules").mkdir()
    assert read() == ([], ["no-logs"], ())


def test_a_usual_place_may_not_lead_out(here):
    (here / "tasks").symlink_to(write(LESSON, path="../outside/lessons.md").resolve().parent)
    assert read() == ([], ["outside-link", "no-logs"], ())


def test_paths_go_by_the_root_and_not_the_working_directory(here, monkeypatch):
    write(entry("LRN-001"), path="apps/a/.learnings/ERRORS.md")
    write(LESSON, path="tasks/lessons.md")
    monkeypatch.chdir("/")
    assert read(here, path=["**/.learnings"], discover=True)[0] == ["apps/a/.learnings/ERRORS.md", "tasks/lessons.md"]


def test_far_more_keys_than_entries_are_refused():
    write(*(entry(f"LRN-{n}", key=",".join(f"k{n}.{k}" for k in range(50))) for n in range(200)))
    with pytest.raises(UserError, match="5,400 different keys for 200 entries"):
        read()


def test_a_project_with_no_log_is_told_how_to_start_one():
    (diagnostic,) = read_logs(load_settings({}), (), silent)[2]
    assert "learning-aggregator init | git apply" in diagnostic.message
