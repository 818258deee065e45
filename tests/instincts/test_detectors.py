"""Each type of instinct: sessions that must teach it, and sessions that must not."""

import random

import pytest

from tests.instincts.support import ERRCHECK, UNDEFINED, play

RECOVERIES = {
    "an edit": (
        [("fails", "go build ./...", UNDEFINED), ("edits", "a.go"), ("runs", "go build ./...")],
        "`go build` fails with `undefined`.",
        "import with its first use",
    ),
    "an edit, shown by another check": (
        [("runs", "cargo build 2>&1 | tail", "error[E0063]: missing"), ("edits", "a.rs"), ("runs", "cargo test")],
        "`cargo build` fails with `E0063`.",
        "every initializer",
    ),
    "an edit through the shell": (
        [("fails", "npx tsc", "a.ts(1,5): error TS6133: no"), ("runs", "sed -i 1d a.ts"), ("runs", "npx tsc")],
        "`npx tsc` fails on TS6133.",
        "unused variables",
    ),
}
NO_RECOVERIES = {
    "never passed": [("fails", "go build", UNDEFINED), ("edits", "a.go")],
    "something else passed": [("fails", "pytest", "1 failed"), ("edits", "a.py"), ("runs", "ruff check")],
    "fewer tests ran": [("fails", "pytest", "1 failed"), ("runs", "pytest -k other")],
    "still failing": [("fails", "go build", UNDEFINED), ("edits", "a.go"), ("runs", "go build | tail", UNDEFINED)],
    "unseen result": [("fails", "go build", UNDEFINED), ("edits", "a.go"), ("runs", "go build | grep x")],
    "no match": [("fails", "grep x a.go"), ("edits", "a.go"), ("runs", "grep x a.go")],
}


@pytest.mark.parametrize("fix", RECOVERIES)
def test_a_compile_error_that_edits_fix_is_told_with_advice(agent, pos, fix):
    script, pattern, application = RECOVERIES[fix]
    play(agent, script)
    (found,) = (item for item in pos.instincts().values() if item["type"] == "error_recovery")
    assert (found["pattern"], found["confidence"]) == (pattern, 0.65)
    assert application in found["application"]
    assert found["application"] in pos("context")


@pytest.mark.parametrize("case", NO_RECOVERIES)
def test_no_recovery(agent, pos, case):
    play(agent, NO_RECOVERIES[case])
    assert pos.emerging("error_recovery") == set()


def test_failing_tests_that_an_edit_fixes_are_counted_but_are_no_news(agent, pos):
    play(agent, [("fails", "pytest", "1 failed"), ("edits", "a.py"), ("runs", "pytest")])
    assert pos.confidence("error-tests-failed") == 0.65
    assert (pos("context"), pos("export"), agent.fails("pytest", "1 failed")) == ("", "", "")


@pytest.mark.parametrize(
    ("action", "command", "output", "pattern"),
    [
        ("fails", "make fmt && make lint", ERRCHECK, "`make lint` fails on errcheck."),
        ("fails", "ruff check .", "a.py:{n}:89: E501 Line too long (9{n} > 88)", "`ruff check` fails on E501."),
        ("runs", "npm run lint", "  {n}:5  warning  Unused  no-unused-vars", "`npm run lint` reports no-unused-vars."),
        (
            "runs",
            "cargo clippy",
            " = note: `#[warn(clippy::ptr_arg)]` on by default",
            "`cargo clippy` reports ptr_arg.",
        ),
    ],
)
def test_a_rule_raised_again_is_a_finding(agent, pos, action, command, output, pattern):
    for n in agent.sessions(3):
        getattr(agent, action)(command, output.format(n=n))
    assert pos.emerging("review_finding") == {pattern}


def test_a_compiler_s_bare_code_is_listed_and_not_told(agent, pos):
    play(agent, [("fails", "cargo build", "error[E0308]: mismatched"), ("edits", "a.rs"), ("runs", "cargo build")])
    assert (pos.confidence("error-rust-e0308"), pos("context")) == (0.65, "")


@pytest.mark.parametrize("command", ["cargo clippy", "cargo clippy 2>&1 | tail"])
def test_a_warning_is_told_only_if_sessions_put_it_right(agent, pos, command):
    old, new = (f"warning: x\n = note: `#[warn(clippy::{name})]` on by default\n" for name in ("ptr_arg", "len_zero"))
    play(agent, [("runs", command, old + new), ("edits", "a.rs"), ("runs", command, old)])
    assert ("len_zero" in pos("context"), "ptr_arg" in pos("context")) == (True, False)


@pytest.mark.parametrize(
    ("script", "told"),
    [
        ([("runs", "cd web && npx tsc --noEmit")], "Type checking is done with `cd web && npx tsc --noEmit`."),
        ([("runs", "pnpm --filter app test a.ts")], "Testing is done with `pnpm --filter app test`."),
        ([("runs", "zap test --all -v"), ("runs", "zap test --slow --all")], "Testing is done with `zap test --all`."),
        ([("fails", "make test", "1 failed")], ""),
        ([("runs", "make test | grep x")], ""),
        ([("runs", "cd /elsewhere && make test")], ""),
        ([("runs", "cargo test"), ("edits", "a.py", "", "async def run() -> None:"), ("searches",)], ""),
    ],
)
def test_a_check_is_told_only_in_a_form_that_passed_and_that_is_the_project_s_own(agent, pos, script, told):
    play(agent, script)
    assert pos("context").splitlines()[3:] == ([f"- {told}"] if told else [])


