import re
import textwrap

import pytest

from tests.logbook import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text(encoding="utf-8"))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / path if path else page
        assert target.exists() and (not anchor or anchor in anchors(target)), f"{path}#{anchor}"


def test_the_readme_has_the_tested_workflow_and_every_page():
    readme = PAGES[0].read_text(encoding="utf-8")
    assert (ROOT / "examples/weekly.yml").read_text(encoding="utf-8") in readme
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []


def test_the_readme_shows_what_the_sample_really_gives():
    readme = PAGES[0].read_text(encoding="utf-8")
    lesson, report = (re.search(rf"(?s)```{kind}\n(.*?)```\n", readme)[1] for kind in ("markdown", "text"))
    log = (ROOT / "examples/.learnings/ERRORS.md").read_text(encoding="utf-8")
    printed = (ROOT / "tests/report/report.txt").read_text(encoding="utf-8").replace(" --as-of 2026-04-01", "")
    assert set(lesson.splitlines()) <= set(log.splitlines())
    assert textwrap.indent(report, "  ") in printed
