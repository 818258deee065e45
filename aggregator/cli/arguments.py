"""The arguments of `learning-aggregator`. `--help` imports no dependency."""

import argparse
from typing import NoReturn

from aggregator import __version__
from aggregator.errors import UserError

COMMANDS = {
    "report": "say which problems recur, and propose a rule for each",
    "promote": "print a patch that adds a rule where the agents read it, and closes its entries",
    "dismiss": "print a patch that closes a key's entries with no rule",
    "retire": "print a patch that takes a rule and its check out, and leaves its entries closed",
    "review": "print a worksheet on which an agent says which lessons are one problem, or record its verdicts",
    "explain": "show each sighting, copy and task behind a finding",
    "init": "print a patch that adds the workflow, the settings file and, if there is none, a log",
    "lint": "print what is wrong with the logs, and exit with 1 if an entry needs mending",
    "enforce": "print a brief for a rule's check; with --check, try one on the history and print a patch that adds it",
    "check": "judge what a change adds by the project's checks, and exit with 1 for a blocking hit",
    "keys": "print a patch that gives each repeat's entries their suggested key",
}
# The options of a scan that take a value, as `aggregator.settings` names them: metavar, then help.
SCAN_OPTIONS = {
    "as-of": ("DATE", "the scan date (default: today in UTC)"),
    "min-recurrence": ("N", "sightings that make a pattern ready (default: 3)"),
    "min-tasks": ("N", "distinct tasks that they must come from (default: 2)"),
    "window-days": ("N", "days that they must fall within (default: 30)"),
    "stale-days": ("N", "days without a sighting that make a pattern stale (default: 90)"),
    "terminal-statuses": ("LIST", "what closes an entry (default: promoted,promoted_to_skill,resolved,wont_fix)"),
    "lineage": (
        "auto|declared|git",
        "auto reads git history wherever there is one, and declared never (default: auto)",
    ),
    "since": ("DATE", "leave out entries last seen before this day"),
    "area": ("AREA", "leave out entries of other areas"),
    "ignore-repeats": ("IDS", "silence each repeat that holds one of these entry IDs, or has one as its key"),
    "cache-path": ("DIR", "keep state.json here, to spare work next time or to merge it later"),
}
SCAN_SWITCHES = {
    "discover": "read the logs in the usual places (default: yes, unless a PATH is given)",
    "guess-rules": "look for rules that already cover an entry (default: yes)",
}
_KEY = "a key from the report, or entry IDs joined by commas"


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UserError(f"{message}; see '{self.prog} --help'")


def parse(words: list[str]) -> argparse.Namespace:
    """The command and its options. Paths may come before, between or after the options."""
    parser, commands = _parsers()
    if not words or words[0] not in commands:
        return parser.parse_args(words)
    name, *rest = words
    command = commands[name]
    if "--" in rest:
        return command.parse_args(rest, argparse.Namespace(command=name))
    return command.parse_intermixed_args(rest, argparse.Namespace(command=name))


def _parsers() -> tuple[_Parser, dict[str, _Parser]]:
    about = "Reads coding agents' logs of lessons, and turns the problems that recur into rules. It changes no file."
    parser = _Parser(prog="learning-aggregator", description=about, allow_abbrev=False)
    parser.add_argument("--version", action="version", version=f"learning-aggregator {__version__}")
    subparsers = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    commands = {}
    for name, text in COMMANDS.items():
        commands[name] = subparsers.add_parser(name, help=text, description=text, allow_abbrev=False)

    _add_report_options(commands["report"])
    _add_promote_options(commands["promote"])
    _add_dismiss_options(commands["dismiss"])
    _add_review_options(commands["review"])
    _add_enforce_options(commands["enforce"])
    _add_check_options(commands["check"])
    commands["retire"].add_argument("key", metavar="KEY|PATH:LINE", help="a promoted key, or the place of any rule")
    commands["explain"].add_argument("key", metavar="KEY", help="a key from the report")
    commands["keys"].add_argument("--only", metavar="KEY", action="append", default=[], help="just this repeat")
    commands["init"].add_argument(
        "--action", metavar="OWNER/REPO@REF", default="", help="the action (default: where this was installed from)"
    )
    for name, command in commands.items():
        if name not in ("init", "check"):
            _add_scan_options(command, merges=name in ("report", "explain"))
    return parser, commands


