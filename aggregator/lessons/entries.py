"""Makes an `Entry` of the parts that a form has found in a lesson."""

import re
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import Any

from aggregator import markdown
from aggregator.lessons import values, vocabulary, withdrawal
from aggregator.lessons.dates import Dated, find_date
from aggregator.lessons.decoding import is_garbled
from aggregator.lessons.field_lines import DECORATION
from aggregator.lessons.fields import Body, Field, Fields, text_of
from aggregator.lessons.keys import may_have_a_remark, read_keys
from aggregator.lessons.log import Complain, Lesson, Parts
from aggregator.lessons.statuses import read_status
from aggregator.model import DATED_ID, GAP_TYPES, PROMOTED_STATUSES, Entry, Moment, earliest, latest

MAX_KEYS = 50
_COUNT = re.compile(r"(?:\d{1,18}+,?\s*+(?:to|>|\(?now)\s*+(?=\d+\)?$))?0*+(\d{1,18}+)(?!\d|\s*\+\s*\d)")
_REMARK_ON_A_TASK = re.compile(r"(?<=\d)\s[—–-]\s[^,]*+")
_KEY_IN_CODE = re.compile(r"\W*pattern[-_ ]key\W*: *\w", re.IGNORECASE)
_DATED_ID = re.compile(DATED_ID, re.IGNORECASE)
_NOT_APPLIED = re.compile(r"\bapplication\W++(?!applied|done|yes)\w|\(proposed", re.IGNORECASE)
_WITHDRAWN_STATUSES = ("superseded", "obsolete")
_GAP_TYPES = {vocabulary.words(gap): gap for gap in GAP_TYPES}
_KINDS = frozenset(vocabulary.STANDARD_FILES.values())


def make_entry(lesson: Lesson, parts: Parts, complain: Complain) -> Entry:
    """The entry, with its text masked and cut. A value that cannot be read is complained of, and its default stands."""
    fields = parts.body.chosen()
    reader = _FieldReader(fields, complain, strict=parts.editable)
    dated = reader.logged(lesson.start, parts.date)
    evidence = values.evidence(parts.identity)
    entry_id = _id(parts.id, evidence, dated.moment if dated else None)  # stored IDs know nothing of a dateline
    dated = dated or lesson.dateline
    logged = dated.moment if dated else None
    first_seen, last_seen = reader.seen(logged)
    tags = withdrawal.tags_of(lesson)
    parts = _legible(without_values(parts, tags), complain)
    attributes = _masked_texts(lesson, parts, fields)
    # Most entries have few of the fields, so only those that are there are looked at.
    for name in fields.keys() & _SIMPLE_FIELDS.keys():
        attribute, read = _SIMPLE_FIELDS[name]
        attributes[attribute] = read(fields[name][0].value)
    if not attributes.get("category") and attributes["title"].lower() in vocabulary.CATEGORIES:
        attributes["category"] = attributes["title"]
    attributes.update(reader.state(parts.body, logged))
    if parts.editable and "pattern-key" not in fields and lesson.log.document.fenced:
        _check_for_a_fenced_key(lesson, parts, complain)
    if attributes.get("count", 1) == 1:
        attributes.update(_corrected_lineage(fields, attributes))
    return Entry(
        lesson.log.path,
        lesson.line,
        entry_id,
        entry_kind(parts.id, lesson.log.kind),
        evidence=evidence,
        id_from_text=not parts.id,
        id_is_local=bool(parts.id) and not _DATED_ID.match(parts.id),
        free_form=parts.free_form,
        summary_advises=parts.summary_advises,
        whole_file=parts.whole_file,
        editable=parts.editable,
        logged=logged,
        precise=bool(dated and dated.precise),
        first_seen=first_seen,
        last_seen=last_seen,
        withdrawn=tags.withdrawn or attributes["status"] in _WITHDRAWN_STATUSES or _is_struck_out(parts),
        supersedes=tags.supersedes,
        restates=lesson.restates,
        **attributes,
    )


