"""Chooses a lesson's advice among its passages. An order for next time outranks the account of one fix."""

import re
from collections.abc import Iterator
from enum import IntEnum

from aggregator import markdown
from aggregator.lessons.fields import Passage, text_of
from aggregator.lessons.labels import bare_labels, names_a_rule, names_advice
from aggregator.lessons.log import Log
from aggregator.lessons.stretches import Stretch
from aggregator.lessons.titles import word_count
from aggregator.lessons.topics import opens_an_order
from aggregator.lessons.vocabulary import words
from aggregator.prose.advice import Kind, kind_of

# What is under these is an account of what was done or seen, whatever its grammar.
_NAMES_NO_ADVICE = re.compile(
    r"resolution|handoff|metadata|context|details|trigger|when\b.*|.*\b(?:reproduc\w+|steps|command|input|prompt)\b.*"
    r"|.*\b(?:taken|tried|attempted|violated|failed|verif\w+|follow up|todo|tests?)|文脈"
)
_OBLIGES = re.compile(r"\b(?:always|never|must|should|don['’]t|do not)\b|必ず|必须|不要|べき", re.IGNORECASE)
_A_REMARK = 5  # words
_LINES_LOOKED_AT = 60


class _Rank(IntEnum):
    """How good a passage is as advice, best first."""

    RULE = 1
    GENERAL_ORDER = 2  # under Lesson or Pattern
    ORDERED_FIX = 3
    NAMED = 4  # under a label such as Tip
    OTHER_ORDER = 5
    ACTION_TAKEN = 6  # under Action or Prevention
    FACT = 7  # under Lesson
    FIX = 8
    NONE = 9


def find_advice(log: Log, found: list[Stretch], summary: Passage, advice: Passage) -> tuple[Passage, Passage]:
    """The summary and the advice, given those that the plainest labels point to."""
    own, story = _holding(found, advice), _holding(found, summary)
    if own and own.role == "rule" and not is_an_account(own.passage):
        return summary, advice
    pieces = [piece for each in found for piece in _cut_at_bare_labels(log, each)]
    if len(pieces) == 1 and not pieces[0].label:
        return summary, advice
    if story and not story.role and names_advice(story.label) and not advice:
        told = (each.passage for each in pieces if each is not story and _may_advise(each))
        return next((passage for passage in told if word_count(_text(passage)) > _A_REMARK), []), story.passage
    others = [each for each in pieces if not _opens(each, summary) and (_may_advise(each) or _opens(each, advice))]
    if best := _best(log, others):
        return next((each.passage[: len(summary)] for each in pieces if _opens(each, summary)), summary), best
    if advice:
        return summary, advice
    if story and story.role == "learning" and (pattern := _with_role(others, "pattern")):
        return summary, pattern
    # A Lesson or a Pattern stands for the summary only where nothing else tells the story.
    if story and story.role in ("learning", "pattern") and (context := _with_role(found, "context")):
        return context, story.passage
    return summary, []


def advice_of_entry(log: Log, found: list[Stretch], summary: Passage) -> Passage:
    """The best advice of an entry with an ID, under any label."""
    pieces = (piece for each in found if _may_advise(each) for piece in _cut_at_bare_labels(log, each))
    return _best(log, [each for each in pieces if _may_advise(each) and each.passage[0] not in summary])


def gives_an_order(text: str) -> bool:
    """Whether some text opens as an order does, or has a word such as "never"."""
    return opens_an_order(text) or kind_of(text).opens_with_order or _OBLIGES.search(text, 0, 300) is not None


def _best(log: Log, found: list[Stretch]) -> Passage:
    """The passage of the best rank. Below the account of a fix, a paragraph may give the order with no label."""
    ranks = list(map(_rank, found))
    best = min(ranks, default=_Rank.NONE)
    if best is _Rank.NONE:
        return []
    chosen = found[ranks.index(best)]
    if best in (_Rank.ACTION_TAKEN, _Rank.FIX):
        later = (each for stretch in found[ranks.index(best) :] for each in _later_paragraphs(log, stretch.passage))
        return next((each for each in later if _kind(each).opens_with_order), chosen.passage)
    return chosen.passage


