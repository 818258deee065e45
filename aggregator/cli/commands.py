"""What each command of `learning-aggregator` prints. Views are imported where they are used, to start quickly."""

import os
import shutil
import sys
from argparse import Namespace
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import TYPE_CHECKING

from aggregator import pipeline
from aggregator.cli.output import is_terminal, progress_line, say, write
from aggregator.errors import UserError
from aggregator.files import write_atomically
from aggregator.report.console import Console
from aggregator.settings import OPTIONS, load_settings
from aggregator.text import inert

if TYPE_CHECKING:
    from aggregator.changes.model import Changes

_FORMAT_BY_SUFFIX = {".yaml": "yaml", ".yml": "yaml", ".json": "json", ".md": "markdown"}
# Text or history that could not be read, or a key that may be meant so, is worth a line but stops no commit.
_PASS_LINT = ("unread-file", "unread-part", "odd-key", "fenced-key", "shallow-clone", "unread-history")
_WIDEST = 140


def run_command(arguments: Namespace) -> int:
    """The exit code of the command, once it has printed its result."""
    commands = {
        "report": _report,
        "promote": _promote,
        "dismiss": _dismiss,
        "retire": _retire,
        "review": _review,
        "enforce": _enforce,
        "explain": _explain,
        "init": _init,
        "lint": _lint,
        "keys": _keys,
    }
    return commands[arguments.command](arguments)


def _scan(arguments: Namespace) -> pipeline.Result:
    settings = load_settings({name: getattr(arguments, name, None) for name in OPTIONS})
    if arguments.command == "lint":
        # Today's entry is no fault where the day has already begun, up to 14 hours before it does in UTC.
        settings = replace(settings, today=(datetime.now(UTC) + timedelta(hours=14)).date())
    with progress_line() as progress:
        return pipeline.run(settings, log=say, progress=progress)


def _report(arguments: Namespace) -> int:
    result = _scan(arguments)
    if arguments.output in (None, "", "-"):
        write(_view(result, arguments.format or "text", _console()).encode())
        return int(result.fails)
    output = Path(arguments.output)
    if os.path.realpath(output) in [os.path.realpath(file.path) for file in result.agenda.scan.files]:
        raise UserError(f"--output {output} is one of the logs; name another file")
    name = arguments.format or _FORMAT_BY_SUFFIX.get(output.suffix.lower(), "text")
    write_atomically(output, _view(result, name, Console()).encode())
    return int(result.fails)


def _view(result: pipeline.Result, name: str, console: Console) -> str:
    if name == "text":
        from aggregator.report import terminal

        return terminal.render(result.agenda, console)
    if name == "markdown":
        from aggregator.report import markdown

        return markdown.render(result.agenda)
    from aggregator.report import formats

    if name == "yaml":
        return formats.to_yaml(result.document)
    return formats.to_json(result.document)


def _lint(arguments: Namespace) -> int:
    found = _scan(arguments).analysis.diagnostics
    write(inert("".join(f"{each.location}: {each.code} {each.message}\n" for each in found)).encode())
    return int(any(each.code not in _PASS_LINT for each in found))


def _explain(arguments: Namespace) -> int:
    from aggregator.analysis.lookup import find_problem
    from aggregator.report import explain

    agenda = _scan(arguments).agenda
    write(explain.render(find_problem(agenda.analysis, arguments.key), agenda, _console()).encode())
    return 0


def _promote(arguments: Namespace) -> int:
    from aggregator.changes.promote import promote

    changes = promote(
        _scan(arguments).agenda,
        arguments.key,
        rule=arguments.rule,
        into=arguments.into,
        new_key=arguments.new_key,
        with_eval=arguments.eval,
    )
    return _print_patch(changes)


def _dismiss(arguments: Namespace) -> int:
    from aggregator.changes.dismiss import dismiss, dismiss_stale

    if not arguments.stale:
        if arguments.key is None:
            raise UserError("name a KEY, or give --stale; see 'learning-aggregator dismiss --help'")
        return _print_patch(dismiss(_scan(arguments).agenda, arguments.key, arguments.new_key))
    # With --stale there is no key, so the first word is a path too.
    if arguments.key is not None:
        arguments.path = [arguments.key, *arguments.path]
    result = _scan(arguments)
    if arguments.key is not None and not result.found_logs:
        raise UserError(f"--stale takes no key, and there is no log at {arguments.key}; give one or the other")
    return _print_patch(dismiss_stale(result.agenda))


def _review(arguments: Namespace) -> int:
    from aggregator.cli.input import read_input
    from aggregator.review.answer import MAX_ANSWER_BYTES
    from aggregator.review.command import record, worksheet

    if arguments.verdicts is None:
        write(worksheet(_scan(arguments).agenda, arguments.page).encode())
        return 0
    answer = read_input(arguments.verdicts, MAX_ANSWER_BYTES, "the verdicts")
    return _print_patch(record(_scan(arguments).agenda, answer, arguments.verdicts, arguments.page))


def _enforce(arguments: Namespace) -> int:
    from aggregator.cli import enforce

    if arguments.check is None:
        write(enforce.brief(arguments, _scan(arguments)).encode())
        return 0
    return _print_patch(enforce.changes(arguments, _scan(arguments)))


def _retire(arguments: Namespace) -> int:
    from aggregator.changes.retire import retire

    return _print_patch(retire(_scan(arguments).agenda, arguments.key))


def _keys(arguments: Namespace) -> int:
    from aggregator.changes.keys import add_keys

    return _print_patch(add_keys(_scan(arguments).agenda, arguments.only))


def _init(arguments: Namespace) -> int:
    from aggregator.changes.init import init

    return _print_patch(init(Path(), arguments.action))


def _print_patch(changes: "Changes") -> int:
    from aggregator.changes.diff import to_patch

    patch = to_patch(changes)
    for line in (*patch.skipped, *patch.notes):
        say(line)
    if not (patch.data or patch.skipped):
        say("there is nothing to change, so the patch is empty")
    write(patch.data)
    return 2 if patch.skipped and not patch.data else 0


def _console() -> Console:
    if not is_terminal(sys.stdout):
        return Console()
    colour = not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    return Console(min(shutil.get_terminal_size().columns, _WIDEST), colour)
