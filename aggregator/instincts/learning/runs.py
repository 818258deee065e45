"""A step of a command together with all that shapes it: its folder, the shell's set-up, its variables and options."""

import posixpath
from functools import cached_property, lru_cache

from aggregator.instincts.capture import naming
from aggregator.instincts.capture.project import digest
from aggregator.instincts.capture.shell import TOP, Step, steps
from aggregator.instincts.capture.tokens import word_set
from aggregator.instincts.model import Command
from aggregator.masking import MASK

# The folder of a run that is not in the project, or whose folder cannot be told.
ELSEWHERE = "/"

# By common convention these choose how much is printed, or which few tests run. Neither fixes anything.
_QUIET_OPTIONS = word_set(
    "- -- -v -vv -vvv -q -qq -xvs -xv -xq -sv -vs --verbose --quiet --silent --tb --no-header --nocapture "
    "--color --no-color --lf -count --reporter --message-format"
)
# These do so only for a check. `git commit -s` signs off.
_QUIET_IN_A_CHECK = ("-x", "-s")
_SELECTING_OPTIONS = ("-k", "-run", "-t", "--grep", "--testNamePattern")
_SCRIPT_OPTIONS = ("-c", "-e", "--eval", "-")
_ONLY_CHECKING = ("--check", "-c", "-l", "--diff", "--dry-run")


class Run:
    def __init__(self, step: Step, folder: str, setup: tuple[Step, ...]) -> None:
        self.step = step
        self.folder = folder
        # The earlier steps of the command that changed the shell, such as `source .venv/bin/activate`.
        self.setup = setup
        # By name, each option's words as typed, with its value.
        self.options, self.arguments = _options_and_arguments(step)
        # The words up to the options and arguments.
        self.opening = [word.replace(f"{TOP}/", "").removeprefix("./") for word in step.words[: step.end]]
        self.is_check = step.role in naming.CHECKS
        self.environment = [*(" ".join(each.words) for each in setup), *step.variables]

    @cached_property
    def command(self) -> Command:
        """All of it, from which `last_run` makes it again."""
        steps = [[*step.variables, *step.typed] for step in (*self.setup, self.step)]
        return Command(" && ".join(map(" ".join, steps)), self.folder)

    @cached_property
    def is_script(self) -> bool:
        """Whether it runs code of the moment, so that no two runs are the same command."""
        rest = self.step.typed[self.step.end :]
        if rest:
            return rest[0] in _SCRIPT_OPTIONS and not self.step.role
        return self.step.fed and self.step.role == ""

    @cached_property
    def script(self) -> str:
        """The file that an interpreter is given to run, as typed; empty if there is none."""
        first = "".join(self.step.typed[self.step.end :][:1])
        is_file = "." in first.rpartition("/")[2] and not first.startswith("-")
        return first if is_file and not self.step.role else ""

    @cached_property
    def job(self) -> list[str]:
        """The name without what launches it: `pytest` for `uv run pytest` and for `python3 -m pytest`."""
        name = self.step.name
        start = 0
        for position, word in enumerate(name[1:-1], 2):
            if word in naming.LAUNCHING:
                start = position
        return [naming.program_name(word) for word in name[start:]]

    @cached_property
    def module(self) -> str:
        """What it runs, in dotted form: `app.cli` for `python app/cli.py` and for `python -m app.cli`; or empty."""
        if self.step.name[-2:-1] == ["-m"]:
            return self.step.name[-1]
        return self.script.removeprefix("./").rpartition(".")[0].replace("/", ".")

    @cached_property
    def moments(self) -> list[str]:
        """What a pass of it shows, apart from `command_moment`."""
        moments = [self.program_moment(), *map(self.name_moment, self.options)]
        if self.step.can_fail:
            moments.append(self.name_moment())
        return moments

    def program_moment(self) -> str:
        """The moment of a session in which this program was found and ran."""
        return moment("found", *self.environment, self.opening[0])

    def name_moment(self, option: str = "") -> str:
        """The moment of a session in which it passed with any arguments, and with the option if one is given."""
        return moment("passed", self.folder, *self.environment, *self.opening, option)

    def command_moment(self) -> str:
        """The moment of a session in which this very command passed."""
        options = [word for words in self.options.values() for word in words]
        return moment("same", self.folder, *self.environment, *self.opening, *options, *self.arguments)

    def failure_moment(self, cause: str, option: str = "") -> str:
        """The moment of a session in which it failed with that signature, or that family of them."""
        return moment("failed", cause, self.name_moment(option))


