"""How the checks compare with git and with their own imports: python benchmarks/checks.py [--project CLONE]

Targets: beyond start-up, fifty checks over a history take at most 3 times `git log -p -U0` of their paths; memory does
not grow with the history; and `check --staged` takes at most 3 times the imports that it needs. A project is only read.
"""

import argparse
import json
import random
import subprocess
import sys
import tempfile
from pathlib import Path

from measure import AGGREGATOR, medians, successful_cost

CHECK = (*AGGREGATOR, "check")
IMPORTS = (sys.executable, "-c", "import argparse, json, msgspec, pathspec, re2, subprocess, yaml")
# A process inherits its parent's peak, so a small one stands between. The peak is that of Python or of git.
PEAK = """import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss // 1024, file=sys.stderr)"""
NAMES = ("eval", "exec", "utcnow", "mktemp", "innerHTML", "unwrap", "getattr", "sleep", "md5", "pickle")
SHAPES = (r"\b{}\(", r"\.{}\b.*\bTrue\b", r"^\s*import {}$", r"(?i){}\s*=\s*\d+", r"\b{}_\w+\(.*\)\s*#")


def git(folder: Path, *arguments: str, given: bytes = b"") -> None:
    subprocess.run(["git", "-C", folder, *arguments], input=given, check=True, stdout=subprocess.DEVNULL)


def generate(folder: Path, commits: int, lines: int) -> None:
    """A history of 200 files, half of them under src/. Each commit edits three, and one in a hundred has a hit."""
    chance = random.Random(1)

    def line() -> str:
        return f"value_{chance.randrange(10**6)} = compute(item_{chance.randrange(10**6)}, limit=20)\n"

    files = {f"{top}/m{n % 10}/f{n}.py": [line() for _ in range(lines)] for top in ("src", "web") for n in range(100)}
    stream = []
    for number in range(commits):
        stream.append(
            f"commit refs/heads/main\ncommitter Dev <dev@example.com> {1_700_000_000 + number} +0000\ndata 0\n"
        )
        for path in chance.sample(sorted(files), 3) if number else files:
            for _ in range(3):
                files[path][chance.randrange(lines)] = "eval(text)\n" if chance.random() < 0.001 else line()
            text = "".join(files[path])
            stream.append(f"M 100644 inline {path}\ndata {len(text)}\n{text}")
    folder.mkdir()
    git(folder, "init", "-q", "-b", "main")
    git(folder, "fast-import", "--quiet", given="".join(stream).encode())
    git(folder, "reset", "-q", "--hard")


def write_checks(folder: Path, paths: str, code: int = 0) -> None:
    """Fifty checks, of which `code` are of that kind, and the rest `line`."""
    checks = folder / ".learning-aggregator/checks"
    checks.mkdir(parents=True, exist_ok=True)
    kinds: list[dict[str, object]] = [{"line": shape.format(name)} for shape in SHAPES for name in NAMES]
    kinds[:code] = [{"code": {"language": "python", "rule": {"pattern": f"{name}($A)"}}} for name in NAMES[:code]]
    for number, kind in enumerate(kinds):
        fields = {"message": "Do not.", "paths": [paths], "except": [f"vendor{number}/"], **kind}
        (checks / f"c{number}.yml").write_text("".join(f"{k}: {json.dumps(v)}\n" for k, v in fields.items()))


def history(name: str, folder: Path, paths: str, rounds: int, cpu: bool, code: int = 0) -> None:
    write_checks(folder, paths, code)
    log = ("git", "log", "-p", "-U0", "--", paths)
    runs = [((*CHECK, "--history"), folder), ((*CHECK, "--staged"), folder), (log, folder)]
    whole, start, of_git = medians(runs, rounds, cpu)
    took = whole - start
    print(f"{name}, {paths}, {code} code: {took:.2f} s is {took / of_git:.1f} times git's {of_git:.2f} s")
    git(folder, "reset", "-q", "--soft", "HEAD~")
    staged, imports = medians([((*CHECK, "--staged"), folder), (IMPORTS, folder)], rounds, cpu)
    git(folder, "reset", "-q", "--soft", "ORIG_HEAD")
    print(f"  --staged: {staged:.3f} s is {staged / imports:.1f} times the imports")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--project", type=Path, help="time this repository, and not generated ones")
    parser.add_argument("--paths", default="*.py", help="what the checks of a project cover")
    parser.add_argument("--commits", type=int, default=4_000)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--cpu", action="store_true", help="go by processor time")
    options = parser.parse_args()
    timing = options.rounds, options.cpu
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        if options.project:
            git(scratch, "clone", "-q", "--shared", str(options.project.resolve()), "project")
            for code in (0, 10):
                history("project", scratch / "project", options.paths, *timing, code)
            return
        for lines in (20, 300):
            generate(scratch / str(lines), options.commits, lines)
            for paths, code in (("*.py", 0), ("src/m1/", 0), ("*.py", 10)):
                history(f"{options.commits} commits, {lines} lines a file", scratch / str(lines), paths, *timing, code)
        generate(scratch / "long", options.commits * 8, 20)
        for folder, commits in (("20", options.commits), ("long", options.commits * 8)):
            write_checks(scratch / folder, "*.py")
            peak = successful_cost((sys.executable, "-c", PEAK, *CHECK, "--history"), scratch / folder).errors.strip()
            print(f"{commits} commits: the largest process peaks at {peak} MB")


if __name__ == "__main__":
    main()