def test_different_rules_and_rules_only_read_about_are_no_finding(agent, pos):
    for n in agent.sessions(3):
        agent.fails("ruff check", f"a.py:1:1: E50{n} Something")
        agent.runs("cat lint.log", ERRCHECK)
        agent.edits("blog/author.py")
    assert pos.emerging("review_finding") == set()


def test_security_edits_are_a_finding(agent, pos):
    play(agent, [("edits", "src/authMiddleware.ts")])
    assert pos.emerging("review_finding") == {"Edits keep touching security-sensitive code (auth)."}


def test_an_order_of_checks_and_a_project_s_own_commands_are_habits(agent, pos):
    play(agent, [("searches",), ("edits", "a.py"), ("runs", "ruff format && ruff check"), ("runs", "uv run pytest")])
    assert pos.emerging("tool_usage") == {
        "Checks run in this order: `ruff format`, then `ruff check`.",
        "Checks run in this order: `ruff check`, then `uv run pytest`.",
        "Checks run in this order: `ruff format`, then `ruff check`, then `uv run pytest`.",
        "Testing is done with `uv run pytest`.",
        "The code is searched before a file is first edited.",
    }
    assert pos("context").count("ruff check") == 1


def test_checks_in_any_order_are_no_habit(agent, pos):
    chance = random.Random(3)
    for _ in agent.sessions(20):
        for command in chance.sample(["ruff format", "ruff check", "pytest", "mypy"], 4):
            agent.runs(command)
    assert pos.emerging("tool_usage") == set()


def test_what_every_agent_does_is_no_instinct(agent, pos):
    read = ("tool", "Read", {"file_path": "a.py"})
    play(agent, [("runs", "ls"), read, ("edits", "a.py"), ("runs", "pytest"), ("runs", "git status && git diff")], 6)
    assert pos.instincts() == {}


@pytest.mark.parametrize(
    ("file", "code", "pattern"),
    [
        ("a.go", 'return fmt.Errorf("open: %w", err)', "New Go code wraps errors with `fmt.Errorf` and `%w`."),
        ("a.py", "@dataclass\nclass Page:\n    size: int", "New Python code declares records with `@dataclass`."),
        (
            "a.ts",
            "const Page = z.object({})",
            "New JavaScript and TypeScript code validates data with zod's `z.object`.",
        ),
        ("a.rs", 'read(path).context("reading")', "New Rust code explains errors with `.context`."),
    ],
)
def test_a_construct_counts_when_it_is_added_and_not_when_it_is_there(agent, pos, file, code, pattern):
    play(agent, [("edits", file, code, f"{code}\n// more"), ("edits", "notes.md", "", code), ("edits", file, code, "")])
    assert pattern not in pos.emerging("code_pattern")
    play(agent, [("edits", file, "", code)])
    assert pattern in pos.emerging("code_pattern")


def test_kinds_of_file_that_change_together(agent, pos):
    for n in agent.sessions(6):
        agent.edits("api/user.proto")
        agent.edits("web/client.ts")
        agent.edits(f"other.{'abcdef'[n]}")
    assert pos.emerging("code_pattern") == {"`*.proto` and `*.ts` files change together."}


def test_kinds_that_mostly_change_apart(agent, pos):
    for n in agent.sessions(12):
        agent.edits("a.go")
        agent.edits("a.md" if n % 4 == 0 else "b.go")
    assert pos.emerging("code_pattern") == set()


def test_where_new_files_go_and_what_is_depended_on(agent, pos):
    for n in agent.sessions(3):
        agent.creates(f"src/components/Card{n}/Card.tsx")
        agent.creates(f"src/components/Card{n}/Card.test.tsx")
        agent.runs(f"pnpm add --filter web{n} zod@^3")
        agent.edits(f"crate{n}/Cargo.toml", 'version = "0.1.0"', 'version = "0.2.0"\nserde = { version = "1" }')
    assert pos.emerging("architecture_decision") == {
        "New `*.tsx` files go in `src/components/`.",
        "New `*.test.tsx` files go beside the code that they test.",
        "Dependencies are added with `pnpm add`.",
        "`zod` keeps being added as a dependency.",
        "`serde` keeps being added as a dependency.",
    }


def test_scattered_files_and_plain_installs_are_no_decision(agent, pos):
    for n in agent.sessions(4):
        agent.creates(f"src/area{n}/a.py")
        agent.creates("../outside/plans/plan.md")
        agent.edits("src/models/user.py")
        agent.runs("npm install && pip install -r requirements.txt -e .")
        agent.edits("package.json", f'"zod": "^3.{n}.0"', f'"zod": "^3.{n + 1}.0"')
    assert pos.emerging("architecture_decision") == set()
