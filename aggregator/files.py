"""Writes a file whole or not at all."""

import os
import re
import stat
import zlib
from contextlib import suppress
from pathlib import Path

from aggregator.errors import UserError

_RANDOM_BYTES = 6
_DRAFT_ENDING = re.compile(rf"[0-9a-f]{{{2 * _RANDOM_BYTES}}}\.tmp")


def write_atomically(path: Path, data: bytes, mode: int = 0o666) -> None:
    """Replace the file, making folders as needed. A device such as /dev/stdout is written to.

    A file that exists keeps its mode, and a new one gets `mode`, less the umask.
    """
    try:
        if path.exists() and not path.is_file():
            path.write_bytes(data)
        else:
            _replace(Path(os.path.realpath(path)), data, mode)
    except OSError as error:
        raise UserError(f"cannot write {path}: {error.strerror}; name a file in a writable folder") from None


def _replace(target: Path, data: bytes, mode: int) -> None:
    """Write a draft beside the target and rename it. Then remove the drafts that killed runs left."""
    target.parent.mkdir(parents=True, exist_ok=True)
    prefix = _draft_prefix(target.name)
    draft = target.with_name(f"{prefix}{os.urandom(_RANDOM_BYTES).hex()}.tmp")
    try:
        _write_draft(draft, target, data, mode)
        draft.replace(target)
    except FileNotFoundError:
        # Another run has just written the target, and removed this draft. It counts as the later of the two.
        if not target.exists():
            raise
    finally:
        draft.unlink(missing_ok=True)
    _remove_drafts(target.parent, prefix)


def _draft_prefix(name: str) -> str:
    """Return how the names of a file's drafts start. It is short enough for any file system, and no other file's."""
    if len(name) <= 50:
        return f".{name}."
    return f".{name[:40]}{zlib.crc32(os.fsencode(name)):08x}."


def _write_draft(draft: Path, target: Path, data: bytes, mode: int) -> None:
    """Write the draft with the target's mode and, where that is allowed, its owner."""
    if not target.exists():
        draft.touch(mode)
        draft.write_bytes(data)
        return
    old = target.stat()
    draft.touch(mode=0o600)
    draft.write_bytes(data)
    if os.name == "posix":
        with suppress(OSError):
            os.chown(draft, old.st_uid, old.st_gid)
    draft.chmod(stat.S_IMODE(old.st_mode))


def _remove_drafts(folder: Path, prefix: str) -> None:
    with suppress(OSError):
        for name in os.listdir(folder):  # noqa: PTH208 (a folder of instincts has thousands, and a Path each is slow)
            if name.startswith(prefix) and _DRAFT_ENDING.fullmatch(name, len(prefix)):
                (folder / name).unlink(missing_ok=True)
