"""Turns what an agent typed into a command that can be shown: short, plain, and without the project's own path."""

import posixpath
import re
from collections.abc import Container, Iterable
from functools import lru_cache

from aggregator.instincts.capture.shell import TOP
from aggregator.instincts.capture.syntax import LEFT_OUT, unquoted
from aggregator.instincts.learning.runs import ELSEWHERE, Run, is_quiet

_MOST_CHARS = 140
# No markup, no room for a sentence, and nothing by which one command becomes two.
_WORD = re.compile(r"""[\w.@:+/=,~$*%^{}()\[\]"'-]{1,80}(?: [\w.@:+/=,~$(){}"'-]{1,40}){0,3}""", re.ASCII)


def shown(words: Iterable[str], folder: str = "") -> str:
    """The words as a command to run in that folder of the project; empty if any of them may not be shown."""
    return _shown(tuple(words), "" if folder == ELSEWHERE else folder)


@lru_cache(maxsize=1024)
def _shown(words: tuple[str, ...], folder: str) -> str:
    plain = [_without_top(word, folder) for word in words]
    text = " ".join(plain)
    return text if all(map(_WORD.fullmatch, plain)) and len(text) <= _MOST_CHARS and LEFT_OUT not in text else ""


def _without_top(word: str, folder: str) -> str:
    if TOP not in word:
        return word
    top = posixpath.relpath("/", f"/{folder}")
    if not unquoted(word).startswith(TOP):
        return word.replace(TOP, f"$PWD/{top}".removesuffix("/."))
    path = posixpath.relpath(unquoted(word).replace(TOP, "/top", 1), f"/top/{folder}")
    return path if "/" in path or path == "." else f"./{path}"


def folder_of(run: Run) -> str | None:
    """The run's folder, or None if it is not the project's or cannot follow `cd` as it is."""
    return run.folder if run.folder != ELSEWHERE and re.fullmatch(r"[\w.@+/-]*", run.folder, re.ASCII) else None


def opening(run: Run, options: Container[str] = (), arguments: Container[str] = ()) -> str:
    """The run's set-up and name, with the options named and no arguments; or empty.

    `arguments` are words that are known to be no option's value, though they follow one.
    """
    wanted = {word for name, words in run.options.items() if name in options for word in words}
    # An option that followed `--` must still follow it.
    rest = [word for word in run.step.typed[run.step.end :] if word in wanted or word == "--"]
    rest = [word for word in rest if unquoted(word) not in arguments]
    return line(run, rest[:-1] if rest[-1:] == ["--"] else rest)


def whole(run: Run) -> str:
    """The same with its options and arguments, less any at the end that only choose what is printed; or empty."""
    rest = run.step.typed[run.step.end :]
    while rest and is_quiet(rest[-1].partition("=")[0], run.step):
        rest.pop()
    return "" if run.is_script else line(run, rest)


def line(run: Run, rest: Iterable[str], end: int | None = None) -> str:
    """The run's set-up and its words up to the end of its name, or another end, and then the rest; or empty."""
    words = [*run.step.variables, *run.step.typed[: end or run.step.end], *rest]
    parts = [shown(each, run.folder) for each in (*(step.typed for step in run.setup), words)]
    return " && ".join(parts) if all(parts) else ""
