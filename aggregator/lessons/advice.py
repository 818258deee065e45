"""Finds a lesson's advice where it is under no label that always means advice, such as Pattern or Instruction."""

import re

from aggregator import markdown
from aggregator.lessons.fields import Passage, text_of
from aggregator.lessons.labels import names_advice
from aggregator.lessons.stretches import Stretch
from aggregator.lessons.titles import word_count
from aggregator.lessons.topics import opens_an_order, split_tag
from aggregator.lessons.vocabulary import words

# What is under these is an account of what was done or seen, whatever its grammar.
_NAMES_NO_ADVICE = re.compile(
    r"resolution|handoff|metadata|context|details|trigger|when\b.*|.*\b(?:reproduc\w+|steps|command|input|prompt)\b.*"
    r"|.*\b(?:taken|tried|attempted|violated|failed)"
)
_A_REMARK = 5  # words
_OBLIGES = re.compile(r"\b(?:always|never|must|should|don['’]t|do not)\b|必ず|必须|不要|べき", re.IGNORECASE)


def find_advice(found: list[Stretch], summary: Passage, advice: Passage) -> tuple[Passage, Passage]:
    """The summary and the advice, given those that the plainest labels point to."""
    if len(found) == 1 and len(found[0].passage) == 1 and not found[0].label:
        return summary, advice
    own = _holding(found, advice)
    if advice and not (own and own.role == "learning" and not _gives_an_order(advice)):
        return summary, advice
    story = _holding(found, summary)
    others = [each for each in found if each is not story and not _NAMES_NO_ADVICE.fullmatch(words(each.label))]
    if story and not story.role and names_advice(story.label):
        return next((each.passage for each in others if word_count(_text(each.passage)) > _A_REMARK), []), story.passage
    if named := next((each for each in others if not each.role and names_advice(each.label)), None):
        return summary, named.passage
    patterns = [each.passage for each in others if each.role == "pattern"]
    unnamed = [each.passage for each in others if each.label and not each.role and opens_an_order(_text(each.passage))]
    if order := next(filter(_gives_an_order, [*patterns, *unnamed]), None):
        return summary, order
    if advice:
        return summary, advice
    if patterns and story and story.role == "learning":
        return summary, patterns[0]
    # A Lesson or a Pattern stands for the summary only where nothing else tells the story.
    context = next((each.passage for each in found if each.role == "context"), None)
    if context and story and story.role in ("learning", "pattern"):
        return context, story.passage
    return summary, _after_bare_label(found)


def advice_of_entry(found: list[Stretch], summary: Passage) -> Passage:
    """The advice of an entry that has none of the standard sections for it."""
    others = [each for each in found if not _NAMES_NO_ADVICE.fullmatch(words(each.label))]
    others = [each for each in others if each.passage[0] not in summary]
    for role in ("rule", "fix", "learning"):
        if labelled := next((each for each in others if each.role == role), None):
            return find_advice(others, [], labelled.passage)[1]
    return find_advice(others, [], [])[1]


def _holding(found: list[Stretch], passage: Passage) -> Stretch | None:
    return next((each for each in found if passage and each.passage[0] == passage[0]), None)


def _text(passage: Passage) -> str:
    return markdown.without_marker(text_of(passage[:3]))


def _gives_an_order(passage: Passage) -> bool:
    text = _text(passage)
    return opens_an_order(text) or _OBLIGES.search(text[:300]) is not None


def _after_bare_label(found: list[Stretch]) -> Passage:
    """The rest of a line that opens with a label of advice which is not in bold, and so cut nothing."""
    for at, text in (line for stretch in found for line in stretch.passage[1:20]):
        tag, rest = split_tag(markdown.without_marker(text))
        if rest and names_advice(tag):
            return [(at, rest)]
    return []
