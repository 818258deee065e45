"""`install`, `uninstall` and `status` with each agent's settings."""

import json
import subprocess
from pathlib import Path

import pytest

from aggregator.instincts import agents, cli
from tests.instincts.agents.recorded import OTHERS, leave_transcript, live_payloads, logged

FILES = {
    "claude": ".claude/settings.json",
    "codex": ".codex/hooks.json",
    "gemini": ".gemini/settings.json",
    "copilot": ".copilot/hooks/pos-instincts.json",
}
THEIR_HOOK = {"hooks": [{"type": "command", "command": "say done"}]}


@pytest.fixture
def run(capsys):
    def run(*arguments, status=0):
        assert cli.main(list(arguments)) == status
        return "".join(capsys.readouterr())

    return run


def put(name, text):
    file = Path.home() / name
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(text.encode())
    return file


@pytest.mark.parametrize("client", OTHERS)
def test_the_installed_commands_record_a_session(client, run, agent, home):
    run("install", "--agent", client)
    hooks = json.loads((Path.home() / FILES[client]).read_text())["hooks"]
    for payload in live_payloads(client, agent.root, leave_transcript(client, agent.root)):
        for entry in hooks.get(payload.pop("_event"), []):
            command = entry.get("bash") or entry["hooks"][0]["command"]
            done = subprocess.run(command, shell=True, input=json.dumps(payload), capture_output=True, text=True)
            assert (done.returncode, done.stderr) == (0, "")
    assert [line["outcome"] for line in logged(home)] == ["fail", "ok", "fail", "ok", "fail", "ok"]
    assert "Hook error" not in run("status")


def test_all_installs_once_and_uninstall_leaves_no_file_that_was_only_ours(run):
    assert run("install", "--agent", "all").count("Installed") == 4
    assert run("install", "--agent", "all").count("already") == 4
    assert run("status").count("installed in") == 4
    assert run("uninstall", "--agent", "all").count("Removed") == 4
    left = {name: (Path.home() / name).read_text() for name in FILES.values() if (Path.home() / name).exists()}
    assert left == {FILES["claude"]: "{}\n", FILES["gemini"]: "{}\n"}


def test_one_unreadable_file_stops_all_before_anything_changes(run):
    put(FILES["gemini"], "{")
    assert "is left as it is" in run("install", "--agent", "all", status=2)
    assert not (Path.home() / FILES["claude"]).exists()


@pytest.mark.parametrize(
    "text",
    [
        '{"ui": {"theme": "Default"}}',
        '{\r\n\t"size": 1.50,\r\n\t"name": "\\u00e9 é"\r\n}\r\n',
        '// mine\n{\n  "url": "http://a/*b*/", /* "hooks": {} */\n  "a": [1,2] // last\n}\n',
        "{\n  // nothing yet\n}\n",
        json.dumps({"hooks": {"enabled": True, "AfterAgent": [THEIR_HOOK]}, "z": {"hooks": 1}}, indent=4),
    ],
)
def test_other_settings_and_comments_stay_byte_for_byte(text, run):
    file = put(FILES["gemini"], text)
    run("install", "--agent", "gemini")
    assert "Gemini CLI: installed in" in run("status")
    run("uninstall", "--agent", "gemini")
    assert file.read_bytes() == text.encode()


@pytest.mark.parametrize("order", [("hooks", "a", "b"), ("a", "hooks", "b")])
def test_hooks_can_be_removed_from_any_place_in_a_file(order, run):
    file = put(FILES["gemini"], '{"a": 1, "b": 2}')
    run("install", "--agent", "gemini")
    settings = json.loads(file.read_text())
    file.write_text(json.dumps({key: settings[key] for key in order}, indent=2))
    run("uninstall", "--agent", "gemini")
    assert file.read_text() == json.dumps({"a": 1, "b": 2}, indent=2)


