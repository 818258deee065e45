"""The `learning-aggregator` command: its arguments and exit codes. `--help` imports no dependency."""

import argparse
import gc
import sys
from collections.abc import Sequence
from typing import NoReturn

from aggregator import __version__
from aggregator.errors import UserError
from aggregator.text import inert, printable

# The options of a scan, as `aggregator.settings` names them: metavar, then help.
SCAN_OPTIONS = {
    "as-of": ("DATE", "the scan date (default: today in UTC)"),
    "min-recurrence": ("N", "sightings that make a pattern ready (default: 3)"),
    "min-tasks": ("N", "distinct tasks that they must come from (default: 2)"),
    "window-days": ("N", "days that they must fall within (default: 30)"),
    "stale-days": ("N", "days without a sighting that make a pattern stale (default: 90)"),
    "terminal-statuses": ("LIST", "what closes an entry (default: promoted,promoted_to_skill,resolved,wont_fix)"),
    "lineage": ("declared|git", "git also takes tasks from commits (default: declared)"),
    "since": ("DATE", "leave out entries last seen before this day"),
    "area": ("AREA", "leave out entries of other areas"),
    "ignore-repeats": ("IDS", "silence each repeat that holds one of these entry IDs, or has one as its key"),
    "cache-path": ("DIR", "keep state.json here, to spare work next time or to merge it later"),
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UserError(f"{message}; see '{self.prog} --help'")


def _parser() -> tuple[_Parser, dict[str, _Parser]]:
    about = "Reads coding agents' .learnings/ logs and says which problems recur. It never changes a repository."
    parser = _Parser(prog="learning-aggregator", description=about, allow_abbrev=False)
    parser.add_argument("--version", action="version", version=f"learning-aggregator {__version__}")
    subparsers = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    commands = {}
    for name, takes_key, text in (
        ("report", False, "rank the problems that recur"),
        ("lint", False, "print what is wrong with the logs, and exit with 1 if anything is"),
        ("explain", True, "show each sighting, copy, task and boundary behind a verdict"),
        ("keys", False, "print a patch that gives each repeat's entries their suggested key"),
        ("promote", True, "print a patch that adds a rule to an instruction file and marks its entries promoted"),
        ("dismiss", True, "print a patch that marks a key's entries wont_fix"),
    ):
        command = commands[name] = subparsers.add_parser(name, help=text, description=text, allow_abbrev=False)
        if takes_key:
            command.add_argument("key", metavar="KEY", help="a Pattern-Key, or a repeat's suggested key")
        command.add_argument("path", metavar="PATH", nargs="*", help="folders, files or globs (default: .learnings)")
        scan = command.add_argument_group("scan options")
        for option, (metavar, meaning) in SCAN_OPTIONS.items():
            scan.add_argument(f"--{option}", metavar=metavar, help=meaning)
        if name in ("report", "explain"):
            meaning = "merge the states that other scans saved, in place of reading logs"
            scan.add_argument("--from-state", metavar="FILE", nargs="+", action="extend", help=meaning)
    report, promote = commands["report"].add_argument, commands["promote"].add_argument
    report("--format", choices=("text", "markdown", "yaml", "json"), help="default: as --output's name ends, else text")
    report("--output", metavar="FILE", help="write here, whole or not at all, in place of standard output")
    report("--fail-on", metavar="never|ready|followup", help="when to exit with 1 (default: never)")
    commands["keys"].add_argument("--only", metavar="KEY", action="append", default=[], help="just this repeat")
    promote("--into", metavar="FILE", default="AGENTS.md", help="the instruction file (default: AGENTS.md)")
    promote("--rule", metavar="TEXT", default="", help="the rule, in place of the one that the report suggests")
    return parser, commands


def _parse(words: list[str]) -> argparse.Namespace:
    parser, commands = _parser()
    if not words or words[0] not in commands:
        return parser.parse_args(words)
    # Paths may come before, between or after the options.
    command = commands[words[0]]
    parse = command.parse_args if "--" in words else command.parse_intermixed_args
    return parse(words[1:], argparse.Namespace(command=words[0]))


def program() -> NoReturn:
    """`main` as a whole process. Looking for cycles, while importing and again at exit, would take a fifth of a run."""
    gc.disable()
    code = main()
    gc.freeze()
    sys.exit(code)


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command. 0 is a finished run, 1 a `--fail-on` or `lint` match, and 2 a refusal."""
    try:
        arguments = _parse(list(sys.argv[1:] if argv is None else argv))
        from aggregator.commands import run_command

        return run_command(arguments)
    except UserError as error:
        print(inert(f"learning-aggregator: {printable(str(error))}"), file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
