"""Instinct files as people edit them, and the commands that change them."""

import codecs
import json
import shutil
from pathlib import Path

import pytest

from aggregator.instincts import cli
from aggregator.instincts.store import folders
from tests.instincts.support import ERRCHECK, Agent, instinct_text, write_lines

CLEAN = instinct_text(pattern="Déploiement needs the VPN.")


def test_what_people_write_survives_updates(agent, pos):
    agent.hits_errcheck(2)
    file = folders.file(agent.id, "lint-errcheck")
    text = file.read_text().replace("confidence: 0.503", "# ours\nowner: {team: core}\nconfidence: 0.503  # rising")
    text = text.replace("Check every returned error,", "Use must() here,").replace(
        "state.go\n", "state.go (rushed)\n", 1
    )
    notes = "\n## Notes\n```\n## Evidence\n---\n```\n你好\n"
    file.write_text(text.replace("\n\n## Pattern\n", "\nPreamble.\n\n## Pattern\nSee the wiki.\n") + notes, "utf-8")
    agent.hits_errcheck(6)
    after = file.read_text("utf-8")
    kept = ("# ours\nowner: {team: core}\nconfidence: 0.939  # rising", "Preamble.\n\n## Pattern\nSee the wiki.\n`make")
    assert [part for part in (*kept, "(rushed)", "Use must() here,") if part not in after] == []
    assert after.endswith(notes)
    assert after.count("- Session ") == 6
    assert "every returned" not in after
    assert "Use must() here," in pos("context")
    assert pos.instincts()["lint-errcheck"]["owner"] == {"team": "core"}


@pytest.mark.parametrize(
    "head", ["{name: x, confidence: 0.65, observations: 3, a: b}", " confidence: 0.65\n observations: 3\n a: b"]
)
def test_front_matter_in_another_layout_keeps_its_keys(agent, pos, place, head):
    place("lint-errcheck", f"---\n{head}\n---\nMy words.")
    agent.hits_errcheck()
    found = pos.instincts()["lint-errcheck"]
    assert (found["confidence"], found["observations"], found["a"]) == (0.753, 4, "b")
    assert "My words." in pos("show", "lint-errcheck")


def test_a_key_that_looks_like_part_of_ours_is_not_lost(agent, pos, place):
    place("lint-errcheck", instinct_text(extra="tools: []\n-odd: kept\n"))
    agent.hits_errcheck()
    assert pos.instincts()["lint-errcheck"]["-odd"] == "kept"


def test_a_confidence_set_by_hand_is_counted_on_from(agent, pos):
    agent.hits_errcheck(4)
    file = folders.file(agent.id, "lint-errcheck")
    file.write_text(file.read_text().replace("0.753", "0.1"))
    agent.hits_errcheck()
    assert pos.confidence("lint-errcheck") == 0.366


@pytest.mark.parametrize(
    "data",
    [
        codecs.BOM_UTF8 + CLEAN.encode(),
        CLEAN.encode("utf-16"),
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.replace("\n", "  \n").encode(),
        b"\n" + CLEAN.rstrip().encode(),
        CLEAN.replace("0.7", '"0.70"')
        .replace("## Pattern", "### pattern:")
        .replace("## ", "### ")
        .replace("####", "###")
        .encode(),
    ],
)
def test_a_file_as_people_save_it_reads_as_the_clean_one(pos, place, data):
    place("rule", CLEAN)
    clean = pos.instincts()
    place("rule", data)
    assert pos.instincts() == clean != {}


def test_line_ends_stay_as_they_were(agent, place):
    file = place("lint-errcheck", instinct_text().replace("\n", "\r\n"))
    agent.hits_errcheck()
    assert b"observations: 4\r\n" in file.read_bytes()
    assert b"\n" not in file.read_bytes().replace(b"\r\n", b"")


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ("", "front matter"),
        ("---\nconfidence: 0.7\n", "front matter"),
        ("---\nname: a: b\n---\n", "not YAML at line 2"),
        ("---\n- a\n---\n", "key: value"),
        (instinct_text(confidence="0,7"), "confidence is '0,7'"),
        (instinct_text(confidence=70), "confidence is 70"),
        (instinct_text(confidence=".nan"), "confidence is"),
        (instinct_text(extra="when: 2026-13-45\n"), "cannot be read"),
        (instinct_text(extra="a: &a [1]\nb: *a\n"), "alias"),
        (instinct_text(extra=f"a: {'[' * 5000}{']' * 5000}\n"), "its front matter"),
        (instinct_text(extra="format: 3\n"), "upgrade"),
        (CLEAN.encode("cp1252"), "not UTF-8"),
        (CLEAN + "x" * 300_000, "larger than"),
    ],
    ids=lambda value: str(value)[-20:],
)
def test_a_broken_file_is_named_and_left_alone_and_costs_nothing_else(agent, pos, place, data, cause):
    file = place("lint-errcheck", data)
    before = file.read_bytes()
    place("rule", CLEAN)
    agent.hits_errcheck()
    assert "VPN" in agent.start()
    assert "rule" in pos.instincts()
    assert cause in pos.errors
    assert f"{file} is skipped" in pos("status")
    assert file.read_bytes() == before


