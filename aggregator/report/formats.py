"""The document as YAML and as JSON.

A workflow runner obeys `##[` anywhere in a job's output, so both spell it with an escape that reads back the same.
"""

import json
from functools import lru_cache
from typing import Any

import yaml

from aggregator.text import inert_json

_DUMPER = getattr(yaml, "CSafeDumper", yaml.SafeDumper)
_NOT_TEXT = frozenset({"null", "true", "false", "yes", "no", "on", "off", "y", "n"})
_UNWRAPPED = 2**30
_MAPPING_START = yaml.MappingStartEvent(None, None, True, flow_style=False)
_MAPPING_END = yaml.MappingEndEvent()
_SEQUENCE_START = yaml.SequenceStartEvent(None, None, True, flow_style=False)
_SEQUENCE_END = yaml.SequenceEndEvent()


def to_json(document: dict[str, Any]) -> str:
    """Indented JSON that ends in a newline."""
    return inert_json(json.dumps(document, indent=2, ensure_ascii=False)) + "\n"


def to_yaml(document: dict[str, Any]) -> str:
    """Block YAML in the document's order, one value a line, that YAML 1.1 and 1.2 read alike."""
    events: list[yaml.Event] = [yaml.StreamStartEvent(), yaml.DocumentStartEvent()]
    _add(document, events)
    events += [yaml.DocumentEndEvent(), yaml.StreamEndEvent()]
    text: str = yaml.emit(events, Dumper=_DUMPER, allow_unicode=True, width=_UNWRAPPED)
    return text.replace("##[", "#\\x23[")


def _add(value: Any, events: list[yaml.Event]) -> None:
    """Feed PyYAML's emitter directly: its representer takes several times as long as the rest of a large dump."""
    if isinstance(value, str):
        events.append(_text(value))
    elif isinstance(value, dict):
        events.append(_MAPPING_START)
        for key, item in value.items():
            events.append(_text(key))
            _add(item, events)
        events.append(_MAPPING_END)
    elif isinstance(value, list):
        events.append(_SEQUENCE_START)
        for item in value:
            _add(item, events)
        events.append(_SEQUENCE_END)
    else:
        events.append(_literal(value))


@lru_cache(maxsize=1024, typed=True)
def _literal(value: int | bool | None) -> yaml.Event:
    return yaml.ScalarEvent(None, None, (True, False), json.dumps(value))


@lru_cache(maxsize=1024)
def _text(value: str) -> yaml.Event:
    """Text is quoted unless it starts with a letter and is no keyword; the emitter adds what its syntax needs."""
    if value[:1].isalpha() and "##[" not in value and value[:6].lower() not in _NOT_TEXT:
        return yaml.ScalarEvent(None, None, (True, True), value)
    return yaml.ScalarEvent(None, None, (False, True), value, style='"')
