"""Which patterns are handed on to become eval cases."""

import json

import pytest

from aggregator.github.evals import covered_keys
from tests.github.samples import entry, ready, write


def keys(step):
    return sorted(pattern["pattern_key"] for pattern in json.loads(step.outputs["eval-candidates"]))


@pytest.mark.parametrize(
    ("case", "expected"),
    [
        ("---\nid: eval-1\npattern-key: db.lock\n---\n", {"db.lock"}),
        ('\ufeff---\r\npattern-key: "db.lock" # why\r\nid: x\r\n---\r\n', {"db.lock"}),
        ("---\rpattern-key: db.lock\rid: x\r---\r", {"db.lock"}),
        ("---\npromoted-rule: Take: care: here\npattern-key: 1.10\n---\n", {"1.10"}),
        ("---\npattern-key: [a.b, c.d]\n---\n", {"a.b", "c.d"}),
        ("---\npattern-key:\n  - a.b\n  - c.d\nid: x\n---\n", {"a.b", "c.d"}),
        ("---\nid: eval-1\n---\npattern-key: db.lock\n---\n", set()),
        ("pattern-key: db.lock\n", set()),
        ('---\npattern-key: "open\n---\n', set()),
        ("---\npattern-key: {a: b}\n---\n", set()),
    ],
)
def test_keys_come_from_front_matter(tmp_path, case, expected):
    write(tmp_path / "cases" / "case.md", case)
    assert covered_keys(tmp_path) == expected


def test_a_pattern_with_a_case_is_a_candidate_only_once_it_is_reopened(job):
    reopened = entry(9, "back.again", day="2026-01-05", status="promoted") + ready("back.again", 10)
    job.log(ready("has.case") + ready("has.none", 4) + reopened)
    job.log(ready("wish.only", 20).replace("LRN-", "FEAT-"), ".learnings/FEATURE_REQUESTS.md")
    for key in ("has.case", "back.again"):
        job.log(f"---\npattern-key: {key}\n---\n", f"checks/cases/{key}.md")
    assert keys(job.run("push")) == ["back.again", "has.case", "has.none"]
    assert keys(job.run("push", evals_path="checks")) == ["back.again", "has.none"]


def test_with_no_candidate_the_outputs_say_so(job):
    job.log("---\npattern-key: api.page_size\n---\n", ".evals/cases/eval-20260301-001.md")
    step = job.run("push")
    assert (step.outputs["has-eval-candidates"], step.outputs["eval-candidates"]) == ("false", "[]")


def test_a_much_repeated_pattern_keeps_its_newest_evidence(job):
    job.log("".join(entry(n, "db.lock", task=f"T{n}", summary=f"{n} " + "long " * 400) for n in range(100)))
    (pattern,) = json.loads(job.run("push").outputs["eval-candidates"])
    assert (pattern["recurrence_count"], len(pattern["evidence"]), len(pattern["locations"])) == (100, 20, 20)
    assert pattern["evidence"][-1].startswith("LRN-20260320-099: ")
