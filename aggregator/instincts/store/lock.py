"""The lock on the store, which the system frees when its process is killed."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import filelock

from aggregator.errors import UserError
from aggregator.instincts.capture import home


class Busy(UserError):
    """Another process is learning."""


@contextmanager
def held(wait: float) -> Iterator[None]:
    file = Path(home.path(home.LOCK))
    home.make_folder(str(file.parent))
    try:
        lock = filelock.FileLock(file, mode=0o600).acquire(timeout=wait)
    except filelock.Timeout:
        raise Busy("another pos-instincts is still learning; try again when it is done") from None
    with lock:
        yield
