"""That what is told is true, particular and new; sharing it; and whether it helped."""

import subprocess

import pytest

from aggregator.instincts.store import folders
from tests.instincts.support import ERRCHECK, NO_MODULE, instinct_text, play
from tests.instincts.test_upkeep import git

NEEDS_PATH = [("fails", "pytest -q", NO_MODULE), ("runs", "PYTHONPATH=src pytest -q")]
NO_PYTHON = [("fails", "python a.py", "bash: python: command not found"), ("runs", "python3 a.py")]
PYTEST = "error-python-modulenotfounderror-pytest"
MD013 = "a.md:7:101 error MD013/line-length Line length\na.md:9 error MD059/descriptive-link-text Link text"


def test_a_count_is_a_command_s_own_only_if_every_session_ran_that(agent, pos):
    for command in ("make seed", "make seed", "npm run serve"):
        play(agent, [("fails", command, "Error: SHOP_URL is not set"), ("fails", f"{command}:lint", ERRCHECK)], 1)
    assert "- Commands such as `make seed` and `npm run serve` fail because `SHOP_URL` is not set. [3]" in pos(
        "context"
    )
    assert pos.instincts()["lint-errcheck"]["pattern"].startswith("Commands such as `make seed:lint` and")


@pytest.mark.parametrize(
    ("output", "is_the_cause"),
    [
        ("[mail] Sending is switched off (MAIL_KEY not set)\nstep 4 went wrong", False),
        ("MAIL_KEY is not set; using the console", False),
        ("INFO MAIL_KEY not set\nport 8100 is taken", False),
        ("Missing MAIL_KEY, falling back to a stub\nError: no such table", False),
        ("MAIL_KEY is not set", True),
        ("starting\nMAIL_KEY is not set\nSet it in .env\nmake: *** [seed] Error 1", True),
        ("Error: MAIL_KEY is not set\n    at main (a.js:1)\nNode.js v22", True),
    ],
)
def test_a_start_up_notice_is_no_cause(agent, pos, output, is_the_cause):
    play(agent, [("fails", "make seed", output)])
    assert ("MAIL_KEY" in pos("context")) == is_the_cause


@pytest.mark.parametrize(
    ("start", "told"), [("", "cd api && make gen"), ("api", "make gen"), ("web", "cd ../api && make gen")]
)
def test_a_fix_runs_from_where_the_session_starts(agent, start, told):
    git(agent.root, "init")
    (agent.root / start).mkdir(exist_ok=True)
    play(agent, [("fails", "make gen", "error: no schema"), ("runs", "cd api && make gen")])
    assert f"Use `{told}`" in agent.event("SessionStart", source="startup", cwd=str(agent.root / start))


def test_no_line_advises_what_another_says_fails(agent, pos):
    play(agent, [("runs", "npm run lint"), ("fails", "mypy", "bash: mypy: command not found"), ("runs", "uv run mypy")])
    assert "npm run lint" in pos("context")
    assert "Use `uv run mypy`" in pos("context")
    play(agent, [("fails", f"{program} -V", f"bash: {program}: command not found") for program in ("npm", "uv")])
    assert "`uv` is not found" in pos("context")
    assert [line for line in pos("context").splitlines() if " run " in line] == []


@pytest.mark.parametrize(
    ("error", "line"),
    [
        ("An unexpected parameter `filename` was provided", "The Grep tool has no parameter `filename`"),
        ("The required parameter `pattern` is missing", "The Grep tool refuses a call without the parameter `pattern`"),
        ("The parameter `-A` type is expected", ""),
        ("The parameter `head_limit` type is expected as `number`", "wrong type for the parameter `head_limit`"),
    ],
)
def test_a_wrong_parameter_is_told_and_hinted(agent, pos, error, line):
    for _ in agent.sessions(3):
        hint = agent.tool("Grep", {}, "PostToolUseFailure", error=f"InputValidationError: Grep failed:\n{error}")
    assert line in pos("context")
    assert line in hint
    assert bool(pos("context")) == bool(line)


