"""What the command prints. A closed or full stream never ends it in a traceback."""

import io
import os
import sys
from typing import TextIO

from aggregator.errors import UserError

_MOST_CHARS = 1000


def use_utf8() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")


def output(text: str | bytes) -> None:
    """Print a command's result. Raises `UserError` if that fails, unless the reader has left, as `head` does."""
    if not text:
        return
    if sys.stdout is None:
        raise UserError("cannot write the result: standard output is closed")
    try:
        _write(sys.stdout, text)
    except BrokenPipeError:
        pass
    except OSError as error:
        raise UserError(f"cannot write the result: {error.strerror}") from None


def warn(message: str) -> None:
    from aggregator.instincts.telling.text import one_line

    _note(f"pos-instincts: {one_line(message, _MOST_CHARS)}\n")


def progress(text: str, is_last: bool) -> None:
    """Show how far the work is. A terminal gets every step, in one line; anything else gets only the last."""
    if sys.stderr is not None and sys.stderr.isatty():
        _note(f"\r{text}")
    elif is_last:
        _note(text)
    if is_last:
        _note("\n")


def _note(text: str) -> None:
    """Write to standard error. Where that fails, there is nobody left to tell."""
    if sys.stderr is None:
        return
    try:
        _write(sys.stderr, text)
    except OSError:
        return


def _write(stream: TextIO, text: str | bytes) -> None:
    try:
        if isinstance(text, bytes):
            stream.buffer.write(text)
        else:
            stream.write(text)
        stream.flush()
    except OSError:
        # Python would try to write the rest as it exits, and report that it could not.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        raise
