"""The Markdown view, as text and as GitHub's parser renders it. UPDATE_GOLDEN=1 rewrites the golden files."""

import os
import random
import re
from dataclasses import replace
from datetime import date
from html.parser import HTMLParser
from pathlib import Path

import cmarkgfm
import pytest
from cmarkgfm.cmark import Options

from aggregator.analysis.agenda import make_agenda
from aggregator.analysis.analyse import analyse
from aggregator.analysis.likeness.groups import Group
from aggregator.model import (
    CheckHit,
    CheckRecord,
    Diagnostic,
    Entry,
    Gone,
    LogFile,
    Moment,
    Origin,
    Rule,
    Scan,
    Tracker,
    Upkeep,
)
from aggregator.report import escaping
from aggregator.report.markdown import render
from aggregator.report.markdown_items import sparkline
from aggregator.settings import Settings
from tests.logbook import run, write

GOLDEN = Path(__file__).parent / "golden"
WORDING = ("br", "/br", "strong", "/strong")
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
    """An agenda with every kind of item. Everything that comes from a user's file goes through `text`."""
    entries = []

    def log(key, day, task="", status="pending", advice="Check every bound before a query"):
        number, moment = len(entries) + 1, Moment(date.fromisoformat(f"2026-{day}").toordinal())
        dates = {"logged": moment, "first_seen": moment, "last_seen": moment}
        words = {"summary": text("The `page_size` had no upper bound"), "advice": text(advice), "title": ""}
        place = {"path": text(".learnings/ERRORS.md"), "line": number, "id": f"{text('ERR')}-{number:03}"}
        fields = {"keys": (f"{key}{text('')}",) if key else (), "tasks": (task,) if task else (), "status": status}
        entries.append(Entry(kind="ERR", evidence=str(number), **place, **words, **dates, **fields))
        return number - 1

    for n in range(many):
        for day in range(1, 8):
            log(f"api.page_size{n or ''}", f"03-0{day}", f"T{day % 3}")
        log(f"slow.query{n}", "03-10")
        log(f"slow.query{n}", "03-12")
    alike = [log("", f"03-1{day}", status="resolved") for day in range(3)]
    log("money.float", "02-01", status="promoted")
    log("money.float", "03-20")
    log("deps.lockfile", "02-01", status="promoted")
    log("typo.readme", "02-01", status="resolved")
    log("dev.port", "03-20")
    log("ui.locale", "01-01")
    weak = [log("", "03-21", "T1") for _ in range(2)]
    log("ui.focus", "03-25")
    by_key = {entry.keys[0].removesuffix(text("")): entry.keys[0] for entry in entries if entry.keys}
    rule = Rule(text("AGENTS.md"), 9, text("Keep money in cents"), trackers=(Tracker(by_key["money.float"]),))
    gone = replace(entries.pop(0), gone=Gone("c0ffee" * 2, overwritten=True))
    promoted = Moment(date(2026, 2, 1).toordinal())
    hit = CheckHit(text("pay.py"), 4, "ab12" * 10, Moment(date(2026, 3, 22).toordinal()))
    check = CheckRecord(by_key["money.float"], text("checks/money.yml"), "line", hits=(hit,))
    upkeep = (Upkeep("deleted-path", text("AGENTS.md"), 3, text("It names a file that is gone."), text("Read a.md")),)
    undated = (Tracker(by_key["ui.focus"], words="0"),)
    other_rule = Rule(text("AGENTS.md"), 12, text("Never hide the focus ring"), trackers=undated, since=promoted)
    trouble = (Diagnostic(text("notes.md"), 3, "bad-date", text("Write the year first")),)
    file = LogFile(text(".learnings/ERRORS.md"), ".learnings", "", tuple(entries), trouble, "entries")
    scan = Scan(Origin(), (file,), (), rules=(rule, other_rule), upkeep=upkeep, checks=(check,), past=(gone,))
    scan = replace(scan, other_logs=(text("tasks/lessons.md"),), likely_logs=(text("NOTES.md"),))
    settings = Settings(as_of=date(2026, 4, 1), guess_rules=False)

    def groups(ordered):
        sure, unsure = (
            tuple(at for at, entry in enumerate(ordered) if entry.line - 1 in each) for each in (alike, weak)
        )
        return [Group(sure, (text("read"),), "tool.read_offset", 45.0), Group(unsure, (text("page"),), "page.bound")]

    return make_agenda(analyse(scan, settings, groups), scan, settings)


def link(location, commit):
    return f"https://example.com/{commit or 'main'}/{location.replace(':', '#L')}"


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


@pytest.mark.parametrize("name", ["whole", "comment"])
def test_golden(name):
    previous = {"promotion_ready": {"api.page_size": 5}, "approaching": {"slow.query0": 2}}
    options = {"link": link, "previous": previous, "scanned": "`main`", "footer": "A footer.", "limit": 65_536}
    options |= {"notice": "A notice.", "decide": lambda finding: f"- [ ] Decide on what is {finding.kind}"}
    text = render(sample(), **options if name == "comment" else {})
    if os.environ.get("UPDATE_GOLDEN"):
        (GOLDEN / f"{name}.md").write_text(text, encoding="utf-8")
    assert text == (GOLDEN / f"{name}.md").read_text(encoding="utf-8")


def test_an_empty_report_is_two_lines(here):
    write("# Learnings\n")
    assert (
        render(run().agenda)
        == "**No entries were found.**\n\nScanned on 2026-04-01: 0 entries in 0 files, 0 with a key.\n"
    )


@pytest.mark.parametrize("options", [{}, {"link": link, "limit": 10**6}], ids=["whole", "comment"])
def test_no_text_from_a_log_changes_the_page_or_stays_active(options):
    rng = random.Random(1)
    plain = Page(render(sample(), **options))
    for _ in range(80):
        ending = hostile(rng)
        markdown = render(sample(lambda text, ending=ending: f"{text} {ending}"), **options)
        page = Page(markdown)
        # Whether a summary can serve as the reason for a rule depends on its words.
        assert [tag for tag in page.tags if tag not in WORDING] == [tag for tag in plain.tags if tag not in WORDING]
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


@pytest.mark.parametrize("limit", [3_000, 5_000, 20_000, 65_536])
def test_a_limit_leaves_out_whole_items_and_counts_them(limit):
    markdown = render(sample(many=200), link=link, limit=limit)
    assert limit - 1_200 < len(markdown.encode()) <= limit
    tags = Page(markdown).tags
    assert all(tags.count(tag) == tags.count(f"/{tag}") for tag in ("details", "table", "pre"))
    ready = re.findall(r"(?s)Ready for a rule.*?(?=###|</details>)", markdown)
    shown = "".join(ready).count("`api.page_size")
    assert shown == "".join(ready).count("```sh")
    assert shown + sum(map(int, re.findall(r"(\d+) more in the full report", "".join(ready)))) == 200


def test_long_text_is_cut_short_only_under_a_limit():
    report = sample(lambda text: text + "x" * 100_000 * bool(text))
    assert "before a query" + "x" * 100_000 in render(report)
    comment = render(report, limit=65_536)
    assert len(comment.encode()) <= 65_536
    assert "x…" in comment


@pytest.mark.parametrize(
    ("counts", "bars"), [([0, 0], "▁▁"), ([0, 1, 7], "▁▂█"), ([1, 10**18, 0], "▂█▁"), ([2, 4], "▅█")]
)
def test_sparkline(counts, bars):
    assert sparkline(counts) == bars
