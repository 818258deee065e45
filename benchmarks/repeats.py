"""Scores `find_groups` on labelled logs, as it stands and with the threshold chosen without the log that is scored.

Each log is a project folder that holds its lessons in their usual places, and `repeats.json`:
{"repeats": [{"entries": ["tasks/lessons.md:3", ...]}, ...], "borderline": [["tasks/lessons.md:3", ...], ...]}
Places in `.learnings/` are written without that folder.
"""

import argparse
import json
from collections.abc import Iterable, Sequence
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

import aggregator
from aggregator.analysis.likeness import THRESHOLD, find_groups

THRESHOLDS = range(THRESHOLD - 4, THRESHOLD + 5)
LARGE = 3  # entries in a repeat that can become a rule

Groups = Sequence[Sequence[str]]


class Score(NamedTuple):
    right: int  # entries
    placed: int
    found: int  # repeats
    labelled: int
    large_found: int  # by two of their entries
    large_whole: int  # by three
    large_labelled: int

    @property
    def precision(self) -> float:
        return self.right / max(self.placed, 1)

    @property
    def balance(self) -> float:
        """The harmonic mean of precision and the share found."""
        share = self.found / max(self.labelled, 1)
        return 2 * self.precision * share / (self.precision + share or 1)

    def __str__(self) -> str:
        return (
            f"precision {self.precision:.2f} ({self.right}/{self.placed}), {self.found} of {self.labelled} found; "
            f"of {self.large_labelled} with three or more, {self.large_found} found and {self.large_whole} with three"
        )


def total(scores: Iterable[Score]) -> Score:
    return Score(*map(sum, zip(*scores, strict=True)))


def pairs(groups: Groups) -> set[frozenset[str]]:
    return {frozenset(pair) for group in groups for pair in combinations(group, 2)}


def placements(groups: Groups, truth: Groups, borderline: Groups) -> list[bool]:
    """For each grouped entry, whether half of its group mates are repeats of it. Borderline pairs do not count."""
    true = pairs(truth)
    unsure = pairs(borderline) - true
    verdicts = []
    for group in groups:
        for one in group:
            mates = {frozenset((one, other)) for other in group if other != one} - unsure
            if mates:
                verdicts.append(2 * len(mates & true) >= len(mates))
    return verdicts


def count_found(repeats: Groups, groups: Groups, together: int) -> int:
    """How many of the repeats have so many of their entries in one group."""
    return sum(any(len(set(repeat) & set(group)) >= together for group in groups) for repeat in repeats)


def score(groups: Groups, truth: Groups, borderline: Groups) -> Score:
    verdicts = placements(groups, truth, borderline)
    large = [repeat for repeat in truth if len(repeat) >= LARGE]
    return Score(
        right=sum(verdicts),
        placed=len(verdicts),
        found=count_found(truth, groups, 2),
        labelled=len(truth),
        large_found=count_found(large, groups, 2),
        large_whole=count_found(large, groups, LARGE),
        large_labelled=len(large),
    )


def scores_by_threshold(folder: Path) -> dict[int, Score]:
    labels = json.loads((folder / "repeats.json").read_text("utf-8"))
    truth = [repeat["entries"] for repeat in labels["repeats"]]
    entries = [occurrence.entry for occurrence in aggregator.scan(folder).analysis.occurrences]
    places = [entry.location.removeprefix(".learnings/") for entry in entries]
    scores = {}
    for threshold in THRESHOLDS:
        groups = [[places[at] for at in group.members] for group in find_groups(entries, threshold)]
        scores[threshold] = score(groups, truth, labels["borderline"])
    return scores


def leave_one_out(logs: dict[str, dict[int, Score]]) -> Score:
    """The total when each log is scored with the threshold that is best on the others."""
    scores = []
    for name, log in logs.items():
        others = [logs[other] for other in logs if other != name]
        balance = {threshold: total(other[threshold] for other in others).balance for threshold in THRESHOLDS}
        scores.append(log[max(balance, key=balance.__getitem__)])
    return total(scores)


def main(folders: Sequence[Path]) -> None:
    logs = {folder.name: scores_by_threshold(folder) for folder in folders if (folder / "repeats.json").is_file()}
    if not logs:
        raise SystemExit("none of these folders holds a repeats.json")
    print(f"With the threshold of {THRESHOLD}")
    for name, log in logs.items():
        print(f"  {name:20} {log[THRESHOLD]}")
    print(f"  {'all':20} {total(log[THRESHOLD] for log in logs.values())}")
    print("By threshold")
    for threshold in THRESHOLDS:
        print(f"  {threshold:<20} {total(log[threshold] for log in logs.values())}")
    if len(logs) > 1:
        print(f"With the threshold that is best on the other logs\n  {'all':20} {leave_one_out(logs)}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", type=Path, nargs="+", metavar="FOLDER", help="a labelled log")
    main(parser.parse_args().folders)
