"""`review_finding`: a check raises one rule, or security-sensitive code is edited, session after session."""

from collections.abc import Iterator

from aggregator.instincts.capture.tokens import is_token
from aggregator.instincts.learning import causes
from aggregator.instincts.learning.advice import advice
from aggregator.instincts.learning.model import (
    EDITS,
    FINDING,
    LEFT,
    RECOVERY,
    Detector,
    Fix,
    Json,
    Lesson,
    Observation,
    remember,
    slug,
)
from aggregator.instincts.learning.outcomes import Outcomes, outcomes
from aggregator.instincts.learning.runs import Run

_MOST_RULES, _MOST_NAMES = 60, 3
# A pass of any of these shows that the code compiles.
_COMPILING = ("build", "lint", "test")


def see(memory: Json, seen: Observation) -> None:
    if not memory:
        memory.update(rules={}, topics={})
    if seen.event == "edit":
        _see_edit(memory, seen)
    elif seen.event == "bash" and (memory["rules"] or seen.signatures):
        ended = outcomes(seen)
        raised = _see_rules(memory["rules"], seen, ended)
        for signature, rule in memory["rules"].items():
            if not rule["gone"] and signature not in raised:
                rule["gone"] = any(_checks_again(signature, rule, run) for run in ended.passed)


def _see_edit(memory: Json, seen: Observation) -> None:
    name = seen.file.rpartition("/")[2]
    if not is_token(name):
        name = "a file"
    if seen.topic:
        memory["topics"].setdefault(seen.topic, [seen.ts, name])
    for rule in memory["rules"].values():
        if not rule["gone"]:
            remember(rule["edits"], name, _MOST_NAMES)


def _see_rules(rules: Json, seen: Observation, ended: Outcomes) -> set[str]:
    """Note the rules that a command raised, and return their signatures."""
    raised = set()
    for full, suspects in ended.suspects.items():
        signature, _, detail = full.partition(" ")
        if not suspects or causes.kind_of(signature) not in (causes.LINT, causes.COMPILE):
            continue
        raised.add(signature)
        if signature not in rules and len(rules) < _MOST_RULES:
            rules[signature] = _new_rule(suspects[0], seen)
        rule = rules.get(signature, {})
        if rule and detail:
            remember(rule["details"], detail, _MOST_NAMES)
        rule["tolerated"] = seen.outcome == "ok"
    return raised


def _new_rule(run: Run, seen: Observation) -> Json:
    about = {"ts": seen.ts, "form": run.step.form, "job": run.job, "failed": seen.outcome == "fail"}
    return about | {"edits": [], "gone": False, "details": []}


def _checks_again(signature: str, rule: Json, run: Run) -> bool:
    if causes.kind_of(signature) == causes.COMPILE and not signature.startswith("tsc:"):
        return run.step.role in _COMPILING or run.job == rule["job"]
    return bool(run.job == rule["job"])


def lessons(memory: Json) -> Iterator[Lesson]:
    for signature, rule in memory.get("rules", {}).items():
        yield _finding(signature, rule)
    for topic, (ts, name) in memory.get("topics", {}).items():
        yield Lesson(
            name=slug("security", topic),
            type=FINDING,
            ts=ts,
            pattern=f"Edits keep touching security-sensitive code ({topic}).",
            application="Such a change gets a review for leaked secrets and missing access checks before its commit.",
            note=f"a security edit to {name}",
            triggers=(f"security:{topic}",),
        )


def _finding(signature: str, rule: Json) -> Lesson:
    family, token = causes.family_of(signature), causes.token_of(signature)
    verb, label = _verb_and_label(signature, rule["failed"])
    lesson = Lesson(
        name=slug(family.prefix, token),
        type=FINDING,
        ts=rule["ts"],
        pattern=f"`{rule['form']}` {verb} {label}.",
        application=advice(signature),
        note=f"raised by `{rule['form']}`",
        group=family.group,
        label=label,
        details=tuple(sorted(rule["details"])),
        tools=tuple(dict.fromkeys(filter(None, (rule["form"], family.tool)))),
        files=family.files,
        triggers=(signature, *family.files),
    )
    if family.source:
        lesson = lesson._replace(shared_pattern=f"{family.source} reports {label}.", shared_tools=(family.tool,))
    if family.kind == causes.COMPILE and token[-1].isdigit() and not lesson.application:
        # A compiler's bare code tells an agent nothing that the error will not.
        lesson = lesson._replace(triggers=())
    return _with_ending(lesson, family, rule)


def _verb_and_label(signature: str, failed: bool) -> tuple[str, str]:
    if signature.startswith(("go:", "rustc:")):
        return "fails with", f"`{causes.label_of(signature)}`"
    return "fails on" if failed else "reports", causes.label_of(signature)


def _with_ending(lesson: Lesson, family: causes.Family, rule: Json) -> Lesson:
    if rule["gone"] and rule["edits"]:
        edits = "an edit" if len(rule["edits"]) == 1 else "edits"
        note = f"{lesson.note}, then passed after {edits} to {', '.join(rule['edits'])}"
        lesson = lesson._replace(note=note, fixes=(Fix(EDITS),))
        if family.kind == causes.COMPILE:
            lesson = lesson._replace(type=RECOVERY)
    elif rule["tolerated"] or (rule["gone"] and family.kind == causes.COMPILE):
        # Either way, the code was left as it was.
        lesson = lesson._replace(fixes=(Fix(LEFT),))
    return lesson


DETECTOR = Detector(see, lessons, moments=lambda memory: ())
