"""One block of a file as an `Entry`."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import lru_cache

from aggregator.logs import values
from aggregator.logs import vocabulary as known
from aggregator.logs.dates import Dated, find_date
from aggregator.logs.fields import DECORATION, Body, Field
from aggregator.logs.outline import Block
from aggregator.model import GAP_TYPES, TERMINAL_STATUSES, Entry, Moment, earliest, latest

MAX_KEYS = 50
_COUNT = re.compile(r"0*+(\d{1,18}+)(?!\d)")
_CLOSING = (*TERMINAL_STATUSES, "superseded")
_GAP_TYPES = {known.words(gap): gap for gap in GAP_TYPES}
_NOT_EVIDENCE = ("metadata", "resolution", "handoff", "distilled-rule")

Fields = dict[str, list[Field]]
# Takes a line index, a code and a message.
Complain = Callable[[int, str, str], None]


def read_entry(block: Block, path: str, file_kind: str, complain: Complain) -> Entry:
    """Interpret an entry's fields. A value that cannot be read is complained of, and its default stands."""
    heading, _, body = block
    fields = body.chosen()
    first = defaultdict(str, {name: found[0].value for name, found in fields.items()})
    kind = heading.id.partition("-")[0].upper()
    if kind not in known.STANDARD_FILES.values():
        kind = file_kind or kind
    title, heading_date = _title(heading.id, heading.text)
    dated = _logged(fields, heading.at, heading_date, complain)
    logged = dated.moment if dated else None
    seen = [moment for moment in (logged, *_seen(fields, complain)) if moment]
    keys = _keys(fields.get("pattern-key", ()), complain)
    summary = body.text(known.SUMMARY_SECTION.get(kind, "summary"), *known.SUMMARY_SECTIONS)
    evidence = values.evidence(summary or _title_and_body(title, body, keys))
    details = body.text("")
    title, summary, advice, rule, error, details, handoff, tags, files, see_also = values.prose(
        (title, 300),
        (summary or title or details.partition("\n")[0], 1000),
        (body.text(known.ADVICE_SECTION.get(kind, "suggested-action"), *known.ADVICE_SECTIONS), 1000),
        (body.text("distilled-rule"), 1000),
        (body.text("error"), 600),
        (details, 600),
        (f"{first['promoted-to']} {first['promotion-target']}".strip(), 200),
        (first["tags"], 1000),
        (first["related-files"], 1000),
        (first["see-also"], 1000),
    )
    counts = [_count(each, complain) for each in fields.get("recurrence-count", ())]
    return Entry(
        path=path,
        line=heading.at + 1,
        id=heading.id if len(heading.id) < 20 else values.name(heading.id),
        kind=kind,
        title=title,
        summary=summary,
        evidence=evidence,
        advice=advice,
        rule=rule,
        error=error,
        details=details,
        status=_status(body, fields, complain),
        priority=_priority(first["priority"]),
        area=_word(first["area"]),
        category=_word(first["category"]) or (title if title.lower() in known.CATEGORIES else ""),
        source=_word(first["source"]),
        trigger=_word(first["trigger"]),
        context=_word(first["active-context"]),
        handoff=handoff,
        gap_type=_gap_type(first["gap-type"]),
        keys=keys,
        tags=values.hints(tags),
        files=values.hints(files),
        see_also=values.hints(see_also),
        count=max(counts) if counts else 1,
        logged=logged,
        precise=bool(dated and dated.precise),
        first_seen=earliest(seen) if seen else None,
        last_seen=latest(seen) if seen else None,
        resolved=_resolved(fields["resolved"], logged, complain) if "resolved" in fields else None,
        tasks=_lineage(first["task-id"]),
        sessions=_lineage(first["session-id"]),
        source_ref=_word(first["source-ref"]),
        occurrence_id=_word(first["occurrence-id"]),
        copied_from=_word(first["copied-from"]),
    )


def _title(entry_id: str, text: str) -> tuple[str, Dated | None]:
    """The heading's words, and the date in its ID or, failing that, among them."""
    middle = entry_id.split("-")[1] if entry_id else ""
    dated = find_date(middle if len(middle) == 8 else entry_id)
    if not (dated and dated.moment) and (dated := find_date(text)):
        text = f"{text[: dated.start].rstrip('[(（【 ')} {text[dated.end :].lstrip('])）】 ')}"
    return text.lstrip("]】*_:：|—–- \t").rstrip("*:：|—–- \t"), dated


