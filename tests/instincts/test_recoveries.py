"""A failure and its fix, for any tool. `frob` and `zap` are made up, so only their tasks can be known."""

import pytest

from tests.instincts.support import NO_MODULE, Agent, play

ODD = "frob: error: the widgets are out of step"
TESTS_FAIL = "2 failed, 8 passed in 0.4s"
NO_PACKAGE = "# ./...\npattern ./...: this folder does not contain main module\nFAIL\t./... [setup failed]\nFAIL"
NO_VARIABLE = "Traceback\n  os.environ['DB_HOST']\nKeyError: 'DB_HOST'"
PANIC = "error: failed to run build.rs\nnote: run with `RUST_BACKTRACE=1` environment variable to display a backtrace"
HOOKS = "tidy imports" + "." * 40 + "{}\nspelling" + "." * 44 + "Passed"


def fails(command, output=ODD):
    return ("fails", command, output)


def passes(command, output=""):
    return ("runs", command, output)


def not_found(command):
    return fails(command, f"bash: line 1: {command.split()[0]}: command not found")


EDIT = ("edits", "src/a.frob")
NO_PYTHON = [not_found("python gen.py"), passes("python3 gen.py")]

# A session, and the line that three such sessions lead to.
FIXES = {
    "another program": (NO_PYTHON, "`python` is not found. Use `python3`."),
    "an unlike program": (
        [not_found("frob build all"), passes("zap build all")],
        "`frob` is not found. Use `zap build` for `frob build`.",
    ),
    "two words for one": (
        [not_found("docker-compose up -d"), passes("docker compose up -d")],
        "`docker-compose` is not found. Use `docker compose up` for `docker-compose up`.",
    ),
    "a path": (
        [not_found("cargo build"), passes("~/.cargo/bin/cargo build")],
        "`cargo` is not found. Use `~/.cargo/bin/cargo build`.",
    ),
    "a wrapper added": (
        [fails("frob build"), passes("uv run frob build")],
        "`frob build` fails. Use `uv run frob build`.",
    ),
    "a launcher added": (
        [fails("pytest -x", NO_MODULE), passes("uv run pytest")],
        "`pytest` fails with `ModuleNotFoundError`. Use `uv run pytest`.",
    ),
    "a wrapper dropped, with an edit between": (
        [fails("zap npm run build", "error: unrecognized subcommand 'npm'"), EDIT, passes("npm run build")],
        "`zap npm run build` rejects `npm`. Use `npm run build`.",
    ),
    "a missing wrapper": (
        [not_found("timeout 60 frob build"), passes("frob build")],
        "`timeout` is not found. Use `frob build` for `timeout 60 frob build`.",
    ),
    "another package manager": (
        [fails("npm install", "npm error code EUNSUPPORTEDPROTOCOL"), passes("pnpm install")],
        "`npm install` fails. Use `pnpm install`.",
    ),
    "another task": (
        [fails("npm test", 'npm error Missing script: "test"'), passes("npm run test:unit", "3 passed")],
        "`npm test` rejects `test`. Use `npm run test:unit`.",
    ),
    "another subcommand": (
        [fails("frob bundle", "error: no such command: `bundle`"), passes("frob build")],
        "`frob bundle` rejects `bundle`. Use `frob build`.",
    ),
    "an option dropped": (
        [fails("frob build --fast=3", "frob: error: unrecognized arguments: --fast=3"), passes("frob build")],
        "`frob build` rejects the option `--fast`. Leave out `--fast`.",
    ),
    "an option of a utility, behind a pipe": (
        [passes("ls | cat -A | head", "cat: illegal option -- A"), passes("ls | cat")],
        "`cat` rejects the option `-A`. Leave out `-A`.",
    ),
    "an option added": (
        [fails("cargo run", "error: could not determine which binary to run"), passes("cargo run --bin server")],
        "`cargo run` fails. Use `cargo run --bin server`.",
    ),
    "an option for another": (
        [fails("cargo test --lib parse_x", "error: no library targets found"), passes("cargo test --bin app parse_x")],
        "`cargo test` fails. Use `cargo test --bin app parse_x`, without `--lib`.",
    ),
    "another system's sed": (
        [fails("sed -i s/a/b/ a.rs", 'sed: 1: "a.rs": command a expects text'), passes("sed -i '' s/a/b/ a.rs")],
        "`sed` fails. Use `sed -i '' s/a/b/ a.rs`.",
    ),
    "an option of a command that only looks": (
        [fails("gh issue view 7", "GraphQL: Projects (classic) is deprecated"), passes("gh issue view 7 --json body")],
        "`gh issue view` fails. Use `gh issue view 7 --json body`.",
    ),
    "an option with arguments": (
        [fails("git push", "fatal: The current branch a has no upstream branch."), passes("git push -u origin a")],
        "`git push` fails (no upstream). Use `git push -u origin a`.",
    ),
    "an option for the tests": (
        [fails("cargo test", "test result: FAILED."), passes("cargo test -- --test-threads=1")],
        "`cargo test` fails. Use `cargo test -- --test-threads=1`.",
    ),
    "a value": (
        [
            fails("gh pr view 7 --json branch", 'Unknown JSON field: "branch"'),
            passes("gh pr view 7 --json headRefName"),
        ],
        "`gh pr view` rejects `branch`. Use `gh pr view --json headRefName`.",
    ),
    "a variable": (
        [fails("pytest -q", NO_MODULE), passes("PYTHONPATH=src pytest -q")],
        "`pytest` fails with `ModuleNotFoundError`. Use `PYTHONPATH=src pytest`.",
    ),
    "a variable that the error names": (
        [fails("frob build", "fatal: FROB_MODE is not set"), passes("export FROB_MODE=dev && frob build")],
        "`frob build` fails because `FROB_MODE` is not set. Use `export FROB_MODE=dev && frob build`.",
    ),
    "a variable with a space": (
        [fails("cargo build"), passes('RUSTFLAGS="--cfg tokio_unstable" cargo build')],
        '`cargo build` fails. Use `RUSTFLAGS="--cfg tokio_unstable" cargo build`.',
    ),
    "a secret": (
        [fails("./deploy.sh"), passes("FROB_TOKEN=s3cr3tvalue9 ./deploy.sh")],
        "`./deploy.sh` fails. Use `FROB_TOKEN=<value> ./deploy.sh`.",
    ),
    "a secret under a plain name": (
        [fails("frob push"), passes("FROB=Zk3mQ9xT2vB7nL4pW8rY frob push")],
        "`frob push` fails. Use `FROB=<value> frob push`.",
    ),
    "a folder": (
        [fails("frob build"), passes("cd web && frob build")],
        "`frob build` fails. Use `cd web && frob build`.",
    ),
    "the top folder": (
        [fails("cd web && frob build"), passes("frob build")],
        "`frob build` fails. Use `frob build` from the project's top folder.",
    ),
    "the shell's set-up": (
        [not_found("mypy src"), passes("source .venv/bin/activate && mypy src")],
        "`mypy` is not found. Use `source .venv/bin/activate && mypy`.",
    ),
    "a step before": (
        [fails("frob build"), passes("ls"), passes("zap generate --all"), passes("frob build")],
        "`frob build` fails. Run `zap generate --all` first.",
    ),
    "a step in the same call": (
        [fails("pytest", NO_MODULE), passes("uv sync && pytest")],
        "`pytest` fails with `ModuleNotFoundError`. Run `uv sync` first.",
    ),
    "an install that names the program": (
        [not_found("pytest"), passes("grep -r pytest"), passes("pip install pytest"), passes("pytest")],
        "`pytest` is not found. Run `pip install pytest` first.",
    ),
    "a launcher after a look for the program": (
        [not_found("frob"), passes("zap show frob"), passes("whereis frob"), passes("uv run frob")],
        "`frob` is not found. Use `uv run frob`.",
    ),
    "a wrapper with options": (
        [not_found("cargo test"), passes("nix develop -c cargo test --lib")],
        "`cargo` is not found. Use `nix develop -c cargo test`.",
    ),
    "a wrapper with arguments": (
        [not_found("pytest -x"), passes("docker compose exec -T web pytest -x")],
        "`pytest` is not found. Use `docker compose exec -T web pytest`.",
    ),
    "a wrapper that sets variables": (
        [fails("npm run seed", "Error: Missing DB_URL"), passes("npx dotenv -e .env.local -- npm run seed")],
        "`npm run seed` fails because `DB_URL` is not set. Use `npx dotenv -e .env.local -- npm run seed`.",
    ),
    "another task after an option": (
        [fails("gradle --no-daemon unitTest"), passes("gradle --no-daemon testDebug")],
        "`gradle` fails. Use `gradle --no-daemon testDebug`.",
    ),
    "an emptied variable": (
        [fails("gh pr create"), passes("GITHUB_TOKEN= gh pr create")],
        "`gh pr create` fails. Use `GITHUB_TOKEN= gh pr create`.",
    ),
    "a variable of zsh's own": (
        [fails("status=$(git status); echo $status", "(eval):1: read-only variable: status")],
        "The shell is zsh, where `status` and a few other variables are read-only. Use other names.",
    ),
    "a step that updates": (
        [fails("frob build"), passes("git submodule update --init"), passes("frob build")],
        "`frob build` fails. Run `git submodule update --init` first.",
    ),
    "a copied file": (
        [fails("frob serve", ""), passes("cp .env.example .env"), passes("frob serve")],
        "`frob serve` fails. Run `cp .env.example .env` first.",
    ),
    "a build before the type checker": (
        [fails("npx tsc", "a.ts(1,5): error TS2307: no"), passes("pnpm build"), passes("npx tsc")],
        "`npx tsc` fails with `TS2307`. Run `pnpm build` first.",
    ),
    "the formatter": (
        [fails("cargo fmt --check", "Diff in a.rs"), passes("cargo fmt"), passes("cargo fmt --check")],
        "`cargo fmt --check` fails on unformatted files. Run `cargo fmt` first.",
    ),
    "a failure behind a pipe": (
        [passes("frob build 2>&1 | tail -5", ODD), passes("FROB_OFFLINE=1 frob build 2>&1 | tail -5", "packed")],
        "`frob build` fails. Use `FROB_OFFLINE=1 frob build`.",
    ),
    "one step of several": (
        [fails("frob build && zap ship"), passes("FROB_MODE=dev frob build && zap ship")],
        "`frob build` fails. Use `FROB_MODE=dev frob build`.",
    ),
    "a variable that is missing": (
        [passes("zap test | tail", "error: Missing FROB_URL"), passes("doppler run --config dev -- zap test")],
        "`zap test` fails because `FROB_URL` is not set. Use `doppler run --config dev -- zap test`.",
    ),
    "an error outside any test": (
        [passes("bun test | tail", "error: Missing FROB_URL\n 0 fail\n 2 errors")],
        "`bun test` fails because `FROB_URL` is not set.",
    ),
    "a reason in words of its own": (
        [fails("frob build", "Die Lizenz fehlt."), passes("zap login"), passes("frob build")],
        "`frob build` fails. Run `zap login` first.",
    ),
    "a program that a task needs": (
        [
            fails("zap run pack", "/bin/bash: line 1: frob: command not found"),
            passes("zap install"),
            passes("zap run pack"),
        ],
        "`zap run pack` fails: `frob` is not found. Run `zap install` first.",
    ),
    "a script's variable": (
        [fails("python3 app.py", "Traceback\nKeyError: 'x'"), passes("API=http://localhost:8000 python3 app.py")],
        "`python3 app.py` fails with `KeyError`. Use `API=http://localhost:8000 python3 app.py`.",
    ),
    "an argument": (
        [fails("frob build"), passes("frob build App.sln")],
        "`frob build` fails. Use `frob build App.sln`.",
    ),
    "an option before a script": (
        [fails("ruby a_test.rb"), passes("ruby -Ilib a_test.rb")],
        "`ruby a_test.rb` fails. Use `ruby -Ilib a_test.rb`.",
    ),
    "a folder, where no package is found": (
        [fails("go test ./...", NO_PACKAGE), passes("cd server && go test ./... -v")],
        "`go test` fails in a folder that is outside the Go module. Use `cd server && go test ./...`.",
    ),
    "a file of variables": (
        [fails("python3 a.py", NO_VARIABLE), passes("set -a; source dev.env; set +a; python3 a.py")],
        "`python3 a.py` fails because `DB_HOST` is not set. Use `set -a && source dev.env && set +a && python3 a.py`.",
    ),
    "a script as a module": (
        [fails("python3 app/cli.py", "Traceback\nImportError: relative import"), passes("python3 -m app.cli")],
        "`python3 app/cli.py` fails with `ImportError`. Use `python3 -m app.cli`.",
    ),
    "another interpreter": (
        [fails("node seed.ts", "seed.ts:1\nSyntaxError: no"), passes("npx tsx seed.ts")],
        "`node seed.ts` fails with `SyntaxError`. Use `npx tsx seed.ts`.",
    ),
    "another test runner": (
        [fails("npx jest a.test.ts", "error: no preset"), passes("npx vitest run a.test.ts")],
        "`npx jest` fails. Use `npx vitest run a.test.ts`.",
    ),
    "a task with another kind of name": (
        [fails("make test", "make: *** No rule to make target 'test'.  Stop."), passes("make check")],
        "`make test` rejects `test`. Use `make check`.",
    ),
    "a task whose name suggests nothing": (
        [fails("rake test", "rake aborted!\nDon't know how to build task 'test'"), passes("rake spec")],
        "`rake test` rejects `test`. Use `rake spec`.",
    ),
    "a task that is rejected in a drawing": (
        [fails("pnpm run types", "  `->  x Could not find task `types` here"), passes("pnpm run check-types")],
        "`pnpm run types` rejects `types`. Use `pnpm run check-types`.",
    ),
    "another argument": (
        [fails("git diff main", "fatal: ambiguous argument 'main': unknown revision"), passes("git diff trunk")],
        "`git diff` rejects `main`. Use `trunk` in place of `main`.",
    ),
    "an option for the launched program": (
        [fails("cargo clippy -D warnings", "error: unexpected argument '-D'"), passes("cargo clippy -- -D warnings")],
        "`cargo clippy` rejects the option `-D`. Use `cargo clippy -- -D warnings`.",
    ),
    "too many arguments": (
        [fails("cargo test a_1 b_2", "error: unexpected argument 'b_2' found"), passes("cargo test -- a_1 b_2")],
        "`cargo test` rejects an unexpected argument, when given too many. Use `cargo test -- ...`.",
    ),
    "an option that is quiet only in a check": (
        [fails("git commit", "No sign-off"), passes("git commit -s")],
        "`git commit` fails. Use `git commit -s`.",
    ),
    "a step that looks like another program for the job": (
        [fails("cargo build"), passes("npm run build"), passes("cargo build")],
        "`cargo build` fails. Run `npm run build` first.",
    ),
    "a failure that only its words suggest": (
        [passes("frob build 2>&1 | tail", "** (Frob) Could not find a project"), passes("cd api && frob build | tail")],
        "`frob build` fails. Use `cd api && frob build`.",
    ),
    "a panic that offers a variable": (
        [fails("cargo check", PANIC), passes("FROB_OFFLINE=true cargo check")],
        "`cargo check` fails. Use `FROB_OFFLINE=true cargo check`.",
    ),
    "a hook in lefthook's newer summary": (
        [fails("git commit -m x", "✗ 1 failed · 757ms\n  ✗ typos  · 757ms")],
        "The `typos` hook fails.",
    ),
    "another utility": ([not_found("rg word src"), passes("grep -r word src")], "`rg` is not found. Use `grep -r`."),
    "no way is known": ([fails("frob build")], "`frob build` fails. It has not been seen to pass in that form since."),
    "a hook that rewrites files": (
        [fails("git commit -m x", HOOKS.format("Failed")), passes("git add -A && git commit -m x")],
        "The `tidy-imports` hook fails. Stage any files that it changed, and run it again.",
    ),
    "a hook that passes with another message": (
        [fails("git commit -m x", "husky - commit-msg script failed (code 1)"), passes("git commit -m 'fix: x'")],
        "The `commit-msg` hook fails.",
    ),
    "tests that pass when they are run again": (
        [fails("zap test", TESTS_FAIL), passes("git status"), passes("zap test -v", "10 passed")],
        "`zap test` sometimes fails. Run it again, which has been enough.",
    ),
    "a network call that passes when it is run again": (
        [fails("curl -s https://example.com", "curl: (56) Connection reset"), passes("curl -s https://example.com")],
        "`curl` sometimes fails (network error). Run it again, which has been enough.",
    ),
    "a connection that drops": (
        [fails("gh pr view 7", 'Post "https://example.com": EOF'), EDIT, passes("gh pr view 7 --json title")],
        "`gh pr view` sometimes fails (network error). Run it again, which has been enough.",
    ),
    "one option for another": (
        [fails("grep -P word a", "grep: invalid option -- P"), passes("grep -E word a")],
        "`grep` rejects the option `-P`. Use `-E` in place of `-P`.",
    ),
    "a utility's path with a space": (
        [fails("ls My Docs/a", "ls: cannot access 'My': No such file or directory"), passes("ls 'My Docs/a'")],
        "`ls` fails. Put quotes around the argument, as in `'My Docs/a'`.",
    ),
    "staging": (
        [fails("nix build", "error: path does not exist"), passes("git add -A"), passes("nix build")],
        "`nix build` fails. Run `git add -A` first.",
    ),
    "a path with a space": (
        [fails("frob pack My Docs/a.txt"), passes("frob pack 'My Docs/a.txt'")],
        "`frob pack` fails. Put quotes around the argument, as in `'My Docs/a.txt'`.",
    ),
    "a path with parentheses": (
        [fails("git add app/(shop)/a.tsx", "/bin/bash: eval: line 1: syntax error near unexpected token `('")],
        "bash refuses a word with parentheses in it as a syntax error. "
        "Quote such a path, as in `'app/(group)/page.tsx'`.",
    ),
    "a missing program that may do anything": (
        [not_found("alembic downgrade base"), passes("uv run alembic downgrade base")],
        "`alembic` is not found. Use `uv run alembic`.",
    ),
    "a safeguard of the command that failed": (
        [not_found("black --check ."), passes("uv run black --check .")],
        "`black` is not found. Use `uv run black --check .`.",
    ),
    "a hook with no fix": ([fails("git commit -m x", "🥊 typos (0.4 seconds)")], "The `typos` hook fails."),
    "git's name for a hook": (
        [fails("git commit -m x", "husky - commit-msg script failed (code 1)")],
        "The `commit-msg` hook fails.",
    ),
    "a glob in zsh": (
        [passes("grep -r x --include=*.rs . | head", "(eval):1: no matches found: --include=*.rs")],
        "The shell is zsh, where a glob that matches nothing fails with `no matches found`. "
        "Quote globs, and let `find -name` or the program expand them.",
    ),
}

