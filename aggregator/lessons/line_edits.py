"""Changes to single lines of a file. Every other byte stays as it is."""

import codecs
import re
from collections.abc import Sequence
from typing import NamedTuple

from aggregator.errors import UserError


class EntryEdit(NamedTuple):
    """What should become of one entry."""

    keys: tuple[str, ...] = ()  # to add
    status: str = ""  # empty to leave it
    fields: tuple[tuple[str, str], ...] = ()  # names and values to add, such as ("Promoted-To", "AGENTS.md")


class LineEdits:
    """A file's lines as git sees them, and the changes made so far. Lines go by their index in the file as it was."""

    def __init__(self, data: bytes, path: str) -> None:
        if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) or b"\0" in data[:2]:
            raise UserError(f"no patch can be made for {path}, which is UTF-16; save it as UTF-8, or edit it by hand")
        if b"\r" in data and b"\n" not in data:
            raise UserError(f"no patch can be made for {path}, whose lines end in CR; save it with LF or CRLF")
        self._lines: list[bytes] = re.findall(rb"[^\n]*\n|[^\n]+", data)
        self._added: dict[int, list[str]] = {}

    def text(self, at: int) -> str:
        """The line without its ending. Bytes that are not UTF-8 survive a `replace` with this text."""
        return self._lines[at].rstrip(b"\r\n").decode(errors="surrogateescape")

    def replace(self, at: int, text: str) -> None:
        line = self._lines[at]
        self._lines[at] = text.encode(errors="surrogateescape") + line[len(line.rstrip(b"\r\n")) :]

    def insert_after(self, at: int, texts: Sequence[str]) -> None:
        self._added.setdefault(at, []).extend(texts)

    def content(self) -> bytes:
        """The new file. Added lines end as their neighbours do, and a file with no final newline keeps none."""
        lines = self._lines.copy()
        for at, texts in self._added.items():
            ending = self._ending_near(at)
            added = ending.join(text.encode() for text in texts)
            if lines[at].endswith(b"\n"):
                lines[at] += added + ending
            else:
                lines[at] += ending + added
        return b"".join(lines)

    def _ending_near(self, at: int) -> bytes:
        if at > 0 and not self._lines[at].endswith(b"\n"):
            at -= 1
        return b"\r\n" if self._lines[at].endswith(b"\r\n") else b"\n"
