"""Reads git's raw format, in which a diff or a log lists files and their blobs."""

import os
from collections.abc import Iterator, Sequence
from typing import IO

from aggregator.checks.model import File

OPTIONS = ("-r", "--raw", "-z", "--no-abbrev", "--find-renames", "-l10000", "--ignore-submodules=dirty")
PLAIN_FILE = b"100"  # how its mode starts
_CHUNK = 2**16


def files_of(diff: bytes, prefix: str) -> list[File]:
    """The files of one diff."""
    return next(records(iter([b"no commit", *diff.split(b"\0")]), prefix))[1]


def records(words: Iterator[bytes], prefix: str) -> Iterator[tuple[bytes, list[File]]]:
    """Each commit's header with those of its files that lie under `prefix`, by their paths from there."""
    header, files = b"", list[File]()
    for word in words:
        word = word.lstrip(b"\n")
        if word.startswith(b":"):
            fields = word.lstrip(b":").split()
            # For a merge, git does not say where a file moved from.
            origin = path = os.fsdecode(next(words))
            if len(fields) == 5 and b"R" in fields[-1]:
                path = os.fsdecode(next(words))
            origin = origin.removeprefix(prefix) if b"R" in fields[-1] else ""
            if path.startswith(prefix) and (file := _file(path[len(prefix) :], origin, fields)):
                files.append(file)
        elif word:
            if header:
                yield header, files
            header, files = word, []
    if header:
        yield header, files


def words_of(stream: IO[bytes]) -> Iterator[bytes]:
    """What stands between the NULs of a stream."""
    rest = b""
    while chunk := stream.read(_CHUNK):
        *words, rest = (rest + chunk).split(b"\0")
        yield from words
    yield rest


def _file(path: str, origin: str, fields: Sequence[bytes]) -> File | None:
    """The fields are a mode for each parent and the result, an ID for each, and a letter for each parent."""
    sides = len(fields) // 2
    letters, blob, olds = fields[-1], fields[-2], fields[sides:-2]
    before = tuple([old for mode, old in zip(fields, olds, strict=False) if mode.startswith(PLAIN_FILE)])
    after = blob if fields[sides - 1].startswith(PLAIN_FILE) else b""
    if not letters.strip(b"A"):
        return File(path, "added", before, after)
    if not letters.strip(b"D"):
        return File(path, "deleted")
    if letters == b"U":
        return None
    if blob not in olds:
        return File(path, "changed", before, after, origin)
    return File(path, "moved", origin=origin) if origin else None  # otherwise only its mode changed
