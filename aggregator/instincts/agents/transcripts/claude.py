"""Claude Code's transcripts: a row for each message, in which a result follows its call."""

from aggregator.instincts.agents import claude
from aggregator.instincts.agents.call import (
    Call,
    Cause,
    Json,
    Origin,
    Outcome,
    UnknownShape,
    checked,
    field,
    objects,
)
from aggregator.instincts.agents.transcripts.reader import time_of

_ROWS_WITHOUT_A_SESSION = ("summary", "file-history-snapshot", "file-history-delta")
_UUID_CHARS = 32


class ClaudeReader:
    agent = claude.NAME

    def __init__(self) -> None:
        # By ID: the call's block, and the folder that it began in.
        self._waiting: dict[str, tuple[Json, str]] = {}
        self._first_folders: dict[str, str] = {}

    def knows(self, row: Json) -> bool:
        return "sessionId" in row or row.get("type") in _ROWS_WITHOUT_A_SESSION

    def read(self, row: Json) -> list[Call]:
        cwd = field(row, "cwd", str)
        if cwd:
            self._first_folders.setdefault(field(row, "sessionId", str), cwd)
        calls = []
        for block in objects(field(row, "message", dict), "content"):
            if block.get("type") == "tool_use":
                self._waiting[field(block, "id", str)] = (block, cwd)
            elif block.get("type") == "tool_result":
                calls += self._finish(row, block)
        return calls

    def _finish(self, row: Json, result: Json) -> list[Call]:
        id = field(result, "tool_use_id", str)
        if id not in self._waiting:
            return []
        use, cwd = self._waiting.pop(id)
        session = field(row, "sessionId", str)
        subagent = field(row, "agentId", str)
        origin = Origin(self.agent, session, cwd, time_of(row), subagent, self._first_folders.get(session, ""))
        call = claude.begin(origin, use.get("name"), use.get("input"), id)
        call.may_be_copy = len(field(row, "uuid", str)) >= _UUID_CHARS
        if result.get("is_error"):
            _set_error(call, _text(result), field(row, "toolDenialKind", str))
        else:
            claude.set_response(call, use.get("input"), _response(row, _text(result)))
        return checked(call)


def _set_error(call: Call, text: str, denial: str) -> None:
    claude.set_error(call, text)
    if not denial or call.outcome not in (Outcome.FAILED, Outcome.UNKNOWN):
        return
    if denial == "permission-rule":
        call.ended(Outcome.DENIED, text, Cause.SETTINGS)
    else:
        call.ended(Outcome.DENIED, text, Cause.APPROVAL)


def _response(row: Json, text: str) -> Json:
    """What a hook was given. Where the row does not have it, the text for the model stands in."""
    response: Json = {"stdout": text}
    if text.startswith("File created"):
        response["type"] = "create"
    response.update(field(row, "toolUseResult", dict))
    return response


def _text(result: Json) -> str:
    content = result.get("content", "")
    if isinstance(content, str):
        return content
    if not isinstance(content, list):
        raise UnknownShape("is a result of an unknown form")
    return "\n".join(field(part, "text", str) for part in objects(result, "content"))
