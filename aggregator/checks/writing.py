"""A check's file as Prettier would lay it out, with its author's comments."""

import json
import re
from collections.abc import Iterator, Mapping
from itertools import pairwise

import yaml

from aggregator.checks.format import document_of, text_of

# The names and positions that lead to a value.
_Place = tuple[str | int, ...]
_Comments = Mapping[_Place, list[str]]
_END: _Place = ()
# Where a text starts so, no version of YAML takes it for a number, a date or a mark.
_PLAIN = re.compile(r"(?!.*(?:: | #|[: ]$|  ))(?:[^\W\d]|--?[A-Za-z]|[$/])")


def tidied(data: bytes) -> bytes:
    """A readable check, in YAML or JSON, as tidy YAML. Each comment goes above the value that it stood at."""
    text = text_of(data)
    return as_yaml(document_of(text), _comments(text))


def as_yaml(fields: object, comments: _Comments | None = None) -> bytes:
    """The file of a check with these fields."""
    comments = comments or {}
    lines = list(_lines(fields, (), comments))
    if _END in comments:
        lines += ["", *comments[_END]]
    return "".join(f"{line}\n" for line in lines).encode()


def _lines(value: object, place: _Place, comments: _Comments) -> Iterator[str]:
    """The lines of a mapping or a list that is not empty."""
    assert isinstance(value, dict | list)
    for name, item in value.items() if isinstance(value, dict) else enumerate(value):
        yield from comments.get((*place, name), ())
        lead = f"{_scalar(str(name))}:" if isinstance(value, dict) else "-"
        if isinstance(item, dict | list) and item:
            below = list(_lines(item, (*place, name), comments))
            if lead == "-":
                while below[0].startswith("#"):
                    yield below.pop(0)
                lead = f"- {below.pop(0)}"
        elif isinstance(item, str) and _fits_a_block(item):
            lead += " |" if item.endswith("\n") else " |-"
            below = item.removesuffix("\n").split("\n")
        else:
            lead += f" {_scalar(item)}"
            below = []
        yield lead
        yield from (f"  {line}" if line else "" for line in below)


def _fits_a_block(text: str) -> bool:
    lines = text.removesuffix("\n").split("\n")
    is_tidy = all(line.isprintable() and line == line.rstrip() for line in lines)
    return len(lines) > 1 and is_tidy and not text[0].isspace() and bool(lines[-1])


def _scalar(value: object) -> str:
    """Prettier wants double quotes, unless they would need an escape."""
    if not isinstance(value, str):
        return json.dumps(value)
    if not value.isprintable():
        return yaml.dump(value, default_style='"', allow_unicode=True, width=2**30).strip()
    if _PLAIN.match(value) and yaml.safe_load(value) == value:
        return value
    if "\\" in value or '"' in value:
        return "'" + value.replace("'", "''") + "'"
    return f'"{value}"'


def _comments(text: str) -> _Comments:
    """Each comment, under the first value that starts on its line or after it."""
    try:
        tokens = list(yaml.scan(text))
        places = list(_places(yaml.compose(text), ()))
    except yaml.YAMLError:
        return {}  # it is JSON
    gaps = [(one.end_mark.index, other.start_mark.index) for one, other in pairwise(tokens)]
    blocks = [token.start_mark.index for token in tokens if getattr(token, "style", "") in ("|", ">")]
    gaps += [(start, f"{text}\n".index("\n", start)) for start in blocks]
    comments: dict[_Place, list[str]] = {}
    for start, end in sorted(gaps):
        for comment in re.compile(r"#.*").finditer(text, start, end):
            line = text.count("\n", 0, comment.start())
            place = next((place for at, place in places if at >= line), _END)
            comments.setdefault(place, []).append(comment[0].rstrip())
    return comments


def _places(node: yaml.Node | None, place: _Place) -> Iterator[tuple[int, _Place]]:
    """The line on which each value below a node starts, in the order of the text."""
    if isinstance(node, yaml.MappingNode):
        for name, item in node.value:
            yield name.start_mark.line, (*place, name.value)
            yield from _places(item, (*place, name.value))
    elif isinstance(node, yaml.SequenceNode):
        for at, item in enumerate(node.value):
            yield item.start_mark.line, (*place, at)
            yield from _places(item, (*place, at))
