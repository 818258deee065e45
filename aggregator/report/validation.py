"""Holds a report to the published JSON Schema.

jsonschema builds a validator and a resolver for each value that it visits, which is slow on a large report.
So the descent is made here: jsonschema judges each value by its own subschema, once for all values of one shape.
"""

import json
from pathlib import Path
from typing import Any

from jsonschema import Draft202012Validator

SCHEMA_FILE = Path(__file__).with_name("gap-report.schema.json")
_NOT_JUDGED = ("$schema", "$defs", "$ref", "title", "description", "items")
# These see no more of a value than its type, a mapping's keys and a list's length.
_SHAPE_KEYWORDS = frozenset({"type", "required", "properties", "additionalProperties", "minItems", "maxItems"})


def validate(document: object) -> None:
    """Raise jsonschema's `ValidationError` unless the document is a valid report."""
    schema = json.loads(SCHEMA_FILE.read_bytes())
    if not _Subschema(schema, schema["$defs"]).holds(document):
        Draft202012Validator(schema).validate(document)


class _Subschema:
    def __init__(self, schema: dict[str, Any], definitions: dict[str, Any]) -> None:
        self.properties = {name: _Subschema(part, definitions) for name, part in schema.get("properties", {}).items()}
        self.items = _Subschema(schema["items"], definitions) if "items" in schema else None
        referred = schema.get("$ref", "").removeprefix("#/$defs/")
        self.referred = _Subschema(definitions[referred], definitions) if referred else None
        self.rules = {keyword: rule for keyword, rule in schema.items() if keyword not in _NOT_JUDGED}
        if self.properties:
            self.rules["properties"] = dict.fromkeys(self.properties, True)
        self.sees_only_shape = _SHAPE_KEYWORDS.issuperset(self.rules)
        self.validator: Draft202012Validator | None = None
        self.passed: set[object] = set()

    def holds(self, value: Any) -> bool:
        kind = type(value)
        seen: object
        if kind is dict:
            for name, part in value.items():
                if name in self.properties and not self.properties[name].holds(part):
                    return False
            seen = (kind, *value) if self.sees_only_shape else id(value)
        elif kind is list:
            if self.items and not all(map(self.items.holds, value)):
                return False
            seen = (kind, len(value)) if self.sees_only_shape else id(value)
        else:
            seen = (kind, None if kind is str and self.sees_only_shape else value)
        if seen not in self.passed:
            self.validator = self.validator or Draft202012Validator(self.rules)
            if not self.validator.is_valid(value):
                return False
            self.passed.add(seen)
        return self.referred is None or self.referred.holds(value)
