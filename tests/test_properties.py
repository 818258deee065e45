"""What may differ between two runs without changing a count or a verdict. Every log is drawn from a seed."""

import json
import os
import random
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.logbook import LISTS, MISTAKES, ROOT, entry, scan, write

pytestmark = pytest.mark.usefixtures("here")
SEEDS = range(25)


def random_entries(seed, size=25):
    """Few IDs, texts, tasks and days, so that every rule of provenance meets every other."""
    chance = random.Random(seed)
    ids = [
        f"{chance.choice(['LRN', 'ERR'])}-20260{chance.randint(1, 3)}1{chance.randint(0, 3)}-001" for _ in range(size)
    ]
    choices = {
        "task_id": ["T1", "t2", "T1, T3"],
        "session_id": ["s1", "s2"],
        "occurrence_id": ["o1", "o2", "o3", "o4"],
        "copied_from": [*ids, "o1"],
        "recurrence_count": [2, 3, 7],
        "last_seen": ["2026-03-20", "2026-03-25T09:00Z"],
        "resolved": ["2026-03-14", "2026-03-22T12:00Z"],
        "priority": ["low", "high"],
        "area": ["ui", "db"],
        "status": ["resolved", "promoted", "superseded"],
        "logged": ["2026-03-10T10:00Z", "2026-03-11"],
    }
    texts = [*(summary for summary, _ in MISTAKES), *(f"Problem p{n}" for n in range(12))]
    return [
        entry(
            id,
            chance.choice(texts),
            key=chance.choice(["", "a", "b", "c", "d", "a, b"]),
            **{name: chance.choice(values) for name, values in choices.items() if chance.random() < 0.2},
        )
        for id in ids
    ]


def placeless(report):
    """The report less what says where things stand, and how many copies there were."""
    kept = {name: report[name] for name in (*LISTS, "repeats", "ungrouped", "summary")}
    kept["scan"] = {**report["scan"], "copies_collapsed": 0}
    return json.loads(re.sub(r'"[^"]*\.md:\d+"', '""', json.dumps(kept)))


def scatter(entries, chance):
    shutil.rmtree(".learnings")
    chance.shuffle(entries)
    names = chance.sample(["ERRORS.md", "LEARNINGS.md", "a/z.md", "z/a.md", "old.md"], 3)
    for number, name in enumerate(names):
        write(*entries[number::3], path=f".learnings/{name}")


@pytest.mark.parametrize("seed", SEEDS)
def test_the_order_of_entries_and_files_is_no_matter(seed):
    entries = random_entries(seed)
    expected = scan(*entries)
    assert 1 < expected["scan"]["entries_total"] < len(entries)
    scatter(entries, random.Random(seed))
    assert placeless(scan()) == placeless(expected)


@pytest.mark.parametrize("seed", SEEDS)
def test_copies_add_nothing(seed):
    entries, chance = random_entries(seed), random.Random(seed)
    expected = scan(*entries)
    scatter(entries + chance.choices(entries, k=20), chance)
    report = scan()
    assert placeless(report) == placeless(expected)
    assert report["scan"]["copies_collapsed"] == expected["scan"]["copies_collapsed"] + 20


@pytest.mark.parametrize("seed", SEEDS[:10])
def test_no_state_of_the_cache_changes_the_report(seed):
    chance, file = random.Random(seed), Path("cache/state.json")
    scan(*random_entries(seed + 100), cache_path="cache")
    of_other_logs = file.read_bytes()
    expected = scan(*random_entries(seed))
    scan(cache_path="cache", as_of="2026-03-15", terminal_statuses="promoted", area="ui")
    of_other_options = file.read_bytes()
    scan(cache_path="cache")
    good = file.read_bytes()
    at = chance.randrange(len(good))
    damaged = [good[:at], good[:at] + bytes([good[at] ^ 1]) + good[at + 1 :], good.replace(b'"pending"', b'"resolved"')]
    for state in (good, of_other_logs, of_other_options, *damaged, b"", b"[]", b"[" * 10**5, chance.randbytes(99)):
        file.write_bytes(state)
        assert scan(cache_path="cache") == expected
        assert file.read_bytes() == good


def test_the_bytes_do_not_depend_on_the_machine(here):
    write(*random_entries(1, 60), entry("LRN-001", "中文摘要 ✅", key="键"))
    outputs = set()
    for seed, zone, locale in (("1", "Pacific/Kiritimati", "C"), ("2", "America/Adak", "C.UTF-8")):
        names = {"PYTHONHASHSEED": seed, "TZ": zone, "LC_ALL": locale, "PYTHONUTF8": "0", "PYTHONPATH": str(ROOT)}
        command = [sys.executable, "-m", "aggregator", "report", "--as-of", "2026-04-01", "--format", "yaml"]
        outputs.add(subprocess.run(command, env=os.environ | names, capture_output=True, check=True).stdout)
    (output,) = outputs
    assert "中文摘要".encode() in output


@pytest.mark.parametrize("seed", SEEDS[:3])
def test_a_read_only_workspace_is_enough(seed, here, cli):
    def snapshot():
        # Root may write anywhere, so times of change are the proof.
        return {path: path.stat().st_ctime_ns for path in (here, *here.rglob("*"))}

    expected = scan(*random_entries(seed))
    for path in snapshot():
        path.chmod(0o555)
    before = snapshot()
    assert scan(cache_path="../cache") == expected
    assert [cli(*words)[0] for words in (["report"], ["keys"], ["promote", "a", "--rule=Go."], ["dismiss", "a"])] == [
        0
    ] * 4
    assert snapshot() == before
