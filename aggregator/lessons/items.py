"""The lessons among the bullets and paragraphs under one topic."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from aggregator import markdown
from aggregator.lessons.dates import Dated
from aggregator.lessons.formats import LIST
from aggregator.lessons.labels import ADVICE_ROLES, FIELD, TELLING_ROLES, Label, label_at_start, labels_amid
from aggregator.lessons.lists import is_a_list, lists_in
from aggregator.lessons.log import NOTES, Above, Aside, Lesson, Log, Reason
from aggregator.lessons.sections import Section
from aggregator.lessons.titles import (
    is_placeholder,
    leading_date,
    read_title,
    trailing_date,
    without_leading_date,
    word_count,
)
from aggregator.lessons.topics import (
    is_lesson_tag,
    names_lessons,
    other_text,
    reports_checks,
    reports_work,
    split_tag,
    tags_a_lesson,
)
from aggregator.markdown import Block
from aggregator.prose.advice import kind_of

_FEWEST_WORDS = 3
_BACKGROUND = ("project", "description", "stack", "tech stack")
_LINK = re.compile(r"\**\[[^\]]*+\]\([^)]*+\)\**(?:$|\s*[:—–(-])|\[\[[^\]]*+\]\]|`?[\w./-]++(?<=\.md)`?\s[—–-]\s")
_TO_DO = re.compile(
    r"\[ \]|\[[^\]]*+\]$|(?:none|nothing) yet"
    r"|(?:none|n/a|nothing (?:new|notable)|no new \w+)(?:\W*$|\s[—–(-]|[,;.]|(?: \w+){1,4}\W*$)",
    re.IGNORECASE,
)
# A ticket, and what became of it.
_TICKET = re.compile(
    r"(?:\[x\] )?\W{0,3}(?:[A-Z]{2,10}-|#)\d+\b.{0,200}"
    r"\b(?:done|processed|reviewed|closed|merged|skipped|extracted|nothing \w+"
    r"|(?:no|\d+) (?:new )?(?:learnings?|lessons?))(?: on)?[\W\d]*$"
)
_FOLLOW_UP = re.compile(
    r"\W*(?:(?:\w+ ){0,2}(?:again|recurr\w+|reproduced|seen|happened|fixed|resolved|promoted|verified|confirmed)"
    r"|same|still|update[d:]|reopened|applied|(?:second|third|another) (?:time|occurrence))\b|更新|复发|复现|再次",
    re.IGNORECASE,
)


@dataclass
class _Run:
    """The blocks of one lesson so far."""

    first: Block
    end: int
    date: Dated | None
    labels: set[str] = field(default_factory=set)
    has_advice: bool = False


def cut_items(section: Section, above: Above, recurring: frozenset[str]) -> Iterator[Lesson | Aside]:
    """Each item with what hangs under it, or else each item under a bullet or a label that is only a topic."""
    # Among paragraphs such as Mistake and Rule, a label such as Lessons is one more part of a lesson.
    has_parts = any(label.role in ("problem", *ADVICE_ROLES) for label in section.labels.values())
    is_one_run = has_parts and not (above.unwanted or section.of_kind("item"))
    for part in [section] if is_one_run else lists_in(section):
        if part is section or not part.text:
            grouper = _Grouper(part, above, recurring)
            yield from (_judged(run, part.log, above) for run in grouper.runs())
            above = above._replace(date=grouper.date)
            continue
        within = _under(part, above)
        end = part.blocks[-1].end if part.blocks and within.unwanted else part.start + 1
        yield Aside(part.start, end, within.unwanted or Reason.TOPIC)
        if within.unwanted in (None, Reason.NO_TOPIC, *NOTES):
            yield from cut_items(part, within, recurring)


def is_appended_lesson(lines: list[str], at: int) -> bool:
    """Whether a line at the end of a lesson starts another, and is no note of how that one went on."""
    text = markdown.without_marker(lines[at])
    if lines[at][:1].isspace() or not _is_marked_as_new(text):
        return False
    above = next((line for line in reversed(lines[max(at - 3, 0) : at]) if line.strip()), "")
    is_introduced = above.startswith("#") or above.rstrip("* ").endswith((":", "："))
    if is_introduced or _is_marked_as_new(markdown.without_marker(above)):
        return False
    text = without_leading_date(text)
    return word_count(text) > _FEWEST_WORDS and not is_follow_up(text)


def _is_marked_as_new(text: str) -> bool:
    """Whether it has a date before it, a date after an order, or a tag such as `[LEARN]`."""
    if text.startswith("[") and tags_a_lesson(split_tag(text)[0]):
        return True
    return bool(leading_date(text) or (trailing_date(text) and not label_at_start(text) and kind_of(text).orders))


def is_follow_up(text: str) -> bool:
    """Whether a note opens with words such as "seen again" or "fixed"."""
    return _FOLLOW_UP.match(text) is not None


def plain_items(section: Section, date: Dated | None, recurring: frozenset[str]) -> Iterator[Lesson]:
    """Each item with what hangs under it, whether it is a lesson, a topic or a note."""
    for run in _Grouper(section, Above(date), recurring).runs():
        yield Lesson(section.log, LIST, run.first.start, run.end, run.date)


def _under(topic: Section, above: Above) -> Above:
    above = above._replace(heading=topic.title.words or above.heading)
    if names_lessons(topic.text):
        return above._replace(unwanted=None, listed=True)
    if (reason := other_text(topic.text)) and not above.listed:
        return above._replace(unwanted=reason)
    return above._replace(date=topic.title.date or above.date)


def _judged(run: _Run, log: Log, above: Above) -> Lesson | Aside:
    start = run.first.start
    if reason := _why_no_lesson(log.lines[start : min(run.end, start + 20)], above):
        return Aside(start, run.end, reason)
    opening = without_leading_date(markdown.without_marker(log.lines[start]))
    tag, rest = split_tag(opening)
    heading = opening.removesuffix(rest).strip("*_[]:：—–- ") if rest and is_lesson_tag(tag) else above.heading
    return above._replace(date=run.date, heading=heading).lesson(log, LIST, start, run.end)


def _why_no_lesson(lines: list[str], above: Above) -> Reason | None:
    written = markdown.without_marker(lines[0]).strip()
    opening = without_leading_date(written)
    tag, rest = split_tag(opening)
    if _LINK.match(opening):
        return Reason.INDEX
    if (tag and other_text(tag) is Reason.WORK) or (len(lines) == 1 and reports_checks(opening)):
        return Reason.WORK
    if all(split_tag(markdown.without_marker(line))[0] in _BACKGROUND for line in lines):
        return Reason.PREFERENCES
    if _TICKET.match(opening) and len(lines) == 1:
        return Reason.LEDGER
    is_empty = _TO_DO.match(written) or (tags_a_lesson(tag) and _TO_DO.match(rest) and len(lines) == 1)
    if is_empty or is_placeholder(written) or not _says_something(lines):
        return above.unwanted or Reason.TO_DO
    if tags_a_lesson(tag):
        return None
    if above.unwanted and not _is_plainly_a_lesson(lines, above, is_dated=opening != written):
        return above.unwanted
    if not above.listed and reports_work(" ".join([opening, *lines[1:]])):
        return Reason.WORK
    return None


def _is_plainly_a_lesson(lines: list[str], above: Above, *, is_dated: bool) -> bool:
    """Whether an item among other notes is a lesson. Notes on the work have dates and fixes too."""
    roles = {label.role for line in lines for label in (label_at_start(line), *labels_amid(line, 0)) if label}
    if above.unwanted is Reason.WORK:
        return "rule" in roles or "learning" in roles
    if above.unwanted is Reason.PREFERENCES:
        return "root cause" in lines[0].lower() or ("problem" in roles and "rule" in roles)
    return is_dated or not roles.isdisjoint(ADVICE_ROLES)


def _says_something(lines: list[str]) -> bool:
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


class _Grouper:
    def __init__(self, section: Section, above: Above, recurring: frozenset[str]) -> None:
        self.section = section
        self.date = above.date
        self.among_notes = above.unwanted in NOTES
        is_listed_prose = above.listed and is_a_list(section) and not section.of_kind("item")
        self.takes_prose = is_listed_prose or bool(section.prose_lessons)
        self.prose = section.prose_lessons or "paragraph"  # the kind of block that then starts a lesson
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
        if block.kind in ("rule", "header", "row") or self._starts_another(run, block):
            return False
        if label:
            return self._label_goes_on(run, block, label)
        if block.kind in ("fence", "quote"):
            return True
        if run.first.kind == "paragraph":
            return block.kind == "item" or not self._opens_with_title(block) or self._is_a_part(run, block)
        follows_at_once = block.kind == "item" and block.start == run.end
        return follows_at_once and self._is_numbered(run.first) and not self._is_numbered(block)

    def _is_a_part(self, run: _Run, block: Block) -> bool:
        return self.section.is_titled_part(block) and not self.section.is_titled_part(run.first)

    def _label_goes_on(self, run: _Run, block: Block, label: Label) -> bool:
        if label.name in run.labels or (run.labels == {"pattern"} and label.name == "gotcha"):
            return False
        if label.role in ("problem", "context") or label.name == "date":
            return run.first.kind != block.kind or (bool(run.labels) and not run.has_advice)
        is_aside = label.role not in (*TELLING_ROLES, FIELD)
        return bool(run.labels) or block.kind != "item" or not is_aside

    def _starts_another(self, run: _Run, block: Block) -> bool:
        if self.among_notes:
            is_note = block.kind == "item" and not self.section.part_label(block, self.recurring)
            return is_note or tags_a_lesson(self.section.tags.get(block, ""))
        if self.takes_prose:
            return block.kind == self.prose and block not in self.section.labels
        return self._is_tagged(block) and self._is_tagged(run.first)

    def _is_tagged(self, block: Block) -> bool:
        """Whether a paragraph opens with the tag that they all have, or with one such as `[LEARN]` that is no label."""
        tag = self.section.tags.get(block, "") if block.kind == "paragraph" else ""
        if tag and tag == self.section.repeated_tag:
            return True
        return tags_a_lesson(tag) and not self.section.part_label(block, self.recurring)

    def _is_numbered(self, block: Block) -> bool:
        return self.section.log.lines[block.start].lstrip()[:1].isdigit()

    def _starts_lesson(self, block: Block, label: Label | None) -> bool:
        if self.takes_prose and block.kind == self.prose:
            return True
        if block.kind != "paragraph":
            return block.kind == "item"
        if self._is_tagged(block):
            return True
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
