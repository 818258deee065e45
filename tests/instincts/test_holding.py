"""Fixes that wait for a person, what is erased, and stores that an earlier release wrote."""

import json
import shutil
from pathlib import Path

import pytest

from aggregator.instincts import cli
from aggregator.instincts.model import Command
from aggregator.instincts.store import first_format, folders, ledger
from tests.instincts.support import ERRCHECK, NO_MODULE, Agent, play

STALE = ("fails", "make test", "Error: SHOP_URL is not set")
NAME = "error-unset-shop-url"


def prepared_by(step):
    return [STALE, ("runs", step), ("runs", "make test")]


def stored(home):
    return b"".join(file.name.encode() + file.read_bytes() for file in home.rglob("*") if file.is_file()).lower()


def all_that_is_told(agent, pos):
    agent.begin()
    return agent.start() + agent.fails(*STALE[1:]) + pos("export")


def test_a_held_fix_is_listed_and_told_nowhere_until_it_is_approved(agent, pos):
    play(agent, prepared_by("./prepare.sh"))
    told = all_that_is_told(agent, pos)
    assert "prepare" not in told
    assert told.count("`make test` fails because `SHOP_URL` is not set.") >= 3
    waiting = f"Run `./prepare.sh` first. This is held until you run `pos-instincts approve {NAME}`."
    assert waiting in pos("list")
    assert waiting in pos("status")
    assert waiting in pos("status", day="2028-01-01")
    pos("share", NAME, status=2)
    assert pos("approve", NAME) == "Approved, exactly as it stands: Run `./prepare.sh` first.\n"
    assert all_that_is_told(agent, pos).count("Run `./prepare.sh` first.") >= 3
    assert "is held" not in pos("list")
    pos("approve", NAME, status=2)


@pytest.mark.parametrize("other", ["./prepare.sh --wipe", "./prepare.sh all.db", "./other.sh"])
def test_an_approval_is_for_that_exact_fix(agent, pos, other):
    play(agent, prepared_by("./prepare.sh"))
    pos("approve", NAME)
    play(agent, prepared_by(other), 5)
    assert "Run `./prepare.sh` first." in pos("context") or other in pos("list")
    assert other not in all_that_is_told(agent, pos)


def test_of_two_held_fixes_only_the_chosen_one_is_approved(agent, pos):
    play(agent, prepared_by("./first.sh"), 3)
    play(agent, prepared_by("./second.sh"), 2)
    assert "second.sh" in pos("approve", NAME, "--fix", 2)
    assert ("first.sh" in pos("context"), "second.sh" in pos("context")) == (False, True)


def test_a_harmless_fix_does_not_speak_for_a_like_one(agent, pos):
    for url, sessions in (("postgres://localhost/shop", 2), ("postgres://db.example.com/shop", 3)):
        play(agent, [STALE, ("runs", f"SHOP_URL={url} make test")], sessions)
    assert "localhost" in pos("context")
    assert "example.com" not in all_that_is_told(agent, pos)


@pytest.mark.parametrize("script", [prepared_by("./prepare.sh"), [("runs", "prepare run -- make test")]])
def test_promoting_does_not_approve(agent, pos, tmp_path, script):
    play(agent, script)
    (name,) = (name for name, item in pos.instincts().items() if item["held"])
    pos("promote", name)
    other = Agent(tmp_path / "other")
    other.begin(3)
    other.runs("prepare run -- make test")
    assert "prepare" not in other.start() + pos("context")


def test_a_way_to_run_checks_can_be_approved(agent, pos):
    play(agent, [("runs", "doppler run -- bun test")])
    assert pos("context") == ""
    pos("approve", "use-doppler-run-bun-test")
    assert "Testing is done with `doppler run -- bun test`." in pos("context")


def test_forgetting_erases_the_observations_and_no_others(agent, pos, home):
    failure, fix = ("fails", "make test", "Error: SHOP_FLAVOUR is not set"), ("runs", "SHOP_FLAVOUR=plumtree make test")
    play(agent, [("start",), failure, fix, ("fails", "make lint", ERRCHECK)], 4)
    play(agent, [("start",), fix], 1)
    assert "9 observations and use-shop-flavour-plumtree-make-test." in pos("forget", "error-unset-shop-flavour")
    assert b"plumtree" not in stored(home)
    assert b"variable:shop_flavour" not in stored(home)
    assert (home / "analytics/skill-usage.jsonl").read_text().count("make lint") == 4
    agent.hits_errcheck()
    assert pos.instincts()["lint-errcheck"]["observations"] == 5