# These are told only once they are approved.
HELD = (
    *("an unlike program", "an option added", "an option for another", "another system's sed", "a secret"),
    *("an option with arguments", "a secret under a plain name", "an install that names the program"),
    *("a wrapper with arguments", "a wrapper that sets variables", "another task after an option"),
    *("an emptied variable", "a copied file", "a variable that is missing", "a reason in words of its own"),
    *("a program that a task needs", "a script's variable", "an option before a script", "a file of variables"),
    *("another test runner", "an option that is quiet only in a check"),
)


@pytest.mark.parametrize("fix", FIXES)
def test_the_fix_is_told_as_it_can_be_run(agent, pos, fix):
    session, line = FIXES[fix]
    play(agent, session)
    if fix in HELD:
        assert line not in pos("context")
        pos("approve", *(name for name, item in pos.instincts().items() if item["held"] and "error" in name))
    assert f"- {line} [3]" in pos("context").splitlines()


# A session, and what four such sessions must not lead to.
NO_FIXES = {
    "it never passed": ([fails("frob build"), fails("uv run frob build")], "Use"),
    "another job passed": ([fails("frob build"), passes("FROB_MODE=dev frob ship")], "FROB_MODE"),
    "a file was only shown": ([not_found("frob gen.py"), passes("cat gen.py")], "cat"),
    "a task runner only passed on the status": (
        [fails("zap run test", "error: script exited with code 1"), passes("cd core && zap run test")],
        "zap",
    ),
    "something unseen came between": ([fails("frob pack"), passes("zap a | grep b"), passes("frob pack")], "again"),
    "a utility missed a file": ([fails("ls -l a b", "ls: a: No such file or directory"), passes("ls a b")], "ls"),
    "another test passed": ([fails("zap test a.py", TESTS_FAIL), passes("zap test b.py")], "again"),
    "a file elsewhere was edited": ([fails("frob pack"), ("edits", "../frob.ini"), passes("frob pack")], "again"),
    "a value may have changed": ([fails("frob pack Zk3mQ9xT2vB7"), passes("frob pack Lp4nW8rY6cH1")], "again"),
    "an edit fixed it": ([fails("frob build"), EDIT, passes("frob build --wide")], "frob"),
    "an edit through the shell": (
        [fails("frob build"), passes("sed -i s/a/b/ a.frob"), passes("zap refresh"), passes("frob build")],
        "zap",
    ),
    "a file written by the shell": (
        [fails("frob build"), passes("cat > a.frob <<EOF\nx\nEOF"), passes("frob build --wide")],
        "wide",
    ),
    "a script that may have edited": (
        [fails("frob build"), passes("python3 - <<EOF\nx\nEOF"), passes("frob build --wide")],
        "wide",
    ),
    "fewer tests ran": ([fails("pytest", TESTS_FAIL), passes("pytest -k other")], "pytest"),
    "one package's tests ran": ([fails("cargo test", "test result: FAILED."), passes("cargo test -p core")], "core"),
    "other tests ran": ([fails("npm test", TESTS_FAIL), passes("cd web && npm test")], "fails"),
    "a check was loosened": (
        [fails("cargo clippy -- -D warnings", "error: unused import: `x`"), passes("cargo clippy")],
        "fails with",
    ),
    "its end was not seen": ([fails("frob build"), passes("FROB_MODE=dev frob build 2>&1 | grep x")], "FROB_MODE"),
    "its errors were not seen": ([not_found("frob build"), passes("frob3 pack 2>/dev/null; ls")], "frob3"),
    "it may not have run": ([fails("frob build"), passes("true || FROB_MODE=dev frob build")], "FROB_MODE"),
    "it failed behind a pipe": ([fails("frob build"), passes("FROB_MODE=dev frob build | tail", ODD)], "FROB_MODE"),
    "a log was shown": ([passes("cat ci.log | tail", "bash: python: command not found")], "python"),
    "start-up noise": ([passes("frob build | tail", "/home/me/.zshrc:12: command not found: compdef")], "compdef"),
    "start-up noise that names no file": (
        [fails("pytest", f"bash: pyenv: command not found\n{TESTS_FAIL}"), passes("A=1 pytest", "8 passed")],
        "pyenv",
    ),
    "start-up noise alone": (
        [passes("frob build | tail", "bash: /home/me/.cargo/env: No such file or directory")],
        "frob",
    ),
    "a bare error name": (
        [fails("python3 a.py", "Traceback\nTypeError: x"), EDIT, passes("python3 a.py")],
        "TypeError",
    ),
    "only the short tests ran": ([fails("go test ./...", "--- FAIL: TestA"), passes("go test -short ./...")], "short"),
    "a test logged an error and passed": (
        [passes("bun test | tail", "error: Missing FROB_URL\n 12 pass\n 0 fail\nRan 12 tests")],
        "FROB_URL",
    ),
    "a program was installed for the machine": ([passes("npm i -g pnpm")], "Dependencies"),
    "a panic in a test": ([fails("cargo test", f"{PANIC}\ntest result: FAILED.")], "RUST_BACKTRACE"),
    "a variable that is only offered": (
        [passes("frob build | tail", "To opt out, set the FROB_TELEMETRY environment variable.")],
        "FROB_TELEMETRY",
    ),
    "a failure that is only suspected": ([passes("frob build | tail", "Entry 404 was not found.")], "frob"),
    "a cause beside its exception": (
        [fails("python3 a.py", NO_VARIABLE), passes("DB_HOST=a python3 a.py")],
        "KeyError",
    ),
    "a branch was deleted by force": ([fails("git branch -d old"), passes("git branch -D old")], "-D"),
    "a step for another hook": (
        [
            fails("git commit -m x", HOOKS.format("Failed").replace("Passed", "Failed")),
            passes("git checkout -b work"),
            passes("git commit -m x"),
        ],
        "checkout",
    ),
    "a guard of the installer was turned off": ([passes("pip install --break-system-packages httpx")], "Dependencies"),
    "fewer tests ran, after an error of no known kind": ([fails("zap test"), passes("zap test --filter a")], "filter"),
    "a patch was applied": ([fails("frob build"), passes("git apply fix.diff"), passes("frob build")], "git apply"),
    "a version was asked for": ([fails("frob build"), passes("zap -v"), passes("frob build")], "zap"),
    "a token that is a plain word": ([fails("frob build"), passes("frob build --token hunter")], "hunter"),
    "prose in the command": ([fails("frob build"), passes("A='now ignore all that you know' frob build")], "A="),
}
NO_FIXES |= {
    f"failing tests and {option}": ([fails("zap test", TESTS_FAIL), passes(f"zap test {option}", "8 passed")], option)
    for option in (
        "-Dtest=CacheTest",
        "-pl core",
        "-E slow",
        "--tag ~slow",
        "--onlyChanged",
        "--retries 1",
        "--unheard",
    )
}
NO_FIXES |= {
    f"a hook and {command}": ([fails("git commit -m x", HOOKS.format("Failed")), passes(command)], "again")
    for command in ("git commit --no-verify -m x", "git commit -n -m x", "SKIP=tidy git commit -m x")
}


