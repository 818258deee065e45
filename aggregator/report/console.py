"""Lays text out for a terminal: wrapping by display width, labels, and colour."""

import re
import unicodedata
from collections.abc import Sequence

from aggregator.text import inert

_CODES = {"bold": "1", "dim": "2", "red": "1;31", "green": "1;32", "yellow": "1;33", "cyan": "36"}
# A line may break at a space, within a very long word, and after any character of an East Asian script.
_UNBROKEN = re.compile(r" ?(?:[!-\u0fff\u2000-\u206f]{1,40}|.)")
_WIDEST_LABEL = 50


def _columns(text: str) -> int:
    """The width of the text on a screen."""
    if text.isascii():
        return len(text)
    wide = sum(1 for character in text if unicodedata.east_asian_width(character) in "WF")
    return len(text) + wide


def _wrap(text: str, room: int, most: int) -> list[str]:
    """At most `most` lines that fit the room. The last ends in an ellipsis where text is left over."""
    lines = [""]
    for word in _UNBROKEN.findall(text):
        if not lines[-1] or _columns(lines[-1] + word) < room:
            lines[-1] += word
        elif len(lines) < most:
            lines.append(word.lstrip())
        else:
            lines[-1] += "…"
            break
    return lines


class Console:
    """Collects the lines of a view."""

    def __init__(self, width: int = 100, colour: bool = False) -> None:
        self.width = width
        self.colour = colour
        self._lines: list[str] = []

    def paint(self, text: str, style: str) -> str:
        """The text in a style, where there is colour."""
        if self.colour and style and text:
            return f"\x1b[{_CODES[style]}m{text}\x1b[0m"
        return text

    def line(self, text: str = "", style: str = "", indent: int = 0) -> None:
        """Add one line that is never wrapped, such as a command to paste."""
        self._lines.append((" " * indent + self.paint(text, style)).rstrip())

    def heading(self, text: str, style: str = "bold", note: str = "") -> None:
        """Add a blank line and a heading."""
        self.line()
        self.line(f"{self.paint(text, style)}  {self.paint(note, 'dim')}")

    def paragraph(self, text: str, style: str = "", indent: int = 0, label: str = "", most: int = 99) -> None:
        """Add wrapped text of at most `most` lines, hanging from a label."""
        first, *rest = _wrap(text, max(self.width - indent - _columns(label), 20), most)
        self.line(self.paint(label, "dim") + self.paint(first, style), indent=indent)
        for line in rest:
            self.line(line, style, indent + _columns(label))

    def labelled(self, rows: Sequence[tuple[str, str]], indent: int, most: int = 1) -> None:
        """Add a paragraph for each label and text, with the texts aligned. A very long label gets its own line."""
        width = max((_columns(label) for label, _ in rows), default=0)
        for label, text in rows:
            if width > _WIDEST_LABEL:
                self.line(label, "dim", indent)
                self.paragraph(text, indent=indent + 2, most=most)
            else:
                padding = " " * (width - _columns(label) + 2)
                self.paragraph(text, indent=indent, label=label + padding, most=most)

    def text(self) -> str:
        """All that was added."""
        return inert("\n".join(self._lines).strip("\n") + "\n")
