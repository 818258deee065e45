"""The boxes under each finding of an issue, and whether any workflow would act on a tick."""

import re
from enum import StrEnum
from pathlib import Path
from typing import Any

import yaml

from aggregator.analysis.agenda import Finding
from aggregator.github.decisions import COMMAND, DISMISS, PROMOTE, Decision, box
from aggregator.github.runner import Runner
from aggregator.report import escaping
from aggregator.report.steps import Steps

_PROMOTE_ACTION = re.compile(r".*/promote/?(@.+)?")


class Boxes(StrEnum):
    NONE = "none"
    LIVE = "live"
    UNHEARD = "unheard"  # shown, though no workflow seems to act on them


def choose(wanted: str, workspace: Path, report_id: str) -> Boxes:
    """What the input `boxes` means for this repository."""
    if wanted == "false":
        return Boxes.NONE
    if wanted == "true":
        return Boxes.LIVE
    for file in (workspace / ".github" / "workflows").glob("*.y*ml"):
        if _acts_on_ticks(file, report_id):
            return Boxes.LIVE
    return Boxes.UNHEARD


def under(finding: Finding, boxes: Boxes, steps: Steps) -> str:
    """The Markdown with which a person decides on a finding, or "" to leave it at the command."""
    if boxes is Boxes.NONE:
        return ""
    promote = "**Promote:** add this rule"
    if finding.remedy.existing:
        promote = "**Promote:** link the entries to that rule, and close them"
    elif finding.kind in ("approaching", "stale"):
        promote = "**Promote:** add a rule all the same"
    dismiss = "**Dismiss:** close the entries with no new rule"
    lines = [box(Decision(PROMOTE, finding.key), promote), box(Decision(DISMISS, finding.key), dismiss)]
    if boxes is Boxes.UNHEARD and finding.kind != "approaching":
        lines += ["", escaping.commands(steps.of(finding))]
    return "\n".join(lines)


def instructions(boxes: Boxes, runner: Runner) -> str:
    """The sentences at the top of the issue that say what a tick does, or how to make it do that."""
    if boxes is Boxes.NONE:
        return ""
    if boxes is Boxes.LIVE:
        return (
            "Tick a box, and a pull request makes the change. For your own wording, comment "
            f"`{COMMAND} promote KEY` with the rule on the lines below."
        )
    example = "examples/weekly.yml"
    if runner.get("ACTION_REPOSITORY") and runner.get("ACTION_REF"):
        url = f"{runner.server_url}/{runner.get('ACTION_REPOSITORY')}/blob/{runner.get('ACTION_REF')}/{example}"
        example = escaping.link(example, url)
    return (
        "**The boxes do nothing yet.** To get a pull request from a tick, copy the `promote` job and the `issues` "
        f"trigger from the action's {example} into this workflow. To hide them, set `boxes: false`."
    )


def _acts_on_ticks(file: Path, report_id: str) -> bool:
    """Whether a workflow hears of edited issues, and runs the promote action for this report."""
    try:
        workflow: Any = yaml.load(file.read_bytes(), yaml.BaseLoader)
        hears = "issues" in workflow["on"] or "workflow_call" in workflow["on"]
        steps = [step for job in workflow["jobs"].values() for step in job.get("steps", [])]
        return hears and any(_promotes(step, report_id) for step in steps)
    except (OSError, yaml.YAMLError, RecursionError, LookupError, TypeError, AttributeError):
        return False  # GitHub would not run it either


def _promotes(step: dict[str, Any], report_id: str) -> bool:
    if not _PROMOTE_ACTION.fullmatch(step.get("uses", "")):
        return False
    its_report = step.get("with", {}).get("report-id", "")
    return bool(its_report == report_id or "${{" in its_report)
