"""From the commands that `install` wrote to the aggregator's report."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from aggregator.instincts.store import folders
from tests.instincts.support import ERRCHECK, Agent


def report(folder, day):
    command = [sys.executable, "-m", "aggregator", "report", str(folder), "--format", "json", "--as-of", day]
    done = subprocess.run(command, capture_output=True, check=True, cwd=Path(__file__).parents[2])
    return json.loads(done.stdout)["learning_aggregator_ci"]


def export_to(folder, text):
    folder.mkdir(exist_ok=True)
    with (folder / "LEARNINGS.md").open("a", encoding="utf-8") as stream:
        stream.write(text)
    return folder


def test_learned_promoted_shown_where_relevant_exported_and_ready(installed, pos, tmp_path):
    first, go, python = (Agent(tmp_path / name, installed) for name in ("first app", "go", "python"))
    (go.root / "go.mod").touch()
    (python.root / "pyproject.toml").touch()
    for session in first.sessions(5):
        assert ("errcheck" in first.start()) == (session >= 3)
        assert ("errcheck" in first.fails("make lint", ERRCHECK)) == (session >= 2)
        first.edits("pkg/state.go")
        first.runs("make lint", "0 issues.")
        if session == 3:
            early = pos("export", of=first)
            assert go.start() == ""
    assert "Go lint failures, in other projects:\n- errcheck [5]" in go.start()
    assert python.start() == ""
    assert "Problem" not in pos("status") and "Hook error" not in pos("status")

    found = report(export_to(first.root / ".learnings", early + pos("export", of=first)), first.today)
    (ready,) = found["promotion_ready"]
    assert (ready["pattern_key"], ready["recurrence_count"], ready["distinct_tasks"]) == ("lint.errcheck", 5, 5)
    assert set(ready["tasks"]) == {payload["session_id"] for payload in first.sent}
    assert found["diagnostics"] == []
    assert "make-lint" not in early


@pytest.mark.parametrize(
    "text",
    ["Status: resolved", "```\n<!-- open", "# [LRN-20260101-001] x", "Mind this | Pattern-Key: other", "- Task-ID: T1"],
)
def test_what_people_wrote_stays_text_in_the_export(agent, pos, tmp_path, text):
    agent.hits_errcheck(3)
    file = folders.file(agent.id, "lint-errcheck")
    file.write_text(file.read_text().partition("## Application")[0] + f"## Application\n{text}\n")
    found = report(export_to(tmp_path / "log", pos("export")), agent.today)
    assert [(item["pattern_key"], item["distinct_tasks"]) for item in found["promotion_ready"]] == [
        ("lint.errcheck", 3)
    ]
    assert found["diagnostics"] == []
