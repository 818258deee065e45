"""A closed or full output is one line."""

import shlex
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def run(arguments):
    command = f"{shlex.quote(sys.executable)} -m aggregator.instincts {arguments}"
    return subprocess.run(command, shell=True, cwd=ROOT, input="", capture_output=True, text=True)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
@pytest.mark.parametrize(("redirection", "cause"), [(">/dev/full", "No space left"), (">&-", "is closed")])
@pytest.mark.parametrize("command", ["list", "--help"])
def test_a_result_that_cannot_be_written(command, redirection, cause):
    done = run(f"{command} {redirection}")
    assert done.returncode == 2
    assert done.stderr.startswith("pos-instincts: cannot write the result")
    assert cause in done.stderr
    assert done.stderr.count("\n") == 1


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
@pytest.mark.parametrize("redirection", ["2>/dev/full", "2>&-"])
def test_a_refusal_that_cannot_be_written_stays_out_of_the_result(redirection):
    done = run(f"show absent {redirection}")
    assert (done.returncode, done.stdout) == (2, "")


def test_a_hook_with_nothing_open_still_blocks_nothing():
    assert run("hook <&- >&- 2>&-").returncode == 0
