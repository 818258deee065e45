"""Upkeep names what is amiss in the instruction files, and `retire` takes one rule out."""

import random
from pathlib import Path

import pytest

from aggregator.changes.diff import to_patch
from aggregator.changes.model import Changes, FileChange
from tests.logbook import MISTAKES, OTHERS, apply, commit, entry, git, pattern, run, scan, write

AS_OF = ("--as-of", "2026-04-01")
RULE = "Run `make migrate` before the tests."
OWN = "# Rules\n\n- Keep commits small.\n"
CHECK = "message: Migrate.\nelsewhere: a test\n"


@pytest.fixture
def do(cli):
    def run_and_apply(*words):
        code, patch, said = cli(*words, *AS_OF)
        assert code == 0, said
        apply(patch)

    return run_and_apply


def text(path="AGENTS.md"):
    return Path(path).read_text()


@pytest.mark.parametrize("name", ["a%2Fb.yml", "a%2fb.yml"])
def test_a_rule_leaves_every_file_as_it_found_it_and_takes_its_check_along(do, cli, name):
    write(entry("LRN-20260301-001", key="a/b", advice=RULE))
    files = [write(OWN, path=name) for name in ("AGENTS.md", "CLAUDE.md")]
    do("promote", "a/b")
    check = write(CHECK, path=f".learning-aggregator/checks/{name}")
    do("retire", "a/b")
    assert ([file.read_text() for file in files], check.exists()) == ([OWN, OWN], False)
    assert pattern(scan(), "a/b")["rule_outcome"] == "retired"
    assert cli("retire", "a/b")[:2] == (0, "")
    do("promote", "a/b")
    assert pattern(scan(), "a/b")["rule_outcome"] == "too_early" and RULE in text()


def test_lessons_that_only_the_comment_closed_stay_closed(do):
    lessons = [f"- {summary}, so {advice.lower()}.\n" for summary, advice in MISTAKES[:3]]
    write(*lessons, *(f"- {other}.\n" for other in OTHERS), path="tasks/lessons.md")
    key = scan()["repeats"][0]["suggested_key"]
    do("promote", key)
    do("retire", key)
    assert (text(), scan()["findings"], pattern(scan(), key)["rule_outcome"]) == ("", [], "retired")


def test_a_promoted_key_whose_rule_had_no_comment_is_not_then_missing_it(do, cli):
    write(entry("LRN-20260301-001", status="promoted", advice=RULE, promoted_date="2026-03-02"))
    write(f"{OWN}- {RULE}\n", path="AGENTS.md")
    assert "if AGENTS.md:4 is its rule" in cli("retire", "a.b")[2]
    do("retire", "AGENTS.md:4")
    assert (text(), pattern(scan())["rule_outcome"]) == (OWN, "retired")


def test_retiring_one_copy_keeps_the_other_and_the_check(do):
    write(entry("LRN-20260301-001", advice=RULE))
    write(path="AGENTS.md"), write(path="CLAUDE.md")
    do("promote", "a.b")
    check = write(CHECK, path=".learning-aggregator/checks/a.b.yml")
    do("retire", "CLAUDE.md:5")
    assert (text("CLAUDE.md"), check.exists(), pattern(scan())["rule_outcome"]) == ("", True, "too_early")


