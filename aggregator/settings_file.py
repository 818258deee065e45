"""The YAML of the settings file: reads its keys with their lines, and adds to a list without touching the rest."""

import json
import re
from collections.abc import Mapping
from typing import NamedTuple

import yaml

from aggregator.errors import UserError
from aggregator.text import printable

_NOTHING = ("", "~", "null", "Null", "NULL")
# PyYAML's time grows with the square of the brackets that are open on a line.
_DEEP_BRACKETS = re.compile(rb"(?:[\[{]\s*+){32}")
_TOO_DEEP = "is nested too deeply; a setting is one value or one list"


class Item(NamedTuple):
    """One key of the file. Values stay text, so that `area: no` and an ID such as `007` mean what they say."""

    key: str
    value: str | list[str]
    line: int


def read_items(data: bytes, name: str) -> list[Item]:
    """The keys of the file called `name`, in order."""
    if _DEEP_BRACKETS.search(data):
        raise UserError(f"{name} {_TOO_DEEP}")
    mapping = _compose(data, name)
    if mapping is None:
        return []
    items: dict[str, Item] = {}
    for key, value in mapping.value:
        line = key.start_mark.line + 1
        if not isinstance(key, yaml.ScalarNode):
            raise UserError(f"{name}:{line}: a setting's name is one word; write lines such as 'min-tasks: 2'")
        if key.value in items:
            raise UserError(f"{name}:{line}: {key.value[:80]} is on line {items[key.value].line} too; keep one")
        items[key.value] = Item(key.value, _value(value, f"{name}:{line}: {key.value[:80]}"), line)
    return list(items.values())


def add_to_list(data: bytes, name: str, key: str, values: Mapping[str, str]) -> bytes:
    """The file with `values`, each with its remark, at the end of the list under `key`, which is added if need be."""
    try:
        text = data.decode()
    except UnicodeDecodeError:
        raise UserError(f"{name} is not UTF-8, so it cannot be changed; save it as UTF-8") from None
    mapping = _compose(text, name)
    if mapping is None:
        return _add_lines(text, len(text), [f"{key}:", *_bullets(values, 2)]).encode()
    for key_node, node in mapping.value:
        if key_node.value == key:
            return _extend(text, key_node, node, values).encode()
    indent = mapping.start_mark.column
    lines = [f"{' ' * indent}{key}:", *_bullets(values, indent + 2)]
    return _add_lines(text, mapping.end_mark.index, lines).encode()


def _compose(source: bytes | str, name: str) -> yaml.MappingNode | None:
    """The file's top-level mapping, or None where it holds only comments. Nothing in it is constructed or expanded."""
    try:
        node = yaml.compose(source, yaml.BaseLoader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        fix = "indent with spaces, and put quotes around a value that starts with * or holds a colon"
        raise UserError(f"{name}:{line}: this is not valid YAML ({error.problem}); {fix}") from None
    except (yaml.YAMLError, ValueError, OverflowError):
        raise UserError(f"{name} holds a byte or an escape that is not text; save it as UTF-8") from None
    except RecursionError:
        raise UserError(f"{name} {_TOO_DEEP}") from None
    if node is None or _is_nothing(node):
        return None
    if not isinstance(node, yaml.MappingNode):
        fix = "write lines such as 'min-tasks: 2', with a space after the colon"
        raise UserError(f"{name}:{node.start_mark.line + 1}: this is no list of settings; {fix}")
    return node


def _is_nothing(node: yaml.Node) -> bool:
    return isinstance(node, yaml.ScalarNode) and not node.style and node.value in _NOTHING


def _value(node: yaml.Node, place: str) -> str | list[str]:
    if _is_nothing(node):
        return ""
    if isinstance(node, yaml.ScalarNode):
        return str(node.value).strip()
    if isinstance(node, yaml.SequenceNode) and all(isinstance(item, yaml.ScalarNode) for item in node.value):
        return [item.value for item in node.value if not _is_nothing(item)]
    raise UserError(f"{place} takes one value or one list; start each setting's line at the margin")


def _extend(text: str, key: yaml.Node, node: yaml.Node, values: Mapping[str, str]) -> str:
    """The text with `values` added to a list. One in brackets is written out, to make room for the remarks."""
    if isinstance(node, yaml.SequenceNode) and not node.flow_style:
        last = node.value[-1]
        line_start = text.rfind("\n", 0, last.start_mark.index) + 1
        indent = text[line_start : last.start_mark.index].find("-")
        return _add_lines(text, _line_end(text, last), _bullets(values, indent))
    if isinstance(node, yaml.SequenceNode):
        gap_ends = [*(item.start_mark.index for item in node.value), node.end_mark.index][1:]
        gaps = [text[item.end_mark.index : end] for item, end in zip(node.value, gap_ends, strict=True)]
        old = {item.value: " ".join(re.findall(r"#\s*(.*)", gap)) for item, gap in zip(node.value, gaps, strict=True)}
    else:
        old = {} if _is_nothing(node) else dict.fromkeys(re.findall(r"[^,\s]+", node.value), "")
    bare = text[: node.start_mark.index].rstrip() + text[node.end_mark.index :]
    return _add_lines(bare, _line_end(bare, key), _bullets({**old, **values}, key.start_mark.column + 2))


def _line_end(text: str, node: yaml.Node) -> int:
    """Where the line after a node starts, which is past any comment beside it."""
    line_feed = text.find("\n", node.end_mark.index)
    if line_feed < 0:
        return len(text)
    return line_feed + 1


def _add_lines(text: str, at: int, lines: list[str]) -> str:
    newline = "\r\n" if "\r\n" in text else "\n"
    before = text[:at]
    if before.lstrip("\ufeff") and not before.endswith("\n"):
        before += newline
    return before + "".join(line + newline for line in lines) + text[at:]


def _bullets(values: Mapping[str, str], indent: int) -> list[str]:
    remarks = {value: f" # {printable(remark.strip())}" if remark.strip() else "" for value, remark in values.items()}
    return [f"{' ' * indent}- {_quoted(value)}{remark}" for value, remark in remarks.items()]


def _quoted(value: str) -> str:
    """The value as YAML: bare where that is safe in any kind of list, else in double quotes."""
    if re.fullmatch(r"\w[\w./-]*", value) and value not in _NOTHING:
        return value
    return json.dumps(value, ensure_ascii=not value.isprintable())
