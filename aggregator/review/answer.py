"""Reads a reviewer's answer. One that names no known lesson, or contradicts itself, is refused whole."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations

import yaml

from aggregator.analysis.reviewed_lessons import named
from aggregator.errors import UserError
from aggregator.lessons import values
from aggregator.lessons.decoding import decode, encoding_fault
from aggregator.model import Entry
from aggregator.review.document import VERDICTS, Document
from aggregator.review.model import Named, Review
from aggregator.review.names import Names, first_record
from aggregator.text import shorten

MAX_ANSWER_BYTES = 2**20
_MOST_FAULTS = 10
_KEY = re.compile(r"\w[\w./:+-]{0,119}")
# An agent may save its reply as it would print it.
_FENCED = re.compile(r"\A\s*```\w*[ \t]*$|^```\s*\Z", re.MULTILINE)


def read_answer(data: bytes, name: str, lessons: Sequence[Sequence[Entry]]) -> Review:
    """The verdicts in the file called `name`, on these sets of copies."""
    if len(data) > MAX_ANSWER_BYTES:
        raise UserError(f"{name} is over the limit of {MAX_ANSWER_BYTES >> 20} MiB; answer one page at a time")
    text = decode(data)
    if fault := encoding_fault(data, text):
        raise UserError(f"{name}:{fault[0] + 1}: this is not UTF-8; save it as UTF-8")
    document = Document(_FENCED.sub(lambda fence: "\n" * fence[0].count("\n"), text), name)
    entries = _Entries(document, lessons)
    review = document.verdicts(document.fields(document.top, VERDICTS), entries.read)
    keys = {key for records in lessons for record in records for key in record.keys}
    faults = entries.faults or [*_faulty_keys(review, keys), *_contradictions(review, entries)]
    if faults := list(dict.fromkeys(faults)):
        more = f"; and {len(faults) - _MOST_FAULTS} more" if len(faults) > _MOST_FAULTS else ""
        raise UserError(f"{name}: nothing is recorded: {'; '.join(faults[:_MOST_FAULTS])}{more}")
    return review


class _Entries:
    """Looks up the entries of an answer, and remembers what it called them."""

    def __init__(self, document: Document, lessons: Sequence[Sequence[Entry]]) -> None:
        self._document, self._lessons = document, lessons
        self._names = Names(lessons)
        self._typed: dict[Named, dict[str, None]] = defaultdict(dict)
        self.faults: list[str] = []

    def read(self, node: yaml.Node) -> Named:
        typed = self._document.text(node)
        match self._names.find(typed):
            case [place]:
                lesson = named(first_record(self._lessons[place]))
                self._typed[lesson][typed] = None
                return lesson
            case []:
                self.faults.append(f"no lesson is called {shorten(typed, 200)!r}, so copy its name from the worksheet")
            case places:
                others = " or ".join(map(self._names.of, places[:3]))
                self.faults.append(f"{typed} names {len(places)} lessons, so write {others}")
        return Named(typed, "")

    def name(self, lesson: Named) -> str:
        return " = ".join(self._typed[lesson])


def _faulty_keys(review: Review, in_the_logs: set[str]) -> Iterator[str]:
    wordings: dict[str, str] = {}
    for key, _, rule in review.same:
        if key not in in_the_logs and not (_KEY.fullmatch(key) and values.items(key) == (key,)):
            yield f"{shorten(key, 80)!r} cannot be a key, so write one word such as area.short_name"
        if rule and wordings.setdefault(key, rule) != rule:
            yield f"{key} has two different rules, so keep one"


def _contradictions(review: Review, entries: _Entries) -> Iterator[str]:
    incident = _incidents(review)
    keyed: dict[Named, tuple[str, Named]] = {}  # a lesson's key, and the lesson of its incident that was given it
    for same in review.same:
        for lesson in same.entries:
            key, holder = keyed.get(lesson, (same.key, lesson))
            if key != same.key:
                names = " and ".join(map(entries.name, dict.fromkeys((holder, lesson))))
                yield f"{names} cannot be under both {key} and {same.key}"
            elif lesson not in keyed:
                keyed.update(dict.fromkeys(incident.get(lesson, [lesson]), (key, lesson)))
    for lesson in filter((keyed | incident).__contains__, review.no_lesson):
        yield f"{entries.name(lesson)} is under both no-lesson and {'same-incident' if lesson in incident else 'same'}"
    for one, other in (pair for lessons in review.apart for pair in combinations(lessons, 2)):
        if one == other:
            yield f"{entries.name(one)} is one lesson, and cannot be apart from itself"
        elif other in incident.get(one, ()):
            yield f"{entries.name(one)} and {entries.name(other)} are both apart and one incident"
        elif one in keyed and other in keyed and keyed[one][0] == keyed[other][0]:
            yield f"{entries.name(one)} and {entries.name(other)} are both apart and the same, under {keyed[one][0]}"


def _incidents(review: Review) -> dict[Named, set[Named]]:
    """All the lessons of each lesson's incident. Two lists with a lesson in common are one incident."""
    incident: dict[Named, set[Named]] = {}
    for lessons in review.same_incident:
        joined = set(lessons).union(*(incident.get(lesson, ()) for lesson in lessons))
        incident.update(dict.fromkeys(joined, joined))
    return incident
