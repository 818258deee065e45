"""Hostile or broken logs: each must give a report or a one-line refusal within 10 s and 1,000 MB."""

import os
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from measure import AGGREGATOR, cost

HEAD = "## [LRN-20260301-001] note\n"
KEY = "- Pattern-Key: a.b\n"
MB = 2**20


def _chain(number: int) -> str:
    return f"## [LRN-{number}] x\n### Summary\ntext {number}\n{KEY}- Copied-From: LRN-{number + 1}\n"


LOGS: dict[str, Callable[[], str]] = {
    "a 4 MB summary": lambda: f"{HEAD}### Summary\n" + "word " * (4 * MB // 5),
    "a 4 MB heading": lambda: HEAD.strip() + " 2026" * (4 * MB // 5),
    "a 4 MB line of spaces": lambda: HEAD + " " * 4 * MB + ":",
    "a 4 MB line of backticks": lambda: HEAD + "``` " * MB,
    "a 4 MB line of comments": lambda: HEAD + "<!--" * MB,
    "a 4 MB line of fields": lambda: HEAD + "Last-Seen: x | " * (4 * MB // 15),
    "a 4 MB list of tasks": lambda: f"{HEAD}{KEY}- Task-ID: " + ",".join(map(str, range(600_000))),
    "a 4 MB key": lambda: f"{HEAD}- Pattern-Key: " + "(a" * 2 * MB,
    "100,000 open fences": lambda: HEAD + "```text\n" * 100_000,
    "100,000 open comments": lambda: HEAD + "<!-- text\n" * 100_000,
    "100,000 fences in 20,000 entries": lambda: "".join(
        f"## [LRN-{n}] x\n" + "~~~\n" * 5 + "---\n" for n in range(20_000)
    ),
    "100,000 headings": lambda: "## heading\n" * 100_000,
    "a 5,000-digit count": lambda: f"{HEAD}{KEY}- Recurrence-Count: " + "9" * 5_000,
    "a huge count over 1,000 years": lambda: f"{HEAD}{KEY}- Recurrence-Count: {10**17}\n- Last-Seen: 2999-01-01",
    "5,000 entries with one ID": lambda: "".join(f"{HEAD}### Summary\ntext {n}\n{KEY}" for n in range(5_000)),
    "a Copied-From chain of 5,000": lambda: "".join(map(_chain, range(5_000))),
    "control characters": lambda: f"{HEAD}{KEY}### Summary\n" + "".join(map(chr, range(160))) * 20_000,
    "entries past the limit": lambda: "## [LRN-1]\n" * 1_000_000,
    "lines past the limit": lambda: "#\n" * 30 * MB,
    "a file past the limit": lambda: "x" * 65 * MB,
}
SPECIAL: dict[str, Callable[[Path], None]] = {
    "a link loop": lambda file: file.symlink_to(file.name),
    "a named pipe": os.mkfifo,
    "a link out of the workspace": lambda file: file.symlink_to(Path(__file__).resolve()),
}


def _write(name: str, file: Path) -> None:
    file.parent.mkdir()
    if name in LOGS:
        file.write_text(LOGS[name](), encoding="utf-8")
    else:
        SPECIAL[name](file)


def main() -> int:
    missed = False
    for name in (*LOGS, *SPECIAL):
        with tempfile.TemporaryDirectory() as scratch:
            # In another process, since a command's peak memory starts from that of the process that runs it.
            with ProcessPoolExecutor(1) as writer:
                writer.submit(_write, name, Path(scratch, ".learnings/LEARNINGS.md")).result()
            seconds, megabytes, code, errors = cost((*AGGREGATOR, "report", "--format", "yaml"), Path(scratch))
        clear = (code, errors.count("\n")) in ((0, 0), (2, 1))
        verdict = "ok" if clear and seconds < 10 and megabytes < 1000 else f"MISSED {errors[-200:]}"
        missed |= verdict != "ok"
        print(
            f"{name:36} {'refused' if code else 'report':8} {seconds:5.1f} s {megabytes:5.0f} MB  {verdict}", flush=True
        )
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
