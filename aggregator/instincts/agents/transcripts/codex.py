"""Codex's transcripts. A call's end is an `item_completed` event, or else the text that the model was given."""

import json
import os
import re
import shlex
from contextlib import suppress
from pathlib import Path, PurePath
from urllib.parse import unquote

from aggregator.instincts.agents import codex, patches
from aggregator.instincts.agents.call import (
    Call,
    Cause,
    Json,
    Kind,
    Origin,
    Outcome,
    UnknownShape,
    as_input,
    cause_in,
    checked,
    field,
)
from aggregator.instincts.agents.transcripts.reader import time_of
from aggregator.instincts.capture.jsontext import parse_object

_SHELL_TOOLS = ("exec_command", "shell", "shell_command")
_SHELLS = ("bash", "sh", "zsh", "dash", "fish", "pwsh", "powershell")
_DENIALS = {
    codex.BLOCKED_BY_A_HOOK: Cause.HOOK,
    "policy forbids": Cause.SETTINGS,
    "by user": Cause.USER,
    "approval": Cause.APPROVAL,
}
_REJECTED = re.compile(r"exec_command failed: [^`]{0,100}`(.{1,2000}?)` rejected: ")
# A script's calls of the tools that we learn from, and one whose command is written out.
_SCRIPTED = re.compile(rf"\btools\.(?:{'|'.join(_SHELL_TOOLS)}|{patches.TOOL})\s*\(")
_STRING = r'("(?:[^"\\]++|\\.)*+")\s*[,}]'
_SCRIPTED_COMMAND = re.compile(rf'\(\s*{{\s*"?(?:cmd|command)"?\s*:\s*{_STRING}')
_SCRIPTED_FOLDER = re.compile(rf'\bworkdir"?\s*:\s*{_STRING}')
_EXIT = re.compile(r"^(?:Process exited with code|Exit code:) (-?[0-9]{1,10})$", re.MULTILINE)
_RUNNING = re.compile(r"^Process running with session ID ([0-9]+)$", re.MULTILINE)


class CodexReader:
    agent = codex.NAME

    def __init__(self) -> None:
        self._meta: Json = {}
        self._cwd = ""
        # By call ID: what the model asked for.
        self._waiting: dict[str, Json] = {}
        # By process: the call ID of a command that outlasted its call, and what it has printed.
        self._running: dict[str, tuple[str, str]] = {}
        self._finished: set[str] = set()
        # The scripts during which no command or patch has had a row of its own.
        self._unreported: set[str] = set()

    def knows(self, row: Json) -> bool:
        return isinstance(row.get("payload"), dict) and isinstance(row.get("type"), str)

    def read(self, row: Json) -> list[Call]:
        part = row["payload"]
        calls: list[Call] = []
        if row["type"] == "session_meta":
            self._begin_session(part)
        elif row["type"] == "turn_context":
            self._cwd = field(part, "cwd", str) or self._cwd
        elif part.get("type") in ("function_call", "custom_tool_call"):
            self._waiting[field(part, "call_id", str)] = part
            self._unreported.add(field(part, "call_id", str))
        elif part.get("type") in ("function_call_output", "custom_tool_call_output"):
            calls = self._read_output(row, field(part, "call_id", str), _text(part))
        elif part.get("type") == "item_completed":
            calls = self._read_item(row, field(part, "item", dict))
        for call in calls:
            call.may_be_copy = True
        return calls

    def _begin_session(self, meta: Json) -> None:
        """A fork's own first row is followed by its parent's."""
        if not meta.get("id") or meta["id"] != self._meta.get("forked_from_id"):
            self._meta = meta
            self._cwd = field(meta, "cwd", str)
            self._finished.clear()

    def _origin(self, row: Json, cwd: str = "") -> Origin:
        thread = field(self._meta, "id", str)
        session = field(self._meta, "session_id", str) or thread
        if not session:
            raise UnknownShape("is a tool call with no session_meta row before it")
        cwd = os.path.normpath(Path(self._cwd, cwd))
        origin = Origin(self.agent, session, cwd, time_of(row), folder=field(self._meta, "cwd", str))
        if thread != session:
            origin.subagent = thread
        return origin

    def _read_item(self, row: Json, item: Json) -> list[Call]:
        id = field(item, "id", str)
        if item.get("type") in ("CommandExecution", "FileChange"):
            self._unreported.clear()
        if id in self._finished:
            return []
        if item.get("type") == "FileChange" and id not in self._waiting and item.get("status") == "completed":
            return _changed_files(self._origin(row), item)
        if item.get("type") != "CommandExecution":
            return []
        call = Call(self._origin(row, _path(field(item, "cwd", str))), Kind.SHELL, "Bash", id)
        call.command = _command(item.get("command"))
        codex.set_completion(call, item, field(item, "aggregated_output", str))
        if call.outcome == Outcome.UNKNOWN and id in self._waiting:
            # It did not run, and the text that follows says why.
            return []
        self._finished.add(id)
        return checked(call)

    def _read_output(self, row: Json, id: str, text: str) -> list[Call]:
        asked = self._waiting.get(id, {})
        tool = asked.get("name")
        if tool == patches.TOOL:
            patch = field(asked, "input", str) or field(as_input(asked.get("arguments")), "input", str)
            self._finished.add(id)
            return codex.ended_patch(self._origin(row), patch, id, text)
        if tool not in (*_SHELL_TOOLS, "write_stdin"):
            return self._read_script(row, id, text)
        printed = ""
        if tool == "write_stdin":
            process = str(as_input(asked.get("arguments")).get("session_id"))
            id, printed = self._running.pop(process, ("", ""))
        if id in self._finished or self._waiting.get(id, {}).get("name") not in _SHELL_TOOLS:
            return []
        header, _, output = text.partition("\nOutput:\n")
        if running := _RUNNING.search(header):
            self._running[running[1]] = (id, printed + output)
            return []
        return self._end_command(row, id, header, printed + output)

    def _read_script(self, row: Json, id: str, text: str) -> list[Call]:
        """The calls of a script that have no rows of their own. Only a lone command can be told from its output."""
        if error := codex.script_error(text):
            origin = self._origin(row)
            if refused := codex.failed_in_script(origin, id, text) + _denied_in_script(origin, id, error):
                return refused
        asked = self._waiting.get(id, {})
        script = field(asked, "input", str) or field(asked, "arguments", str)
        used = list(_SCRIPTED.finditer(script))
        if not used or id not in self._unreported:
            return []
        written = _SCRIPTED_COMMAND.match(script, used[0].end() - 1)
        is_blocked = codex.BLOCKED_BY_A_HOOK in error
        if len(used) > 1 or not written or not (is_blocked or text.startswith("Script completed")):
            raise UnknownShape("is a script whose calls have no rows of their own")
        folder = _SCRIPTED_FOLDER.search(script, written.end(1))
        call = Call(self._origin(row, _literal(folder[1]) if folder else ""), Kind.SHELL, "Bash", id)
        call.command = _literal(written[1])
        if is_blocked:
            call.ended(Outcome.DENIED, error, Cause.HOOK)
        else:
            _set_printed(call, text.partition("\nOutput:\n")[2])
        return checked(call)

    def _end_command(self, row: Json, id: str, header: str, output: str) -> list[Call]:
        given = as_input(self._waiting[id].get("arguments"))
        call = Call(self._origin(row, field(given, "workdir", str)), Kind.SHELL, "Bash", id)
        call.command = _command(given.get("cmd", given.get("command")))
        if ended := _EXIT.search(header):
            call.exited(int(ended[1]), output)
        elif "rejected" in header[:200].lower() or codex.BLOCKED_BY_A_HOOK in header[:200]:
            call.ended(Outcome.DENIED, header, cause_in(header, _DENIALS))
        elif "aborted" in header[:200]:
            call.ended(Outcome.INTERRUPTED, header)
        elif "failed" in header[:200]:
            call.ended(Outcome.UNKNOWN, header)
        else:
            raise UnknownShape("is a command whose result has no exit code")
        self._finished.add(id)
        return checked(call)


