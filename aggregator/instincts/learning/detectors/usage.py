"""The command that is chosen for a job, the order of checks, and searching before editing."""

import re
from collections.abc import Iterator
from itertools import pairwise

from msgspec import Struct

from aggregator.instincts.capture import naming
from aggregator.instincts.learning import policy, showing
from aggregator.instincts.learning.detectors import Count, Tally, remember, tally, times
from aggregator.instincts.learning.outcomes import outcomes
from aggregator.instincts.learning.runs import Run, moment, rewrites_code
from aggregator.instincts.model import Command, Kind, Lesson, Observation, Routine, Searching, slug

_SEARCHERS = ("grep", "rg", "ag", "find", "fd", "Select-String")
_GENERATING = ("generate", "gen", "codegen", "tidy")
# An option like these chooses the tests of the moment.
_SELECTING = re.compile(r"-+D?(?:tests?|testsuite|suite|spec|filter|name|tag|shard|.*pattern)", re.IGNORECASE)
_JOINT = " > "
_MOST_FILES, _MOST_COMMANDS = 200, 40


class _Check(Struct):
    role: str
    job: str
    form: str
    # Whether it is the project's own way. A bare `pytest` or `go test` is what any agent would type.
    own: bool
    # The command with the options that each of its passes had; None until one passes.
    told: Command | None = None
    options: dict[str, list[str]] = {}
    arguments: str = ""
    # The words of its last failure that the code may have caused.
    failed: list[str] = []
    # The form that failed for what it lacked, and not for the state of the code.
    refused: str = ""


class Usage(Struct):
    # Each by its folder and name.
    checks: dict[str, _Check] = {}
    runs: Tally = {}
    orders: Tally = {}
    # The last different checks since an edit.
    recent: list[str] = []
    searched: bool = False
    edited: list[str] = []
    openings: Tally = {}

    def see(self, seen: Observation) -> None:
        if seen.event == "search":
            self.searched = True
        elif seen.event == "edit":
            self.recent = []
            if not seen.created and seen.file not in self.edited and len(self.edited) < _MOST_FILES:
                remember(self.edited, seen.file, _MOST_FILES)
                tally(self.openings, "searched" if self.searched else "direct", seen.ts)
                self.searched = False
        elif seen.event == "bash":
            self._see_command(seen)

    def _see_command(self, seen: Observation) -> None:
        ended = outcomes(seen)
        failed = [run for suspects in list(ended.suspects.values())[:1] for run in suspects[:1]]
        for run in dict.fromkeys([*ended.reached, *failed]):
            if run.step.program in _SEARCHERS and not run.step.piped:
                self.searched = True
            elif run.is_check or run.step.name[-1] in _GENERATING:
                self._ran(run, run in ended.passed, seen.ts)
        for cause, suspects in ended.suspects.items() if seen.outcome != "ok" else ():
            if suspects and (check := self.checks.get(_key(suspects[0]))):
                if not cause.is_named or cause.kind not in (Kind.START, Kind.SETUP):
                    check.failed = suspects[0].step.typed
                if cause.kind in (Kind.START, Kind.SETUP):
                    check.refused = showing.whole(suspects[0])

    def _ran(self, run: Run, passed: bool, ts: str) -> None:
        key = _key(run)
        if not key or (key not in self.checks and len(self.checks) >= _MOST_COMMANDS):
            return
        check = self.checks.setdefault(key, _Check(run.step.role, _job(run), run.step.form, _is_own(key, run)))
        if passed:
            _note_a_pass(check, run)
        if self.recent[-1:] != [key]:
            tally(self.runs, key, ts)
            self.recent = [*self.recent[-2:], key]
            for order in dict.fromkeys([tuple(self.recent[-2:]), tuple(self.recent)]):
                if len({self.checks[each].role for each in order}) == len(order) > 1:
                    tally(self.orders, _JOINT.join(order), ts)

    def _in_doubt(self) -> set[str]:
        """The jobs in which a check failed and was given up. What passed in its place may only have run less."""
        given_up = {check.role for check in self.checks.values() if check.failed and not check.told}
        return given_up & {check.role for check in self.checks.values() if check.told}

    def moments(self) -> Iterator[str]:
        for key, check in self.checks.items():
            if check.role not in self._in_doubt():
                yield from (moment("ran", key), f"job {check.role}")
        if self.openings:
            yield "edit"

    def lessons(self) -> Iterator[Lesson]:
        in_doubt = self._in_doubt()
        told = {key: check.told for key, check in self.checks.items() if check.told and check.role not in in_doubt}
        for key, command in told.items():
            check, count = self.checks[key], self.runs[key]
            with_rivals = sum(times(self.runs, other) for other, each in self.checks.items() if each.role == check.role)
            if check.job and check.own and 3 * count.times >= with_rivals:
                yield Routine(
                    name=slug("use", key),
                    ts=count.ts,
                    times=count.times,
                    commands=(command,),
                    job=check.job,
                    tools=(check.form,),
                    moments=(f"job {check.role}",),
                )
        for order, count in self.orders.items():
            keys = order.split(_JOINT)
            if told.keys() >= set(keys) and all(self._is_usual(*pair) for pair in pairwise(keys)):
                pairs = [slug("order", "-then-".join(pair)) for pair in pairwise(keys) if len(keys) > 2]
                yield Routine(
                    name=slug("order", "-then-".join(keys)),
                    ts=count.ts,
                    times=count.times,
                    commands=tuple(told[key] for key in keys),
                    tools=tuple(dict.fromkeys(self.checks[key].form for key in keys)),
                    moments=(moment("ran", keys[0]), moment("ran", keys[1])),
                    covers=(*(slug("use", key) for key in keys), *pairs),
                )
        searched = self.openings.get("searched", Count())
        if searched.times > times(self.openings, "direct"):
            name = "search-before-editing"
            yield Searching(name=name, ts=searched.ts, times=searched.times, tools=("search",), moments=("edit",))

    def _is_usual(self, first: str, second: str) -> bool:
        """Whether the two mostly ran together, and this way round."""
        count, reverse = (times(self.orders, _JOINT.join(pair)) for pair in ((first, second), (second, first)))
        return count > reverse and 2 * count >= min(times(self.runs, first), times(self.runs, second))


