import os
import re
import subprocess
import sys
from pathlib import Path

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


def test_the_readme_links_every_page():
    readme = PAGES[0].read_text(encoding="utf-8")
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []


def test_the_readme_shows_what_the_demo_really_prints():
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    demo = subprocess.run([ROOT / "examples/demo.sh"], env=os.environ | {"PATH": path}, capture_output=True, check=True)
    printed = [line.strip() for line in demo.stdout.decode().splitlines()]
    blocks = re.findall(r"(?s)```text\n(.*?)```\n", PAGES[0].read_text(encoding="utf-8"))
    shown = [line.strip() for block in blocks for line in block.splitlines()]
    assert len(shown) > 10 and [line for line in shown if line not in printed] == []
