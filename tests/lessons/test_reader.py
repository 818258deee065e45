import codecs
import random
import re
from dataclasses import replace

import pytest

from aggregator.lessons.reader import read_log
from aggregator.model import iso_day
from tests.logbook import ROOT, TOKEN, entry, read

HEAD = "## [LRN-20260301-001] title\n"
SAMPLE = (ROOT / "examples/.learnings/ERRORS.md").read_text(encoding="utf-8")


def one(body, head=HEAD):
    (found,), _ = read(head + body)
    return found


@pytest.mark.parametrize(
    "line",
    [
        *("Task-ID: T1", "- task_id: T1", "**Task ID**: T1", "* **TASK-ID:** T1", "__Task-ID__：T1", "1. Task-ID : T1"),
        *(
            "> - Task-ID: `T1` (the retry)",
            "Area: x | Task-ID: T1 | Owner: me",
            "Owner: me | Task-ID: T1",
            "任务ID：T1",
        ),
        *("-\u00a0Task-ID:\u00a0T1", "- Task-ID: T1 <!-- or T2 -->", "Task-ID: T2\n- Task-ID: T1", "- 📌 Task-ID: T1"),
        *("- Task-ID: T1\n- Task-ID: T2", "- Task-ID: n/a\n- Task-ID: T1", "- Task\u200b-ID: \x1b[1mT1\x1b[0m"),
    ],
)
def test_forms_of_a_field(line):
    assert one(line).tasks == ("T1",)


@pytest.mark.parametrize("value", ["none", "N/A", "unknown", "TBD", "-", "`none`", ""])
def test_empty_values(value):
    found = one(f"- Task-ID: {value}\n- Pattern-Key: {value}\n- Recurrence-Count: {value}")
    assert (found.tasks, found.keys, found.count) == ((), (), 1)


def test_repeated_fields_take_the_extremes():
    found = one(
        "- Recurrence-Count: 2\n- Last-Seen: 2026-03-09\n- First-Seen: 2026-02-03\n"
        "- Recurrence-Count: 5 (and counting)\n- Last-Seen: 2026-03-04\n- First-Seen: 2026-02-01\n"
    )
    assert (found.count, iso_day(found.first_seen.day), iso_day(found.last_seen.day)) == (5, "2026-02-01", "2026-03-09")


def test_one_field_sets_first_and_last_seen():
    found = one("- First-Seen / Last-Seen: 2026-02-01 / 2026-03-09")
    assert (iso_day(found.first_seen.day), iso_day(found.last_seen.day)) == ("2026-02-01", "2026-03-09")


def test_of_two_on_one_day_the_one_with_a_time_stands():
    found = one("**Logged**: 2026-03-01T10:00Z\n- First-Seen: 2026-03-01\n- Last-Seen: 2026-03-01")
    assert found.first_seen == found.last_seen == found.logged
    assert found.logged.instant


@pytest.mark.parametrize("value", ["0", "-2", "many", "1" * 19, "9" * 5000])
def test_a_bad_count_is_one(value):
    (found,), diagnostics = read(f"{HEAD}- Recurrence-Count: {value}")
    assert (found.count, diagnostics) == (1, [(2, "bad-count")])


@pytest.mark.parametrize(
    ("value", "status"),
    [
        ("Promoted to skill", "promoted_to_skill"),
        ("promoted to CLAUDE.md", "promoted"),
        ("✅ **Done**", "resolved"),
        ("已修复（见提交）", "resolved"),
        ("Won’t Fix", "wont_fix"),
        ("~~pending~~ resolved", "resolved"),
        ("pending-verify", "pending-verify"),
        ("newly found", "unknown"),
        ("not fixed", "unknown"),
    ],
)
def test_status_goes_by_its_leading_words(value, status):
    (found,), diagnostics = read(f"{HEAD}**Status**: {value}")
    assert (found.status, diagnostics) == (status, [(2, "unknown-status")] * (status == "unknown"))


