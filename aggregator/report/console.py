"""Lays text out for a terminal: wrapping by display width, tables, and colour."""

import re
import unicodedata
from collections.abc import Sequence

from aggregator.text import inert

_CODES = {"bold": "1", "dim": "2", "red": "1;31", "green": "1;32", "yellow": "1;33", "cyan": "36"}


def _columns(text: str) -> int:
    return len(text) if text.isascii() else sum(1 + (unicodedata.east_asian_width(each) in "WF") for each in text)


class Console:
    """Collects the lines of a view."""

    def __init__(self, width: int = 100, colour: bool = False) -> None:
        self.width = width
        self.colour = colour
        self._lines: list[str] = []

    def paint(self, text: str, style: str) -> str:
        return f"\x1b[{_CODES[style]}m{text}\x1b[0m" if self.colour and style else text

    def line(self, text: str = "", style: str = "", indent: int = 0) -> None:
        """One line that is never wrapped, such as a command to paste."""
        self._lines.append(" " * indent + self.paint(text, style) if text else "")

    def heading(self, text: str, style: str = "bold", note: str = "") -> None:
        self.line()
        self.line(self.paint(text, style) + (self.paint(f"  {note}", "dim") if note else ""))

    def paragraph(self, text: str, style: str = "", indent: int = 0, label: str = "", most: int = 99) -> None:
        """Wrapped text of at most `most` lines, hanging from a label."""
        room = max(self.width - indent - _columns(label), 20)
        lines = [""]
        # A line may break at a space, within a very long word, and after any character of an East Asian script.
        for word in re.findall(r" ?(?:[!-\u0fff\u2000-\u206f]{1,40}|.)", text):
            if not lines[-1] or _columns(lines[-1] + word) < room:
                lines[-1] += word
            elif len(lines) < most:
                lines.append(word.lstrip())
            else:
                lines[-1] += "…"
                break
        self.line(self.paint(label, "dim") + self.paint(lines[0], style), indent=indent)
        for line in lines[1:]:
            self.line(line, style, indent + _columns(label))

    def table(self, header: Sequence[str], rows: Sequence[Sequence[object]], indent: int = 2) -> None:
        """Aligned columns with no borders."""
        cells = [[str(cell) for cell in row] for row in (header, *rows)]
        widths = [max(map(_columns, column)) + 2 for column in zip(*cells, strict=True)]
        for number, row in enumerate(cells):
            line = "".join(cell + " " * (width - _columns(cell)) for cell, width in zip(row, widths, strict=True))
            self.line(line.rstrip(), "" if number else "dim", indent)

    def text(self) -> str:
        return inert("\n".join(self._lines).strip("\n") + "\n")
