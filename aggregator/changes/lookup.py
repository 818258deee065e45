"""What the name that a person gives to a command stands for."""

import re
from difflib import get_close_matches
from typing import NamedTuple

from aggregator.analysis.agenda import Agenda
from aggregator.analysis.model import Analysis, ExistingRule, Occurrence, Pattern, Proposal, Repeat
from aggregator.analysis.wording import propose
from aggregator.errors import UserError
from aggregator.lessons import values

_LONGEST_NAME = 200
_MOST_COMPARED = 5_000  # keys, when looking for near ones


class Problem(NamedTuple):
    """The entries that a decision is about."""

    key: str  # empty for entries that were named one by one and have none
    occurrences: tuple[Occurrence, ...]
    proposal: Proposal
    existing: ExistingRule | None
    is_broken: bool = False  # it was seen again after its last promotion


def look_up(analysis: Analysis, key: str) -> tuple[Pattern | None, Repeat | None]:
    """The pattern and the repeat that go by a key. At least one does."""
    pattern = next((each for each in analysis.patterns if each.key == key), None)
    repeat = next((each for each in analysis.repeats if each.key == key), None)
    if not (pattern or repeat):
        raise _unknown(analysis, key)
    return pattern, repeat


def find_problem(agenda: Agenda, name: str) -> Problem:
    """The repeat or else the pattern with this key, or else the entries with these IDs, joined by commas."""
    analysis = agenda.analysis
    subjects: tuple[Repeat | Pattern, ...] = (*analysis.repeats, *analysis.patterns)
    for subject in subjects:
        if subject.key == name:
            is_broken = name in analysis.outcomes and analysis.outcomes[name].verdict == "broken"
            return Problem(name, subject.occurrences, subject.remedy.proposal, subject.remedy.existing, is_broken)
    occurrences = _named_entries(analysis, name)
    entries = [each.entry for each in occurrences]
    covered = (analysis.existing_rules.get(entry.location) for entry in entries)
    return Problem(
        key=next((key for entry in entries for key in entry.keys), ""),
        occurrences=tuple(occurrences),
        proposal=propose(entries, agenda.scan.missing_paths),
        existing=next(filter(None, covered), None),
    )


def checked_key(key: str) -> str:
    """The key, if a log would read it back as it is."""
    if values.items(key) != (key,) or len(key) > _LONGEST_NAME or re.search(r"[\s|<>`]", key):
        raise UserError(f"--key cannot be {key[:80]!r}: use one word of letters, digits, dots and underscores")
    return key


def _named_entries(analysis: Analysis, name: str) -> list[Occurrence]:
    wanted: dict[str, list[Occurrence]] = {label.strip().casefold(): [] for label in name.split(",")}
    for occurrence in analysis.occurrences:
        labels = {text.casefold() for record in occurrence.records for text in (record.label, record.location)}
        for label in labels & wanted.keys():
            wanted[label].append(occurrence)
    if not all(wanted.values()):
        raise _unknown(analysis, name)
    for found in wanted.values():
        if len(found) > 1:
            places = " or ".join(each.entry.location for each in found[:2])
            raise UserError(f"several entries have the ID {found[0].entry.label}; give a location, such as {places}")
    by_location = {found[0].entry.location: found[0] for found in wanted.values()}
    return list(by_location.values())


def _unknown(analysis: Analysis, key: str) -> UserError:
    key = key[:_LONGEST_NAME]
    known = dict.fromkeys([each.key for each in analysis.repeats] + [each.key for each in analysis.patterns])
    fix = "'learning-aggregator report' lists the keys"
    if near := get_close_matches(key, list(known)[:_MOST_COMPARED], n=3):
        fix = f"did you mean {' or '.join(map(repr, near))}?"
    return UserError(f"no pattern or repeat has the key {key!r}; {fix}")
