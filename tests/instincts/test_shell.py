import pytest

from aggregator.instincts.capture.shell import steps
from aggregator.instincts.guards.commands import runs


@pytest.mark.parametrize(
    ("command", "programs"),
    [
        ("for t in lint test; do make $t; done", ["make"]),
        ("for t in a b\ndo\n  frob $t\ndone | tail", ["frob", "tail"]),
        ("for ((i=0; i<3; i++)); do frob; done", ["frob"]),
        ("while read f; do frob $f; done < list", ["read", "frob"]),
        ("until frob; do sleep 1; done", ["frob", "sleep"]),
        ("if frob; then zap; elif ! zip; then true; else false; fi", ["frob", "zap", "zip", "true", "false"]),
        ("case $x in\n  a|b) frob;;\n  (c) zap ;;\n  *) zip;;\nesac; make", ["frob", "zap", "zip", "make"]),
        ("select x in a b; do frob; done", ["frob"]),
        ("build() { frob; }; function pack { zap; }", ["frob", "zap"]),
        ("files=(a b); frob", ["frob"]),
        ("(( n++ )); frob", ["frob"]),
        ("[[ -f a && -d b ]] && frob", ["[[", "frob"]),
        ("{ frob; zap; } > out; time zip", ["frob", "zap", "zip"]),
        ("(cd web && frob) && diff <(zap) <(zip)", ["cd", "frob", "diff", "zap", "zip"]),
        ("frob for done esac", ["frob"]),
        ("grep -c [[ a; frob", ["grep", "frob"]),
    ],
)
def test_a_word_of_the_shells_grammar_is_no_program(command, programs):
    assert [step.words[0] for step in steps(command)] == programs


@pytest.mark.parametrize(
    "command",
    [
        "npm install",
        "cd web && CI=1 npm install left-pad",
        "npm --prefix web install -D x | tail",
        "false || npm 'install'",
        'n"p"m in\\stall',
        "\\npm \\\n  install",
        "/usr/local/bin/npm install",
        "npm.exe install",
        "sudo -u app env -i A=1 nice -n 5 timeout -s KILL 1.5m npm install",
        "time -p npm install &",
        "ls | xargs -I {} npm install {}",
        "find . -name package.json -exec npm install \\;",
        "for d in a b; do (cd $d; npm install); done",
        "if true; then npm install; fi",
        "case $x in a) npm install;; esac",
        "bash -euo pipefail -c 'cd web; npm install'",
        'sh -lc "A=1 npm install \\"left pad\\""',
        "npm.cmd install",
        "eval 'npm install'",
        'echo "it\'s $(npm install)"',
        "out=`npm install`",
        "echo $(echo $(npm install))",
        "cat <<EOF > a\ntext\nEOF\nnpm install",
        "# first\nnpm install > log 2>&1 # then",
    ],
)
def test_a_command_that_runs_the_program(command):
    assert runs(command, "npm", ["install"])


@pytest.mark.parametrize(
    "command",
    [
        "",
        "pnpm install",
        "npm test",
        "npm test && make install",
        "npm test > install",
        "npm run install-hooks",
        "npm view 'x install'",
        "echo npm install",
        "git commit -m 'Drop npm install; npm install is slow'",
        "git commit -m \"$(cat <<'EOF'\nDrop\nnpm install\nEOF\n)\"",
        "git commit -m 'No `npm install` or $(npm install)'",
        'git commit -m "No \\`npm install\\`"',
        "git commit -m $'It\\'s over; npm install is gone'",
        "grep -r 'npm install' docs",
        "make # not `npm install`",
        "command -v npm install",
        "sudo apt install npm",
        "sudo -u npm install a b",
        "bash -c 'echo npm install'",
        "ssh host npm install",
        "for word in npm install; do echo $word; done",
        "words=(npm install)",
        "eval " * 200 + "true",
    ],
)
def test_a_mention_is_no_step(command):
    assert not runs(command, "npm", ["install"])


@pytest.mark.parametrize(
    ("command", "program", "words", "expected"),
    [
        ("uv run pytest", "pytest", [], False),
        ("python -m pip install x", "pip", ["install"], False),
        ("python3 a.py", "python", [], False),
        ("git push --force-with-lease", "git", ["push", "--force"], False),
        ("git -C a push origin --force", "git", ["--force", "push"], True),
        ("sudo make", "sudo", [], True),
        ("bash scripts/deploy.sh", "./scripts/deploy.sh", [], True),
        ("bash -n scripts/deploy.sh", "scripts/deploy.sh", [], False),
        ("./other/deploy.sh", "scripts/deploy.sh", [], False),
    ],
)
def test_only_the_program_itself_with_all_the_words(command, program, words, expected):
    assert runs(command, program, words) is expected
