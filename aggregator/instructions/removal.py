"""Takes a rule out of an instruction file's content, and leaves what stood around it well formed."""

import re
from collections.abc import Iterable
from itertools import takewhile, zip_longest

from aggregator import markdown
from aggregator.analysis.existing_rules import RULES_HEADING
from aggregator.instructions.source import Source
from aggregator.instructions.tables import aligned, is_aligned
from aggregator.instructions.tidying import IGNORE_COMMENT
from aggregator.instructions.tracking import Placed

_Lines = dict[int, bytes | None]  # new content by line, where None takes the line out
_NUMBER = re.compile(rb"(\s*)(\d+)([.)].*)", re.DOTALL)
_ENDING_COMMENT = re.compile(r"[ \t]*<!--\s*tracker:.*?-->", re.IGNORECASE)


def rule_markdown(source: Source, placed: Placed) -> str:
    """A rule as its file has it, with all that is nested under it, less its marker and its tracker comments."""
    lines = [source.document.source[at].rstrip() for at in _lines_of(source, placed)]
    lines = [bare for line in lines if (bare := _ENDING_COMMENT.sub("", line)) or not line]
    match placed.block and placed.block.kind:
        case "item":
            return "\n".join(markdown.item_lines(lines))
        case "paragraph":
            return "\n".join(line.strip() for line in lines)
    return placed.rule.text


def announced_by(source: Source, placed: Placed) -> str:
    """The list or the code that follows a paragraph which ends in a colon, and without which it says nothing."""
    if not (placed.block and placed.block.kind == "paragraph" and placed.rule.text.endswith((":", "："))):
        return ""
    below = [block for block in source.blocks if block.start >= placed.block.end]
    if below and below[0].kind == "fence":
        return "\n".join(["", *source.document.source[below[0].start : below[0].end]]).rstrip()
    items = list(takewhile(lambda block: block.kind == "item", below))
    lines = source.document.source[items[0].start : items[-1].end] if items else []
    return "\n".join(_ENDING_COMMENT.sub("", line.rstrip()) for line in lines).rstrip()


def without_rule(source: Source, placed: Placed) -> bytes:
    """The file less a rule and its comments. A heading for learned rules goes with the last of them."""
    own = _lines_of(source, placed)
    lines: _Lines = dict.fromkeys(own)
    lines |= _without_comments(source, [comment for comment in placed.comments if comment.start not in own])
    if source.document.source[own.start - 1].strip() == IGNORE_COMMENT:
        lines[own.start - 1] = None
    if placed.block and placed.block.kind == "item":
        lines |= _renumbered(source, own) | _gap_below(source, own, lines)
    elif placed.block and placed.block.kind == "row":
        lines |= _table_without(source, placed.block)
    lines |= _emptied_heading(source, lines)
    return source.with_replaced(lines | _spare_blanks(source, lines))


def without_comments(source: Source, comments: Iterable[markdown.Comment]) -> bytes:
    """The file less some tracker comments."""
    lines = _without_comments(source, comments)
    return source.with_replaced(lines | _spare_blanks(source, lines))


def _without_comments(source: Source, comments: Iterable[markdown.Comment]) -> _Lines:
    lines: _Lines = {}
    for comment in comments:
        for at in range(comment.start, comment.end):
            if source.document.lines[at].strip():
                written = re.escape(f"<!--{comment.text}-->".encode())
                lines[at] = re.sub(rb"[ \t]*" + written, b"", lines.get(at) or source.line(at))
            else:
                lines[at] = None
    return lines


def _lines_of(source: Source, placed: Placed) -> range:
    """The lines of a rule's text. An item has those of the items under it, and a lone part of a fence has its marks."""
    block, start = placed.block, placed.rule.line - 1
    if block is None:
        return range(start, start)
    if block.kind == "item":
        return range(start, next(markdown.blocks(source.document, start)).end)
    if block.kind != "fence":
        return range(start, placed.end)
    code = range(block.start + 1, block.end - 1)
    own = range(max(start, code.start), min(placed.end, code.stop))
    return own if any(at not in own and not source.is_blank(at) for at in code) else range(block.start, block.end)


def _gap_below(source: Source, item: range, gone: _Lines) -> _Lines:
    """The blank line between an item and the next, if it would come to space out the item above."""
    if source.is_blank(min(gone) - 1) or not source.is_blank(item.stop):
        return {}
    following = next(markdown.blocks(source.document, item.stop), None)
    is_next_item = following and (following.kind, following.start) == ("item", item.stop + 1)
    return {item.stop: None} if is_next_item else {}


def _renumbered(source: Source, item: range) -> _Lines:
    """The items that counted on from a numbered one, each with one less."""
    lines: _Lines = {}
    last = _NUMBER.fullmatch(source.line(item.start))
    for block in markdown.blocks(source.document, item.stop):
        this = _NUMBER.fullmatch(source.line(block.start))
        if not (last and this and this[1] == last[1] and int(this[2]) == int(last[2]) + 1):
            break
        lines[block.start] = this[1] + last[2] + this[3]
        last = this
    return lines


def _table_without(source: Source, row: markdown.Block) -> _Lines:
    """What else changes in a table that loses a row: columns that were in line narrow, and a lone header goes."""
    index = source.blocks.index(row)
    above = list(takewhile(lambda block: block.kind == "row", reversed(source.blocks[:index])))
    below = list(takewhile(lambda block: block.kind == "row", source.blocks[index + 1 :]))
    header = source.blocks[index - len(above) - 1]
    if header.kind != "header":
        return {}
    if not (above or below):
        return dict.fromkeys(range(header.start, header.end))
    written = {at: source.document.source[at] for at in range(header.start, (below or [row])[-1].end)}
    if not is_aligned(list(written.values())):
        return {}
    del written[row.start]
    return {at: line.encode() for at, line in zip(written, aligned(list(written.values())), strict=True)}


def _emptied_heading(source: Source, lines: _Lines) -> _Lines:
    headings = source.document.headings
    for heading, following in zip_longest(headings, headings[1:]):
        body = range(heading.end, following.at if following else source.line_count)
        is_last = heading.text == RULES_HEADING and not (following and following.level > heading.level)
        if is_last and min(lines) in body and all(at in lines or source.is_blank(at) for at in body):
            return dict.fromkeys(range(heading.at, heading.end))
    return {}


def _spare_blanks(source: Source, lines: _Lines) -> _Lines:
    """The blank lines that would come to stand beside another, or at the file's edge."""
    spare: _Lines = {}
    gone = {at for at, new in lines.items() if new is None}
    for at in sorted(gone):
        if at in spare or at - 1 in gone:
            continue
        start, end = at, at
        while start > 0 and source.is_blank(start - 1):
            start -= 1
        while end < source.line_count and (end in gone or source.is_blank(end)):
            end += 1
        blanks = [each for each in range(start, end) if each not in gone]
        is_inside = start > 0 and end < source.line_count and not _is_edge_of_code(source, start - 1, end)
        spare |= dict.fromkeys(blanks[1:] if is_inside else blanks)
    return spare


def _is_edge_of_code(source: Source, before: int, after: int) -> bool:
    return before in source.document.fences or after + 1 in source.document.fences.values()
