"""Readers of the sessions that each client keeps on disk, and of recorded hook payloads."""

from pathlib import Path

from aggregator.instincts import agents
from aggregator.instincts.agents.call import Call, Json, Moment, UnknownShape
from aggregator.instincts.agents.transcripts.claude import ClaudeReader
from aggregator.instincts.agents.transcripts.codex import CodexReader
from aggregator.instincts.agents.transcripts.copilot import CopilotReader
from aggregator.instincts.agents.transcripts.gemini import GeminiReader
from aggregator.instincts.agents.transcripts.reader import Reader, time_of


class Recording:
    """Reads one file of any agent's, a row at a time. A file may be several that were joined."""

    def __init__(self, file: Path) -> None:
        self._readers: list[Reader] = [CodexReader(), CopilotReader(), GeminiReader(file), ClaudeReader()]
        # Whose row was read last.
        self.agent = ""

    def read(self, row: Json) -> list[Call]:
        """The calls that this row finishes. Raises `UnknownShape`."""
        if agents.is_payload(row):
            return self._read_payload(row)
        for reader in self._readers:
            if reader.knows(row):
                self.agent = reader.agent
                return reader.read(row)
        if not row:
            raise UnknownShape("is not one JSON object")
        raise UnknownShape("is no hook payload or transcript row")

    def _read_payload(self, row: Json) -> list[Call]:
        self.agent = agents.sender(row)
        event = agents.read_payload(row, "", self.agent)
        if event.moment == Moment.OTHER:
            return []
        time = time_of(row)
        if not event.origin.session:
            raise UnknownShape("has no session_id")
        for call in event.calls:
            call.origin.time = time
        return event.calls
