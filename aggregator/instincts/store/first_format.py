"""Reads what releases before format 2 stored, which was finished English, and vets it."""

import re

from msgspec import json
from msgspec.structs import replace

from aggregator.instincts import model
from aggregator.instincts.capture.observe import stored_command
from aggregator.instincts.learning import policy
from aggregator.instincts.learning.runs import ELSEWHERE, last_run, moment, runs
from aggregator.instincts.model import FAMILIES, Cause, Command, Fix, Lesson, Value, Words
from aggregator.instincts.store.document import APPLICATION, FORMAT, PATTERN, SECTIONS, Document
from aggregator.masking import MASK
from aggregator.masking.ordinary import is_plain
from aggregator.masking.plain import plain_text

_CODE = re.compile(r"`([^`]+)`")
_FILLERS = (
    "New code is checked for it.",
    "No command is known to put it right.",
    "An edit to the code has put it right.",
)
_ARGUMENT = re.compile(r"(?<=rejects `)[^`]+|(?<=^value:)[^@]+|[^`]+(?=` in its place)")
_A_FIX = re.compile(r"(?i)(?:use `|run `|leave |change the value|it has passed )")
_JOBS = {
    "Formatting": "format",
    "Linting": "lint",
    "Type checking": "typecheck",
    "Building": "build",
    "Testing": "test",
}
_JOBS |= {"Checking": "check", "Checking the format": "format check"}


class _OldFix(Value, frozen=True, array_like=True):
    change: str
    advice: str = ""
    general: str = ""
    shared: str = ""
    failed: str = ""
    detail: str = ""
    evident: bool = False
    precedes: bool = False
    works: str = ""
    fails: Words = ()


class _Old(Value, frozen=True):
    name: str
    type: str
    pattern: str
    application: str = ""
    note: str = ""
    label: str = ""
    details: Words = ()
    tools: Words = ()
    files: Words = ()
    triggers: Words = ()
    moments: Words = ()
    covers: Words = ()
    cause: str = ""
    command: str = ""
    passing: str = ""
    fixes: tuple[_OldFix, ...] = ()
    of_machine: bool = False


def vetted(text: str) -> str:
    """The text with only plain values in its commands, and only plain words around them."""
    pieces = _CODE.split(_with_plain_arguments(text))
    pieces[::2], pieces[1::2] = map(plain_text, pieces[::2]), [f"`{stored_command(code)}`" for code in pieces[1::2]]
    return "".join(pieces)


def _with_plain_arguments(text: str) -> str:
    """An argument that is named on its own would otherwise pass for a program."""
    text = text.replace("<secret>", MASK).replace("<value>", MASK)
    return _ARGUMENT.sub(lambda word: word[0] if is_plain(word[0]) else MASK, text)


def vetted_document(document: Document) -> Document:
    """The file in today's format. What a person wrote stays, but for a command that they took from our lines."""
    old = {title: document.generated(title) for title in SECTIONS}
    new = {title: [_in_code(line) for line in lines if line not in _FILLERS] for title, lines in old.items()}
    # These are fixed wording, whose code is no command.
    fixed = SECTIONS if document.text("type") == model.PATTERN else (APPLICATION,) if document.text("label") else ()
    new |= {title: [line for line in old[title] if line not in _FILLERS] for title in fixed}
    triggers, pattern = document.words("triggers"), vetted(document.section(PATTERN))
    commands, held = _CODE.findall(pattern), []
    if document.text("type") == model.USAGE and old[PATTERN]:
        held = [] if all(policy.recommends(_command(command)) for command in commands) else new[PATTERN]
    elif not document.text("label") and any(map(_A_FIX.match, new[APPLICATION])):
        cause = _cause(triggers)
        clauses = [clause for line in new[APPLICATION] for clause in line.removesuffix(".").split(", or ")]
        fixes = {clause: _fix(_OldFix("", clause), "".join(commands[:1]), cause) for clause in clauses}
        sentences = {f"{clause[0].upper()}{clause[1:]}.": policy.allows(fix, cause) for clause, fix in fixes.items()}
        new[APPLICATION], held = ([text for text, told in sentences.items() if told == is_told] for is_told in (1, 0))
    lists = {key: list(map(_in_names, document.words(key))) for key in ("tools", "triggers") if key in document.meta}
    document.write(new, lists | {"format": FORMAT, "held": held})
    text = document.dump().decode()
    for code in {code for title in old.keys() - fixed for code in _CODE.findall("".join(old[title]))}:
        text = text.replace(f"`{code}`", _in_code(f"`{code}`"))
    return Document.parse(text.encode())


