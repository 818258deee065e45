"""`error_recovery`: a command failed and later passed, and something came between."""

import re
from collections.abc import Iterator

from aggregator.instincts import advice
from aggregator.instincts.capture.shell import CHECKS, Step, steps
from aggregator.instincts.capture.signatures import TESTS_FAILED
from aggregator.instincts.detectors.blame import after_edits, culprit, file_name
from aggregator.instincts.model import Detector, Json, Lesson, Observation, slug

_MOST_OPEN, _MOST_CLOSED, _MOST_NAMES = 20, 60, 3
# How many commands later a pass still answers a failure, and a command of another form still stands in for it.
_PATIENCE, _PATIENCE_FOR_FORM = 25, 4
# These choose what runs or how much it prints. A pass with other ones has fixed nothing.
_IDLE_OPTIONS = re.compile(r"-(?:[vqxskt]+|run|count|timeout|-(?:verbose|quiet|tb|lf|help|version|no-header)?)(?:=.*)?")
_SHOWN_OPTION = re.compile(r"--?[A-Za-z][\w-]{0,24}(?:=[a-z]{1,16}$)?|[A-Z][A-Z0-9_]{0,24}=", re.ASCII)
# What these run is a different program each time, so an exit status alone says nothing.
_AD_HOC = ("python", "node", "bash", "sh", "curl", "gh")
_NOT_INSTALLED = ("python:ModuleNotFoundError", "python:externally-managed-environment", "node:module-not-found")


def see(memory: Json, seen: Observation) -> None:
    failures = memory.setdefault("open", {})
    if seen.event == "edit":
        for failure in failures.values():
            _remember(failure["edits"], file_name(seen.file))
    if seen.event != "bash" or seen.outcome == "interrupted" or not (failures or seen.outcome == "fail"):
        return
    run = steps(seen.cmd)
    blamed = _blamed(run, seen) if seen.outcome == "fail" else {}
    for step in run:
        if step in blamed.values() or (seen.outcome == "fail" and not blamed):
            break
        if step.form and step.role != "look":
            _after_pass(memory, step, proven=seen.outcome != "unknown")
    for signature in list(failures):
        failures[signature]["age"] += 1
        if failures[signature]["age"] > _PATIENCE:
            del failures[signature]
    for signature, step in blamed.items():
        _after_failure(memory, signature, step, seen.ts)


def _blamed(run: tuple[Step, ...], seen: Observation) -> dict[str, Step]:
    """Each signature that is this detector's business, with its step. Findings are the other detector's."""
    found = [full.partition(" ")[0] for full in seen.signatures]
    mine = [signature for signature in found if advice.split(signature)[0].kind not in (advice.LINT, advice.TYPES)]
    if len(mine) > 1 and TESTS_FAILED in mine:
        mine.remove(TESTS_FAILED)
    working = [step for step in run if step.role not in ("look", "edit")]
    if not found and len(working) == 1 and working[0] is run[-1] and working[0].tool not in _AD_HOC:
        return {f"exit:{working[0].form}": working[0]}
    return {signature: step for signature in mine if (step := culprit(run, signature))}


def _after_failure(memory: Json, signature: str, step: Step, ts: str) -> None:
    failures = memory["open"]
    before = failures.get(signature)
    if before and (before["edits"] or before["commands"]) and before["form"] == step.form:
        _conclude(memory, signature, before, "", "")
    if before or len(failures) < _MOST_OPEN:
        call = {"form": step.form, "tool": step.tool, "words": step.words[1:9], "options": _options(step)}
        since: Json = {"ts": before["ts"] if before else ts, "age": 0, "edits": [], "commands": [], "setup": []}
        failures[signature] = call | since


