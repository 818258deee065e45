"""An instinct file. People edit these, so an update changes only our own keys and our own lines."""

import datetime
import json
import math
import re
from functools import lru_cache
from itertools import takewhile
from typing import Any

import yaml

from aggregator import markdown
from aggregator.instincts.capture.project import digest
from aggregator.instincts.capture.tokens import word_set
from aggregator.instincts.times import instant

FORMAT = 2
SECTIONS = PATTERN, EVIDENCE, APPLICATION = "Pattern", "Evidence", "Application"
MOST_BYTES = 256_000
_MOST_HEAD_CHARS, _MOST_DEPTH = 16_000, 20
# By key: its type, its greatest value and an example.
_NUMBERS = {"confidence": (float, 1, "0.65"), "observations": (int, 10**9, "3")}
_DEFAULTS = {"observations": 0}
_PARTS = re.compile(r"\s*+---[ \t]*\n((?:.*\n)*?)---[ \t]*(?:\n|\Z)")
_OUR_KEYS = word_set(
    "name confidence observations first_seen last_seen scope promoted_from type format group label tools files "
    "triggers covers held counted_until generated"
)
_DAYS = ("first_seen", "last_seen")
_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_DUMPER = getattr(yaml, "CSafeDumper", yaml.SafeDumper)


class Unreadable(Exception):
    """The message says what is wrong with the file."""


class Document:
    def __init__(self, head: str = "", body: str = "", newline: str = "\n") -> None:
        self._head, self._body, self._newline = head, body, newline
        self.meta: dict[str, Any] = _load(head) if head else {}

    @classmethod
    def parse(cls, data: bytes) -> "Document":
        if len(data) > MOST_BYTES:
            raise Unreadable(f"it is larger than {MOST_BYTES:,} bytes")
        try:
            text = data.decode(json.detect_encoding(data))
        except UnicodeError:
            raise Unreadable("it is not UTF-8; save it as UTF-8") from None
        plain = text.replace("\r\n", "\n").replace("\r", "\n")
        parts = _PARTS.match(plain)
        if not parts:
            raise Unreadable("it does not start with front matter between two lines of ---")
        document = cls(parts[1], plain[parts.end() :], "\r\n" if "\r\n" in text else "\n")
        document._check()
        return document

    def _check(self) -> None:
        meta = self.meta
        if isinstance(meta.get("format"), int) and meta["format"] > FORMAT:
            raise Unreadable(f"it has format {meta['format']}, and this release reads {FORMAT}; upgrade")
        for key, (kind, most, wanted) in _NUMBERS.items():
            value = meta.get(key, _DEFAULTS.get(key))
            try:
                meta[key] = kind(str(value))
            except ValueError:
                meta[key] = math.nan
            if not 0 <= meta[key] <= most:
                raise Unreadable(f"{key} is {value!r:.40}; write a number from 0 to {most:,}, such as {wanted}")

    def dump(self) -> bytes:
        return f"---\n{self._head}---\n{self._body}".replace("\n", self._newline).encode()

    @property
    def confidence(self) -> float:
        return float(self.meta["confidence"])

    @property
    def observations(self) -> int:
        return int(self.meta["observations"])

    def text(self, key: str) -> str:
        return str(self.meta.get(key) or "")

    def words(self, key: str) -> list[str]:
        """A key that holds a list, or one value."""
        value = self.meta.get(key) or []
        return [str(item) for item in (value if isinstance(value, list) else [value])]

    def time(self, key: str) -> str:
        return instant(self.meta.get(key))

    def update(self, values: dict[str, Any]) -> None:
        """Set keys, each on its own line, so that comments and the order of the others stay."""
        changed = {key: value for key, value in values.items() if key not in self.meta or self.meta[key] != value}
        self.meta |= changed
        if not changed:
            return
        if not self._head:
            self._head = _dump(changed)
            return
        for key, value in changed.items():
            self._set_line(key, _dump({key: value}))
        if not self._is_in_step(changed):
            self._head = _dump(self.meta)

    def _set_line(self, key: str, line: str) -> None:
        old = re.search(rf"(?m)^{key}[ \t]*:(?:[^\"'\n]*?([ \t]#.*)|.*)\n(?:[ \t-].*\n)*", self._head)
        if not old:
            self._head += line
            return
        if old[1]:
            line = f"{line.rstrip()} {old[1]}\n"
        self._head = self._head[: old.start()] + line + self._head[old.end() :]

    def _is_in_step(self, changed: dict[str, Any]) -> bool:
        """False where the front matter is laid out in some way that does not take a line for each key."""
        try:
            loaded = _load(self._head)
        except Unreadable:
            return False
        as_typed = {key: self.meta[key] for key in _NUMBERS if key in self.meta and key not in changed}
        return loaded | as_typed == self.meta

    def section(self, title: str) -> str:
        """The text under a heading, without comments."""
        return "\n".join(self._scan().lines[slice(*self._span(title) or (0, 0))]).strip()

    def generated(self, title: str) -> list[str]:
        """The lines of a section that were written for the reader, and that nobody has changed."""
        return list(filter(self._is_generated, self.section(title).split("\n")))

    def is_ours(self, title: str) -> bool:
        """Whether nobody has changed or added to what was generated for a section."""
        return all(self._is_generated(line) for line in self.section(title).split("\n") if line.strip())

    def is_unedited(self) -> bool:
        """Whether what an agent would be told is as it was generated."""
        return "generated" in self.meta and self.is_ours(PATTERN) and self.is_ours(APPLICATION)

    def is_outdated(self) -> bool:
        """Whether it has lines that were generated before fixes were held and values were vetted."""
        return bool(self.meta.get("generated")) and self.meta.get("format") != FORMAT

    def is_all_ours(self) -> bool:
        """Whether the file has no key, comment or line but ours, so that deleting it loses nothing."""
        lines = [line for line in self._body.split("\n") if line.strip() and not self._is_generated(line)]
        plain_head = all(line.partition(":")[0] in _OUR_KEYS and " #" not in line for line in self._head.splitlines())
        return plain_head and lines == [f"## {title}" for title in SECTIONS]

    def write(self, sections: dict[str, list[str]], values: dict[str, Any]) -> None:
        """Replace the lines that were generated last time. A rewritten Pattern or Application stays as it is."""
        marks: list[str] = []
        for title in SECTIONS:
            lines = list(filter(None, sections.get(title, self.generated(title))))
            if title == EVIDENCE or self.generated(title) or not self.section(title):
                self._replace_generated(title, lines)
                marks += map(_mark, lines)
        self.update(values | {"generated": " ".join(marks)})

    def _replace_generated(self, title: str, new: list[str]) -> None:
        """Put the lines in a section, where the generated ones stood."""
        if not self._span(title):
            self._body = f"{self._body.rstrip()}\n\n## {title}\n" if self._body.strip() else f"\n## {title}\n"
        lines, (start, end) = self._scan().source, self._span(title) or (0, 0)
        old = "\n".join(lines[start:end]).strip("\n").split("\n") if "".join(lines[start:end]).strip() else []
        kept = [line for line in old if not self._is_generated(line)]
        above = len(list(takewhile(lambda line: not self._is_generated(line), old)))
        self._body = "\n".join([*lines[1:start], *kept[:above], *new, *kept[above:], "", *lines[end:]])

    def _is_generated(self, line: str) -> bool:
        return _mark(line) in str(self.meta.get("generated", "")).split()

    def _scan(self) -> markdown.Document:
        # The empty line keeps a `---` at the top of the body from opening front matter.
        return _scanned(f"\n{self._body}")

    def _span(self, title: str) -> tuple[int, int] | None:
        """The lines under a heading. A rule below a line of advice does not make that a heading."""
        headings = [each for each in self._scan().headings if not each.underlined]
        for place, heading in enumerate(headings):
            if heading.text.rstrip(": ").lower() == title.lower():
                ends = (each.at for each in headings[place + 1 :] if each.level <= heading.level or each.level == 2)
                return heading.end, next(ends, len(self._scan().lines))
        return None


