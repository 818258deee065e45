"""Claude Code's hook payloads."""

from __future__ import annotations

import os

from aggregator.instincts.agents.call import (
    REFUSAL,
    Call,
    Cause,
    Event,
    Json,
    Kind,
    Moment,
    Origin,
    Outcome,
    UnknownShape,
    as_input,
    before,
    cause_in,
    checked,
    field,
    kind_of,
    number,
    objects,
)

NAME = "claude"
TOOLS = {
    "Bash": Kind.SHELL,
    "PowerShell": Kind.SHELL,
    "Edit": Kind.EDIT,
    "MultiEdit": Kind.EDIT,
    "NotebookEdit": Kind.EDIT,
    "Write": Kind.WRITE,
    "Read": Kind.READ,
    "Grep": Kind.SEARCH,
    "Glob": Kind.SEARCH,
}
_MOMENTS = {"SessionStart": Moment.START, "SubagentStart": Moment.START, "Stop": Moment.STOP, "SessionEnd": Moment.STOP}
_ABOUT_PERMISSION = ("PermissionRequest", "PermissionDenied")

_ERROR_TAG = "<tool_use_error>"
# How the client's message opens when a call did not run to its end.
_NOT_RUN = (
    ("[Request interrupted", Outcome.INTERRUPTED, ""),
    ("Sibling tool call errored", Outcome.INTERRUPTED, ""),
    ("Cancelled", Outcome.INTERRUPTED, ""),
    ("The user doesn't want to", Outcome.DENIED, Cause.USER),
    ("Permission to use ", Outcome.DENIED, Cause.SETTINGS),
    ("File is in a directory that is denied", Outcome.DENIED, Cause.SETTINGS),
    ("Permission for this ", Outcome.DENIED, Cause.CLIENT),
    ("Blocked: sleep ", Outcome.DENIED, Cause.SLEEP),
    ("Blocked: ", Outcome.DENIED, Cause.CLIENT),
    ("This command requires approval", Outcome.DENIED, Cause.APPROVAL),
    ("This Bash command contains multiple operations", Outcome.DENIED, Cause.APPROVAL),
    ("Claude requested permissions", Outcome.DENIED, Cause.APPROVAL),
    ("PreToolUse:", Outcome.DENIED, Cause.HOOK),
    ("Hook PreToolUse:", Outcome.DENIED, Cause.HOOK),
    (REFUSAL, Outcome.DENIED, Cause.HOOK),
    ("Command timed out", Outcome.UNFINISHED, ""),
)
_FILE_FAULTS = {
    "InputValidationError": Cause.BAD_INPUT,
    "has not been read yet": Cause.NOT_READ,
    "modified since read": Cause.CHANGED,
    "to replace not found": Cause.NO_MATCH,
    "matches of the string to replace": Cause.MANY_MATCHES,
    "exceeds maximum allowed": Cause.TOO_LARGE,
    "does not exist": Cause.NO_FILE,
    "EISDIR": Cause.IS_FOLDER,
}
# Some transcripts have only the text that the model was given, which ends in one of these.
_IN_THE_BACKGROUND = (
    "running in background with ID: ",
    "moved to the background (ID: ",
    "backgrounded by user with ID",
)


def read_payload(payload: Json, now: str) -> Event:
    name = field(payload, "hook_event_name", str)
    origin = Origin(
        NAME, field(payload, "session_id", str), field(payload, "cwd", str), now, field(payload, "agent_id", str)
    )
    if name in ("PostToolUse", "PostToolUseFailure"):
        return Event(origin, name, Moment.AFTER_CALLS, _finished(payload, origin))
    if name == "PostToolBatch":
        return Event(origin, name, Moment.AFTER_CALLS, _never_run(payload, origin))
    if name == "PreToolUse":
        return before(origin, name, kind_of(payload.get("tool_name"), TOOLS), payload.get("tool_input"))
    if "tool_name" in payload and name not in _ABOUT_PERMISSION:
        raise UnknownShape("is a tool call whose hook_event_name is not PostToolUse or PostToolUseFailure")
    return Event(origin, name, _MOMENTS.get(name, Moment.OTHER))


def _finished(payload: Json, origin: Origin) -> list[Call]:
    call = _call_in(payload, origin)
    if payload.get("is_interrupt"):
        call.ended(Outcome.INTERRUPTED)
    elif payload["hook_event_name"] == "PostToolUseFailure":
        set_error(call, field(payload, "error", str))
    else:
        set_response(call, payload.get("tool_input"), payload.get("tool_response"))
        call.origin = origin.moved(_folder_before(call.command, origin.cwd))
    return checked(call)


