"""Which lines of a Markdown file are headings, and which are hidden by a fence or a comment."""

import re
from bisect import bisect_right
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

_MARK = re.compile(
    r"(?=[\s#>`~<=|]|[-*+]\s++[`~]|\d)(?:(?P<heading>\s{0,3}(?:#{2,6}(?!#)|#(?=[\s\[]|$)))"
    r"|(?:\s*+(?:[-*+>]|\d{1,3}\.)(?=\s))?\s*+(?P<fence>`{3,}+(?!.*`)|~{3,}+)"
    r"|(?P<conflict><{7}|={7}|>{7}|\|{7})(?:\s|$))"
)
_ID = re.compile(
    r"[\W_]{0,12}?((?:[A-Z]{2,5}-\d{8}-[A-Z\d]{1,40}|(?:LRN|ERR|FEAT|HEAL)-\d[A-Z\d]{0,40})(?:[-_.][A-Z\d]{1,40}){0,8})",
    re.IGNORECASE,
)
_RULE = re.compile(r"\s*+(?:-{3,}|\*{3,}|_{3,})\s*$")
_CODE_OR_COMMENT = re.compile(r"`[^`]*+`|(<!--)")


class Heading(NamedTuple):
    """A heading's line index, level and text, with the entry ID that it begins with, if any, taken out."""

    at: int
    level: int
    id: str
    text: str


class Markup(NamedTuple):
    """A file's lines with comments, fence marks and conflict marks blanked, and what was found among them."""

    lines: list[str]
    headings: list[Heading]
    fenced: set[int]
    unclosed: list[int]
    conflicts: list[int]


def is_rule(line: str) -> bool:
    """Whether the line is `---` or the like."""
    return _RULE.match(line) is not None


def scan(text: str, starts_entry: Callable[[Heading], bool]) -> Markup:
    """Find the structure in time linear in the text, however many fences or comments are left open."""
    return _Scanner(text).run(starts_entry)


@lru_cache(maxsize=256)
def _heading(line: str) -> tuple[int, str, str]:
    """A heading line's level, ID and other text."""
    line = line.lstrip()
    text = line.lstrip("#")
    level = len(line) - len(text)
    text = text[:2000].strip().rstrip("#").rstrip()
    found = _ID.match(text)
    return (level, found[1], text[found.end() :]) if found else (level, "", text)


def _next(places: list[int], after: int, default: int) -> int:
    index = bisect_right(places, after)
    return places[index] if index < len(places) else default


class _Scanner:
    def __init__(self, text: str) -> None:
        self.lines = lines = text.split("\n")
        self.markup = Markup(lines, [], set(), [], [])
        self.marks = {at: match for at, line in enumerate(lines) if line and (match := _MARK.match(line))}
        self.headings = {
            at: Heading(at, *_heading(lines[at])) for at, match in self.marks.items() if match.lastgroup == "heading"
        }
        self.seams = [at for at, heading in self.headings.items() if heading.id and self._follows_rule(at)]
        self.fence_ends = self._fence_ends()
        numbered = list(enumerate(lines)) if "<!--" in text else []
        self.comment_starts = [at for at, line in numbered if "<!--" in line]
        self.comment_ends = [at for at, line in numbered if "-->" in line]
        self.blanks = [at for at, line in numbered if not line.strip()]
        self.in_entries = self.in_conflict = False

    def run(self, starts_entry: Callable[[Heading], bool]) -> Markup:
        commented = set(self.comment_starts)
        resume = 0
        for at in sorted(self.marks.keys() | commented) if commented else self.marks:
            if at < resume:
                continue
            mark = self.marks.get(at)
            if at in self.headings or not mark:
                if at in commented:
                    resume = self._comments(at)
                if mark:
                    heading = Heading(at, *_heading(self.lines[at])) if at in commented else self.headings[at]
                    self.markup.headings.append(heading)
                    self.in_entries = self.in_entries or starts_entry(heading)
            elif mark["fence"]:
                resume = self._fence(at)
            else:
                self._conflict(at, mark["conflict"][0])
        return self.markup

    def _follows_rule(self, at: int) -> bool:
        at -= 1
        while at >= 0 and not self.lines[at].strip():
            at -= 1
        return at >= 0 and is_rule(self.lines[at])

    def _fence_ends(self) -> dict[int, int]:
        """For each fence mark, the nearest later bare mark of its character that is at least as long."""
        ends = {}
        closers: dict[str, list[tuple[int, int]]] = {"`": [], "~": []}
        for at, mark in reversed(self.marks.items()):
            if at not in self.headings and (fence := mark["fence"]):
                stack = closers[fence[0]]
                for length, end in reversed(stack):
                    if length >= len(fence):
                        ends[at] = end
                        break
                if mark.string.strip().lstrip("> ") == fence:
                    while stack and stack[-1][0] <= len(fence):
                        stack.pop()
                    stack.append((len(fence), at))
        return ends

    def _fence(self, at: int) -> int:
        self.lines[at] = ""
        end = self.fence_ends.get(at)
        if end is None or (self.in_entries and _next(self.seams, at, end) < end):
            self.markup.unclosed.append(at)
            return at
        self.lines[end] = ""
        self.markup.fenced.update(range(at + 1, end))
        return end + 1

    def _conflict(self, at: int, sign: str) -> None:
        if sign == "<":
            self.markup.conflicts.append(at)
        if sign == "<" or self.in_conflict:
            self.lines[at] = ""
            self.in_conflict = sign != ">"

    def _comments(self, at: int) -> int:
        """Cut the comments that start on this line, and return the line at which to go on."""
        line, kept, position = self.lines[at], [], 0
        for match in _CODE_OR_COMMENT.finditer(line):
            if not match[1] or match.start() < position:
                continue
            kept.append(line[position : match.start()])
            if (close := line.find("-->", match.end() - 2)) < 0:
                return self._long_comment(at, "".join(kept), line[match.start() :])
            position = close + 3
        self.lines[at] = "".join(kept) + line[position:]
        return at

    def _long_comment(self, at: int, before: str, rest: str) -> int:
        nowhere = len(self.lines)
        end = _next(self.comment_ends, at, nowhere)
        inline = bool(before.strip())
        # The `-->` of a later entry's own comment does not close this one.
        borrowed = _next(self.seams, at, nowhere) < end and _next(self.comment_starts, at, nowhere) <= end
        if end == nowhere or borrowed or (inline and _next(self.blanks, at, nowhere) < end):
            self.lines[at] = before + rest
            if not inline:
                self.markup.unclosed.append(at)
            return at
        self.lines[at:end] = [before] + [""] * (end - at - 1)
        self.lines[end] = self.lines[end].partition("-->")[2]
        self.marks.pop(end, None)
        return end