_scanned = lru_cache(maxsize=8)(markdown.scan)


def _dump(values: dict[str, Any]) -> str:
    """A line of YAML for each key. Days are dates, so that they stand without quotes."""
    plain = dict(values)
    for key in _DAYS:
        if isinstance(plain.get(key), str) and instant(plain[key]) and len(plain[key]) == 10:
            plain[key] = datetime.date.fromisoformat(plain[key])
    # None puts each list on one line, but would do the same to a mapping that holds no list.
    flow = None if any(isinstance(value, list | dict) for value in plain.values()) else False
    return yaml.dump(plain, Dumper=_DUMPER, default_flow_style=flow, sort_keys=False, allow_unicode=True, width=10**6)


def _mark(line: str) -> str:
    return digest(line.strip(), 6)


def _load(head: str) -> dict[str, Any]:
    if len(head) > _MOST_HEAD_CHARS:
        raise Unreadable(f"its front matter is longer than {_MOST_HEAD_CHARS:,} characters")
    try:
        # A few aliases can stand for more values than fit in memory.
        if "&" in head and any(isinstance(event, yaml.AliasEvent) for event in yaml.parse(head, _LOADER)):
            raise Unreadable("its front matter uses a YAML alias; write the value out")
        meta = _plain(yaml.load(head, _LOADER), 0)
    except yaml.MarkedYAMLError as error:
        line = f" at line {error.problem_mark.line + 2}" if error.problem_mark else ""
        raise Unreadable(f"its front matter is not YAML{line}: {error.problem}") from None
    # PyYAML lets through whatever a tag's or a date's conversion raises.
    except (yaml.YAMLError, ValueError, LookupError, AttributeError, TypeError, OverflowError, RecursionError) as error:
        raise Unreadable(f"its front matter cannot be read: {str(error).splitlines()[0]:.100}") from None
    if not isinstance(meta, dict):
        raise Unreadable("its front matter is not lines of `key: value`")
    return meta


def _plain(value: Any, depth: int) -> Any:
    """The value as JSON can hold it."""
    if depth > _MOST_DEPTH:
        raise Unreadable("its front matter is nested too deeply")
    if isinstance(value, dict):
        return {str(key): _plain(item, depth + 1) for key, item in value.items()}
    if isinstance(value, list | tuple | set):
        return [_plain(item, depth + 1) for item in value]
    if isinstance(value, datetime.date):
        return value.isoformat()
    if isinstance(value, bytes) or (isinstance(value, float) and not math.isfinite(value)):
        return str(value)
    return value
