"""What `init` adds to a project."""

import json
import re
from importlib import metadata

import pytest
import yaml

from aggregator.changes.init import LOG, PLACEHOLDER, WORKFLOW, init, workflow_text
from aggregator.errors import UserError
from aggregator.settings import SETTINGS_FILE, load_settings
from tests.logbook import ROOT, codes, commit, entry, git, pattern, scan, write


@pytest.fixture
def installed_from(monkeypatch):
    """Stands in for the record that pip keeps of an installation."""

    def install(record):
        class Distribution:
            def read_text(self, name):
                return record and json.dumps(record)

        monkeypatch.setattr(metadata, "distribution", lambda name: Distribution())

    install(None)
    return install


def set_up(root, action="acme/agg@v2"):
    changes = init(root, action)
    for file in changes.files:
        write(file.new.decode(), path=root / file.path)
    return changes


def steps(root):
    jobs = yaml.safe_load((root / WORKFLOW).read_text())["jobs"]
    return [job["steps"][-1] for job in jobs.values()]


def test_the_workflow_is_the_documented_one():
    assert workflow_text(PLACEHOLDER) == (ROOT / "examples/weekly.yml").read_text()


def test_an_empty_project_gets_everything_and_scans_cleanly(here):
    git("init")
    write("# Rules\n", path="CLAUDE.md")
    changes = set_up(here)
    assert [file.path for file in changes.files] == [WORKFLOW, SETTINGS_FILE, LOG, "CLAUDE.md"]
    assert [note[:16] for note in changes.notes] == ["for a ticked box"]
    assert {step["uses"] for step in steps(here)} == {"acme/agg@v2", "acme/agg/promote@v2"}
    assert re.fullmatch(r"(?s)# Rules\n\n## .*Pattern-Key.*Task-ID.*", (here / "CLAUDE.md").read_text())
    assert codes(scan()) == []
    commit()
    assert codes(scan()) == []
    assert not init(here).files


def test_entries_written_as_the_new_log_says_become_a_ready_pattern(here):
    git("init")
    set_up(here)
    log = (here / LOG).read_text()
    layout = log[log.index("## [") : log.index("-->")]
    for day in "123":
        text = layout.replace("YYYYMMDD-NNN", f"2026030{day}-001").replace("one sentence", f"run {day}")
        text = text.replace("YYYY-MM-DDTHH:MM:SS", f"2026-03-0{day}T10:00:00")
        log += "\n" + re.sub("Task-ID: .*", f"Task-ID: #{day}", text)
    write(log, path=LOG)
    commit()
    report = scan()
    assert (pattern(report, "area.problem")["list"], codes(report)) == ("promotion_ready", [])


def test_each_commented_setting_is_a_real_one(here):
    set_up(here)
    file = here / SETTINGS_FILE
    file.write_text(re.sub(r"(?m)^# (?=[a-z-]+: )", "", file.read_text()))
    assert set(load_settings({}).in_file) == {"into", "min_recurrence", "min_tasks", "window_days", "keep_apart"}


@pytest.mark.parametrize("log", [".learnings/ERRORS.md", "tasks/lessons.md"])
def test_a_project_with_a_log_gets_no_other_and_no_instructions(here, log):
    write(entry("ERR-20260301-001"), path=log)
    changes = init(here, "acme/agg@v2")
    assert [file.path for file in changes.files] == [WORKFLOW, SETTINGS_FILE]
    assert "not the root of a git repository" in changes.notes[-1]


def test_a_settings_file_is_kept(here):
    write("path: notes\n", path=SETTINGS_FILE)
    assert [file.path for file in set_up(here).files] == [WORKFLOW]


@pytest.mark.parametrize("has_log", [True, False])
def test_a_log_that_git_ignores_is_named(here, has_log):
    git("init")
    write(".learn*/\n", path=".gitignore")
    if has_log:
        write(entry("ERR-20260301-001"))
    assert init(here, "acme/agg@v2").notes[-1].startswith(f"git ignores {LOG}, which the workflow will")


def test_a_workflow_under_another_name_is_not_doubled(here):
    write("steps:\n  - uses: acme/learning-aggregator@v1\n", path=".github/workflows/weekly.yaml")
    changes = init(here)
    assert WORKFLOW not in [file.path for file in changes.files] and "weekly.yaml is there" in changes.notes[0]


@pytest.mark.parametrize("action", ["acme/agg", "acme@v1", "acme/agg@v1\n  evil: 1", "acme/agg@${{ a }}"])
def test_a_malformed_action_is_refused(here, action):
    with pytest.raises(UserError, match="OWNER/REPO@REF"):
        init(here, action)


@pytest.mark.parametrize(
    ("record", "action"),
    [
        ({"url": "https://github.com/a/b.git", "vcs_info": {"commit_id": "c0", "requested_revision": "v1"}}, "a/b@v1"),
        ({"url": "ssh://git@github.com/a/b.c", "vcs_info": {"commit_id": "c0"}}, "a/b.c@c0"),
        ({"url": "https://me:word@github.com/a/b", "vcs_info": {"commit_id": "c0"}}, "a/b@c0"),
        ({"url": "https://github.com/a/b/archive/refs/tags/v1.2.tar.gz", "archive_info": {}}, "a/b@v1.2"),
        ({"url": "https://example.com/a/b", "vcs_info": {"commit_id": "c0"}}, PLACEHOLDER),
        ({"url": "file:///no/such/folder", "dir_info": {}}, PLACEHOLDER),
        (None, PLACEHOLDER),
    ],
)
def test_the_action_is_named_from_the_installation(here, installed_from, record, action):
    installed_from(record)
    changes = set_up(here, "")
    assert steps(here)[0]["uses"] == action
    assert any("placeholder" in note for note in changes.notes) == (action == PLACEHOLDER)


def test_an_installed_clone_names_the_commit_that_it_tracks(here, installed_from, tmp_path):
    git("init")
    commit()
    clone = tmp_path / "the clone"
    git("clone", str(here), str(clone))
    git("remote", "set-url", "origin", "git@github.com:a/b.git", cwd=clone)
    commit("Not pushed", cwd=clone)
    installed_from({"url": clone.as_uri(), "dir_info": {"editable": True}})
    set_up(here, "")
    assert steps(here)[0]["uses"] == f"a/b@{git('rev-parse', 'HEAD')}"