def _add_scan_options(command: _Parser, merges: bool) -> None:
    paths = "folders, files or globs (default: .learnings and the other usual places)"
    command.add_argument("path", metavar="PATH", nargs="*", help=paths)
    scan = command.add_argument_group("scan options", "These win over .learning-aggregator.yml.")
    for option, (metavar, meaning) in SCAN_OPTIONS.items():
        scan.add_argument(f"--{option}", metavar=metavar, help=meaning)
    for option, meaning in SCAN_SWITCHES.items():
        scan.add_argument(f"--{option}", action=argparse.BooleanOptionalAction, help=meaning)
    if merges:
        meaning = "merge the states that other scans saved, in place of reading logs"
        scan.add_argument("--from-state", metavar="FILE", nargs="+", action="extend", help=meaning)


def _add_report_options(command: _Parser) -> None:
    formats = ("text", "markdown", "yaml", "json")
    command.add_argument("--format", choices=formats, help="default: as --output's name ends, else text")
    command.add_argument("--output", metavar="FILE", help="write here, whole or not at all, and not to standard output")
    command.add_argument("--fail-on", metavar="never|ready|followup", help="when to exit with 1 (default: never)")


def _add_promote_options(command: _Parser) -> None:
    command.add_argument("key", metavar="KEY", help=_KEY)
    command.add_argument("--rule", metavar="TEXT", default="", help="write these words, even if a rule seems to exist")
    into = "write the rule to this file; may be repeated (default: the setting, else the files that agents read)"
    command.add_argument("--into", metavar="FILE", action="append", default=[], help=into)
    command.add_argument("--key", dest="new_key", metavar="NAME", default="", help="give the entries this key")
    command.add_argument("--eval", action="store_true", help="also write an eval case, and its row in the index")


def _add_review_options(command: _Parser) -> None:
    page = "this page of the worksheet; with --verdicts, only it counts as seen"
    command.add_argument("--page", metavar="N", type=int, help=page)
    verdicts = "print a patch that records the answer in this file (- for standard input)"
    command.add_argument("--verdicts", metavar="FILE", help=verdicts)


def _add_dismiss_options(command: _Parser) -> None:
    command.add_argument("key", metavar="KEY", nargs="?", help=f"{_KEY}; leave it out with --stale")
    command.add_argument("--stale", action="store_true", help="dismiss every stale pattern")
    command.add_argument("--key", dest="new_key", metavar="NAME", default="", help="give the entries this key")


def _add_enforce_options(command: _Parser) -> None:
    command.add_argument("key", metavar="KEY", help="a key from the report, or the PATH:LINE of a hand-written rule")
    command.add_argument("--check", metavar="FILE", help="the check to try; - is standard input")
    command.add_argument(
        "--key", dest="new_key", metavar="NAME", default="", help="give the rule at PATH:LINE this key"
    )
    command.add_argument("--accept-noise", action="store_true", help="take it though it fires on many commits")


def _add_check_options(command: _Parser) -> None:
    what = command.add_argument_group("what to judge", "By default, all that is not committed, untracked files too.")
    mode = what.add_mutually_exclusive_group()
    mode.add_argument("--staged", action="store_true", help="the index, as it is staged")
    mode.add_argument("--base", metavar="REF", help="what HEAD adds to its merge base with REF, by REF's checks")
    mode.add_argument("--history", action="store_true", help="each commit's own change")
    mode.add_argument("--rule", metavar="KEY", help="all that was added since this check was; any hit of it fails")
    command.add_argument("--format", choices=("text", "json"), default="text", help="default: text")
    warn = "only warn of a check that cannot be read, and do not exit with 2"
    command.add_argument("--warn-unreadable", action="store_true", help=warn)
