"""A key that was suggested once still finds its lessons."""

from dataclasses import replace

import pytest

from aggregator.analysis.likeness import find_groups
from aggregator.analysis.likeness.earlier_keys import once_named
from tests.analysis.test_likeness import CHINESE, LOCKFILE, OTHERS, drafts, log


def groups_in(entries):
    return [[entries[at] for at in group.members] for group in find_groups(entries)]


@pytest.mark.parametrize("text", [LOCKFILE, CHINESE])
def test_a_key_finds_its_group_after_an_older_lesson_has_joined_it(text):
    [before] = find_groups(log(*drafts(text)[1:5], *drafts(OTHERS)))
    entries = log(*drafts(text)[:5], *drafts(OTHERS))
    [group] = groups_in(entries)
    assert once_named(before.name, entries, [entries[-2:], group]) is group
    assert once_named(f"{before.name}_2", entries, [group]) is group


def test_a_key_finds_its_two_lessons_when_they_are_no_longer_a_group():
    entries = log(*drafts(LOCKFILE)[:2], *drafts(OTHERS))
    [group] = find_groups(entries)
    assert list(once_named(group.name, entries, [])) == entries[:2]


def test_a_key_finds_its_group_after_one_of_its_words_was_changed_everywhere():
    said = ["Run make migrate before pytest", "Always run make migrate, then pytest"]
    entries = log(*(replace(drafts(OTHERS)[0], title="", summary=text, advice="") for text in said), *drafts(OTHERS))
    assert once_named("gmake.migrate_pytest", entries, [entries[2:4], entries[:2]]) == entries[:2]


@pytest.mark.parametrize("key", ["db.migrate", "lockfile", "lockfile.typo", "general.repeat", "", "."])
def test_a_key_that_was_never_suggested_finds_nothing(key):
    entries = log(*drafts(LOCKFILE)[:4], *drafts(OTHERS))
    assert not once_named(key, entries, groups_in(entries))


def test_a_key_that_differs_by_a_word_from_a_written_one_does_not_find_it():
    entries = log(*(replace(entry, keys=("ci.stale_lockfile",)) for entry in drafts(LOCKFILE)[:3]))
    assert not once_named("cache.stale_lockfile", entries, [entries])


def test_a_key_that_fits_two_groups_alike_finds_neither():
    entries = log(*drafts(LOCKFILE)[:2], *drafts(LOCKFILE)[:2])
    [group] = find_groups(log(*drafts(LOCKFILE)[:2], *drafts(OTHERS)))
    assert not once_named(group.name, entries, [entries[:2], entries[2:]])
