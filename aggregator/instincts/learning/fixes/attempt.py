"""A failure that is still open, and what has happened since."""

from typing import TypedDict

from msgspec import Struct

from aggregator.instincts.capture import naming
from aggregator.instincts.learning import difference, policy, showing
from aggregator.instincts.learning.runs import ELSEWHERE, Run, edited_files, rewrites_code, runs
from aggregator.instincts.model import Cause, Command, Kind

_MOST_STEPS = 6
# How many working commands later another program can still be the next try.
_PATIENCE = {Kind.START: 3, Kind.SETUP: 1, Kind.RUNTIME: 1}
_PATCHING = ("apply", "patch", "apply_patch")
_ASKING_THE_VERSION = (["-v"], ["-V"], ["-version"])


class Between(Struct):
    """A step that came after the failure. It has no command if it was not seen to pass, or cannot be shown."""

    command: Command | None
    name: str
    role: str
    moment: str
    words: list[str]


class Compared(TypedDict):
    """What every fix knows of the two commands."""

    failed: Command
    passed: Command
    named: str
    detail: str


class Attempt(Struct):
    name: str
    cause: Cause
    ts: str
    subagent: str
    cmd: str
    folder: str
    position: int
    with_other_hooks: bool
    age: int = 0
    edited: bool = False
    # Whether anything at all was done that could have changed the outcome.
    disturbed: bool = False
    steps: list[Between] = []
    # The keys of its fixes, once another program has stood in for it.
    answers: list[str] | None = None

    @property
    def run(self) -> Run:
        return runs(self.cmd, self.folder)[self.position]

    @property
    def named(self) -> str:
        """The failing command as it is named in a lesson."""
        words = self.run.step.typed[: self.run.step.end]
        if self.cause.family == "format" and "--check" in self.run.options:
            words = [*words, "--check"]  # without it, the same command is the fix
        return showing.shown([*words, *self.script(self.run)]) or self.run.step.form

    def script(self, run: Run) -> list[str]:
        """The script's name, where the failure was the script's and not its interpreter's."""
        return [run.script] if run.script and self.cause.kind != Kind.START else []

    def compared(self, passed: Run) -> Compared:
        # A folder that cannot be told is no difference.
        is_known = ELSEWHERE not in (self.run.folder, passed.folder)
        failed = Command(self.run.command.line, self.run.folder if is_known else passed.folder)
        return Compared(failed=failed, passed=passed.command, named=self.named, detail=self.cause.detail)

    def is_answered_by(self, run: Run) -> bool:
        """Whether this pass is at the failed command's job."""
        failed = self.run
        if run.step.role == naming.LOOK and run.step.options[:1] in (["--version"], ["--help"]):
            return failed.step.options == run.step.options and difference.is_same_job(failed, run)
        if self.cause.family == "format" and rewrites_code(run):
            return False
        if difference.is_same_job(failed, run):
            return True
        if self.cause.kind == Kind.HOOK:
            return "commit" in run.step.name
        is_next_try = self.answers is None and self.age < _PATIENCE.get(self.cause.kind, 0)
        return is_next_try and difference.may_stand_in(failed, run, self.cause)

    def note(self, run: Run, passed: bool) -> None:
        """Remember a step that came after the failure, since it may turn out to be the fix."""
        step = run.step
        patches = step.role == naming.EDIT and (step.written or set(step.name).intersection(_PATCHING))
        if patches or run.is_script or edited_files(run):
            self.edited = True
            return
        if any(other.step.words == step.words for other in runs(self.cmd, self.folder)[: self.position]):
            return  # the failing command had this step too
        self.disturbed = self.disturbed or not (step.piped or policy.changes_nothing(run.command))
        # Staging is part of every commit, so it is no step of its own before one.
        stages = step.name[:2] == ["git", "add"] and self.cause.kind != Kind.HOOK
        role = naming.FORMAT if rewrites_code(run) else naming.SETUP if stages else step.role
        only_checks = role in naming.CHECKS and role != naming.BUILD and not rewrites_code(run)
        if role != naming.LOOK and not only_checks and step.words[1:] not in _ASKING_THE_VERSION:
            command = _as_a_step(run) if passed else None
            between = Between(command, showing.opening(run), role, run.name_moment(), step.words)
            self.steps = [*self.steps[1 - _MOST_STEPS :], between]


def _as_a_step(run: Run) -> Command | None:
    name, folder = showing.opening(run), showing.folder_of(run)
    if not name or folder is None:
        return None
    whole = showing.line(run, run.step.typed[run.step.end :])
    has_values = run.arguments or any(len(words) > 1 for words in run.options.values())
    general = " ".join(filter(None, [name, showing.shown(run.options), "..."])) if has_values or not whole else ""
    return Command(whole or general, folder, general)
