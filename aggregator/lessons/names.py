"""What a file's name, folder and title say about it."""

import re

from aggregator.lessons.dates import find_date
from aggregator.lessons.log import Log
from aggregator.lessons.vocabulary import words
from aggregator.markdown.front_matter import front_matter

# Whole names of files that are about a log, or made from one, or meant for something else.
_OTHER_NAME = re.compile(
    r"(?:\d+ )?(?:readme(?: \w{2,4}){0,2}|index|toc|contents|change ?log|changes|history|release notes|templates?"
    r"|examples?|guide|guidelines|how ?to.{0,20}|usage|about|format|schema|contributing|licen[cs]e|todo|plan|roadmap"
    r"|agents|claude|gemini|skill|memory|instructions|summary|overview|digest|roll ?up|quick reference"
    r"|(?:\w+ )?critical patterns|common (?:solutions|patterns)|required reading)"
)
# The same, by how a short name or a title ends.
_OTHER_ENDING = re.compile(r"(?:\w+ ){0,3}(?:templates?|guide|index|change ?log|readme|roll ?up|digest)")
_GUIDE_TITLE = re.compile(r"how to (?:log|use th\w+|record|capture|add (?:an? )?(?:lesson|learning|entry))\b.*")
_LOG_NAME = re.compile(r"\b(?:lessons|learnings|mistakes|napkin|journal|gotchas|corrections|errors|notes)\b")
_AROUND_A_LOG_NAME = re.compile(r"\b(?:\d+|archived?|old|learned|learnt|log)\b")
_OTHER_MEMORY_TYPES = ("user", "project", "reference")


def is_not_a_log(log: Log) -> bool:
    """Whether the file is a README, index, changelog, template, guide or roll-up, or a memory that is no feedback."""
    name = words(log.stem)
    if _OTHER_NAME.fullmatch(name) or "templates" in log.folders[-1:]:
        return True
    values = front_matter_values(log)
    memory_type = values.get("type", "")
    if memory_type == "feedback":
        return False
    if memory_type in _OTHER_MEMORY_TYPES:
        return True
    if log.folders[-2:] == [".claude", "memory"]:
        return not has_log_name(log)
    is_dated = find_date(" ".join([log.stem, *values.values()])[:2000]) is not None
    return not is_dated and not log.kind and _is_named_as_a_guide(name, words(title_of(log)))


def _is_named_as_a_guide(name: str, title: str) -> bool:
    if _OTHER_ENDING.fullmatch(name):
        return True
    if _LOG_NAME.fullmatch(name):
        return False
    return bool(_OTHER_ENDING.fullmatch(title) or _GUIDE_TITLE.fullmatch(title))


def has_log_name(log: Log) -> bool:
    """Whether the file's name or folder is one that a collection of lessons has."""
    name = " ".join(_AROUND_A_LOG_NAME.sub("", words(log.stem)).split())
    return ".jules" in log.folders or bool(log.kind) or _LOG_NAME.fullmatch(name) is not None


def has_log_title(log: Log) -> bool:
    """Whether the title is one that a collection of lessons has."""
    return _LOG_NAME.search(words(title_of(log))) is not None


def title_of(log: Log) -> str:
    """The text of the first heading, if that is at level 1."""
    first = log.headings[:1]
    return first[0].text if first and first[0].level == 1 else ""


def front_matter_values(log: Log) -> dict[str, str]:
    """The front matter by name, with a list's items on lines of their own."""
    return {words(value.name): "\n".join(value.items) for value in reversed(front_matter(log.document))}