@pytest.mark.parametrize(
    ("files", "place"),
    [
        (["notes/plans/a.md", "notes/plans/b.md", "notes/plans/old/c.md"], "files in `notes/plans/`"),
        (["CHANGELOG.md"] * 3, "`CHANGELOG.md`"),
        (["a/x.md", "b/x.md", "c/x.md"], "some files"),
    ],
)
def test_a_hook_that_refuses_writes_is_told_with_their_place(agent, pos, files, place):
    for n in agent.sessions(3):
        given = {"file_path": str(agent.root / files[n]), "content": "x"}
        hint = agent.tool("Write", given, "PostToolUseFailure", error="PreToolUse:Write hook error: [a.py]: No.")
    line = f"Writing to {place} has been blocked by a hook. Do what its message asks."
    assert pos("context").splitlines()[3:] == [f"- {line} [3]"]
    assert line in hint


@pytest.mark.parametrize(
    ("output", "label"),
    [
        ("a.css\n  3:5  ✖  Unexpected empty block  block-no-empty", "block-no-empty"),
        ("./a.yml\n  3:81      error    line too long (90 > 80 characters)  (line-length)", "line-length"),
        ("a.py:1:1: DTZ003 `utcnow()` used", "DTZ003 (naive datetimes)"),
        ("Dockerfile:3 DL3008 warning: Pin versions", "DL3008"),
        ("a.sql:3:1: error AB123 Select has a star [no-select-star]", "AB123 (no-select-star)"),
    ],
)
def test_a_rule_is_told_with_the_name_that_its_tool_prints(agent, pos, output, label):
    play(agent, [("fails", "make lint", output)])
    assert f"- {label} [3]" in pos("context")


def test_each_rule_is_exported_with_advice_of_its_own_and_a_failure_with_no_filler(agent, pos):
    play(agent, [("fails", "npx markdownlint-cli2", MD013), ("fails", "make seed", "Error: SHOP_URL is not set")])
    assert "also MD059 (descriptive-link-text) [3]" in pos("context")
    entries = {entry.partition("Pattern-Key: ")[2].split()[0]: entry for entry in pos("export").split("---")[:-1]}
    assert "Action\nKeep lines of Markdown within the configured length.\n" in entries["lint.md013"]
    assert "Keep to MD059 (descriptive-link-text)." in entries["lint.md059"]
    assert "MD013" not in entries["lint.md059"]
    assert "Suggested" not in entries["error.unset_shop_url"]


@pytest.mark.parametrize(
    ("script", "rule", "other", "told"),
    [
        (NEEDS_PATH, "Run `PYTHONPATH=src pytest -q`.", "Run `pytest`.", "PYTHONPATH"),
        (NEEDS_PATH, "Set PYTHONPATH=src when you run pytest.", "Set PYTHONPATH=src for mypy.", "PYTHONPATH"),
        ([("runs", "pnpm run test")], "```sh\npnpm test  # all\n```", "Run `pnpm test:unit`.", "pnpm"),
        ([("fails", "make lint", ERRCHECK)], "Keep errcheck happy.", "Check your work.", "errcheck"),
        ([("fails", "make a", "Error: A_URL is not set")], "Export A_URL first.", "Export DATA_URL.", "A_URL"),
        ([("creates", "src/a.test.ts")], "Tests go next to the code.", "Write tests.", "beside"),
    ],
)
def test_what_the_instructions_say_is_left_out(agent, pos, script, rule, other, told):
    play(agent, script)
    for text in (other, rule, other):
        (agent.root / "AGENTS.md").write_text(f"# Rules\n\n{text}\n")
        assert (told in pos("context")) == (text == other)


@pytest.mark.parametrize("hour", ["00", "23"])
def test_a_day_that_is_given_means_the_same_at_any_hour(agent, pos, hour, monkeypatch):
    play(agent, NEEDS_PATH)
    (agent.root / "AGENTS.md").write_text("- Run `PYTHONPATH=src pytest`.\n")
    monkeypatch.setattr("aggregator.instincts.capture.home.timestamp", lambda: f"2026-12-01T{hour}:30:00.000Z")
    assert pos("context") == ""


def test_a_rule_is_told_again_once_it_is_broken(agent, pos):
    play(agent, NEEDS_PATH)
    (agent.root / "CLAUDE.md").write_text("- Run `PYTHONPATH=src pytest`.\n")
    agent.begin()
    assert agent.start() == ""
    play(agent, NEEDS_PATH[1:], 1)
    assert agent.start() == ""
    play(agent, NEEDS_PATH, 1)
    assert "PYTHONPATH=src pytest`. [4]" in agent.start()


