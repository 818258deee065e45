"""Writes logs and git histories for tests, and scans them."""

import hashlib
import os
import shutil
import subprocess
from pathlib import Path

from aggregator import pipeline
from aggregator.lessons.reader import read_log
from aggregator.settings import load_settings

ROOT = Path(__file__).parent.parent
SHARED = ROOT.parent / "shared"
LISTS = ("promotion_ready", "approaching", "watching", "stale", "history")
TOKEN = "ghp_" + "a1B2" * 9
OPEN_RESOLVED = "promoted,promoted_to_skill,wont_fix"


def entry(id, summary=None, *, logged=None, status="pending", key="a.b", title="note", advice="", **fields):
    """An entry that is logged on its ID's day. `task_id="T1"` gives `- Task-Id: T1`."""
    digits = id.split("-")[1]
    if logged is None and len(digits) == 8:
        logged = f"{digits[:4]}-{digits[4:6]}-{digits[6:]}"
    lines = [f"## [{id}] {title}", "", *[f"**Logged**: {logged}"] * bool(logged), f"**Status**: {status}", ""]
    lines += ["### Summary", summary or f"w{hashlib.sha256(id.encode()).hexdigest()[:12]}", ""]
    lines += ["### Suggested Action", advice, ""] * bool(advice)
    lines += ["### Metadata", *[f"- Pattern-Key: {key}"] * bool(key)]
    lines += [f"- {name.replace('_', '-').title()}: {value}" for name, value in fields.items()]
    return "\n".join([*lines, "", "---", "", ""])


MISTAKES = (
    ("The Read tool was given an offset past the end of the file", "Check the line count before passing an offset"),
    ("Read failed because the offset was past the end of the file", "Check the line count, then pass the offset"),
    ("An offset past the end of a short file made the Read tool fail", "Pass an offset below the line count"),
    ("Read tool rejected an offset past the end of the file again", "Check the line count before the offset"),
)
OTHERS = (
    "Docker image pulls timed out behind the office proxy",
    "Invoices need a sequential number for tax audits",
    "Safari ignores the autoplay attribute on hero videos",
)


def mistake(number, day, status="resolved", **fields):
    """One of several keyless entries about the same mistake."""
    summary, advice = MISTAKES[number]
    fields = {"title": "read_offset", "area": "tool", "key": "", **fields}
    return entry(f"ERR-{day}-00{number + 1}", summary, advice=advice, status=status, **fields)


def others():
    """Keyless entries that have nothing to do with each other."""
    return [entry(f"LRN-2026020{n + 1}-001", text, key="", title=f"n{n}") for n, text in enumerate(OTHERS)]


def write(*entries, path=".learnings/LEARNINGS.md"):
    file = Path(path)
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes("".join(entries).encode())
    return file


def copy_sample():
    """Puts the sample project into the working directory, away from this repository's own history."""
    shutil.copytree(ROOT / "examples/.learnings", ".learnings")
    shutil.copy(ROOT / "examples/AGENTS.md", ".")


def read(text, path="LEARNINGS.md"):
    """The entries in a text, and its diagnostics as (line, code)."""
    entries, diagnostics = read_log(text if isinstance(text, bytes) else text.encode(), path)
    return entries, sorted((each.line, each.code) for each in diagnostics)


def run(**options):
    return pipeline.run(load_settings({"as_of": "2026-04-01", **options}))


def scan(*entries, **options):
    """The report for these entries, or for the logs that are already there."""
    if entries:
        write(*entries)
    return run(**options).report


def pattern(report, key="a.b"):
    """A key's item, with the name of its list under "list"."""
    (found,) = [{**item, "list": name} for name in LISTS for item in report[name] if item["pattern_key"] == key]
    return found


def codes(report):
    return sorted({each["code"] for each in report["diagnostics"]})


def git(*words, day="2026-03-01", author="Ada", data=None, cwd="."):
    people = {"NAME": author, "EMAIL": f"{author.lower()}@example.com", "DATE": f"{day}T12:00:00+00:00"}
    names = {f"GIT_{role}_{name}": value for role in ("AUTHOR", "COMMITTER") for name, value in people.items()}
    command = ["git", "-c", "init.defaultBranch=main", *words]
    done = subprocess.run(command, env=os.environ | names, input=data, capture_output=True, cwd=cwd)
    assert done.returncode == 0, done.stderr
    return done.stdout.decode().strip()


def commit(subject="Log it", **who):
    git("add", "-A", **who)
    git("commit", "--allow-empty", "-m", subject, **who)


def apply(patch):
    git("apply", data=patch.encode(errors="surrogateescape"))
