"""Puts our hooks into a client's settings and takes them out, leaving all else."""

import shlex
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from aggregator.errors import UserError
from aggregator.instincts.agents.call import Json, Moment, field, objects
from aggregator.instincts.agents.clients import Client, Hook
from aggregator.instincts.agents.settings_file import SettingsFile

_MODULE = "aggregator.instincts.hook"
_PROGRAM = f"import sys;sys.path.append(sys.argv[1]);from {_MODULE} import main;main()"


class Installation:
    """Our hooks in one file of a client's. Raises `UserError` for a file that cannot be changed safely.

    An event has a list of entries. An entry is one action, or a group of them under `hooks`.
    """

    def __init__(self, client: Client, file: Path) -> None:
        self.client = client
        self.file = file
        self._settings = SettingsFile(file, client.allows_comments)
        self._hooks: Json = self._settings.values.get("hooks", {})
        if not all(isinstance(self._hooks.get(hook.event, []), list) for hook in client.hooks):
            raise self._settings.refusal('is not of the form {"hooks": {"EVENT": [...]}}')

    def install(self) -> bool:
        """Whether the file changed. An entry of ours keeps its place, since Codex knows trusted hooks by theirs."""
        hooks = dict(self._hooks)
        for hook in self.client.hooks:
            entries = hooks.get(hook.event, [])
            others = self._without_ours(entries)
            place = next((index for index, entry in enumerate(entries) if self._is_all_ours(entry)), len(others))
            others.insert(place, self.client.entry(hook, _command(self.client, hook)))
            hooks[hook.event] = others
        return self._save(hooks)

    def uninstall(self) -> bool:
        """Whether the file changed."""
        hooks = dict(self._hooks)
        for event in self.events():
            hooks[event] = self._without_ours(hooks[event])
            if not hooks[event]:
                del hooks[event]
        return self._save(hooks)

    def _save(self, hooks: Json) -> bool:
        if hooks == self._hooks:
            return False
        rest = {key: value for key, value in self._settings.values.items() if key != "hooks"}
        if not hooks and rest == self.client.blank and not self.file.is_symlink():
            self.file.unlink()
        else:
            self._settings.write(self._settings.with_hooks(hooks, self.client.blank))
        self._hooks = hooks
        return True

    def events(self) -> list[str]:
        """The events that have a hook of ours."""
        return [event for event in self._hooks if self._our_entries(event)]

    def covers(self, hook: Hook) -> bool:
        """Whether a hook of ours runs on that event, for all of its tools."""
        for entry in self._our_entries(hook.event):
            matcher = field(entry, "matcher", str)
            if matcher in ("", "*", ".*") or set(hook.tools) <= set(matcher.split("|")):
                return True
        return False

    def faults(self) -> list[str]:
        """What would keep our hooks from running."""
        places = []
        faults = []
        for event in self.events():
            for entry in self._our_entries(event):
                places.append((event, self._hooks[event].index(entry)))
                for action in filter(self._is_ours, _actions(entry)):
                    gone = _missing_files(str(action[self.client.command_key]))
                    faults += [f"a hook needs {path}, which is gone; install again" for path in gone]
        faults.append(self.client.obstacle(self.file, self._settings.values, places))
        return [fault for fault in dict.fromkeys(faults) if fault]

    def _our_entries(self, event: str) -> list[Json]:
        return [entry for entry in objects(self._hooks, event) if any(map(self._is_ours, _actions(entry)))]

    def _is_ours(self, action: object) -> bool:
        return isinstance(action, dict) and _MODULE in str(action.get(self.client.command_key))

    def _is_all_ours(self, entry: object) -> bool:
        actions = _actions(entry)
        return bool(actions) and all(map(self._is_ours, actions))

    def _without_ours(self, entries: list[Any]) -> list[Any]:
        kept = []
        for entry in entries:
            actions = _actions(entry)
            others = [action for action in actions if not self._is_ours(action)]
            if others == actions:
                kept.append(entry)
            elif others:
                kept.append(entry | {"hooks": others})
        return kept


def has_hooks(client: Client, root: str) -> bool:
    """Whether the user's settings or those of the project at `root` have a hook of ours for that client."""
    for scope in client.files:
        with suppress(UserError, OSError):
            if Installation(client, client.settings_file(scope, root)).events():
                return True
    return False


def install_command(client: Client, scope: str = "user") -> str:
    """What a user types to install the hooks for that client."""
    command = "pos-instincts install"
    if client.name != "claude":
        command += f" --agent {client.name}"
    if scope != "user":
        command += f" --scope {scope}"
    return command


def _actions(entry: object) -> list[Any]:
    if isinstance(entry, dict) and isinstance(entry.get("hooks"), list):
        return list(entry["hooks"])
    return [entry]


def _command(client: Client, hook: Hook) -> str:
    """The shell command of a hook. With Python or the package gone, its exit status must still not block the agent."""
    # Tool calls skip `site`. The other events need the installed packages, but not the project's folder or variables.
    flags = ["-E", "-P"]
    if hook.moment in (Moment.BEFORE_COMMAND, Moment.AFTER_CALLS):
        flags = ["-I", "-S"]
    words = [Path(sys.executable).as_posix(), *flags, "-c", _PROGRAM, Path(__file__).parents[2].as_posix()]
    # Other clients run Claude Code's hooks too, so those go by the shape of each payload.
    if client.name != "claude":
        words.append(client.name)
    return f"{shlex.join(words)} 2>/dev/null || true"


def _missing_files(command: str) -> list[Path]:
    """The interpreter and the module that a hook's command names, if they are gone."""
    try:
        words = shlex.split(command)
        package = words[words.index(_PROGRAM) + 1]
    except (ValueError, IndexError):
        # Someone has made the command their own.
        return []
    needed = [Path(words[0]), Path(package, *_MODULE.split(".")).with_suffix(".py")]
    return [path for path in needed if not path.exists()]
