"""A scripted agent, and what real tools print."""

import json
import uuid
from datetime import datetime, timedelta
from itertools import count
from pathlib import Path

from aggregator.instincts import hook
from aggregator.instincts.capture.project import Project

START = datetime(2026, 3, 2, 9)
ERRCHECK = "pkg/state.go:41:12: Error return value of `f.Close` is not checked (errcheck)\n1 issues:\n* errcheck: 1"
UNDEFINED = "# example.com/app/pkg\npkg/state.go:12:9: undefined: strings"
NO_MODULE = "tests/test_api.py:1: in <module>\n    import httpx\nE   ModuleNotFoundError: No module named 'httpx'"

_numbers = count()


class Agent:
    """Works in one project, a session a day. Its payloads go to `send`, by default the hook's own function."""

    def __init__(self, root: Path, send=None):
        root.mkdir(parents=True, exist_ok=True)
        self.root, self.id = root, Project(str(root)).id
        self.send = send or (lambda payload: hook.respond(json.dumps(payload).encode()))
        self.sent, self.day, self.session, self.clock = [], -1, "session", START

    def begin(self, day=None):
        self.day = self.day + 1 if day is None else day
        self.session, self.clock = f"session-{next(_numbers)}", START + timedelta(self.day)

    def sessions(self, number):
        for index in range(number):
            self.begin()
            yield index
            self.stop()

    @property
    def today(self):
        return self.clock.date().isoformat()

    def payload(self, event, **fields):
        self.clock += timedelta(seconds=1)
        common = {"session_id": self.session, "cwd": str(self.root), "timestamp": f"{self.clock.isoformat()}Z"}
        return common | {"hook_event_name": event} | fields

    def event(self, event, **fields):
        """What the agent is told in return."""
        self.sent.append(self.payload(event, **fields))
        answer = self.send(self.sent[-1])
        if not answer:
            return ""
        output = json.loads(answer)["hookSpecificOutput"]
        assert output["hookEventName"] == event
        return output["additionalContext"]

    def tool(self, name, given, event="PostToolUse", **fields):
        return self.event(event, tool_name=name, tool_input=given, tool_use_id=f"toolu_{next(_numbers)}", **fields)

    def start(self):
        return self.event("SessionStart", source="startup")

    def stop(self):
        assert self.event("Stop", stop_hook_active=False) == ""

    def runs(self, command, output=""):
        response = {"stdout": output, "stderr": "", "interrupted": False}
        return self.tool("Bash", {"command": command}, tool_response=response)

    def fails(self, command, output="", **fields):
        return self.tool("Bash", {"command": command}, "PostToolUseFailure", error=f"Exit code 1\n{output}", **fields)

    def edits(self, file, old="a", new="b"):
        given = {"file_path": str(self.root / file), "old_string": old, "new_string": new}
        return self.tool("Edit", given, tool_response={"originalFile": old})

    def creates(self, file, content="x"):
        given = {"file_path": str(self.root / file), "content": content}
        return self.tool("Write", given, tool_response={"type": "create"})

    def searches(self):
        return self.tool("Grep", {"pattern": "load"}, tool_response={})

    def hits_errcheck(self, sessions=1):
        for _ in self.sessions(sessions):
            self.fails("make lint", ERRCHECK)
            self.edits("pkg/state.go")
            self.runs("make lint", "0 issues.")

    def formats_then_lints(self):
        self.edits("pkg/state.go")
        self.runs("make fmt")
        self.runs("make lint")


def recorder(root: Path) -> Agent:
    """An agent whose payloads reach no hook."""
    return Agent(root, send=lambda payload: "")


def transcript(payloads):
    for payload in (payload for payload in payloads if "tool_name" in payload):
        row = {"sessionId": payload["session_id"], "cwd": payload["cwd"], "timestamp": payload["timestamp"]}
        call = payload["tool_use_id"]
        use = {"type": "tool_use", "id": call, "name": payload["tool_name"], "input": payload["tool_input"]}
        text = payload.get("error") or payload["tool_response"].get("stdout", "")
        result = {"type": "tool_result", "tool_use_id": call, "is_error": "error" in payload}
        for block in (use, result | {"content": [{"type": "text", "text": text}]}):
            yield row | {
                "uuid": str(uuid.uuid5(uuid.NAMESPACE_URL, call + block["type"])),
                "message": {"content": [block]},
            }
        yield row | {"message": {"content": "a prompt"}}


def write_lines(file: Path, rows) -> Path:
    file.write_text("".join(f"{json.dumps(row)}\n" for row in rows), "utf-8")
    return file


def instinct_text(name="my-rule", confidence=0.7, pattern="Deploys need the VPN.", extra=""):
    return (
        f"---\nname: {name}\nconfidence: {confidence}\nobservations: 3\nfirst_seen: 2026-02-20\n"
        f"last_seen: 2026-02-27\nscope: project\npromoted_from: null\n{extra}---\n\n"
        f"## Pattern\n{pattern}\n\n## Evidence\n- Seen on Monday\n\n## Application\nConnect first.\n"
    )


def play(agent, script, sessions=3):
    """Has the agent go through the same calls in each of several sessions."""
    for _ in agent.sessions(sessions):
        for action, *arguments in script:
            getattr(agent, action)(*arguments)
