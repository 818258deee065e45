"""The state as a cache, and as the input of a merge."""

import json
import os
import random
import shutil
import subprocess
import sys
from itertools import permutations
from pathlib import Path

import pytest

import aggregator
from aggregator import pipeline
from aggregator.errors import UserError
from aggregator.lessons import scan as scanning
from aggregator.model import Origin
from aggregator.settings import load_settings
from aggregator.state import encoding, saved_scans
from tests.logbook import ROOT, TOKEN, commit, entry, git, mistake, others, pattern, run, scan, write
from tests.test_properties import random_entries

pytestmark = pytest.mark.usefixtures("here")
FILE = Path("cache/state.json")
A, B, C = (entry(f"LRN-2026030{day}-001") for day in (1, 2, 3))


def save(folder, monkeypatch, url="", **options):
    """Scan a folder as a repository of its own, and give the state's path."""
    cache = Path("states", folder).absolute()
    with monkeypatch.context() as patch:
        patch.chdir(folder)
        pipeline.run(load_settings({"cache_path": str(cache), **options}), origin=Origin(url=url))
    return str(cache / "state.json")


def test_the_state_declares_its_schema_and_holds_provenance_but_no_credential():
    scan(entry("LRN-20260301-001", TOKEN, status="resolved", task_id="T1"), cache_path="cache")
    document = json.loads(FILE.read_bytes())
    assert (document["aggregation_schema"], document["boundaries"]) == ("provenance-v1", {"a.b": "2026-03-01"})
    assert [each["tasks"] for each in document["occurrences"]] == [["T1"]]
    assert TOKEN not in str(document)


def test_reuse_goes_by_content(monkeypatch):
    file = write(A)
    write(B, path=".learnings/old.md")
    scan(cache_path="cache")
    times = file.stat()
    write(A.replace("pending", "wontfix"))
    os.utime(file, ns=(times.st_atime_ns, times.st_mtime_ns))
    parsed, read_file = [], scanning.read_file
    monkeypatch.setattr(scanning, "read_file", lambda data, path, _: parsed.append(path) or read_file(data, path))
    assert pattern(scan(cache_path="cache"))["reopened"]
    assert parsed == [".learnings/LEARNINGS.md"]


def test_an_unchanged_run_groups_and_writes_nothing(monkeypatch):
    assert (scan(A, B, cache_path="cache"), run(cache_path="cache").previous["approaching"]) == (scan(), {"a.b": 2})
    monkeypatch.setattr(pipeline, "find_groups", pytest.fail)
    monkeypatch.setattr(encoding, "encode", pytest.fail)
    assert scan(cache_path="cache")["scan"]["entries_total"] == 2


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (b"provenance-v1", b"provenance-v0", "has the schema 'provenance-v0', not provenance-v1"),
        (b'"reader":"', b'"reader":"9', "was written by reader '9"),
        (b"a.b", b"a.c", "was edited or damaged"),
        (b'"}', b"", "is cut short"),
        (b"aggregation_schema", b"x", "declares no aggregation_schema"),
    ],
)
def test_a_bad_state_costs_the_cache_one_line_and_is_refused_by_a_merge(old, new, cause, cli):
    scan(A, cache_path="cache")
    FILE.write_bytes(FILE.read_bytes().replace(old, new))
    code, _, said = cli("report", "--from-state", "cache")
    assert (code, said.count("\n")) == (2, 1)
    assert f"cache/state.json {cause}" in said
    code, _, said = cli("report", "--cache-path", "cache")
    assert (code, said.count("\n")) == (0, 1)
    assert cause in said
    assert cli("report", "--cache-path", "cache")[2] == ""


def test_a_cache_that_cannot_be_written_does_not_cost_the_report(cli):
    code, out, said = cli("report", "--cache-path", str(write(A) / "under-a-file"))
    assert (code, "1 entry" in out, "the cache is not saved" in said) == (0, True, True)


@pytest.mark.parametrize("seed", range(5))
def test_a_merge_equals_one_scan_in_any_order(seed, monkeypatch):
    entries, chance = random_entries(seed, 40), random.Random(seed)
    for folder in "abc":
        write(*chance.sample(entries, 20), path=f"{folder}/.learnings/ERRORS.md")
        git("init", cwd=folder)
    expected = scan(path=[f"{folder}/.learnings" for folder in "abc"])
    states = [save(folder, monkeypatch) for folder in "abc"]
    for order in permutations(states):
        assert scan(from_state=order) == expected
    assert scan(from_state=["states", states[0]]) == scan(from_state=["states/*/*.json"]) == expected


