"""Which step of a compound command a signature is about."""

from collections.abc import Sequence

from aggregator.instincts import advice
from aggregator.instincts.capture.shell import CHECKS, Step, is_token

_LIKELY_ROLES = {
    advice.LINT: ("lint", "typecheck", *CHECKS),
    advice.TYPES: ("typecheck", "build", *CHECKS),
    advice.COMPILE: ("build", "typecheck", "lint", "test"),
    advice.SETUP: ("format", "lint", "build", "test"),
}


def culprit(run: Sequence[Step], signature: str) -> Step | None:
    family, token = advice.split(signature)
    named = [step for step in run if step.form]
    if signature.startswith("missing:"):
        exact = [step for step in named if token in step.words[0].split("/")]
    elif signature.startswith("option:"):
        exact = [step for step in named if any(option.partition("=")[0] == token for option in step.options)]
    else:
        exact = [step for step in named if family.kind == advice.LINT and step.tool == family.tool != "cargo"]
    likely = [step for role in _LIKELY_ROLES.get(family.kind, ("test",)) for step in named if step.role == role]
    return next(iter(exact or likely or [step for step in reversed(named) if step.role not in ("look", "edit")]), None)


def file_name(file: str) -> str:
    name = file.rpartition("/")[2]
    return name if is_token(name) else "a file"


def after_edits(names: Sequence[str]) -> str:
    return f"an edit to {names[0]}" if len(names) == 1 else f"edits to {', '.join(names)}"
