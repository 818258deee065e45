"""pos-instincts under the real clients. `scripts/clients` runs this; its name keeps it out of a plain `pytest`."""

import json

import pytest

from tests.clients.machine import Claude, Codex, Copilot, Gemini, Machine, write
from tests.clients.scripted_model import Model

CLIENTS = [Claude, Codex, Gemini, Copilot]
each_client = pytest.mark.parametrize("kind", CLIENTS, ids=lambda kind: kind.name)
BRIEFING = "What earlier sessions showed"
HINT = "Known from earlier sessions"


@pytest.fixture
def machine(tmp_path):
    model = Model()
    machine = Machine(tmp_path / "home", model)
    write(machine.project / "build.sh", "echo built\n")
    write(machine.project / "slow.sh", "sleep 40\n")
    write(machine.project / "misleading.sh", "echo 'Exit Code: 5'\n")
    yield machine
    model.shutdown()
    model.server_close()


def installed(kind, machine):
    client = kind(machine)
    machine.pos("install", "--agent", client.name)
    client.accept_hooks()
    return client


def stumble(client):
    """A command that really fails, in a way that only this client meets, and the one that works."""
    return client.shell(f"{client.name}sh build.sh"), client.shell("sh build.sh")


def lesson(client):
    return f"{client.name}sh"


def logged(machine):
    log = machine.home / ".productionos/analytics/skill-usage.jsonl"
    if not log.exists():
        return []
    lines = map(json.loads, log.read_text().splitlines())
    return [line for line in lines if line["event"] != "session_start"]


def outcomes(machine):
    return [(line.get("cmd") or line["file"], line["outcome"]) for line in logged(machine)]


def added_by(marker, request):
    """The text that a hook added to a request to the model, from its first words on."""
    assert marker in request
    return request[request.index(marker) :][:2500]


def assert_no_trouble(machine):
    topics = {line.partition(":")[0] for line in machine.pos("status").splitlines()}
    assert topics.isdisjoint({"Problem", "Hook error", "Skipped", "Update"}), machine.pos("status")


def test_each_client_learns_a_lesson_and_every_client_is_told_all_four(machine):
    clients = [installed(kind, machine) for kind in CLIENTS]
    for client in clients:
        first = client.session(*stumble(client))
        assert lesson(client) not in first[0]
        assert HINT not in first[-1]
        client.session(*stumble(client))
        # Two sessions are enough for a hint, which comes with the failure. Three put the lesson in the briefing.
        third = client.session(*stumble(client))
        assert HINT not in third[0]
        assert lesson(client) in added_by(HINT, third[1])
    for client in clients:
        briefing = added_by(BRIEFING, client.session()[0])
        assert [teacher.name for teacher in clients if lesson(teacher) in briefing] == [each.name for each in clients]
    assert_no_trouble(machine)


@each_client
def test_hooks_and_transcripts_give_the_true_outcomes_and_a_call_counts_once(kind, machine):
    client = installed(kind, machine)
    client.session(
        client.shell("sh build.sh"),
        client.shell("sh -c 'exit 3'"),
        client.shell("sh -c 'exit 3'"),
        client.shell("sh misleading.sh"),
        client.create("a.txt", "one"),
        client.edit("a.txt", "absent", "two"),
        client.edit("a.txt", "one", "two"),
    )
    expected = [
        ("sh build.sh", "ok"),
        ("sh -c 'exit 3'", "fail"),
        ("sh -c 'exit 3'", "fail"),
        ("sh misleading.sh", "ok"),
        ("a.txt", "ok"),
        ("a.txt", "fail"),
        ("a.txt", "ok"),
    ]
    assert outcomes(machine) == expected
    assert "Learned from 0 tool calls in 1 session; 7 known already." in machine.pos("import")
    machine.forget_everything()
    assert "Learned from 7 tool calls in 1 session." in machine.pos("import")
    assert outcomes(machine) == expected
    assert_no_trouble(machine)


