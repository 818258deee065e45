"""Each client's way of saying how a call ended, from hooks and from transcripts."""

import json
from pathlib import Path

import pytest

from aggregator.instincts import agents
from aggregator.instincts.agents.call import UnknownShape
from tests.instincts.agents.recorded import FOLDER, NOW, OTHERS, calls_from, calls_in, rows

SCRIPT = [
    ("shell", "python a.py", "failed", ""),
    ("shell", "python3 -c 'print(42)'", "passed", ""),
    ("shell", "echo quiet; exit 3", "failed", ""),
    ("edit", "a.py", "passed", ""),
    ("edit", "a.py", "failed", "no-match"),
    ("write", "b.py", "passed", ""),
]
PATCH = "*** Begin Patch\n*** Update File: a.py\n@@\n-x\n+y\n*** Add File: b.py\n+z\n*** End Patch\n"


def summary(call):
    return call.kind, call.command or Path(call.path).name, call.outcome, call.cause


def check_script(calls):
    assert [summary(call) for call in calls] == SCRIPT
    assert [call.output.strip() for call in calls[1:3]] == ["42", "quiet"]
    assert (calls[3].old_text, calls[3].new_text) == ("x = 1", "x = 2")
    assert (calls[5].created, calls[5].new_text.strip()) == (True, "y = 1")


@pytest.mark.parametrize("agent", OTHERS)
def test_a_recorded_transcript(agent):
    calls = calls_in(rows(agent))
    check_script(calls)
    assert {call.origin.agent for call in calls} == {agent}


@pytest.mark.parametrize(
    ("agent", "events"),
    [("codex", "PostToolUse"), ("gemini", "AfterTool"), ("copilot", "postToolUse"), ("copilot", "PostToolUse")],
)
def test_recorded_payloads(agent, events):
    transcript = {"transcript_path": str(FOLDER / "codex/transcript.jsonl")} if agent == "codex" else {}
    payloads = [payload for payload in rows(agent, "hook-payloads") if payload.pop("_event").startswith(events)]
    calls = [call for payload in payloads for call in calls_from(payload | transcript)]
    check_script(calls)
    assert {call.origin.agent for call in calls} == {agent}


@pytest.mark.parametrize("agent", agents.NAMES)
def test_every_recorded_payload_is_known_for_its_clients(agent, monkeypatch):
    if agent == "copilot":
        monkeypatch.setenv("COPILOT_PROJECT_DIR", "/home/dev/proj")
    moments = set()
    for payload in rows(agent, "hook-payloads"):
        event = agents.read_payload(payload, NOW)
        moments.add(event.moment)
        assert event.origin.agent == agent
        assert event.origin.session
    assert moments >= {"start", "after-calls", "stop"}


def test_claudes_recorded_payloads():
    calls = [call for payload in rows("claude", "hook-payloads") for call in calls_from(payload)]
    assert [
        (call.tool, call.outcome, call.cause)
        for call in calls
        if call.outcome != "passed" and (call.kind, call.outcome) != ("shell", "failed")
    ] == [
        ("Read", "failed", "no-file"),
        ("Edit", "failed", "many-matches"),
        ("Edit", "failed", "no-match"),
        ("Bash", "unfinished", ""),
        ("Grep", "failed", ""),
        ("Bash", "denied", "approval"),
        ("Write", "failed", "not-read"),
    ]
    assert [call.command for call in calls if call.origin.subagent] == [
        "python scripts/gen.py",
        "python3 scripts/gen.py",
    ]


def claude_rows(tool, given, text, is_error, **more):
    row = {"sessionId": "s", "cwd": "/app", "timestamp": NOW}
    use = {"type": "tool_use", "id": "t", "name": tool, "input": given}
    result = {"type": "tool_result", "tool_use_id": "t", "content": text, "is_error": is_error}
    return [row | {"message": {"content": [use]}}, row | {"message": {"content": [result]}} | more]


