"""Says whether a shell command runs a program with some words. This is all that a `command` check asks."""

from __future__ import annotations

from aggregator.instincts.capture.shell import steps
from aggregator.instincts.capture.syntax import pieces, without_here_documents

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

# These run the program that follows their own options, of which the listed ones take a value. A launcher such as
# `uv run` or `python -m` is not among them, since it is what a check against the bare program asks for.
_WRAPPERS = {
    "builtin": "",
    "command": "",
    "doas": "-u -C",
    "env": "-u -C --unset --chdir",
    "exec": "-a",
    "gtimeout": "-k -s --kill-after --signal",
    "nice": "-n --adjustment",
    "nohup": "",
    "setsid": "",
    "stdbuf": "-i -o -e",
    "sudo": "-u -g -h -p -C -D -R -T --user --group --chdir",
    "time": "-f -o --format --output",
    "timeout": "-k -s --kill-after --signal",
    "xargs": "-a -d -E -I -L -n -P -s",
}
_SHELLS = ("bash", "sh", "zsh", "dash", "ksh")
_MOST_DEPTH = 8


def runs(command: str, program: str, words: Sequence[str]) -> bool:
    """Whether a step of the command runs the program with all the words. A mention in an argument is no such step."""
    return any(_is_program(typed, program) and set(words) <= set(rest) for typed, *rest in _launches(command, 0))


def _is_program(typed: str, program: str) -> bool:
    return f"/{typed}".removesuffix(".exe").removesuffix(".cmd").endswith(f"/{program.removeprefix('./').lstrip('/')}")


def _launches(script: str, depth: int) -> Iterator[list[str]]:
    """The words of each program that the script starts, the program first."""
    if depth > _MOST_DEPTH:
        return
    script = without_here_documents(script)
    for step in steps(script):
        yield from _through_wrappers(list(map(_as_split, step.typed)), depth)
    if "$(" in script or "`" in script:
        without_comments = " ".join(map("".join, pieces(script)))
        for inner in _substitutions(without_comments):
            yield from _launches(inner, depth + 1)


def _through_wrappers(words: list[str], depth: int) -> Iterator[list[str]]:
    if not words or depth > _MOST_DEPTH:
        return
    yield words
    name, rest = words[0].rpartition("/")[2], words[1:]
    if name == "eval":
        yield from _launches(" ".join(rest), depth + 1)
    elif name in _SHELLS:
        letters = [word if word.startswith("-") and word[1:].isalpha() else "" for word in rest[:-1]]
        scripts = [rest[at + 1] for at, option in enumerate(letters) if "c" in option]
        if scripts:
            yield from _launches(scripts[0], depth + 1)
        elif "-n" not in rest:
            yield from _through_wrappers(_after_options(rest, "-o"), depth + 1)
    elif name == "find" and "-exec" in rest:
        yield from _through_wrappers(rest[rest.index("-exec") + 1 :], depth + 1)
    elif name in _WRAPPERS and not (name == "command" and rest[:1] in (["-v"], ["-V"])):
        yield from _through_wrappers(_after_options(rest, _WRAPPERS[name]), depth + 1)


def _after_options(words: list[str], with_a_value: str) -> list[str]:
    """The words from the first that is no option, variable or time limit."""
    at = 0
    while at < len(words):
        word = words[at]
        if not (word.startswith("-") or "=" in word or word.rstrip("smhd").replace(".", "").isdigit()):
            break
        at += 2 if word in with_a_value.split() else 1
    return words[at:]


def _as_split(typed: str) -> str:
    """The word as the shell passes it on, without its quotes and escapes."""
    if "'" not in typed and '"' not in typed and "\\" not in typed:
        return typed
    return "".join(char for char, _, is_syntax in _read(typed.replace("$'", "'")) if not is_syntax)


def _read(text: str) -> Iterator[tuple[str, bool, bool]]:
    """Each character, whether the shell takes it as it stands, and whether it only quotes or escapes."""
    quote, escaped = "", False
    for char in text:
        if escaped:
            escaped = False
            yield char, True, char == "\n"
        elif char == "\\" and quote != "'":
            escaped = True
            yield char, True, True
        elif char in "'\"" and quote in ("", char):
            quote = "" if quote else char
            yield char, True, True
        else:
            yield char, quote == "'", False


def _substitutions(script: str) -> Iterator[str]:
    """What stands in each outermost `$(...)` and pair of backticks that is not quoted away."""
    active = "".join(" " if is_literal else char for char, is_literal, _ in _read(script))
    start, depth, in_backticks = 0, 0, False
    for at, char in enumerate(active):
        if char == "`" and not depth:
            if in_backticks:
                yield script[start:at]
            start, in_backticks = at + 1, not in_backticks
        elif char == "(" and not in_backticks and (depth or active[at - 1 : at] == "$"):
            start, depth = start if depth else at + 1, depth + 1
        elif char == ")" and depth:
            depth -= 1
            if not depth:
                yield script[start:at]
