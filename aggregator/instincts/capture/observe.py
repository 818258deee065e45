"""Turns a tool call into a line of the observation log, which holds no output and no file contents."""

from __future__ import annotations

from functools import lru_cache

from aggregator.instincts.agents.call import REFUSAL, Call, Cause, Json, Kind, Origin, Outcome
from aggregator.instincts.capture.jsontext import dumps
from aggregator.instincts.capture.project import Project, digest
from aggregator.masking import LONG_RUN, MASK, mask
from aggregator.masking.ordinary import is_name, is_plain, plain_path, runs_in

VERSION = 1
COMMAND_CHARS = 1000

_READ_CHARS = 200_000
# A shorter value is as likely a part of some other word.
_SHORTEST_SECRET = 4
_OUTCOMES = {
    Outcome.PASSED: "ok",
    Outcome.FAILED: "fail",
    Outcome.DENIED: "interrupted",
    Outcome.INTERRUPTED: "interrupted",
}
# A person's refusal, or a missing approval, says nothing of the next call.
_STANDING_DENIALS = (Cause.SETTINGS, Cause.HOOK, Cause.CLIENT, Cause.SLEEP)
# Where a status of 0 can be believed, the output need not be read unless it has one of these.
_MISTYPED = (
    "(eval):",
    "not found",
    "no matches found",
    "cd:",
    "nknown ",
    "nrecognized ",
    " option",
    "nexpected arg",
    "not defined",
    "nvalid ",
    "llegal ",
    "nsupported ",
    "o such ",
    "sage:",
)


def observe(call: Call, project: Project) -> Json | None:
    """The line for a tool call, or None if the call is of no interest."""
    if call.kind == Kind.READ and call.outcome == Outcome.PASSED:
        return None
    line = envelope(call.origin, project, "search", _OUTCOMES.get(call.outcome, "unknown"))
    if call.command and call.cause != Cause.BAD_INPUT:
        line |= _command(call, project)
    elif call.path:
        line |= _file_call(call, project.relative(call.path[:COMMAND_CHARS], call.origin.cwd))
    if call.cause == Cause.BAD_INPUT and (found := _wrong_parameters(call)):
        line["signatures"] = found
    # What one of our own checks stopped is known already.
    if call.outcome == Outcome.DENIED and call.cause in _STANDING_DENIALS and REFUSAL not in call.output:
        line |= {"outcome": "denied", "signatures": [f"denied:{call.cause}"]}
    line["id"] = line_id(call.id)
    return {key: value for key, value in line.items() if value}


def line_id(call_id: str) -> str:
    """The ID by which the log knows a call again, whether it is seen live, twice, or in a transcript."""
    return digest(call_id)


def envelope(origin: Origin, project: Project, event: str, outcome: str = "ok") -> Json:
    """The fields that every line has."""
    session = _safe_session(origin.session or origin.time[:10])
    line = {"v": VERSION, "ts": origin.time, "event": event, "session": session, "project": project.id}
    line |= {"outcome": outcome, "agent": origin.agent}
    if origin.subagent:
        line["subagent"] = digest(origin.subagent)
    return line


@lru_cache(maxsize=256)
def _safe_session(session: str) -> str:
    """The ID names a folder and is exported, so an odd one is replaced by its digest."""
    plain = session.isascii() and session.replace("-", "").replace("_", "").isalnum()
    is_uuid = not session.strip("0123456789abcdef-")
    if plain and len(session) <= 80 and (is_uuid or mask(session) == session):
        return session
    return digest(session)


def encode(line: Json) -> bytes:
    return f"{dumps(line)}\n".encode()


def vetted(line: Json) -> Json:
    """A line that an earlier release wrote, with only what this one would have kept of it."""
    line = dict(line)
    hidden = []
    for key, stored in (("cmd", stored_command), ("folder", _stored_path), ("file", _stored_path)):
        if isinstance(text := line.get(key), str):
            line[key] = stored(text)
            hidden += _hidden(text, line[key])
    for key in ("signatures", "dependencies"):
        if isinstance(names := line.get(key), list):
            kept = [name for name in names if isinstance(name, str) and _is_plain_name(name)]
            line[key] = [name for name in kept if not any(value in name for value in hidden)]
    return line


def stored_command(command: str) -> str:
    """The command with its credentials masked, and then every value that is not plain."""
    from aggregator.instincts.capture.syntax import with_plain_values

    return with_plain_values(mask(command))[:COMMAND_CHARS]


