"""Who joins which group, on profiles of single-letter terms."""

from aggregator.analysis.likeness.growth import grown
from aggregator.analysis.likeness.profiles import Profile

APART = 5  # unrelated entries between two that matter


def grow(texts, groups):
    profiles = [Profile(dict.fromkeys(each, 50), tuple(each)) for text in texts for each in (text, *[""] * (APART - 1))]
    pairs = [(one * APART, other * APART) for other in range(len(texts)) for one in range(other)]
    found = grown([tuple(at * APART for at in group) for group in groups], profiles, pairs)
    return sorted(tuple(at // APART for at in group) for group in found)


def test_a_core_takes_three_terms():
    assert grow(["abc"] * 3, [(0, 1)]) == [(0, 1, 2)]
    assert grow(["ab"] * 3, [(0, 1)]) == [(0, 1)]


def test_a_newcomer_joins_only_the_group_that_it_fits_best():
    assert grow(["abcd", "abcd", "wxyz", "wxyz", "abcwxyz"], [(0, 1), (2, 3)]) == [(0, 1), (2, 3, 4)]


def test_a_group_that_is_taken_in_takes_in_nobody():
    texts = ["abc", "abc", "abc", "abcstuvwxyz", "abcstuvwxyz", "stuvwxyz"]
    assert grow(texts, [(0, 1, 2), (3, 4)]) == [(0, 1, 2, 3, 4)]


def test_a_group_that_has_gained_is_not_taken_in_with_its_gain_lost():
    texts = ["abcd", "abcd", "abcd", "abcstuvwxyz", "abcstuvwxyz", "abcstuvwxyz"]
    assert grow(texts, [(0, 1, 2), (3, 4)]) == [(0, 1, 2), (3, 4, 5)]
