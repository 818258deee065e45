# ruff: noqa: PTH118
"""A project's checks, as an agent meets them through the hooks.

Most projects have no checks, and most calls meet none. So each module here is imported only when the one before it
has found a need: `cache` for a project with checks, `commands` and `edits` for a call that one of them covers.
"""

from __future__ import annotations

import os

from aggregator.checks import FOLDER
from aggregator.instincts.agents.call import Call, Kind, Outcome

TYPE_CHECKING = False
if TYPE_CHECKING:
    from aggregator.instincts.capture.project import Project
    from aggregator.instincts.guards.cache import Compiled


def reason_to_stop(command: str, project: Project) -> str:
    """Why a blocking check forbids the command, or empty."""
    checks = _checks(project)
    found = checks.met_by(command, only_blocking=True) if checks else []
    if not found:
        return ""

    from aggregator.instincts.guards import words

    return words.refusal(found)


def broken_by(calls: list[Call], project: Project) -> str:
    """What to tell the agent of the checks that its finished calls broke, or empty."""
    commands = [call for call in calls if call.command and call.outcome != Outcome.DENIED]
    edits = [call for call in calls if call.kind in (Kind.EDIT, Kind.WRITE) and call.outcome == Outcome.PASSED]
    checks = _checks(project) if commands or edits else None
    if not checks:
        return ""
    found = [breach for call in commands for breach in checks.met_by(call.command, only_blocking=False)]
    paths = {call: project.relative(call.path, call.origin.cwd) for call in edits}
    if covered := {call: path for call, path in paths.items() if checks.may_cover(path)}:
        checks.allow_libraries()
        from aggregator.instincts.guards.edits import breaches

        found += breaches(covered, checks.of_files, project)
    if not found:
        return ""

    from aggregator.instincts.guards import words

    return words.notice(found)


def _checks(project: Project) -> Compiled | None:
    if not os.path.lexists(os.path.join(project.root, FOLDER)):
        return None

    from aggregator.instincts.guards.cache import Compiled

    return Compiled(project.root)
