"""Measures each agent's installed hook before and after a tool call, against an interpreter that only imports json.

    python benchmarks/agents.py [ROUNDS]

The payloads are the recorded ones in the tests. Each ratio is of the medians of the two commands' processor time, and
the commands take turns. The project has no checks at first, and then 50 that cover none of the calls.
"""

import json
import os
import resource
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

TARGETS = {0: 1.3, 50: 2}
RECORDINGS = Path(__file__).parents[1] / "tests/instincts/agents/recordings"
SETTINGS = {
    "claude": ".claude/settings.json",
    "codex": ".codex/hooks.json",
    "gemini": ".gemini/settings.json",
    "copilot": ".copilot/hooks/pos-instincts.json",
}
BEFORE = {"claude": "PreToolUse", "codex": "PreToolUse", "gemini": "BeforeTool", "copilot": "preToolUse"}
RESULTS = ("tool_response", "toolResult", "error")
# Words that pick a recorded payload for each kind of call.
CALLS = {
    "a command that fails": ("python: command not found",),
    "a test that fails": ("ERROR collecting",),
    "a command that passes": ("python3 ",),
    "an edit": ("x = 2", "import os\\n\\n\\ndef"),
    "a batch": ("String to replace not found",),
}


class Home:
    """A scratch HOME with a project, in which the hooks are installed and have a lesson to give."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.project = folder / "project"
        (self.project / ".git").mkdir(parents=True)
        self.env = {"HOME": str(folder), "PATH": os.defpath}
        self.pos("install", "--agent", "all")
        self.transcript = folder / "rollout.jsonl"
        self.transcript.write_text(self.recording("codex/transcript.jsonl"))
        for day in "123":
            past = self.transcript.read_text().replace("01a2b186", f"{day}1a2b186").replace('"call_', f'"call_{day}')
            (folder / "past.jsonl").write_text(past.replace("-c 'print(42)'", "a.py"))
            self.pos("import", str(folder / "past.jsonl"))

    def pos(self, *arguments: str) -> str:
        command = [sys.executable, "-m", "aggregator.instincts", *arguments]
        return subprocess.run(command, env=self.env, capture_output=True, text=True, check=True).stdout

    def recording(self, name: str) -> str:
        text = (RECORDINGS / name).read_text("utf-8")
        return text.replace("/home/dev/proj", str(self.project)).replace("/home/dev/py", str(self.project))

    def add_checks(self, count: int) -> None:
        """Checks of each kind. Some have the program or the paths of the recorded calls, but for a word or a folder."""
        folder = self.project / ".learning-aggregator/checks"
        for number in range(count):
            kinds = [
                {"command": {"program": "python3", "words": [f"task{number}"]}, "blocking": True},
                {"command": {"program": f"tool{number}", "words": ["run"]}},
                {"paths": [f"lib{number}/**/*.py"], "line": f"old{number}"},
                {"paths": ["*.py"], "except": ["/a.py", "src/**"], "line": f"old{number}"},
                {"paths": [f"db{number}/**"], "file": "changed"},
            ]
            folder.mkdir(parents=True, exist_ok=True)
            (folder / f"rule{number}.yml").write_text(json.dumps(kinds[number % 5] | {"message": "Do otherwise."}))

    def hook_and_payload(self, agent: str, words: tuple[str, ...], before: bool = False) -> tuple[str, str] | None:
        """The installed command and the first payload for it that has any of the words, if there is one."""
        hooks = json.loads((self.folder / SETTINGS[agent]).read_text("utf-8"))["hooks"]
        for line in self.recording(f"{agent}/hook-payloads.jsonl").splitlines():
            payload = json.loads(line)
            event = payload.pop("_event", None) or payload["hook_event_name"]
            if event in hooks and event not in BEFORE.values() and any(each in line for each in words):
                if before:
                    event = BEFORE[agent]
                    payload = {key: value for key, value in payload.items() if key not in RESULTS}
                    payload |= {"hook_event_name": event} if agent != "copilot" else {}
                entries = hooks[event]
                if agent == "codex":
                    payload["transcript_path"] = str(self.transcript)
                return entries[0].get("bash") or entries[0]["hooks"][0]["command"], json.dumps(payload)
        return None

    def seconds(self, command: list[str], payload: str) -> float:
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        subprocess.run(command, env=self.env, input=payload, capture_output=True, text=True, check=True)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def compare(home: Home, title: str, hook: str, payload: str, rounds: int, target: float) -> None:
    ours, bare = [], []
    for _ in range(rounds):
        # The hook is a line for a shell, but what it is compared with runs without one.
        ours.append(home.seconds(["sh", "-c", hook], payload))
        bare.append(home.seconds([sys.executable, "-I", "-S", "-c", "import json"], payload))
    top, bottom = statistics.median(ours), statistics.median(bare)
    print(f"{title:44} {top / bottom:5.2f}  (at most {target}; {top * 1000:.1f} ms to {bottom * 1000:.1f} ms)")


def main(rounds: int = 60) -> None:
    with tempfile.TemporaryDirectory() as folder:
        home = Home(Path(folder))
        for checks, target in TARGETS.items():
            home.add_checks(checks)
            for agent in SETTINGS:
                calls = {title: home.hook_and_payload(agent, words) for title, words in CALLS.items()}
                calls["before a command"] = home.hook_and_payload(agent, CALLS["a command that passes"], before=True)
                for title, found in calls.items():
                    if found:
                        compare(home, f"{checks} checks, {agent}, {title}", *found, rounds, target)
        if trouble := [
            line
            for line in home.pos("status").splitlines()
            if line.startswith(("Hook error", "Skipped")) or "cannot be read" in line
        ]:
            sys.exit(f"the hooks did not do their work: {trouble}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
