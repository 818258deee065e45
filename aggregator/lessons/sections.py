"""A freely written log as a tree of sections, and what each section looks like."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import islice, pairwise

from aggregator import markdown
from aggregator.errors import UserError
from aggregator.lessons.labels import (
    ADVICE_ROLES,
    FIELD,
    TELLING_ROLES,
    Label,
    heading_label,
    label_at_start,
    names_advice,
    role_of,
)
from aggregator.lessons.log import Lesson, Log, Reason
from aggregator.lessons.tips import are_tips
from aggregator.lessons.titles import OTHER_MARKER, Title, leading_date, read_title
from aggregator.lessons.topics import names_lessons, other_text, split_tag, tags_a_lesson
from aggregator.markdown import Block

MAX_BLOCKS = 400_000
# A block costs as much to look at whatever its length, so past this many, blocks must have some length on average.
FREE_BLOCKS = 20_000
LEAST_MEAN_BLOCK = 30

# What stands in a section until it has a lesson: a short line in italics or parentheses that says so.
_ASIDE = re.compile(r"[*_(（]{1,2}[^*_].{1,120}[*_)）]")
_NONE_YET = re.compile(
    r"(?:^|[,.;:—–] ?)(?:none|nothing|empty|nothing (?:worth|to) \w+(?: down)?"
    r"|no (?:\w+ )?(?:entries|lessons|learnings|mistakes|errors|notes|patterns|corrections))"
    r"(?: here| recorded| logged)?(?: yet| so far| for now)?(?:$|[.!]| [—–-] )|^暂无",
    re.IGNORECASE,
)


@dataclass(eq=False)
class Section:
    """A heading, the blocks right under it, and the sections below it. The root has no heading."""

    log: Log
    text: str
    level: int
    start: int
    end: int = 0
    blocks: list[Block] = field(default_factory=list)
    children: list["Section"] = field(default_factory=list)
    says_it_is_empty: bool = False

    @cached_property
    def title(self) -> Title:
        return read_title(self.text)

    @cached_property
    def labels(self) -> dict[Block, Label]:
        """The label that each of its paragraphs and items opens with, where it has one."""
        texts = (block for block in self.blocks if block.kind in ("paragraph", "item", "quote"))
        return {block: label for block in texts if (label := label_at_start(self.log.lines[block.start]))}

    @property
    def role(self) -> str:
        """The role of a heading that is only a label, such as "Root Cause"."""
        role, rest = heading_label(self.text)
        return "" if rest else role

    @cached_property
    def tags(self) -> dict[Block, str]:
        """The name that each of its paragraphs and items opens with, known or not, where it has one."""
        texts = (block for block in self.blocks if block.kind in ("paragraph", "item"))
        return {block: tag for block in texts if (tag := _tag_of(self.opening(block)))}

    @cached_property
    def repeated_tag(self) -> str:
        """The tag that all of its paragraphs open with, if there are several, but for any introduction."""
        tags = [self.tags.get(block, "") for block in self.of_kind("paragraph")]
        if tags[:1] == [""] and tags_a_lesson(tags[-1]) and not (self.title.date and self.title.words):
            del tags[0]
        return tags[0] if len(tags) > 1 and len(set(tags)) == 1 and role_of(tags[0]) != FIELD else ""

    @cached_property
    def prose_lessons(self) -> str:
        """The kind of its blocks, if it has only several paragraphs or only several quotes, and each is a lesson.

        That is so under a heading such as "Key Lessons", and for separate tips under any topic.
        """
        texts = [block for block in self.blocks if block.kind not in ("rule", "fence")]
        kinds = {block.kind for block in texts}
        if self.level < 2 or len(texts) < 2 or kinds not in ({"paragraph"}, {"quote"}) or self.labels or self.children:
            return ""
        if any(self.opening(block).startswith("<") for block in texts):
            return ""
        return kinds.pop() if names_lessons(self.text) or are_tips(self.log, self.title, texts) else ""

    def of_kind(self, kind: str) -> list[Block]:
        return [block for block in self.blocks if block.kind == kind]

    def opening(self, block: Block) -> str:
        """A block's first line, less any list marker."""
        return markdown.without_marker(self.log.lines[block.start])

    def part_label(self, block: Block, recurring: frozenset[str]) -> Label | None:
        """The label that a block opens with, if it marks a part of a lesson."""
        label = self.labels.get(block)
        if label and (label.role or label.name in recurring or names_advice(label.name)):
            return label
        return None

    def is_titled_part(self, block: Block) -> bool:
        """Whether a block's bold opening, as in "**Cause 2 — the pool is small.**", is that of a part of a lesson."""
        return role_of(split_tag(markdown.without_bold(self.opening(block)[:100]))[0]) in ("cause", *ADVICE_ROLES)

    def has_telling_label(self, block: Block) -> bool:
        """Whether one of a block's first lines opens with a label such as Mistake or Rule."""
        lines = self.log.lines[block.start : min(block.end, block.start + 10)]
        return any(label and label.role in TELLING_ROLES for label in map(label_at_start, lines))

    def walk(self) -> Iterator["Section"]:
        """This section and all below it, in order."""
        yield self
        for child in self.children:
            yield from child.walk()