@pytest.mark.parametrize(
    ("before", "line", "after"),
    [
        ("- a\n- b\n  wrapped\n  - c\n- d\n", 3, "- a\n- d\n"),
        ("- a\n- b\n  - c\n- d\n", 3, "- a\n- b\n- d\n"),
        ("- a\n- b\n  <!-- tracker:k -->\n- c\n", 2, "- a\n  <!-- tracker:k -->\n- c\n"),
        ("- a\n  - b\n  <!-- tracker:k -->\n- c\n", 4, "- a\n  - b\n"),
        ("1. a\n2. b\n3. c\n", 1, "1. b\n2. c\n"),
        ("# A\r\n\r\nOne.\r\n\r\nTwo.\r\n", 3, "# A\r\n\r\nTwo.\r\n"),
        ("\ufeffOne.\n\nTwo.", 1, "\ufeffTwo."),
        ("| a     |\n| ----- |\n| short |\n| b     |\n", 3, "| a   |\n| --- |\n| b   |\n"),
        ("# A\n\n|a|\n|-|\n|b|\n", 5, "# A\n"),
        ("```\na\n\nb\n```\n", 4, "```\na\n```\n"),
        ("# A\n\n```\na\n```\n", 4, "# A\n"),
        (
            "## Learned Rules\n\n<!-- tracker:k -->\n\n<!-- tracker:j -->\n- a\n",
            3,
            "## Learned Rules\n\n<!-- tracker:j -->\n- a\n",
        ),
    ],
)
def test_a_hand_written_rule_goes_whole_and_alone(do, before, line, after):
    write(entry("LRN-20260301-001"))
    file = write(before, path="AGENTS.md")
    do("retire", f"AGENTS.md:{line}")
    assert file.read_bytes() == after.encode()


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("AGENTS.md:1", "holds no rule"),
        ("AGENTS.md:99", "holds no rule"),
        ("AGENTS.md:6", "a tool writes"),
        ("README.md:1", "no instruction file"),
        ("../AGENTS.md:1", "outside"),
        ("zzz", "no tracker comment has the key"),
    ],
)
def test_refusals(cli, name, cause):
    write(entry("LRN-20260301-001"))
    write(f"{OWN}\n<!-- BEGIN x -->\n- Theirs.\n<!-- END x -->\n", path="AGENTS.md"), write("Text.\n", path="README.md")
    code, patch, said = cli("retire", name)
    assert (code, patch, cause in said) == (2, "", True)


@pytest.mark.parametrize("seed", range(15))
def test_a_patch_may_remove_any_lines(here, seed):
    chance = random.Random(seed)
    old = [chance.choice(["\n", "- a\n", f"- {n}\n"]) for n in range(40)]
    new = [line for line in old if chance.random() < seed / 15] + ["- new\n"] * chance.randrange(50)
    file = write(*old, path="A.md")
    apply(to_patch(Changes((FileChange("A.md", file.read_bytes(), "".join(new).encode()),))).data.decode())
    assert file.read_text() == "".join(new)


def upkeep(**files):
    for name, content in files.items():
        write(content, path=f"{name}.md")
    return [(each.code, each.location) for each in run().agenda.scan.upkeep]


@pytest.mark.parametrize(
    ("rule", "is_named"),
    [
        ("Follow `docs/ship.md`.", True),
        ("Follow [the list](docs/ship.md).", True),
        ("Run the scripts in `tools/`.", True),
        ("Read `SETUP.md` first.", True),
        ("Put new scripts in `tools/`.", True),
        ("Read SETUP.md first.", True),
        ("Read [this](SETUP.md) first.", True),
        ("See @docs/ship.md.", True),
        ("Follow `/docs/ship.md`.", True),
        ("Keep helpers in tools/ only.", True),
        ("Run `tools/setup --fast` after a pull.", True),
        ("Keep the `Justfile` sorted.", True),
        ("Avoid more `SETUP.md` files.", False),
        ("Start a `docs/ship.md` for each release.", False),
        ("See https://example.com/SETUP.md.", False),
        ("Write the steps to SETUP.md.", False),
        ("Read `config.py` first.", False),
        ("Follow `docs/example.md`.", False),
        ("Copy your keys from `docs/local.env`.", False),
        ("Never recreate `docs/ship.md`.", False),
        ("`docs/ship.md` was removed, so ask.", False),
    ],
)
def test_a_path_is_named_only_if_git_once_had_it_and_the_rule_needs_it(here, rule, is_named):
    git("init")
    paths = ("docs/ship.md", "docs/local.env", "tools/setup", "SETUP.md", "config.py", "Justfile")
    files = [write("a", path=path) for path in paths]
    write(entry("LRN-20260301-001"))
    commit()
    for file in files:
        file.unlink()
    Path("tools").rmdir()
    write("*.env\n", path=".gitignore"), write("b", path="src/config.py")
    commit()
    assert upkeep(AGENTS=f"- {rule}\n") == [("deleted-path", "AGENTS.md:1")] * is_named


