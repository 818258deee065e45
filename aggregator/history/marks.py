"""What history keeps of an entry."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from aggregator.model import Entry, Moment

_LONGEST_WORDING = 400


class Mark(NamedTuple):
    """As much of an entry, in one version of a log, as it takes to follow it through git history."""

    id: str  # empty unless one is written in the log
    occurrence_id: str
    evidence: str
    title: str
    logged: Moment | None
    precise: bool
    recurrences: int
    last_seen: Moment | None
    declared: tuple[str, ...]  # its Task-IDs, else its Session-IDs
    keys: tuple[str, ...]
    # The rest is for the forms that have no IDs to go by.
    wording: str = ""
    file_name: str = ""  # where the entry is a whole file
    number: int = 0  # how many entries above it, in its log, have the same evidence and date


# The marks that one commit added to a log (with 1) or removed from it (with -1).
Difference = tuple[tuple[Mark, int], ...]


def mark(entry: Entry) -> Mark:
    """The mark of an entry, without its `number`."""
    found = Mark(
        id=entry.id.casefold(),
        occurrence_id=entry.occurrence_id.casefold(),
        evidence=entry.evidence,
        title=entry.title.casefold(),
        logged=entry.logged,
        precise=entry.precise,
        recurrences=entry.count,
        last_seen=entry.last_seen,
        declared=entry.tasks or entry.sessions,
        keys=entry.keys,
    )
    if entry.id_from_text:
        found = found._replace(id="")
    # A dated heading in a standard file is followed by its date, as an entry with an ID is.
    if entry.id_from_text and not (entry.editable and entry.logged):
        found = found._replace(wording=f"{entry.summary} {entry.advice}"[:_LONGEST_WORDING])
    if entry.form == "file":
        found = found._replace(file_name=entry.path.rpartition("/")[2])
    return found


def numbered(marks: Iterable[Mark]) -> list[Mark]:
    """The marks of one log, in order. A lesson with no ID that is written a second time is told apart by a number."""
    seen: Counter[tuple[str, Moment | None]] = Counter()
    result = []
    for each in marks:
        if each.wording:
            text = (each.evidence, each.logged)
            if text in seen:
                each = each._replace(number=seen[text])
            seen[text] += 1
        result.append(each)
    return result


def difference(old: Iterable[Mark], new: Iterable[Mark]) -> Difference:
    """The marks that only one of two versions of a log holds."""
    before, after = dict.fromkeys(old), dict.fromkeys(new)
    removed = [(each, -1) for each in before if each not in after]
    added = [(each, 1) for each in after if each not in before]
    return (*removed, *added)
