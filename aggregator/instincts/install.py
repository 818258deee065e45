"""Puts our hooks into Claude Code's settings and takes them out, leaving all else."""

import json
import os
import shlex
import stat
import sys
from pathlib import Path

from aggregator.errors import UserError
from aggregator.instincts.capture import home, observe
from aggregator.instincts.model import Json

_MODULE = "aggregator.instincts.hook"
_PROGRAM = f"import sys;sys.path.append(sys.argv[1]);from {_MODULE} import main;main()"
_MOST_BYTES = 10_000_000
# Tool calls skip `site`. The other events need the installed packages, but not the project's folder or variables.
_FAST, _FULL = ["-I", "-S"], ["-E", "-P"]
# By event: its matcher, the interpreter's flags, and the timeout in seconds.
EVENTS = {
    "SessionStart": ("", _FULL, 15),
    "PostToolUse": ("|".join((*observe.SHELLS, *observe.EDITORS, *observe.SEARCHES)), _FAST, 5),
    "PostToolUseFailure": ("|".join(observe.SHELLS), _FAST, 5),
    "Stop": ("", _FULL, 30),
}


def settings_file(scope: str, root: str) -> Path:
    if scope == "user":
        return Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude") / "settings.json"
    return Path(root) / ".claude" / ("settings.json" if scope == "project" else "settings.local.json")


def install(file: Path) -> bool:
    """Whether the file changed."""
    settings, text = _read(file)
    hooks = settings.setdefault("hooks", {})
    for event, (matcher, flags, timeout) in EVENTS.items():
        # `|| true`: with the interpreter or the package gone, the exit status must still not block the agent.
        words = [Path(sys.executable).as_posix(), *flags, "-c", _PROGRAM, Path(__file__).parents[2].as_posix()]
        hook = {"type": "command", "command": f"{shlex.join(words)} 2>/dev/null || true", "timeout": timeout}
        group = ({"matcher": matcher} if matcher else {}) | {"hooks": [hook]}
        if group not in hooks.get(event, []) or len(_ours(hooks[event])) > 1:
            hooks[event] = [*_without_ours(hooks.get(event, [])), group]
    return _write(file, settings, text)


def uninstall(file: Path) -> bool:
    settings, text = _read(file)
    hooks = settings.get("hooks", {})
    touched = [event for event, groups in hooks.items() if _ours(groups)]
    for event in touched:
        hooks[event] = _without_ours(hooks[event])
        if not hooks[event]:
            del hooks[event]
    if touched and not hooks:
        del settings["hooks"]
    return bool(touched) and _write(file, settings, text)


def installed(file: Path) -> tuple[list[str], list[str]]:
    """The events that have our hook, and what would keep those hooks from running."""
    settings, _ = _read(file)
    commands = {event: _ours(groups) for event, groups in settings.get("hooks", {}).items()}
    faults = [f"disableAllHooks is set in {file}"] if settings.get("disableAllHooks") else []
    for command in (command for found in commands.values() for command in found):
        try:
            words = shlex.split(command)
            needed = [Path(words[0]), Path(words[words.index(_PROGRAM) + 1], *_MODULE.split(".")).with_suffix(".py")]
        except (ValueError, IndexError):
            # Someone has made the command their own.
            continue
        faults += [f"a hook needs {path}, which is gone; install again" for path in needed if not path.exists()]
    return [event for event, found in commands.items() if found], list(dict.fromkeys(faults))


def _is_ours(hook: object) -> bool:
    return isinstance(hook, dict) and _MODULE in str(hook.get("command"))


def _hooks_of(group: object) -> list[Json]:
    return list(observe.field(group, "hooks", list)) if isinstance(group, dict) else []


def _ours(groups: list[Json]) -> list[str]:
    return [str(hook["command"]) for group in groups for hook in _hooks_of(group) if _is_ours(hook)]


def _without_ours(groups: list[Json]) -> list[Json]:
    kept = []
    for group in groups:
        others = [hook for hook in _hooks_of(group) if not _is_ours(hook)]
        if others == _hooks_of(group):
            kept.append(group)
        elif others:
            kept.append(group | {"hooks": others})
    return kept


def _read(file: Path) -> tuple[Json, str]:
    if not file.exists():
        return {}, ""
    if not file.is_file() or file.stat().st_size > _MOST_BYTES:
        raise UserError(f"{file} is not a file of at most {_MOST_BYTES:,} bytes, and is left as it is")
    data = file.read_bytes()
    try:
        text = data.decode(json.detect_encoding(data))
        settings = json.loads((text.strip() and text) or "{}", object_pairs_hook=_once_each)
    except (ValueError, RecursionError) as error:
        raise UserError(f"{file} is not plain UTF-8 JSON ({error}), and is left as it is; repair it first") from None
    hooks = settings.get("hooks", {}) if isinstance(settings, dict) else None
    if not isinstance(hooks, dict) or not all(isinstance(groups, list) for groups in hooks.values()):
        raise UserError(
            f'{file} is not of the form {{"hooks": {{"EVENT": [...]}}}}, and is left as it is; repair it first'
        )
    return settings, text


def _once_each(pairs: list[tuple[str, object]]) -> Json:
    """Writing back a key that is there twice would lose one of its values."""
    mapping = dict(pairs)
    if len(mapping) < len(pairs):
        keys = [key for key, _ in pairs]
        twice = next(key for key, kept in zip(keys, [*mapping, None], strict=False) if key != kept)
        raise ValueError(f"the key {twice!r} is there twice")
    return mapping


def _write(file: Path, settings: Json, old: str) -> bool:
    """In the file's own indentation and line ends, and only if something changed."""
    if old.strip() and json.loads(old) == settings:
        return False
    second = [*old.strip().splitlines(), "", ""][1]
    text = json.dumps(settings, indent=second[: len(second) - len(second.lstrip())] or 2, ensure_ascii=False) + "\n"
    data = text.replace("\n", "\r\n" if "\r\n" in old else "\n").encode("utf-8", "backslashreplace")
    home.replace(str(file), data, stat.S_IMODE(file.stat().st_mode) if file.exists() else 0o600)
    return True
