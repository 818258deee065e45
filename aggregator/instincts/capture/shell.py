"""Splits a shell command into steps, and says what each one is: `CI=1 uv run pytest -x | tail` is a test."""

import re
from functools import lru_cache


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


CHECKS = ("format", "lint", "typecheck", "build", "test")

# A tool, a subcommand or a word of a task's name, and the role that it gives away. The first row that fits decides.
_ROLES = {
    "format": "fmt format gofmt goimports gofumpt black isort prettier rustfmt dprint oxfmt",
    "typecheck": "typecheck types type mypy pyright basedpyright pyrefly ty tsc tsgo vue-tsc svelte-check",
    "test": "test tests pytest unittest jest vitest mocha nextest gotestsum playwright rspec tox nox e2e",
    "lint": "lint vet clippy golangci-lint staticcheck ruff flake8 pylint eslint biome oxlint shellcheck pre-commit "
    "check ci verify",
    "build": "build compile",
    "setup": "install i add get sync tidy download generate gen codegen migrate setup up pull fetch chmod source",
}
_ROLE_OF = {word: role for role, words in reversed(_ROLES.items()) for word in words.split()}
_EXACT_ROLES = {
    "cargo check": "build",
    "npm ci": "setup",
    **dict.fromkeys(("cp", "ln", "mkdir", "mv", "rm", "touch", "kill", "pkill"), "edit"),
    **dict.fromkeys(("git checkout", "git restore", "git stash", "git switch", "git reset", "git mv"), "edit"),
}
_LOOKING = _words(
    "[ [[ ag awk basename cat cd cut date diff dirname done du echo esac exit export false fd fi file find for git "
    "grep head jq less ls popd printf ps pushd pwd read rg sed set sleep sort stat tail tee test tr tree true type "
    "uniq wc which xargs Get-Content Get-ChildItem Select-String Select-Object"
)
_GIT_ACTS = ("push", "pull", "fetch", "rebase", "merge", "commit", "submodule")
_FILTERS = ("grep", "rg", "wc", "jq", "awk", "sed", "Select-String")
_PREFIXES = ("time", "timeout", "sudo", "env", "command", "exec", "nice", "nohup", "if", "then", "else", "do", "!", "{")
_LAUNCHERS = {
    **dict.fromkeys(("uv", "poetry", "pipenv", "pdm", "hatch", "pipx"), ("run",)),
    **dict.fromkeys(("npm", "pnpm", "yarn", "bundle", "mise"), ("exec", "dlx", "x")),
    **dict.fromkeys(("npx", "uvx", "bunx"), ()),
    "python": ("-m",),
    "go": ("tool",),
}
_RUNNERS = ("make", "just", "task", "mise", "npm", "pnpm", "yarn", "bun", "turbo", "nx", "poe", "gradlew", "mvn")
_WITH_SUBCOMMANDS = _words("go cargo git gh docker ruff uv pip poetry pdm golangci-lint biome deno next pre-commit")
_GROUPS = ("mod", "pip", "compose", "pr", "issue")
_FLAGS_WITH_VALUE = _words(
    "-C -c -f -F -w --filter --workspace --prefix --cwd --dir --directory --project --with --extra --group --python "
    "--package --manifest-path"
)
_PIECE = re.compile(
    r"(?s)(\d?[<>]++(?:&\d?)?|&>>?)|(&&|\|\|?|[;&()\n])|\\\n|#[^\n]*"
    r"""|((?:[^\s;&|()<>'"\\]++|\\.|'[^']*+'?|"(?:[^"\\]++|\\.)*+"?)++)"""
)
_TOKEN_SIGNS = frozenset("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.@:+/-")


class Step:
    """One program run.

    `form` is how it was called, without arguments (`uv run ruff check`), and is safe to show; `tool` is what does the
    work (`ruff`), or for a task the form. `role` is one of `CHECKS`, `setup`, `edit`, `look` or empty. `unchecked`
    says that its exit status was lost, and `filtered` that its output was too.
    """

    def __init__(self, words: list[str], variables: list[str]) -> None:
        self.words = words
        self.unchecked = self.filtered = False
        rest, form = list(words), []
        while True:
            program = rest.pop(0)
            self.tool = _tool(program)
            form.append(program if program[:1] not in "/~$" and ".." not in program else program.rpartition("/")[2])
            if not (self.tool in _LAUNCHERS and _launches(_LAUNCHERS[self.tool], rest, form)):
                break
        groups = ("run", "run-script") if self.tool in _RUNNERS else _GROUPS
        named = _subcommands(rest, groups) if self.tool in _RUNNERS or self.tool in _WITH_SUBCOMMANDS else []
        form += named
        self.form = " ".join(form) if all(map(is_token, form)) else ""
        self.role = _role(self.tool, named, rest, is_script="/" in program) if self.form else "look"
        self.wrapped = self.tool in _RUNNERS or form[0] != self.tool or len(form) > 1 + len(named)
        if self.tool in _RUNNERS and self.role != "setup":
            self.tool = self.form
        self.arguments = [word for word in rest if not word.startswith("-")]
        self.options = sorted({*variables, *(word for word in rest if word.startswith("-"))})