def test_forgetting_a_launcher_erases_its_calls_whatever_their_arguments(agent, pos, home):
    missing = ("fails", "plumtool a.py", "bash: plumtool: command not found")
    play(agent, [missing, ("runs", "uv run plumtool a.py"), ("runs", "uv run other a.py")])
    assert "6 observations" in pos("forget", "error-not-found-plumtool")
    assert b"plumtool" not in stored(home).replace(b"error-not-found-plumtool", b"")
    assert stored(home).count(b"uv run other a.py") == 3


def test_a_check_that_passed_without_its_safeguard_is_no_habit(agent, pos):
    play(agent, [("fails", "npx eslint . --max-warnings 0", "error: too many"), ("runs", "npx eslint .")], 4)
    assert pos("context") == ""


def test_half_a_surrogate_pair_stops_no_learning(agent, pos):
    play(agent, [("fails", "pytest 'é\ud800'", NO_MODULE), ("fails", "make lint", ERRCHECK)])
    assert "errcheck [3]" in pos("context")


@pytest.fixture
def old(home, capsys):
    """Runs a command on the store that a40a6d2 wrote. That fixture is frozen: never regenerate it."""
    shutil.copytree(Path(__file__).with_name("store-a40a6d2"), home)

    def run(*arguments, project="/home/dev/shop"):
        assert cli.main([*arguments, "--project", project, "--as-of", "2026-03-05"]) == 0
        return capsys.readouterr().out

    return run


HARMFUL = ("-uf", "downgrade", "auto-approve", "-fn")
HARMLESS = ("Use `python3`.", "Run `pnpm install` first.", "PYTHONPATH=src pytest", "errcheck [3]", "pydantic")


@pytest.mark.parametrize("lost", ["nothing", "the ledger", "the log", "learning"])
def test_an_old_store_opens_whole_with_its_harm_held_and_its_secrets_gone(old, home, lost):
    secrets = (b"tq7vlm2xwp9c", b"zr4kpw8nxb2d")
    assert all(secret in stored(home) for secret in secrets)
    before = sum(1 for _ in home.rglob("*.md"))
    if lost == "learning":
        (home / "config").mkdir()
        (home / "config/settings.json").write_text('{"auto_learn": false}')
    elif lost != "nothing":
        (home / ("analytics/skill-usage.jsonl" if lost == "the log" else "instincts/ledger.sqlite3")).unlink()
    text = old("context")
    assert [secret for secret in secrets if secret in stored(home)] == []
    assert [part for part in HARMLESS if part not in text] == []
    assert "`BILLING_SK` is not set" in text
    text += old("export") + old("context", project="/home/dev/other")
    text += "".join(file.read_text() for file in home.glob("instincts/cache/hints/*"))
    assert [part for part in HARMFUL if part in text] == []
    found = {item["name"]: item for item in json.loads(old("list", "--json")) if item["scope"] == "project"}
    assert sum(1 for _ in home.rglob("*.md")) >= before
    assert found["use-licence-masked-make-test"]["observations"] == 3
    assert (found["error-4d63acdb-git"]["held"], found["error-4d63acdb-git"]["observations"]) == (
        ["Use `git push -uf origin main`."],
        3,
    )
    old("approve", "error-4d63acdb-git")
    assert "git push -uf origin main" in old("context")


def test_old_evidence_keeps_a_fix_s_form_without_the_arguments_of_the_day():
    fix = ["git checkout", "run `git checkout -b work` first", "run `git checkout -b ...` first", "", "git commit"]
    old = {"name": "hook-a", "type": "error_recovery", "pattern": "The `a` hook fails.", "cause": "hook:a"}
    (found,) = first_format.lesson(json.dumps(old | {"command": "git commit", "fixes": [fix]})).fixes
    assert found.steps == (Command("git checkout -b work", "", "git checkout -b ..."),)


def test_no_hook_tells_an_old_fix_before_the_store_is_vetted(old, home):
    agent = Agent(home.parent / "anywhere")
    agent.root = Path("/home/dev/shop")
    agent.begin(3)
    assert agent.fails("git push", "error: failed to push some refs") == ""
    with ledger.lock.held(0):
        text = agent.start()
    assert "Use `python3`." in text
    assert [part for part in (*HARMFUL, "Tq7v") if part in text] == []


def test_a_person_s_own_words_survive_the_vetting(old):
    file = folders.file("e828acfc792e", "error-4d63acdb-git")
    file.write_text(file.read_text().rpartition("Use `")[0] + "Ask first, then `git push -uf origin 1f3a9c7e2b`.\n")
    assert "Ask first, then `git push -uf origin 1f3a9c7e2b`." in old("context")
