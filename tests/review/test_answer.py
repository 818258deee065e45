"""Which answers are taken, and how they are recorded."""

import re
from pathlib import Path

import pytest
import yaml

from tests.logbook import apply, commit, entry, scan, write
from tests.review.journal import JOURNAL, RULE, UNLIKE, A, B, C, findings, lesson, logged, same

ANSWER = f"same:\n  - key: assets.stale\n    entries: [{A}, {B}, {C}]\n    rule: {RULE}\napart:\nno-lesson: []\n"
RECORD = """\
# Verdicts from `learning-aggregator review`. A later file outranks an earlier one.
version: 1
same:
  - key: assets.stale
    rule: 'Name "it", as it''s built.'
    entries:
      - id: ERR-20260301-001
        file: .learnings/LEARNINGS.md
        day: 2026-03-01
        says: "The deploy went out with last week's stylesheet."
      - id: ERR-20260302-001
        file: .learnings/LEARNINGS.md
        day: 2026-03-02
        says: "Customers still saw the old logo after the release."
seen:
  .learnings/LEARNINGS.md:
    - ERR-20260303-001
"""


def three_entries():
    write(*(entry(f"ERR-2026030{n}-001", text, key="") for n, text in enumerate(UNLIKE, 1)))


def test_the_record_says_in_words_what_was_judged(judge):
    three_entries()
    judge(same=same("ERR-20260301-001", "err-20260302-001", rule='Name "it", as it\'s built.'))
    [file] = Path(".learning-aggregator/reviews").iterdir()
    assert re.fullmatch(r"0001-2026-04-01-\w{6}\.yml", file.name)
    assert file.read_text() == RECORD


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_record_of_version_one_is_read(here, line_end):
    three_entries()
    write(RECORD.replace("\n", line_end), path=".learning-aggregator/reviews/0001.yml")
    assert scan()["approaching"][0]["pattern_key"] == "assets.stale"


@pytest.mark.parametrize("text", ["a: b # c", "'", '"', "C:\\dir\\", "- [x]", "null", "*a &b !c", "部署 失败", "---"])
def test_any_wording_comes_back_from_the_record(judge, text):
    three_entries()
    judge(same=same("ERR-20260301-001", rule=f"x{text}"), no_lesson=["ERR-20260302-001"])
    [file] = Path(".learning-aggregator/reviews").iterdir()
    assert yaml.safe_load(file.read_text("utf-8"))["same"][0]["rule"] == f"x{text}"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (RECORD.replace("version: 1", "version: 2"), "upgrade learning-aggregator"),
        (ANSWER, "give verdicts to 'review --verdicts FILE'"),
        (RECORD.replace("seen:", "<<<<<<< HEAD\nseen:"), "not valid YAML"),
        (
            RECORD.replace("        file: .learnings/LEARNINGS.md\n", ""),
            ":7: a recorded lesson needs its id and its file",
        ),
    ],
)
def test_a_record_that_cannot_be_read_stops_the_run_rather_than_losing_verdicts(cli, text, cause):
    three_entries()
    write(text, path=".learning-aggregator/reviews/0001.yml")
    code, out, said = cli("report")
    assert (code, out) == (2, "")
    assert "reviews/0001.yml" in said
    assert cause in said


def test_a_record_that_links_out_of_the_repository_is_not_read(cli):
    three_entries()
    write("private: words", path="../outside.yml")
    Path(".learning-aggregator/reviews").mkdir(parents=True)
    Path(".learning-aggregator/reviews/0001.yml").symlink_to("../../../outside.yml")
    assert "is no file of this repository" in cli("report")[2]


@pytest.mark.parametrize(
    "text",
    [
        ANSWER.replace("\n", "\r\n"),
        ANSWER.encode("utf-16"),
        ANSWER.encode("utf-8-sig"),
        f"```yaml\n{ANSWER}```\n",
        f"---\n{ANSWER}",
        ANSWER.replace("no-lesson", "no_lesson").replace("same", "Same"),
        ANSWER.replace(A, f"./{A}").replace(B, B.replace("/", "\\")),
    ],
)
def test_an_answer_as_agents_save_it_gives_the_same_patch(answer, text):
    logged()
    assert answer(text)[:2] == (0, answer(ANSWER)[1])


