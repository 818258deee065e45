"""Writes a file whole or not at all."""

import os
from pathlib import Path

from aggregator.errors import UserError


def write_atomically(path: Path, data: bytes) -> None:
    """Write beside the file and rename, making folders as needed. A device such as /dev/stdout is written to."""
    target = Path(os.path.realpath(path))
    draft = target.parent / f".{target.name[:100]}.{os.urandom(6).hex()}.tmp"
    try:
        if path.exists() and not path.is_file():
            path.write_bytes(data)
            return
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            draft.write_bytes(data)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise UserError(f"cannot write {path}: {error.strerror}; name a file in a writable folder") from None