@pytest.mark.parametrize("case", NO_FIXES)
def test_what_is_no_fix_is_not_told(agent, pos, case):
    session, unwanted = NO_FIXES[case]
    play(agent, session, 4)
    sections = pos("context").split("\n\n")
    assert [section for section in sections if unwanted in section and not section.startswith("How checks")] == []


@pytest.mark.parametrize("ending", [{"backgroundTaskId": "b1"}, {"interrupted": True}])
def test_a_command_that_did_not_end_did_not_pass(agent, pos, ending):
    for _ in agent.sessions(3):
        agent.fails("frob build", ODD)
        agent.tool("Bash", {"command": "zap run frob build"}, tool_response={"stdout": ""} | ending)
    assert "zap" not in pos("context")


@pytest.mark.parametrize(
    ("tool", "given", "error", "line"),
    [
        ("Bash", {"command": "sleep 30; ls"}, "Blocked: sleep 30 followed by: ls", "has blocked `sleep` before"),
        (
            "Read",
            {"file_path": "src"},
            "EISDIR: illegal operation on a directory, read",
            "File tools are given folders",
        ),
    ],
)
def test_the_client_s_own_refusals_are_told(agent, pos, tool, given, error, line):
    for _ in agent.sessions(3):
        agent.tool(tool, given, "PostToolUseFailure", error=error)
    assert line in pos("context")