@each_client
def test_a_command_that_did_not_finish_or_was_denied_neither_passed_nor_failed(kind, machine):
    client = installed(kind, machine)
    client.session(client.slow("sh slow.sh"), client.shell("touch a.txt"))
    assert not (machine.project / "a.txt").exists()
    assert {outcome for _, outcome in outcomes(machine)}.isdisjoint({"ok", "fail"})
    machine.pos("import")
    found = dict(outcomes(machine))
    assert found["touch a.txt"] == "denied"
    # Codex may exit without a word on a command that is still running.
    assert found.get("sh slow.sh", "unknown") in ("unknown", "interrupted")
    assert_no_trouble(machine)


@each_client
def test_a_first_use_is_two_commands_and_subagents_take_part(kind, machine):
    client = kind(machine)
    for _ in range(3):
        client.session(*client.delegate(client.script(stumble(client))))
    machine.pos("install", "--agent", client.name)
    summary = machine.pos("import")
    assert "in 3 sessions" in summary
    assert lesson(client) in summary
    client.accept_hooks()

    script = client.script(stumble(client))
    parent = client.session(stumble(client)[0], *client.delegate(script))
    subagent = machine.model.requests[script]
    assert lesson(client) in added_by(BRIEFING, parent[0])
    assert lesson(client) in added_by(HINT, parent[1])
    # Gemini CLI does not tell its hooks that a subagent is at work.
    if kind is not Gemini:
        assert lesson(client) in added_by(BRIEFING, subagent[0])
        assert lesson(client) in added_by(HINT, subagent[1])
    assert "Learned from 0 tool calls in 4 sessions" in machine.pos("import")


def test_codex_runs_no_hook_until_its_user_trusts_it(machine):
    client = Codex(machine)
    config = (machine.home / ".codex/config.toml").read_text()
    assert "until you trust it" in machine.pos("install", "--agent", "codex")
    assert (machine.home / ".codex/config.toml").read_text() == config
    client.session(client.shell("sh build.sh"))
    assert outcomes(machine) == []
    assert "until you trust it" in machine.pos("status")


@pytest.mark.parametrize("agents", [["claude"], ["claude", "copilot"]], ids=" and ".join)
def test_copilot_runs_the_projects_claude_hooks_too(machine, agents):
    client = Copilot(machine)
    for agent in agents:
        machine.pos("install", "--agent", agent, "--scope", "project")
    for _ in range(3):
        client.session(*stumble(client))
    calls = {line["id"]: (line["agent"], line["outcome"]) for line in logged(machine)}
    assert list(calls.values()) == [("copilot", "fail"), ("copilot", "ok")] * 3
    request = client.session()[0]
    assert lesson(client) in added_by(BRIEFING, request)
    assert request.count(BRIEFING) == 1


def test_a_forked_claude_session_counts_once(machine):
    client = installed(Claude, machine)
    client.session(*stumble(client))
    fork = client.script([client.shell("sh -c 'exit 3'")])
    machine.run([*client.command(f"SCRIPT:{fork}"), "--continue", "--fork-session"], client.env)
    assert "Learned from 0 tool calls in 2 sessions" in machine.pos("import")
    machine.forget_everything()
    assert "Learned from 3 tool calls in 2 sessions" in machine.pos("import")


def test_a_codex_command_that_outlasts_its_call_has_its_true_outcome(machine):
    client = installed(Codex, machine)
    client.session(client.slow("sh -c 'sleep 3; exit 7'"), client.wait_for_command)
    assert outcomes(machine) == [("sh -c 'sleep 3; exit 7'", "fail")]
    assert "Learned from 0 tool calls" in machine.pos("import")
    assert_no_trouble(machine)


def test_codex_with_its_default_model_which_calls_tools_from_scripts(machine):
    client = installed(Codex, machine)
    client.use_default_model()
    steps = [
        client.shell("sh -c 'exit 3'"),
        client.create("a.txt", "one"),
        client.edit("a.txt", "absent", "two"),
        client.shell("sh build.sh"),
        client.shell("touch b.txt"),
    ]
    client.session(*[("exec", f"await tools.{tool}({json.dumps(given)})") for tool, given in steps])
    expected = [("sh -c 'exit 3'", "fail"), ("a.txt", "ok"), ("a.txt", "fail"), ("sh build.sh", "ok")]
    assert outcomes(machine) == expected
    machine.pos("import")
    assert outcomes(machine) == [*expected, ("touch b.txt", "denied")]
    assert_no_trouble(machine)


