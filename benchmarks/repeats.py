"""Scores `find_groups` on labelled logs, as it stands and with the threshold chosen without the log that is scored.

Each log is a folder that holds `.learnings/` and `repeats.json`:
{"repeats": [{"entries": ["ERRORS.md:3", ...]}, ...], "borderline": [["ERRORS.md:3", ...], ...]}
"""

import argparse
import json
from collections.abc import Iterable, Sequence
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

from aggregator.analysis.likeness import THRESHOLD, find_groups
from aggregator.logs.reader import read_log
from aggregator.model import Entry

THRESHOLDS = range(16, 33)


class Score(NamedTuple):
    right: int
    placed: int
    found: int
    labelled: int

    @property
    def precision(self) -> float:
        return self.right / max(self.placed, 1)

    @property
    def balance(self) -> float:
        """The harmonic mean of precision and the share found."""
        share = self.found / max(self.labelled, 1)
        return 2 * self.precision * share / (self.precision + share or 1)

    def __str__(self) -> str:
        return f"precision {self.precision:.2f} ({self.right}/{self.placed}), {self.found} of {self.labelled} found"


def total(scores: Iterable[Score]) -> Score:
    return Score(*map(sum, zip(*scores, strict=True)))


def pairs(groups: Iterable[Sequence[str]]) -> set[frozenset[str]]:
    return {frozenset(pair) for group in groups for pair in combinations(group, 2)}


def read(folder: Path) -> list[Entry]:
    """The entries of a log, oldest first. Copies are not collapsed."""
    files = sorted(folder.rglob("*.md"))
    entries = [entry for file in files for entry in read_log(file.read_bytes(), file.relative_to(folder).as_posix())[0]]
    return sorted(entries, key=lambda entry: entry.order)


def scores(labels_file: Path) -> dict[int, Score]:
    """By threshold. An entry is placed rightly if half its group mates are repeats of it, borderline ones aside."""
    labels = json.loads(labels_file.read_text("utf-8"))
    truth = [group["entries"] for group in labels["repeats"]]
    true = pairs(truth)
    unsure = pairs(labels["borderline"]) - true
    entries = read(labels_file.parent / ".learnings")
    by_threshold = {}
    for threshold in THRESHOLDS:
        groups = [[entries[at].location for at in group.members] for group in find_groups(entries, threshold)]
        mates = [{frozenset((one, other)) for other in g if other != one} - unsure for g in groups for one in g]
        right = [2 * len(own & true) >= len(own) for own in mates if own]
        found = sum(bool(pairs([group]) & pairs(groups)) for group in truth)
        by_threshold[threshold] = Score(sum(right), len(right), found, len(truth))
    return by_threshold


def main(folder: Path) -> None:
    logs = {file.parent.name: scores(file) for file in sorted(folder.glob("*/repeats.json"))}
    if not logs:
        raise SystemExit(f"no */repeats.json in {folder}")
    print(f"With the threshold of {THRESHOLD}")
    for name, log in logs.items():
        print(f"  {name:20} {log[THRESHOLD]}")
    print(f"  {'all':20} {total(log[THRESHOLD] for log in logs.values())}")
    print("By threshold")
    for threshold in THRESHOLDS:
        print(f"  {threshold:<20} {total(log[threshold] for log in logs.values())}")
    if len(logs) > 1:
        leave_one_out(logs)


def leave_one_out(logs: dict[str, dict[int, Score]]) -> None:
    print("With the threshold that is best on the other logs")
    held_out = []
    for name, log in logs.items():
        rest = {each: total(logs[other][each] for other in logs if other != name).balance for each in THRESHOLDS}
        best = max(rest, key=rest.__getitem__)
        held_out.append(log[best])
        print(f"  {name:20} {log[best]}, at {best}")
    print(f"  {'all':20} {total(held_out)}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path, help="the folder that holds the logs")
    main(parser.parse_args().folder)