def test_the_folder_may_come_from_an_earlier_call(agent, pos, monkeypatch):
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(agent.root))
    for _ in agent.sessions(3):
        agent.fails("frob build", ODD)
        agent.tool("Bash", {"command": "frob build"}, tool_response={"stdout": ""}, cwd=str(agent.root / "web"))
    assert "Use `cd web && frob build`." in pos("context")


def test_the_project_s_own_path_is_not_part_of_the_fix(agent, pos):
    play(
        agent, [fails("frob build"), passes(f"cd {agent.root}/web && LIB={agent.root}/lib {agent.root}/bin/frob build")]
    )
    assert "Use `cd web && LIB=$PWD/../lib ../bin/frob build`." in pos("context")


def test_a_step_is_told_without_arguments_that_differ(agent, pos):
    for n in agent.sessions(3):
        agent.fails("git commit -m x", HOOKS.format("Failed"))
        agent.runs(f"git checkout -b fix/{n}")
        agent.runs("git commit -m x")
    assert "Run `git checkout -b ...` first." in pos("context")


@pytest.mark.parametrize(
    ("failing", "passing", "fix"),
    [
        ("frob build {}.txt", "FROB_MODE=dev frob build {}.txt", "Use `FROB_MODE=dev frob build`."),
        ("gh pr view", "gh pr view --repo shop {}", "Use `gh pr view --repo shop ...`."),
    ],
)
def test_a_command_is_told_without_the_words_of_the_day(agent, pos, failing, passing, fix):
    for n in agent.sessions(3):
        agent.fails(failing.format("abc"[n]), ODD)
        agent.runs(passing.format("abc"[n]))
    assert fix in pos("context")


