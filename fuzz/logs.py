"""Fuzzes the readers of learning-aggregator: python -m fuzz.logs TARGET [libFuzzer options].

Whatever a file holds, a run gives a valid report and harmless views of it, or a one-line refusal. Each patch must be
one that git applies, and the project must still scan afterwards.
"""

import json
import re
import shutil
import subprocess
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

import yaml

import aggregator
from aggregator.changes.diff import to_patch
from aggregator.changes.dismiss import dismiss
from aggregator.changes.keys import add_keys
from aggregator.changes.model import Changes
from aggregator.changes.promote import promote
from aggregator.errors import UserError
from aggregator.lessons.original import original_text
from aggregator.lessons.reader import read_log
from aggregator.masking import mask
from aggregator.pipeline import Result
from aggregator.report import explain, formats, markdown, terminal
from aggregator.report.console import Console
from aggregator.state import encoding
from aggregator.state.model import FILE_NAME
from fuzz.harness import ROOT, Target, change_a_value, fuzz

PROJECT = Path("project")
LOG = ".learnings/ERRORS.md"
# Each sample, and where a project keeps such a file.
LOGS = {
    "entries.md": LOG,
    "journal.md": ".jules/bolt.md",
    "list.md": "tasks/lessons.md",
    "table.md": ".claude/napkin.md",
    "progress.md": "progress.txt",
    "lesson.md": "docs/solutions/tests.md",
}
PATHS = {**LOGS, "instructions.md": "AGENTS.md", "settings.yml": ".learning-aggregator.yml"}
CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
WORKFLOW_COMMAND = re.compile(r"(?m)##\[|^\s*::")


def sample(name: str) -> bytes:
    return (ROOT / "fuzz/samples" / name).read_bytes()


def lay_out(files: dict[str, bytes]) -> None:
    """Make the project hold these files and no others."""
    shutil.rmtree(PROJECT, ignore_errors=True)
    for path, data in files.items():
        (PROJECT / path).parent.mkdir(parents=True, exist_ok=True)
        (PROJECT / path).write_bytes(data)


def scan(**settings: object) -> Result:
    return aggregator.scan(PROJECT, as_of="2026-04-01", **settings)


def check_views(result: Result) -> None:
    agenda = result.agenda
    report = formats.to_yaml(result.document)
    assert yaml.load(report, yaml.CSafeLoader) == json.loads(formats.to_json(result.document))
    texts = [report, markdown.render(agenda), terminal.render(agenda, Console())]
    texts += [explain.render(problem, agenda, Console()) for problem in list(result.analysis.problems.values())[:3]]
    for text in texts:
        assert not CONTROL.search(text) and not WORKFLOW_COMMAND.search(text), text
        text.encode()


def check_patch(change: Callable[[], Changes], files: dict[str, bytes]) -> None:
    """Apply the change to a fresh copy of the files, unless it is refused."""
    lay_out(files)
    try:
        patch = to_patch(change()).data
    except UserError as error:
        assert "\n" not in str(error)
        return
    if patch:
        subprocess.run(["git", "apply", "--whitespace=nowarn"], input=patch, cwd=PROJECT, check=True)
        scan()


def first_key(result: Result) -> str:
    """Return a problem's key or, where there is none, the IDs of the first entries."""
    if result.analysis.problems:
        return next(iter(result.analysis.problems))
    entries = [entry for file in result.agenda.scan.files for entry in file.entries]
    return ",".join(entry.id for entry in entries[:3])


def check_project(name: str, data: bytes) -> None:
    """Check a whole run, and each command that prints a patch, with the data in place of one sample."""
    files = {PATHS[name]: data}
    if name not in LOGS:
        files[LOG] = sample("entries.md")
    if name == "settings.yml":
        files["tasks/lessons.md"] = sample("list.md")
    lay_out(files)
    try:
        result = scan(cache_path="cache")
    except UserError as error:
        assert "\n" not in str(error)
        return
    encoding.load(PROJECT / "cache" / FILE_NAME)
    check_views(result)
    check_patch(partial(promote, result.agenda, first_key(result)), files)
    check_patch(partial(dismiss, result.agenda, first_key(result)), files)
    check_patch(partial(add_keys, result.agenda), files)


def check_reader(data: bytes) -> None:
    """Check the readers of logs alone, which run many times as often."""
    for path in LOGS.values():
        entries, _ = read_log(data, path)
        for entry in entries:
            assert entry.count > 0 and entry.id and all(entry.keys)
            assert not re.search(
                r"[\x00-\x1f\x7f-\x9f]", "".join([entry.summary, entry.advice, entry.area, *entry.keys])
            )
        for entry in entries[:2]:
            original_text(data, path, entry.line, "advice")


def check_state(data: bytes) -> None:
    # Sealed anew where it is JSON, or the checksum would turn every input away at the door.
    with suppress(ValueError, TypeError, KeyError, RecursionError):
        document = {**json.loads(data), "reader": encoding.reader_version()}
        del document["checksum"]
        data = encoding.seal(document)
    lay_out({FILE_NAME: data})
    with suppress(UserError):
        check_views(scan(from_state=[FILE_NAME]))


def states() -> Iterator[bytes]:
    for name, path in LOGS.items():
        lay_out({path: sample(name), "AGENTS.md": sample("instructions.md")})
        scan(cache_path="cache")
        yield (PROJECT / "cache" / FILE_NAME).read_bytes()


def check_masking(data: bytes) -> None:
    text = data.decode(errors="replace")
    masked = mask(text)
    assert mask(masked) == masked
    assert masked.count("\n") == text.count("\n") or "PRIVATE KEY" in text


def texts_to_mask() -> list[bytes]:
    return [line for file in (ROOT / "tests/masking").glob("*.txt") for line in _lines_with_a_value(file)]


def _lines_with_a_value(file: Path) -> list[bytes]:
    return [line.replace("§", "hunter22").replace("⏎", "\n").encode() for line in file.read_text("utf-8").splitlines()]


def project_target(name: str) -> Target:
    return Target(partial(check_project, name), lambda: [sample(name)])


if __name__ == "__main__":
    fuzz(
        {
            **{Path(name).stem: project_target(name) for name in PATHS},
            "reader": Target(check_reader, lambda: map(sample, LOGS)),
            "state": Target(check_state, states, change_a_value),
            "masking": Target(check_masking, texts_to_mask),
        }
    )