def _check_for_a_fenced_key(lesson: Lesson, parts: Parts, complain: Complain) -> None:
    """Code under Metadata, or right below the heading, is more likely the entry's own fields than an example."""
    log = lesson.log
    lines = [at for at, _ in parts.body.sections.get("metadata", ())]
    for at in (lesson.start + 1, lesson.start + 2):
        lines += range(at, log.document.fences.get(at, at))
    for at in lines:
        if at in log.document.fenced and _KEY_IN_CODE.match(log.lines[at]):
            complain(at, "fenced-key", "a Pattern-Key in a code fence is not read; take the fields out of the fence")
            return


def _corrected_lineage(fields: Fields, attributes: dict[str, Any]) -> Iterable[tuple[str, tuple[str, ...]]]:
    """`T1 → T2` names the tasks of two sightings. Where there was only one, it corrects that one's task."""
    for name, attribute in (("task-id", "tasks"), ("session-id", "sessions")):
        if len(attributes.get(attribute, ())) > 1 and values.ARROW.search(fields[name][0].value):
            yield attribute, attributes[attribute][-1:]


def entry_kind(entry_id: str, file_kind: str) -> str:
    """The ID's prefix if that is a standard one, else the file's kind if it has one."""
    prefix = entry_id.partition("-")[0].upper()
    if prefix in _KINDS:
        return prefix
    return file_kind or prefix


def without_values(parts: Parts, tags: withdrawal.Tags) -> Parts:
    """The parts less the lines that are really fields or their values."""
    if not (lines := parts.body.value_lines | tags.lines):
        return parts
    passages = (parts.summary, parts.advice, parts.details)
    summary, advice, details = ([line for line in passage if line[0] not in lines] for passage in passages)
    return parts._replace(summary=summary, advice=advice, details=details)


def _legible(parts: Parts, complain: Complain) -> Parts:
    """The parts less any advice that a wrong encoding has garbled. A summary stays, to show which lesson it is."""
    passages = {"summary": parts.summary, "advice": parts.advice, "rule": parts.rule}
    garbled = [name for name, passage in passages.items() if passage and is_garbled(text_of(passage))]
    if not garbled:
        return parts
    message = "text from here on was saved in a wrong encoding, and is never proposed as a rule; write it again"
    complain(passages[garbled[0]][0][0], "not-utf8", message)
    advice, rule = ([] if name in garbled else passages[name] for name in ("advice", "rule"))
    details = [line for line in parts.details if not is_garbled(line[1])]
    return parts._replace(advice=advice, rule=rule, details=details)


def _is_struck_out(parts: Parts) -> bool:
    said = text_of(parts.rule or parts.advice or parts.summary)
    return withdrawal.is_struck_out(said) or withdrawal.is_struck_out(parts.title)


def _prose_of(parts: Parts) -> dict[str, tuple[str, int]]:
    """The entry's passages by attribute, each with its limit. With no summary, the title or the details serve."""
    details = text_of(parts.details)
    summary = text_of(parts.summary) or parts.title or details.partition("\n")[0]
    summary, advice = withdrawal.standing_text(summary), withdrawal.standing_text(text_of(parts.advice))
    if parts.free_form:
        summary, advice = markdown.without_bold(summary[:2000]), markdown.without_bold(advice[:2000])
    texts = {"title": (parts.title, 300), "summary": (summary, 1000), "advice": (advice, 1000)}
    texts["details"] = (details, 600)
    if parts.rule:
        texts["rule"] = (withdrawal.standing_text(text_of(parts.rule)), 1000)
    if parts.error:
        texts["error"] = (text_of(parts.error), 600)
    return texts


def _masked_texts(lesson: Lesson, parts: Parts, fields: Fields) -> dict[str, Any]:
    """The attributes that are free text or lists of it, each masked and on one line."""
    texts = _prose_of(parts)
    if lesson.heading or lesson.work:
        texts.update(heading=(lesson.heading, 80), work=(lesson.work, 80))
    if handoff := [fields[name][0].value for name in ("promoted-to", "promotion-target", "promoted") if name in fields]:
        texts["handoff"] = (" ".join(handoff), 200)
    lists = [name for name in _LIST_FIELDS if name in fields]
    for name in lists:
        texts[_LIST_FIELDS[name]] = (fields[name][0].value, 1000)
    masked: dict[str, Any] = dict(zip(texts, values.prose(*texts.values()), strict=True))
    for name in lists:
        masked[_LIST_FIELDS[name]] = values.hints(masked[_LIST_FIELDS[name]])
    return masked


