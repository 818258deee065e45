"""From an entry's text to its profile, one step at a time."""

from dataclasses import replace

import pytest

from aggregator.analysis.likeness import sections
from aggregator.analysis.likeness.messages import message_of, shared_messages
from aggregator.analysis.likeness.naming import name_of
from aggregator.analysis.likeness.profiles import LENGTH, MARK, likeness, profiles_of
from aggregator.analysis.likeness.words import Vocabulary, is_pair, term_of
from aggregator.model import Entry


def draft(summary, title="", kind="ERR", id="", **fields):
    return Entry("ERRORS.md", 1, id, kind, title, summary, "", **fields)


def terms(text):
    return [term for term in Vocabulary().terms(text) if term]


@pytest.mark.parametrize(
    ("term", "forms"),
    [
        ("cach", "cache caches cached caching"),
        ("stop", "stop stops stopped stopping"),
        ("retry", "retry retries retried"),
        ("run", "run runs running"),
        ("fix", "fix fixes fixed fixing"),
        ("fil", "file files filed"),
        ("clas", "class classes"),
        ("silent", "silent silently"),
        ("add", "add adds added"),
        ("age", "age ages"),
    ],
)
def test_the_forms_of_a_word_are_one_term(term, forms):
    assert {term_of(word) for word in forms.split()} == {term}


@pytest.mark.parametrize("word", ["ci", "aws", "ping", "sed", "bring", "tool", "cafés"])
def test_a_short_or_foreign_word_stays_whole(word):
    assert term_of(word) == word


def test_a_particle_or_another_script_ends_a_run():
    assert sorted(terms("迁移的脚本git锁表npm")) == sorted(["迁移", "脚本", "锁表", "git", "npm"])


@pytest.mark.parametrize(("term", "verdict"), [("锁表", True), ("กา", True), ("ci", False), ("锁表了", False)])
def test_only_two_unspaced_characters_are_a_pair(term, verdict):
    assert is_pair(term) is verdict


@pytest.mark.parametrize("title", ["Best_Practice", "the same words"])
def test_a_title_that_adds_nothing_is_not_read(title):
    texts = sections.texts_of(draft("the same words", title, tags=("git", "npm"), files=("app", "lib")))
    assert (terms(texts[sections.LABEL]), terms(texts[sections.ASIDE])) == (["git", "npm"], ["app", "lib"])


@pytest.mark.parametrize(("start", "read"), [("Traceback", "last"), ("Failure", "first")])
def test_only_a_traceback_is_read_from_its_end(start, read):
    error = sections.texts_of(draft("", error=f"{start} first {'. ' * 200} last"))[sections.ERROR]
    assert len(error) == sections.READ
    assert {"first", "last"} & set(error.split()) == {read}


def test_an_opening_is_cut_by_bytes_at_a_whole_character():
    assert sections.texts_of(draft("锁" * 100))[sections.SUMMARY] == "锁" * (sections.READ // 3)


def test_the_worth_of_sections_adds_up():
    assert sections.totals({1: 3, 2: 10})[:5] == [0, 3, 10, 13, 0]


@pytest.mark.parametrize(
    ("error", "kept"),
    [
        ("Error: lock 'held' by /srv/app/x.py:12 on port 80 in a.toml", "lock held port"),
        ("文件/srv/app/x.py锁表lock", "文件 锁表 lock"),
    ],
)
def test_a_message_drops_stock_words_paths_and_numbers(error, kept):
    assert set(message_of(error, Vocabulary())) == set(kept.split())


def test_an_error_holds_each_shorter_message_that_is_wholly_in_it():
    short, longer, other, third = ("x", "y", "z"), ("a", "x", "y", "z"), ("x", "y", "w", "v"), ("b", "c", "x", "y", "z")
    assert shared_messages([third, longer, other, short]) == {short: [short], longer: [short], third: [short]}
    assert shared_messages([longer, short]) == {short: [short], longer: [short]}
    assert shared_messages([("x", "y"), ("x", "y")]) == {}


def test_an_error_that_lacks_one_term_of_a_message_does_not_hold_it():
    assert shared_messages([("x", "y", "z"), ("x", "y", "v", "w"), ("y", "z", "v", "u"), ("x", "z", "w", "u")]) == {}


def test_a_common_word_does_not_crowd_messages_out():
    short = [("a", "b", f"m{number}") for number in range(9)]
    held = shared_messages([*short, *((*each, "more") for each in short)])
    assert [held[(*each, "more")] for each in short] == [[each] for each in short]


def test_different_messages_have_different_marks():
    errors = ["lock held elsewhere", "disk quota reached"] * 2
    profiles = profiles_of([draft(error, error=error) for error in errors], Vocabulary())
    marks = [[term for term in profile.vector if term.startswith(MARK)] for profile in profiles]
    assert marks[:2] == marks[2:] and marks[0] != marks[1]


def test_see_also_is_a_term_of_both_entries():
    cited, citing = profiles_of([draft("alpha", id="ERR-1"), draft("beta", see_also=("ERR-1",))], Vocabulary())
    assert list(cited.vector) == list(citing.vector) == ["@ERR-1"]


def test_a_word_of_one_entry_only_dilutes_it():
    plain, wordy = profiles_of([draft("lock"), draft("lock zebra")], Vocabulary())
    assert plain.vector == {"lock": LENGTH}
    assert wordy.headline == ("lock",) and list(wordy.vector) == ["lock"] and wordy.vector["lock"] < LENGTH
    assert likeness(plain.vector, {"zebra": LENGTH}) == 0


@pytest.mark.parametrize("change", [{"kind": "FEAT"}, {"category": "insight"}])
def test_a_common_headline_word_weighs_less_in_a_topic_than_in_a_mistake(change):
    mistakes = [draft(f"lock w{number}x") for number in range(30)]
    topic, mistake, *_ = profiles_of([replace(mistakes[0], **change), *mistakes[1:]], Vocabulary())
    assert topic.vector["lock"] < mistake.vector["lock"]


@pytest.mark.parametrize(("summary", "name"), [("Stale lock", "general.stale_lock"), ("Error", "general.repeat")])
def test_with_no_shared_word_a_group_is_named_after_its_oldest(summary, name):
    assert name_of(draft(summary), draft("Zebra crossing"), Vocabulary()) == name


def test_a_name_does_not_say_its_area_twice():
    entry = draft("The test database was stale", area="tests")
    assert name_of(entry, entry, Vocabulary()) == "tests.database_stale"
