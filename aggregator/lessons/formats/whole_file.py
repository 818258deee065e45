"""A file each: the whole file is one lesson, with its front matter."""

import re

from aggregator.lessons import labelled
from aggregator.lessons.dates import find_date
from aggregator.lessons.fields import Body, Field, Passage
from aggregator.lessons.formats.form import Form
from aggregator.lessons.labels import TELLING_ROLES
from aggregator.lessons.log import Lesson, Log, Parts, split_id
from aggregator.lessons.names import front_matter_values, has_log_name, has_log_title, is_in_memory, is_memory, title_of
from aggregator.lessons.outline import outline
from aggregator.lessons.records import is_work_log, notes_in
from aggregator.lessons.sections import Section, section_tree
from aggregator.lessons.shapes import has_parts, is_crowded
from aggregator.lessons.stretches import LEAD, Stretch, stretches
from aggregator.lessons.titles import Title, leading_date, read_title, word_count
from aggregator.lessons.vocabulary import FIELDS, table, words
from aggregator.markdown.front_matter import front_matter

_FRONT_MATTER_FIELDS = FIELDS | table(
    {"date": "created, created date, created at, date created, date solved", "priority": "severity"}
)
_A_COLLECTION = 3
_LESSON_NAMES = frozenset({"problem type", "symptoms", "symptom", "root cause", "pattern key", "problem"})


def is_one_lesson(log: Log) -> bool:
    """Whether the whole file tells of one thing, and does not collect lessons."""
    values = front_matter_values(log)
    if values.get("type") in ("feedback", "project") or not _LESSON_NAMES.isdisjoint(values):
        return True
    if not any(map(str.strip, log.lines)):
        return False
    if split_id(log.stem)[0]:
        return True
    if has_log_name(log):
        return False
    top = section_tree(log, ())
    if title_of(log) and len(top.children) == 1:
        top = top.children[0]
    if is_memory(log) or "solutions" in log.folders:
        return not _collects_dated_lessons(top)
    if log.stem == "memory" or is_work_log(log, list(top.walk())):
        return False
    if is_in_memory(log) and top.of_kind("paragraph") and not (top.children or top.of_kind("item") or top.repeated_tag):
        return True
    return _tells_of_one_thing(top, values)


class WholeFile(Form):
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
            title=title.words or _words_in(name),
            date=title.date or find_date(name),
            body=_fields(log, start),
        )
        summary = labelled.first_paragraph(log, account)
        return labelled.parts_from(heads, found, summary, labelled.advice_in(found, account))._replace(whole_file=True)


def _title(log: Log, values: dict[str, str]) -> Title:
    """A memory's name is a slug, and its description is its title."""
    if values.get("type") == "feedback" and values.get("description"):
        return read_title(values["description"][:500])
    return read_title((values.get("title") or title_of(log) or values.get("name", ""))[:500])


def _collects_dated_lessons(top: Section) -> bool:
    dated = sum(bool(leading_date(top.opening(item))) for item in top.of_kind("item"))
    return dated + sum(bool(child.title.date and not child.role) for child in top.children) >= _A_COLLECTION


def _tells_of_one_thing(top: Section, values: dict[str, str]) -> bool:
    log = top.log
    if not _is_named_for_one_event(log, values) and (is_crowded(top) or notes_in(top, False) or top.repeated_tag):
        return False
    if has_parts(top):
        return any(section.of_kind(kind) for section in top.walk() for kind in ("paragraph", "item", "fence", "quote"))
    if not (top.blocks or top.children) or sum(map(_is_whole_lesson, top.children)) >= 2:
        return False
    if _is_named_for_one_event(log, values):
        return "lessons" not in log.folders or not _is_only_a_list(top)
    return _is_one_account(top)


def _is_whole_lesson(section: Section) -> bool:
    has_labels = any(label.role in TELLING_ROLES for label in section.labels.values())
    return not section.role and bool(section.title.date or has_parts(section) or has_labels)


def _is_named_for_one_event(log: Log, values: dict[str, str]) -> bool:
    if find_date(log.stem):
        return bool(_words_in(log.stem))
    return any(_FRONT_MATTER_FIELDS.get(name) in ("date", "logged") for name in values) and not has_log_title(log)


def _is_only_a_list(top: Section) -> bool:
    kinds = {block.kind for section in top.walk() for block in section.blocks}
    return "paragraph" not in kinds and not top.labels


def _is_one_account(top: Section) -> bool:
    """Whether the text under a title is prose or one run of labels, and no list of lessons."""
    if not top.text or top.children or top.of_kind("row") or has_log_title(top.log):
        return False
    count = len(outline(top.log).lessons)
    if top.labels:
        return count <= 1
    return count == 0 and word_count(top.text) >= 3 and bool(top.of_kind("paragraph"))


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


def _fields(log: Log, start: int) -> Body:
    """The fields of the front matter, then those of the text."""
    body = labelled.fields_in(log, start, len(log.lines))
    for value in reversed(front_matter(log.document)):
        name = _FRONT_MATTER_FIELDS.get(words(value.name))
        if name and value.items:
            body.fields.setdefault(name, []).insert(0, Field(", ".join(value.items), value.at))
    return body


def _id_in(name: str) -> str:
    """The ID that a file's name opens with, less any words that follow it."""
    parts = split_id(name)[0].split("-")
    is_dated = len(parts) > 2 and len(parts[1]) == len("YYYYMMDD")
    return "-".join(parts[:3] if is_dated else parts[:2])


def _words_in(name: str) -> str:
    """A file's name as a title."""
    if entry_id := _id_in(name):
        name = name.removeprefix(entry_id)
    elif date := find_date(name):
        name = name[: date.start] + name[date.end :]
    return " ".join(re.split(r"[-_\s]+", name)).strip()
