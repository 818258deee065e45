"""`tool_usage`: the command that is chosen for a job, the order of checks, and searching before editing."""

from collections.abc import Iterator
from itertools import pairwise

from aggregator.instincts.capture import naming
from aggregator.instincts.learning import causes, preparation, safety, showing
from aggregator.instincts.learning.model import Detector, Json, Lesson, Observation, counted, slug, tally
from aggregator.instincts.learning.outcomes import Outcomes, outcomes
from aggregator.instincts.learning.runs import ELSEWHERE, Run

GROUP = "How checks are run"
_JOBS = {
    naming.FORMAT: "Formatting",
    naming.LINT: "Linting",
    naming.TYPECHECK: "Type checking",
    naming.BUILD: "Building",
    naming.TEST: "Testing",
}
_SEARCHERS = ("grep", "rg", "ag", "find", "fd", "Select-String")
_GENERATING = ("generate", "gen", "codegen", "tidy")
_JOINT = " > "
_MOST_FILES, _MOST_COMMANDS = 200, 40


def see(memory: Json, seen: Observation) -> None:
    if not memory:
        memory.update(runs={}, about={}, orders={}, recent=[], searched=False, edited=[], openings={})
    if seen.event == "search":
        memory["searched"] = True
    elif seen.event == "edit":
        _see_edit(memory, seen)
    elif seen.event == "bash":
        ended = outcomes(seen)
        for run in [*ended.reached, *_failed(ended)]:
            if run.step.program in _SEARCHERS and not run.step.piped:
                memory["searched"] = True
            elif run.step.role in _JOBS or run.step.name[-1] in _GENERATING:
                _ran(memory, run, run in ended.passed, seen.ts)
        _note_refused(memory["about"], ended)


def _see_edit(memory: Json, seen: Observation) -> None:
    memory["recent"] = []
    if not seen.created and seen.file not in memory["edited"] and len(memory["edited"]) < _MOST_FILES:
        memory["edited"].append(seen.file)
        tally(memory["openings"], "searched" if memory["searched"] else "direct", seen.ts)
        memory["searched"] = False


def _failed(ended: Outcomes) -> list[Run]:
    """The step that failed, if one did. A command that never passes in a session counts against its habit."""
    for suspects in ended.suspects.values():
        return [run for run in suspects[:1] if run not in ended.reached]
    return []


def _note_refused(about: Json, ended: Outcomes) -> None:
    """Remember the forms that failed for what they lacked, and not for the state of the code."""
    for signature, suspects in ended.suspects.items():
        if suspects and causes.kind_of(signature) in (causes.START, causes.SETUP):
            command = showing.command(suspects[0])
            if command in about:
                about[command]["refused"] = showing.whole_command(suspects[0])


def _ran(memory: Json, run: Run, passed: bool, ts: str) -> None:
    """`recent` holds the last different checks since an edit."""
    command, recent = showing.command(run), memory["recent"]
    if not command or run.folder == ELSEWHERE or safety.is_unsafe(command.split()) or safety.is_unsafe_here(run.step):
        return
    if command not in memory["runs"] and len(memory["runs"]) >= _MOST_COMMANDS:
        return
    _describe(memory["about"], command, run, passed)
    if recent[-1:] == [command]:
        return
    tally(memory["runs"], command, ts)
    recent[:] = [*recent[-2:], command]
    for order in {tuple(recent[-2:]), tuple(recent)}:
        if len({memory["about"][each]["role"] for each in order}) == len(order) > 1:
            tally(memory["orders"], _JOINT.join(order), ts)


def _describe(about: Json, command: str, run: Run, passed: bool) -> None:
    """`told` is the command with the options that each of its passes had, and is empty until one passes."""
    if command not in about:
        own = _is_the_projects_own(command, run)
        about[command] = {"role": run.step.role, "form": run.step.form, "own": own, "told": "", "job": _job(run)}
    known = about[command]
    if not passed or any(map(_may_not_be_advised, run.options.values())):
        return
    options = {name: words for name, words in run.options.items() if _is_lasting(words, run)}
    if known["told"]:
        options = {name: words for name, words in options.items() if known["options"].get(name) == words}
    arguments = _lasting_arguments(run) or known.get("arguments", "")
    told = f"{showing.command(run, options) or command} {arguments}".rstrip()
    if told == known.get("refused"):
        if showing.whole_command(run) != told:
            return  # it passed with something that `told` leaves out
        del known["refused"]
    known |= {"options": options, "arguments": arguments, "told": told}


def _lasting_arguments(run: Run) -> str:
    """Those that some checks need: a setting such as `PROFILE=dev`, or a name for the whole project such as `./...`."""
    words = [word for word in run.arguments if "=" in word or not word.strip("./")]
    words = [word for word in words if not word.startswith("-")]
    if safety.is_unsafe(words):
        return ""
    return showing.shown(words)


