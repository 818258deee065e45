"""What the real clients sent and stored in one scripted session each, and ways to replay it."""

import json
import re
from pathlib import Path

from aggregator.instincts import agents, hook
from aggregator.instincts.agents.transcripts import Recording

FOLDER = Path(__file__).with_name("recordings")
OTHERS = ["codex", "gemini", "copilot"]
CLIENT_VARIABLES = ["CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME", "COPILOT_HOME", "COPILOT_PROJECT_DIR"]
NOW = "2026-12-26T09:00:00.000Z"
# Where each client keeps the recorded session, from the home folder.
PLACES = {
    "claude": ".claude/projects/-home-dev-p/{}.jsonl",
    "codex": ".codex/sessions/2026/12/26/rollout-{}.jsonl",
    "gemini": ".gemini/tmp/proj/chats/session-{}.jsonl",
    "copilot": ".copilot/session-state/{}/events.jsonl",
}


def text(agent, name="transcript"):
    return (FOLDER / agent / f"{name}.jsonl").read_text("utf-8")


def rows(agent, name="transcript"):
    return [json.loads(line) for line in text(agent, name).splitlines()]


def calls_in(rows, file=Path("/no/such/file")):
    recording = Recording(file)
    return [call for row in rows for call in recording.read(row)]


def calls_from(payload):
    return agents.read_payload(payload, NOW).calls


def on_day(recorded, day):
    """The recording as another session: on a day from 1 to 6, with IDs of its own."""
    recorded = re.sub(r"\b[0-9a-f](?=[0-9a-f]{7}-[0-9a-f]{4}-)", str(day), recorded)
    recorded = re.sub(r"\b(call_|toolu_)(?=[0-9a-f]{8})", rf"\g<1>{day}", recorded)
    return recorded.replace("2026-12-26", f"2026-12-2{day}")


def leave_transcript(agent, project, day=6):
    """Put the recorded session where the client would have left it, as a session in that project."""
    if agent == "claude":
        recorded = text(agent, "transcript-parent").replace("/home/dev/p", str(project))
    else:
        recorded = text(agent).replace("/home/dev/proj", str(project)).replace("-c 'print(42)'", "a.py")
    file = Path.home() / PLACES[agent].format(day)
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(on_day(recorded, day), "utf-8")
    if agent == "gemini":
        (file.parents[1] / ".project_root").write_text(str(project))
    return file


def live_payloads(agent, project, transcript):
    """The payloads of the session that `leave_transcript` leaves by default."""
    recorded = text(agent, "hook-payloads").replace("/home/dev/proj", str(project)).replace("-c 'print(42)'", "a.py")
    payloads = [json.loads(line) for line in on_day(recorded, 6).splitlines()]
    for payload in payloads:
        if "transcript_path" in payload:
            payload["transcript_path"] = str(transcript)
    return payloads


def send(payload):
    """What the hook answers, parsed."""
    return json.loads(hook.respond(json.dumps(payload).encode(), now=NOW) or "{}")


def logged(home):
    log = home / "analytics/skill-usage.jsonl"
    if not log.exists():
        return []
    return [line for line in map(json.loads, log.read_text().splitlines()) if line["event"] != "session_start"]
