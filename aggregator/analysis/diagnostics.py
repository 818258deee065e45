"""The diagnostics that depend on the scan date or on several files, and the limit on how many are listed."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby

from aggregator.analysis.model import Occurrence
from aggregator.model import Diagnostic, Entry, iso_day

MAX_DIAGNOSTICS_OF_A_KIND = 200


def future_dates(records: Iterable[Entry], today: int) -> Iterator[Diagnostic]:
    """A diagnostic for each date after the scan date."""
    for record in records:
        dates = (
            (record.last_seen, "a sighting", "counts"),
            (record.resolved, "Resolved", "is ignored"),
            (record.promoted, "the promotion", "is ignored"),
        )
        for moment, name, effect in dates:
            if moment and moment.day > today:
                message = f"{name} on {iso_day(moment.day)} is after the scan date and {effect}; check the date"
                yield Diagnostic(record.path, record.line, "future-date", message)


def similar_keys(groups: Mapping[str, Sequence[Occurrence]]) -> Iterator[Diagnostic]:
    """A diagnostic at the first use of each key that differs from an earlier one only in case or separators."""
    spellings: dict[str, str] = {}
    for key, group in groups.items():
        first = spellings.setdefault(re.sub(r"[-_./:\s]", "", key.casefold()), key)
        if first != key:
            record = next(record for record in group[0].records if key in record.keys)
            message = f"'{key}' and '{first}' differ only in case or separators and are counted apart; use one of them"
            yield Diagnostic(record.path, record.line, "similar-keys", message)


def listed(diagnostics: Iterable[Diagnostic]) -> tuple[Diagnostic, ...]:
    """The first few of each code in each file, by path and line. The last one kept says how many more there are."""
    kept: list[Diagnostic] = []
    ordered = sorted(set(diagnostics), key=lambda each: (each.path, each.code, each.line, each.message))
    for _, group in groupby(ordered, key=lambda each: (each.path, each.code)):
        alike = list(group)
        kept += alike[:MAX_DIAGNOSTICS_OF_A_KIND]
        more = len(alike) - MAX_DIAGNOSTICS_OF_A_KIND
        if more > 0:
            kept[-1] = replace(kept[-1], message=f"{kept[-1].message} ({more:,} more in this file are not listed)")
    return tuple(sorted(kept))
