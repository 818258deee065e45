"""A file that a command is given to read."""

import sys
from pathlib import Path

from aggregator.errors import UserError


def read_input(name: str, limit: int, what: str) -> bytes:
    """The file's bytes, or standard input's for `-`, up to just past the limit. `what` says what it should hold."""
    try:
        if name == "-" and sys.stdin:
            return sys.stdin.buffer.read(limit + 1)
        with Path(name).open("rb") as file:
            return file.read(limit + 1)
    except OSError as error:
        raise UserError(f"cannot read {name}: {error.strerror}; name the file that holds {what}") from None
