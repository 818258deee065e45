"""Finds the lines in which any program says that it failed, and what they say about the command that was typed."""

import re

from aggregator.instincts.capture.project import digest
from aggregator.instincts.capture.shell import Step
from aggregator.instincts.capture.tokens import is_signature, word_set
from aggregator.masking import has_any

# The signature of a failure that gives no reason.
BARE_STATUS = "exit:status"
SURPLUS_ARGUMENT = "arguments:too-many"
# What a shell says when it refuses a command as it was typed. It names no program in these.
SHELL_REFUSALS = ("no matches found", "= not found", "read-only variable", "near unexpected token `('")

# Lower case. A line is a complaint if it opens with one of these, alone or after a program's name.
_OPENINGS = (
    *("error:", "error[", "error]", "err!", "err_", "fatal", "panic:", "usage:", "failed to ", "cannot ", "could not "),
    *("couldn't ", "unable to ", "unknown ", "unrecognized ", "invalid ", "illegal ", "missing ", "no such ", "***"),
    *("build fail", "unsupported ", "flag provided but", "don't know how"),
)
# Or if it holds one of these.
_PHRASES = (
    *("error: ", ": not found", "command not found", "no such file", "permission denied", "no module named"),
    *("not set", "must be set", "unbound variable", "is not recognized", *SHELL_REFUSALS),
)
_CUES = (
    *("err", "fatal", "panic:", "usage:", "fail", "not", "couldn't", "unable", "unknown", "unrec", "invalid"),
    *("illegal", "missing", "no ", "***", "unsupported", "denied", "be set", "variable", "don't"),
)
_REJECTING = (
    *("unknown", "unrecognized", "invalid", "illegal", "unexpected", "unsupported", "no such", "not found"),
    *("missing", "no rule", "not defined", "not recognized", "not a ", "not contain", "no task", "did not match"),
    *("don't know", "not find", "target named", "too many arguments", "extra argument"),
)
_ABOUT_OPTIONS = ("option", "flag", "argument", "switch", "parameter")
# A line may also name a variable only to offer it, as Rust does with `RUST_BACKTRACE`.
_UNSET = (
    *("not set", "be set", "unbound", "unset", "missing", "requires", "required", "must ", "please "),
    *("not defined", "undefined", "not found", "not present", "notpresent", "empty"),
)
# A task runner says this of any failure of what it ran.
_PASSING_ON = (
    *("exited with", "exited (", "exit code", "exit status", "task failed", "command failed", "lifecycle"),
    *("] error ", "could not compile", "complete log", "usage:", "aborted!"),
)
# A line with one of these may report an error, though it is not laid out as one.
_DOUBTFUL_WORDS = word_set(
    "error errors failed failure aborted denied exception illegal invalid unknown cannot can't couldn't don't doesn't "
    "unable must requires required missing"
)
_DOUBTFUL_PHRASES = (
    "not found",
    "could not",
    "does not",
    "no such",
    "no match",
    "no tests",
    "no test files found",
    " to fix",
)
_REASSURING = (" success", " 0 fail", " 0 remaining")
_TOO_MANY_ARGUMENTS = ("unexpected argument", "unrecognized arguments", "too many arguments", "extra argument")
_PARAMETER_FAULTS = {
    **dict.fromkeys(("unexpected", "unknown", "unrecognized"), "parameter"),
    **dict.fromkeys(("required", "missing"), "required"),
    "type": "mistyped",
}
_ASIDES = ("warn", "note:", "hint:", "help:", "tip:")
# A line with one of these says that the program carries on without something, unless it is laid out as an error.
_CARRYING_ON = (
    *("disabled", "disabling", "switched off", "turned off", "skipping", "skipped", "falling back", "fallback"),
    *("continuing", "ignoring", "defaulting", "default to", "defaults to", "optional", "will not be", "won't be"),
    *(", using ", "; using ", " - using ", ". using ", "running without"),
)
_LACKING = ("not set", "unset", "missing", "not found", "not defined", "could not", "cannot", "unable to", "failed to")
_ERROR_WORDS = ("error", "err!", "fatal", "panic", "exception", "***", "must ", "required", "unbound")
# A name of one word is taken for a variable's only where the sentence says so.
_VARIABLE = r"\b(?!ERR)[A-Z][A-Z0-9]*(?:(?:_[A-Z0-9]+)+\b|[A-Z]{2}(?= is not set| must be set| environment var))"
_QUOTES = str.maketrans("'\"`‘’“”", "'''''''")
_MARKS = str.maketrans("'\"`‘’“”,()[]", "            ")
_PUNCTUATION = '"`.,:;!()[]*'
_MOST_LINES, _LAST_LINES = 30, 20