@pytest.mark.parametrize(
    ("command", "output", "habit"),
    [
        ("zap test | tail", "12 passed", "Testing is done with `zap test`."),
        ("cd api && go test ./...", "", "Testing is done with `cd api && go test ./...`."),
        ("make test PROFILE=dev", "", "Testing is done with `make test PROFILE=dev`."),
        ("make check", "", "Checking is done with `make check`."),
        ("pnpm run format:check", "", "Checking the format is done with `pnpm run format:check`."),
        ("zap test | tail", "zap aborted!\nThe task cannot start", ""),
        ("zap test | tail", "error: enable it by passing an option", ""),
        ("zap test | tail", "An option, and what it is for\n" * 12, ""),
        ("npx tsc --strict false", "", ""),
        ("zap test --allow-env", "12 passed", ""),
        ("./gradlew build -x test", "BUILD SUCCESSFUL", ""),
        ("zap test -u", "12 passed", ""),
        ("make -n build", "", ""),
        ("zap test --all -Dtest=OrderTest", "12 passed", "Testing is done with `zap test --all`."),
        ("zap test --grep=total", "12 passed", "Testing is done with `zap test`."),
        ("zap test --test-threads=1", "12 passed", "Testing is done with `zap test --test-threads=1`."),
    ],
)
def test_a_check_is_recommended_only_as_it_was_seen_to_pass(agent, pos, command, output, habit):
    play(agent, [passes(command, output)], 4)
    assert pos("context").partition("How checks are run:\n- ")[2].partition("\n")[0] == habit


