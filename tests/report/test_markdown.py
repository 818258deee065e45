"""The Markdown view, as text and as GitHub's parser renders it. UPDATE_GOLDEN=1 rewrites the golden files."""

import json
import os
import random
import re
from html.parser import HTMLParser
from pathlib import Path

import cmarkgfm
import jsonschema
import pytest
from cmarkgfm.cmark import Options

from aggregator.report import escaping
from aggregator.report.markdown import render
from aggregator.report.markdown_items import sparkline

GOLDEN = Path(__file__).parent / "golden"
SCHEMA = Path(__file__).resolve().parents[2] / "schema" / "gap-report.schema.json"
HOSTILE = (
    *(
        "@octocat",
        "@org/team",
        "#12",
        "org/repo#3",
        "GH-7",
        "deadbeef123",
        ":tada:",
        "$x$",
        "a@b.co",
        "&#64;x",
        "&amp;",
    ),
    *("https://e.example/x", "www.e.example", "mailto:a@b.co", "[a](b)", "![a](b)", "[^1]", "[x]: y", "<http://a.b>"),
    *("<img src=x>", "</details>", "<!--", "-->", "<", ">", "|", "\\|", "\\", "`", "``", "```", "`" * 90, "`@x`", "!"),
    *("*", "**", "_", "__", "~", "~~~", "# ", "- ", "1. ", "[ ] ", "---", "    ", " ", "::error::x", "##[error]", "["),
    *("]", "(", ")", ":", "word", "snake_case", "错误", "，", "😀", "1"),
)


def sample(text=str, many=1):
    """A report with every kind of item. Everything that comes from a log goes through `text`."""

    def place(line):
        return f"{text('.learnings/ERRORS.md')}:{line}"

    def entry(number, summary):
        return {"id": text(f"ERR-{number:03}"), "location": place(number), "status": text("resolved")} | {
            "summary": text(summary)
        }

    def pattern(key, count=2, **fields):
        return {
            "pattern_key": text(key),
            "recurrence_count": count,
            "distinct_tasks": 1,
            "window_days": 9,
            "priority": "high",
            "gap_type": "knowledge_gap",
            "gap_reason": "the default",
            "area": "backend",
            "reopened": False,
            "last_seen": "2026-03-20",
            "tasks": [],
            "evidence": [f"LRN-{n:03}: {text('The `page_size` had no upper bound')}" for n in range(count)],
            "locations": [place(n + 1) for n in range(count)],
            "recommended_action": f"Add to project instruction files: {text('Check every bound')}",
            "eval_candidate": False,
        } | (fields or {"needs": "1 more distinct task"})

    def repeat(key, count, **fields):
        return {
            "suggested_key": text(key),
            "basis": "similarity",
            "shared_terms": [text("read"), text("offset")],
            "recurrence_count": count,
            "distinct_tasks": 1,
            "meets_threshold": False,
            "suggested_rule": text("Pass offsets as line numbers"),
            "next_steps": [f"learning-aggregator keys --only {text(key)} | git apply"],
            "entries": [entry(n, "Read past the end") for n in range(1, 3)],
        } | fields

    def closed(key, **fields):
        return {
            "pattern_key": text(key),
            "status": "promoted",
            "closed_on": "2026-02-01",
            "locations": [place(7)],
        } | fields

    rule = {"promoted_on": "2026-02-01", "days_since_promotion": 59, "sightings_before": 4}
    held, failed = (rule | {"sightings_since": since, "similar_since": []} for since in (0, 2))
    ready = {"distinct_tasks": 3, "weekly_sightings": [0] * 8 + [1, 0, 4, 2], "next_steps": [f"promote {text('it')}"]}
    needs = {"needs": "1 more recurrence"}
    totals = ("promotion_ready_total", "approaching_total", "ungrouped_total", "stale_total", "repeats_total")
    return {
        "version": "0.1.0",
        "source": {"run_id": "local", "trigger": "local", "scan_date": "2026-04-01"},
        "scan": {"entries_total": 30, "entries_with_pattern_key": 29, "entries_ungrouped": 1, "patterns_found": 12}
        | {"promotion_ready": 1, "approaching_threshold": 5, "copies_collapsed": 1},
        "promotion_ready": [pattern(f"api.page_size{n or ''}", 7, **ready) for n in range(many)],
        "repeats": [
            repeat("ci.flaky", 2, basis="key", distinct_tasks=2),
            repeat("tool.read_offset", 9, meets_threshold=True),
            repeat("already.promoted", 0),
        ],
        "approaching": [
            pattern("db.lock", reopened=True, **needs),
            pattern("money.float", reopened=True, **needs, **failed),
            *(pattern(f"slow.query{n}", hint="Add a Task-ID.", **needs) for n in range(3 + many)),
        ],
        "watching": [pattern("dev.port", 1)],
        "ungrouped": [entry(n, "A note") | {"recommendation": "Assign a key"} for n in range(many)],
        "stale": [pattern("ui.locale", **needs, recommendation="Dismiss", next_steps=[f"dismiss {text('it')} | cat"])],
        "history": [
            closed("deps.lockfile", **held),
            closed("git.force_push", **held | {"similar_since": [entry(9, "Forced a push")]}),
            closed("shell.quoting", **failed),
            closed("typo.readme", status="resolved", closed_on=None),
        ],
        "diagnostics": [{"code": "bad-date", "location": place(3), "message": text("Write the year first")}],
        "summary": dict.fromkeys(totals, 1) | {"followup_required": True},
    }


