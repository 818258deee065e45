"""The forms of lesson, behind one interface."""

from aggregator.lessons.formats.bullets import Bullets
from aggregator.lessons.formats.entries import Entries
from aggregator.lessons.formats.journal import Journal
from aggregator.lessons.formats.table import Table
from aggregator.lessons.formats.whole_file import WholeFile

ENTRIES, FILE, JOURNAL, LIST, TABLE = Entries(), WholeFile(), Journal(), Bullets(), Table()
FORM_NAMES = tuple(form.name for form in (ENTRIES, FILE, JOURNAL, LIST, TABLE))
