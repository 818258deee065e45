"""Which patterns are handed on to become eval cases."""

import json

from tests.github.samples import entry, ready


def keys(step):
    return sorted(pattern["pattern_key"] for pattern in json.loads(step.outputs["eval-candidates"]))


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


def test_a_promoted_pattern_with_no_case_is_a_candidate_where_the_project_has_the_index(job):
    job.log(entry(1, "has.none", status="promoted") + entry(2, "has.case", status="promoted") + ready("is.ready", 3))
    job.log("---\npattern-key: has.case\n---\n", ".evals/cases/eval-20260301-001.md")
    assert keys(job.run("push")) == ["is.ready"]
    job.log(
        "| ID | Pattern-Key | Rule Summary | Last Run | Result | Created |\n|-|-|-|-|-|-|\n", ".evals/EVAL_INDEX.md"
    )
    ready_one, promoted = json.loads(job.run("push").outputs["eval-candidates"])
    assert promoted["pattern_key"] == "has.none"
    assert set(promoted) >= set(ready_one)
