"""Small logs with their right results, and real logs where a copy of them lies beside the checkout."""

import json
import shutil

import pytest

from tests.logbook import ROOT, SHARED, codes, scan

CASES = sorted(path.parent for path in (ROOT / "tests/cases").glob("*/expected.json"))


def narrowed(got, want):
    """`got` with only the keys that `want` has."""
    if isinstance(got, dict) and isinstance(want, dict):
        return {key: narrowed(got.get(key), want[key]) for key in want}
    if isinstance(got, list) and isinstance(want, list) and len(got) == len(want):
        return [narrowed(*pair) for pair in zip(got, want, strict=True)]
    return got


@pytest.mark.parametrize("folder", CASES, ids=lambda folder: folder.name)
def test_case(folder, here):
    expected = json.loads((folder / "expected.json").read_bytes())
    shutil.copytree(folder, here, dirs_exist_ok=True)  # away from this repository's own history
    report = scan(path=expected["paths"], as_of=expected["as_of"])
    assert narrowed(report, expected["report"]) == expected["report"], expected["why"]
    assert codes(report) == sorted(expected["diagnostics"])


@pytest.mark.parametrize("file", sorted(SHARED.glob("logs/*/expected.json")), ids=lambda file: file.parent.name)
def test_real_log(file, monkeypatch):
    expected = json.loads(file.read_bytes())
    monkeypatch.chdir(file.parent)
    assert narrowed(scan(as_of=expected["as_of"])["scan"], expected["scan"]) == expected["scan"]
