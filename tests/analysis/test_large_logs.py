"""A large log's repeats are found without its details, and that changes nothing for a small one beside it."""

from dataclasses import replace

from aggregator.analysis import likeness
from tests.logbook import mistake, others, read

DETAILS = "The pager sent a stale cursor after the index was rebuilt, and every later page came back empty or twice."


def entries(repository):
    """Four entries on one mistake, and three on others that have the same details."""
    mistakes, _ = read("".join(mistake(number, f"2026030{number + 1}") for number in range(4)))
    unrelated, _ = read("".join(others()))
    found = [
        *mistakes,
        *(replace(each, details=f"{DETAILS} {each.summary} {unrelated[0].summary}") for each in unrelated),
    ]
    return [replace(each, repository=repository) for each in found]


def test_only_the_repository_that_is_large_goes_without_details(monkeypatch):
    small = entries("small")
    alone = likeness.find_groups(small)
    monkeypatch.setattr(likeness, "LARGE_LOG", len(small))
    beside = [replace(small[-1], repository="large", summary=f"w{n}", title="", details="") for n in range(20)]
    assert [group for group in likeness.find_groups(small + beside) if group.members[0] < len(small)] == alone

    monkeypatch.setattr(likeness, "LARGE_LOG", len(small) - 1)
    without_details = likeness.find_groups([replace(each, details="") for each in small])
    assert likeness.find_groups(small) == without_details != alone
