"""A lesson that once read like a promoted group stays with it as the log grows."""

from dataclasses import replace

import pytest

from aggregator.analysis.likeness import find_groups
from aggregator.analysis.likeness.arrivals import groups_on_arrival
from aggregator.model import Moment
from tests.analysis.test_likeness import LOCKFILE, OTHERS, drafts, log

# They make the words of the match common, without being that problem.
LATER = """
 | The install of a dependency was slow on CI | Cache each dependency
 | CI ran the install twice | Commit one workflow
 | A stale cache served an old dependency | Regenerate the cache key
 | The docs were stale after a bump | Regenerate and commit them
 | A dependency had no licence | Check before you install
"""
PROMOTED = replace(drafts(LOCKFILE)[0], keys=("ci.lockfile",))
THEN = log(PROMOTED, *drafts(OTHERS)[:4], drafts(LOCKFILE)[12])
TODAY = log(*THEN, *drafts(LATER), *drafts(OTHERS)[4:])


def on_arrival(entries, keys, promoted=None):
    return [each.members for each in groups_on_arrival(entries, find_groups(entries), dict.fromkeys(keys, promoted))]


def test_a_match_that_later_lessons_have_tipped_is_found_as_it_was():
    assert not any({0, 5} <= set(group.members) for group in find_groups(TODAY))
    assert on_arrival(TODAY, {"ci.lockfile"}) == [(0, 5)]


@pytest.mark.parametrize(("days", "groups"), [(-1, [(0, 5)]), (1, [])])
def test_a_lesson_that_was_there_at_the_promotion_does_not_join_afterwards(days, groups):
    entries = list(TODAY)
    entries[5] = replace(entries[5], last_seen=entries[5].logged)
    assert on_arrival(entries, {"ci.lockfile"}, Moment(entries[5].logged.day + days)) == groups


def test_a_match_that_still_stands_or_has_no_rule_is_not_added():
    assert [group.members for group in find_groups(THEN)] == [(0, 5)]
    assert on_arrival(THEN, {"ci.lockfile"}) == on_arrival(TODAY, {"other.key"}) == []


def test_a_lesson_that_did_not_match_when_it_came_stays_apart():
    late = log(*THEN[:5], *drafts(LATER), *drafts(OTHERS)[4:-1], THEN[5], drafts(OTHERS)[-1])
    assert not any(len(late) - 2 in members for members in on_arrival(late, {"ci.lockfile"}))