def is_aside(line: str) -> bool:
    return line.lower().lstrip(" [✖✗✘×!").startswith(_ASIDES)


def without_notices(text: str) -> str:
    """The text less the lines in which a program mentions what it lacks, and goes on."""
    if not has_any(text.lower(), _LACKING):
        return text
    lines = text.split("\n")
    return "\n".join(line for at, line in enumerate(lines) if not _is_notice(line, lines, at))


def _is_notice(line: str, lines: list[str], at: int) -> bool:
    """It says what happens instead. Or a variable is not set, and what follows is about something else."""
    lowered = line.lower()
    if not has_any(lowered, _LACKING) or has_any(lowered.partition(": ")[0], _ERROR_WORDS):
        return False
    if has_any(lowered, _CARRYING_ON):
        return True
    if "not set" not in lowered or has_any(lowered, _ERROR_WORDS):
        return False
    about_it = (*_PASSING_ON, "export", "set ", "env", *(word for word in lowered.split() if "_" in word))
    later = [other for other in lines[at + 1 : at + _LAST_LINES] if other[:1].strip() and not is_aside(other)]
    return any(not has_any(other.lower(), about_it) for other in later)


def complaints(text: str) -> list[str]:
    """The first lines that report an error."""
    cues = tuple(filter(text.lower().__contains__, _CUES))
    found: list[str] = []
    if not cues:
        return found
    for line in text.split("\n"):
        if has_any(line.lower(), cues) and _is_complaint(line):
            found.append(line)
            if len(found) == _MOST_LINES:
                break
    return found


def _is_complaint(line: str) -> bool:
    lowered = line.lower().lstrip(" [✖✗✘×!")
    first, _, rest = lowered.partition(" ")
    if is_aside(line):
        return False
    if lowered.startswith(_OPENINGS) or has_any(lowered, _PHRASES):
        return True
    if "environment variable" in lowered and has_any(lowered, _UNSET):
        return True
    if first == "error":
        # "error handling looks fine" is prose, unlike "error Command failed" and "ERROR no such task".
        return not " ".join(line.split()[:2]).islower()
    return rest.startswith(("error ", "err!")) or (first.endswith(":") and rest.startswith(_OPENINGS))


def doubtful_lines(text: str) -> list[str]:
    """Those of the last lines that speak of something gone wrong, in any layout, unless they also report success."""
    lines = text.split("\n")[-_LAST_LINES:]
    if has_any(" ".join(lines).lower(), _REASSURING):
        return []
    return list(filter(_is_doubtful, lines))


def _is_doubtful(line: str) -> bool:
    lowered = line.lower()
    if "warn" in lowered or is_aside(line):
        return False
    before = ""
    for word in lowered.split():
        word = word.strip(_PUNCTUATION)
        if word in _DOUBTFUL_WORDS and before not in ("0", "no", "without"):
            return True
        before = word
    return has_any(lowered, _DOUBTFUL_PHRASES)


def about_the_command(lines: list[str], steps: tuple[Step, ...]) -> list[str]:
    """The signatures of complaints that a program, an option or another word of the command is unknown."""
    found = []
    for line in lines:
        signature = _from_the_shell(line) or _rejected(line, steps)
        if signature:
            found.append(signature)
    return found


def _from_the_shell(line: str) -> str:
    from_zsh = line.startswith(("(eval):", "zsh:"))
    if from_zsh and ": no matches found: " in line:
        return f"shell:no-matches {_special_sign(line.partition(': no matches found: ')[2])}"
    if "unexpected token `('" in line and line.partition(":")[0].rpartition("/")[2] == "bash":
        return "shell:parentheses"
    if from_zsh and line.endswith("= not found"):
        return "shell:equals"
    if from_zsh and ": read-only variable: " in line:
        return "shell:read-only"
    if "cd:" in line and "o such file or directory" in line:
        return "shell:no-folder"
    program = _missing_program(line)
    return f"missing:{program}" if program else ""