@lru_cache(maxsize=4096)
def moment(what: str, *words: str) -> str:
    """A fact about a session, which keeps none of the words."""
    return f"{what} {digest(' '.join(words))}"


def is_quiet(option: str, step: Step) -> bool:
    return option in _QUIET_OPTIONS or (option in _QUIET_IN_A_CHECK and step.role in naming.CHECKS)


def _options_and_arguments(step: Step) -> tuple[dict[str, list[str]], list[str]]:
    options: dict[str, list[str]] = {}
    arguments = []
    awaiting = ""
    for word, typed in zip(step.words[step.end :], step.typed[step.end :], strict=True):
        name, equals, _ = word.partition("=")
        if is_quiet(name, step):
            awaiting = ""
        elif word.startswith("-"):
            options.setdefault(name, []).append(typed)
            awaiting = "" if equals else name
        elif awaiting:
            options[awaiting].append(typed)
            awaiting = ""
        else:
            arguments.append(word)
    for name in _SELECTING_OPTIONS:
        arguments += options.pop(name, [])
    return options, arguments


@lru_cache(maxsize=4096)
def runs(command: str, folder: str = "") -> tuple[Run, ...]:
    """The steps that have a name, other than `cd`, for a command that was given in that folder of the project."""
    found = []
    setup: tuple[Step, ...] = ()
    if posixpath.isabs(folder) or folder[1:2] == ":" or MASK in folder:
        folder = ELSEWHERE
    start = folder
    for step in steps(command):
        if step.program in ("cd", "pushd"):
            folder = _entered(folder, "".join(step.arguments[:1]))
        elif step.form:
            found.append(Run(step, folder, setup))
        if _changes_the_shell(step):
            setup += (step,)
        if step.ends_subshell or step.program == "popd":
            folder = start
    return tuple(found)


def last_run(command: Command) -> Run | None:
    found = runs(command.line, command.folder or "")
    return found[-1] if found else None


def _changes_the_shell(step: Step) -> bool:
    if step.words[0] == "set":
        # Without `set -a`, what a sourced file assigns does not reach the command.
        return step.words[-1] in ("-a", "+a", "allexport")
    return step.words[0] in naming.SHELL_SETUP or step.name[1:2] in (["use"], ["activate"])


def _entered(folder: str, target: str) -> str:
    if target.startswith(TOP) or "--show-toplevel" in target:
        folder, target = "", target.removeprefix(TOP).rpartition(")")[2].lstrip("/") or "."
    if folder == ELSEWHERE or target[:1] in ("", "/", "~", "$") or MASK in target:
        return ELSEWHERE
    path = posixpath.normpath(posixpath.join(folder, target))
    if not path.strip("./"):
        return ""
    return ELSEWHERE if path.startswith("..") else path


def rewrites_code(run: Run) -> bool:
    """Whether it is a formatter or a linter that puts things right, and does not only report them."""
    words = " ".join([*run.step.name, *run.step.options])
    if run.step.role == naming.FORMAT:
        return "check" not in words and not set(run.step.options).intersection(_ONLY_CHECKING)
    return run.step.role == naming.LINT and ("fix" in words or "--write" in words)


def edited_files(run: Run) -> list[str]:
    """The project's files that a step writes as an editor would, and not as a program keeps its log."""
    if not run.step.written or run.step.works or run.folder == ELSEWHERE:
        return []
    paths = [_entered(run.folder, file) for file in run.step.written]
    return [path for path in paths if path not in ("", ELSEWHERE)]
