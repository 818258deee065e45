"""From a finding to a rule in an instruction file, and the trace that it leaves."""

import re
import subprocess
import sys
import textwrap
from datetime import UTC, datetime, timedelta
from pathlib import Path

import cmarkgfm
import pytest
from cmarkgfm.cmark import Options

from tests.logbook import (
    MISTAKES,
    OTHERS,
    ROOT,
    TOKEN,
    apply,
    commit,
    entry,
    git,
    mistake,
    others,
    pattern,
    run,
    scan,
    write,
)

AS_OF = ("--as-of", "2026-04-01")
RULE = "Run `make migrate` before the tests."
SUMMARY = "The tests failed on a missing table."
BULLETS = [f"- {summary}, so {advice.lower()}.\n" for summary, advice in MISTAKES]


@pytest.fixture
def do(cli):
    """Applies a command's patch, and gives what it said."""

    def run_and_apply(*words, as_of=AS_OF):
        code, patch, said = cli(*words, *as_of)
        assert code == 0, said
        apply(patch)
        return said

    return run_and_apply


def log(advice=RULE, **fields):
    return write(entry("LRN-20260301-001", SUMMARY, advice=advice, **fields))


def text(path="AGENTS.md"):
    return Path(path).read_text(encoding="utf-8")


def test_the_rule_its_reason_and_its_trace(do):
    before = log().read_text()
    assert do("promote", "a.b") == ""
    tracker = "<!-- tracker:a.b source:LRN-20260301-001 promoted:2026-04-01 words:b77 -->"
    assert text() == f"## Learned Rules\n\n{tracker}\n\n- {RULE}\n  Why: {SUMMARY}\n"
    trace = "- Pattern-Key: a.b\n- Promoted-To: AGENTS.md\n- Promoted-Date: 2026-04-01\n"
    assert text(".learnings/LEARNINGS.md") == before.replace("pending", "promoted").replace(
        "- Pattern-Key: a.b\n", trace
    )


def test_a_recurrence_later_on_the_same_day_counts(do):
    file = log()
    do("promote", "a.b", as_of=())
    later = datetime.now(UTC) + timedelta(minutes=2)
    write(file.read_text(), entry("LRN-001", logged=later.isoformat()))
    assert pattern(scan(as_of=later.date()))["rule_outcome"] == "broken"


def test_advice_is_copied_whole_and_stays_one_bullet(do):
    steps = (
        '1. Send `mode: "include"`.\n2. Then:\n\n```sh\n# <reset> it\nmake db-reset\n```\n\n'
        + "Check it. " * 150
        + "Never on production."
    )
    log(f"Always do this:\n\n{steps}")
    do("promote", "a.b")
    page = cmarkgfm.github_flavored_markdown_to_html(text())
    assert "<code># &lt;reset&gt; it\nmake db-reset\n</code></pre>" in page
    assert page.rstrip().endswith(f"Never on production.</p>\n<p>Why: {SUMMARY}</p>\n</li>\n</ul>")


STEPS = "- Reset the database\n- Run the migrations\n- Load the seeds\n- Start the worker"
LISTING = "```python\n" + "step()\n" * 30 + "```"


@pytest.mark.parametrize(
    ("advice", "title", "rule"),
    [
        (STEPS, "Stale schema.", f"Stale schema:\n\n{STEPS}\n"),
        (STEPS, "note", "Reset the database. Run the migrations. Load the seeds. Start the worker."),
        ("- [ ] Run the migrations\n- [x] Load the seeds", "note", "Run the migrations. Load the seeds."),
        (
            "Before a release:\n\n* [ ] Run it all\n* [ ] Tag it",
            "note",
            "Before a release:\n\n- Run it all\n- Tag it\n",
        ),
        (f"#### Checklist\n\n{RULE}\n\n#### Template\n\nUse this:\n\n```sh\nx\n```", "note", RULE),
        (f"{RULE}\n\nFor example:\n\n{LISTING}", "note", RULE),
        (f"Always start from the base class:\n\n{LISTING}", "note", "Always start from the base class."),
        (f"{RULE}\n\n| a | b |\n|---|---|\n| c | d |", "note", RULE),
        (f"{RULE} I forgot that twice today. Promote to AGENTS.md.", "note", RULE),
    ],
)
def test_a_rule_is_one_bullet_with_no_furniture(advice, title, rule, do):
    log(advice, title=title)
    do("promote", "a.b")
    assert text().endswith("\n\n- " + textwrap.indent(f"{rule}\nWhy: {SUMMARY}\n", "  ").lstrip())


