"""What each family of signatures is, and how a failure of it is put into words."""

from typing import NamedTuple

from aggregator.instincts.capture.edits import LANGUAGES
from aggregator.instincts.capture.signatures import NO_MODULE

# A rule that a check raised, and an error in code that a compiler found.
LINT, COMPILE = "lint", "compile"
# Code that ran and went wrong.
RUNTIME = "runtime"
# A word of the command is unknown, so nothing ran.
START = "start"
# The machine, the folder or the project's set-up is at fault, as far as anything shows.
SETUP = "setup"
HOOK = "hook"
# The shell, a file tool or the agent's client refused the call.
REFUSAL = "refusal"

COMMANDS = "Commands that fail here"
HOOKS = "Commit hooks that fail"
FILE_TOOLS = "File tools"
NO_ADVICE = "New code is checked for it."
NO_FIX = "No command is known to put it right."
# What earlier releases wrote in its place.
FIXED_BY_EDITS = "An edit to the code has put it right."


class Family(NamedTuple):
    kind: str
    # How the names of its instincts start.
    prefix: str
    group: str = COMMANDS
    source: str = ""
    tool: str = ""
    language: str = ""

    @property
    def files(self) -> tuple[str, ...]:
        return LANGUAGES.get(self.language, ())


FAMILIES = {
    "golangci": Family(LINT, "lint", "Go lint failures", "golangci-lint", "golangci-lint", "go"),
    "ruff": Family(LINT, "lint", "Python lint failures", "The Python linter", "ruff", "python"),
    "pylint": Family(LINT, "lint", "Python lint failures", "pylint", "pylint", "python"),
    "mypy": Family(LINT, "mypy", "Python type errors", "mypy", "mypy", "python"),
    "pyright": Family(LINT, "pyright", "Python type errors", "pyright", "pyright", "python"),
    "ty": Family(LINT, "ty", "Python type errors", "ty", "ty", "python"),
    "eslint": Family(LINT, "lint", "JavaScript lint findings", "ESLint", "eslint", "js"),
    "biome": Family(LINT, "lint", "JavaScript lint findings", "Biome", "biome", "js"),
    "clippy": Family(LINT, "clippy", "Rust lint findings", "Clippy", "cargo", "rust"),
    "rustlint": Family(LINT, "rust", "Rust lint findings", "The Rust compiler", "cargo", "rust"),
    "shellcheck": Family(LINT, "lint", "Shell lint failures", "ShellCheck", "shellcheck"),
    "rule": Family(LINT, "lint", "Rules that checks raise"),
    "tsc": Family(COMPILE, "error", "TypeScript errors", "The TypeScript compiler", "tsc", "js"),
    "go": Family(COMPILE, "error-go", "Go compile errors", "The Go compiler", "go", "go"),
    "rustc": Family(COMPILE, "error-rust", "Rust compile errors", "The Rust compiler", "cargo", "rust"),
    "gorun": Family(RUNTIME, "error-go"),
    "python": Family(RUNTIME, "error-python"),
    "node": Family(RUNTIME, "error-node"),
    "exception": Family(RUNTIME, "error"),
    "test": Family(RUNTIME, "error-tests"),
    "format": Family(RUNTIME, "error"),
    "missing": Family(START, "error-not-found"),
    "option": Family(START, "error-option"),
    "value": Family(START, "error-value"),
    "arguments": Family(START, "error-arguments"),
    "variable": Family(SETUP, "error-unset"),
    "gomod": Family(SETUP, "error-go"),
    "system": Family(SETUP, "error"),
    "error": Family(SETUP, "error"),
    "exit": Family(SETUP, "error-exit"),
    "hook": Family(HOOK, "hook", HOOKS),
    "shell": Family(REFUSAL, "shell"),
    "denied": Family(REFUSAL, "denied"),
    "file": Family(REFUSAL, "file", FILE_TOOLS),
}
_NOT_INSTALLED = (
    *(NO_MODULE, "python:externally-managed-environment"),
    *("node:module-not-found", "node:ERESOLVE", "node:outdated-lockfile"),
)

# By signature or by family: what happens, and what to do where no fix was seen.
# With advice, even empty, a failure is worth telling by itself. With None it is told only along with a fix.
_WORDING: dict[str, tuple[str, str | None]] = {
    "missing": ("`{command}` fails: `{token}` is not found.", ""),
    "option": ("`{command}` rejects the option `{token}`.", ""),
    "value": ("`{command}` rejects `{token}`.", ""),
    "arguments": ("`{command}` is given more arguments than it takes, and rejects the unexpected argument.", ""),
    "variable": ("`{command}` fails because `{token}` is not set.", ""),
    "hook": ("The `{token}` hook fails.", ""),
    "denied:settings": ("`{command}` has been denied by the settings.", ""),
    "denied:hook": ("`{command}` has been blocked by a hook.", ""),
    "denied:client": ("`{command}` has been blocked by the agent's client.", ""),
    "denied:sleep": ("Claude Code has blocked `sleep` before another command.", "Run the wait in the background."),
    "shell:no-matches": (
        "The shell is zsh, where a glob that matches nothing fails with `no matches found`.",
        "Quote globs, and let `find -name` or the program expand them.",
    ),
    "shell:equals": ("The shell is zsh, where a word such as `===` fails.", "Quote any word that starts with `=`."),
    "shell:read-only": (
        "The shell is zsh, where `status` and a few other variables are read-only.",
        "Use other names.",
    ),
    "shell:no-folder": (
        "`cd` fails to find its folder.",
        "Give the whole path, since the shell may still be where an earlier `cd` left it.",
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
    "file:no-file": ("File tools are given paths that do not exist.", None),
    "file": ("File tools are given input that they refuse.", None),
    "system:bad-interpreter": ("`{command}` fails with `bad interpreter`.", ""),
    "node:module-not-found": ("`{command}` fails with `Cannot find module`.", None),
    "gomod:out-of-date": ("`{command}` fails because go.mod is out of date.", None),
    **dict.fromkeys(("system", "gomod", "gorun"), ("`{command}` fails ({label}).", None)),
    "format": ("`{command}` fails on unformatted files.", "Run the formatter before it."),
    **dict.fromkeys(("error", "exit", "test"), ("`{command}` fails.", None)),
}
_OTHERWISE = ("`{command}` fails with `{label}`.", None)


def family_of(signature: str) -> Family:
    return FAMILIES[signature.partition(":")[0]]


def token_of(signature: str) -> str:
    return signature.partition(":")[2]


def kind_of(signature: str) -> str:
    """The kind of failure, whatever narrower token the signature has."""
    return SETUP if signature.partition(" ")[0] in _NOT_INSTALLED else family_of(signature).kind


def label_of(signature: str) -> str:
    """The token as its tool prints it, so that an agent knows it on sight."""
    family, _, token = signature.partition(":")
    if family in ("go", "gorun", "gomod", "system"):
        return token.replace("-", " ")
    return token


def describe(signature: str, command: str) -> str:
    """The sentence that says how the command fails."""
    token = token_of(signature)
    if signature.startswith("missing:") and token == command.partition(" ")[0]:
        return f"`{token}` is not found."
    return _wording(signature)[0].format(command=command, token=token, label=label_of(signature))


def standing_advice(signature: str) -> str | None:
    """What to do when no fix was seen, perhaps nothing; None if the bare failure is not worth telling."""
    return _wording(signature)[1]


def _wording(signature: str) -> tuple[str, str | None]:
    return _WORDING.get(signature) or _WORDING.get(signature.partition(":")[0], _OTHERWISE)
