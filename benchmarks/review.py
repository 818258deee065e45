"""Scores an agent's review of labelled logs, which are laid out as `benchmarks/repeats.py --help` says.

`worksheets` writes page N of each log to WORK/LOG/N.txt. An agent that sees only the skill and those files writes each
answer beside its page, as N.yml. `score` records the answers in a copy of each log, and scores the report's repeats.
"""

import argparse
import json
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from repeats import Score, score, total

BYTES_IN_A_TOKEN = 4  # an estimate, since each model has its own tokens


class Project:
    """A copy of a labelled log, without its labels."""

    def __init__(self, folder: Path, copy: Path) -> None:
        shutil.copytree(
            folder, copy, ignore=shutil.ignore_patterns("*.json", "*.bundle"), copy_function=shutil.copyfile
        )
        self.copy = copy
        self.labels = json.loads((folder / "repeats.json").read_text("utf-8"))

    def run(self, *words: str) -> str:
        command = [sys.executable, "-m", "aggregator", *words]
        done = subprocess.run(command, cwd=self.copy, capture_output=True, encoding="utf-8", check=False)
        if done.returncode:
            raise SystemExit(done.stderr)
        return done.stdout

    def pages(self) -> list[str]:
        first = self.run("review")
        count = re.search(r"page 1 of (\d+)", first)
        return [self.run("review", "--page", str(number + 1)) for number in range(int(count[1]) if count else 0)]

    def record(self, answer: Path) -> None:
        patch = self.run("review", "--verdicts", str(answer.resolve()), "--page", answer.stem)
        subprocess.run(["git", "apply"], cwd=self.copy, input=patch.encode(), check=True)

    def score(self, basis: str = "") -> Score:
        repeats = json.loads(self.run("report", "--format", "json"))["learning_aggregator_ci"]["repeats"]
        chosen = [repeat["entries"] for repeat in repeats if basis in ("", repeat["basis"])]
        groups = [[entry["location"].removeprefix(".learnings/") for entry in entries] for entries in chosen]
        return score(groups, [repeat["entries"] for repeat in self.labels["repeats"]], self.labels["borderline"])


@contextmanager
def project(folder: Path) -> Iterator[Project]:
    with tempfile.TemporaryDirectory() as scratch:
        yield Project(folder, Path(scratch, "project"))


def write_worksheets(work: Path, folders: Sequence[Path]) -> None:
    lessons = size = 0
    for folder in folders:
        (work / folder.name).mkdir(parents=True, exist_ok=True)
        with project(folder) as log:
            for number, page in enumerate(log.pages(), 1):
                (work / folder.name / f"{number}.txt").write_text(page, "utf-8")
                lessons += int(page.split()[2])
                size += len(page.encode())
    each = size / max(lessons, 1)
    print(f"{lessons} lessons in {size:,} bytes, instructions included:", end=" ")
    print(f"{each:.0f} bytes or about {each / BYTES_IN_A_TOKEN:.0f} tokens a lesson")


def score_answers(work: Path, folders: Sequence[Path]) -> None:
    scores: dict[str, list[Score]] = {"without a review": [], "after the review": [], "its groups alone": []}
    for folder in folders:
        with project(folder) as log:
            scores["without a review"].append(log.score())
            for page in sorted((work / folder.name).glob("*.txt")):
                log.record(page.with_suffix(".yml"))
            scores["after the review"].append(log.score())
            scores["its groups alone"].append(log.score("review"))
        print(f"{folder.name:20} {scores['after the review'][-1]}")
    for name, found in scores.items():
        print(f"{name:20} {total(found)}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("step", choices=("worksheets", "score"))
    parser.add_argument("work", type=Path, metavar="WORK", help="the folder for the worksheets and their answers")
    parser.add_argument("folders", type=Path, nargs="+", metavar="FOLDER", help="a labelled log")
    arguments = parser.parse_args()
    labelled = [folder for folder in arguments.folders if (folder / "repeats.json").is_file()]
    if not labelled:
        raise SystemExit("none of these folders holds a repeats.json")
    (write_worksheets if arguments.step == "worksheets" else score_answers)(arguments.work, labelled)
