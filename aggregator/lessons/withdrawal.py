"""Advice that its author has taken back: struck out, tagged as superseded, or replaced by another entry."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from aggregator import markdown
from aggregator.lessons import values
from aggregator.lessons.log import Lesson, Log
from aggregator.lessons.unfolding import lines_with
from aggregator.lessons.vocabulary import EMPTY_VALUES, words
from aggregator.model import Entry

_STRUCK_SENTENCE = 4  # words
_GONE = r"superseded|superceded|obsoleted?|withdrawn|retracted|no longer (?:valid|true|applies|applicable|relevant)"
# Lessons often say these of an API or a document, so in lower case they count only where nothing else can be meant.
_OLD = r"deprecated|outdated|archived|已?废弃"
_ENDS = r"(?=[*_]*\s*(?:$|[\])）:：,;.—–-]|by\b|see\b|since\b|on\b|as of\b|in\b|\d))"
_DATE = r"[\d\s:,./TZ—–-]{0,30}+"
_TAG_IN_OPENING = re.compile(
    rf"\[{_DATE}(?i:{_GONE}|{_OLD}){_ENDS}(?![^\]]*+\]\()"
    rf"|[(（]{_DATE}(?:(?i:superseded|superceded|withdrawn|retracted)|{_GONE.upper()}|{_OLD.upper()}){_ENDS}"
    rf"|^[\W\d_]*+(?:(?i:{_GONE})|{_OLD.upper()}){_ENDS}"
    rf"|^[\W\d_]{{0,40}}?[(（](?i:{_GONE}|{_OLD})\b"
    rf"|[—–:.-] \W{{0,3}}(?:{_GONE.upper()}|{_OLD.upper()}){_ENDS}"
)
_TAG_AFTER_TITLE = re.compile(rf"(?:[(（]|\s[—–-]\s)(?:{_GONE}|{_OLD})(?: by [^()]*+)?[)）]?\s*$", re.IGNORECASE)
_TAG_ON_A_LINE = re.compile(
    rf"[\W_]*+(?:(?:note|update|status)\b[\W\d_]*+)?(?:(?:{_GONE})(?:[ _-]by\b|{_ENDS})|replaced[ _-]by[*_]*:)"
    r"[\W_]*+(?P<value>.*)",
    re.IGNORECASE,
)
# As in "Run it first. UPDATE: this is no longer true".
_AFTERTHOUGHT = re.compile(
    rf"\b(?:update|edit|correction)\b[^a-z]{{0,20}}?:[\W_]*+(?:(?:this|that|the above)(?: is| was)? )?(?:now )?"
    rf"(?:{_GONE}){_ENDS}",
    re.IGNORECASE,
)
_SUPERSEDES = re.compile(
    r"(?:^|[(.;|—–] ?)[\W_]{0,8}(?:(?:supersedes|supercedes|obsoletes)[*_]*:?|replaces[*_]*:)[*_]*\s*+(?P<value>.*)",
    re.IGNORECASE,
)
# Most lessons have none of these, and need no closer look.
_SIGNS = (
    "super",
    "obsolet",
    "replace",
    "withdrawn",
    "retracted",
    "no longer",
    "deprecated",
    "outdated",
    "archived",
    "废弃",
)
_REFERENCE = re.compile(r"\b[A-Z]{1,5}-[\dA-Za-z-]*\d[\dA-Za-z]*|\bL-[\da-f]{8}\b|[\w.-]+\.md\b")
_MOST_REFERENCES = 20
_MOST_LINES = 500
_NEAR_THE_TOP = 12  # lines
_FIELD = re.compile(r"ed[ _-]by[*_]*:", re.IGNORECASE)


def is_struck_out(text: str) -> bool:
    """Whether most of a text is struck out, or the sentence that it opens with."""
    struck = markdown.struck_spans(text)
    if not struck:
        return False
    start, end = struck[0]
    opens_struck = not text[:start].strip(" *_-") and text.count(" ", start, end) + 1 >= _STRUCK_SENTENCE
    return opens_struck or sum(end - start for start, end in struck) * 2 >= len(text.strip())


def standing_text(text: str) -> str:
    """The text less the words that were struck out in correcting it. Text that was struck out whole stays."""
    return text if not markdown.struck_spans(text) or is_struck_out(text) else markdown.without_struck(text)


class Tags(NamedTuple):
    """What a lesson says of replacing or being replaced."""

    withdrawn: bool
    supersedes: tuple[str, ...] = ()
    lines: frozenset[int] = frozenset()  # those that say nothing else


def tags_of(lesson: Lesson) -> Tags:
    """Whether a lesson is tagged as superseded or the like, and the entries that it says it supersedes."""
    document = lesson.log.document
    signs = _lines_with_a_sign(lesson.log)
    if bisect_left(signs, lesson.start) == bisect_left(signs, lesson.end):
        return Tags(lesson.withdrawn)
    opening = _title_line(lesson)[:300]
    tagged = lesson.withdrawn or _TAG_IN_OPENING.search(opening) is not None
    tagged = tagged or (opening.startswith("#") and _TAG_AFTER_TITLE.search(opening) is not None)
    superseded: list[str] = []
    field_lines = set()
    for at in range(lesson.start, min(lesson.end, lesson.start + _MOST_LINES)):
        line = "" if at in document.fenced else (document.source if at < document.body_start else document.lines)[at]
        if tag := _TAG_ON_A_LINE.match(line[:1000]):
            # Far down in a long text, it speaks of one part alone, unless it is a field.
            is_of_the_whole = at - max(lesson.start, document.body_start) < _NEAR_THE_TOP or _FIELD.search(line)
            tagged = tagged or bool(is_of_the_whole and not _is_an_empty_field(line, tag["value"]))
            field_lines.add(at)
        elif _AFTERTHOUGHT.search(line[:1000]):
            tagged = True
        elif named := _SUPERSEDES.search(line[:1000]):
            below = [] if named["value"] else list(_indented_below(document.source, at))
            value = " ".join([named["value"], *below])
            superseded += _REFERENCE.findall(value) or [value.strip(" .\"'“”)")]
            if not named.start():
                field_lines.update(range(at, at + 1 + len(below)))
    names = (values.name(each) for each in superseded[:_MOST_REFERENCES] if each.lower() not in EMPTY_VALUES)
    return Tags(tagged, tuple(names), frozenset(field_lines - {lesson.start}))


@lru_cache(maxsize=1)
def _lines_with_a_sign(log: Log) -> list[int]:
    text = "\n".join(log.document.source).lower()
    return sorted(lines_with([re.compile(sign) for sign in _SIGNS if sign in text], text))


def _title_line(lesson: Lesson) -> str:
    """Its first line of text, past any front matter."""
    return next(filter(str.strip, lesson.log.lines[lesson.start : min(lesson.end, lesson.start + 100)]), "")


def _is_an_empty_field(line: str, value: str) -> bool:
    """Whether the line is a template's `Superseded-By: none`."""
    name, colon, _ = line.lower().partition(":")
    is_empty = value.strip(" *_`\"'()[].").lower() in (*EMPTY_VALUES, "null", "no", "false")
    return is_empty and bool(colon) and any(sign in name for sign in _SIGNS)


