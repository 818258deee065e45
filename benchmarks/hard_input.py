"""Checks that hard input gives a report or a one-line refusal in 1.5 GB, at three times an ordinary log's cost at most.

Cost is the CPU time of the whole command. The ordinary log that an input is compared with has as many bytes or as many
entries, whichever makes it larger. Exits with 1 on a miss.
"""

import argparse
import os
import random
import re
import resource
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from generate import AS_OF, generate
from hard_cases import CASES, INSTRUCTIONS, SETTINGS, Case

MEMORY_BYTES = 1_500_000 * 1024
MOST_TIMES = 3
MIB = 2**20
ORDINARY_ENTRY_BYTES = 800
# A file that is not a log is measured beside an ordinary log of so many entries, and at no more than its own limit.
ENTRIES_BESIDE = 300
OTHER_FILES = {INSTRUCTIONS: MIB, "CLAUDE.md": MIB, SETTINGS: MIB // 4}


class Run(NamedTuple):
    seconds: float
    megabytes: float
    code: int
    errors: str
    entries: int


def run(folder: Path, most_seconds: float) -> Run:
    """Return what a report on the folder costs. It is stopped at the limit on memory, or after so much CPU time."""

    def set_limits() -> None:
        resource.setrlimit(resource.RLIMIT_AS, (MEMORY_BYTES, MEMORY_BYTES))
        resource.setrlimit(resource.RLIMIT_CPU, (int(most_seconds) + 1, int(most_seconds) + 1))

    command = [sys.executable, "-m", "aggregator", "report", "--format", "yaml", "--as-of", str(AS_OF)]
    with tempfile.TemporaryFile() as report, tempfile.TemporaryFile() as errors:
        with subprocess.Popen(command, cwd=folder, stdout=report, stderr=errors, preexec_fn=set_limits) as process:
            _, status, usage = os.wait4(process.pid, 0)
        report.seek(0)
        errors.seek(0)
        counts = re.findall(rb"(?:entries_total|copies_collapsed): (\d+)", report.read(MIB))
        return Run(
            seconds=usage.ru_utime + usage.ru_stime,
            megabytes=usage.ru_maxrss / 1024,
            code=os.waitstatus_to_exitcode(status),
            errors=errors.read(10_000).decode(errors="replace"),
            entries=sum(map(int, counts)),
        )


def write(case: Case, folder: Path, size: int) -> None:
    """Write the case's file, as near to the size as whole units come."""
    chance = random.Random(1)

    def word(_: re.Match[str]) -> str:
        return "".join(chance.choices("bcdfghklmnprstvwaeiou", k=4))

    file = folder / case.path
    file.parent.mkdir(parents=True, exist_ok=True)
    # Short units are written many at a time, which is quicker.
    unit = case.unit if "§" in case.unit else case.unit * (1 + 4096 // len(case.unit))
    with file.open("wb") as out:
        out.write(case.head.encode())
        for number in range(size):
            data = re.sub("¶", word, unit.replace("§", str(number))).encode()
            if out.tell() + len(data) > size:
                break
            out.write(data)


class Ordinary:
    """The cost of ordinary logs, as a line through those of a tiny one and of one of the given size."""

    def __init__(self, scratch: Path, size: int) -> None:
        self.entries = size // ORDINARY_ENTRY_BYTES
        generate(scratch / "tiny/.learnings", 40)
        generate(scratch / "whole/.learnings", self.entries)
        self.start_up = run(scratch / "tiny", 60).seconds
        self.whole = run(scratch / "whole", 600)

    def seconds(self, size: int, entries: int) -> float:
        """Return the cost of an ordinary log that has at least so many bytes and entries."""
        share = max(size / ORDINARY_ENTRY_BYTES, entries) / self.entries
        return self.start_up + share * (self.whole.seconds - self.start_up)


def outcome(result: Run) -> str:
    """Return "report", "refused", or what went wrong."""
    if result.code == 0:
        return "report"
    if result.code == 2 and result.errors.count("\n") == 1:
        return "refused"
    if result.code < 0:
        return "stopped"
    return result.errors.strip().rpartition("\n")[2][:60]


def measure(name: str, folder: Path, size: int, ordinary: Ordinary) -> bool:
    """Print one case's line, and return whether it kept to the bounds."""
    case = CASES[name]
    if case.path in OTHER_FILES:
        generate(folder / ".learnings", ENTRIES_BESIDE)
        size = min(size, OTHER_FILES[case.path])
    write(case, folder, size)
    size = sum(file.stat().st_size for file in folder.rglob("*.*") if file.is_file())
    result = run(folder, 30 + 10 * ordinary.seconds(size, 0))
    shutil.rmtree(folder)
    ratio = result.seconds / ordinary.seconds(size, result.entries)
    kept = ratio <= MOST_TIMES and outcome(result) in ("report", "refused")
    figures = f"{result.entries:6} entries {result.seconds:5.1f} s {ratio:5.1f}× {result.megabytes:5.0f} MB"
    print(f"{'ok' if kept else 'MISSED':6} {name:48} {figures}  {outcome(result)}", flush=True)
    return kept


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="run only the cases whose name holds one of these")
    parser.add_argument("--mib", type=float, default=1, help="the size of each input (default: 1)")
    options = parser.parse_args()
    size = int(options.mib * MIB)
    names = [name for name in CASES if any(part in name for part in options.names or [""])]
    with tempfile.TemporaryDirectory() as scratch:
        ordinary = Ordinary(Path(scratch), size)
        whole = ordinary.whole
        print(f"ordinary: {whole.entries} entries, {whole.seconds:.1f} s, {whole.megabytes:.0f} MB, {outcome(whole)}")
        if outcome(whole) != "report":
            return 1
        kept = [measure(name, Path(scratch, "case"), size, ordinary) for name in names]
    print(f"{sum(kept)} of {len(kept)} kept to the bounds")
    return int(not all(kept))


if __name__ == "__main__":
    sys.exit(main())
