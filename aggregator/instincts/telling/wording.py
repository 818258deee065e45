"""The sentences of an instinct: what happens, what to do, and what one session saw."""

import posixpath
import re
from collections.abc import Iterable

from aggregator.instincts import model
from aggregator.instincts.capture.edits import CONSTRUCTS
from aggregator.instincts.model import Cause, Command, Evidence, Failure, Finding, Fix, Kind, Lesson, Routine, Words
from aggregator.instincts.telling.advice import advice, subject
from aggregator.instincts.telling.text import counted
from aggregator.masking import MASK

COMMANDS = "Commands that fail here"
ELSEWHERE = "- Learned in another project, where the evidence stays."

_LANGUAGES = {"go": "Go", "python": "Python", "js": "JavaScript and TypeScript", "rust": "Rust", "shell": "Shell"}
_FINDS = {"lint": "lint failures", "type": "type errors", "compile": "compile errors"}
_JOBS = {
    "format": "Formatting",
    "lint": "Linting",
    "typecheck": "Type checking",
    "build": "Building",
    "test": "Testing",
}
_JOBS |= {"check": "Checking", "format check": "Checking the format"}
_PATH = re.compile(r"(?<![\w@/.~-])(?:[\w.~-]*+(?:/[\w.-]*+)++|[\w-]++\.(?:go|py|[jt]sx?|rs|md|json|toml|ya?ml|sh)\b)")

# By signature or by family: what happens, and what to do where no fix was seen. `{s}` and `{has}` agree with `{who}`.
_FAILURES = {
    "missing": ("{who} {fails}: `{token}` is not found.", ""),
    "option": ("{who} reject{s} the option `{token}`.", ""),
    "value": ("{who} reject{s} `{token}`.", ""),
    "arguments": ("{who} reject{s} an unexpected argument, when given too many.", ""),
    "variable": ("{who} {fails} because `{token}` is not set.", ""),
    "hook": ("The `{token}` hook fails.", ""),
    "denied:settings": ("{who} {has} been denied by the settings.", ""),
    "denied:hook": ("{who} {has} been blocked by a hook.", ""),
    "denied": ("{who} {has} been blocked by the agent's client.", ""),
    "denied:sleep": ("Claude Code has blocked `sleep` before another command.", "Run the wait in the background."),
    "parameter": ("The {token} tool has no parameter `{detail}`, and refuses a call with it.", "Leave out `{detail}`."),
    "required": ("The {token} tool refuses a call without the parameter `{detail}`.", "Give it `{detail}`."),
    "mistyped": (
        "The {token} tool refuses a value of the wrong type for the parameter `{detail}`.",
        "Give `{detail}` the type that the tool's schema names.",
    ),
    "shell:equals": ("The shell is zsh, where a word such as `===` fails.", "Quote any word that starts with `=`."),
    "shell:read-only": (
        "The shell is zsh, where `status` and a few other variables are read-only.",
        "Use other names.",
    ),
    "shell:parentheses": (
        "bash refuses a word with parentheses in it as a syntax error.",
        "Quote such a path, as in `'app/(group)/page.tsx'`.",
    ),
    "shell:no-folder": (
        "`cd` fails to find its folder.",
        "The shell may still be where an earlier `cd` left it, so check with `pwd` first.",
    ),
    "file:not-read": ("Edits are refused for files that have not been read.", "Read a file with the file tool first."),
    "file:changed-since-read": (
        "Edits are refused for files that have changed since they were opened.",
        "Open a file again after a formatter or a command has touched it.",
    ),
    "file:no-match": (
        "Edits fail when the text to replace is not in the file.",
        "Copy the exact text from the file as it is now.",
    ),
    "file:many-matches": ("Edits fail when their old text occurs more than once.", "Include the lines around it."),
    "file:too-large": ("Some files are too large to open whole.", "Give an offset and a limit, or search them."),
    "file:is-folder": ("File tools are given folders, and refuse them.", "List a folder, then open a file in it."),
    "file:no-file": ("File tools are given paths that do not exist.", ""),
    "file": ("File tools are given input that they refuse.", ""),
    "system:bad-interpreter": ("{who} {fails} with `bad interpreter`.", ""),
    "node:module-not-found": ("{who} {fails} with `Cannot find module`.", ""),
    "gomod:out-of-date": ("{who} {fails} because go.mod is out of date.", ""),
    "gomod:outside-module": ("{who} {fails} in a folder that is outside the Go module.", ""),
    "format": ("{who} {fails} on unformatted files.", "Run the formatter before it."),
    **dict.fromkeys(("system", "gomod", "gorun"), ("{who} {fails} ({words}).", "")),
    **dict.fromkeys(("error", "exit", "test"), ("{who} {fails}.", "")),
}
# What zsh took for a glob, and what to do about it.
_GLOBS = {
    "glob": ("a glob that matches nothing", "Quote globs, and let `find -name` or the program expand them."),
    "brackets": ("a path with brackets", "Quote a path with brackets, as in `'app/[id]/page.tsx'`."),
    "question-mark": ("an address with `?`", "Quote an address that has a query."),
}


