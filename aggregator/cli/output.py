"""Standard output, standard error, and the progress line."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TextIO

from aggregator.errors import UserError
from aggregator.text import inert, printable


def write(data: bytes) -> None:
    """Print bytes, so that neither the locale nor the platform's line ending changes them."""
    if sys.stdout is None:
        raise UserError("cannot write the output: standard output is closed; send it somewhere")
    try:
        sys.stdout.buffer.write(data)
        sys.stdout.buffer.flush()
    except OSError as error:
        _discard(sys.stdout)
        if not isinstance(error, BrokenPipeError):  # a reader such as `head` has merely seen enough
            raise UserError(f"cannot write the output: {error.strerror}; send it elsewhere") from None


def say(line: str) -> None:
    """Print one line on standard error, if anybody can hear it."""
    if sys.stderr is None:
        return
    try:
        print(inert(f"learning-aggregator: {printable(line)}"), file=sys.stderr, flush=True)
    except OSError:
        _discard(sys.stderr)


def is_terminal(stream: TextIO | None) -> bool:
    """Whether the stream is open, and a person is looking at it."""
    return stream is not None and stream.isatty()


@contextmanager
def progress_line() -> Iterator[Callable[[str], None]]:
    """On a terminal, a status line that appears once a run has taken half a second, and is gone at its end."""
    if not is_terminal(sys.stderr):
        yield lambda _: None
        return
    from tqdm import tqdm

    with tqdm(bar_format="{elapsed} {desc}", delay=0.5, leave=False, miniters=1, mininterval=0.05) as line:

        def show(text: str) -> None:
            line.set_description_str(text, refresh=False)
            line.update()

        yield show


def _discard(stream: TextIO) -> None:
    """Python flushes once more at exit, and would complain again."""
    with suppress(OSError):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
