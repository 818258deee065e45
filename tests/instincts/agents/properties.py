"""What must hold of any bytes given to an adapter. The fuzzer and the seeded tests share these."""

import json
from contextlib import suppress
from pathlib import Path

from aggregator.errors import UserError
from aggregator.instincts import agents
from aggregator.instincts.agents.call import UnknownShape
from aggregator.instincts.agents.clients import CLIENTS
from aggregator.instincts.agents.settings_file import SettingsFile
from aggregator.instincts.agents.transcripts import Recording
from aggregator.instincts.capture.jsontext import parse_object
from aggregator.instincts.install import Installation
from tests.instincts.agents.recorded import FOLDER, NOW

SETTINGS = (
    b'// mine\n{\n  "ui": {"theme": "a/*b"}, /* c */\n  "hooks": {"AfterTool": [{"hooks": [{"command": "x"}]}]}\n}\n'
)


def check(calls) -> None:
    for call in calls:
        texts = [call.id, call.command, call.path, call.old_text, call.new_text, call.output, call.cause]
        assert all(isinstance(text, str) for text in [*texts, *vars(call.origin).values()])
        assert call.command or call.path or call.kind == "search" or call.cause == "bad-input"


def payloads(data: bytes) -> None:
    """Each line goes to every adapter, which gives sound calls or raises `UnknownShape`."""
    for payload in filter(agents.is_payload, map(parse_object, data.split(b"\n"))):
        for agent in ("", *agents.NAMES):
            with suppress(UnknownShape):
                check(agents.read_payload(payload, NOW, agent).calls)


def transcript(data: bytes) -> None:
    recording = Recording(Path("/no/such/file"))
    for row in map(parse_object, data.split(b"\n")):
        with suppress(UnknownShape):
            check(recording.read(row))


def settings(data: bytes) -> None:
    """Installing refuses and changes nothing, or keeps every other setting. It writes under HOME."""
    file = Path.home() / "settings.json"
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(data)
    try:
        before = SettingsFile(file, allows_comments=True).values
        Installation(CLIENTS["gemini"], file).install()
    except UserError:
        assert file.read_bytes() == data
        return
    assert Installation(CLIENTS["gemini"], file).uninstall()
    after = SettingsFile(file, allows_comments=True).values
    assert json.dumps(after | {"hooks": None}, sort_keys=True) == json.dumps(before | {"hooks": None}, sort_keys=True)


READERS = {"payloads": payloads, "transcript": transcript, "settings": settings}


def samples(reader: str) -> list[bytes]:
    if reader == "settings":
        return [SETTINGS]
    return [file.read_bytes() for file in sorted(FOLDER.glob(f"*/*{reader}*.jsonl"))]