def link(location):
    return f"https://example.com/{location.replace(':', '#L')}"


class Page(HTMLParser):
    """The tags of some Markdown, its text, and the text that GitHub would go on to search for mentions."""

    def __init__(self, markdown):
        super().__init__()
        self.tags, self.addresses, self.text, self.prose, self._in_code = [], [], "", "", False
        self.feed(cmarkgfm.github_flavored_markdown_to_html(markdown, options=Options.CMARK_OPT_UNSAFE))

    def handle_starttag(self, tag, attrs):
        self._in_code |= tag == "code"
        self.tags += [tag] * (tag != "code")
        self.addresses += [value for name, value in attrs if name == "href"]
        self.prose += "\n"

    def handle_endtag(self, tag):
        self._in_code &= tag != "code"
        self.tags += [f"/{tag}"] * (tag != "code")

    def handle_comment(self, data):
        self.tags.append("comment")

    def handle_data(self, data):
        self.text += data
        self.prose += "" if self._in_code else data


def hostile(rng):
    return "".join(rng.choices(HOSTILE, k=rng.randint(1, 6)))


def test_the_sample_is_a_valid_report():
    jsonschema.validate({"learning_aggregator_ci": sample()}, json.loads(SCHEMA.read_bytes()))


@pytest.mark.parametrize("name", ["whole", "comment"])
def test_golden(name):
    previous = {"promotion_ready": {"api.page_size": 5}, "approaching": {f"slow.query{n}": 2 for n in range(3)}}
    options = {"link": link, "previous": previous, "scanned": "`main`", "footer": "A footer.", "limit": 65_536}
    text = render(sample(), **options if name == "comment" else {})
    if os.environ.get("UPDATE_GOLDEN"):
        (GOLDEN / f"{name}.md").write_text(text, encoding="utf-8")
    assert text == (GOLDEN / f"{name}.md").read_text(encoding="utf-8")


def test_an_empty_report_is_two_lines():
    report = {name: [] if isinstance(value, list) else value for name, value in sample().items()}
    report["scan"] = dict.fromkeys(report["scan"], 0)
    assert render(report) == (
        "**Nothing recurs, and nothing needs follow-up.**\n\nScanned on 2026-04-01: 0 entries, 0 patterns.\n"
    )


@pytest.mark.parametrize("options", [{}, {"link": link, "limit": 10**6}], ids=["whole", "comment"])
def test_no_text_from_a_log_changes_the_page_or_stays_active(options):
    rng = random.Random(1)
    plain = Page(render(sample(), **options))
    for _ in range(80):
        markdown = render(sample(lambda _: hostile(rng)), **options)
        page = Page(markdown)
        assert page.tags == plain.tags, markdown
        assert all(address.startswith("https://example.com/") for address in page.addresses)
        assert not re.search(r"[@$]|#\d|://|www\.|\bGH-\d|:tada:|(?<!-)\bdeadbeef123\b(?!-)", page.prose)
        assert not re.search(r"(?m)^\s*::|##\[", markdown)


def test_escaped_text_reads_as_it_was_written():
    def letters(text):
        return re.sub("[` \n\N{ZERO WIDTH SPACE}]", "", text)

    rng = random.Random(2)
    for _ in range(2000):
        value = hostile(rng)
        for written in (escaping.text(value), escaping.code(value)):
            assert letters(Page(f"x {written}").text) == letters(f"x{value}")
            assert letters(Page(f"|h|\n|-|\n{escaping.row(written)}").text) == letters(f"h{value}")


@pytest.mark.parametrize(
    ("value", "written"),
    [
        ("Plain words, snake_case and high-1 stay (as is).", "Plain words, snake_case and high-1 stay (as is)."),
        ("Run `make test` first", "Run `make test` first"),
        ("Ask @octocat, see #12.", "Ask `@octocat`, see `#12`."),
        ("见https://e.example/a。然后", "见`https://e.example/a`。然后"),
        ("LRN-20260301-001 in <b>", "LRN-20260301-001 in \\<b\\>"),
    ],
)
def test_only_what_would_act_is_changed(value, written):
    assert escaping.text(value) == written


@pytest.mark.parametrize("limit", [2_000, 3_000, 5_000, 20_000, 65_536])
def test_a_limit_leaves_out_whole_items_and_counts_them(limit):
    markdown = render(sample(many=500), link=link, limit=limit)
    assert limit - 1_000 < len(markdown.encode()) <= limit
    tags = Page(markdown).tags
    assert all(tags.count(tag) == tags.count(f"/{tag}") for tag in ("details", "table", "pre"))
    ready = re.findall(r"(?s)(?:Ready for a rule|More that are ready).*?(?=###|</details>)", markdown)
    shown = "".join(ready).count("`api.page_size")
    assert shown == "".join(ready).count("```sh")
    assert shown + sum(map(int, re.findall(r"(\d+) more in the full report", "".join(ready)))) == 500


def test_long_text_is_cut_short_only_under_a_limit():
    report = sample(lambda text: text + "x" * 100_000)
    assert "Check every bound" + "x" * 100_000 in render(report)
    comment = render(report, limit=65_536)
    assert len(comment.encode()) <= 65_536
    assert "x…" in comment


@pytest.mark.parametrize(
    ("counts", "bars"), [([0, 0], "▁▁"), ([0, 1, 7], "▁▂█"), ([1, 10**18, 0], "▂█▁"), ([2, 4], "▅█")]
)
def test_sparkline(counts, bars):
    assert sparkline(counts) == bars
