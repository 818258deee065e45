import json
import subprocess

import pytest

from aggregator.instincts import cli
from aggregator.instincts.store import folders
from tests.instincts.support import Agent


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """The store's folder, under a scratch HOME."""
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setenv("USERPROFILE", str(tmp_path / "home"))
    for name in ("PRODUCTIONOS_HOME", "CLAUDE_CONFIG_DIR", "CLAUDE_PROJECT_DIR"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.chdir(tmp_path)
    return tmp_path / "home/.productionos"


@pytest.fixture
def agent(tmp_path):
    return Agent(tmp_path / "app")


class Command:
    """Runs `pos-instincts` in an agent's project, on the day that it has come to."""

    def __init__(self, agent, capsys):
        self.agent, self.capsys, self.errors = agent, capsys, ""

    def __call__(self, *arguments, of=None, day=None, status=0):
        agent = of or self.agent
        assert cli.main([*map(str, arguments), "--project", str(agent.root), "--as-of", day or agent.today]) == status
        output, self.errors = self.capsys.readouterr()
        return output

    def instincts(self, scope="project", **where):
        return {item["name"]: item for item in json.loads(self("list", "--json", **where)) if item["scope"] == scope}

    def confidence(self, name, **where):
        return self.instincts(**where)[name]["confidence"]

    def emerging(self, kind):
        """The patterns of one type that have got past weak."""
        return {i["pattern"] for i in self.instincts().values() if i["type"] == kind and i["confidence"] >= 0.3}


@pytest.fixture
def pos(agent, capsys):
    return Command(agent, capsys)


@pytest.fixture
def place(agent):
    """Puts a file into the store, as a person would."""

    def write(name, content, scope=None):
        file = folders.file(scope or agent.id, name)
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content if isinstance(content, bytes) else content.encode())
        return file

    return write


@pytest.fixture
def settings(home):
    return home.parent / ".claude/settings.json"


@pytest.fixture
def commands(settings, capsys):
    """The command that `install` wrote for each event."""
    assert cli.main(["install"]) == 0
    capsys.readouterr()
    return {
        event: groups[0]["hooks"][0]["command"] for event, groups in json.loads(settings.read_text())["hooks"].items()
    }


@pytest.fixture
def installed(commands):
    """Sends a payload as Claude Code does: to the installed command, through a shell."""

    def send(payload, **options):
        command, data = commands[payload["hook_event_name"]], json.dumps(payload, ensure_ascii=False).encode()
        done = subprocess.run(command, shell=True, input=data, capture_output=True, **options)
        assert (done.returncode, done.stderr) == (0, b"")
        return done.stdout.decode()

    return send