# An import meets the same commands and files again and again.
@lru_cache(maxsize=4096)
def _stored_path(path: str) -> str:
    return plain_path(mask(path))


@lru_cache(maxsize=4096)
def _is_plain_name(name: str) -> bool:
    """Whether a signature or a dependency may be kept. An error's fingerprint is our own digest."""
    # A lone name can only be a vendor's token, which is long. Asking of `KeyError` would load much of `mask` in vain.
    long_parts = [part for part in name.replace(":", " ").split() if len(part) >= len(LONG_RUN)]
    return name.startswith("error:") or (is_name(name) and all(mask(part) == part for part in long_parts))


def _command(call: Call, project: Project) -> Json:
    typed = call.command[:_READ_CHARS]
    command = _recorded_command(typed, project)
    line: Json = {"event": "bash", "cmd": command, "folder": _stored_path(project.folder(call.origin.cwd))}
    if call.outcome in (Outcome.PASSED, Outcome.FAILED):
        line["outcome"], line["signatures"] = _judge(typed, command, call.output, call.outcome == Outcome.FAILED)
    elif call.outcome == Outcome.UNREPORTED:
        # As where another step follows it, the output may show a failure. It cannot show a pass.
        outcome, found = _judge(typed, f"{command}\ntrue", call.output, False)
        if outcome == "fail":
            line |= {"outcome": outcome, "signatures": found}
    return line


@lru_cache(maxsize=4096)
def _recorded_command(typed: str, project: Project) -> str:
    from aggregator.instincts.capture.shell import TOP
    from aggregator.instincts.capture.syntax import without_input

    return stored_command(project.with_top_as(TOP, without_input(typed)[: 20 * COMMAND_CHARS]))


@lru_cache(maxsize=256)
def _judge(typed: str, command: str, output: str, failed: bool) -> tuple[str, list[str]]:
    from aggregator.instincts.capture.shell import steps

    run = steps(command)
    if not (failed or any(step.may_fail_quietly for step in run) or any(cue in output for cue in _MISTYPED)):
        return "ok", []

    from aggregator.instincts.capture.verdict import judge

    if command != typed:
        # A program may print what it was given, and a signature is made of what it prints.
        for value in _secrets_in(typed[: 20 * COMMAND_CHARS]):
            output = output.replace(value, MASK)
    outcome, found = judge(run, output, failed)
    return outcome, list(filter(_is_plain_name, found))


def _secrets_in(typed: str) -> list[str]:
    """The credentials anywhere in the command, and its values that are not plain, the longest first."""
    from aggregator.instincts.capture.syntax import with_plain_values, without_here_documents

    masked = mask(typed)
    arguments = without_here_documents(masked)
    values = _hidden(typed, masked) + _hidden(arguments, with_plain_values(arguments))
    return sorted(values, key=len, reverse=True)


def _hidden(text: str, masked: str) -> list[str]:
    """What was masked and its odd parts, but for a value that also stands in plain sight, as `postgres` may."""
    from aggregator.masking.plain import hidden_values

    values = hidden_values(text, masked)
    values += [run for value in values for run in runs_in(value) if not is_plain(run)]
    return [value for value in values if len(value) >= _SHORTEST_SECRET and value not in masked]


def _wrong_parameters(call: Call) -> list[str]:
    from aggregator.instincts.capture.complaints import wrong_parameters

    return list(filter(_is_plain_name, wrong_parameters(call.tool, call.output)))


def _file_call(call: Call, file: str) -> Json:
    line: Json = {"event": "read" if call.kind == Kind.READ else "edit", "file": _stored_path(file)}
    if call.outcome == Outcome.FAILED and call.cause:
        line["signatures"] = [f"file:{call.cause}"]
    elif call.outcome == Outcome.PASSED:
        line |= _edit(call, file)
    return line


def _edit(call: Call, file: str) -> Json:
    from aggregator.instincts.capture import edits

    topic = edits.sensitive_topic(file)
    dependencies = edits.dependencies_added(file, call.old_text, call.new_text)
    return {
        "event": "security_edit" if topic else "edit",
        "topic": topic,
        "created": call.created,
        "constructs": edits.constructs_added(file, call.old_text, call.new_text),
        "dependencies": [name for name in dependencies if _is_plain_name(name)],
    }
