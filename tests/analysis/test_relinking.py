"""Decisions outlast a rewording that no history shows."""

from pathlib import Path

import pytest

from tests.logbook import apply, git, pattern, scan, write
from tests.review.journal import ALIKE, JOURNAL, UNRELATED, lesson

ADVICE = "Run `make migrate-test` before pytest whenever a migration changed."


def told(day, text):
    heading = f"2026-03-{day:02} - Test database" if day else "Test database"
    return f"## {heading}\n**Learning:** {text}\n**Action:** {ADVICE}\n\n"


@pytest.fixture
def decide(cli):
    """Promotes or dismisses a journal's lessons, none of which is committed, and gives their key."""
    git("init")

    def run(command, days=(2, 9, 16)):
        write(*(lesson(1, text) for text in UNRELATED), path=".jules/other.md")
        write(*map(told, days, ALIKE), path=JOURNAL)
        key = scan()["repeats"][0]["suggested_key"]
        apply(cli(command, key, "--as-of", "2026-03-20")[1])
        return key

    return run


@pytest.mark.parametrize("command", ["promote", "dismiss"])
@pytest.mark.parametrize("days", [(2, 9, 16), (0, 0, 0)], ids=["dated", "undated"])
@pytest.mark.parametrize("change", [("latest", "newest"), ("pytest", "the suite")], ids=["one", "all"])
def test_reworded_lessons_stay_closed(decide, command, days, change):
    decide(command, days)
    write(Path(JOURNAL).read_text().replace(*change), path=JOURNAL)
    assert (scan()["findings"], scan()["repeats"]) == ([], [])


@pytest.mark.parametrize("command", ["promote", "dismiss"])
def test_like_words_on_a_later_day_are_the_problem_coming_back(decide, command):
    decide(command)
    write(*map(told, (2, 9, 25), (*ALIKE[:2], ALIKE[2].replace("latest", "newest"))), path=JOURNAL)
    assert f"{JOURNAL}:9" in [each["location"] for each in scan()["findings"][0]["entries"]]


def test_one_undated_lesson_in_place_of_three_promoted_ones_is_not_taken_for_them(decide):
    key = decide("promote", (0, 0, 0))
    write(told(0, "Again pytest hit UndefinedColumn on the test database."), path=JOURNAL)
    assert pattern(scan(), key)["locations"] == []
