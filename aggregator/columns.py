"""A marshmallow field that stores many records column by column, which is compact and quick to check."""

import re
from collections.abc import Callable, Sequence
from datetime import date
from operator import attrgetter
from typing import Any, get_type_hints

from marshmallow import ValidationError, fields

from aggregator.model import Commit, Moment

_DAYS = range(date(1900, 1, 1).toordinal(), date(3000, 1, 1).toordinal())
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")
Column = list[Any]


def _only(kind: type, column: Column) -> Column:
    if not set(map(type, column)) <= {kind}:
        raise ValueError(f"a value is no {kind.__name__}")
    return column


def _texts(column: Column) -> Column:
    """Everything downstream takes a text to be one clean line."""
    joined = "".join(column)
    if not joined.isprintable() and _CONTROLS.search(joined):
        raise ValueError("a text holds a control character")
    return column


def _lists(column: Column) -> Column:
    _texts(["".join(column).replace("\n", "")])
    return [tuple(text.split("\n")) if text else () for text in column]


def _day(day: Any) -> int:
    if type(day) is not int or day not in _DAYS:
        raise ValueError("a day is out of range")
    return day


def _moment(day: Any, instant: Any) -> Moment:
    if instant is not None and not (type(instant) is int and abs(instant // 86400 - _day(day)) < 3):
        raise ValueError("a time is not on its day")
    return Moment(_day(day), instant)


def _commit(reached: Any, day: Any, task: Any, scope: Any, time: Any) -> Commit:
    _only(int, [reached, time])
    _texts([task, scope])
    return Commit(reached, None if day is None else _day(day), task, scope, time)


# How a column of each type is checked and rebuilt.
_READERS: dict[object, Callable[[Column], Column]] = {
    str: _texts,
    int: lambda column: _only(int, column),
    bool: lambda column: _only(bool, column),
    tuple[str, ...]: _lists,
    tuple[int, ...]: lambda column: [tuple(_only(int, each)) for each in column],
    Moment | None: lambda column: [None if each is None else _moment(*each) for each in column],
    tuple[Commit, ...]: lambda column: [tuple(_commit(*row) for row in each) if each else () for each in column],
}


class Columns(fields.Field[tuple[Any, ...]]):
    """Instances of one dataclass or named tuple, as a mapping from each of its fields to that field's values."""

    def __init__(self, record: type) -> None:
        super().__init__(required=True)
        self.record = record
        self.types = get_type_hints(record)

    def _serialize(self, value: Sequence[Any] | None, *_: Any, **__: Any) -> dict[str, Column]:
        columns = {name: list(map(attrgetter(name), value or ())) for name in self.types}
        for name, kind in self.types.items():
            if kind == tuple[str, ...]:
                columns[name] = list(map("\n".join, columns[name]))
        return columns

    def _deserialize(self, value: Any, *_: Any, **__: Any) -> tuple[Any, ...]:
        try:
            columns = [_READERS[kind](_only(list, [value[name]])[0]) for name, kind in self.types.items()]
            return tuple(self.record(*row) for row in zip(*columns, strict=True))
        except (KeyError, TypeError, ValueError) as error:
            raise ValidationError(str(error)) from None
