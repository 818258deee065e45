"""Adds rules and tracker comments to an instruction file's content. Every byte that was there stays."""

import re
from collections.abc import Sequence
from itertools import takewhile

from aggregator import markdown
from aggregator.errors import UserError
from aggregator.instructions.rules import RULE_KINDS
from aggregator.instructions.source import Source
from aggregator.instructions.trackers import read_tracker, write_tracker
from aggregator.markdown.lines import indentation
from aggregator.model import Tracker

RULES_HEADING = "Learned Rules"
_WRITE_ANEW = "give --rule to write the rule anew"


def add_rule(data: bytes | None, path: str, rule: str, tracker: Tracker) -> bytes:
    """The file with a rule, given as Markdown, as the last bullet under its heading for learned rules."""
    source = _editable(data, path)
    heading = _rules_heading(source)
    if heading is None:
        bullet = _bullet(rule, "-")
        return add_section(data, path, [f"## {RULES_HEADING}", "", write_tracker(tracker), *bullet])
    at = _end_of_own_text(source, heading)
    _check_nothing_is_open(source, path, at)
    # With a blank line on each side, the comment cannot pass to another rule when its own is deleted.
    lines = ["", write_tracker(tracker), *_bullet(rule, _marker_before(source, at))]
    if not source.is_blank(at):
        lines.append("")
    return source.with_lines(at, lines)


def add_section(data: bytes | None, path: str, lines: Sequence[str]) -> bytes:
    """The file with these lines at its end, after a blank one."""
    source = _editable(data, path)
    end = source.line_count
    _check_nothing_is_open(source, path, end)
    if not source.is_blank(end - 1):
        lines = ["", *lines]
    return source.with_lines(end, lines)


def add_tracker(data: bytes, line: int, tracker: Tracker, path: str = "the instruction file") -> bytes:
    """The file with a tracker comment for the rule on `line`, counted from 1. The file renders as it did."""
    source = _editable(data, path)
    block = next((each for each in source.blocks if each.start < line <= each.end), None)
    if block is None or block.kind not in RULE_KINDS:
        raise UserError(f"line {line} of {path} holds no rule; {_WRITE_ANEW}")
    if source.is_generated(block.start):
        raise UserError(f"line {line} of {path} is in a block that a tool rewrites, comments and all; {_WRITE_ANEW}")
    comment = write_tracker(tracker)
    if block.kind == "row":
        return source.with_last_cell_ending(block.start, comment)  # a line between two rows would end the table
    return source.with_lines(block.start, [" " * _comment_indent(source, block) + comment])


def _editable(data: bytes | None, path: str) -> Source:
    source = Source(data or b"")
    if source.is_utf16:
        raise UserError(f"no patch can be made for {path}, which is not UTF-8; save it as UTF-8")
    return source


def _check_nothing_is_open(source: Source, path: str, before: int) -> None:
    """What follows a fence or a comment that was left open is no rule to an agent."""
    for at in source.document.unclosed:
        if at < before:
            raise UserError(f"{path}:{at + 1} opens a code block or a comment that is never closed; close it")


def _rules_heading(source: Source) -> markdown.Heading | None:
    for heading in source.document.headings:
        words = re.findall(r"[^\W\d_]+", heading.text.lower())
        if words[:2] == RULES_HEADING.lower().split() and not source.is_generated(heading.at):
            return heading
    return None


def _end_of_own_text(source: Source, heading: markdown.Heading) -> int:
    """The line after a section's last text, short of any subheading, generated block or closing `---`."""
    document = source.document
    limit = _next_heading_or_generated_block(source, heading.end)
    ends = [block.end for block in markdown.blocks(document, heading.end, limit) if block.kind != "rule"]
    end = max(ends, default=heading.end)
    for comment in document.comments:
        # A note under the heading stays there, and one that starts on the last line is not cut in two.
        is_note = not ends and comment.start < limit and not read_tracker(comment.text)
        if comment.start < end or is_note:
            end = max(end, comment.end)
    return end


def _next_heading_or_generated_block(source: Source, start: int) -> int:
    lines = [heading.at for heading in source.document.headings] + [block.start for block in source.generated]
    return min((at for at in lines if at >= start), default=source.line_count)


def _marker_before(source: Source, at: int) -> str:
    """The bullet that the file last used before this line."""
    for block in reversed(source.blocks):
        first = source.document.source[block.start][:1]
        if block.kind == "item" and block.start < at and first in ("-", "*", "+"):
            return first
    return "-"


def _bullet(rule: str, marker: str) -> list[str]:
    first, *rest = re.split(r"\r\n?|\n", rule.strip())
    return [f"{marker} {first}", *(line and f"  {line}" for line in rest)]


def _comment_indent(source: Source, block: markdown.Block) -> int:
    """Between two items of a list, the comment is indented to be part of the first, so that the list stays whole."""
    lines = source.document.source
    own = indentation(lines[block.start])
    if block.kind != "item":
        return own
    for earlier in reversed(list(takewhile(block.__ne__, source.blocks))):
        line = lines[earlier.start]
        if indentation(line) > own + 1:
            continue
        if earlier.kind == "item" and indentation(line) >= own - 1:
            return len(line.removesuffix(markdown.without_marker(line)).expandtabs(4))
        break
    return own
