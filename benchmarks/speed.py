"""The speed targets, each as a ratio measured in this one run. Exits with 1 if one is missed."""

import argparse
import compileall
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from generate import AS_OF, generate
from measure import AGGREGATOR, cost, medians

import aggregator

YAML_REPORT = (*AGGREGATOR, "report", "--format", "yaml", "--as-of", str(AS_OF))
MARKDOWN_IT = (
    "import glob, markdown_it; parser = markdown_it.MarkdownIt()\n"
    "for name in glob.glob('.learnings/*.md'): parser.parse(open(name, encoding='utf-8').read())"
)
# What was measured, its value, the value that it is held against, and the greatest ratio allowed.
Row = tuple[str, float, float, float]


def real_log(repository: Path, scratch: Path) -> Iterator[Row]:
    clone = scratch / "clone"
    subprocess.run(["git", "clone", "--quiet", str(repository), str(clone)], check=True)
    report = (*AGGREGATOR, "report")
    commands = [
        (sys.executable, "-c", "import yaml, marshmallow, jsonschema"),
        report,
        (*report, "--format", "yaml"),
        (*report, "--lineage", "git"),
        ("git", "log", "-p"),
    ]
    imports, text, yaml, lineage, log = medians([(command, clone) for command in commands], 21)
    yield "real log, terminal view / importing three libraries", text, imports, 2
    yield "real log, YAML / importing three libraries", yaml, imports, 2
    yield "what --lineage git adds / git log -p", lineage - text, log, 4


def generated_logs(scratch: Path) -> Iterator[Row]:
    small, medium, large = (scratch / str(size) for size in (3_000, 10_000, 30_000))
    for folder in (small, medium, large):
        generate(folder / ".learnings", int(folder.name))
    ours, theirs = medians([(YAML_REPORT, medium), ((sys.executable, "-c", MARKDOWN_IT), medium)], 9)
    yield "10,000 entries / markdown-it-py's parse", ours, theirs, 0.5
    few, many = medians([(YAML_REPORT, small), (YAML_REPORT, large)], 3)
    yield "30,000 entries / 3,000 entries", many, few, 12
    pairs = []
    for _ in range(3):
        shutil.rmtree(large / "cache", ignore_errors=True)
        pairs.append([cost((*YAML_REPORT, "--cache-path", "cache"), large) for _ in ("cold", "warm")])
    cold, warm = (median(each.seconds for each in column) for column in zip(*pairs, strict=True))
    yield "30,000 entries, warm cache / cold cache", warm, cold, 0.5
    yield "30,000 entries, peak MB / 500", max(each.megabytes for pair in pairs for each in pair), 500, 1


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repository", type=Path, help="a git repository or bundle with a real .learnings folder")
    repository = parser.parse_args().repository
    # An installed package has its bytecode; a checkout may not.
    compileall.compile_dir(Path(aggregator.__file__).parent, quiet=1)
    missed = False
    with tempfile.TemporaryDirectory() as scratch:
        for rows in (real_log(repository, Path(scratch)) if repository else (), generated_logs(Path(scratch))):
            for name, value, base, most in rows:
                verdict = "ok" if value <= most * base else "MISSED"
                missed |= verdict != "ok"
                print(
                    f"{name:54} {value:7.2f} / {base:6.2f} = {value / base:5.2f}  (at most {most}) {verdict}",
                    flush=True,
                )
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
