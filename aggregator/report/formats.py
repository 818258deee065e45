"""The document as YAML and as JSON.

A workflow runner obeys `##[` anywhere in a job's output, so both spell it with an escape that reads back the same.
"""

import json
from typing import Any

import yaml

_DUMPER = getattr(yaml, "CSafeDumper", yaml.SafeDumper)
_NOT_TEXT = frozenset({"null", "true", "false", "yes", "no", "on", "off", "y", "n"})
_UNWRAPPED = 2**30


def to_json(document: dict[str, Any]) -> str:
    """Indented JSON that ends in a newline."""
    return json.dumps(document, indent=2, ensure_ascii=False).replace("##[", "#\\u0023[") + "\n"


def to_yaml(document: dict[str, Any]) -> str:
    """Block YAML in the document's order, one value a line, that YAML 1.1 and 1.2 read alike."""
    events: list[yaml.Event] = [yaml.StreamStartEvent(), yaml.DocumentStartEvent()]
    _add(document, events, {})
    events += [yaml.DocumentEndEvent(), yaml.StreamEndEvent()]
    text: str = yaml.emit(events, Dumper=_DUMPER, allow_unicode=True, width=_UNWRAPPED)
    return text.replace("##[", "#\\x23[")


_MAPPING = yaml.MappingStartEvent(None, None, True, flow_style=False), yaml.MappingEndEvent()
_SEQUENCE = yaml.SequenceStartEvent(None, None, True, flow_style=False), yaml.SequenceEndEvent()


def _add(value: Any, events: list[yaml.Event], texts: dict[str, yaml.Event]) -> None:
    """Feed PyYAML's emitter directly: its representer takes several times as long as the rest of a large dump."""
    if isinstance(value, str):
        events.append(texts.get(value) or _text(value, texts))
    elif isinstance(value, dict):
        events.append(_MAPPING[0])
        for key, item in value.items():
            events.append(texts.get(key) or _text(key, texts))
            _add(item, events, texts)
        events.append(_MAPPING[1])
    elif isinstance(value, list):
        events.append(_SEQUENCE[0])
        for item in value:
            _add(item, events, texts)
        events.append(_SEQUENCE[1])
    else:
        events.append(yaml.ScalarEvent(None, None, (True, False), "null" if value is None else str(value).lower()))


def _text(value: str, texts: dict[str, yaml.Event]) -> yaml.Event:
    """Text is quoted unless it starts with a letter and is no keyword; the emitter adds what its syntax needs."""
    plain = value[:1].isalpha() and "##[" not in value and not (len(value) < 6 and value.lower() in _NOT_TEXT)
    event = texts[value] = yaml.ScalarEvent(None, None, (plain, True), value, style=None if plain else '"')
    return event