@pytest.mark.parametrize(("deleted", "is_offered"), [(["docs/a.md"], False), (["docs/a.md", "docs/b.md"], True)])
def test_a_rule_that_is_still_partly_true_is_not_offered_for_retiring(cli, deleted, is_offered):
    git("init")
    write("a", path="docs/a.md"), write("b", path="docs/b.md"), write(entry("LRN-20260301-001"))
    write("- Follow `docs/a.md` and `docs/b.md`.\n", path="AGENTS.md")
    commit()
    git("rm", *deleted)
    commit()
    _, report, _ = cli("report")
    assert "The rule names docs/a.md" in report
    assert ("retire AGENTS.md:1" in report) == is_offered


@pytest.mark.parametrize(
    ("files", "spare"),
    [
        ({"AGENTS": f"- {RULE}\n\n# More\n\n1. **{RULE[:-1].lower()}**\n"}, ["AGENTS.md:5"]),
        ({"AGENTS": f"- {RULE}\n\n<!-- tracker:k -->\n\n- {RULE}\n  Why: It broke.\n"}, ["AGENTS.md:1"]),
        ({"AGENTS": f"- {RULE}\n", "CLAUDE": f"@AGENTS.md\n\n- {RULE}\n"}, ["CLAUDE.md:3"]),
        ({"AGENTS": f"- {RULE}\n", "CLAUDE": f"- {RULE}\n"}, []),
        ({"AGENTS": f"- {RULE}\n- Never {RULE.lower()}\n- {RULE.replace('before', 'after')}\n"}, []),
        ({"AGENTS": f"- {RULE}\n- Before the tests, always run `make migrate`.\n"}, ["AGENTS.md:2"]),
        ({"AGENTS": "- Never push to main.\n- Do not push to main.\n"}, ["AGENTS.md:2"]),
        ({"AGENTS": f"- {RULE}\n\n## Never\n\n- {RULE}\n"}, []),
        ({"AGENTS": "- Use pnpm, not npm.\n- Use npm, not pnpm.\n- Use Node 20 here.\n- Use Node 22 here.\n"}, []),
        ({"AGENTS": "- Run `git branch -d` on merged work.\n- Run `git branch -m` on merged work.\n"}, []),
        ({"AGENTS": "## Part\n\n**Status:** implemented and tested\n\n- `backend/app/config.py`\n\n" * 2}, []),
        ({"AGENTS": "- Runbook: `docs/agents.md`.\n\n## Index\n\n- Agents runbook: `docs/agents.md`.\n"}, []),
        ({"AGENTS": f"## Procedure\n\n1. {RULE}\n\n" * 2}, []),
        ({"AGENTS": f"For example, do this:\n\n```\n{RULE}\n```\n" * 2}, []),
    ],
)
def test_a_rule_stands_twice_if_no_agent_needs_its_copy(here, files, spare):
    write(entry("LRN-20260301-001"))
    assert upkeep(**files) == [("stands-twice", location) for location in spare]


@pytest.mark.parametrize(
    ("files", "is_near"),
    [
        ({"AGENTS": "a" * 30_000}, True),
        ({"AGENTS": "a" * 29_000}, False),
        ({"CLAUDE": "a" * 30_000}, False),
        ({"CLAUDE": "- a\n" * 185}, True),
        ({"GEMINI": "- a\n" * 600}, False),
    ],
    ids=range(5),
)
def test_a_file_is_near_the_limit_of_an_agent_that_reads_it(here, files, is_near):
    write(entry("LRN-20260301-001"))
    assert [code for code, _ in upkeep(**files)] == ["near-limit"] * is_near


def test_silence_is_no_reason_to_retire(do):
    write(entry("LRN-20260301-001", advice=RULE))
    do("promote", "a.b")
    assert run(as_of="2030-01-01").agenda.scan.upkeep == ()


def test_a_decision_that_git_would_not_share_says_so(do, cli):
    git("init")
    write(entry("LRN-20260301-001", advice="Run `make migrate` before the tests."))
    write("- The sitemap listed draft pages, so always leave them out.\n", path="tasks/lessons.md")
    write(".learning-aggregator*\n", path=".gitignore")
    do("promote", "a.b")
    assert "git ignores .learning-aggregator/retired.md" in cli("retire", "a.b")[2]
    assert "git ignores .learning-aggregator.yml" in cli("dismiss", "tasks/lessons.md:1")[2]
