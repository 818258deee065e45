"""A new remote, a work tree, a clock that ran ahead or an upgrade loses nothing and doubles nothing."""

import json
import shutil
import subprocess

import pytest

from aggregator.instincts.capture import home as store_home
from aggregator.instincts.capture.project import Project
from aggregator.instincts.store import folders
from tests.instincts.support import ERRCHECK, Agent, instinct_text, play, recorder, write_lines

NO_PYTHON = [("fails", "python a.py", "bash: python: command not found"), ("runs", "python3 a.py")]


def git(folder, *arguments):
    identity = ["-c", "user.name=t", "-c", "user.email=t@example.com"]
    subprocess.run(["git", *identity, "-C", str(folder), *arguments], check=True, capture_output=True)


def add_origin(agent):
    git(agent.root, "init")
    git(agent.root, "remote", "add", "origin", "git@example.com:team/app.git")
    agent.id = Project(str(agent.root)).id


def test_adding_a_remote_keeps_instincts_decisions_and_known_calls(agent, pos, place, tmp_path):
    play(agent, NO_PYTHON)
    agent.hits_errcheck(4)
    pos("demote", "lint-errcheck")
    place("mine", instinct_text())
    before = (pos("context"), pos("export"), pos.instincts().keys())
    add_origin(agent)
    assert (pos("context"), pos("export"), pos.instincts().keys()) == before
    pos("import", write_lines(tmp_path / "again.jsonl", agent.sent))
    play(agent, NO_PYTHON, 1)
    assert [pos.confidence(name) for name in ("error-not-found-python", "lint-errcheck")] == [0.753, 0.45]
    assert pos.instincts("global")["error-not-found-python"]["promoted_from"] == agent.id
    assert folders.scopes() == [agent.id, "global"]


def test_a_session_that_adds_the_remote_counts_once(agent, pos):
    agent.hits_errcheck(2)
    agent.begin()
    agent.fails("make lint", ERRCHECK)
    add_origin(agent)
    agent.fails("make lint", ERRCHECK)
    assert pos.instincts()["lint-errcheck"]["observations"] == 3


def test_the_evidence_of_another_clone_is_joined_and_no_note_is_lost(agent, pos, place, tmp_path):
    clone = Agent(tmp_path / "clone")
    add_origin(clone)
    clone.hits_errcheck(2)
    place("mine", instinct_text(pattern="One note."), clone.id)
    agent.hits_errcheck(2)
    place("mine", instinct_text(pattern="Another note."))
    add_origin(agent)
    assert all(part in pos("context") for part in ("errcheck [4]", "One note.", "Another note."))


@pytest.mark.parametrize("place", [".claude/worktrees/fix-{n}", ".worktrees/{n}", "../app-{n}"])
def test_paths_in_a_work_tree_are_the_project_s_own(agent, pos, monkeypatch, place):
    git(agent.root, "init")
    git(agent.root, "commit", "--allow-empty", "-m", "start")
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(agent.root))
    for n in agent.sessions(3):
        tree = (agent.root / place.format(n=n)).resolve()
        git(agent.root, "worktree", "add", "--detach", str(tree))
        agent.creates(f"{tree}/spec/test_a.py")
        agent.tool("Bash", {"command": "make test"}, tool_response={"stdout": ""}, cwd=str(tree / "web"))
    assert pos("context").count("\n- ") == 2
    assert "`cd web && make test`" in pos("context")
    assert "files go in `spec/`" in pos("context")


def test_a_removed_work_tree_s_session_belongs_to_its_project(tmp_path):
    assert Project(str(tmp_path / "app/.claude/worktrees/fix/src")).id == Project(str(tmp_path / "app/src")).id


@pytest.mark.parametrize("still_ahead", [True, False])
@pytest.mark.parametrize("decision", ["forget", "demote", "delete"])
def test_a_clock_that_ran_ahead_does_not_shut_out_later_sessions(agent, pos, monkeypatch, still_ahead, decision):
    agent.hits_errcheck(2)
    recorded = recorder(agent.root)
    recorded.begin(26_000)
    recorded.fails("make lint", ERRCHECK)
    with monkeypatch.context() as patch:
        if still_ahead:
            patch.setattr(store_home, "timestamp", lambda: "2099-01-01T00:00:00.000Z")
        pos("import", write_lines(agent.root / "ahead.jsonl", recorded.sent))
    agent.begin(3)
    found = pos.instincts()["lint-errcheck"]
    assert (found["observations"], found["last_seen"][:4]) == (3, "2026")
    if decision == "delete":
        folders.file(agent.id, "lint-errcheck").unlink()
    else:
        pos(decision, "lint-errcheck")
    agent.hits_errcheck(2)
    assert pos.instincts()["lint-errcheck"]["observations"] == (5 if decision == "demote" else 2)


def test_without_its_ledger_a_store_learns_old_transcripts_anew_and_counts_nothing_twice(agent, pos, home, tmp_path):
    agent.hits_errcheck(3)
    (home / "instincts/ledger.sqlite3").unlink()
    shutil.rmtree(home / "analytics")
    pos("import", write_lines(tmp_path / "old.jsonl", agent.sent))
    assert pos.instincts()["lint-errcheck"]["observations"] == 3


def test_a_call_that_cannot_be_learned_from_costs_only_itself(agent, pos, home):
    agent.hits_errcheck(2)
    odd = {"v": 1, "ts": "2026-03-03T10:00:00.000Z", "session": "s", "project": agent.id, "event": "bash"}
    with (home / "analytics/skill-usage.jsonl").open("a") as log:
        for signature in ("exit:x", "file:odd", "shell:odd", "denied:odd", "value:x", "hook:x"):
            log.write(json.dumps(odd | {"outcome": "fail", "cmd": "'", "signatures": [signature]}) + "\n")
    agent.hits_errcheck()
    assert "errcheck [3]" in pos("context")
