import json
import os
import pty
import shlex
import subprocess
import sys
import termios
from datetime import datetime, timedelta, timezone
from pathlib import Path

import pytest
import yaml

from aggregator import __version__
from aggregator.cli.arguments import SCAN_OPTIONS, SCAN_SWITCHES
from aggregator.settings import OPTIONS, Settings
from aggregator.settings_schema import SettingsSchema
from tests.logbook import ROOT, TOKEN, copy_sample, entry, scan, write

AS_OF = ("--as-of", "2026-04-01")
READY = entry("LRN-20260301-001", advice="Check every bound before a query.", recurrence_count=3, task_id="a, b")


def program(*words, code="import runpy; runpy.run_module('aggregator')", **options):
    names = os.environ | {"PYTHONPATH": str(ROOT), "TERM": "xterm", "NO_COLOR": ""}
    return subprocess.run([sys.executable, "-c", code, *words], env=names, **options)


@pytest.mark.parametrize("words", [["report"], ["explain", "money.float_arithmetic"]], ids=lambda words: words[0])
def test_the_views_of_the_example(words, cli):
    copy_sample()
    assert cli(*words, *AS_OF) == (0, (ROOT / f"tests/report/{words[0]}.txt").read_text(encoding="utf-8"), "")


def test_every_format_comes_from_one_document(cli):
    document = {"learning_aggregator_ci": scan(READY)}
    assert yaml.safe_load(cli("report", "--format", "yaml", *AS_OF)[1]) == document
    assert cli("report", *AS_OF, ".learnings", "--output", "out/r.json") == (0, "", "")
    assert json.loads(Path("out/r.json").read_bytes()) == document
    assert "a.b" in cli("report", "--format", "markdown")[1]
    assert [path.name for path in Path("out").iterdir()] == ["r.json"]


@pytest.mark.parametrize(
    ("log", "expected"),
    [(READY, [0, 1, 1]), (entry("LRN-20250301-001"), [0, 0, 1]), (entry("LRN-20260301-001"), [0, 0, 0])],
)
def test_fail_on(log, expected, cli):
    write(log)
    assert [cli("report", "--fail-on", when, *AS_OF)[0] for when in ("never", "ready", "followup")] == expected


def test_lint(cli):
    write(READY)
    assert cli("lint") == (0, "", "")
    write(READY, entry("LRN-20260302-001", status="odd"))
    code, out, _ = cli("lint")
    assert (code, out.count("\n")) == (1, 1)
    assert out.startswith(".learnings/LEARNINGS.md:22: unknown-status Status 'odd'")


def test_lint_takes_todays_entry_from_any_zone(cli):
    write(entry("LRN-001", logged=datetime.now(timezone(timedelta(hours=14))).isoformat()))
    assert cli("lint")[0] == 0
    write(entry("LRN-001", logged=datetime.now(timezone(timedelta(hours=14))) + timedelta(days=2)))
    assert "future-date" in cli("lint")[1]


def test_explain_shows_copies_and_cuts_a_long_list_short(cli):
    long = entry("LRN-20260101-001", recurrence_count=80, last_seen="2026-03-21")
    write(long, long, entry("ERR-001", copied_from="LRN-20260101-001"))
    out = cli("explain", "a.b", *AS_OF)[1]
    assert "same ID and summary" in out and "Copied-From names LRN-20260101-001" in out
    assert (out.count("task unknown"), "and 20 more" in out) == (60, True)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([], "required: COMMAND"),
        (["reprot"], "invalid choice"),
        (["report", "--nope"], "see 'learning-aggregator report --help'"),
        (["report", "--format", "xml"], "choose from"),
        (["report", "--as-of", "1/4/26"], "--as-of cannot be '1/4/26': use a date such as"),
        (["report", "--min-tasks", "0"], "a whole number of 1 or more"),
        (["report", "--window-days", "2.5"], "a whole number of 0 or more"),
        (["report", "--lineage", "svn\n::x"], "use one of auto, declared, git"),
        (["report", "--terminal-statuses", "done"], "promoted, promoted_to_skill, resolved, wont_fix"),
        (["report", "--output", ".learnings"], "cannot write .learnings"),
        (["report", "--output", ".learnings/LEARNINGS.md"], "is one of the logs"),
        (["report", "--from-state", "x" * 300], "there is no state at"),
        (["report", "--output", "x" * 300], "cannot write"),
        (["promote", "a.b", "--into", "x" * 300 + ".md"], "cannot read"),
        (["dismiss"], "name a KEY, or give --stale"),
        (["dismiss", "a.b", "--stale"], "--stale takes no key"),
        (["promote", "a.b", "--key", "a, b"], "--key cannot be"),
        (["explain", "zzz"], "no pattern or repeat"),
    ],
)
def test_a_refusal_is_one_line(words, message, cli):
    file = write(READY)
    code, out, said = cli(*words)
    assert (code, out, said.count("\n"), message in said) == (2, "", 1, True), said
    assert file.read_text() == READY


