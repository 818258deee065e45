"""Whether one section of a freely written log looks like a lesson, or like a topic with lessons under it."""

from collections import Counter
from enum import Enum
from itertools import pairwise

from aggregator import markdown
from aggregator.lessons.labels import FIELD, TELLING_ROLES, heading_label, label_at_start
from aggregator.lessons.rows import is_table_of_lessons
from aggregator.lessons.sections import Section
from aggregator.lessons.titles import is_placeholder, leading_date, word_count
from aggregator.lessons.topics import names_lessons
from aggregator.markdown import Block

# Lengths in words.
_LONGEST_TOPIC = 4
_A_SHORT_SENTENCE = 8
_A_SENTENCE = 12
_A_PARAGRAPH = 25

_MOST_BULLETS_IN_A_LESSON = 8
_MOST_BULLETS_IN_A_STORY = 14
_BULLETS_LOOKED_AT = 200


class Shape(Enum):
    """What a heading looks like, with its weight in the vote of its level."""

    LESSON = 2
    LIKELY_LESSON = 1
    LIKELY_TOPIC = -1
    TOPIC = -2


def shape_of(section: Section, recurring: frozenset[str]) -> Shape:
    """What the section looks like by itself. `recurring` are the log's own labels, which have no known role."""
    if is_crowded(section) or section.repeated_tag or section.prose_lessons or _holds_titled_lessons(section):
        return Shape.TOPIC
    if has_parts(section):
        return Shape.LESSON
    if has_labels(section, recurring):
        return Shape.TOPIC if _labels_repeat(section, recurring) else Shape.LESSON
    if _holds_lessons(section):
        return Shape.TOPIC
    if section.children:
        return _shape_with_subheadings(section)
    if not all(_is_a_field(section, item) for item in section.of_kind("item")):
        return _shape_with_bullets(section)
    return _shape_of_prose(section)


def _holds_titled_lessons(section: Section) -> bool:
    """Whether it opens with a bold title, and many such paragraphs have advice of their own below them."""
    starts = [
        block.start
        for block in section.of_kind("paragraph")
        if word_count(markdown.bold_lead(section.opening(block))[0]) > _LONGEST_TOPIC
        and not (block in section.labels or section.is_titled_part(block))
    ]
    if len(starts) < 2 or starts[0] != section.blocks[0].start:
        return False
    spans = pairwise([*starts, section.blocks[-1].end])
    advised = sum(_has_advice_below(section, Block("paragraph", *span)) for span in spans)
    return advised * (2 if is_specific(section) else 3) > len(starts)


def _is_a_field(section: Section, item: Block) -> bool:
    """Whether a bullet is only a name and a short value, such as `Supersedes: L-002`."""
    return item in section.tags and word_count(section.opening(item)) <= _LONGEST_TOPIC


def is_crowded(section: Section) -> bool:
    """Whether it has, with its subsections, far more sentences as bullets than the account of one mistake has."""
    below = [section, *section.children]
    items = [
        (each, item)
        for each in below
        for item in each.of_kind("item")
        if item not in each.labels or not each.labels[item].role
    ]
    if len(items) <= _MOST_BULLETS_IN_A_STORY:
        return False
    roles = {child.role for child in section.children if not names_lessons(child.text)}
    roles |= {label.role for label in section.labels.values()}
    sentences = sum(word_count(each.opening(item)) >= _A_SHORT_SENTENCE for each, item in items[:_BULLETS_LOOKED_AT])
    return sentences > _MOST_BULLETS_IN_A_STORY * (3 if {"problem", "cause"} & roles else 1)


def has_parts(section: Section) -> bool:
    """Whether its subheadings are the parts of one lesson, such as Problem, Cause and Fix."""
    children = section.children
    if not children or any(child.title.date and child.title.words for child in children):
        return False
    if not is_specific(section) and all(map(_names_a_list, children)):
        return False
    roles = _roles_of_parts(children)
    return bool(TELLING_ROLES.intersection(roles)) and len(roles) * 3 >= len(children)


def _roles_of_parts(children: list[Section]) -> list[str]:
    """A heading such as "Mistake: no header" is a part only beside others, such as "Fix: add it"."""
    opened = {heading_label(child.text)[0] for child in children if not child.labels} - {""}
    if len(opened) >= 2 and len(opened) * 2 > len(children):
        return list(opened)
    return [child.role for child in children if child.role and not _holds_dated_headings(child)]


def _names_a_list(section: Section) -> bool:
    """Whether a heading such as "Mistakes" or "Patterns" stands over several things, and no prose."""
    return (section.text.lower().endswith("s") or names_lessons(section.text)) and not section.of_kind("paragraph")


def _holds_dated_headings(section: Section) -> bool:
    return any(child.title.date for child in section.children)


