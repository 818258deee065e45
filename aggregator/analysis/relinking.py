"""Finds the lessons that a decision names, where they were reworded and no history shows it.

An ID that is made from a lesson's words changes with them. A shallow clone, or a log that git ignores, cannot follow
that. So an ID that no lesson has any more goes to one lesson that fits what its decision recorded.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from aggregator.analysis.existing_rules import RuleIndex
from aggregator.analysis.reviewed_lessons import Wordings, named
from aggregator.model import Entry, Rule, Tracker
from aggregator.review.model import Named

_REMARK = re.compile(r"(?:(?P<day>\d{4}-\d\d-\d\d): )?(?P<says>.*)")
_MOST_COMPARED = 200_000  # pairs of a dismissal and a lesson


def remark_on(record: Entry) -> str:
    """What a dismissal records of a lesson beside its ID."""
    lesson = named(record)
    return ": ".join(filter(None, (lesson.day, lesson.says or record.title)))


def relinked(copies: list[list[Entry]], rules: Sequence[Rule], remarks: Mapping[str, str]) -> list[list[Entry]]:
    """The sets of copies, with each lost ID among the former ones of the lesson that it meant.

    `remarks` has the remark beside each dismissed ID.
    """
    decided = {source for rule in rules for tracker in rule.trackers for source in tracker.sources}.union(remarks)
    wanted = {name.casefold() for name in decided if name.startswith("L-")}
    lost = wanted and wanted.difference(name for records in copies for record in records for name in record.names)
    if not lost:
        return copies
    free = {
        place: records[0]
        for place, records in enumerate(copies)
        if all(each.id_from_text and not each.keys and wanted.isdisjoint(each.names) for each in records)
    }
    names = _dismissed(free, {name: remark for name, remark in remarks.items() if name.casefold() in lost})
    names.update(_promoted({place: entry for place, entry in free.items() if place not in names}, rules, lost))
    found = list(copies)
    for place, name in names.items():
        found[place] = [replace(record, former_ids=(*record.former_ids, name)) for record in copies[place]]
    return found


def _dismissed(free: Mapping[int, Entry], remarks: Mapping[str, str]) -> dict[int, str]:
    """Each ID goes to the lesson that rewords its remark, by that lesson's place."""
    wordings = Wordings()
    others = {place: named(entry) for place, entry in free.items()} if remarks else {}
    names = {}
    for name in list(remarks)[: _MOST_COMPARED // max(len(free), 1)]:
        said = _REMARK.match(remarks[name])
        place = said and wordings.rewording(Named(name, "", said["day"] or "", said["says"]), others.items())
        if place is not None:
            names[place] = name
            del others[place]
    return names


def _promoted(free: Mapping[int, Entry], rules: Sequence[Rule], lost: set[str]) -> Iterator[tuple[int, str]]:
    """Each ID goes to a lesson that reads like its rule, and was there to be promoted."""
    trackers: dict[tuple[str, str], dict[tuple[str, ...], Tracker]] = defaultdict(dict)
    for rule in rules:
        for tracker in rule.trackers if rule.text else ():
            if names := tuple(name for name in tracker.sources if name.casefold() in lost):
                trackers[rule.repository, rule.text][names] = tracker
    if not trackers:
        return
    index = RuleIndex([rule for rule in rules if rule.text])
    covered: dict[tuple[str, str], dict[int, Entry]] = defaultdict(dict)
    for place, entry in free.items():
        if found := index.for_entry(entry):
            covered[found.repository, found.text][place] = entry
    for wording, own in trackers.items():
        for names, tracker in own.items():
            for place, name in zip(_there_before(covered[wording], tracker, len(names)), names, strict=False):
                del covered[wording][place]
                yield place, name


def _there_before(lessons: Mapping[int, Entry], tracker: Tracker, missing: int) -> list[int]:
    """A lesson with no date may be the problem coming back, unless just as many are there as are missing."""
    day = tracker.promoted.day if tracker.promoted else 0
    dated = [place for place, entry in lessons.items() if entry.logged and entry.logged.day <= day]
    undated = [place for place, entry in lessons.items() if not entry.logged]
    return dated + undated if len(dated) + len(undated) == missing else dated
