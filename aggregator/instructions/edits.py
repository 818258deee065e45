"""Adds rules and tracker comments to an instruction file's content. Every byte that was there stays."""

import re
from collections.abc import Sequence
from dataclasses import replace

from aggregator import markdown
from aggregator.analysis.existing_rules import RULES_HEADING
from aggregator.errors import UserError
from aggregator.instructions.fingerprints import fingerprint
from aggregator.instructions.refusals import NeedsChoice
from aggregator.instructions.rules import placed_rules, rules_in
from aggregator.instructions.source import Source
from aggregator.instructions.tidying import IGNORE_COMMENT, is_tidy
from aggregator.instructions.trackers import read_tracker, write_tracker
from aggregator.instructions.tracking import Placed
from aggregator.markdown.lines import indentation
from aggregator.model import Tracker


def add_rule(data: bytes | None, path: str, rule: str, trackers: Sequence[Tracker], within: int | None = None) -> bytes:
    """The file with a rule, given as Markdown, as the last bullet under its heading for learned rules.

    Where it would end past the first `within` bytes, it goes under such a heading at the top.
    """
    source = editable(data, path)
    lines = tracked_bullet(rule, trackers, _marker(source))
    if heading := _rules_heading(source):
        at = _end_of_own_text(source, heading)
        if _fits(source, at, lines, within):
            return _with_block(source, path, at, lines)
    return add_section(data, path, [f"## {RULES_HEADING}", "", *lines], within)


def add_section(data: bytes | None, path: str, lines: Sequence[str], within: int | None = None) -> bytes:
    """The file with a section at its end, or near its top where it would end past the first `within` bytes."""
    source = editable(data, path)
    if within is None or _fits(source, source.line_count, lines, within):
        return _with_block(source, path, source.line_count, lines)
    at, is_heading = _top(source, within)
    lines = lines if is_heading else [*lines, "", "---"]
    if not _fits(source, at, lines, within):
        raise UserError(f"there is no room in the first {within:,} bytes of {path}, and no more is read; shorten it")
    return _with_block(source, path, at, lines)


def _fits(source: Source, at: int, lines: Sequence[str], within: int | None) -> bool:
    return within is None or source.offset(at) + len("\r\n".join(["", *lines, ""]).encode(errors="replace")) <= within


def _with_block(source: Source, path: str, at: int, lines: Sequence[str]) -> bytes:
    """The file with some lines before line `at`, and a blank one between them and any text."""
    _check_nothing_is_open(source, path, at)
    return source.with_lines(at, [*[""] * (not source.is_blank(at - 1)), *lines, *[""] * (not source.is_blank(at))])


def tracked_bullet(rule: str, trackers: Sequence[Tracker], marker: str = "-") -> list[str]:
    """The lines of a rule under its comments. Formatters want a blank line between them."""
    words = fingerprint(as_read(rule))
    comments = [write_tracker(replace(tracker, words=words)) for tracker in trackers]
    return [*comments, "" if is_tidy(rule) else IGNORE_COMMENT, *_bullet(rule, marker)]


def as_read(rule: str) -> str:
    """The text that a scan gives for a rule which is written with this Markdown."""
    rules = rules_in(Source("\n".join(_bullet(rule, "-")).encode(errors="replace")), "")
    return rules[0].text if rules else ""


def _bullet(rule: str, marker: str) -> list[str]:
    first, *rest = re.split(r"\r\n?|\n", rule.strip())
    return [f"{marker} {first}", *(line and f"  {line}" for line in rest)]


def _top(source: Source, room: int) -> tuple[int, bool]:
    """The first line at which a section can start, and whether a heading that would end it stands there."""
    blocks = source.blocks
    if blocks and blocks[0].kind == "heading" and source.document.headings[0].level == 1:
        start = blocks[0].end
    else:
        start = source.document.body_start
    start = min([start, *(block.start for block in source.generated)])
    for heading in source.document.headings:
        is_free = not source.is_generated(heading.at) and source.is_blank(heading.at - 1)
        if heading.at >= start and heading.level <= 2 and is_free and 2 * source.offset(heading.at) <= room:
            return heading.at, True
    return start, False


