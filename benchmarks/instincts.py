"""Measures pos-instincts. Each ratio is of the medians of two commands that take turns in one run.

    python benchmarks/instincts.py speed [TRACE]
    python benchmarks/instincts.py start
    python benchmarks/instincts.py coverage TRACE
    python benchmarks/instincts.py recurring SAMPLE

TRACE is recorded hook payloads of one project, as JSON Lines. Without one, `speed` imports generated sessions.
SAMPLE is a folder with `transcripts.jsonl` and `failures.json`. That gives `project`, `as_of` and `kinds`, each with
its `kind`, the number of `sessions` that met it, and a pattern, `named`, for a line of the briefing that names it.
"""

import argparse
import json
import os
import random
import re
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta
from itertools import count, islice
from pathlib import Path

COMMAND = [sys.executable, "-m", "aggregator.instincts"]
RULES = ["errcheck", "wrapcheck", "gosec", "goconst", "unused", "revive", "nilerr", "dupl"]
PASSING = "".join(f"ok  \texample.com/app/pkg{n}\t0.{n}s\n" for n in range(30))
SOURCE = 'func load(path string) error {\n\treturn fmt.Errorf("load: %w", err)\n}\n'

# Deliberately not the product's own reader: a failure that it cannot read must count against it.
FAILURES = [
    r"\.go:\d+(?::\d+)?: .*\((?!typecheck)(\w+)\)$",
    r"^\* (?!typecheck)(\w+): \d+$",
    r"\.go:\d+:\d+: .*?(undefined|imported and not used|declared and not used|redeclared)",
    r"\.go:\d+:\d+: (cannot \w+|not enough \w+|too many (?!errors)\w+|missing (?:return|import)|syntax error|"
    r"assignment mismatch|invalid \w+|unknown field|no new variables|expected)",
    r"(?:\.py:\d+:\d+: |^)([A-Z]{1,4}\d{3,4})\b",
    r"\.py:\d+: error: .*\[([a-z-]+)\]$",
    r"^\s+\d+:\d+\s+(?:error|warning)\s.*\s\s([@\w/-]+)$",
    r"error (TS\d+)",
    r"error\[(E\d+)\]",
    r"rust-clippy/\S+#(\w+)",
]


def bash(command: str, output: str, failed: bool = False) -> dict:
    call = {"tool_name": "Bash", "tool_input": {"command": command}}
    if failed:
        return call | {"hook_event_name": "PostToolUseFailure", "error": f"Exit code 1\n{output}"}
    return call | {"hook_event_name": "PostToolUse", "tool_response": {"stdout": output, "stderr": ""}}


def edit(file: str) -> dict:
    given = {"file_path": file, "old_string": "func load() {}", "new_string": SOURCE}
    response = {"originalFile": SOURCE * 200}
    return {"hook_event_name": "PostToolUse", "tool_name": "Edit", "tool_input": given, "tool_response": response}


def finding(rule: str) -> str:
    return f"pkg/a.go:12:3: something is wrong ({rule})\n1 issues:\n* {rule}: 1\n"


def generated(project: Path, session_length: int = 50) -> Iterator[dict]:
    chance, start = random.Random(1), datetime.now(UTC) - timedelta(days=20)

    def calls() -> Iterator[dict]:
        while True:
            change = edit(f"{project}/pkg/file{chance.randrange(40)}.go") | {"tool_response": {}}
            yield from (change, bash("make fmt", ""), bash("make lint", finding(chance.choice(RULES)), failed=True))
            yield from (change, bash("make lint", "0 issues."), bash("go test ./... | tail", PASSING[:200]))

    for n, call in enumerate(calls()):
        when = (start + timedelta(seconds=10 * n)).isoformat()
        where = {"session_id": f"s{n // session_length}", "cwd": str(project)}
        yield call | where | {"timestamp": when, "tool_use_id": f"t{n}"}


def save(file: Path, payloads) -> Path:
    file.write_text("".join(f"{json.dumps(payload)}\n" for payload in payloads), "utf-8")
    return file


