"""The `pos-instincts` command line."""

import argparse
import io
import sys
from contextlib import redirect_stdout
from datetime import date
from pathlib import Path

from aggregator import __version__
from aggregator.errors import UserError
from aggregator.instincts import agents, console, hook
from aggregator.instincts.capture import home
from aggregator.instincts.capture.project import Project

_HELP = {
    "install": "add the hooks to an agent's settings",
    "uninstall": "take the hooks out again",
    "import": "learn from the agents' past sessions",
    "status": "are the hooks installed and firing, and why is nothing learned yet",
    "list": "every instinct with its confidence, this project's first",
    "show": "print an instinct",
    "approve": "let agents be told a fix that is held",
    "share": "print a patch that makes an instinct the team's rule",
    "promote": "make an instinct global",
    "demote": "lower an instinct by one band, and take it out of the global ones",
    "forget": "erase an instinct and the observations behind it",
    "context": "print the text that an agent gets at the start of a session",
    "export": "print strong recoveries and findings as .learnings/ entries",
    "hook": "handle one hook payload from standard input",
}
_REFUSED = 2
_INTERRUPTED = 130


def main(arguments: list[str] | None = None) -> int:
    if arguments is None:
        arguments = sys.argv[1:]
    console.use_utf8()
    try:
        with redirect_stdout(io.StringIO()) as help_text:
            options = _parser().parse_args(arguments)
    except SystemExit as stop:
        if not stop.code:
            return _print_help(help_text.getvalue())
        # Status 2 from a hook would block the agent.
        if _command_in(arguments) == "hook":
            home.note_trouble(f"bad arguments: {' '.join(arguments)}")
            return 0
        raise
    now = home.timestamp()
    if options.as_of and not now.startswith(options.as_of.isoformat()):
        now = f"{options.as_of.isoformat()}T23:59:59.999Z"  # the whole of that day has passed, whatever the hour is
    if options.command == "hook":
        hook.run(options.project, now, options.agent or "")
        return 0
    return _run(options, now)


def _print_help(text: str) -> int:
    try:
        console.output(text)
    except UserError as error:
        console.warn(str(error))
        return _REFUSED
    return 0


def _command_in(arguments: list[str]) -> str:
    return next((word for word in arguments if word in _HELP), "")


def _run(options: argparse.Namespace, now: str) -> int:
    # `hook` and `--help` need none of this.
    import sqlite3

    from aggregator.instincts.commands import BY_NAME

    try:
        console.output(BY_NAME[options.command](options, Project(options.project or "."), now))
    except KeyboardInterrupt:
        return _INTERRUPTED
    except UserError as error:
        console.warn(str(error))
    except sqlite3.Error as error:
        console.warn(f"{home.path(home.LEDGER)}: {error}")
    except OSError as error:
        console.warn(_describe(error))
    else:
        return 0
    return _REFUSED


def _describe(error: OSError) -> str:
    if error.filename:
        return f"{error.filename}: {error.strerror}"
    return str(error)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="pos-instincts", description="Learns from a coding agent's tool calls, and tells it in later sessions."
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    subparsers = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, text in _HELP.items():
        command = subparsers.add_parser(name, help=text, description=text, allow_abbrev=False)
        _add_own_arguments(name, command)
        command.add_argument("--project", metavar="DIR", help="the project's folder (default: the current one)")
        command.add_argument("--as-of", metavar="DATE", type=_day, help="act as if today were DATE")
    return parser


def _add_own_arguments(name: str, command: argparse.ArgumentParser) -> None:
    agents_or_all = (*agents.NAMES, "all")
    if name in ("show", "approve", "share", "promote", "demote", "forget"):
        command.add_argument("name", metavar="NAME", type=lambda name: name.removesuffix(".md"))
    if name == "approve":
        command.add_argument("--fix", metavar="N", type=int, default=1, help="which of its held fixes (default: 1)")
    elif name == "share":
        command.add_argument(
            "--with-check", action="store_true", help="add its check even if a call that passed hits it"
        )
    elif name in ("install", "uninstall"):
        command.add_argument(
            "--agent", choices=agents_or_all, default="claude", help="whose settings (default: claude)"
        )
        command.add_argument(
            "--scope",
            choices=("user", "project", "local"),
            help="your own settings (the default), the project's (the default with --project), or for Claude Code the "
            "project's local ones",
        )
    elif name == "import":
        command.add_argument(
            "files",
            metavar="FILE",
            nargs="*",
            type=Path,
            help="transcripts or recorded hook payloads, as JSON Lines (default: every transcript on this machine)",
        )
        command.add_argument("--agent", choices=agents_or_all, default="all", help="whose to find (default: all)")
    elif name == "list":
        command.add_argument("--json", action="store_true", help="print JSON")
    elif name == "hook":
        command.add_argument("--agent", choices=agents.NAMES, help="who sends it (default: told by its shape)")


def _day(text: str) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is no date; write it as 2026-03-20") from None