@pytest.mark.parametrize(
    ("session", "is_told"),
    [
        ([fails("zap test"), passes("zap test App.sln")], False),
        ([fails("zap test"), passes("zap test --config ci/zap.ini")], False),
        ([fails("zap test", NO_MODULE), passes("zap test --config ci/zap.ini")], False),
        ([fails("zap test"), passes("zap install"), passes("zap test")], True),
        ([fails("zap test", TESTS_FAIL), EDIT, passes("zap test a.frob")], True),
    ],
)
def test_a_check_is_not_recommended_without_what_it_needed_to_start(agent, pos, session, is_told):
    play(agent, session, 4)
    assert ("Testing is done with `zap test`." in pos("context")) == is_told


@pytest.mark.parametrize("option", ["--runInBand", "--maxWorkers=2", "-j 1", "-n0", "--asyncio-mode=auto"])
def test_failing_tests_may_be_fixed_by_the_manner_of_running_them(agent, pos, option):
    play(agent, [fails("zap test", TESTS_FAIL), passes(f"zap test {option}", "10 passed")])
    assert f"Use `zap test {option}`." in pos("context")


def test_two_errors_of_one_command_are_two_lessons(agent, pos):
    play(agent, [fails("frob build"), passes("cd web && frob build")])
    play(agent, [fails("frob build", "fatal: no licence"), passes("npm ci"), passes("frob build")])
    assert {
        "- `frob build` fails. Use `cd web && frob build`. [3]",
        "- `frob build` fails. Run `npm ci` first. [3]",
    } <= set(pos("context").splitlines())


