"""Fuzzes the readers of logs and of states with atheris: python fuzz/logs.py reader|log|state [libFuzzer options].

Any input must give a valid report and every view of it, or a `UserError`. A patch must be one that git applies.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["aggregator"]):
    from aggregator import patches, pipeline, state
    from aggregator.errors import UserError
    from aggregator.logs.reader import read_log
    from aggregator.report import console, explain, formats, markdown, terminal
    from aggregator.settings import load_settings

ROOT = Path(__file__).resolve().parent.parent
LOG = Path(".learnings/LEARNINGS.md")


def views(**options):
    result = pipeline.run(load_settings({"as_of": "2026-04-01", **options}))
    texts = [
        formats.to_yaml(result.document),
        markdown.render(result.report),
        terminal.render(result.report, console.Console()),
    ]
    texts += [explain.render(each, None, None, result.settings, console.Console()) for each in result.findings.patterns]
    for text in texts:
        assert not re.search(r"(?m)[\x00-\x08\x0b-\x1f]|##\[|^\s*::", text), text
        text.encode()
    return result


def fuzz_reader(data):
    """The reader alone, which runs many times as often."""
    for entry in read_log(data, "LEARNINGS.md")[0]:
        assert entry.count > 0 and all(entry.keys)
        assert not re.search(r"[\x00-\x1f\x7f-\x9f]", "".join([entry.summary, entry.advice, entry.area, *entry.keys]))


def fuzz_log(data):
    LOG.write_bytes(data)
    with suppress(UserError):
        result = views(cache_path="cache")
        assert state.load(Path("cache", state.FILE_NAME)).scan.files[0].path == str(LOG)
        for pattern in result.findings.patterns[:1]:
            if patch := patches.promote(result.findings, result.settings, pattern.key, "AGENTS.md", "").data:
                subprocess.run(["git", "apply", "--check", "--whitespace=nowarn"], input=patch, check=True)


def fuzz_state(data):
    # Sealed anew where it is JSON, or the checksum would turn every input away at the door.
    with suppress(ValueError, TypeError, KeyError, RecursionError):
        document = {**json.loads(data), "reader": state.reader_version()}
        del document["checksum"]
        data = state.seal(document)
    Path(state.FILE_NAME).write_bytes(data)
    with suppress(UserError):
        views(from_state=[state.FILE_NAME])


def main():
    target = sys.argv.pop(1)
    os.chdir(tempfile.mkdtemp(prefix="fuzz-"))
    LOG.parent.mkdir()
    Path("corpus").mkdir()
    for number, file in enumerate(sorted(ROOT.glob("tests/cases/**/*.md"))):
        data = file.read_bytes()
        if target == "state":
            LOG.write_bytes(data)
            views(cache_path="cache")
            data = Path("cache", state.FILE_NAME).read_bytes()
        Path("corpus", str(number)).write_bytes(data)
    atheris.Setup([*sys.argv, "corpus"], {"reader": fuzz_reader, "log": fuzz_log, "state": fuzz_state}[target])
    atheris.Fuzz()


if __name__ == "__main__":
    main()
