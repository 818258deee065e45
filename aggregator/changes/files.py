"""Reads the files that a change starts from."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path

from aggregator.changes.model import FileChange
from aggregator.errors import UserError
from aggregator.instructions.ignoring import ignored
from aggregator.lessons.files import MAX_FILE_BYTES


def real_path(root: Path, path: str) -> str:
    """The path, relative to the root, of the file that `path` leads to. git patches no link."""
    file = Path(os.path.realpath(root / path))
    top = Path(os.path.realpath(root))
    if not file.is_relative_to(top):
        raise UserError(f"no patch can be made for {path}, which is outside the working directory; run from above it")
    relative = file.relative_to(top)
    if ".git" in [part.lower() for part in relative.parts]:
        raise UserError(f"no patch can be made for {path}, which belongs to git; name a file of the project")
    return relative.as_posix()


def read_file(root: Path, path: str) -> bytes | None:
    """The file's content, or None where it does not exist."""
    file = root / real_path(root, path)
    try:
        if not file.exists():
            return None
        if not file.is_file() or file.stat().st_size > MAX_FILE_BYTES:
            raise UserError(f"no patch can be made for {path}, which is no text file; name a Markdown file")
        return file.read_bytes()
    except OSError as error:
        raise UserError(f"cannot read {path}: {error.strerror}; make it readable") from None


def change_file(root: Path, path: str, edit: Callable[[bytes], bytes]) -> FileChange:
    """The change that `edit` makes to a file. A file that does not exist is edited from empty."""
    old = read_file(root, path)
    return FileChange(real_path(root, path), old, edit(old or b""))


def unshared(root: Path, records: Iterable[FileChange]) -> tuple[str, ...]:
    """A note for each of these records of a decision that git ignores."""
    paths = sorted(ignored(root, [record.path for record in records]))
    return tuple(f"git ignores {path}, so no other clone will know of this; stop ignoring it." for path in paths)