@pytest.mark.parametrize(
    ("message", "outcome", "cause"),
    [
        ("Exit code 2\nCancelled the order", "failed", ""),
        ("Exit code 1\ngit: Permission to use this is denied", "failed", ""),
        ("Exit code 143\nCommand timed out after 2m 0s", "unfinished", ""),
        ("Exit code 1\nwaiting\nCommand timed out after 2m 0s", "unfinished", ""),
        ("Exit code 124", "unfinished", ""),
        ("Exit code 130", "interrupted", ""),
        ("Exit code 137\n[Request interrupted by user for tool use]", "interrupted", ""),
        ("[Request interrupted by user for tool use]", "interrupted", ""),
        ("<tool_use_error>Sibling tool call errored</tool_use_error>", "interrupted", ""),
        ("<tool_use_error>Cancelled: parallel tool call Bash(ls) errored</tool_use_error>", "interrupted", ""),
        ("<tool_use_error>Blocked: sleep 30 followed by: ls</tool_use_error>", "denied", "sleep"),
        ("<tool_use_error>Blocked: a rule of its own</tool_use_error>", "denied", "client"),
        ("<tool_use_error>Something new</tool_use_error>", "unknown", ""),
        ("The user doesn't want to proceed with this tool use.", "denied", "user"),
        ("Permission to use Bash with command make has been denied.", "denied", "settings"),
        ("This command requires approval", "denied", "approval"),
        ("PreToolUse:Bash hook error: [guard]: no", "denied", "hook"),
    ],
)
def test_claudes_errors(message, outcome, cause):
    [call] = calls_in(claude_rows("Bash", {"command": "make"}, message, True))
    assert (call.outcome, call.cause) == (outcome, cause)


@pytest.mark.parametrize(
    ("message", "cause"),
    [
        ("<tool_use_error>File has been modified since read, either by the user or", "changed-since-read"),
        ("File content (31000 tokens) exceeds maximum allowed tokens (25000).", "too-large"),
        ("EISDIR: illegal operation on a directory, read", "is-folder"),
        ("<tool_use_error>InputValidationError: Edit failed", "bad-input"),
    ],
)
def test_claudes_file_faults(message, cause):
    [call] = calls_in(claude_rows("Edit", {"file_path": "a"}, message, True))
    assert (call.outcome, call.cause) == ("failed", cause)


def test_a_claude_transcript_tells_a_denial_and_a_time_out_without_known_words():
    [denied] = calls_in(claude_rows("Bash", {"command": "make"}, "No.", True, toolDenialKind="permission-rule"))
    assert (denied.outcome, denied.cause) == ("denied", "settings")
    text = "begin\nCommand did not complete within its 1s timeout and was moved to the background (ID: b2)."
    assert calls_in(claude_rows("Bash", {"command": "make"}, text, False))[0].outcome == "unfinished"


def test_a_batch_adds_only_the_calls_that_had_no_hook_of_their_own():
    responses = ["done", "Exit code 1\nno", "Permission to use Bash with command 2 has been denied."]
    batch = [
        {"tool_name": "Bash", "tool_input": {"command": str(number)}, "tool_response": response}
        for number, response in enumerate(responses)
    ]
    assert [call.command for call in calls_from({"hook_event_name": "PostToolBatch", "tool_calls": batch})] == ["2"]


@pytest.mark.parametrize(
    ("command", "ended", "began"),
    [("cd web/ && make", "/app/web", "/app"), ("cd ./a/b; make", "/app/a/b", "/app"), ("make", "/app/web", "/app/web")],
)
def test_a_claude_command_began_before_its_cd(command, ended, began):
    call = {"tool_name": "Bash", "tool_input": {"command": command}, "tool_response": {"stdout": ""}}
    assert calls_from(call | {"hook_event_name": "PostToolUse", "cwd": ended})[0].origin.cwd == began


def gemini(response, **given):
    call = {"tool_name": "run_shell_command", "tool_input": {"command": "make"} | given, "tool_response": response}
    return call | {"hook_event_name": "AfterTool", "cwd": "/app"}


@pytest.mark.parametrize(
    ("text", "outcome"),
    [
        ("Output: Exit Code: 5\nProcess Group PGID: 7", "passed"),
        ("Output: a\nExit Code: 5\nb\nProcess Group PGID: 7", "passed"),
        ("Output: (empty)\nExit Code: 1\nBackground PIDs: 8, 9\nProcess Group PGID: 7", "failed"),
        ("Output: (empty)\nSignal: 9\nProcess Group PGID: 7", "interrupted"),
        ("Command was automatically cancelled because it exceeded the timeout of 5.0 minutes", "unfinished"),
        ("Command moved to background (PID: 7). Output hidden.", "unfinished"),
        ("Command was cancelled by user before it could complete.", "interrupted"),
    ],
)
@pytest.mark.parametrize("wrapping", ["{}", "<untrusted_context>\n{}\n</untrusted_context>"])
def test_geminis_commands(text, outcome, wrapping):
    assert calls_from(gemini({"llmContent": wrapping.format(text)}))[0].outcome == outcome


def test_a_gemini_command_in_another_folder_stays_in_its_project():
    [call] = calls_from(gemini({"llmContent": "Output: a\nProcess Group PGID: 7"}, dir_path="web"))
    assert (call.origin.cwd, call.origin.folder) == ("/app/web", "/app")


def copilot(text, status="success", tool="bash", given=None, **more):
    result = {"resultType": status, "textResultForLlm": text}
    call = {"toolName": tool, "toolArgs": given or {"command": "make"}, "toolResult": result}
    return call | {"sessionId": "s", "timestamp": 1798274563452, "cwd": "/app"} | more


