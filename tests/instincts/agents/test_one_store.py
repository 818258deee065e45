"""All agents share a store, in which a call counts once however it arrives."""

import io
import json
import sys
from pathlib import Path

import pytest

from aggregator.instincts import agents, cli
from aggregator.instincts.capture import observe
from aggregator.instincts.store import ledger
from tests.instincts.agents.recorded import FOLDER, OTHERS, leave_transcript, live_payloads, logged, rows, send
from tests.instincts.support import write_lines

DAY = "2026-12-27"
PARENT, FORK = (FOLDER / f"claude/transcript-{name}.jsonl" for name in ("parent", "fork"))


@pytest.fixture
def project(agent):
    return agent.root


@pytest.mark.parametrize("client", OTHERS)
def test_hooks_and_then_the_transcript(client, project, pos, home):
    for payload in live_payloads(client, project, leave_transcript(client, project)):
        send(payload)
    outcomes = {line["id"]: line["outcome"] for line in logged(home)}
    assert list(outcomes.values()) == ["fail", "ok", "fail", "ok", "fail", "ok"]
    assert pos("import", day=DAY).startswith("Learned from 0 tool calls in 1 session; 6 known already.")


@pytest.mark.parametrize("client", ["gemini", "copilot"])
def test_the_transcript_adds_what_the_hooks_missed_and_only_once(client, project, pos):
    payloads = live_payloads(client, project, leave_transcript(client, project))
    for payload in payloads:
        if "quiet" not in json.dumps(payload):
            send(payload)
    assert pos("import", day=DAY).startswith("Learned from 1 tool call in 1 session; 5 known already.")
    assert pos("import", day=DAY).startswith("Learned from 0 tool calls")


@pytest.mark.parametrize("client", ["gemini", "copilot"])
def test_recorded_payloads_beside_their_transcript(client, project, pos, tmp_path):
    transcript = leave_transcript(client, project)
    payloads = write_lines(tmp_path / "payloads.jsonl", live_payloads(client, project, transcript))
    assert pos("import", transcript, payloads, day=DAY).startswith("Learned from 6 tool calls")


def test_a_copilot_row_that_was_written_after_its_hook_ran(project, pos):
    transcript = leave_transcript("copilot", project)
    for payload in live_payloads("copilot", project, transcript):
        if "toolName" in payload:
            send(payload | {"timestamp": payload["timestamp"] - 2000})
    assert pos("import", day=DAY).startswith("Learned from 0 tool calls")


@pytest.mark.parametrize("teacher", agents.NAMES)
def test_a_lesson_from_one_agent_reaches_each_other_in_its_own_form(teacher, project, pos):
    for day in (1, 2, 3):
        leave_transcript(teacher, project, day)
    assert "python3" in pos("import", day=DAY).partition("The next session here will be told:")[2]
    for client in OTHERS:
        transcript = leave_transcript(client, project)
        answers = [answer for answer in map(send, live_payloads(client, project, transcript)) if answer]
        if client != "copilot":
            answers = [answer["hookSpecificOutput"] for answer in answers]
        assert "python3" in answers[0]["additionalContext"]
        hints = [answer["additionalContext"] for answer in answers if answer["additionalContext"].startswith("Known")]
        assert sum("python3" in hint for hint in hints) == 1


def test_copilot_is_briefed_by_claudes_hook_only_if_it_has_none_of_its_own(project, pos):
    pos("import", *(leave_transcript("codex", project, day) for day in (1, 2, 3)), day=DAY)
    own, borrowed = live_payloads("copilot", project, "")[:2]
    assert "python3" in send(borrowed)["additionalContext"]
    pos("install", "--agent", "copilot")
    assert send(borrowed) == {}
    assert "python3" in send(own)["additionalContext"]


def test_a_subagent_gets_the_briefing_and_its_own_hints(agent):
    def stumble(**who):
        return agent.fails("python a.py", "bash: python: command not found", **who)

    for _ in agent.sessions(3):
        stumble()
        agent.runs("python3 a.py")
    agent.begin()
    assert "python3" in agent.event("SubagentStart", agent_id="helper")
    told = [stumble(), stumble(), stumble(agent_id="helper"), stumble(agent_id="helper")]
    assert ["python3" in hint for hint in told] == [True, False, True, False]


def forget_call_ids():
    with ledger.opened(5) as book:
        book.close_sessions("9999")


@pytest.mark.parametrize("months_pass", [False, True])
@pytest.mark.parametrize(
    "imports", [[[PARENT], [FORK]], [[FORK], [PARENT]], [[FORK, PARENT]], [[PARENT], [FORK, PARENT]]], ids=range(4)
)
def test_a_fork_counts_once_in_any_order(imports, months_pass, pos, home):
    for files in imports:
        pos("import", *files, day=DAY)
        if months_pass:
            forget_call_ids()
    assert sorted(line["cmd"] for line in logged(home)) == ["ls", "python scripts/gen.py", "python3 scripts/gen.py"]