def id_from_text(evidence: str, logged: Moment | None) -> str:
    """The ID of a lesson that has none of its own."""
    day = logged.day if logged else 0
    return f"L-{values.digest(f'{evidence} {day}')[:8]}"


def _id(written: str, evidence: str, logged: Moment | None) -> str:
    if not written:
        return id_from_text(evidence, logged)
    return written if len(written) < 20 else values.name(written)


@lru_cache(maxsize=1024)
def _word(value: str) -> str:
    return values.name(values.without_remarks(value))


@lru_cache(maxsize=1024)
def _lineage(value: str) -> tuple[str, ...]:
    found = values.items(_REMARK_ON_A_TASK.sub("", values.ARROW.sub(",", value)))
    return found if any(found) else ()


@lru_cache(maxsize=256)
def _priority(value: str) -> str:
    return _latest_known(vocabulary.PRIORITIES, value) or "medium"


@lru_cache(maxsize=256)
def _gap_type(value: str) -> str:
    return _latest_known(_GAP_TYPES, value)


def _latest_known(rows: dict[str, str], value: str) -> str:
    return next(filter(None, (vocabulary.leading(rows, step) for step in values.steps(value[:200]))), "")


@lru_cache(maxsize=1024)
def _latest_word(value: str) -> str:
    return _word(values.steps(value[:1000])[0])


# The fields whose first value is all that counts, each with its attribute of an entry and its reader.
_SIMPLE_FIELDS: dict[str, tuple[str, Callable[[str], object]]] = {
    "priority": ("priority", _priority),
    "area": ("area", _latest_word),
    "category": ("category", _latest_word),
    "source": ("source", _word),
    "trigger": ("trigger", _word),
    "active-context": ("context", _word),
    "gap-type": ("gap_type", _gap_type),
    "task-id": ("tasks", _lineage),
    "session-id": ("sessions", _lineage),
    "source-ref": ("source_ref", _word),
    "occurrence-id": ("occurrence_id", _word),
    "copied-from": ("copied_from", _word),
}
_LIST_FIELDS = {"tags": "tags", "related-files": "files", "see-also": "see_also"}


def _quoted(field: Field) -> str:
    return repr(values.prose((field.value, 60))[0])


def status_fields(body: Body) -> list[Field]:
    """The Status fields that decide, best first: any that close the entry under Resolution, then its own."""
    written = body.fields.get("status", [])
    if len(written) < 2:
        return written
    closing = [
        field
        for field in written
        if field.section == "resolution" and read_status(field.value) in vocabulary.CLOSING_STATUSES
    ]
    own = body.chosen().get("status", written)[0]
    return closing if own in closing else [*closing, own]


