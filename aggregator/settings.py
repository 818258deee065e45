"""One marshmallow schema behind both the flags and the action's inputs."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import UTC, date, datetime
from typing import Any

from marshmallow import Schema, ValidationError, fields, validate

from aggregator.errors import UserError
from aggregator.model import TERMINAL_STATUSES, Threshold


@dataclass(frozen=True, slots=True)
class Settings:
    """The options of a scan."""

    path: tuple[str, ...] = (".learnings",)
    from_state: tuple[str, ...] = ()
    as_of: date | None = None
    min_recurrence: int = 3
    min_tasks: int = 2
    window_days: int = 30
    stale_days: int = 90
    terminal_statuses: tuple[str, ...] = TERMINAL_STATUSES
    lineage: str = "declared"
    since: date | None = None
    area: str = ""
    ignore_repeats: tuple[str, ...] = ()
    cache_path: str = ""
    fail_on: str = "never"
    today: date = field(default_factory=lambda: datetime.now(UTC).date(), compare=False)

    @property
    def scan_date(self) -> date:
        return self.as_of or self.today

    @property
    def threshold(self) -> Threshold:
        return Threshold(self.min_recurrence, self.min_tasks, self.window_days)


class Items(fields.Field[tuple[str, ...]]):
    """A list, or text that `separator` splits into one."""

    def __init__(self, separator: str, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.separator = separator

    def _deserialize(self, value: Any, *_: Any, **__: Any) -> tuple[str, ...]:
        if isinstance(value, str):
            value = [item.strip() for item in re.split(self.separator, value)]
        return tuple(dict.fromkeys(item for item in value if item))


def choice(*allowed: str, **kwargs: Any) -> fields.String:
    """A field that takes one of a few words, and names them when it refuses."""
    return fields.String(validate=validate.OneOf(allowed, error="use one of {choices}"), **kwargs)


def number(least: int, **kwargs: Any) -> fields.Integer:
    """A field that takes a whole number of at least `least`."""
    fix = f"use a whole number of {least} or more"
    return fields.Integer(validate=validate.Range(least, error=fix), error_messages={"invalid": fix}, **kwargs)


def _day() -> fields.Date:
    return fields.Date(error_messages={"invalid": "use a date such as 2026-04-01"})


class SettingsSchema(Schema):
    """Reads `Settings` from text. A field's flag or input is its name with hyphens; defaults are in `Settings`."""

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
    lineage = choice("declared", "git")
    since = _day()
    area = fields.String()
    ignore_repeats = Items(r"[,\s]")
    cache_path = fields.String()
    fail_on = choice("never", "ready", "followup")


def load_values(schema: Schema, raw: Mapping[str, object], spell: Callable[[str], str]) -> dict[str, Any]:
    """Check the values that were given (None and "" were not). `spell` names a field as the user wrote it."""
    given = {name: value for name, value in raw.items() if value not in (None, "", [])}
    try:
        values: dict[str, Any] = schema.load(given)
    except ValidationError as error:
        name, messages = min(error.messages_dict.items())
        raise UserError(f"{spell(name)} cannot be {str(given[name])[:80]!r}: {messages[0]}") from None
    return values


def flag(name: str) -> str:
    """The command-line spelling of a field."""
    return "--" + name.replace("_", "-")


def load_settings(raw: Mapping[str, object], spell: Callable[[str], str] = flag) -> Settings:
    """Turn flags or inputs, by field name, into `Settings`."""
    return Settings(**load_values(SettingsSchema(), raw, spell))
