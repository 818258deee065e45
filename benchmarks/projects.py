"""Scores the first three findings of a run with no option, on labelled public projects.

`projects.jsonl` has a line for each: its `source` on GitHub, a `commit`, the scan date, and its `problems` and `unsure`
groups. A group is a list of occasions, and an occasion lists the places of its lessons, as the report gives them. An
empty occasion was in text that is not read as a lesson. The labels are model-labelled, without sight of any finding.

Clone each project, with its history, to CLONES/OWNER+NAME. Those that are not there are left out.
"""

import argparse
import json
import subprocess
import tempfile
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import aggregator

LEADING = 3  # findings
Group = Sequence[Sequence[str]]


class Project(NamedTuple):
    source: str
    commit: str
    as_of: str
    problems: Sequence[Group]
    unsure: Sequence[Group]

    @property
    def has_repeats(self) -> bool:
        """Whether one problem came up three times, or three came up twice."""
        return len(self.problems) >= 3 or any(len(problem) >= 3 for problem in self.problems)

    def verdict(self, places: Sequence[str]) -> str:
        for name, groups in (("real", self.problems), ("unsure", self.unsure)):
            if any(is_of(group, places) for group in groups):
                return name
        return "false"


def is_of(group: Group, places: Sequence[str]) -> bool:
    """Whether half of a finding's lessons are in the group, and they tell of two of its occasions."""
    inside = [place for place in places if any(place in occasion for occasion in group)]
    occasions = sum(any(place in occasion for place in inside) for occasion in group)
    return len(inside) >= max(2, len(places) / 2) and occasions >= 2


def leading_findings(project: Project, clone: Path) -> list[list[str]]:
    """The places of each leading finding's lessons, in a checkout of the project's text files."""
    with tempfile.TemporaryDirectory() as scratch:
        for command in (
            ("clone", "--shared", "--no-checkout", str(clone.resolve()), "."),
            ("sparse-checkout", "set", "--no-cone", "*.md", "*.mdc", "*.txt"),
            ("checkout", "--force", "-B", "labelled", project.commit),
        ):
            subprocess.run(["git", *command], cwd=scratch, check=True, capture_output=True)
        findings = aggregator.scan(scratch, as_of=project.as_of).agenda.findings
    return [[each.entry.place for each in finding.occurrences] for finding in findings[:LEADING]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clones", type=Path)
    clones = parser.parse_args().clones
    counts: Counter[str] = Counter()
    for line in Path(__file__).with_suffix(".jsonl").read_text("utf-8").splitlines():
        project = Project(**json.loads(line))
        clone = clones / project.source.replace("/", "+")
        if not clone.is_dir():
            continue
        verdicts = [project.verdict(places) for places in leading_findings(project, clone)]
        print(f"{project.source}: {len(project.problems)} labelled; {', '.join(verdicts) or 'no finding'}")
        counts.update(verdicts, projects=1, with_repeats=project.has_repeats)
        counts["shown"] += project.has_repeats and "real" in verdicts
    print(
        f"{counts['projects']} projects: {counts['real']} of {counts['real'] + counts['false']} findings are real, "
        f"beside {counts['unsure']} unsure; {counts['shown']} of {counts['with_repeats']} with repeats are shown one"
    )


if __name__ == "__main__":
    main()
