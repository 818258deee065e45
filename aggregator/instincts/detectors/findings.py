"""`review_finding`: a linter's rule is raised, or security-sensitive code is edited, session after session."""

from collections.abc import Iterator

from aggregator.instincts import advice
from aggregator.instincts.capture.shell import steps
from aggregator.instincts.detectors.blame import after_edits, culprit, file_name
from aggregator.instincts.model import Detector, Json, Lesson, Observation, slug

_MOST_RULES, _MOST_NAMES = 60, 3


def see(memory: Json, seen: Observation) -> None:
    rules = memory.setdefault("rules", {})
    if seen.event == "edit":
        if seen.topic:
            memory.setdefault("topics", {}).setdefault(seen.topic, [seen.ts, file_name(seen.file)])
        for rule in rules.values():
            if not rule["passed"] and len(rule["edits"]) < _MOST_NAMES:
                rule["edits"] = list(dict.fromkeys([*rule["edits"], file_name(seen.file)]))
    if seen.event != "bash":
        return
    run = steps(seen.cmd)
    raised = set()
    for full in seen.signatures:
        signature, _, detail = full.partition(" ")
        step = advice.split(signature)[0].kind in (advice.LINT, advice.TYPES) and culprit(run, signature)
        if step and (signature in rules or len(rules) < _MOST_RULES):
            new = {"ts": seen.ts, "form": step.form, "tool": step.tool, "edits": [], "passed": False, "details": []}
            rule = rules.setdefault(signature, new | {"failed": seen.outcome == "fail"})
            rule["details"] = sorted({*rule["details"], detail} - {""})[:_MOST_NAMES]
            raised.add(signature)
    if seen.outcome == "ok":
        for signature, rule in rules.items():
            rule["passed"] |= signature not in raised and any(step.tool == rule["tool"] for step in run)


def lessons(memory: Json) -> Iterator[Lesson]:
    for signature, rule in memory.get("rules", {}).items():
        family, token = advice.split(signature)
        fixed = rule["passed"] and rule["edits"]
        verb = "fails on" if rule["failed"] else "reports"
        yield Lesson(
            name=slug(family.prefix, token),
            # A type checker's error is worth knowing of even in a project where the checker never comes out clean.
            type="error_recovery" if family.kind == advice.TYPES and fixed else "review_finding",
            ts=rule["ts"],
            pattern=f"`{rule['form']}` {verb} {token}.",
            application=advice.advice(signature),
            note=f"raised by `{rule['form']}`" + (f", then passed after {after_edits(rule['edits'])}" if fixed else ""),
            group=family.group,
            label=token,
            details=tuple(rule["details"]),
            tools=tuple(dict.fromkeys((rule["tool"], family.tool))),
            files=family.files,
            triggers=(signature, *family.files),
            shared_pattern=f"{family.source} reports {token}.",
            shared_tools=(family.tool,),
        )
    for topic, (ts, name) in memory.get("topics", {}).items():
        yield Lesson(
            name=slug("security", topic),
            type="review_finding",
            ts=ts,
            pattern=f"Edits keep touching security-sensitive code ({topic}).",
            application="Such a change gets a review for leaked secrets and missing access checks before its commit.",
            note=f"a security edit to {name}",
            triggers=(f"security:{topic}",),
        )


DETECTOR = Detector(see, lessons, moments=lambda memory: ())
