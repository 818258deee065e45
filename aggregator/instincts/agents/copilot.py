"""Copilot CLI's hook payloads: its own, and the ones that it sends to hooks that have Claude Code's event names."""

from __future__ import annotations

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
from aggregator.instincts.capture.jsontext import parse_object

NAME = "copilot"
TOOLS = {
    "bash": Kind.SHELL,
    "powershell": Kind.SHELL,
    "edit": Kind.EDIT,
    "apply_patch": Kind.EDIT,
    "create": Kind.WRITE,
    "view": Kind.READ,
    "grep": Kind.SEARCH,
    "rg": Kind.SEARCH,
    "glob": Kind.SEARCH,
}
_FROM_CLAUDE = {"Bash": "bash", "Edit": "edit", "Write": "create", "Read": "view", "Grep": "grep", "Glob": "glob"}
# Copilot's own payloads name no event. The first of these keys that a payload has tells it.
_EVENTS_BY_KEY = {
    "toolResult": "PostToolUse",
    "toolName": "PostToolUseFailure",
    "source": "SessionStart",
    "stopReason": "Stop",
    "reason": "SessionEnd",
    "agentName": "SubagentStart",
}
_MOMENTS = {"SessionStart": Moment.START, "SubagentStart": Moment.START, "Stop": Moment.STOP, "SessionEnd": Moment.STOP}
_DENIALS = {
    "denied due to the following rules": Cause.SETTINGS,
    "could not request permission": Cause.APPROVAL,
    "The user rejected": Cause.USER,
    "Denied by preToolUse hook": Cause.HOOK,
    "Command not executed": Cause.CLIENT,
    "Command blocked": Cause.CLIENT,
}
_FILE_FAULTS = {
    ": Required": Cause.BAD_INPUT,
    "No match found": Cause.NO_MATCH,
    "Multiple matches found": Cause.MANY_MATCHES,
    "ENOENT": Cause.NO_FILE,
    "does not exist": Cause.NO_FILE,
    "too large": Cause.TOO_LARGE,
}


def read_payload(payload: Json, now: str) -> Event:
    name = field(payload, "hook_event_name", str) or _event_name(payload)
    # A subagent has a session ID of its own, but is a part of its parent's session.
    session = _text(payload, "parentAgentId", "parent_agent_id", "sessionId", "session_id")
    origin = Origin(NAME, session, field(payload, "cwd", str), now, _text(payload, "agentId", "agent_id"))
    if name in ("PostToolUse", "PostToolUseFailure"):
        event = Event(origin, name, Moment.AFTER_CALLS, _finished(payload, origin))
    elif name == "PreToolUse":
        event = before(origin, name, kind_of(_tool(payload), TOOLS), _given(payload))
    else:
        event = Event(origin, name, _MOMENTS.get(name, Moment.OTHER))
    event.borrowed = "hook_event_name" in payload
    return event


def _event_name(payload: Json) -> str:
    if "toolName" in payload and "error" not in payload and not any("result" in key.lower() for key in payload):
        return "PreToolUse"
    for key, name in _EVENTS_BY_KEY.items():
        if key in payload:
            return name
    return ""


def _text(mapping: Json, *keys: str) -> str:
    """The first text under any of the keys."""
    for key in keys:
        if text := field(mapping, key, str):
            return str(text)
    return ""


def _tool(payload: Json) -> str:
    tool = _text(payload, "toolName", "tool_name")
    if not tool:
        raise UnknownShape("names no tool")
    return _FROM_CLAUDE.get(tool, tool)


def _given(payload: Json) -> object:
    return payload.get("toolArgs", payload.get("tool_input"))


def _finished(payload: Json, origin: Origin) -> list[Call]:
    result = field(payload, "toolResult", dict) or field(payload, "tool_result", dict)
    text = _text(result, "textResultForLlm", "text_result_for_llm") or field(payload, "error", str)
    status = _text(result, "resultType", "result_type")
    if not status and "error" in payload:
        status = "failure"
    return ended_calls(origin, _tool(payload), _given(payload), status, text)


def ended_calls(origin: Origin, tool: str, given: object, status: str, text: str) -> list[Call]:
    """The calls for one run of a tool, from Copilot's word for how it ended and the text that the model was given."""
    if tool not in TOOLS:
        call = Call(origin, Kind.OTHER, tool)
        if status == "failure":
            _set_error(call, status, text)
        return checked(call)
    if status not in ("success", "failure", "denied", "rejected", "timeout"):
        raise UnknownShape("is a tool call whose result has an unknown form")
    if patch := _patch(given):
        return _patch_calls(origin, patch, status, text)
    call = _begin(origin, tool, as_input(given))
    if status != "success":
        _set_error(call, status, text)
    elif call.kind == Kind.SHELL:
        _set_shell_result(call, text)
    else:
        call.ended(Outcome.PASSED)
        call.created = call.kind == Kind.WRITE
    return checked(call)


def _patch(given: object) -> str:
    """The patch that a tool was given, or empty."""
    if isinstance(given, str):
        given = parse_object(given) or {"input": given}
    if not isinstance(given, dict):
        return ""
    patch = _text(given, "input", "patch")
    if patch.lstrip().startswith("*** Begin Patch"):
        return patch
    return ""


def _patch_calls(origin: Origin, patch: str, status: str, text: str) -> list[Call]:
    from aggregator.instincts.agents import patches

    if status == "success":
        return patches.applied(origin, patch, "")
    if status == "failure":
        return patches.not_applied(origin, patch, "", Outcome.FAILED, text)
    return patches.not_applied(origin, patch, "", Outcome.DENIED, text)


def _begin(origin: Origin, tool: str, given: Json) -> Call:
    call = Call(origin, TOOLS[tool], tool)
    if call.kind == Kind.SHELL:
        call.command = field(given, "command", str)
    elif call.kind != Kind.SEARCH:
        call.path = field(given, "path", str)
        call.new_text = field(given, "file_text", str)
    if call.kind == Kind.EDIT:
        call.replaces([(field(given, "old_str", str), field(given, "new_str", str))])
    return call


def _set_shell_result(call: Call, text: str) -> None:
    """The last line is Copilot's, such as `<shellId: 0 completed with exit code 127>`."""
    output, _, last_line = text.rstrip().rpartition("\n")
    is_copilots = last_line.startswith("<") and last_line.endswith(">")
    code = number(last_line.removesuffix(">").rpartition(" with exit code ")[2])
    if is_copilots and code is not None:
        call.exited(code, output)
    elif is_copilots and last_line.startswith("<command "):
        call.ended(Outcome.UNFINISHED, output)
    else:
        raise UnknownShape("is a command whose result has no exit code")


def _set_error(call: Call, status: str, message: str) -> None:
    cause = cause_in(message, _DENIALS)
    if cause or status in ("denied", "rejected"):
        call.ended(Outcome.DENIED, message, cause)
    elif status == "timeout":
        call.ended(Outcome.UNFINISHED, message)
    elif call.kind == Kind.SHELL and cause_in(message, _FILE_FAULTS) != Cause.BAD_INPUT:
        call.ended(Outcome.UNKNOWN, message)
    else:
        call.ended(Outcome.FAILED, message, cause_in(message, _FILE_FAULTS))
