import codecs
import json
import shutil
import stat
import sys
from pathlib import Path

import pytest

import aggregator
from aggregator.instincts import cli, install
from tests.instincts.support import Agent

THEIRS = {
    "model": "größer",
    "hooks": {
        "Stop": [{"hooks": [{"type": "command", "command": "say done"}]}],
        "PreToolUse": [{"matcher": "Bash", "hooks": []}],
    },
    "permissions": {"allow": ["Bash(ls)"]},
}


@pytest.fixture(autouse=True)
def folder(settings):
    settings.parent.mkdir(parents=True)


@pytest.mark.parametrize(("indent", "newline"), [(2, "\n"), ("\t", "\r\n")])
def test_install_adds_once_and_uninstall_leaves_the_same_bytes(settings, capsys, indent, newline):
    before = f"{json.dumps(THEIRS, indent=indent, ensure_ascii=False)}\n".replace("\n", newline).encode()
    settings.write_bytes(before)
    settings.chmod(0o640)
    assert [cli.main(["install"]), cli.main(["install"])] == [0, 0]
    assert "already" in capsys.readouterr().out
    hooks = json.loads(settings.read_bytes())["hooks"]
    assert {event: len(groups) for event, groups in hooks.items()} == {
        **dict.fromkeys(("SessionStart", "PostToolUse", "PostToolUseFailure"), 1),
        **dict.fromkeys(("PostToolBatch", "SubagentStart"), 1),
        "PreToolUse": 2,
        "Stop": 2,
    }
    assert cli.main(["uninstall"]) == 0
    assert (settings.read_bytes(), stat.S_IMODE(settings.stat().st_mode)) == (before, 0o640)


def test_a_hook_that_shares_our_group_and_a_linked_file_stay(settings, tmp_path):
    real = tmp_path / "dotfiles.json"
    real.write_bytes(codecs.BOM_UTF8 + b"{}")
    settings.symlink_to(real)
    cli.main(["install"])
    content = json.loads(real.read_text())
    content["hooks"]["Stop"][0]["hooks"].append({"command": "mine"})
    real.write_text(json.dumps(content))
    cli.main(["uninstall"])
    assert settings.is_symlink()
    assert json.loads(real.read_text()) == {"hooks": {"Stop": [{"hooks": [{"command": "mine"}]}]}}


@pytest.mark.parametrize("command", ["install", "uninstall"])
@pytest.mark.parametrize(
    "data",
    [
        b'{"a": 1,}',
        b'// note\n{"a": 1}',
        b"[]",
        b'{"hooks": []}',
        b'{"hooks": {"Stop": {}}}',
        b'{"a": 1, "a": 2}',
        b'{"a": "\xe9"}',
    ],
)
def test_settings_that_cannot_be_read_are_left_untouched(settings, capsys, command, data):
    settings.write_bytes(data)
    assert cli.main([command]) == 2
    assert "is left as it is" in capsys.readouterr().err
    assert settings.read_bytes() == data


def test_scopes(agent, pos, settings, tmp_path, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path / "config"))
    assert "not installed" in pos("status")
    for scope in ([], ["--scope", "local"], ["--scope", "user"]):
        pos("install", *scope)
    files = [tmp_path / "config/settings.json", *(agent.root / f".claude/settings{x}.json" for x in ("", ".local"))]
    assert [
        line.partition("installed in ")[2] for line in pos("status").splitlines() if "installed in" in line
    ] == list(map(str, files))
    assert not settings.exists()


@pytest.fixture
def odd_place(tmp_path, monkeypatch):
    """The package and the interpreter, in a folder whose name a shell would trip over."""
    folder = tmp_path / "my tools' $HOME"
    shutil.copytree(Path(aggregator.__file__).parent, folder / "aggregator", symlinks=True)
    (folder / "python").symlink_to(sys.executable)
    monkeypatch.setattr(install, "__file__", str(folder / "aggregator/instincts/install.py"))
    monkeypatch.setattr(sys, "executable", str(folder / "python"))
    return folder


def test_paths_with_spaces_work_and_a_removed_package_blocks_nothing(odd_place, installed, pos, home, tmp_path):
    agent = Agent(tmp_path / "my project", installed)
    agent.runs("make test")
    log = home / "analytics/skill-usage.jsonl"
    assert json.loads(log.read_text())["cmd"] == "make test"
    shutil.rmtree(odd_place / "aggregator")
    assert agent.runs("make test") == ""
    assert "hook.py, which is gone; install again" in pos("status")
    (odd_place / "python").unlink()
    assert (agent.start(), agent.runs("make test"), agent.stop()) == ("", "", None)
    assert log.read_text().count("\n") == 1
