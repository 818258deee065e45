"""The lists in a section that stand under a label or a bullet, as they might under a heading."""

from itertools import islice, takewhile
from typing import NamedTuple

from aggregator import markdown
from aggregator.lessons.labels import role_of
from aggregator.lessons.sections import FREE_BLOCKS, Section, name_alone
from aggregator.lessons.tips import TIPS_LOOKED_AT, are_tips
from aggregator.lessons.titles import read_title, word_count
from aggregator.lessons.topics import names_lessons, opens_an_order, other_text
from aggregator.markdown import Block

# Lengths in words.
_LONGEST_TOPIC = 3
_LONGEST_TOPIC_WITH_A_COLON = 5
_SHORTEST_LESSON = 5

# A list is a section at a level below that of any heading.
_LOWEST_HEADING = 6
_LOWEST_LIST = 10


class _Head(NamedTuple):
    name: str
    nested: list[Block]


def lists_in(section: Section) -> list[Section]:
    """The section's blocks in runs, each as a section whose text is its label. A run under no label has no text."""
    found = [_list_in(section, "", [])]
    for index, block in enumerate(section.blocks):
        if head := _head(section, block) or _head_of_tips(section, index):
            found.append(_list_in(section, head.name, head.nested, block.start))
            if head.nested:
                found.append(_list_in(section, "", []))
            continue
        if found[-1].text and _ends_list(section, block, found[-1]):
            found.append(_list_in(section, "", []))
        found[-1].blocks.append(block)
    return [section] if len(found) == 1 else [each for each in found if each.blocks or each.text]


def is_a_list(section: Section) -> bool:
    """Whether it came from `lists_in`, and has no heading."""
    return section.level > _LOWEST_HEADING


def _list_in(section: Section, text: str, blocks: list[Block], start: int = 0) -> Section:
    return Section(section.log, text, max(section.level, _LOWEST_HEADING) + 1, start, blocks=blocks)


def _head(section: Section, block: Block) -> _Head | None:
    """The name in a block that is only a topic, with the blocks that are nested in it."""
    if block.kind not in ("paragraph", "item") or section.level >= _LOWEST_LIST:
        return None
    name = name_alone(section.opening(block))
    if not name:
        return None
    is_known = names_lessons(name) or other_text(name) is not None
    if block.end == block.start + 1:
        return _Head(name, []) if is_known else None
    if block.kind == "paragraph":
        return None
    nested = list(islice(markdown.blocks(section.log.document, block.start + 1, block.end), FREE_BLOCKS))
    return _Head(name, nested) if is_known or _is_a_topic(_list_in(section, name, nested, block.start)) else None


def _head_of_tips(section: Section, index: int) -> _Head | None:
    """The name in a bold line that stands over a list of separate tips."""
    block = section.blocks[index]
    if block.kind != "paragraph" or block.end > block.start + 1 or section.level >= _LOWEST_LIST:
        return None
    opening = section.opening(block)
    name = name_alone(opening) if opening.startswith("**") and opening.rstrip(": ").endswith("**") else ""
    if not name or role_of(name):
        return None
    items = list(takewhile(lambda each: each.kind == "item", section.blocks[index + 1 : index + 1 + TIPS_LOOKED_AT]))
    return _Head(name, []) if are_tips(section.log, read_title(name), items) else None


def _is_a_topic(below: Section) -> bool:
    """Whether a bullet's few words are a topic over several lessons, and not a lesson with its details."""
    title = read_title(below.text).words
    has_colon = below.log.lines[below.start].rstrip("* ").endswith(":")
    longest = _LONGEST_TOPIC_WITH_A_COLON if has_colon else _LONGEST_TOPIC
    if opens_an_order(title) or role_of(title):
        return False
    if word_count(title.replace(" and ", " ")) > longest:
        return are_tips(below.log, below.title, below.blocks)
    items = below.of_kind("item")
    if len(items) < len(below.blocks) or any(below.part_label(item, frozenset()) for item in items):
        return False
    told = [item for item in items if item.end > item.start + 1 or word_count(below.opening(item)) >= _SHORTEST_LESSON]
    return len(told) > 1 and len(told) * 2 > len(items)


def _ends_list(section: Section, block: Block, open_list: Section) -> bool:
    """A list ends at a rule, at a label of other text, or at a paragraph unless it is one of plain paragraphs."""
    tag = section.tags.get(block, "")
    if block.kind == "rule" or (tag and other_text(tag)):
        return True
    last = open_list.blocks[-1:]
    return block.kind == "paragraph" and bool(last) and (last[0].kind != "paragraph" or bool(tag))
