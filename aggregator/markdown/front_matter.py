"""The values in a document's front matter.

Agents often write front matter that is not valid YAML, such as a description with a colon in it. So this reads names
and text line by line, which also leaves no aliases or tags to expand.
"""

import re
from typing import NamedTuple

from aggregator.markdown.blocks import without_marker
from aggregator.markdown.document import Document
from aggregator.markdown.lines import LIST_MARKER, indentation

_KEY = re.compile(r"\s*+[\"']?(\w[\w .-]{0,60}+)[\"']?:(?:\s++|$)")
_BLOCK_SIGN = re.compile(r"[|>][-+]?$")


class Value(NamedTuple):
    """A name on line `at`, with its text, or with the texts of its list."""

    name: str
    at: int
    items: list[str]


def front_matter(document: Document) -> list[Value]:
    """Every name in the front matter, in order. Names in a nested mapping are listed like the others."""
    return [
        Value(name, at, [text for lines in items for text in _texts(lines)]) for name, at, items in _by_name(document)
    ]


def _by_name(document: Document) -> list[tuple[str, int, list[list[str]]]]:
    """Each name with its line, and the lines of each of its items."""
    found = []
    items: list[list[str]] = []
    margin = 0
    for at in range(1, document.body_start - 1):
        line = document.source[at]
        key = _KEY.match(line)
        if key and not (items and indentation(line) > margin):
            margin = indentation(line)
            items = []
            found.append((key[1].strip(), at, items))
            if rest := line[key.end() :].strip():
                items.append([rest])
        elif line.strip() and not line.startswith("#"):
            _add_line(items, line)
    return found


def _add_line(items: list[list[str]], line: str) -> None:
    in_block = bool(items and _BLOCK_SIGN.match(items[-1][0]))
    if not items or (LIST_MARKER.match(line) and not in_block):
        items.append([without_marker(line).strip()])
    else:
        items[-1].append(line.strip())


def _texts(lines: list[str]) -> list[str]:
    """The text that these lines spell, or the texts of a list in square brackets."""
    if _BLOCK_SIGN.match(lines[0]):
        joint = "\n" if lines[0].startswith("|") else " "
        return [joint.join(lines[1:])]
    text = " ".join(lines)
    if text.startswith("[") and text.endswith("]"):
        return [_unquoted(item.strip()) for item in text[1:-1].split(",") if item.strip()]
    return [_unquoted(text)]


def _unquoted(text: str) -> str:
    if len(text) > 1 and text[0] == text[-1] == '"':
        return re.sub(r'\\(["\\])', r"\1", text[1:-1])
    if len(text) > 1 and text[0] == text[-1] == "'":
        return text[1:-1].replace("''", "'")
    return text
