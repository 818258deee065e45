"""A project that passes `prettier --check` still does after each of our patches. `scripts/formatter` runs these."""

import random
import shutil
import subprocess
from pathlib import Path

import pytest

from aggregator.changes.rule_text import own_rule, rule_with_why
from aggregator.instructions.edits import add_rule, add_tracker
from aggregator.instructions.removal import without_rule
from aggregator.instructions.rules import placed_rules, rules_in
from aggregator.instructions.source import Source
from aggregator.model import Tracker
from tests.logbook import MISTAKES, OTHERS, apply, entry, git, mistake, others, pattern, scan, write

pytestmark = pytest.mark.usefixtures("here")
TRACKER = Tracker("a_b.c", ("ERR-1",))


def prettier(*words):
    return subprocess.run(["prettier", "--log-level=warn", *words], capture_output=True, text=True)


def format_all():
    assert prettier("--write", ".").returncode == 0


def assert_formatted():
    """Fails with what Prettier would change."""
    before = Path("../before")
    shutil.rmtree(before, ignore_errors=True)
    shutil.copytree(".", before)
    format_all()
    if changes := subprocess.run(["diff", "-ru", before, "."], capture_output=True, text=True).stdout:
        pytest.fail(changes[:4000], pytrace=False)


RULES = [
    "Use *one* __bold idea__ and ***both***,  with  spaces.",
    "Match *.ts and src/**/*.js, __init__.py, _private, trailing_ and snake_case; 2 * 3 is a*b.",
    "Keep `` a`b `` code.",
    "Keep ` padded ` and ``double`` code, **`bold code`** and **bold:** text, _this_ too.",
    "Mind <T>, @file, ![a](b), <!-- c -->, [a](http://b.c/_d_), http://e.f/*g*, a < b & c, $x and $y, ~z~, #1.",
    "Do this:\n* one\n* two\n    + nested\n\n3) three\n7) seven",
    "Run:\n```js\nlet  a={b:1}\n```\nThen:\n~~~yaml\na:   [1,2]  \n~~~",
    'Run:\n\n```typescript\nlet  a:number=1\n```\n\n```json\n{"a":1}\n```\n\n```css\na{b:c}\n```',
    "Steps:\n1. First:\n   ```sh\n   make\n   ```\n2. Second.",
    "Compare:\n\n|a|b|\n|-|-|\n|c|d|",
    "Remember:\n> quoted\n>text",
    "Wrap\n   this line  \nand this one.",
    "先运行`make`，再运行 *测试* 。",
    "1. Start with a number.",
    "[ ] Not a box.",
]


def test_any_rule():
    for number, text in enumerate(RULES):
        for name, rule in {"own": own_rule(text), "copied": rule_with_why(text, "It *broke* a_b.")}.items():
            Path(f"{name}{number}.md").write_bytes(add_rule(b"# Rules\n\n- Old.\n", "A.md", rule, [TRACKER]))
    assert_formatted()


PIECES = [
    "# Title {n}\n",
    "## Learned Rules\n",
    "- alpha{n}\n- beta{n}\n  wrapped\n  - gamma{n}\n  - delta{n}\n- omega{n}\n",
    "1. alpha{n}\n2. beta{n}\n   - gamma{n}\n3. delta{n}\n",
    "- alpha{n}\n\n  more\n\n- beta{n}\n  ```\n  code\n  ```\n- gamma{n}\n",
    "Prose {n}\nin two lines.\n",
    "| h | i |\n|:-:|--:|\n| alpha{n} | a long cell |\n| 测试 | d |\n",
    "```sh\n# alpha{n}\nmake\n\nbeta{n}\n```\n",
    "> Quote {n}\n",
    "---\n",
    "<!-- note -->\n",
]


def test_any_edit_of_any_instruction_file():
    for seed in range(40):
        chance = random.Random(seed)
        pieces = [chance.choice(PIECES).format(n=n) + f"\n### Part {n}\n" * chance.randrange(2) for n in range(4)]
        Path(f"{seed}.md").write_text("\n".join(["# Top\n", *pieces]))
    format_all()
    for file in list(Path().iterdir()):
        old = file.read_bytes()
        Path(f"{file}.added.md").write_bytes(add_rule(old, "A.md", "New.", [TRACKER]))
        Path(f"{file}.on-top.md").write_bytes(
            add_rule(old + b"\n" + b"a" * 300 + b"\n", "A.md", "New.", [TRACKER], 300)
        )
        for placed in placed_rules(Source(old), ""):
            line = placed.rule.line
            Path(f"{file}.tracked{line}.md").write_bytes(add_tracker(old, line, TRACKER))
            Path(f"{file}.retired{line}.md").write_bytes(without_rule(Source(old), placed))
    assert_formatted()


LOGS = {
    "plain": "".join([*(mistake(n, f"2026030{n + 1}", "pending") for n in range(3)), *others()]),
    "no metadata": "".join(
        f"## [ERR-2026030{n}-001] trouble\n\n**Status**: pending\n\n"
        f"### Summary\n{summary}\n\n### Suggested Fix\n{fix}\n\n"
        for n, (summary, fix) in enumerate([*MISTAKES[:3], *zip(OTHERS, OTHERS, strict=True)], 1)
    ),
    "no fields": "".join(
        f"## [ERR-2026030{n}-001] trouble\n\n{summary}. Always {fix.lower()}.\n\n"
        for n, (summary, fix) in enumerate([*MISTAKES[:3], *zip(OTHERS, OTHERS, strict=True)], 1)
    ),
    "list": "".join(f"- {summary}. {fix}.\n" for summary, fix in [*MISTAKES[:3], *zip(OTHERS, OTHERS, strict=True)]),
}


@pytest.mark.parametrize("log", LOGS)
@pytest.mark.parametrize("commands", [["promote --eval", "retire"], ["dismiss"]], ids=" ".join)
def test_the_commands(log, commands, cli):
    write(LOGS[log], path="tasks/lessons.md" if log == "list" else ".learnings/ERRORS.md")
    write("# Rules\n\n- Keep commits small.\n", path="AGENTS.md")
    write("dismissed: [A]\n", path=".learning-aggregator.yml")
    format_all()
    key = scan()["repeats"][0]["suggested_key"]
    for command in commands:
        name, *options = command.split()
        apply(cli(name, key, *options, "--as-of", "2026-04-01")[1])
        assert_formatted()


def test_init(cli):
    git("init")
    write("# Rules\n", path="CLAUDE.md")
    apply(cli("init", "--action", "acme/learning-aggregator@v1")[1])
    assert_formatted()


def test_a_comment_in_the_old_layout_counts_after_formatting():
    write(entry("LRN-20260301-001", status="promoted", promoted_date="2026-03-30"))
    write("## Learned Rules\n\n<!-- tracker:a.b promoted:2026-03-30 -->\n- Sync after a pull.\n", path="AGENTS.md")
    format_all()
    assert [rule.line for rule in rules_in(Source(Path("AGENTS.md").read_bytes()), "")] == [5]
    assert pattern(scan())["rule_outcome"] == "too_early"