def test_only_resolution_overrides_the_status():
    assert one("**Status**: pending\n### Handoff\n- Status: promoted").status == "pending"
    assert one("**Status**: pending\n### Resolution\n#### Notes\nStatus: fixed").status == "resolved"
    assert one("**Status**: pending\n**Resolution**:\n- Fix:\nRetry\n- Status: done").status == "resolved"
    assert one("**Status**: resolved\n### Resolution\n- Status: pending").status == "resolved"


@pytest.mark.parametrize(
    ("value", "keys"),
    [('"a.b", `c.d` (maybe, later)', ("a.b", "c.d")), ("a.b，c.d, a.b", ("a.b", "c.d")), ("a.b | c.d", ())],
)
def test_keys(value, keys):
    assert one(f"- Pattern-Key: {value}").keys == keys


def test_keys_past_the_limit_are_pointed_out():
    (found,), diagnostics = read(HEAD + "- Pattern-Key: " + ",".join(f"k{n}" for n in range(60)))
    assert (len(found.keys), diagnostics) == (50, [(2, "too-many-keys")])


@pytest.mark.parametrize(
    ("head", "body", "summary", "advice"),
    [
        ("ERR", "### Summary\nIt\nbroke\n### Suggested Fix\n- Mend\n- it", "It broke", "Mend it"),
        ("FEAT", "### Requested Capability\nExport\n### Suggested Implementation\nCSV", "Export", "CSV"),
        ("HEAL", "### Failure\n```\nboom\n```\n### Fix\nRetry\n\n---", "boom", "Retry"),
        ("LRN", "**Summary**: Short\n**Cause**: other\n**Suggested Action**:\nDo it", "Short", "Do it"),
        ("LRN", "### 📝 Summary: Inline\n### 建议操作\n先检查", "Inline", "先检查"),
        ("LRN", "### Summary\nSource: maps were missing\n- Pattern-Key: a.b", "Source: maps were missing", ""),
        ("LRN", "### Summary\nResolution: 4K broke", "Resolution: 4K broke", ""),
        ("LRN", "### Summary\nError: no such file", "Error: no such file", ""),
        ("LRN", "### Summary\nThe `<!--` mark broke -->", "The `<!--` mark broke -->", ""),
        ("LRN", "### Details\nLong story", "title", ""),
    ],
)
def test_summary_and_advice(head, body, summary, advice):
    found = one(body, f"## [{head}-001] title\n")
    assert (found.summary, found.advice) == (summary, advice)


def test_a_heals_handoff():
    found = one(
        "- Trigger: tool-failure\n- Active-Context: plan\n### Handoff\n- **Promoted To**: notes at 2026-03-28\n"
        "- **Promotion Target**: AGENTS.md\n- **Distilled Rule**: Use pnpm"
    )
    assert (found.trigger, found.context, found.rule) == ("tool-failure", "plan", "Use pnpm")
    assert (found.handoff, iso_day(found.last_seen.day)) == ("notes at 2026-03-28 AGENTS.md", "2026-03-01")


def test_resolved_before_logged_is_ignored():
    (found,), diagnostics = read(f"{HEAD}### Resolution\n- Resolved: 2026-02-28")
    assert (found.resolved, diagnostics) == (None, [(3, "bad-date")])
    (found,), diagnostics = read(f"{HEAD}Logged: 2026-03-01T10:00Z\n- Resolved: 2026-03-01T00:00Z")
    assert (found.resolved, diagnostics) == (None, [])


def test_where_entries_start_and_end():
    text = (
        "# Log\n## Open\n### 2026-03-01 first\ntext\n#### 2026-03-02 update\n"
        "## Plain title\n**Date**: 2026-03-03\n### 2026-03-04 update\n"
        "## Notes\n- Pattern-Key: not.an.entry\n##[ERR-7]x\n# ✅ BUG-20260305-A1: y\n## Summary\nown section\n"
    )
    entries, diagnostics = read(text)
    assert [(each.line, each.title, each.summary, each.keys) for each in entries] == [
        (3, "first", "text", ()),
        (6, "Plain title", "Plain title", ()),
        (11, "x", "x", ()),
        (12, "y", "own section", ()),
    ]
    assert diagnostics == []
    assert [each.label for each in read(text, "notes.md")[0]] == ["ERR-7", "BUG-20260305-A1"]


