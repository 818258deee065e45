"""Reading a log from excerpts gives what reading each version whole would."""

import random
from collections import Counter

import pytest

from aggregator.history import versions
from aggregator.history.marks import Numbers, mark
from aggregator.history.texts import common_length
from aggregator.history.versions import LogVersions
from aggregator.lessons.reader import read_file

FENCE = "~~~\n## Build summary\n- failed\n~~~\n"
# For each kind of log: its path, its opening, a lesson, and what may stand between lessons.
LOGS = {
    "entries": (
        ".learnings/ERRORS.md",
        "# Errors\n\n",
        "## [ERR-20260301-{n}] t\nWord{n}.\n" + FENCE,
        "---\n",
    ),
    "deep entries": (
        ".learnings/ERRORS.md",
        "Note: `<!--` opens a comment.\n\n",
        "### [ERR-20260301-{n}] t\nWord{n}.\n\n",
        "## Topic {n}\n\n",
    ),
    "journal": (
        ".jules/bolt.md",
        "",
        "## 2026-03-01 - Slow {n}\n**Learning:** Row {n} ran a query.\n**Action:** Load it once.\n\n",
        "\n",
    ),
    "list": (
        "tasks/lessons.md",
        "# Lessons\n\n",
        "- Always seed table {n} before the browser tests run.\n",
        "\n## 2026-03-{day:02}\n\n",
    ),
    "table": (
        ".claude/napkin.md",
        "# Napkin\n\n## Corrections\n\n| Date | Source | What Went Wrong | What To Do Instead |\n|---|---|---|---|\n",
        "| 2026-03-{day:02} | self | Table {n} was empty in the tests | Seed it first |\n",
        "",
    ),
}


def history(kind, seed, length):
    """Versions of a log, each a few edits from the last."""
    _, opening, lesson, between = LOGS[kind]
    chance = random.Random(seed)
    parts = []
    for number in range(100, 100 + length):
        part = chance.choice([lesson] * 5 + [between + lesson]).format(n=number, day=number % 28 + 1)
        at = chance.choice([0, len(parts), len(parts), chance.randint(0, len(parts))])
        parts[at : at + chance.choice([0, 0, 0, 1])] = [part]
        if chance.random() < 0.1:
            del parts[0]
        if chance.random() < 0.7:
            yield (opening + "".join(parts)).encode()


@pytest.mark.parametrize("has_goal", [False, True])
@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("kind", LOGS)
def test_excerpts_give_the_entries_of_the_whole(kind, seed, has_goal):
    path, *_ = LOGS[kind]
    log, held = LogVersions(path), Counter()
    all_versions = list(history(kind, seed, 70))
    if has_goal:
        log.head_for(all_versions[-1])
    for data in all_versions:
        whole, numbers = read_file(data, path).entries, Numbers()
        for edit in log.move_to(data, whole=False):
            held.subtract(edit.removed)
            held.update(mark(*written) for written in edit.added)
            assert all(written.entry in whole for written in edit.added)
        assert held == Counter(mark(each, numbers.add(each)) for each in whole)
    assert len(whole) > 25


@pytest.mark.parametrize("kind", LOGS)
def test_the_text_that_is_cut_does_not_grow_with_the_log(kind, monkeypatch):
    cut, split_log = [], versions.split_log
    monkeypatch.setattr(versions, "split_log", lambda text, *rest: cut.append(len(text)) or split_log(text, *rest))
    log = LogVersions(LOGS[kind][0])
    sizes = [len(data) for data in history(kind, 1, 400) if log.move_to(data, whole=False)]
    assert sum(cut) < sum(sizes) / 5


@pytest.mark.parametrize("length", [0, 1, 255, 256, 257, 1279, 1280, 5000])
def test_the_common_length_of_two_texts(length):
    same = "".join(map(str, range(2000)))[:length]
    assert common_length(f"a{same}x", 1, f"bb{same}y", 2) == length
    assert common_length(same, 0, f"{same}y", 0) == common_length(f"{same}x", 0, same, 0) == length
