"""The lock on the store: a transaction on an empty database, which the system frees when its process is killed."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from aggregator.errors import UserError
from aggregator.instincts.capture import home


class Busy(UserError):
    """Another process is learning."""


@contextmanager
def held(wait: float) -> Iterator[None]:
    with closing(connect(home.LOCK, wait)) as lock:
        if Path(home.path(home.LOCK)).stat().st_size:
            os.truncate(home.path(home.LOCK), 0)
        try:
            lock.execute("PRAGMA journal_mode = OFF")
            lock.execute("BEGIN EXCLUSIVE")
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                raise
            raise Busy("another pos-instincts is still learning; try again when it is done") from None
        yield


def connect(name: str, wait: float) -> sqlite3.Connection:
    # Closing any descriptor of a file drops the process's locks on it, so an existing file is left to SQLite.
    if not Path(home.path(name)).exists():
        os.close(home.open_private(home.path(name), os.O_WRONLY))
    return sqlite3.connect(home.path(name), timeout=wait)