def _set_printed(call: Call, printed: str) -> None:
    """A script prints either its command's output, or the tool's whole result."""
    result = parse_object(printed)
    if "output" not in result:
        call.ended(Outcome.UNREPORTED, printed)
    elif type(result.get("exit_code")) is int:
        call.exited(result["exit_code"], field(result, "output", str))
    else:
        call.ended(Outcome.UNFINISHED)


def _literal(quoted: str) -> str:
    try:
        return str(json.loads(quoted))
    except ValueError:
        raise UnknownShape("is a script whose command has escapes that JSON does not") from None


def _text(part: Json) -> str:
    """The result's text. Older releases wrap it in JSON with the exit code, which is put as newer ones put it."""
    text = codex.result_text(part)
    if not text.startswith("{"):
        return text
    wrapped = parse_object(text)
    code = field(wrapped, "metadata", dict).get("exit_code")
    if code is None:
        return text
    return f"Exit code: {code}\nOutput:\n{field(wrapped, 'output', str)}"


def _command(given: object) -> str:
    """The command as the model wrote it, without the shell that was started for it."""
    if isinstance(given, str):
        return given
    if not isinstance(given, list) or not all(isinstance(word, str) for word in given):
        return ""
    if len(given) >= 3 and PurePath(given[0]).stem in _SHELLS and given[-2] in ("-c", "-lc", "-Command"):
        return str(given[-1])
    return shlex.join(given)


def _denied_in_script(origin: Origin, id: str, error: str) -> list[Call]:
    """The command that the error quotes as rejected. One with escapes in the quote cannot be told for sure."""
    quoted = _REJECTED.match(error)
    if not quoted or "\\" in quoted[1]:
        return []
    call = Call(origin, Kind.SHELL, "Bash", id)
    with suppress(ValueError):
        call.command = _command(shlex.split(quoted[1]))
    call.ended(Outcome.DENIED, error, cause_in(error, _DENIALS))
    return checked(call)


def _path(address: str) -> str:
    if address.startswith("file:///"):
        return unquote(address.removeprefix("file://"))
    return address


def _changed_files(origin: Origin, item: Json) -> list[Call]:
    """The calls of a patch that a script of the model's applied, which has no row of its own."""
    calls = []
    changes = field(item, "changes", dict)
    for place, path in enumerate(changes):
        change = field(changes, path, dict)
        call = Call(origin, Kind.EDIT, patches.TOOL, f"{field(item, 'id', str)} {place}")
        call.path = path
        patches.set_texts(call, field(change, "unified_diff", str).split("\n"))
        if change.get("type") == "add":
            call.kind = Kind.WRITE
            call.created = True
            call.new_text = field(change, "content", str)
        call.ended(Outcome.PASSED)
        calls += checked(call)
    return calls
