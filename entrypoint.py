"""The GitHub Action's entry point. Inputs come as AGGREGATOR_<INPUT> variables.

With no argument it does the job in this interpreter. action.yml first calls it with `probe` (exit 1: set up a newer
Python), `plan` (name the cache) and `launch` (start the job in the container or a virtual environment). Those three,
and turning down a comment, need only the standard library.
"""

from __future__ import annotations

import os
import sys
from collections.abc import Mapping, Sequence

from aggregator.errors import UserError
from aggregator.github import gate, launcher
from aggregator.github.plan import Plan
from aggregator.github.runner import Runner


def main(arguments: Sequence[str], environ: Mapping[str, str]) -> int:
    """Run one step. Returns 0, 1 where `fail-on` matched, or 2 after a refusal or a failed post."""
    runner, step = Runner(environ), " ".join(arguments)
    try:
        return _probe(runner) if step == "probe" else _run(runner, step)
    except UserError as error:
        runner.annotate("error", str(error))
        return 2


def _probe(runner: Runner) -> int:
    try:
        return 0 if gate.reason_to_skip(runner) or launcher.can_launch(runner, Plan.of(runner)) else 1
    except UserError:
        return 0  # the next step says what is wrong


def _run(runner: Runner, step: str) -> int:
    if step not in ("", "plan", "launch"):
        raise UserError(f"there is no step {step!r}: use probe, plan, launch or no argument")
    if reason := gate.reason_to_skip(runner):
        return gate.skip(runner, reason)
    if step == "plan":
        launcher.announce(runner, Plan.of(runner))
        return 0
    if step == "launch":
        return launcher.launch(runner, Plan.of(runner))
    from aggregator.github import job  # needs the dependencies

    return job.run(runner)


if __name__ == "__main__":
    sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]  # the runner reads UTF-8 whatever the locale
    sys.exit(main(sys.argv[1:], os.environ))