def test_a_habit_that_the_instructions_have_is_told_again_only_while_sessions_pass_it_over(agent, pos):
    play(agent, [("runs", "make test")], 9)
    (agent.root / "CLAUDE.md").write_text("- Run `make test`.\n")
    told = [pos("context")]
    for command in ("npx jest", "npx jest", "make test"):
        play(agent, [("runs", command)], 1)
        told.append(pos("context"))
    assert ["make test" in text for text in told] == [False, False, True, False]


@pytest.mark.parametrize(("day", "is_told"), [("2026-03-01", True), ("2026-03-20", False)])
def test_git_says_when_a_rule_was_written(agent, pos, day, is_told):
    git(agent.root, "init")
    (agent.root / "CLAUDE.md").write_text("- Run `PYTHONPATH=src pytest`.\n")
    git(agent.root, "add", "-A")
    git(agent.root, "commit", "-m", "Rules", "--date", f"{day}T12:00:00Z")
    play(agent, NEEDS_PATH)
    assert bool(pos("context", day="2026-03-25")) == is_told


def test_a_rule_that_this_agent_does_not_read_is_told(agent, pos):
    play(agent, NEEDS_PATH)
    (agent.root / "GEMINI.md").write_text("- Run `PYTHONPATH=src pytest`.\n")
    agent.begin()
    assert "PYTHONPATH" in agent.start()


def share(agent, pos, *arguments):
    git(agent.root, "init")
    (agent.root / "AGENTS.md").write_text("# Rules\n")
    patch = pos("share", *arguments)
    subprocess.run(["git", "apply"], input=patch, text=True, cwd=agent.root, check=True)
    return [file.read_text() for file in agent.root.glob(".learning-aggregator/checks/*.yml")]


def test_sharing_writes_the_rule_and_a_check_that_stops_no_command_that_passed(agent, pos):
    play(agent, NO_PYTHON)
    (check,) = share(agent, pos, "error-not-found-python")
    assert "would have stopped 3 of 6 recorded commands, of which 0 had passed" in pos.errors
    assert "program: python\n" in check
    assert "blocking" not in check
    assert "`python` is not found. Use `python3`." in (agent.root / "AGENTS.md").read_text()
    assert pos("context") == ""
    assert pos("share", "error-not-found-python") == ""
    assert "already" in pos.errors


@pytest.mark.parametrize("options", [(), ("--with-check",)])
def test_a_check_that_would_stop_good_commands_is_only_offered(agent, pos, options):
    play(agent, NEEDS_PATH)
    assert len(share(agent, pos, PYTEST, *options)) == len(options)
    assert "would have stopped 6 of 6 recorded commands, of which 3 had passed" in pos.errors


def test_a_check_against_an_option_has_it_as_it_was_typed(agent, pos):
    play(agent, [("fails", "pytest --timeout=3", "error: unrecognized arguments: --timeout=3"), ("runs", "pytest")])
    (check,) = share(agent, pos, "error-option-timeout-pytest")
    assert "- --timeout=3" in check
    assert "would have stopped 3 of 6" in pos.errors


def test_a_command_that_only_needs_a_step_before_it_gets_no_check(agent, pos):
    play(agent, [NEEDS_PATH[0], ("runs", "uv sync"), ("runs", "pytest -q")])
    assert share(agent, pos, PYTEST) == []
    assert "check" not in pos.errors


def test_status_says_whether_it_helped(agent, pos):
    play(agent, [("runs", "ls")], 1)
    play(agent, NEEDS_PATH, 4)
    play(agent, [("start",), NEEDS_PATH[1]], 4)
    play(agent, [("start",), *NEEDS_PATH], 1)
    play(agent, [("start",)], 2)
    line = f"{PYTEST}: met in 4 of 5 sessions (80%) before it was first told, and in 1 of 5 sessions (20%) since"
    assert line in pos("status")


def test_a_session_s_start_reads_only_the_files_that_changed(agent, place, monkeypatch):
    files = [place(f"rule-{n}", instinct_text(pattern=f"Rule {n} holds.")) for n in range(30)]
    agent.start()
    read, real = [], folders.read
    monkeypatch.setattr(folders, "read", lambda scope, name: read.append(name) or real(scope, name))
    files[7].write_text(instinct_text(confidence=0.9, pattern="Rule seven is new."))
    files[0].unlink()
    text = agent.start()
    assert (read, "Rule seven is new." in text, "Rule 0 " in text) == (["rule-7"], True, False)
