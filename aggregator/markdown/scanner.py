"""Finds the front matter, headings, fences and comments of a text, in time linear in its length.

It departs from CommonMark where that would lose what people wrote: a fence or a comment that is left open hides
nothing, `##Title` is a heading, and both sides of a merge conflict are read.
"""

import re
from bisect import bisect_right
from collections.abc import Callable
from functools import cached_property, lru_cache

from aggregator.markdown.document import Comment, Document, Heading
from aggregator.markdown.lines import LIST_MARKER, MAX_HEADING, heading_parts, indentation, is_rule

# The lookahead turns most lines away at their first character.
_MARK = re.compile(
    r"(?=[\s#>`~<=|]|[-*+]\s++[`~]|\d|--|\*\*\*|___)(?:(?P<heading>\s{0,3}(?:#{2,6}(?!#)|#(?=[\s\[]|$)))"
    r"|(?:\s*+(?:[-*+>]|\d{1,3}\.)(?=\s))?\s*+(?P<fence>`{3,}+(?!.*`)|~{3,}+)"
    r"|(?P<conflict><{7}|>{7}|\|{7})(?:\s|$)"
    r"|\s*+(?P<line>-{2,}+|={2,}+|\*{3,}+|_{3,}+)\s*$)"
)
_FENCE = re.compile(r"`{3,}|~{3,}")
_CODE_OR_COMMENT = re.compile(r"`[^`]*+`|(<!--)")
_UNDERLINES = {"=": 1, "-": 2}  # and the level that each gives
_YAML_KEY = re.compile(r"[\"']?\w[\w .-]{0,60}[\"']?:(?:\s|$)")


def _never(_: Heading) -> bool:
    return False


def scan(text: str, starts_record: Callable[[Heading], bool] = _never) -> Document:
    """The structure of a text whose lines end in LF or CRLF.

    In a file of records, a fence that was left open would pair up with a fence of a later record. So from the first
    heading that `starts_record` accepts, no fence reaches past a `---` that another such heading follows.
    """
    return _Scanner(text, starts_record).run()


def _front_matter_end(lines: list[str]) -> int:
    """The line after the front matter, or 0. Text between two rules is front matter only if it opens with a key."""
    if lines[0].strip() != "---":
        return 0
    has_key = False
    for at in range(1, len(lines)):
        line = lines[at].rstrip()
        if has_key and line in ("---", "..."):
            return at + 1
        if _YAML_KEY.match(line):
            has_key = True
        elif line.startswith("##") or not (has_key or line[:1] in ("", "#")):
            break
    return 0


def _marks(lines: list[str]) -> dict[int, str | None]:
    """The kind of each line that may be more than text. Lines such as `### Summary` recur, and are matched once."""
    kinds = {match.string: match.lastgroup for match in filter(None, map(_MARK.match, set(lines)))}
    return {at: kinds[line] for at, line in enumerate(lines) if line in kinds}


@lru_cache(maxsize=64)
def _fence_mark(line: str) -> tuple[str, bool]:
    """The backticks or tildes of a fence's line, and whether they are all that it has."""
    mark: str = _FENCE.findall(line)[0]
    return mark, line.strip().lstrip("> ") == mark


def _next(places: list[int], after: int, default: int) -> int:
    """The first of the sorted places that comes after a line."""
    index = bisect_right(places, after)
    return places[index] if index < len(places) else default


