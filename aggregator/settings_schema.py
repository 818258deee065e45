"""Checks the options of a scan, wherever they were given."""

import os
import re
from collections.abc import Callable, Iterable, Mapping
from datetime import date
from difflib import get_close_matches
from pathlib import PureWindowsPath
from typing import TYPE_CHECKING, Any

from marshmallow import Schema, ValidationError, fields, validate

from aggregator.errors import UserError
from aggregator.model import TERMINAL_STATUSES

if TYPE_CHECKING:
    from aggregator.settings_file import Item

# These name places on the machine, which a repository's file has no business choosing.
_NOT_IN_THE_FILE = ("cache-path", "from-state")


class Items(fields.Field[tuple[str, ...]]):
    """A list, or text that `separator` splits into one."""

    def __init__(self, separator: str, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.separator = separator

    def _deserialize(self, value: Any, *_: Any, **__: Any) -> tuple[str, ...]:
        if isinstance(value, str):
            value = [item.strip() for item in re.split(self.separator, value)]
        if not isinstance(value, list) or not all(isinstance(item, str) for item in value):
            raise ValidationError("use text, or a list of texts")
        return tuple(dict.fromkeys(item for item in value if item))


def choice(*allowed: str, **kwargs: Any) -> fields.String:
    """A field that takes one of a few words, and names them when it refuses."""
    fix = f"use one of {', '.join(allowed)}"
    return fields.String(validate=validate.OneOf(allowed, error=fix), error_messages={"invalid": fix}, **kwargs)


def number(least: int, **kwargs: Any) -> fields.Integer:
    """A field that takes a whole number of at least `least`."""
    fix = f"use a whole number of {least} or more"
    return fields.Integer(validate=validate.Range(least, error=fix), error_messages={"invalid": fix}, **kwargs)


def _day() -> fields.Date:
    return fields.Date(error_messages={"invalid": "use a date such as 2026-04-01"})


def _switch() -> fields.Boolean:
    return fields.Boolean(error_messages={"invalid": "use one of true, false"})


class SettingsSchema(Schema):
    """The options that have a flag and an input, which is the field's name with hyphens. Defaults are in `Settings`."""

    path = Items(r"[\r\n]")
    from_state = Items(r"[\r\n]")
    as_of = _day()
    min_recurrence = number(1)
    min_tasks = number(1)
    window_days = number(0)
    stale_days = number(1)
    terminal_statuses = Items(
        r"[,\s]",
        validate=[
            validate.ContainsOnly(TERMINAL_STATUSES, error="use a comma list of {choices}"),
            validate.Length(1, error=f"use a comma list of {', '.join(TERMINAL_STATUSES)}"),
        ],
    )
    lineage = choice("auto", "declared", "git")
    since = _day()
    area = fields.String(error_messages={"invalid": "name one area"})
    ignore_repeats = Items(r"[,\s]")
    cache_path = fields.String(error_messages={"invalid": "name one folder"})
    fail_on = choice("never", "ready", "followup")
    discover = _switch()
    guess_rules = _switch()


class WholeSchema(SettingsSchema):
    """The options, where rules go, and the decisions that the settings file records."""

    into = Items(r"[\r\n]")
    dismissed = Items(r"[,\s]")
    keep_apart = Items(r"[,\s]")


def checked_options(raw: Mapping[str, object], spell: Callable[[str], str]) -> dict[str, Any]:
    """The flags, inputs or keywords that were given, checked, by field name."""
    schema = WholeSchema()
    for name in raw:
        if name not in schema.fields:
            raise UserError(f"{spell(name)} is no setting; did you mean {spell(nearest(name, schema.fields))}?")
    return load_values(schema, raw, spell)


def checked_file(items: Iterable["Item"], file: str) -> dict[str, Any]:
    """What the items of a settings file say, checked, by field name."""
    schema = WholeSchema()
    keys = [name.replace("_", "-") for name in schema.fields]
    raw, places = {}, {}
    for item in items:
        place = f"{file}:{item.line}: {item.key[:80]}"
        if item.key in _NOT_IN_THE_FILE:
            raise UserError(f"{place} names a place on the machine, so the file cannot set it; use a flag or an input")
        if item.key not in keys:
            allowed = [key for key in keys if key not in _NOT_IN_THE_FILE]
            raise UserError(f"{place} is no setting; did you mean {nearest(item.key, allowed)}?")
        name = item.key.replace("-", "_")
        raw[name], places[name] = item.value, place
    values = load_values(schema, raw, places.__getitem__)
    for path in values.get("path", ()):
        if not _stays_inside(path):
            raise UserError(f"{places['path']} cannot be {path[:80]!r}: use a path below the repository's root")
    return values


def _stays_inside(path: str) -> bool:
    """Whether a path is relative and never goes up, on any platform. Links are checked when they are followed."""
    parsed = PureWindowsPath(path)
    return not parsed.anchor and ".." not in parsed.parts and "\0" not in path


def load_values(schema: Schema, raw: Mapping[str, object], spell: Callable[[str], str]) -> dict[str, Any]:
    """The values that were given (None, "" and [] were not), checked. `spell` names a field as the user wrote it."""
    plain = {name: _plain(value) for name, value in raw.items()}
    given = {name: value for name, value in plain.items() if value not in (None, "", [])}
    try:
        values: dict[str, Any] = schema.load(given)
    except ValidationError as error:
        name, messages = min(error.messages_dict.items())
        raise UserError(f"{spell(name)} cannot be {str(given[name])[:80]!r}: {messages[0]}") from None
    return values


def _plain(value: object) -> object:
    """A path or a date as text, and any collection as a list."""
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, date):
        return date.isoformat(value)
    if isinstance(value, set | frozenset):
        return sorted(map(_plain, value), key=str)
    if isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping):
        return [_plain(item) for item in value]
    return value


def nearest(name: str, names: Iterable[str]) -> str:
    """The one of the names that is most like this one."""
    return get_close_matches(name[:80].lower(), list(names), n=1, cutoff=0)[0]