def _after_pass(memory: Json, step: Step, proven: bool) -> None:
    for signature, failure in list(memory["open"].items()):
        kind = advice.split(signature)[0].kind
        of_setup = kind == advice.SETUP or signature in _NOT_INSTALLED
        # `ruff format` after `ruff format --check` is the fix, not the retry.
        rewrites = signature.startswith("format:") and step.role == "format" and not _only_checks(step)
        same = step.form == failure["form"] and not rewrites
        changed = "" if rewrites or (failure["edits"] and not of_setup) else _changed_form(failure, step, of_setup)
        compiles = kind == advice.COMPILE and step.role in ("build", "lint", "test") and failure["edits"]
        if proven and changed:
            _conclude(memory, signature, memory["open"].pop(signature), "form", changed)
        elif proven and (same or compiles):
            del memory["open"][signature]
            commands = failure["setup"] if failure["edits"] else failure["setup"] or failure["commands"]
            if commands and (of_setup or not failure["edits"]):
                _conclude(memory, signature, failure, "command", " and ".join(f"`{form}`" for form in commands))
            elif failure["edits"]:
                _conclude(memory, signature, failure, "edit", after_edits(failure["edits"]))
        elif step.role == "edit" and step.tool in ("sed", "perl", "git"):
            _remember(failure["edits"], "a file")
        elif step.role == "setup" or rewrites:
            _remember(failure["setup"], step.form)
            _remember(failure["commands"], step.form)
        elif not same and step.role not in set(CHECKS) - {"build"} and step.tool not in _AD_HOC:
            _remember(failure["commands"], step.form)


def _only_checks(step: Step) -> bool:
    return "check" in step.form or any(option in ("--check", "-c", "-l", "--diff") for option in step.options)


def _changed_form(failure: Json, step: Step, of_setup: bool) -> str:
    """How a step that does the failed one's job differs from it; empty if it is the same, or another job."""
    if failure["age"] >= _PATIENCE_FOR_FORM or failure["setup"]:
        return ""
    if step.form == failure["form"]:
        added = [f"with `{option}`" for option in _options(step) if option not in failure["options"]]
        dropped = [f"without `{option}`" for option in failure["options"] if option not in _options(step)]
        changes = (added + dropped) if of_setup else added
        return f"as `{step.form}` {' and '.join(changes[:2])}" if changes else ""
    same_words = bool(failure["words"]) and step.words[-len(failure["words"]) :] == failure["words"]
    same_tool = step.tool == failure["tool"] and step.form.split()[-1] == failure["form"].split()[-1]
    same_family = step.words[0].startswith(failure["form"]) and " " not in failure["form"]
    return f"as `{step.form}`" if same_tool or (of_setup and (same_words or same_family)) else ""


def _options(step: Step) -> list[str]:
    shown = (_SHOWN_OPTION.match(option) for option in step.options if not _IDLE_OPTIONS.fullmatch(option))
    return [match[0] for match in shown if match][:12]


def _remember(names: list[str], name: str) -> None:
    if name not in names and len(names) < _MOST_NAMES:
        names.append(name)


def _conclude(memory: Json, signature: str, failure: Json, how: str, fix: str) -> None:
    """A session's first recovery stands. With no `how`, what was tried did not work."""
    closed = memory.setdefault("closed", {})
    if not closed.get(signature, {}).get("how") and (signature in closed or len(closed) < _MOST_CLOSED):
        closed[signature] = {key: failure[key] for key in ("ts", "form", "tool")} | {"how": how, "fix": fix}


def lessons(memory: Json) -> Iterator[Lesson]:
    for signature, case in memory.get("closed", {}).items():
        family, token = advice.split(signature)
        label, form, how = advice.label(signature), case["form"], case["how"]
        passed = f"passed {case['fix']}" if how == "form" else f"passed after {case['fix']}"
        by_command = how in ("form", "command")
        about_code = family.kind in (advice.COMPILE, advice.RUNTIME) and not by_command
        routine = family.kind == advice.ROUTINE
        pattern = f"`{form}` fails." if routine else f"`{form}` fails with `{label}`."
        portable = "/" not in form + case["fix"] and by_command and not routine
        # That tests fail and edits fix them is no news: with no triggers, it is counted but never told or exported.
        triggers = (signature, *(family.files if family.kind == advice.COMPILE else ()))
        yield Lesson(
            name=slug(family.prefix, token),
            type="error_recovery",
            ts=case["ts"],
            confirms=bool(how),
            pattern=pattern,
            application=f"It has {passed}." if by_command else advice.advice(signature),
            note=f"`{form}` failed, then {passed}" if how else f"`{form}` failed again after a fix was tried",
            group=family.group if about_code else advice.FAMILIES["missing"].group if by_command else "",
            label=f"`{label}`" if about_code else "",
            tools=tuple(dict.fromkeys(filter(None, (case["tool"], family.tool)))),
            files=family.files,
            triggers=() if routine and not by_command else triggers,
            shared_pattern=f"{family.source} fails with `{label}`." if about_code else pattern if portable else "",
            shared_tools=(family.tool if about_code else case["tool"],),
        )


DETECTOR = Detector(see, lessons, moments=lambda memory: ())
