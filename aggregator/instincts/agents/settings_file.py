"""A client's JSON settings, of which only the value of `hooks` is ever rewritten."""

import json
import re
from pathlib import Path

from aggregator.errors import UserError
from aggregator.files import write_atomically
from aggregator.instincts.agents.call import Json

MOST_BYTES = 10_000_000
_STRING_OR_COMMENT = re.compile(r'"(?:[^"\\]++|\\.)*+"?|//[^\r\n]*|/\*.*?(?:\*/|\Z)', re.DOTALL)
_BETWEEN_VALUES = re.compile(r"[\s,:]*")


class SettingsFile:
    """Raises `UserError` for a file that could not be written back whole."""

    def __init__(self, path: Path, allows_comments: bool = False) -> None:
        self.path = path
        self._text = ""
        try:
            self._read()
            # The same text with spaces for its comments, so that both have their values in the same places.
            self._plain = self._text
            if allows_comments:
                self._plain = _STRING_OR_COMMENT.sub(_blank_comment, self._text)
            values = json.loads(self._plain or "{}", object_pairs_hook=_once_each)
        except (ValueError, RecursionError) as error:
            raise self.refusal(f"is not plain UTF-8 JSON ({error})") from None
        if not isinstance(values, dict) or not isinstance(values.get("hooks", {}), dict):
            raise self.refusal('is not of the form {"hooks": {"EVENT": [...]}}')
        self.values: Json = values

    def refusal(self, reason: str) -> UserError:
        return UserError(f"{self.path} {reason}, and is left as it is; repair it first")

    def _read(self) -> None:
        if not self.path.exists():
            return
        if not self.path.is_file() or self.path.stat().st_size > MOST_BYTES:
            raise self.refusal(f"is not a file of at most {MOST_BYTES:,} bytes")
        data = self.path.read_bytes()
        text = data.decode(json.detect_encoding(data))
        if text.strip():
            self._text = text

    def with_hooks(self, hooks: Json, blank: Json | None) -> str:
        """The file's text with these hooks, in its own indentation and line ends. No hooks means no `hooks` key."""
        if not self.values and self._plain == self._text:
            return self._dump((blank or {}) | {"hooks": hooks}) + self._newline()
        spans = self._spans()
        if "hooks" not in spans:
            return self._added(hooks, spans)
        key, start, end = spans["hooks"]
        if self._text[key:end] != self._plain[key:end]:
            raise self.refusal('has comments inside "hooks", which would be lost')
        if not hooks:
            return self._removed(key, end)
        return self._text[:start] + self._dump(hooks, nested=True) + self._text[end:]

    def write(self, text: str) -> None:
        write_atomically(self.path, text.encode("utf-8", "backslashreplace"), 0o600)

    def _spans(self) -> dict[str, tuple[int, int, int]]:
        """By top-level key: where the key starts, and where its value starts and ends."""
        decode = json.JSONDecoder().raw_decode
        spans = {}
        position = self._skip(self._plain.index("{") + 1)
        while self._plain[position] != "}":
            key, after_key = decode(self._plain, position)
            start = self._skip(after_key)
            _, end = decode(self._plain, start)
            spans[key] = (position, start, end)
            position = self._skip(end)
        return spans

    def _skip(self, position: int) -> int:
        gap = _BETWEEN_VALUES.match(self._plain, position)
        assert gap is not None
        return gap.end()

    def _added(self, hooks: Json, spans: dict[str, tuple[int, int, int]]) -> str:
        member = f'{self._newline()}{self._indent()}"hooks": {self._dump(hooks, nested=True)}'
        position = self._plain.index("{") + 1
        if spans:
            position = max(end for _, _, end in spans.values())
            member = f",{member}"
        return self._text[:position] + member + self._text[position:]

    def _removed(self, start: int, end: int) -> str:
        """The text without the member between these places, and without one comma beside it."""
        before, after = self._text[:start], self._text[end:]
        plain_before, plain_after = self._plain[:start].rstrip(), self._plain[end:]
        if not before[len(plain_before) :].strip():
            before = before.rstrip()
        if plain_before.endswith(","):
            comma = len(plain_before) - 1
            return before[:comma] + before[comma + 1 :] + after
        if plain_after.lstrip().startswith(","):
            comma = plain_after.index(",")
            return before + after[:comma] + after[comma + 1 :]
        if before.endswith("{") and after.lstrip().startswith("}"):
            after = after.lstrip()
        return before + after

    def _dump(self, value: Json, nested: bool = False) -> str:
        line_start = self._newline()
        if nested:
            line_start += self._indent()
        return json.dumps(value, indent=self._indent(), ensure_ascii=False).replace("\n", line_start)

    def _newline(self) -> str:
        if "\r\n" in self._text:
            return "\r\n"
        return "\n"

    def _indent(self) -> str:
        first_key = re.search(r'^([ \t]+)"', self._text, re.MULTILINE)
        if first_key:
            return first_key[1]
        return "  "


def _blank_comment(match: re.Match[str]) -> str:
    if match[0].startswith('"'):
        return match[0]
    return re.sub(r"[^\r\n]", " ", match[0])


def _once_each(pairs: list[tuple[str, object]]) -> Json:
    """Writing back a key that is there twice would lose one of its values."""
    mapping: Json = {}
    for key, value in pairs:
        if key in mapping:
            raise ValueError(f"the key {key!r} is there twice")
        mapping[key] = value
    return mapping
