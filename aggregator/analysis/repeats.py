"""Turns groups of entries that read alike, and keys that were resolved again and again, into repeats."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import count

from aggregator.analysis.occurrences import close
from aggregator.analysis.patterns import Rules, events_of
from aggregator.analysis.windows import tally
from aggregator.model import Group, Occurrence, Pattern, Repeat

_MAX_TERMS = 6


def find_repeats(
    occurrences: Sequence[Occurrence],
    groups: Sequence[Group],
    patterns: Mapping[str, Pattern],
    rules: Rules,
    ignored: Collection[str],
) -> list[Repeat]:
    """Every repeat, most pressing first."""
    place = {id(occurrence): index for index, occurrence in enumerate(occurrences)}
    alike: dict[str, list[Group]] = {key: [] for key, pattern in patterns.items() if len(pattern.occurrences) > 1}
    for key, group in _keyed(occurrences, groups, patterns):
        alike.setdefault(key, []).append(group)
    silenced = {name.casefold() for name in ignored}
    repeats = []
    for key, parts in alike.items():
        keyed = [place[id(each)] for each in patterns[key].occurrences] if key in patterns else []
        central = list(dict.fromkeys([*(index for part in parts for index in part.central), *reversed(keyed)]))
        members = [occurrences[index] for index in sorted(central)]
        if silenced and not silenced.isdisjoint(_names(key, members)):
            continue
        repeat = _repeat(key, members, [occurrences[index] for index in central], parts, rules)
        # Under one key, entries are a repeat if they read alike and are still live, or if resolving hides some.
        known = 0 if parts else patterns[key].tally.recurrences
        if repeat.basis == "similarity" or repeat.tally.recurrences > known:
            repeats.append(repeat)
    return sorted(repeats, key=_urgency)


def _names(key: str, members: list[Occurrence]) -> list[str]:
    return [key.casefold(), *(record.label.casefold() for member in members for record in member.records)]


def _keyed(
    occurrences: Sequence[Occurrence], groups: Sequence[Group], taken: Collection[str]
) -> Iterator[tuple[str, Group]]:
    """Each group with its key: one that all its entries have, else its oldest key, else its own name, made unique."""
    uses: dict[str, Iterator[int]] = {}
    given = set(taken)
    for group in sorted(groups):
        keys = Counter(key for index in group.members for key in occurrences[index].entry.keys)
        if keys:
            yield next((key for key in keys if keys[key] == len(group.members)), next(iter(keys))), group
            continue
        name = group.name
        while name in given:
            name = f"{group.name}_{next(uses.setdefault(group.name, count(2)))}"
        given.add(name)
        yield name, group


def _repeat(key: str, members: list[Occurrence], central: list[Occurrence], parts: list[Group], rules: Rules) -> Repeat:
    # Resolving one instance does not end a mistake: only a promotion or a dismissal does.
    terminal = [status for status in rules.terminal if status != "resolved"]
    reopened = [close(each.entry, each.records, terminal) for each in members]
    counted = tally(reopened, events_of(reopened), rules.tasks, rules.threshold)
    terms = [term for part in parts for term in part.shared_terms] or [key]
    advice = (each.entry.rule or each.entry.advice for each in central)
    return Repeat(
        key=key,
        basis="key" if all(key in each.entry.keys for each in members) else "similarity",
        shared_terms=tuple(dict.fromkeys(terms))[:_MAX_TERMS],
        occurrences=tuple(members),
        tally=counted,
        meets_threshold=not counted.window.misses(rules.threshold),
        rule=next(filter(None, advice), central[0].entry.summary),
    )


def _urgency(repeat: Repeat) -> tuple[bool, int, int, int, str]:
    counted = repeat.tally
    return (
        not repeat.meets_threshold,
        -counted.recurrences,
        -len(counted.tasks),
        -(counted.last_seen or 0),
        repeat.key,
    )
