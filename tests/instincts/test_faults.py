"""Bad input, crowds, kills and full disks."""

import io
import json
import os
import resource
import signal
import sqlite3
import stat
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from aggregator.instincts import cli, hook
from aggregator.instincts.store import folders, ledger, log
from tests.instincts.support import ERRCHECK, Agent, recorder, write_lines

ROOT = str(Path(__file__).parents[2])


@pytest.fixture
def log_file(home):
    (home / "analytics").mkdir(parents=True)
    return home / "analytics/skill-usage.jsonl"


def add(file, text):
    with file.open("a") as stream:
        stream.write(text)


@pytest.mark.parametrize("data", [b"", b"\xff\xfe\x00", b"[]", b'{"hook_event_name": 3}', b"[" * 100_000], ids=range(5))
def test_junk_on_standard_input_is_passed_over_and_status_tells(pos, monkeypatch, data):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
    assert pos("hook") + pos.errors == ""
    assert "not a hook payload" in pos("status")


def test_a_mistyped_hook_command_does_not_block_the_agent():
    assert cli.main(["hook", "--as-of", "soon"]) == 0


def test_a_huge_payload_is_refused(pos, monkeypatch):
    monkeypatch.setattr(hook, "PAYLOAD_BYTES", 100)
    assert hook.respond(b" " * 101) == ""
    assert "more than 100 bytes" in pos("status")


def test_a_session_id_cannot_leave_the_store(agent, home, tmp_path):
    agent.hits_errcheck(2)
    agent.session = "../../../../../escaped"
    assert "errcheck" in agent.fails("make lint", ERRCHECK)
    assert list(tmp_path.rglob("escaped")) == []


@pytest.mark.parametrize("odd", ["\0", "\ud800"], ids=["nul", "surrogate"])
def test_a_path_that_no_system_takes_does_not_cost_the_call(agent, pos, log_file, tmp_path, odd):
    agent.tool("Edit", {"file_path": f"/elsewhere/{odd}.go"}, cwd=f"/elsewhere/{odd}")
    assert json.loads(log_file.read_text())["event"] == "edit"
    assert "1 tool call" in pos("import", write_lines(tmp_path / "p.jsonl", agent.sent))


def test_credentials_never_reach_the_disk_and_the_store_is_private(agent, pos, home):
    token = "ghp_" + "a1B2" * 9
    for _ in agent.sessions(3):
        agent.fails(f"GH={token} DB=postgres://app:hunter2@db/x make lint", f"{token} hunter2\n{ERRCHECK}")
        agent.edits(f"{token}/.env", "", "PASSWORD=hunter2")
        agent.runs(f"make lint --token={token} && {token} && pip install {token}")
    assert "errcheck" in pos("context")
    files = [file for file in home.rglob("*") if file.is_file()]
    assert [file for file in files if b"a1b2a1b2" in file.read_bytes().lower() or b"hunter2" in file.read_bytes()] == []
    assert {stat.S_IMODE(path.stat().st_mode) for path in [home, *home.rglob("*")]} == {0o600, 0o700}


