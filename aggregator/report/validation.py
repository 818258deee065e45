"""Holds a report to the published JSON Schema.

jsonschema builds a validator and a resolver for each value that it visits, which is slow on a large report.
So the descent is made here: jsonschema judges each value by its own subschema, once for all values of one shape.
"""

import json
from functools import cached_property
from pathlib import Path
from typing import Any

from jsonschema import Draft202012Validator

SCHEMA_FILE = Path(__file__).with_name("gap-report.schema.json")
_NOT_JUDGED = ("$schema", "$defs", "$ref", "title", "description", "items")
_CONTAINERS = (dict, list)
# These see no more of a value than its type, a mapping's keys and a list's length.
_SHAPE_KEYWORDS = frozenset({"type", "required", "properties", "additionalProperties", "minItems", "maxItems"})


def validate(document: object) -> None:
    """Raise jsonschema's `ValidationError` unless the document is a valid report."""
    schema = json.loads(SCHEMA_FILE.read_bytes())
    if not _Subschema(schema, schema["$defs"]).holds(document):
        Draft202012Validator(schema).validate(document)


class _Subschema:
    """One part of the schema, which remembers the values that it has passed."""

    def __init__(self, schema: dict[str, Any], definitions: dict[str, Any]) -> None:
        self.properties = {name: _Subschema(part, definitions) for name, part in schema.get("properties", {}).items()}
        self.items = None
        if "items" in schema:
            self.items = _Subschema(schema["items"], definitions)
        self.referred = None
        if "$ref" in schema:
            self.referred = _Subschema(definitions[schema["$ref"].removeprefix("#/$defs/")], definitions)
        self.keywords = {keyword: rule for keyword, rule in schema.items() if keyword not in _NOT_JUDGED}
        if self.properties:
            self.keywords["properties"] = dict.fromkeys(self.properties, True)
        self.is_any_text = self.keywords == {"type": "string"} and not self.referred
        self.sees_only_shape = _SHAPE_KEYWORDS.issuperset(self.keywords)
        self.passed: set[object] = set()

    @cached_property
    def validator(self) -> Draft202012Validator:
        return Draft202012Validator(self.keywords)

    def holds(self, value: Any) -> bool:
        """Whether the value is valid, with all that is in it."""
        if self.is_any_text:
            return isinstance(value, str)
        seen: object = type(value), value
        if isinstance(value, _CONTAINERS):
            if not self._parts_hold(value):
                return False
            seen = self._what_is_judged(value)
        if seen not in self.passed:
            if not self.validator.is_valid(value):
                return False
            self.passed.add(seen)
        return self.referred is None or self.referred.holds(value)

    def _parts_hold(self, value: Any) -> bool:
        if self.items and isinstance(value, list):
            return all(map(self.items.holds, value))
        if self.properties and isinstance(value, dict):
            for name, part in value.items():
                subschema = self.properties.get(name)
                if subschema and not subschema.holds(part):
                    return False
        return True

    def _what_is_judged(self, value: Any) -> object:
        """The same for two lists or mappings that this part's own keywords cannot tell apart."""
        if not self.sees_only_shape:
            return id(value)
        if isinstance(value, dict):
            return dict, *value
        return list, len(value)