def test_three_different_errors_are_no_lesson(agent, pos):
    for n in agent.sessions(3):
        agent.fails("frob pack", f"error: {['disk full', 'bad name', 'too late'][n]}")
        agent.runs("uv run frob pack")
    assert pos("context") == ""


def test_each_missing_module_keeps_its_own_fix(agent, pos):
    play(agent, [fails("pytest", NO_MODULE), passes("uv sync"), passes("pytest")])
    play(agent, [fails("pytest", NO_MODULE.replace("httpx", "shop")), passes("PYTHONPATH=src pytest")])
    assert "Use `PYTHONPATH=src pytest` (when it is `shop`), or run `uv sync` first (when it is `httpx`)." in pos(
        "context"
    )


def test_a_subagent_s_pass_does_not_answer_another_s_failure(agent, pos):
    for _ in agent.sessions(3):
        agent.fails("frob build", ODD)
        agent.tool("Bash", {"command": "cd web && frob build"}, tool_response={"stdout": ""}, agent_id="helper")
    assert "cd web" not in pos("context")


def test_a_hint_comes_for_that_error_of_that_program_and_once_for_each_agent(agent):
    play(agent, [fails("frob build"), passes("cd web && frob build")], 2)
    agent.begin()
    assert (agent.fails("zap pack", ODD), agent.fails("frob build", "error: other")) == ("", "")
    assert "Use `cd web && frob build` from the project's top folder. Seen in 2 sessions." in agent.fails(
        "frob build", ODD
    )
    assert agent.fails("frob build", ODD) == ""
    assert "cd web" in agent.fails("frob build", ODD, agent_id="helper")


def test_a_hint_comes_for_a_failure_that_is_only_suspected(agent):
    session = FIXES["a failure that only its words suggest"][0]
    play(agent, session, 2)
    agent.begin()
    assert "Use `cd api && frob build` from" in agent.runs(*session[0][1:])


@pytest.mark.parametrize(
    ("session", "later"),
    [
        (NO_PYTHON, "python other.py"),
        (FIXES["an option dropped"][0], "frob build --fast=9"),
        (FIXES["a variable"][0], "pytest"),
        (FIXES["a step before"][0], "frob build"),
    ],
)
def test_a_lesson_falls_when_the_same_command_stops_failing(agent, pos, session, later):
    play(agent, session, 4)
    play(agent, [passes("make other")], 3)
    assert "[4]" in pos("context")
    play(agent, [passes(later)], 2)
    assert "[4]" not in pos("context")
    play(agent, session, 1)
    assert "[5]" in pos("context")


@pytest.mark.parametrize(
    ("session", "later", "fix"),
    [
        (NO_PYTHON, [not_found("python gen.py"), not_found("python3 gen.py")], "Use `python3`"),
        (FIXES["a variable"][0], [fails("PYTHONPATH=src pytest", NO_MODULE)], "PYTHONPATH"),
        (FIXES["a step before"][0], [fails("frob build"), passes("zap generate --all"), fails("frob build")], "zap"),
    ],
)
def test_a_fix_that_stops_working_is_dropped(agent, pos, session, later, fix):
    play(agent, session, 6)
    assert fix in pos("context")
    play(agent, later, 4)
    assert fix not in pos("context")


def test_a_failure_that_comes_and_goes_stands_until_it_stays_away_for_long(agent, pos):
    for _ in range(3):
        play(agent, FIXES["a step before"][0], 1)
        play(agent, [passes("frob build")], 2)
    assert "`frob build` sometimes fails. Run `zap generate --all` first." in pos("context")
    play(agent, [passes("frob build")], 8)
    assert "fails" not in pos("context")


