import random

import pytest

from aggregator.errors import UserError
from aggregator.lessons.edits import EntryEdit, edit_entries
from aggregator.lessons.original import original_text
from aggregator.lessons.reader import read_log
from aggregator.lessons.vocabulary import STATUSES
from tests.logbook import TOKEN

PATH = ".learnings/ERRORS.md"
HEAD = "## [ERR-20260301-001] title\n"
PROMOTE = EntryEdit(status="promoted")


def edited(body, edit=PROMOTE):
    return edit_entries((HEAD + body).encode(), PATH, {1: edit}).decode().removeprefix(HEAD)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("**Status**: pending · **Owner**: me (see 42)", "**Status**: promoted · **Owner**: me (see 42)"),
        ("- **Status:** ⏳ `In Progress`, since May  ", "- **Status:** ⏳ `promoted`, since May  "),
        ("Status: pending → fixed (twice)", "Status: pending → promoted (twice)"),
        ("Status: ~~open~~ won’t fix <!-- open -->", "Status: ~~open~~ promoted <!-- open -->"),
        ("Area: a | Status: new | Priority: low", "Area: a | Status: promoted | Priority: low"),
        ("| Field | Value |\n|-|-|\n| Status | open |", "| Field | Value |\n|-|-|\n| Status | promoted |"),
        ("| Area | Status |\n|-|-|\n| open | open |", "| Area | Status |\n|-|-|\n| open | promoted |"),
        ("状态：已解决（见提交）", "状态：promoted（见提交）"),
        ("**Status**: blocked", "**Status**: promoted"),
        ("**Status**: not yet fixed", "**Status**: not yet fixed → promoted"),
        ("**Status**:", "**Status**: promoted"),
        ("Status: open\n### Resolution\n- Status: done", "Status: open\n### Resolution\n- Status: promoted"),
    ],
)
def test_only_the_status_word_changes(before, after):
    assert edited(before) == after


@pytest.mark.parametrize("spelling", STATUSES)
def test_every_spelling_of_a_status_is_replaced_whole(spelling):
    assert edited(f"- Status: {spelling}, I think\n") == "- Status: promoted, I think\n"


@pytest.mark.parametrize(
    "output",
    [
        "### Error\n- Status: 503 Service Unavailable\n- Resolved: db.internal to 192.0.2.7\n",
        "### Error\nThe job said\nStatus: pending\n",
        "### Details\n```\n- Status: open\n```\n",
    ],
)
def test_quoted_output_stays(output):
    edit = EntryEdit(status="wont_fix", fields=(("Resolved", "2026-04-01"),))
    assert edited(output, edit) == "\n- Status: wont_fix\n- Resolved: 2026-04-01\n\n" + output


def test_what_the_entry_has_is_not_added_again():
    body = "- Pattern-Key: a.b\n- Resolved: 2026-03-05\n- Promoted-To: AGENTS.md\n"
    edit = EntryEdit(("a.b",), fields=(("Resolved", "2026-04-01"), ("Promoted-To", "AGENTS.md")))
    assert edited(body, edit) == body


def test_a_second_promotion_is_the_one_that_is_read():
    text = edited("- Promoted-Date: 2026-03-05\n", EntryEdit(fields=(("Promoted-Date", "2026-04-01"),)))
    assert text == "- Promoted-Date: 2026-03-05\n- Promoted-Date: 2026-04-01\n"
    assert read_log((HEAD + text).encode(), PATH)[0][0].promoted.day == 739707


@pytest.mark.parametrize(
    "body",
    [
        "**Area**: a\n### Summary\nIt broke\n### Metadata\n- Tags: a,\n  b\n§\n---\n",
        "**Area**: a\n¶§¶### Summary\nIt broke\n",
        "¶§¶### Summary\nIt broke\n",
        f"### Metadata\n- Source: b\n§- Area: c\n{TOKEN}\n",
    ],
)
def test_a_key_goes_among_the_fields(body):
    expected = body.replace("§", "- Pattern-Key: a.b\n").replace("¶", "\n")
    assert edited(body.replace("§", "").replace("¶", ""), EntryEdit(("a.b",))) == expected


def test_a_key_joins_neither_a_table_nor_a_paragraph():
    assert edited("| Area | a |\n| By | b |\n", EntryEdit(("k",))) == "| Area | a |\n| By | b |\n\n- Pattern-Key: k\n"
    assert edited("It broke.\n", EntryEdit(("k",))) == "\n- Pattern-Key: k\n\nIt broke.\n"


def test_line_ends_and_stray_bytes_stay():
    data = b"\xef\xbb\xbf## [ERR-001] caf\xe9\r\nStatus: open \xe9"
    assert edit_entries(data, PATH, {1: EntryEdit(("k",), "resolved")}) == (
        b"\xef\xbb\xbf## [ERR-001] caf\xe9\r\nStatus: resolved \xe9\r\n\r\n- Pattern-Key: k"
    )


