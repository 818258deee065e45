"""A scratch HOME with a project in it, and the four real clients set up to talk to a scripted model."""

import json
import os
import re
import shutil
import socket
import subprocess
import sys
import time
from itertools import count
from pathlib import Path

import pexpect

KEY = "made-up-key"
SECONDS = 240
_numbers = count()


def write(file, text):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text, "utf-8")


class Machine:
    def __init__(self, home, model):
        interfaces = [name for _, name in socket.if_nameindex()]
        assert interfaces == ["lo"], "clients run only where there is nothing but loopback; use scripts/clients"
        self.home = home
        self.model = model
        self.project = home / "project"
        self.env = {"HOME": str(home), "TMPDIR": str(home / "tmp"), "PATH": os.environ["PATH"], "LANG": "C.UTF-8"}
        (home / "tmp").mkdir(parents=True)
        self.project.mkdir()
        self.run(["git", "init", "--quiet"])

    def run(self, command, env=None):
        """What the command printed. It runs in the project, with no variables but ours."""
        done = subprocess.run(
            command,
            cwd=self.project,
            env=self.env | (env or {}),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=SECONDS,
        )
        assert done.returncode == 0, f"{command} failed:\n{done.stdout}\n{done.stderr}"
        return done.stdout

    def pos(self, *arguments):
        return self.run([str(Path(sys.executable).with_name("pos-instincts")), *arguments])

    def forget_everything(self):
        shutil.rmtree(self.home / ".productionos")


class Client:
    """`session` runs one session, and the other methods make the steps of its script.

    Each client's settings forbid `touch`.
    """

    def __init__(self, machine):
        self.machine = machine
        self.url = machine.model.url
        self.env = self.set_up()

    def script(self, steps):
        """The name under which the model now knows these steps."""
        name = f"s{next(_numbers)}"
        self.machine.model.scripts[name] = list(steps)
        return name

    def session(self, *steps):
        """The requests that the model got, each as text."""
        name = self.script(steps)
        self.machine.run(self.command(f"SCRIPT:{name}"), self.env)
        assert self.machine.model.scripts[name] == [], "the client did not ask for every step"
        return self.machine.model.requests[name]

    def accept_hooks(self):
        """Do what the client asks of its user before it runs new hooks."""

    def path(self, file):
        return str(self.machine.project / file)


class Claude(Client):
    name = "claude"

    def set_up(self):
        write(self.machine.home / ".claude/settings.json", '{"permissions": {"deny": ["Bash(touch:*)"]}}')
        return {
            "ANTHROPIC_BASE_URL": self.url,
            "ANTHROPIC_API_KEY": KEY,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "DISABLE_AUTOUPDATER": "1",
        }

    def command(self, prompt):
        return ["claude", "-p", prompt, "--permission-mode", "default", "--allowedTools", "Bash,Edit,Write,Read"]

    def shell(self, command):
        return "Bash", {"command": command}

    def slow(self, command):
        return "Bash", {"command": command, "timeout": 1000}

    def create(self, file, text):
        return "Write", {"file_path": self.path(file), "content": text}

    def edit(self, file, old, new):
        return "Edit", {"file_path": self.path(file), "old_string": old, "new_string": new}

    def delegate(self, script):
        given = {"description": "help", "prompt": f"SCRIPT:{script}", "run_in_background": False}
        return [("Agent", given | {"subagent_type": "general-purpose"})]


