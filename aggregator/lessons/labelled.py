"""Finds the summary and the advice in a lesson that its author laid out freely, by its labels or without them."""

import re
from typing import NamedTuple

from aggregator.lessons.advice import find_advice
from aggregator.lessons.dates import Dated
from aggregator.lessons.field_lines import bold_label, fields_on_line, known_name, loose_field
from aggregator.lessons.fields import Body, Passage, read_body, text_of
from aggregator.lessons.labels import TELLING_ROLES, role_of
from aggregator.lessons.log import Log, Parts
from aggregator.lessons.stretches import LEAD, Stretch
from aggregator.lessons.titles import word_count
from aggregator.lessons.topics import is_lesson_tag, split_tag, without_lesson_tag
from aggregator.lessons.vocabulary import words

_TICKET = re.compile(r"\W*(?:#\d|[A-Z]+-\d|https?://)")
# A label may have a number or a topic after it, and other marks for its colon.
_AFTER_A_LABEL = re.compile(r"^([^:：|(\[]{2,19}?)(?: [|/→·] | \d+\. | ?[(\[][^)\]]{1,20}[)\]](?::| [—–-]) )")
_CALLS_FOR_ATTENTION = ("note", "tip", "warning", "caution", "important", "critical", "reminder", "feedback")
# Lengths in words.
_SHORT_PARAGRAPH = 8
_LONGEST_SETTING = 12


def first_with_role(found: list[Stretch], *roles: str) -> Passage:
    """The first passage of the first of these roles that has one. A ticket's number is no account of a problem."""
    for role in roles:
        for stretch in found:
            if stretch.role == role and not (role == "problem" and _TICKET.match(stretch.passage[0][1])):
                return stretch.passage
    return []


def first_paragraph(log: Log, passage: Passage) -> Passage:
    """The passage up to its first blank line, or further where that is only a few words or leads into more."""
    for index in range(1, min(len(passage), 40)):
        at, text = passage[index - 1]
        if passage[index][0] > at + 1 and at not in log.document.fenced:
            is_whole = word_count(text_of(passage[:index])) >= _SHORT_PARAGRAPH and not text.rstrip().endswith(":")
            if is_whole:
                return passage[:index]
    return passage


def account_of(found: list[Stretch]) -> Passage:
    """The passage that best says what went wrong."""
    return first_with_role(found, "problem", LEAD, "error", "learning", "pattern", "context", "cause", "")


def advice_in(found: list[Stretch], account: Passage) -> Passage:
    """The passage that is labelled as what to do. A Lesson is that where another passage says what went wrong."""
    others = [stretch for stretch in found if stretch.passage is not account]
    rules = [line for stretch in others if stretch.role == "rule" for line in stretch.passage]
    if _is_one_run(others, "rule"):
        return rules
    return first_with_role(others, "rule", "learning", "fix")


def _is_one_run(found: list[Stretch], role: str) -> bool:
    """Whether the role has passages, and nothing else stands between them."""
    places = [index for index, stretch in enumerate(found) if stretch.role == role]
    return bool(places) and places[-1] - places[0] == len(places) - 1


def fields_in(log: Log, start: int, end: int) -> Body:
    """The fields, such as Pattern-Key and Date, among these lines."""
    if any(map(_may_have_a_field, log.lines[start:end])):
        return read_body(log.document, start, end, log.headings_in(start, end))
    return Body({}, {})


def _may_have_a_field(line: str) -> bool:
    is_a_name = line.endswith("**") and known_name(bold_label(line))
    return bool(is_a_name or line.startswith(("|", "#")) or fields_on_line(line) or loose_field(line))


class Heads(NamedTuple):
    """What a form knows of a lesson apart from its passages."""

    id: str
    title: str
    date: Dated | None
    body: Body


def parts_from(log: Log, heads: Heads, found: list[Stretch], summary: Passage, advice: Passage) -> Parts:
    """The lesson's parts, where all that is neither summary nor advice is its details.

    Users have stored IDs that were made from the identity. So it goes by the title and the passages as they are given
    here, and whatever reads a lesson better must come after it.
    """
    error = first_with_role(found, "error")
    identity = "\n".join([heads.title, text_of(summary or advice or _rest(found, error))])
    summary, advice = find_advice(log, found, summary, advice)
    summary = _past_a_setting(found, summary)
    details = _rest(found, summary, advice, error)
    heads = heads._replace(title=title_less_label(heads.title))
    if not (summary or heads.title):
        summary = advice
    summary = [(at, without_lesson_tag(text)) for at, text in summary[:1]] + summary[1:]
    return Parts(*heads, summary=summary, advice=advice, rule=[], error=error, details=details, identity=identity)


def _past_a_setting(found: list[Stretch], summary: Passage) -> Passage:
    """A Context of a few words only says where it happened. The paragraph below it says what did."""
    context = next((each.passage for each in found if each.role == "context"), [])
    if len(context) < 2 or context[:1] != summary[:1]:
        return summary
    (at, setting), (following, _) = context[:2]
    is_apart = following > at + 1 and not setting.rstrip().endswith(":")
    return context[1:] if is_apart and word_count(setting) < _LONGEST_SETTING else summary


def _rest(found: list[Stretch], *passages: Passage) -> Passage:
    used = {line for passage in passages for line in passage}
    return [line for stretch in found for line in stretch.passage if line not in used]


def title_less_label(title: str) -> str:
    """A title less the label before it, as in "Lesson — Close the ledger first". A label alone is no title."""
    if not title:
        return ""
    tag, rest = split_tag(_AFTER_A_LABEL.sub(r"\1: ", title))
    if rest and (role_of(tag) in TELLING_ROLES or tag in _CALLS_FOR_ATTENTION):
        return rest
    return "" if is_lesson_tag(words(title)) else without_lesson_tag(title)
