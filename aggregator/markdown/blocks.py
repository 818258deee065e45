"""Cuts a scanned document into headings, list items, table rows, paragraphs, quotes, fences and rules."""

from bisect import bisect_left
from collections.abc import Iterator
from typing import Literal, NamedTuple

from aggregator.markdown.document import Document
from aggregator.markdown.lines import LIST_MARKER, indentation, is_delimiter_row, is_rule

# A "header" is a table's first row with the `|---|` under it.
Kind = Literal["heading", "item", "header", "row", "paragraph", "quote", "fence", "rule"]


class Block(NamedTuple):
    """The lines from `start` up to `end`, with no blank line at either edge."""

    kind: Kind
    start: int
    end: int


def blocks(document: Document, start: int = 0, end: int | None = None, *, nested: bool = False) -> Iterator[Block]:
    """The blocks among these lines, in order. Front matter and comments give none.

    A list item takes in all that is indented under it. With `nested`, each item inside it is a block of its own.
    """
    return _Cutter(document, start, len(document.lines) if end is None else end, nested).run()


def without_marker(line: str) -> str:
    """The line less its indentation and any bullet or number."""
    marker = LIST_MARKER.match(line)
    return line[marker.end() :] if marker else line.lstrip()


def item_lines(lines: list[str]) -> list[str]:
    """A list item's lines less its marker, with those after the first moved left as far as they all can be."""
    first, *rest = lines
    width = len(first) - len(without_marker(first))
    indents = [indent for line in rest if line.strip() and (indent := indentation(line))]
    margin = min([max(width, 4), *indents])
    return [without_marker(first), *(_dedented(line, margin) for line in rest)]


def _dedented(line: str, columns: int) -> str:
    if line.startswith("\t"):
        return line[1:]
    return line[min(columns, len(line) - len(line.lstrip(" "))) :]


class _Cutter:
    def __init__(self, document: Document, start: int, end: int, nested: bool) -> None:
        self.lines = document.lines
        self.source = document.source
        self.fences = document.fences
        first, last = (bisect_left(document.headings, (at,)) for at in (start, end))
        self.heading_ends = {heading.at: heading.end for heading in document.headings[first:last]}
        self.start = start
        self.end = end
        self.nested = nested
        self.in_table = False

    def run(self) -> Iterator[Block]:
        at = self.start
        while at < self.end:
            if self._is_blank(at):
                self.in_table = False
                at += 1
                continue
            kind = self._kind(at)
            self.in_table = kind in ("header", "row")
            end = min(self._end(kind, at), self.end)
            yield Block(kind, at, end)
            at = end

    def _is_blank(self, at: int) -> bool:
        return not self.lines[at].strip() and at not in self.fences

    def _kind(self, at: int) -> Kind:
        """The kind of block that this line would start."""
        if at in self.heading_ends:
            return "heading"
        if at in self.fences:
            return "item" if LIST_MARKER.match(self.source[at]) else "fence"
        line = self.lines[at].lstrip()
        if is_rule(line):
            return "rule"
        if LIST_MARKER.match(line):
            return "item"
        return self._kind_of_text(at, line)

    def _kind_of_text(self, at: int, line: str) -> Kind:
        if line.startswith(">"):
            return "quote"
        if "|" in line:
            if at + 1 < self.end and is_delimiter_row(self.lines[at + 1]):
                return "header"
            # A row that a blank line parts from its table is still meant as a row.
            if self.in_table or line.startswith("|"):
                return "row"
        return "paragraph"

    def _end(self, kind: Kind, at: int) -> int:
        if kind == "heading":
            return self.heading_ends[at]
        if kind == "fence":
            return self.fences[at]
        if kind == "item":
            return self._item_end(at)
        if kind == "header":
            return at + 2
        if kind in ("paragraph", "quote"):
            return self._text_end(at, kind)
        return at + 1

    def _text_end(self, at: int, kind: Kind) -> int:
        at += 1
        while at < self.end and not self._is_blank(at) and self._kind(at) in (kind, "paragraph"):
            at += 1
        return at

    def _item_end(self, start: int) -> int:
        margin = indentation(self.source[start]) + 2
        at = end = self.fences.get(start, start + 1)
        while at < self.end:
            if self._is_blank(at):
                at += 1
            elif self._continues_item(at, margin, after_blank=at > end):
                at = end = self.fences.get(at, at + 1)
            else:
                break
        return end

    def _continues_item(self, at: int, margin: int, *, after_blank: bool) -> bool:
        kind = self._kind(at)
        if kind == "heading" or (kind == "item" and self.nested):
            return False
        return indentation(self.source[at]) >= margin or (kind == "paragraph" and not after_blank)
