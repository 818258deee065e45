"""What must hold of any bytes given to each reader. `fuzz/instincts.py` and the seeded tests share these."""

import io
import json
import re
from contextlib import redirect_stderr, redirect_stdout, suppress
from pathlib import Path

import msgspec

from aggregator.instincts import agents, cli, hook
from aggregator.instincts.agents.call import UnknownShape
from aggregator.instincts.capture import home
from aggregator.instincts.capture.observe import encode, observe
from aggregator.instincts.capture.project import Project
from aggregator.instincts.learning.session import Memory, Session
from aggregator.instincts.store import folders, log
from aggregator.instincts.store.document import Document, Unreadable
from aggregator.instincts.telling import wording
from aggregator.instincts.telling.briefing import LIMIT
from aggregator.masking import mask
from tests.instincts.support import ERRCHECK, NO_MODULE, UNDEFINED, instinct_text, recorder, transcript

PROJECT = "/no/such/app"


def run(*arguments: str, allowed=(0,)) -> str:
    with redirect_stdout(io.StringIO()) as output, redirect_stderr(io.StringIO()) as errors:
        status = cli.main([*arguments, "--project", PROJECT, "--as-of", "2026-03-05"])
    assert status in allowed, errors.getvalue()
    return output.getvalue()


def store_is_sound() -> None:
    assert folders.read_all(Project(PROJECT).id)[1] == [], "we wrote a file that we cannot read"
    assert len(run("context")) <= LIMIT


def payloads(data: bytes) -> None:
    for line in data.split(b"\n"):
        answer = hook.respond(line, PROJECT)
        assert answer == "" or json.loads(answer)["hookSpecificOutput"]["additionalContext"]
    for file in log.files():
        assert all(log.ours(log.load(line)) for line in file.read_bytes().splitlines()), "a line of ours is unusable"
    store_is_sound()


def recording(data: bytes) -> None:
    home.replace(file := home.path("given.jsonl"), data)
    if run("import", file, allowed=(0, 2)):
        assert run("import", file).startswith("Learned from 0 ")
    store_is_sound()


def observation_log(data: bytes) -> None:
    store_is_sound()
    home.replace(home.path(home.LOG), data)
    store_is_sound()
    assert Path(home.path(home.LOG)).read_bytes() == data


def instinct_file(data: bytes) -> None:
    home.replace(str(folders.file(Project(PROJECT).id, "rule")), data)
    assert len(run("context")) <= LIMIT
    if json.loads(run("list", "--json")):
        run("promote", "rule")
        run("demote", "rule")
        store_is_sound()


def document(data: bytes) -> None:
    """An update keeps what was there. No disk, so this runs far more often than `instinct_file`."""
    try:
        before, changed = Document.parse(data), Document.parse(data)
    except Unreadable:
        return
    values = {"confidence": 0.5, "tools": ["a"], "label": "é"}
    changed.write({"Pattern": ["P."], "Evidence": ["- E"], "Application": ["A."]}, values)
    after = Document.parse(changed.dump())
    assert after.meta == before.meta | values | {"generated": after.meta["generated"]}
    for title in ("Pattern", "Application"):
        assert before.is_ours(title) or before.section(title).split("\n")[0].strip() in after.section(title)


def calls(data: bytes) -> None:
    """From payloads to lessons, with no disk: nothing but plain words and tokens gets into one."""
    session = Session()
    for payload in map(log.load, data.split(b"\n")):
        with suppress(UnknownShape):
            for call in agents.read_payload(payload, "2026-03-02T09:00:00.000Z").calls:
                if line := observe(call, Project(PROJECT)):
                    session.see(log.ours(log.load(encode(line))))
    for lesson in (
        Session(memory=msgspec.json.decode(msgspec.json.encode(session.memory), type=Memory)).news()[0].values()
    ):
        shown = f"{wording.pattern(lesson)} {wording.application(lesson)} {wording.note(lesson, lesson)}"
        assert re.fullmatch(r"[\w `'\".,:;()@+/*=%|&!?#\[\]{}~$^-]+", shown.replace("<value>", ""), re.ASCII), shown
        assert re.fullmatch(r"[a-z0-9-]{1,80}", lesson.name)


def text(data: bytes) -> None:
    once = mask(data.decode("utf-8", "replace"))
    assert mask(once) == once


def samples(folder: Path) -> dict[str, bytes]:
    """A sound input for each reader, to start mutating from."""
    agent = recorder(folder)
    agent.root = Path(PROJECT)
    for _ in agent.sessions(1):
        agent.start()
        agent.fails("CI=1 make fmt && make lint 2>&1 | tail", f"{ERRCHECK}\n{UNDEFINED}")
        agent.fails("pytest -x", NO_MODULE)
        agent.creates("src/auth/a.py", "@dataclass")
        agent.edits("package.json", "", '"zod": "^3.1.0"')
        agent.runs("uv add httpx && uv run pytest; make lint")
    ours = {"v": 1, "ts": "2026-03-02T09:00:00.000Z", "session": "s", "project": Project(PROJECT).id}
    lines = [
        ours | {"event": "bash", "outcome": "fail", "cmd": "make lint", "signatures": ["go:undefined", "ruff:E501 x"]},
        ours | {"event": "edit", "outcome": "ok", "file": "a/b.go", "created": True, "constructs": ["go:slog"]},
        ours | {"event": "edit", "outcome": "ok", "file": "go.mod", "dependencies": ["x"], "told": ["y"], "topic": "z"},
        ours | {"event": "bash", "outcome": "ok", "cmd": "go mod tidy && make lint", "id": "ab"},
        {"event": "security_edit", "ts": "2026-03-02T09:00:00Z", "file": f"{PROJECT}/auth.py", "project": "app"},
    ]
    rows = {"payloads": agent.sent, "recording": [*transcript(agent.sent[:3]), *agent.sent], "observation_log": lines}
    rows["calls"] = agent.sent
    extra = 'tools: ["make lint"]  # note\nfiles:\n- "*.go"\ntype: tool_usage\nlabel: x\ntriggers: ["a:b"]\n'
    return {name: "".join(f"{json.dumps(row)}\n" for row in found).encode() for name, found in rows.items()} | {
        **dict.fromkeys(("instinct_file", "document"), instinct_text(extra=extra).encode()),
        "text": b"curl -u a:b1 --token 'x y' https://u:p@h?sig=0123456789abcdef PASSWORD=\"z\" secret: a1b2c3",
    }


READERS = {f.__name__: f for f in (payloads, calls, recording, observation_log, instinct_file, document, text)}
