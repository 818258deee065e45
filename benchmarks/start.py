"""Times the action's Python runtime from cold, against a plain `venv` and `pip install` of the same lock file.

Both sides install from one folder of wheels, so that the network is in neither. Ours also scans the sample log.
"""

import os
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

ROOT = Path(__file__).resolve().parents[1]
LOCK = ["--require-hashes", "--only-binary", ":all:", "--requirement", str(ROOT / "requirements.txt")]
ROUNDS = 3
TARGET = 0.6


def seconds(commands: list[list[str]], environ: dict[str, str]) -> tuple[float, float]:
    """The wall time and the processor time of these commands, run in turn."""
    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    for command in commands:
        subprocess.run(command, env=environ, check=True, stdout=subprocess.DEVNULL)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.perf_counter() - start, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def one_round(python: str, wheels: str) -> tuple[tuple[float, float], tuple[float, float]]:
    """The times of the plain way and of ours, each in a new folder and with none of our files compiled."""
    with tempfile.TemporaryDirectory() as folder:
        action = Path(folder, "action")
        shutil.copytree(ROOT / "aggregator", action / "aggregator", ignore=shutil.ignore_patterns("__pycache__"))
        for name in ("entrypoint.py", "requirements.txt"):
            shutil.copy(ROOT / name, action)
        environ = {
            "PATH": f"{Path(python).parent}{os.pathsep}{os.environ['PATH']}",
            "HOME": folder,
            "PIP_CONFIG_FILE": os.devnull,
            "PIP_NO_INDEX": "1",
            "PIP_FIND_LINKS": wheels,
            "RUNNER_TEMP": folder,
            "GITHUB_WORKSPACE": str(ROOT / "examples"),
            "AGGREGATOR_RUNTIME": "python",
        }
        plain = [[python, "-m", "venv", f"{folder}/plain"], [f"{folder}/plain/bin/pip", "install", *LOCK]]
        ours = [["bash", str(action / "aggregator/github/start.sh"), step] for step in ("probe", "plan", "launch")]
        return seconds(plain, environ), seconds(ours, environ)


def main() -> int:
    python = str(Path(sys.base_prefix, "bin", "python3"))  # a runner's Python is in no virtual environment
    with tempfile.TemporaryDirectory() as wheels:
        subprocess.run([sys.executable, "-m", "pip", "download", "--quiet", "--dest", wheels, *LOCK], check=True)
        plain, ours = zip(*(one_round(python, wheels) for _ in range(ROUNDS)), strict=True)
    ratios = []
    for place, clock in enumerate(("wall", "processor")):
        plain_time, our_time = median(each[place] for each in plain), median(each[place] for each in ours)
        ratios.append(our_time / plain_time)
        print(
            f"{clock} time: plain {plain_time:.1f} s, ours {our_time:.1f} s, ratio {ratios[-1]:.2f} (target {TARGET})"
        )
    return int(ratios[0] > TARGET)


if __name__ == "__main__":
    sys.exit(main())