def test_forks_count_once_and_unrelated_pull_requests_twice(monkeypatch):
    for folder, text in (("a", A), ("b", B)):
        write(text, path=f"{folder}/.learnings/ERRORS.md")
        git("init", cwd=folder)
        git("commit", "--allow-empty", "-m", "The same first commit", cwd=folder)
        commit(f"Fix {folder} (#12)", cwd=folder)
    git("clone", "a", "fork")
    write(A, B, path="mirror/.learnings/ERRORS.md")
    git("init", cwd="mirror")
    commit("Import", cwd="mirror", day="2026-03-20")
    folders = ("a", "b", "fork", "mirror")
    states = [save(each, monkeypatch, f"https://example.com/{each}/blob/1", lineage="git") for each in folders]
    merged = run(from_state=states)
    assert merged.report == scan(path=[f"{each}/.learnings" for each in folders], lineage="git")
    found = pattern(merged.report)
    assert (found["recurrence_count"], [task[:6] for task in found["tasks"]]) == (2, ["PR #12", "PR #12"])
    assert [merged.link(each) for each in found["locations"]] == [
        f"https://example.com/{each}/blob/1/.learnings/ERRORS.md?plain=1#L1" for each in "ab"
    ]


def test_folders_of_one_repository_need_no_prefix():
    for folder, text in (("x", A), ("y", B)):
        write(text, path=f"{folder}/ERRORS.md")
        scan(path=[folder], cache_path=f"states/{folder}")
    assert scan(from_state=["states"]) == scan(path=["x", "y"])


def test_repositories_of_one_name_stay_apart(monkeypatch):
    write(A, path="x/app/.learnings/ERRORS.md")
    write(B, path="y/app/.learnings/ERRORS.md")
    found = pattern(scan(from_state=[save("x/app", monkeypatch), save("y/app", monkeypatch)]))
    assert sorted(found["locations"]) == ["app/.learnings/ERRORS.md:1", "app~2/.learnings/ERRORS.md:1"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"from_state": ["nowhere"]}, "there is no state at nowhere"),
        ({"from_state": ["cache"], "path": ["x"]}, "exclude each other"),
        ({"from_state": ["cache"], "cache_path": "cache"}, "would overwrite"),
        ({"from_state": ["cache"], "lineage": "git"}, "made without it"),
        ({"from_state": ["merged"]}, "left by a merge"),
    ],
)
def test_merges_that_cannot_be_right_are_refused(options, message):
    scan(A, cache_path="cache", lineage="declared")
    scan(from_state=["cache"], cache_path="merged")
    with pytest.raises(UserError, match=message):
        scan(**options)


def test_a_sealed_state_with_any_values_gives_a_report_or_a_refusal():
    write("<!-- tracker:a source:LRN-1 promoted:2026-03-05 -->\n- Seed the database first.\n", path="AGENTS.md")
    write(*random_entries(3, 6))
    git("init")
    commit()
    scan(cache_path="cache", lineage="git")
    good, chance, outcomes = FILE.read_bytes(), random.Random(3), set()
    junk = [None, -1, 0, 10**30, 1.5, True, "", "x\ny", "\x1b", [], [1], [739000, None], [[1, None, "t", "", 0]], {}]
    for _ in range(300):
        document = json.loads(good)
        del document["checksum"]
        holder, key = document, chance.choice(["scan"] * 8 + list(document))
        while isinstance(holder[key], dict | list) and holder[key] and chance.random() < 0.97:
            holder = holder[key]
            key = chance.choice(list(holder) if isinstance(holder, dict) else range(len(holder)))
        holder[key] = chance.choice(junk)
        FILE.write_bytes(encoding.seal(document))
        try:
            outcomes.add("\\u001b" in json.dumps(scan(from_state=[str(FILE)])))
        except UserError:
            outcomes.add("refused")
    assert outcomes == {False, "refused"}