@pytest.mark.parametrize("unit", ["a", "token=", "a.go:1:", " ", "\x1b[", "1:1  error  ", "E   a.", "'", "$("])
def test_a_megabyte_of_command_and_output_is_got_through(agent, pos, unit):
    flood = unit * (1_000_000 // len(unit))
    agent.fails(f"make lint {flood}", f"{flood}\n{ERRCHECK}")
    assert "lint-errcheck" in pos.instincts()


def test_a_torn_line_spoils_only_itself(agent, pos, log_file):
    agent.hits_errcheck()
    add(log_file, '{"v":1,"ts":"2026-03-0')
    agent.stop()
    agent.hits_errcheck()
    assert pos.confidence("lint-errcheck") == 0.503
    assert "skipped 1 line of torn or invalid JSON" in pos("status")


def test_productionos_lines_are_used_where_they_can_be(agent, pos, log_file):
    for day in (2, 3, 4):
        ts = f"2026-03-0{day}T10:00:00Z"
        add(log_file, json.dumps({"event": "security_edit", "ts": ts, "file": "auth.py", "project": "app"}) + "\n")
        add(log_file, json.dumps({"event": "security_edit", "ts": ts, "file": "crypto.py", "project": "else"}) + "\n")
        for name in ("a.proto", "a.ts"):
            add(log_file, json.dumps({"event": "edit", "ts": ts, "file": str(agent.root / name)}) + "\n")
        add(log_file, f'{{"event":"bash","ts":"{ts}","cmd":"echo "broken""}}\n')
    agent.begin()
    agent.edits("auth.py")
    found = {name: item["observations"] for name, item in pos.instincts(day="2026-03-04").items()}
    assert (found["security-auth"], found["together-proto-and-ts"]) == (3, 3)
    assert "security-crypto" not in found
    assert pos("export", day="2026-03-04").count("Session-ID") == 1


def test_the_log_stops_growing_and_only_our_lines_are_dropped(agent, pos, log_file, monkeypatch):
    monkeypatch.setattr(log, "ROTATE_BYTES", 1500)
    theirs = [f'{{"event":"bash","cmd":"echo "{n}""}}' if n % 2 else f'{{"event":"skill","n":{n}}}' for n in range(14)]
    daily = log_file.with_name("session-2026-03-02.json")
    daily.write_text("{}")
    for line in theirs:
        add(log_file, f"{line}\n")
        agent.hits_errcheck()
    lines = [line for file in log_file.parent.glob("*.jsonl") for line in file.read_text().splitlines()]
    assert sorted(line for line in lines if '"v":1' not in line) == sorted(theirs)
    assert len(lines) - len(theirs) <= 18
    assert (pos.instincts()["lint-errcheck"]["observations"], daily.read_text()) == (14, "{}")


def test_a_line_written_to_the_log_as_it_rotates_is_read(agent, pos, log_file, monkeypatch):
    monkeypatch.setattr(log, "ROTATE_BYTES", 1)
    with log_file.open("a") as late:
        agent.hits_errcheck()
        (rotated,) = log_file.parent.iterdir()
        late.write(rotated.read_text().replace(agent.session, "late"))
    assert pos.confidence("lint-errcheck") == 0.503


def test_a_log_that_someone_trimmed_or_replaced_is_not_counted_again(agent, pos, log_file):
    agent.hits_errcheck(2)
    log_file.write_text("".join(log_file.read_text().splitlines(keepends=True)[2:]))
    agent.hits_errcheck()
    assert pos.confidence("lint-errcheck") == 0.65


@pytest.mark.parametrize(
    "text", ['{"auto_learn": false}', '\ufeff{"auto_learn": "false"}\r\n', '{"auto_learn": false,}']
)
def test_learning_can_be_turned_off(agent, pos, home, text):
    agent.hits_errcheck(3)
    (home / "config").mkdir()
    (home / "config/settings.json").write_text(text, "utf-8")
    before = (home / "analytics/skill-usage.jsonl").read_bytes()
    agent.hits_errcheck()
    assert "errcheck [3]" in agent.start()
    assert (home / "analytics/skill-usage.jsonl").read_bytes() == before
    assert "Learning:   off" in pos("status")


def test_status_says_why_nothing_is_learned(agent, pos):
    assert "no session is recorded here" in pos("status")
    agent.hits_errcheck()
    assert "Last call:  2026-03-02T09:00:03Z" in pos("status")
    assert "evidence from 1 session" in pos("status")
    agent.hits_errcheck(2)
    assert "Not yet" not in pos("status")


def test_damaged_state_loses_no_instinct(agent, pos, home):
    agent.hits_errcheck(3)
    for file in [home / "instincts/ledger.sqlite3", *(home / "instincts/cache").rglob("*")]:
        if file.is_file():
            file.write_bytes(b"junk" * 1000)
    agent.hits_errcheck()
    assert (pos.confidence("lint-errcheck"), pos("export").count("Session-ID")) == (0.753, 4)
    assert "ledger was damaged" in pos("status")


def test_a_ledger_from_a_later_release_is_left_alone(agent, pos, home):
    agent.hits_errcheck(3)
    with closing(sqlite3.connect(home / "instincts/ledger.sqlite3")) as connection:
        connection.execute("PRAGMA user_version = 3")
    pos("list", status=2)
    assert "upgrade" in pos.errors
    assert "errcheck" in agent.start()


def test_a_full_disk_blocks_nothing_and_loses_only_what_could_not_be_written(agent, pos, installed):
    def no_space():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))

    agent.hits_errcheck(3)
    agent.begin()
    agent.fails("make lint", ERRCHECK)
    healthy, agent.send = agent.send, lambda payload: installed(payload, preexec_fn=no_space)
    agent.stop()
    agent.begin()
    assert "errcheck [3]" in agent.start()
    assert "errcheck" in agent.fails("make lint", ERRCHECK)
    command = [sys.executable, "-B", "-m", "aggregator.instincts", "status"]
    assert b"cannot be updated" in subprocess.run(command, capture_output=True, preexec_fn=no_space, cwd=ROOT).stdout
    agent.send = healthy
    agent.hits_errcheck()
    assert pos.instincts()["lint-errcheck"]["observations"] == 5