def test_a_fork_of_a_session_that_only_the_hooks_saw(agent, pos, home):
    for row in rows("claude", "transcript-parent"):
        for block in row["message"]["content"]:
            if isinstance(block, dict) and block["type"] == "tool_use":
                call = {"tool_name": "Bash", "tool_input": block["input"], "tool_use_id": block["id"]}
                agent.event("PostToolUse", tool_response={"stdout": ""}, **call)
    assert pos("import", FORK, day=DAY).startswith("Learned from 1 tool call")


def test_import_finds_every_agents_sessions_and_subagents(project, tmp_path, capsys, home):
    for day, client in enumerate(agents.NAMES, 1):
        leave_transcript(client, project, day)
    subagent = Path.home() / ".claude/projects/-home-dev-py/session/subagents/agent-1.jsonl"
    subagent.parent.mkdir(parents=True)
    subagent.write_bytes((FOLDER / "claude/transcript-subagent.jsonl").read_bytes())
    assert cli.main(["import", "--as-of", DAY]) == 0
    output, errors = capsys.readouterr()
    assert output.startswith("Learned from 22 tool calls in 5 sessions.\n")
    assert f"{project}: 4 sessions" in output
    assert errors.splitlines() == [
        "Claude Code: read 2 of 2 transcripts",
        "Codex: read 1 of 1 transcript",
        "Gemini CLI: read 1 of 1 transcript",
        "Copilot CLI: read 1 of 1 transcript",
    ]


def test_import_can_keep_to_one_agent_and_one_project(project, pos, tmp_path, home):
    leave_transcript("codex", project, 1)
    leave_transcript("codex", tmp_path / "gone", 2)
    leave_transcript("copilot", project, 3)
    assert pos("import", "--agent", "codex", day=DAY).startswith("Learned from 6 tool calls in 1 session.")


def test_import_with_nothing_to_find(pos):
    assert pos("import").startswith("Found no transcripts in ")


def test_a_terminal_sees_each_step_of_an_import(project, pos, monkeypatch):
    class Terminal(io.StringIO):
        def isatty(self):
            return True

    leave_transcript("codex", project, 1)
    leave_transcript("codex", project, 2)
    monkeypatch.setattr(sys, "stderr", Terminal())
    pos("import", day=DAY)
    assert sys.stderr.getvalue() == "\rCodex: read 1 of 2 transcripts\rCodex: read 2 of 2 transcripts\n"


def test_a_gemini_session_whose_folder_is_unknown_goes_to_no_project(project, pos, home):
    (leave_transcript("gemini", project).parents[1] / ".project_root").unlink()
    pos("import", day=DAY)
    assert "folder is not known" in pos.errors
    assert logged(home) == []


def test_what_cannot_be_read_is_skipped_and_counted_once(project, pos, home):
    file = leave_transcript("copilot", project)
    file.write_text(file.read_text().replace("completed with exit code 127", "is over") + "{torn")
    leave_transcript("codex", project, 1).write_bytes(b"\0\xff junk")
    for _ in range(2):
        pos("import", day=DAY)
        send({"hook_event_name": "AfterTool", "tool_name": "run_shell_command", "tool_input": {"command": "make"}})
    assert [line["outcome"] for line in logged(home)] == ["ok", "fail", "ok", "fail", "ok"]
    assert [line for line in pos("status").splitlines() if line.startswith("Skipped")] == [
        "Skipped:    0 hook payloads and 1 imported row of an unknown shape, from Codex",
        "Skipped:    2 hook payloads and 0 imported rows of an unknown shape, from Gemini CLI",
        "Skipped:    0 hook payloads and 2 imported rows of an unknown shape, from Copilot CLI",
    ]


def test_one_call_that_we_fail_on_does_not_stop_an_import(project, pos, monkeypatch):
    real = observe.observe

    def fragile(call, project):
        assert call.path != "b.py"
        return real(call, project)

    monkeypatch.setattr(observe, "observe", fragile)
    assert pos("import", leave_transcript("codex", project), day=DAY).startswith("Learned from 5 tool calls")
    assert "could not be read (AssertionError)" in pos.errors


def test_status_gives_each_agents_last_call(project, pos):
    leave_transcript("codex", project, 1)
    leave_transcript("gemini", project, 2)
    pos("import", day=DAY)
    assert [line for line in pos("status").splitlines() if line.startswith("Last call")] == [
        "Last call:  2026-12-21T08:44:44Z by Codex",
        "Last call:  2026-12-22T08:42:36Z by Gemini CLI",
    ]
