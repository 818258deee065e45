"""Gemini CLI's transcripts: a header, then messages, each of which is written again whenever it changes."""

from pathlib import Path

from aggregator.instincts.agents import gemini
from aggregator.instincts.agents.call import Call, Json, Origin, Outcome, UnknownShape, checked, field, objects
from aggregator.instincts.agents.transcripts.reader import time_of
from aggregator.instincts.times import instant

_MESSAGE_TYPES = ("user", "gemini", "info", "warning", "error")
_NOT_ENDED = ("validating", "scheduled", "awaiting_approval", "executing")
# A session is in PROJECT/chats/, and its subagents in PROJECT/chats/SESSION/.
_FOLDERS_UP = 3


class GeminiReader:
    agent = gemini.NAME

    def __init__(self, file: Path) -> None:
        self._file = file.absolute()
        self._session = ""
        self._subagent = ""
        self._folder = ""
        self._finished: set[str] = set()
        # The time of the user's last message, or of the last results. No call that is still open began before it.
        self._since = ""

    def knows(self, row: Json) -> bool:
        if _is_header(row) or "$set" in row or "$rewindTo" in row:
            return True
        return "sessionId" not in row and "id" in row and row.get("type") in _MESSAGE_TYPES

    def read(self, row: Json) -> list[Call]:
        if _is_header(row):
            self._begin_session(row)
        if row.get("type") == "user":
            self._since = instant(row.get("timestamp"))
        calls = []
        for message in [row, *objects(row, "messages"), *objects(field(row, "$set", dict), "messages")]:
            for record in objects(message, "toolCalls"):
                calls += self._read_call(record)
        return calls

    def _begin_session(self, header: Json) -> None:
        self._session = field(header, "sessionId", str)
        self._subagent = ""
        self._since = instant(header.get("startTime"))
        self._finished.clear()
        self._folder = _project_root(self._file)
        if header.get("kind") == "subagent":
            self._subagent = self._session
            if self._file.parent.parent.name == "chats":
                self._session = self._file.parent.name

    def _read_call(self, record: Json) -> list[Call]:
        id = field(record, "id", str)
        if record.get("status") in _NOT_ENDED or id in self._finished:
            return []
        if id:
            self._finished.add(id)
        if not self._session:
            raise UnknownShape("is a tool call with no sessionId row before it")
        origin = Origin(self.agent, self._session, self._folder, time_of(record), self._subagent)
        call = gemini.begin(origin, record.get("name"), record.get("args"))
        call.started = self._since or origin.time
        _end(call, record)
        return checked(call)


def _is_header(row: Json) -> bool:
    return "sessionId" in row and "projectHash" in row


def _end(call: Call, record: Json) -> None:
    response: Json = {}
    for part in objects(record, "result"):
        response |= field(field(part, "functionResponse", dict), "response", dict)
    status = record.get("status")
    if status == "cancelled":
        call.ended(Outcome.INTERRUPTED)
    elif status == "error":
        gemini.set_error(call, field(response, "error", str))
    elif status == "success":
        gemini.set_result(call, _without_hints(field(response, "output", str)), field(record, "resultDisplay", dict))
    else:
        raise UnknownShape("is a tool call whose status is unknown")


def _without_hints(text: str) -> str:
    """The result as the tool gave it, without what hooks added."""
    while text.endswith("</hook_context>") and (start := text.rfind("\n\n<hook_context>")) >= 0:
        text = text[:start]
    return text


def _project_root(file: Path) -> str:
    """The project's folder, which only a file above the transcript names; empty if there is none."""
    for folder in file.parents[:_FOLDERS_UP]:
        marker = folder / ".project_root"
        if marker.is_file():
            with marker.open(encoding="utf-8-sig", errors="replace") as stream:
                return stream.read(4000).strip()
    return ""
