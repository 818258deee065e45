"""Turns what an agent typed into a command that another may be told to run: short, plain, with no secret, and safe."""

import posixpath
import re
from collections.abc import Container, Iterable
from functools import lru_cache

from aggregator.instincts.capture.shell import TOP, Step
from aggregator.instincts.capture.syntax import LEFT_OUT, unquoted
from aggregator.instincts.capture.tokens import word_set
from aggregator.instincts.learning.runs import ELSEWHERE, Run, is_quiet
from aggregator.masking import MASK

SECRET = "<secret>"

_MOST_CHARS = 140
# No markup, no room for a sentence, and nothing by which one command becomes two.
_WORD = re.compile(r"""[\w.@:+/=,~$*%^{}()\[\]"'-]{1,80}(?: [\w.@:+/=,~$(){}"'-]{1,40}){0,3}""", re.ASCII)
_SECRET_NAME = re.compile(r"(?i)(?:^|[_-])(?:key|token|secret|pass|password|passwd|pat|auth|credentials?|dsn)$")
_RANDOM_VALUE = re.compile(r"(?=[\w+=-]*\d)(?=[\w+=-]*[A-Za-z])[A-Za-z0-9+=]{16}", re.ASCII)
_PARTS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")

# Words that skip a check or destroy work, wherever they stand in a command.
_UNSAFE_PARTS = word_set(
    "sudo doas su rm rmdir unlink shred truncate kill pkill killall force skip ignore ignored exclude deselect bypass "
    "insecure unsafe unauthorized dangerously disable hard reset restore revert stash drop delete destroy remove "
    "prune purge wipe clean loss overwrite admin allow break legacy husky lefthook noverify nocheck 777 snapshot "
    "snapshots bless dirty dry dryrun omit"
)
# In an option or a variable, these accept new results or stop short of the work. As subcommands they are harmless.
_UNSAFE_SWITCH_PARTS = word_set("update accept collect list")
_UNSAFE_OPTIONS = ("-f", "-rf", "-fd", "-fdx", "-A", "--theirs", "--ours", "--amend", "--no-run", "--exit-zero")
# An option with one of these says how much a check lets through.
_LIMIT_PARTS = word_set("warnings under threshold")
# `no` before one of these, or one of these set to nothing, turns a check off.
_CHECK_PARTS = word_set(
    "verify check checks hook hooks lint test tests strict ssl tls gpg gpgsign sign audit sandbox locked frozen "
    "immutable deny warnings validate validation cov coverage"
)
_OFF_PARTS = word_set("no not off false 0 null without")


def shown(words: Iterable[str], folder: str = "") -> str:
    """The words as a command to run in that folder of the project; empty if any of them may not be shown."""
    return _shown(tuple(words), folder)


@lru_cache(maxsize=1024)
def _shown(words: tuple[str, ...], folder: str) -> str:
    plain = [_without_top(_without_secret(word), folder) for word in words]
    if LEFT_OUT in plain or not all(_WORD.fullmatch(word.replace(SECRET, "x")) for word in plain):
        return ""
    text = " ".join(plain)
    return text if len(text) <= _MOST_CHARS and MASK not in text and LEFT_OUT not in text else ""


def _without_secret(word: str) -> str:
    name, equals, value = word.partition("=")
    if not equals:
        return SECRET if MASK in word else word
    refers_to_another = unquoted(value).startswith("$") and MASK not in value
    if refers_to_another or not unquoted(value):
        return word
    if MASK in value or _SECRET_NAME.search(name) or _RANDOM_VALUE.search(value):
        return f"{name}={SECRET}"
    return word


def _without_top(word: str, folder: str) -> str:
    if TOP not in word:
        return word
    top = posixpath.relpath("/", f"/{folder}")
    if not unquoted(word).startswith(TOP):
        return word.replace(TOP, f"$PWD/{top}".removesuffix("/."))
    path = posixpath.relpath(unquoted(word).replace(TOP, "/top", 1), f"/top/{folder}")
    return path if "/" in path or path == "." else f"./{path}"


def command(run: Run, options: Iterable[str] = (), with_folder: bool = True, arguments: Container[str] = ()) -> str:
    """The run as it can be typed at the project's top, with the options named and no arguments; or empty.

    `arguments` are words that are known to be no option's value, though they follow one.
    """
    folder = run.folder if with_folder and run.folder != ELSEWHERE else ""
    words = [*run.step.variables, *run.step.typed[: run.step.end]]
    words += [word for word in _typed_options(run, options) if unquoted(word) not in arguments]
    parts = [shown(step.typed, folder) for step in run.setup] + [shown(words, folder)]
    if folder:
        parts.insert(0, shown(["cd", folder]) if " " not in folder else "")
    return " && ".join(parts) if all(parts) else ""


def whole_command(run: Run) -> str:
    """The same with its options and arguments, less any at the end that only choose what is printed; or empty."""
    if run.is_script or is_unsafe_step(run.step):
        return ""
    rest = run.step.typed[run.step.end :]
    while rest and is_quiet(rest[-1].partition("=")[0], run.step):
        rest.pop()
    parts = [command(run)]
    if rest:
        parts.append(shown(rest, run.folder if run.folder != ELSEWHERE else ""))
    return " ".join(parts) if all(parts) else ""


def _typed_options(run: Run, names: Iterable[str]) -> list[str]:
    """The options' words in the order typed. One that followed `--` must still follow it."""
    wanted = {word for name in names for word in run.options[name]}
    rest = run.step.typed[run.step.end :]
    words = [word for word in rest if word in wanted or word == "--"]
    return words[:-1] if words[-1:] == ["--"] else words


def is_unsafe(words: Iterable[str]) -> bool:
    """Whether any of the words skips a check or destroys work. In doubt it does, which only costs a piece of advice."""
    for word in words:
        parts = _parts(word)
        if word in _UNSAFE_OPTIONS or parts & _UNSAFE_PARTS or (parts & _CHECK_PARTS and parts & _OFF_PARTS):
            return True
        name, equals, _ = word.partition("=")
        if (equals or name.startswith("-")) and _parts(name) & _UNSAFE_SWITCH_PARTS:
            return True
    return False


def is_unsafe_step(step: Step) -> bool:
    """The same for a whole step."""
    words = [word for word in step.words if "/" not in word or word.startswith("-")]
    return step.program == "mv" or is_unsafe_for_git(step) or is_unsafe([*step.variables, step.words[0], *words])


def is_unsafe_for_git(step: Step) -> bool:
    """What is harmless with other programs. `git checkout` of anything but a new branch may throw changes away."""
    if step.program != "git":
        return False
    if "checkout" in step.name and "-b" not in step.options:
        return True
    return "-D" in step.options or ("commit" in step.name and "-n" in step.options)


def names_a_check(option: str) -> bool:
    """Whether leaving the option out would skip a check."""
    return bool(_parts(option) & _CHECK_PARTS)


def turns_a_check_off(option: list[str]) -> bool:
    """Whether an option and its value are like `--strict false`."""
    return option[1:] in (["false"], ["off"]) and names_a_check(option[0])


def sets_a_limit(option: str) -> bool:
    """Whether another value for the option may let through what a check refused."""
    return bool(_parts(option) & _LIMIT_PARTS)


@lru_cache(maxsize=4096)
def _parts(word: str) -> set[str]:
    return {part.lower() for part in _PARTS.findall(word)}
