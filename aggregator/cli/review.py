"""The file that `review --verdicts` reads."""

import sys
from pathlib import Path

from aggregator.errors import UserError
from aggregator.review.answer import MAX_ANSWER_BYTES


def read_verdicts(name: str) -> bytes:
    """The file's bytes, or standard input's for `-`, up to just past the limit."""
    try:
        if name == "-" and sys.stdin:
            return sys.stdin.buffer.read(MAX_ANSWER_BYTES + 1)
        with Path(name).open("rb") as file:
            return file.read(MAX_ANSWER_BYTES + 1)
    except OSError as error:
        raise UserError(f"cannot read {name}: {error.strerror}; name the file that holds the verdicts") from None