def has_labels(section: Section, recurring: frozenset[str]) -> bool:
    """Whether labels shape the section, as opposed to opening one bullet in many."""
    if any(map(section.has_telling_label, section.of_kind("paragraph"))):
        return True
    items = section.of_kind("item")
    known = [label.name for label in section.labels.values() if label.role]
    if known == ["description"] and names_lessons(section.text):
        return False  # it describes the project
    if section.children:
        return any(map(section.has_telling_label, items))
    roles = [section.labels[item].role if item in section.labels else "" for item in items]
    if is_specific(section) and roles[:1] == ["problem"] and not {"cause", "fix", "rule"}.isdisjoint(roles):
        return True
    count = sum(section.part_label(item, recurring) is not None for item in items)
    return count > 0 and count * 2 >= len(items)


def _labels_repeat(section: Section, recurring: frozenset[str]) -> bool:
    """Whether the labels come round again, so that one heading holds several lessons."""
    counts = Counter(label.name for block in section.labels if (label := section.part_label(block, recurring)))
    repeated = [name for name, count in counts.items() if count > 1]
    if not repeated or repeated[0] != next(iter(counts)):
        return False
    return len(repeated) > 1 or not is_specific(section)


def _holds_lessons(section: Section) -> bool:
    """Whether it has a table of lessons, or bullets that have dates or advice of their own."""
    if any(is_table_of_lessons(section.log, header) for header in section.of_kind("header")):
        return not (is_specific(section) and _prose_words(section))
    items = section.of_kind("item")
    if items and names_lessons(section.text) and not is_specific(section) and _prose_words(section) < _A_PARAGRAPH:
        return True
    dated = sum(bool(leading_date(section.opening(item))) for item in items)
    if dated * 2 > len(items):
        return True
    return len(items) > 1 and sum(_has_advice_below(section, item) for item in items) * 2 > len(items)


def _has_advice_below(section: Section, item: Block) -> bool:
    below = section.log.lines[item.start + 1 : min(item.end, item.start + 20)]
    return any(label and label.role in ("rule", "fix") for label in map(label_at_start, below))


def _shape_with_subheadings(section: Section) -> Shape:
    """A title and a paragraph are a lesson, unless a subheading has a lesson's title or labels."""
    tells_a_story = is_specific(section) and _prose_words(section) >= _A_PARAGRAPH
    if tells_a_story and not any(is_specific(child) or child.labels for child in section.children):
        return Shape.LESSON
    return Shape.TOPIC


def _shape_with_bullets(section: Section) -> Shape:
    prose = _prose_words(section)
    if is_specific(section):
        if prose >= _A_SENTENCE:
            return Shape.LESSON
        return Shape.LIKELY_TOPIC if _bullets_stand_alone(section) else Shape.LIKELY_LESSON
    if not section.title.words or len(section.of_kind("item")) > _MOST_BULLETS_IN_A_LESSON:
        return Shape.TOPIC
    return Shape.LIKELY_LESSON if prose >= _A_PARAGRAPH else Shape.LIKELY_TOPIC


def _bullets_stand_alone(section: Section) -> bool:
    """Whether they are too many for one lesson, or most have bold titles."""
    items = section.of_kind("item")
    titled = sum(bool(markdown.bold_lead(section.opening(item))[0]) for item in items)
    return len(items) > _MOST_BULLETS_IN_A_LESSON or titled * 2 > len(items)


def _shape_of_prose(section: Section) -> Shape:
    prose = _prose_words(section)
    has_code = bool(section.of_kind("fence"))
    if is_specific(section):
        says_it_all = not section.blocks and word_count(section.title.words) >= _A_SHORT_SENTENCE
        if prose or has_code or section.title.date or says_it_all:
            return Shape.LESSON
    elif not _paragraphs_stand_alone(section):
        if prose >= _A_SHORT_SENTENCE:
            return Shape.LESSON
        if prose >= _LONGEST_TOPIC or has_code:
            return Shape.LIKELY_TOPIC
    return Shape.TOPIC


def _paragraphs_stand_alone(section: Section) -> bool:
    """Whether it has several paragraphs that open with a bold title or a date, and those are most of them."""
    openings = [section.opening(block) for block in section.of_kind("paragraph")]
    titled = sum(bool(markdown.bold_lead(opening)[0] or leading_date(opening)) for opening in openings)
    return titled >= 2 and titled * 2 > len(openings)


def is_specific(section: Section) -> bool:
    """Whether the heading reads as the title of one lesson, and not as a topic or a day."""
    title = section.title
    count = word_count(title.words.partition("(")[0].replace(" and ", " "))
    if title.date or title.id:
        return count > 0
    return count > _LONGEST_TOPIC or (title.numbered and count > 2)


def _prose_words(section: Section) -> int:
    """About how many words its paragraphs and quotes have, less placeholders and lone fields."""
    count = 0
    for block in (*section.of_kind("paragraph"), *section.of_kind("quote")):
        text = " ".join(section.log.lines[block.start : block.end])
        label = section.labels.get(block)
        is_a_field = label and label.role == FIELD and block.end == block.start + 1
        if not (is_a_field or is_placeholder(text)):
            count += word_count(text)
    return count