@pytest.mark.parametrize(
    ("between", "count", "unclosed"),
    [
        ("~~~\n## [LRN-9] x\n```\n~~~\n", 2, False),
        ("- step\n    ```sh\n    ## [LRN-9] x\n    ```\n", 2, False),
        ("```inline``` code\n## [LRN-9] x\n", 3, False),
        ("<!--\n## [LRN-8] x\n---\n## [LRN-9] x\n-->\n", 2, False),
        ("<!-- left open\n## [LRN-9] x\n", 3, True),
        ("<!-- left open\n---\n## [LRN-9] x\n<!-- closed -->\n", 3, True),
        ("````\n## [LRN-9] x\n```\n```\n", 3, True),
        ("```\n<!--\n```\n## [LRN-9] x\n-->\n", 3, False),
    ],
)
def test_fences_and_comments(between, count, unclosed):
    entries, diagnostics = read(f"{HEAD}{between}## [LRN-2] last\n")
    assert (len(entries), diagnostics) == (count, [(2, "unclosed-fence")] * unclosed)


def test_a_template_before_the_first_entry_may_hold_several_examples():
    entries, diagnostics = read(f"```\n{entry('LRN-001')}{entry('LRN-002')}```\n{HEAD}")
    assert (len(entries), diagnostics) == (1, [])


@pytest.mark.parametrize(
    "data",
    [
        SAMPLE.replace("\n", "\r\n").encode("utf-8-sig"),
        SAMPLE.replace("\n", "\r").encode(),
        SAMPLE.replace("\n", "\r\r\n").encode(),
        SAMPLE.replace("\n", "  \n").encode(),
        SAMPLE.replace("\n## ", "\n\ufeff## ").encode(),
        codecs.BOM_UTF16_BE + SAMPLE.encode("utf-16-be"),
    ],
    ids=["windows", "cr", "converted-twice", "trailing-spaces", "concatenated", "utf-16"],
)
def test_a_file_as_saved_reads_like_a_clean_one(data):
    assert read(data) == read(SAMPLE)


def test_only_replaced_bytes_are_pointed_out():
    assert read(HEAD.encode() + b"\ncaf\xe9")[1] == [(3, "not-utf8")]
    assert read(HEAD + "caf\ufffd")[1] == []
    assert read(HEAD.encode("utf-16-le"))[1] == [(1, "not-utf8")]


def test_every_text_is_masked_and_masked_names_stay_apart():
    names = ["Area", "Status", "Pattern-Key", "Task-ID", "Session-ID", "Source-Ref", "Tags", "Related-Files"]
    names += ["Summary", "Fix", "Error", "Last-Seen"]
    text = f"## [LRN-1] {TOKEN}\n" + "".join(f"- {name}: {TOKEN}\n" for name in names) + "x" * 590 + f" {TOKEN}"
    assert TOKEN[:8] not in repr(read_log(text.encode(), "LEARNINGS.md"))
    assert len(set(one(f"- Task-ID: {TOKEN}, {TOKEN}x").tasks)) == 2


def test_upkeep_does_not_change_the_evidence():
    assert (
        one("**Status**: pending\nSome text").evidence
        == one("**Status**: done\nSOME  text!\n- Pattern-Key: a").evidence
    )
    assert one("Some text").evidence != one("Other text").evidence


def test_any_mix_of_fragments_is_read():
    chance = random.Random(7)
    fragments = [
        *re.split(r"(?<=[\n:])", SAMPLE),
        "```",
        "~~~\n",
        "<!--",
        "-->",
        "<<<<<<< a\n",
        "\x00",
        "\x1b",
        " | ",
        "#",
    ]
    for _ in range(400):
        text = "".join(chance.choices(fragments, k=chance.randrange(60)))
        entries, _ = read(text)
        assert [replace(each, line=each.line + 1) for each in entries] == list(read("\n" + text)[0])
        assert all(each.summary.isprintable() and each.count > 0 for each in entries)


