"""The forms of lesson, behind one interface."""

from aggregator.lessons.formats.bullets import Bullets
from aggregator.lessons.formats.entries import Entries
from aggregator.lessons.formats.form import Form
from aggregator.lessons.formats.journal import Journal
from aggregator.lessons.formats.table import Table
from aggregator.lessons.formats.whole_file import WholeFile

FORMS: dict[str, Form] = {
    "entries": Entries(),
    "file": WholeFile(),
    "journal": Journal(),
    "list": Bullets(),
    "table": Table(),
}
FORM_NAMES = tuple(FORMS)
