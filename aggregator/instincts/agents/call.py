"""What every adapter gives: events, and the tool calls in them. Plain classes, since the hook imports this."""

from __future__ import annotations

from aggregator.instincts.capture.jsontext import Json as Json
from aggregator.instincts.capture.jsontext import parse_object

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class Kind:
    """What a tool does, whatever its client calls it."""

    SHELL = "shell"
    EDIT = "edit"  # replaces part of a file
    WRITE = "write"  # writes a whole file
    READ = "read"
    SEARCH = "search"
    OTHER = "other"  # of interest only when it was given a wrong parameter


class Outcome:
    """How a call ended. Only the first two say anything about the command itself."""

    PASSED = "passed"
    FAILED = "failed"
    DENIED = "denied"  # it was not allowed to run
    INTERRUPTED = "interrupted"  # a person stopped it, or the client cancelled it
    UNFINISHED = "unfinished"  # it timed out, or went on in the background
    UNREPORTED = "unreported"  # it ran, and its output is known, but not its status
    UNKNOWN = "unknown"


class Cause:
    """Why a file tool failed, or who denied a call."""

    NOT_READ = "not-read"
    CHANGED = "changed-since-read"
    NO_MATCH = "no-match"
    MANY_MATCHES = "many-matches"
    TOO_LARGE = "too-large"
    NO_FILE = "no-file"
    IS_FOLDER = "is-folder"
    BAD_INPUT = "bad-input"

    SETTINGS = "settings"  # a rule in the settings forbids it
    APPROVAL = "approval"  # it needs an approval that nobody was there to give
    USER = "user"
    HOOK = "hook"
    CLIENT = "client"  # the client's own rule
    SLEEP = "sleep"  # its rule against waiting before a command


class Moment:
    """When in a session a hook runs."""

    START = "start"  # of a session or a subagent
    BEFORE_COMMAND = "before-command"
    AFTER_CALLS = "after-calls"
    STOP = "stop"
    OTHER = "other"


# How our own refusal of a command opens. Each client quotes it in its message for the call.
REFUSAL = "pos-instincts stopped this command"
# How much of an edit's text goes into an ID that we make.
ID_TEXT_CHARS = 200
# Exit codes that say how a command was stopped: by `timeout`, or by the signals INT, KILL and TERM.
_STOPPED = {124: Outcome.UNFINISHED, 130: Outcome.INTERRUPTED, 137: Outcome.INTERRUPTED, 143: Outcome.INTERRUPTED}


class UnknownShape(ValueError):
    """A payload or a row is not what its client is known to send. The message never quotes it."""


class Origin:
    """Whose session something happened in, where and when. `subagent` is empty for the main agent.

    `cwd` is where a call began. `folder` is where the session did, as far as the client tells, and names the project.
    """

    def __init__(self, agent: str, session: str, cwd: str, time: str, subagent: str = "", folder: str = "") -> None:
        self.agent = agent
        self.session = session
        self.subagent = subagent
        self.cwd = cwd
        self.folder = folder or cwd
        self.time = time

    def moved(self, cwd: str) -> Origin:
        """The same, for a call that began in another folder."""
        return Origin(self.agent, self.session, cwd, self.time, self.subagent, self.folder)


