"""The eval case that goes with a promotion, and which keys have one."""

from dataclasses import replace
from datetime import date

import cmarkgfm
import pytest
import yaml

from aggregator.changes.eval_case import Case
from aggregator.changes.evals import add_case, eval_id, has_index, keys_with_cases, without_cases
from aggregator.changes.model import FileChange
from tests.logbook import write

DAY = date(2026, 4, 1)
RULE = "Run `make migrate` first.\n\n```sh\nmake migrate\n```"
AGENTS = FileChange("AGENTS.md", None, b"- Run `make migrate` first.\n")
CASE = Case("eval-20260401-001", "db.migrate", RULE, DAY, [AGENTS], ["ERR-1", "ERR-2"], ["ERR-1: No table."])
HEADER = "| ID | Pattern-Key | Rule Summary | Last Run | Result | Created |\n"


def applied(root, case=CASE):
    """The index and the case, once the change is made."""
    changes = add_case(root, case)
    return [write(file.new.decode(), path=root / file.path).read_bytes().decode() for file in changes.files]


def test_the_first_case_comes_with_an_index(here):
    assert not has_index(here)
    index, case = applied(here)
    assert index.startswith(f"# Eval Index\n\n<!-- prettier-ignore -->\n{HEADER}")
    assert index.endswith(
        "| eval-20260401-001 | db.migrate | Run `make migrate` first. | never | skip | 2026-04-01 |\n"
    )
    assert next(yaml.safe_load_all(case)) == {
        "id": "eval-20260401-001",
        "pattern-key": "db.migrate",
        "source": ["ERR-1", "ERR-2"],
        "promoted-rule": RULE,
        "promoted-to": "AGENTS.md",
        "created": DAY,
        "last-run": "never",
        "last-result": "skip",
        "evidence-level": "presence",
    }
    assert 'target: AGENTS.md\ncontains: "Run `make migrate` first."\nexpect: found' in case
    assert has_index(here) and keys_with_cases(here) == {"db.migrate"}
    assert (here / ".evals/cases/eval-20260401-001.md").exists()


def test_a_table_whose_columns_are_in_line_stays_so(here):
    write("| ID  | Pattern-Key |\n| --- | ----------- |\n| e-1 | old.key     |\n", path=".evals/EVAL_INDEX.md")
    assert applied(here)[0].splitlines() == [
        "| ID                | Pattern-Key |",
        "| ----------------- | ----------- |",
        "| e-1               | old.key     |",
        "| eval-20260401-001 | db.migrate  |",
    ]


def test_a_retired_rule_takes_along_only_the_cases_that_test_nothing_else(here):
    index = "| ID    | Pattern-Key |\n| ----- | ----------- |\n| own   | db.migrate  |\n| other | db.other    |\n"
    write(index, path=".evals/EVAL_INDEX.md")
    own = "---\npattern-key: db.migrate\n---\n### command-check\ncommand: make test\n"
    write(own, path=".evals/cases/own.md")
    write("---\npattern-key: db.other\n---\n### rule-check\n", path=".evals/cases/other.md")
    applied(here)
    changes = without_cases(here, {"db.migrate"})
    assert {file.path: file.new for file in changes.files} == {
        ".evals/cases/eval-20260401-001.md": None,
        ".evals/EVAL_INDEX.md": index.encode(),
    }
    assert len(changes.notes) == 1 and "own.md" in changes.notes[0]


def test_the_row_joins_the_table_in_its_own_column_order(here):
    table = (
        "| A |\r\n|-|\r\n| a |\r\n\r\n| Pattern Key | **ID** | Owner |\r\n|-|-|-|\r\n| `old.key` | eval-1 | Ada |\r\n"
    )
    write(table, "\r\nNotes.\r\n", path=".evals/EVAL_INDEX.md")
    assert keys_with_cases(here) == {"old.key"}
    assert applied(here)[0] == f"{table}| db.migrate | eval-20260401-001 |  |\r\n\r\nNotes.\r\n"


def test_an_id_is_free_in_the_index_and_among_the_cases(here):
    write("eval-20260401-001", path=".evals/EVAL_INDEX.md")
    write("", path=".evals/cases/eval-20260401-002.md")
    assert eval_id(here, DAY) == "eval-20260401-003"


def test_each_file_is_checked_for_words_that_it_has_on_one_line(here):
    wrapped = FileChange("CLAUDE.md", None, b"- Run `make migrate`\n  first.\n")
    _, case = applied(here, replace(CASE, promoted_to=[AGENTS, wrapped]))
    assert case.count("### rule-check") == 2 and 'target: CLAUDE.md\ncontains: "Run `make migrate`"\n' in case


@pytest.mark.parametrize("text", ["a | <img src=x> ![b](c) `d|e", 'x: "y" #z', "```\n---\n# a", "1.10", "no", "键"])
def test_a_logs_text_stays_text(here, text):
    key = text.replace("\n", " ")
    index, case = applied(here, replace(CASE, key=key, rule=text, sources=[key], evidence=text.split("\n")))
    front = next(yaml.safe_load_all(case))
    assert (front["pattern-key"], front["promoted-rule"], front["source"]) == (key, text, [key])
    assert keys_with_cases(here) == {key}
    table = cmarkgfm.github_flavored_markdown_to_html(index)
    assert (
        table.count("<td>") == 6 and "<td>2026-04-01</td>" in table and "<img" not in table and table.count("<!--") == 1
    )
    body = cmarkgfm.github_flavored_markdown_to_html(case.partition("\n---\n\n")[2])
    assert (body.count("<h1>"), body.count("<h2>"), body.count("<img")) == (0, 5, 0)


@pytest.mark.parametrize(
    ("case", "expected"),
    [
        ("---\nid: eval-1\npattern-key: db.lock\n---\n", {"db.lock"}),
        ('\ufeff---\r\npattern-key: "db.lock" # why\r\nid: x\r\n---\r\n', {"db.lock"}),
        ("\r---\rPattern-Key: db.lock\rid: x\r---\r", {"db.lock"}),
        ("---\npromoted-rule: Take: care: here\npattern-key: 1.10\n---\n", {"1.10"}),
        ("---\npattern-key: [a.b, c.d]\n---\n", {"a.b", "c.d"}),
        ("---\npattern-key:\n  - a.b\n  - c.d\nid: x\n---\n", {"a.b", "c.d"}),
        ("---\nid: eval-1\n---\npattern-key: db.lock\n---\n", set()),
        ("pattern-key: db.lock\n", set()),
        ('---\npattern-key: "open\n---\n', set()),
        ("---\npattern-key: {a: b}\n---\n", set()),
    ],
)
def test_keys_come_from_front_matter(here, case, expected):
    write(case, path="checks/cases/db/case.md")
    assert keys_with_cases(here, "checks") == expected


def test_a_link_out_of_the_project_is_not_read_but_a_named_folder_is(here):
    write("---\npattern-key: a.b\n---\n", path="../elsewhere/cases/a.md")
    (here / ".evals").symlink_to("../elsewhere")
    assert (keys_with_cases(here), keys_with_cases(here, "../elsewhere")) == (set(), {"a.b"})