def _in_code(line: str) -> str:
    return _CODE.sub(lambda code: vetted(code[0]).replace(MASK, "<value>"), _with_plain_arguments(line))


def _in_names(text: str) -> str:
    """A tool's name or a signature, vetted. An error's digest is our own."""
    if re.fullmatch(r"error:[0-9a-f]{8}(?:@.*)?", text):
        return text
    family, colon, rest = _with_plain_arguments(text).partition(":")
    if colon and family in FAMILIES:
        return f"{family}:{'@'.join(map(plain_text, rest.split('@')))}"
    return stored_command(text)


def lesson(stored: str) -> Lesson:
    """One session's evidence. Raises `ValueError` or `LookupError` if it is of no known kind."""
    old = json.decode(stored, type=_Old)
    pattern, note = vetted(old.pattern), vetted(old.note)
    code, count = _CODE.findall(pattern), re.search(r"(?<![\w.])(\d+) (?:time|edit|file|of)", note)
    return replace(
        _subject(old, pattern, note, code),
        times=int(count[1]) if count else 1,
        tools=tuple(map(_in_names, old.tools)),
        files=old.files,
        triggers=tuple(map(_in_names, old.triggers)),
        moments=tuple(map(vetted_moment, old.moments)),
        covers=old.covers,
    )


def vetted_moment(old: str) -> str:
    """Moments held the commands of checks in full."""
    return moment("ran", stored_command(old.removeprefix("ran "))) if old.startswith("ran ") else old


def _subject(old: _Old, pattern: str, note: str, code: list[str]) -> Lesson:
    name, (_, _, rest) = old.name, old.name.partition("-")
    match name.split("-")[0], old.type:
        case "security", _:
            return model.Sensitive(name=name, topic=rest, file=note.rpartition(" to ")[2])
        case "search", _:
            return model.Searching(name=name)
        case _, model.USAGE:
            job = _JOBS.get(pattern.partition(" is done")[0], "")
            return model.Routine(name=name, commands=tuple(map(_command, code)), job=job)
        case "code", _:
            return model.Construct(name=name, language=rest.partition("-")[0], construct=rest.partition("-")[2])
        case "together", _:
            return model.Together(name=name, kinds=(code[0], code[1]))
        case "new", _:
            return model.Place(name=name, kind=code[0], folder="".join(code[1:]).rstrip("/"))
        case "depends", _:
            return model.Dependency(name=name, package=code[0])
        case _, model.DECISION:
            return model.Adder(name=name, command=code[0])
    return _finding(old, pattern, note, code) if old.label and not old.cause else _failure(old, code)


def _finding(old: _Old, pattern: str, note: str, code: list[str]) -> Lesson:
    # A compiler's bare code had no triggers.
    family = {"error-r": "rustc"}.get(old.name[:7], "tsc")
    cause = _cause(old.triggers) if old.triggers else Cause(family, old.label.strip("`"))
    edits = re.search(r"after (?:an edit|edits) to (.*)", note)
    return model.Finding(
        name=old.name,
        cause=cause,
        commands=tuple(code[:1]),
        details=old.details,
        failed=" fails " in pattern,
        edits=tuple(edits[1].split(", ")) if edits else (),
        left=any(fix.change == "left" for fix in old.fixes),
    )


def _failure(old: _Old, code: list[str]) -> Lesson:
    cause = _cause([_in_names(each) for each in (old.cause, *old.triggers)])
    command = stored_command(old.command.replace("<secret>", MASK)) if old.cause else "".join(code[:1])
    fixes = [fix for fix in old.fixes if fix.advice]
    if _A_FIX.match(old.application):
        fixes = [_OldFix(old.application, old.application)]
    return model.Failure(
        name=old.name,
        cause=cause,
        commands=(command,) if command else (),
        paths=old.details,
        fixes=tuple(_fix(fix, command, cause) for fix in fixes),
        edited=tuple(fix.detail for fix in old.fixes if fix.change == "edits") if old.cause else ("",),
        passing=old.passing,
        of_machine=old.of_machine,
    )