def group(lesson: Lesson) -> str:
    """Its heading in the briefing. One with none is not told there."""
    match lesson:
        case Failure(cause=Cause(family="hook")):
            return "Commit hooks that fail"
        case Failure(cause=cause):
            is_of_a_tool = cause.kind == Kind.REFUSAL and not lesson.commands and cause.family != "shell"
            return "Tools" if is_of_a_tool and cause.token != "sleep" else COMMANDS
        case Finding(cause=Cause(checker=checker)) if checker and checker.language:
            language = {"js": "TypeScript" if checker.compiles else "JavaScript"}.get(checker.language)
            return f"{language or _LANGUAGES[checker.language]} {_FINDS[checker.finds]}"
        case Finding():
            return "Rules that checks raise"
        case Routine():
            return "How checks are run"
        case model.Sensitive() | model.Searching():
            return ""
    return "Conventions"


def label(lesson: Lesson) -> str:
    """The few words that name a rule as its tool prints it."""
    if not isinstance(lesson, Finding):
        return ""
    family, token = lesson.cause.family, lesson.cause.token
    name = f"`{token.replace('-', ' ')}`" if family in ("go", "rustc") else token
    details = ", ".join(lesson.details) or subject(lesson)
    return f"{name} ({details})" if details else name


def pattern(lesson: Lesson, start: str | None = None) -> str:
    """What happens. `start` is the folder from which commands are given, if the reader's is known."""
    match lesson:
        case Failure():
            return _failure(lesson)[0] + (" It has not been seen to pass in that form since." if lesson.always else "")
        case Finding(commands=(), cause=Cause(checker=checker)) if checker:
            return f"{checker.name} reports {label(lesson)}."
        case Finding():
            s, on = "s" * (len(lesson.commands) == 1), "with" if label(lesson).startswith("`") else "on"
            return f"{_who(lesson.commands)} {f'fail{s} {on}' if lesson.failed else f'report{s}'} {label(lesson)}."
        case Routine():
            opening = f"{_JOBS[lesson.job]} is done with" if lesson.job else "Checks run in this order:"
            return f"{opening} {_each(lesson.commands, start)}."
    return _convention(lesson)[0]


def application(lesson: Lesson, start: str | None = None) -> str:
    """What to do; empty if nothing is known."""
    match lesson:
        case Failure():
            return _sentence(", or ".join(_clause(fix, lesson, start) for fix in lesson.fixes)) or _failure(lesson)[1]
        case Finding() if not advice(lesson) and lesson.cause.kind == Kind.LINT:
            token, is_ruff = lesson.cause.token, any("ruff" in command.split() for command in lesson.commands)
            return f"Keep to {label(lesson)}{f', which `ruff rule {token}` explains' if is_ruff else ''}."
        case Finding():
            return advice(lesson)
        case Routine():
            return "" if lesson.held else f"A change is checked with {_each(lesson.commands, start)}."
    return _convention(lesson)[1]


def held(lesson: Lesson) -> Words:
    """What would be told once it is approved."""
    if isinstance(lesson, Failure):
        return tuple(_sentence(_clause(fix, lesson, None)) for fix in lesson.held)
    return (pattern(lesson),) if isinstance(lesson, Routine) and lesson.held else ()


def evidence(found: Evidence, consensus: Lesson) -> str:
    source = "ProductionOS's log" if found.session.startswith(model.FOREIGN) else found.session[:8]
    return f"- Session {found.ts[:10]} ({source}): {note(found.lesson, consensus)}"


def note(lesson: Lesson, consensus: Lesson | None) -> str:
    """What one session saw. Its fix is given only as the consensus tells it, so that none is passed on unvetted."""
    match lesson:
        case Failure(commands=()):
            return "a call was refused"
        case Failure(commands=(command, *_)):
            what = f"{_code(command)} {'was refused' if lesson.cause.kind == Kind.REFUSAL else 'failed'}"
            keys = {fix.key for fix in lesson.fixes}
            for fix in consensus.fixes if isinstance(consensus, Failure) else ():
                if fix.key in keys:
                    return f"{what}, and the fix was to {_advised(fix, lesson.cause, None)}"
            return f"{what}, then passed after edits" if lesson.edited else what
        case Finding(edits=edits):
            ending = f", then passed after {'edits' if edits[1:] else 'an edit'} to {', '.join(edits)}" if edits else ""
            return f"raised by {_who(lesson.commands)}{ending}"
        case model.Sensitive():
            return f"a security edit to {lesson.file}"
    return f"done so {counted(lesson.times, 'time')}"


def without_paths(text: str) -> str:
    return _PATH.sub("a project file", " ".join(text.split()))