def test_a_comment_among_the_hooks_is_not_lost(run):
    text = '{"hooks": {\n// mine\n}}'
    file = put(FILES["gemini"], text)
    assert "comments inside" in run("install", "--agent", "gemini", status=2)
    assert file.read_text() == text


def test_other_agents_are_mentioned_while_there_is_something_to_do(run):
    put(".codex/config.toml", "")
    output = run("install")
    assert "Codex is here too. To add it, run `pos-instincts install --agent codex`." in output
    assert "Gemini" not in output
    assert "Claude Code" not in run("install", "--agent", "codex")
    assert "Codex still has the hooks" in run("uninstall")


def test_codex_hooks_keep_their_places_and_are_left_for_the_user_to_trust(run):
    assert "until you trust it" in run("install", "--agent", "codex")
    assert [file.name for file in (Path.home() / ".codex").iterdir()] == ["hooks.json"]
    file = Path.home() / FILES["codex"]
    settings = json.loads(file.read_text())
    settings["hooks"]["Stop"][0]["hooks"][0]["timeout"] = 1
    settings["hooks"]["Stop"].append(THEIR_HOOK)
    file.write_text(json.dumps(settings))
    run("install", "--agent", "codex")
    assert json.loads(file.read_text())["hooks"]["Stop"][1:] == [THEIR_HOOK]


@pytest.mark.parametrize(
    ("top", "state", "events", "said"),
    [
        ("", "", 5, None),
        ("[features]\nhooks = true\n", "enabled = true", 5, None),
        ("", "", 4, "until you trust it"),
        ("", "enabled = false", 5, "PreToolUse, PostToolUse, Stop are off"),
        ("[features]\nhooks = false\n", "", 5, "hooks are off"),
        ("features.codex_hooks = false\n", "", 5, "hooks are off"),
        ('profile = "p"\n[profiles.p.features]\nhooks = false\n', "", 5, "hooks are off"),
        ("[features\n", "", 5, "cannot be read"),
    ],
)
def test_status_says_why_codex_would_run_no_hook(run, top, state, events, said):
    run("install", "--agent", "codex")
    names = ["session_start", "subagent_start", "post_tool_use", "stop", "pre_tool_use"][:events]
    table = '[hooks.state."{}:{}:0:0"]\ntrusted_hash = "sha256:0"\n{}\n'
    put(".codex/config.toml", top + "".join(table.format(Path.home() / FILES["codex"], name, state) for name in names))
    problems = [line for line in run("status").splitlines() if line.startswith("Problem")]
    assert [said in line for line in problems] == ([True] if said else [])


@pytest.mark.parametrize(
    ("client", "variable", "file"),
    [
        ("codex", "CODEX_HOME", "hooks.json"),
        ("gemini", "GEMINI_CLI_HOME", ".gemini/settings.json"),
        ("copilot", "COPILOT_HOME", "hooks/pos-instincts.json"),
    ],
)
def test_a_clients_folder_can_be_moved(client, variable, file, run, tmp_path, monkeypatch):
    monkeypatch.setenv(variable, str(tmp_path / "moved"))
    run("install", "--agent", client)
    assert (tmp_path / "moved" / file).exists()


def test_project_scope(agent, pos):
    pos("install", "--agent", "all")
    found = {str(file.relative_to(agent.root)) for file in agent.root.rglob("*.json")}
    assert found == {FILES["claude"], FILES["codex"], FILES["gemini"], ".github/hooks/pos-instincts.json"}
    pos("install", "--agent", "gemini", "--scope", "local", status=2)
    assert "Gemini CLI has no local settings" in pos.errors


def test_status_names_every_agent_and_a_switch_that_turns_hooks_off(run):
    put(FILES["gemini"], '{"hooksConfig": {"enabled": false}}')
    assert "will not run yet: hooksConfig" in run("install", "--agent", "gemini")
    status = run("status")
    assert status.count("Hooks:") == len(agents.NAMES)
    assert "Problem:    hooksConfig turns the hooks off" in status