def _cause(triggers: Words | list[str]) -> Cause:
    causes = (Cause.of(cue.partition("@")[0]) for cue in triggers)
    return next((cause for cause in causes if cause.family in FAMILIES and cause.token), Cause("error", "unknown"))


def _command(text: str) -> Command:
    """Commands were given from the project's top."""
    place = re.match(r"cd (\S+) && ", text)
    return Command(text[place.end() :], place[1]) if place else Command(text, "")


def _fix(old: _OldFix, command: str, cause: Cause) -> Fix:
    """Of the failing command only the name was kept. So a fix that is harmless but for its arguments loses them."""
    named = stored_command(old.failed.replace("<secret>", MASK)) or command
    whole, general = (_read_fix(vetted(text), named, cause) for text in (old.advice, old.general or old.advice))
    fix = general if policy.allows(general, cause) and not policy.allows(whole, cause) else whole
    if isinstance(fix, model.RunFirst) and isinstance(general, model.RunFirst):
        pairs = zip(fix.steps, general.steps, strict=False)
        fix = replace(fix, steps=tuple(replace(step, general=bare.line) for step, bare in pairs))
    elif isinstance(fix, model.Use) and isinstance(general, model.Use):
        fix = replace(fix, command=replace(fix.command, general=general.command.line))
    if isinstance(fix, model.Use) and old.shared:
        shared = _CODE.findall(vetted(old.shared))
        fix = replace(fix, portable=model.Use(key="", command=Command(shared[0])) if shared else model.LeaveOut(key=""))
    key = fix.word if isinstance(fix, model.Replace) else stored_command(old.change)
    return replace(fix, key=key, detail=plain_text(old.detail), evident=old.evident, works=old.works, fails=old.fails)


def _read_fix(clause: str, named: str, cause: Cause) -> Fix:
    clause, _, meant_for = re.sub(r" \(when it is .*", "", clause[0].lower() + clause[1:]).partition(" for `")
    named, code = meant_for.rstrip("`") or named, _CODE.findall(clause)
    plain = Command(named, "")
    if clause.startswith("leave"):
        options = tuple("".join(code).split())
        failed = Command(" ".join([named, *(options or [cause.token])]), "")
        if cause.family == "missing":
            failed, plain = Command(f"{cause.token} true", ""), Command("true", "")
        return model.LeaveOut(key="", options=options, named=named, failed=failed, passed=plain)
    if not code:
        return model.Rerun(key="", named=named, failed=plain, passed=plain)
    if clause.endswith("in its place"):
        failed, passed = (Command(f"{named} {word}", "") for word in (cause.token, code[0]))
        return model.Replace(key="", word=code[0], named=named, failed=failed, passed=passed)
    without = tuple(code.pop().split()) if "without `" in clause else ()
    every = [run for text in code[clause.startswith("change") :] for run in runs(text) if run.folder != ELSEWHERE]
    steps = tuple(
        run.command for run in every if run.step.words[0] not in ("source", ".", "export", "set") or len(every) == 1
    )
    is_unchanged = len(steps) > 1 and (run := last_run(steps[-1])) and " ".join(run.step.name) == named
    if not steps or clause.endswith(" first") or "passed after" in clause or is_unchanged:
        steps = steps[:-1] if is_unchanged and not clause.endswith(" first") else steps
        return model.RunFirst(key="", steps=steps or (Command(code[-1], ""),), named=named, failed=plain, passed=plain)
    passed, failed = steps[-1], Command(" ".join([named, *without]), None if "top folder" in clause else "")
    told = replace(passed, folder=None) if cause.kind == model.Kind.START and not passed.folder else passed
    return model.Use(key="", command=told, first=steps[:-1], without=without, named=named, failed=failed, passed=passed)
