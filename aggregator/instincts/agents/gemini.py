# ruff: noqa: PTH118
"""Gemini CLI's hook payloads. A command's outcome is in the text that the model is given."""

from __future__ import annotations

import os

from aggregator.instincts.agents.call import (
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
)

NAME = "gemini"
TOOLS = {
    "run_shell_command": Kind.SHELL,
    "replace": Kind.EDIT,
    "write_file": Kind.WRITE,
    "read_file": Kind.READ,
    "grep_search": Kind.SEARCH,
    "search_file_content": Kind.SEARCH,
    "glob": Kind.SEARCH,
}
_MOMENTS = {"SessionStart": Moment.START, "AfterAgent": Moment.STOP, "SessionEnd": Moment.STOP}
# How the text opens when a command did not run to its end.
_NOT_FINISHED = {
    "Command was automatically cancelled": Outcome.UNFINISHED,
    "Command moved to background": Outcome.UNFINISHED,
    "Command is running in background": Outcome.UNFINISHED,
    "Command was cancelled by user": Outcome.INTERRUPTED,
}
# The lines that follow a command's output. The last is always there.
_FOOTER = ("Exit Code", "Signal", "Background PIDs", "Process Group PGID")
_DENIALS = {
    "denied by policy": Cause.SETTINGS,
    "requires user confirmation": Cause.APPROVAL,
    "User denied": Cause.USER,
    "Tool execution blocked": Cause.HOOK,
}
_FILE_FAULTS = {
    "params must": Cause.BAD_INPUT,
    "Could not find an exact match": Cause.NO_MATCH,
    "0 occurrences found": Cause.NO_MATCH,
    "occurrence but found": Cause.MANY_MATCHES,
    "File not found": Cause.NO_FILE,
    "File size exceeds": Cause.TOO_LARGE,
}


def read_payload(payload: Json, now: str) -> Event:
    name = field(payload, "hook_event_name", str)
    origin = Origin(NAME, field(payload, "session_id", str), field(payload, "cwd", str), now)
    if name == "AfterTool":
        return Event(origin, name, Moment.AFTER_CALLS, _finished(payload, origin))
    if name == "BeforeTool":
        return before(origin, name, kind_of(payload.get("tool_name"), TOOLS), payload.get("tool_input"))
    if "tool_response" in payload:
        raise UnknownShape("is a tool call whose hook_event_name is not AfterTool")
    return Event(origin, name, _MOMENTS.get(name, Moment.OTHER))


def _finished(payload: Json, origin: Origin) -> list[Call]:
    call = begin(origin, payload.get("tool_name"), payload.get("tool_input"))
    response = field(payload, "tool_response", dict)
    if response.get("error"):
        set_error(call, field(field(response, "error", dict), "message", str))
    elif "llmContent" in response or call.kind == Kind.OTHER:
        set_result(call, field(response, "llmContent", str), field(response, "returnDisplay", dict))
    else:
        raise UnknownShape("is a tool call whose result has an unknown form")
    return checked(call)


def begin(origin: Origin, tool: object, given: object) -> Call:
    """The call with what the tool was given."""
    call = Call(origin, kind_of(tool, TOOLS), str(tool))
    if call.kind in (Kind.SEARCH, Kind.OTHER):
        return call
    given = as_input(given)
    if call.kind == Kind.SHELL:
        call.command = field(given, "command", str)
        if folder := field(given, "dir_path", str) or field(given, "directory", str):
            call.origin = origin.moved(os.path.normpath(os.path.join(origin.cwd, folder)))
    else:
        _set_file(call, given)
    return call


def _set_file(call: Call, given: Json) -> None:
    call.path = field(given, "file_path", str) or field(given, "absolute_path", str)
    if call.kind == Kind.EDIT:
        call.replaces([(field(given, "old_string", str), field(given, "new_string", str))])
    else:
        call.new_text = field(given, "content", str)


def set_result(call: Call, text: str, shown: Json) -> None:
    """End a call that the client reports as a success, as it does every command that ran."""
    if call.kind == Kind.SHELL:
        _set_shell_result(call, text)
        return
    call.ended(Outcome.PASSED)
    call.created = shown.get("isNewFile") is True
    call.had(shown.get("originalContent"))


def _set_shell_result(call: Call, text: str) -> None:
    text = text.removeprefix("<untrusted_context>").strip().removesuffix("</untrusted_context>").rstrip()
    for opening, outcome in _NOT_FINISHED.items():
        if text.startswith(opening):
            call.ended(outcome, text)
            return
    output, footer = _without_footer(text)
    output = output.removeprefix("Output: ").removesuffix("(empty)")
    # A command that passed has no line for its exit code.
    code = number(footer.get("Exit Code", "0"))
    if number(footer.get("Signal", "")):
        call.ended(Outcome.INTERRUPTED, output)
    elif footer and code is not None:
        call.exited(code, output)
    else:
        raise UnknownShape("is a command whose result has an unknown form")


def _without_footer(text: str) -> tuple[str, dict[str, str]]:
    """The text before the footer, and the footer's values by name."""
    footer = {}
    for name in reversed(_FOOTER):
        before, _, line = text.rpartition("\n")
        if line.startswith(f"{name}: "):
            footer[name] = line.partition(": ")[2]
            text = before
    return text, footer


def set_error(call: Call, message: str) -> None:
    """End a call that the client reports as an error. For a command, that means that it did not run."""
    if cause := cause_in(message, _DENIALS):
        call.ended(Outcome.DENIED, message, cause)
    elif call.kind == Kind.SHELL and cause_in(message, _FILE_FAULTS) != Cause.BAD_INPUT:
        call.ended(Outcome.UNKNOWN, message)
    else:
        call.ended(Outcome.FAILED, message, cause_in(message, _FILE_FAULTS))