class Call:
    """One finished tool call. Nothing in it is masked or shortened yet, and what does not apply is empty."""

    command = ""
    # As the client gave it: whole, or from `origin.cwd`.
    path = ""
    # What an edit took out and what it put in. For a write, these are the whole file's.
    old_text = ""
    new_text = ""
    # Each text that an edit replaced, with its replacement, in order. A patch's have their lines of context.
    replacements: tuple[tuple[str, str], ...] = ()
    # The whole file before the call, if the client tells it.
    original: str | None = None
    created = False
    outcome = Outcome.UNKNOWN
    cause = ""
    # What a command printed, without the client's wrapping; or the client's message for a call that did not pass.
    output = ""
    # Only from transcripts: a time before the call began, where the client gives its hooks no ID;
    started = ""
    # and whether a fork may have copied the call from another session.
    may_be_copy = False

    def __init__(self, origin: Origin, kind: str, tool: str, id: str = "") -> None:
        self.origin = origin
        self.kind = kind
        # The client's own name for the tool.
        self.tool = tool
        self.given_id = id

    @property
    def id(self) -> str:
        """The same for every hook that sees this call, and different for any other call of the session."""
        return self.given_id or self.id_at(self.origin.time)

    def id_at(self, time: str) -> str:
        """The ID that a hook at that time makes for this call, where the client gives none."""
        return f"{time} {self.kind} {self.command or self.path} {self.new_text[:ID_TEXT_CHARS]}"

    def replaces(self, replacements: list[tuple[str, str]]) -> None:
        self.replacements = tuple(replacements)
        self.old_text = "\n".join(old for old, _ in replacements)
        self.new_text = "\n".join(new for _, new in replacements)

    def had(self, original: object) -> None:
        """Note what the client says the file held before, if that is a text."""
        if isinstance(original, str):
            self.original = original
            if self.kind == Kind.WRITE:
                self.old_text = original

    def exited(self, code: int, output: str) -> None:
        self.output = output
        if code == 0:
            self.outcome = Outcome.PASSED
        elif code < 0:
            self.outcome = Outcome.INTERRUPTED
        else:
            self.outcome = _STOPPED.get(code, Outcome.FAILED)

    def ended(self, outcome: str, output: str = "", cause: str = "") -> None:
        self.outcome = outcome
        self.output = output
        self.cause = cause


class Event:
    """One run of a hook. `name` is the client's own name for it."""

    # Whether the hook was installed for another agent, whose settings this client also reads.
    borrowed = False
    # The command that is about to run.
    command = ""

    def __init__(self, origin: Origin, name: str, moment: str, calls: list[Call] | None = None) -> None:
        self.origin = origin
        self.name = name
        self.moment = moment
        self.calls = calls or []


def before(origin: Origin, name: str, kind: str, given: object) -> Event:
    """The event for a call that is about to run, which is of interest only if it is a command."""
    if kind != Kind.SHELL:
        return Event(origin, name, Moment.OTHER)
    event = Event(origin, name, Moment.BEFORE_COMMAND)
    event.command = field(as_input(given), "command", str)
    return event


def checked(call: Call) -> list[Call]:
    """The call, if it names a command or a file, or had a wrong parameter. Clients let no other such call pass."""
    if call.command or call.path or call.kind == Kind.SEARCH or call.cause == Cause.BAD_INPUT:
        return [call]
    if call.outcome == Outcome.PASSED and call.kind != Kind.OTHER:
        raise UnknownShape("is a tool call without a command or a path")
    return []


def kind_of(tool: object, kinds: dict[str, str]) -> str:
    if not isinstance(tool, str):
        raise UnknownShape("names no tool")
    return kinds.get(tool, Kind.OTHER)


def as_input(given: object) -> Json:
    """What a tool was given, which some clients send as JSON inside a string."""
    if isinstance(given, str):
        given = parse_object(given) or None
    if not isinstance(given, dict):
        raise UnknownShape("is a tool call without its input")
    return given


def cause_in(message: str, causes: dict[str, str]) -> str:
    """The cause whose words are in the message's first line, or empty."""
    first_line = message.partition("\n")[0]
    for words, cause in causes.items():
        if words in first_line:
            return cause
    return ""


def field(mapping: Json, key: str, kind: type) -> Any:
    """The value if it is of that type, else an empty one."""
    value = mapping.get(key)
    if isinstance(value, kind):
        return value
    return kind()


def objects(mapping: Json, key: str) -> list[Json]:
    """The JSON objects in the list under that key."""
    return [item for item in field(mapping, key, list) if isinstance(item, dict)]


def number(text: str) -> int | None:
    """The exit code that the text spells, if it spells one."""
    digits = text.removeprefix("-")
    if digits.isascii() and digits.isdigit() and len(digits) <= 10:
        return int(text)
    return None
