"""The boxes under each finding of an issue, and whether any workflow would act on a tick."""

import re
from enum import StrEnum
from pathlib import Path
from typing import Any

import yaml

from aggregator.analysis.agenda import Agenda
from aggregator.analysis.model import Problem
from aggregator.changes.promote import check_rule
from aggregator.errors import UserError
from aggregator.github import shown
from aggregator.github.decisions import COMMAND, DISMISS, PROMOTE, RETIRE, Decision, box
from aggregator.github.runner import Runner
from aggregator.instructions.refusals import SET_INTO, NeedsChoice
from aggregator.model import Upkeep
from aggregator.report import escaping
from aggregator.report.steps import Steps
from aggregator.text import printable, shorten

_PROMOTE_ACTION = re.compile(r".*/promote/?(@.+)?")
_MOST_TRIED = 5
_RETIRE_ALL = "**Retire:** remove this rule from every file, with any check"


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


class Writer:
    """Writes the Markdown with which a person decides. Where a tick would do nothing, the command stands below."""

    def __init__(self, agenda: Agenda, boxes: Boxes) -> None:
        self._agenda = agenda
        self._steps = Steps(agenda.settings, agenda.scan)
        self._is_unheard = boxes is Boxes.UNHEARD
        self._refusals: dict[str, str] = {}  # by key, since trying a rule reads files and runs git

    def refusals(self) -> list[str]:
        """What the first boxes say against a tick. A cause such as an ignored file holds for the others too."""
        return list(filter(None, map(self._refusal_of, self._agenda.to_decide[:_MOST_TRIED])))

    def decide(self, problem: Problem) -> str:
        label = _to_promote(problem, self._refusal_of(problem))
        lines = [box(Decision(PROMOTE, problem.key, shown=shown.of_problem(problem)), label)]
        if problem.occurrences:
            lines.append(box(Decision(DISMISS, problem.key), "**Dismiss:** close the entries with no new rule"))
        elif problem.remedy.existing and problem.remedy.existing.tracked:  # only its check speaks of it
            lines.append(box(Decision(RETIRE, problem.key, shown=shown.of_text(shown.words(problem))), _RETIRE_ALL))
        if self._is_unheard and problem.kind != "approaching":
            lines += ["", escaping.commands(self._steps.of(problem))]
        return "\n".join(lines)

    def retire(self, upkeep: Upkeep) -> str:
        if not upkeep.rule:
            return ""
        name, label = upkeep.location, "**Retire:** remove the rule here"
        rules = (rule for rule in self._agenda.scan.rules if rule.location == upkeep.location)
        keys = [tracker.key for rule in rules for tracker in rule.trackers]
        if keys and upkeep.code != "stands-twice":
            name, label = keys[0], _RETIRE_ALL
        lines = [box(Decision(RETIRE, name, shown=shown.of_text(upkeep.rule)), label)]
        if self._is_unheard:
            lines += ["", escaping.commands(self._steps.retire(upkeep))]
        return "\n".join(lines)

    def _refusal_of(self, problem: Problem) -> str:
        if problem.key not in self._refusals:
            self._refusals[problem.key] = _refusal(self._agenda, problem)
        return self._refusals[problem.key]


def _to_promote(problem: Problem, refusal: str) -> str:
    if refusal:
        does = refusal
    elif problem.is_broken and problem.remedy.existing:
        does = "keep that rule, close any entries, and watch it afresh"
    elif problem.remedy.existing:
        does = "link the entries to that rule, and close them"
    elif problem.kind in ("approaching", "stale"):
        does = "add this rule all the same"
    else:
        does = "add this rule"
    return f"**Promote:** {does}"


def _refusal(agenda: Agenda, problem: Problem) -> str:
    """Why a tick would be refused and what to do instead, or "". The rule is tried, so that no cause is missed."""
    command = escaping.code(f"{COMMAND} promote {shorten(printable(problem.key), 200)}")
    own_rule = f"comment {command} with your own rule below"
    if contrary := agenda.rule_against(problem):
        cause = f"this rule seems to go against {escaping.code(contrary.location)}"
        return f"{cause}, so a tick adds nothing; correct that one, or {own_rule}"
    try:
        check_rule(agenda, problem)
    except NeedsChoice as error:
        return f"{_adds_nothing(error.cause)}; {own_rule if error.choice == 'rule' else SET_INTO}"
    except UserError as error:
        return _adds_nothing(str(error))
    return ""


def _adds_nothing(cause: str) -> str:
    return f"a tick adds nothing, because {escaping.text(shorten(printable(cause), 300))}"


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