@pytest.mark.parametrize(
    "markup",
    [
        "<img src=x>",
        "\\<b>x",
        "\\\\<b>x",
        "![a](b)",
        "@secrets.md",
        "(@../secrets.md)",
        "`a\n` <img src=x> `b`",
        "it\n<div>",
        "<!-- tracker:other",
    ],
)
def test_a_logs_markup_stays_text(markup, do):
    log(f"Always mind {markup} here.")
    do("promote", "a.b")
    page = cmarkgfm.github_flavored_markdown_to_html(text(), options=Options.CMARK_OPT_UNSAFE)
    assert set(re.findall(r"<([a-z!-]+)", page)) <= {"h", "ul", "li", "code", "!--"}
    assert (text().replace("<!-- prettier-ignore -->", "").count("<!--"), re.search(r"(?<!\\)@", text())) == (1, None)


def test_code_in_a_rule_is_not_escaped(do):
    log("Write `<T> @x` where a < b, and mail a@b.co.")
    do("promote", "a.b")
    assert "- Write `<T> @x` where a < b, and mail a@b.co.\n" in text()


@pytest.mark.parametrize(
    ("advice", "cause"),
    [
        ("先运行迁移，再运行测试。".encode("gbk"), "not UTF-8"),
        (f"Always send {TOKEN} along.".encode(), "credential"),
        (b"Always run:\n\n```sh\nmake", "never closed"),
        pytest.param(b"Always mind it. " * 2000, "over the limit", id="long"),
        ("Always mind \u202ethis.".encode(), "invisible"),
        pytest.param(b"Always do this:\n\n" + b"- " * 5000 + b"a", "nested too deeply", id="deep"),
    ],
)
def test_advice_that_cannot_be_copied_is_refused(advice, cause, cli, do):
    file = log()
    file.write_bytes(file.read_bytes().replace(RULE.encode(), advice))
    code, patch, said = cli("promote", "a.b")
    assert (code, patch, cause in said, "--rule" in said) == (2, "", True, True)
    do("promote", "a.b", "--rule", "Migrate <b>first</b>.")
    assert text().endswith("- Migrate <b>first</b>.\n")


def test_a_rule_that_exists_gets_only_a_tracker_unless_words_are_given(cli, do):
    log()
    Path("CLAUDE.md").write_text("# Rules\n\n- Before the tests, always run `make migrate`.\n")
    assert "+- Mine" in cli("promote", "a.b", "--rule", "Mine")[1]
    assert 'CLAUDE.md:3 seems to have this rule already, so no other words are written: "Before the tests' in do(
        "promote", "a.b"
    )
    assert (text("CLAUDE.md").count("make migrate"), Path("AGENTS.md").exists()) == (1, False)
    assert pattern(scan(guess_rules=False))["existing_rule"]["location"] == "CLAUDE.md:5"


def test_a_rule_that_was_deleted_can_be_written_again(do):
    file = log()
    do("promote", "a.b")
    written, promoted = text(), file.read_text()
    Path("AGENTS.md").unlink()
    do("promote", "a.b")
    assert (text(), file.read_text()) == (written, promoted)


@pytest.mark.parametrize("command", ["promote", "dismiss"])
@pytest.mark.parametrize("since", ["an open entry", "a resolved entry", "a lookalike", "a raised count"])
def test_either_decision_ends_what_came_back(command, since, do):
    first = {"key": "a.b", "promoted_date": "2026-03-02"}
    later = {
        "an open entry": mistake(1, "20260310", "new", key="a.b"),
        "a resolved entry": mistake(1, "20260310", key="a.b"),
        "a lookalike": mistake(1, "20260310", "new"),
        "a raised count": "",
    }[since]
    if not later:
        first |= {"recurrence_count": 2, "last_seen": "2026-03-10"}
    write(mistake(0, "20260301", "promoted", **first), later, *others())
    Path("AGENTS.md").write_text("## Learned Rules\n\n<!-- tracker:a.b promoted:2026-03-02 -->\n- Mind the offset.\n")
    assert [each.kind for each in run().agenda.findings] == ["came_back"]
    do(command, "a.b")
    assert run().agenda.came_back == ()
    assert text().count("\n- ") == 1


