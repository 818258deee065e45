"""Reading a check's file, and writing one."""

import json
import random
from collections import Counter
from importlib import metadata
from pathlib import Path

import pytest
import yaml
from jsonschema import Draft202012Validator

from aggregator.checks import syntax
from aggregator.checks.format import parse
from aggregator.checks.lines import Difference
from aggregator.checks.model import file_of
from aggregator.checks.paths import PatternLists, literals
from aggregator.checks.reading import read_folder
from aggregator.checks.writing import as_yaml, tidied
from aggregator.errors import UserError
from tests.checks.conftest import NAIVE

SCHEMA = Draft202012Validator(json.loads((Path(__file__).parents[2] / "schema/check.schema.json").read_text()))
START = {"message": "Do not.", "paths": ["*.py"]}
CODE = {"language": "python", "rule": {"kind": "call"}}


def read(data):
    return parse(data if isinstance(data, bytes) else data.encode(), "key", "key.yml")


@pytest.mark.parametrize(
    ("fields", "kind"),
    [
        (NAIVE, "line"),
        ({"message": "Use pnpm 😀", "command": {"program": "npm", "words": ["install"]}}, "command"),
        ({"message": "Use uv.", "command": {"program": "pip"}, "blocking": True}, "command"),
        ({"message": "See ruff.", "elsewhere": "ruff DTZ003"}, "elsewhere"),
        (START | {"code": CODE | {"constraints": {}}}, "code"),
        (START | {"together": ["docs/"], "except": []}, "together"),
        (START | {"file": "changed"}, "file"),
    ],
)
def test_the_reader_and_the_schema_take_each_kind(fields, kind):
    SCHEMA.validate(fields)
    check = read(json.dumps(fields, indent="\t"))
    assert check.kind == kind
    text = "# Why\n" + yaml.safe_dump(fields, allow_unicode=True)
    for data in (text, as_yaml(fields), text.replace("\n", "\r\n").encode("utf-8-sig"), text.encode("utf-16")):
        assert read(data) == check


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        (START, "no kind"),
        (START | {"line": "a", "file": "added"}, "line and file"),
        (START | {"line": "a", "run": "make"}, "unknown field `run`"),
        (START | {"code": CODE | {"fix": "a"}}, "unknown field `fix`"),
        (START | {"code": {"language": "../x.so", "rule": {}}}, "code.language"),
        ({"paths": ["*"], "line": "a"}, "`message`"),
        ({"message": " ", "elsewhere": "a"}, "message"),
        ({"message": "No.", "line": "a"}, "needs paths"),
        (START | {"line": "a", "paths": "*.py"}, "as a list"),
        (START | {"line": "a", "paths": []}, "paths"),
        (START | {"line": "a", "paths": ["a"] * 101}, "100"),
        (START | {"line": ""}, "line"),
        (START | {"line": None}, "line"),
        (START | {"line": "a", "blocking": "yes"}, "true or false"),
        (START | {"file": "removed"}, "added or changed"),
        (START | {"together": []}, "together"),
        (START | {"command": {"program": "npm install"}}, "one word"),
        (START | {"command": {"program": "kill", "words": [-9]}}, "in quotes"),
        ([], "no mapping"),
    ],
)
def test_the_reader_and_the_schema_refuse_the_same(fields, cause):
    assert not SCHEMA.is_valid(fields)
    with pytest.raises(UserError, match=cause):
        read(json.dumps(fields))


@pytest.mark.parametrize(
    ("rest", "cause"),
    [
        ("line: (?<!a)b", "look-around"),
        (r'line: "a\b"', "single quotes"),
        (r'line: "a\.b"', "line 3 is not valid YAML"),
        (r"line: \pL{100}", "too large"),
        ("line: a\nline: b", "given twice"),
        ("line: &a a\nexcept: [*a]", "alias"),
        ("line: !!python/object/apply:os.getcwd []", "tag"),
        ("line: a\n---\nline: b", "not valid YAML"),
        ("line: 2026-13-45", "in quotes"),
        ("line: " + "[" * 50, "nested"),
        ("line: a\nexcept: [./tests]", "match no path"),
        ("line: a\nexcept: ['#a']", "no pattern"),
        ("line: a\nexcept: ['[z-a]']", "no pattern"),
        ("line: a\n#" + "x" * 70_000, "64 KiB"),
        (b"line: caf\xe9", "UTF-8"),
    ],
    ids=lambda text: str(text)[:30],
)
def test_a_slip_is_named(rest, cause):
    with pytest.raises(UserError, match=cause):
        read(b"message: No.!\npaths: [a]\n" + (rest if isinstance(rest, bytes) else rest.encode()))