def _indented_below(lines: list[str], at: int) -> Iterable[str]:
    for line in lines[at + 1 : at + 1 + _MOST_REFERENCES]:
        if markdown.indentation(line) <= markdown.indentation(lines[at]):
            return
        yield line[:200]


def superseded_among(entries: Sequence[Entry]) -> set[tuple[str, int]]:
    """The paths and lines of the entries that another names in its Supersedes, by ID, title or file name.

    An ID that several files have, as L-001 may be, means the one in the same file.
    """
    naming = [entry for entry in entries if entry.supersedes]
    if not naming:
        return set()
    by_name: dict[str, dict[str, list[Entry]]] = {}
    for entry in entries:
        file_name = entry.path.rpartition("/")[2] if entry.whole_file else ""
        for name in {entry.id, entry.title, file_name, file_name.removesuffix(".md")} - {""}:
            by_name.setdefault(words(name), {}).setdefault(entry.path, []).append(entry)
    found = set()
    for entry in naming:
        for name in entry.supersedes:
            by_path = by_name.get(words(name), {})
            named = by_path.get(entry.path) or (next(iter(by_path.values())) if len(by_path) == 1 else [])
            if len(named) == 1 and named[0] is not entry:
                found.add((named[0].path, named[0].line))
    return found


def with_withdrawn(entries: Sequence[Entry], places: set[tuple[str, int]]) -> tuple[Entry, ...]:
    """The entries, with those at these paths and lines withdrawn."""
    return tuple(replace(each, withdrawn=True) if (each.path, each.line) in places else each for each in entries)