@pytest.mark.parametrize(
    ("verdicts", "names"),
    [
        ({"same": same(A, "ERR-1"), "no_lesson": [f"{JOURNAL}:2"]}, ["ERR-1", f"{JOURNAL}:2"]),
        ({"same": same(A, B) + same(B, C, key="other.key")}, [B, "assets.stale", "other.key"]),
        ({"same": same(A, B), "apart": [[C, B, A]]}, [A, B]),
        ({"same": same(A, B) + same(C), "apart": [[A, C]]}, [A, C]),
        ({"same": same(A, B), "no_lesson": [B]}, [B]),
        ({"same_incident": [[A, B]], "no_lesson": [A]}, [A]),
        ({"same_incident": [[A, B], [B, C]], "apart": [[A, C]]}, [A, C]),
        ({"same_incident": [[A, B]], "same": same(A) + same(B, key="other.key")}, [A, B]),
        ({"same_incident": [[A, B]], "same": same(A, C), "apart": [[B, C]]}, [B, C]),
        ({"apart": [[A, A]]}, [A]),
        ({"same": same(A, rule="Do.") + same(B, rule="Do not.")}, ["assets.stale"]),
        ({"same": same(A, B, key="a b; rm")}, ["a b; rm"]),
        ({"same": same(A, B, key="--force")}, ["--force"]),
        ({"same": same(A, B, rule="x" * 1001)}, ["1,000 characters"]),
        ({"same": same()}, ["needs a key and entries"]),
        ({"same": {"key": "a.b"}}, ["a list is wanted"]),
        ({"apart": [A, B]}, ["[[A, B], [C, D]]"]),
        ({"same_incident": [[A]]}, ["takes 2 to"]),
        ({"similar": []}, ["'similar' is not known"]),
    ],
)
def test_a_faulty_answer_is_refused_by_name(answer, verdicts, names):
    logged()
    code, out, said = answer(**verdicts)
    assert (code, out) == (2, "")
    assert all(name in said for name in names), said


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (ANSWER + "same: []\n", "verdicts.yml:7: 'same' stands twice"),
        (ANSWER + "---\n" + ANSWER, "not valid YAML"),
        ("Nothing recurs.", "a mapping is wanted"),
        ("no-lesson: &a [x]\napart: [*a]", "alias"),
        ("apart: " + "[" * 20 + "]" * 20, "nested too deeply"),
        (b"no-lesson: [caf\xe9]", "save it as UTF-8"),
        ("#" * (2**20 + 1), "over the limit"),
    ],
    ids=range(7),
)
def test_a_file_that_is_no_answer_is_refused_with_its_cause(answer, text, cause):
    logged()
    code, out, said = answer(text)
    assert (code, out) == (2, "")
    assert cause in said


def test_an_id_that_two_lessons_have_is_refused_with_their_locations(answer, cli):
    write(entry("LRN-001", UNLIKE[0], key=""))
    write(entry("LRN-001", UNLIKE[1], key=""), path=".learnings/ERRORS.md")
    code, _, said = answer(no_lesson=["LRN-001"])
    assert code == 2
    assert all(each in said and each in cli("review")[1] for each in ("ERRORS.md:1", "LEARNINGS.md:1"))


def test_lessons_in_history_are_named_as_the_worksheet_names_them(judge, cli):
    for day, text in zip((2, 9, 16), UNLIKE, strict=True):
        write(lesson(day, text), path=JOURNAL)
        commit(day=f"2026-03-{day:02}")
    judge(same=same(*re.findall(r"^L-\w+", cli("review")[1], re.MULTILINE)))
    assert findings() == [("assets.stale", "review", [A, A, A])]


def test_the_same_answer_twice_changes_nothing(answer):
    logged()
    apply(answer(ANSWER)[1])
    code, out, said = answer(ANSWER)
    assert (code, out) == (0, "")
    assert "recorded already" in said


def test_a_record_that_git_would_ignore_is_pointed_out(judge):
    logged()
    assert "ignores" not in judge(same=same(A, B))
    write(".learning-aggregator/\n", path=".gitignore")
    assert "git ignores .learning-aggregator/reviews/" in judge(same=same(C))
