"""One block of a file as an `Entry`."""

import re
from collections.abc import Callable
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

# Takes a line index, a code and a message.
Complain = Callable[[int, str, str], None]


def read_entry(block: Block, path: str, file_kind: str, complain: Complain) -> Entry:
    """Interpret an entry's fields. A value that cannot be read is complained of, and its default stands."""
    heading, _, body = block
    kind = heading.id.partition("-")[0].upper()
    if kind not in known.STANDARD_FILES.values():
        kind = file_kind or kind
    title, heading_date = _title(heading.id, heading.text)
    logged = _logged(block, heading_date, complain)
    seen = [moment for moment in (logged and logged.moment, *_seen(body, complain)) if moment]
    keys = _keys(body, complain)
    summary = body.text(known.SUMMARY_SECTION.get(kind, "summary"), *known.SUMMARY_SECTIONS)
    details = body.text("")
    category = known.words(body.first("category") or title)
    return Entry(
        path=path,
        line=heading.at + 1,
        id=values.name(heading.id),
        kind=kind,
        title=values.prose(title, 300),
        summary=values.prose(summary or title or details.partition("\n")[0], 1000),
        evidence=values.evidence(summary or _title_and_body(title, body, keys)),
        advice=values.prose(
            body.text(known.ADVICE_SECTION.get(kind, "suggested-action"), *known.ADVICE_SECTIONS), 1000
        ),
        rule=values.prose(body.text("distilled-rule"), 1000),
        error=values.prose(body.text("error"), 600),
        details=values.prose(details, 600),
        status=_status(body, complain),
        priority=_priority(body.first("priority")),
        area=_word(body.first("area")),
        category=category if category in known.CATEGORIES else _word(body.first("category")),
        source=_word(body.first("source")),
        trigger=_word(body.first("trigger")),
        context=_word(body.first("active-context")),
        handoff=values.prose(f"{body.first('promoted-to')} {body.first('promotion-target')}".strip(), 200),
        gap_type=_gap_type(body.first("gap-type")),
        keys=keys,
        tags=_hints(body, "tags"),
        files=_hints(body, "related-files"),
        see_also=_hints(body, "see-also"),
        count=max([_count(each, complain) for each in body.all("recurrence-count")], default=1),
        logged=logged.moment if logged else None,
        precise=bool(logged and logged.precise),
        first_seen=earliest(seen) if seen else None,
        last_seen=latest(seen) if seen else None,
        resolved=_resolved(body, logged.moment if logged else None, complain),
        tasks=_lineage(body.first("task-id")),
        sessions=_lineage(body.first("session-id")),
        source_ref=_word(body.first("source-ref")),
        occurrence_id=_word(body.first("occurrence-id")),
        copied_from=_word(body.first("copied-from")),
    )


def _title(entry_id: str, text: str) -> tuple[str, Dated | None]:
    """The heading's words, and the date in its ID or, failing that, among them."""
    dated = find_date(entry_id[entry_id.find("-") + 1 :]) if entry_id else None
    if not (dated and dated.moment) and (dated := find_date(text)):
        text = f"{text[: dated.start].rstrip('[(（【 ')} {text[dated.end :].lstrip('])）】 ')}"
    return text.lstrip("]】*_:：|—–- \t").rstrip("*:：|—–- \t"), dated


def _title_and_body(title: str, body: Body, keys: tuple[str, ...]) -> str:
    """Fields are left out, since they change as an entry is kept up; but keys count where there is nothing else."""
    lines = [line for name, lines in body.sections.items() if name not in _NOT_EVIDENCE for line in lines]
    return "\n".join([title, *(lines or keys[:1])])


def _word(value: str) -> str:
    return values.name(values.without_remarks(value)) if value else ""


def _hints(body: Body, name: str) -> tuple[str, ...]:
    value = body.first(name)
    return values.hints(value) if value else ()


def _lineage(value: str) -> tuple[str, ...]:
    found = values.items(value) if value else ()
    return found if any(found) else ()


def _quoted(found: Field) -> str:
    return repr(values.prose(found.value, 60))


@lru_cache(maxsize=256)
def _priority(value: str) -> str:
    return known.leading(known.PRIORITIES, value) or "medium"


@lru_cache(maxsize=256)
def _gap_type(value: str) -> str:
    return known.leading(_GAP_TYPES, value) or ""


@lru_cache(maxsize=256)
def status_of(value: str) -> str | None:
    """The status that a value stands for, if it is a known one."""
    return known.leading(known.STATUSES, value)


def _status(body: Body, complain: Complain) -> str:
    for each in body.fields.get("status", ()):
        if each.section == "resolution" and (status := status_of(each.value)) and status in _CLOSING:
            return status
    if not (found := body.all("status")):
        return "pending"
    if status := status_of(found[0].value):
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


def _keys(body: Body, complain: Complain) -> tuple[str, ...]:
    keys: dict[str, None] = {}
    for each in body.all("pattern-key"):
        if "|" not in values.without_remarks(each.value):
            keys |= dict.fromkeys(filter(None, values.items(each.value[:20_000])))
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


def _logged(block: Block, in_heading: Dated | None, complain: Complain) -> Dated | None:
    found = block.body.all("logged") or block.body.all("date")
    if found and (dated := _date(found[0], complain)):
        return dated
    if in_heading and not in_heading.moment:
        complain(block.heading.at, "bad-date", "the heading's date cannot be read as one day; write YYYY-MM-DD")
    return in_heading


def _seen(body: Body, complain: Complain) -> list[Moment | None]:
    seen = []
    for name in ("first-seen", "last-seen", "first-seen / last-seen"):
        for each in body.all(name):
            if dated := _date(each, complain):
                seen.append(dated.moment)
                if "/" in name and (second := find_date(values.without_remarks(each.value[dated.end : 200]))):
                    seen.append(second.moment)
    return seen


def _resolved(body: Body, logged: Moment | None, complain: Complain) -> Moment | None:
    # "Resolved: yes" is a remark, not a date gone wrong.
    found = [each for each in body.all("resolved") if re.search(r"\d", each.value)]
    dated = _date(found[0], complain) if found else None
    if not (dated and dated.moment):
        return None
    if logged and logged.after(dated.moment):
        if logged.day > dated.moment.day:
            complain(found[0].at, "bad-date", "Resolved is before Logged and is ignored; correct one of the two")
        return None
    return dated.moment
