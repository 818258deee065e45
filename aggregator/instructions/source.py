"""An instruction file's bytes, the Markdown that they hold, and the insertion of lines among them."""

import codecs
import re
from bisect import bisect_right
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from aggregator import markdown
from aggregator.lessons.decoding import clean, decode

# The marks that tools put around the text which they rewrite, such as `<!-- BEGIN:nextjs-agent-rules -->`.
_OPENING, _CLOSING = ("begin", "start"), ("end", "stop")
_TOOL_TAG = re.compile(r"<(/?)(laravel-boost-guidelines|claude-mem-context|skills_system)\b")
_LONGEST_MARK = 200
_IMPORT = re.compile(r"(?<!\S)@((?:\\ |[^\s#]){1,300})")


class _Mark(NamedTuple):
    start: int
    end: int
    name: str
    role: str  # "opens", "closes" or "neither"


def _role(comment: str) -> str:
    for word in re.findall(r"^/|[a-z]+", comment):
        if word in _OPENING:
            return "opens"
        if word in (*_CLOSING, "/"):
            return "closes"
    return "neither"


class Source:
    """The content of one file. Lines count from 0, and are the same in the bytes and in the document."""

    def __init__(self, data: bytes) -> None:
        self.data = data
        self.is_utf16 = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) or b"\0" in data
        self.text = clean(decode(data))

    @cached_property
    def document(self) -> markdown.Document:
        return markdown.scan(self.text)

    @cached_property
    def blocks(self) -> list[markdown.Block]:
        """Its blocks, with each nested list item as one of its own."""
        return list(markdown.blocks(self.document, nested=True))

    def imports(self) -> list[str]:
        """The relative paths that follow an `@`, outside code and comments, once each."""
        paths = []
        for at, line in enumerate(self.document.lines):
            if "@" in line and at not in self.document.fenced:
                prose = " ".join(text for text, is_code in markdown.split_code_spans(line) if not is_code)
                paths += [path.replace("\\ ", " ") for path in _IMPORT.findall(prose)]
        return [path for path in dict.fromkeys(paths) if not path.startswith(("/", "~"))]

    @cached_property
    def generated(self) -> list[range]:
        """The lines of each block that a tool rewrites, with its two marks."""
        found = []
        opened: dict[str, int] = {}
        named: dict[str, int] = {}
        for start, end, name, role in sorted(self._marks()):
            if role == "opens":
                opened.setdefault(name, start)
            elif role == "neither":
                named.setdefault(name, start)
            elif name in opened:
                found.append(range(opened.pop(name), end))
            elif name in named:  # as in `<!-- tool -->` and `<!-- /tool -->`
                found.append(range(named.pop(name), end))
            elif opened:  # as in `<!-- BEGIN tool -->` and `<!-- END -->`
                found.append(range(opened.popitem()[1], end))
        return found

    def is_generated(self, at: int) -> bool:
        """Whether a line is in a generated block: more of them start at or before it than end there."""
        starts, ends = self._generated_edges
        return bisect_right(starts, at) > bisect_right(ends, at)

    @cached_property
    def _generated_edges(self) -> tuple[list[int], list[int]]:
        return sorted(block.start for block in self.generated), sorted(block.stop for block in self.generated)

    def _marks(self) -> list[_Mark]:
        """Every comment or tag that may open or close a generated block."""
        marks = []
        for comment in self.document.comments:
            text = comment.text.strip().lower()[:_LONGEST_MARK]
            if not text.startswith("tracker:"):
                words = [word for word in re.findall(r"[^\W_]+", text) if word not in _OPENING + _CLOSING]
                marks.append(_Mark(comment.start, comment.end, "".join(words[:1]), _role(text)))
        for at, line in enumerate(self.document.lines):
            if (tag := _TOOL_TAG.match(line)) and at not in self.document.fenced:
                marks.append(_Mark(at, at + 1, tag[2], "closes" if tag[1] else "opens"))
        return marks

    @cached_property
    def _parts(self) -> tuple[bytes, list[bytes], bytes]:
        """The byte order mark, the lines with their ends, and the line end that most lines have."""
        body = self.data.removeprefix(codecs.BOM_UTF8)
        mark = self.data[: len(self.data) - len(body)]
        if b"\r" in body and b"\n" not in body:
            return mark, body.splitlines(keepends=True), b"\r"
        lines = re.findall(rb"[^\n]*\n|[^\n]+", body)
        if body.count(b"\r\n") * 2 > body.count(b"\n"):
            return mark, lines, b"\r\n"
        return mark, lines, b"\n"

    @property
    def line_count(self) -> int:
        return len(self._parts[1])

    def offset(self, at: int) -> int:
        """How many bytes come before line `at`."""
        return sum(map(len, self._parts[1][:at]))

    def is_blank(self, at: int) -> bool:
        """Whether a line is empty, or lies before the start or past the end."""
        return not (0 <= at < self.line_count and self.document.source[at].strip())

    def with_lines(self, at: int, new_lines: Sequence[str]) -> bytes:
        """The file with lines put in before line `at`. One that lacks a final line end still does."""
        mark, lines, newline = self._parts
        before, after = b"".join(lines[:at]), b"".join(lines[at:])
        added = newline.join(line.encode(errors="replace") for line in new_lines)
        if before and not before.endswith(newline[-1:]):
            return mark + before + newline + added
        return mark + before + added + newline + after

    def with_replaced(self, new_lines: Mapping[int, bytes | None]) -> bytes:
        """The file with other content on some lines, which keep their ends. None takes a line out."""
        mark, lines, _ = self._parts
        kept = []
        for at, line in enumerate(lines):
            if at not in new_lines:
                kept.append(line)
            elif (new := new_lines[at]) is not None:
                kept.append(new + line[len(self.line(at)) :])
        return mark + b"".join(kept)

    def line(self, at: int) -> bytes:
        """The bytes of a line, less its end."""
        return self._parts[1][at].rstrip(b"\r\n")

    def with_line_ending(self, at: int, text: str) -> bytes:
        """The file with a text at the end of line `at`, which in a table row is in its last cell."""
        line = self.line(at)
        start = line.rstrip()
        if not start.endswith(b"\\|"):
            start = start.removesuffix(b"|").rstrip()
        return self.with_replaced({at: b"%s %s%s" % (start, text.encode(), line[len(start) :])})
