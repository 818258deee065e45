"""A table: each lesson is a row. In a napkin, the bullets on what works or fails are lessons too."""

import re
from functools import lru_cache

from aggregator import markdown
from aggregator.lessons import labelled
from aggregator.lessons.field_lines import fields_in_cells
from aggregator.lessons.fields import Body, Field
from aggregator.lessons.formats.form import Form
from aggregator.lessons.labels import FIELD, TELLING_ROLES, role_of
from aggregator.lessons.log import Lesson, Parts, split_id
from aggregator.lessons.stretches import Stretch
from aggregator.lessons.titles import leading_date

_LINE_BREAK = re.compile(r"<br ?/?>")


class Table(Form):
    name = "table"

    def read(self, lesson: Lesson) -> Parts:
        at = lesson.start
        row = lesson.log.lines[at]
        cells = markdown.cells(row)
        # A row with a cell missing has most often lost one of its first, such as the source.
        roles = _roles(lesson.columns)[-len(cells) :]
        found = [
            Stretch(role, [(at, _LINE_BREAK.sub("\n", cell))], name)
            for role, name, cell in zip(roles, lesson.columns[-len(cells) :], cells, strict=False)
            if role != FIELD and cell.strip("-–— ")
        ]
        written = fields_in_cells(list(lesson.columns), row, markdown.cell_spans(row))
        body = Body({each.name: [Field(each.value, at)] for each in written}, {})
        date = leading_date(cells[0]) or lesson.date_above
        account = labelled.account_of(found)
        heads = labelled.Heads(split_id(cells[0][:100])[0], "", date, body)
        return labelled.parts_from(lesson.log, heads, found, account, labelled.advice_in(found, account))


@lru_cache(maxsize=64)
def _roles(columns: tuple[str, ...]) -> list[str]:
    """The role of each column. Where no name is known, the last two say what went wrong and what to do."""
    roles = [role_of(name) for name in columns]
    if TELLING_ROLES.isdisjoint(roles):
        return [*[FIELD] * (len(roles) - 2), "problem", "rule"]
    return roles
