"""A file each: the whole file is one lesson, with its front matter."""

import re

from aggregator.lessons import labelled
from aggregator.lessons.dates import find_date
from aggregator.lessons.fields import Body, Field, Passage
from aggregator.lessons.formats.form import Form
from aggregator.lessons.log import Lesson, Log, Parts, split_id
from aggregator.lessons.names import front_matter_values, title_of
from aggregator.lessons.stretches import LEAD, Stretch, stretches
from aggregator.lessons.titles import Title, read_title
from aggregator.lessons.vocabulary import FIELDS, table, words
from aggregator.markdown.front_matter import front_matter

FRONT_MATTER_FIELDS = FIELDS | table(
    {"date": "created, created date, created at, date created, date solved", "priority": "severity"}
)

_NAMES_A_TOPIC = re.compile(
    r"(?:how|why|where|what|which|who)\b(?!:)|when to |(?:[\w-]+ ){0,3}"
    r"(?:lessons|rules|notes|gotchas|quirks|conventions|decisions|constraints|invariants|behaviou?r|design|patterns?)"
    r" (?:of|for|on|from|about|around|behind)\b",
    re.IGNORECASE,
)


class WholeFile(Form):
    name = "file"

    def read(self, lesson: Lesson) -> Parts:
        log = lesson.log
        values = front_matter_values(log)
        start = log.headings[0].end if title_of(log) else log.document.body_start
        title = _title(log, values)
        found = stretches(log, start, lesson.end)
        if values.get("type") == "feedback":
            found = _as_feedback(found)
        found += _front_matter_stretches(log)
        account = labelled.first_with_role(found, "problem", "learning") or labelled.account_of(found)
        name = log.path.rpartition("/")[2][: len(log.stem)]
        heads = labelled.Heads(
            id=title.id or split_id(values.get("id", ""))[0] or _id_in(name),
            title=title.words or words_in(name),
            date=title.date or find_date(name),
            body=_fields(log, start, lesson.end),
        )
        summary = labelled.first_paragraph(log, account)
        parts = labelled.parts_from(log, heads, found, summary, labelled.advice_in(found, account))
        return _past_a_topic(log, found, parts)._replace(whole_file=True)


def _past_a_topic(log: Log, found: list[Stretch], parts: Parts) -> Parts:
    """A description such as "Where the names come from" only gives a memory's topic. Its Why says what happened."""
    is_described = parts.summary and parts.summary[0][0] < log.document.body_start
    if not (is_described and _NAMES_A_TOPIC.match(parts.summary[0][1])):
        return parts
    body = [each for each in found if each.passage[0][0] >= log.document.body_start]
    told = labelled.first_with_role([each for each in body if each.passage != parts.advice], "cause", "error", LEAD)
    if not (summary := labelled.first_paragraph(log, told)):
        return parts
    return parts._replace(
        summary=summary, details=parts.summary + [each for each in parts.details if each not in summary]
    )


def _title(log: Log, values: dict[str, str]) -> Title:
    """A memory's name is a slug, and its description is its title."""
    if values.get("type") == "feedback" and values.get("description"):
        return read_title(values["description"][:500])
    return read_title((values.get("title") or title_of(log) or values.get("name", ""))[:500])


def _as_feedback(found: list[Stretch]) -> list[Stretch]:
    """An agent's memory of feedback opens with the rule, and says under Why what went wrong."""
    if not labelled.first_with_role(found, LEAD):
        return found
    roles = {LEAD: "rule", "rule": "other", "cause": "problem"}
    return [each._replace(role=roles.get(each.role, each.role)) for each in found]


def _front_matter_stretches(log: Log) -> list[Stretch]:
    roles = {"problem": "problem", "description": "problem", "summary": "problem", "root cause": "cause"}
    roles |= {"symptom": "error", "symptoms": "error", "rule": "rule", "prevention": "rule", "solution": "fix"}
    found = []
    for value in front_matter(log.document):
        passage: Passage = [(value.at, item) for item in value.items if item]
        if passage and words(value.name) in roles:
            found.append(Stretch(roles[words(value.name)], passage))
    return found


def _fields(log: Log, start: int, end: int) -> Body:
    """The fields of the front matter, then those of the text."""
    body = labelled.fields_in(log, start, end)
    for value in reversed(front_matter(log.document)):
        name = FRONT_MATTER_FIELDS.get(words(value.name))
        if name and value.items:
            body.fields.setdefault(name, []).insert(0, Field(", ".join(value.items), value.at))
    return body


def _id_in(name: str) -> str:
    """The ID that a file's name opens with, less any words that follow it."""
    parts = split_id(name)[0].split("-")
    is_dated = len(parts) > 2 and len(parts[1]) == len("YYYYMMDD")
    return "-".join(parts[:3] if is_dated else parts[:2])


def words_in(name: str) -> str:
    """A file's name as a title."""
    if entry_id := _id_in(name):
        name = name.removeprefix(entry_id)
    elif date := find_date(name):
        name = name[: date.start] + name[date.end :]
    return " ".join(re.split(r"[-_\s]+", name)).strip()
