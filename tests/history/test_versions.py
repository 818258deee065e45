"""Reading a log from excerpts gives what reading each version whole would."""

import random

import pytest

from aggregator.history import versions
from aggregator.history.marks import mark, numbered
from aggregator.history.versions import LogVersions
from aggregator.lessons.reader import read_log

FENCE = "~~~\n## Build summary\n- failed\n~~~\n"
# For each kind of log: its path and form, its opening, a lesson, and what may stand between lessons.
LOGS = {
    "entries": (
        ".learnings/ERRORS.md",
        "entries",
        "# Errors\n\n",
        "## [ERR-20260301-{n}] t\nWord{n}.\n" + FENCE,
        "---\n",
    ),
    "deep entries": (
        ".learnings/ERRORS.md",
        "entries",
        "Note: `<!--` opens a comment.\n\n",
        "### [ERR-20260301-{n}] t\nWord{n}.\n\n",
        "## Topic {n}\n\n",
    ),
    "journal": (
        ".jules/bolt.md",
        "journal",
        "",
        "## 2026-03-01 - Slow {n}\n**Learning:** Row {n} ran a query.\n**Action:** Load it once.\n\n",
        "\n",
    ),
    "list": (
        "tasks/lessons.md",
        "list",
        "# Lessons\n\n",
        "- Always seed table {n} before the browser tests run.\n",
        "\n## 2026-03-{day:02}\n\n",
    ),
    "table": (
        ".claude/napkin.md",
        "table",
        "# Napkin\n\n## Corrections\n\n| Date | Source | What Went Wrong | What To Do Instead |\n|---|---|---|---|\n",
        "| 2026-03-{day:02} | self | Table {n} was empty in the tests | Seed it first |\n",
        "",
    ),
}


def history(kind, seed, length):
    """Versions of a log, each one edit from the last."""
    _, _, opening, lesson, between = LOGS[kind]
    chance = random.Random(seed)
    parts = []
    for number in range(100, 100 + length):
        part = chance.choice([lesson] * 5 + [between + lesson]).format(n=number, day=number % 28 + 1)
        at = chance.choice([0, len(parts), len(parts), chance.randint(0, len(parts))])
        parts[at : at + chance.choice([0, 0, 0, 1])] = [part]
        yield (opening + "".join(parts)).encode()


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("kind", LOGS)
def test_excerpts_give_the_marks_of_the_whole(kind, seed):
    path, form, *_ = LOGS[kind]
    log = LogVersions(path, form)
    for data in history(kind, seed, 50):
        whole = numbered(map(mark, read_log(data, path)[0]))
        assert log.marks(data, whole=False) == whole
    assert len(whole) > 25


@pytest.mark.parametrize("kind", LOGS)
def test_the_text_that_is_cut_does_not_grow_with_the_log(kind, monkeypatch):
    cut, split_log = [], versions.split_log
    monkeypatch.setattr(versions, "split_log", lambda text, *rest: cut.append(len(text)) or split_log(text, *rest))
    path, form, *_ = LOGS[kind]
    log = LogVersions(path, form)
    sizes = [len(data) for data in history(kind, 1, 300) if log.marks(data, whole=False)]
    assert sum(cut) < sum(sizes) / 5