def is_token(text: str, length: int = 48) -> bool:
    """Whether an agent may be shown this: short, and with no room for a sentence or for markup."""
    return 0 < len(text) <= length and _TOKEN_SIGNS.issuperset(text) and text.count("-") + text.count("_") <= 6


def without_heredocs(command: str) -> str:
    """The command less the documents fed to it, which are file contents."""
    if "<<" not in command:
        return command
    kept, end = [], ""
    for line in command.split("\n"):
        if end:
            end = "" if line.strip() == end else end
            continue
        kept.append(line)
        after = line.partition("<<")[2].lstrip("- ").split()
        marker = after[0].strip("'\"\\);") if after else ""
        end = marker if marker.replace("-", "_").isidentifier() else ""
    return "\n".join(kept)


@lru_cache(maxsize=4096)
def steps(command: str) -> tuple[Step, ...]:
    """The first program of each pipeline, in order."""
    found: list[Step] = []
    words: list[str] = []
    joint, redirected, diverted = "", False, False
    for redirect, separator, word in [*_PIECE.findall(command), ("", "\n", "")]:
        if redirect:
            redirected = "&" not in redirect[1:]
            diverted |= redirected and redirect[0] not in "2<"
        elif word:
            words += [] if redirected else [word.strip("'\"")]
            redirected = False
        elif separator and words:
            step = None if joint == "|" else _step(words)
            if found and joint in ("|", "||", ";", "\n"):
                found[-1].unchecked = True
                found[-1].filtered |= joint == "|" and words[0] in _FILTERS
            if step:
                step.filtered, step.unchecked = diverted or separator == "&", separator == "&"
                found.append(step)
            words, joint, diverted = [], separator, False
        elif separator in ("|", "||", "&&", ";"):
            joint = separator
    return tuple(found)


def _step(words: list[str]) -> Step | None:
    variables = []
    for index, word in enumerate(words):
        name, assigns, _ = word.partition("=")
        if assigns and name.isidentifier():
            variables.append(f"{name}=")
        elif word in ("bash", "sh") and words[index + 1 :] and words[index + 1].endswith(".sh"):
            continue
        elif word and word not in _PREFIXES and not (index and word[0] in "-0123456789"):
            return Step(words[index:], variables)
    return None


def _tool(program: str) -> str:
    name = program.rpartition("/")[2].removesuffix(".exe")
    return name.rstrip("0123456789.") if name.startswith(("python", "pip")) else name


def _skip_flags(rest: list[str]) -> list[str]:
    """Take the leading flags off, and return them."""
    skipped: list[str] = []
    while rest and rest[0].startswith(("-", "+")):
        count = 2 if rest[0] in _FLAGS_WITH_VALUE else 1
        skipped.append(rest[0])
        del rest[:count]
    return skipped


def _launches(verbs: tuple[str, ...], rest: list[str], form: list[str]) -> bool:
    """If the rest is a program for the launcher to run, move the launcher's own words out of it."""
    if verbs and not (rest and rest[0] in verbs):
        return False
    inner = rest[1:] if verbs else list(rest)
    _skip_flags(inner)
    if inner and inner[0]:
        form += rest[:1] if verbs else []
        rest[:] = inner
        return True
    return False


def _subcommands(rest: list[str], groups: tuple[str, ...]) -> list[str]:
    named: list[str] = []
    flags = _skip_flags(rest)
    while rest and is_token(rest[0]) and not {"/", "."} & set(rest[0]) and len(named) < 2:
        named.append(rest.pop(0))
        if named[-1] not in groups:
            break
        flags += _skip_flags(rest)
    rest += flags
    return named


def _role(tool: str, named: list[str], rest: list[str], is_script: bool) -> str:
    if exact := _EXACT_ROLES.get(" ".join([tool, *named])):
        return exact
    if tool in ("sed", "perl") and any(word.startswith(("-i", "-pi")) for word in rest):
        return "edit"
    if tool in _LOOKING and not (tool == "git" and named and named[0] in _GIT_ACTS):
        return "look"
    if tool == "gh":
        return ""
    name = (named[-1] if named else tool).lower()
    parts = name.translate(str.maketrans("-_:.", "    ")).split() if named or is_script else []
    roles = {_ROLE_OF.get(word) for word in (name, *parts)}
    return next((role for role in _ROLES if role in roles), _ROLE_OF.get(tool, ""))
