"""A freely written log as a tree of sections, and what each section looks like."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice, pairwise

from aggregator import markdown
from aggregator.errors import UserError
from aggregator.lessons.labels import TELLING_ROLES, Label, heading_label, label_at_start
from aggregator.lessons.log import Log
from aggregator.lessons.titles import Title, is_placeholder, leading_date, read_title
from aggregator.lessons.vocabulary import words
from aggregator.markdown import Block

MAX_BLOCKS = 400_000
# A block costs as much to look at whatever its length, so past this many, blocks must have some length on average.
FREE_BLOCKS = 20_000
LEAST_MEAN_BLOCK = 30

# Headings of sections that explain the log, or keep something other than lessons.
_ABOUT = re.compile(
    r"(?:(?:new|blank|example|entry|lessons?|learnings?|mistake|log|file|record) ){0,2}(?:template|format)"
    r"(?: (?:for|per|of|to) .*)?|(?:\w+ ){0,2}(?:legend|definitions)|how this \w+ works"
    r"|how to (?:use|add|log|write|update|maintain|read)(?: th\w+.*| an? (?:new )?(?:lesson|entry)| lessons| entries)?"
    r"|usage|purpose|about(?: this \w+)?|instructions|(?:table of )?contents|index|toc|references|see also"
    r"|change ?log|to ?dos?|next steps|open questions|curation rules|regras de curadoria|reglas de curaci[oó]n"
    r"|skill extraction fields|模板|(?:记录|条目)?(?:格式|方式)|目录|使用说明|テンプレート|フォーマット"
)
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

    @property
    def is_about_the_log(self) -> bool:
        """Whether it is a template, a guide, an index or the like."""
        if is_placeholder(self.text):
            return True
        name = words(self.text[:80].partition("(")[0])
        return _ABOUT.fullmatch(name) is not None and not self.title.date and not self.title.numbered

    def of_kind(self, kind: str) -> list[Block]:
        return [block for block in self.blocks if block.kind == kind]

    def opening(self, block: Block) -> str:
        """A block's first line, less any list marker."""
        return markdown.without_marker(self.log.lines[block.start])

    def part_label(self, block: Block, recurring: frozenset[str]) -> Label | None:
        """The label that a block opens with, if it marks a part of a lesson."""
        label = self.labels.get(block)
        if label and (label.role or label.name in recurring):
            return label
        return None

    def has_telling_label(self, block: Block) -> bool:
        """Whether one of a block's first lines opens with a label such as Mistake or Rule."""
        lines = self.log.lines[block.start : min(block.end, block.start + 10)]
        return any(label and label.role in TELLING_ROLES for label in map(label_at_start, lines))

    def walk(self) -> Iterator["Section"]:
        """This section and all below it, in order."""
        yield self
        for child in self.children:
            yield from child.walk()


def section_tree(log: Log) -> Section:
    """The root of the log's sections."""
    root = Section(log, "", 0, 0, len(log.lines))
    open_sections = [root]
    headings = {heading.at: heading for heading in log.headings}
    for block in _blocks(log):
        if block.start in headings:
            heading = headings[block.start]
            while open_sections[-1].level >= heading.level:
                open_sections.pop().end = block.start
            section = Section(log, heading.text, heading.level, block.start, len(log.lines))
            open_sections[-1].children.append(section)
            open_sections.append(section)
        elif block.kind == "heading":
            open_sections[-1].blocks.append(Block("paragraph", block.start, block.end - 1))
        elif block.kind == "paragraph":
            open_sections[-1].blocks += _cut_at_dates(log, block)
        else:
            open_sections[-1].blocks.append(block)
    for section in root.walk():
        if _says_it_is_empty(section):
            section.blocks.clear()
    return root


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


def _blocks(log: Log) -> list[Block]:
    limit = min(MAX_BLOCKS, FREE_BLOCKS + sum(map(len, log.lines)) // LEAST_MEAN_BLOCK)
    room = limit - len(log.headings)  # a heading costs twice what other blocks do
    blocks = list(islice(markdown.blocks(log.document), max(room + 1, 0)))
    if len(blocks) > room:
        what = "too many headings, paragraphs, items and rows for its size"
        raise UserError(f"{log.path} has {what}; split it, or move it out of the logs")
    return blocks


def _cut_at_dates(log: Log, paragraph: Block) -> list[Block]:
    """A run of lines that each open with a date is a list without bullets."""
    if paragraph.end == paragraph.start + 1 or not leading_date(log.lines[paragraph.start]):
        return [paragraph]
    starts = [at for at in range(paragraph.start, paragraph.end) if leading_date(log.lines[at])]
    return [Block("paragraph", start, end) for start, end in pairwise([*starts, paragraph.end])]


def recurring_labels(root: Section) -> frozenset[str]:
    """The unknown labels that three or more sections have. They mark the parts of a lesson in any language."""
    counts = Counter(name for section in root.walk() for name in {label.name for label in section.labels.values()})
    return frozenset(name for name, count in counts.items() if count >= 3)
