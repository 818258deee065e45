"""Starts a job in the action's own container, or in a private virtual environment where Docker cannot serve."""

from __future__ import annotations

import subprocess
from collections.abc import Sequence
from pathlib import Path

from aggregator.errors import UserError
from aggregator.github import container, environment
from aggregator.github.plan import ACTION, Plan
from aggregator.github.runner import INPUT_PREFIX, Runner

# GitHub lets the events that anyone can cause read the default branch's cache, but not write it.
_EVENTS_THAT_MAY_SAVE = (
    "delete",
    "merge_group",
    "page_build",
    "pull_request",
    "push",
    "registry_package",
    "release",
    "repository_dispatch",
    "schedule",
    "workflow_dispatch",
)


def can_launch(plan: Plan) -> bool:
    """Whether this interpreter is enough for every way in which the job may have to start."""
    return _must_use_container(plan) or environment.can_be_made()


def announce(runner: Runner, plan: Plan) -> None:
    """Tell the cache steps what to restore and save."""
    runner.set_outputs(
        {
            "wanted": True,
            "cache": plan.cache,
            "save-cache": plan.cache and runner.event_name in _EVENTS_THAT_MAY_SAVE,
            "state-file": plan.state_file,
            "cache-prefix": plan.cache_prefix,
            "cache-key": f"{plan.cache_prefix}{runner.run_id}.{runner.attempt}",
        }
    )


def launch(runner: Runner, plan: Plan, arguments: Sequence[str]) -> int:
    """The exit status of `entrypoint.py` with these arguments, run where its dependencies are."""
    # The job sees another home folder in the container, so it is given its paths in full.
    environ = {
        **runner.environ,
        f"{INPUT_PREFIX}REPORT_PATH": str(plan.report_file),
        f"{INPUT_PREFIX}CACHE_PATH": str(plan.cache_folder),
        **_trust_the_workspace(runner, plan),
    }
    image = _image(runner, plan)
    if image:
        return container.run(runner, plan, image, arguments, environ)
    python = environment.prepare(runner, plan.scratch)
    command = [str(python), "-E", "-s", "-B", str(ACTION / "entrypoint.py"), *arguments]
    return subprocess.run(command, env=environ, check=False).returncode


def _must_use_container(plan: Plan) -> bool:
    return plan.runtime == "container" or (plan.runtime == "auto" and bool(plan.image))


def _image(runner: Runner, plan: Plan) -> str | None:
    """The image to run the job in, or None where it runs in Python."""
    if _must_use_container(plan):
        image = plan.image or container.pull_or_build(runner)
        if not image:
            raise UserError("the image could not be built (see above); set `runtime: python`, or name an `image`")
        return image
    if plan.runtime == "python" or not container.is_usable(runner):
        return None
    built = container.pull_or_build(runner)
    if not built:
        runner.annotate("notice", "the image could not be built, so the job runs in Python; `runtime: python` skips it")
    return built


def _trust_the_workspace(runner: Runner, plan: Plan) -> dict[str, str]:
    """The variables with which git reads the workspace though another user owns it, as in a job container.

    Before 2.38, git takes `safe.directory` only from a global file. Ours includes the file whose place it takes.
    """
    if runner.get("GIT_CONFIG_GLOBAL"):
        replaced = runner.get("GIT_CONFIG_GLOBAL")
        variables = {"GIT_CONFIG_GLOBAL": str(plan.git_config)}
    else:
        replaced = f"{runner.get('XDG_CONFIG_HOME', '~/.config')}/git/config"
        variables = {"XDG_CONFIG_HOME": str(plan.git_config.parents[1])}
    lines = ["[safe]"]
    for folder in (runner.workspace, runner.workspace.resolve()):
        lines += [f"directory = {_quoted(folder)}", f"directory = {_quoted(folder / '.git')}"]
    if runner.get("HOME"):
        lines += ["[include]", f"path = {_quoted(Path(replaced))}"]
    try:
        plan.git_config.parent.mkdir(parents=True, exist_ok=True)
        plan.git_config.write_text("\n".join(lines) + "\n", encoding="utf-8")
    except OSError as error:
        raise UserError(f"cannot write {plan.git_config}: {error.strerror}; check RUNNER_TEMP") from None
    return variables


def _quoted(path: Path) -> str:
    """A path as a value in git's configuration."""
    escaped = str(path).replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n")
    return f'"{escaped}"'