def _tag_of(text: str) -> str:
    """The name, the emoji or the home-made bullet that a text opens with, or ""."""
    if OTHER_MARKER.match(text):
        return "•"
    return split_tag(text)[0] or (text[0] if text and unicodedata.category(text[0]) == "So" else "")


def name_alone(text: str) -> str:
    """The words of a line that is only a name, as `**Gotchas:**`, `Testing:` and `2026-03-01` are, or ""."""
    if len(text) > 80 or text.rstrip("* ").endswith((".", "!", "?", "。")):
        return ""
    name = markdown.without_bold(text).strip(" _:：")
    return "" if re.search("[:：`]", name) else name


@lru_cache(maxsize=1)  # a file is first asked whether it is one lesson
def section_tree(log: Log, taken: tuple[Lesson, ...]) -> Section:
    """The root of the log's sections, less the lessons that are `taken`. Each of those ends the sections before it."""
    root = Section(log, "", 0, 0, len(log.lines))
    edges = [0, *(edge for lesson in taken for edge in (lesson.start, lesson.end)), len(log.lines)]
    room = min(MAX_BLOCKS, FREE_BLOCKS + sum(map(len, log.lines)) // LEAST_MEAN_BLOCK)
    for start, end in zip(edges[::2], edges[1::2], strict=True):
        if start < end:
            room -= len(log.headings_in(start, end))  # a heading costs twice what other blocks do
            blocks = list(islice(_blocks(log, start, end), max(room + 1, 0)))
            room -= len(blocks)
            if room < 0:
                what = "too many headings, paragraphs, items and rows for its size"
                raise UserError(f"{log.path} has {what}; split it, or move it out of the logs")
            _grow(root, blocks, start, end)
    for section in root.walk():
        if _says_it_is_empty(section):
            section.blocks.clear()
            section.says_it_is_empty = True
    return root


def _grow(root: Section, blocks: list[Block], start: int, end: int) -> None:
    open_sections = [root]
    if root.blocks:
        root.blocks.append(Block("rule", start - 1, start))  # so that no lesson runs on across one that is taken
    headings = {heading.at: heading for heading in root.log.headings_in(start, end)}
    for block in blocks:
        if heading := headings.get(block.start):
            while open_sections[-1].level >= heading.level:
                open_sections.pop().end = block.start
            section = Section(root.log, heading.text, heading.level, block.start, end)
            open_sections[-1].children.append(section)
            open_sections.append(section)
        elif block.kind == "heading":
            open_sections[-1].blocks.append(Block("paragraph", block.start, block.end - 1))
        else:
            open_sections[-1].blocks.append(block)


def _says_it_is_empty(section: Section) -> bool:
    if len(section.blocks) > 3:
        return False
    blocks = [block for block in section.blocks if not markdown.is_rule(section.log.lines[block.start])]
    if len(blocks) != 1 or section.title.date:
        return False
    block = blocks[0]
    line = section.log.lines[block.start].strip()
    if block.end > block.start + 1 or not _ASIDE.fullmatch(line):
        return False
    return bool(_NONE_YET.search(line.strip("*_()（）")))


def _blocks(log: Log, start: int, end: int) -> Iterator[Block]:
    for block in markdown.blocks(log.document, start, end):
        if block.kind in ("paragraph", "item") and block.end > block.start + 1:
            first, *others = pairwise([block.start, *_inner_starts(log, block), block.end])
            yield Block(block.kind, *first)
            yield from (Block("paragraph", *edges) for edges in others)
        else:
            yield block


def _inner_starts(log: Log, block: Block) -> Iterator[int]:
    """The lines at which a block's author began something new, with no blank line before it.

    A run of lines that each open with a date, or with the same tag, is a list without bullets. A label such as
    `**Learnings:**` is a block by itself.
    """
    opening = log.lines[block.start]
    is_dated = block.kind == "paragraph" and leading_date(opening)
    tag = _tag_of(opening) if block.kind == "paragraph" else split_tag(opening)[0]
    follows_name = block.kind == "paragraph" and _names_a_list(opening)
    for at in range(block.start + 1, block.end):
        line = log.lines[at]
        if is_dated and leading_date(line):
            yield at
        elif line[:1].strip() and at not in log.document.fenced:
            is_name = _names_a_list(line)
            if is_name or follows_name or (tag and _tag_of(line) == tag):
                yield at
            follows_name = is_name


def _names_a_list(line: str) -> bool:
    name = name_alone(line) if line.rstrip().endswith((":", "：", "*")) else ""
    return bool(name) and (names_lessons(name) or other_text(name) is Reason.WORK)


def recurring_labels(root: Section) -> frozenset[str]:
    """The unknown labels that three or more sections have. They mark the parts of a lesson in any language."""
    counts = Counter(name for section in root.walk() for name in {label.name for label in section.labels.values()})
    return frozenset(name for name, count in counts.items() if count >= 3)
