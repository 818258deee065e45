# ruff: noqa: RUF012
"""Where each client keeps its settings and transcripts, and which hooks it needs."""

import os
import shutil
import tomllib
from dataclasses import dataclass
from pathlib import Path

from aggregator.instincts.agents import claude, codex, copilot, gemini
from aggregator.instincts.agents.call import Json, Kind, Moment, field

_SECONDS = {Moment.START: 15, Moment.BEFORE_COMMAND: 5, Moment.AFTER_CALLS: 5, Moment.STOP: 30}


@dataclass(frozen=True)
class Hook:
    """One event that we listen to. `tools` limits it to those, and is empty for an event that has no tool."""

    event: str
    moment: str
    tools: tuple[str, ...] = ()


def _shells(tools: dict[str, str]) -> tuple[str, ...]:
    return tuple(tool for tool, kind in tools.items() if kind == Kind.SHELL)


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
        Hook("PreToolUse", Moment.BEFORE_COMMAND, _shells(claude.TOOLS)),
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
        Hook("PreToolUse", Moment.BEFORE_COMMAND, _shells(codex.TOOLS)),
        Hook("PostToolUse", Moment.AFTER_CALLS, tuple(codex.TOOLS)),
        Hook("Stop", Moment.STOP),
    )
    blank = {}
    after_install = 'Codex runs no hook until you trust it: start `codex`, and choose "Review hooks" when it asks.'

    def obstacle(self, file: Path, settings: Json, places: list[tuple[str, int]]) -> str:
        """Codex notes each hook that its user has trusted or switched off, by its file and its place there."""
        config_file = self.folder() / "config.toml"
        try:
            config = tomllib.loads(config_file.read_text("utf-8-sig"))
        except FileNotFoundError:
            config = {}
        except (OSError, ValueError, RecursionError) as error:
            return f"{config_file} cannot be read ({error}), so it is not known whether Codex runs the hooks"
        profile = field(field(config, "profiles", dict), field(config, "profile", str), dict)
        features = field(config, "features", dict) | field(profile, "features", dict)
        if features.get("hooks", features.get("codex_hooks")) is False:
            return f"Codex's hooks are off: [features] in {config_file} sets them to false"
        states = {}
        for key, state in field(field(config, "hooks", dict), "state", dict).items():
            noted, _, place = key.rpartition(":")[0].replace("\\", "/").rpartition(f"/{file.name}:")
            if Path(noted, file.name).resolve() == file.resolve() and isinstance(state, dict):
                states[place.replace("_", "")] = state
        ours = {event: states.get(f"{event.lower()}:{index}", {}) for event, index in places}
        if off := [event for event, state in ours.items() if state.get("enabled") is False]:
            return f"Codex's hooks for {', '.join(off)} are off: {config_file} has enabled = false for them"
        if not all("trusted_hash" in state for state in ours.values()):
            return self.after_install
        return ""


class Gemini(Client):
    name = gemini.NAME
    title = "Gemini CLI"
    variable = "GEMINI_CLI_HOME"
    files = {"user": "settings.json", "project": ".gemini/settings.json"}
    transcript_patterns = ("tmp/*/chats/**/*.jsonl",)
    hooks = (
        Hook("SessionStart", Moment.START),
        Hook("BeforeTool", Moment.BEFORE_COMMAND, _shells(gemini.TOOLS)),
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
        Hook("preToolUse", Moment.BEFORE_COMMAND, _shells(copilot.TOOLS)),
        Hook("postToolUse", Moment.AFTER_CALLS),
        Hook("postToolUseFailure", Moment.AFTER_CALLS),
        Hook("agentStop", Moment.STOP),
    )
    command_key = "bash"
    blank = {"version": 1}

    def entry(self, hook: Hook, command: str) -> Json:
        entry: Json = {"type": "command", "bash": command, "timeoutSec": _SECONDS[hook.moment]}
        if hook.tools:
            entry["matcher"] = "|".join(hook.tools)
        return entry


CLIENTS: dict[str, Client] = {client.name: client for client in (Claude(), Codex(), Gemini(), Copilot())}
