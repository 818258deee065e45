"""Which files are read, how they are cut into rules, and which rule a tracker comment belongs to."""

import os
from dataclasses import replace
from datetime import date
from pathlib import Path

import pytest

from aggregator.instructions import missing_paths, read_rules
from aggregator.instructions.edits import add_rule
from aggregator.instructions.paths import named_paths
from aggregator.model import Entry, Moment, Tracker
from tests.logbook import TOKEN

DAY = date(2026, 4, 1).toordinal()


def entry(path=".learnings/ERRORS.md", **fields):
    return Entry(path, 1, "", "ERR", "", "", "", **fields)


def paths(root, *entries):
    return sorted({rule.path for rule in read_rules(root, entries)})


@pytest.mark.parametrize(
    "name",
    [
        "AGENTS.md",
        "AGENTS.override.md",
        "CLAUDE.md",
        "CLAUDE.local.md",
        ".claude/CLAUDE.md",
        ".claude/rules/db/tests.md",
        ".github/copilot-instructions.md",
        ".github/instructions/a/b.instructions.md",
        ".cursor/rules/a.mdc",
        ".cursorrules",
        "GEMINI.md",
        "TOOLS.md",
    ],
)
def test_each_agents_file_is_read_and_no_other(project, name):
    assert paths(project({name: "- A rule.\n", "README.md": "- Prose.\n", "web/AGENTS.md": "- Far.\n"})) == [name]


def test_imports_are_followed_for_four_hops_and_not_from_code_or_comments(project):
    files = {f"docs/{n}.md": f"Rule. @{n + 1}.md @../CLAUDE.md\n" for n in range(1, 7)}
    files |= dict.fromkeys(["a.md", "b.md", "c.md", "d.md", "my notes.md", ".env", "package.json"], "Rule.\n")
    text = "See @docs/1.md#top `x @a.md` me@b.md @my\\ notes.md @.env @package.json\n```\n@c.md\n```\n<!-- @d.md -->\n"
    found = paths(project({**files, "CLAUDE.md": text}))
    assert found == ["CLAUDE.md", "docs/1.md", "docs/2.md", "docs/3.md", "docs/4.md", "my notes.md"]


@pytest.mark.parametrize("link", [Path("AGENTS.md"), "AGENTS.md"], ids=["link", "link checked out as text"])
def test_a_linked_file_is_read_once_under_its_own_name(project, link):
    assert [rule.location for rule in read_rules(project({"AGENTS.md": "- A.\n", "CLAUDE.md": link}))] == [
        "AGENTS.md:1"
    ]


def test_nothing_outside_the_root_or_of_git_is_read(project, tmp_path):
    (tmp_path / "secret.md").write_text("- Outside.\n")
    root = project(
        {
            "CLAUDE.md": f"@../secret.md @{tmp_path}/secret.md @.git/a.md @{'x' * 300}\n",
            ".git/a.md": "- Git's.\n",
            "AGENTS.md": Path("../secret.md"),
            ".claude/rules": tmp_path,
            "TOOLS.md": Path("TOOLS.md"),
        }
    )
    os.mkfifo(root / "GEMINI.md")
    said = []
    assert {rule.path for rule in read_rules(root, [entry(handoff="a/../../secret.md")], said.append)} == {"CLAUDE.md"}
    assert said.count("the rules in AGENTS.md were not read: it leads out of the repository") == 1


def test_what_is_past_a_limit_is_named_and_skipped(project):
    said = []
    root = project({"AGENTS.md": "x" * (2**20 + 1), "CLAUDE.md": "- a\n" * 20_001})
    assert len(read_rules(root, (), said.append)) == 20_000
    assert said == [
        "the rules in AGENTS.md were not read: it is over the limit of 1 MiB",
        "the rules from CLAUDE.md:20001 on were not read: the limit is 20,000 rules",
    ]


