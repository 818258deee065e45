"""How the entries of a file differ between two of its versions, parsing only the parts that changed."""

import re
from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

from aggregator.logs.git import Change
from aggregator.logs.reader import file_kind, read_log
from aggregator.model import Entry, Mark

_BEFORE_HEADING = re.compile(rb"\n(?=## |### \[[A-Z]{2,5}-\d)")
_TOP_LEVEL_ENTRY = re.compile(rb"(?<!#)# \W{0,3}[A-Za-z]{2,5}-\d")

# For each pair of blobs: how many more or fewer of each mark the newer one holds.
Differences = dict[str, dict[Mark, int]]


def mark(entry: Entry) -> Mark:
    """What history needs to know of an entry."""
    return Mark(
        id=entry.id.casefold(),
        occurrence_id=entry.occurrence_id.casefold(),
        evidence=entry.evidence,
        title=entry.title.casefold(),
        logged=entry.logged,
        precise=entry.precise,
        count=entry.count,
        last_seen=entry.last_seen,
        declared=entry.tasks or entry.sessions,
    )


class _Version(NamedTuple):
    blob: str
    pieces: Counter[bytes]


class Versions:
    """Gives the difference that each change made. `used` is what a later run can be spared."""

    def __init__(self, known: Differences) -> None:
        self.known = known
        self.used: Differences = {}
        self._latest: dict[str, _Version] = {}

    def difference(self, change: Change, read: Callable[[str], bytes]) -> dict[Mark, int]:
        key = f"{change.old}:{change.new}:{file_kind(change.path)}"
        found = self.used.get(key, self.known.get(key))
        if found is None:
            found = self._compare(change, read)
        self.used[key] = found
        return found

    def _compare(self, change: Change, read: Callable[[str], bytes]) -> dict[Mark, int]:
        old, new = (self._pieces(change.path, blob, read) for blob in (change.old, change.new))
        marks: Counter[Mark] = Counter()
        for piece in sorted({piece for piece, _ in old.items() ^ new.items()}):
            for entry in read_log(piece, change.path)[0]:
                marks[mark(entry)] += new[piece] - old[piece]
        return {each: more for each, more in marks.items() if more}

    def _pieces(self, path: str, blob: str, read: Callable[[str], bytes]) -> Counter[bytes]:
        latest = self._latest.get(path)
        if latest is None or latest.blob != blob:
            latest = self._latest[path] = _Version(blob, Counter(_split(read(blob)) if blob else ()))
        return latest.pieces


def _split(data: bytes) -> list[bytes]:
    """Cut before each heading that ends whatever entry came before it, unless a fence or a comment may hide it."""
    pieces: list[list[bytes]] = []
    fenced = commented = False
    parts = _BEFORE_HEADING.split(data)
    if _TOP_LEVEL_ENTRY.search(parts[0]):
        return [data]
    for part in parts:
        if fenced or commented:
            pieces[-1].append(part)
        else:
            pieces.append([part])
        if b"<!--" in part or commented:
            opens, closes = part.rfind(b"<!--"), part.rfind(b"-->")
            commented = opens > closes or (commented and closes < 0)
        fenced = not part[-12:].rstrip().endswith(b"---") and fenced != bool(part.count(b"```") % 2)
    return [b"\n".join(piece) for piece in pieces]
