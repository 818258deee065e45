"""The speed targets, each as a ratio measured in this one run. Exits with 1 if one is missed."""

import argparse
import compileall
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from generate import AS_OF, generate, generate_bullets, generate_history
from measure import AGGREGATOR, Run, median_seconds, medians, successful_cost

import aggregator

REPORT = (*AGGREGATOR, "report")
YAML_REPORT = (*REPORT, "--format", "yaml", "--as-of", str(AS_OF))
MARKDOWN_IT = (
    "import glob, markdown_it; parser = markdown_it.MarkdownIt()\n"
    "for name in glob.glob('.learnings/*.md'): parser.parse(open(name, encoding='utf-8').read())"
)


class Row(NamedTuple):
    """One measurement and its target."""

    name: str
    value: float
    compared_with: float
    greatest_ratio: float

    @property
    def is_met(self) -> bool:
        return self.value <= self.greatest_ratio * self.compared_with

    def __str__(self) -> str:
        figures = f"{self.value:7.2f} / {self.compared_with:6.2f} = {self.value / self.compared_with:5.2f}"
        verdict = "ok" if self.is_met else "MISSED"
        return f"{self.name:54} {figures}  (at most {self.greatest_ratio}) {verdict}"


@dataclass(frozen=True)
class Bench:
    """Where and how to measure."""

    scratch: Path
    repository: Path | None
    cpu: bool
    most_rounds: int

    def medians(self, runs: Sequence[Run], rounds: int) -> list[float]:
        return medians(runs, min(rounds, self.most_rounds), self.cpu)

    def entries(self, count: int) -> Path:
        """A project with this many generated entries."""
        project = self.scratch / str(count)
        if not project.exists():
            generate(project / ".learnings", count)
        return project


def real_log(bench: Bench) -> Iterator[Row]:
    if not bench.repository:
        return
    clone = bench.scratch / "clone"
    subprocess.run(["git", "clone", "--quiet", str(bench.repository), str(clone)], check=True)
    shutil.rmtree(clone / ".git")  # history.py measures what history adds
    commands = [
        (sys.executable, "-c", "import yaml, marshmallow, jsonschema"),
        REPORT,
        (*REPORT, "--format", "yaml"),
        (*REPORT, "--format", "yaml", "--min-tasks", "2"),
    ]
    imports, text, yaml, with_option = bench.medians([(command, clone) for command in commands], 15)
    yield Row("real log, terminal view / importing three libraries", text, imports, 2.2)
    yield Row("real log, YAML / importing three libraries", yaml, imports, 2.2)
    yield Row("the same with an option of the scan", with_option, imports, 2.2)


def reading(bench: Bench) -> Iterator[Row]:
    project, with_bullets = bench.entries(10_000), bench.scratch / "bullets"
    generate_bullets(with_bullets, 10_000)
    runs: list[Run] = [
        (YAML_REPORT, project),
        ((sys.executable, "-c", MARKDOWN_IT), project),
        (YAML_REPORT, with_bullets),
    ]
    entries, markdown_it, bullets = bench.medians(runs, 5)
    yield Row("10,000 entries / markdown-it-py's parse", entries, markdown_it, 0.6)
    yield Row("10,000 bullets / 10,000 entries", bullets, entries, 1)


def history(bench: Bench) -> Iterator[Row]:
    plain, awkward = bench.scratch / "plain", bench.scratch / "awkward"
    generate_history(plain, 500, awkward=False)
    generate_history(awkward, 500, awkward=True)
    command = (*YAML_REPORT, "--lineage", "git")
    deep, usual = bench.medians([(command, awkward), (command, plain)], 3)
    yield Row("500 commits, entries at ### / entries at ##", deep, usual, 1.5)


def growth(bench: Bench) -> Iterator[Row]:
    few, many = bench.medians([(YAML_REPORT, bench.entries(3_000)), (YAML_REPORT, bench.entries(30_000))], 3)
    yield Row("30,000 entries / 3,000 entries", many, few, 12)


def cache(bench: Bench) -> Iterator[Row]:
    project = bench.entries(30_000)
    command = (*YAML_REPORT, "--cache-path", "cache")
    cold, warm = [], []
    for _ in range(min(3, bench.most_rounds)):
        shutil.rmtree(project / "cache", ignore_errors=True)
        cold.append(successful_cost(command, project))
        warm.append(successful_cost(command, project))
    warm_seconds, cold_seconds = median_seconds(warm, bench.cpu), median_seconds(cold, bench.cpu)
    yield Row("30,000 entries, warm cache / cold cache", warm_seconds, cold_seconds, 0.5)
    yield Row("30,000 entries, peak MB / 500", max(each.megabytes for each in cold + warm), 500, 1)


PARTS = {"real-log": real_log, "reading": reading, "history": history, "growth": growth, "cache": cache}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repository", type=Path, help="a git repository or bundle with a real .learnings folder")
    parser.add_argument("--only", action="append", choices=PARTS, help="run this part alone; may be repeated")
    parser.add_argument("--cpu", action="store_true", help="compare processor time, which a busy machine upsets less")
    parser.add_argument("--rounds", type=int, default=sys.maxsize, help="run each command at most this many times")
    options = parser.parse_args()
    # An installed package has its bytecode; a checkout may not.
    compileall.compile_dir(Path(aggregator.__file__).parent, quiet=1)
    missed = False
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(Path(scratch), options.repository, options.cpu, options.rounds)
        for part in options.only or PARTS:
            for row in PARTS[part](bench):
                print(row, flush=True)
                missed |= not row.is_met
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
