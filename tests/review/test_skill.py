"""The skill and the example workflow give only commands that exist."""

import re
import shlex

import pytest

from aggregator.cli.arguments import parse
from tests.logbook import ROOT


@pytest.mark.parametrize(
    ("path", "commands"),
    [
        ("skills/learning-aggregator/SKILL.md", "review report explain promote dismiss enforce retire"),
        ("examples/review.yml", "review"),
    ],
)
def test_every_command_is_understood(path, commands):
    lines = re.findall(r"`learning-aggregator ([^`|\\]+)", (ROOT / path).read_text(encoding="utf-8"))
    parsed = [parse(shlex.split(line.replace("--page N", "--page 1"))) for line in lines]
    assert {arguments.command for arguments in parsed} == set(commands.split())
