"""What programs import."""

from datetime import date

import pytest

import aggregator
from aggregator.errors import UserError
from aggregator.model import Origin
from aggregator.pipeline import keys_patch, run
from aggregator.settings import load_settings
from tests.logbook import apply, commit, entry, git, mistake, others, write


def test_a_scan_is_the_same_from_any_folder(here, monkeypatch):
    git("init")
    write(entry("LRN-20260301-001", advice="Mind the gap.", recurrence_count=3, task_id="a, b"), path="logs/ERRORS.md")
    write("- Mind the gap.\n", path="AGENTS.md")
    write("lineage: git\n", path=".learning-aggregator.yml")
    commit()
    inside = aggregator.scan(path="logs", as_of="2026-04-01")
    monkeypatch.chdir("/")
    outside = aggregator.scan(here, path=[(here / "logs").relative_to(here)], as_of=date(2026, 4, 1), cache_path="c")
    assert outside.report == inside.report == aggregator.scan(str(here), path="logs", as_of="2026-04-01").report
    assert outside.report["promotion_ready"][0]["existing_rule"]["since"] == "2026-03-01"
    assert (outside.agenda.headline, outside.agenda.ready[0].key) == ("1 problem is ready for a rule.", "a.b")
    assert (here / "c/state.json").exists()


@pytest.mark.parametrize(
    ("root", "settings", "message"),
    [
        ("gone", {}, "no folder"),
        (".", {"min_task": 1}, "did you mean min_tasks"),
        (".", {"as_of": "x"}, "as_of cannot"),
    ],
)
def test_a_mistake_is_a_user_error(root, settings, message, here):
    with pytest.raises(UserError, match=message):
        aggregator.scan(root, **settings)


def test_a_program_written_for_the_first_release(here):
    write(mistake(0, "20260301"), mistake(1, "20260302"), *others())
    origin = Origin("org/app", "https://example.com/org/app/blob/main")
    result = run(load_settings({"as_of": "2026-04-01"}), run_id="7", trigger="push", origin=origin, log=print)
    assert result.document["learning_aggregator_ci"] is result.report
    assert (result.report["source"]["run_id"], result.fails, result.previous) == ("7", False, None)
    assert result.link(".learnings/LEARNINGS.md:1") == f"{origin.url}/.learnings/LEARNINGS.md?plain=1#L1"
    patch = keys_patch(result)
    apply(patch.data.decode())
    assert (patch.skipped, run(result.settings).report["scan"]["entries_with_pattern_key"]) == ((), 2)
