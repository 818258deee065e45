"""What each command of `learning-aggregator` prints. Views are imported where they are used, to start quickly."""

import os
import shutil
import sys
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import TYPE_CHECKING

from aggregator import pipeline
from aggregator.errors import UserError
from aggregator.files import write_atomically
from aggregator.model import Progress, silent
from aggregator.settings import SettingsSchema, load_settings
from aggregator.text import inert, printable

if TYPE_CHECKING:
    from aggregator.report.console import Console

_FORMAT_BY_SUFFIX = {".yaml": "yaml", ".yml": "yaml", ".json": "json", ".md": "markdown"}


def run_command(arguments: Namespace) -> int:
    """Scan with the given options, then print what the command asks for."""
    settings = load_settings({name: getattr(arguments, name, None) for name in SettingsSchema().fields})
    if arguments.command == "lint":
        # Today's entry is no fault where the day has already begun, up to 14 hours before it does in UTC.
        settings = replace(settings, today=(datetime.now(UTC) + timedelta(hours=14)).date())
    with _progress() as progress:
        result = pipeline.run(settings, log=_say, progress=progress)
    return _COMMANDS[arguments.command](arguments, result)


def _report(arguments: Namespace, result: pipeline.Result) -> int:
    output = Path(arguments.output) if arguments.output not in (None, "", "-") else None
    form = arguments.format or _FORMAT_BY_SUFFIX.get(output.suffix.lower() if output else "", "text")
    if form == "text":
        from aggregator.report import terminal

        text = terminal.render(result.report, _console(on_screen=not output))
    elif form == "markdown":
        from aggregator.report import markdown

        text = markdown.render(result.report)
    else:
        from aggregator.report import formats

        text = (formats.to_yaml if form == "yaml" else formats.to_json)(result.document)
    if not output:
        _print(text.encode())
    elif os.path.realpath(output) in map(os.path.realpath, result.sources):
        raise UserError(f"--output {output} is one of the logs; name another file")
    else:
        write_atomically(output, text.encode())
    return int(result.fails)


def _lint(_: Namespace, result: pipeline.Result) -> int:
    found = result.findings.diagnostics
    _print(inert("".join(f"{each.location}: {each.code} {each.message}\n" for each in found)).encode())
    return int(bool(found))


def _explain(arguments: Namespace, result: pipeline.Result) -> int:
    from aggregator.patches import look_up
    from aggregator.report import explain

    pattern, repeat = look_up(result.findings, arguments.key)
    outcome = result.findings.outcomes.get(arguments.key)
    _print(explain.render(pattern, repeat, outcome, result.settings, _console(on_screen=True)).encode())
    return 0


def _patch(arguments: Namespace, result: pipeline.Result) -> int:
    from aggregator import patches

    if arguments.command == "keys":
        patch = patches.add_keys(result.findings, arguments.only)
    elif arguments.command == "promote":
        patch = patches.promote(result.findings, result.settings, arguments.key, arguments.into, arguments.rule)
    else:
        patch = patches.dismiss(result.findings, result.settings, arguments.key)
    for line in (*patch.skipped, *(patch.notes if patch.data else ())):
        _say(line)
    if not (patch.data or patch.skipped):
        _say("there is nothing to change, so the patch is empty")
    _print(patch.data)
    return 2 if patch.skipped and not patch.data else 0


_COMMANDS: dict[str, Callable[[Namespace, pipeline.Result], int]] = {
    "report": _report,
    "lint": _lint,
    "explain": _explain,
    "keys": _patch,
    "promote": _patch,
    "dismiss": _patch,
}


def _print(data: bytes) -> None:
    """Bytes, so that neither the locale nor the platform's line ending changes them."""
    try:
        sys.stdout.buffer.write(data)
        sys.stdout.buffer.flush()
    except OSError as error:
        # Python flushes once more at exit, and would complain again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if not isinstance(error, BrokenPipeError):  # a reader such as `head` has merely seen enough
            raise UserError(f"cannot write the output: {error.strerror}; send it elsewhere") from None


def _say(line: str) -> None:
    print(inert(f"learning-aggregator: {printable(line)}"), file=sys.stderr)


def _console(on_screen: bool) -> "Console":
    from aggregator.report.console import Console

    if not (on_screen and sys.stdout.isatty()):
        return Console()
    colour = not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    return Console(min(shutil.get_terminal_size().columns, 140), colour)


@contextmanager
def _progress() -> Iterator[Progress]:
    """On a terminal, a status line that appears once a run has taken half a second, and is gone at its end."""
    if not sys.stderr.isatty():
        yield silent
        return
    from tqdm import tqdm

    with tqdm(bar_format="{elapsed} {desc}", delay=0.5, leave=False, miniters=1, mininterval=0.05) as line:

        def show(text: str) -> None:
            line.set_description_str(text, refresh=False)
            line.update()

        yield show