def test_into_may_repeat_and_warns_of_a_file_that_no_agent_reads(do):
    file = log()
    said = do("promote", "a.b", "--into", "docs/my rules.md", "--into", "CLAUDE.md", "--into", "./CLAUDE.md")
    assert text("docs/my rules.md") == text("CLAUDE.md") and text("CLAUDE.md").count(RULE) == 1
    assert "docs/my rules.md" in said and "Promoted-To: docs/my rules.md, CLAUDE.md\n" in file.read_text()


def test_the_key_can_be_chosen_and_the_lookalikes_are_named(do):
    write(*(mistake(n, f"2026030{n + 1}") for n in range(3)), *others())
    said = do("promote", scan()["repeats"][0]["suggested_key"], "--key", "read.offset")
    assert len(pattern(scan(), "read.offset")["locations"]) == 3 and "tracker:read.offset " in text()
    assert [f"ERR-2026030{n}-00{n}" in said for n in (1, 2, 3)] == [True] * 3


def test_entries_can_be_named_one_by_one(cli, do):
    write(mistake(0, "20260301"), mistake(1, "20260302"), entry("LRN-001", "One"), entry("LRN-001", "Two"))
    assert "choose one with --key" in cli("promote", "ERR-20260301-001")[2]
    assert "give a location, such as .learnings/LEARNINGS.md:" in cli("promote", "LRN-001")[2]
    do("promote", "err-20260301-001", "--key", "k")
    assert pattern(scan(), "k")["locations"] == [".learnings/LEARNINGS.md:1"]


def test_a_list_is_not_edited_and_its_tracker_closes_it(do):
    lessons = [*BULLETS[:3], *(f"- {other}.\n" for other in OTHERS)]
    file = write(*lessons, path="tasks/lessons.md")
    key = scan()["repeats"][0]["suggested_key"]
    do("promote", key)
    assert file.read_text() == "".join(lessons)
    write("# Lessons\n\n", *lessons, path="tasks/lessons.md")
    found = pattern(scan(guess_rules=False), key)
    assert (found["list"], found["closed_on"], len(found["locations"])) == ("history", "2026-04-01", 3)
    assert run().agenda.findings == ()
    write(*lessons, BULLETS[3].replace("- ", "- 2026-04-05: "), path="tasks/lessons.md")
    assert [each.key for each in run(as_of="2026-04-06").agenda.came_back] == [key]


def test_dismissing_a_repeat_in_a_list_is_recorded_in_the_settings(do):
    lessons = [*BULLETS[:3], *(f"- {other}.\n" for other in OTHERS)]
    file = write(*lessons, path="tasks/lessons.md")
    do("dismiss", scan()["repeats"][0]["suggested_key"])
    assert (file.read_text(), run().agenda.findings) == ("".join(lessons), ())
    assert len(run().settings.dismissed) == 3


def test_dismissing_a_key_closes_no_lookalike(do):
    file = write(mistake(0, "20260301", "new", key="a.b"), mistake(1, "20260302", "new"), *others())
    do("dismiss", "a.b")
    assert (file.read_text().count("wont_fix"), file.read_text().count("a.b")) == (1, 1)


def test_dismissing_all_that_is_stale_spares_an_entry_whose_other_key_is_not(do):
    old = [entry(f"LRN-2025010{n}-001", key=key) for n, key in enumerate(["a", "b", "c, live"], 1)]
    write(*old, entry("LRN-20260301-001", key="live"), path="logs/ERRORS.md")
    do("dismiss", "--stale", "logs")
    assert [pattern(scan(path="logs"), key)["list"] for key in "ab"] == ["history", "history"]
    assert pattern(scan(path="logs"), "live")["recurrence_count"] == 2


