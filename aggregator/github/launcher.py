"""Starts the job in the action's own container, or in a private virtual environment where Docker cannot serve."""

from __future__ import annotations

import csv
import importlib.util
import io
import itertools
import os
import shutil
import subprocess
import sys
from pathlib import Path

from aggregator.errors import UserError
from aggregator.github.plan import Plan, short_hash
from aggregator.github.runner import INPUT_PREFIX, Runner

ACTION = Path(__file__).resolve().parents[2]
LEAST_PYTHON = (3, 11)
# Inside a container, a Docker engine would look for our mounts on its own host.
CONTAINER_SIGNS = ("/.dockerenv", "/run/.containerenv")

_PROXIES = ("HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "http_proxy", "https_proxy", "no_proxy")
_GIT_CONFIG = ("GIT_CONFIG_COUNT", "GIT_CONFIG_KEY_", "GIT_CONFIG_VALUE_")
_READ_FILES = ("GITHUB_EVENT_PATH", "REQUESTS_CA_BUNDLE")
_WRITTEN_FILES = ("GITHUB_OUTPUT", "GITHUB_STEP_SUMMARY")
_CONTEXT = (
    "ACTION_REF",
    "ACTION_REPOSITORY",
    "GITHUB_API_URL",
    "GITHUB_EVENT_NAME",
    "GITHUB_REF_NAME",
    "GITHUB_REPOSITORY",
    "GITHUB_RUN_ATTEMPT",
    "GITHUB_RUN_ID",
    "GITHUB_SERVER_URL",
    "GITHUB_SHA",
    "GITHUB_WORKSPACE",
    "RUNNER_TEMP",
)


def can_launch(runner: Runner, plan: Plan) -> bool:
    """Whether this interpreter is enough to start the job."""
    recent = sys.version_info >= LEAST_PYTHON and importlib.util.find_spec("ensurepip") is not None
    return recent or _in_container(runner, plan)


def announce(runner: Runner, plan: Plan) -> None:
    """Tell the cache steps what to restore and save."""
    runner.set_outputs(
        {
            "wanted": True,
            "cache": plan.cache,
            "state-file": plan.state_file,
            "cache-prefix": plan.cache_prefix,
            "cache-key": f"{plan.cache_prefix}{runner.run_id}.{runner.attempt}",
        }
    )


def launch(runner: Runner, plan: Plan) -> int:
    """Run the job, and return its exit status."""
    # The job sees another home folder in the container, so it is given its paths in full.
    environ = {
        **runner.environ,
        f"{INPUT_PREFIX}REPORT_PATH": str(plan.report_file),
        f"{INPUT_PREFIX}CACHE_PATH": str(plan.cache_folder),
        **_trusting_the_workspace(runner),
    }
    if not _in_container(runner, plan):
        command = [str(_environment(runner, plan)), "-E", "-s", "-B", str(ACTION / "entrypoint.py")]
        return subprocess.run(command, env=environ, check=False).returncode
    names = sorted(name for name in environ if name.startswith((INPUT_PREFIX, *_GIT_CONFIG)))
    names += [name for name in (*_CONTEXT, *_READ_FILES, *_WRITTEN_FILES, *_PROXIES) if runner.get(name)]
    command = [_docker(runner), "run", "--rm", "--cap-drop", "ALL", "--user", f"{os.getuid()}:{os.getgid()}"]
    command += ["--workdir", str(runner.workspace)]
    for name in names:
        command += ["--env", name]  # by name, which keeps the token off the command line
    for path, writable in sorted(_mounts(runner, plan).items()):
        command += ["--mount", _mount(path, writable)]
    status = subprocess.run([*command, plan.image or _build(runner)], env=environ, check=False).returncode
    if status in (125, 126, 127):  # Docker's own failures
        raise UserError("Docker could not start the container (see above); check `image`, or set `runtime: python`")
    return status


def _trusting_the_workspace(runner: Runner) -> dict[str, str]:
    """git refuses a repository that another user owns, and in a job container the workspace is one."""
    count, key, value = _GIT_CONFIG
    taken = int(runner.get(count)) if runner.get(count).isdecimal() else 0
    return {count: str(taken + 1), f"{key}{taken}": "safe.directory", f"{value}{taken}": str(runner.workspace)}


def _in_container(runner: Runner, plan: Plan) -> bool:
    if plan.runtime != "auto":
        return plan.runtime == "container"
    if plan.image:
        return True
    if sys.platform != "linux" or any(Path(sign).exists() for sign in CONTAINER_SIGNS):
        return False
    try:
        asked = [_docker(runner), "info", "--format", "{{.SecurityOptions}}"]
        answer = subprocess.run(asked, env=runner.environ, capture_output=True, timeout=30, check=True).stdout
    except (UserError, OSError, subprocess.SubprocessError):
        return False
    # Where users are remapped, the runner's user in the container is not the owner of the runner's files.
    return b"rootless" not in answer and b"userns" not in answer


def _docker(runner: Runner) -> str:
    docker = shutil.which("docker", path=runner.get("PATH"))
    if not docker:
        raise UserError("the container needs Docker, and this runner has none; set `runtime: python`")
    return docker


def _prepare(runner: Runner, command: list[str], failure: str) -> None:
    """Run a build or an install, which has no use for the inputs and so never sees the token."""
    environ = {name: value for name, value in runner.environ.items() if not name.startswith(INPUT_PREFIX)}
    if subprocess.run(command, env=environ, check=False).returncode:
        raise UserError(failure)


def _build(runner: Runner) -> str:
    tag = f"learning-aggregator:{short_hash(str(ACTION))}"
    proxies = [word for name in _PROXIES if runner.get(name) for word in ("--build-arg", name)]
    runner.log("building the image")
    _prepare(
        runner,
        [_docker(runner), "build", "--quiet", *proxies, "--tag", tag, str(ACTION)],
        "the image could not be built (see above); set `runtime: python`, or name a prebuilt `image`",
    )
    return tag


def _environment(runner: Runner, plan: Plan) -> Path:
    """The interpreter of a virtual environment that holds the locked dependencies. One job builds it once."""
    requirements = ACTION / "requirements.txt"
    folder = plan.scratch / f"venv-{short_hash(sys.version + requirements.read_text(encoding='utf-8'))}"
    python, finished = folder / "bin" / "python", folder / "finished"
    if not finished.exists():
        runner.log("installing the dependencies in a private virtual environment")
        _prepare(
            runner,
            [sys.executable, "-I", "-m", "venv", "--clear", str(folder)],
            "no virtual environment could be made (see above); put Python 3.11 or later, with venv, on the PATH",
        )
        install = ["install", "--quiet", "--disable-pip-version-check", "--require-hashes", "--only-binary", ":all:"]
        _prepare(
            runner,
            [str(python), "-I", "-m", "pip", *install, "--requirement", str(requirements)],
            "the dependencies could not be installed (see above); set PIP_INDEX_URL to an index that the job can reach",
        )
        finished.touch()
    return python


def _mounts(runner: Runner, plan: Plan) -> dict[Path, bool]:
    """What the container sees, each at the path that it has on the runner, and whether it may write there."""
    read = [runner.get(name) for name in _READ_FILES]
    for name in ("path", "from-state", "evals-path"):
        read += [_before_wildcard(line.strip()) for line in runner.input(name).splitlines()]
    paths = (Path(os.path.normpath(runner.workspace / path)) for path in read if path)
    outside = [
        path for path in paths if path != path.parent and runner.workspace not in path.parents and os.path.lexists(path)
    ]
    mounts = dict.fromkeys([runner.workspace, *outside], False)
    mounts.update({Path(runner.get(name)): True for name in _WRITTEN_FILES if runner.get(name)})
    for folder in (plan.report_file.parent, plan.cache_folder):
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise UserError(f"cannot make {folder}: {error.strerror}; check report-path and cache-path") from None
        mounts[folder] = True
    return mounts


def _before_wildcard(pattern: str) -> str:
    return str(Path(*itertools.takewhile(lambda part: not set(part) & set("*?["), Path(pattern).parts)))


def _mount(path: Path, writable: bool) -> str:
    """Docker reads this value as a line of CSV."""
    line = io.StringIO()
    fields = ["type=bind", f"source={path}", f"target={path}"]
    csv.writer(line, lineterminator="").writerow(fields if writable else [*fields, "readonly"])
    return line.getvalue()