@pytest.mark.parametrize(
    ("payload", "outcome"),
    [
        (copilot("<shellId: 1 completed with exit code 4>\n<shellId: 2 completed with exit code 0>"), "passed"),
        (copilot("no\n<exited with exit code 2>", given='{"command": "make"}'), "failed"),
        (copilot("<command started in background with shellId: 8>"), "unfinished"),
        (copilot("a\n<command with shellId: 1 is still running after 30 seconds.>"), "unfinished"),
        (copilot("Permission to run this tool was denied due to the following rules: `x`", "denied"), "denied"),
        (copilot("Command not executed. The 'kill' command must", "failure"), "denied"),
        (copilot("spawn failed", "failure"), "unknown"),
    ],
)
def test_copilots_commands(payload, outcome):
    assert calls_from(payload)[0].outcome == outcome


def test_a_copilot_subagent_is_part_of_its_parents_session():
    [call] = calls_from(copilot("", tool="grep", sessionId="child", agentId="child", parentAgentId="parent"))
    assert (call.origin.session, call.origin.subagent) == ("parent", "child")


@pytest.mark.parametrize("given", [PATCH, {"input": PATCH}])
def test_a_patch_is_a_call_for_each_file(given):
    calls = calls_from(copilot("done", tool="apply_patch", given=given))
    assert [(call.path, call.new_text, call.created) for call in calls] == [("a.py", "y", False), ("b.py", "z", True)]
    assert calls[0].id != calls[1].id


def codex_rows(*parts, **meta):
    first = {"type": "session_meta", "payload": {"id": "s", "cwd": "/app"} | meta}
    return [row | {"timestamp": NOW} for row in [first, *({"type": "row", "payload": part} for part in parts)]]


def asked(id, tool, **given):
    return {"type": "function_call", "call_id": id, "name": tool, "arguments": json.dumps(given)}


def answered(id, output):
    return {"type": "function_call_output", "call_id": id, "output": output}


def completed(id, code):
    item = {"type": "CommandExecution", "id": id, "command": ["/bin/zsh", "-lc", "make"], "exit_code": code}
    return {"type": "item_completed", "item": item | {"cwd": "file:///app"}}


START = asked("a", "exec_command", cmd="make")
RUNNING = answered("a", "Process running with session ID 7\nOutput:\nProcess exited with code 0\n")


@pytest.mark.parametrize(
    ("parts", "outcomes"),
    [
        ([START, RUNNING], []),
        ([START, RUNNING, completed("a", 7)], ["failed"]),
        ([START, RUNNING, completed("a", -1)], ["interrupted"]),
        (
            [START, RUNNING, asked("b", "write_stdin", session_id=7), answered("b", "Process exited with code 2")],
            ["failed"],
        ),
        ([START, completed("a", None), answered("a", 'exec_command failed: Rejected("no")')], ["denied"]),
        ([START, answered("a", "aborted by user after 3s")], ["interrupted"]),
        ([completed("from a script", 0)], ["passed"]),
        ([asked("a", "shell_command", command="make"), answered("a", "Exit code: 1\nOutput:\nno")], ["failed"]),
        (
            [
                asked("a", "shell", command=["bash", "-lc", "make"]),
                answered("a", '{"output": "no", "metadata": {"exit_code": 1}}'),
            ],
            ["failed"],
        ),
    ],
)
def test_codexs_commands(parts, outcomes):
    calls = calls_in(codex_rows(*parts))
    assert [(call.command, call.origin.cwd, call.outcome) for call in calls] == [
        ("make", "/app", each) for each in outcomes
    ]


@pytest.mark.parametrize(
    ("error", "expected"),
    [
        (
            "apply_patch verification failed: Failed to find expected lines in /my app/a.py:\nx",
            [("edit", "a.py", "failed", "no-match")],
        ),
        (
            "apply_patch verification failed: Failed to read file to update /app/b.py: No such file or directory",
            [("edit", "b.py", "failed", "no-file")],
        ),
        (
            "exec_command failed: Rejected(`/bin/bash -lc 'touch a'` rejected: policy forbids commands",
            [("shell", "touch a", "denied", "settings")],
        ),
        ("TypeError: x is not a function", []),
    ],
)
def test_a_call_that_ended_a_codex_script(error, expected):
    output = [{"text": "Script failed\nOutput:\n"}, {"text": f"Script error:\n{error}"}]
    assert [summary(call) for call in calls_in(codex_rows(asked("a", "exec"), answered("a", output)))] == expected


