"""The form of `.learnings/`: a heading with an ID, then fields and sections."""

from functools import lru_cache

from aggregator.lessons import vocabulary
from aggregator.lessons.advice import advice_of_entry, is_an_account
from aggregator.lessons.dates import Dated, find_date
from aggregator.lessons.entries import entry_kind
from aggregator.lessons.field_edits import edit_fields
from aggregator.lessons.fields import Body, read_body, section_named, text_of
from aggregator.lessons.formats.form import Form
from aggregator.lessons.formats.journal import Journal
from aggregator.lessons.line_edits import EntryEdit, LineEdits
from aggregator.lessons.log import Lesson, Parts, split_id
from aggregator.lessons.stretches import stretches
from aggregator.lessons.topics import without_lesson_tag
from aggregator.markdown import Heading

UPKEEP_SECTIONS = ("metadata", "resolution", "handoff", "distilled-rule", "context-maintenance")
_OTHER_SECTIONS = frozenset({"details", "context", "user context", "complexity estimate", "diagnosis", "verification"})


class Entries(Form):
    name = "entries"
    has_heading = True
    is_standard = True

    def read(self, lesson: Lesson) -> Parts:
        heading, body = _heading_and_body(lesson)
        entry_id, text = split_id(heading.text)
        kind = entry_kind(entry_id, lesson.log.kind)
        title, date = _title_and_date(entry_id, text)
        summary = body.passage(vocabulary.SUMMARY_SECTION.get(kind, "summary"), *vocabulary.SUMMARY_SECTIONS)
        advice = body.passage(vocabulary.ADVICE_SECTION.get(kind, "suggested-action"), *vocabulary.ADVICE_SECTIONS)
        parts = Parts(
            id=entry_id,
            title=without_lesson_tag(title),
            date=date,
            body=body,
            summary=summary,
            advice=advice,
            rule=body.sections.get("distilled-rule", []),
            error=body.sections.get("error", []),
            details=body.sections[""],
            identity=text_of(summary) or _title_and_prose(title, body),
            editable=True,
            free_form=False,
        )
        if not (entry_id or summary):
            return _as_journal(lesson, parts)
        if parts.rule or not (parts.details or body.sections.get("prevention")):
            return parts
        if advice and advice is not body.sections.get("fix") and not is_an_account(advice):
            return parts
        advice = advice_of_entry(lesson.log, stretches(lesson.log, heading.end, lesson.end), summary) or advice
        taken = {at for at, _ in advice}
        return parts._replace(advice=advice, details=[line for line in parts.details if line[0] not in taken])

    def edit(self, lesson: Lesson, edit: EntryEdit, lines: LineEdits) -> None:
        edit_fields(lesson, _heading_and_body(lesson)[1], edit, lines)


def _as_journal(lesson: Lesson, parts: Parts) -> Parts:
    """An entry with neither an ID nor a Summary is a journal's, in a standard file."""
    journal = Journal().read(lesson)
    return journal._replace(
        date=parts.date,
        body=parts.body,
        advice=journal.advice or parts.advice,
        rule=parts.rule,
        identity=parts.identity,
        editable=True,
    )


def _heading_and_body(lesson: Lesson) -> tuple[Heading, Body]:
    log = lesson.log
    heading, *inside = log.headings_in(lesson.start, lesson.end)
    subheadings = [each for each in inside if each.level > heading.level or section_of(each)]
    return heading, read_body(log.document, heading.end, lesson.end, subheadings)


def section_of(heading: Heading) -> str:
    """The name of the entry's section that a heading would open, or ""."""
    return _section_name(heading.text)


@lru_cache(maxsize=1024)
def _section_name(text: str) -> str:
    name = section_named(text)[0] or vocabulary.words(text[:40])
    if name in vocabulary.SECTIONS.values() or name in _OTHER_SECTIONS:
        return name
    return ""


def _title_and_date(entry_id: str, text: str) -> tuple[str, Dated | None]:
    """The heading's words, and the date in its ID or, failing that, among them."""
    middle = entry_id.partition("-")[2].partition("-")[0]
    dated = find_date(middle if len(middle) == 8 else entry_id)
    if not (dated and dated.moment) and (dated := find_date(text)):
        text = f"{text[: dated.start].rstrip('[(（【 ')} {text[dated.end :].lstrip('])）】 ')}"
    return text.lstrip("]】*_:：|—–- \t").rstrip("*:：|—–- \t"), dated


def _title_and_prose(title: str, body: Body) -> str:
    """Fields are left out, since they change as an entry is kept up; but a key counts where there is nothing else."""
    lines = [text for name, passage in body.sections.items() if name not in UPKEEP_SECTIONS for _, text in passage]
    keys = body.chosen().get("pattern-key", [])
    return "\n".join([title, *(lines or [field.value for field in keys[:1]])])
