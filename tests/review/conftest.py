import json
from pathlib import Path

import pytest

from tests.logbook import apply, git


@pytest.fixture
def answer(cli):
    """Gives `review --verdicts` a text, or verdicts as arguments, and returns the exit code, output and errors."""
    git("init")

    def run(text="", *options, **verdicts):
        text = text or json.dumps({name.replace("_", "-"): value for name, value in verdicts.items()})
        Path("../verdicts.yml").write_bytes(text if isinstance(text, bytes) else text.encode())
        return cli("review", "--verdicts", "../verdicts.yml", "--as-of", "2026-04-01", *options)

    return run


@pytest.fixture
def judge(answer):
    """Records verdicts, and returns what the command said."""

    def run(*options, **verdicts):
        code, patch, said = answer("", *options, **verdicts)
        assert code == 0, said
        apply(patch)
        return said

    return run
