"""What is learned, as values: a cause, a fix, a session's lesson and an instinct. `telling/` puts them into words."""

import re
from collections.abc import Sequence
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

from msgspec import Struct

from aggregator.instincts.capture.checkers import CHECKERS, Checker
from aggregator.instincts.capture.project import digest

RECOVERY, FINDING = "error_recovery", "review_finding"
HABITS = USAGE, PATTERN, DECISION = "tool_usage", "code_pattern", "architecture_decision"
# ProductionOS's lines have no session, so each day of them stands for one, whose ID starts so.
FOREIGN = "productionos-"

Words = tuple[str, ...]


class Observation(NamedTuple):
    """A line of the log, checked.

    `event` is `bash`, `search`, `edit` (one that was made, in the project), `write` (any other), `start` or `other`.
    """

    id: str
    ts: str
    event: str
    session: str
    project: str
    outcome: str
    agent: str = ""
    subagent: str = ""
    cmd: str = ""
    folder: str = ""
    file: str = ""
    topic: str = ""
    created: bool = False
    signatures: Sequence[str] = ()
    constructs: Sequence[str] = ()
    dependencies: Sequence[str] = ()
    told: Sequence[str] = ()


class Value(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """The ledger stores these by their field names, and a lesson or fix by its class name too."""


class Kind(Enum):
    LINT = auto()  # a check raised a rule
    COMPILE = auto()
    RUNTIME = auto()  # code ran and went wrong
    START = auto()  # a word of the command is unknown, so nothing ran
    SETUP = auto()  # the machine, the folder or the project's set-up is at fault, as far as anything shows
    HOOK = auto()  # a commit hook
    REFUSAL = auto()  # the shell, a tool or the agent's client refused the call


# Each family of signatures: its kind, and how the names of its instincts start.
FAMILIES = {
    **{name: (Kind.COMPILE if each.compiles else Kind.LINT, each.prefix) for name, each in CHECKERS.items()},
    "gorun": (Kind.RUNTIME, "error-go"),
    "python": (Kind.RUNTIME, "error-python"),
    "node": (Kind.RUNTIME, "error-node"),
    "exception": (Kind.RUNTIME, "error"),
    "test": (Kind.RUNTIME, "error-tests"),
    "format": (Kind.RUNTIME, "error"),
    "missing": (Kind.START, "error-not-found"),
    "option": (Kind.START, "error-option"),
    "value": (Kind.START, "error-value"),
    "arguments": (Kind.START, "error-arguments"),
    "variable": (Kind.SETUP, "error-unset"),
    "gomod": (Kind.SETUP, "error-go"),
    "system": (Kind.SETUP, "error"),
    "error": (Kind.SETUP, "error"),
    "exit": (Kind.SETUP, "error-exit"),
    "hook": (Kind.HOOK, "hook"),
    **{name: (Kind.REFUSAL, name) for name in ("shell", "denied", "file", "parameter", "required", "mistyped")},
}
_NOT_INSTALLED = (
    *("python:ModuleNotFoundError", "python:externally-managed-environment"),
    *("node:module-not-found", "node:ERESOLVE", "node:outdated-lockfile"),
)


class Cause(Value, frozen=True):
    """What went wrong. In the log it is a signature, `family:token`, perhaps with a narrower token after a space."""

    family: str
    token: str
    detail: str = ""

    @staticmethod
    @lru_cache(maxsize=4096)
    def of(signature: str) -> "Cause":
        family, _, rest = signature.partition(":")
        token, _, detail = rest.partition(" ")
        return Cause(family, token, detail)

    @property
    def signature(self) -> str:
        return f"{self.family}:{self.token}"

    @property
    def kind(self) -> Kind:
        return Kind.SETUP if self.signature in _NOT_INSTALLED else FAMILIES[self.family][0]

    @property
    def checker(self) -> Checker | None:
        """The linter or compiler, if it is one's finding."""
        return CHECKERS.get(self.family)

    @property
    def is_named(self) -> bool:
        """Whether it says why a command failed, and not only that it did."""
        return self.family not in ("error", "exit", "test")

    def name(self, *more: str) -> str:
        return slug(FAMILIES[self.family][1], self.token, *more)


class Command(Value, frozen=True):
    """A line for the shell, and the folder of the project to run it in: empty for the top, None for any."""

    line: str
    folder: str | None = None
    # The same without one session's arguments, where that differs.
    general: str = ""


class _Fix(Value, frozen=True, kw_only=True, tag=True):
    """What got a failing command to pass in one session."""

    # The same for every session that made this change.
    key: str
    # The two commands in full, for the policy to judge.
    failed: Command = Command("")
    passed: Command = Command("")
    # The failing command as it is named, and the narrower token of its cause.
    named: str = ""
    detail: str = ""
    # Whether it plainly removes the cause, so that one session is proof enough.
    evident: bool = False
    # The moment of a session in which it was used and passed, and those of one in which it did not work.
    works: str = ""
    fails: Words = ()


class LeaveOut(_Fix, frozen=True, kw_only=True):
    options: Words = ()  # none for the word that was rejected


class Use(_Fix, frozen=True, kw_only=True):
    """Another launcher, program, folder, variable, option or argument."""

    command: Command
    first: tuple[Command, ...] = ()
    without: Words = ()
    # What of it holds in any project.
    portable: "Use | LeaveOut | None" = None


class Replace(_Fix, frozen=True, kw_only=True):
    word: str  # in place of the one that was rejected


class Quote(_Fix, frozen=True, kw_only=True):
    word: str  # as it was typed when it passed


class RunFirst(_Fix, frozen=True, kw_only=True):
    steps: tuple[Command, ...]


class Rerun(_Fix, frozen=True, kw_only=True):
    """The same command, with nothing done in between."""


Fix = LeaveOut | Use | Replace | Quote | RunFirst | Rerun


class _Lesson(Value, frozen=True, kw_only=True, tag=True):
    """What one session says of one instinct, or what all its sessions say together."""

    name: str
    # When the session first met it; of a consensus, when a session last went wrong on it.
    ts: str = ""
    times: int = 1
    # What it is about. It fades while these go unused, and as a global instinct goes only where they are used.
    tools: Words = ()
    files: Words = ()
    # Signatures and kinds of file that call for a hint. A failure or convention with none is never told.
    triggers: Words = ()
    # A moment is a fact about a session, such as "job test". A session that has one of these and does not confirm the
    # lesson speaks against it: it passed the habit over, or ran the failing command without the failure.
    moments: Words = ()
    # Instincts that say less of the same thing.
    covers: Words = ()


class Failure(_Lesson, frozen=True, kw_only=True):
    cause: Cause
    commands: Words = ()
    # The files that were refused, and the cause's narrower tokens.
    paths: Words = ()
    details: Words = ()
    # In a consensus, `fixes` may be told and `held` may not.
    fixes: tuple[Fix, ...] = ()
    held: tuple[Fix, ...] = ()
    # The narrower tokens of the causes that edits put right, each of which may be empty.
    edited: Words = ()
    # The moment of a session in which the command passes with any arguments.
    passing: str = ""
    # Whether it is a fact about the machine, which holds in any project.
    of_machine: bool = False
    # Only a consensus knows whether it comes and goes, or has never passed since.
    sometimes: bool = False
    always: bool = False


class Finding(_Lesson, frozen=True, kw_only=True):
    """A rule that a linter raised, or an error that a compiler found."""

    cause: Cause
    commands: Words = ()
    details: Words = ()
    failed: bool = False
    # The files whose edits put it right; or whether the code was left as it was.
    edits: Words = ()
    left: bool = False


class Sensitive(_Lesson, frozen=True, kw_only=True):
    topic: str
    file: str = ""


class Routine(_Lesson, frozen=True, kw_only=True):
    """The command that is chosen for a job, or several in their order."""

    commands: tuple[Command, ...]
    job: str = ""
    held: bool = False


class Searching(_Lesson, frozen=True, kw_only=True):
    """The code is searched before it is edited."""


class Construct(_Lesson, frozen=True, kw_only=True):
    language: str
    construct: str


class Together(_Lesson, frozen=True, kw_only=True):
    kinds: tuple[str, str]


class Place(_Lesson, frozen=True, kw_only=True):
    kind: str
    folder: str  # empty for beside the code


class Dependency(_Lesson, frozen=True, kw_only=True):
    package: str


class Adder(_Lesson, frozen=True, kw_only=True):
    command: str


Lesson = Failure | Finding | Sensitive | Routine | Searching | Construct | Together | Place | Dependency | Adder


class Evidence(NamedTuple):
    session: str
    ts: str
    lesson: Lesson


class Instinct(Value, frozen=True, kw_only=True):
    """An instinct file as it stands. Its texts are masked, and on one line."""

    scope: str
    name: str
    type: str
    confidence: float
    observations: int
    pattern: str
    application: str
    # The fixes that wait for a person's approval.
    held: Words = ()
    # Its heading in the briefing. With None it is left to hints.
    group: str | None = ""
    label: str = ""
    last_seen: str = ""
    promoted_from: str = ""
    tools: Words = ()
    files: Words = ()
    # Whether the file has either key, even if empty.
    says_where: bool = False
    triggers: Words = ()
    covers: Words = ()
    # Whether a person wrote or changed each text.
    own_pattern: bool = False
    own_application: bool = False
    # Whether it teaches nothing that may be told, and nobody has written down what it should.
    silent: bool = False
    # What the texts were made from, unless a person wrote the file or the ledger was lost.
    lesson: Lesson | None = None

    @property
    def is_edited(self) -> bool:
        return self.own_pattern or self.own_application


def type_of(lesson: Lesson) -> str:
    match lesson:
        case Failure():
            return RECOVERY
        case Finding(cause=cause, edits=edits) if edits and cause.kind == Kind.COMPILE:
            return RECOVERY
        case Finding() | Sensitive():
            return FINDING
        case Routine() | Searching():
            return USAGE
        case Construct() | Together():
            return PATTERN
    return DECISION


@lru_cache(maxsize=1024)
def slug(*parts: str) -> str:
    """A name that is safe as a file's on every system."""
    name = re.sub(r"[^a-z0-9]+", "-", "-".join(parts).lower()).strip("-")
    if len(name) > 80:
        return f"{name[:70]}-{digest(name, 8)}"
    return name
