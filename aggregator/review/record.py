"""The record of reviews: one file for each, never changed once written, so that two branches cannot conflict."""

import hashlib
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING

from aggregator.errors import UserError
from aggregator.lessons.decoding import decode
from aggregator.review.model import FOLDER, Named, Review
from aggregator.text import printable

if TYPE_CHECKING:
    import yaml

VERSION = "1"
MAX_RECORD_BYTES = 16 * 2**20
_HEADER = "# Verdicts from `learning-aggregator review`. A later file outranks an earlier one."


def read_reviews(root: Path, folder: str = "") -> list[Review]:
    """The reviews of the repository whose top is `folder`, oldest first. A damaged record is refused."""
    files = sorted((root / folder / FOLDER).glob("*.yml"), key=lambda file: (_number(file.name), file.name))
    names = (printable(PurePosixPath(folder, FOLDER, file.name).as_posix()) for file in files)
    return [_review(_text(root / folder, file, name), name) for file, name in zip(files, names, strict=True)]


def record_of(review: Review, earlier: Iterable[Review], day: date) -> tuple[str, bytes]:
    """The path and the content of a new review's record. The digest keeps two branches' files apart."""
    content = "".join(f"{line}\n" for line in _lines(review)).encode()
    number = 1 + max((_number(PurePosixPath(each.path).name) for each in earlier), default=0)
    return f"{FOLDER}/{number:04}-{day.isoformat()}-{hashlib.sha256(content).hexdigest()[:6]}.yml", content


def _number(name: str) -> int:
    digits = re.match(r"[0-9]{1,9}", name)
    return int(digits[0]) if digits else 0


def _text(top: Path, file: Path, name: str) -> str:
    try:
        if not (Path(os.path.realpath(file)).is_relative_to(os.path.realpath(top)) and file.is_file()):
            raise UserError(f"{name} is no file of this repository; replace the link with the file")
        if file.stat().st_size > MAX_RECORD_BYTES:
            raise UserError(f"{name} is over the limit of {MAX_RECORD_BYTES >> 20} MiB; delete it, and review by pages")
        return decode(file.read_bytes())
    except OSError as error:
        raise UserError(f"cannot read {name}: {error.strerror}; make it readable") from None


def _review(text: str, name: str) -> Review:
    from aggregator.review.document import VERDICTS, Document

    document = Document(text, name)
    version = document.text(document.fields(document.top).get("version"))
    if not version:
        raise UserError(f"{name} has no version, so it is no record; give verdicts to 'review --verdicts FILE'")
    if version != VERSION:
        raise UserError(f"{name} has version {version}, and this release reads {VERSION}; upgrade learning-aggregator")
    fields = document.fields(document.top, ("version", "worksheet", *VERDICTS, "seen"))

    def lesson(node: "yaml.Node") -> Named:
        parts = document.fields(node, Named._fields)
        found = Named(*(document.text(parts.get(field)) for field in Named._fields))
        if not (found.id and found.file):
            raise document.refusal(node, "a recorded lesson needs its id and its file")
        return found

    seen = []
    for file, lessons in document.fields(fields.get("seen")).items():
        for node in document.items(lessons, "- L-0a1b2c3d"):
            entry_id, _, says = document.text(node).partition(" ")
            seen.append(Named(entry_id, file, says=says))
    worksheet = document.text(fields.get("worksheet"))
    return document.verdicts(fields, lesson)._replace(seen=tuple(seen), worksheet=worksheet)


def _lines(review: Review) -> Iterator[str]:
    """The YAML, laid out as Prettier would."""
    yield from (_HEADER, f"version: {VERSION}")
    if review.worksheet:
        yield f'worksheet: "{review.worksheet}"'
    same = []
    for each in review.same:
        rule = [f"rule: {_scalar(each.rule)}"] if each.rule else []
        same += _item([f"key: {_scalar(each.key)}", *rule, *_under("entries", _lessons(each.entries))])
    yield from _under("same", same)
    yield from _under("same-incident", [line for each in review.same_incident for line in _item(_lessons(each))])
    yield from _under("apart", [line for each in review.apart for line in _item(_lessons(each))])
    yield from _under("no-lesson", _lessons(review.no_lesson))
    by_file = defaultdict(list)
    for lesson in review.seen:
        by_file[lesson.file].append(f"- {_scalar(f'{lesson.id} {lesson.says}'.rstrip())}")
    yield from _under("seen", [line for file in sorted(by_file) for line in _under(_scalar(file), by_file[file])])


def _lessons(lessons: Iterable[Named]) -> list[str]:
    lines = []
    for lesson in lessons:
        lines += _item([f"{name}: {_scalar(value)}" for name, value in lesson._asdict().items() if value])
    return lines


def _under(name: str, lines: Sequence[str]) -> list[str]:
    return [f"{name}:", *(f"  {line}" for line in lines)] if lines else []


def _item(lines: Sequence[str]) -> list[str]:
    return [f"- {lines[0]}", *(f"  {line}" for line in lines[1:])]


def _scalar(text: str) -> str:
    """One line of text as YAML. `##[` would be a command to a runner that prints the patch."""
    text = printable(text).replace("##[", "## [")
    if re.fullmatch(r"[\w.][\w./-]*", text) and text != "null":
        return text
    if '"' in text or "\\" in text:
        return "'" + text.replace("'", "''") + "'"
    return f'"{text}"'
