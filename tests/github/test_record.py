"""A decision's commit message."""

import re

import pytest

from aggregator.github.record import Evidence, Record

BASE = "5" * 40


@pytest.mark.parametrize(
    "text",
    [
        "db.lock",
        "word " * 60 + "end.",
        "x" * 300,
        "错" * 300,
        "a  b\n\nBase: 1 " * 30 + "c",
        "a BREAKING CHANGE: b" * 20,
    ],
)
def test_a_message_suits_commitlint_and_is_read_back_whole(text):
    evidence = (Evidence("L-1", "log.md:1", text, BASE), Evidence("L-2", "log.md:9", text, "6" * 40))
    record = Record("promote", text, "ann", "1", "branch", BASE, text, ("AGENTS.md",), 2, evidence, (text,))
    message = record.message()
    subject, blank, *body = message.splitlines()
    assert re.fullmatch(r"chore: promote .*[^. ]", subject) and not blank
    assert max(map(len, [subject, *body])) <= 72
    assert "BREAKING CHANGE" not in message
    assert Record.read("\r\n".join(map(str.rstrip, message.split("\n")))) == record
