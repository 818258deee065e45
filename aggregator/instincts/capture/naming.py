"""Which words of a command name it, and what its job seems to be: `uv run pytest -x a.py` is `uv run pytest`, a test.

A name is found by shape, so any program has one. The words in the tables only say what a name suggests.
"""

from functools import lru_cache

from aggregator.instincts.capture.tokens import is_token, word_set

FORMAT, TYPECHECK, TEST, LINT, BUILD = "format", "typecheck", "test", "lint", "build"
CHECKS = (FORMAT, LINT, TYPECHECK, BUILD, TEST)
SETUP, EDIT, LOOK = "setup", "edit", "look"

# After one of these comes another program, or a task.
LAUNCHING = ("run", "run-script", "exec", "x", "dlx", "tool", "-m")
# These shape how a program runs, and are no part of its name.
WRAPPERS = ("timeout", "gtimeout", "sudo", "env", "command", "exec", "nice", "nohup", "xargs")
# The shell's own commands and the standard utilities that change nothing.
UTILITIES = word_set(
    "[ [[ ag awk base64 basename break case cat cd cmp column comm continue curl cut date diff dirname done du echo "
    "esac exit false fd fi file find for grep head jq less ls lsof nl od pgrep popd printf ps pushd pwd read realpath "
    "rg sed seq set sleep sort stat tail tee test tr tree true type uniq wait wc which whereis man xxd } Get-Content "
    "Get-ChildItem Select-String Select-Object"
)
# These change the shell for the commands that follow.
SHELL_SETUP = ("source", ".", "export", "unset", "eval")

_FILE_COMMANDS = {
    **dict.fromkeys(("cp", "ln", "mkdir", "touch", "chmod", *SHELL_SETUP), SETUP),
    **dict.fromkeys(("mv", "rm", "rmdir", "patch", "apply_patch", "kill", "pkill"), EDIT),
}
_GIT_EDITS = ("checkout", "switch", "restore", "stash", "reset", "mv", "rm", "apply", "revert", "clean")
_GIT_LOOKS = ("add", "branch", "grep", "blame", "remote", "rev-parse", "ls-files", "check-ignore")
# A word of a name, and the role that it suggests. The first row that fits decides.
_WORDS = {
    LOOK: "view log logs show diff list ls status checks info inspect ps api search describe help version why",
    FORMAT: "fmt format gofmt goimports gofumpt black isort prettier rustfmt dprint oxfmt",
    TYPECHECK: "typecheck types type mypy pyright basedpyright pyrefly ty tsc tsgo vue-tsc svelte-check",
    TEST: "test tests pytest unittest jest vitest mocha nextest gotestsum playwright rspec tox nox e2e",
    LINT: "lint vet clippy golangci-lint staticcheck ruff flake8 pylint eslint biome oxlint shellcheck pre-commit "
    "check ci verify",
    BUILD: "build compile",
    SETUP: "install i add get sync tidy download generate gen codegen migrate setup up pull fetch "
    "reinstall uninstall upgrade",
}
_ANY_CHECK = ("check", "ci", "verify")
_ROLE_OF = {word: role for role, words in reversed(_WORDS.items()) for word in words.split()}
_EXACT_ROLES = {
    "cargo check": BUILD,
    "npm ci": SETUP,
    **{f"git {verb}": EDIT for verb in _GIT_EDITS},
    **{f"git {verb}": LOOK for verb in _GIT_LOOKS},
}
# These still belong to the name when they follow a word of the table: `ruff check`, but not `mypy src`.
_VERBS = ("check", "format", "fmt", "lint", "run", "test", "ci", "install")
_OPTIONS_WITH_VALUE = word_set(
    "-C -F -R -w --filter --workspace --prefix --cwd --dir --directory --project --with --extra --group --python "
    "--package --manifest-path"
)
_SEPARATORS = str.maketrans("-_:.", "    ")
_MOST_SUBCOMMANDS = 2


@lru_cache(maxsize=4096)
def program_name(word: str) -> str:
    """The program without its folder and version: `python` for `/usr/bin/python3.12`."""
    name = word.rpartition("/")[2].removesuffix(".exe")
    if name in _ROLE_OF or name in UTILITIES:
        return name
    return name.rstrip("0123456789.") or name


def name_positions(words: list[str]) -> list[int]:
    """Which of the words make the name: the program, its subcommands, and any program that it launches."""
    positions = [_first_program(words)]
    if words[positions[0]] in UTILITIES:
        return positions
    subcommands = 0
    while subcommands <= _MOST_SUBCOMMANDS:
        position = _next_in_name(words, positions, subcommands)
        if position is None:
            break
        launched = _launches(words, positions)
        positions.append(position)
        subcommands = 0 if launched else subcommands + 1
    return positions


def _first_program(words: list[str]) -> int:
    if words[0] in ("bash", "sh") and words[1:] and words[1].endswith(".sh"):
        return 1
    if words[0] not in WRAPPERS or words[1:2] == ["-v"]:
        return 0
    for position, word in enumerate(words):
        if word not in WRAPPERS and word[:1] not in "-0123456789" and "=" not in word:
            return position
    return 0


