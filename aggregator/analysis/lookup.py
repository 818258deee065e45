"""What the name that a person gives to a command stands for."""

from dataclasses import replace
from difflib import get_close_matches

from aggregator.analysis.likeness.earlier_keys import once_named
from aggregator.analysis.model import Analysis, Occurrence, Problem
from aggregator.errors import UserError

_LONGEST_NAME = 200
_MOST_COMPARED = 5_000  # keys, when looking for near ones


def find_problem(analysis: Analysis, name: str) -> Problem:
    """The problem with this key, or of the entries with these IDs or locations, or that had this key earlier."""
    problem = analysis.problems.get(name) or _of_entries(analysis, name) or _once_named(analysis, name)
    if problem is None:
        raise _unknown(analysis, name)
    return problem


def _of_entries(analysis: Analysis, name: str) -> Problem | None:
    labels = [label.strip().casefold() for label in name.split(",")]
    present, past = _with_names(analysis.occurrences, labels), _with_names(analysis.past, labels)
    by_place = {}
    for label in labels:
        found = present[label] or past[label]
        if not found:
            return None
        if len(found) > 1:
            places = " or ".join(each.entry.place for each in found[:2])
            raise UserError(f"several entries have the ID {found[0].entry.label}; give a location, such as {places}")
        by_place[found[0].entry.place] = found[0]
    return analysis.problem_of(list(by_place.values()))


def _once_named(analysis: Analysis, key: str) -> Problem | None:
    """A suggested key changes with its lessons. A problem whose key no lesson has yet takes the earlier one again."""
    lessons = {each.entry: each for each in (*analysis.occurrences, *analysis.past)}
    problems = [each for each in analysis.problems.values() if len(each.members) > 1]
    groups = [[each.entry for each in problem.members] for problem in problems]
    entries = once_named(key[:_LONGEST_NAME], list(lessons), groups)
    if not entries:
        return None
    for problem, group in zip(problems, groups, strict=True):
        if group is entries:
            return problem if problem.keyed else replace(problem, key=key)
    return replace(analysis.problem_of([lessons[entry] for entry in entries]), key=key)


def _with_names(lessons: tuple[Occurrence, ...], labels: list[str]) -> dict[str, list[Occurrence]]:
    wanted: dict[str, list[Occurrence]] = {label: [] for label in labels}
    for lesson in lessons:
        for label in wanted.keys() & {*lesson.names, *(record.place.casefold() for record in lesson.records)}:
            wanted[label].append(lesson)
    return wanted


def _unknown(analysis: Analysis, key: str) -> UserError:
    key = key[:_LONGEST_NAME]
    if key in analysis.verdicts.wordings:
        cause = "its lessons have left the logs, or this scan leaves them out"
        return UserError(f"a review gave the key {key!r}, but {cause}; it is listed once the problem is logged again")
    fix = "'learning-aggregator report' lists the keys"
    if near := get_close_matches(key, list(analysis.problems)[:_MOST_COMPARED], n=3):
        fix = f"did you mean {' or '.join(map(repr, near))}?"
    return UserError(f"no pattern or repeat has the key {key!r}; {fix}")
