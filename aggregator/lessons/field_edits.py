"""Changes an entry's status word, and adds fields where its author would look for them."""

from collections.abc import Iterator

from aggregator import markdown
from aggregator.lessons.entries import status_fields
from aggregator.lessons.field_lines import fields_on_line, known_name
from aggregator.lessons.fields import Body, Field
from aggregator.lessons.keys import read_keys
from aggregator.lessons.line_edits import EntryEdit, LineEdits
from aggregator.lessons.log import Lesson
from aggregator.lessons.statuses import read_status, with_status
from aggregator.masking import mask


def edit_fields(lesson: Lesson, body: Body, edit: EntryEdit, lines: LineEdits) -> None:
    """Make one entry's edit in `lines`."""
    added = _key_lines(body, edit.keys)
    if edit.status:
        statuses = [field for field in status_fields(body) if _is_own_status(field, lesson, body)]
        for field in statuses:
            _change_status(lines, field._replace(at=lesson.log.line_number(field.at) - 1), edit.status)
        if not statuses:
            added.append(f"- Status: {edit.status}")
    added += [f"- {name}: {value}" for name, value in edit.fields if not _has_field(body, name, value)]
    if added:
        _insert(lesson, body, added, lines)


def _key_lines(body: Body, keys: tuple[str, ...]) -> list[str]:
    written = body.fields.get("pattern-key", [])
    present = {key for field in body.chosen().get("pattern-key", ()) for key in read_keys(field.value)}
    # A bulleted key would hide the entry's bare ones.
    all_bare = written and not any(field.marked for field in written)
    bullet = "" if all_bare else "- "
    return [f"{bullet}Pattern-Key: {key}" for key in keys if key not in present]


def _is_own_status(field: Field, lesson: Lesson, body: Body) -> bool:
    """Whether it is safe to change. A bare `Status: open` or a `- Status: 404` amid the prose may be quoted output."""
    if field.section in ("metadata", "resolution") or field in _opening_fields(lesson, body):
        return True
    return field.marked and (not field.value or read_status(field.value) is not None)


def _has_field(body: Body, name: str, value: str) -> bool:
    """Whether the entry has this value already. Any date of a fix stands, since that is when it was fixed."""
    written = [field.value for field in body.chosen().get(known_name(name), ())]
    if known_name(name) == "resolved":
        return any(character.isdigit() for character in "".join(written))
    return value in written


def _change_status(lines: LineEdits, field: Field, status: str) -> None:
    if read_status(field.value) == status:
        return
    line = lines.text(field.at)
    # The field was read from the line less its comments and invisible characters, so it is looked for again.
    spans = [written.span for written in fields_on_line(line) if written.name == "status"]
    start, end = spans[0] if spans else field.span
    if spans or line[start:end].strip() == field.value:
        lines.replace(field.at, line[:start] + with_status(line[start:end], status) + line[end:])


def _insert(lesson: Lesson, body: Body, added: list[str], lines: LineEdits) -> None:
    visible = lesson.log.lines
    places = [at for at in _places(lesson, body) if lesson.log.ends_line(at)] or [lesson.start]
    # A patch has to show the line that follows, so that line must hold no credential.
    safe = (at for at in places if mask(_line_after(visible, at)) == _line_after(visible, at))
    at = next(safe, places[0])
    # A list has a blank line on each side. Without it, text would join the last bullet, and a format check fail.
    bare = [line for line in added if not line.startswith("- ")]
    bullets = added[len(bare) :]
    is_in_a_list = not bare and (markdown.LIST_MARKER.match(visible[at]) or visible[at].startswith(("  ", "\t")))
    if visible[at].lstrip().startswith("|"):
        added = ["", *bare, *[""] * bool(bare and bullets), *bullets]
    elif bullets and not is_in_a_list:
        added = [*bare, "", *bullets]
    following = _line_after(visible, at)
    if following.strip() and not markdown.LIST_MARKER.match(following) and (bullets or not fields_on_line(following)):
        added = [*added, ""]
    lines.insert_after(lesson.log.line_number(at) - 1, added)


def _line_after(lines: list[str], at: int) -> str:
    return lines[at + 1] if at + 1 < len(lines) else ""


def _in_order(body: Body) -> list[Field]:
    return sorted((field for found in body.fields.values() for field in found), key=lambda field: field.at)


def _opening_fields(lesson: Lesson, body: Body) -> list[Field]:
    """The fields that come before any subheading or prose."""
    lines = lesson.log.lines
    opening = []
    at = lesson.start
    for field in _in_order(body):
        between = (line for line in lines[at + 1 : field.at] if line.strip())
        if not all(line.startswith(("|", "**")) for line in between) or field.section:
            break
        opening.append(field)
        at = field.at
    return opening


def _places(lesson: Lesson, body: Body) -> Iterator[int]:
    """Lines after which a field may go, best first: its keys, its metadata, its opening fields, its heading."""
    keys = [field for field in body.fields.get("pattern-key", ()) if field.section != "handoff"]
    metadata = [field for field in _in_order(body) if field.section == "metadata"]
    for field in (*keys[-1:], *reversed(metadata), *_opening_fields(lesson, body)[-1:]):
        yield _last_line_of(field, lesson)
    yield lesson.start


def _last_line_of(field: Field, lesson: Lesson) -> int:
    """The last line of the table or of the indented text that a field's line goes on into."""
    lines = lesson.log.lines
    going_on = ("|",) if lines[field.at].startswith("|") else ("  ", "\t")
    at = field.at
    while at + 1 < lesson.end and lines[at + 1].startswith(going_on) and lines[at + 1].strip():
        at += 1
    return at