@pytest.mark.parametrize(
    ("place", "value"),
    [
        (("origin", "url"), "javascript:alert(1)"),
        (("lineage",), "other"),
        (("files", 0, "form"), "other"),
        (("files", 0, "entries", 0, "summary"), "two\nlines"),
        (("files", 0, "entries", 0, "summary"), "\x9b2J"),
        (("files", 0, "entries", 0, "summary"), "\\\x1b"),
        (("files", 0, "entries", 0, "count"), 0),
        (("files", 0, "entries", 0, "first_seen"), None),
        (("files", 0, "entries", 0, "promoted"), [1, None]),
        (("files", 0, "entries", 0, "logged"), [739000, 5]),
        (("files", 0, "entries", 0, "commits"), [[0, None, "t", "", 0, ""]]),
        (("rules", 0, "line"), 0),
        (("rules", 0, "since"), [10**9, None]),
        (("rules", 0, "trackers", 0, "promoted"), [-1, None]),
        (("missing_paths",), ["a\x7f"]),
    ],
)
def test_a_sealed_state_with_an_impossible_value_is_refused(place, value):
    write("<!-- tracker:a.b -->\n- Look in C:\\temp\\new first.\n", path="AGENTS.md")
    assert scan(A, cache_path="cache") == scan(from_state=["cache"])
    document = json.loads(FILE.read_bytes())
    del document["checksum"]
    holder = document["scan"]
    for key in place[:-1]:
        holder = holder[key]
    holder[place[-1]] = value
    FILE.write_bytes(encoding.seal(document))
    with pytest.raises(UserError, match="holds values that no scan gives"):
        scan(from_state=["cache"])


@pytest.mark.parametrize(
    ("module", "limit"),
    [
        (encoding, "MAX_STATE_BYTES"),
        (encoding, "MAX_STATE_VALUES"),
        (saved_scans, "MAX_ENTRIES"),
        (saved_scans, "MAX_OTHER_RECORDS"),
    ],
)
def test_states_past_a_limit_are_refused(module, limit, monkeypatch):
    scan(A, cache_path="cache")
    monkeypatch.setattr(module, limit, 0)
    with pytest.raises(UserError, match="over the limit"):
        scan(from_state=["cache"])


def test_a_state_of_the_first_release_is_refused_by_a_merge_and_rebuilt_as_a_cache(cli):
    write(A)
    FILE.parent.mkdir()
    shutil.copy(Path(__file__).parent / "state-0.1.0.json", FILE)
    code, _, said = cli("report", "--from-state", "cache")
    assert (code, "cache/state.json was written by reader '0.1.0+" in said) == (2, True)
    assert "so it is rebuilt" in cli("report", "--cache-path", "cache")[2]
    assert scan(from_state=["cache"]) == scan()


def test_the_cached_groups_follow_the_settings():
    write(*(mistake(number, f"2026030{number + 1}") for number in range(4)), *others())
    before = scan(cache_path="cache")
    write("keep-apart: [ERR-20260302-002]\n", path=".learning-aggregator.yml")
    assert scan(cache_path="cache") == scan() != before


def test_forged_groups_in_a_cache_are_found_anew():
    expected = scan(*(mistake(number, f"2026030{number + 1}") for number in range(4)), *others(), cache_path="cache")
    document = json.loads(FILE.read_bytes())
    del document["checksum"]
    document["groups"][0][0] = [0, 99]
    FILE.write_bytes(encoding.seal(document))
    assert scan(cache_path="cache") == expected


def test_a_merge_leads_commands_to_a_lone_log_and_not_to_its_neighbours():
    write("- Seed the database before the browser tests.\n", path="tasks/lessons.md")
    scan(cache_path="cache")
    assert run(from_state=["cache"]).settings.path == ("tasks/lessons.md",)


def test_the_cache_is_kept_below_the_root(here, monkeypatch):
    write(A)
    monkeypatch.chdir("..")
    aggregator.scan(here, cache_path="cache")
    assert (here / FILE).exists()


def test_a_run_without_a_cache_does_not_import_the_serialiser():
    write(A)
    code = "import sys, aggregator; aggregator.scan('.'); sys.exit('msgspec' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], env=os.environ | {"PYTHONPATH": str(ROOT)}, check=True)


def test_the_state_is_the_same_in_every_process():
    write(*random_entries(1))
    git("init")
    commit()
    flags = ["--cache-path", "cache", "--lineage", "git", "--as-of", "2026-04-01", "--min-tasks", "1", "--area", "ui"]
    states = set()
    for seed in "12":
        FILE.unlink(missing_ok=True)
        names = {"PYTHONPATH": str(ROOT), "PYTHONHASHSEED": seed}
        command = [sys.executable, "-m", "aggregator", "report", *flags]
        subprocess.run(command, env=os.environ | names, capture_output=True, check=True)
        states.add(FILE.read_bytes())
    assert len(states) == 1