@pytest.mark.parametrize(
    "body",
    [
        "### Error\n# example.com/app/store\nstore.go:4:2: undefined\n\n- Pattern-Key: a.b",
        "### Error\n\n# Subtest: export\n\n### Metadata\n- Pattern-Key: a.b",
        "### Error\n## main...origin/main\n M a.py\n### Metadata\n- Pattern-Key: a.b",
        "## Summary\nIt broke\n## Details\nBadly\n## What we tried\nAll\n## Metadata\n- Pattern-Key: a.b",
        "| Field | Value |\n|---|---|\n| **Pattern-Key** | a.b |",
        "| Area | Pattern-Key |\n|---|---|\n| tests | a.b |",
        "**Priority**: high · **Pattern-Key**: a.b · **Owner**: me",
        "- Area: tests; Pattern-Key: a.b; Task-ID: T1",
        "**Area**: tests, **Pattern-Key**: a.b  **Status**: open",
    ],
)
def test_the_key_of_an_irregular_entry_is_found(body):
    assert one(body).keys == ("a.b",)


@pytest.mark.parametrize(
    "after",
    [
        "\n# Archive\n\n",
        "## Notes\n",
        "---\n## Metadata\n",
        "## Summary\n",
        "## Another\n### Summary\nb\n### Metadata\n",
    ],
)
def test_what_follows_an_entry_is_no_part_of_it(after):
    entries, _ = read(f"{HEAD}### Summary\nIt broke\n{after}- Pattern-Key: a.b")
    assert entries[0].keys == ()


@pytest.mark.parametrize("ending", ["", "\n\n---", "\n```\nboom\n```", " <!-- note -->"])
def test_an_entry_appended_without_a_newline_is_read_and_so_is_the_line_before_it(ending):
    entries, diagnostics = read(f"{HEAD}- Task-ID: T1{ending}## [LRN-2] next\n- Task-ID: T2\n")
    assert [(each.title, each.tasks) for each in entries] == [("title", ("T1",)), ("next", ("T2",))]
    assert diagnostics == []


def test_an_entry_may_be_appended_to_a_subheading():
    entries, _ = read("## [ERR-001] a\n### Metadata## [ERR-002] b\n### Summary\nIt broke\n")
    assert [(each.id, each.summary) for each in entries] == [("ERR-001", "a"), ("ERR-002", "It broke")]


@pytest.mark.parametrize("body", ["Start with `x## [LRN-2] a`", 'printf "\\n## [LRN-2] a"', "```\nx## [LRN-2] a\n```"])
def test_a_quoted_heading_starts_no_entry(body):
    assert one(body).title == "title"


@pytest.mark.parametrize(
    ("value", "status"),
    [
        ("pending → resolved", "resolved"),
        ("resolved -> reopened", "reopened"),
        ("open => fixed => open", "open"),
        ("promoted → CLAUDE.md", "promoted"),
        ("pending (once was new → fixed)", "pending"),
    ],
)
def test_a_status_that_was_changed_in_place_goes_by_its_last_word(value, status):
    assert one(f"**Status**: {value}").status == status


def test_bold_lines_are_sections():
    found = one("**Summary**\nIt broke\n\n**Details**\nBadly\n### Error\nboom\n\n**Suggested Fix**\nMend it")
    assert (found.summary, found.error, found.advice) == ("It broke", "boom", "Mend it")


def test_quoted_output_is_neither_a_status_nor_a_date():
    (found,), diagnostics = read(
        f"{HEAD}### Error\n- Status: 503\n- Resolved: a to 10.0.0.1\n### Metadata\n- Status: done"
    )
    assert (found.status, found.error, diagnostics) == ("resolved", "Status: 503 Resolved: a to 10.0.0.1", [])


@pytest.mark.parametrize(
    ("status", "disposition", "expected"),
    [
        ("pending", "retain", ("pending", False, True)),
        ("pending", "retire", ("retired", True, False)),
        ("promoted", "retire", ("promoted", False, False)),
        ("pending", "revise", ("pending", False, False)),
    ],
)
def test_context_maintenance(status, disposition, expected):
    found = one(
        f"**Status**: {status}\n### Context Maintenance\n"
        "- Validation: verified; Last-Validated: 2026-09-20; Evidence: asked\n"
        f"- Disposition: {disposition}; Application: applied"
    )
    assert (found.status, bool(found.resolved), bool(found.validated)) == expected