def _key(run: Run) -> str:
    name, folder = showing.opening(run), showing.folder_of(run)
    if not name or folder is None:
        return ""
    return f"cd {folder} && {name}" if folder else name


def _job(run: Run) -> str:
    if naming.is_any_check(run.step.name):
        return "check"
    if run.step.role == naming.FORMAT and not rewrites_code(run):
        return "format check"
    return run.step.role if run.is_check else ""


def _is_own(key: str, run: Run) -> bool:
    name = run.step.name
    if key != " ".join(name) or "/" in key:
        return True
    return len(name) > 1 and name[0] not in ("go", "cargo") and not naming.role_of(name[:1], [])


def _note_a_pass(check: _Check, run: Run) -> None:
    """Keep what is part of how the check is run, and not of what it was run on that time."""
    options = {
        name: words
        for name, words in run.options.items()
        if len(words) <= 2 and "/" not in "".join(words) and not _SELECTING.fullmatch(name)
        if not check.told or check.options.get(name) == words
    }
    # Some checks need a setting such as `PROFILE=dev`, or a name for the whole project such as `./...`.
    lasting = [word for word in run.arguments if ("=" in word or not word.strip("./")) and word[:1] != "-"]
    arguments = showing.shown(lasting) or check.arguments
    line = f"{showing.opening(run, options) or showing.opening(run)} {arguments}".rstrip()
    lasting += [word for words in options.values() for word in words]
    gone = [word for word in check.failed if word.startswith("-") and word not in run.step.typed]
    if check.failed and (any(map(policy.is_safeguard, gone)) or not set(lasting).issubset(check.failed)):
        return  # what changed may be why it passed, and is then a fix
    if line == check.refused:
        if showing.whole(run) != line:
            return  # it passed with something that this leaves out
        check.refused = ""
    check.options, check.arguments, check.told = options, arguments, Command(line, run.folder)
