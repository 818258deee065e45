# ruff: noqa: RUF012
"""Where each client keeps its settings and transcripts, and which hooks it needs."""

import os
import shutil
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from aggregator.instincts.agents import claude, codex, copilot, gemini
from aggregator.instincts.agents.call import Moment, field

Json = dict[str, Any]
_SECONDS = {Moment.START: 15, Moment.AFTER_CALLS: 5, Moment.STOP: 30}


@dataclass(frozen=True)
class Hook:
    """One event that we listen to. `tools` limits it to those, and is empty for an event that has no tool."""

    event: str
    moment: str
    tools: tuple[str, ...] = ()


class Client:
    """What most clients share, which is Claude Code's way."""

    name: str
    title: str
    # The variable that moves the client's folder, which is otherwise `~/.NAME`.
    variable: str
    # By scope: the file with the hooks. `user` is in the client's folder, and the others in the project.
    files: dict[str, str]
    transcript_patterns: tuple[str, ...]
    hooks: tuple[Hook, ...]
    command_key = "command"
    allows_comments = False
    # What a file that is only for hooks holds when it has none; None where the file has other settings too.
    blank: Json | None = None
    after_install = "They take effect in the agent's next session."

    def folder(self) -> Path:
        return Path(os.environ.get(self.variable) or Path.home() / f".{self.name}")

    def is_present(self) -> bool:
        return self.folder().is_dir() or shutil.which(self.name) is not None

    def settings_file(self, scope: str, root: str) -> Path:
        if scope == "user":
            return self.folder() / self.files[scope]
        return Path(root) / self.files[scope]

    def transcripts(self) -> list[Path]:
        """The past sessions on this machine, with those of subagents."""
        found = [file for pattern in self.transcript_patterns for file in self.folder().glob(pattern)]
        return sorted(file for file in found if file.is_file())

    def entry(self, hook: Hook, command: str) -> Json:
        """What goes into the list of the hook's event."""
        entry: Json = {}
        if hook.tools:
            entry["matcher"] = "|".join(hook.tools)
        entry["hooks"] = [self.action(command, _SECONDS[hook.moment])]
        return entry

    def action(self, command: str, seconds: int) -> Json:
        return {"type": "command", "command": command, "timeout": seconds}

    def obstacle(self, file: Path, settings: Json, places: list[tuple[str, int]]) -> str:
        """What keeps the client from running our hooks, or empty. `places` has the event and index of each."""
        if settings.get("disableAllHooks"):
            return f"disableAllHooks is set in {file}"
        return ""


class Claude(Client):
    name = claude.NAME
    title = "Claude Code"
    variable = "CLAUDE_CONFIG_DIR"
    files = {"user": "settings.json", "project": ".claude/settings.json", "local": ".claude/settings.local.json"}
    transcript_patterns = ("projects/*/*.jsonl", "projects/*/*/subagents/**/agent-*.jsonl")
    hooks = (
        Hook("SessionStart", Moment.START),
        Hook("SubagentStart", Moment.START),
        Hook("PostToolUse", Moment.AFTER_CALLS, tuple(claude.TOOLS)),
        Hook("PostToolUseFailure", Moment.AFTER_CALLS, tuple(claude.TOOLS)),
        Hook("PostToolBatch", Moment.AFTER_CALLS),
        Hook("Stop", Moment.STOP),
    )


class Codex(Client):
    name = codex.NAME
    title = "Codex"
    variable = "CODEX_HOME"
    files = {"user": "hooks.json", "project": ".codex/hooks.json"}
    transcript_patterns = ("sessions/**/rollout-*.jsonl", "archived_sessions/**/rollout-*.jsonl")
    hooks = (
        Hook("SessionStart", Moment.START),
        Hook("SubagentStart", Moment.START),
        Hook("PostToolUse", Moment.AFTER_CALLS, tuple(codex.TOOLS)),
        Hook("Stop", Moment.STOP),
    )
    blank = {}
    after_install = 'Codex runs no hook until you trust it: start `codex`, and choose "Review hooks" when it asks.'

    def obstacle(self, file: Path, settings: Json, places: list[tuple[str, int]]) -> str:
        """Codex notes each hook that its user has trusted, by its file and its place there."""
        try:
            config = tomllib.loads((self.folder() / "config.toml").read_text("utf-8-sig"))
        except FileNotFoundError:
            config = {}
        except (OSError, ValueError, RecursionError):
            return ""
        trusted = field(field(config, "hooks", dict), "state", dict)
        prefixes = (f"{file}:", f"{file.resolve()}:")
        noted = {key.removeprefix(prefix) for key in trusted for prefix in prefixes if key.startswith(prefix)}
        noted = {key.rpartition(":")[0].replace("_", "") for key in noted}
        if all(f"{event.lower()}:{index}" in noted for event, index in places):
            return ""
        return self.after_install


class Gemini(Client):
    name = gemini.NAME
    title = "Gemini CLI"
    variable = "GEMINI_CLI_HOME"
    files = {"user": "settings.json", "project": ".gemini/settings.json"}
    transcript_patterns = ("tmp/*/chats/**/*.jsonl",)
    hooks = (
        Hook("SessionStart", Moment.START),
        Hook("AfterTool", Moment.AFTER_CALLS, tuple(gemini.TOOLS)),
        Hook("AfterAgent", Moment.STOP),
    )
    allows_comments = True

    def folder(self) -> Path:
        return Path(os.environ.get(self.variable) or Path.home()) / ".gemini"

    def action(self, command: str, seconds: int) -> Json:
        return {"name": "pos-instincts", "type": "command", "command": command, "timeout": seconds * 1000}

    def obstacle(self, file: Path, settings: Json, places: list[tuple[str, int]]) -> str:
        config = field(settings, "hooksConfig", dict)
        if config.get("enabled") is False or "pos-instincts" in field(config, "disabled", list):
            return f"hooksConfig turns the hooks off in {file}"
        return ""


class Copilot(Client):
    name = copilot.NAME
    title = "Copilot CLI"
    variable = "COPILOT_HOME"
    files = {"user": "hooks/pos-instincts.json", "project": ".github/hooks/pos-instincts.json"}
    transcript_patterns = ("session-state/*/events.jsonl",)
    hooks = (
        Hook("sessionStart", Moment.START),
        Hook("subagentStart", Moment.START),
        Hook("postToolUse", Moment.AFTER_CALLS),
        Hook("postToolUseFailure", Moment.AFTER_CALLS),
        Hook("agentStop", Moment.STOP),
    )
    command_key = "bash"
    blank = {"version": 1}

    def entry(self, hook: Hook, command: str) -> Json:
        return {"type": "command", "bash": command, "timeoutSec": _SECONDS[hook.moment]}


CLIENTS: dict[str, Client] = {client.name: client for client in (Claude(), Codex(), Gemini(), Copilot())}
