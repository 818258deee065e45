"""The Python runtime: a private virtual environment that holds the locked dependencies."""

from __future__ import annotations

import importlib.metadata
import importlib.util
import subprocess
import sys
import venv
from pathlib import Path

from aggregator.errors import UserError
from aggregator.github.plan import ACTION, short_hash
from aggregator.github.runner import Runner

LEAST_PYTHON = (3, 11)
_FIRST_PIP_FOR_OTHER_ENVIRONMENTS = 23
# The lock file is complete, and the job imports only a small part of it, once: nothing is resolved or compiled.
_INSTALL = ("install", "--quiet", "--require-hashes", "--only-binary", ":all:", "--no-deps", "--no-compile")
_NO_PYTHON = (
    "this job has no Python 3.11 or later with pip, and actions/setup-python has none that runs here; in a Debian "
    "container, add the step `- run: apt-get update && apt-get install --yes python3-venv git` before the checkout"
)


def can_be_made() -> bool:
    """Whether this interpreter can make the environment."""
    if sys.version_info < LEAST_PYTHON:
        return False
    return _has_recent_pip() or importlib.util.find_spec("ensurepip") is not None


def prepare(runner: Runner, scratch: Path) -> Path:
    """The environment's interpreter. The steps of one job share it."""
    requirements = ACTION / "requirements.txt"
    folder = scratch / f"venv-{short_hash(sys.version + requirements.read_text(encoding='utf-8'))}"
    python, finished = folder / "bin" / "python", folder / "finished"
    if finished.exists():
        return python
    if not can_be_made():
        raise UserError(_NO_PYTHON)
    runner.log("installing the dependencies in a private virtual environment")
    # Putting pip in the environment takes longer than all the rest, so this interpreter's own is used if it can be.
    borrows_pip = _has_recent_pip()
    try:
        venv.create(folder, clear=True, symlinks=True, with_pip=not borrows_pip)
    except (OSError, ValueError, subprocess.SubprocessError) as error:
        raise UserError(f"cannot make a virtual environment in {folder}: {error}; check RUNNER_TEMP") from None
    pip = [str(python), "-I", "-m", "pip"]
    if borrows_pip:
        pip = [sys.executable, "-I", "-m", "pip", "--python", str(python)]
    command = [*pip, *_INSTALL, "--no-user", "--disable-pip-version-check", "--requirement", str(requirements)]
    if subprocess.run(command, env=runner.environ_without_inputs(), check=False).returncode:
        fix = "set PIP_INDEX_URL to an index that the job can reach"
        raise UserError(f"the dependencies could not be installed (see above); {fix}")
    finished.touch()
    return python


def _has_recent_pip() -> bool:
    try:
        major = importlib.metadata.version("pip").partition(".")[0]
    except importlib.metadata.PackageNotFoundError:
        return False
    return int(major) >= _FIRST_PIP_FOR_OTHER_ENVIRONMENTS
