"""Calls that never ran: the shell, a tool, the settings or a hook refused them."""

from collections.abc import Iterable, Iterator

from msgspec import Struct
from msgspec.structs import replace

from aggregator.instincts.capture import naming
from aggregator.instincts.capture.hints import trigger
from aggregator.instincts.capture.tokens import is_token
from aggregator.instincts.learning import difference, showing
from aggregator.instincts.learning.detectors import remember
from aggregator.instincts.learning.outcomes import outcomes
from aggregator.instincts.learning.runs import Run, runs
from aggregator.instincts.model import Cause, Command, Failure, Kind, Lesson, Observation, Use

_MOST_REFUSALS, _MOST_ITEMS, _MOST_FORMS, _MOST_WORDS = 20, 3, 200, 4
_NEVER_DENIED = ("echo", "printf", "true")
_OF_THE_MACHINE = ("shell:no-matches", "shell:equals", "shell:read-only")


class _Denial(Struct):
    cause: Cause
    ts: str
    cmd: str
    fix: Use | None = None


class Refusals(Struct):
    refused: dict[str, Failure] = {}
    denials: list[_Denial] = []
    allowed: list[str] = []

    def see(self, seen: Observation) -> None:
        for cause in map(Cause.of, seen.signatures):
            if cause.family == "denied" and seen.cmd and cause.token != "sleep":
                remember(self.denials, _Denial(cause, seen.ts, seen.cmd), _MOST_REFUSALS)
            elif cause.kind == Kind.REFUSAL:
                for refusal in _refusals(cause, seen):
                    self._record(refusal)
        for run in outcomes(seen).passed if seen.event == "bash" else ():
            remember(self.allowed, _rule_for(run), _MOST_FORMS)
            for denial in self.denials:
                denial.fix = denial.fix or _launched_instead(denial.cmd, run)

    def _record(self, new: Failure) -> None:
        if new.name in self.refused or len(self.refused) < _MOST_REFUSALS:
            old = self.refused.get(new.name, new)
            paths, details = (tuple(dict.fromkeys(each)) for each in (old.paths + new.paths, old.details + new.details))
            self.refused[new.name] = replace(old, paths=paths[:_MOST_ITEMS], details=details[:_MOST_ITEMS])

    def lessons(self) -> Iterator[Lesson]:
        yield from self.refused.values()
        for denial in reversed(self.denials):
            if run := _denied_run(denial.cmd, self.allowed):
                yield _denied_command(denial, run)

    def moments(self) -> Iterable[str]:
        return ()


def _refusals(cause: Cause, seen: Observation) -> Iterator[Failure]:
    refusal = Failure(name=cause.name(), ts=seen.ts, cause=cause, triggers=(cause.signature,))
    name, top = seen.file.rpartition("/")[2], seen.file.partition("/")[0]
    if cause.family in ("parameter", "required", "mistyped"):
        yield replace(refusal, name=cause.name(cause.detail), triggers=(f"{cause.signature} {cause.detail}",))
    elif cause.family == "shell":
        details = (cause.detail,) if cause.detail else ()
        yield replace(refusal, details=details, of_machine=cause.signature in _OF_THE_MACHINE)
    elif cause.family == "file" or cause.token == "sleep":
        yield replace(refusal, paths=(name,) if cause.token == "too-large" and is_token(name) else ())
    elif seen.file:
        # A rule may be about one place, or about what is written anywhere.
        what = "write" if seen.event == "write" else "read"
        anywhere = replace(refusal, name=cause.name(what), details=(what,), triggers=(trigger(cause.signature, "*"),))
        yield anywhere
        if top and is_token(top):
            path = seen.file if all(map(is_token, seen.file.split("/"))) else f"{top}/"
            triggers = (trigger(cause.signature, top),)
            yield replace(
                anywhere, name=cause.name(what, top), paths=(path,), triggers=triggers, covers=(anywhere.name,)
            )


def _rule_for(run: Run) -> str:
    """The words by which settings usually deny a command: the program, and its first subcommand."""
    return " ".join(word for word in run.step.form.split()[:2] if word != "-m").strip()


def _launched_instead(command: str, passed: Run) -> Use | None:
    """The same job in the project's own environment."""
    told = showing.shown(passed.step.typed[: passed.step.end])
    for denied in runs(command) if told and "run" in passed.step.name[1:-1] else ():
        if denied.step.works and "run" not in denied.step.name and difference.is_same_job(denied, passed):
            form, line = denied.step.form, Command(told)
            moment = passed.name_moment()
            return Use(
                key=passed.step.program, command=line, failed=Command(form), passed=line, named=form, works=moment
            )
    return None


def _denied_run(command: str, allowed: list[str]) -> Run | None:
    """A call is denied whole. Its step is known where all the others have run in this session, or only look."""
    every = [run for run in runs(command) if run.step.program not in _NEVER_DENIED]
    never_ran = [run for run in every if _rule_for(run) not in allowed]
    for suspects in (every, never_ran, [run for run in never_ran if run.step.role != naming.LOOK]):
        if len(set(map(_rule_for, suspects))) == 1:
            return suspects[0]
    return None


def _denied_command(denial: _Denial, run: Run) -> Failure:
    starts = (showing.shown(run.step.typed[:length]) for length in range(_MOST_WORDS, 0, -1))
    return Failure(
        name=denial.cause.name(_rule_for(run)),
        ts=denial.ts,
        cause=denial.cause,
        commands=(next(filter(None, starts), run.step.form),),
        tools=(run.job[0],),
        triggers=(trigger(denial.cause.signature, run.step.program),),
        moments=(run.program_moment(), run.name_moment(), *map(run.name_moment, list(run.options)[:1])),
        fixes=(denial.fix,) if denial.fix else (),
    )