def test_fifty_hooks_and_their_stops_at_once_leave_exact_counts(agent, pos, commands, log_file, tmp_path):
    script, running = recorder(agent.root), []
    for n in range(50):
        script.begin(0)
        script.fails("make lint", ERRCHECK)
        script.stop()
        write_lines(tmp_path / f"call{n}", script.sent[-2:-1])
        write_lines(tmp_path / f"stop{n}", script.sent[-1:])
        line = f"({commands['PostToolUseFailure']}) < call{n}; ({commands['Stop']}) < stop{n}"
        running.append(subprocess.Popen(line, shell=True, stdout=subprocess.DEVNULL))
    assert [process.wait() for process in running] == [0] * 50
    assert len({json.loads(line)["session"] for line in log_file.read_text().split("\n") if line}) == 50
    assert pos.instincts()["lint-errcheck"]["observations"] == 50
    assert "Hook error" not in pos("status")


def test_a_stop_does_not_queue_behind_another(agent, pos):
    with ledger.opened(0):
        agent.hits_errcheck()
        assert folders.names(agent.id) == []
    assert pos.confidence("lint-errcheck") == 0.295


KILLER = """
import os, sys
from aggregator.instincts import hook
from aggregator.instincts.store import ledger
from aggregator.instincts.store import folders
owner, name = {"write": (folders, "write"), "standing": (ledger.Ledger, "save_standing"),
    "sessions": (ledger.Ledger, "save_session"), "rename": (os, "replace")}[sys.argv[1]]
real = getattr(owner, name)
def then_die(*arguments):
    real(*arguments)
    os.kill(os.getpid(), 9)
setattr(owner, name, then_die)
hook.main()
"""


@pytest.mark.parametrize("after", ["sessions", "standing", "rename", "write"])
def test_a_kill_in_mid_write_leaves_no_lock_and_exact_counts(agent, pos, after):
    agent.hits_errcheck(2)
    for _ in range(2):
        agent.begin()
        agent.fails("make lint", ERRCHECK)
        stop = json.dumps(agent.payload("Stop")).encode()
        assert subprocess.run([sys.executable, "-c", KILLER, after], input=stop, cwd=ROOT).returncode == -9
    agent.hits_errcheck()
    assert folders.read(agent.id, "lint-errcheck").meta["observations"] == 5
    assert pos.confidence("lint-errcheck") == 0.826


def test_a_gbk_locale_changes_nothing(installed, place, tmp_path):
    env = os.environ | {"LC_ALL": "zh_CN.GBK", "PYTHONIOENCODING": "gbk", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    agent = Agent(tmp_path / "app", lambda payload: installed(payload, env=env))
    place("规则", "---\nconfidence: 0.7\n---\n## Pattern\n先连接 VPN 🚀\n")
    agent.begin()
    agent.fails("make lint # 检查 🚀", f"✖ 错误\n{ERRCHECK}")
    assert "先连接 VPN 🚀" in agent.start()
    command = [sys.executable, "-m", "aggregator.instincts", "list", "--project", str(agent.root)]
    listed = subprocess.run(command, env=env, capture_output=True, check=True, cwd=ROOT).stdout.decode()
    assert "先连接 VPN 🚀" in listed
    assert "lint-errcheck" in listed


def test_the_tool_hook_imports_nothing_heavy(agent):
    program = (
        "import sys;sys.path.append(sys.argv[1]);from aggregator.instincts import hook;hook.run();print(*sys.modules)"
    )
    payload = {"hook_event_name": "PostToolUseFailure", "tool_name": "Bash", "tool_input": {"command": "make lint"}}
    data = json.dumps(payload | {"error": ERRCHECK})
    done = subprocess.run([sys.executable, "-I", "-S", "-c", program, ROOT], input=data, capture_output=True, text=True)
    loaded = set(done.stdout.split())
    assert "aggregator.instincts.capture.signatures" in loaded
    assert loaded.isdisjoint({"typing", "pathlib", "dataclasses", "hashlib", "sqlite3", "datetime", "contextlib"})