def test_entries_lead_to_the_files_above_them_and_those_they_were_promoted_to(project):
    root = project(dict.fromkeys(["api/AGENTS.md", "web/CLAUDE.md", "cli/AGENTS.md", "docs/style.md"], "- A.\n"))
    entries = entry("api/.learnings/ERRORS.md"), entry(files=("web/src/a.ts",), handoff="`docs/style.md` (Tests)")
    assert paths(root, *entries) == ["api/AGENTS.md", "docs/style.md", "web/CLAUDE.md"]


def test_an_imported_log_holds_no_rules(project):
    root = project({"CLAUDE.md": "@tasks/lessons.md\n", "tasks/lessons.md": "- A lesson.\n"})
    assert paths(root, entry("tasks/lessons.md")) == ["CLAUDE.md"]


TEXT = f"""---
description: no rule
---
# Tests

- First,
  wrapped.
  1. Nested
<!-- - Gone. -->

Use {TOKEN}
here.

| Do | Why |
|---|---|
| This | That |

> Quoted.

Shell
-----

```sh
# Never as root
make

make test
```
"""


@pytest.mark.parametrize(
    "data",
    [TEXT.encode(), TEXT.replace("\n", "\r\n").encode("utf-8-sig"), TEXT.replace("\n", "\r"), TEXT.encode("utf-16")],
    ids=["plain", "windows", "old mac", "utf-16"],
)
def test_bullets_rows_paragraphs_and_code_are_rules(project, data):
    assert [(rule.line, rule.text, rule.heading) for rule in read_rules(project({"AGENTS.md": data}))] == [
        (6, "First, wrapped.", "Tests"),
        (8, "Nested", "Tests"),
        (11, "Use [masked] here.", "Tests"),
        (16, "This | That", "Tests"),
        (18, "Quoted.", "Tests"),
        (24, "# Never as root make", "Shell"),
        (27, "make test", "Shell"),
    ]


@pytest.mark.parametrize(
    ("comment", "tracker"),
    [
        ("tracker:a.b source:E-1,E-2 promoted:2026-04-01 eval:e-1", Tracker("a.b", ("E-1", "E-2"), Moment(DAY), "e-1")),
        ("Tracker: [a.b] source: [E-1], [E-2] eval:", Tracker("a.b", ("E-1", "E-2"))),
        ("tracker:a\n  promoted:2026-04-01T00:01:00Z", Tracker("a", (), Moment(DAY, DAY * 86400 + 60))),
        ("tracker:a promoted:YYYY-MM-DD", Tracker("a")),
        ("tracker: source:E-1", None),
        ("our issue tracker:Jira", None),
    ],
)
def test_comments_are_read_as_agents_write_them(project, comment, tracker):
    (rule,) = read_rules(project({"AGENTS.md": f"<!-- {comment} -->\n- A rule.\n"}))
    assert rule.trackers == ((tracker,) if tracker else ())


@pytest.mark.parametrize(
    "odd", ["a --> <b>", "a,b c", "100%20", "[a]", "source:a", "a|b", "@a.md", "键.名", "a##[b]", "a-"]
)
def test_odd_keys_and_ids_come_back_and_stay_inside_the_comment(project, odd):
    tracker = Tracker(odd, (odd, "ERRORS.md:3"), Moment(DAY, DAY * 86400 + 3723), odd)
    data = add_rule(None, "AGENTS.md", "A rule.", [tracker])
    assert (data.count(b"--"), data.count(b"<"), data.count(b">"), data.count(b"@")) == (2, 1, 1, 0)
    assert [replace(each, words="") for each in read_rules(project({"AGENTS.md": data}))[0].trackers] == [tracker]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("{a}\n{b}\n- Migrate.\n- Other.\n", {"Migrate.": ["db.migrate", "b"]}),
        ("- Other.\n  {a}\n- Migrate.\n", {"Migrate.": ["db.migrate"]}),
        ("- Migrate. {a}\n- Other.\n", {"Migrate.": ["db.migrate"]}),
        ("{a}\n\n- Migrate.\n", {"Migrate.": ["db.migrate"]}),
        ("{a}\n```\nbuild\n\nmigrate\n```\n", {"migrate": ["db.migrate"]}),
        ("{a}\n\n- Other.\n", {"Other.": ["db.migrate"]}),
        ("{a}\n\n{b}\n- Migrate.\n", {"": ["db.migrate"], "Migrate.": ["b"]}),
        ("{a}\n## Migrate\n- Migrate.\n", {"": ["db.migrate"]}),
        ("- Migrate.\n{a}\n", {"": ["db.migrate"]}),
        ("```\n{a}\n```\n- Migrate.\n", {}),
    ],
)
def test_a_comment_belongs_to_its_rule_and_not_to_what_is_left_after_it(project, text, expected):
    root = project({"AGENTS.md": text.format(a="<!-- tracker:db.migrate -->", b="<!-- tracker:b -->")})
    assert {rule.text: [each.key for each in rule.trackers] for rule in read_rules(root) if rule.trackers} == expected