def _job(run: Run) -> str:
    if naming.is_any_check(run.step.name):
        return "Checking"
    if run.step.role == naming.FORMAT and not preparation.rewrites_code(run):
        return "Checking the format"
    return _JOBS.get(run.step.role, "")


def _may_not_be_advised(words: list[str]) -> bool:
    """Whether an option loosens the whole check, which is then not known to pass without it."""
    return safety.turns_a_check_off(words) or (safety.is_unsafe(words[:1]) and "/" not in "".join(words))


def _is_lasting(words: list[str], run: Run) -> bool:
    """Whether an option is part of how the check is run, and not of what it was run on that time."""
    if run.step.role == naming.TEST and safety.selects_tests(words):
        return False
    return not safety.is_unsafe(words) and len(words) <= 2 and "/" not in "".join(words)


def _is_the_projects_own(command: str, run: Run) -> bool:
    """A bare `pytest` or `go test` is what any agent would type. `uv run pytest` or `make test` is not."""
    name = run.step.name
    if command != " ".join(name) or "/" in command:
        return True
    return len(name) > 1 and name[0] not in ("go", "cargo") and not naming.role_of(name[:1], [])


def moments(memory: Json) -> Iterator[str]:
    for command, about in memory.get("about", {}).items():
        yield from (f"ran {command}", f"job {about['role']}")
    if memory.get("openings"):
        yield "edit"


def lessons(memory: Json) -> Iterator[Lesson]:
    if memory:
        yield from _choices(memory)
        yield from _orders(memory)
        yield from _searching(memory["openings"])


def _choices(memory: Json) -> Iterator[Lesson]:
    runs, about = memory["runs"], memory["about"]
    for command, (ts, count) in runs.items():
        role, told = about[command]["role"], about[command]["told"]
        with_rivals = sum(runs[other][1] for other in runs if about[other]["role"] == role)
        if role in _JOBS and told and about[command]["own"] and 3 * count >= with_rivals:
            job = about[command].get("job", _JOBS[role])
            habit = _habit(memory, slug("use", command), f"{job} is done with", [command], (ts, count))
            yield habit._replace(moments=(f"job {role}",))


def _orders(memory: Json) -> Iterator[Lesson]:
    for key, (ts, count) in memory["orders"].items():
        commands = key.split(_JOINT)
        if all(_is_usual_order(memory, pair) for pair in pairwise(commands)):
            covers = [slug("use", command) for command in commands]
            if len(commands) > 2:
                covers += map(_order_name, pairwise(commands))
            habit = _habit(memory, _order_name(tuple(commands)), "Checks run in this order:", commands, (ts, count))
            yield habit._replace(moments=(f"ran {commands[0]}", f"ran {commands[1]}"), covers=tuple(covers))


def _is_usual_order(memory: Json, pair: tuple[str, str]) -> bool:
    """Whether both passed, and mostly ran together and this way round."""
    count = memory["orders"].get(_JOINT.join(pair), ["", 0])[1]
    reverse = memory["orders"].get(_JOINT.join(reversed(pair)), ["", 0])[1]
    fewest_runs = min(memory["runs"][command][1] for command in pair)
    return all(memory["about"][command]["told"] for command in pair) and count > reverse and 2 * count >= fewest_runs


def _order_name(commands: tuple[str, ...]) -> str:
    return slug("order", "-then-".join(commands))


def _habit(memory: Json, name: str, opening: str, commands: list[str], seen: tuple[str, int]) -> Lesson:
    about = [memory["about"][command] for command in commands]
    told = ", then ".join(f"`{each['told']}`" for each in about)
    forms = tuple(dict.fromkeys(each["form"] for each in about))
    return Lesson(
        name=name,
        type="tool_usage",
        ts=seen[0],
        pattern=f"{opening} {told}.",
        application=f"A change is checked with {told}.",
        note=f"done so {counted(seen[1], 'time')}",
        group=GROUP,
        tools=forms,
    )


def _searching(openings: Json) -> Iterator[Lesson]:
    ts, searched = openings.get("searched", ["", 0])
    direct = openings.get("direct", ["", 0])[1]
    if searched > direct:
        yield Lesson(
            name="search-before-editing",
            type="tool_usage",
            ts=ts,
            pattern="The code is searched before a file is first edited.",
            application="A search for other uses of what will change comes before the edit.",
            note=f"searched before {searched} of {counted(searched + direct, 'file')}",
            tools=("search",),
            moments=("edit",),
        )


DETECTOR = Detector(see, lessons, moments)
