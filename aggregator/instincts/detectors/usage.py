"""`tool_usage`: the command that is chosen for a job, the order of checks, and searching before editing."""

from collections.abc import Iterator
from itertools import pairwise

from aggregator.instincts.capture.shell import CHECKS, Step, steps
from aggregator.instincts.model import Detector, Json, Lesson, Observation, counted, slug, tally

GROUP = "How checks are run"
_JOBS = {
    "format": "Formatting",
    "lint": "Linting",
    "typecheck": "Type checking",
    "build": "Building",
    "test": "Testing",
}
_SEARCHERS = ("grep", "rg", "ag", "find", "fd", "Select-String")
_JOINT = " > "
_MOST_FILES = 200


def see(memory: Json, seen: Observation) -> None:
    if not memory:
        memory.update(runs={}, about={}, orders={}, recent=[], searched=False, edited=[], openings={})
    if seen.event == "search":
        memory["searched"] = True
    elif seen.event == "edit":
        memory["recent"] = []
        if not seen.created and seen.file not in memory["edited"] and len(memory["edited"]) < _MOST_FILES:
            memory["edited"].append(seen.file)
            tally(memory["openings"], "searched" if memory["searched"] else "direct", seen.ts)
            memory["searched"] = False
    elif seen.event == "bash" and seen.outcome in ("ok", "fail", "unknown"):
        if any(signature.startswith(("missing:", "option:")) for signature in seen.signatures):
            return
        for step in steps(seen.cmd):
            memory["searched"] |= step.tool in _SEARCHERS
            if step.role in CHECKS or (step.role == "setup" and step.tool in ("go", "make", "just", "task", "mise")):
                _ran(memory, step, seen.ts)


def _ran(memory: Json, step: Step, ts: str) -> None:
    """`recent` holds the last different checks since an edit."""
    recent = memory["recent"]
    if recent[-1:] == [step.form]:
        return
    tally(memory["runs"], step.form, ts, most=40)
    if step.form not in memory["runs"]:
        return
    memory["about"][step.form] = {"role": step.role, "tool": step.tool, "wrapped": step.wrapped}
    recent[:] = [*recent[-2:], step.form]
    for order in {tuple(recent[-2:]), tuple(recent)}:
        if len({memory["about"][form]["role"] for form in order}) == len(order) > 1:
            tally(memory["orders"], _JOINT.join(order), ts)


def moments(memory: Json) -> Iterator[str]:
    for form, about in memory.get("about", {}).items():
        yield from (f"ran {form}", f"job {about['role']}")
    if memory.get("openings"):
        yield "edit"


def lessons(memory: Json) -> Iterator[Lesson]:
    if memory:
        yield from _choices(memory)
        yield from _orders(memory)
        yield from _searching(memory["openings"])


def _choices(memory: Json) -> Iterator[Lesson]:
    """A bare `pytest` is what any agent would type. `uv run pytest` or `make test` is this project's way."""
    runs, about = memory["runs"], memory["about"]
    for form, (ts, count) in runs.items():
        role = about[form]["role"]
        rivals = sum(runs[other][1] for other in runs if about[other]["role"] == role)
        if role in _JOBS and about[form]["wrapped"] and 3 * count >= rivals:
            pattern = f"{_JOBS[role]} is done with `{form}`."
            yield _habit(memory, slug("use", form), ts, pattern, count, [form], moments=(f"job {role}",))


def _orders(memory: Json) -> Iterator[Lesson]:
    runs, orders = memory["runs"], memory["orders"]

    def holds(pair: tuple[str, str]) -> bool:
        count, against = (orders.get(_JOINT.join(order), ["", 0])[1] for order in (pair, pair[::-1]))
        return bool(count > against and 2 * count >= min(runs[form][1] for form in pair))

    for key, (ts, count) in orders.items():
        forms = key.split(_JOINT)
        if all(map(holds, pairwise(forms))):
            pattern = f"Checks run in this order: {', then '.join(f'`{form}`' for form in forms)}."
            parts = [_order_name(list(pair)) for pair in pairwise(forms) if len(forms) > 2]
            covers = (*parts, *(slug("use", form) for form in forms))
            due = tuple(f"ran {form}" for form in forms[:2])
            yield _habit(memory, _order_name(forms), ts, pattern, count, forms, due, covers)


def _order_name(forms: list[str]) -> str:
    return slug("order", "-then-".join(forms))


def _habit(
    memory: Json,
    name: str,
    ts: str,
    pattern: str,
    count: int,
    forms: list[str],
    moments: tuple[str, ...],
    covers: tuple[str, ...] = (),
) -> Lesson:
    tools = tuple(dict.fromkeys(memory["about"][form]["tool"] for form in forms))
    return Lesson(
        name=name,
        type="tool_usage",
        ts=ts,
        pattern=pattern,
        application=f"A change is checked with {', then '.join(f'`{form}`' for form in forms)}.",
        note=f"done so {counted(count, 'time')}",
        group=GROUP,
        tools=tools,
        moments=moments,
        covers=covers,
        shared_pattern="" if "/" in "".join(forms) else pattern,
        shared_tools=tuple(forms),
    )


def _searching(openings: Json) -> Iterator[Lesson]:
    ts, searched = openings.get("searched", ["", 0])
    direct = openings.get("direct", ["", 0])[1]
    if searched > direct:
        yield Lesson(
            name="search-before-editing",
            type="tool_usage",
            ts=ts,
            pattern="The code is searched (Grep, Glob) before a file is first edited.",
            application="A search for other uses of what will change comes before the edit.",
            note=f"searched before {searched} of {counted(searched + direct, 'file')}",
            tools=("search",),
            moments=("edit",),
        )


DETECTOR = Detector(see, lessons, moments)
