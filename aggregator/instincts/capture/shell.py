"""Splits a shell command into steps, and says of each whether its exit status and its output could be seen."""

from functools import lru_cache

from aggregator.instincts.capture import naming
from aggregator.instincts.capture.syntax import pieces, unquoted
from aggregator.instincts.capture.tokens import is_token

# What stands for the project's top folder in a stored command.
TOP = "$PROJECT"

_FILTERS = ("grep", "rg", "wc", "jq", "awk", "sed", "Select-String")
# The words of the shell's grammar. A program may follow those of the first two kinds, and none follows the last.
_BRANCHING = ("if", "then", "elif", "else", "do", "while", "until", "!")
_OPENING = (*_BRANCHING, "time", "{", "coproc")
_NO_PROGRAM = ("for", "select", "case", "in", "done", "fi", "esac", "}")


class Step:
    """One program that a command runs."""

    # Whether it reads another step's output, and whether it reads any input at all.
    piped = False
    fed = False
    # Whether its exit status is lost, as before a pipe or a semicolon.
    status_hidden = False
    # Whether what it printed is lost too, or it may not have run at all.
    output_hidden = False
    # The files that its output is sent to, or that it edits in place.
    written: tuple[str, ...] = ()
    # Whether a closing bracket follows it, which undoes any `cd`.
    ends_subshell = False

    def __init__(self, variables: list[str], typed: list[str]) -> None:
        self.variables = variables
        self.typed = typed
        self.words = list(map(unquoted, typed))
        positions = naming.name_positions(self.words)
        self.name = [self.words[position] for position in positions]
        # Where the options and arguments start.
        self.end = positions[-1] + 1
        self.options = [word for word in self.words[self.end :] if word.startswith("-")]
        self.arguments = [word for word in self.words[self.end :] if not word.startswith("-")]
        # The name as it may be shown, or empty if it may not.
        self.form = _form(tuple(self.name))
        self.program = self.form.partition(" ")[0]
        self.role = naming.role_of(self.name, self.options) if self.form else naming.LOOK
        # Whether what it prints is about its own success, unlike a file or a log that it shows.
        self.works = self.role not in (naming.LOOK, naming.EDIT) and self.words[0] not in naming.SHELL_SETUP
        # Whether a status other than 0 means a failure. From `grep` or `test` it is only an answer.
        self.can_fail = self.role == naming.EDIT or self.program not in naming.UTILITIES

    @property
    def is_unseen(self) -> bool:
        """Whether nothing shows how it ended."""
        return self.status_hidden and self.output_hidden

    @property
    def may_fail_quietly(self) -> bool:
        """Whether its output may tell of a failure or of findings although the command's status is 0."""
        return self.works and (self.status_hidden or self.role in naming.CHECKS)


@lru_cache(maxsize=1024)
def _form(name: tuple[str, ...]) -> str:
    words = []
    for word in name:
        word = word.removeprefix(f"{TOP}/")
        if word.startswith(("/", "~", "$", "..")):
            word = word.rpartition("/")[2]
        if word == "..." or not is_token(word):
            return ""
        words.append(word)
    return " ".join(words)


@lru_cache(maxsize=4096)
def steps(command: str) -> tuple[Step, ...]:
    """Every program in the command, in order."""
    reader = _Reader()
    for redirection, separator, word in pieces(command):
        if redirection:
            reader.redirection = redirection
        elif word:
            reader.add(word)
        elif separator:
            reader.end_step(separator)
        reader.previous = separator
    reader.end_step("\n")
    return tuple(reader.steps)


class _Reader:
    def __init__(self) -> None:
        self.steps: list[Step] = []
        self.redirection = ""
        # The last piece, if it was a separator.
        self.previous = ""
        self._words: list[str] = []
        self._targets: list[str] = []
        self._errors_diverted = self._fed = False
        # The separator before the words being read, and how many steps it can hide the status of.
        self._joint = ""
        self._chain_start = 0
        # The piece that ends a stretch in which no word is a program: a pattern of `case`, a list, a sum or a test.
        self._awaited = ""

    def add(self, word: str) -> None:
        redirection, self.redirection = self.redirection, ""
        if word in ("]]", "esac"):
            self._awaited = ""
        elif word == "[[" and set(self._words) <= set(_OPENING):
            self._awaited = "]]"
        if self._awaited == ")":
            return
        if not redirection or "&" in redirection[1:]:
            self._words.append(word)
        elif redirection.startswith("2>"):
            self._errors_diverted = True
        elif ">" in redirection:
            self._targets.append(unquoted(word))
        else:
            self._fed = True

    def end_step(self, separator: str) -> None:
        redirection, self.redirection = self.redirection, ""
        if self._awaited:
            if separator == self._awaited or (separator == "\n" and self._words):
                self._awaited = ""
            if self._awaited or not self._words:
                return
        if not redirection and self._opens_no_command(separator):
            self._hide_earlier_steps()
            self._words, self._awaited = [], "" if separator == ")" else ")"
            return
        if not self._words:
            if separator in ("|", "||", "&&", ";"):
                self._joint = separator
            return
        self._hide_earlier_steps()
        step = _step(self._words)
        if step:
            self._place(step, separator)
        self._words, self._targets, self._joint = [], [], separator
        self._errors_diverted = self._fed = False

    def _opens_no_command(self, separator: str) -> bool:
        """Whether the words so far begin `case`, `NAME()` or `NAME=(`, or the separator makes `;;` or `((`."""
        words = [word for word in self._words if word not in _OPENING]
        if not words:
            return separator == self.previous and separator in (";", "(")
        return words[0] == "case" or (
            separator == "(" and (len(words) == 1 or words[0] == "function") and words != ["for"]
        )

    def _hide_earlier_steps(self) -> None:
        """A pipe loses the status of the step before it, and other joints that of the whole `&&` chain."""
        if self._joint in ("||", ";", "\n"):
            for step in self.steps[self._chain_start :]:
                step.status_hidden = True
            self._chain_start = len(self.steps)
        elif self._joint == "|":
            for step in reversed(self.steps):
                step.status_hidden = True
                step.output_hidden |= self._words[0] in _FILTERS
                if not step.piped:
                    break

    def _place(self, step: Step, separator: str) -> None:
        step.piped = self._joint == "|"
        step.fed = step.piped or self._fed
        if separator == "&" or self._joint == "||" or self._words[0] in _BRANCHING:
            step.status_hidden = step.output_hidden = True
        step.ends_subshell = separator == ")"
        if self._targets or self._errors_diverted:
            step.output_hidden = True
        if written := self._targets + _edited_in_place(step):
            step.written = tuple(file for file in written if file != "/dev/null")
        self.steps.append(step)


def _step(words: list[str]) -> Step | None:
    variables = []
    for position, word in enumerate(words):
        name, equals, _ = word.partition("=")
        if equals and name.isidentifier():
            variables.append(word)
        elif word == "function" or (word == "-p" and words[position - 1] == "time"):
            return _step(words[position + 1 + (word == "function") :])
        elif word in _NO_PROGRAM:
            return None
        elif word not in _OPENING and not _only_sets_variables(words, position):
            return Step(variables, words[position:])
    return None


def _only_sets_variables(words: list[str], position: int) -> bool:
    return words[position] == "env" and "=" in "".join(words[position + 1 : position + 2])


def _edited_in_place(step: Step) -> list[str]:
    if step.program == "tee":
        return step.arguments
    if step.program in ("sed", "perl") and step.role == naming.EDIT:
        return [word for word in step.arguments if word][1:]
    return []
