"""Holds a report to the published JSON Schema."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from jsonschema import Draft202012Validator, ValidationError, validators

SCHEMA_FILE = Path(__file__).with_name("gap-report.schema.json")


def validate(document: object) -> None:
    """Raise jsonschema's `ValidationError` unless the document is a valid report."""
    _Validation(json.loads(SCHEMA_FILE.read_bytes())).run(document)


class _Validation:
    """jsonschema with a quicker descent.

    Left alone, it builds a validator and a resolver for every value that it visits, which is most of the time that a
    large report takes. Here each subschema gets one validator, and a scalar that passed is not tried again.
    """

    def __init__(self, schema: dict[str, Any]) -> None:
        self.schema = schema
        keywords = {"properties": self._properties, "items": self._items, "$ref": self._reference}
        self.validator_class = validators.extend(Draft202012Validator, keywords)  # type: ignore[no-untyped-call]
        self.known: dict[int, tuple[Any, set[object]]] = {}

    def run(self, document: object) -> None:
        for error in self._errors([(None, self.schema, document)]):
            raise error

    def _errors(self, parts: Iterable[tuple[str | int | None, dict[str, Any], Any]]) -> Iterator[ValidationError]:
        for step, schema, value in parts:
            if not (known := self.known.get(id(schema))):
                rules = {key: rule for key, rule in schema.items() if key not in ("description", "$schema")}
                known = self.known[id(schema)] = self.validator_class(rules), set()
            validator, passed = known
            token = None if isinstance(value, dict | list) else (type(value), value)
            if token in passed:
                continue
            for error in validator.iter_errors(value):
                error.path.extendleft([] if step is None else [step])
                token = None
                yield error
            if token:
                passed.add(token)

    def _properties(self, _: Any, properties: dict[str, Any], value: Any, __: Any) -> Iterator[ValidationError]:
        present = value.items() if isinstance(value, dict) else ()
        return self._errors((name, properties[name], part) for name, part in present if name in properties)

    def _items(self, _: Any, schema: dict[str, Any], value: Any, __: Any) -> Iterator[ValidationError]:
        return self._errors(
            (index, schema, item) for index, item in enumerate(value if isinstance(value, list) else ())
        )

    def _reference(self, _: Any, pointer: str, value: Any, __: Any) -> Iterator[ValidationError]:
        return self._errors([(None, self.schema["$defs"][pointer.removeprefix("#/$defs/")], value)])
