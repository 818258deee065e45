"""What reading git history costs, each as a ratio measured in this one run. Exits with 1 if a target is missed."""

import argparse
import compileall
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path

from generate import Writer
from measure import median_seconds, medians, successful_cost
from speed import MARKDOWN_IT, YAML_REPORT, Row

import aggregator

# The files that one commit writes.
Files = dict[str, str]
Shape = Callable[[Writer], Iterator[Files]]

_ERRORS = ".learnings/ERRORS.md"
_LOG_OF_THE_LOGS = ("git", "log", "-p", "--", ".learnings", ".jules", "tasks/lessons.md")
_FIRST_COMMIT_TIME = 1_767_225_600
_NEW_COMMITS = 20


def appended(writer: Writer) -> Iterator[Files]:
    """Each commit adds an entry."""
    text = "# Errors\n\n"
    for number in range(sys.maxsize):
        text += writer.entry("ERR", number)
        yield {_ERRORS: text}


def kept_up(writer: Writer) -> Iterator[Files]:
    """Each commit adds an entry, resolves an old one, and changes the log's first lines."""
    entries: list[str] = []
    for number in range(sys.maxsize):
        entries.append(writer.entry("ERR", number))
        at = writer.chance.randrange(len(entries))
        entries[at] = entries[at].replace("pending", "resolved")
        yield {_ERRORS: f"# Errors\n\n{len(entries)} entries so far.\n\n{''.join(entries)}"}


def journal(writer: Writer) -> Iterator[Files]:
    """Each commit adds a lesson to a journal."""
    text = ""
    while True:
        title, learning, action = (writer.sentence(length, []) for length in (4, 20, 12))
        text += f"## 2026-01-01 - {title}\n**Learning:** {learning}\n**Action:** {action}\n\n"
        yield {".jules/bolt.md": text}


def pruned(writer: Writer) -> Iterator[Files]:
    """Each commit adds a bullet to a list that keeps its last 200."""
    bullets: list[str] = []
    while True:
        bullets = [*bullets[-199:], writer.bullet()]
        yield {"tasks/lessons.md": f"# Lessons\n\n{''.join(bullets)}"}


def busy(writer: Writer) -> Iterator[Files]:
    """One commit in fifty adds an entry, one in two hundred a rule, and the others change code."""
    logs, rules = appended(writer), "# Rules\n\n"
    for number in range(sys.maxsize):
        if number % 50 == 0:
            yield next(logs)
        elif number % 200 == 1:
            rules += writer.bullet()
            yield {"AGENTS.md": rules}
        else:
            yield {
                f"{writer.chance.choice(writer.words[:20])}/{writer.chance.choice(writer.words[:30])}.py": f"{number}\n"
            }


def imported(writer: Writer) -> Iterator[Files]:
    """One commit brings 10,000 entries."""
    yield {_ERRORS: "".join(writer.entry("ERR", number) for number in range(10_000))}


def make(project: Path, shape: Shape, commits: int) -> Path:
    """A packed repository with this many commits of a shape, one an hour."""
    subprocess.run(["git", "init", "--quiet", "--initial-branch=main", str(project)], check=True)
    with subprocess.Popen(["git", "fast-import", "--quiet"], cwd=project, stdin=subprocess.PIPE) as git:
        assert git.stdin
        for number, files in enumerate(islice(shape(Writer(10_000, seed=1)), commits)):
            subject = f"Work (#{number + 1})"
            head = f"commit refs/heads/main\ncommitter Dev <dev@example.com> {_FIRST_COMMIT_TIME + 3600 * number} +0000"
            written = "".join(f"M 644 inline {path}\ndata {len(text)}\n{text}\n" for path, text in files.items())
            git.stdin.write(f"{head}\ndata {len(subject)}\n{subject}\n{written}".encode("ascii"))
    subprocess.run(["git", "checkout", "--quiet", "main"], cwd=project, check=True)
    return project


def added(name: str, project: Path, rounds: int, cpu: bool) -> Row:
    commands = [YAML_REPORT, (*YAML_REPORT, "--lineage", "declared"), _LOG_OF_THE_LOGS]
    with_git, without, log = medians([(command, project) for command in commands], rounds, cpu)
    return Row(f"{name}: history / git log -p", with_git - without, log, 4)


def next_week(project: Path, rounds: int, cpu: bool) -> Row:
    """What history adds to a run whose cache is a few commits old, against what it adds with no cache."""
    cached = (*YAML_REPORT, "--cache-path", "../cache")
    costs = []
    for command in (cached, (*cached, "--lineage", "declared")):
        shutil.rmtree(project.parent / "cache", ignore_errors=True)
        subprocess.run(["git", "checkout", "--quiet", f"main~{_NEW_COMMITS}"], cwd=project, check=True)
        successful_cost(command, project)
        state = project.parent / "cache/state.json"
        last_week = state.read_bytes()
        subprocess.run(["git", "checkout", "--quiet", "main"], cwd=project, check=True)
        runs = []
        for _ in range(rounds):
            state.write_bytes(last_week)
            runs.append(successful_cost(command, project))
        costs.append(median_seconds(runs, cpu))
    cold, without = medians([(YAML_REPORT, project), ((*YAML_REPORT, "--lineage", "declared"), project)], rounds, cpu)
    return Row(
        f"history, {_NEW_COMMITS} commits after the cache / with none", costs[0] - costs[1], cold - without, 0.25
    )


def rows(scratch: Path, commits: int, rounds: int, cpu: bool) -> Iterator[Row]:
    for shape, factor in ((appended, 1), (kept_up, 1), (journal, 1), (pruned, 1), (busy, 10)):
        many = make(scratch / shape.__name__, shape, commits * factor)
        few = make(scratch / f"{shape.__name__}-few", shape, commits * factor // 10)
        yield added(f"{commits * factor:,} commits, {shape.__name__}", many, rounds, cpu)
        yield Row("  ten times the commits", *medians([(YAML_REPORT, many), (YAML_REPORT, few)], rounds, cpu), 12)
    yield next_week(scratch / "appended", rounds, cpu)
    large = make(scratch / "imported", imported, 1)
    yield added("10,000 entries in one commit", large, rounds, cpu)
    run, parse = medians([(YAML_REPORT, large), ((sys.executable, "-c", MARKDOWN_IT), large)], rounds, cpu)
    yield Row("  the whole run / markdown-it-py's parse", run, parse, 0.6)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--commits", type=int, default=2000, help="in each of the longer histories")
    parser.add_argument("--rounds", type=int, default=3, help="run each command this many times")
    parser.add_argument("--cpu", action="store_true", help="compare processor time, which a busy machine upsets less")
    options = parser.parse_args()
    # An installed package has its bytecode; a checkout may not.
    compileall.compile_dir(Path(aggregator.__file__).parent, quiet=1)
    missed = False
    with tempfile.TemporaryDirectory() as scratch:
        for row in rows(Path(scratch), options.commits, options.rounds, options.cpu):
            print(row, flush=True)
            missed |= not row.is_met
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
