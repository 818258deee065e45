"""Lives through a repository's history week by week, and counts the decisions that are lost and the false outcomes.

Each week, the top finding is promoted or dismissed in turn, and the next week's real commits are merged in. Which
lessons are new since a decision is judged from `git log -p` alone. Exits with 1 if anything was lost or false.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from difflib import SequenceMatcher
from pathlib import Path
from typing import Any

from measure import AGGREGATOR

Item = dict[str, Any]

_LISTS = ("findings", "promotion_ready", "approaching", "watching", "stale", "repeats", "history")
_OPENING = 60  # letters, by which a lesson is known in a patch
_REWORDED = 0.75


@dataclass
class Decision:
    """A promotion or a dismissal, with what the logs had held until then."""

    command: str
    key: str
    summaries: list[str]
    written: str  # the letters of all that any commit had added to them
    has_broken: bool = False

    def holds(self, entry: Item) -> bool:
        """Whether a lesson is one of those that were decided, perhaps in other words."""
        return any(SequenceMatcher(None, entry["summary"], each).ratio() > _REWORDED for each in self.summaries)

    def news(self, entries: list[Item]) -> list[Item]:
        """The lessons that no commit had written by then, less rewordings: each takes the place of a decided one."""
        is_whole = set(self.summaries) <= {entry["summary"] for entry in entries}
        unwritten = [entry for entry in entries if _letters(entry["summary"])[:_OPENING] not in self.written]
        return [entry for entry in unwritten if is_whole or not self.holds(entry)]


class Clone:
    """A scratch copy of a repository's text files, on a branch that takes in the real commits and our decisions."""

    def __init__(self, source: Path, folder: Path) -> None:
        self.folder = folder
        self.day = date.min
        subprocess.run(["git", "clone", "--quiet", "--shared", "--no-checkout", source, folder], check=True)
        self.git("sparse-checkout", "set", "--no-cone", "*.md", "*.mdc", "*.txt", "/.learning-aggregator*")
        (folder / ".git/info/attributes").write_text("AGENTS.md merge=union\nCLAUDE.md merge=union\n", encoding="utf-8")

    def git(self, *arguments: str, given: str = "", check: bool = True) -> str:
        who = {"NAME": "Replay", "EMAIL": "replay@example.com", "DATE": f"{self.day}T23:59:59Z"}
        names = {f"GIT_{role}_{name}": value for role in ("AUTHOR", "COMMITTER") for name, value in who.items()}
        done = self._run(["git", *arguments], given, os.environ | names)
        if check and done.returncode:
            raise SystemExit(done.stderr)
        return done.stdout

    def command(self, *arguments: str) -> subprocess.CompletedProcess[str]:
        return self._run([*AGGREGATOR, *arguments, "--as-of", str(self.day)], "", None)

    def _run(self, command: list[str], given: str, env: dict[str, str] | None) -> subprocess.CompletedProcess[str]:
        done = subprocess.run(command, cwd=self.folder, input=os.fsencode(given), capture_output=True, env=env)
        return subprocess.CompletedProcess(command, done.returncode, os.fsdecode(done.stdout), os.fsdecode(done.stderr))

    def report(self, *options: str) -> Item:
        found: Item = json.loads(self.command("report", "--format", "json", *options).stdout)["learning_aggregator_ci"]
        return found

    def periods(self, tip: str, days: int) -> Iterator[None]:
        """Take in the real commits, so many days at a time. Where they conflict with ours, they win."""
        lines = self.git("log", "--first-parent", "--reverse", "--format=%H %ct", tip).splitlines()
        commits = [(line.split()[0], datetime.fromtimestamp(int(line.split()[1]), UTC).date()) for line in lines]
        self.day = commits[0][1]
        self.git("checkout", "--quiet", "--force", "-B", "replay", commits[0][0], check=False)
        while commits:
            self.day += timedelta(days)
            due = next((at for at, (_, day) in enumerate(commits) if day > self.day), len(commits))
            if due:
                self._merge(commits[due - 1][0])
                del commits[:due]
                yield

    def _merge(self, commit: str) -> None:
        subject = "Merge remote-tracking branch 'origin/main'"
        self.git("merge", "--quiet", "-X", "theirs", "-m", subject, commit, check=False)
        if self.git("ls-files", "--unmerged"):
            self.git("commit", "--quiet", "--all", "-m", subject)
        self.git("merge-base", "--is-ancestor", commit, "HEAD")

    def decide(self, command: str, finding: Item, logs: list[str]) -> Decision:
        done = self.command(command, finding["key"])
        if done.returncode and command == "promote":  # some lessons have no words that can serve as a rule
            done = self.command(command, finding["key"], "--rule", f"Take care with {finding['key']}.")
        if done.returncode:
            raise SystemExit(done.stderr)
        self.git("apply", given=done.stdout)
        self.git("add", "--all", "--sparse")
        self.git("commit", "--quiet", "-m", f"{command} {finding['key']}")
        written = _letters(self.git("log", "-p", "--format=", "--full-history", "-m", "--", *logs))
        return Decision(command, finding["key"], [entry["summary"] for entry in finding["entries"]], written)


