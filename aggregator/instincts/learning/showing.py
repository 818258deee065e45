"""Turns what an agent typed into a command that another may be told to run: short, plain, with no secret, and safe."""

import posixpath
import re
from collections.abc import Container, Iterable
from functools import lru_cache
from itertools import pairwise

from aggregator.instincts.capture.shell import TOP
from aggregator.instincts.capture.syntax import LEFT_OUT, unquoted
from aggregator.instincts.learning.runs import ELSEWHERE, Run, is_quiet
from aggregator.instincts.learning.safety import is_unsafe_step
from aggregator.masking import MASK

SECRET = "<secret>"

_MOST_CHARS = 140
# No markup, no room for a sentence, and nothing by which one command becomes two.
_WORD = re.compile(r"""[\w.@:+/=,~$*%^{}()\[\]"'-]{1,80}(?: [\w.@:+/=,~$(){}"'-]{1,40}){0,3}""", re.ASCII)
_SECRET_NAME = re.compile(r"(?i)(?:^|[_-])(?:key|token|secret|pass|password|passwd|pat|auth|credentials?|dsn)$")
_SECRET_OPTION = re.compile(r"(?i)--(?!no-|with-)(?:\w+-)*(?:token|secret|password)")
_RANDOM_VALUE = re.compile(r"(?=[\w+=-]*\d)(?=[\w+=-]*[A-Za-z])[A-Za-z0-9+=]{16}", re.ASCII)


def shown(words: Iterable[str], folder: str = "") -> str:
    """The words as a command to run in that folder of the project; empty if any of them may not be shown."""
    return _shown(tuple(words), folder)


@lru_cache(maxsize=1024)
def _shown(words: tuple[str, ...], folder: str) -> str:
    plain = [_without_top(_without_secret(word, before), folder) for before, word in pairwise(("", *words))]
    if LEFT_OUT in plain or not all(_WORD.fullmatch(word.replace(SECRET, "x")) for word in plain):
        return ""
    text = " ".join(plain)
    return text if len(text) <= _MOST_CHARS and MASK not in text and LEFT_OUT not in text else ""


def _without_secret(word: str, before: str) -> str:
    if _SECRET_OPTION.fullmatch(before) and not unquoted(word).startswith(("-", "$")):
        return SECRET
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