@pytest.mark.parametrize("words", [["report"], ["lint"], ["explain", "::k"], ["report", "--format", "yaml"]])
def test_a_logs_text_stays_text(words, cli):
    hostile = f"::error::a \x1b]0;title\x07 ##[error]b \u202e {TOKEN}"
    text = entry("LRN-20260301-001", hostile, key="::k", status=hostile, recurrence_count=3, task_id="a, b")
    write(text, path=".learnings/##[x]\n::y.md")
    out = cli(*words)[1]
    assert "error" in out
    assert [each for each in ("\x1b", "\x07", "\u202e", "##[", TOKEN) if each in out] == []
    assert not any(line.lstrip().startswith("::") for line in out.splitlines())


def test_flags_settings_and_docs_agree():
    flags = {name.replace("-", "_") for name in SCAN_OPTIONS | SCAN_SWITCHES}
    assert flags | {"path", "from_state", "fail_on"} == set(SettingsSchema().fields) == set(OPTIONS)
    manual = (ROOT / "docs/commands.md").read_text(encoding="utf-8")
    for option, (_, meaning) in SCAN_OPTIONS.items():
        assert f"`--{option} " in manual
        if default := getattr(Settings(), option.replace("-", "_")):
            assert f"(default: {','.join(default) if isinstance(default, tuple) else default})" in meaning


def test_version_and_help_need_no_dependency():
    code = "import sys; sys.modules.update(yaml=None, marshmallow=None, jsonschema=None); import aggregator.__main__"
    assert (
        program("--version", code=code, capture_output=True).stdout == f"learning-aggregator {__version__}\n".encode()
    )
    assert b"--fail-on" in program("report", "--help", code=code, capture_output=True).stdout


def test_a_reader_that_has_gone_is_no_error(here):
    reader, writer = os.pipe()
    os.close(reader)
    done = program("report", stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (0, b"")


@pytest.mark.parametrize("redirection", [">&-", ">/dev/full"])
@pytest.mark.parametrize("command", ["report", "promote a.b --rule Mind"])
def test_a_closed_or_full_output_is_one_line(command, redirection, here):
    write(READY)
    line = f"{shlex.quote(sys.executable)} -m aggregator {command} {redirection}"
    done = subprocess.run(line, shell=True, env=os.environ | {"PYTHONPATH": str(ROOT)}, capture_output=True, text=True)
    assert (done.returncode, done.stderr.count("\n"), "cannot write the output" in done.stderr) == (2, 1, True)


def test_paths_that_lead_to_no_log_fail_any_check(cli):
    write(entry("LRN-20260301-001"))
    assert [cli("report", "gone", "--fail-on", when)[0] for when in ("never", "ready", "followup")] == [0, 1, 1]
    assert cli("report", "gone", ".learnings", "--fail-on", "ready")[0] == 0


def test_a_terminal_gets_colour_and_a_long_run_progress(here):
    write(READY)
    slow = (
        "import time, aggregator.scanning as s; read = s.read_logs; "
        "s.read_logs = lambda *a: time.sleep(0.6) or read(*a); import aggregator.__main__"
    )
    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 100))
    program("report", code=slow, stdout=terminal, stderr=terminal, check=True)
    os.close(terminal)
    shown = b""
    while b"why." not in shown:
        shown += os.read(screen, 65536)
    os.close(screen)
    assert b"reading .learnings/LEARNINGS.md:1" in shown and b"\x1b[1m1 problem is ready" in shown