def faults_of(decision: Decision, report: Item, clone: Clone, counts: Counter[str]) -> Iterator[tuple[str, str]]:
    """What a later report gets wrong about a decision, each as a kind of fault and a few words."""
    findings = [each for each in report["findings"] if each["key"] == decision.key or _has_decided(each, decision)]
    news = [entry for each in findings for entry in decision.news(each["entries"])]
    if findings and not news:
        yield "lost", "is a finding again, with no new lesson"
    if decision.command == "dismiss":
        return
    items = [each for name in _LISTS for each in report[name] if decision.key in _keys(each)]
    outcome = next((each["rule_outcome"] for each in items if each.get("rule_outcome")), None)
    counts[f"outcome {outcome}"] += 1
    is_there = bool(clone.git("grep", "--fixed-strings", f"tracker:{decision.key} ", check=False))
    if outcome is None and is_there:
        yield "lost", "has a rule, and no outcome"
    elif outcome == "broken" and not (news or decision.has_broken):
        yield "false", "is broken by no new lesson"
    elif outcome in ("held", "too_early") and (decision.has_broken or news or not is_there):
        yield "false", f"is {outcome}, though it broke or its rule is gone"
    elif outcome == "not_found" and is_there:
        yield "false", "is not found, though its rule is there"
    decision.has_broken |= outcome == "broken"


def replay(clone: Clone, tip: str, days: int) -> Counter[str]:
    counts: Counter[str] = Counter(dict.fromkeys(("runs", "promote", "dismiss", "checked", "lost", "false"), 0))
    decisions: list[Decision] = []
    printed: list[str] = []
    logs: set[str] = set()
    for _ in clone.periods(tip, days):
        report = clone.report("--cache-path", "../cache")
        counts.update(runs=1, checked=len(decisions), keys=len(printed))
        faults = [(each.key, *fault) for each in decisions for fault in faults_of(each, report, clone, counts)]
        unlisted = [key for key in printed if all(key != each["key"] for each in report["findings"])]
        faults += [(key, "lost", "names nothing now") for key in unlisted if clone.command("explain", key).returncode]
        if report["findings"] != clone.report()["findings"]:
            faults.append(("the cache", "false", "changes the findings"))
        for key, kind, words in faults:
            counts[kind] += 1
            print(f"  {clone.day} {kind}: {key} {words}")
        printed = [each["key"] for each in report["findings"]]
        logs.update(each["path"] for each in report["files"])
        logs.update(entry["location"].rpartition(":")[0] for each in report["findings"] for entry in each["entries"])
        undecided = (each for each in report["findings"] if all(each["key"] != old.key for old in decisions))
        if top := next(undecided, None):
            decisions.append(clone.decide(("promote", "dismiss")[len(decisions) % 2], top, sorted(logs)))
            counts[decisions[-1].command] += 1
    return counts


def _has_decided(finding: Item, decision: Decision) -> bool:
    return any(map(decision.holds, finding["entries"]))


def _keys(item: Item) -> list[str | None]:
    return [item.get(name) for name in ("key", "pattern_key", "suggested_key")]


def _letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", text).casefold()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", type=Path, help="a git repository; it is not changed")
    parser.add_argument("--commit", default="HEAD", help="the last commit to take in")
    parser.add_argument("--days", type=int, default=7, help="the days between two runs")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        counts = replay(Clone(options.repository, Path(scratch, "project")), options.commit, options.days)
    print(", ".join(f"{name} {count}" for name, count in counts.items()))
    return int(bool(counts["lost"] or counts["false"]))


if __name__ == "__main__":
    sys.exit(main())