def test_a_mended_file_catches_up(agent, pos):
    agent.hits_errcheck()
    file = folders.file(agent.id, "lint-errcheck")
    good = file.read_text()
    file.write_text(good[4:])
    agent.hits_errcheck(2)
    file.write_text(good)
    assert pos.confidence("lint-errcheck") == 0.65


def test_demote_goes_down_a_band_at_a_time_and_old_evidence_does_not_undo_it(agent, pos, tmp_path):
    agent.hits_errcheck(6)
    seen = []
    for _ in range(3):
        pos("demote", "lint-errcheck")
        pos("import", write_lines(tmp_path / "again.jsonl", agent.sent))
        agent.fails("make lint", ERRCHECK)
        seen.append(pos.confidence("lint-errcheck"))
        assert "lint-errcheck" not in pos.instincts("global")
    assert seen == [0.7, 0.45, 0.2]
    agent.hits_errcheck()
    assert pos.confidence("lint-errcheck") == 0.436


def test_demoting_from_another_project_sends_it_home(agent, pos, tmp_path):
    agent.hits_errcheck(5)
    other = Agent(tmp_path / "other")
    pos("demote", "lint-errcheck", of=other, day=agent.today)
    assert (pos.confidence("lint-errcheck"), pos.instincts(of=other)) == (0.7, {})
    assert "lint-errcheck" not in pos.instincts("global")


@pytest.mark.parametrize("by_command", [True, False])
def test_what_is_forgotten_comes_back_only_through_new_sessions(agent, pos, tmp_path, by_command):
    agent.hits_errcheck(5 if by_command else 4)
    pos("forget", "lint-errcheck") if by_command else folders.file(agent.id, "lint-errcheck").unlink()
    earlier = [payload | {"session_id": f"earlier-{payload['session_id']}"} for payload in agent.sent]
    pos("import", write_lines(tmp_path / "old.jsonl", agent.sent + earlier))
    assert "errcheck" not in pos("list") + pos("export")
    agent.begin()
    assert agent.fails("make lint", ERRCHECK) == ""
    assert (pos.confidence("lint-errcheck"), pos("show", "lint-errcheck").count("- Session")) == (0.295, 1)


def test_promote_leaves_paths_and_evidence_behind(agent, pos, place):
    place("rule", instinct_text(pattern="Deploys read /srv/app/keys and conf/prod.yaml, see deploy.sh."))
    assert pos("promote", "rule") == "rule is now global.\n"
    found = pos.instincts("global")["rule"]
    assert found["pattern"] == "Deploys read a project file and a project file, see a project file."
    assert found["promoted_from"] == agent.id
    assert "Monday" not in folders.file("global", "rule").read_text()


@pytest.mark.parametrize("command", ["show", "promote", "demote", "forget"])
def test_a_name_cannot_leave_the_store(agent, pos, place, command):
    outside = place("../x", CLEAN)
    for name in ("../x", str(outside), "*"):
        assert pos(command, name, status=2) == ""
        assert pos.errors.startswith("pos-instincts: no instinct")
    assert outside.read_text("utf-8") == CLEAN


def test_list_has_this_project_first_and_narrows_on_request(agent, pos, place, capsys, monkeypatch):
    for name, scope in (("mine", None), ("shared", "global"), ("theirs", "0" * 12)):
        place(name, instinct_text(pattern="Plain \x1b[2J text"), scope)
    monkeypatch.chdir(agent.root)
    cli.main(["list", "--json"])
    assert [item["name"] for item in json.loads(capsys.readouterr().out)] == ["mine", "shared", "theirs"]
    shown = pos("list") + pos("show", "mine") + pos("context")
    assert "0.700  strong    mine: Plain" in shown
    assert "theirs" not in shown
    assert "\x1b" not in shown


def test_a_store_of_format_1_opens_whole(pos, home, tmp_path):
    """The fixture is frozen: never regenerate it. A later format adds a fixture of its own."""
    shutil.copytree(Path(__file__).with_name("store-v1"), home)
    (tmp_path / "clone/.git").mkdir(parents=True)
    (tmp_path / "clone/.git/config").write_text('[remote "origin"]\nurl = https://example.com/team/app\n')
    pos.agent = agent = Agent(tmp_path / "clone")
    agent.begin(10)
    agent.session = "after-the-upgrade"
    assert {name: (item["confidence"], item["observations"]) for name, item in pos.instincts().items()} == {
        "lint-errcheck": (0.826, 5),
        "use-make-lint": (0.826, 5),
        "error-go-undefined": (0.45, 3),
        "my-rule": (0.7, 3),
    }
    assert pos.instincts()["lint-errcheck"]["owner"] == "core"
    assert set(pos.instincts("global")) == {"lint-errcheck", "use-make-lint"}
    assert pos("export") == Path(__file__).with_name("store-v1-export.md").read_text("utf-8")
    agent.fails("make lint", f"{ERRCHECK}\na.go:1:1: too alike (dupl)")
    assert (pos.confidence("lint-errcheck"), pos.confidence("lint-dupl")) == (0.877, 0.295)