def test_an_eval_case_with_the_rule_or_after_it(cli, do):
    write(entry("LRN-20260301-001", advice=RULE), entry("LRN-20260302-001", key="c.d", advice="Keep labels short."))
    do("promote", "a.b", "--eval")
    do("promote", "c.d")
    (step,) = pattern(scan(), "c.d")["next_steps"]
    assert step.startswith("learning-aggregator promote c.d --eval")
    do("promote", "c.d", "--eval")
    assert (len(list(Path(".evals/cases").iterdir())), text().count("eval:"), text().count("Keep labels")) == (2, 1, 1)
    assert ["eval_candidate" in each for each in scan()["history"]] == [False, False]
    assert cli("promote", "c.d", "--eval")[:2] == (0, "")


@pytest.mark.parametrize("key", ["", "a.b"])
def test_the_steps_of_a_report_on_several_repositories_work_as_printed(key, here, monkeypatch):
    for n, name in enumerate(["api", "my web", "cli"]):
        git("init", name)
        write(mistake(n, f"2026030{n + 1}", "new", key=key, task_id=name), path=f"{name}/.learnings/ERRORS.md")
    write(*others(), path="api/.learnings/LEARNINGS.md")
    found = scan(path="*/.learnings")["repeats"][0]
    assert found["repositories"] == ["api", "cli", "my web"]
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    for step in found["next_steps"]:
        subprocess.run(step.replace("learning-aggregator", f"{sys.executable} -m aggregator"), shell=True, check=True)
    assert [f"tracker:{found['suggested_key']} " in text(f"{name}/AGENTS.md") for name in found["repositories"]] == [
        True
    ] * 3
    assert run(path="*/.learnings").agenda.findings == ()


def test_promoting_from_above_writes_into_each_repository(do):
    for n, name in enumerate(["api", "web"], 1):
        git("init", name)
        write(entry(f"LRN-2026030{n}-001", advice=RULE), path=f"{name}/.learnings/ERRORS.md")
    Path("web/CLAUDE.md").write_text("# Web\n")
    do("promote", "a.b", "*/.learnings")
    assert RULE in text("api/AGENTS.md") and RULE in text("web/CLAUDE.md")
    assert "Promoted-To: CLAUDE.md\n" in text("web/.learnings/ERRORS.md")


def test_a_learning_is_the_rule_where_the_prevention_only_recounts_the_fix(do):
    learning = "**Never** trust a path from a report; check that it is inside the project."
    Path("LESSONS.md").write_text(
        "## L-001: Attachments\n**Vulnerability:** The upload followed any path in the report.\n"
        f"**Learning:** {learning}\n**Prevention:** Implemented a check in `upload.ts`.\n"
    )
    assert "No advice" not in do("promote", "L-001", "--key", "upload.path")
    assert text().endswith(f"- {learning}\n  Why: The upload followed any path in the report.\n")


@pytest.mark.parametrize("is_given_again", [False, True])
def test_of_a_documents_many_tips_the_rule_keeps_those_on_the_problem(is_given_again, do):
    wanted = "Always read the backend route before you write a frontend call."
    others = ("Keep labels short", "Sort names by locale", "Round refunds half up")
    tips = "".join(f"- {tip}{', as the style guide of this shop has it' * 3}.\n" for tip in others) + f"- {wanted}\n"
    Path("docs/solutions").mkdir(parents=True)
    for name, advice in (("a", tips), ("b", tips if is_given_again else "Deleted the call.")):
        Path(f"docs/solutions/{name}.md").write_text(
            f"# Phantom call {name}\n\n## Problem\nA frontend call to a missing backend route failed in {name}.\n\n"
            f"## Prevention\n{advice}"
        )
    do("promote", "docs/solutions/a.md:1,docs/solutions/b.md:1", "--key", "api.phantom")
    assert (wanted in text(), "refunds" in text()) == (True, is_given_again)


def journal(*advice):
    lessons = (
        f"## 2026-03-0{day} - Redirects\n**Learning:** A request took redirect {day}.\n**Action:** {text}\n\n"
        for day, text in enumerate(advice, 1)
    )
    Path("LESSONS.md").write_text("".join(lessons))


