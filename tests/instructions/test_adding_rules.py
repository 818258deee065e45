"""Where a rule goes, and that adding one disturbs nothing."""

import random
import re
from pathlib import Path

import cmarkgfm
import pytest

from aggregator.errors import UserError
from aggregator.instructions import read_rules
from aggregator.instructions.edits import add_rule, add_tracker
from aggregator.instructions.placement import Placement
from aggregator.model import Tracker

TRACKER = Tracker("k")
COMMENT = "<!-- tracker:k words:445 -->"
NEW = f"{COMMENT}\n\n- New.\n"
COPILOT = ".github/copilot-instructions.md"


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({}, ["AGENTS.md"]),
        ({"CLAUDE.md": ""}, ["CLAUDE.md"]),
        ({".claude/CLAUDE.md": "", "TOOLS.md": ""}, [".claude/CLAUDE.md"]),
        ({"CLAUDE.md": "", "AGENTS.md": ""}, ["AGENTS.md", "CLAUDE.md"]),
        ({"CLAUDE.md": "Read AGENTS.md first.\n", "AGENTS.md": ""}, ["AGENTS.md", "CLAUDE.md"]),
        ({"CLAUDE.md": "@AGENTS.md\n", "AGENTS.md": "", "GEMINI.md": "@./AGENTS.md"}, ["AGENTS.md"]),
        ({"CLAUDE.md": "", "AGENTS.md": Path("CLAUDE.md")}, ["CLAUDE.md"]),
        ({"CLAUDE.md": "AGENTS.md", "AGENTS.md": ""}, ["AGENTS.md"]),
        (
            {"CLAUDE.md": "@docs/rules.md", "GEMINI.md": "@docs/rules.md", "docs/rules.md": ""},
            ["docs/rules.md"],
        ),
        ({".claude/CLAUDE.md": "@../rules.md", "GEMINI.md": "@rules.md", "rules.md": ""}, ["rules.md"]),
        (
            {".claude/CLAUDE.md": "@../README.md", "GEMINI.md": "@README.md", "README.md": ""},
            [".claude/CLAUDE.md", "GEMINI.md"],
        ),
        ({"AGENTS.md": "", COPILOT: "", ".cursor/rules/a.mdc": "", ".claude/rules/a.md": ""}, ["AGENTS.md", COPILOT]),
        ({"CLAUDE.md": "", COPILOT: ""}, ["CLAUDE.md", COPILOT]),
        ({"AGENTS.md": "", "AGENTS.override.md": ""}, ["AGENTS.md", "AGENTS.override.md"]),
        ({"AGENTS.md": "", "GEMINI.md": ""}, ["AGENTS.md", "GEMINI.md"]),
        (
            {"AGENTS.md": "", "GEMINI.md": "", ".gemini/settings.json": '{"context": {"fileName": ["AGENTS.md"]}}'},
            ["AGENTS.md"],
        ),
        ({"GEMINI.md": "", ".gemini/settings.json": "[broken"}, ["GEMINI.md"]),
        ({"CLAUDE.md": "", "CLAUDE.local.md": ""}, ["CLAUDE.md"]),
        ({".cursor/rules/00-general.mdc": "---\nalwaysApply: true\n---\n"}, [".cursor/rules/00-general.mdc"]),
        ({".cursor/rules/agent-browser.mdc": "---\nalwaysApply: true\n---\n"}, ["AGENTS.md"]),
        ({".claude/rules/api.md": "", ".claude/rules/project_rules.md": ""}, [".claude/rules/project_rules.md"]),
        ({".claude/rules/testing.md": ""}, ["AGENTS.md"]),
        ({".github/instructions/sql.instructions.md": "---\napplyTo: '**'\n---\n"}, [COPILOT]),
        ({".cursor/rules/a.mdc": "---\nglobs: '*.ts'\n---\n"}, ["AGENTS.md"]),
        ({".claude/rules/a.md": "---\npaths:\n  - src/**\n---\n"}, ["AGENTS.md"]),
        ({".github/instructions/a.instructions.md": "", "CLAUDE.md": ""}, [COPILOT, "CLAUDE.md"]),
    ],
)
def test_the_fewest_files_reach_every_agent(project, files, expected):
    assert list(Placement(project(files)).targets()) == expected


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("", f"## Learned Rules\n\n{NEW}"),
        ("# Rules\n", f"# Rules\n\n## Learned Rules\n\n{NEW}"),
        ("\ufeff# A\r\nB", f"\ufeff# A\r\nB\r\n\r\n## Learned Rules\r\n\r\n{COMMENT}\r\n\r\n- New."),
        ("### 7. LEARNED RULES:\n* Old.\n## B\n", f"### 7. LEARNED RULES:\n* Old.\n\n{COMMENT}\n\n* New.\n\n## B\n"),
        ("## Learned rules\n- Old.\n\nNever\n---\n", f"## Learned rules\n- Old.\n\n{NEW}\nNever\n---\n"),
        ("## Learned rules\n\n### Web\n- Old.\n", f"## Learned rules\n\n{NEW}\n### Web\n- Old.\n"),
        ("## Learned rules\n- Old.\n\n---\n", f"## Learned rules\n- Old.\n\n{NEW}\n---\n"),
        ("## Learned rules\n```\n# a\n```\n", f"## Learned rules\n```\n# a\n```\n\n{NEW}"),
        ("## Learned rules\n<!-- One each. -->\n", f"## Learned rules\n<!-- One each. -->\n\n{NEW}"),
        ("## Learned rules\n<!-- tracker:gone -->\n", f"## Learned rules\n\n{NEW}\n<!-- tracker:gone -->\n"),
        ("~~~\n## Learned Rules\n~~~\n", f"~~~\n## Learned Rules\n~~~\n\n## Learned Rules\n\n{NEW}"),
    ],
)
def test_a_rule_ends_its_own_section(before, after):
    assert add_rule(before.encode(), "AGENTS.md", "New.", [TRACKER]) == after.encode()


