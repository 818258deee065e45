"""Scores the search for existing rules on labelled projects, and times it against reading the logs.

Each project is a folder with its logs, its instruction files (which may end in `.sample`), and `rules.json`:
{"covered": [{"entry": "ERRORS.md:3", "rules": ["AGENTS.md:12", ...]}, ...], "borderline": [{"entry": ...}, ...]}
A rule is right within three lines of a labelled one. Borderline entries do not count.
"""

import argparse
import json
import shutil
import tempfile
import time
from collections.abc import Sequence
from itertools import cycle, islice
from pathlib import Path
from typing import NamedTuple

from aggregator.analysis.existing_rules import THRESHOLD, RuleIndex
from aggregator.instructions import read_rules
from aggregator.lessons.scan import read_logs
from aggregator.model import Entry, Rule, silent
from aggregator.settings import load_settings

THRESHOLDS = sorted({0.06, 0.07, 0.08, 0.09, 0.10, THRESHOLD})
TIMED_ENTRIES = 10_000


class Project(NamedTuple):
    name: str
    entries: list[Entry]
    rules: tuple[Rule, ...]
    covered: dict[str, list[str]]
    borderline: set[str]
    seconds_to_read: float


def read(folder: Path) -> Project:
    """A project, read from a copy in which its instruction files have their real names."""
    labels = json.loads((folder / "rules.json").read_text("utf-8"))
    with tempfile.TemporaryDirectory() as scratch:
        root = shutil.copytree(folder, Path(scratch, "project"), copy_function=shutil.copyfile)
        for file in list(root.rglob("*.sample")):
            file.parent.chmod(0o700)
            file.rename(file.with_suffix(""))
        settings = load_settings({}, root=root)
        read_logs(settings, (), silent)  # compiles the patterns, which is no cost of each entry
        start = time.process_time()
        _, logs, _ = read_logs(settings, (), silent)
        seconds = time.process_time() - start
        entries = [entry for log in logs for entry in log.entries]
        rules = read_rules(root, entries)
    covered = {each["entry"]: each["rules"] for each in labels["covered"]}
    borderline = {each["entry"] for each in labels["borderline"]} - covered.keys()
    return Project(folder.name, entries, rules, covered, borderline, seconds)


def is_among(rule: Rule, locations: Sequence[str]) -> bool:
    places = (location.rpartition(":") for location in locations)
    return any(path == rule.path and abs(int(line) - rule.line) <= 3 for path, _, line in places)


def score(projects: Sequence[Project], threshold: float) -> str:
    right = named = 0
    for project in projects:
        index = RuleIndex(project.rules, threshold=threshold)
        for entry in project.entries:
            location = entry.location.removeprefix(".learnings/")
            if location not in project.borderline and (rule := index.for_entry(entry)):
                named += 1
                right += is_among(rule, project.covered.get(location, ()))
    labelled = sum(len(project.covered) for project in projects)
    return f"precision {right / max(named, 1):.2f} ({right}/{named}), {right} of {labelled} found"


def cost(project: Project) -> str:
    """The CPU time of matching an entry, against that of reading it."""
    start = time.process_time()
    index = RuleIndex(project.rules)
    for entry in islice(cycle(project.entries), TIMED_ENTRIES):
        index.for_entry(entry)
    seconds = time.process_time() - start
    ratio = (seconds / TIMED_ENTRIES) / (project.seconds_to_read / len(project.entries))
    return (
        f"{TIMED_ENTRIES:,} entries against {len(project.rules)} rules: {seconds:.1f} s, {ratio:.1f} times the reading"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path, help="searched for rules.json")
    projects = [read(file.parent) for file in sorted(parser.parse_args().folder.rglob("rules.json"))]
    if not projects:
        parser.error("there is no rules.json below that folder")
    for project in projects:
        print(f"{project.name}: {score([project], THRESHOLD)}")
    for threshold in THRESHOLDS:
        print(f"threshold {threshold}: {score(projects, threshold)}")
    print(cost(max(projects, key=lambda project: project.seconds_to_read)))


if __name__ == "__main__":
    main()
