"""The entry point of both GitHub Actions: `entrypoint.py [promote] [STEP]`. Inputs come as AGGREGATOR_<INPUT>.

With no step it does the job in this interpreter. The action files first call it with `probe` (exit 1: set up a newer
Python), `plan` (name the cache) and `launch` (start the job in the container or a virtual environment). Those three,
and turning down an event, need only the standard library.
"""

from __future__ import annotations

import os
import sys
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from aggregator.errors import UserError
from aggregator.git import GitError
from aggregator.github import access, gate, launcher
from aggregator.github.plan import Plan
from aggregator.github.runner import Runner

if TYPE_CHECKING:
    from aggregator.github.client import Client


def main(arguments: Sequence[str], environ: Mapping[str, str], client: Client | None = None) -> int:
    """Run one step. Returns 0, 1 for a blocking hit or where `fail-on` matched, or 2 after a refusal or a failure."""
    runner = Runner(environ)
    promotes = "promote" in arguments[:1]
    step = " ".join(arguments).removeprefix("promote").strip()
    try:
        if step == "probe":
            return _probe(runner, promotes)
        return _run(runner, promotes, step, client)
    except (UserError, GitError) as error:
        runner.annotate("error", str(error))
        return 2


def _probe(runner: Runner, promotes: bool) -> int:
    try:
        if _reason_to_skip(runner, promotes) or launcher.can_launch(Plan.of(runner)):
            return 0
    except UserError:
        return 0  # the next step says what is wrong
    return 1


def _run(runner: Runner, promotes: bool, step: str, client: Client | None) -> int:
    if step not in ("", "plan", "launch"):
        raise UserError(f"there is no step {step!r}: use probe, plan, launch or none, alone or after promote")
    if reason := _reason_to_skip(runner, promotes):
        return gate.skip(runner, reason)
    is_asked = promotes or runner.event_name == "issue_comment"
    if step and is_asked and access.is_stranger(runner, gate.asker(runner)):
        return gate.skip(runner, gate.no_access(runner))
    if step == "plan":
        launcher.announce(runner, Plan.of(runner))
        return 0
    if step == "launch":
        return launcher.launch(runner, Plan.of(runner), ["promote"] if promotes else [])
    return _do_the_job(runner, promotes, client)


def _reason_to_skip(runner: Runner, promotes: bool) -> str | None:
    if promotes:
        return gate.reason_not_to_promote(runner)
    return gate.reason_not_to_report(runner)


def _do_the_job(runner: Runner, promotes: bool, client: Client | None) -> int:
    """The exit status of the job. Only this needs the dependencies."""
    from aggregator.github.inputs import connect

    if not runner.workspace.is_dir():
        raise UserError(f"{runner.workspace} is no folder: set GITHUB_WORKSPACE to the checkout")
    client = client or connect(runner)
    if promotes:
        from aggregator.github import promotion

        return promotion.run(runner, client)
    from aggregator.github import job

    return job.run(runner, client)


if __name__ == "__main__":
    sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]  # the runner reads UTF-8 whatever the locale
    sys.exit(main(sys.argv[1:], os.environ))
