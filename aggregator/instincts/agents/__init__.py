"""One adapter for each coding agent. Nothing outside this package knows what a client sends or stores.

`call`, `patches` and the module of each agent read hook payloads, and keep to the import rules of `capture`.
`transcripts` reads past sessions, and `clients` says where each agent keeps its files.
"""

from __future__ import annotations

import os

from aggregator.instincts.agents.call import Event, Json, Moment, Origin, field

NAMES = ("claude", "codex", "gemini", "copilot")
_GEMINI_EVENTS = ("BeforeTool", "AfterTool", "BeforeAgent", "AfterAgent", "BeforeModel", "AfterModel", "PreCompress")


def is_payload(value: Json) -> bool:
    """Whether the object is a hook's payload. Copilot's own payloads name no event."""
    if field(value, "hook_event_name", str):
        return True
    is_copilots = "toolName" in value or isinstance(value.get("timestamp"), int | float)
    return is_copilots and "sessionId" in value and "cwd" in value and "type" not in value


def sender(payload: Json) -> str:
    """The agent that sent a payload, by its shape. Claude Code's is the shape that the others vary."""
    transcript = field(payload, "transcript_path", str).replace("\\", "/")
    if _is_from_copilot(payload):
        return "copilot"
    if payload["hook_event_name"] in _GEMINI_EVENTS or "/.gemini/tmp/" in transcript:
        return "gemini"
    if "turn_id" in payload or transcript.rpartition("/")[2].startswith("rollout-"):
        return "codex"
    return "claude"


def _is_from_copilot(payload: Json) -> bool:
    """Copilot also runs the hooks in a project's Claude Code settings, with Claude's names for the events."""
    if "hook_event_name" not in payload or "tool_result" in payload:
        return True
    if "stop_reason" in payload and "timestamp" in payload:
        return True
    if "timestamp" not in payload or "tool_use_id" in payload or "transcript_path" in payload:
        return False
    names_a_path = payload["hook_event_name"] == "PostToolUseFailure" and "path" in field(payload, "tool_input", dict)
    return names_a_path or payload.get("source") == "new" or "COPILOT_PROJECT_DIR" in os.environ


def read_payload(payload: Json, now: str, agent: str = "") -> Event:
    """The event in a hook's payload, which happened at the time `now`. Raises `UnknownShape`."""
    if "cursor_version" in payload or "workspace_roots" in payload:
        # Cursor runs Claude Code's hooks too. We have not seen how it reports a call, so we take nothing from it.
        return Event(Origin("cursor", field(payload, "session_id", str), "", now), "", Moment.OTHER)
    agent = agent or sender(payload)
    if agent == "codex":
        from aggregator.instincts.agents.codex import read_payload as read
    elif agent == "gemini":
        from aggregator.instincts.agents.gemini import read_payload as read
    elif agent == "copilot":
        from aggregator.instincts.agents.copilot import read_payload as read
    else:
        from aggregator.instincts.agents.claude import read_payload as read
    return read(payload, now)


def project_folder(event: Event) -> str:
    """Where the session of a hook that is running now began. All but Codex tell their hooks in Claude's variable."""
    if event.origin.agent == "codex":
        return ""
    return os.environ.get("CLAUDE_PROJECT_DIR", "")


def answer(event: Event, text: str) -> Json:
    """What a hook prints to add text to the agent's context."""
    if event.origin.agent == "copilot":
        return {"additionalContext": text}
    return {"hookSpecificOutput": {"hookEventName": event.name, "additionalContext": text}}


def refusal(event: Event, reason: str) -> Json:
    """What a hook prints to stop a command. None ever allows one, which would skip the user's own permission prompt."""
    if event.origin.agent == "gemini":
        return {"decision": "deny", "reason": reason}
    decision = {"permissionDecision": "deny", "permissionDecisionReason": reason}
    if event.origin.agent == "copilot":
        return decision
    return {"hookSpecificOutput": {"hookEventName": event.name, **decision}}
