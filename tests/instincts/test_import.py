import codecs
import json
import os
import random
from pathlib import Path

import pytest

from aggregator.instincts import importer
from aggregator.instincts.learning import session
from tests.instincts.support import ERRCHECK, UNDEFINED, Agent, recorder, transcript, write_lines

TRACE = Path(__file__).parents[3] / "shared/traces/go-cli.jsonl"


@pytest.fixture
def recorded(agent):
    past = recorder(agent.root)
    past.hits_errcheck(3)
    return past.sent


def snapshot(home):
    return {file: file.read_bytes() for pattern in ("*.md", "*.jsonl") for file in home.rglob(pattern)}


def test_twice_is_the_same_as_once_in_either_form(pos, home, recorded, tmp_path):
    assert (
        pos("import", write_lines(tmp_path / "t.jsonl", transcript(recorded)))
        == "Learned from 9 tool calls in 3 sessions.\n"
    )
    assert pos.confidence("lint-errcheck") == 0.65
    once = snapshot(home)
    assert "18 known already" in pos("import", tmp_path / "t.jsonl", write_lines(tmp_path / "p.jsonl", recorded))
    assert snapshot(home) == once


def test_a_session_seen_live_or_forked_is_not_counted_again(agent, pos, tmp_path):
    agent.hits_errcheck(2)
    rows = list(transcript(agent.sent))
    pos("import", write_lines(tmp_path / "t.jsonl", rows + [row | {"sessionId": "fork"} for row in rows]))
    assert pos.confidence("lint-errcheck") == 0.503


def test_a_session_too_long_to_remember_each_call_is_still_not_read_twice(pos, recorded, tmp_path, monkeypatch):
    monkeypatch.setattr(session, "_RECENT_CALLS", 1)
    pos("import", write_lines(tmp_path / "p.jsonl", recorded))
    assert "from 0 tool calls" in pos("import", tmp_path / "p.jsonl")


def test_turn_by_turn_gives_what_one_import_gives(agent, pos, tmp_path, monkeypatch):
    chance = random.Random(5)
    actions = [
        lambda: agent.fails("make lint", ERRCHECK),
        lambda: agent.fails("go build", UNDEFINED),
        lambda: agent.runs(chance.choice(["make fmt && make lint", "make lint", "go build", "make test"])),
        lambda: agent.edits(chance.choice(["a.go", "a_test.go", "a.md"])),
        agent.stop,
    ]
    # A hint would keep a habit from counting, which a recording knows nothing of.
    monkeypatch.setattr("aggregator.instincts.hook.hints_for", lambda *_: {})
    for _ in agent.sessions(8):
        for action in chance.choices(actions, [1, 1, 4, 3, 1], k=25):
            action()
    live = {name: (item["confidence"], item["observations"]) for name, item in pos.instincts().items()}
    monkeypatch.setenv("PRODUCTIONOS_HOME", str(tmp_path / "second"))
    pos("import", write_lines(tmp_path / "p.jsonl", agent.sent))
    assert {name: (item["confidence"], item["observations"]) for name, item in pos.instincts().items()} == live
    assert len(live) > 5


@pytest.mark.parametrize(
    "change",
    [
        lambda text: codecs.BOM_UTF8 + text.encode(),
        lambda text: text.encode("utf-16"),
        lambda text: text.replace("\n", "\r\n\r\n").encode(),
        lambda text: text.rstrip().encode().replace(b"0 issues", b"\xe9"),
        lambda text: text.replace('Z"', '+00:00"').encode(),
        lambda text: "".join(reversed(text.splitlines(keepends=True))).encode(),
    ],
)
def test_a_file_as_people_save_it(pos, recorded, tmp_path, change):
    file = write_lines(tmp_path / "p.jsonl", recorded)
    file.write_bytes(change(file.read_text()))
    pos("import", file)
    assert pos.errors == ""
    assert pos("show", "lint-errcheck").count("then passed after an edit to state.go") == 3


def test_bad_lines_are_skipped_and_named(pos, recorded, tmp_path):
    file = write_lines(tmp_path / "p.jsonl", [recorded[0], [1], *recorded[1:]])
    file.write_text(file.read_text() + '{"torn": ')
    pos("import", file)
    assert pos.errors == f"pos-instincts: {file}: skipped 2 of its lines; line 2 is not one JSON object\n"
    assert pos.confidence("lint-errcheck") == 0.65


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (None, "No such file"),
        ("[\n  {}\n]", "line 1 is not one JSON object"),
        ('{"hook_event_name": "Stop", "session_id": "s", "timestamp": "03/04/2026"}', "has no timestamp"),
        ('{"hook_event_name": "posttooluse", "tool_name": "Bash"}', "hook_event_name is not"),
        ("x" * 5000, "longer than"),
    ],
    ids=range(5),
)
def test_an_unusable_file_is_named_and_costs_no_other(pos, recorded, tmp_path, monkeypatch, text, cause):
    monkeypatch.setattr(importer, "LINE_CHARS", 4000)
    if text:
        (tmp_path / "bad").write_text(text)
    for others, status in (([], 2), ([write_lines(tmp_path / "p.jsonl", recorded)], 0)):
        pos("import", tmp_path / "bad", *others, status=status)
        assert cause in pos.errors
        assert pos.errors.count("\n") == 1
    assert pos.confidence("lint-errcheck") == 0.65


def test_sessions_stay_with_their_projects(pos, recorded, tmp_path):
    other = recorder(tmp_path / "other")
    other.hits_errcheck()
    pos("import", write_lines(tmp_path / "p.jsonl", recorded + other.sent))
    assert (pos.confidence("lint-errcheck"), pos.confidence("lint-errcheck", of=other)) == (0.65, 0.295)


def test_a_recording_from_another_machine_goes_to_the_project_named(pos, recorded, tmp_path):
    text = "".join(f"{json.dumps(row)}\n" for row in recorded).replace(str(tmp_path), "/no/such/folder")
    (tmp_path / "p.jsonl").write_text(text)
    pos("import", tmp_path / "p.jsonl")
    assert pos.confidence("lint-errcheck") == 0.65


@pytest.mark.skipif(not TRACE.exists() or os.name != "posix", reason="the recorded trace is not part of the repository")
def test_a_real_trace(pos, tmp_path):
    real = Agent(tmp_path / "cli")
    pos("import", TRACE, of=real, day="2026-02-04")
    text = pos("context", of=real, day="2026-02-04")
    assert all(word in text for word in ("errcheck", "undefined", "`mise run fmt`, then `mise run lint`"))
    assert len(text) <= 2000
