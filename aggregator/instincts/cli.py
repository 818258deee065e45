"""The `pos-instincts` command line."""

import argparse
import io
import os
import sys
from contextlib import suppress
from datetime import date
from pathlib import Path

from aggregator import __version__
from aggregator.errors import UserError
from aggregator.instincts import hook
from aggregator.instincts.capture import home
from aggregator.instincts.capture.project import Project

# By command: its function in `commands`, which `hook` and `--help` do not import, and its help.
_COMMANDS = {
    "install": ("wire", "add the hooks to Claude Code's settings"),
    "uninstall": ("wire", "take the hooks out again"),
    "status": ("report_status", "are the hooks installed and firing, and why is nothing learned yet"),
    "list": ("list_instincts", "every instinct with its confidence, this project's first"),
    "show": ("show", "print an instinct"),
    "promote": ("decide", "make an instinct global"),
    "demote": ("decide", "lower an instinct by one band, and take it out of the global ones"),
    "forget": ("decide", "delete an instinct"),
    "context": ("context", "print the text that an agent gets at the start of a session"),
    "import": ("import_files", "learn from Claude Code transcripts or recorded hook payloads"),
    "export": ("export_entries", "print strong recoveries and findings as .learnings/ entries"),
    "hook": ("", "handle one hook payload from standard input"),
}


def main(arguments: list[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else arguments
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        options = _parser().parse_args(arguments)
    except SystemExit as stop:
        # Status 2 from a hook would block the agent.
        if stop.code and next((word for word in arguments if word in _COMMANDS), "") == "hook":
            home.note_trouble(f"bad arguments: {' '.join(arguments)}")
            return 0
        raise
    now = f"{options.as_of.isoformat()}{home.timestamp()[10:]}" if options.as_of else home.timestamp()
    if options.command == "hook":
        hook.run(options.project, now)
        return 0
    return _run(options, now)


def _run(options: argparse.Namespace, now: str) -> int:
    import sqlite3

    from aggregator.instincts import commands

    try:
        text = getattr(commands, _COMMANDS[options.command][0])(options, Project(options.project or "."), now)
    except (UserError, sqlite3.Error, OSError) as error:
        where = f"{home.path(home.LEDGER)}: " if isinstance(error, sqlite3.Error) else ""
        named = isinstance(error, OSError) and error.filename and f"{error.filename}: {error.strerror}"
        commands.warn(named or f"{where}{error}")
        return 2
    except KeyboardInterrupt:
        return 130
    # `| head` may leave early.
    with suppress(BrokenPipeError):
        sys.stdout.write(text)
        sys.stdout.flush()
        return 0
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="pos-instincts", description="Learns from a coding agent's tool calls, and tells it in later sessions."
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    subparsers = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, (function, text) in _COMMANDS.items():
        command = subparsers.add_parser(name, help=text, description=text, allow_abbrev=False)
        if function in ("show", "decide"):
            command.add_argument("name", metavar="NAME", type=lambda name: name.removesuffix(".md"))
        elif function == "wire":
            command.add_argument(
                "--scope",
                choices=("user", "project", "local"),
                help="~/.claude/settings.json (the default), the project's .claude/settings.json (the default with "
                "--project), or its .claude/settings.local.json",
            )
        elif name == "import":
            command.add_argument("files", metavar="FILE", nargs="+", type=Path, help="JSON Lines")
        elif name == "list":
            command.add_argument("--json", action="store_true", help="print JSON")
        command.add_argument("--project", metavar="DIR", help="the project's folder (default: the current one)")
        command.add_argument("--as-of", metavar="DATE", type=_day, help="act as if today were DATE")
    return parser


def _day(text: str) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is no date; write it as 2026-03-20") from None