@pytest.mark.parametrize(
    ("data", "edits", "message"),
    [
        (HEAD.encode("utf-16"), {1: PROMOTE}, "UTF-16"),
        (b"## [ERR-001] a\rStatus: open\r", {1: PROMOTE}, "end in CR"),
        (HEAD.encode(), {2: PROMOTE}, "line 2"),
        (HEAD.encode(), {1: EntryEdit(("a\n## b",))}, "one line"),
        (b"- Run the migrations before the tests.\n", {1: PROMOTE}, "is not edited"),
        (f"{HEAD}### Error\n- Area: a\n**Sta\u200btus**: open\n".encode(), {1: PROMOTE}, "too irregular"),
    ],
)
def test_what_cannot_be_done_safely_is_refused(data, edits, message):
    with pytest.raises(UserError, match=message):
        edit_entries(data, PATH, edits)


def test_an_edit_keeps_every_line_but_for_a_status_word():
    chance = random.Random(11)
    lines = ["", "", "### Error", "### Metadata", "### Summary", "**Fix**", "### Resolution", "text", "  more", "```"]
    lines += ["**Status**: open", "- Status: 503", "- Pattern-Key: x", "| Status | open |", "- Resolved: yes", "---"]
    done = 0
    for _ in range(500):
        before = chance.choices(lines, k=8)
        try:
            after = edited("\n".join(before), EntryEdit(("k",), "promoted", (("Promoted-To", "A.md"),)))
        except UserError:
            continue
        done += 1
        remaining = iter(after.split("\n"))
        for line in before:
            allowed = (line, line.replace("open", "promoted"), line.replace("503", "promoted"))
            assert any(each in allowed for each in remaining)
    assert done > 400


STEPS = 'Send `mode: "include"`, then:\n\n```sh\n# reset\nmake reset\n\n  make seed\n```\n\n1. Check it.\n   - Twice.'


def indented(text):
    return text.replace("\n", "\n  ").replace("\n  \n", "\n\n")


@pytest.mark.parametrize(
    ("path", "text"),
    [
        (PATH, f"{HEAD}### Suggested Fix\n\n{STEPS}\n\n### Metadata\n- Tags: a\n"),
        (PATH, f"{HEAD}**Suggested Fix**: {STEPS}\n\n**Cause**: other\n---\n"),
        (PATH, f"{HEAD}**Suggested Fix**\n{STEPS}\n\n**Details**\nother\n"),
        (
            ".jules/bolt.md",
            f"## 2026-03-01 - A\n**Learning:** It broke.\n**Action:** {STEPS}\n\n---\n## 2026-03-02 - B\n",
        ),
        ("tasks/lessons.md", f"- It broke on the seed.\n  Do instead: {indented(STEPS)}\n- Another lesson is here.\n"),
        ("docs/solutions/a.md", f"# A\n## Problem\nIt broke.\n## Prevention\n{STEPS}\n## Related\n- b\n"),
    ],
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_advice_is_copied_whole(path, text, line_end):
    assert original_text(text.replace("\n", line_end).encode(), path, 1, "advice") == STEPS


@pytest.mark.parametrize(
    ("text", "part", "original"),
    [
        (f"- 2026-03-01: {indented(STEPS)}", "summary", STEPS),
        (f"{HEAD}### Fix\n```\nmake seed\n```\n", "advice", "```\nmake seed\n```"),
        (f"{HEAD}**Fix**: Run\n```\nmake seed\n```\n", "advice", "Run\n```\nmake seed\n```"),
        (f"{HEAD}### Fix\n- Only this,\n  and no more.\n", "advice", "Only this,\nand no more."),
        (f"{HEAD}### Fix\n- One.\n- Source: the wiki\n- Two.\n", "advice", "- One.\n- Source: the wiki\n- Two."),
        (f"{HEAD}### Fix\nOne.\n### Error\nboom\n### Fix\nTwo.\n", "advice", "One.\n\nTwo."),
        (f"{HEAD}### Fix\nAdd <!-- keep --> and {TOKEN}\n", "advice", f"Add <!-- keep --> and {TOKEN}"),
        (f"{HEAD}### Fix\nCaf\udce9\n", "advice", "Caf\ufffd"),
        (f"{HEAD}### Handoff\n- **Distilled Rule**: Use **pnpm**\n", "rule", "Use **pnpm**"),
        (f"{HEAD}### Details\nLong story\n", "details", "Long story"),
        (f"{HEAD}### Details\nLong story\n", "summary", "title"),
        (f"{HEAD}### Details\nLong story\n", "advice", ""),
        ("## 2026-03-01 - Use `a`\n**Learning:** b", "title", "Use `a`"),
    ],
)
def test_a_part_as_it_was_written(text, part, original):
    assert original_text(text.encode(errors="surrogateescape"), "notes/lessons.md", 1, part) == original


def test_a_cell_is_copied_without_its_escapes():
    data = b"| Mistake | Fix |\n|-|-|\n| The pipe hid it | Run `a \\| b`<br>twice |\n"
    assert original_text(data, "napkin.md", 3, "advice") == "Run `a | b`\ntwice"
    with pytest.raises(UserError, match="no entry at line 1"):
        original_text(data, "napkin.md", 1, "advice")