def add_tracker(data: bytes, line: int, tracker: Tracker, path: str = "the instruction file") -> bytes:
    """The file with a tracker comment for the rule on `line`, counted from 1. The file renders as it did."""
    source = editable(data, path)
    placed = rule_at(source, line)
    if placed is None or placed.block is None:
        raise NeedsChoice(f"line {line} of {path} holds no rule", "rule")
    block = placed.block
    if source.is_generated(block.start):
        raise NeedsChoice(f"line {line} of {path} is in a block that a tool rewrites, comments and all", "rule")
    comment = write_tracker(replace(tracker, words=fingerprint(placed.rule.text)))
    above = [each for each in placed.comments if each.end <= block.start]
    if above:
        return source.with_lines(above[-1].end, [" " * indentation(source.document.source[above[-1].start]) + comment])
    if block.kind == "item":
        return _with_item_tracked(source, block, comment)
    if block.kind == "row":
        # A line between two rows would end the table, and a longer cell would put its columns out of line.
        earlier = source.blocks[: source.blocks.index(block)]
        header = next((each for each in reversed(earlier) if each.kind != "row"), block)
        if header.kind != "header":
            return source.with_line_ending(block.start, comment)
        block = header
    return source.with_lines(block.start, [" " * indentation(source.document.source[block.start]) + comment, ""])


def rule_at(source: Source, line: int) -> Placed | None:
    """The rule that has this line, counted from 1, in its text or in its comments."""
    for placed in placed_rules(source, ""):
        if placed.rule.line <= line <= placed.end or any(each.start < line <= each.end for each in placed.comments):
            return placed
    return None


def _with_item_tracked(source: Source, item: markdown.Block, comment: str) -> bytes:
    """Inside a list, the comment is indented to be part of the item above, so that the list stays whole.

    Where that item does not end in text right above this one, formatters would move it, so it ends this one's text.
    """
    lines = source.document.source
    index = source.blocks.index(item)
    before = source.blocks[index - 1] if index else None
    own = indentation(lines[item.start])
    if not own and (before is None or (before.kind != "item" and not indentation(lines[before.start]))):
        return source.with_lines(item.start, [comment, ""])
    if before and before.kind == "item" and indentation(lines[before.start]) <= own:
        text_end = _end_of_first_paragraph(source, before)
        if text_end == item.start:
            first = lines[before.start]
            indent = len(first.removesuffix(markdown.without_marker(first)).expandtabs(4))
            return source.with_lines(item.start, [" " * indent + comment])
    return source.with_line_ending(_end_of_first_paragraph(source, item) - 1, comment)


def _end_of_first_paragraph(source: Source, item: markdown.Block) -> int:
    rest = next(markdown.blocks(source.document, item.start + 1, item.end), None)
    return rest.end if rest and (rest.kind, rest.start) == ("paragraph", item.start + 1) else item.start + 1


def editable(data: bytes | None, path: str) -> Source:
    """The content of a file that can be patched."""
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
    """The line after a section's last text, short of any subheading, generated block or `---`."""
    document = source.document
    limit = _next_break(source, heading.end)
    ends = [block.end for block in markdown.blocks(document, heading.end, limit)]
    end = max(ends, default=heading.end)
    for comment in document.comments:
        # A note under the heading stays there, and one that starts on the last line is not cut in two.
        is_note = not ends and comment.start < limit and not read_tracker(comment.text)
        if comment.start < end or is_note:
            end = max(end, comment.end)
    return end


def _next_break(source: Source, start: int) -> int:
    lines = [heading.at for heading in source.document.headings] + [block.start for block in source.generated]
    lines += [block.start for block in source.blocks if block.kind == "rule"]
    return min((at for at in lines if at >= start), default=source.line_count)


def _marker(source: Source) -> str:
    """The bullet that the file's first list has."""
    firsts = (source.document.source[block.start][:1] for block in source.blocks if block.kind == "item")
    return next((first for first in firsts if first in ("-", "*", "+")), "-")