class _Scanner:
    def __init__(self, text: str, starts_record: Callable[[Heading], bool]) -> None:
        self.source = source = text.split("\n")
        self.starts_record = starts_record
        self.lines = source.copy()
        self.document = Document(source, self.lines, _front_matter_end(source))
        self.marks = _marks(source)
        self.comment_starts = self._lines_with("<!--") if "<!--" in text else []
        self.in_records = False
        self.in_conflict = False

    def run(self) -> Document:
        resume = self.document.body_start
        self.lines[:resume] = [""] * resume
        commented = set(self.comment_starts)
        for at in sorted([*self.marks, *commented.difference(self.marks)]):
            if at < resume:
                continue
            kind = self.marks.get(at)
            if at in commented and kind in ("heading", None):
                resume = self._cut_comments(at)
            if kind == "heading":
                level, text = heading_parts(self.lines[at])
                self._add(Heading(at, at + 1, level, text))
            elif kind == "fence":
                resume = self._fence(at)
            elif kind == "conflict":
                self._conflict(at)
            elif kind == "line":
                self._underline(at)
        return self.document

    def _lines_with(self, mark: str) -> list[int]:
        return [at for at, line in enumerate(self.source) if mark in line]

    # Headings

    @staticmethod
    def _heading(at: int, line: str) -> Heading:
        level, text = heading_parts(line)
        return Heading(at, at + 1, level, text)

    def _add(self, heading: Heading) -> None:
        self.document.headings.append(heading)
        if not self.in_records:
            self.in_records = self.starts_record(heading)

    def _underline(self, at: int) -> None:
        """A line of `=` or `-` makes a heading of the paragraph above it."""
        line = self.lines[at]
        if self.in_conflict and line.rstrip() == "=======":
            self.lines[at] = ""
        elif line[0] in _UNDERLINES and (paragraph := self._paragraph_above(at)):
            text = " ".join(map(str.strip, paragraph))[:MAX_HEADING]
            self.document.has_underlined = True
            self._add(Heading(at - len(paragraph), at + 1, _UNDERLINES[line[0]], text))

    def _paragraph_above(self, at: int) -> list[str]:
        """The lines right above this one, unless they are part of a list, a quote, a table or HTML."""
        start = at
        while start and self.lines[start - 1].strip() and start - 1 not in self.marks:
            start -= 1
        lines = self.lines[start:at]
        if not lines or indentation(lines[0]) > 1 or any(LIST_MARKER.match(line) or line[0] in ">|<" for line in lines):
            return []
        return lines

    @cached_property
    def _separated_records(self) -> list[int]:
        """The lines that follow a rule, and would start a record if nothing hid them."""
        separated = []
        for at, kind in self.marks.items():
            if kind != "heading":
                continue
            above = at - 1
            while above > 0 and not self.source[above].strip():
                above -= 1
            if above >= 0 and is_rule(self.source[above]) and self.starts_record(self._heading(at, self.source[at])):
                separated.append(at)
        return separated

    # Fences

    @cached_property
    def _fence_ends(self) -> dict[int, int]:
        """For each fence mark, the nearest later bare mark of its character that is at least as long."""
        ends = {}
        # For each character, the bare marks met so far that no nearer one outdoes, as (-length, line).
        closers: dict[str, list[tuple[int, int]]] = {"`": [], "~": []}
        for at in reversed([at for at, kind in self.marks.items() if kind == "fence"]):
            mark, is_bare = _fence_mark(self.source[at])
            stack = closers[mark[0]]
            long_enough = bisect_right(stack, (-len(mark), len(self.source)))
            if long_enough:
                ends[at] = stack[long_enough - 1][1]
            if is_bare:
                while stack and -stack[-1][0] <= len(mark):
                    stack.pop()
                stack.append((-len(mark), at))
        return ends

    def _fence(self, at: int) -> int:
        """Note the fence that opens here, and return the line at which to go on."""
        self.lines[at] = ""
        end = self._fence_ends.get(at)
        if end is None or self._crosses_records(at, end):
            self.document.unclosed.append(at)
            return at
        self.lines[end] = ""
        self.document.fences[at] = end + 1
        self.document.fenced.update(range(at + 1, end))
        return end + 1

    def _crosses_records(self, start: int, end: int) -> bool:
        if not self.in_records:
            return False
        # Few fences hold a rule, and most files never need their records listed.
        return _next(self._rules, start, end) < end and _next(self._separated_records, start, end) < end

    @cached_property
    def _rules(self) -> list[int]:
        return [at for at, kind in self.marks.items() if kind == "line"]

    # Merge conflicts

    def _conflict(self, at: int) -> None:
        sign = self.lines[at][0]
        if sign == "<":
            self.document.conflicts.append(at)
        if sign == "<" or self.in_conflict:
            self.lines[at] = ""
            self.in_conflict = sign != ">"

    # Comments

    @cached_property
    def _comment_ends(self) -> list[int]:
        return self._lines_with("-->")

    @cached_property
    def _blanks(self) -> list[int]:
        return [at for at, line in enumerate(self.source) if not line.strip()]

    def _cut_comments(self, at: int) -> int:
        """Cut out the comments that start on this line, and return the line at which to go on."""
        line = self.lines[at]
        kept = []
        position = 0
        for match in _CODE_OR_COMMENT.finditer(line):
            if not match[1] or match.start() < position:
                continue
            kept.append(line[position : match.start()])
            close = line.find("-->", match.end() - 2)
            if close < 0:
                return self._cut_long_comment(at, "".join(kept), line[match.end() :])
            self.document.comments.append(Comment(at, at + 1, line[match.end() : close]))
            position = close + 3
        self.lines[at] = "".join(kept) + line[position:]
        return at

    def _cut_long_comment(self, at: int, before: str, opening: str) -> int:
        inline = bool(before.strip())
        end = self._long_comment_end(at, inline)
        if end is None:
            self.lines[at] = f"{before}<!--{opening}"
            if not inline:
                self.document.unclosed.append(at)
            return at
        closing, _, after = self.lines[end].partition("-->")
        self.document.comments.append(Comment(at, end + 1, "\n".join([opening, *self.lines[at + 1 : end], closing])))
        self.lines[at:end] = [before] + [""] * (end - at - 1)
        self.lines[end] = after
        self.marks.pop(end, None)
        return end

    def _long_comment_end(self, at: int, inline: bool) -> int | None:
        """The line that closes a comment, if one does. A comment that starts amid text ends with its paragraph."""
        nowhere = len(self.lines)
        end = _next(self._comment_ends, at, nowhere)
        if end == nowhere or (inline and _next(self._blanks, at, nowhere) < end):
            return None
        # The `-->` of a later record's own comment does not close this one.
        if _next(self.comment_starts, at, nowhere) <= end and _next(self._separated_records, at, nowhere) < end:
            return None
        return end
