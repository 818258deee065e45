"""A decision on one side, and what the agents did meanwhile on the other."""

import random

import pytest

from aggregator.github.merging import Conflict, merge_texts

CASES = {
    "the line beside": (
        "Status: pending\nCount: 3\n",
        "Status: promoted\nCount: 3\n",
        "Status: pending\nCount: 4\n",
        "Status: promoted\nCount: 4\n",
    ),
    "the last line, and a new entry": (
        "- Task-ID: a\n",
        "- Task-ID: a\n- Promoted-To: AGENTS.md\n",
        "- Task-ID: a, b, c, d, e, f\n\n## Next\n- Task-ID: b\n",
        "- Task-ID: a, b, c, d, e, f\n- Promoted-To: AGENTS.md\n\n## Next\n- Task-ID: b\n",
    ),
    "a count that is new": (
        "Status: pending\n",
        "Status: promoted\nPromoted-To: AGENTS.md\n",
        "Status: pending\nCount: 2\n",
        "Status: promoted\nPromoted-To: AGENTS.md\nCount: 2\n",
    ),
    "one row": (
        "| Größe | 3 | 2026-03-20 | pending |\n",
        "| Größe | 3 | 2026-03-20 | promoted |\n",
        "| Größe | 4 | 2026-03-28 | pending |\n",
        "| Größe | 4 | 2026-03-28 | promoted |\n",
    ),
    "both at the end": ("a\n", "a\nb\n", "a\nc\n", "a\nb\nc\n"),
    "a line that went": ("- one\n- two 1\n", "- two 1\n", "- one\n- two 2\n", "- two 2\n"),
}


@pytest.mark.parametrize("end", ["\n", "\r\n"])
@pytest.mark.parametrize("texts", CASES.values(), ids=CASES)
def test_changes_that_only_touch_are_both_kept(texts, end):
    base, first, second, merged = (f"# Log\n{text}".replace("\n", end).encode() for text in texts)
    assert merge_texts(first, base, second) == merged


@pytest.mark.parametrize(
    ("base", "first", "second"),
    [
        (b"Status: pending\n", b"Status: promoted\n", b"Status: resolved\n"),
        (b"Keys: a\n", b"Keys: a, b\n", b"Keys: a, c\n"),
        (b"Status: pending\n", b"Status: promoted\n", b""),
        (b"Be brief.\n", b"Short-is-good\n", b"Write_less\n"),
        (b"\0a", b"\0b", b"\0c"),
    ],
)
def test_two_changes_to_the_same_words_conflict(base, first, second):
    with pytest.raises(Conflict):
        merge_texts(first, base, second)


def test_edits_of_different_lines_always_merge():
    chance = random.Random(1)
    for _ in range(30):
        sides = [chance.choice("abn") for _ in range(8)]
        base, first, second, merged = (
            "".join(f"- Field{n}: {'new' if side in edited else 'old'}\n" for n, side in enumerate(sides)).encode()
            for edited in ("", "a", "b", "ab")
        )
        assert merge_texts(first, base, second) == merged