@pytest.mark.parametrize(
    ("start", "end"),
    [
        ("<!-- BEGIN:nextjs-agent-rules -->", "<!-- END:nextjs-agent-rules -->"),
        ("<!-- nx configuration start-->", "<!-- nx configuration end-->"),
        ("<!-- GSD:project-start source:PROJECT.md -->", "<!-- GSD:project-end -->"),
        ("<!-- BEGIN TOOL v2 -->", "<!-- END -->"),
        ("<!-- tool-instructions v2 -->", "<!-- /tool-instructions -->"),
        ("<laravel-boost-guidelines>", "</laravel-boost-guidelines>"),
    ],
)
def test_nothing_goes_into_a_generated_block(start, end):
    inside = f"{start}\n## Learned Rules\n- Theirs.\n{end}\n"
    assert add_rule(inside.encode(), "A.md", "New.", [TRACKER]).decode() == f"{inside}\n## Learned Rules\n\n{NEW}"
    block = f"{start}\n- Theirs.\n{end}\n"
    assert (
        add_rule(f"## Learned Rules\n{block}".encode(), "A.md", "New.", [TRACKER]).decode().endswith(f"{NEW}\n{block}")
    )
    with pytest.raises(UserError, match="--rule"):
        add_tracker(inside.encode(), 3, TRACKER)


def test_a_rule_of_several_lines_is_one_bullet():
    data = add_rule(None, "A.md", "Reset:\r\n\r\n```sh\n# all\nmake\n```\n\n1. Check.\n", [TRACKER])
    assert data.decode().endswith("- Reset:\n\n  ```sh\n  # all\n  make\n  ```\n\n  1. Check.\n")


@pytest.mark.parametrize(
    ("data", "message"),
    [(b"a\n```\nb\n", "A.md:2 opens a code block"), (b"<!-- a\n", "never closed"), ("a".encode("utf-16"), "UTF-8")],
)
def test_a_file_that_would_hide_the_rule_is_refused(data, message):
    with pytest.raises(UserError, match=message):
        add_rule(data, "A.md", "New.", [TRACKER])


def test_a_line_with_no_rule_takes_no_comment():
    with pytest.raises(UserError, match="holds no rule"):
        add_tracker(b"# Title\n", 1, TRACKER)


PIECES = [
    "# Title {n}\n",
    "## Learned Rules\n",
    "Title {n}\n===\n",
    "- a{n}\n- b{n}\n  wrapped\n  - c{n}\n  - d{n}\n- e{n}\n",
    "1. a{n}\n1. b{n}\n   - c{n}\n1. d{n}\n",
    "* a{n}\n\n  more\n\n* b{n}\n  ```\n  code\n  ```\n* c{n}\n",
    "Prose {n}\nin two lines:\n- a{n}\n",
    "| h | i |\n|---|---|\n| a{n} | b |\n| c{n} | d\n",
    "```sh\n# a{n}\nmake\n```\n",
    "> Quote {n}\n> more\n",
    "---\n",
    "<!-- note -->\n",
]


def rendered(data):
    html = cmarkgfm.github_flavored_markdown_to_html(data.decode("utf-8-sig"))
    html = re.sub(r"<!-- raw HTML omitted -->|\s", "", html)
    return re.sub(r"<li><p>(.*?)</p>", r"<li>\1", html)  # whether a list is spaced out is no matter


def only_adds(old, new):
    kept = next((at for at, (a, b) in enumerate(zip(old, new, strict=False)) if a != b), len(old))
    return len(new) > len(old) and new.endswith(old[kept:])


@pytest.mark.parametrize("seed", range(40))
def test_any_edit_keeps_every_byte_and_is_read_back(project, seed):
    chance = random.Random(seed)
    text = "\n".join(chance.choice(PIECES).format(n=n) for n in range(6))
    text = chance.choice([text, text.rstrip()]).replace("\n", chance.choice(["\n", "\r\n"]))
    old = text.encode(chance.choice(["utf-8", "utf-8-sig"]))

    def tracked(data):
        return [rule.text for rule in read_rules(project({"AGENTS.md": data})) if rule.trackers]

    new = add_rule(old, "AGENTS.md", "New.", [TRACKER])
    assert only_adds(old, new) and tracked(new) == ["New."] and new.endswith(b"\n") == old.endswith(b"\n")
    for rule in read_rules(project({"AGENTS.md": old})):
        new = add_tracker(old, rule.line, TRACKER)
        assert only_adds(old, new) and tracked(new) == [rule.text]
        assert rendered(new) == rendered(old)


@pytest.mark.parametrize(
    ("name", "new", "expected"),
    [
        ("AGENTS.md", b"a" * 32_768, []),
        ("AGENTS.md", b"a" * 32_769, ["Codex reads only the first 32 KiB"]),
        ("CLAUDE.md", b"a" * 32_769, []),
        ("CLAUDE.md", b"a\n" * 201, ["under 200 are advised for Claude Code"]),
        ("AGENTS.md", b"a\n" * 501, ["under 500 are advised for Cursor"]),
    ],
    ids=lambda value: str(value)[:12],
)
def test_a_size_limit_is_warned_of_for_the_agents_that_read_the_file(project, name, new, expected):
    warnings = Placement(project({"AGENTS.md": "", "CLAUDE.md": "", ".cursorrules": ""})).warnings(name, new)
    assert all(words in warning for words, warning in zip(expected, warnings, strict=True))