def _launches(words: list[str], positions: list[int]) -> bool:
    """Whether the name so far ends in a word that a program follows. `vitest run` launches nothing."""
    if len(positions) < 2 or words[positions[-1]] not in LAUNCHING:
        return False
    return program_name(words[positions[-2]]) not in _ROLE_OF


def _next_in_name(words: list[str], positions: list[int], subcommands: int) -> int | None:
    if _launches(words, positions):
        return _launched(words, positions[-1])
    last = program_name(words[positions[-1]])
    if not subcommands and (last in UTILITIES or last in _FILE_COMMANDS):
        return None
    position = _after_options(words, positions[-1] + 1, skip_all=False)
    if position < len(words) and _continues(words[position], last, subcommands):
        return position
    return None


def _launched(words: list[str], verb: int) -> int | None:
    """The position of the program or task that follows a launching word."""
    position = _after_launcher(words, verb, min(_after_options(words, verb + 1, skip_all=True), len(words)))
    if (
        position < len(words)
        and is_token(words[position])
        and not _may_be_a_value(words[position], words[position - 1])
    ):
        return position
    return None


def _after_launcher(words: list[str], verb: int, position: int) -> int:
    """Where a launcher has options of its own, a `--` that a program follows shows where they end."""
    if words[position - 1].startswith("-") and "--" in words[verb:-1]:
        after = words.index("--", verb) + 1
        if not words[after].startswith("-"):
            return after
    return position


def _may_be_a_value(word: str, before: str) -> bool:
    """After an option of which nothing is known: `cargo run --bin server`, unlike `uv run --frozen pytest`."""
    takes_none = before in ("--", "-m") or "=" in before or before.startswith("--no-")
    return before.startswith("-") and not takes_none and word not in _ROLE_OF


def _after_options(words: list[str], position: int, skip_all: bool) -> int:
    """The position of the next word that is no option. An option of which nothing is known ends the name."""
    while position < len(words):
        word = words[position]
        skipped = word.startswith("-") and (skip_all or _stands_before_a_verb(words, position))
        if word in _OPTIONS_WITH_VALUE:
            position += 2
        elif skipped or word.startswith("+") or word.partition("=")[0] in _OPTIONS_WITH_VALUE:
            position += 1
        else:
            break
    return position


def _stands_before_a_verb(words: list[str], position: int) -> bool:
    following = "".join(words[position + 1 : position + 2])
    return words[position] != "-m" and following in (*_VERBS, "build", "exec", "log", "diff", "show")


def _continues(word: str, last: str, subcommands: int) -> bool:
    """Whether the word is a subcommand of the one before it."""
    if last in _ROLE_OF:
        return word in _VERBS and _ROLE_OF[last] in CHECKS and last not in _VERBS
    if word == "-m":
        return not subcommands
    if subcommands and last in LAUNCHING:
        return False
    return word in LAUNCHING or (subcommands < _MOST_SUBCOMMANDS and _is_bare(word))


def _is_bare(word: str) -> bool:
    """Whether the word could be a subcommand or a task, unlike a path, a number or an identifier."""
    letters = word.replace("-", "").replace(":", "").replace("2", "")
    return word[:1].isalpha() and letters.isalpha() and is_token(word, 24) and word.islower()


def role_of(name: list[str], options: list[str]) -> str:
    """One of `CHECKS`, `SETUP`, `EDIT` or `LOOK`; empty where the name suggests nothing."""
    program = program_name(name[0])
    if program in ("sed", "perl") and any(option.startswith(("-i", "-pi", "-0pi")) for option in options):
        return EDIT
    if program in UTILITIES or program == "command" or options[:1] in (["--version"], ["--help"]):
        return LOOK
    return _FILE_COMMANDS.get(program) or _EXACT_ROLES.get(" ".join(name[:2])) or _suggested_role(name)


def is_any_check(name: list[str]) -> bool:
    """Whether only a word such as `check` or `ci` gives the name its role, so that it may run checks of any kind."""
    words = [word for each in name for word in program_name(each).translate(_SEPARATORS).split() if word in _ROLE_OF]
    return bool(words) and all(word in _ANY_CHECK for word in words)


def _suggested_role(name: list[str]) -> str:
    """The last word that suggests anything decides, but `check` only says that a tool does its usual job."""
    roles = [role for role in map(_role_of_word, name) if role]
    if name[-1] == "check" and len(roles) > 1:
        return roles[-2]
    return "".join(roles[-1:])


@lru_cache(maxsize=4096)
def _role_of_word(word: str) -> str:
    name = program_name(word).lower()
    if name in _ROLE_OF:
        return _ROLE_OF[name]
    suggested = {_ROLE_OF.get(part) for part in name.translate(_SEPARATORS).split()}
    for role in (FORMAT, TYPECHECK, TEST, LINT, BUILD, SETUP):
        if role in suggested:
            return role
    return ""
