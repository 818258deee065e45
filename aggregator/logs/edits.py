"""The line edits that give entries a key, or close them. Every other byte of the file stays as it is."""

import codecs
import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from aggregator.errors import UserError
from aggregator.logs.fields import Field, field_parts
from aggregator.logs.outline import Block, clean, outline
from aggregator.logs.reader import file_kind, read_log
from aggregator.masking import mask
from aggregator.model import Entry

# What replaces each changed line, by line index. Lines keep their endings.
Edits = dict[int, list[bytes]]

RULES_HEADING = b"## Learned rules"


class Wish(NamedTuple):
    """What should become of one entry."""

    keys: tuple[str, ...] = ()
    status: str = ""
    resolved: str = ""


class Lines:
    """A file's lines as git sees them, and the edits made so far."""

    def __init__(self, data: bytes, path: str) -> None:
        if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) or b"\0" in data[:2]:
            raise UserError(f"no patch can be made for {path}, which is UTF-16; save it as UTF-8, or edit it by hand")
        if b"\r" in data and b"\n" not in data:
            raise UserError(f"no patch can be made for {path}, whose lines end in CR; save it with LF or CRLF")
        self.lines = re.findall(rb"[^\n]*\n|[^\n]+", data)
        self.edits: Edits = {}

    def insert_after(self, at: int, *texts: str) -> None:
        """Add lines that end as their neighbours do. A file with no final newline keeps none."""
        lines = self.edits.setdefault(at, [self.lines[at]])
        ended = self.lines[at] if self.lines[at].endswith(b"\n") else self.lines[max(at - 1, 0)]
        ending = b"\r\n" if ended.endswith(b"\r\n") else b"\n"
        for text in texts:
            if lines[-1].endswith(b"\n"):
                lines.append(text.encode() + ending)
            else:
                lines[-1:] = [lines[-1] + ending, text.encode()]

    def set_value(self, at: int, name: str, value: str) -> None:
        """Replace a field's value, up to any remark or comment."""
        lines = self.edits.setdefault(at, [self.lines[at]])
        line = lines[0].decode(errors="surrogateescape")
        for part in reversed(field_parts(line.rstrip("\r\n"))):
            if part.name == name:
                start, end = part.span
                old = re.split(r"\s*(?:[(（]|<!--)", line[start:end])[0].rstrip()
                line = f"{line[:start]} {value}{line[start + len(old) :]}"
        lines[0] = line.encode(errors="surrogateescape")

    def edited(self) -> bytes:
        return b"".join(new for at, line in enumerate(self.lines) for new in self.edits.get(at, [line]))


def edit_entries(data: bytes, path: str, wishes: Mapping[int, Wish]) -> Lines:
    """Grant each wish to the entry at its line number, then read the result back to be sure."""
    file = Lines(data, path)
    markup, blocks = outline(clean(data.decode(errors="replace")), standard=bool(file_kind(path)))
    for block in blocks:
        if wish := wishes.get(block.heading.at + 1):
            _grant(file, markup.lines, block, wish)
    before, after = read_log(data, path)[0], read_log(file.edited(), path)[0]
    granted = {old.line for old, new in zip(before, after, strict=False) if _is_granted(wishes.get(old.line), old, new)}
    if failed := {entry.line for entry in before}.union(wishes) - granted:
        raise UserError(
            f"no patch can be made for {path}: the entry at line {min(failed)} is too irregular; edit it by hand"
        )
    return file


def _is_granted(wish: Wish | None, old: Entry, new: Entry) -> bool:
    keys, status, _ = wish or Wish()
    return (new.id, new.summary, set(new.keys), new.status) == (
        old.id,
        old.summary,
        {*old.keys, *keys},
        status or old.status,
    )


def _grant(file: Lines, visible: list[str], block: Block, wish: Wish) -> None:
    fields = block.body.fields
    own_keys = fields.get("pattern-key", [])
    added = []
    for name, value in (("status", wish.status), ("resolved", wish.resolved)):
        # A bare field in prose, such as "Status: 404", is left alone.
        found = [each for each in fields.get(name, ()) if each.marked or each.section in ("", "metadata", "resolution")]
        found = [each for each in found if each.marked or each.section or not any(other.marked for other in found)]
        for each in found if value else ():
            file.set_value(each.at, name, value)
        if value and not found:
            added.append(f"- {name.title()}: {value}")
    # A bulleted key would hide the entry's bare ones.
    bullet = "- " if not own_keys or any(each.marked for each in own_keys) else ""
    if new := [*(f"{bullet}Pattern-Key: {key}" for key in wish.keys), *added]:
        places = list(_places(visible, block, own_keys))
        # A patch has to show the line that follows, so that line must hold no credential.
        safe = (at for at in places if at + 1 == len(visible) or mask(visible[at + 1]) == visible[at + 1])
        file.insert_after(next(safe, places[0]), *new)


def _places(visible: list[str], block: Block, own_keys: list[Field]) -> Iterator[int]:
    """Lines after which a field may go, best first: its keys, its metadata, its opening fields, its heading."""
    every = sorted((each for found in block.body.fields.values() for each in found), key=lambda each: each.at)
    opening = []
    at = block.heading.at
    for each in every:
        if any(line.strip() for line in visible[at + 1 : each.at]):
            break
        opening.append(each)
        at = each.at
    for each in (*own_keys[-1:], *reversed([each for each in every if each.section == "metadata"]), *opening[-1:]):
        at = each.at
        while at + 1 < block.end and visible[at + 1].startswith(("  ", "\t")) and visible[at + 1].strip():
            at += 1
        yield at
    yield block.heading.at


def add_rule(data: bytes, path: str, rule: str) -> Lines:
    """Add a bullet under the instruction file's heading for rules, which is appended if need be."""
    file = Lines(data, path)
    bullet = f"- {rule}"
    texts = [line.removeprefix(codecs.BOM_UTF8).strip() for line in file.lines]
    if not texts:
        file.edits[0] = [RULES_HEADING + b"\n", b"\n", f"{bullet}\n".encode()]
    elif bullet.encode() in texts:
        pass
    elif RULES_HEADING in texts:
        start = texts.index(RULES_HEADING)
        end = next((at for at in range(start + 1, len(texts)) if re.match(rb"#+ ", texts[at])), len(texts))
        last = max(at for at in range(start, end) if texts[at])
        file.insert_after(last, *[""] * (last == start), bullet)
    else:
        file.insert_after(len(texts) - 1, *[""] * bool(texts[-1]), RULES_HEADING.decode(), "", bullet)
    return file