def _title_and_body(title: str, body: Body, keys: tuple[str, ...]) -> str:
    """Fields are left out, since they change as an entry is kept up; but keys count where there is nothing else."""
    lines = [line for name, lines in body.sections.items() if name not in _NOT_EVIDENCE for line in lines]
    return "\n".join([title, *(lines or keys[:1])])


@lru_cache(maxsize=1024)
def _word(value: str) -> str:
    return values.name(values.without_remarks(value)) if value else ""


@lru_cache(maxsize=1024)
def _lineage(value: str) -> tuple[str, ...]:
    found = values.items(value) if value else ()
    return found if any(found) else ()


def _quoted(found: Field) -> str:
    return repr(values.prose((found.value, 60))[0])


@lru_cache(maxsize=256)
def _priority(value: str) -> str:
    return known.leading(known.PRIORITIES, value) or "medium"


@lru_cache(maxsize=256)
def _gap_type(value: str) -> str:
    return known.leading(_GAP_TYPES, value) or ""


@lru_cache(maxsize=256)
def _known_status(value: str) -> str | None:
    """The status that a value stands for, if it is a known one."""
    return known.leading(known.STATUSES, value)


def _status(body: Body, fields: Fields, complain: Complain) -> str:
    for each in body.fields.get("status", ()):
        if each.section == "resolution" and (status := _known_status(each.value)) and status in _CLOSING:
            return status
    if not (found := fields.get("status")):
        return "pending"
    if status := _known_status(found[0].value):
        return status
    fix = "use pending, in_progress, resolved, wont_fix, promoted or promoted_to_skill"
    complain(found[0].at, "unknown-status", f"Status {_quoted(found[0])} is not known, so it counts as active; {fix}")
    return "unknown"


def _count(found: Field, complain: Complain) -> int:
    if (match := _COUNT.match(found.value.lstrip(DECORATION))) and int(match[1]):
        return int(match[1])
    fix = "write a whole number from 1 up, of at most 18 digits"
    complain(found.at, "bad-count", f"Recurrence-Count {_quoted(found)} counts as 1; {fix}")
    return 1


def _keys(found: Iterable[Field], complain: Complain) -> tuple[str, ...]:
    keys: dict[str, None] = {}
    for each in found:
        if "|" not in values.without_remarks(each.value):
            keys |= dict.fromkeys(filter(None, values.items(each.value)))
        if len(keys) > MAX_KEYS:
            complain(each.at, "too-many-keys", f"only the first {MAX_KEYS} keys are read; split the entry")
            break
    return tuple(keys)[:MAX_KEYS]


def _date(found: Field, complain: Complain) -> Dated | None:
    dated = find_date(found.value[:200])
    if dated and dated.moment:
        return dated
    complain(found.at, "bad-date", f"{_quoted(found)} cannot be read as one day and is ignored; write YYYY-MM-DD")
    return None


def _logged(fields: Fields, heading_at: int, in_heading: Dated | None, complain: Complain) -> Dated | None:
    found = fields.get("logged") or fields.get("date")
    if found and (dated := _date(found[0], complain)):
        return dated
    if in_heading and not in_heading.moment:
        complain(heading_at, "bad-date", "the heading's date cannot be read as one day; write YYYY-MM-DD")
    return in_heading


def _seen(fields: Fields, complain: Complain) -> list[Moment | None]:
    seen = []
    for name in ("first-seen", "last-seen", "first-seen / last-seen"):
        for each in fields.get(name, ()):
            if dated := _date(each, complain):
                seen.append(dated.moment)
                if "/" in name and (second := find_date(values.without_remarks(each.value[dated.end : 200]))):
                    seen.append(second.moment)
    return seen


def _resolved(found: list[Field], logged: Moment | None, complain: Complain) -> Moment | None:
    # "Resolved: yes" is a remark, not a date gone wrong.
    found = [each for each in found if re.search(r"\d", each.value)]
    dated = _date(found[0], complain) if found else None
    if not (dated and dated.moment):
        return None
    if logged and logged.after(dated.moment):
        if logged.day > dated.moment.day:
            complain(found[0].at, "bad-date", "Resolved is before Logged and is ignored; correct one of the two")
        return None
    return dated.moment
