"""A journal whose first lessons are one problem."""

import hashlib
from pathlib import Path

from tests.logbook import commit, scan, write

JOURNAL = ".jules/forge.md"
A, B, C, D = (f"{JOURNAL}:{line}" for line in (1, 5, 9, 13))
RULE = "Put a content hash in the name of each static file."
UNLIKE = (
    "The deploy went out with last week's stylesheet.",
    "Customers still saw the old logo after the release.",
    "A fixed script kept failing in browsers until Friday.",
)
ALIKE = (
    "pytest failed with UndefinedColumn because the test database lacked the new migration.",
    "The test database had not been migrated, so pytest failed with UndefinedColumn.",
    "UndefinedColumn in pytest: the latest migration was missing from the test database.",
)
UNRELATED = (
    "The invoice total ignored the discount code.",
    "Uploads over ten megabytes timed out at the proxy.",
    "The dark theme hid the focus ring on links.",
    "Sorting by surname put capitals first.",
    "A webhook was signed with the retired key.",
    "The nightly job ran twice at the clock change.",
)


def lesson(day, text):
    return f"## 2026-03-{day:02} - {text[:20]}\n**Learning:** {text}\n**Action:** Mend {word(text)}.\n\n"


def word(seed):
    return "".join(chr(97 + byte % 26) for byte in hashlib.sha256(str(seed).encode()).digest()[:8])


def append(day, text):
    with Path(JOURNAL).open("a", encoding="utf-8") as file:
        file.write(lesson(day, text))
    commit(day=f"2026-03-{day:02}")


def logged(texts=UNLIKE):
    """Three lessons, a week apart and each in its own commit, beside a journal of others."""
    write(*(lesson(1, text) for text in UNRELATED), path=".jules/other.md")
    commit()
    for day, text in zip((2, 9, 16), texts, strict=True):
        append(day, text)


def same(*entries, key="assets.stale", **more):
    return [{"key": key, "entries": entries, **more}]


def findings(**options):
    """Each finding as its key, its basis and its entries' locations."""
    found = scan(**options)["findings"]
    return [(each["key"], each["basis"], [entry["location"] for entry in each["entries"]]) for each in found]


def repeats():
    return [[entry["location"] for entry in each["entries"]] for each in scan()["repeats"]]
