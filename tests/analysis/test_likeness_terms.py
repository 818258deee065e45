"""Which words count as the same term."""

import pytest

from aggregator.analysis.likeness.reading import Vocabulary
from aggregator.prose.words import terms


@pytest.mark.parametrize(
    "forms",
    [
        "cache caches cached caching Cache CACHE",
        "stop stops stopped stopping",
        "retry retries retried",
        "run runs running",
        "fix fixes fixed fixing",
        "file files filed",
        "class classes",
        "silent silently",
        "add adds added",
        "age ages",
        "docker \uff44\uff4f\uff43\uff4b\uff45\uff52",
    ],
)
def test_the_forms_of_a_word_are_one_term(forms):
    found = terms(forms)
    assert len(found) == len(forms.split())
    assert len(set(found)) == 1


@pytest.mark.parametrize("word", ["ci", "aws", "ping", "sed", "bring", "tool", "cafés", "сборка"])
def test_a_short_or_foreign_word_stays_whole(word):
    assert terms(word) == [word]


@pytest.mark.parametrize("text", ["", "it was not the", "404 1.2.3 x", "nicht für das", "la que por", "因为的"])
def test_little_words_and_numbers_are_no_terms(text):
    assert terms(text) == []


def test_unspaced_text_is_read_in_pairs_up_to_a_particle_or_another_script():
    assert terms("数据库的脚本git锁表npm") == ["数据", "据库", "脚本", "git", "锁表", "npm"]


def test_japanese_particles_are_not_compared_and_a_borrowed_word_is_one_term():
    assert sorted(Vocabulary().terms("関数を別ファイルへ移動してから確認する")) == ["ファイル", "確認", "移動", "関数"]