def _folder_before(command: str, cwd: str) -> str:
    """Where a command that passed began. A hook is told where it ended, which a leading `cd web` has changed."""
    words = command[:1000].replace(";", " ").replace("&", " ").split()
    if len(words) < 2 or words[0] != "cd":
        return cwd
    entered = os.path.normpath(words[1].strip("'\""))
    return cwd.removesuffix(f"/{entered}")


def _never_run(payload: Json, origin: Origin) -> list[Call]:
    """The calls of a batch that were refused before they ran. The others have had a hook of their own."""
    if not isinstance(payload.get("tool_calls"), list):
        raise UnknownShape("has no list of tool_calls")
    calls = []
    for item in objects(payload, "tool_calls"):
        message = field(item, "tool_response", str)
        if message.startswith(_ERROR_TAG) or _why_not_run(message):
            call = _call_in(item, origin)
            set_error(call, message)
            calls += checked(call)
    return calls


def _call_in(item: Json, origin: Origin) -> Call:
    return begin(origin, item.get("tool_name"), item.get("tool_input"), field(item, "tool_use_id", str))


def begin(origin: Origin, tool: object, given: object, id: str) -> Call:
    """The call with what the tool was given."""
    call = Call(origin, kind_of(tool, TOOLS), str(tool), id)
    if call.kind == Kind.SHELL:
        call.command = field(as_input(given), "command", str)
    elif call.kind not in (Kind.SEARCH, Kind.OTHER):
        _set_file(call, as_input(given))
    return call


def _set_file(call: Call, given: Json) -> None:
    call.path = field(given, "file_path", str) or field(given, "notebook_path", str)
    if call.kind == Kind.EDIT:
        changes = objects(given, "edits") or [given]
        call.replaces([(field(each, "old_string", str), field(each, "new_string", str)) for each in changes])
    elif call.kind == Kind.WRITE:
        call.new_text = field(given, "content", str)


def set_response(call: Call, given: object, response: object) -> None:
    """End a call that the client reports as a success."""
    if call.kind == Kind.SHELL:
        _set_shell_response(call, as_input(given), response)
        return
    call.ended(Outcome.PASSED)
    if isinstance(response, dict):
        call.had(response.get("originalFile"))
        call.created = response.get("type") == "create"


def _set_shell_response(call: Call, given: Json, response: object) -> None:
    if not isinstance(response, dict) or not _has_streams(response):
        raise UnknownShape("is a command whose result has an unknown form")
    output = "\n".join(filter(None, [field(response, "stdout", str), field(response, "stderr", str)]))
    if response.get("interrupted"):
        call.ended(Outcome.INTERRUPTED, output)
    elif _went_on(given, response, output):
        call.ended(Outcome.UNFINISHED, output)
    else:
        call.ended(Outcome.PASSED, output)


def _went_on(given: Json, response: Json, output: str) -> bool:
    if given.get("run_in_background") or response.get("backgroundTaskId") or response.get("timedOutAfterMs"):
        return True
    last_line = output[-2000:].rstrip().rpartition("\n")[2]
    return last_line.startswith("Command ") and any(words in last_line for words in _IN_THE_BACKGROUND)


def _has_streams(response: Json) -> bool:
    return isinstance(response.get("stdout"), str) or isinstance(response.get("stderr"), str)


def set_error(call: Call, message: str) -> None:
    """End a call that the client reports as an error."""
    tagged = message.startswith(_ERROR_TAG)
    message = message.removeprefix(_ERROR_TAG).removesuffix("</tool_use_error>")
    first_line, _, rest = message.partition("\n")
    code = number(first_line.removeprefix("Exit code "))
    if code:
        _set_exit(call, code, rest)
    elif reason := _why_not_run(message):
        call.ended(reason[0], message, reason[1])
    elif call.kind != Kind.SHELL or cause_in(message, _FILE_FAULTS) == Cause.BAD_INPUT:
        call.ended(Outcome.FAILED, message, cause_in(message, _FILE_FAULTS))
    elif tagged:
        call.ended(Outcome.UNKNOWN, message)
    else:
        call.ended(Outcome.FAILED, message)


def _set_exit(call: Call, code: int, output: str) -> None:
    """A command that the client ended has an exit code too, and a line that says so."""
    call.exited(code, output)
    lines = (output.partition("\n")[0], output.rstrip().rpartition("\n")[2])
    if any(line.startswith("Command timed out after") for line in lines):
        call.outcome = Outcome.UNFINISHED
    elif any(line.startswith("[Request interrupted") for line in lines):
        call.outcome = Outcome.INTERRUPTED


def _why_not_run(message: str) -> tuple[str, str] | None:
    """The outcome and the cause, if the message says that the call did not run to its end."""
    for opening, outcome, cause in _NOT_RUN:
        if message.startswith(opening):
            return outcome, cause
    if message.startswith("File ") and "permission settings" in message.partition("\n")[0]:
        return Outcome.DENIED, Cause.SETTINGS
    return None