class _FieldReader:
    """Reads the values that can be wrong.

    Unless it is `strict`, a Status or Date that means nothing to us is the author's own wording, and no mistake.
    """

    def __init__(self, fields: Fields, complain: Complain, *, strict: bool) -> None:
        self.fields = fields
        self.complain = complain
        self.strict = strict

    def state(self, body: Body, logged: Moment | None) -> dict[str, object]:
        """The entry's attributes that change as it is kept up: its status, keys, count and later dates."""
        state: dict[str, object] = {"status": self._status(body)}
        if "pattern-key" in self.fields:
            state["keys"] = self._keys()
        if "recurrence-count" in self.fields:
            state["count"] = self._count()
        if "resolved" in self.fields:
            state["resolved"] = self._resolved(logged)
        if "promoted-date" in self.fields:
            state["promoted"] = self._latest("promoted-date")
        if "disposition" in self.fields:
            self._apply_disposition(state, body)
        return state

    def _apply_disposition(self, state: dict[str, object], body: Body) -> None:
        """A retirement that is only proposed closes nothing."""
        field = self.fields["disposition"][-1]
        disposition = _latest_known(vocabulary.DISPOSITIONS, field.value)
        below = [text for at, text in body.sections.get(field.section, ()) if 0 < at - field.at <= 2]
        if disposition == "retire" and _NOT_APPLIED.search(" ".join([field.value, *below])[:2000]):
            return
        checked = self._latest("last-validated")
        if disposition == "retain":
            state["validated"] = checked
        elif disposition == "retire" and state["status"] not in (*PROMOTED_STATUSES, "wont_fix"):
            state.update(status="retired", resolved=checked or state.get("resolved"))

    def _status(self, body: Body) -> str:
        found = status_fields(body)
        if not (found and found[0].value):
            return "pending"
        if status := read_status(found[0].value):
            return status
        if not self.strict:
            return "pending"
        fix = "use pending, in_progress, resolved, wont_fix, promoted or promoted_to_skill"
        message = f"Status {_quoted(found[0])} is not known, so it counts as active; {fix}"
        self.complain(found[0].at, "unknown-status", message)
        return "unknown"

    def _count(self) -> int:
        greatest = 1
        for field in self.fields["recurrence-count"]:
            counts = (_COUNT.match(step.lstrip(DECORATION + "_[(x×")) for step in values.steps(field.value[:200]))
            match = next(filter(None, counts), None)
            if match and int(match[1]):
                greatest = max(greatest, int(match[1]))
            else:
                fix = "write a whole number from 1 up, of at most 18 digits"
                self.complain(field.at, "bad-count", f"Recurrence-Count {_quoted(field)} counts as 1; {fix}")
        return greatest

    def _keys(self) -> tuple[str, ...]:
        keys: dict[str, None] = {}
        for field in self.fields["pattern-key"]:
            found = read_keys(field.value)
            keys |= dict.fromkeys(found)
            if any(map(may_have_a_remark, found)):
                fix = "put any remark in parentheses, and join a key's own words with '_'"
                self.complain(field.at, "odd-key", f"all of {_quoted(field)} is taken for the key; {fix}")
            if len(keys) > MAX_KEYS:
                self.complain(field.at, "too-many-keys", f"only the first {MAX_KEYS} keys are read; split the entry")
                break
        return tuple(keys)[:MAX_KEYS]

    def _date(self, field: Field) -> Dated | None:
        for step in values.steps(field.value[:200]):
            if dated := find_date(step):
                break
        if dated and dated.moment:
            return dated
        if dated or self.strict:
            message = f"{_quoted(field)} cannot be read as one day and is ignored; write YYYY-MM-DD"
            self.complain(field.at, "bad-date", message)
        return None

    def _moments(self, fields: Iterable[Field]) -> list[Moment]:
        return [dated.moment for field in fields if (dated := self._date(field)) and dated.moment]

    def _with_digits(self, name: str) -> list[Field]:
        """A value such as "yes" or "never" is a remark, not a date gone wrong."""
        return [field for field in self.fields[name] if re.search(r"\d", field.value)]

    def logged(self, at: int, otherwise: Dated | None) -> Dated | None:
        found = self.fields.get("logged") or self.fields.get("date")
        if found and (dated := self._date(found[0])):
            return dated
        if otherwise and not otherwise.moment:
            self.complain(at, "bad-date", "the heading's date cannot be read as one day; write YYYY-MM-DD")
        return otherwise

    def seen(self, logged: Moment | None) -> tuple[Moment | None, Moment | None]:
        """The first and the last sighting."""
        if self.fields.keys().isdisjoint(("first-seen", "last-seen", "first-seen / last-seen")):
            return logged, logged
        moments = [logged] if logged else []
        for name in ("first-seen", "last-seen"):
            if name in self.fields:
                moments += self._moments(self.fields[name])
        for field in self.fields.get("first-seen / last-seen", ()):
            moments += self._both_dates(field)
        return (earliest(moments), latest(moments)) if moments else (None, None)

    def _both_dates(self, field: Field) -> list[Moment]:
        field = field._replace(value=values.ARROW.sub("/", field.value[:200]))
        first = self._date(field)
        second = first and find_date(values.without_remarks(field.value[first.end :]))
        return [dated.moment for dated in (first, second) if dated and dated.moment]

    def _latest(self, name: str) -> Moment | None:
        if name not in self.fields:
            return None
        moments = self._moments(self._with_digits(name))
        return latest(moments) if moments else None

    def _resolved(self, logged: Moment | None) -> Moment | None:
        found = self._with_digits("resolved")[:1]
        moments = self._moments(found)
        if not moments:
            return None
        if logged and logged.after(moments[0]):
            if logged.day > moments[0].day:
                message = "Resolved is before Logged and is ignored; correct one of the two"
                self.complain(found[0].at, "bad-date", message)
            return None
        return moments[0]
