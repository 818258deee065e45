"""The lessons among the bullets and paragraphs under one topic."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from aggregator import markdown
from aggregator.lessons.dates import Dated
from aggregator.lessons.labels import FIELD, TELLING_ROLES, Label, label_at_start, labels_amid
from aggregator.lessons.log import Lesson
from aggregator.lessons.sections import Section
from aggregator.lessons.titles import is_placeholder, leading_date, read_title, word_count
from aggregator.markdown import Block

_FEWEST_WORDS = 3
_LINK_OR_TO_DO = re.compile(r"\[ \]|\**\[[^\]]*+\]\([^)]*+\)\**(?:$|\s*[:—–-])|\[[^\]]*+\]$|(?:none|nothing) yet", re.I)


@dataclass
class _Run:
    """The blocks of one lesson so far."""

    first: Block
    end: int
    date: Dated | None
    labels: set[str] = field(default_factory=set)
    has_advice: bool = False


def item_lessons(section: Section, date: Dated | None, recurring: frozenset[str], *, wanted: bool) -> Iterator[Lesson]:
    """Each top-level item, with what hangs under it. Where plain items are not `wanted`, only those with advice."""
    for run in _Grouper(section, date, recurring).runs():
        lines = section.log.lines[run.first.start : min(run.end, run.first.start + 20)]
        if _says_something(lines) and (wanted or _has_advice(lines)):
            yield Lesson(section.log, "list", run.first.start, run.end, run.date)


def _says_something(lines: list[str]) -> bool:
    opening = markdown.without_marker(lines[0]).strip()
    if is_placeholder(opening) or _LINK_OR_TO_DO.match(opening):
        return False
    count = 0
    for line in lines:
        label = label_at_start(line)
        if label is None:
            count += word_count(markdown.without_marker(line))
        elif label.role != FIELD and not _is_legend(line):
            count += word_count(line[label.end :])
        if count >= _FEWEST_WORDS:
            return True
    return False


def _is_legend(line: str) -> bool:
    return line.count(" | ") >= 2


def _has_advice(lines: list[str]) -> bool:
    labels = [label for line in lines for label in (label_at_start(line), *labels_amid(line, 0)) if label]
    return any(label.role in ("rule", "fix") for label in labels)


class _Grouper:
    def __init__(self, section: Section, date: Dated | None, recurring: frozenset[str]) -> None:
        self.section = section
        self.date = date
        self.recurring = recurring
        self.run: _Run | None = None

    def runs(self) -> list[_Run]:
        runs = []
        for block in self.section.blocks:
            label = self.section.part_label(block, self.recurring)
            if self.run and self._goes_on(self.run, block, label):
                self.run.end = block.end
            elif self._starts_lesson(block, label):
                self.run = _Run(block, block.end, self.date)
                runs.append(self.run)
            else:
                self.run = None
                self._note_date(block)
            if self.run and label:
                self.run.labels.add(label.name)
                self.run.has_advice = self.run.has_advice or label.role == "rule"
        return runs

    def _goes_on(self, run: _Run, block: Block, label: Label | None) -> bool:
        """Whether a block that is not indented under the lesson still belongs to it."""
        if block.kind in ("rule", "header", "row"):
            return False
        if label:
            return self._label_goes_on(run, block, label)
        if block.kind in ("fence", "quote"):
            return True
        if run.first.kind == "paragraph":
            return block.kind == "item" or not self._opens_with_title(block)
        follows_at_once = block.kind == "item" and block.start == run.end
        return follows_at_once and self._is_numbered(run.first) and not self._is_numbered(block)

    def _label_goes_on(self, run: _Run, block: Block, label: Label) -> bool:
        if label.name in run.labels:
            return False
        if label.role in ("problem", "context") or label.name == "date":
            return run.first.kind != block.kind or (bool(run.labels) and not run.has_advice)
        is_aside = label.role not in (*TELLING_ROLES, FIELD)
        return bool(run.labels) or block.kind != "item" or not is_aside

    def _is_numbered(self, block: Block) -> bool:
        return self.section.log.lines[block.start].lstrip()[:1].isdigit()

    def _starts_lesson(self, block: Block, label: Label | None) -> bool:
        if block.kind != "paragraph":
            return block.kind == "item"
        if label:
            return label.role == "context" or self.section.has_telling_label(block)
        return self._opens_with_title(block) and not self._is_topic(block)

    def _opens_with_title(self, block: Block) -> bool:
        """Whether a paragraph opens with a date or with bold words that are more than a label."""
        opening = self.section.opening(block)
        if leading_date(opening):
            # A standard file's dated lines are pointed out instead, so that they get a heading and an ID.
            return opening.startswith("**") or not self.section.log.kind
        return bool(markdown.bold_lead(opening)[0]) and block not in self.section.labels

    def _is_topic(self, block: Block) -> bool:
        """Whether a paragraph is only a date or a few bold words, which stand over a list as a heading would."""
        if block.end > block.start + 1:
            return False
        return word_count(read_title(self.section.opening(block)[:300]).words) <= _FEWEST_WORDS

    def _note_date(self, block: Block) -> None:
        if block.kind == "paragraph":
            self.date = leading_date(self.section.opening(block)) or self.date