class Home:
    """A scratch store, with the hooks installed."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir()
        inherited = {k: v for k, v in os.environ.items() if not k.startswith(("CLAUDE", "PYTHONDONTWRITE"))}
        self.folder, self.env = folder, inherited | {"HOME": str(folder), "PRODUCTIONOS_HOME": str(folder / "store")}

    def run(self, *command, given: dict | None = None) -> str:
        text = json.dumps(given) if given else ""
        options = {"env": self.env, "input": text, "capture_output": True, "encoding": "utf-8", "check": True}
        return subprocess.run(list(map(str, command)), **options).stdout

    def hook(self, event: str) -> list[str]:
        self.run(*COMMAND, "install")
        hooks = json.loads((self.folder / ".claude/settings.json").read_text("utf-8"))["hooks"]
        return ["sh", "-c", hooks[event][0]["hooks"][0]["command"]]

    def seconds(self, *command, given: dict | None = None) -> float:
        start = time.perf_counter()
        self.run(*command, given=given)
        return time.perf_counter() - start

    def check(self) -> None:
        if trouble := [line for line in self.run(*COMMAND, "status").splitlines() if "Hook error" in line]:
            sys.exit(f"the hooks did not do their work: {trouble}")


def compare(title: str, target: float, ours: Callable[[], float], base: Callable[[], float], rounds: int) -> None:
    ours(), base()
    top, bottom = map(statistics.median, zip(*((ours(), base()) for _ in range(rounds)), strict=True))
    print(f"{title:58} {top / bottom:5.2f}  (at most {target}; {top * 1000:.1f} ms to {bottom * 1000:.1f} ms)")


def hook_speed(scratch: Path, project: Path) -> None:
    home = Home(scratch / "hook")
    home.run(*COMMAND, "import", save(scratch / "some.jsonl", islice(generated(project), 1000)))
    command = home.hook("PostToolUse")
    # The hook is a line for a shell, but what it is compared with runs without one.
    bare = shlex.split(f'{shlex.quote(sys.executable)} -I -S -c "import json"')
    for title, call in {
        "an edit": edit(f"{project}/pkg/a.go"),
        "passing tests": bash("go test ./...", PASSING),
        "lint findings behind a pipe": bash("make lint 2>&1 | tail", finding("errcheck")),
        "a failure with an unknown error": bash('frob pack --name "a b"', "error: no such widget", failed=True),
        "a command with a credential": bash("API_TOKEN=abc123xyz ./deploy.sh", "done"),
    }.items():
        call |= {"session_id": "live", "cwd": str(project), "tool_use_id": "t"}
        ours, base = (lambda c=c, call=call: home.seconds(*c, given=call) for c in (command, bare))
        compare(f"PostToolUse on {title} / import json", 1.3, ours, base, 100)
    home.check()


def stop_speed(scratch: Path, project: Path) -> None:
    def after(events: int) -> Callable[[], float]:
        home, stream = Home(scratch / f"stop-{events}"), generated(project)
        home.run(*COMMAND, "import", save(scratch / "history.jsonl", islice(stream, events)))
        tool, stop = home.hook("PostToolUse"), home.hook("Stop")
        homes.append(home)

        def turn() -> float:
            for call in islice(stream, 10):
                home.run(*tool, given=call)
            return home.seconds(*stop, given={"hook_event_name": "Stop", "session_id": "s", "cwd": str(project)})

        return turn

    homes: list[Home] = []
    compare("Stop after 100,000 events / after 1,000", 1.5, after(100_000), after(1000), 15)
    for home in homes:
        home.check()


def start_speed(scratch: Path, _: None = None) -> None:
    """Each session meets ten rules that all meet, and some that only its neighbours do."""
    project = scratch / "started"
    (project / ".git").mkdir(parents=True)
    (project / "AGENTS.md").write_text("".join(f"- Keep to rule {n}, and run `make lint`.\n" for n in range(200)))

    def after(sessions: int) -> Callable[[], float]:
        home, calls = Home(scratch / f"start-{sessions}"), []
        for n in range(sessions):
            rules = [f"a.py:1:1: E{100 + number} No" for number in range(10)]
            rules += [f"a.py:1:1: PL{1000 + n // 3 * 30 + number} No" for number in range(14)]
            calls.append(bash("make lint", "\n".join(rules), failed=True) | {"session_id": f"s{n}"})
        start = datetime.now(UTC) - timedelta(days=20)
        times = ({"timestamp": (start + timedelta(minutes=n)).isoformat(), "tool_use_id": f"t{n}"} for n in count())
        rows = (call | {"cwd": str(project)} | time for call, time in zip(calls, times, strict=False))
        home.run(*COMMAND, "import", save(scratch / "sessions.jsonl", rows))
        hook, payload = home.hook("SessionStart"), {"hook_event_name": "SessionStart", "cwd": str(project)}
        print(f"{sessions} sessions left {sum(1 for _ in home.folder.rglob('*.md')):,} instincts")
        assert "E100" in home.run(*hook, given=payload | {"session_id": "first"})
        return lambda: home.seconds(*hook, given=payload | {"session_id": "next"})

    compare("SessionStart on ten times the store", 1.5, after(600), after(60), 15)


def import_speed(scratch: Path, trace: Path) -> None:
    homes = (Home(scratch / f"import-{n}") for n in count())
    parse = "import json, sys; [json.loads(line) for line in open(sys.argv[1], encoding='utf-8')]"
    base = next(homes)
    compare(
        "import / parsing the same JSON",
        10,
        lambda: next(homes).seconds(*COMMAND, "import", trace),
        lambda: base.seconds(sys.executable, "-c", parse, trace),
        9,
    )


def speed(scratch: Path, trace: Path | None) -> None:
    project = scratch / "project"
    (project / ".git").mkdir(parents=True)
    (project / ".git/config").write_text('[remote "origin"]\n\turl = git@example.com:team/app.git\n')
    hook_speed(scratch, project)
    import_speed(scratch, trace or save(scratch / "trace.jsonl", islice(generated(project), 9000)))
    stop_speed(scratch, project)
    start_speed(scratch)


def failures(payload: dict) -> set[str]:
    """The lint rules and classes of compile error in one call's output."""
    response = payload.get("tool_response")
    streams = [response.get("stdout"), response.get("stderr")] if isinstance(response, dict) else []
    output = "\n".join(filter(None, [payload.get("error"), *streams]))
    return {name for pattern in FAILURES for name in re.findall(pattern, output, re.MULTILINE)}