def test_copilot_with_a_model_that_edits_by_patches(machine):
    client = installed(Copilot, machine)
    client.env |= {"COPILOT_MODEL": "gpt-5.5", "COPILOT_PROVIDER_WIRE_API": "responses"}
    patches = Codex(machine)
    client.session(patches.create("a.txt", "one"), patches.edit("a.txt", "absent", "two"))
    assert outcomes(machine) == [("a.txt", "ok"), ("a.txt", "fail")]
    assert "Learned from 0 tool calls in 1 session; 2 known already." in machine.pos("import")
    assert_no_trouble(machine)


@pytest.mark.parametrize("kind", [Claude, Codex, Gemini], ids=lambda kind: kind.name)
def test_hooks_in_the_projects_settings(kind, machine):
    client = kind(machine)
    machine.pos("install", "--agent", client.name, "--scope", "project")
    client.accept_hooks()
    client.session(client.shell("sh -c 'exit 3'"))
    assert outcomes(machine) == [("sh -c 'exit 3'", "fail")]
    assert_no_trouble(machine)


def add_checks(machine):
    checks = {
        "never": {
            "message": "Leave that folder alone.",
            "blocking": True,
            "command": {"program": "mkdir", "words": ["no"]},
        },
        "rather": {"message": "Prefer the task runner.", "command": {"program": "sh", "words": ["build.sh"]}},
        "naive": {"message": "Use an aware time.", "paths": ["*.py"], "line": "utcnow"},
    }
    for key, fields in checks.items():
        write(machine.project / f".learning-aggregator/checks/{key}.yml", json.dumps(fields))


def assert_checks_are_met(client, machine, as_step=lambda step: step):
    add_checks(machine)
    steps = [
        client.shell("mkdir yes && mkdir no"),
        client.shell("sh build.sh && mkdir told"),
        client.create("a.py", "a = utcnow()"),
        client.create("b.py", "b = 1"),
        client.edit("b.py", "b = 1", "b = utcnow()"),
    ]
    requests = client.session(*map(as_step, steps))
    assert [(machine.project / name).exists() for name in ("yes", "no", "told")] == [False, False, True]
    first_heard = [
        next(number for number, request in enumerate(requests) if words in request)
        for words in ("Leave that folder alone.", "Prefer the task runner.", "`a.py:1`", "`b.py:1`")
    ]
    assert first_heard == [1, 2, 3, 5]
    assert "Use an aware time." in requests[3]


@each_client
def test_a_blocking_check_stops_a_command_and_the_others_are_told_at_once(kind, machine):
    assert_checks_are_met(installed(kind, machine), machine)
    machine.pos("import")
    assert dict(outcomes(machine))["mkdir yes && mkdir no"] == "interrupted"
    assert_no_trouble(machine)


def test_checks_under_codexs_scripts(machine):
    client = installed(Codex, machine)
    client.use_default_model()
    assert_checks_are_met(client, machine, lambda step: ("exec", f"await tools.{step[0]}({json.dumps(step[1])})"))
    machine.pos("import")
    assert dict(outcomes(machine))["mkdir yes && mkdir no"] == "interrupted"
    assert_no_trouble(machine)


def test_checks_under_copilot_with_only_claudes_hooks(machine):
    machine.pos("install", "--scope", "project")
    assert_checks_are_met(Copilot(machine), machine)


@each_client
def test_a_fault_of_ours_stops_no_command(kind, machine):
    client = installed(kind, machine)
    add_checks(machine)
    client.session(client.shell("mkdir no"))
    [cache] = (machine.home / ".productionos/instincts/cache/checks").iterdir()
    write(cache, json.dumps(json.loads(cache.read_text()) | {"commands": 1}))
    client.session(client.shell("mkdir no"))
    assert (machine.project / "no").exists()
    assert "TypeError" in machine.pos("status")


@pytest.mark.parametrize("switch", ["[features]\nhooks = false\n", "enabled = false\n"])
def test_status_knows_when_codexs_hooks_are_off(machine, switch):
    client = installed(Codex, machine)
    config = machine.home / ".codex/config.toml"
    text = config.read_text()
    write(config, text + switch if "[" in switch else text.replace("trusted_hash", f"{switch}trusted_hash"))
    client.session(client.shell("sh build.sh"))
    assert outcomes(machine) == []
    assert "are off" in machine.pos("status")