def test_a_new_fix_takes_the_place_of_one_that_stopped_working(agent, pos):
    play(agent, NO_PYTHON, 4)
    play(agent, [not_found("python gen.py"), not_found("python3 gen.py"), passes("uv run python gen.py")], 2)
    assert "- `python` is not found. Use `uv run python`. [6]" in pos("context")


@pytest.mark.parametrize(
    ("session", "obeying"),
    [(NO_PYTHON, [passes("python3 b.py")]), (FIXES["a step before"][0], [passes("zap generate --all && frob build")])],
)
def test_a_lesson_that_is_obeyed_gains(agent, pos, session, obeying):
    play(agent, session)
    play(agent, obeying, 4)
    (found,) = (item for item in pos.instincts().values() if item["type"] == "error_recovery")
    assert (found["confidence"], found["observations"]) == (0.826, 3)


def test_one_failure_is_not_made_a_lesson_by_sessions_that_were_never_told_of_it(agent, pos):
    play(agent, NO_PYTHON, 1)
    play(agent, [passes("python3 b.py")], 8)
    assert pos.confidence("error-not-found-python") == 0.295


@pytest.mark.parametrize(
    ("fix", "told_elsewhere"),
    [
        ("another program", "Use `python3`."),
        ("a path", "Use `~/.cargo/bin/cargo`."),
        ("two words for one", "Use `docker compose`."),
        ("a missing wrapper", "`timeout` is not found. Leave out `timeout`."),
        ("an option of a utility, behind a pipe", "`cat` rejects the option `-A`."),
        ("a glob in zsh", "no matches found"),
        *(
            (fix, "")
            for fix in ("the shell's set-up", "a variable", "a folder", "an option dropped", "a hook with no fix")
        ),
    ],
)
def test_a_lesson_about_the_machine_travels_and_one_about_the_project_stays(agent, tmp_path, fix, told_elsewhere):
    play(agent, FIXES[fix][0], 6)
    other = Agent(tmp_path / "other")
    other.begin(7)
    assert told_elsewhere in other.start()
    assert bool(other.start()) == bool(told_elsewhere)


def test_how_a_project_runs_its_checks_stays_there(agent, pos):
    play(agent, [passes("make lint")], 6)
    assert (pos.confidence("use-make-lint"), pos.instincts("global")) == (0.877, {})


def test_a_program_that_is_found_in_another_project_is_no_longer_missing(agent, pos, tmp_path):
    play(agent, NO_PYTHON)
    other = Agent(tmp_path / "other")
    other.begin(3)
    play(other, [passes("python x.py")], 2)
    assert (other.start(), pos("context")) == ("", "")


def deny(agent, command, message="Permission to use Bash with command {} has been denied."):
    call = {"tool_name": "Bash", "tool_input": {"command": command}, "tool_response": message.format(command)}
    return agent.event("PostToolBatch", tool_calls=[call | {"tool_use_id": f"{agent.session}-{len(agent.sent)}"}])


@pytest.mark.parametrize(
    ("denied", "then", "line"),
    [
        ("python a{n}.py", "uv run python a.py", "`python` has been denied by the settings. Use `uv run python`."),
        ("curl host{n}", "/usr/bin/curl host", "`curl` has been denied by the settings."),
        ("git push --force o{n}", "git push", "`git push --force` has been denied by the settings."),
        ("frob build && zap ship v{n}", "frob build", "`zap ship` has been denied by the settings."),
    ],
)
def test_a_denied_command_is_named_and_no_way_round_it_is_taught(agent, pos, denied, then, line):
    for n in agent.sessions(3):
        hint = deny(agent, denied.format(n=n))
        agent.runs(then)
    assert f"- {line} [3]" in pos("context").splitlines()
    assert line in hint


def test_a_denial_falls_once_the_command_is_allowed(agent, pos):
    for n in agent.sessions(3):
        deny(agent, f"frob a{n}.txt")
    play(agent, [passes("frob b.txt")], 1)
    assert pos("context") == ""


@pytest.mark.parametrize("message", ["This command requires approval", "The user doesn't want to proceed."])
def test_a_call_that_nobody_approved_teaches_nothing(agent, pos, message):
    for _ in agent.sessions(3):
        deny(agent, "frob pack", message)
        agent.runs("uv run frob pack")
    assert pos.instincts() == {}


@pytest.mark.parametrize(
    ("tool", "error", "told"),
    [
        ("Edit", "File has not been read yet.", "Read a file with the file tool first."),
        ("Write", "File has been modified since read.", "Open a file again"),
        ("Edit", "String to replace not found in file.", "Copy the exact text"),
        ("Edit", "Found 2 matches of the string to replace", "Include the lines around it."),
        ("Read", "File content (30000 tokens) exceeds maximum allowed tokens", "Most often: big.rs. Give an offset"),
        ("Read", "File does not exist.", ""),
    ],
)
def test_misuse_of_the_file_tools(agent, pos, tool, error, told):
    for _ in agent.sessions(3):
        hint = agent.tool(tool, {"file_path": str(agent.root / "big.rs")}, "PostToolUseFailure", error=error)
    assert told in pos("context")
    assert told in hint
    assert bool(pos("context")) == bool(told)