def _special_sign(word: str) -> str:
    """What made zsh take the word for a glob."""
    if "*" not in word and has_any(word, ("[", "(")):
        return "brackets"
    return "question-mark" if "?" in word and "=" in word and "*" not in word else "glob"


def _missing_program(line: str) -> str:
    if "command not found: " in line:
        return line.rpartition(" ")[2]
    if "' is not recognized as" in line:
        return line.split("'")[1]
    *before, last = line.split(": ")
    if last == "command not found" and before:
        return before[-1]
    # dash: `sh: 1: python: not found`.
    if last == "not found" and len(before) > 1 and before[0].endswith("sh"):
        return before[-1]
    return ""


def _rejected(line: str, steps: tuple[Step, ...]) -> str:
    lowered = line.lower()
    if not has_any(lowered, _REJECTING) or has_any(lowered, ("no such file", "no module named")):
        return ""
    if has_any(lowered, _ABOUT_OPTIONS) and (option := _named_option(line, steps)):
        return f"option:{option}"
    if has_any(lowered, _TOO_MANY_ARGUMENTS) and _names_a_later_argument(line, steps):
        return SURPLUS_ARGUMENT
    value = _named_value(line, steps)
    return f"value:{value}" if value else ""


def _names_a_later_argument(line: str, steps: tuple[Step, ...]) -> bool:
    """Whether the line names an argument that follows another. The word differs each time, but the mistake does not."""
    said = set(line.translate(_MARKS).split())
    return any(said.intersection(step.arguments[1:]) for step in steps)


def _named_option(line: str, steps: tuple[Step, ...]) -> str:
    """The first option of the command that the line names, leaving aside the program's own name before a colon.

    Some programs name an option without its dashes: `illegal option -- A`, `unknown option 'stat'`.
    """
    typed = {word.partition("=")[0] for step in steps for word in step.words[1:] if word.strip("-")}
    message = line.partition(": error: ")[2] or line
    said = [word.partition("=")[0].rstrip(".:") for word in message.translate(_MARKS).split()] or [""]
    for word in [*said, f"-{said[-1]}", f"--{said[-1]}"]:
        if word.startswith("-") and word in typed:
            return word
    return ""


def _named_value(line: str, steps: tuple[Step, ...]) -> str:
    """A word of the command that the line quotes, or ends with after a colon."""
    line = line.translate(_QUOTES)
    for step in steps:
        for word in step.words[1:]:
            for value in word.rpartition("=")[2].split(","):
                is_named = f"'{value}'" in line or line.endswith(f": {value}")
                if is_named and value[:1].isalpha() and "/" not in value:
                    return value
    return ""


def unset_variables(lines: list[str], text: str) -> list[str]:
    """The signatures of complaints that an environment variable is not set."""
    found = []
    for line in lines:
        if has_any(line.lower(), _UNSET) or ("KeyError" in line and "environ" in text):
            found += re.findall(_VARIABLE, line)[:1]
    return [f"variable:{name}" for name in found[:1]]


def fingerprint(lines: list[str]) -> str:
    """A signature that tells this error from others, and keeps none of its words. Paths and numbers play no part."""
    telling = [line for line in lines if not has_any(line.lower(), _PASSING_ON)]
    if not telling:
        return BARE_STATUS
    unquoted = telling[0].translate(_QUOTES).partition(" '")[0]
    words = [word.strip(".:,") for word in unquoted.lower().split()]
    return f"error:{digest(' '.join([word for word in words if word.isalpha()][:10]), 8)}"


def wrong_parameters(tool: str, message: str) -> list[str]:
    """The signatures of a client's complaints that a tool's parameter is unknown, missing or of the wrong type."""
    found = []
    for line in message[:2000].translate(_QUOTES).split("\n"):
        family = next((family for cue, family in _PARAMETER_FAULTS.items() if cue in line.lower()), "")
        if family and (name := re.search(r"(?:parameter|property|field) '(\w+)'", line)):
            found.append(f"{family}:{tool.rpartition('__')[2]} {name[1]}")
    return list(filter(is_signature, found))
