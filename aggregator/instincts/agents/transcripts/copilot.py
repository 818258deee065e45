"""Copilot CLI's transcripts: a stream of events, with one for a call's start and one for its end."""

from aggregator.instincts.agents import copilot
from aggregator.instincts.agents.call import Call, Json, Origin, UnknownShape, field
from aggregator.instincts.agents.transcripts.reader import time_of
from aggregator.instincts.times import seconds_before

# A subagent's rows are written late, so a call may seem to start after its hook has run.
_LATE_SECONDS = 30


class CopilotReader:
    agent = copilot.NAME

    def __init__(self) -> None:
        self._session = ""
        self._folder = ""
        self._cwd = ""
        # By call ID: the row of its start.
        self._waiting: dict[str, Json] = {}

    def knows(self, row: Json) -> bool:
        return "data" in row and "sessionId" not in row and isinstance(row.get("type"), str)

    def read(self, row: Json) -> list[Call]:
        data = field(row, "data", dict)
        if row["type"] == "session.start":
            self._session = field(data, "sessionId", str)
            self._folder = self._cwd = field(field(data, "context", dict), "cwd", str)
        elif row["type"] == "session.context_changed":
            self._cwd = field(data, "cwd", str) or self._cwd
        elif row["type"] == "tool.execution_start":
            self._waiting[field(data, "toolCallId", str)] = row
        elif row["type"] == "tool.execution_complete":
            start = self._waiting.pop(field(data, "toolCallId", str), None)
            if start:
                return self._finish(start, row)
        return []

    def _finish(self, start: Json, end: Json) -> list[Call]:
        asked = field(start, "data", dict)
        if not field(asked, "toolName", str):
            raise UnknownShape("names no tool")
        if not self._session:
            raise UnknownShape("is a tool call with no session.start row before it")
        origin = Origin(self.agent, self._session, self._cwd, time_of(end), field(end, "agentId", str), self._folder)
        status, text = _result(field(end, "data", dict), asked["toolName"])
        calls = copilot.ended_calls(origin, asked["toolName"], asked.get("arguments"), status, text)
        for call in calls:
            call.started = seconds_before(time_of(start), _LATE_SECONDS)
        return calls


def _result(data: Json, tool: str) -> tuple[str, str]:
    """How the call ended, in the word that a hook is given, and its text without what hooks added."""
    if data.get("success") is True:
        text = field(field(data, "result", dict), "content", str)
        return "success", text.partition(f'\n\nTool "{tool}" succeeded. Additional guidance')[0]
    if data.get("success") is not False:
        return "", ""
    error = field(data, "error", dict)
    if error.get("code") in ("denied", "rejected", "timeout"):
        return error["code"], field(error, "message", str)
    return "failure", field(error, "message", str)
