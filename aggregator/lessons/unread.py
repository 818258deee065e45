"""Says why a file with prose in it gave no lesson, and which form is nearest to what it has."""

from collections.abc import Iterator

from aggregator.lessons.log import Log
from aggregator.lessons.sections import Section, section_tree
from aggregator.lessons.titles import is_placeholder
from aggregator.markdown import Block

# Fewer characters than this are a note such as "Nothing yet". A log that is still empty also says what it is for.
_LEAST_PROSE = 60
_LONGEST_INTRODUCTION = 400

_NEAREST_FORM = {
    "row": "name its table's columns as in '| Date | What went wrong | What to do instead |'",
    "item": "write each lesson as a top-level bullet of a few words or more",
    "paragraph": "start each lesson with '- ', or put it under a heading such as '## 2026-03-01 Title'",
}


def unread_prose(log: Log) -> tuple[int, str] | None:
    """The line index at which the file's prose starts, and how to make lessons of it. None if it has no prose."""
    root = section_tree(log)
    lengths = {block: length for block in _text_blocks(root) if (length := _length(log, block))}
    introduction = _introduction(root)
    if sum(lengths.get(block, 0) for block in introduction) <= _LONGEST_INTRODUCTION:
        for block in introduction:
            lengths.pop(block, None)
    if sum(lengths.values()) < _LEAST_PROSE:
        return None
    longest = max(lengths, key=lengths.__getitem__)
    return next(iter(lengths)).start, _NEAREST_FORM.get(longest.kind, _NEAREST_FORM["paragraph"])


def _introduction(root: Section) -> list[Block]:
    """The paragraphs and quotes right under the heading that the file opens with."""
    if root.blocks or not root.children:
        return []
    return root.children[0].of_kind("paragraph") + root.children[0].of_kind("quote")


def _text_blocks(section: Section) -> Iterator[Block]:
    if section.level > 1 and section.is_about_the_log:
        return
    yield from (block for block in section.blocks if block.kind in ("paragraph", "quote", "item", "row"))
    for child in section.children:
        yield from _text_blocks(child)


def _length(log: Log, block: Block) -> int:
    """The bytes of its text, less placeholders and the lines of a legend such as `**Areas**: docs | tests | infra`."""
    lines = (line.strip("-*> ") for line in log.lines[block.start : block.end])
    prose = (line for line in lines if not is_placeholder(line) and not (":" in line[:30] and line.count(" | ") >= 2))
    return sum(len(line.encode()) for line in prose)