def _rank(stretch: Stretch) -> _Rank:
    role = "rule" if stretch.role in ("", "other") and names_a_rule(stretch.label) else stretch.role
    text = _text(stretch.passage)
    match role:
        case "rule":
            return _Rank.ACTION_TAKEN if is_an_account(stretch.passage) else _Rank.RULE
        case "learning":
            return _Rank.GENERAL_ORDER if opens_an_order(text) or kind_of(text).orders else _Rank.FACT
        case "pattern" if gives_an_order(text):
            return _Rank.GENERAL_ORDER
        case "fix":
            return _Rank.ORDERED_FIX if gives_an_order(text) and not is_an_account(stretch.passage) else _Rank.FIX
        case "" if names_advice(stretch.label):
            return _Rank.NAMED
        case "" if stretch.label and opens_an_order(text) and word_count(text) >= _A_REMARK:
            return _Rank.OTHER_ORDER
    return _Rank.NONE


def _cut_at_bare_labels(log: Log, stretch: Stretch) -> list[Stretch]:
    """The stretch, and each part of it under a label of advice that is not in bold, and so cut nothing."""
    if stretch.role == "rule" or ":" not in text_of(stretch.passage[:_LINES_LOOKED_AT]).replace("：", ":"):
        return [stretch]
    pieces = [stretch._replace(passage=[])]
    for index, (at, text) in enumerate(stretch.passage):
        column = 0
        for label in bare_labels(text) if index < _LINES_LOOKED_AT and at not in log.document.fenced else ():
            is_on_a_new_line = label.start == 0 and (index > 0 or not (stretch.role or stretch.label))
            if names_a_rule(label.name) or (is_on_a_new_line and names_advice(label.name)):
                pieces[-1].passage.append((at, text[column : label.start].rstrip(" |—→")))
                pieces.append(Stretch("", [], label.name))
                column = label.end
        pieces[-1].passage.append((at, text[column:]))
    if len(pieces) == 1:
        return [stretch]
    filled = (each._replace(passage=[line for line in each.passage if line[1].strip()]) for each in pieces)
    return [each for each in filled if each.passage]


def _later_paragraphs(log: Log, passage: Passage) -> Iterator[Passage]:
    """The passage from each paragraph on, but for its first and those that a colon leads into."""
    for index, (at, text) in enumerate(passage[1:_LINES_LOOKED_AT], 1):
        is_prose = at not in log.document.fenced and text[0].isalpha()
        if is_prose and not log.lines[at - 1].strip() and not passage[index - 1][1].rstrip().endswith(":"):
            yield passage[index:]


def _may_advise(stretch: Stretch) -> bool:
    return not _NAMES_NO_ADVICE.fullmatch(words(stretch.label))


def _opens(stretch: Stretch, passage: Passage) -> bool:
    return bool(passage) and stretch.passage[0][0] == passage[0][0] and passage[0][1].startswith(stretch.passage[0][1])


def _holding(found: list[Stretch], passage: Passage) -> Stretch | None:
    return next((each for each in found if _opens(each, passage)), None)


def _with_role(found: list[Stretch], role: str) -> Passage:
    return next((each.passage for each in found if each.role == role), [])


def _text(passage: Passage) -> str:
    """The start of its first paragraph."""
    lines = [line for index, line in enumerate(passage[:3]) if line[0] <= passage[0][0] + index]
    return markdown.without_marker(text_of(lines))


def _kind(passage: Passage) -> Kind:
    return kind_of(_text(passage))


def is_an_account(passage: Passage) -> bool:
    """Whether some advice only tells what was done."""
    kind = _kind(passage)
    return kind.tells_of_a_fix and not kind.orders
