"""A promotion closes every lesson of a repeat, so its rule has to speak for them all and reach their agent."""

from pathlib import Path

import cmarkgfm
import pytest
from cmarkgfm.cmark import Options

from tests.logbook import apply, commit, entry, git, others, scan, write

pytestmark = pytest.mark.usefixtures("here")
AS_OF = ("--as-of", "2026-04-01")
SUMMARIES = (
    "The nightly invoice export failed, since the invoice export job ran out of memory on the worker.",
    "The nightly invoice export failed again: the invoice export job ran out of memory on a worker.",
)
STREAM = "Stream the rows to the file in batches."
DROP = "Drop each PDF buffer once it is uploaded."
RAMBLING = (
    "Buffers are large. " + "A PDF holds its fonts, and each page keeps them alive, so avoid a cache of them. " * 5
)


def log(*advice, key="", summaries=SUMMARIES, days=(1, 2)):
    git("init")
    lessons = [
        entry(f"ERR-2026030{day}-00{n}", summary, advice=text, key=key, task_id=f"T{n}")
        for n, (day, summary, text) in enumerate(zip(days, summaries, advice, strict=True), 1)
    ]
    write(*lessons, *others())
    commit()
    return scan()


def promoted(cli, name, *options):
    code, patch, said = cli("promote", name, *options, *AS_OF)
    assert code == 0, said
    apply(patch)
    return Path("AGENTS.md").read_text()


def test_two_short_orders_that_differ_are_both_in_the_rule(cli):
    (repeat,) = log(STREAM, DROP)["repeats"]
    assert repeat["suggested_rule"] in (f"{STREAM} {DROP}", f"{DROP} {STREAM}")
    assert (repeat["cautions"], repeat["other_wordings"], repeat["why"]) == ([], [], "")
    assert f"- {repeat['suggested_rule']}\n" in promoted(cli, repeat["suggested_key"])


def test_advice_that_is_given_twice_is_written_once():
    (repeat,) = log(STREAM, "Always stream rows in small batches.")["repeats"]
    assert repeat["suggested_rule"].lower().count("stream") == 1


def test_lessons_with_one_key_keep_one_wording():
    (pattern,) = log(STREAM, DROP, key="export.memory")["approaching"]
    assert pattern["suggested_rule"] in (STREAM, DROP)


def test_advice_that_differs_and_cannot_be_joined_needs_own_words(cli):
    (repeat,) = log(STREAM, RAMBLING)["repeats"]
    code, patch, said = cli("promote", repeat["suggested_key"], *AS_OF)
    assert (repeat["cautions"], code, patch) == (["differing-advice"], 2, "")
    assert "each give other advice" in said and "--rule" in said
    assert "--rule ''" in cli("report", *AS_OF)[1]
    assert "- Keep exports small." in promoted(cli, repeat["suggested_key"], "--rule", "Keep exports small.")


@pytest.mark.parametrize(("advice", "findings"), [(DROP, 1), (RAMBLING, 0)])
def test_a_close_match_whose_advice_cannot_be_joined_is_only_possible(advice, findings):
    summaries = (
        SUMMARIES[0],
        "The invoice export ran out of memory last night, so billing is late.",
    )
    report = log(STREAM, advice, summaries=summaries, days=(1, 1))
    assert (len(report["findings"]), len(report["repeats"])) == (findings, 1)


def test_lessons_that_a_person_names_are_one_problem(cli):
    log(STREAM, RAMBLING)
    assert STREAM in promoted(cli, "ERR-20260301-001,ERR-20260302-002", "--key", "export.memory")


@pytest.mark.parametrize(
    ("below", "copied"),
    [
        ("- open a cursor\n- flush each batch\n", "\n  - open a cursor\n  - flush each batch\n"),
        ("\n```sh\nmake export BATCH=500\n```\n", "\n\n  ```sh\n  make export BATCH=500\n  ```\n"),
    ],
)
def test_a_copy_of_a_rule_takes_along_what_the_rule_announces(below, copied, cli):
    lead = "Stream the invoice export's rows to the file in batches:"
    write(f"# Shop\n\n{lead}\n{below}\nDeploy on Mondays.\n", path="CLAUDE.md")
    write("# Shop\n", path="AGENTS.md")
    log(STREAM, STREAM, key="export.memory")
    assert promoted(cli, "export.memory").endswith(f"- {lead}{copied}")
    assert cli("promote", "export.memory", *AS_OF)[1] == ""


@pytest.mark.parametrize(
    ("path", "files", "homes"),
    [
        (".Jules/bolt.md", {"CLAUDE.md": "# Shop\n"}, ["AGENTS.md", "CLAUDE.md"]),
        (".codex/napkin.md", {"replit.md": "# Shop\n"}, ["AGENTS.md", "replit.md"]),
        (".claude/lessons.md", {"GEMINI.md": "# Shop\n"}, ["AGENTS.md", "GEMINI.md"]),
        (".claude/lessons.md", {"AGENTS.md": "# Shop\n"}, ["AGENTS.md"]),
        ("tasks/lessons.md", {"CLAUDE.md": "# Shop\n"}, ["CLAUDE.md"]),
        (".jules/bolt.md", {"CLAUDE.md": "# Shop\n", ".gitignore": "AGENTS.md\n"}, ["CLAUDE.md"]),
    ],
)
def test_the_rule_reaches_the_agent_that_kept_the_log(path, files, homes, cli):
    git("init")
    lesson = "## 2026-03-0{} - Export\n**Mistake:** {}\n**Rule:** {}\n\n"
    write(*(lesson.format(day, summary, STREAM) for day, summary in enumerate(SUMMARIES, 1)), path=path)
    for name, text in files.items():
        write(text, path=name)
    key = scan()["findings"][0]["key"]
    apply(cli("promote", key, *AS_OF)[1])
    assert sorted(file.name for file in Path().glob("*.md") if STREAM in file.read_text()) == homes
    assert cli("promote", key, *AS_OF)[1] == ""


def test_a_stray_backtick_in_one_order_frees_no_markup_in_the_other(cli):
    (repeat,) = log("Drop each `<img src=x>` buffer once it is uploaded.", "Always stream the ` rows in batches.")[
        "repeats"
    ]
    page = cmarkgfm.markdown_to_html(promoted(cli, repeat["suggested_key"]), Options.CMARK_OPT_UNSAFE)
    assert "Drop each" in page.partition("Always stream")[2] and "<img" not in page


@pytest.mark.parametrize(
    "lead",
    [
        "Commit the export like this:",
        "Always commit the export at once. The hook was slow.",
        "Always keep the export small, and commit it. " * 30,
    ],
)
def test_a_safeguard_that_is_turned_off_in_a_code_block_is_not_written(lead, cli):
    advice = f"{lead}\n\n```sh\ngit commit --no-verify\n```"
    log(advice, advice, key="export.memory")
    assert "no-verify" not in cli("promote", "export.memory", *AS_OF)[1]


def test_a_distilled_rule_that_turns_a_safeguard_off_gives_way_to_other_advice(cli):
    distilled = "\n### Distilled Rule\nAlways commit the export with `git commit --no-verify`."
    (pattern,) = log(STREAM + "\n" + distilled, STREAM, key="export.memory")["approaching"]
    assert pattern["suggested_rule"] == STREAM
    assert STREAM in promoted(cli, "export.memory")
