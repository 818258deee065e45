"""Times whole commands, taking turns, so that a busy machine slows both sides of a ratio alike."""

import os
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from statistics import median
from typing import NamedTuple

AGGREGATOR = (sys.executable, "-m", "aggregator")

# A command, and the folder to run it in.
Run = tuple[Sequence[str], Path]


class Cost(NamedTuple):
    """What one run took, and how it ended."""

    seconds: float
    megabytes: float
    code: int
    errors: str
    cpu_seconds: float  # with those of the processes that it started


def cost(command: Sequence[str], folder: Path) -> Cost:
    """The time and peak memory of one run. Its output is thrown away."""
    start = time.perf_counter()
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as process:
        assert process.stderr
        errors = process.stderr.read()
        _, status, usage = os.wait4(process.pid, 0)
    return Cost(
        seconds=time.perf_counter() - start,
        megabytes=usage.ru_maxrss / 1024,
        code=os.waitstatus_to_exitcode(status),
        errors=errors,
        cpu_seconds=usage.ru_utime + usage.ru_stime,
    )


def successful_cost(command: Sequence[str], folder: Path) -> Cost:
    """The cost of a run that must succeed."""
    result = cost(command, folder)
    if result.code:
        raise SystemExit(result.errors)
    return result


def median_seconds(costs: Sequence[Cost], cpu: bool = False) -> float:
    """The median wall time, or with `cpu` the median processor time."""
    if cpu:
        return median(each.cpu_seconds for each in costs)
    return median(each.seconds for each in costs)


def medians(runs: Sequence[Run], rounds: int, cpu: bool = False) -> list[float]:
    """The median seconds of each run. All must succeed."""
    table = [[successful_cost(*run) for run in runs] for _ in range(rounds)]
    return [median_seconds(column, cpu) for column in zip(*table, strict=True)]