MIGRATE = "Run `make migrate` before the tests.\nWhy: The tests failed on a missing table."
PAGES = "When listing orders, clamp the page size to 100, reject a negative offset, and sort by the creation date."


@pytest.mark.parametrize(
    ("old", "new", "is_same"),
    [
        (MIGRATE, "Before the tests, always run `just migrate`.", True),
        (MIGRATE, "Apply the database migrations first.", True),
        (MIGRATE, "Never run the tests without `make migrate`.", True),
        (PAGES, "Clamp the page size.", True),
        ("Use pnpm, not npm.", "Never use npm; install with pnpm.", True),
        ("测试前必须执行数据库迁移。", "先执行数据库迁移，再跑测试。", True),
        (MIGRATE, "Keep commits small.", False),
        (MIGRATE, "Run `make lint` before the tests.", False),
        (MIGRATE, "Keep commits small. Why: The tests failed on a missing table.", False),
        (MIGRATE, "Never run `make migrate` before the tests.", False),
        ("Use pnpm, not npm.", "Use npm, not pnpm.", False),
        (PAGES, "Sort imports with ruff.", False),
    ],
)
def test_a_new_comment_stays_with_a_rewording_and_not_with_another_rule(project, old, new, is_same):
    comment = add_rule(None, "AGENTS.md", old, [Tracker("k")]).decode().split("\n")[2]
    rules = read_rules(project({"AGENTS.md": f"## Learned Rules\n\n{comment}\n\n- {new}\n"}))
    assert [rule.text for rule in rules if rule.trackers] == [new if is_same else ""]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Run `scripts/seed.sh`, then ./scripts/seed.sh.", ("scripts/seed.sh",)),
        ("See tests/a.py::test_b, (src/b.ts:12) and `scripts/index`", ("tests/a.py", "src/b.ts", "scripts/index")),
        ("先运行`scripts/a.sh`，docs/b.md。", ("scripts/a.sh", "docs/b.md")),
        ("Read and/or write TCP/IP, v1/v2.0 and package.json", ()),
        ("https://a.dev/b/c.md /etc/a/b.conf ~/a/b.sh ../a/b.sh $HOME/a/b.sh @scope/a/b.js", ()),
        ("`src/*.ts` `src/<name>.ts` `src/{a,b}.ts` docs/YYYY-MM-DD.md path/to/a.py src/cut.p…", ()),
    ],
)
def test_named_paths(text, expected):
    assert named_paths(text) == expected


def test_a_path_is_missing_where_its_first_folder_is_the_projects(project, tmp_path):
    root = project({"scripts/a.sh": "", "api/scripts/b.sh": "", "dist/a.js": "", "away": tmp_path})
    advice = "scripts/a.sh scripts/b.sh scripts/old.sh dist/b.js lodash/fp.js away/c.md"
    entries = [entry("api/.learnings/ERRORS.md", advice=advice, rule="Run scripts/gone.sh")]
    assert missing_paths(root, entries) == ("scripts/gone.sh", "scripts/old.sh")