def _failure(failure: Failure) -> tuple[str, str]:
    cause, commands = failure.cause, failure.commands
    if cause.family == "missing" and commands == (cause.token,):
        return f"{_code(cause.token)} is not found.", ""
    if cause.signature == "shell:no-matches":
        signs = [_GLOBS[sign] for sign in _GLOBS if sign in (failure.details or ("glob",))]
        what = " or ".join(what for what, _ in signs)
        return f"The shell is zsh, where {what} fails with `no matches found`.", " ".join(how for _, how in signs)
    what, how = _FAILURES.get(cause.signature) or _FAILURES.get(cause.family) or ("{who} {fails} with `{token}`.", "")
    who, s = _who(commands), "s" * (len(commands) == 1)
    if cause.family == "denied" and failure.details:
        who, s = f"{'Writing to' if 'write' in failure.details else 'Reading'} {_place(failure.paths)}", "s"
        how = "Do what its message asks." if cause.token == "hook" else ""
    elif failure.paths:
        what += f" Most often: {', '.join(failure.paths[:2])}."
    words = {"who": who, "s": s, "has": "has" if s else "have", "fails": f"{'sometimes ' * failure.sometimes}fail{s}"}
    words |= {
        "token": cause.token.replace(MASK, "<value>"),
        "detail": cause.detail,
        "words": cause.token.replace("-", " "),
    }
    return what.format(**words), how.format(**words)


def _place(paths: Words) -> str:
    if not paths:
        return "some files"
    common = posixpath.commonpath(paths)
    return f"`{common}`" if common in paths else f"files in `{common}/`"


def _who(commands: Words) -> str:
    names = " and ".join(map(_code, commands))
    return f"Commands such as {names}" if len(commands) > 1 else names


def _convention(lesson: Lesson) -> tuple[str, str]:
    match lesson:
        case model.Sensitive():
            review = "Review such a change for leaked secrets and missing access checks before committing it."
            return f"Edits keep touching security-sensitive code ({lesson.topic}).", review
        case model.Construct():
            language, does = _LANGUAGES[lesson.language], CONSTRUCTS[lesson.language][lesson.construct][1]
            return f"New {language} code {does}.", f"{language} code that fits in {does}."
        case model.Together(kinds=(first, second)):
            usually = f"A change to `{first}` usually needs one to `{second}`, and the other way round."
            return f"`{first}` and `{second}` files change together.", usually
        case model.Place(kind=kind, folder=folder):
            where = "beside the code that they test" if not folder else f"in `{folder}/`"
            kind = kind.rpartition("/")[2] if folder and kind.partition("/")[0] in folder.split("/") else kind
            return f"New `{kind}` files go {where}.", f"The next `{kind}` files belong {where}."
        case model.Dependency(package=package):
            return f"`{package}` keeps being added as a dependency.", f"`{package}` is the library chosen for its job."
        case model.Adder(command=command):
            return f"Dependencies are added with `{command}`.", f"A new dependency goes in through `{command}`."
    return "The code is searched before a file is first edited.", "Search for other uses of what will change first."


def _clause(fix: Fix, failure: Failure, start: str | None) -> str:
    """A fix says what it is for, where that is narrower than the failure."""
    clause = _advised(fix, failure.cause, start)
    if isinstance(fix, model.Use) and (fix.named,) != failure.commands and fix.named not in clause:
        clause += f" for {_code(fix.named)}"
    if fix.detail and len({each.detail for each in failure.fixes}) > 1:
        clause += f" (when it is `{fix.detail}`)"
    return clause


def _advised(fix: Fix, cause: Cause, start: str | None) -> str:
    match fix:
        case model.Use():
            first = f"run {_joined(fix.first, start)}, then " if fix.first else ""
            without = f", without {_code(' '.join(fix.without))}" if fix.without else ""
            return f"{first}use {_joined([fix.command], start, fix.failed.folder != fix.passed.folder)}{without}"
        case model.LeaveOut():
            return f"leave out {_code(' '.join(fix.options) or cause.token)}"
        case model.Replace():
            return f"use {_code(fix.word)} in place of {_code(cause.token)}"
        case model.Quote():
            return f"put quotes around the argument, as in {_code(fix.word)}"
        case model.RunFirst():
            return f"run {_joined(fix.steps, start)} first"
    if cause.kind == Kind.HOOK:
        return "stage any files that it changed, and run it again"
    return "run it again, which has been enough"


def _joined(commands: Iterable[Command], start: str | None, is_about_the_folder: bool = False) -> str:
    """The commands as one line that runs from the start, or that says where to run it."""
    parts, here, has_moved = [], start or "", False
    for command in commands:
        if command.folder is not None and command.folder != here:
            parts.append(f"cd {posixpath.relpath(f'/{command.folder}', f'/{here}')}")
            here, has_moved = command.folder, True
        parts.append(command.line)
    says_where = not start and ((has_moved and start is None) or (is_about_the_folder and not has_moved))
    return _code(" && ".join(parts)) + (" from the project's top folder" if says_where else "")


def _each(commands: Iterable[Command], start: str | None) -> str:
    """Commands to run one after another. A `cd` lasts, so each is given from where the last one ended."""
    texts = []
    for command in commands:
        texts.append(_joined([command], start))
        start = command.folder or (start and "")
    return ", then ".join(texts)


def _code(text: str) -> str:
    return f"`{text.replace(MASK, '<value>')}`"


def _sentence(clause: str) -> str:
    return clause and f"{clause[0].upper()}{clause[1:]}."