def test_a_folder_names_what_it_cannot_read_and_reads_the_rest(project, here, tmp_path):
    project.write(file_of("a/b é"), json.dumps(NAIVE))
    project.write(".learning-aggregator/checks/README.md", "Notes")
    project.write(".learning-aggregator/checks/long.yaml", json.dumps(NAIVE))
    project.write(tmp_path / "outside.yml", json.dumps(NAIVE))
    Path(file_of("link")).symlink_to(tmp_path / "outside.yml")
    project.commit()
    checks, unreadable = read_folder(here)
    assert [(check.key, check.source) for check in checks] == [
        ("a/b é", ".learning-aggregator/checks/a%2Fb%20%C3%A9.yml")
    ]
    assert [each.key for each in unreadable] == ["link", "long"]
    assert project.cli("check", "--base", "HEAD") == project.cli("check")


def test_too_many_checks_are_refused_unread(project, here):
    for number in range(501):
        project.write(file_of(str(number)))
    checks, (fault,) = read_folder(here)
    assert not checks and "limit of 500" in fault.reason


def test_without_ast_grep_a_code_check_says_how_to_get_it(project, here, monkeypatch):
    def absent(name):
        raise metadata.PackageNotFoundError(name)

    monkeypatch.setattr(metadata, "files", absent)
    syntax._program.cache_clear()
    project.check()
    project.check("code", paths=["*"], code=CODE)
    checks, (fault,) = read_folder(here)
    assert len(checks) == 1 and "learning-aggregator[code]" in fault.reason


def test_tidying_keeps_comments_and_gives_the_layout_of_prettier():
    draft = r"""# Why this exists.
message:    'Don''t: use now'   # short
paths: ['**/*.py',  # all of it
        src]
code: {language: python, rule: {any: [{pattern: "a(\"#\")"},
   # the other one
   {regex: "\\bx", kind: "yes"}]}}
examples:
    bad:
    - |  # two lines
       a
         # b
    good: ["a\tb"]
# The end."""
    assert tidied(draft.replace("\n", "\r\n").encode()).decode() == (
        r"""# Why this exists.
# short
message: "Don't: use now"
# all of it
paths:
  - "**/*.py"
  - src
code:
  language: python
  rule:
    any:
      - pattern: a("#")
      # the other one
      - regex: '\bx'
        kind: "yes"
examples:
  bad:
    # two lines
    - |
      a
        # b
  good:
    - "a\tb"

# The end.
"""
    )


def test_any_text_is_written_so_that_it_reads_back():
    chance = random.Random(1)
    pieces = [*"a '\"\\#:-[{*!&|>%@`,\t\né😀\u2028\x85", "null", "1", "no", "\n\n"]
    texts = ["".join(chance.choices(pieces, k=chance.randint(0, 5))) for _ in range(1500)]
    assert read(tidied(as_yaml(NAIVE | {"examples": {"bad": texts}}))).bad == tuple(texts)


def test_the_added_lines_are_those_of_which_there_are_more():
    chance = random.Random(2)
    for _ in range(2000):
        old, new = (chance.choices([b"", b"a", b"ab", b"b", b"ba"], k=chance.randint(0, 6)) for _ in "12")
        difference = Difference(*(b"".join(line + b"\n" for line in lines) for lines in (old, new)))
        added = difference.numbered(difference.gained())
        assert difference.lost() == Counter(old) - Counter(new)
        assert Counter(added.values()) == Counter(new) - Counter(old)
        assert all(new[number - 1] == line for number, line in added.items())


@pytest.mark.parametrize(
    ("pattern", "path"), [("**/*.py", "a.py"), ("/src/", "src/a"), (r"\[id].t?x ", "[id].tsx"), ("[!a]b/**/c", "xb/c")]
)
def test_a_path_holds_the_literals_of_a_pattern_that_matches_it(pattern, path):
    assert PatternLists([[pattern]]).holding(path)
    assert literals(pattern) and all(text in path for text in literals(pattern))
