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


class Cost(NamedTuple):
    seconds: float
    megabytes: float
    code: int
    errors: str


def cost(command: Sequence[str], folder: Path) -> Cost:
    """Wall time and peak memory of one run. Its output is thrown away."""
    start = time.perf_counter()
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as process:
        errors = process.stderr.read() if process.stderr else ""
        _, status, usage = os.wait4(process.pid, 0)
    return Cost(time.perf_counter() - start, usage.ru_maxrss / 1024, os.waitstatus_to_exitcode(status), errors)


def medians(runs: Sequence[tuple[Sequence[str], Path]], rounds: int) -> list[float]:
    """The median seconds of each (command, folder). All must succeed."""
    table = [[cost(*run) for run in runs] for _ in range(rounds)]
    if failed := [each.errors for row in table for each in row if each.code]:
        raise SystemExit(failed[0])
    return [median(each.seconds for each in column) for column in zip(*table, strict=True)]
