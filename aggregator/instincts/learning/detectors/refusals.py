"""`error_recovery` for calls that never ran: the shell, a file tool, the settings or a hook refused them."""

from collections.abc import Iterator

from aggregator.instincts.capture import naming
from aggregator.instincts.capture.hints import trigger
from aggregator.instincts.capture.tokens import is_token
from aggregator.instincts.learning import causes, difference, safety, showing
from aggregator.instincts.learning.model import RECOVERY, Detector, Fix, Json, Lesson, Observation, remember, slug
from aggregator.instincts.learning.outcomes import outcomes
from aggregator.instincts.learning.runs import Run, runs

_MOST_DENIALS, _MOST_FILES, _MOST_FORMS, _MOST_WORDS = 20, 3, 200, 4
_NEVER_DENIED = ("echo", "printf", "true")
_OF_THE_MACHINE = ("shell:no-matches", "shell:equals", "shell:read-only")


def see(memory: Json, seen: Observation) -> None:
    if not memory:
        memory.update(refused={}, denials=[], allowed=[])
    for signature in seen.signatures:
        if signature.startswith(("file:", "shell:", "denied:sleep")):
            _refused(memory, signature, seen)
        elif signature.startswith("denied:") and len(memory["denials"]) < _MOST_DENIALS:
            denial = {"cause": signature, "ts": seen.ts, "cmd": seen.cmd, "file": _file_name(seen), "fix": None}
            memory["denials"].append(denial)
    if seen.event == "bash":
        for run in outcomes(seen).passed:
            remember(memory["allowed"], _rule_for(run), _MOST_FORMS)
            for denial in memory["denials"]:
                denial["fix"] = denial["fix"] or _launched_instead(denial, run)


def _file_name(seen: Observation) -> str:
    name = seen.file.rpartition("/")[2]
    return name if is_token(name) else ""


def _refused(memory: Json, signature: str, seen: Observation) -> None:
    refusal = memory["refused"].setdefault(signature, {"ts": seen.ts, "files": []})
    if signature == "file:too-large" and _file_name(seen):
        remember(refusal["files"], _file_name(seen), _MOST_FILES)


def _rule_for(run: Run) -> str:
    """The words by which settings usually deny a command: the program, and its first subcommand."""
    return " ".join(word for word in run.step.form.split()[:2] if word != "-m").strip()


def _launched_instead(denial: Json, passed: Run) -> Fix | None:
    """The same job in the project's own environment. Any other way round a denial is not ours to teach."""
    if "run" not in passed.step.name[1:-1] or safety.is_unsafe_step(passed.step):
        return None
    for denied in runs(denial["cmd"]):
        told = showing.shown(passed.step.typed[: passed.step.end])
        if told and denied.step.works and "run" not in denied.step.name and difference.is_same_job(denied, passed):
            return Fix(passed.step.program, f"use `{told}`", failed=denied.step.form, works=passed.name_moment())
    return None


def _denied_run(command: str, allowed: list[str]) -> Run | None:
    """A call is denied whole. Its step is known where all the others have run in this session, or only look."""
    suspects = [run for run in runs(command) if run.step.program not in _NEVER_DENIED]
    if not _are_one_command(suspects):
        suspects = [run for run in suspects if _rule_for(run) not in allowed]
    if not _are_one_command(suspects):
        suspects = [run for run in suspects if run.step.role != naming.LOOK]
    return suspects[0] if _are_one_command(suspects) else None


def _are_one_command(suspects: list[Run]) -> bool:
    return len(set(map(_rule_for, suspects))) == 1


def lessons(memory: Json) -> Iterator[Lesson]:
    for cause, refusal in memory.get("refused", {}).items():
        name = slug(causes.family_of(cause).prefix, causes.token_of(cause))
        lesson = _lesson(name, cause, refusal["ts"], "")
        yield lesson._replace(details=tuple(refusal["files"]), of_machine=cause in _OF_THE_MACHINE)
    for denial in reversed(memory.get("denials", [])):
        run = _denied_run(denial["cmd"], memory["allowed"])
        if run:
            yield _denied_command(denial, run)
        elif denial["file"] and denial["cause"] == "denied:settings":
            yield _lesson(slug("denied-file", denial["file"]), denial["cause"], denial["ts"], denial["file"])


def _denied_command(denial: Json, run: Run) -> Lesson:
    cause, words = denial["cause"], run.step.typed[:_MOST_WORDS]
    while words and not showing.shown(words):
        words.pop()
    name = slug("denied", causes.token_of(cause), _rule_for(run))
    return _lesson(name, cause, denial["ts"], showing.shown(words) or run.step.form)._replace(
        tools=(run.job[0],),
        triggers=(trigger(cause, run.step.program),),
        moments=(run.program_moment(), run.name_moment(), *map(run.name_moment, list(run.options)[:1])),
        fixes=(Fix(*denial["fix"]),) if denial["fix"] else (),
    )


def _lesson(name: str, cause: str, ts: str, command: str) -> Lesson:
    return Lesson(
        name=name,
        type=RECOVERY,
        ts=ts,
        pattern=causes.describe(cause, command),
        application="",
        note=f"`{command}` was refused" if command else "a call was refused",
        group=causes.family_of(cause).group,
        triggers=(cause,),
        cause=cause,
        command=command,
    )


DETECTOR = Detector(see, lessons, moments=lambda memory: ())
