"""The `apply_patch` tool, which Codex has, and Copilot gives to OpenAI's models."""

from __future__ import annotations

from aggregator.instincts.agents.call import Call, Cause, Kind, Origin, Outcome, UnknownShape, cause_in

TOOL = "apply_patch"
_HEADINGS = ("*** Add File", "*** Update File", "*** Delete File")
_MOST_FILES = 100
_FAULTS = {
    "PreToolUse hook": Cause.HOOK,
    "Failed to find": Cause.NO_MATCH,
    "No such file": Cause.NO_FILE,
    "invalid patch": Cause.BAD_INPUT,
    "invalid hunk": Cause.BAD_INPUT,
}


def applied(origin: Origin, patch: str, id: str) -> list[Call]:
    """A call that passed for each file that the patch changes."""
    calls = _calls(origin, patch, id)
    if not calls:
        raise UnknownShape("is a patch that names no file")
    for call in calls:
        call.ended(Outcome.PASSED)
    return calls


def not_applied(origin: Origin, patch: str, id: str, outcome: str, message: str) -> list[Call]:
    """One call, for the file that the message names or else the first. None of the files was changed."""
    calls = _calls(origin, patch, id)
    named = [call for call in calls if call.path in message]
    chosen = (named or calls)[:1]
    for call in chosen:
        call.ended(outcome, message, cause_in(message, _FAULTS))
    return chosen


def named_in(origin: Origin, id: str, message: str) -> list[Call]:
    """A call that failed, for a patch of which only the message is known. None if that has no file's whole path."""
    path = message.partition("\n")[0].partition(" /")[2].partition(": ")[0].removesuffix(":")
    if not path:
        return []
    return not_applied(origin, f"*** Update File: /{path}", id, Outcome.FAILED, message)


def _calls(origin: Origin, patch: str, id: str) -> list[Call]:
    sections: list[tuple[str, str, list[str]]] = []
    for line in patch.split("\n"):
        heading, _, path = line.partition(": ")
        if heading in _HEADINGS and path.strip():
            sections.append((heading, path.strip(), []))
        elif heading == "*** Move to" and sections:
            sections[-1] = (sections[-1][0], path.strip(), sections[-1][2])
        elif sections:
            sections[-1][2].append(line)
    calls = []
    for place, (heading, path, lines) in enumerate(sections[:_MOST_FILES]):
        call = Call(origin, Kind.EDIT, TOOL, id and f"{id} {place}")
        call.path = path
        set_texts(call, lines)
        call.replacements = _hunks(lines)
        if heading == "*** Add File":
            call.kind = Kind.WRITE
            call.created = True
        calls.append(call)
    return calls


def _hunks(lines: list[str]) -> tuple[tuple[str, str], ...]:
    """The text of each hunk before and after, with its context."""
    hunks: list[list[str]] = [[]]
    for line in lines:
        if line.startswith(("@@", "***")):
            hunks.append([])
        else:
            hunks[-1].append(line)
    return tuple((_side(hunk, "+"), _side(hunk, "-")) for hunk in hunks if any(hunk))


def _side(hunk: list[str], without: str) -> str:
    return "".join(f"{line[1:]}\n" for line in hunk if not line.startswith(without))


def set_texts(call: Call, diff: list[str]) -> None:
    """Give the call the lines that a diff removes and adds."""
    call.old_text = "\n".join(line[1:] for line in diff if line.startswith("-"))
    call.new_text = "\n".join(line[1:] for line in diff if line.startswith("+"))