@pytest.mark.parametrize(
    ("more", "is_kept"),
    [
        ("Send HSTS headers. Truncate long strings.", False),
        ("Send HSTS headers.", True),
        ("Then send HSTS headers. Truncate long strings.", True),
        ("If unsure, send HSTS headers. Truncate long strings.", True),
    ],
)
def test_of_several_orders_those_on_other_problems_are_left_out(more, is_kept, do):
    journal(
        f"Always turn redirects off in each outbound request. {more}", "Turned redirects off in one outbound request."
    )
    do("promote", "LESSONS.md:1,LESSONS.md:5", "--key", "http.redirect")
    assert ("Always turn redirects off" in text(), "HSTS" in text()) == (True, is_kept)


def test_a_command_that_runs_over_a_lines_end_is_not_escaped(do):
    journal("Always pipe it with `echo <value> | put` and check with `secret\nlist`.")
    do("promote", "LESSONS.md:1", "--key", "http.secret")
    assert "Always pipe it with `echo <value> | put` and check with `secret list`." in text()


def test_a_document_whose_advice_opens_as_a_design_note_gives_no_rule(cli):
    Path("docs/solutions").mkdir(parents=True)
    Path("docs/solutions/a.md").write_text(
        "# Critique loop\n\n## Problem\nThe loop gave its worst round.\n\n## Prevention\n"
        "The composer has three rounds. Each round has a score. Track the best one.\n"
    )
    code, _, said = cli("promote", "docs/solutions/a.md:1", "--key", "loop.best")
    assert (code, "--rule" in said) == (2, True)


def test_with_no_usable_advice_only_own_words_will_do(cli, do):
    log("Fixed in commit 4be1a9c.")
    code, patch, said = cli("promote", "a.b")
    assert (code, patch, "--rule" in said) == (2, "", True)
    do("promote", "a.b", "--rule", RULE)


def test_a_home_folder_is_named_wherever_in_the_advice_it_stands(do):
    log("Always check the schema. " * 80 + "Run /Users/robin/bin/migrate.")
    assert "/Users/robin, one person's home folder" in do("promote", "a.b")


@pytest.mark.parametrize("home", ["~robin", "C:\\Documents and Settings\\robin", "/home/robin"])
def test_a_home_folder_is_known_in_each_spelling(do, home):
    log(f"Always run `PATH=/opt:{home}/bin make` before the tests.")
    assert f"{home}, one person's home folder" in do("promote", "a.b")


def test_dismissing_one_key_of_an_entry_leaves_its_other_key_open_and_says_what_it_was(do):
    file = write(*(entry(f"LRN-2026030{n}-001", f"Trouble {n}: #1", key="a.b, c.d", task_id=n) for n in (1, 2, 3)))
    before = file.read_text()
    do("dismiss", "a.b")
    assert [each["key"] for each in scan()["findings"]] == ["c.d"] and file.read_text() == before
    assert "# 2026-03-01: Trouble 1: #1\n" in text(".learning-aggregator.yml")


@pytest.mark.parametrize("command", ["promote", "dismiss"])
def test_lessons_that_are_only_in_history_are_decided_too(command, do):
    git("init")
    write(*others(), path=".learnings/ERRORS.md")
    for n in range(3):
        summary, advice = MISTAKES[n]
        action = f"**Action:** {advice}.\n" * (n == 0)
        journal = write(f"## 2026-03-0{n + 1} - Offset {n}\n**Learning:** {summary}.\n{action}", path=".jules/forge.md")
        commit(day=f"2026-03-0{n + 1}")
    (found,) = scan()["findings"]
    before = journal.read_text()
    do(command, found["key"])
    assert (journal.read_text(), scan()["findings"]) == (before, [])
    assert command == "dismiss" or MISTAKES[0][1] in text()


def test_an_authors_own_id_is_decided_only_in_its_own_file(do):
    write(f"## L-001: Schema\n{RULE}\n", path="my notes/lessons.md")
    write("## L-001: Labels\nKeep labels short.\n", path="web/lessons.md")
    paths = ("my notes/lessons.md", "web/lessons.md")
    do("dismiss", "my notes/lessons.md:1", *paths)
    assert [each.status for each in run(path=list(paths)).agenda.analysis.occurrences].count("wont_fix") == 1


def test_a_rule_that_stands_is_not_dismissed(cli, do):
    log()
    do("promote", "a.b")
    code, patch, said = cli("dismiss", "a.b")
    assert (code, patch, "'retire'" in said) == (2, "", True)