def coverage(scratch: Path, trace: Path) -> None:
    """Learn from the earlier sessions, and see how many failures of the later ones the session-start text names."""
    sessions: dict[str, list[dict]] = {}
    with trace.open(encoding="utf-8") as lines:
        for payload in sorted(map(json.loads, lines), key=lambda payload: payload["timestamp"]):
            sessions.setdefault(payload["session_id"], []).append(payload)
    ordered = list(sessions.values())
    for percent in (50, 67, 80):
        cut = len(ordered) * percent // 100
        earlier, later = [payload for session in ordered[:cut] for payload in session], ordered[cut:]
        home = Home(scratch / str(percent))
        where = ("--project", earlier[0]["cwd"], "--as-of", later[0][0]["timestamp"][:10])
        home.run(*COMMAND, "import", save(scratch / "earlier.jsonl", earlier), *where)
        # Names stand before the advice, whose words must not count.
        lines = home.run(*COMMAND, "context", *where).splitlines()
        text = "\n".join(line.partition("]: ")[0] for line in lines)
        met = [name for session in later for name in set().union(*map(failures, session))]
        named = sum(bool(re.search(rf"(?<![\w-]){re.escape(name)}(?![\w-])", text)) for name in met)
        share = f"{named / len(met):.0%}" if met else "no"
        print(f"first {cut} sessions name {share} ({named} of {len(met)}) of the failures in the last {len(later)}")


def recurring(scratch: Path, sample: Path) -> None:
    """Learn from all sessions, and see which of the failures that three or more of them met the briefing names."""
    labels = json.loads((sample / "failures.json").read_text("utf-8"))
    home, where = Home(scratch / "home"), ("--project", labels["project"], "--as-of", labels["as_of"])
    home.run(*COMMAND, "import", sample / "transcripts.jsonl", *where)
    lines = home.run(*COMMAND, "context", *where).splitlines()
    told = {kind["kind"] for kind in labels["kinds"] if any(map(re.compile(kind["named"]).search, lines))}
    frequent = {kind["kind"] for kind in labels["kinds"] if kind["sessions"] >= 3}
    absent = {kind["kind"] for kind in labels["kinds"] if not kind["sessions"]}
    print(f"named {len(told & frequent)} of {len(frequent)} recurring failures, and {len(told & absent)} that none met")
    for kind in sorted(frequent - told):
        print(f"  not named: {kind}")


if __name__ == "__main__":
    measures = {"speed": speed, "start": start_speed, "coverage": coverage, "recurring": recurring}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("what", choices=measures, nargs="?", default="speed")
    parser.add_argument("data", type=Path, nargs="?", metavar="TRACE or SAMPLE")
    options = parser.parse_args()
    if options.what not in ("speed", "start") and not options.data:
        parser.error(f"{options.what} needs its data")
    with tempfile.TemporaryDirectory() as folder:
        measures[options.what](Path(folder), options.data)