def scripted(script, printed, *between):
    call = {"type": "custom_tool_call", "call_id": "a", "name": "exec", "input": script}
    return codex_rows(call, *between, answered("a", [{"text": "Script completed\nOutput:\n"}, {"text": printed}]))


ONE_COMMAND = 'const r = await tools.exec_command({cmd: "make \\"a\\"", workdir: "web"}); text(r);'


@pytest.mark.parametrize(
    ("printed", "outcome"), [('{"exit_code": 2, "output": "no"}', "failed"), ("built", "unreported")]
)
def test_a_codex_script_whose_command_has_no_row_of_its_own(printed, outcome):
    [call] = calls_in(scripted(ONE_COMMAND, printed))
    assert (call.command, call.origin.cwd, call.outcome) == ('make "a"', "/app/web", outcome)
    assert [call.command for call in calls_in(scripted(ONE_COMMAND, printed, completed("b", 0)))] == ["make"]


@pytest.mark.parametrize(
    "script",
    [
        ONE_COMMAND * 2,
        "await tools.exec_command({cmd: command})",
        'await tools.exec_command({cmd: "make " + task})',
        "await tools.apply_patch(patch)",
    ],
)
def test_a_codex_script_that_cannot_be_read_is_not_passed_over_in_silence(script):
    with pytest.raises(UnknownShape, match="script"):
        calls_in(scripted(script, "built"))


def test_a_wrong_parameter_of_any_tool_is_a_call_and_its_other_calls_are_none():
    error = "<tool_use_error>InputValidationError: The required parameter `todos` is missing</tool_use_error>"
    for tool in ("TodoWrite", "Read", "Bash"):
        [call] = calls_in(claude_rows(tool, {}, error, True))
        assert (call.tool, call.outcome, call.cause) == (tool, "failed", "bad-input")
    assert calls_in(claude_rows("TodoWrite", {}, "done", False) + claude_rows("WebFetch", {}, "404", True)) == []


@pytest.mark.parametrize("event", ["preToolUse", "postToolUse", "postToolUseFailure", "sessionStart", "stop"])
@pytest.mark.parametrize("mark", [{"cursor_version": "3.0"}, {"workspace_roots": ["/app"]}])
def test_cursors_payloads_are_no_error_and_no_call(event, mark):
    payload = {"hook_event_name": event, **mark, "tool_name": "Shell", "tool_output": "{}"}
    assert agents.read_payload(payload, NOW).moment == "other"


def test_a_codex_subagent_is_part_of_its_parents_session():
    [call] = calls_in(codex_rows(completed("a", 0), session_id="parent"))
    assert (call.origin.session, call.origin.subagent) == ("parent", "s")


def codex(**more):
    call = {"tool_name": "Bash", "tool_input": {"command": "make"}, "tool_response": "", "tool_use_id": "a"}
    return call | {"hook_event_name": "PostToolUse", "turn_id": "t", "cwd": "/app/web"} | more


def test_a_codex_command_without_a_transcript_did_not_pass():
    assert calls_from(codex(transcript_path=None))[0].outcome == "unreported"


def test_a_codex_hook_finds_the_exit_code_behind_a_long_output_and_where_the_session_began(tmp_path):
    long = completed("a", 2)
    long["item"]["aggregated_output"] = "x" * 1_000_000
    (tmp_path / "t").write_text("".join(f"{json.dumps(row)}\n" for row in codex_rows(long, completed("b", 0))))
    [call] = calls_from(codex(transcript_path=str(tmp_path / "t")))
    assert (call.outcome, call.origin.cwd, call.origin.folder) == ("failed", "/app/web", "/app")


@pytest.mark.parametrize(
    "payload",
    [
        {"hook_event_name": "PostToolUse", "tool_name": "Bash", "tool_input": {"command": "make"}},
        {"hook_event_name": "PostToolUse", "tool_name": "Bash", "tool_input": {"command": "a"}, "tool_response": "no"},
        {"hook_event_name": "PostToolUse", "tool_name": "Bash", "tool_input": {}, "tool_response": {"stdout": ""}},
        {"hook_event_name": "PostToolBatch", "tool_calls": {}},
        codex(tool_response={"ok": True}),
        codex(transcript_path=str(FOLDER / "codex/transcript.jsonl")),
        codex(tool_name="apply_patch", tool_input={"command": PATCH}, tool_response="Hmm"),
        gemini({"llmContent": "Output: it ran"}),
        gemini({"llmContent": "Output: a\nExit Code: many\nProcess Group PGID: 7"}),
        gemini({"result": "ok"}),
        copilot("it ran"),
        copilot("<shellId: 0 completed with exit code 0>", "fine"),
    ],
)
def test_a_result_of_an_unknown_shape_is_no_call(payload):
    with pytest.raises(UnknownShape):
        calls_from(payload)