class Codex(Client):
    name = "codex"

    def set_up(self):
        lines = [
            'model = "gpt-5.5"',
            'model_provider = "mock"',
            "check_for_update_on_startup = false",
            # The sandbox makes folders such as .git in each place that it may write to, and can leave them behind.
            "[sandbox_workspace_write]",
            "exclude_slash_tmp = true",
            "[model_providers.mock]",
            'name = "mock"',
            f'base_url = "{self.url}/v1"',
            'env_key = "MOCK_KEY"',
            'wire_api = "responses"',
            f'[projects."{self.machine.project}"]',
            'trust_level = "trusted"',
        ]
        write(self.machine.home / ".codex/config.toml", "\n".join(lines) + "\n")
        write(
            self.machine.home / ".codex/rules/default.rules", 'prefix_rule(pattern=["touch"], decision="forbidden")\n'
        )
        return {"MOCK_KEY": KEY}

    def command(self, prompt):
        return ["codex", "exec", "-s", "workspace-write", prompt]

    def use_default_model(self):
        config = self.machine.home / ".codex/config.toml"
        write(config, config.read_text().replace('model = "gpt-5.5"\n', ""))

    def accept_hooks(self):
        """Answer Codex's review screen, as the user of this scratch HOME."""
        env = self.machine.env | self.env | {"TERM": "xterm-256color"}
        config = self.machine.home / ".codex/config.toml"
        with pexpect.spawn(
            "codex --no-daemon", cwd=self.machine.project, env=env, dimensions=(40, 140), timeout=SECONDS
        ) as screen:
            screen.expect("Trust.{1,20}all")
            for key in ("2", "\r"):
                screen.expect(pexpect.TIMEOUT, timeout=2)
                screen.send(key)
            deadline = time.monotonic() + SECONDS
            while "trusted_hash" not in config.read_text():
                assert time.monotonic() < deadline, f"Codex did not take the answer: {screen.before[-2000:]}"
                screen.expect(pexpect.TIMEOUT, timeout=1)

    def delegate(self, script):
        return [("multi_agent_v1.spawn_agent", {"message": f"SCRIPT:{script}"}), self.wait_for_subagent]

    @staticmethod
    def wait_for_command(request):
        process = re.findall(r"Process running with session ID (\d+)", request)[-1]
        return "write_stdin", {"session_id": int(process), "yield_time_ms": 30_000}

    @staticmethod
    def wait_for_subagent(request):
        subagents = re.findall(r"agent_id\W+([0-9a-f-]{36})", request)
        return "multi_agent_v1.wait_agent", {"targets": subagents[-1:], "timeout_ms": SECONDS * 1000}

    def shell(self, command):
        return "exec_command", {"cmd": command}

    def slow(self, command):
        return "exec_command", {"cmd": command, "yield_time_ms": 500}

    def create(self, file, text):
        return "apply_patch", f"*** Begin Patch\n*** Add File: {file}\n+{text}\n*** End Patch\n"

    def edit(self, file, old, new):
        return "apply_patch", f"*** Begin Patch\n*** Update File: {file}\n@@\n-{old}\n+{new}\n*** End Patch\n"


class Gemini(Client):
    name = "gemini"

    def set_up(self):
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "privacy": {"usageStatisticsEnabled": False},
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
            "tools": {"shell": {"inactivityTimeout": 15}},
        }
        write(self.machine.home / ".gemini/settings.json", json.dumps(settings))
        trusted = {str(self.machine.project): "TRUST_FOLDER"}
        write(self.machine.home / ".gemini/trustedFolders.json", json.dumps(trusted))
        policy = ["[[rule]]", 'toolName = "run_shell_command"', 'commandPrefix = "touch"', 'decision = "deny"']
        write(self.machine.home / ".gemini/policies/no-touch.toml", "\n".join([*policy, "priority = 999\n"]))
        return {"GOOGLE_GEMINI_BASE_URL": self.url, "GEMINI_API_KEY": KEY}

    def command(self, prompt):
        tools = "run_shell_command,replace,write_file"
        return ["gemini", "-m", "gemini-2.5-pro", "--allowed-tools", tools, "-p", prompt]

    def shell(self, command):
        return "run_shell_command", {"command": command}

    slow = shell

    def delegate(self, script):
        return [("invoke_agent", {"agent_name": "generalist", "prompt": f"SCRIPT:{script}"})]

    def create(self, file, text):
        return "write_file", {"file_path": self.path(file), "content": text}

    def edit(self, file, old, new):
        return "replace", {"file_path": self.path(file), "instruction": "change", "old_string": old, "new_string": new}


class Copilot(Client):
    name = "copilot"

    def set_up(self):
        write(self.machine.home / ".copilot/config.json", json.dumps({"trustedFolders": [str(self.machine.project)]}))
        return {
            "COPILOT_OFFLINE": "true",
            "COPILOT_AUTO_UPDATE": "false",
            "COPILOT_PROVIDER_BASE_URL": f"{self.url}/v1",
            "COPILOT_MODEL": "mock",
        }

    def command(self, prompt):
        return [
            "copilot",
            "-p",
            prompt,
            "--allow-tool",
            "shell",
            "--allow-tool",
            "write",
            "--deny-tool",
            "shell(touch)",
        ]

    def shell(self, command):
        return "bash", {"command": command, "description": "run"}

    def slow(self, command):
        return "bash", {"command": command, "description": "run", "initial_wait": 1}

    def delegate(self, script):
        given = {"name": "helper", "description": "help", "agent_type": "general-purpose", "prompt": f"SCRIPT:{script}"}
        return [("task", given)]

    def create(self, file, text):
        return "create", {"path": self.path(file), "file_text": text}

    def edit(self, file, old, new):
        return "edit", {"path": self.path(file), "old_str": old, "new_str": new}
